"""The outer splits of a job, and what pipelines predict in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genesift.algorithms.arrays import Floats, Integers
from genesift.algorithms.base import Training
from genesift.algorithms.forms import narrow
from genesift.algorithms.pipeline import FittedStep
from genesift.algorithms.validation.folds import stratified_folds, stratified_holdout
from genesift.schemas.spec import Validation

# What a seed is for. None is 0, since NumPy gives seeds that differ by trailing zeros the same stream.
FOLDS, SPLIT, FINAL, SHUFFLE, THRESHOLD, BOOTSTRAP = range(1, 7)


@dataclass(frozen=True)
class Split:
    repeat: int
    fold: int
    held_out: Integers

    def training(self, data: Training) -> Training:
        """No step ever sees a held-out sample, or another of its group."""
        return data.rows(np.flatnonzero(~np.isin(data.groups, data.groups[self.held_out])))

    def entropy(self, seed: int) -> list[int]:
        return [seed, SPLIT, self.repeat, self.fold]

    def scores(self, fitted: Sequence[FittedStep], data: Training) -> Floats:
        """From the model as it would be stored, so that the figure is that of the model."""
        model, columns = narrow([step.method.form_ for step in fitted], data.n_classes)
        return finite(model.apply(data.X[np.ix_(self.held_out, columns)]))


def finite(scores: Floats) -> Floats:
    """Return the scores, or raise if any has overflowed."""
    if not np.isfinite(scores).all():
        raise FloatingPointError("The classifier's scores overflowed; scale the values first.")
    return scores


class Splits(Sequence[Split]):
    """Splits by position. A repeat is dealt when it is first asked for."""

    def __init__(self, y: Integers, groups: Integers, validation: Validation, seed: int) -> None:
        self._y, self._groups, self._validation, self._seed = y, groups, validation, seed
        self._dealt: dict[int, Integers] = {}
        self._n_groups = int(groups.max()) + 1
        self.n_repeats, self.n_folds = {
            "k_fold": (validation.repeats, min(validation.folds, self._n_groups)),
            "leave_one_out": (1, self._n_groups),
            "holdout": (1, 1),
            "none": (0, 1),
        }[validation.kind]

    def folds(self, repeat: int) -> Integers:
        if repeat not in self._dealt:
            rng = np.random.default_rng([self._seed, FOLDS, repeat])
            if self._validation.kind == "holdout":
                dealt = stratified_holdout(self._y, self._groups, self._validation.test_fraction, rng)
            elif self.n_folds == self._n_groups:
                dealt = self._groups
            else:
                dealt = stratified_folds(self._y, self._groups, self.n_folds, rng)
            self._dealt[repeat] = dealt
        return self._dealt[repeat]

    @property
    def tested(self) -> Integers:
        """The samples that each repeat holds out."""
        return np.flatnonzero(self.folds(0) >= 0)

    def pooled(self, by_split: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """Arrange each split's rows, one for each held-out sample, by repeat and tested sample."""
        first = by_split[0]
        pooled = np.zeros((self.n_repeats, len(self._y), *first.shape[1:]), dtype=first.dtype)
        for split, rows in zip(self, by_split, strict=True):
            pooled[split.repeat, split.held_out] = rows
        return pooled[:, self.tested]

    def __len__(self) -> int:
        return self.n_repeats * self.n_folds

    def __getitem__(self, position: int) -> Split:  # type: ignore[override]
        repeat, fold = divmod(range(len(self))[position], self.n_folds)
        return Split(repeat, fold, np.flatnonzero(self.folds(repeat) == fold))
