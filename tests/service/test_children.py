"""The server does no work that grows with users' data. Its children do, and they end with it."""

import io
import json
import resource
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil
import pytest

from genesift.service.line import Line
from tests.support.data import expression_frame
from tests.support.jobs import ONCE
from tests.support.processes import is_alive, kill_tree, wait_until
from tests.support.serving import (
    DATASET,
    JOB,
    MODEL,
    RELEASED,
    memory_held_below,
    model_members,
    serving_released_data,
    start_in,
    stuck_file,
    stuck_matrix,
    zipped,
)

pytestmark = pytest.mark.xdist_group("children")

MIB = 2**20
CSV = expression_frame().to_csv(index=False)
PREDICTIONS = f"/v1/models/{MODEL}/predictions"


@pytest.fixture(scope="module")
def temporary_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tmpdir")


@pytest.fixture(scope="module")
def server(tmp_path_factory, temporary_folder):
    folder = tmp_path_factory.mktemp("children")
    with serving_released_data(folder, temporary_folder, request_memory_bytes=600 * MIB) as deployment:
        yield deployment


@pytest.fixture
def threads():
    pool = ThreadPoolExecutor(8)
    yield pool
    pool.shutdown(wait=False)


def upload(server, path="/v1/datasets"):
    return server.http.post(path, files={"file": ("data.csv", CSV)})


def append(server, dataset_id):
    return upload(server, f"/v1/datasets/{dataset_id}/samples")


def raw_files(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.read_bytes() == CSV.encode()}


def test_uploads_succeed_during_a_fresh_servers_first_prediction(server, threads):
    # Both load compiled code under one lock, which only a file of this size needs.
    files = {"file": expression_frame(n_genes=5000).to_csv(index=False)}
    prediction = threads.submit(server.http.post, PREDICTIONS, json={"dataset_id": DATASET})
    uploads = [threads.submit(server.http.post, "/v1/datasets", files=files) for _ in range(4)]
    assert [each.result().status_code for each in uploads] == [201] * 4
    assert prediction.result().status_code == 200


def test_a_reader_holds_none_of_the_servers_sockets(server, threads):
    dataset_id = upload(server).json()["id"]
    with stuck_matrix(server, dataset_id) as readers:
        threads.submit(append, server, dataset_id)
        [reader] = readers(1)
        assert reader.net_connections("tcp") == []


def test_long_uploads_hold_up_no_prediction_submission_or_download(server, threads):
    dataset_id = upload(server).json()["id"]
    with stuck_matrix(server, dataset_id) as readers:
        uploads = [threads.submit(append, server, dataset_id) for _ in range(3)]
        readers(2)
        assert server.http.post(PREDICTIONS, json={"dataset_id": DATASET}).status_code == 200
        server.client.dataset(DATASET).run("anova-lda", validation=ONCE).cancel()
        assert server.client.job(JOB).export("panel.csv").startswith(b"pipeline,")
        assert not any(each.done() for each in uploads)


def test_results_and_stored_predictions_are_given_while_the_file_store_hangs(server, threads):
    prediction_id = server.http.post(PREDICTIONS, json={"dataset_id": DATASET}).json()["id"]
    model_id = server.http.post("/v1/models", content=zipped(model_members())).json()["id"]
    dataset_id = upload(server).json()["id"]
    [model_file] = server.settings["data_dir"].glob(f"files/models/*/{model_id}.zip")
    with stuck_matrix(server, dataset_id) as matrix_readers, stuck_file(server, model_file) as model_readers:
        for path in (f"models/{model_id}", f"datasets/{dataset_id}/matrix") * 2:
            threads.submit(server.http.get, f"/v1/{path}")
        matrix_readers(2)
        model_readers(2)
        for path in (
            f"jobs/{JOB}/result",
            f"jobs/{JOB}/tables/panel.csv",
            f"predictions/{prediction_id}",
            f"predictions/{prediction_id}/table.csv",
        ):
            assert server.http.get(f"/v1/{path}").status_code == 200


def test_a_download_whose_caller_has_gone_stops_waiting(server, threads):
    def dropped():
        return server.log().count('"route": "download_matrix", "status": 400')

    dataset_id = upload(server).json()["id"]
    path = f"/v1/datasets/{dataset_id}/matrix"
    with stuck_matrix(server, dataset_id) as readers:
        for _ in range(2):
            threads.submit(server.http.get, path)
        readers(2)
        for _ in range(3):
            with pytest.raises(httpx.ReadTimeout):
                server.http.get(path, timeout=httpx.Timeout(60, read=0.1))
        wait_until(lambda: dropped() == 3)
    assert server.http.get(f"/v1/datasets/{DATASET}/matrix").status_code == 200


