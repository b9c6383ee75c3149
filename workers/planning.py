"""Cut a job into stages of units. Only the permutation test has more than one stage."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil

from genesift.algorithms.catalogue import build
from genesift.algorithms.pipeline import Prefix, Steps, step_costs
from genesift.algorithms.search.pareto import ParetoPanel
from genesift.algorithms.statistics.permutation import next_total
from genesift.algorithms.validation.procedure import THRESHOLD_FOLDS
from genesift.store.queue import Planned, Stage
from genesift.workers.shuffles import AUDIT_SHUFFLES, Shuffles
from genesift.workers.study import Outline, Study
from genesift.workers.tasks import Gathered, Kind, Task

# A claim and a commit take a few milliseconds, which is under a tenth of this.
_UNIT_SECONDS = 0.15
# To store a held-out score, read it back, calibrate on it and write it into the result.
_SECONDS_PER_SCORE = 2e-6


def first_stage(study: Outline) -> Stage:
    every, design = range(len(study.pipelines)), study.design
    tested = list(filter(study.is_tested_by_shuffles, every))
    n_shuffles = AUDIT_SHUFFLES if study.spec.audit else next_total(0, study.most_shuffles)
    units = [
        *_units(study, every, "final", range(1)),
        *_units(study, every, "split", range(len(design.splits))),
        *_units(study, every, "batch", range(len(design.batch_splits))),
        *_units(study, every if study.spec.audit else tested, "shuffle", range(n_shuffles)),
        *_units(study, every, "claim", range(AUDIT_SHUFFLES * study.spec.audit)),
    ]
    return _stage(study, units, tested, n_shuffles)


def workload(study: Outline) -> tuple[int, float]:
    """How many fits of a pipeline there will be, and their seconds, if a permutation test is won."""
    design = study.design
    every = range(len(study.pipelines))
    audited = AUDIT_SHUFFLES if study.spec.audit else 0
    # By default any pipeline may turn out to be a contender, and is then shuffled too.
    shuffles = 0 if study.spec.permutations == 0 else study.most_shuffles // 2
    with_cutoffs = 1 + len(design.splits)
    plain = len(design.batch_splits) + audited + design.splits.n_folds * max(shuffles, audited)
    n_fits = with_cutoffs * _fits_per_position(study, "split") + plain
    one_fit = sum(unit.estimated_seconds for unit in _units(study, every, "batch", range(1)))
    return n_fits * len(every), n_fits * one_fit + _SECONDS_PER_SCORE * held_out_scores(study)


def held_out_scores(study: Outline) -> int:
    """Count the splits' scores: one for each sample, class, repeat, and pipeline or point of a front."""
    design = study.design
    if not design.splits:
        return 0
    n_entries = sum(1 + _front_size(pipeline.steps) for pipeline in study.pipelines)
    return len(design.tested_y) * len(design.classes) * design.splits.n_repeats * n_entries


def _front_size(steps: Steps) -> int:
    searches = [method for method in map(build, steps) if isinstance(method, ParetoPanel)]
    return len(searches[0].sizes()) if searches else 0


def next_stage(study: Study, gathered: Gathered) -> Stage | None:
    """None once the result can be assembled."""
    shuffles = Shuffles.of(study, gathered)
    if shuffles.are_enough:
        return None
    n_done = {index: len(null) for index, null in shuffles.null.items()}
    total = next_total(shuffles.tried, shuffles.most) if shuffles.are_level else max(n_done.values())
    units: list[Planned] = []
    for done in sorted(set(n_done.values())):
        pipelines = [index for index in n_done if n_done[index] == done]
        units += _units(study, pipelines, "shuffle", range(done, total))
    return _stage(study, units, list(n_done), total)


def _stage(study: Outline, units: Iterable[Planned], tested: list[int], n_shuffles: int) -> Stage:
    """The longest units come first, so that the workers end together."""
    # A test that is won takes half of its shuffles, and few take more.
    half = study.most_shuffles // 2
    expected = half - n_shuffles if n_shuffles < half else (study.most_shuffles - n_shuffles) / 10
    one_shuffle = sum(unit.estimated_seconds for unit in _units(study, tested, "shuffle", range(1)))
    return Stage(sorted(units, key=lambda unit: -unit.estimated_seconds), max(0, expected) * one_shuffle)


def _units(study: Outline, pipelines: Iterable[int], kind: Kind, positions: range) -> Iterator[Planned]:
    fits = _fits_per_position(study, kind)
    for team in _teams(study, pipelines) if positions else []:
        seconds = fits * sum(step_costs(study.steps(team), *study.shape).values())
        size = ceil(_UNIT_SECONDS / seconds)
        for start in range(0, len(positions), size):
            task = Task(pipelines=team, kind=kind, positions=list(positions[start : start + size]))
            yield Planned(task.model_dump(), seconds * len(task.positions))


def _fits_per_position(study: Outline, kind: Kind) -> int:
    if kind == "shuffle":
        return study.design.splits.n_folds
    has_cutoff = study.design.threshold is not None and kind in ("split", "final")
    return 1 + THRESHOLD_FOLDS if has_cutoff else 1


def _teams(study: Outline, pipelines: Iterable[int]) -> list[list[int]]:
    """Pipelines share units where they are the same up to their costliest step."""
    teams: dict[Prefix, list[int]] = defaultdict(list)
    for index in pipelines:
        costs = step_costs(study.steps([index]), *study.shape)
        teams[max(costs, key=costs.__getitem__)].append(index)
    return list(teams.values())
