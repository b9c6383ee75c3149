"""Metrics of held-out scores. Each repeat's predictions are pooled, and repeats are then averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import rankdata

from genesift.algorithms.arrays import Flags, Floats, Integers
from genesift.algorithms.validation.held_out import NO_CALL
from genesift.algorithms.validation.intervals import Worth, effective_size, wilson
from genesift.schemas.metrics import ConfusionMatrix, Estimate, Metrics, RocCurve

_MOST_ROC_STEPS = 200
# Validation tests other fits than the final one, on fewer samples, so the truth is more often above its
# figure than below. Set by benchmarks/calibration.py.
VALIDATED = Worth(low=0.9, high=0.4)
# At chance, an AUC's variance is 1 / 3n where a proportion's is 1 / 4n.
_AUC_WORTH = 0.75


@dataclass(frozen=True)
class Outcomes:
    """How each sample fared, in terms that can be averaged over pipelines."""

    # By repeat, sample and class: 1 for the class that it was called. A sample with no call has none.
    calls: Floats
    # By sample: the share of the other classes' samples that score lower for its class.
    placements: Floats

    @classmethod
    def of(cls, y: Integers, scores: Floats, calls: Integers | None = None) -> Self:
        """From scores by repeat, sample and class. By default, each call is the highest score's class."""
        if calls is None:
            calls = scores.argmax(axis=2)
        one_hot = calls[:, :, None] == np.arange(scores.shape[2])
        return cls(one_hot.astype(np.float64), _placements(y, scores, calls != NO_CALL))

    def hits(self, y: Integers) -> Floats:
        """By repeat and sample."""
        return self.calls[:, np.arange(len(y)), y]

    def confusion(self, y: Integers) -> Floats:
        """By repeat, true class and predicted class."""
        return np.asarray(np.eye(self.calls.shape[2])[y].T @ self.calls)


def _placements(y: Integers, scores: Floats, is_called: Flags) -> Floats:
    """A sample with no call has no score to rank, so it ties with every other."""
    placements = np.zeros(len(y))
    for label in np.unique(y):
        is_member = y == label
        n_others = max(1, np.count_nonzero(~is_member))
        # At infinity, nothing counts as beating it.
        own = np.where(is_called, scores[:, :, label], np.inf)
        beaten = rankdata(own, axis=1)[:, is_member] - rankdata(own[:, is_member], axis=1)
        ties = (~is_called[:, ~is_member]).sum(axis=1, keepdims=True)
        shares = np.where(is_called[:, is_member], (beaten + ties / 2) / n_others, 0.5)
        placements[is_member] = shares.mean(axis=0)
    return placements


def class_weights(y: Integers) -> Floats:
    """By sample, so that the weighted sum of hits is the balanced accuracy."""
    sizes = np.bincount(y)
    return np.asarray(1 / (np.count_nonzero(sizes) * sizes[y]))


def balanced_accuracy(y: Integers, called: Integers) -> float:
    return float(class_weights(y) @ (called == y))


