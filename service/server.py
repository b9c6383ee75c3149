"""Set up a server's data folder, database and first key, and give uvicorn the application."""

import logging
import socket
from pathlib import Path

import uvicorn

from genesift.schemas.logs import log_as_json
from genesift.schemas.settings import Settings
from genesift.service.app import create_app, running
from genesift.service.children.forker import Forker
from genesift.service.proxy import UnderPath
from genesift.store.database import Database
from genesift.store.keys import caller_of, install_first_key, new_key

log = logging.getLogger(__name__)

# For requests that are under way when the server is told to stop.
_PARTING_SECONDS = 25


def key_file(settings: Settings) -> Path:
    return settings.data_dir / "api_key"


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything else starts, so that a taken port fails at once and early callers wait."""
    listener = socket.create_server(
        (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
    )
    # Connections inherit this. Without it, a reply sent in two writes waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def prepare_server(settings: Settings, workers: int, forker: Forker | None = None) -> uvicorn.Server:
    """Give a server that is ready to run. A caller in a hurry starts the `forker` before its own imports."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    log_as_json(settings.log_level)
    database = Database(settings)
    database.migrate()
    key = settings.api_key.get_secret_value() if settings.api_key else _kept_key(settings, database)
    install_first_key(database, key)
    if not caller_of(database, key):
        log.warning(
            "GENESIFT_API_KEY has been revoked. Set another, or make one with `genesift keys create`."
        )
    app = create_app(running(settings, database, forker or Forker(), workers, lambda: server.should_exit))
    server: uvicorn.Server = uvicorn.Server(
        uvicorn.Config(
            UnderPath(app, settings.root_path),
            forwarded_allow_ips=settings.trusted_proxies,
            lifespan="on",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_PARTING_SECONDS,
            timeout_keep_alive=75,
        )
    )
    return server


def _kept_key(settings: Settings, database: Database) -> str:
    """A new one, unless the file holds one that still works."""
    path = key_file(settings)
    path.touch(mode=0o600)
    if not caller_of(database, path.read_text().strip()):
        path.write_text(new_key() + "\n")
    return path.read_text().strip()
