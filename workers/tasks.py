"""What a unit is asked to do, and what it hands back."""

import base64
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from genesift.algorithms.arrays import Flags, Floats
from genesift.algorithms.validation.procedure import Entry
from genesift.schemas.evidence import PaperProtocol
from genesift.schemas.panels import PanelGene, Reduct
from genesift.store.queue import Settled

# A `shuffle` is one repeat on shuffled labels, and a `claim` is the papers' protocol on the same labels.
Kind = Literal["final", "split", "batch", "shuffle", "claim"]


class Task(BaseModel):
    pipelines: list[int]
    kind: Kind
    # Among the job's splits, batch splits or shuffles.
    positions: list[int] = [0]


class Fit(BaseModel):
    """What one entry gave at one position."""

    entry: Entry
    position: int = 0
    seconds: dict[str, float] = {}
    notes: dict[str, str] = {}
    # The columns of the genes that it chose.
    chosen: list[int] | None = None
    # Of a split or batch: the held-out samples' scores, and the places of those that would get no call.
    packed_scores: str = ""
    no_calls: list[int] = []
    # Of a split or the final fit, where the job has a threshold.
    cutoff: list[float] | None = None
    # Of a shuffle or claim.
    balanced_accuracy: float = 0
    # Of the final fit.
    reduct: Reduct | None = None
    incomplete_samples: int = 0
    panel: list[PanelGene] = []
    details: dict[str, dict[str, Any]] = {}
    paper_protocol: PaperProtocol | None = None

    def scores(self, n_classes: int) -> Floats:
        """By held-out sample and class."""
        return np.frombuffer(base64.b64decode(self.packed_scores), dtype="<f8").reshape(-1, n_classes)

    def is_called(self, n_held_out: int) -> Flags:
        """By held-out sample."""
        return ~np.isin(np.arange(n_held_out), self.no_calls)


def packed(scores: Floats) -> str:
    """Return the scores as text, which takes far less memory than lists of numbers."""
    return base64.b64encode(scores.astype("<f8").tobytes()).decode()


class Output(BaseModel):
    fits: list[Fit]


class Gathered:
    """All that a job's settled units hold, in an order that does not depend on which ended first."""

    def __init__(self, units: Iterable[Settled]) -> None:
        self.errors: dict[int, str] = {}
        self._fits: dict[tuple[Kind, Entry], list[Fit]] = defaultdict(list)
        for unit in units:
            task = Task(**unit.task)
            if unit.error:
                self.errors |= dict.fromkeys(task.pipelines, unit.error)
            for fit in Output.model_validate(unit.output).fits if unit.output else []:
                self._fits[task.kind, fit.entry].append(fit)

    def fits(self, kind: Kind, entry: Entry) -> list[Fit]:
        return sorted(self._fits.get((kind, entry), []), key=lambda fit: fit.position)

    def figures(self, kind: Kind, pipeline: int) -> list[float]:
        return [fit.balanced_accuracy for fit in self.fits(kind, Entry(pipeline))]

    def front(self, pipeline: int) -> list[Entry]:
        return sorted(
            entry
            for kind, entry in self._fits
            if kind == "final" and entry.pipeline == pipeline and entry.size
        )
