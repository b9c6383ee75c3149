"""Deletion, retention, backups and data from other versions."""

import shutil
import sqlite3
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest
from sqlalchemy import update

from genesift.algorithms import Model
from genesift.client import Client, Conflict, NotFound, Unavailable
from genesift.schemas.settings import Settings
from genesift.store.database import Database
from genesift.store.deletion import age_out
from genesift.store.tables import datasets
from tests.support.data import ROOT, expression_frame
from tests.support.jobs import ENDLESS, ONCE
from tests.support.processes import COMMAND, Deployment, clean_environment, comparable, wait_until

FIXTURES = sorted((ROOT / "tests/fixtures").iterdir())


def family(client):
    """A data set, with one of each thing that can come of it."""
    dataset = client.upload(expression_frame())
    job = dataset.attach(label_column="class").run(["anova-lda", "pca-lda"], validation=ONCE)
    model = client.model(job.wait(progress=False).recommendation.model_id)
    return dataset, job, model, model.predict(dataset)


def test_deleting_backing_up_and_restoring(tmp_path, mode):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    with Deployment(tmp_path / "old", workers=1, max_active_jobs=2, **mode) as old:
        (_, kept_job, kept_model, kept_calls), key = family(old.client), old.new_key("admin")
        wait_until(lambda: not any("drafts" in path.parts for path in old.stored_files()))
        kept_files, result = old.stored_files(), kept_job.result()

        with Client(old.url, key[1]) as other:
            dataset, job, model, calls = family(other)
            model.pin()
            running = dataset.run([ENDLESS])
            with pytest.raises(Conflict, match=model.id):
                dataset.delete()
            dataset.delete(force=True)
            for find, gone in (
                (other.job, job),
                (other.job, running),
                (other.model, model),
                (other.predictions, calls),
            ):
                with pytest.raises(NotFound):
                    find(gone.id)
            assert [(entry.key_id, entry.action) for entry in other.audit_log(model.id)] == [
                (key[0], "delete"),
                (key[0], "pin"),
            ]
        assert old.stored_files() == kept_files

        source = old.client.dataset(kept_job.info.dataset_id)
        busy, unfinished = source.run([ENDLESS]), source.run(validation=ONCE, permutations=20)
        with pytest.raises(Unavailable, match="limit of 2 jobs"):
            source.run()
        old.command("backup", tmp_path / "backup.zip")
        busy.cancel()
        expected = comparable(unfinished.wait(progress=False))

    (restored := Deployment(tmp_path / "new", workers=1)).command("restore", tmp_path / "backup.zip")
    with pytest.raises(subprocess.CalledProcessError):
        restored.command("restore", tmp_path / "backup.zip")
    with restored, Client(restored.url, key[1]) as client:
        client.job(busy.id).cancel()
        assert (client.job(kept_job.id).result(), client.predictions(kept_calls.id)) == (result, kept_calls)
        assert (
            client.model(kept_model.id).predict(client.dataset(source.id)).predictions
            == kept_calls.predictions
        )
        assert client.job(kept_job.id).export("reduced.csv", "pca-lda").startswith(b"sample,class,PC1")
        assert comparable(client.job(unfinished.id).wait(progress=False)) == expected


def test_retention_takes_the_data_and_leaves_a_pinned_model(tmp_path):
    with (
        Deployment(tmp_path, workers=1) as deployment,
        closing(Database(Settings(**deployment.settings))) as database,
    ):
        dataset, job, model, calls = family(deployment.client)
        model.pin()
        age_out(database, days=1)
        assert job.refresh().ended
        with database.writing() as connection:
            connection.execute(update(datasets).values(created_at=0))
        age_out(database, days=1)
        assert job.result().complete
        age_out(database, days=1e-9)
        wait_until(lambda: [path.stem for path in deployment.stored_files()] == [model.id])
        assert not [*deployment.client.datasets(), *deployment.client.jobs()]
        assert (
            deployment.client.model(model.id).predict(expression_frame().set_index("sample")).predictions
            == calls.predictions
        )
        assert next(deployment.client.audit_log(dataset.id)).key_id is None


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_what_an_earlier_version_stored_opens_whole(tmp_path, fixture):
    shutil.copytree(fixture / "data", tmp_path / "data")
    new, expected = (pd.read_csv(fixture / name, index_col="sample") for name in ("new.csv", "calls.csv"))
    with Deployment(tmp_path, workers=1) as deployment:
        [job], [dataset] = deployment.client.jobs(), deployment.client.datasets()
        model = deployment.client.model(job.result().recommendation.model_id)
        [stored] = deployment.http.get(f"/v1/models/{model.id}/predictions").json()["items"]
        for calls in (
            model.predict(new),
            Model.load(fixture / "model.zip").classify(new),
            deployment.client.predictions(stored["id"]),
        ):
            pd.testing.assert_frame_equal(calls.table()[list(expected)], expected)
        assert "better than chance" in job.report()
        assert dataset.run("anova-lda", validation=ONCE).wait(progress=False).complete


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
@pytest.mark.parametrize("source", ["database", "backup"])
def test_jobs_that_an_earlier_version_left_under_way_end_as_new_ones_do(tmp_path, fixture, source, request):
    if source == "database":
        shutil.copytree(fixture / "under_way/data", tmp_path / "data")
        deployment = Deployment(tmp_path)
    else:
        deployment = Deployment(tmp_path, database_url=request.getfixturevalue("postgres_url"))
        deployment.command("restore", fixture / "under_way/backup.zip")
    with deployment:
        queued, running, ended = deployment.client.jobs()
        assert ended.result().complete
        assert deployment.client.model(ended.result().recommendation.model_id).info.genes
        result = running.wait(progress=False)
        again = deployment.client.job(deployment.http.post("/v1/jobs", json=result.spec).json()["id"])
        assert (result.complete, result.spec["group_column"], result.spec["batch_column"]) == (
            True,
            None,
            None,
        )
        for job in (queued, again):
            assert comparable(job.wait(progress=False)) == comparable(result)


def test_submissions_at_one_moment_keep_to_the_limit_on_jobs(tmp_path, mode):
    with Deployment(tmp_path, workers=1, max_active_jobs=2, **mode) as deployment:
        spec = {"dataset_id": deployment.upload(expression_frame()).id, "pipelines": [{"steps": ENDLESS}]}
        with ThreadPoolExecutor(16) as threads:
            replies = threads.map(lambda _: deployment.http.post("/v1/jobs", json=spec), range(16))
        assert Counter(reply.status_code for reply in replies) == {202: 2, 429: 14}


def test_data_from_a_newer_version_is_refused(tmp_path):
    shutil.copytree(FIXTURES[-1] / "data", tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data/genesift.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    done = subprocess.run(
        [*COMMAND, "serve", "--port", "0"],
        env=clean_environment(data_dir=tmp_path / "data"),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "from a newer genesift" in done.stderr) == (1, True)
