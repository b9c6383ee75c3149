"""The default job, and the designs that studies have."""

import numpy as np
import pytest

from genesift.client import ApiError
from tests.support.data import counts, expression, expression_frame, frame
from tests.support.jobs import run
from tests.support.processes import comparable

QUICK = {"permutations": 0}


def test_the_default_job_gives_a_panel_a_verdict_and_a_spec_that_repeats_it(service):
    job = service.upload(expression_frame(sizes=(16, 14))).run(
        max_genes=6, validation={"folds": 3, "repeats": 2}
    )
    progress = [info.progress for info in job.follow()]
    result = job.result()
    recommended, [auto] = result.recommendation, result.pipelines
    assert progress == sorted(progress)
    assert (recommended.pipeline, recommended.verdict.code, recommended.p_value) == (
        "auto",
        "better_than_chance",
        1 / 101,
    )
    assert recommended.verdict.text.startswith("6 genes; expect ")
    assert (recommended.metrics, recommended.selected) == (auto.metrics, auto.selected)
    assert auto.permutation_test.observed == pytest.approx(
        np.mean(
            [
                np.mean([each.predicted[0] == name for each in auto.predictions if each.label == name])
                for name in ("c0", "c1")
            ]
        )
    )
    assert np.mean(auto.permutation_test.shuffled) == pytest.approx(0.5, abs=0.05)
    best = auto.panel[0]
    assert (best.highest_in, best.frequency) == (
        f"c{int(best.gene[1:]) // 3}",
        auto.stability.frequencies[best.gene],
    )
    assert {len(folds) for folds in result.provenance.folds.values()} == {2}
    assert comparable(service.client.submit(result.spec).wait(progress=False)) == comparable(result)


def test_noise_stops_early_and_three_against_three_is_too_few(service):
    noise = run(service, expression_frame(effect=0), None)
    assert noise.recommendation.verdict.code == "not_shown_to_beat_chance"
    assert len(noise.pipelines[0].permutation_test.shuffled) < 200
    few = run(service, expression_frame(sizes=(3, 3), effect=9), None, permutations=20)
    assert few.recommendation.verdict.text.endswith("too few samples to tell.")
    unchecked = run(service, expression_frame(), None, validation={"kind": "none"}).recommendation
    assert (unchecked.verdict.code, unchecked.metrics) == ("not_validated", None)


def test_noisy_copies_of_patients_with_random_labels_are_at_chance(service):
    X, y = expression(sizes=(15, 15), n_genes=200, effect=0)
    table = frame(np.tile(X, (2, 1)) * np.random.default_rng(0).lognormal(0, 0.25, (60, 200)), np.tile(y, 2))
    table.insert(2, "patient", [f"p{sample % 30}" for sample in range(60)])
    table.insert(2, "donor", "")
    table.insert(2, "cell_line", "none")
    grouped, leaky = run(service, table, None), run(service, table, None, group_column=False, **QUICK)
    assert grouped.recommendation.verdict.code == "not_shown_to_beat_chance"
    assert (
        grouped.recommendation.metrics.balanced_accuracy.low
        < 0.5
        < leaky.recommendation.metrics.balanced_accuracy.low
    )
    assert all(
        grouped.provenance.folds[f"s{i:03}"] == grouped.provenance.folds[f"s{i + 30:03}"] for i in range(30)
    )


def test_a_site_that_nearly_gives_the_label_is_in_the_verdict(service):
    table = expression_frame(sizes=(15, 15))
    table.insert(2, "site", ["north"] * 14 + ["south"] * 16)
    table.insert(2, "batch", ["a", "b", "c"] * 10)
    confounded = run(service, table, None, **QUICK).recommendation.verdict
    assert confounded.code == "confounded_with_batch"
    assert "'site'" in confounded.text
    crossed = run(
        service, table, ["anova-lda"], batch_column="batch", biological_columns=["site"], permutations=20
    )
    assert crossed.recommendation.verdict.code == "better_than_chance"
    assert crossed.data.batches.held_out == ["a", "b", "c"]
    assert crossed.pipelines[0].leave_one_batch_out.balanced_accuracy.value > 0.85


