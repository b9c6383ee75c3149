"""Jobs wait for a file store that is away, and fail with the cause for a fault that will not pass."""

import sqlite3
import subprocess
from contextlib import closing, contextmanager

import psycopg
import pytest

from genesift.client import JobFailed
from tests.support.data import expression_frame
from tests.support.jobs import ONCE
from tests.support.processes import (
    Deployment,
    comparable,
    frozen,
    kill_tree,
    run_or_skip,
    unmounted,
    wait_until,
)
from tests.support.s3 import CREDENTIALS, error_reply
from tests.workers.support import STUDY, study_table

pytestmark = pytest.mark.xdist_group("recovery")


def run_through(outage, deployment):
    """Start a job in an outage, check what callers see meanwhile, and give the job's result."""
    dataset = deployment.upload(study_table())
    with frozen(*wait_until(deployment.workers)):
        job = dataset.run(**STUDY)
        outage.__enter__()
    try:
        wait_until(lambda: job.refresh().ended or "file store" in (job.info.waiting or ""))
        assert job.info.error is None
        upload = {"file": ("new.csv", expression_frame().to_csv(index=False))}
        assert deployment.http.post("/v1/datasets", files=upload).status_code == 503
        assert deployment.http.get("/readyz").json()["storage"].startswith("not answering")
    finally:
        outage.__exit__(None, None, None)
    result = job.wait(progress=False)
    assert job.info.waiting is None
    assert len(list(deployment.client.datasets())) == 1
    return comparable(result)


def test_a_job_outlasts_a_folder_that_is_unmounted(tmp_path, undisturbed):
    with Deployment(tmp_path, workers=1) as deployment:
        assert run_through(unmounted(tmp_path / "data/files"), deployment) == undisturbed


def test_a_job_outlasts_a_folder_that_is_read_only(tmp_path, undisturbed):
    (disk := tmp_path / "disk").mkdir()

    @contextmanager
    def read_only():
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        yield
        subprocess.run(["mount", "-o", "remount,rw", disk], check=True)

    run_or_skip("mount", "-t", "tmpfs", "tmpfs", disk)
    try:
        with Deployment(tmp_path, workers=1, storage_url=disk) as deployment:
            assert run_through(read_only(), deployment) == undisturbed
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_job_outlasts_s3_that_says_slow_down(tmp_path, s3, undisturbed):
    @contextmanager
    def slowing_down():
        s3.fault = lambda *_: error_reply(503, "SlowDown")
        yield
        s3.heal()

    with Deployment(tmp_path, workers=1, storage_url=s3.url) as deployment:
        assert run_through(slowing_down(), deployment) == undisturbed


def test_a_server_that_starts_without_its_folder_does_not_make_another(tmp_path):
    with Deployment(tmp_path, workers=1) as deployment:
        dataset = deployment.upload(expression_frame())
        kill_tree(deployment.server)
        with unmounted(tmp_path / "data/files"):
            deployment.start_server()
            assert "not mounted" in deployment.http.get("/readyz").json()["storage"]
        assert deployment.http.get(f"/v1/datasets/{dataset.id}/matrix").is_success


def test_a_worker_with_no_credentials_fails_its_job_with_the_cause(
    tmp_path, postgres_url, redis, s3, monkeypatch
):
    settings = {"database_url": postgres_url, "broker_url": redis.url, "storage_url": s3.url}
    deployment = Deployment(tmp_path, workers=1, **settings)
    try:
        deployment.start_server()
        for name in CREDENTIALS:
            monkeypatch.delenv(name)
        deployment.start_celery()
        job = deployment.upload(expression_frame()).run("all-lda", validation=ONCE)
        wait_until(lambda: job.refresh().ended)
        assert "no credentials" in job.info.error
    finally:
        deployment.__exit__()


def test_a_missing_table_fails_a_job_with_the_cause(tmp_path):
    with Deployment(tmp_path, workers=1) as deployment:
        with closing(sqlite3.connect(tmp_path / "data/genesift.sqlite")) as database:
            database.execute("DROP TABLE results")
        job = deployment.upload(expression_frame()).run("all-lda", validation=ONCE)
        wait_until(lambda: job.refresh().ended)
        with pytest.raises(JobFailed, match="no such table: results"):
            job.wait(progress=False)
        assert "no such table: results" in deployment.http.get("/readyz").json()["database"]


def test_a_commit_that_keeps_failing_shows_its_cause(tmp_path, postgres_url):
    with (
        Deployment(tmp_path, workers=1, database_url=postgres_url) as deployment,
        psycopg.connect(postgres_url, autocommit=True) as database,
    ):
        database.execute(
            """CREATE FUNCTION time_out() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE query_canceled; END';
            CREATE TRIGGER slow BEFORE INSERT ON results EXECUTE FUNCTION time_out()"""
        )
        job = deployment.upload(expression_frame()).run("all-lda", validation=ONCE)
        wait_until(lambda: "failed with QueryCanceled" in (job.refresh().waiting or ""))
        database.execute("DROP TRIGGER slow ON results")
        assert job.wait(progress=False).complete
        assert job.info.waiting is None
