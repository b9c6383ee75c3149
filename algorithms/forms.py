"""What fitting leaves behind: plain arrays, from which alone new samples are transformed and scored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from genesift.algorithms.arrays import Flags, Floats, Integers
from genesift.algorithms.asinh import scaled_asinh

Marks = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Form(ABC):
    @abstractmethod
    def apply(self, X: Floats) -> Floats:
        """One row out for each row in, whatever the other rows hold. A classifier gives a score per class."""

    @abstractmethod
    def narrowed(self, outputs: Integers) -> "tuple[list[Form], Integers]":
        """Forms that compute only these output columns, and the input columns that they take."""

    def stored(self) -> "Form":
        """The form as it can be kept, with no reference to the training data."""
        return self

    def carried(self, inputs: Marks) -> Marks | None:
        """Each output's mark, from the input that it stands for. None where outputs mix the inputs."""
        return inputs

    def categorical(self, inputs: Flags) -> Flags | None:
        """Which outputs are categories, given which inputs are."""
        return self.carried(inputs)


@dataclass(frozen=True, eq=False)
class Chain(Form):
    """Several forms as one. Narrowing takes it apart, so no model holds one."""

    links: Sequence[Form]

    def apply(self, X: Floats) -> Floats:
        for link in self.links:
            X = link.apply(X)
        return X

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        kept: list[Form] = []
        for link in reversed(self.links):
            replacements, outputs = link.narrowed(outputs)
            kept = replacements + kept
        return kept, outputs


def narrow(forms: Sequence[Form], n_classes: int) -> tuple[Chain, Integers]:
    """Forms that compute only what the classifier uses, and the input columns that they take."""
    kept, columns = Chain(forms).narrowed(np.arange(n_classes))
    return Chain(kept), columns


@dataclass(frozen=True, eq=False)
class ColumnPick(Form):
    columns: Integers

    def apply(self, X: Floats) -> Floats:
        is_all = len(self.columns) == X.shape[1] and (np.diff(self.columns) > 0).all()
        return X if is_all else X.take(self.columns, axis=1)

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        return [], self.columns[outputs]

    def carried(self, inputs: Marks) -> Marks:
        return inputs[self.columns]


@dataclass(frozen=True, eq=False)
class Indicators(Form):
    """Each output says whether a column holds a category. Where that is NaN, the column passes as it is."""

    columns: Integers
    categories: Floats

    def apply(self, X: Floats) -> Floats:
        values = X.take(self.columns, axis=1)
        return np.where(np.isnan(self.categories), values, values == self.categories)

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        inputs, columns = np.unique(self.columns[outputs], return_inverse=True)
        return [Indicators(columns, self.categories[outputs])], inputs

    def carried(self, inputs: Marks) -> Marks:
        return inputs[self.columns]


@dataclass(frozen=True, eq=False)
class PerGene(Form, ABC):
    """Every field holds one entry per column, and no column looks at another."""

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        kept = {field.name: getattr(self, field.name)[outputs] for field in fields(self)}
        return [replace(self, **kept)], outputs


@dataclass(frozen=True, eq=False)
class Fill(PerGene):
    values: Floats

    def apply(self, X: Floats) -> Floats:
        missing = np.isnan(X)
        return np.where(missing, self.values, X) if missing.any() else X


@dataclass(frozen=True, eq=False)
class Arcsinh(PerGene):
    cofactor: Floats

    def apply(self, X: Floats) -> Floats:
        return scaled_asinh(X, self.cofactor)


@dataclass(frozen=True, eq=False)
class Rescale(PerGene):
    origin: Floats
    unit: Floats

    def apply(self, X: Floats) -> Floats:
        shifted = X - self.origin
        return np.divide(shifted, self.unit, out=shifted)


