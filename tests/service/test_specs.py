"""A spec that cannot run gets a 422 that names the field and the nearest valid choice."""

import pytest

from tests.support.data import expression_frame

SVM = {"method": "svm"}


@pytest.fixture(scope="module")
def dataset(service):
    table = expression_frame()
    table["g000"] -= 400
    table.insert(2, "outcome", [str(1.5 * row) for row in range(24)])
    table.insert(2, "subtype", ["rare"] + ["a"] * 12 + ["b"] * 11)
    table.insert(2, "site", "north")
    return service.upload(table)


def steps(*steps, **options):
    return {"pipelines": ["all-svm", {"name": "mine", "steps": list(steps), **options}]}


@pytest.mark.parametrize(
    ("spec", "field", "nearest", "cause"),
    [
        ({"pipelines": ["firefy-svm"]}, "pipelines[0]", "firefly-svm", "no preset"),
        ({"pipelines": ["pso-svm", "pso-svm"]}, "pipelines", None, "'pso-svm'"),
        ({"pipelines": []}, "pipelines", None, "at least 1"),
        ({"pipelines": [7]}, "pipelines[0]", None, "valid dictionary"),
        (steps({"method": "annova"}, SVM), "pipelines[1].steps[0].method", "anova", "no method"),
        (
            steps({"method": "anova", "pvalue": 0.1}, SVM),
            "pipelines[1].steps[0].pvalue",
            "p_value",
            "no anova",
        ),
        (steps({"method": "anova", "p_value": 2}, SVM), "pipelines[1].steps[0].p_value", 1, "less than"),
        (
            steps({"method": "binary_pso", "population": 0}, SVM),
            "pipelines[1].steps[0].population",
            2,
            "greater",
        ),
        (
            steps({"method": "pca", "n_components": True}, SVM),
            "pipelines[1].steps[0].n_components",
            None,
            "integer",
        ),
        (steps(SVM | {"kernel": "poly"}), "pipelines[1].steps[0].kernel", "polynomial", "should be"),
        (steps({"method": "majority", "k": 1}), "pipelines[1].steps[0].k", None, "no majority parameter"),
        (steps({"method": "anova"}), "pipelines[1].steps[0].method", "svm", "must be a classifier"),
        (steps(*[{"method": "anova"}] * 98, SVM), "pipelines[1].steps", None, "past the limit of 100"),
        (steps(SVM, SVM), "pipelines[1].steps[0].method", None, "only come last"),
        (
            steps({"method": "moea_nmf"}, SVM, prepare=False),
            "pipelines[1].steps[0].method",
            "minmax",
            "negative",
        ),
        ({"validation": {"fold": 3}}, "validation.fold", "folds", "no field"),
        ({"validation": {"folds": 1}}, "validation.folds", 2, "greater"),
        ({"validation": {"folds": 24, "repeats": 1000}}, "validation.repeats", 833, "limit"),
        (
            {"validation": {"kind": "none", "protocol": "paper"}},
            "validation.protocol",
            "honest",
            "an honest one",
        ),
        (
            {"pipelines": ["pca-svm"], "sweep": {"parameter": "components", "values": [2]}},
            "sweep.parameter",
            "n_components",
            "no step",
        ),
        ({"sweep": {"parameter": "max_genes", "values": [5, 0]}}, "sweep.values[1]", 1, "greater"),
        ({"colour": "c1"}, "colour", None, "no field"),
        ({"max_gene": 5}, "max_gene", "max_genes", "no field"),
        ({"dataset_id": "data_0"}, "dataset_id", None, "no data set"),
        ({"label_column": "Class"}, "label_column", "class", "no column"),
        ({"label_column": "outcome"}, "label_column", None, "continuous"),
        ({"label_column": "site"}, "label_column", None, "only 'north'"),
        ({"label_column": "subtype"}, "label_column", None, "'rare'. Leave it out with exclude_classes"),
        ({"exclude_classes": ["C1"]}, "exclude_classes[0]", "c1", "no class"),
        ({"group_column": "sites"}, "group_column", "site", "no column"),
        ({"group_column": "site"}, "group_column", None, "one group"),
    ],
)
def test_is_refused_and_nothing_is_stored(service, dataset, spec, field, nearest, cause):
    reply = service.http.post("/v1/jobs", json={"dataset_id": dataset.id} | spec)
    [error] = reply.json()["errors"]
    assert (reply.status_code, error["field"], error["nearest"]) == (422, field, nearest)
    assert reply.json()["detail"].startswith(field)
    assert cause in reply.json()["detail"]
    assert list(service.client.jobs(dataset_id=dataset.id)) == []


def test_unlabelled_data_is_refused(service):
    dataset = service.upload(expression_frame().drop(columns="class"))
    reply = service.http.post("/v1/jobs", json={"dataset_id": dataset.id})
    assert (dataset.info.classes, reply.status_code) == ({}, 422)
    assert "no labels" in reply.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [
        '{"dataset_id": ',
        "[]",
        '{"dataset_id": "\\u0000"}',
        '{"dataset_id": "\\ud800"}',
        '{"\\ud800": 1}',
        '{"dataset_id": "ID", "pipelines": [[{"method": "svm", "C": NaN}]]}',
        '{"dataset_id": "ID", "pipelines": [[{"method": "svm", "\\ud800": 1}]]}',
    ],
)
def test_odd_json_is_refused(service, dataset, body):
    headers = {"Content-Type": "application/json"}
    assert (
        service.http.post("/v1/jobs", content=body.replace("ID", dataset.id), headers=headers).status_code
        == 422
    )


def test_a_spec_sent_as_a_form_is_told_so(service):
    reply = service.http.post("/v1/jobs", data={"dataset_id": "any"})
    assert "application/json" in reply.json()["detail"]
