import json
import subprocess

import httpx
import pandas as pd
import pytest

from tests.support.data import expression_frame
from tests.support.jobs import ENDLESS, FAILING, ONCE
from tests.support.processes import COMMAND, KEY, clean_environment, free_port


@pytest.fixture
def genesift(tmp_path):
    expression_frame().rename(columns={"g000": "[bold]\x1b[2J"}).to_csv(tmp_path / "data.csv", index=False)

    def genesift(arguments, spec=None, **settings):
        (tmp_path / "spec.json").write_text(json.dumps(spec))
        command = [*COMMAND, *arguments.split()]
        # Nothing listens there, so a call that went by this proxy would fail.
        proxy = {"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": "", "NO_PROXY": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=clean_environment(**settings) | proxy, capture_output=True, text=True
        )

    return genesift


def test_run_on_a_private_server_touches_no_other(genesift, tmp_path):
    arguments = "run data.csv --pipeline anova-svm --spec spec.json --repeats 1 --out out"
    spec = {"validation": {"folds": 3, "repeats": 9}, "max_genes": 6}
    done = genesift(
        arguments, spec, data_dir=tmp_path / "kept", database_url=f"sqlite:///{tmp_path}/kept.sqlite"
    )
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert result["spec"]["validation"].items() >= {"folds": 3, "repeats": 1}.items()
    assert len(result["pipelines"][0]["selected"]) == 6
    assert (tmp_path / "out/model.zip").exists()
    assert "[bold] [2J" in done.stdout
    assert not list(tmp_path.glob("kept*"))


def test_run_uses_the_server_at_the_url_and_fails_if_a_pipeline_does(genesift, service, tmp_path):
    spec = {"pipelines": ["all-svm", FAILING], "validation": {"repeats": 1}}
    done = genesift("run data.csv --spec spec.json --out out", spec, url=service.url, api_key=KEY)
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert (done.returncode, result["complete"]) == (1, False)
    assert service.client.job(result["job_id"]).info.state == "succeeded"


def test_jobs_are_listed_shown_cancelled_and_downloaded(genesift, service, tmp_path):
    dataset, on_server = service.upload(expression_frame()), {"url": service.url, "api_key": KEY}
    done = dataset.run("all-lda", validation=ONCE, tags=["command"])
    done.wait(progress=False)
    assert [
        job["id"] for job in json.loads(genesift("jobs list --tag command --json", **on_server).stdout)
    ] == [done.id]
    assert "all-lda: 60 genes" in genesift(f"jobs show {done.id}", **on_server).stdout
    genesift(f"jobs download {done.id} --out saved", **on_server)
    assert {path.name for path in (tmp_path / "saved").iterdir()} == {
        "model.zip",
        "report.html",
        "result.json",
        "tables.xlsx",
    }
    assert (
        json.loads(genesift(f"jobs cancel {dataset.run([ENDLESS]).id} --json", **on_server).stdout)["state"]
        == "cancelled"
    )


def test_inspect_says_how_a_file_is_read_with_no_server(genesift):
    shown = genesift("inspect data.csv", url=f"http://127.0.0.1:{free_port()}").stdout
    assert "24 samples x 60 features (c0 14, c1 10)" in shown
    assert "Read with samples in rows" in shown
    assert "s004" in shown


def test_predict_gives_the_same_calls_offline_and_on_a_server(genesift, service, tmp_path):
    on_server = {"url": service.url, "api_key": KEY}
    genesift("run data.csv --repeats 1 --permutations 0 --max-genes 4 --out out", **on_server)
    recommended = json.loads((tmp_path / "out/result.json").read_text())["recommendation"]
    offline = genesift("predict out/model.zip data.csv --out calls.csv")
    genesift(f"predict {recommended['model_id']} data.csv --out calls.xlsx", **on_server)
    assert pd.read_excel(tmp_path / "calls.xlsx", engine="openpyxl")["label"].equals(
        pd.read_csv(tmp_path / "calls.csv")["label"]
    )
    remote = genesift(f"predict {recommended['model_id']} data.csv", **on_server)
    assert (tmp_path / "calls.csv").read_text() == remote.stdout
    assert remote.stdout.startswith("sample,status,label,p(c0),p(c1),flags\ns000,called,c0,")
    assert offline.stderr.startswith("Called 24 of 24 samples. The model was trained on 24 of these")
    assert "The model's verdict: 4 genes; expect" in offline.stderr
    assert "better than chance" in (tmp_path / "out/report.html").read_text()
    assert genesift("formula out/model.zip").stdout.count(" * t(") == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run absent.csv --out out", "absent.csv"),
        ("run data.csv --pipeline pso --out out", "'pso-svm'"),
        ("run data.csv --spec data.csv --out out", "as JSON"),
        ("run data.csv --out data.csv", "data.csv"),
        ("predict data.csv data.csv", "no genesift model"),
        ("worker", "GENESIFT_BROKER_URL"),
        ("serve --data-dir data --port PORT", "in use"),
    ],
)
def test_a_mistake_gets_one_plain_line(genesift, service, arguments, cause):
    done = genesift(arguments.replace("PORT", str(httpx.URL(service.url).port)), url=service.url, api_key=KEY)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line
