"""Faults of a real database that last, and the limits on those that would hold others up."""

import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from sqlalchemy import func, insert, make_url, select
from sqlalchemy.exc import DBAPIError

from genesift.cli.main import main
from genesift.schemas.pages import Paging
from genesift.schemas.settings import Settings
from genesift.service.problems import as_problem
from genesift.store.database import Database
from genesift.store.keys import create_key, list_keys
from genesift.store.queue import Queue
from genesift.store.tables import results
from tests.support.processes import new_database, wait_until


def test_a_missing_table_is_named_and_not_waited_for(database, project):
    with database.writing() as connection:
        connection.exec_driver_sql("DROP TABLE audit_log")
    with pytest.raises(DBAPIError) as caught:
        project.audit_log(Paging())
    reply = as_problem(caught.value)
    assert reply.status_code == 500
    assert b"audit_log" in reply.body
    with pytest.raises(OSError, match="no such table: audit_log"):
        database.probe()


def test_a_refused_login_is_named_without_the_address(postgres_server):
    database = Database(Settings(database_url=f"{postgres_server}/absent"))
    with pytest.raises(DBAPIError) as caught:
        list_keys(database)
    reply = as_problem(caught.value)
    assert reply.status_code == 500
    assert b"refuses the user" in reply.body
    assert b"127.0.0.1" not in reply.body


def test_an_old_sqlite_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SystemExit, match=r"SQLite 3\.34\.1, and genesift needs 3\.35"):
        main(["keys", "list", "--data-dir", str(tmp_path)])


def test_a_database_in_sql_ascii_holds_any_name(postgres_server):
    url = new_database(postgres_server, "ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    with closing(Database(Settings(database_url=url))) as database:
        database.migrate()
        create_key(database, "Zürich 病院", "tests", "read")
        assert [key.project for key in list_keys(database)] == ["Zürich 病院"]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_writer_that_stops_between_two_parts_of_a_statement_loses_its_locks(database, project, new_job):
    job = new_job()
    with ThreadPoolExecutor() as threads, suppress(DBAPIError), database.writing() as connection:
        # The server now waits for the rest of a pipeline, as it does in the middle of an `executemany`.
        libpq = connection.connection.driver_connection.pgconn
        connection.exec_driver_sql("SELECT * FROM jobs FOR UPDATE")
        libpq.enter_pipeline_mode()
        libpq.send_query_params(b"SELECT 1", None)
        libpq.send_flush_request()
        libpq.flush()
        cancelling = threads.submit(project.cancel_job, job.id)
        try:
            wait_until(lambda: database.end_stalled_writers() or cancelling.done())
        finally:
            libpq.finish()
    assert cancelling.result().state == "cancelled"


@contextmanager
def slow_link(database, before_passing):
    """The same database through a relay for one connection, which calls back for each large piece sent."""
    url = make_url(database.settings.database_url.get_secret_value())

    def pass_on(source, target, on_large_piece):
        with suppress(OSError):
            while piece := source.recv(1 << 16):
                if len(piece) > 4000:
                    on_large_piece()
                target.sendall(piece)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def relay():
        with listener.accept()[0] as client, socket.create_connection((url.host, url.port)) as server:
            replies = threads.submit(pass_on, server, client, lambda: None)
            pass_on(client, server, before_passing)
            replies.result()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        threads.submit(relay)
        relayed = url.set(port=listener.getsockname()[1])
        with closing(Database(Settings(database_url=str(relayed)))) as slow:
            yield slow


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.parametrize("as_json", [False, True])
def test_a_large_write_gets_time_for_its_size(database, project, new_job, monkeypatch, as_json):
    job = new_job()
    claim = Queue(database, 60).claim()
    body = "x" * 10_000_000
    for name, seconds in {"STALL_SECONDS": 1, "LOCK_SECONDS": 2, "STATEMENT_SECONDS": 1}.items():
        monkeypatch.setattr(f"genesift.store.postgresql.{name}", seconds)
    pauses = [0.1] * 15

    def outlast_the_limits():
        if pauses:
            time.sleep(pauses.pop())
            database.end_stalled_writers()

    with slow_link(database, outlast_the_limits) as slow:
        if as_json:
            Queue(slow, 60).complete(claim, {"body": body})
        else:
            with slow.writing() as connection:
                session_name = select(func.current_setting("application_name"))
                usual_name = connection.scalar(session_name)
                owner = {"job_id": job.id, "project_id": project.caller.project_id}
                connection.execute(insert(results).values(body=body, **owner))
                assert connection.scalar(session_name) == usual_name
    assert not pauses