def measure(
    y: Integers, groups: Integers, outcomes: Outcomes, classes: Sequence[str], worth: Worth = VALIDATED
) -> Metrics:
    """Return the metrics of the outcomes. A sample with no call counts as wrong.

    Intervals count each group once, however many repeats or samples it has: neither is new evidence.
    """
    n_samples = len(y)
    present = np.unique(y)
    # Each of these is by repeat and class.
    confusion = outcomes.confusion(y)
    hits = np.diagonal(confusion, axis1=1, axis2=2)
    called = confusion.sum(axis=1)
    answered = confusion.sum(axis=2)
    actual = np.broadcast_to(np.bincount(y, minlength=len(classes)), hits.shape).astype(np.float64)
    n_answered = answered.sum(axis=1)
    true_negatives = n_answered[:, None] - answered - (called - hits)

    sensitivity = _ratio(hits, actual).mean(axis=0)
    specificity = _ratio(true_negatives, n_samples - actual).mean(axis=0)
    precision = _ratio(hits, called).mean(axis=0)
    # For the correlation, no call is one more class that can be predicted.
    covariance = n_samples * hits.sum(axis=1) - (actual * called).sum(axis=1)
    actual_variance = n_samples**2 - (actual**2).sum(axis=1)
    called_variance = n_samples**2 - (called**2).sum(axis=1) - (n_samples - n_answered) ** 2
    mcc = _ratio(covariance, np.sqrt((actual_variance * called_variance).clip(min=0))).mean()
    share_called = round(float(n_answered.mean()) / n_samples, 12)

    def size(weights: Floats | Flags) -> float:
        return effective_size(weights.astype(np.float64), groups)

    def bounded(value: float, size: float) -> Estimate:
        return wilson(value, size, worth)

    balanced = class_weights(y)
    balanced_size, plain_size = size(balanced), size(np.ones(n_samples))
    agreement = bounded((1 + mcc) / 2, balanced_size)
    return Metrics(
        accuracy=bounded(hits.sum(axis=1).mean() / n_samples, plain_size),
        balanced_accuracy=bounded(sensitivity[present].mean(), balanced_size),
        f1=bounded(_ratio(2 * hits, actual + called)[:, present].mean(), balanced_size),
        mcc=Estimate(**{name: 2 * value - 1 for name, value in agreement}),
        auc=bounded(float(balanced @ outcomes.placements), _AUC_WORTH * balanced_size)
        if len(present) > 1
        else None,
        sensitivity={classes[i]: bounded(sensitivity[i], size(y == i)) for i in present},
        specificity={
            name: bounded(specificity[i], size(y != i)) for i, name in enumerate(classes) if any(y != i)
        },
        precision={
            classes[i]: bounded(precision[i], plain_size * called[:, i].mean() / n_samples) for i in present
        },
        share_called=share_called,
        balanced_accuracy_when_called=_when_called(y, groups, outcomes, worth)
        if 0 < share_called < 1
        else None,
    )


def _when_called(y: Integers, groups: Integers, outcomes: Outcomes, worth: Worth) -> Estimate:
    """The balanced accuracy of the calls that were made."""
    shares_called = outcomes.calls.sum(axis=2).mean(axis=0)
    called_by_class = np.bincount(y, shares_called).astype(np.float64)
    weights = _ratio(np.ones(len(y)), np.count_nonzero(called_by_class) * called_by_class[y])
    value = weights @ outcomes.hits(y).mean(axis=0)
    return wilson(value, effective_size(weights * shares_called, groups), worth)


def confusion_matrix(y: Integers, outcomes: Outcomes, classes: Sequence[str]) -> ConfusionMatrix:
    counts = outcomes.confusion(y).sum(axis=0).astype(int)
    no_calls = len(outcomes.calls) * np.bincount(y, minlength=len(classes)) - counts.sum(axis=1)
    return ConfusionMatrix(classes=list(classes), counts=counts.tolist(), no_calls=no_calls.tolist())


def roc_curves(y: Integers, scores: Floats, classes: Sequence[str]) -> dict[str, RocCurve]:
    """Return a curve for each class that has samples, from scores by repeat, sample and class."""
    present = np.unique(y)
    if len(present) < 2:
        return {}
    return {classes[label]: roc_curve(y == label, scores[:, :, label]) for label in present}


def roc_curve(is_member: Flags, scores: Floats) -> RocCurve:
    """From one class's scores by repeat and sample. A tie counts half, so the area under it is the AUC."""
    members, others = scores[:, is_member], -np.sort(-scores[:, ~is_member], axis=1)
    n_others = others.shape[1]
    steps = np.unique(np.linspace(0, n_others, min(n_others, _MOST_ROC_STEPS) + 1).round().astype(int))
    thresholds = others[:, (steps[:-1] + steps[1:] - 1) // 2]
    heights = [(1 + np.sign(members - threshold[:, None]).mean()) / 2 for threshold in thresholds.T]
    return RocCurve(
        false_positive_rate=np.repeat(steps / n_others, 2).tolist(),
        sensitivity=[0, *np.repeat(heights, 2), 1],
    )


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.asarray(np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator > 0))
