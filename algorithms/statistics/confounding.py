"""Whether a panel tells the classes apart, or only a sample column that goes with them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc, ndtr
from scipy.stats import rankdata
from scipy.stats.contingency import crosstab, expected_freq

from genesift.algorithms.arrays import Floats, Integers
from genesift.algorithms.statistics.batches import accuracy_of_batch_alone
from genesift.algorithms.statistics.permutation import LEVEL
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.intervals import Worth, effective_size, wilson
from genesift.schemas.evidence import Confounder
from genesift.schemas.metrics import Estimate

# Where the scores follow a column more clearly than the classes, it takes this p-value to rule it out.
_STRICT_LEVEL = 0.005
# Samples outside their level's commonest class carry the whole test. One or two may be slips in the sheet,
# which must not clear a batch.
_FEWEST_EXCEPTIONS = 3
_ROUNDING = 1e-20


class Factor(NamedTuple):
    """A sample column, as a code for each sample's level."""

    column: str
    levels: Integers
    is_technical: bool


@dataclass(frozen=True)
class _Screened:
    """A factor, held against the classes. Its tests count a group once in each level and class."""

    factor: Factor
    p_value: float
    accuracy_alone: float
    # Each sample's unit, and each unit's level and class.
    units: Integers
    levels: Integers
    y: Integers
    # Units by level and class.
    table: Integers

    @classmethod
    def of(cls, factor: Factor, y: Integers, groups: Integers) -> Self:
        cells, units = np.unique(np.column_stack([groups, factor.levels, y]), axis=0, return_inverse=True)
        levels = np.unique(cells[:, 1], return_inverse=True)[1]
        table = crosstab(levels, cells[:, 2], levels=(None, range(y.max() + 1))).count
        alone = accuracy_of_batch_alone(y, groups, factor.levels)
        return cls(factor, _association(table), alone, units, levels, cells[:, 2], table)

    def unexamined(self) -> Confounder:
        return Confounder(
            column=self.factor.column,
            is_technical=self.factor.is_technical,
            accuracy_alone=self.accuracy_alone,
        )

    def follows_column(self, scores: Floats) -> float:
        """The p-value for the scores rising, within a class, with that class's share of the level."""
        shares = self.table / self.table.sum(axis=1, keepdims=True)
        return _stratified_test(self.mean_by_unit(scores), shares[self.levels], strata=self.y)

    def mean_by_unit(self, by_sample: Floats) -> Floats:
        sums = np.zeros((len(self.y), by_sample.shape[1]))
        np.add.at(sums, self.units, by_sample)
        return sums / np.bincount(self.units)[:, None]


