"""Real processes, in both modes: whatever is killed, a job ends with the result of an undisturbed one."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from redis import StrictRedis

from genesift.client import JobFailed, Unavailable
from genesift.store.tables import units
from tests.support.data import expression_frame
from tests.support.jobs import ENDLESS, ONCE
from tests.support.processes import (
    Deployment,
    Postgres,
    comparable,
    is_alive,
    kill_tree,
    run_or_skip,
    wait_until,
)
from tests.workers.support import count_units, held_units, submit, wait_for_progress

pytestmark = pytest.mark.xdist_group("recovery")


def test_two_workers_give_the_result_of_one_after_kill_9_of_them_and_of_the_server(
    tmp_path, mode, undisturbed
):
    with Deployment(tmp_path, lease_seconds=2, **mode) as deployment, ThreadPoolExecutor() as threads:
        job = submit(deployment)
        waiting = threads.submit(deployment.client.job(job.id).wait, progress=False)

        wait_for_progress(job)
        wait_until(lambda: held_units(deployment) == 2)
        for worker in deployment.workers():
            worker.kill()
        wait_until(lambda: count_units(deployment, lambda _: units.c.attempt > 1))

        wait_for_progress(job)
        offspring = deployment.server.children(recursive=True)
        deployment.server.kill()
        wait_until(lambda: not any(map(is_alive, offspring)))
        if deployment.celery:
            kill_tree(deployment.celery)
            deployment.start_celery()
        assert count_units(deployment, lambda _: units.c.state == "open")
        deployment.start_server()
        assert comparable(waiting.result()) == undisturbed


def test_jobs_run_when_redis_is_back_though_it_went_before_an_acknowledgement(tmp_path, postgres_url, redis):
    with Deployment(tmp_path, workers=1, database_url=postgres_url, broker_url=redis.url) as deployment:
        dataset, [worker] = deployment.upload(expression_frame()), wait_until(deployment.workers)
        worker.suspend()  # So that it has not acknowledged its message when Redis goes.
        earlier = dataset.run("all-svm", validation=ONCE)
        with StrictRedis.from_url(redis.url) as broker:
            wait_until(lambda: broker.exists("unacked"))
        redis.stop()
        worker.resume()
        wait_until(lambda: earlier.refresh().ended)

        job = dataset.run("all-svm", validation=ONCE)
        wait_until(lambda: "Cannot wake the workers" in deployment.log())
        redis.start()
        wait_until(lambda: job.refresh().ended)
        assert job.result().complete


def test_a_unit_past_its_time_limit_fails_only_its_pipeline(tmp_path, mode):
    with Deployment(tmp_path, workers=1, unit_seconds=2, **mode) as deployment:
        job = deployment.upload(expression_frame()).run([ENDLESS, "all-svm"], validation={"kind": "none"})
        endless, quick = job.wait(progress=False).pipelines
    assert (endless.state, quick.state) == ("failed", "succeeded")
    assert "time limit of 2 s" in endless.error


def test_a_unit_past_its_memory_limit_fails_with_the_cause(tmp_path):
    with (
        Deployment(tmp_path, workers=1, unit_memory_bytes=1000) as deployment,
        pytest.raises(JobFailed, match="memory limit"),
    ):
        deployment.upload(expression_frame()).run([ENDLESS], validation={"kind": "none"}).wait(progress=False)


def test_a_crash_of_postgresql_is_reported_and_loses_nothing(tmp_path, redis, undisturbed):
    with (
        closing(Postgres()) as postgres,
        Deployment(tmp_path, database_url=f"{postgres.url}/postgres", broker_url=redis.url) as deployment,
    ):
        job = submit(deployment)
        wait_for_progress(job)
        postgres.stop()
        assert deployment.http.get(f"/v1/jobs/{job.id}").status_code == 503
        readiness = deployment.http.get("/readyz").json()
        assert (readiness["database"][:13], readiness["broker"]) == ("not answering", "ok")
        postgres.start()
        assert comparable(job.wait(progress=False)) == undisturbed


def test_sigterm_hands_work_back_and_a_cancelled_job_stays_so(tmp_path, mode):
    with Deployment(tmp_path, workers=1, lease_seconds=3600, **mode) as deployment:
        dataset = deployment.upload(expression_frame())
        job, cancelled = (dataset.run([ENDLESS], validation=ONCE) for _ in range(2))
        cancelled.cancel()
        wait_until(lambda: job.refresh().progress)
        workers, parent = deployment.workers(), deployment.celery or deployment.server
        parent.terminate()
        parent.wait(60)
        assert (held_units(deployment), any(map(is_alive, workers))) == (0, False)
        deployment.start_celery() if deployment.celery else deployment.start_server()

        wait_until(lambda: held_units(deployment))
        job.cancel()
        assert dataset.run("all-lda", validation=ONCE).wait(progress=False).complete
        assert cancelled.refresh().state == "cancelled"


def test_a_unit_that_keeps_killing_its_worker_fails_only_its_pipeline(tmp_path, mode):
    with Deployment(tmp_path, lease_seconds=1, max_worker_deaths=1, **mode) as deployment:
        job = deployment.upload(expression_frame()).run([ENDLESS, "all-lda"], validation={"kind": "none"})
        wait_until(lambda: count_units(deployment, lambda _: units.c.state == "done"))
        for worker in deployment.workers():
            worker.kill()
        endless, quick = job.wait(progress=False).pipelines
    assert (quick.state, "Its worker died" in endless.error) == ("succeeded", True)


def test_a_job_with_no_worker_says_so(tmp_path, postgres_url, redis):
    with Deployment(tmp_path, lease_seconds=1, database_url=postgres_url, broker_url=redis.url) as deployment:
        kill_tree(deployment.celery)
        job = deployment.upload(expression_frame()).run("all-lda", validation=ONCE)
        assert "No worker" in wait_until(lambda: job.refresh().waiting)
        assert deployment.http.get("/readyz").json()["workers"] == "none is taking work"
        assert 'genesift_objects{kind="jobs",state="queued"} 1.0' in deployment.http.get("/metrics").text


def test_a_full_disk_is_a_clear_error_and_work_goes_on_once_there_is_room(tmp_path, mode, undisturbed):
    (disk := tmp_path / "data").mkdir()
    run_or_skip("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk)
    try:
        with Deployment(tmp_path, workers=1, **mode) as deployment:
            job = submit(deployment)
            subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler", "bs=4k"], capture_output=True)
            with pytest.raises(Unavailable, match="disk is full"):
                deployment.upload(expression_frame())
            assert deployment.http.get("/readyz").json()["storage"] == "the disk is full"
            wait_until(
                lambda: "disk is full" in deployment.log() or "database is not answering" in deployment.log()
            )
            (disk / "filler").unlink()
            assert comparable(job.wait(progress=False)) == undisturbed
            assert len(list(deployment.client.datasets())) == 1
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_two_workers_with_no_shared_disk_complete_a_job_through_s3(
    tmp_path, postgres_url, redis, s3, undisturbed
):
    settings = {"database_url": postgres_url, "broker_url": redis.url, "storage_url": s3.url}
    for name in ("api", "other"):
        (tmp_path / name).mkdir()
    with Deployment(tmp_path / "api", workers=1, **settings) as deployment:
        (other := Deployment(tmp_path / "other", workers=1, **settings)).start_celery()
        try:
            job = submit(deployment)
            wait_until(lambda: held_units(deployment) == 2)
            result = job.wait(progress=False)
        finally:
            other.__exit__()
        assert comparable(result) == undisturbed
        assert deployment.client.model(result.recommendation.model_id).info.genes
        assert not list(tmp_path.glob("*/data/files"))
        deployment.client.dataset(job.info.dataset_id).delete()
        assert s3.stored() == []
