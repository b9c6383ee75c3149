"""Keys, roles and projects, on every route."""

import json
import re
import subprocess
import sys

import pytest

from genesift.client import Client, InvalidRequest, NotAllowed
from tests.support.data import ROOT, expression_frame
from tests.support.jobs import ONCE
from tests.support.processes import KEY, wait_until

DOCUMENT = json.loads((ROOT / "openapi/openapi.json").read_text())
ROUTES = [
    (method.upper(), path)
    for path, methods in DOCUMENT["paths"].items()
    for method in methods
    if path.startswith("/v1")
]
CSV = expression_frame().to_csv(index=False)


@pytest.fixture(scope="module")
def ids(service):
    dataset = service.client.upload(expression_frame(), idempotency_key="ours", tags=["ours"])
    job = dataset.run("anova-lda", validation=ONCE)
    model = service.client.model(job.wait(progress=False).recommendation.model_id)
    return {
        "dataset_id": dataset.id,
        "job_id": job.id,
        "model_id": model.id,
        "prediction_id": model.predict(dataset).id,
        "table": "panel",
    }


def test_every_route_with_no_key_a_revoked_one_a_readers_and_a_strangers(service, ids):
    revoked_id, revoked = service.new_key("admin")
    service.command("keys", "revoke", revoked_id)
    reader = service.command("keys", "create", "a reader", "--role", "read").strip()
    stranger = service.new_key("admin", "others")[1]

    for method, path in ROUTES:
        content = DOCUMENT["paths"][path][method.lower()].get("requestBody", {}).get("content", {})
        body = {"json": {"dataset_id": ids["dataset_id"]}} if "application/json" in content else {}
        if "multipart/form-data" in content:
            body = {"files": {"labels" if path.endswith("labels") else "file": CSV}}

        def call(key, method=method, path=path, body=body):
            return service.http.request(
                method, path.format(**ids), headers={"Authorization": f"Bearer {key}".strip()}, **body
            )

        assert (call("").status_code, call(revoked).status_code) == (401, 401), path
        needs_more = method != "GET" or "admin" in DOCUMENT["paths"][path]["get"].get("description", "")
        assert call(reader).status_code == (403 if needs_more else 200), path
        foreign = call(stranger)
        if "{" in path:
            assert foreign.status_code == 404, path
        elif "json" in body:
            assert "There is no data set" in foreign.json()["detail"]
        else:
            assert not any(ids[name] in foreign.text for name in ids if name != "table"), path

    listed = service.command("keys", "list")
    assert re.search(f"{revoked_id} +default +revoked", listed)
    assert not any(key in listed + service.log() for key in (KEY, reader, revoked, stranger))


def test_another_projects_idempotency_keys_tags_and_test_sets_do_not_exist(service, ids):
    with Client(service.url, service.new_key("write", "strangers")[1]) as other:
        assert not list(other.datasets(tag="ours"))
        theirs = other.upload(expression_frame(), idempotency_key="ours", tags=["ours"])
        assert theirs.id != ids["dataset_id"]
        for field, name in (("test_dataset_id", "dataset_id"), ("update_job_id", "job_id")):
            with pytest.raises(InvalidRequest, match="There is no"):
                theirs.run(**{field: ids[name]})
        with pytest.raises(NotAllowed, match="admin"):
            theirs.delete()


def test_the_log_is_json_with_ids_and_no_values(service, ids):
    reply = service.http.post(
        f"/v1/models/{ids['model_id']}/predictions",
        json={"samples": [{"id": "x", "values": {"g000": "s3cret"}}]},
    )
    # A request is logged after its reply has gone.
    wait_until(lambda: reply.headers["X-Request-Id"] in service.log())
    lines = [json.loads(line) for line in service.log().splitlines() if line.startswith("{")]
    assert reply.headers["X-Request-Id"] in [line.get("request_id") for line in lines]
    assert any(line.get("job_id") == ids["job_id"] and "assembled" in line["message"] for line in lines)
    assert "s3cret" not in service.log()


def test_schemathesis_finds_no_failure_and_no_reply_outside_the_document(service, tmp_path):
    key = service.new_key("admin", "fuzzed")[1]
    with Client(service.url, key) as client:
        client.upload(expression_frame()).run("anova-lda", validation=ONCE).wait(progress=False)
        checks = (
            "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
        )
        options = [
            "--checks",
            checks,
            "--max-examples",
            "8",
            "--seed",
            "0",
            "--phases",
            "examples,fuzzing",
            "--suppress-health-check",
            "all",
        ]
        command = [
            f"{sys.prefix}/bin/schemathesis",
            "run",
            ROOT / "openapi/openapi.json",
            "--url",
            service.url,
        ]
        done = subprocess.run(
            [*command, "-H", f"Authorization: Bearer {key}", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        for job in client.jobs():
            job.cancel()
    assert done.returncode == 0, done.stdout
