"""Idempotency keys, in either spelling and from before an upgrade."""

import sqlite3
from contextlib import closing

import pandas as pd

from tests.support.data import expression_frame
from tests.support.jobs import ONCE
from tests.support.serving import DATASET, JOB, MODEL, RELEASED, serving_released_data


def test_a_key_is_the_same_in_quotes(service):
    def upload(key):
        files = {"file": expression_frame().to_csv(index=False)}
        return service.http.post("/v1/datasets", files=files, headers={"Idempotency-Key": key}).json()["id"]

    assert upload('"abc"') == upload("abc")
    assert upload('a"b') == upload(r'"a\"b"')
    assert upload(r'"\"abc\""') != upload("abc")


def test_keys_that_the_released_version_stored_still_match(tmp_path):
    spec = {
        "dataset_id": DATASET,
        "pipelines": ["auto", "pca-knn"],
        "validation": ONCE,
        "max_genes": 3,
        "permutations": 20,
    }
    new = pd.read_csv(RELEASED / "new.csv", index_col="sample")
    with serving_released_data(tmp_path, tmp_path) as server:
        [stored] = server.http.get(f"/v1/models/{MODEL}/predictions").json()["items"]
        assert (
            server.client.model(MODEL).predict(new, idempotency_key="lQsM0Y9vUJrAIQYVtmB_3g").id
            == stored["id"]
        )

        # That version stored a key with its quotes.
        with closing(sqlite3.connect(tmp_path / "data/genesift.sqlite", timeout=60)) as database, database:
            database.execute("""UPDATE idempotency_keys SET key = '"order 7"' WHERE object_id = ?""", [JOB])
        for key in ('"order 7"', "order 7"):
            assert (
                server.http.post("/v1/jobs", json=spec, headers={"Idempotency-Key": key}).json()["id"] == JOB
            )