def test_a_projects_download_goes_before_anothers_backlog(server, threads):
    others = {"Authorization": f"Bearer {server.new_key('write', 'others')[1]}"}
    others_id = server.http.post("/v1/datasets", files={"file": CSV}, headers=others).json()["id"]
    dataset_id = upload(server).json()["id"]
    with stuck_matrix(server, dataset_id) as readers:
        for _ in range(7):
            threads.submit(server.http.get, f"/v1/datasets/{dataset_id}/matrix")
        readers(2)
        download = threads.submit(server.http.get, f"/v1/datasets/{others_id}/matrix", headers=others)
        # Once a later request has been to the database and back, the download is most likely in the line.
        assert server.http.get(f"/v1/jobs/{JOB}/result").status_code == 200
        # Free places one at a time, and too few to get through the backlog.
        for _ in range(3):
            reader = readers(2)[0]
            reader.kill()
            wait_until(lambda reader=reader: not is_alive(reader))
        assert download.result().status_code == 200


def test_projects_alternate_at_a_single_place():
    line = Line()
    for item in ("a1", "a2", "a3", "b1", "b2", "c1"):
        line.join(item[0], item)
    served = []
    while started := line.start(1, 1):
        served += started
        line.finish(started[0][0])
    assert served == ["a1", "b1", "c1", "a2", "b2", "a3"]


@pytest.mark.parametrize(
    ("ending", "status", "cause"), [(signal.SIGKILL, 503, "Try again"), (signal.SIGSEGV, 422, "damaged")]
)
def test_only_a_reader_that_crashes_blames_the_file(server, threads, ending, status, cause):
    dataset_id = upload(server).json()["id"]
    with stuck_matrix(server, dataset_id) as readers:
        appending = threads.submit(append, server, dataset_id)
        readers(1)[0].send_signal(ending)
        reply = appending.result()
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)
    assert upload(server).status_code == 201


def test_an_unexpected_failure_spoils_no_later_request(server):
    dataset_id = upload(server).json()["id"]
    (server.settings["data_dir"] / f"files/datasets/{dataset_id}/values.npy").write_bytes(b"")
    reply = server.http.get(f"/v1/datasets/{dataset_id}/matrix")
    assert (reply.status_code, reply.headers.get("connection")) == (500, "close")
    assert upload(server).status_code == 201


def test_a_lost_scratch_folder_is_named_and_not_taken_for_deleted_files(server, temporary_folder, threads):
    large = bytes(2 * MIB)  # Too large to be spooled in memory.
    dataset_id = upload(server).json()["id"]
    with stuck_matrix(server, dataset_id) as readers:
        under_way = threads.submit(append, server, dataset_id)
        readers(1)
        shutil.rmtree(temporary_folder)
    try:
        replies = [
            under_way.result(),
            server.http.get(f"/v1/jobs/{JOB}/result"),
            upload(server),
            server.http.post("/v1/datasets", files={"file": large}),
            server.http.post("/v1/models", files={"file": large}),
            server.http.post("/v1/models", content=large),
            server.http.get("/readyz"),
        ]
    finally:
        temporary_folder.mkdir()
    assert [(each.status_code, "TMPDIR" in each.text) for each in replies] == [(503, True)] * len(replies)
    assert "TMPDIR" in server.log()
    assert server.http.get("/readyz").json()["scratch"] == "ok"


def test_small_requests_reuse_a_child_and_go_on_when_all_children_are_killed(server):
    def children():
        return set(filter(is_alive, server.server.children(recursive=True))) - set(server.workers())

    def predict():
        assert server.http.post(PREDICTIONS, json={"dataset_id": DATASET}).status_code == 200

    predict()
    warm = children()
    predict()
    assert children() == warm != set()
    for child in warm:
        child.kill()
    wait_until(lambda: not any(map(is_alive, warm)))
    predict()


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs to set another process's limits")
def test_a_server_that_runs_out_of_descriptors_keeps_its_busy_children(tmp_path, threads):
    with serving_released_data(tmp_path, tmp_path) as server, stuck_matrix(server, DATASET) as readers:
        download = threads.submit(server.http.get, f"/v1/datasets/{DATASET}/matrix")
        [reader] = readers(1)
        assert server.http.get("/v1/jobs").is_success  # The next requests find their connections open.
        usual = server.server.rlimit(resource.RLIMIT_NOFILE)
        taken = {int(each.name) for each in Path(f"/proc/{server.server.pid}/fd").iterdir()}
        free = [number for number in range(1000) if number not in taken]
        refusals = []
        # Each step of starting a child fails in turn, until there is room for all of them.
        for limit in free[:20]:
            server.server.rlimit(resource.RLIMIT_NOFILE, (limit, usual[1]))
            reply = server.http.get(f"/v1/jobs/{JOB}/result")
            if reply.is_success:
                break
            refusals.append(reply)
        server.server.rlimit(resource.RLIMIT_NOFILE, usual)
        assert reply.is_success
        assert {each.status_code for each in refusals} == {503}
        assert any("cannot start a process" in each.text for each in refusals)
        assert is_alive(reader)
        assert not download.done()


