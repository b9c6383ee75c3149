import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as oracle

from genesift.algorithms.validation.intervals import FROZEN
from genesift.algorithms.validation.metrics import Outcomes, measure, roc_curve


@given(sizes=st.lists(st.integers(2, 9), min_size=2, max_size=4), seed=st.integers(0, 99))
def test_metrics_are_the_mean_over_repeats_of_scikit_learn(sizes, seed):
    y, classes = np.repeat(np.arange(len(sizes)), sizes), "abcd"[: len(sizes)]
    scores = np.random.default_rng(seed).integers(0, 4, (2, len(y), len(sizes))).astype(float)
    ours, calls = measure(y, np.arange(len(y)), Outcomes.of(y, scores), classes), scores.argmax(axis=2)

    def expected(metric, **options):
        return pytest.approx(np.mean([metric(y, called, **options) for called in calls], axis=0))

    assert ours.accuracy.value == expected(oracle.accuracy_score)
    assert ours.balanced_accuracy.value == expected(oracle.balanced_accuracy_score)
    assert ours.f1.value == expected(oracle.f1_score, average="macro")
    assert ours.mcc.value == expected(oracle.matthews_corrcoef)
    assert [ours.sensitivity[c].value for c in classes] == expected(oracle.recall_score, average=None)
    assert [ours.precision[c].value for c in classes] == expected(
        oracle.precision_score, average=None, zero_division=0
    )
    assert ours.specificity["b"].value == expected(lambda truth, called: np.mean(called[truth != 1] != 1))
    one_hot = np.eye(len(sizes))[y]
    assert ours.auc.value == pytest.approx(
        np.mean([oracle.roc_auc_score(one_hot, repeat) for repeat in scores])
    )
    np.testing.assert_array_equal(
        Outcomes.of(y, scores).confusion(y)[1], oracle.confusion_matrix(y, calls[1])
    )


@pytest.mark.parametrize("wrong", [0, 7])
def test_the_interval_is_wilsons_and_neither_repeats_nor_copies_narrow_it(wrong):
    y = np.arange(40) % 2
    scores = np.eye(2)[np.where(np.arange(40) < wrong, 1 - y, y)]
    tripled = (
        np.tile(y, 3),
        np.tile(np.arange(40), 3),
        Outcomes.of(np.tile(y, 3), np.tile(scores, (10, 3, 1))),
    )
    frozen, validated = measure(*tripled, "ab", FROZEN), measure(*tripled, "ab").accuracy
    expected = binomtest(40 - wrong, 40).proportion_ci(method="wilson")
    for estimate in (frozen.accuracy, frozen.balanced_accuracy):
        assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))
    assert validated.low < expected.low < expected.high <= validated.high + 1e-12


def test_a_class_with_no_samples_counts_in_no_mean():
    y = np.zeros(4, dtype=int)
    measured = measure(y, np.arange(4), Outcomes.of(y, np.eye(3)[None, [0, 0, 0, 2]]), "abc")
    assert (measured.balanced_accuracy.value, measured.auc) == (0.75, None)
    assert list(measured.sensitivity) == ["a"]
    assert {name: each.value for name, each in measured.specificity.items()} == {"b": 1, "c": 0.75}


def test_the_roc_curve_is_that_of_scikit_learn_and_its_area_the_mean_auc():
    rng, y = np.random.default_rng(0), np.arange(30) % 3 == 0
    scores = y + rng.normal(size=(3, 30))
    one, tied = roc_curve(y, scores[:1]), roc_curve(y, scores.round())
    rates, sensitivities, _ = oracle.roc_curve(y, scores[0])
    between_steps = (np.arange(20) + 0.5) / 20
    expected = np.interp(between_steps, rates, sensitivities)
    np.testing.assert_allclose(np.interp(between_steps, one.false_positive_rate, one.sensitivity), expected)
    area = np.trapezoid(tied.sensitivity, tied.false_positive_rate)
    assert area == pytest.approx(np.mean([oracle.roc_auc_score(y, each) for each in scores.round()]))


def test_no_call_is_a_wrong_class_to_scikit_learn_and_a_tie_in_the_auc():
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    scores = rng.normal(size=(90, 3)) + np.eye(3)[y]
    is_called = rng.random(90) > 0.3
    calls = np.where(is_called, scores.argmax(axis=1), -1)
    ours = measure(y, np.arange(90), Outcomes.of(y, scores[None], calls[None]), "abc")
    both = is_called[:, None] & is_called
    aucs = [
        np.where(both, own[:, None] > own, 0.5)[np.ix_(y == label, y != label)].mean()
        for label, own in enumerate(scores.T)
    ]
    found = [ours.balanced_accuracy, ours.f1, ours.mcc, ours.auc, ours.balanced_accuracy_when_called]
    assert [each.value for each in found] == pytest.approx(
        [
            oracle.recall_score(y, calls, labels=[0, 1, 2], average="macro"),
            oracle.f1_score(y, calls, labels=[0, 1, 2], average="macro"),
            oracle.matthews_corrcoef(y, calls),
            np.mean(aucs),
            oracle.balanced_accuracy_score(y[is_called], calls[is_called]),
        ]
    )
    assert ours.specificity["a"].value == pytest.approx(np.mean(calls[y != 0] > 0))
    assert ours.share_called == pytest.approx(is_called.mean())
