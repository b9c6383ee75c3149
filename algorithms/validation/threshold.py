"""Move a two-class threshold until enough of one class is called right."""

from dataclasses import dataclass
from math import floor
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from genesift.algorithms.arrays import Floats


class Cutoff(NamedTuple):
    # What is taken from each class's score before the highest is called.
    by_class: Floats
    # Whether there were too few samples to find it by their ranks.
    is_extrapolated: bool


@dataclass(frozen=True)
class Demand:
    """A least sensitivity for a class. A least specificity is the same for the other class."""

    label: int
    share: float

    def leads(self, scores: Floats) -> Floats:
        return scores[:, self.label] - scores[:, 1 - self.label]

    def rank(self, count: int) -> int:
        """A new sample falls below the k-th lowest of n others with probability k / (n + 1)."""
        return floor((1 - self.share) * (count + 1) + 1e-9)

    def cutoff(self, leads: Floats) -> Cutoff:
        """From the held-out leads of the class's own samples."""
        return Cutoff(np.eye(2)[self.label] * self._threshold(leads), self.rank(len(leads)) == 0)

    def _threshold(self, leads: Floats) -> float:
        """It stays at 0 where that is enough."""
        count = len(leads)
        if count < 2:
            return 0.0
        if rank := self.rank(count):
            needed = np.sort(leads)[rank - 1]
        else:  # Below the lowest, where only a normal curve can say how far.
            reach = stdtrit(count - 1, self.share) * leads.std(ddof=1) * np.sqrt(1 + 1 / count)
            needed = min(leads.min(), leads.mean() - reach)
        # A hair lower, since votes tie often.
        return min(0.0, float(needed) - 1e-9)
