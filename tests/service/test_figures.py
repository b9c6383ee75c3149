"""A figure says what a user will get: with no calls, thresholds, picking and training samples allowed for."""

import csv
import io

import numpy as np
import pytest

from genesift.algorithms import Model
from genesift.client import ApiError
from tests.support.data import expression, expression_frame, frame, values_of, word_frame
from tests.support.jobs import run

LDA = ["anova-lda"]
PLS = [{"method": "pls", "n_components": 2}, {"method": "svm"}]


def new_samples(sizes, wild=0, **options):
    """Every gene of the first `wild` samples of each class is far outside the training range."""
    X, y = expression(sizes, seed=1, **options)
    X[np.arange(len(y)) % sizes[0] < wild] *= 1000
    return frame(X, y).assign(sample=[f"t{row:03}" for row in range(len(y))])


@pytest.fixture(scope="module")
def training():
    return expression_frame(sizes=(20, 20), effect=3)


@pytest.fixture(scope="module")
def model(service, training):
    return service.client.model(run(service, training, LDA).recommendation.model_id)


@pytest.mark.parametrize("wild", [90, 45])
def test_a_test_set_that_is_largely_not_called_confirms_nothing(service, training, wild):
    test = service.upload(new_samples((100, 100), wild, effect=3))
    result = run(service, training, LDA, test_dataset_id=test.id)
    said, figures = result.recommendation.verdict, result.pipelines[0].test.metrics
    assert said.code == "not_confirmed_by_test"
    assert f"Only {200 - 2 * wild} of 200 samples" in said.text
    assert figures.share_called == pytest.approx(1 - wild / 100)
    assert figures.balanced_accuracy.value <= figures.share_called
    assert figures.balanced_accuracy_when_called.value > 0.9


def test_validation_declines_the_samples_that_the_model_would(service):
    table = expression_frame(sizes=(20, 20), effect=3)
    table.iloc[3, 2:] *= 1e5
    result = run(service, table, LDA)
    [pipeline] = result.pipelines
    assert [each.sample for each in pipeline.predictions if each.predicted == [None]] == ["s003"]
    assert (pipeline.metrics.share_called, pipeline.confusion_matrix.no_calls) == (39 / 40, [1, 0])
    assert pipeline.metrics.sensitivity["c0"].value <= 19 / 20
    assert "of the held-out samples got no call" in result.recommendation.verdict.text


def test_the_p_value_covers_every_pipeline_that_could_have_been_picked(service):
    names = ["auto", "anova-lda", "anova-knn", "all-svm"]
    result = run(service, expression_frame(sizes=(16, 16), effect=0.8), names, max_genes=5)
    tests = {pipeline.name: pipeline.permutation_test for pipeline in result.pipelines}
    assert (tests.pop("all-svm"), result.recommendation.picked_from) == (None, 3)
    best_of_each = np.max([test.shuffled for test in tests.values()], axis=0)
    as_good = np.sum(best_of_each >= tests[result.recommendation.pipeline].observed - 1e-9)
    assert result.recommendation.p_value == (1 + as_good) / (1 + len(best_of_each))


def test_a_threshold_moves_calls_and_neither_evidence_nor_probabilities(service):
    dataset = service.upload(expression_frame(sizes=(56, 56), effect=0.6))
    spec = {"validation": {"folds": 4, "repeats": 2}, "permutations": 20, "positive_class": "c1"}
    plain = dataset.run(LDA, **spec).wait(progress=False)
    job = dataset.run(LDA, min_sensitivity=0.99, **spec)
    moved = job.wait(progress=False)
    before, after = plain.recommendation, moved.recommendation
    assert (after.verdict.code, after.p_value) == ("better_than_chance", before.p_value)
    assert after.verdict.text.startswith(before.verdict.text)
    assert (after.metrics_without_threshold, after.metrics.auc) == (before.metrics, before.metrics.auc)
    assert f"the specificity {after.metrics.specificity['c1'].as_percent()}" in after.verdict.text
    assert after.metrics.sensitivity["c1"].value > 0.95 > 0.3 > after.metrics.specificity["c1"].value
    assert [each.mistakes for each in moved.pipelines[0].predictions] == [
        each.mistakes for each in plain.pipelines[0].predictions
    ]
    assert "do not rely" not in job.report()

    new = service.upload(new_samples((20, 20), effect=0.6))
    without, within = (service.client.model(each.model_id).predict(new).table() for each in (before, after))
    assert within.filter(like="p(").equals(without.filter(like="p("))
    assert (within["label"] == "c1").sum() > (without["label"] == "c1").sum()


