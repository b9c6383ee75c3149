"""What the sample table says of which samples come from one subject."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.formats import vocabulary
from genesift.formats.dataset import Samples
from genesift.schemas.categories import category_of, matching_key

MANY_SUBJECTS = 5
_FEW_SAMPLES_EACH = 4
# The part of a TCGA, TARGET or GTEx barcode that names the participant. R turns the hyphens into dots.
_BARCODE = re.compile(
    r"(?:TCGA|TARGET)[-._][0-9A-Z]{2}[-._][0-9A-Z]{4,6}|GTEX[-._][0-9A-Z]{4,5}", re.IGNORECASE
)
_WORD = re.compile(r"\d+|[^\W\d_]+")
_MOST_WORDS = 8
# This heading says nothing either way, so only the values can.
_PATIENT_OR_STAGE = vocabulary.Names("pt")


def sets_of(keys: Iterable[Hashable]) -> list[Integers]:
    """Return the positions that share each key. A position whose key is empty is in no set."""
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        if key:
            positions[key].append(position)
    return [np.array(each, dtype=np.intp) for each in positions.values()]


def column_sets(cells: Iterable[str]) -> list[Integers]:
    """Return the positions that share each value of a column."""
    # Spreadsheets drop the zeros of patient 007, and two patients taken for one cost little.
    return sets_of(category_of(matching_key(cell)) for cell in cells)


def barcode_sets(samples: Samples) -> list[Integers]:
    """Return the samples of each participant that a barcode names, in the ids or in any column."""
    rows = defaultdict(set)
    for cells in (samples.ids, *samples.columns.values()):
        for row, cell in enumerate(cells):
            if barcode := _BARCODE.match(cell):
                rows[re.sub("[._]", "-", barcode[0].upper())].add(row)
    return [np.array(sorted(each), dtype=np.intp) for each in rows.values()]


def id_part_sets(ids: Sequence[str]) -> Iterator[list[Integers]]:
    """Yield the sets that each beginning and each ending of the ids gives, as `P07` of `P07_rep2`."""
    words = [tuple(_WORD.findall(name.casefold())) for name in ids]
    for count in range(1, min(_MOST_WORDS, max(map(len, words)))):
        yield sets_of(each[:count] for each in words)
        yield sets_of(each[:-count] for each in words)
        yield sets_of(each[count:] for each in words)


def count_subjects(sets: Sequence[Integers], n_samples: int) -> int:
    """Count one subject for each set, and one for each sample that is in none."""
    return n_samples - sum(len(members) - 1 for members in sets)


def are_small(sets: Sequence[Integers]) -> bool:
    return sum(map(len, sets)) <= _FEW_SAMPLES_EACH * len(sets)


def are_equal(sets: Sequence[Integers]) -> bool:
    return len(set(map(len, sets))) == 1


def have_one_class_each(sets: Sequence[Integers], y: Integers) -> bool:
    return all(np.ptp(y[members]) == 0 for members in sets)


def subject_column(samples: Samples, rows: Sequence[int], y: Integers, label: str | None) -> str | None:
    """Return the column that is headed like a subject id and looks like one, if there is any.

    Of several, it is the one that keeps the most samples together.
    """
    n_groups = {}
    for name, cells in samples.columns.items():
        if name in vocabulary.SUBJECT and name not in _PATIENT_OR_STAGE and name != label:
            sets = column_sets(cells[row] for row in rows)
            if len(sets) > 1 and _look_like_subjects(sets, y):
                n_groups[name] = count_subjects(sets, len(rows))
    return min(n_groups, key=n_groups.__getitem__, default=None)


def _look_like_subjects(sets: Sequence[Integers], y: Integers) -> bool:
    """Subjects give few samples each, or all the same number by design. A stage does neither."""
    class_mixes = {tuple(np.sort(y[members]).tolist()) for members in sets}
    follow_design = len(class_mixes) == 1 or have_one_class_each(sets, y)
    are_many = len(sets) >= MANY_SUBJECTS
    if are_small(sets):
        return are_many or follow_design
    return are_many and follow_design and are_equal(sets)
