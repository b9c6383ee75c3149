"""The pipelines from which a job's recommendation is picked."""

from genesift.algorithms.validation.procedure import Entry
from genesift.workers.study import Study
from genesift.workers.tasks import Gathered


def panel_sizes(study: Study, gathered: Gathered) -> dict[int, int]:
    """Return how many genes each pipeline that has not failed needs, reference genes aside."""
    sizes = {}
    for index in range(len(study.pipelines)):
        if index not in gathered.errors:
            [final] = gathered.fits("final", Entry(index))
            sizes[index] = final.reduct.panel_size if final.reduct else 0
    return sizes


def largest_panel(study: Study) -> int:
    """A panel that the user gave may be larger than `max_genes`."""
    return max(study.spec.max_genes, len(study.spec.panel))


def contenders(study: Study, gathered: Gathered) -> list[int]:
    """Return the pipelines that keep to `max_genes`, or all if no pipeline that uses genes does."""
    sizes = panel_sizes(study, gathered)
    within = [index for index, size in sizes.items() if size <= largest_panel(study)]
    return within if any(sizes[index] for index in within) else list(sizes)