class ConfounderScreen:
    """The columns that go with a study's classes, ready to be held against any panel's scores."""

    def __init__(self, factors: Sequence[Factor], y: Integers, groups: Integers, worth: Worth) -> None:
        self._y = y
        self._groups = groups
        self._worth = worth
        self._corrected_level = LEVEL / max(1, len(factors))
        self._screened = [_Screened.of(factor, y, groups) for factor in factors]

    def confounders(self, held_out: HeldOut, suspected: Container[str] = ()) -> list[Confounder]:
        """Return the columns that could have given these scores, those that are not ruled out first.

        The `suspected` columns are examined whether or not they go with the classes here.
        """
        scores = (held_out.scores * held_out.is_called[:, :, None]).mean(axis=0)
        scores -= scores.mean(axis=1, keepdims=True)
        scores /= scores.std() or 1.0
        hits = (held_out.likeliest() == self._y).mean(axis=0)
        examined = [
            self._examine(each, scores, hits)
            for each in self._screened
            if each.factor.column in suspected or self._is_suspect(each, scores)
        ]
        by_urgency = sorted(
            examined, key=lambda each: (each.is_ruled_out, not each.is_technical, -each.accuracy_alone)
        )
        # A column of dates is screened both day by day and in spans of time.
        most_urgent: dict[str, Confounder] = {}
        for confounder in by_urgency:
            most_urgent.setdefault(confounder.column, confounder)
        chance = 1 / (self._y.max() + 1)
        return [
            each for each in most_urgent.values() if each.accuracy_alone > chance or not each.is_ruled_out
        ]

    def unexamined(self) -> list[Confounder]:
        """Return the columns that go with the classes, for a job that has no scores to examine them by."""
        return [each.unexamined() for each in self._screened if each.p_value <= LEVEL]

    def _is_suspect(self, screened: _Screened, scores: Floats) -> bool:
        """Among many columns, a few go with the classes by chance. A technical one is never excused so."""
        if screened.p_value > LEVEL:
            return False
        strongest = min(screened.p_value, screened.follows_column(scores))
        return screened.factor.is_technical or strongest <= self._corrected_level

    def _examine(self, suspect: _Screened, scores: Floats, hits: Floats) -> Confounder:
        factor, table = suspect.factor, suspect.table
        follows_column = suspect.follows_column(scores)
        scores = suspect.mean_by_unit(scores)
        n_exceptions = (table.sum(axis=1) - table.max(axis=1)).sum()
        if not n_exceptions:
            return suspect.unexamined()
        follows_class = _stratified_test(scores, np.eye(table.shape[1])[suspect.y], strata=suspect.levels)
        accuracy, chance = self._accuracy_within(suspect, hits)
        needed = _STRICT_LEVEL if follows_column < follows_class else LEVEL
        is_shown = follows_class <= needed and accuracy.value > chance
        # The other classes cannot vouch for one that was measured in batches of its own.
        shares_a_level = (table[np.count_nonzero(table, axis=1) > 1] > 0).any(axis=0)
        is_crossed = n_exceptions >= _FEWEST_EXCEPTIONS and shares_a_level[table.any(axis=0)].all()
        return Confounder(
            column=factor.column,
            is_technical=factor.is_technical,
            accuracy_alone=suspect.accuracy_alone,
            balanced_accuracy_within=accuracy,
            auc_within=_auc_within(scores, suspect.y, suspect.levels),
            p_value=follows_class,
            is_ruled_out=bool(is_shown and (is_crossed or not factor.is_technical)),
        )

    def _accuracy_within(self, suspect: _Screened, hits: Floats) -> tuple[Estimate, float]:
        """Return the balanced accuracy within levels, and the most that the level alone would give.

        A level weighs as the harmonic mean of its classes' sizes, and not at all if it has one class.
        """
        table = suspect.table
        n_classes = np.count_nonzero(table, axis=1)
        inverse_sizes = np.where(table > 0, 1 / table.clip(min=1), 0)
        level_weights = (n_classes > 1) * n_classes / inverse_sizes.sum(axis=1)
        level_weights /= level_weights.sum()
        cell_weights = inverse_sizes * (level_weights / n_classes)[:, None]
        unit_weights = cell_weights[suspect.levels, suspect.y] / np.bincount(suspect.units)
        weights = unit_weights[suspect.units]
        accuracy = wilson(weights @ hits, effective_size(weights, self._groups), self._worth)
        return accuracy, float(level_weights @ (1 / n_classes))


def _association(table: Integers) -> float:
    """The p-value of Pearson's chi-squared test, whose degrees of freedom allow for the number of levels."""
    table = table[:, table.any(axis=0)]
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    if not freedom:
        return 1.0
    expected = expected_freq(table)
    return float(chdtrc(freedom, ((table - expected) ** 2 / expected).sum()))


def _stratified_test(scores: Floats, targets: Floats, strata: Integers) -> float:
    """The one-sided p-value for each column of `scores` rising with that of `targets`, within the strata.

    For two classes this is Mantel's test. Its variance is that over all permutations within strata. Ranks
    would waste what a few clear samples say, and a nearly confounded study has no more than a few.
    """
    statistic = variance = 0.0
    for stratum in np.flatnonzero(np.bincount(strata) > 1):
        rows = strata == stratum
        own_scores = scores[rows] - scores[rows].mean(axis=0)
        own_targets = targets[rows] - targets[rows].mean(axis=0)
        statistic += (own_scores * own_targets).sum()
        products = (own_scores.T @ own_scores) * (own_targets.T @ own_targets)
        variance += products.sum() / (len(own_scores) - 1)
    return float(ndtr(-statistic / np.sqrt(variance))) if variance > _ROUNDING else 1.0


def _auc_within(scores: Floats, y: Integers, levels: Integers) -> float:
    """The share of pairs from one level and two classes that the scores put in the right order."""
    in_order = n_pairs = 0.0
    for level in np.flatnonzero(np.bincount(levels) > 1):
        rows = levels == level
        ranks = rankdata(scores[rows], axis=0)
        sizes = np.bincount(y[rows])
        in_order += ranks[np.arange(len(ranks)), y[rows]].sum() - (sizes * (sizes + 1) / 2).sum()
        n_pairs += (sizes * (len(ranks) - sizes)).sum()
    return in_order / n_pairs
