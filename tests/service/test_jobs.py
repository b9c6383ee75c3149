import json

import numpy as np
import pandas as pd
import pytest

from genesift.algorithms import METHODS, Model
from genesift.client import JobFailed
from tests.support.data import expression, expression_frame, frame
from tests.support.jobs import ENDLESS, FAILING, ONCE, run
from tests.support.processes import comparable, wait_until


def test_the_catalogue(service):
    methods = {method["name"]: method for method in service.http.get("/v1/methods").json()["items"]}
    assert list(methods) == list(METHODS)
    assert methods["binary_pso"]["parameters"]["population"]["minimum"] == 2
    assert {"frnmonmf-knn", "anova-pls-svm"} <= {preset.name for preset in service.client.presets()}


def test_the_main_job_from_submission_to_models(service):
    table = expression_frame(sizes=(12, 10, 9), effect=3)
    spec = {"dataset_id": service.upload(table).id, "validation": {"folds": 3, "repeats": 2}, "max_genes": 5}
    names = ["frnmonmf-svm", "firefly-svm", "pso-svm", "anova-pls-svm"]
    reply = service.http.post("/v1/jobs", json=spec | {"pipelines": names})
    assert reply.status_code == 202
    location = reply.headers["Location"]
    lines = service.http.get(f"{location}/events").text.splitlines()
    events = [json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: ")]
    assert [event["progress"] for event in events] == sorted(event["progress"] for event in events)
    assert (events[-1]["state"], events[-1]["progress"]) == ("succeeded", 1)
    assert service.http.post(f"{location}/cancel").json() == service.http.get(location).json() == events[-1]

    result = service.client.job(reply.json()["id"]).result()
    assert result.complete
    assert [pipeline.name for pipeline in result.pipelines] == names
    new = expression_frame(sizes=(12, 10, 9), effect=3, seed=1)
    for pipeline in result.pipelines:
        accuracy = pipeline.metrics.accuracy
        assert 0.8 < accuracy.value == pytest.approx(np.trace(pipeline.confusion_matrix.counts) / 62)
        assert accuracy.value == pytest.approx(
            np.mean([np.equal(p.predicted, p.label) for p in pipeline.predictions])
        )
        assert pipeline.timings.total_seconds == pytest.approx(sum(pipeline.timings.steps.values()))
        model = Model.from_bytes(service.client.model(pipeline.model_id).file())
        assert len(model.genes) == pipeline.genes_needed
        assert (model.predict(new[model.genes]) == new["class"]).mean() > 0.8
    assert result["pso-svm"].genes_needed == len(result["pso-svm"].selected) <= 5
    assert len(result["pso-svm"].details["binary_pso"]["history"]) == 50
    assert result["frnmonmf-svm"].selected == [
        component.name for component in result["frnmonmf-svm"].components
    ]


def test_the_order_of_rows_and_columns_does_not_matter(service):
    table = expression_frame(effect=1)
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    one, other = (comparable(run(service, each, ["pso-svm", "anova-pca-knn"])) for each in (table, shuffled))
    assert one == other


def test_the_spec_of_a_result_gives_it_again_and_another_seed_does_not(service):
    result = run(service, expression_frame(effect=1), ["firefly-svm"])
    assert comparable(service.client.submit(result.spec).wait(progress=False)) == comparable(result)
    reseeded = service.client.submit(result.spec | {"seed": 1}).wait(progress=False)
    assert reseeded.pipelines[0].predictions != result.pipelines[0].predictions


def test_leave_one_out_with_missing_values_a_tiny_class_and_samples_left_out(service):
    table = expression_frame(sizes=(6, 5, 2, 1), n_genes=12).rename(columns={"g011": "AFFX-BioB"})
    table.iloc[0, 1], table.iloc[3, 4] = "NA", np.nan
    result = run(
        service, table, ["pso-svm", "pca-knn"], validation={"kind": "leave_one_out"}, exclude_classes=["c3"]
    )
    assert result.complete
    assert (result.data.classes, result.data.n_unlabelled, result.data.n_genes) == (
        {"c0": 5, "c1": 5, "c2": 2},
        1,
        11,
    )
    matrix = result["pso-svm"].confusion_matrix
    assert np.sum(matrix.counts) + np.sum(matrix.no_calls) == 12


def test_a_capped_request_is_noted(service):
    [note] = run(service, expression_frame(n_genes=4), ["pca-svm"]).pipelines[0].notes
    assert "n_components was lowered from 10 to 4" in note


def test_a_patients_samples_stay_in_one_fold_by_default(service):
    X, y = expression(sizes=(25, 25), effect=0)
    table = frame(np.vstack([X, 1.01 * X]), np.tile(y, 2)).assign(patient=np.tile(np.arange(50), 2))
    nearest = [[{"method": "knn", "n_neighbors": 1}]]
    grouped, leaky = (run(service, table, nearest, group_column=column) for column in (None, False))
    assert (grouped.data.n_groups, grouped.data.n_genes, grouped.spec["group_column"]) == (50, 60, "patient")
    assert grouped.pipelines[0].metrics.accuracy.value < 0.65 < leaky.pipelines[0].metrics.accuracy.value


def test_an_array_under_two_names_stays_in_one_fold(service):
    table = expression_frame(n_genes=120)
    assert (
        run(service, pd.concat([table, table[:3].assign(sample=list("xyz"))]), ["all-svm"]).data.n_groups
        == 24
    )


def test_a_pipeline_fails_alone_even_in_a_shared_unit(service):
    alone = run(service, expression_frame(), ["all-svm"])
    reducer = {"method": "pca"}
    pipelines = [FAILING | {"steps": [reducer, *FAILING["steps"]]}, [reducer, {"method": "knn"}], "all-svm"]
    result = run(service, expression_frame(), pipelines)
    assert [pipeline.state for pipeline in result.pipelines] == ["failed", "succeeded", "succeeded"]
    assert not result.complete
    assert "infinity" in result["failing"].error
    assert result["all-svm"].metrics == alone["all-svm"].metrics
    assert result.summary()["error"].notna().tolist() == [True, False, False]


def test_a_job_fails_if_all_its_pipelines_do(service):
    with pytest.raises(JobFailed, match="failing: ValueError") as failure:
        run(service, expression_frame(), [FAILING])
    assert service.http.get(f"/v1/jobs/{failure.value.job.id}/result").status_code == 409


def test_progress_moves_within_a_unit_and_cancelling_frees_the_workers(service):
    dataset = service.upload(expression_frame())
    job = dataset.run([ENDLESS], validation=ONCE)
    first = wait_until(lambda: job.refresh().progress)
    wait_until(lambda: job.refresh().progress > first)
    assert job.info.progress < 0.2
    assert service.http.get(f"/v1/jobs/{job.id}/result").status_code == 409
    assert job.cancel().state == "cancelled"
    with pytest.raises(JobFailed, match="cancelled"):
        job.wait(progress=False)
    assert dataset.run("all-svm", validation=ONCE).wait(progress=False).complete
    assert [each.id for each in service.client.jobs(dataset_id=dataset.id, state="cancelled")] == [job.id]
