"""A data set: values by sample and feature, with what is known of each. It never changes."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from genesift.schemas.datasets import Scale

Values = NDArray[np.float64]


class Samples(BaseModel):
    ids: list[str]
    # Text as it was typed, one entry per sample.
    columns: dict[str, list[str]]
    label_column: str | None = None
    # Positions of samples that are one array under several names.
    copies: list[list[int]] = []
    # Positions of samples whose values are all missing.
    empty: list[int] = []

    def table(self, rows: Sequence[int], without: Container[str | None] = ()) -> "Samples":
        """Return the ids and columns of some rows, less the columns in `without`."""
        columns = {name: cells for name, cells in self.columns.items() if name not in without}
        return Samples.model_construct(
            ids=[self.ids[row] for row in rows],
            columns={name: [cells[row] for row in rows] for name, cells in columns.items()},
        )


class Features(BaseModel):
    ids: list[str]
    # One entry per feature. A stored data set has at most `symbol` and `description`.
    columns: dict[str, list[str]] = {}
    # By position, the categories of each feature that has them. Its values are positions in that list.
    categories: dict[int, list[str]] = {}
    # How often the file had each id that it repeated.
    copies: dict[str, int] = {}


@dataclass(frozen=True)
class Dataset:
    values: Values
    samples: Samples
    features: Features
    scale: Scale

    def values_of(self, rows: Sequence[int], features: Sequence[str]) -> Values:
        """Return the values of some rows, with a column for each named feature."""
        columns = _positions(features, self.features.ids)
        return self.values[np.ix_(np.array(rows, dtype=np.intp), np.array(columns, dtype=np.intp))]

    def cells(self, samples: Sequence[str], features: Sequence[str]) -> Iterator[list[float | str | None]]:
        """By id, as they were uploaded: numbers, words, and None for missing."""
        columns = _positions(features, self.features.ids)
        words = {
            place: self.features.categories[column]
            for place, column in enumerate(columns)
            if column in self.features.categories
        }
        for position in _positions(samples, self.samples.ids):
            row = self.values[position, columns].tolist()
            yield [
                words[place][int(value)] if place in words else None if isnan(value) else value
                for place, value in enumerate(row)
            ]


def _positions(names: Sequence[str], ids: Sequence[str]) -> list[int]:
    position_of = {name: position for position, name in enumerate(ids)}
    return [position_of[name] for name in names]
