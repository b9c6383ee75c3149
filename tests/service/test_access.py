"""Keys, size limits and the shape of errors."""

import socket
import stat

import httpx
import pytest

from genesift.client import ApiError, Client
from tests.support.data import expression_frame
from tests.support.processes import KEY, Deployment


@pytest.mark.parametrize("authorization", ["Bearer wrong", f"Basic {KEY}", KEY])
def test_only_a_known_bearer_key_is_accepted(service, authorization):
    reply = service.http.get("/v1/jobs", headers={"Authorization": authorization})
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert reply.headers["Content-Type"] == "application/problem+json"


def test_health_needs_none(service):
    assert httpx.get(f"{service.url}/healthz").status_code == 200


@pytest.mark.parametrize(("key", "size", "status"), [("wrong", 10**6, b"401"), (KEY, 3 * 2**30, b"413")])
def test_an_upload_is_refused_before_any_of_its_body_is_sent(service, key, size, status):
    head = (
        f"POST /v1/datasets HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nContent-Length: {size}\r\n"
    )
    with socket.create_connection(("127.0.0.1", httpx.URL(service.url).port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
        assert connection.recv(1000).split()[1] == status


def test_a_body_of_undeclared_size_is_cut_off_at_the_limit(service):
    reply = service.http.post("/v1/jobs", content=(b" " * 100_000 for _ in range(20)))
    assert (reply.status_code, reply.json()["detail"]) == (
        413,
        "The request is larger than the limit of 1,048,576 bytes.",
    )


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/v1/nothing", 404),
        ("/v1/jobs/job_0/events", 404),
        ("/v1/datasets/%00", 404),
        ("/v1/models/model_0/file", 404),
        ("/v1/jobs?page_token=x", 422),
        ("/v1/jobs?state=done", 422),
    ],
)
def test_errors_are_problems(service, path, status):
    reply = service.http.get(path)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.status_code == reply.json()["status"] == status


def test_a_server_without_a_key_makes_a_private_one_and_keeps_it(tmp_path):
    with Deployment(tmp_path, workers=1, api_key="") as server:
        key_file = tmp_path / "data/api_key"
        key = key_file.read_text()
        assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
        assert str(key_file) in server.log()
        server.server.terminate()
        server.server.wait()
        server.start_server()
        assert Client(server.url, key).methods()
        assert key.strip() not in server.log()


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    folder = tmp_path_factory.mktemp("impatient")
    with Deployment(folder, workers=1, read_seconds=0.001, upload_seconds=2) as server:
        yield server


@pytest.mark.xdist_group("impatient")
def test_a_reader_that_passes_its_time_limit_is_stopped_and_stores_nothing(impatient):
    with pytest.raises(ApiError, match="took over the limit"):
        impatient.upload(expression_frame(n_genes=5000))
    assert not list(impatient.folder.glob("data/files/**/*.*"))


@pytest.mark.xdist_group("impatient")
@pytest.mark.parametrize("path", ["/v1/datasets", "/v1/models"])
def test_an_upload_that_stalls_is_refused_and_its_connection_closed(impatient, path):
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\nContent-Length: 1000\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(impatient.url).port), timeout=45) as connection:
        connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n".encode())
        assert connection.makefile("rb").read().split()[1] == b"408"


@pytest.mark.parametrize(
    ("content", "media_type", "field", "cause"),
    [
        ('{"samples": ', "application/json", "body", "Not JSON at character 12"),
        (b"\xff\xfe{", "application/json", "body", "Not JSON"),
        ("[" * 100_000, "application/json", "body", "Not JSON"),
        ("{}", "application/json", "body", "Give either"),
        ('{"samples": [{"id": "x", "value": {}}]}', "application/json", "samples[0].value", "'values'"),
        ('{"dataset_id": "x", "align": "cohrt"}', "application/json", "align", "'cohort'"),
        ('{"dataset_id": "x"}', "text/plain", "body", "Content-Type: application/json"),
    ],
    ids=range(7),
)
def test_the_faults_of_a_body_that_a_child_parses_are_named(service, content, media_type, field, cause):
    headers = {"Content-Type": media_type}
    reply = service.http.post("/v1/models/model_0/predictions", content=content, headers=headers)
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, field)
    assert cause in reply.json()["detail"]
