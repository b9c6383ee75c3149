"""Which samples are related, and so stay in one fold and count once in every interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from genesift.algorithms.arrays import Flags, Integers, Singles
from genesift.formats import vocabulary
from genesift.formats.dataset import Dataset, Samples
from genesift.workers import likeness, subjects

# Equal sets of one class each are no accident once there are this many.
_DESIGNED_SETS = 10
_FEWEST_SUBJECTS = 3
_FEWEST_SETS_IN_IDS = 10
# A guess is dropped if it leaves this many times fewer groups than it or the known groups have alone.
_MOST_CHAINING = 4


@dataclass(frozen=True)
class Groups:
    """A group for each of some rows of a data set."""

    # From 0, in order of first appearance.
    codes: Integers
    # The columns by which samples were joined.
    columns: list[str] = field(default_factory=list)
    # Whether the ids or the values joined samples that those columns had left apart.
    by_ids: bool = False
    by_values: bool = False

    @property
    def count(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def members(self) -> list[Integers]:
        """The positions of each group's samples."""
        # `sets_of` takes a key of 0 for none.
        return subjects.sets_of(self.codes + 1)

    def joined(self, sets: Iterable[Integers]) -> Self:
        """Return the groups with the samples of each set in one."""
        return replace(self, codes=_components([*self.members, *sets], len(self.codes)))


def known_groups(samples: Samples, rows: Sequence[int], column: str | None, reads_barcodes: bool) -> Groups:
    """Return the groups that need no look at the matrix: copies, a subject column and barcodes."""
    sets = [np.array(copies) for copies in samples.copies]
    if column:
        sets += subjects.column_sets(samples.columns[column])

    def of_rows(sets: list[Integers]) -> Groups:
        # A chain of relatives may pass through samples that are not used.
        codes = _components(sets, len(samples.ids))[list(rows)]
        return Groups(_renumbered(codes), [column] if column else [])

    groups = of_rows(sets)
    if not reads_barcodes:
        return groups
    with_barcodes = of_rows(sets + subjects.barcode_sets(samples))
    return replace(with_barcodes, by_ids=with_barcodes.count < groups.count)


def profiles_among(parts: Sequence[tuple[Dataset, Sequence[int]]], genes: Sequence[str]) -> Singles | None:
    """Return the profiles of some rows of one or more data sets, one part after another."""
    n_samples = sum(len(rows) for _, rows in parts)
    compared = [genes[position] for position in likeness.genes_to_compare(n_samples, len(genes))]
    values = np.vstack([dataset.values_of(rows, compared) for dataset, rows in parts])
    return likeness.profiles_of(values, parts[0][0].scale)


def with_relatives(
    groups: Groups,
    table: Samples,
    y: Integers,
    profiles: Singles | None,
    is_counted: Flags | None = None,
    trusts_design: bool = True,
) -> Groups:
    """Return the groups joined further by any column, part of the ids or values that show relatives.

    `table`, `y` and `profiles` have one entry for each grouped sample, and `table` has no column of
    classes. `is_counted` marks the samples whose relatives are sought, by default all. With
    `trusts_design`, many equal sets of one class each are subjects even if their values are not alike.
    """
    if profiles is None:
        return _by_any_column(groups, table, y, None, trusts_design)
    if not groups.columns:
        groups = _by_large_subjects(groups, table, y, profiles)
    directions = likeness.directions_of(profiles)
    groups = _by_any_column(groups, table, y, directions, trusts_design)
    groups = _by_parts_of_ids(groups, table, y, directions)
    if joined := _guessed(groups, likeness.replicate_sets(profiles), y):
        groups = replace(joined, by_values=True)

    # Each group stands for its samples, so that known relatives hide no unknown ones.
    members = groups.members
    if len(members) < len(profiles):
        profiles = np.array([profiles[rows].mean(axis=0) for rows in members])
        directions = likeness.directions_of(profiles)
    counted = np.array([is_counted is None or is_counted[rows].any() for rows in members])
    firsts = np.array([rows[0] for rows in members])
    isolated = likeness.isolated_sets(profiles, directions, counted)
    joined = _guessed(groups, [firsts[each] for each in isolated], y)
    return replace(joined, by_values=True) if joined else groups


