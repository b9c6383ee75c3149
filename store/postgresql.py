"""PostgreSQL, with a time limit on everything that can wait. It needs the extra `lab`."""

import time
from collections.abc import Generator
from typing import Any

import psycopg
from sqlalchemy import Connection, Engine, event, text

from genesift.store.limits import (
    CONNECT_SECONDS,
    LOCK_SECONDS,
    MAINTENANCE_SECONDS,
    STALL_SECONDS,
    STATEMENT_SECONDS,
)

_WRITER = "genesift writer"
# These last for one transaction, so they also hold behind a pooler that shares sessions.
_SET_LIMITS = text(
    "SELECT set_config('lock_timeout', :lock, true),"
    " set_config('statement_timeout', :statement, true),"
    " set_config('idle_in_transaction_session_timeout', :idle, true),"
    " set_config('application_name', :name, true)"
)
_END_STALLED_WRITERS = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE datname = current_database() AND usename = current_user AND application_name = :name"
    " AND wait_event_type = 'Client' AND state_change < now() - make_interval(secs => :seconds)"
)


class _NoReply(Exception):
    pass


class _TimedConnection(psycopg.Connection[Any]):
    """A frozen server enforces no limit, and its host keeps TCP alive, so the client must give up itself."""

    reply_seconds: float = CONNECT_SECONDS

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        """psycopg runs every exchange with the server through this method."""
        try:
            return super().wait(_within(self.reply_seconds, gen), *arguments, **options)
        except _NoReply:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"The server gave no reply in {self.reply_seconds:g} s") from None


def _within(seconds: float, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Pass an exchange's steps through. psycopg resumes it ten times a second, even if nothing has come."""
    deadline = time.monotonic() + seconds
    try:
        awaited = next(exchange)
        while True:
            ready = yield awaited
            if not ready and time.monotonic() > deadline:
                raise _NoReply
            awaited = exchange.send(ready)
    except StopIteration as end:
        return end.value


def configure(engine: Engine) -> None:
    """Give the engine's connections and transactions their limits."""
    event.listen(engine, "do_connect", _connect)
    event.listen(engine, "begin", _begin)
    event.listen(engine, "checkin", _expect_ping)


def end_stalled_writers(connection: Connection) -> None:
    """End the sessions that froze halfway through sending a statement, which PostgreSQL never calls idle."""
    connection.execute(_END_STALLED_WRITERS, {"name": _WRITER, "seconds": LOCK_SECONDS - STALL_SECONDS})


def _connect(_dialect: Any, _record: Any, arguments: Any, options: dict[str, Any]) -> _TimedConnection:
    # With no encoding given, a database in SQL_ASCII would hand back its text as bytes.
    defaults: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"}
    return _TimedConnection.connect(*arguments, **defaults | options)


def _begin(connection: Connection) -> None:
    options = connection.get_execution_options()
    name = "genesift"
    seconds = {"lock": LOCK_SECONDS, "statement": STATEMENT_SECONDS, "idle": STATEMENT_SECONDS}
    if options.get("maintains"):
        seconds = dict.fromkeys(seconds, MAINTENANCE_SECONDS)
    elif options.get("writes"):
        name = _WRITER
        seconds["idle"] = STALL_SECONDS
    connection.execute(_SET_LIMITS, {"name": name} | {key: f"{value}s" for key, value in seconds.items()})
    driver: Any = connection.connection.driver_connection
    driver.reply_seconds = seconds["statement"] + CONNECT_SECONDS


def _expect_ping(driver: _TimedConnection | None, _record: Any) -> None:
    """The next exchange on a connection in the pool is a ping, which a working server answers at once."""
    if driver is not None:
        driver.reply_seconds = CONNECT_SECONDS
