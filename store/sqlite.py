"""SQLite, set up for several processes that write."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, event

from genesift.store.faults import StoreError
from genesift.store.limits import LOCK_SECONDS

FILE_NAME = "genesift.sqlite"
# The first with RETURNING, by which a unit is claimed.
_OLDEST_VERSION = (3, 35)


def url_in(folder: Path) -> URL:
    """Give the URL of the data folder's database, and make its file if there is none."""
    file = folder / FILE_NAME
    # SQLite would make it readable by all. Closing a file that it has open would drop its locks.
    with suppress(FileExistsError):
        file.touch(mode=0o600, exist_ok=False)
    return URL.create("sqlite", database=str(file))


def configure(engine: Engine) -> None:
    """Set up the engine's connections and transactions. Raises `StoreError` if SQLite is too old."""
    if sqlite3.sqlite_version_info < _OLDEST_VERSION:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        needed = ".".join(map(str, _OLDEST_VERSION))
        raise StoreError(
            f"This Python has SQLite {found}, and genesift needs {needed} or later. "
            "Use a Python from conda-forge or uv, or set GENESIFT_DATABASE_URL to a PostgreSQL database."
        )
    event.listen(engine, "connect", _connect)
    event.listen(engine, "begin", _begin)


def _connect(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # The driver's own BEGIN comes too late to take the write lock.
    for pragma in (
        f"busy_timeout = {LOCK_SECONDS * 1000}",
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
