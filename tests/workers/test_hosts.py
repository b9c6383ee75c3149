"""Workers on hosts unlike the usual one: other ways to start a process, a CPU quota, and other brokers."""

import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from kombu.exceptions import OperationalError
from redis import StrictRedis

from genesift.schemas.settings import Settings
from genesift.workers.celery_pool import CeleryPool
from tests.support.data import expression_frame
from tests.support.jobs import ENDLESS, ONCE
from tests.support.processes import (
    COMMAND,
    Deployment,
    Redis,
    clean_environment,
    kill_tree,
    program,
    run_or_skip,
    wait_until,
)
from tests.workers.support import held_units

AS_ON_MACOS = "import billiard; billiard.set_start_method('spawn'); import genesift.cli.main as m; m.main()"


def test_a_celery_worker_outlives_a_process_that_is_killed_while_it_starts(tmp_path, postgres_url, redis):
    # With the broker away, the start cannot end before the kill.
    redis.stop()
    with Deployment(tmp_path, workers=1, database_url=postgres_url, broker_url=redis.url) as deployment:
        wait_until(deployment.workers)[0].kill()
        redis.start()
        job = deployment.upload(expression_frame()).run("all-lda", validation=ONCE)
        wait_until(lambda: job.refresh().ended or deployment.celery.poll() is not None)
        assert job.info.state == "succeeded"


def test_a_celery_worker_whose_processes_are_spawned_works_and_stops(tmp_path, postgres_url, redis):
    settings = {"database_url": postgres_url, "broker_url": redis.url, "lease_seconds": 3600}
    deployment = Deployment(tmp_path, workers=1, **settings)
    try:
        deployment.start_celery([sys.executable, "-P", "-c", AS_ON_MACOS])
        deployment.start_server()
        dataset = deployment.upload(expression_frame())
        job = dataset.run("all-lda", validation=ONCE)
        wait_until(lambda: job.refresh().ended or "NotRegistered" in deployment.log())
        assert job.info.state == "succeeded"
        assert '"message": "The result is assembled."' in deployment.log()

        endless = dataset.run([ENDLESS], validation=ONCE)
        wait_until(lambda: endless.refresh().progress)
        deployment.celery.terminate()
        deployment.celery.wait(60)
        assert held_units(deployment) == 0
    finally:
        deployment.__exit__()


def test_there_is_a_worker_for_each_core_of_a_containers_quota(tmp_path):
    if os.cpu_count() == 1:
        pytest.skip("a quota of one core is no limit here")
    run_or_skip("unshare", "--mount", "true")
    # In a mount namespace of its own, the server sees what it would in a container with `--cpus 1`.
    quota = 'mount -t tmpfs tmpfs /sys/fs/cgroup && echo 100000 100000 >/sys/fs/cgroup/cpu.max && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", quota, "sh", *COMMAND, "serve", "--port", "0"]
    server = psutil.Popen(
        command, env=clean_environment(data_dir=tmp_path), stdout=subprocess.PIPE, text=True
    )
    try:
        assert "local workers: 1;" in server.stdout.readline()
    finally:
        kill_tree(server)


def test_the_broker_of_another_program_is_left_alone(redis, monkeypatch):
    others_url = redis.url.removesuffix("/0") + "/1"
    monkeypatch.setenv("CELERY_BROKER_URL", others_url)
    monkeypatch.setenv("CELERY_BROKER_WRITE_URL", others_url)
    with closing(CeleryPool(Settings(broker_url=redis.url))) as pool:
        pool.wake()
    with StrictRedis.from_url(redis.url) as ours, StrictRedis.from_url(others_url) as others:
        assert ours.llen("genesift") > 0
        assert others.keys() == []


def test_the_certificate_of_a_broker_is_checked(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    openssl = program("openssl", apt="openssl", brew="openssl")
    subject = ["-subj", "/CN=tests", "-addext", "subjectAltName=IP:127.0.0.1"]
    making = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run([*making, *subject], check=True, capture_output=True)

    def wake(url):
        with closing(CeleryPool(Settings(broker_url=url))) as pool:
            pool.wake()

    redis = Redis(certificate, key)
    try:
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            wake(redis.url)
        trusting_url = f"{redis.url}?ssl_ca_certs={certificate}"
        wake(trusting_url)
        with pytest.raises(OperationalError, match="mismatch"):
            wake(trusting_url.replace("127.0.0.1", "localhost"))
    finally:
        redis.stop()
