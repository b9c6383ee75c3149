"""The server that a command talks to."""

import os
import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from genesift.cli.main import CommandError
from genesift.client import Client, GenesiftError
from genesift.schemas.startup import importing
from genesift.service.children.forker import Forker
from genesift.service.scratch import scratch_folder


@contextmanager
def connect(workers: int) -> Iterator[Client]:
    """The server at GENESIFT_URL, or else a private one that lasts for the block."""
    for ending in (
        signal.SIGTERM,
        signal.SIGHUP,
    ):  # As Ctrl-C: the job is cancelled, and private data removed.
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    with ExitStack() as stack:
        stack.enter_context(_plain_errors())
        address = () if os.environ.get("GENESIFT_URL") else stack.enter_context(_private_server(workers))
        yield stack.enter_context(Client(*address))


@contextmanager
def connect_to_url() -> Iterator[Client]:
    with _plain_errors(), Client() as client:
        yield client


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (GenesiftError, OSError) as error:
        raise CommandError(error) from None


@contextmanager
def _private_server(workers: int) -> Iterator[tuple[str, str]]:
    key = secrets.token_urlsafe()
    # The forker comes first, so that it imports its libraries while this process does.
    with scratch_folder() as folder, closing(Forker()) as forker, ExitStack() as stack:
        with importing():
            from genesift.cli.settings import load_settings
            from genesift.service.server import listen, prepare_server

        listener = stack.enter_context(listen("127.0.0.1", 0))
        settings = load_settings(
            data_dir=folder,
            api_key=key,
            database_url=None,
            broker_url=None,
            storage_url=None,
            log_level="warning",
            retention_days=None,
        )
        server = prepare_server(settings, workers, forker)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url, key
        finally:
            server.should_exit = True
            thread.join()