@pytest.fixture
def enlarge_result(server):
    """Gives the job a result of about so many bytes, as many samples and repeats would."""
    file = server.settings["data_dir"] / "genesift.sqlite"
    with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as database:
        [original] = database.execute("SELECT body FROM results WHERE job_id = ?", [JOB]).fetchone()

        def store(body):
            database.execute("UPDATE results SET body = ? WHERE job_id = ?", [body, JOB])

        def enlarge(size):
            result = json.loads(original)
            calls = result["pipelines"][1]["predictions"]
            calls *= size // len(json.dumps(calls))
            store(json.dumps(result))

        yield enlarge
        store(original)


@pytest.mark.parametrize("path", ["tables/metrics.csv", "result"])
def test_a_large_result_takes_none_of_the_servers_memory(server, enlarge_result, path):
    enlarge_result(20 * MIB)
    with memory_held_below(server.server, 10 * MIB):
        assert server.http.get(f"/v1/jobs/{JOB}/{path}").status_code == 200


def test_a_child_that_passes_its_cap_on_memory_is_stopped(server, enlarge_result):
    enlarge_result(80 * MIB)
    reply = server.http.get(f"/v1/jobs/{JOB}/tables/metrics.csv")
    assert reply.status_code == 413
    assert f"{600 * MIB:,} bytes of memory" in reply.json()["detail"]


def test_samples_sent_inline_take_none_of_the_servers_memory(server):
    values = pd.read_csv(RELEASED / "new.csv", index_col="sample").iloc[0].to_dict()
    values |= {f"other{gene}": 1.5 for gene in range(5000)}
    samples = [{"id": str(sample), "values": values} for sample in range(100)]
    with memory_held_below(server.server, 10 * MIB):
        reply = server.http.post(PREDICTIONS, json={"samples": samples})
    assert len(reply.json()["predictions"]) == 100


def test_a_data_set_whose_description_would_be_huge_is_refused(server):
    table = expression_frame(sizes=(150, 150), n_genes=5)
    table["class"] = [f"c{sample // 2}" + "x" * 100_000 for sample in range(len(table))]
    before = server.stored_files()
    reply = server.http.post("/v1/datasets", files={"file": table.to_csv(index=False)})
    assert (reply.status_code, "names and settings" in reply.text) == (413, True)
    assert server.stored_files() <= before


def test_a_form_of_many_large_fields_is_refused(server):
    reply = server.http.post("/v1/datasets", files={"file": CSV}, data={"tags": ["x"] * 200})
    assert (reply.status_code, "Too many fields" in reply.json()["detail"]) == (400, True)


def test_a_small_model_that_unpacks_to_100_mb_is_refused_unread(server):
    members = model_members()
    members["model.json"] = members["model.json"][:-1] + b', "more": [' + b"[]," * (33 * MIB) + b"[]]}"
    with memory_held_below(server.server, 10 * MIB):
        reply = server.http.post("/v1/models", content=zipped(members))
    assert (reply.status_code, "compressed too much" in reply.json()["detail"]) == (413, True)


@pytest.mark.parametrize(("array", "value"), [("components", np.inf), ("offset", np.nan), ("unit", 0.0)])
def test_a_model_with_weights_that_are_no_numbers_is_refused(server, array, value):
    members = model_members()
    name = next(name for name in members if name.endswith(f"/{array}.npy"))
    np.save(buffer := io.BytesIO(), np.full_like(np.load(io.BytesIO(members[name])), value))
    reply = server.http.post("/v1/models", content=zipped(members | {name: buffer.getvalue()}))
    assert (reply.status_code, array in reply.json()["detail"]) == (422, True)


def test_a_killed_servers_children_end_and_only_its_raw_files_are_swept(
    server, temporary_folder, tmp_path, threads
):
    def start_stuck_upload(deployment, dataset_id, readers):
        before = raw_files(temporary_folder)
        threads.submit(append, deployment, dataset_id)
        readers(1)
        [raw_file] = raw_files(temporary_folder) - before
        return raw_file

    dataset_id = upload(server).json()["id"]
    with (
        stuck_matrix(server, dataset_id) as readers,
        serving_released_data(tmp_path, temporary_folder) as doomed,
        stuck_matrix(doomed, DATASET) as doomed_readers,
    ):
        still_in_use = start_stuck_upload(server, dataset_id, readers)

        # With all its processes at once, as when a container is killed.
        raw_file = start_stuck_upload(doomed, DATASET, doomed_readers)
        for process in doomed.server.children(recursive=True):
            process.suspend()
        kill_tree(doomed.server)
        assert raw_file.exists()
        start_in(temporary_folder, doomed)
        wait_until(lambda: not raw_file.exists(), 30)

        # The server alone, which no other follows.
        raw_file = start_stuck_upload(doomed, DATASET, doomed_readers)
        children = doomed.server.children(recursive=True)
        doomed.server.kill()
        wait_until(lambda: not any(map(is_alive, children)) and not raw_file.exists())
        assert still_in_use.exists()