def test_the_best_of_several_is_corrected_and_compared(service):
    names = ["all-majority", "anova-lda", "all-knn", "mrmr-svm", "pca-svm"]
    result = run(service, expression_frame(sizes=(30, 30), effect=1), names, permutations=20, max_genes=60)
    recommended, figures = result.recommendation, result.summary()["balanced_accuracy"]
    assert (recommended.pipeline, recommended.picked_from) == (figures.idxmax(), 5)
    assert 0.6 < recommended.metrics.balanced_accuracy.value < figures.max()
    assert recommended.p_value >= result[recommended.pipeline].permutation_test.p_value
    assert len(result.comparisons) == 10
    assert {each.first for each in result.comparisons if each.different} == {"all-majority"}


def test_the_audit_shows_the_papers_protocol_learning_noise(service):
    result = run(
        service, expression_frame(n_genes=1000, effect=0), ["anova-pls-svm", "auto"], audit=True, **QUICK
    )
    for pipeline in result.pipelines:
        assert pipeline.audit.honest.shuffled_labels == pytest.approx(0.5, abs=0.07)
        assert pipeline.audit.paper.shuffled_labels > 0.95
        assert pipeline.permutation_test is None


def test_a_test_set_has_no_say_and_its_repeats_are_left_out(service):
    training, test = expression_frame(sizes=(14, 14)), expression_frame(sizes=(12, 12), seed=1)
    test["sample"] = [f"t{row}" for row in range(24)]
    test.iloc[0, 1:] = [training.iloc[3, 1], *training.iloc[3, 2:].astype(float).round(1)]
    shared = test.drop(columns=["g000", "g030"])
    result = run(service, training, None, test_dataset_id=service.upload(shared).id, **QUICK)
    alone = run(service, training, None, exclude_genes=["g000", "g030"], **QUICK)
    assert (result.pipelines[0].selected, result.pipelines[0].metrics) == (
        alone.pipelines[0].selected,
        alone.pipelines[0].metrics,
    )
    assert (result.data.test.left_out, result.data.test.n_samples) == ({"t0": "s003"}, 23)
    scored = service.client.model(alone.recommendation.model_id).predict(service.upload(shared[1:]))
    assert result.recommendation.basis == "test_set"
    assert dict(result.recommendation.metrics.balanced_accuracy) == pytest.approx(
        dict(scored.metrics.balanced_accuracy)
    )


def test_test_samples_of_a_class_that_training_lacks_are_counted(service):
    test = expression_frame(sizes=(12, 12), seed=1).assign(sample=[f"t{row}" for row in range(24)])
    test.loc[:2, "class"] = ["c 0", "c 0", ""]
    result = run(service, expression_frame(), ["anova-lda"], test_dataset_id=service.upload(test).id)
    assert result.data.test.n_samples == 21
    assert any(note.endswith("training lacks ('c 0'): 3.") for note in result.data.notes)


def test_a_column_can_mark_the_split_and_a_patient_cannot_be_on_both_sides(service):
    table = expression_frame(sizes=(20, 20))
    table.insert(2, "set", ["train", "Test"] * 20)
    table.insert(2, "patient", ["p1", *(f"p{row}" for row in range(1, 40))])
    result = run(service, table, ["anova-lda"], split_column="set", exclude_samples=["s002", "s003"])
    assert (result.data.n_samples, result.data.test.n_samples, result.data.test.left_out) == (
        19,
        18,
        {"s001": "s000"},
    )
    assert not {each.sample for each in result.pipelines[0].test.predictions} & set(result.provenance.folds)


def test_a_threshold_trades_specificity_for_sensitivity(service):
    table, spec = expression_frame(sizes=(40, 40), effect=0.7), {"positive_class": "c1", **QUICK}
    plain, sensitive, specific = (
        run(service, table, None, **spec, **demand).recommendation.metrics
        for demand in ({}, {"min_sensitivity": 0.95}, {"min_specificity": 0.95})
    )
    assert plain.sensitivity["c1"].value < 0.85 < sensitive.sensitivity["c1"].value
    assert plain.specificity["c1"].value < 0.85 < specific.specificity["c1"].value


def test_each_point_of_a_front_is_validated_and_is_a_model(service):
    table = expression_frame(sizes=(20, 20), effect=0)
    pareto = run(service, table, ["pareto-svm"], max_genes=8, include_genes=["g050"]).pipelines[0]
    assert len(pareto.front) > 3
    assert pareto.front[0].selected == ["g050"]
    assert np.mean([point.metrics.balanced_accuracy.value for point in pareto.front]) < 0.65
    for point in pareto.front:
        model = service.client.model(point.model_id)
        assert (set(model.info.genes), len(point.selected) <= point.size) == (set(point.selected), True)
        assert model.predict(table[:1]).predictions[0].probabilities