def _by_large_subjects(groups: Groups, table: Samples, y: Integers, profiles: Singles) -> Groups:
    """A column that is headed like subjects and has few values could be a stage, so the values decide."""
    for name in sorted(name for name in table.columns if name in vocabulary.SUBJECT):
        sets = subjects.column_sets(table.columns[name])
        # A few large subjects are themselves the leading components, which must not be levelled here.
        directions = likeness.plain_directions_of(profiles)
        are_subjects = len(sets) >= _FEWEST_SUBJECTS and likeness.are_alike(directions, sets, y, groups.codes)
        if are_subjects and (joined := _guessed(groups, sets, y)):
            return replace(joined, columns=[name])
    return groups


def _by_any_column(
    groups: Groups, table: Samples, y: Integers, directions: Singles | None, trusts_design: bool
) -> Groups:
    for name in sorted(set(table.columns).difference(groups.columns)):
        if name in vocabulary.TECHNICAL:
            continue
        sets = subjects.column_sets(table.columns[name])
        are_subjects = trusts_design and _are_designed(sets, y)
        if not are_subjects and directions is not None and _are_many_and_small(sets, groups):
            are_subjects = likeness.are_alike(directions, sets, y, groups.codes)
        if are_subjects and (joined := _guessed(groups, sets, y)):
            groups = replace(joined, columns=[*groups.columns, name])
    return groups


def _by_parts_of_ids(groups: Groups, table: Samples, y: Integers, directions: Singles) -> Groups:
    for sets in subjects.id_part_sets(table.ids):
        # A few sets are more likely tissues or subtypes. Many count even if they are large, since no screen
        # for confounders would see them in the ids.
        sizes = [len(members) for members in sets if len(members) > 1]
        are_many = len(sizes) >= max([_FEWEST_SETS_IN_IDS, *sizes])
        are_subjects = are_many and likeness.are_alike(directions, sets, y, groups.codes)
        if are_subjects and (joined := _guessed(groups, sets, y)):
            groups = replace(joined, by_ids=True)
    return groups


def _are_many_and_small(sets: list[Integers], groups: Groups) -> bool:
    """Whether the sets could be subjects, and would join anything that is still apart."""
    as_groups = [np.unique(groups.codes[members]) for members in sets if len(members) > 1]
    joining = [each for each in as_groups if len(each) > 1]
    return len(joining) >= subjects.MANY_SUBJECTS and subjects.are_small(joining)


def _are_designed(sets: list[Integers], y: Integers) -> bool:
    are_many = len(sets) >= _DESIGNED_SETS and len(sets[0]) > 1
    return are_many and subjects.are_equal(sets) and subjects.have_one_class_each(sets, y)


def _guessed(groups: Groups, sets: list[Integers], y: Integers) -> Groups | None:
    """The groups with these sets joined, or None if that changes nothing or too much.

    A set that would hold a whole class is a rare class, and no subject.
    """
    codes = groups.joined(sets).codes
    whole_classes = [codes[y == label][0] for label in np.unique(y) if np.ptp(codes[y == label]) == 0]
    sets = [members for members in sets if codes[members[0]] not in whole_classes]
    joined = groups.joined(sets)
    # Sets that cut across the groups, as scan days do across patients, chain them into a few huge ones.
    n_sets_alone = subjects.count_subjects(sets, len(y))
    is_chained = _MOST_CHAINING * joined.count < min(groups.count, n_sets_alone)
    return joined if joined.count < groups.count and not is_chained else None


def _components(sets: Sequence[Integers], n_samples: int) -> Integers:
    """A code for each sample, shared by all that a chain of sets joins."""
    none = np.empty(0, dtype=np.intp)
    starts = np.concatenate([none, *(np.full(len(members), members[0]) for members in sets)])
    ends = np.concatenate([none, *sets])
    graph = coo_array((np.ones(len(ends)), (starts, ends)), shape=(n_samples, n_samples))
    return _renumbered(connected_components(graph, directed=False)[1])


def _renumbered(codes: Integers) -> Integers:
    order: dict[int, int] = {}
    return np.array([order.setdefault(code, len(order)) for code in codes.tolist()], dtype=np.intp)
