"""Names for the kinds of array that the algorithms pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.intp]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]


def largest(scores: Floats, count: int | None = None) -> Integers:
    """Positions of the highest scores, best first. Ties go to the earlier position."""
    if not count or 4 * count > len(scores):
        return np.argsort(-scores, kind="stable")[:count]
    contenders = np.flatnonzero(~(-scores > np.partition(-scores, count - 1)[count - 1]))
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def sampled_positions(count: int, most: int) -> Integers:
    """Return up to `most` of the positions below `count`, in order, and the same ones on every call.

    They are drawn at random, because even steps would meet only one class where the classes alternate.
    """
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def spread(X: Floats, ddof: int = 0) -> Floats:
    """Each column's standard deviation, or 1 for a constant column, so that it is safe to divide by."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=min(ddof, len(X) - 1)), 1.0)


def standardized(X: Floats) -> Floats:
    return np.asarray((X - X.mean(axis=0)) / spread(X))


def score_per_class(weights: Floats) -> Floats:
    """Where scikit-learn keeps one column for two classes, give the first class its negative."""
    return np.concatenate([-weights, weights], axis=-1) if weights.shape[-1] == 1 else weights