def test_the_recommendation_keeps_to_max_genes_and_says_what_more_would_gain(service):
    X, y = expression(sizes=(20, 20), n_genes=200, effect=0)
    X[y == 1, :150] *= np.resize([1.35, 1 / 1.35], 150)
    job = service.upload(frame(X, y)).run(["anova-lda", PLS], max_genes=3, validation={"repeats": 2})
    result = job.wait(progress=False)
    recommended, gain = result.recommendation, result.summary()["balanced_accuracy"].diff().iloc[1]
    assert (recommended.pipeline, len(recommended.selected), gain > 0.05) == ("anova-lda", 3, True)
    assert (recommended.larger.pipeline, recommended.larger.gain) == ("pls-svm", pytest.approx(gain))
    assert "pls-svm scored" in recommended.verdict.text
    rows = csv.DictReader(io.StringIO(job.export("panel.csv").decode("utf-8-sig")))
    listed = [row["feature"] for row in rows if row["role"] == "in_components"]
    assert listed == service.client.model(result["pls-svm"].model_id).info.genes


@pytest.mark.parametrize("written", ["%r", "%.2f", "%.3g", "%.5g"])
def test_training_samples_are_called_and_count_in_no_figure(service, model, training, written):
    saved = training.assign(sample=training["sample"] + "x")
    saved.iloc[:, 2:] = saved.iloc[:, 2:].map(lambda value: float(written % value))
    own = model.predict(service.upload(saved))
    assert (own.metrics, {(each.status, each.in_training) for each in own.predictions}) == (
        None,
        {("called", True)},
    )
    new = new_samples((10, 10), effect=3)
    mixed = new.copy()
    mixed.loc[20] = training.iloc[7]
    assert model.predict(service.upload(mixed)).metrics == model.predict(service.upload(new)).metrics


def test_a_table_of_words_knows_its_training_file_from_another_with_the_same_rows(service):
    table = word_frame()
    model = service.client.model(run(service, table, ["rs-knn"]).recommendation.model_id)
    assert model.predict(service.upload(table)).metrics is None
    assert not any(each.in_training for each in model.predict(service.upload(word_frame(seed=1))).predictions)


def test_a_figure_on_new_samples_says_what_it_leaves_out(service, model):
    few = model.predict(service.upload(new_samples((10, 10), wild=9, effect=3)))
    assert (few.metrics.balanced_accuracy.value, few.metrics.share_called) == (pytest.approx(0.1), 0.1)
    assert any("Only 2 of 20" in note for note in few.notes)
    one_class = model.predict(service.upload(new_samples((10, 10), effect=3)[:10]))
    assert any("none of 'c1'" in note for note in one_class.notes)


def test_a_model_carries_its_verdict_wherever_it_goes(service, tmp_path):
    recommended = run(service, expression_frame(effect=0), ["anova-lda", "anova-svm"]).recommendation
    assert recommended.verdict.code == "not_shown_to_beat_chance"
    handle, new = service.client.model(recommended.model_id), new_samples((5, 5))
    handle.save(tmp_path / "model.zip")
    offline = Model.load(tmp_path / "model.zip")
    calls = handle.predict(service.upload(new))
    found = [handle.info, calls, offline, offline.classify(values_of(new.iloc[:, 2:].to_numpy()))]
    assert [each.verdict for each in found] == [recommended.verdict] * 4
    assert set(calls.table()["verdict"]) == {"not_shown_to_beat_chance"}
    assert recommended.verdict.text in offline.spreadsheet()
    assert b"s000" not in (tmp_path / "model.zip").read_bytes()


def test_a_job_whose_scores_would_not_fit_in_memory_is_refused_with_repeats_that_would(service):
    dataset = service.upload(expression_frame(sizes=(10_000, 10_000), n_genes=5))
    with pytest.raises(ApiError) as refusal:
        dataset.run(["all-lda"], validation={"repeats": 1000}).cancel()
    [error] = refusal.value.problem.errors
    assert (error.field, error.nearest) == ("validation.repeats", 500)


def test_a_model_of_one_gene_knows_its_training_file_with_another_class_in_between(service):
    table = expression_frame(sizes=(60, 30), effect=0).assign(**{"class": list("abc") * 30})
    result = run(service, table, ["anova-knn"], max_genes=1, exclude_classes=["c"])
    assert service.client.model(result.recommendation.model_id).predict(service.upload(table)).metrics is None
