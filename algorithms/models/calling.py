"""Call new samples, or decline to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from genesift.algorithms.arrays import Flags, Floats, Integers
from genesift.algorithms.models import cohort
from genesift.algorithms.models.envelope import Envelope
from genesift.algorithms.validation.intervals import FROZEN
from genesift.algorithms.validation.metrics import Outcomes, confusion_matrix, measure
from genesift.schemas.categories import matching_key
from genesift.schemas.models import ModelFacts
from genesift.schemas.predictions import Calls, Flag, Prediction, Shift
from genesift.schemas.problems import InvalidInput
from genesift.schemas.wording import listing

UNSEEN = -1


class Cohort(NamedTuple):
    """New samples, with a column for each of a model's genes. A category is its code, or `UNSEEN`."""

    ids: Sequence[str]
    values: Floats
    # The request's field that a refusal names.
    field: str
    labels: Sequence[str | None] | None = None
    groups: Integers | None = None


@dataclass(frozen=True)
class Caller:
    facts: ModelFacts
    envelope: Envelope
    score: Callable[[Floats], Floats]

    def call(self, new: Cohort, align: bool) -> Calls:
        envelope, values = self.envelope, new.values
        if other := envelope.other_scale(values):
            message = (
                f"The values look like {other}, but the model was trained on the scale {self.facts.scale!r}"
            )
            raise InvalidInput(new.field, f"{message}. Give them as they were in training")
        flags: dict[Flag, Flags] = dict(envelope.unusable(values).items())
        is_usable = ~np.any(list(flags.values()), axis=0)
        shift = self._shift(values[is_usable])
        if align:
            values = self._aligned(values, is_usable)

        unseen = (values[:, ~envelope.measured] == UNSEEN).sum(axis=1)
        is_outside = envelope.is_outside(values) | (2 * unseen > values.shape[1])
        scores = np.zeros((len(values), len(self.facts.classes)))
        if (is_scored := is_usable & ~is_outside).any():
            scores[is_scored] = self.score(values[is_scored])
        flags["outside_training_data"] |= is_usable & (is_outside | ~np.isfinite(scores).all(axis=1))
        is_called = is_usable & ~flags["outside_training_data"]
        flags["values_imputed"] = is_called & np.isnan(values).any(axis=1)
        flags["unseen_category"] = unseen > 0

        calls = Calls(
            predictions=self._predictions(new.ids, scores, is_called, flags), shift=shift, aligned=align
        )
        if shift and shift.shifted and not align:
            calls.notes.append(
                f"The cohort is shifted by {shift.size:.1f} standard deviations from the training data, "
                "which can mislead the model; set align to cohort to correct that."
            )
        if new.labels is not None:
            self._add_metrics(calls, new, new.labels, scores, is_called)
        return calls

    def _shift(self, values: Floats) -> Shift | None:
        genes = [gene for gene in self.facts.genes if gene not in self.facts.categories]
        if len(values) < cohort.FEWEST_FOR_SHIFT or not genes:
            return None
        return cohort.measure_shift(self.envelope, self.envelope.compressed(values), genes)

    def _aligned(self, values: Floats, is_usable: Flags) -> Floats:
        if is_usable.sum() < cohort.FEWEST_TO_ALIGN:
            message = f"Aligning needs {cohort.FEWEST_TO_ALIGN} samples with values, not {is_usable.sum()}"
            raise InvalidInput("align", message, "none")
        compressed = self.envelope.compressed(values[is_usable])
        return self.envelope.moved(values, -cohort.estimate_offsets(self.envelope, compressed))

    def _predictions(
        self, ids: Sequence[str], scores: Floats, is_called: Flags, flags: dict[Flag, Flags]
    ) -> list[Prediction]:
        classes, sharpness = self.facts.classes, self.facts.sharpness
        probabilities = softmax(np.where(is_called[:, None], scores, 0) * (sharpness or 0), axis=1).tolist()
        return [
            Prediction(
                sample=sample,
                status="called" if called else "no_call",
                label=classes[best] if called else None,
                probabilities=dict(zip(classes, probabilities[row], strict=True))
                if called and sharpness
                else None,
                flags=[flag for flag, rows in flags.items() if rows[row]],
            )
            for row, (sample, called, best) in enumerate(
                zip(ids, is_called, scores.argmax(axis=1), strict=True)
            )
        ]

    def _add_metrics(
        self, calls: Calls, new: Cohort, labels: Sequence[str | None], scores: Floats, is_called: Flags
    ) -> None:
        classes = self.facts.classes
        y = class_codes(classes, labels)
        if foreign := sorted({label for label, code in zip(labels, y, strict=True) if label and code < 0}):
            calls.notes.append(
                f"These labels are none of the model's classes, and count in no metric: {listing(foreign)}."
            )
        if (rows := np.flatnonzero(is_called & (y >= 0))).size:
            groups = rows if new.groups is None else new.groups[rows]
            outcomes = Outcomes.of(y[rows], scores[None, rows])
            calls.metrics = measure(y[rows], groups, outcomes, classes, FROZEN)
            calls.confusion_matrix = confusion_matrix(y[rows], outcomes, classes)


def class_codes(classes: Sequence[str], labels: Sequence[str | None]) -> Integers:
    """Return each label's position among the classes, or -1 if it is missing or none of them."""
    code_of = {matching_key(name): code for code, name in enumerate(classes)}
    return np.array([code_of.get(matching_key(label), -1) for label in labels], dtype=np.intp)
