"""What the file store raises for each fault of a real S3 server and a real folder."""

import pickle
import threading
from functools import partial

import pytest

from genesift.schemas.settings import Settings
from genesift.service.problems import as_problem
from genesift.store.files import FileStore
from tests.support.processes import free_port
from tests.support.s3 import CREDENTIALS, error_reply

pytestmark = pytest.mark.xdist_group("recovery")

MODEL = "model_0123"


@pytest.fixture
def open_s3(s3, tmp_path):
    return partial(FileStore, Settings(data_dir=tmp_path, storage_url=s3.url))


def reply_to(call):
    """What a caller would be told if a child process had made the call."""
    try:
        call()
    except Exception as error:
        reply = as_problem(pickle.loads(pickle.dumps(error)))
        return reply.status_code, reply.body.decode()
    raise AssertionError("the call did not fail")


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (503, "SlowDown", 503),
        (502, "BadGateway", 503),
        (404, "NoSuchBucket", 503),
        (507, "XMinioStorageFull", 507),
        (403, "InvalidAccessKeyId", 500),
    ],
)
def test_each_answer_of_s3_passes_or_lasts(s3, open_s3, status, code, expected):
    files = open_s3()
    files.save_model(MODEL, b"content")
    s3.fault = lambda *_: error_reply(status, code)
    assert reply_to(partial(files.model, MODEL))[0] == expected
    got, words = reply_to(partial(files.save_model, MODEL, b"other"))
    assert got == expected
    assert code in words or "disk is full" in words
    s3.heal()
    assert files.model(MODEL) == b"content"
    assert reply_to(partial(files.model, "model_4567"))[0] == 404


def test_an_s3_server_that_is_not_there_is_waited_for(open_s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    assert reply_to(open_s3().probe)[0] == 503


@pytest.mark.parametrize("action", ["read", "write", "delete"])
def test_a_call_that_s3_never_answers_is_given_up(s3, open_s3, monkeypatch, action):
    files = open_s3()
    files.save_model(MODEL, b"content")
    method, call = {
        "read": ("GET", partial(files.model, MODEL)),
        "write": ("PUT", partial(files.save_model, MODEL, b"other")),
        "delete": ("GET", partial(files.delete, "models")),
    }[action]
    has_ended = threading.Event()
    unanswered = []

    def stay_silent(each_method, path, _):
        if each_method != method:
            return None
        unanswered.append(path)
        has_ended.wait()
        return error_reply(503, "SlowDown")

    monkeypatch.setattr("genesift.store.limits._S3_CALL_SECONDS", 1)
    s3.fault = stay_silent
    try:
        assert reply_to(call)[0] == 503
    finally:
        has_ended.set()
    # botocore's own limit on silence would have led to further tries.
    assert len(unanswered) <= 1


def test_probes_do_not_pile_up_while_s3_refuses_deletions(s3, open_s3):
    def refuse_deletions(method, path, _):
        return error_reply(403, "AccessDenied") if method == "DELETE" or "?delete" in path else None

    files = open_s3()
    s3.fault = refuse_deletions
    for _ in range(3):
        assert reply_to(files.probe)[0] == 500
    assert len(s3.stored()) == 1
    s3.heal()
    files.probe()
    assert s3.stored() == []


def test_missing_credentials_are_named_and_not_waited_for(open_s3, monkeypatch):
    for name in CREDENTIALS:
        monkeypatch.delenv(name)
    status, words = reply_to(open_s3().probe)
    assert status == 500
    assert "no credentials" in words


# The larger file has had a part uploaded by the time that its writer fails.
@pytest.mark.parametrize("n_bytes", [100, 51 << 20])
def test_a_write_that_fails_publishes_nothing(s3, open_s3, n_bytes):
    with pytest.raises(MemoryError), open_s3().writing("datasets/data_1/values.npy") as file:
        file.write(bytes(n_bytes))
        raise MemoryError
    del file
    assert s3.stored() == []


def test_a_file_of_several_parts_is_read_back_whole(open_s3):
    files = open_s3()
    content = bytes(range(251)) * 220_000
    files.save_model(MODEL, content)
    assert files.model(MODEL) == content


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_folder_that_is_away_is_not_made_again_and_nothing_counts_as_deleted(tmp_path, leaves_mount_point):
    root = tmp_path / "store"
    (root / "datasets").mkdir(parents=True)
    settings = Settings(data_dir=tmp_path, storage_url=str(root))
    FileStore(settings).save_model(MODEL, b"content")
    root.rename(tmp_path / "away")
    if leaves_mount_point:
        root.mkdir()

    files = FileStore(settings)
    for call in (
        files.probe,
        partial(files.model, MODEL),
        partial(files.dataset, "data_1", "log"),
        partial(files.write, "datasets/data_1/samples.json", b""),
        partial(files.delete, "models"),
    ):
        assert reply_to(call)[0] == 503
    assert root.exists() == leaves_mount_point
    assert not list(root.glob("*"))

    (tmp_path / "away").replace(root)
    assert files.model(MODEL) == b"content"
    assert reply_to(partial(files.model, "model_4567"))[0] == 404
