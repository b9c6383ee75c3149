"""Which samples a job uses, with their classes and groups."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genesift.algorithms.arrays import Integers, Singles
from genesift.algorithms.statistics.batches import accuracy_of_batch_alone, batch_splits
from genesift.algorithms.statistics.permutation import can_shuffle_within
from genesift.algorithms.validation.metrics import Outcomes, measure
from genesift.algorithms.validation.splits import Split, Splits
from genesift.algorithms.validation.threshold import Demand
from genesift.formats.dataset import Samples
from genesift.formats.labels import categories
from genesift.formats.numbers import looks_numeric
from genesift.schemas.evidence import BatchSummary
from genesift.schemas.metrics import Metrics
from genesift.schemas.models import Threshold
from genesift.schemas.problems import InvalidInput
from genesift.schemas.spec import JobSpec, Validation
from genesift.schemas.wording import listing
from genesift.workers import columns
from genesift.workers.groups import Groups, known_groups, with_relatives

MAX_CLASSES = 100
MAX_SPLITS = 20_000


class Batches(NamedTuple):
    codes: Integers
    splits: list[Split]
    summary: BatchSummary
    # Whether labels can move within batches enough for a permutation test to say anything.
    allow_shuffles: bool


@dataclass(frozen=True)
class Design:
    # Positions in the data set, in order of id, so that the order of the file does not matter.
    rows: Integers
    y: Integers
    groups: Integers
    classes: list[str]
    label_column: str
    # The stated or plainly headed column of subjects, and all that joined samples, that one included.
    group_column: str | None
    grouping: Groups
    batches: Batches | None
    threshold: Threshold | None
    # Those that a column marks as test samples. They are none of `rows`.
    test_rows: set[int]
    n_unlabelled: int
    splits: Splits
    notes: list[str]

    @property
    def batch_splits(self) -> list[Split]:
        return self.batches.splits if self.batches and self.splits else []

    @property
    def tested_y(self) -> Integers:
        return self.y[self.splits.tested]

    @property
    def tested_groups(self) -> Integers:
        return self.groups[self.splits.tested]

    @property
    def demand(self) -> Demand | None:
        """The threshold as a least sensitivity for one of the two classes."""
        if self.threshold is None:
            return None
        positive = self.classes.index(self.threshold.positive_class)
        label = positive if self.threshold.metric == "sensitivity" else 1 - positive
        return Demand(label, self.threshold.target)

    def measure(self, outcomes: Outcomes) -> Metrics:
        return measure(self.tested_y, self.tested_groups, outcomes, self.classes)


def design_study(
    samples: Samples, spec: JobSpec, profiles: Callable[[list[int]], Singles | None] | None = None
) -> Design:
    """Return the job's design. Raises `InvalidInput` if the spec and the samples allow none.

    `profiles` gives those of some rows. Without it, as when a spec is checked, the samples that only the
    matrix shows to be related are still apart.
    """
    columns.check_biological_columns(samples, spec)
    label_column = columns.label_column(samples, spec)
    labels = categories(samples.columns[label_column])
    for row in samples.empty:
        labels[row] = None
    marked, blank = columns.marked_rows(samples, spec)
    kept = _kept_rows(samples, labels, spec) - blank
    rows = sorted(kept - marked, key=samples.ids.__getitem__)
    sizes = Counter(str(labels[row]) for row in rows)
    _check_classes(sizes, label_column, spec.validation.kind != "none")
    code_of = {name: code for code, name in enumerate(sorted(sizes))}
    y = np.array([code_of[str(labels[row])] for row in rows], dtype=np.intp)

    group_column = columns.group_column(samples, spec, label_column, rows, y)
    seeks_relatives = spec.group_column is not False
    grouping = known_groups(samples, rows, group_column, reads_barcodes=seeks_relatives)
    if seeks_relatives and profiles:
        table = samples.table(rows, without=[label_column, *columns.stated_columns(spec)])
        grouping = with_relatives(grouping, table, y, profiles(rows))
    groups = grouping.codes
    splits = Splits(y, groups, spec.validation, spec.seed)
    _check_splits(splits, y, groups, list(code_of))

    batch_column = columns.batch_column(
        samples, spec, (label_column, group_column, spec.split_column), rows, y, groups
    )
    notes = _notes(samples, spec, grouping, splits)
    if batch_column:
        notes.append(f"Batches are in {batch_column!r}.")
    if blank:
        notes.append(f"Samples left out for having no {spec.split_column!r}: {len(blank)}.")
    return Design(
        rows=np.array(rows),
        y=y,
        groups=groups,
        classes=list(code_of),
        label_column=label_column,
        group_column=group_column,
        grouping=grouping,
        batches=describe_batches(samples, batch_column, rows, y, groups) if batch_column else None,
        threshold=_threshold(spec, list(code_of)),
        test_rows=kept & marked,
        n_unlabelled=labels.count(None),
        splits=splits,
        notes=notes,
    )


def _kept_rows(samples: Samples, labels: list[str | None], spec: JobSpec) -> set[int]:
    classes, ids = {label for label in labels if label is not None}, set(samples.ids)
    for field, what, known in (("exclude_classes", "class", classes), ("exclude_samples", "sample", ids)):
        for index, name in enumerate(getattr(spec, field)):
            if name not in known:
                raise InvalidInput.unknown(f"{field}[{index}]", what, name, known)

    classes, ids = classes.difference(spec.exclude_classes), ids.difference(spec.exclude_samples)
    return {row for row, label in enumerate(labels) if label in classes and samples.ids[row] in ids}


def describe_batches(
    samples: Samples, column: str, rows: list[int], y: Integers, groups: Integers
) -> Batches:
    names, codes = columns.batches_of(samples, column, rows)
    splits = batch_splits(y, groups, codes)
    summary = BatchSummary(
        column=column,
        sizes=dict(zip(names, np.bincount(codes).tolist(), strict=True)),
        accuracy_of_batch_alone=accuracy_of_batch_alone(y, groups, codes),
        held_out=[names[split.fold] for split in splits],
    )
    return Batches(codes, splits, summary, can_shuffle_within(y, groups, codes))


def _threshold(spec: JobSpec, classes: list[str]) -> Threshold | None:
    if spec.positive_class is None:
        return None
    if spec.positive_class not in classes:
        raise InvalidInput.unknown("positive_class", "class", spec.positive_class, classes)
    if (target := spec.min_sensitivity or spec.min_specificity) is None:
        return None
    metric = "sensitivity" if spec.min_sensitivity else "specificity"
    if len(classes) > 2:
        message = "A threshold needs two classes; leave the others out with exclude_classes"
        raise InvalidInput(f"min_{metric}", message)
    return Threshold(positive_class=spec.positive_class, metric=metric, target=target)


def _notes(samples: Samples, spec: JobSpec, grouping: Groups, splits: Splits) -> list[str]:
    notes = [f"Samples with the same {column!r} stay in one fold." for column in grouping.columns]
    if grouping.by_ids:
        notes.append("Samples whose ids or barcodes name the same subject stay in one fold.")
    if grouping.by_values:
        notes.append("Samples whose values show them to be related stay in one fold.")
    if spec.validation.kind == "leave_one_out":
        notes.append(
            "Leave-one-out shrinks the held-out sample's class, which puts weak signals below chance."
        )
    for field, kind in (("folds", "k_fold"), ("repeats", "k_fold"), ("test_fraction", "holdout")):
        if kind != spec.validation.kind and getattr(spec.validation, field) != getattr(Validation(), field):
            notes.append(f"validation.{field} was ignored: it applies to {kind} only.")
    if samples.copies:
        notes.append("Samples with the same values, or nearly, stay in one fold.")
    if spec.validation.kind == "k_fold" and splits.n_folds < spec.validation.folds:
        notes.append(f"There are only {splits.n_folds} samples or groups, and so as many folds.")
    return notes


def _check_classes(sizes: Counter[str], column: str, is_tested: bool) -> None:
    if len(sizes) < 2:
        found = f"only {listing(sizes)}" if sizes else "none"
        raise InvalidInput("label_column", f"Two classes or more are needed, and {column!r} has {found}")
    singles = sorted(name for name, size in sizes.items() if size == 1)
    if len(sizes) > MAX_CLASSES or (len(singles) > 2 and len(singles) > len(sizes) / 2):
        guess = "a continuous measurement" if all(map(looks_numeric, sizes)) else "an id"
        message = (
            f"{column!r} has {len(sizes)} values for {sizes.total()} samples, like {guess} and not classes"
        )
        raise InvalidInput("label_column", f"{message}. Name a column of up to {MAX_CLASSES} classes")
    if singles and is_tested:
        message = f"A class of one sample cannot be both learned and tested: {listing(singles)}"
        raise InvalidInput("label_column", f"{message}. Leave it out with exclude_classes")


def _check_splits(splits: Splits, y: Integers, groups: Integers, classes: list[str]) -> None:
    if len(splits) > MAX_SPLITS:
        message = f"{len(splits):,} splits are past the limit of {MAX_SPLITS:,}"
        raise InvalidInput("validation.repeats", message, MAX_SPLITS // splits.n_folds)
    if not splits or groups.max() + 1 == len(groups):
        return
    if confined := [name for code, name in enumerate(classes) if np.ptp(groups[y == code]) == 0]:
        message = f"A class that lies in one group cannot be both learned and tested: {listing(confined)}"
        raise InvalidInput(
            "group_column", f"{message}. Name other groups, or leave it out with exclude_classes"
        )
    if len(splits) == 1:
        if len(set(y[splits.tested])) < len(classes):
            raise InvalidInput(
                "validation.kind", "With these groups, the hold-out would lack a class", "k_fold"
            )
    elif any(splits.folds(repeat).min() < 0 for repeat in range(splits.n_repeats)):
        message = "With these groups, one training part would lack a class"
        raise InvalidInput("validation.folds", message, splits.n_folds + 1)
