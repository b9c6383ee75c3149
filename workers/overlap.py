"""Find test samples that training has seen: the same array, or another of the same subject."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin_min

from genesift.algorithms.arrays import Integers, sampled_positions, spread
from genesift.algorithms.models.fingerprints import distinguishing_bits
from genesift.formats.copies import (
    DISTINCT_VALUES,
    FEATURES_FOR_COPIES,
    NEAR,
    NEAR_IN_FEW_DIRECTIONS,
    at_one_depth,
)
from genesift.formats.dataset import Dataset, Samples
from genesift.workers import subjects
from genesift.workers.groups import Groups, profiles_among, with_relatives

_MOST_GENES, _SAMPLES_FOR_USUAL = 2000, 200
_TIMES_CHANCE = 5


@dataclass(frozen=True)
class Side:
    """The training samples or the test samples. Every field has an entry for each of `rows`."""

    dataset: Dataset
    rows: list[int]
    # Their ids and columns, without the classes.
    table: Samples
    y: Integers
    groups: Integers
    subject_column: str | None


def seen_in_training(training: Side, test: Side, genes: list[str], seeks_relatives: bool) -> dict[int, int]:
    """Return a related training row for each test row that has one."""
    n_training = len(training.rows)
    groups = Groups(np.concatenate([training.groups, test.groups + n_training]))
    groups = groups.joined(_copies(training, test, genes) + _equal_rows(training, test, genes))
    if seeks_relatives:
        groups = _with_relatives_across(groups, training, test, genes)
    first_row = dict(zip(groups.codes[:n_training][::-1].tolist(), training.rows[::-1], strict=True))
    of_test = zip(test.rows, groups.codes[n_training:].tolist(), strict=True)
    return {row: first_row[group] for row, group in of_test if group in first_row}


def _with_relatives_across(groups: Groups, training: Side, test: Side, genes: list[str]) -> Groups:
    """By the rules that group the training samples, applied to both sides together."""
    table = _stacked(training.table, test.table)
    groups = groups.joined(subjects.barcode_sets(table))
    if training.subject_column and test.subject_column:
        cells = training.table.columns[training.subject_column] + test.table.columns[test.subject_column]
        groups = Groups(
            groups.joined(subjects.column_sets(cells)).codes, [training.subject_column.casefold()]
        )
    y = np.concatenate([training.y, test.y])
    profiles = profiles_among([(training.dataset, training.rows), (test.dataset, test.rows)], genes)
    is_test = np.arange(len(y)) >= len(training.rows)
    # Two sets that are laid out alike share their well numbers, and no patients.
    return with_relatives(groups, table, y, profiles, is_counted=is_test, trusts_design=False)


def _stacked(first: Samples, second: Samples) -> Samples:
    """One table of both, in which headings that differ only by case are one column."""
    columns: dict[str, list[str]] = {}
    n_first = len(first.ids)
    for table, places in ((first, slice(n_first)), (second, slice(n_first, None))):
        for name, cells in table.columns.items():
            columns.setdefault(name.casefold(), [""] * (n_first + len(second.ids)))[places] = cells
    return Samples.model_construct(ids=first.ids + second.ids, columns=columns)


def _equal_rows(training: Side, test: Side, genes: list[str]) -> list[Integers]:
    """Pairs with just the same values, in a table of words or few features, if too many for chance."""
    if len(genes) >= FEATURES_FOR_COPIES and not training.dataset.features.categories:
        return []
    compared = [genes[position] for position in sampled_positions(len(genes), FEATURES_FOR_COPIES)]
    old, new = (map(tuple, side.dataset.cells(side.table.ids, compared)) for side in (training, test))
    place_of = {cells: place for place, cells in enumerate(old)}
    n_training = len(training.rows)
    pairs = [
        np.array([place_of[cells], n_training + place])
        for place, cells in enumerate(new)
        if cells in place_of
    ]
    bits = distinguishing_bits(training.dataset.values_of(training.rows, compared))
    by_chance = len(test.rows) * n_training * 2**-bits
    return pairs if len(pairs) >= _TIMES_CHANCE * by_chance else []


def _copies(training: Side, test: Side, genes: list[str]) -> list[Integers]:
    """Pairs of a training and a test sample with the same values, up to rounding, depth or a little noise."""
    if training.dataset.features.categories or test.dataset.features.categories:
        return []
    compared = [genes[position] for position in sampled_positions(len(genes), _MOST_GENES)]
    is_wide = len(genes) >= FEATURES_FOR_COPIES
    old = training.dataset.values_of(training.rows, compared)
    new = test.dataset.values_of(test.rows, compared)
    is_telling = [is_wide or len(set(row)) >= DISTINCT_VALUES for row in np.nan_to_num(new).tolist()]
    scale = training.dataset.scale
    old, new = (at_one_depth(each, scale) if is_wide else np.nan_to_num(each) for each in (old, new))
    center, units = old.mean(axis=0), spread(old)
    old, new = (old - center) / units, (new - center) / units

    # The usual distance from a training sample to the nearest of another group.
    probes = sampled_positions(len(old), _SAMPLES_FOR_USUAL)
    is_own_group = training.groups[probes, None] == training.groups
    between = np.where(is_own_group, np.inf, euclidean_distances(old[probes], old))
    limit = np.median(between.min(axis=1)) * (NEAR if is_wide else NEAR_IN_FEW_DIRECTIONS)
    twins, distances = pairwise_distances_argmin_min(new, old)
    is_copy = is_telling & (distances <= np.nan_to_num(limit, posinf=0) + 1e-5)
    return [np.array([twins[place], len(old) + place]) for place in np.flatnonzero(is_copy)]
