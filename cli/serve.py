import shlex
import socket
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from genesift.cli.main import CommandError
from genesift.cli.settings import load_settings
from genesift.service.server import key_file, listen, prepare_server


def main(host: str, port: int, data_dir: Path | None, workers: int) -> None:
    settings = load_settings(**({"data_dir": data_dir} if data_dir else {}))
    try:
        listener = listen(host, port)
        server = prepare_server(settings, workers)
    except (OSError, OverflowError, SQLAlchemyError) as error:
        raise CommandError(f"Cannot start. {getattr(error, 'orig', error)}") from None

    address = f"[{host}]" if listener.family == socket.AF_INET6 else host
    pool = "Celery workers" if settings.broker_url else f"local workers: {workers}"
    url, kept_in = f"http://{address}:{listener.getsockname()[1]}", shlex.quote(str(key_file(settings)))
    print(f"genesift is starting ({pool}; data in {settings.data_dir}).")
    key = "GENESIFT_API_KEY" if settings.api_key else f"the key from: cat {kept_in}"
    print(f"Open {url} and sign in with {key}")
    print(f"To call it from a program:\n  export GENESIFT_URL={url}", flush=True)
    if settings.api_key is None:
        print(f'  export GENESIFT_API_KEY="$(cat {kept_in})"', flush=True)
    server.run([listener])
    if not server.started:
        raise CommandError("The server did not start.")
