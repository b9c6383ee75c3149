"""Salted hashes by which a model knows its training samples again, without holding their ids or values."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from math import ceil, log2
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from genesift.algorithms.arrays import Flags, Floats, Integers, Singles, sampled_positions

_MOST_GENES = 50
_HASH_BYTES = 6
# A new sample passes for a training sample about once in 2 to this power.
_SAFETY_BITS = 20
_LONGEST_RUN = 100
# The file may have been saved again with fewer digits.
_DECIMALS = range(5)
_SIGNIFICANT_DIGITS = range(2, 7)


class Fingerprints(BaseModel):
    """A hash of each training sample's values in the model's genes.

    A small panel, or a table of words, gives many samples the same values. Each hash then covers a run of
    samples in order of id, long enough that other samples will not match it by chance.
    """

    salt: str = Field(pattern="^[0-9a-f]{32}$")
    run_length: int = Field(ge=1, le=_LONGEST_RUN)
    # In base 64, and sorted, so that their order says nothing.
    hashes: str = Field(pattern="^[A-Za-z0-9+/]*$")

    @classmethod
    def of(cls, values: Floats, groups: Integers) -> Self:
        """From the training samples in order of id, with a column for each of the model's genes."""
        values = _hashed_columns(values)
        unrelated = np.unique(groups, return_index=True)[1]
        exact = _comparable(values)
        run_length = _run_length(exact[unrelated])
        # From the data, so that a job gives the same file every time.
        salt = hashlib.sha256(exact.tobytes()).hexdigest()[:32]
        hashes = set(_hashes(exact, salt, run_length))
        for steps in _steps_of_rounding(values):
            roundings = [_comparable(rounded) for rounded in _roundings(values, steps)]
            is_changed = not np.array_equal(roundings[0], exact)
            if is_changed and _run_length(roundings[0][unrelated]) == run_length:
                for rounded in roundings:
                    hashes.update(_hashes(rounded, salt, run_length))
        return cls(salt=salt, run_length=run_length, hashes="".join(sorted(hashes)))

    def recognise(self, ids: Sequence[str], values: Floats) -> Flags:
        """Return whether the model was trained on each sample, from a column for each of its genes."""
        width = _HASH_BYTES * 4 // 3
        known = {self.hashes[start : start + width] for start in range(0, len(self.hashes), width)}
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__), dtype=np.intp)
        rows = _comparable(_hashed_columns(values))[order]
        is_known = np.zeros(len(ids), dtype=bool)
        for start, found in enumerate(_hashes(rows, self.salt, self.run_length)):
            if found in known:
                is_known[order[start : start + self.run_length]] = True
        return is_known


def _hashed_columns(values: Floats) -> Floats:
    return values[:, sampled_positions(values.shape[1], _MOST_GENES)]


def _comparable(values: Floats) -> Singles:
    """In single precision, which hides how a file was parsed, and with one form of zero and of a gap."""
    with np.errstate(over="ignore"):
        return np.where(np.isnan(values), np.inf, values + 0.0).astype(np.float32)


def _steps_of_rounding(values: Floats) -> Iterator[Floats]:
    """For each way to save the values with fewer digits, each value's steps in one unit."""
    for decimals in _DECIMALS:
        yield np.full(values.shape, 10.0**decimals)
    exponents = np.floor(np.log10(np.abs(values).clip(min=1e-30)))
    for digits in _SIGNIFICANT_DIGITS:
        yield 10 ** (digits - 1 - exponents)


def _roundings(values: Floats, steps: Floats) -> list[Floats]:
    """Programs differ on a value that ends in 5: printf goes by its bits, NumPy to even, and Excel up."""
    # Neither factor is a fraction, which binary numbers would hold inexactly.
    up, down = steps.clip(min=1), np.rint(1 / steps).clip(min=1)
    scaled = values * up / down
    by_bits = np.rint(values.astype(np.longdouble) * up / down).astype(np.float64)
    return [whole * down / up for whole in (by_bits, np.rint(scaled), np.rint(scaled * (1 + 1e-12)))]


def distinguishing_bits(values: Floats | Singles) -> float:
    """Return b such that two unrelated samples have equal values about once in 2 to the power b.

    `values` has a row for each of some unrelated samples.
    """
    bits = sum(_collision_bits(np.unique(column, return_counts=True)[1]) for column in values.T)
    row_counts = np.unique(values, axis=0, return_counts=True)[1]
    return min(bits, _collision_bits(row_counts)) if row_counts.max() > 1 else bits


def _run_length(values: Singles) -> int:
    """How many samples a hash must cover."""
    needed = log2(len(values)) + _SAFETY_BITS
    return min(_LONGEST_RUN, ceil(needed / max(distinguishing_bits(values), 1e-9)))


def _collision_bits(counts: Integers) -> float:
    """The negative logarithm of the share of pairs that are equal, taken as at least one pair."""
    pairs = counts.sum() * (counts.sum() - 1)
    equal_pairs = (counts * (counts - 1)).sum()
    return log2(max(pairs, 2) / max(equal_pairs, 2))


def _hashes(rows: Singles, salt: str, run_length: int) -> Iterator[str]:
    key = bytes.fromhex(salt)
    for start in range(len(rows) - run_length + 1):
        digest = hashlib.blake2b(rows[start : start + run_length].tobytes(), digest_size=_HASH_BYTES, key=key)
        yield base64.b64encode(digest.digest()).decode()
