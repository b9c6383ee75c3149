"""No receiver of webhooks holds up another, or the server."""

import json
import signal
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from genesift.client import Client
from genesift.service.webhooks.sender import next_in_turn
from genesift.store.outbox import Due
from tests.support.data import ROOT, expression_frame
from tests.support.jobs import ENDLESS
from tests.support.processes import Deployment, program, wait_until

pytestmark = pytest.mark.xdist_group("webhooks")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """The folder of a key and a certificate for 127.0.0.1, which no public authority has signed."""
    folder = tmp_path_factory.mktemp("certificate")
    options = "-x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=lims -days 2"
    command = [
        program("openssl", "openssl"),
        "req",
        *options.split(),
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory, certificate):
    """Its limit on a webhook's time is the longest, so that a slow receiver stays slow during a test."""
    settings = {
        "webhook_hosts": "127.0.0.1,localhost",
        "webhook_seconds": 60,
        "webhook_ca_file": certificate / "certificate.pem",
    }
    with Deployment(tmp_path_factory.mktemp("webhooks"), workers=1, **settings) as deployment:
        yield deployment


@contextmanager
def receiving(answer, certificate=None):
    """A receiver's URL. `answer` is given each request's handler, and an event that is set at the end."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            with suppress(OSError):
                answer(self, ended)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as receiver:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate / "certificate.pem", certificate / "key.pem")
            receiver.socket = context.wrap_socket(receiver.socket, server_side=True)
        threading.Thread(target=receiver.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http{'s' if certificate else ''}://127.0.0.1:{receiver.server_port}/"
        finally:
            ended.set()
            receiver.shutdown()


def replying(status, **headers):
    def answer(handler, _):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()

    return answer


class Dripping:
    """Sends a byte of its headers now and then, and never finishes them before the test does."""

    def __init__(self):
        self.callers = []

    def __call__(self, handler, ended):
        self.callers.append(handler.headers["webhook-id"])
        handler.wfile.write(b"HTTP/1.1 410 Gone\r\nX-Slow: ")
        while not ended.wait(0.3):
            handler.wfile.write(b".")
        handler.wfile.write(b"\r\n\r\n")


def end_jobs(client, url, count=1):
    dataset = client.upload(expression_frame())
    return [dataset.run([ENDLESS], webhook_url=url).cancel().id for _ in range(count)]


def attempted(client, job_id):
    """The job's webhook, once an attempt has been made."""
    wait_until(lambda: next(client.deliveries(job_id)).attempts, 45)
    return next(client.deliveries(job_id))


def test_a_slow_receiver_holds_up_no_other_receiver_and_no_other_project(server):
    slow = Dripping()
    others_key = server.command("keys", "create", "their LIMS", "--project", "others", "--role", "write")

    def answer(handler, ended):
        (slow if handler.path == "/slow" else replying(204))(handler, ended)

    with (
        receiving(answer) as shared_url,
        receiving(replying(204)) as quick_url,
        Client(server.url, others_key) as other,
    ):
        stuck = end_jobs(server.client, f"{shared_url}slow", 10)
        wait_until(lambda: len(slow.callers) >= 8)
        for client, url in ((server.client, quick_url), (other, shared_url)):
            [job_id] = end_jobs(client, url)
            assert attempted(client, job_id).state == "delivered"
        assert not any(next(server.client.deliveries(job_id)).attempts for job_id in stuck)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, as_date):
    in_an_hour = datetime.now(UTC) + timedelta(hours=1)
    asked = format_datetime(in_an_hour, usegmt=True) if as_date else "3600"
    with receiving(replying(429, Retry_After=asked)) as url:
        delivery = attempted(server.client, *end_jobs(server.client, url))
    assert abs(delivery.due_at - in_an_hour) < timedelta(minutes=5)


def test_a_private_authority_is_trusted_only_for_the_hosts_that_it_certifies(server, certificate):
    with receiving(replying(204), certificate) as url:
        right = attempted(server.client, *end_jobs(server.client, url))
        wrong = attempted(server.client, *end_jobs(server.client, url.replace("127.0.0.1", "localhost")))
    assert right.state == "delivered"
    assert "CERTIFICATE_VERIFY_FAILED" in wrong.attempts[0].error


def test_a_slow_receiver_delays_no_stop_and_has_a_total_time_limit(server):
    slow = Dripping()
    with receiving(slow) as url:
        end_jobs(server.client, url)
        wait_until(lambda: slow.callers)
        server.server.send_signal(signal.SIGTERM)
        server.server.wait(45)

        server.settings["webhook_seconds"] = 1
        server.start_server()
        delivery = attempted(server.client, *end_jobs(server.client, url))
        server.settings["webhook_seconds"] = 60
    assert (delivery.state, delivery.attempts[0].error) == (
        "pending",
        "No whole answer within the limit of 1 s",
    )


# A server whose resolver never answers for one name, and knows any other as this machine.
WITH_A_SLOW_NAME = """
import socket, threading
from genesift.cli.main import main

look_up = socket.getaddrinfo

def resolver(host, *arguments, **options):
    if host in ("slow.invalid", b"slow.invalid"):
        print("Looking up the slow name.", flush=True)
        threading.Event().wait()
    return look_up("127.0.0.1", *arguments, **options)

socket.getaddrinfo = resolver
main()
"""


def test_a_name_that_is_slow_to_look_up_holds_up_no_other_and_no_stop(tmp_path):
    deployment = Deployment(
        tmp_path, workers=1, webhook_hosts="slow.invalid,good.invalid", webhook_seconds=60
    )
    try:
        deployment.start_server([sys.executable, "-P", "-c", WITH_A_SLOW_NAME])
        end_jobs(deployment.client, "http://slow.invalid/", 8)
        with receiving(replying(204)) as url:
            [job_id] = end_jobs(deployment.client, url.replace("127.0.0.1", "good.invalid"))
            assert attempted(deployment.client, job_id).state == "delivered"
        assert deployment.log().count("Looking up the slow name.") == 1
        deployment.server.terminate()
        deployment.server.wait(45)
    finally:
        deployment.__exit__()


def test_projects_take_turns_when_places_are_scarce():
    def messages(project, count, since):
        return [Due(f"{project}{n}", project, f"http://lims:{since + n}/", since + n) for n in range(count)]

    under_way = [each for project in "abcde" for each in messages(project, 25, since=0)]
    due = messages("a", 50, since=100) + messages("f", 1, since=200) + messages("g", 1, since=300)
    assert [each.id for each in next_in_turn(due, under_way)] == ["f0", "g0", "a0"]


def test_openapi_describes_the_webhook():
    webhook = json.loads((ROOT / "openapi/openapi.json").read_text())["webhooks"]["job_ended"]["post"]
    assert webhook["requestBody"]["content"]["application/json"]["schema"]["$ref"].endswith("/WebhookEvent")
    assert "webhook-signature" in [parameter["name"] for parameter in webhook["parameters"]]
