"""Behind a proxy that has another address, ends TLS, and serves genesift under a path."""

import io
import json
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from genesift.client import Client
from tests.support.data import expression_frame
from tests.support.jobs import ONCE
from tests.support.processes import KEY, Deployment, program
from tests.support.serving import RELEASED

pytestmark = pytest.mark.xdist_group("proxy")

PATH = "/lab/genesift"
# On the loopback interface too, but not among the addresses that are trusted by default.
PROXY_ADDRESS = "127.0.0.2"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    try:
        socket.create_server((PROXY_ADDRESS, 0)).close()
    except OSError:
        pytest.skip(f"{PROXY_ADDRESS} is no address of the loopback interface")
    settings = {"root_path": PATH, "trusted_proxies": f"{PROXY_ADDRESS}/32"}
    with Deployment(tmp_path_factory.mktemp("proxy"), workers=1, **settings) as deployment:
        yield deployment


@pytest.fixture(scope="module", params=["strips the path", "keeps the path"])
def url(request, server):
    """genesift's address at the proxy, which serves nothing outside the path."""
    upstream = httpx.Client(transport=httpx.HTTPTransport(local_address=PROXY_ADDRESS), timeout=120)

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith(PATH):
                self.send_error(404)
                return
            path = self.path.removeprefix(PATH) if request.param == "strips the path" else self.path
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {**self.headers, "X-Forwarded-Proto": "https"}
            reply = upstream.request(self.command, server.url + path, headers=headers, content=body)
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                if name != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = forward

    with upstream, ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}{PATH}"
        proxy.shutdown()


@pytest.fixture
def http(server, url):
    with httpx.Client(base_url=url, headers=server.http.headers, timeout=120, trust_env=False) as client:
        yield client


def test_a_redirect_keeps_the_scheme_and_the_path(http, url):
    assert http.get("/v1/jobs/").headers["Location"] == f"{url.replace('http:', 'https:')}/v1/jobs"


def test_only_a_trusted_proxy_is_believed(server):
    reply = server.http.get("/v1/jobs/", headers={"X-Forwarded-Proto": "https"})
    assert reply.headers["Location"] == f"{server.url}{PATH}/v1/jobs"


def test_a_key_is_needed_under_the_path_too(http):
    assert http.get("/v1/methods", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_every_location_leads_to_its_object(http, url):
    dataset = http.post("/v1/datasets", files={"file": expression_frame().to_csv(index=False)})
    spec = {"dataset_id": dataset.json()["id"], "pipelines": ["anova-lda"], "validation": ONCE}
    job = http.post("/v1/jobs", json=spec)
    model = http.post("/v1/models", content=(RELEASED / "model.zip").read_bytes())
    for reply in (dataset, job, model):
        assert http.get(reply.url.join(reply.headers["Location"])).json()["id"] == reply.json()["id"]


def test_the_client_runs_a_job_whose_crate_names_the_server(url):
    with Client(url, KEY) as client:
        job = client.upload(expression_frame()).run("anova-lda", validation=ONCE)
        assert job.wait(progress=False).complete
        metadata = zipfile.ZipFile(io.BytesIO(job.export("crate"))).read("ro-crate-metadata.json")
    [software] = [each for each in json.loads(metadata)["@graph"] if each["@id"] == "#genesift"]
    assert software["url"] == f"{url.replace('http:', 'https:')}/"


def test_the_page_and_the_api_reference_work(http, url):
    assert http.get("/openapi.json").json().get("servers") == [{"url": PATH}]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium", "chromium")).new_page()
        failures = []
        page.on("response", lambda reply: reply.ok or failures.append(reply.url))
        page.goto(f"{url}/")
        page.get_by_label("API key").fill(KEY)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="API").click()
        expect(page.get_by_text("Submit Job")).to_be_visible(timeout=120_000)
    assert failures == []
