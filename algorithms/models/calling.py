"""Call new samples, or decline to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from genesift.algorithms.arrays import Flags, Floats, Integers
from genesift.algorithms.models import cohort
from genesift.algorithms.models.envelope import Envelope
from genesift.algorithms.models.figures import add_figures, class_codes
from genesift.algorithms.models.fingerprints import Fingerprints
from genesift.algorithms.validation.held_out import NO_CALL, HeldOut
from genesift.schemas.models import ModelFacts
from genesift.schemas.predictions import Calls, Flag, Prediction, Shift
from genesift.schemas.problems import InvalidInput

UNSEEN = -1


class Cohort(NamedTuple):
    """New samples, with a column for each of a model's genes. A category is its code, or `UNSEEN`."""

    ids: Sequence[str]
    values: Floats
    # The request's field that a refusal names.
    field: str
    labels: Sequence[str | None] | None = None
    groups: Integers | None = None


class Scored(NamedTuple):
    """A cohort's scores, before they are put in words."""

    held_out: HeldOut
    flags: dict[Flag, Flags]
    shift: Shift | None
    is_aligned: bool


@dataclass(frozen=True)
class Caller:
    facts: ModelFacts
    envelope: Envelope
    # From values to scores by sample and class, with no threshold.
    score: Callable[[Floats], Floats]
    cutoff: Floats | None
    fingerprints: Fingerprints | None

    def is_called(self, values: Floats) -> Flags:
        """Return whether each sample is near enough to the training samples to get a call."""
        is_unusable = np.any(list(self.envelope.unusable(values).values()), axis=0)
        return np.asarray(~is_unusable & ~self._is_outside(values))

    def scored(self, new: Cohort, align: bool) -> Scored:
        """Score the samples that can be called. Raises `InvalidInput` for values on another scale."""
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

        is_outside = self._is_outside(values)
        scores = np.zeros((len(values), len(self.facts.classes)))
        if (is_scored := is_usable & ~is_outside).any():
            scores[is_scored] = self.score(values[is_scored])
        flags["outside_training_data"] |= is_usable & (is_outside | ~np.isfinite(scores).all(axis=1))
        is_called = is_usable & ~flags["outside_training_data"]
        flags["values_imputed"] = is_called & np.isnan(values).any(axis=1)
        flags["unseen_category"] = self._n_unseen(values) > 0
        scores[~is_called] = 0
        return Scored(HeldOut(scores[None], is_called[None], self.cutoff), flags, shift, align)

    def calls(self, new: Cohort, scored: Scored) -> Calls:
        """Put the scores in words, with metrics where the samples have labels."""
        calls = Calls(
            predictions=self._predictions(new.ids, scored, self._in_training(new)),
            shift=scored.shift,
            aligned=scored.is_aligned,
            verdict=self.facts.verdict,
        )
        if scored.shift and scored.shift.shifted and not scored.is_aligned:
            calls.notes.append(
                f"The cohort is shifted by {scored.shift.size:.1f} standard deviations from the training "
                "data, which can mislead the model; set align to cohort to correct that."
            )
        if new.labels is not None:
            groups = np.arange(len(new.ids)) if new.groups is None else new.groups
            add_figures(calls, self.facts.classes, new.labels, groups, scored.held_out)
        return calls

    def _in_training(self, new: Cohort) -> Flags:
        if self.fingerprints is None:
            return np.zeros(len(new.ids), dtype=bool)
        is_known = self.fingerprints.recognise(new.ids, new.values)
        if new.labels is not None and self.fingerprints.run_length > 1:
            # Samples that the job left out for their class would break the runs.
            rows = np.flatnonzero(class_codes(self.facts.classes, new.labels) >= 0).tolist()
            is_known[rows] |= self.fingerprints.recognise([new.ids[row] for row in rows], new.values[rows])
        return is_known

    def _n_unseen(self, values: Floats) -> Integers:
        return np.asarray((values[:, ~self.envelope.measured] == UNSEEN).sum(axis=1))

    def _is_outside(self, values: Floats) -> Flags:
        is_mostly_unseen = 2 * self._n_unseen(values) > values.shape[1]
        return np.asarray(self.envelope.is_outside(values) | is_mostly_unseen)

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

    def _predictions(self, ids: Sequence[str], scored: Scored, in_training: Flags) -> list[Prediction]:
        classes, sharpness = self.facts.classes, self.facts.sharpness
        probabilities = softmax(scored.held_out.scores[0] * (sharpness or 0), axis=1).tolist()
        predictions = []
        for row, code in enumerate(scored.held_out.calls()[0].tolist()):
            is_called = code != NO_CALL
            by_class = dict(zip(classes, probabilities[row], strict=True))
            predictions.append(
                Prediction(
                    sample=ids[row],
                    status="called" if is_called else "no_call",
                    label=classes[code] if is_called else None,
                    probabilities=by_class if is_called and sharpness else None,
                    flags=[flag for flag, rows in scored.flags.items() if rows[row]],
                    in_training=bool(in_training[row]),
                )
            )
        return predictions
