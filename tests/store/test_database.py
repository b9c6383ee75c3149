"""Faults of a real database that last, and the limits on those that would hold others up."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from sqlalchemy.exc import DBAPIError

from genesift.cli.main import main
from genesift.schemas.pages import Paging
from genesift.schemas.settings import Settings
from genesift.service.problems import as_problem
from genesift.store.database import Database
from genesift.store.keys import create_key, list_keys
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
