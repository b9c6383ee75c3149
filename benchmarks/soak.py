"""Jobs through random kills, freezes and outages: python -m benchmarks.soak [JOBS [FAULTS]]"""

import os
import random
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import deployed, print_header, print_row
from genesift.client import Client, JobFailed
from genesift.store.limits import STALL_SECONDS
from tests.support.data import expression_frame
from tests.support.processes import KEY, comparable, frozen, kill_tree, unmounted
from tests.support.s3 import SeaweedFS


def submit(client, number):
    dataset = client.upload(expression_frame(n_genes=200, effect=1, seed=number), progress=False)
    return dataset.run(["auto", "pso-svm"], validation={"repeats": 2}, permutations=5, seed=number)


@contextmanager
def deployed_with_store(mode):
    """Local workers share a folder. Celery's share an S3 server, which joins the deployment's `servers`."""
    with ExitStack() as stack:
        if mode == "local":
            yield stack.enter_context(deployed(mode, lease_seconds=2))
            return
        s3 = SeaweedFS(stack.enter_context(TemporaryDirectory()))
        stack.callback(s3.stop)
        os.environ.update(s3.variables)
        deployment = stack.enter_context(deployed(mode, lease_seconds=2, storage_url="s3://lab/soak"))
        deployment.servers = [*deployment.servers, s3]
        yield deployment


def faults(deployment, rng):
    """By name, a function that causes each fault."""

    def kill_worker():
        with suppress(IndexError, psutil.NoSuchProcess):
            rng.choice(deployment.workers()).kill()

    def freeze_worker():
        """Other faults go on meanwhile. Half of the freezes last long enough to cost a worker its locks."""
        if workers := deployment.workers():
            thawing = ExitStack()
            thawing.enter_context(frozen(rng.choice(workers)))
            threading.Timer(rng.uniform(0, 2 * STALL_SECONDS), thawing.close).start()

    def kill_server():
        deployment.server.kill()
        deployment.server.wait()
        deployment.start_server()

    def kill_celery():
        kill_tree(deployment.celery)
        deployment.start_celery()

    def unmount_folder():
        with unmounted(deployment.folder / "data/files"):
            time.sleep(rng.uniform(0, 4))

    def restart(server):
        server.stop()
        time.sleep(rng.random())
        server.start()

    ways = {"worker": kill_worker, "frozen worker": freeze_worker, "server": kill_server}
    if deployment.celery:
        ways["Celery"] = kill_celery
    else:
        ways["folder"] = unmount_folder
    return ways | {type(server).__name__: partial(restart, server) for server in deployment.servers}


def ends_as(job, expected):
    try:
        return comparable(job.wait(progress=False)) == expected
    except JobFailed as failure:
        print(failure, file=sys.stderr)
        return False


def soak(mode, expected, n_faults):
    """Print a row of the table, and say whether every job ended as it does undisturbed."""
    rng = random.Random(0)
    caused = Counter()
    jobs = []
    n_busy = 0
    with deployed_with_store(mode) as deployment, Client(deployment.url, KEY, retries=12) as client:
        ways = faults(deployment, rng)
        for done in range(n_faults):
            while len(jobs) * n_faults < (done + 1) * len(expected):
                jobs.append(submit(client, len(jobs)))
            time.sleep(rng.uniform(0, 2))
            n_busy += not all(job.info.ended or job.refresh().ended for job in reversed(jobs))
            name = rng.choice(list(ways))
            caused[name] += 1
            ways[name]()
        same = sum(ends_as(job, each) for job, each in zip(jobs, expected, strict=True))
        stored = len(list(client.jobs()))
    counts = ", ".join(f"{name} {count}" for name, count in caused.most_common())
    print_row(mode, counts, n_busy, stored, same)
    return same == stored == len(expected)


def main(n_jobs=50, n_faults=100):
    with deployed("local") as deployment:
        jobs = [submit(deployment.client, number) for number in range(n_jobs)]
        expected = [comparable(job.wait(progress=False)) for job in jobs]
    print_header("mode", "faults", "with a job under way", "jobs stored", "results equal")
    return [soak(mode, expected, n_faults) for mode in ("local", "celery")]


if __name__ == "__main__":
    sys.exit(not all(main(*map(int, sys.argv[1:]))))
