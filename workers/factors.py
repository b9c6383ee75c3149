"""The sample columns as factors that could confound a study, whatever their headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genesift.algorithms.arrays import Floats, Integers, largest, sampled_positions
from genesift.algorithms.statistics.confounding import Factor
from genesift.formats import vocabulary
from genesift.formats.copies import FEATURES_FOR_COPIES
from genesift.formats.dataset import Samples
from genesift.formats.findings import UNEVEN_TOTALS
from genesift.formats.labels import censored_columns
from genesift.schemas.categories import matching_key
from genesift.schemas.datasets import Scale
from genesift.schemas.spec import JobSpec

# A column of more numbers or dates than this is a measurement, and is cut into spans.
_MOST_CODES = 8
_MOST_SPANS = 20
_GENES_FOR_LEVEL = 500
# Of the cells that hold something. The rest, such as `>90` among ages, are one more level.
_MOSTLY = 0.9
_LARGEST_STEP_OF_IDS = 2
_DATE = re.compile(
    r"\d{1,4}[-/. ]\d{1,2}[-/. ]\d{1,4}"  # 2020-01-03, 3/1/20
    r"|\d{1,4}[-/. ]?[a-z]{3,9}[-/. ,]*\d{2,4}"  # 03Jan2020
    r"|[a-z]{3,9}[-. ]\d{1,2},? \d{4}"  # Jan 3, 2020
    r"|(19|20)\d\d[01]\d[0-3]\d$"  # 20200103
)
# The years 2000 to 2049, as a spreadsheet counts days.
_SERIAL_DAYS = (36526, 54789)

# A column that we add: it is in no sheet, and is as technical as any batch.
OVERALL_LEVEL = "overall level"


class Factors(NamedTuple):
    screened: list[Factor]
    # Columns that match the classes exactly, and are taken for other names of them.
    aliases: list[str]


def factors_of(table: Samples, spec: JobSpec, y: Integers, groups: Integers) -> Factors:
    """Return the columns to screen. `table` has the rows of `y`, and no column of classes or groups."""
    found = Factors([], [])
    if spec.batch_column is False:
        return found
    events = censored_columns(table.columns)
    for name in sorted(set(table.columns).difference(spec.biological_columns)):
        keys = np.array([matching_key(cell) for cell in table.columns[name]], dtype=object)
        is_technical = name in (spec.batch_column, OVERALL_LEVEL) or name in vocabulary.TECHNICAL
        numbers, dates = _numbers(keys), _dates(keys)
        if not is_technical:
            is_id = dates is None and _is_id(name, numbers, groups)
            if is_id or _is_follow_up(name, keys, numbers, events):
                continue
            # A grade that only tumours have says nothing of whether a sample is a tumour.
            if len(set(y[keys != ""])) < 2:
                continue
            # Neither a date nor a subject is a name for a class.
            if dates is None and name not in vocabulary.SUBJECT and _matches_classes(keys, y):
                found.aliases.append(name)
                continue
        found.screened.extend(Factor(name, levels, is_technical) for levels in _levels(keys, numbers, dates))
    return found


def overall_levels(values: Floats, y: Integers, scale: Scale) -> dict[str, list[str]]:
    """Return a column of the samples' typical values, if the classes differ in those and nothing evens them.

    Counts are divided by their depth. Reads that were taken for intensities are not, nor are dim arrays.
    """
    if scale != "intensity" or values.shape[1] < FEATURES_FOR_COPIES:
        return {}
    some = values[:, sampled_positions(values.shape[1], _GENES_FOR_LEVEL)]
    levels = np.median(np.abs(np.nan_to_num(some)), axis=1)
    by_class = [np.median(levels[y == label]) for label in np.unique(y)]
    if max(by_class) <= UNEVEN_TOTALS * min(by_class):
        return {}
    return {OVERALL_LEVEL: list(map(str, levels))}


def _levels(keys: np.ndarray, numbers: Floats | None, dates: Floats | None) -> Iterator[Integers]:
    """A column's values as they stand, if they repeat; and in spans, if they are many and ordered."""
    levels = np.unique(keys, return_inverse=True)[1]
    n_levels = levels.max() + 1
    if 2 <= n_levels <= len(keys) / 2:
        yield levels
    ordered = numbers if dates is None else dates
    if ordered is not None and n_levels > min(_MOST_CODES, len(keys) / 2):
        yield _spans(ordered)


def _spans(values: Floats) -> Integers:
    """Cut at quantiles, and at the widest gaps so that no span holds the ends of two runs."""
    is_there = np.isfinite(values)
    count = int(np.clip(np.sqrt(is_there.sum()) / 1.5, 2, _MOST_SPANS))
    quantiles = np.quantile(values[is_there], np.arange(1, count) / count)
    distinct = np.unique(values[is_there])
    after_gaps = distinct[1:][largest(np.diff(distinct), count // 2)]
    spans = np.digitize(values, np.union1d(quantiles, after_gaps))
    return np.asarray(np.unique(np.where(is_there, spans, -1), return_inverse=True)[1])


def _numbers(keys: np.ndarray) -> Floats | None:
    import pandas as pd  # Slow to import.

    return _if_mostly(np.asarray(pd.to_numeric(keys, errors="coerce"), dtype=np.float64), keys)


def _dates(keys: np.ndarray) -> Floats | None:
    """In days. Of the two orders of day and month, it takes the one that gives the shorter study."""
    import pandas as pd

    cells = pd.Series([key.upper() if _DATE.match(key) else None for key in keys], dtype=object)
    if cells.isna().all():
        return None
    readings = []
    for is_day_first in (False, True):
        moments = pd.to_datetime(cells, errors="coerce", format="mixed", dayfirst=is_day_first, utc=True)
        readings.append((moments - moments.min()) / pd.Timedelta(days=1))
    shortest = min(readings, key=lambda days: days.std())
    return _if_mostly(np.asarray(shortest, dtype=np.float64), keys)


def _if_mostly(values: Floats, keys: np.ndarray) -> Floats | None:
    n_read = np.isfinite(values).sum()
    return values if n_read and n_read >= _MOSTLY * np.count_nonzero(keys != "") else None


def _is_follow_up(name: str, keys: np.ndarray, numbers: Floats | None, events: list[str]) -> bool:
    """Follow-up comes after the sample was taken. The values must bear the heading out."""
    n_values = len(set(keys) - {""})
    if name in vocabulary.FOLLOW_UP:
        return numbers is not None and n_values > min(_MOST_CODES, len(keys) / 2)
    return name in events and n_values <= 3


def _is_id(name: str, numbers: Floats | None, groups: Integers) -> bool:
    """Whether numbers only count off the samples or subjects, as in a file that is sorted by class."""
    if numbers is None:
        return False
    is_there = np.isfinite(numbers)
    distinct = np.unique(numbers[is_there])
    with_groups = set(zip(numbers[is_there], groups[is_there], strict=True))
    if len(distinct) < 2 or len(with_groups) > len(distinct) or (distinct % 1).any():
        return False
    if name in vocabulary.ID or name in vocabulary.SUBJECT:
        return True
    could_be_days = _SERIAL_DAYS[0] <= distinct[0] and distinct[-1] <= _SERIAL_DAYS[1]
    return bool(np.median(np.diff(distinct)) <= _LARGEST_STEP_OF_IDS) and not could_be_days


def _matches_classes(keys: np.ndarray, y: Integers) -> bool:
    is_there = keys != ""
    pairs = set(zip(keys[is_there], y[is_there], strict=True))
    return len(pairs) == len(set(keys[is_there])) == len(set(y[is_there]))