def test_a_given_panel_on_counts_is_fitted_as_it_is_with_reference_genes(service):
    panel = ["g001", "g004", "g100"]
    for pipeline in run(
        service, frame(*counts((10, 10))), ["auto", "all-svm"], panel=panel, **QUICK
    ).pipelines:
        assert (sorted(pipeline.selected), len(pipeline.reference_genes)) == (panel, 8)


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"min_sensitivity": 0.9}, "positive_class"),
        ({"positive_class": "C1"}, "positive_class"),
        ({"positive_class": "c1", "min_sensitivity": 0.9, "min_specificity": 0.9}, "min_specificity"),
        ({"include_genes": ["g01"]}, "include_genes[0]"),
        ({"include_genes": ["g001", "g002"], "max_genes": 1}, "include_genes"),
        ({"panel": ["g001"], "exclude_genes": ["g001"]}, "exclude_genes"),
        ({"exclude_samples": ["nobody"]}, "exclude_samples[0]"),
        ({"batch_column": "site"}, "batch_column"),
        ({"split_column": "class"}, "test_value"),
        ({"test_dataset_id": "data_0"}, "test_dataset_id"),
        ({"align": "cohort"}, "align"),
        ({"audit": True, "validation": {"kind": "none"}}, "audit"),
    ],
)
def test_a_design_that_cannot_run_is_refused_by_field(service, spec, field):
    with pytest.raises(ApiError) as refusal:
        service.upload(expression_frame()).run(**spec)
    assert (refusal.value.status, refusal.value.problem.errors[0].field) == (422, field)


def test_a_batch_effect_is_no_success_on_a_test_split(service):
    table = expression_frame(sizes=(80, 80), effect=0)
    is_second = (np.arange(160) >= 80) ^ (np.arange(160) % 5 == 0)
    table.iloc[is_second, 2:22] *= 5
    table = table.assign(batch=np.where(is_second, "b", "a"), split=["train", "test"] * 80)
    assert (
        run(service, table, None, split_column="split", permutations=20).recommendation.verdict.code
        == "confounded_with_batch"
    )


def test_pairs_that_straddle_batches_are_judged_by_the_interval(service):
    table = expression_frame(sizes=(16, 16), effect=3)
    table = table.assign(patient=[f"p{row % 16}" for row in range(32)], plate=["a", "b"] * 8 + ["b", "a"] * 8)
    said = run(service, table, None, permutations=20).recommendation.verdict
    assert (said.code, "rests on the interval" in said.text) == ("better_than_chance", True)


def test_a_test_set_of_rescaled_copies_or_of_the_same_patients_is_left_out(service):
    training = expression_frame(n_genes=120, effect=0).assign(patient=[f"p{row}" for row in range(24)])
    test = expression_frame(n_genes=120, effect=0, seed=1).assign(
        Patient_ID=[f"p{row}" for row in range(21, 45)]
    )
    test.iloc[10:12, 2:-1] = (
        2 * training.iloc[:2, 2:-1].to_numpy() * np.random.default_rng(0).lognormal(0, 0.1, (2, 120))
    )
    left_out = run(
        service, training, None, test_dataset_id=service.upload(test).id, **QUICK
    ).data.test.left_out
    assert left_out == {"s000": "s021", "s001": "s022", "s002": "s023", "s010": "s000", "s011": "s001"}


def test_a_test_set_that_lacks_a_class_can_still_contradict_validation(service):
    test = service.upload(expression_frame(sizes=(20, 20), effect=0, seed=1))
    said = run(
        service, expression_frame(sizes=(10, 10, 10), effect=3), None, test_dataset_id=test.id, **QUICK
    ).recommendation.verdict
    assert (said.code, "none of 'c2'" in said.text) == ("not_confirmed_by_test", True)


def test_one_miss_in_a_small_test_set_contradicts_nothing(service):
    test = service.upload(expression_frame(seed=3)[:14])
    said = run(service, expression_frame(), "anova-lda", test_dataset_id=test.id).recommendation.verdict
    assert (said.code, "gave 93%" in said.text) == ("better_than_chance", True)