@dataclass(frozen=True, eq=False)
class UnitInterval(Rescale):
    def apply(self, X: Floats) -> Floats:
        return super().apply(X).clip(0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Bins(PerGene):
    """The number of a column's edges that lie below a value. A missing value gets a bin after all others."""

    edges: Floats
    unchanged: Flags

    def apply(self, X: Floats) -> Floats:
        if self.unchanged.all():
            return X
        bins = np.where(np.isnan(X), self.edges.shape[1] + 1.0, 0.0)
        for edge in self.edges.T:
            bins += edge < X
        return np.where(self.unchanged, X, bins)

    def categorical(self, inputs: Flags) -> Flags:
        return np.ones_like(inputs)


@dataclass(frozen=True, eq=False)
class DepthDivision(Form):
    """Divide a sample by its sequencing depth: a weighted sum of its reference genes."""

    reference: Integers
    weights: Floats

    def apply(self, X: Floats) -> Floats:
        depth = X[:, self.reference] @ self.weights
        return X / np.where(depth > 0, depth, 1.0)[:, None]

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        inputs = np.union1d(outputs, self.reference)
        division = replace(self, reference=np.searchsorted(inputs, self.reference))
        return [division, ColumnPick(np.searchsorted(inputs, outputs))], inputs


@dataclass(frozen=True, eq=False)
class Projection(Form, ABC):
    """Makes new columns. `components` has a row for each, and a column for each input."""

    components: Floats

    @property
    def matrix(self) -> Any:
        return self.components

    def carried(self, inputs: Marks) -> None:
        return None


@dataclass(frozen=True, eq=False)
class BandedMap(Projection):
    """A linear map whose rows each weigh only a few inputs, which `columns` names."""

    columns: Integers
    n_inputs: int

    @property
    def matrix(self) -> Any:
        n_rows, width = self.columns.shape
        parts = self.components.ravel(), self.columns.ravel(), width * np.arange(n_rows + 1)
        return csr_array(parts, shape=(n_rows, self.n_inputs))

    def apply(self, X: Floats) -> Floats:
        return np.ascontiguousarray(X @ self.matrix.T)

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        inputs, columns = np.unique(self.columns[outputs], return_inverse=True)
        return [BandedMap(self.components[outputs], columns, len(inputs))], inputs


@dataclass(frozen=True, eq=False)
class AffineMap(Projection):
    offset: Floats

    def apply(self, X: Floats) -> Floats:
        return X @ self.components.T + self.offset

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        inputs = np.flatnonzero(self.components[outputs].any(axis=0))
        return [AffineMap(self.components[np.ix_(outputs, inputs)], self.offset[outputs])], inputs


@dataclass(frozen=True, eq=False)
class NonNegativeProjection(Projection):
    """Each sample's non-negative least-squares weights on the components."""

    def apply(self, X: Floats) -> Floats:
        # The QR factors shrink each sample's problem to one equation per component.
        basis, triangle = np.linalg.qr(self.components.T)
        limit = 100 * len(self.components)
        return np.array([nnls(triangle, target, maxiter=limit)[0] for target in X @ basis])

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        return [self, ColumnPick(outputs)], np.arange(self.components.shape[1])


@dataclass(frozen=True, eq=False)
class Comparison(Form, ABC):
    """Scores a sample by comparing it, on every input, with stored vectors."""

    vectors: Floats

    def narrowed(self, outputs: Integers) -> tuple[list[Form], Integers]:
        return [self], np.arange(self.vectors.shape[1])


@dataclass(frozen=True, eq=False)
class KernelMachine(Comparison):
    """One machine per pair of classes, positive for the pair's first class. Margins break tied votes."""

    weights: Floats
    intercepts: Floats
    n_classes: int
    kernel: str
    gamma: float
    degree: int

    def apply(self, X: Floats) -> Floats:
        similarity = kernel_matrix(X, self.vectors, self.kernel, self.gamma, self.degree)
        margins = similarity @ self.weights + self.intercepts
        if self.n_classes == 2:
            return np.hstack([margins, -margins])
        first, second = np.eye(self.n_classes)[np.array(list(combinations(range(self.n_classes), 2))).T]
        votes = (margins > 0) @ first + (margins <= 0) @ second
        lead = margins @ (first - second)
        return np.asarray(votes + lead / (3 * (np.abs(lead) + 1)))


def kernel_matrix(A: Floats, B: Floats, kernel: str, gamma: float, degree: int) -> Floats:
    products = A @ B.T
    if kernel == "linear":
        return products
    if kernel == "polynomial":
        return (gamma * products + 1.0) ** degree
    squared_distances = (A * A).sum(axis=1)[:, None] + (B * B).sum(axis=1) - 2 * products
    return np.asarray(np.exp(-gamma * squared_distances.clip(min=0)))


@dataclass(frozen=True, eq=False)
class Neighbors(Comparison):
    """Each class's share of the nearest vectors' ballots, which have one column per class."""

    ballots: Floats
    count: int
    # Whether a ballot counts by how much nearer it is than the first vector that has no vote.
    graded: bool

    def apply(self, X: Floats) -> Floats:
        # Rounded, so that equal distances are equal whatever order their terms were added in.
        distances = cdist(X, self.vectors).astype(np.float32).astype(np.float64)
        # All that tie with the last neighbour vote too, or the order of the samples would decide.
        is_near = distances <= np.partition(distances, self.count - 1, axis=1)[:, self.count - 1, None]
        beyond = np.where(is_near, np.inf, distances).min(axis=1, keepdims=True)
        leads = np.where(np.isfinite(beyond) & self.graded, beyond - distances, 1.0)
        votes = (is_near * leads) @ self.ballots
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class RadialNetwork(Comparison):
    """Weighted Gaussian bumps, one around each vector."""

    widths: Floats
    weights: Floats
    offset: Floats

    def activations(self, X: Floats) -> Floats:
        return np.asarray(np.exp(-cdist(X, self.vectors, "sqeuclidean") / (2 * self.widths**2)))

    def apply(self, X: Floats) -> Floats:
        return self.activations(X) @ self.weights + self.offset


@dataclass(frozen=True, eq=False)
class DenseNetwork(Comparison):
    """One hidden layer of tanh units, each with a vector of input weights."""

    thresholds: Floats
    weights: Floats
    offset: Floats

    def apply(self, X: Floats) -> Floats:
        return np.asarray(np.tanh(X @ self.vectors.T + self.thresholds) @ self.weights + self.offset)


# Stored models name their forms by these keys.
FORMS: dict[str, type[Form]] = {
    form.__name__: form
    for form in (
        ColumnPick,
        Indicators,
        Bins,
        BandedMap,
        Fill,
        Arcsinh,
        Rescale,
        UnitInterval,
        DepthDivision,
        AffineMap,
        NonNegativeProjection,
        KernelMachine,
        Neighbors,
        RadialNetwork,
        DenseNetwork,
    )
}
