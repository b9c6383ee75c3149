"""Samples that no choice is made on, and on which the final models are scored once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.models.calling import Cohort
from genesift.algorithms.models.figures import class_codes
from genesift.algorithms.models.model import Model
from genesift.algorithms.statistics.permutation import shuffled
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.splits import SHUFFLE
from genesift.formats.dataset import Dataset, Samples
from genesift.formats.labels import categories, class_sizes
from genesift.schemas.predictions import Calls
from genesift.schemas.problems import InvalidInput
from genesift.schemas.results import TestSetSummary
from genesift.schemas.spec import JobSpec
from genesift.schemas.wording import listing
from genesift.workers.cohorts import values_for_model
from genesift.workers.columns import stated_columns
from genesift.workers.design import Batches, Design, describe_batches
from genesift.workers.groups import known_groups, profiles_among, with_relatives
from genesift.workers.overlap import Side, seen_in_training
from genesift.workers.subjects import subject_column

# Of the test set's labels against frozen calls, which costs no fitting.
_SHUFFLES = 999


class Tested(NamedTuple):
    """A model's calls on the test set, and its scores unless it could not take the samples."""

    calls: Calls
    held_out: HeldOut | None


@dataclass(frozen=True)
class TestSet:
    dataset: Dataset
    # In order of id.
    rows: list[int]
    y: Integers
    groups: Integers
    # Their ids, and their columns other than classes and subjects.
    table: Samples
    # Where it has the job's batch column.
    batches: Batches | None
    summary: TestSetSummary
    notes: list[str]
    spec: JobSpec

    @classmethod
    def of(
        cls,
        spec: JobSpec,
        design: Design,
        training: Dataset,
        test: Dataset,
        genes: list[str],
        content_hash: str,
    ) -> Self:
        """`test` is the training data set itself where a column marks the split."""
        samples = test.samples
        label_column, labelled = test_rows(spec, design, samples)
        notes = _unscored(spec, design, samples.columns[label_column], labelled)
        side = _test_side(spec, design, test, label_column, labelled, genes)
        left_out = seen_in_training(
            _training_side(spec, design, training),
            side,
            genes,
            seeks_relatives=spec.group_column is not False,
        )
        is_new = ~np.isin(labelled, list(left_out))
        rows = np.array(labelled)[is_new].tolist()
        y = side.y[is_new]
        groups = np.unique(side.groups[is_new], return_inverse=True)[1]

        batches = None
        batch_column = design.batches.summary.column if design.batches else None
        if batch_column in samples.columns and batch_column and len(set(y)) == len(design.classes):
            batches = describe_batches(samples, batch_column, rows, y, groups)
        table = samples.table(rows, without=[label_column, side.subject_column])
        repeated = {samples.ids[row]: training.samples.ids[twin] for row, twin in left_out.items()}
        summary = TestSetSummary(
            content_hash=content_hash,
            n_samples=len(rows),
            left_out=dict(sorted(repeated.items())),
            samples={name: design.classes[label] for name, label in zip(table.ids, y, strict=True)},
        )
        if repeated:
            notes.append(
                f"Test samples left out for repeating training samples or their groups: {len(repeated)}."
            )
        if shared := {training.samples.ids[row] for row in design.rows}.intersection(table.ids):
            notes.append(
                f"{len(shared)} test samples have a training sample's id but unrelated values, and were kept."
            )
        return cls(test, rows, y, groups, table, batches, summary, notes, spec)

    def tested(self, model: Model) -> Tested:
        """A test set that the model cannot take costs the job its test figure only."""
        if not self.rows:
            note = "Every test sample repeats a training sample or its group."
            return Tested(Calls(predictions=[], notes=[note]), None)
        field = "test_dataset_id"
        labels = list(self.summary.samples.values())
        try:
            values = values_for_model(model.facts, self.dataset, field)[self.rows]
            cohort = Cohort(self.table.ids, values, field, labels, self.groups)
            return Tested(*model.scored_calls(cohort, self.spec.align))
        except InvalidInput as refusal:
            return Tested(Calls(predictions=[], notes=[f"{refusal.error.message}."]), None)

    @cached_property
    def shuffled_labels(self) -> Integers | None:
        """By shuffle and sample, within the batches. None where no permutation test is to run."""
        if self.spec.permutations == 0 or (self.batches and not self.batches.allow_shuffles):
            return None
        rng = np.random.default_rng([self.spec.seed, SHUFFLE])
        strata = self.batches.codes if self.batches else np.zeros_like(self.y)
        return np.array([shuffled(self.y, self.groups, strata, rng) for _ in range(_SHUFFLES)])


def _training_side(spec: JobSpec, design: Design, training: Dataset) -> Side:
    rows = design.rows.tolist()
    table = training.samples.table(rows, without=_no_subjects(spec, design.label_column, design.group_column))
    return Side(training, rows, table, design.y, design.groups, design.group_column)


def _test_side(
    spec: JobSpec, design: Design, test: Dataset, label_column: str, rows: list[int], genes: list[str]
) -> Side:
    """The test samples, grouped among themselves."""
    samples = test.samples
    y = class_codes(design.classes, samples.columns[label_column])[rows]
    if spec.group_column is False:
        groups = known_groups(samples, rows, None, reads_barcodes=False)
        return Side(test, rows, samples.table(rows), y, groups.codes, None)
    # The job's group column, however the test set heads it.
    wanted = (design.group_column or "").casefold()
    alike = [name for name in samples.columns if wanted and name.casefold() == wanted]
    column = alike[0] if alike else subject_column(samples, rows, y, label_column)
    table = samples.table(rows, without=_no_subjects(spec, label_column, column))
    groups = known_groups(samples, rows, column, reads_barcodes=True)
    groups = with_relatives(groups, table, y, profiles_among([(test, rows)], genes))
    return Side(test, rows, table, y, groups.codes, column)


def _no_subjects(spec: JobSpec, label_column: str, subjects: str | None) -> set[str]:
    return {label_column, *stated_columns(spec)} - {subjects}


def _unscored(spec: JobSpec, design: Design, cells: list[str], scored: list[int]) -> list[str]:
    """A note on test samples whose class training lacks, which is often one spelled another way."""
    rows = (design.test_rows if spec.split_column else set(range(len(cells)))).difference(scored)
    is_wanted = class_codes(spec.exclude_classes, cells) < 0
    labels = [cells[row] for row in rows if is_wanted[row]]
    others = f" ({listing(class_sizes(labels))})" if class_sizes(labels) else ""
    note = f"Test samples left out for having no class, or one that training lacks{others}: {len(labels)}."
    return [note] if labels else []


def test_rows(spec: JobSpec, design: Design, samples: Samples) -> tuple[str, list[int]]:
    """The test set's label column, and its samples that have one of the job's classes."""
    field = "split_column" if spec.split_column else "test_dataset_id"
    column = design.label_column if design.label_column in samples.columns else samples.label_column
    if column is None:
        raise InvalidInput(field, f"The test set needs labels, such as a column {design.label_column!r}")
    labels = categories(samples.columns[column])
    known = np.flatnonzero(class_codes(design.classes, labels) >= 0).tolist()
    rows = design.test_rows.intersection(known) if spec.split_column else known
    if not rows:
        raise InvalidInput(field, f"No test sample has one of the classes {listing(design.classes)}")
    return column, sorted(rows, key=samples.ids.__getitem__)
