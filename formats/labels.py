"""Which column holds the classes, and what they are."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from genesift.formats import vocabulary
from genesift.formats.dataset import Values
from genesift.schemas.categories import matching_key
from genesift.schemas.problems import InvalidInput

_LARGEST_CODE = 100


def categories(cells: Sequence[str]) -> list[str | None]:
    """Give the cells of one value its commonest spelling. A missing value becomes None."""
    commonest: dict[str, str] = {}
    spelling: dict[str, str | None] = {}
    for cell, _ in Counter(sorted(cells)).most_common():
        key = matching_key(cell)
        spelling[cell] = commonest.setdefault(key, cell) if key else None
    return [spelling[cell] for cell in cells]


def class_sizes(cells: Sequence[str]) -> dict[str, int]:
    return dict(sorted(Counter(label for label in categories(cells) if label is not None).items()))


def could_be_classes(cells: Sequence[str]) -> bool:
    sizes = class_sizes(cells)
    return 2 <= len(sizes) <= sum(sizes.values()) / 2


def is_coded(column: Values) -> bool:
    """Whether numbers could be classes: a few small whole ones."""
    codes, sizes = np.unique(column, return_counts=True)
    is_small = (
        (codes == codes.round()).all()
        and codes[0] >= -1
        and codes[-1] <= min(_LARGEST_CODE, 2 * len(codes) + 2)
    )
    return bool(is_small and 2 <= len(codes) <= len(column) / 2 and np.median(sizes) >= 2)


def label_candidates(columns: dict[str, list[str]], asked_for: str | None) -> list[str]:
    """The columns that may hold the classes. Where there is just one, it does."""
    if asked_for is not None:
        if asked_for not in columns:
            raise InvalidInput.unknown("label_column", "column", asked_for, columns)
        return [asked_for]
    never = set(censored_columns(columns))
    # GEO and ArrayExpress give the dye as the label.
    columns = {name: cells for name, cells in columns.items() if not _are_dyes(cells)}
    named = [name for name in columns if name in vocabulary.LABEL]
    plausible = [
        name
        for name, cells in columns.items()
        if name not in never
        and name not in vocabulary.SUBJECT
        and name not in vocabulary.COVARIATE
        and could_be_classes(cells)
    ]
    likely = [name for name in columns if name in vocabulary.LIKELY_LABEL and name not in never]
    if len({_partition(columns[name]) for name in plausible}) == 1:  # They differ only in their words.
        plausible = [max(plausible, key=likely.__contains__)]
    return named or plausible or likely


def censored_columns(columns: dict[str, list[str]]) -> list[str]:
    """Event indicators."""
    has_time = any(
        name in vocabulary.FOLLOW_UP and len(set(cells)) > min(4, len(cells) / 2)
        for name, cells in columns.items()
    )
    return [
        name
        for name, cells in columns.items()
        if (has_time and (name in vocabulary.EVENT or name in vocabulary.OUTCOME))
        or "censored" in map(str.casefold, set(cells))
    ]


def _are_dyes(cells: Sequence[str]) -> bool:
    return any(cells) and all(cell in vocabulary.DYE for cell in set(cells) if cell)


def _partition(cells: Sequence[str]) -> tuple[int, ...]:
    first: dict[str | None, int] = {None: -1}
    return tuple(first.setdefault(label, row) for row, label in enumerate(categories(cells)))
