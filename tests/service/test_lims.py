"""What a LIMS relies on."""

import json
import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from genesift.client import InvalidRequest
from tests.support.data import ROOT, expression_frame
from tests.support.jobs import ENDLESS, ONCE
from tests.support.processes import KEY, Deployment, free_port, wait_until


def test_concurrent_retries_make_one_object_and_another_body_is_refused(service):
    table = expression_frame()

    def made_once(request):
        with ThreadPoolExecutor(4) as threads:
            [only] = {each.id for each in threads.map(lambda _: request(), range(4))}
        return only

    dataset = service.client.dataset(
        made_once(lambda: service.client.upload(table, idempotency_key="a", tags=["once"]))
    )
    job = service.client.job(
        made_once(lambda: dataset.run("anova-lda", validation=ONCE, idempotency_key="b"))
    )
    model = service.client.model(job.wait(progress=False).recommendation.model_id)
    made_once(lambda: model.predict(dataset, idempotency_key="c"))
    assert (
        len(list(service.client.datasets(tag="once")))
        == len(list(service.client.jobs(dataset_id=dataset.id)))
        == 1
    )
    for other in (
        lambda: service.client.upload(table[1:], idempotency_key="a", tags=["once"]),
        lambda: dataset.run("anova-lda", idempotency_key="b"),
        lambda: model.predict(dataset, idempotency_key="b"),
    ):
        with pytest.raises(InvalidRequest, match="Idempotency-Key"):
            other()


def test_lists_are_filtered_by_external_id_and_all_of_several_tags(service):
    dataset = service.client.upload(expression_frame(), external_id="order 7")
    both, one = (
        dataset.run("all-lda", validation=ONCE, tags=tags, external_id=tags[-1])
        for tags in (["x%", "y"], ["x%"])
    )
    assert [job.id for job in service.client.jobs(tag="x%")] == [one.id, both.id]
    assert [job.info.tags for job in service.client.jobs(tag=["y", "x%"])] == [["x%", "y"]]
    assert [job.id for job in service.client.jobs(external_id="y")] == [both.id]
    assert [each.id for each in service.client.datasets(external_id="order 7")] == [dataset.id]


def test_a_dry_run_checks_and_estimates_and_stores_nothing(service):
    dataset = service.upload(expression_frame())
    default, short = dataset.dry_run(), dataset.dry_run(permutations=0)
    assert (default.n_fits, short.n_fits, default.spec["permutations"]) == (551, 51, 200)
    assert default.estimated_seconds > 5 * short.estimated_seconds > 0
    with pytest.raises(InvalidRequest, match="past the limit of 2,000,000"):
        dataset.dry_run(
            permutations=100_000, validation={"kind": "leave_one_out"}, pipelines=["auto", "all-svm"]
        )
    assert not list(service.client.jobs(dataset_id=dataset.id))


def test_the_example_gets_its_signed_webhook_after_two_failures_and_a_restart(tmp_path, monkeypatch, capsys):
    example, seen = runpy.run_path(ROOT / "examples/lims.py"), []
    expression_frame(n_genes=12, effect=4).to_csv(tmp_path / "order.csv", index=False)
    with Deployment(tmp_path, workers=1, webhook_hosts="127.0.0.1") as deployment:

        class Flaky(example["Receiver"]):
            def do_POST(self):
                seen.append(self.headers["webhook-id"])
                if len(seen) > 2:
                    super().do_POST()
                    return
                self.send_error(500)
                if len(seen) == 2:
                    wait_until(lambda: len(next(deployment.client.deliveries()).attempts) == 2)
                    deployment.server.kill()
                    deployment.start_server()

        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("GENESIFT_WEBHOOK_SECRET", deployment.client.webhook_secret())
        monkeypatch.setenv("GENESIFT_URL", deployment.url)
        monkeypatch.setenv("GENESIFT_API_KEY", KEY)
        example["main"]("order.csv", "order-1", Flaky, free_port())
        wait_until(lambda: next(deployment.client.deliveries()).state == "delivered")
        [delivery] = deployment.client.deliveries()
    assert ([attempt.status for attempt in delivery.attempts], seen) == ([500, 500, 204], [delivery.id] * 3)
    assert capsys.readouterr().out.startswith("order-1 better_than_chance model_")
    assert (tmp_path / "order-1.html").exists()


def test_a_webhook_follows_no_redirect_and_goes_to_no_other_host(service):
    bodies = {}

    class Redirecting(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies[self.path] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(307 if len(next(service.client.deliveries(job.id)).attempts) == 0 else 410)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    dataset = service.upload(expression_frame())
    with HTTPServer(("127.0.0.1", 0), Redirecting) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        job = dataset.run([ENDLESS], webhook_url=f"http://127.0.0.1:{receiver.server_port}/hook")
        job.cancel()
        wait_until(lambda: next(service.client.deliveries(job.id)).state == "failed")
        receiver.shutdown()
    assert {path: body["type"] for path, body in bodies.items()} == {"/hook": "job.cancelled"}
    for url in ("http://localhost:1/", "http://127.0.0.1@localhost:1/", "ftp://127.0.0.1/"):
        with pytest.raises(InvalidRequest, match="webhook_url"):
            dataset.dry_run(webhook_url=url)


GENERATED_CLIENTS_USE = """
import sys, time
from generated import AuthenticatedClient
from generated.api.datasets import upload_dataset
from generated.api.jobs import get_job, get_result, submit_job
from generated.models import JobSpec, Upload
from generated.types import File

client = AuthenticatedClient(sys.argv[1], token=sys.argv[2], httpx_args={"trust_env": False})
dataset = upload_dataset.sync(client=client, body=Upload(file=File(open("data.csv", "rb"), "data.csv")))
job = submit_job.sync(client=client, body=JobSpec(dataset_id=dataset.id, permutations=0, max_genes=3))
while get_job.sync(job.id, client=client).state in ("queued", "running"):
    time.sleep(0.1)
print(len(get_result.sync(job.id, client=client).recommendation.selected))
"""


def test_a_generated_client_uploads_submits_and_reads_a_result(service, tmp_path):
    expression_frame().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    options = [
        "--path",
        ROOT / "openapi/openapi.json",
        "--meta",
        "none",
        "--output-path",
        "generated",
        "--config",
        "config.json",
    ]
    subprocess.run(
        [sys.executable, "-m", "openapi_python_client", "generate", *options], cwd=tmp_path, check=True
    )
    assert (
        subprocess.check_output([sys.executable, "-c", GENERATED_CLIENTS_USE, service.url, KEY], cwd=tmp_path)
        == b"3\n"
    )


def test_predictions_are_found_again_by_their_external_id(service):
    job = service.upload(expression_frame()).run("anova-lda", validation={"kind": "none"})
    model = service.client.model(job.wait(progress=False).recommendation.model_id)
    first, _ = (model.predict(expression_frame(seed=1), external_id=name) for name in ("order-1", "order-2"))
    page = service.http.get(f"/v1/models/{model.id}/predictions", params={"external_id": "order-1"}).json()
    assert [(each["id"], each["external_id"]) for each in page["items"]] == [(first.id, "order-1")]
