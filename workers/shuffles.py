"""A job's permutation test so far. All tested pipelines see the same shuffles, and stop together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genesift.algorithms.statistics.permutation import is_clear, p_value
from genesift.algorithms.validation.metrics import balanced_accuracy
from genesift.algorithms.validation.procedure import Entry
from genesift.schemas.evidence import PermutationTest
from genesift.workers.contenders import contenders
from genesift.workers.study import Study
from genesift.workers.tasks import Gathered

AUDIT_SHUFFLES = 20


@dataclass(frozen=True)
class Shuffles:
    most: int
    # By pipeline: the figure of the first repeat on the real labels, and on each shuffle.
    observed: dict[int, float]
    null: dict[int, list[float]]
    # The pipelines that could be recommended.
    contenders: list[int]

    @classmethod
    def of(cls, study: Study, gathered: Gathered) -> Self:
        pickable = contenders(study, gathered)
        tested = [
            index
            for index in range(len(study.pipelines))
            if index not in gathered.errors
            and (
                study.is_tested_by_shuffles(index) or (study.spec.permutations is None and index in pickable)
            )
        ]
        return cls(
            study.most_shuffles,
            {index: _first_repeat(study, gathered, index) for index in tested},
            {index: gathered.figures("shuffle", index)[: study.most_shuffles] for index in tested},
            pickable,
        )

    @property
    def tried(self) -> int:
        return min(map(len, self.null.values()), default=0)

    @property
    def are_level(self) -> bool:
        """Whether all have seen the same shuffles. Most contenders start once their size is known."""
        return all(len(null) == self.tried for null in self.null.values())

    @property
    def are_enough(self) -> bool:
        return self.are_level and all(
            is_clear(observed, null, self.most)
            for index, observed in self.observed.items()
            for null in (self.null[index], self._best_of_each())
        )

    def test(self, pipeline: int) -> PermutationTest | None:
        if pipeline not in self.observed:
            return None
        observed, null = self.observed[pipeline], self.null[pipeline]
        return PermutationTest(p_value=p_value(observed, null), observed=observed, shuffled=null)

    def p_value_as_pick(self, pipeline: int) -> float | None:
        """Against the best contender of each shuffle, which would have been picked there."""
        return p_value(self.observed[pipeline], self._best_of_each()) if pipeline in self.observed else None

    def _best_of_each(self) -> list[float]:
        return [
            max(figures) for figures in zip(*(self.null[index] for index in self.contenders), strict=True)
        ]


def _first_repeat(study: Study, gathered: Gathered, pipeline: int) -> float:
    splits = study.design.splits
    fits = gathered.fits("split", Entry(pipeline))[: splits.n_folds]
    y = np.concatenate([study.design.y[splits[fit.position].held_out] for fit in fits])
    scores = np.vstack([fit.scores(study.data.n_classes) for fit in fits])
    return balanced_accuracy(y, scores.argmax(axis=1))
