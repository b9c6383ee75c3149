"""Where the training samples lay, by which a model tells a sample that it should not call."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from genesift.algorithms.arrays import Flags, Floats, Integers, sampled_positions
from genesift.algorithms.base import Training
from genesift.algorithms.forms import DepthDivision
from genesift.algorithms.moments import Moments
from genesift.algorithms.preparation.impute import Impute
from genesift.schemas.datasets import LARGEST_LOG, Scale
from genesift.schemas.predictions import NoCallReason

# Over so many genes no single one decides.
MANY_GENES = 100
# A sample may lack as many of a model's genes as a training sample did, up to this share.
_MOST_MISSING = 0.5
# In standard deviations: of one gene past its training range, and of all genes from their means.
_FAR_GENE, _FAR_SAMPLE = 5.0, 2.5
_PAST_THE_FURTHEST = 1.4
# Factors past the training range: of a sample's overall level, and of its depth.
_OTHER_LEVEL, _LOW_DEPTH = 4.0, 50.0
_UNLIKELY = 1e-4
# Every split builds an envelope, and a median over all genes would take as long as its fit.
_GENES_FOR_COFACTOR = 1000


@dataclass(frozen=True, eq=False)
class Envelope:
    """`means`, `spreads`, `lows` and `highs` describe the compressed values of the `measured` genes."""

    measured: Flags
    # Counts are divided by their depth. Both are empty for other data.
    reference: Integers
    weights: Floats
    # Of asinh; 0 where values are taken as they are.
    cofactor: float
    class_sizes: Floats
    # By class, and within the classes.
    means: Floats
    spreads: Floats
    lows: Floats
    highs: Floats
    # The least and the greatest of the training samples' levels.
    levels: Floats
    # Of the training samples' largest values: the least, and the share that a logarithm could have.
    smallest_peak: float
    small_share: float
    furthest: float
    most_missing: float
    has_negatives: bool

    @classmethod
    def of(cls, data: Training, scale: Scale, depth: DepthDivision | None) -> Self:
        measured, nothing = ~data.is_categorical, np.empty(0)
        missing = np.isnan(data.X)
        X = Impute().learn(data).apply(data.X) if missing.any() else data.X
        reference, weights = (depth.reference, depth.weights) if depth else (nothing.astype(np.intp), nothing)
        some_genes = np.flatnonzero(measured)[sampled_positions(int(measured.sum()), _GENES_FOR_COFACTOR)]
        magnitudes = np.abs((depth.apply(X) if depth else X)[:, some_genes])
        is_raw = scale not in ("log", "categorical") and magnitudes.any()
        blank = cls(
            measured, reference, weights, float(np.median(magnitudes[magnitudes > 0])) if is_raw else 0.0,
            nothing, nothing, nothing, nothing, nothing, nothing, 0.0, 0.0, 0.0, 0.0, bool((X < 0).any()),
        )  # fmt: skip
        values, levels, peaks = (
            blank.compressed(X),
            blank.level(X),
            np.abs(X[:, measured]).max(axis=1, initial=0),
        )
        moments = Moments.of(values, data.y)
        # A gene that hardly varied in a few samples is still allowed the noise of the others.
        varying = moments.variances[moments.variances > 0]
        floor = np.median(varying) / 2 if varying.size and scale != "categorical" else 0.0
        spreads = np.sqrt(moments.variances + floor)
        envelope = replace(
            blank,
            class_sizes=moments.sizes,
            means=moments.means,
            spreads=np.where(spreads > 0, spreads, np.ptp(moments.means, axis=0).clip(min=1)),
            lows=values.min(axis=0),
            highs=values.max(axis=0),
            levels=np.array([levels.min(), levels.max()]),
            smallest_peak=float(peaks.min()),
            small_share=float((1 + np.sum(peaks <= LARGEST_LOG)) / (2 + len(peaks))),
            most_missing=min(_MOST_MISSING, float(missing.sum(axis=1).max()) / max(1, len(measured))),
        )
        return replace(envelope, furthest=float(envelope._distance(values).max()))

    @property
    def center(self) -> Floats:
        return np.asarray(self.class_sizes @ self.means / self.class_sizes.sum())

    @property
    def units(self) -> Floats:
        """Each gene's standard deviation, with the classes taken as equally common."""
        return np.asarray(np.sqrt(self.spreads**2 + self.means.var(axis=0)))

    def level(self, X: Floats) -> Floats:
        """Each sample's depth, or else its largest value."""
        if self.reference.size:
            present = ~np.isnan(X[:, self.reference])
            total = np.nan_to_num(X[:, self.reference]) @ self.weights
            return np.asarray(total * len(self.reference) / present.sum(axis=1).clip(min=1))
        return np.asarray(np.nan_to_num(np.abs(X[:, self.measured])).max(axis=1, initial=0))

    def compressed(self, X: Floats) -> Floats:
        values = X[:, self.measured] / self._depth(X)
        return np.arcsinh(values / self.cofactor) if self.cofactor else values

    def moved(self, X: Floats, offsets: Floats) -> Floats:
        """The samples with these offsets added to their compressed values."""
        values, result = self.compressed(X) + offsets, X.copy()
        values = np.sinh(values) * self.cofactor if self.cofactor else values
        result[:, self.measured] = (values if self.has_negatives else values.clip(min=0)) * self._depth(X)
        return result

    def other_scale(self, X: Floats) -> str | None:
        """What the values look like, if not like those of training."""
        values = X[:, self.measured]
        values = values[np.isfinite(values)]
        if not values.any():
            return None
        if self.cofactor:
            is_odd = (
                self.smallest_peak > 2 * LARGEST_LOG
                or self.small_share ** len(X) < _UNLIKELY
                or (not self.has_negatives and np.mean(values < 0) > 0.1)
            )
            return (
                "logarithms"
                if is_odd and np.abs(values).max() <= LARGEST_LOG and (values % 1).any()
                else None
            )
        return (
            "raw values"
            if self.levels[1] <= LARGEST_LOG and np.mean(values > 2 * LARGEST_LOG) > 0.25
            else None
        )

    def unusable(self, X: Floats) -> dict[NoCallReason, Flags]:
        """The faults that no alignment can mend."""
        return {
            "missing_values": np.isnan(X).sum(axis=1) > self.most_missing * X.shape[1] + 1e-9,
            "outside_training_data": np.asarray(
                (np.isinf(X) | ((X < 0) & bool(self.reference.size))).any(axis=1)
            ),
            "low_depth": (self.level(X) <= self.levels[0] / _LOW_DEPTH) & bool(self.reference.size),
        }

    def is_outside(self, X: Floats) -> Flags:
        values = self.compressed(X)
        outside = self._distance(values) > max(_FAR_SAMPLE, _PAST_THE_FURTHEST * self.furthest)
        if values.shape[1] < MANY_GENES:
            outside |= (np.maximum(self.lows - values, values - self.highs) > _FAR_GENE * self.units).any(
                axis=1
            )
        if self.cofactor and not self.reference.size:
            level = self.level(X)
            outside |= (level < self.levels[0] / _OTHER_LEVEL) | (level > self.levels[1] * _OTHER_LEVEL)
        return np.asarray(outside)

    def _distance(self, values: Floats) -> Floats:
        squares = np.nansum(((values - self.means.mean(axis=0)) / self.units) ** 2, axis=1)
        return np.asarray(np.sqrt(squares / max(1, values.shape[1])))

    def _depth(self, X: Floats) -> Floats:
        depth = self.level(X) if self.reference.size else np.ones(len(X))
        return np.where(depth > 0, depth, 1.0)[:, None]
