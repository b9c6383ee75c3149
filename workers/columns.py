"""Which columns of the sample table give a job its classes, groups, batches and test samples."""

from collections.abc import Sequence

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.statistics.batches import accuracy_of_batch_alone
from genesift.formats import vocabulary
from genesift.formats.dataset import Samples
from genesift.formats.labels import categories, label_candidates
from genesift.schemas.categories import matching_key
from genesift.schemas.problems import InvalidInput
from genesift.schemas.spec import JobSpec
from genesift.schemas.wording import listing, nearest
from genesift.workers.factors import OVERALL_LEVEL
from genesift.workers.subjects import subject_column

MAX_BATCHES = 500


def label_column(samples: Samples, spec: JobSpec) -> str:
    if name := spec.label_column or samples.label_column:
        return label_candidates(samples.columns, name)[0]
    candidates = [name for name in label_candidates(samples.columns, None) if name != spec.split_column]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InvalidInput(
            "label_column", f"Name the column of classes: {listing(candidates, 20)}", candidates[0]
        )
    message = "The data set has no labels. Upload it with a class column or a sample sheet"
    raise InvalidInput("label_column", message, nearest("class", samples.columns))


def group_column(samples: Samples, spec: JobSpec, label: str, rows: Sequence[int], y: Integers) -> str | None:
    if spec.group_column is None:
        return subject_column(samples, rows, y, label)
    return _named(samples, "group_column", spec.group_column) if spec.group_column else None


def stated_columns(spec: JobSpec) -> list[str]:
    """Return the columns that the spec calls technical or biological, and that are thus no subjects."""
    return [*spec.biological_columns, spec.batch_column] if spec.batch_column else spec.biological_columns


def check_biological_columns(samples: Samples, spec: JobSpec) -> None:
    for index, name in enumerate(spec.biological_columns):
        if name != OVERALL_LEVEL:
            _named(samples, f"biological_columns[{index}]", name)
        if name == spec.batch_column:
            raise InvalidInput(f"biological_columns[{index}]", f"{name!r} is the batch_column too")


def batch_column(
    samples: Samples,
    spec: JobSpec,
    taken: Sequence[str | None],
    rows: Sequence[int],
    y: Integers,
    groups: Integers,
) -> str | None:
    """Unasked, the plain batch column that says most of the classes."""
    if spec.batch_column is not None:
        name = _named(samples, "batch_column", spec.batch_column) if spec.batch_column else None
        if name and len(batches_of(samples, name, rows)[0]) > min(MAX_BATCHES, len(rows) - 1):
            raise InvalidInput("batch_column", f"{name!r} has too many values to be batches")
        return name
    telling = {}
    for name in samples.columns:
        if name in vocabulary.TECHNICAL and name not in (*taken, *spec.biological_columns):
            names, batches = batches_of(samples, name, rows)
            if 2 <= len(names) <= min(MAX_BATCHES, (groups.max() + 1) / 2):
                telling[name] = accuracy_of_batch_alone(y, groups, batches)
    return max(sorted(telling), key=telling.__getitem__, default=None)


def batches_of(samples: Samples, column: str, rows: Sequence[int]) -> tuple[list[str], Integers]:
    """The batches' names, and each sample's code. Samples with no value are a batch of their own."""
    cells = categories(samples.columns[column])
    names, codes = np.unique([cells[row] or "" for row in rows], return_inverse=True)
    return names.tolist(), codes


def marked_rows(samples: Samples, spec: JobSpec) -> tuple[set[int], set[int]]:
    """The rows that the split column marks for the test, and those that it leaves blank."""
    if spec.split_column is None:
        if spec.test_value:
            raise InvalidInput("test_value", "This needs split_column")
        return set(), set()
    cells = categories(samples.columns[_named(samples, "split_column", spec.split_column)])
    words = sorted(filter(None, set(cells)))
    marks = [
        word
        for word in words
        if (
            matching_key(word) == matching_key(spec.test_value)
            if spec.test_value
            else word in vocabulary.TEST_PART
        )
    ]
    if len(marks) != 1:
        message = f"Say which of {listing(words, 10)} in {spec.split_column!r} marks the test samples"
        raise InvalidInput("test_value", message, nearest(spec.test_value or "test", words))
    return {row for row, cell in enumerate(cells) if cell == marks[0]}, {
        row for row, cell in enumerate(cells) if not cell
    }


def _named(samples: Samples, field: str, name: str) -> str:
    if name not in samples.columns:
        raise InvalidInput.unknown(field, "column", name, samples.columns)
    return name
