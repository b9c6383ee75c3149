"""PostgreSQL, with a time limit on everything that can wait. It needs the extra `lab`."""

import json
import time
from collections.abc import Generator, Mapping
from typing import Any

import psycopg
from psycopg.types.json import Json
from sqlalchemy import Connection, Engine, event, text

from genesift.store.limits import (
    CONNECT_SECONDS,
    LOCK_SECONDS,
    MAINTENANCE_SECONDS,
    STALL_SECONDS,
    STATEMENT_SECONDS,
    transfer_seconds,
)

# A writer's session is named for how long its statement may take to arrive, which other sessions can see.
_WRITER = "genesift writer {seconds}s"
_SECONDS_IN_NAME = "^genesift writer ([0-9]+)s$"
# These last for one transaction, so they also hold behind a pooler that shares sessions.
_SET_LIMITS = text(
    "SELECT set_config('lock_timeout', :lock, true),"
    " set_config('statement_timeout', :statement, true),"
    " set_config('idle_in_transaction_session_timeout', :idle, true),"
    " set_config('application_name', :name, true)"
)
_END_STALLED_WRITERS = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE datname = current_database() AND usename = current_user AND wait_event_type = 'Client'"
    " AND state_change < now() - make_interval(secs => CAST(substring(application_name, :pattern) AS int))"
)


class _NoReply(Exception):
    pass


class _TimedConnection(psycopg.Connection[Any]):
    """A frozen server enforces no limit, and its host keeps TCP alive, so the client must give up itself."""

    reply_seconds: float = CONNECT_SECONDS
    # What the limits now allow for a large statement.
    extra_seconds = 0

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
    event.listen(engine, "begin", _set_limits)
    event.listen(engine, "before_cursor_execute", _allow_for_size, named=True)
    event.listen(engine, "after_cursor_execute", _end_allowance, named=True)
    event.listen(engine, "checkin", _expect_ping)


def end_stalled_writers(connection: Connection) -> None:
    """End the sessions that froze halfway through sending a statement, which PostgreSQL never calls idle."""
    connection.execute(_END_STALLED_WRITERS, {"pattern": _SECONDS_IN_NAME})


def _connect(_dialect: Any, _record: Any, arguments: Any, options: dict[str, Any]) -> _TimedConnection:
    # With no encoding given, a database in SQL_ASCII would hand back its text as bytes.
    defaults: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"}
    return _TimedConnection.connect(*arguments, **defaults | options)


def _set_limits(connection: Connection, extra_seconds: int = 0) -> None:
    options = connection.get_execution_options()
    name = "genesift"
    seconds = {"lock": LOCK_SECONDS, "statement": STATEMENT_SECONDS, "idle": STATEMENT_SECONDS}
    if options.get("maintains"):
        seconds = dict.fromkeys(seconds, MAINTENANCE_SECONDS)
    elif options.get("writes"):
        name = _WRITER.format(seconds=LOCK_SECONDS - STALL_SECONDS + extra_seconds)
        seconds["idle"] = STALL_SECONDS
    seconds["statement"] += extra_seconds
    # The server counts a session as idle until the first message of a statement has arrived whole.
    seconds["idle"] += extra_seconds
    driver: Any = connection.connection.driver_connection
    driver.extra_seconds = 0  # The next statement is a small one.
    connection.execute(_SET_LIMITS, {"name": name} | {key: f"{value}s" for key, value in seconds.items()})
    driver.reply_seconds = seconds["statement"] + CONNECT_SECONDS
    driver.extra_seconds = extra_seconds


def _allow_for_size(conn: Connection, parameters: Any, **_: Any) -> None:
    """Give a large statement more time, since the server cannot tell a slow sender from a frozen one."""
    if extra_seconds := int(transfer_seconds(_size(parameters))):
        _set_limits(conn, extra_seconds)


def _end_allowance(conn: Connection, **_: Any) -> None:
    driver: Any = conn.connection.driver_connection
    if driver.extra_seconds:
        _set_limits(conn)


def _size(parameters: Any) -> int:
    """About how many bytes a statement's parameters take, for one row or many."""
    match parameters:
        case str() | bytes():
            return len(parameters)
        case Json():
            return len(json.dumps(parameters.obj))
        case Mapping():
            return sum(map(_size, parameters.values()))
        case list() | tuple():
            return sum(map(_size, parameters))
    return 0


def _expect_ping(driver: _TimedConnection | None, _record: Any) -> None:
    """The next exchange on a connection in the pool is a ping, which a working server answers at once."""
    if driver is not None:
        driver.reply_seconds = CONNECT_SECONDS
