"""Data that has broken other tools."""

import numpy as np
import pytest

from genesift.client import ApiError
from tests.support.data import expression_frame
from tests.support.jobs import run

PIPELINES = ["auto", "frnnmf-svm", "pareto-lda"]


def test_odd_genes_a_tiny_class_and_a_repeated_array_give_a_finite_result(service):
    table = expression_frame(sizes=(12, 10, 2), n_genes=120, effect=3).rename(columns={"g000": "AFFX-1"})
    table = table.assign(
        g010=0.0, g011=np.nan, g012=table["g013"], g014=-table["g014"], g015=(table.index == 0) * 1.0
    )
    table.iloc[1, 2:] = table.iloc[2, 2:]
    table.loc[5, "class"] = "[Not Available]"
    result = run(service, table, PIPELINES, permutations=0)
    assert result.complete
    assert np.isfinite(result.summary().to_numpy(float)).all()
    assert (result.data.n_unlabelled, result.data.n_genes) == (1, 119)
    assert result.provenance.folds["s001"] == result.provenance.folds["s002"]
    assert {"g001", "g002", "g003"} <= set(result["auto"].selected)
    assert not {"AFFX-1", "g010", "g011"} & set(result["auto"].selected)


def test_a_gene_equal_to_the_label_and_fewer_genes_than_the_cap(service):
    table = expression_frame(n_genes=3, effect=0)
    result = run(service, table.assign(g002=table["class"].eq("c1") * 1.0), PIPELINES, permutations=0)
    assert result["auto"].metrics.accuracy.value == 1
    assert len(result["auto"].selected) <= 3


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a"] * 23 + ["b"], "'b'. Leave it out with exclude_classes"),
        (["a"] * 24, "only 'a'"),
        (np.arange(24) / 7, "continuous"),
    ],
)
def test_unusable_labels_are_refused_before_queueing(service, labels, cause):
    with pytest.raises(ApiError, match=cause):
        service.upload(expression_frame().assign(**{"class": labels})).run()


def test_a_panel_calls_samples_with_as_many_gaps_as_validation_filled(service):
    table, new = expression_frame(), expression_frame(seed=1)
    table.iloc[:6, 2:8] = new.iloc[:6, 2:4] = np.nan
    result = run(service, table, None, permutations=0)
    calls = service.client.model(result.recommendation.model_id).predict(new).predictions
    assert result.pipelines[0].incomplete_samples == 0
    assert {(each.status, *each.flags) for each in calls[:6]} == {("called", "values_imputed")}
