"""All that a job does to one training part: fit its pipelines and their fronts, and set thresholds."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from genesift.algorithms import progress
from genesift.algorithms.arrays import Floats
from genesift.algorithms.base import Training
from genesift.algorithms.forms import ColumnPick, Form
from genesift.algorithms.pipeline import FittedStep, Steps, fit_pipelines
from genesift.algorithms.search.pareto import ParetoPanel
from genesift.algorithms.validation.folds import stratified_folds
from genesift.algorithms.validation.splits import THRESHOLD, Split
from genesift.algorithms.validation.threshold import Cutoff, Demand

THRESHOLD_FOLDS = 5


class Entry(NamedTuple):
    """A pipeline by position, as it is or with the best panel of its front that has at most `size` genes."""

    pipeline: int
    size: int | None = None


Fitted = dict[Entry, list[FittedStep]]


@dataclass(frozen=True)
class Procedure:
    pipelines: Sequence[Steps]
    with_fronts: bool = False

    def cutoffs(self, demand: Demand, data: Training, entropy: Sequence[int]) -> dict[Entry, Cutoff]:
        """Find each entry's cut-off for the demand, from the scores of inner folds."""
        rng = np.random.default_rng([*entropy, THRESHOLD])
        folds = stratified_folds(data.y, data.groups, THRESHOLD_FOLDS, rng)
        leads: dict[Entry, Floats] = defaultdict(lambda: np.full(len(folds), np.nan))
        for fold in np.unique(folds[folds >= 0]).tolist():
            split = Split(0, fold, np.flatnonzero(folds == fold))
            with progress.portion(fold, 1, THRESHOLD_FOLDS):
                inner = self.fit(split.training(data), [*entropy, THRESHOLD, fold])
            for entry, steps in inner.items():
                leads[entry][split.held_out] = demand.leads(split.scores(steps, data))
        # An entry that no inner fold had gets the cut-off of no samples.
        cutoffs: dict[Entry, Cutoff] = defaultdict(lambda: demand.cutoff(np.empty(0)))
        for entry, found in leads.items():
            cutoffs[entry] = demand.cutoff(found[(data.y == demand.label) & ~np.isnan(found)])
        return cutoffs

    def fit(self, data: Training, entropy: Sequence[int]) -> Fitted:
        fitted: Fitted = {}
        for index, steps in enumerate(fit_pipelines(self.pipelines, data, entropy)):
            fitted[Entry(index)] = steps
            if self.with_fronts:
                for size, point in _front(self.pipelines[index], steps, data, entropy).items():
                    fitted[Entry(index, size)] = point
        return fitted


def _front(
    steps: Steps, fitted: list[FittedStep], data: Training, entropy: Sequence[int]
) -> dict[int, list[FittedStep]]:
    """The steps after the search, fitted anew on each of its panels."""
    for depth, step in enumerate(fitted):
        if isinstance(step.method, ParetoPanel):
            for earlier in fitted[:depth]:
                data = data.after(earlier.method.form_)
            points, by_length = {}, {}
            for size, panel in step.method.panels_by_size().items():
                if len(panel) not in by_length:
                    with progress.muted():
                        [rest] = fit_pipelines([steps[depth + 1 :]], data.after(ColumnPick(panel)), entropy)
                    by_length[len(panel)] = [*fitted[:depth], _with_form(step, ColumnPick(panel)), *rest]
                points[size] = by_length[len(panel)]
            return points
    return {}


def _with_form(step: FittedStep, form: Form) -> FittedStep:
    method = copy(step.method)  # Other pipelines may share the step.
    method.form_ = form
    return replace(step, method=method)
