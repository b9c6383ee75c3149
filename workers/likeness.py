"""What the values alone say of which samples come from one subject."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from genesift.algorithms.arrays import Flags, Floats, Integers, Singles, sampled_positions, standardized
from genesift.formats.copies import at_one_depth
from genesift.schemas.datasets import Scale

_FEWEST_GENES = 5
_MOST_GENES = 4000
# Past a few thousand samples, fewer genes are compared, so that all pairs take seconds.
_MOST_PRODUCTS, _GENES_AT_LEAST = 2e10, 300
# In standard deviations, so that one wild value makes no likeness.
_WILD = 3
# This share of the principal components, and at most this many, is levelled.
_LEVELLED_SHARE, _MOST_LEVELLED = 0.15, 25

# A larger set is more often a subtype than a subject.
_LARGEST_SET = 4
_NEIGHBOURHOOD = 8
_FEWEST_SAMPLES_FOR_SETS, _FEWEST_GENES_FOR_SETS = 8, 20
_ROWS_AT_ONCE = 1000
# One pair proves little, and many pairs prove a design. Sets are taken from the lowest isolation that at
# least this share of the samples reaches.
_SHARE_BY_ISOLATION = {1.0: 0.5, 2.0: 0.25, 4.0: 0.12}
_FEWEST_SETS = 4
_LONE_PAIR_ISOLATION = 8.0
# As a share of the usual squared distance to a nearest neighbour.
_LONE_PAIR_NEARNESS = 0.6
# Where most samples plainly have relatives, the others are likely to have some too.
_FAINT_ISOLATION = 0.25

# Technical replicates are tighter than any subtype, so their sets may be larger. These are cosine distances.
_REPLICATE_DISTANCE, _MOST_USUAL_DISTANCE, _GAP = 0.08, 0.4, 0.2
_LEEWAY = 1.5
_LARGEST_TIGHT_SET, _FEWEST_REPLICATE_SETS = 12, 8

_MOST_PAIRS = 100
# A sample must be more like its partner than like this share of the others, on average.
_LEAST_PERCENTILE = 0.75
_LEAST_Z = 3.5


def genes_to_compare(n_samples: int, n_genes: int) -> Integers:
    """Return the positions of the genes on which so many samples are compared."""
    affordable = max(_GENES_AT_LEAST, int(_MOST_PRODUCTS / n_samples**2))
    return sampled_positions(n_genes, min(_MOST_GENES, affordable))


def profiles_of(values: Floats, scale: Scale) -> Singles | None:
    """Return each sample's standardised values, free of its depth. None if they are too few to compare."""
    if scale == "categorical" or values.shape[1] < _FEWEST_GENES:
        return None
    gaps = np.isnan(values)
    levelled = at_one_depth(values, scale)
    if gaps.any():
        # A gap stands at its gene's mean, so that two samples are no more alike for sharing it.
        means = np.where(gaps, 0, levelled).sum(axis=0) / (~gaps).sum(axis=0).clip(min=1)
        levelled = np.where(gaps, means, levelled)
    varying = levelled[:, np.ptp(levelled, axis=0) > 0]
    if varying.shape[1] < _FEWEST_GENES:
        return None
    return standardized(varying).astype(np.float32)


def plain_directions_of(profiles: Singles) -> Singles:
    """Return unit vectors whose products are the samples' correlations."""
    tamed = profiles.clip(-_WILD, _WILD)
    centred = tamed - tamed.mean(axis=0)
    return np.asarray(normalize(centred - centred.mean(axis=1, keepdims=True)))


def directions_of(profiles: Singles) -> Singles:
    """Return unit vectors whose products say how alike two samples are, beyond what many samples share.

    Classes, subtypes and batches lie in the leading principal components, which are shrunk to one size.
    """
    centred = plain_directions_of(profiles)
    count = 1 + min(_MOST_LEVELLED, int(_LEVELLED_SHARE * min(centred.shape)))
    left, sizes, right = randomized_svd(centred, count, n_iter=4, random_state=0)
    return np.asarray(normalize(centred - (left * (sizes - sizes[-1])) @ right))


def are_alike(directions: Singles, sets: list[Integers], y: Integers, groups: Integers) -> bool:
    """Return whether samples are much more like the others of their set than like the rest of that class.

    Pairs that are in one group already are no evidence for the sets.
    """
    pairs = []
    for members in sets:
        unrelated = members[np.unique(groups[members], return_index=True)[1]]
        pairs += [(members, *pair) for pair in zip(unrelated[::2], unrelated[1::2], strict=False)]
    percentiles = []
    for position in sampled_positions(len(pairs), _MOST_PAIRS):
        members, sample, partner = pairs[position]
        is_other = (y == y[partner]) & ~np.isin(groups, groups[members])
        if is_other.any():
            likeness = directions @ directions[sample]
            percentiles.append(np.mean(likeness[is_other] < likeness[partner]))
    if not percentiles:
        return False
    # For strangers a percentile is uniform, with a variance of 1 / 12.
    z = (np.mean(percentiles) - 0.5) * np.sqrt(12 * len(percentiles))
    return bool(np.mean(percentiles) >= _LEAST_PERCENTILE and z >= _LEAST_Z)


