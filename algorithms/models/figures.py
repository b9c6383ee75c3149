"""How well a model did on new samples whose classes are known."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.intervals import FROZEN
from genesift.algorithms.validation.metrics import Outcomes, confusion_matrix, measure, roc_curves
from genesift.schemas.categories import matching_key
from genesift.schemas.predictions import Calls
from genesift.schemas.wording import listing


def class_codes(classes: Sequence[str], labels: Sequence[str | None]) -> Integers:
    """Return each label's position among the classes, or -1 if it is missing or none of them."""
    code_of = {matching_key(name): code for code, name in enumerate(classes)}
    return np.array([code_of.get(matching_key(label), -1) for label in labels], dtype=np.intp)


def add_figures(
    calls: Calls, classes: Sequence[str], labels: Sequence[str | None], groups: Integers, held_out: HeldOut
) -> None:
    """Give the calls their metrics, and notes on what those metrics do not speak of."""
    y = class_codes(classes, labels)
    if foreign := sorted({label for label, code in zip(labels, y, strict=True) if label and code < 0}):
        calls.notes.append(
            f"These labels are none of the model's classes, and count in no metric: {listing(foreign)}."
        )
    in_training = np.array([each.in_training for each in calls.predictions])
    # Another sample of a training patient is no new patient either.
    is_seen = np.isin(groups, groups[in_training]) & (y >= 0)
    if is_seen.any():
        calls.notes.append(
            f"The model was trained on {is_seen.sum()} of these {len(y)} samples or on their relatives, "
            "so they count in no figure."
        )
    rows = np.flatnonzero((y >= 0) & ~is_seen)
    called_rows = rows[held_out.is_called[0, rows]]
    if len(called_rows) < len(rows):
        declined = (calls.predictions[row] for row in np.setdiff1d(rows, called_rows))
        [(reason, _)] = Counter(each.flags[0] for each in declined).most_common(1)
        calls.notes.append(
            f"Only {len(called_rows)} of {len(rows)} samples with a label were called "
            f"({len(called_rows) / len(rows):.0%}), and the others count as wrong. "
            f"The commonest reason is {reason}."
        )
    if not called_rows.size:
        return
    if (n_groups := len(np.unique(groups[rows]))) < len(rows):
        calls.notes.append(f"Some of the {len(rows)} samples are related, so the intervals count {n_groups}.")
    outcomes = Outcomes.of(y[rows], held_out.scores[:, rows], held_out.calls()[:, rows])
    calls.metrics = measure(y[rows], groups[rows], outcomes, classes, FROZEN)
    calls.confusion_matrix = confusion_matrix(y[rows], outcomes, classes)
    calls.roc = roc_curves(y[called_rows], held_out.scores[:, called_rows], classes)
    if absent := [name for name in classes if name not in calls.metrics.sensitivity]:
        calls.notes.append(
            f"The samples include none of {listing(absent)}, of which the figures say nothing."
        )
