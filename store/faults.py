"""Which faults pass by themselves, which stay until someone puts them right, and how to name them.

A transient fault makes a job wait and gives a request a 503. Any other fault fails both, with its cause.
"""

import errno
import re
import sqlite3

from sqlalchemy.exc import DBAPIError, InterfaceError, InternalError, OperationalError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeout

# An outage of the database arrives as one of these. So do some lasting faults: `is_transient` tells which.
DATABASE_DOWN = (OperationalError, InterfaceError, InternalError, PoolTimeout)

_TRANSIENT_IN_SQLITE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}
# The beginnings of PostgreSQL's error codes.
_TRANSIENT_IN_POSTGRESQL = (
    "08",  # The connection failed.
    "25006",  # The server is read-only, as during a failover.
    "25P03",  # The transaction was idle for too long.
    "25P04",  # The transaction took too long.
    "40",  # A deadlock, or a conflict with another transaction.
    "53",  # The server lacks disk space, memory or connections.
    "55P03",  # A lock was not free in time.
    "57",  # The statement took too long, or the server is starting or stopping.
    "58030",  # The server's disk failed to read or write.
)
_POSTGRESQL_DISK_FULL = "53100"
_POSTGRESQL_BAD_STATEMENT = "42"
# libpq gives no code for a login that was refused, only the server's words.
_REFUSED_LOGIN = re.compile("authentication failed|no password supplied|no pg_hba.conf entry|does not exist")


class StoreError(OSError):
    """A fault of the file store or the database that stays until an operator puts it right.

    Its only argument is a sentence that holds no path, address or secret. It can therefore be shown to
    any caller, and it means the same after it has been pickled and sent from a child process.
    """


class StoreUnavailable(StoreError):
    """A fault of the file store that is expected to pass."""


class FileLost(FileNotFoundError):
    """The file store is there, and a file that was asked of it is not."""


def is_transient(error: BaseException) -> bool:
    """Whether the same call can be expected to work later, with no change to genesift's settings."""
    if isinstance(error, StoreUnavailable | PoolTimeout) or is_disk_full(error):
        return True
    if not isinstance(error, DBAPIError):
        return False
    if code := getattr(error.orig, "sqlite_errorcode", None):
        primary_code = code & 0xFF
        return primary_code in _TRANSIENT_IN_SQLITE
    if state := _sqlstate(error):
        return state.startswith(_TRANSIENT_IN_POSTGRESQL)
    # With no code, the fault is the connection's.
    return not _is_refused_login(error) and isinstance(error, DATABASE_DOWN)


def is_disk_full(error: BaseException | None) -> bool:
    """Whether the error, or one that caused it, says that there is no room left."""
    if error is None:
        return False
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or is_disk_full(error.__cause__)
    )


def describe(error: BaseException) -> str | None:
    """Name a fault of the file store or the database in a sentence that anyone may see.

    Returns None for an error of any other kind.
    """
    if is_disk_full(error):
        return "The disk is full."
    if isinstance(error, StoreError):
        return str(error)
    if not isinstance(error, SQLAlchemyError):
        return None
    if is_transient(error):
        return "The database is not answering."
    return f"The database cannot be used: {_lasting_cause(error)}."


def _lasting_cause(error: SQLAlchemyError) -> str:
    """Give the database's own words only where they cannot quote a value or an address."""
    if not isinstance(error, DBAPIError):
        return type(error).__name__
    if isinstance(error.orig, sqlite3.Error) or _sqlstate(error).startswith(_POSTGRESQL_BAD_STATEMENT):
        return str(error.orig).partition("\n")[0]
    if _is_refused_login(error):
        return "it refuses the user, the password or the database's name"
    return type(error.orig).__name__


def _sqlstate(error: DBAPIError) -> str:
    return getattr(error.orig, "sqlstate", None) or ""


def _is_refused_login(error: DBAPIError) -> bool:
    return _REFUSED_LOGIN.search(str(error.orig)) is not None