def replicate_sets(profiles: Singles) -> list[Integers]:
    """Return the sets of samples that are nearly the same and far from all others, if there are many."""
    if len(profiles) < 2 * _FEWEST_REPLICATE_SETS or profiles.shape[1] < _FEWEST_GENES_FOR_SETS:
        return []
    sets = _tight_sets(plain_directions_of(profiles), _REPLICATE_DISTANCE)
    return sets if len(sets) >= _FEWEST_REPLICATE_SETS else []


def _as_tight_as(known: list[Integers], profiles: Singles) -> list[Integers]:
    """Once small sets have shown how near relatives are here, larger sets that are as near are relatives."""
    directions = plain_directions_of(profiles)
    usual = np.median([1 - directions[members[0]] @ directions[members[1]] for members in known])
    return _tight_sets(directions, _LEEWAY * float(usual)) if usual <= _MOST_USUAL_DISTANCE else []


def _tight_sets(directions: Singles, radius: float) -> list[Integers]:
    """The sets in which each sample has another within the radius, and around which there is a gap."""
    neighbours, distances = _nearest(directions, min(len(directions), _LARGEST_TIGHT_SET + 1))
    # Each sample names all that lie before the gap, and a set needs the vote of each of its members.
    votes: Counter[tuple[int, ...]] = Counter()
    for near, distance in zip(neighbours, distances, strict=True):
        members = near[distance < radius + _GAP]
        if distance[1] <= radius and len(members) < len(near):
            votes[tuple(sorted(members.tolist()))] += 1
    return [np.array(members) for members, count in votes.items() if count == len(members)]


class _Candidate(NamedTuple):
    members: Integers
    # The gap to the nearest outsider, over the spread of the outsiders that come next.
    isolation: float


def isolated_sets(profiles: Singles, directions: Singles, is_counted: Flags) -> list[Integers]:
    """Return the small sets of samples that stand apart from their own neighbourhood. No label is used.

    `is_counted` marks the samples among which relatives must be common for weaker ones to be believed.
    """
    n_samples, n_genes = directions.shape
    if n_samples < _FEWEST_SAMPLES_FOR_SETS or n_genes < _FEWEST_GENES_FOR_SETS:
        return []
    neighbours, distances = _nearest(directions, min(n_samples, _LARGEST_SET + _NEIGHBOURHOOD + 1))
    candidates = _mutual_neighbours(neighbours, distances, n_genes)
    for least, share in _SHARE_BY_ISOLATION.items():
        sets = [members for members, isolation in candidates if isolation >= least]
        is_covered = np.isin(np.arange(n_samples), np.concatenate([[], *sets]))
        n_counted = sum(is_counted[members].any() for members in sets)
        if n_counted < _FEWEST_SETS or is_covered[is_counted].mean() < share:
            continue
        larger = _as_tight_as(sets, profiles)
        if least == min(_SHARE_BY_ISOLATION):
            faint = [members for members, isolation in candidates if isolation >= _FAINT_ISOLATION]
            sets += [members for members in faint if not is_covered[members].any()]
        return sets + larger

    # The two samples of a rare subtype stand apart too, but are no nearer than neighbours usually are.
    to_nearest = np.square(profiles - profiles[neighbours[:, 1]]).sum(axis=1)
    is_close = to_nearest <= _LONE_PAIR_NEARNESS * np.median(to_nearest)
    return [
        members
        for members, isolation in candidates
        if len(members) == 2 and isolation >= _LONE_PAIR_ISOLATION and is_close[members[0]]
    ]


def _mutual_neighbours(neighbours: Integers, distances: Singles, n_genes: int) -> list[_Candidate]:
    """The sets whose members are all each other's nearest."""
    # Tied distances must not make a small gap look wide.
    least_spread = 0.3 / np.sqrt(n_genes)
    candidates = []
    for size in range(2, _LARGEST_SET + 1):
        sets, votes = np.unique(np.sort(neighbours[:, :size]), axis=0, return_counts=True)
        last = min(size + _NEIGHBOURHOOD, distances.shape[1] - 1)
        for members in sets[votes == size]:
            inside, outside, beyond = distances[members][:, [size - 1, size, last]].mean(axis=0)
            isolation = (outside - inside) / max(beyond - outside, least_spread)
            candidates.append(_Candidate(members, float(isolation)))
    return candidates


def _nearest(directions: Singles, count: int) -> tuple[Integers, Singles]:
    """Each sample's nearest samples, itself first, and their cosine distances."""
    neighbours = np.empty((len(directions), count), dtype=np.intp)
    distances = np.empty(neighbours.shape, dtype=np.float32)
    for start in range(0, len(directions), _ROWS_AT_ONCE):
        rows = np.arange(start, min(len(directions), start + _ROWS_AT_ONCE))
        to_all = 1 - directions[rows] @ directions.T
        to_all[rows - start, rows] = -1
        near = np.argpartition(to_all, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(to_all, near, axis=1).argsort(axis=1)
        neighbours[rows] = np.take_along_axis(near, order, axis=1)
        distances[rows] = np.take_along_axis(to_all, neighbours[rows], axis=1)
    return neighbours, distances
