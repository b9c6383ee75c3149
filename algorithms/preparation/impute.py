from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from genesift.algorithms.arrays import Floats, Integers
from genesift.algorithms.base import Preparer, Training
from genesift.algorithms.forms import Fill, Form


class Impute(Preparer):
    """Fill a missing value with its gene's median in the training samples, or 0 if it has none."""

    accepts_missing = True
    accepts_categories = True

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        super().fit(X, y, groups)
        # The caller may change X after this.
        self.form_ = self.form_.stored()
        return self

    def _learn(self, data: Training) -> Form:
        return MedianFill(data.X)


@dataclass(frozen=True, eq=False)
class MedianFill(Form):
    """A `Fill` that finds a gene's median only when it is needed.

    Most genes have no gap and enter no panel, and their medians would take longer than the rest of a fit.
    """

    training: Floats

    def apply(self, X: Floats) -> Floats:
        with_gaps = np.flatnonzero(np.isnan(X.sum(axis=0)))
        if not with_gaps.size:
            return X
        filled = X.copy()
        filled[:, with_gaps] = self._fill(with_gaps).apply(X[:, with_gaps])
        return filled

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        return [self._fill(outputs)], outputs

    def stored(self) -> Fill:
        return self._fill(np.arange(self.training.shape[1]))

    def _fill(self, columns: Integers) -> Fill:
        # Sorting puts missing values last, and is several times faster than nanmedian.
        ordered = np.sort(self.training.take(columns, axis=1), axis=0)
        n_present = len(ordered) - np.isnan(ordered).sum(axis=0)
        genes = np.arange(len(columns))
        medians = (ordered[(n_present - 1) // 2, genes] + ordered[n_present // 2, genes]) / 2
        return Fill(np.nan_to_num(medians))
