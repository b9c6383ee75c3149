"""A process that is frozen, and so neither works nor dies, holds nothing up for long."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest

from genesift.client import Client
from tests.support.data import expression_frame
from tests.support.jobs import ENDLESS, ONCE
from tests.support.processes import Deployment, Postgres, comparable, frozen, wait_until
from tests.workers.support import submit, wait_for_progress

pytestmark = pytest.mark.xdist_group("recovery")

WAITING_FOR_A_ROW = """
    SELECT client_port FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'transactionid'
"""


@contextmanager
def frozen_in_its_commit(deployment, job):
    """Hold the job's row until a worker waits for it. Then freeze that worker, and let it have the row."""
    url = deployment.settings["database_url"]
    with psycopg.connect(url) as holder, psycopg.connect(url, autocommit=True) as observer:
        holder.execute("SELECT * FROM jobs WHERE id = %s FOR UPDATE", [job.id])
        [port] = wait_until(lambda: observer.execute(WAITING_FOR_A_ROW).fetchone())
        [worker] = [
            worker
            for worker in deployment.workers()
            if any(each.laddr.port == port for each in worker.net_connections())
        ]
        with frozen(worker):
            holder.rollback()
            yield


def test_a_worker_frozen_in_its_commit_on_postgresql(tmp_path, postgres_url, redis, undisturbed):
    with (
        Deployment(tmp_path, lease_seconds=2, database_url=postgres_url, broker_url=redis.url) as deployment,
        Client(deployment.url, deployment.new_key("write", "other")[1]) as other,
    ):
        job = submit(deployment)
        with frozen_in_its_commit(deployment, job):
            others_job = other.upload(expression_frame()).run("all-lda", validation=ONCE)
            wait_until(lambda: others_job.refresh().ended and job.refresh().ended)
        assert others_job.result().complete
        assert comparable(job.result()) == undisturbed

        job = submit(deployment)
        with frozen_in_its_commit(deployment, job):
            assert deployment.http.post(f"/v1/jobs/{job.id}/cancel").json()["state"] == "cancelled"


def is_locked(file, seconds):
    with closing(sqlite3.connect(file, timeout=seconds)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def test_a_local_worker_frozen_with_the_write_lock_of_sqlite(tmp_path):
    file = tmp_path / "data/genesift.sqlite"
    with Deployment(tmp_path, workers=1) as deployment:
        dataset = deployment.upload(expression_frame())
        job = dataset.run([ENDLESS], validation=ONCE)
        wait_for_progress(job)
        [worker] = deployment.workers()
        with closing(sqlite3.connect(file)) as database:
            # Each renewal of the lease now holds the lock for long enough to be caught at it.
            database.execute(
                """CREATE TRIGGER slow AFTER UPDATE ON units WHEN new.attempt = old.attempt
                BEGIN SELECT length(randomblob(20000000)); END"""
            )

        def freeze_with_the_lock():
            worker.suspend()
            if is_locked(file, seconds=0.5):
                return True
            worker.resume()
            return False

        wait_until(freeze_with_the_lock)
        assert deployment.http.post(f"/v1/jobs/{job.id}/cancel").json().get("state") == "cancelled"
        assert dataset.run("all-lda", validation=ONCE).wait(progress=False).complete


def test_requests_and_readyz_are_answered_while_postgresql_is_frozen(tmp_path):
    with (
        closing(Postgres()) as postgres,
        Deployment(tmp_path, workers=1, database_url=f"{postgres.url}/postgres") as deployment,
    ):
        assert deployment.http.get("/readyz").is_success
        with frozen(*postgres.processes()):
            readiness = deployment.http.get("/readyz").json()
            assert readiness["database"].startswith("not answering")
            assert readiness["storage"] == "ok"
            assert deployment.http.get("/v1/jobs").status_code == 503
        wait_until(lambda: deployment.http.get("/readyz").is_success)
