"""Data, timing and tables for the benchmarks."""

from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np
from joblib import cpu_count
from sklearn.pipeline import make_pipeline

from genesift.algorithms import Model
from genesift.algorithms.base import Training
from genesift.algorithms.catalogue import build
from genesift.algorithms.resolution import default_preparation
from genesift.cli.connection import connect
from genesift.formats.reading import Files, read_dataset
from genesift.formats.summary import described
from genesift.schemas.datasets import UploadOptions
from genesift.schemas.settings import Settings
from genesift.schemas.spec import JobSpec
from genesift.store.files import FileStore
from genesift.store.queue import Settled
from genesift.workers.assembly import assemble
from genesift.workers.checks import checked
from genesift.workers.fitting import run_task
from genesift.workers.planning import first_stage, next_stage
from genesift.workers.study import Study
from genesift.workers.tasks import Gathered, Task
from tests.support.processes import Deployment, Postgres, Redis


class Row(NamedTuple):
    """Of the peers' table. Times are in seconds."""

    work: str
    against: str
    ours: float
    theirs: float
    target: float | None
    answers: str

    def cells(self):
        ratio = float(self.theirs / self.ours)
        target = f"{self.target}x" + ", **missed**" * (ratio < self.target) if self.target else ""
        return (
            self.work,
            self.against,
            duration(self.ours),
            duration(self.theirs),
            f"{_rounded(ratio)}x",
            target,
            self.answers,
        )


def duration(seconds):
    return f"{_rounded(1000 * seconds)} ms" if seconds < 0.1 else f"{_rounded(seconds)} s"


def _rounded(number):
    return f"{number:,.{0 if number >= 10 else 1 if number >= 2 else 2}f}"


def load(path):
    """A file's values and classes, and how it was read."""
    dataset, reading = read_dataset(Files(path), UploadOptions(), Settings())
    y = np.unique(dataset.samples.columns[dataset.samples.label_column], return_inverse=True)[1]
    return Training(
        dataset.values,
        y,
        np.arange(len(y)),
        np.isin(np.arange(reading.n_features), list(dataset.features.categories)),
    ), reading


def preparation(reading):
    return make_pipeline(*map(build, default_preparation(reading)))


def prepared(path):
    """For timing only: the preparation is fitted on all samples."""
    data, reading = load(path)
    return data.with_values(preparation(reading).fit_transform(data.X))


def name_of(path):
    return path.name.split(".")[0]


def timed(work, runs=3):
    """The shortest time of a few runs, so after any compiling, and the answer."""
    seconds = []
    for _ in range(runs):
        started = perf_counter()
        answer = work()
        seconds.append(perf_counter() - started)
    return min(seconds), answer


def print_header(*headings):
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def server():
    """A client of the server at GENESIFT_URL, or of a private one with a worker per core."""
    return connect(cpu_count())


def run_job(dataset, pipelines, **spec):
    result = dataset.run(pipelines, **{"permutations": 0} | spec).wait(progress=False)
    failures = {pipeline.name: pipeline.error for pipeline in result.pipelines if pipeline.error}
    if failures or result.summary().isna().any(axis=None):
        raise RuntimeError(f"{dataset.info.name}: {failures or 'a figure is NaN'}")
    return result


def run_in_process(dataset, **fields):
    """What the workers do, in order. Gives the result and the recommended model."""
    with TemporaryDirectory() as folder:
        files = FileStore(Settings(data_dir=folder, storage_url=None))
        dataset, reading = described(dataset, "delimited", "samples_in_rows", [])
        files.save_dataset("data", dataset)
        study = Study.of(
            "job", checked(JobSpec(dataset_id="data", **fields), reading, files).spec, reading, files
        )
        settled, stage = [], first_stage(study)
        while stage:
            for task, _ in stage.units:
                settled.append(Settled(task, run_task(study, Task(**task), files).model_dump(), None))
            stage = next_stage(study, Gathered(settled))
        result = assemble(study, Gathered(settled), files, 0)
        return result, Model.from_bytes(files.model(result.recommendation.model_id))


@contextmanager
def deployed(mode, workers=2, **settings):
    """In the mode `celery`, `servers` has its Redis and PostgreSQL."""
    with ExitStack() as stack:
        folder, servers = Path(stack.enter_context(TemporaryDirectory())), []
        if mode == "celery":
            servers = redis, postgres = Redis(), stack.enter_context(closing(Postgres()))
            stack.callback(redis.stop)
            settings |= {"database_url": f"{postgres.url}/postgres", "broker_url": redis.url}
        deployment = stack.enter_context(Deployment(folder, workers, **settings))
        deployment.servers = servers
        yield deployment
