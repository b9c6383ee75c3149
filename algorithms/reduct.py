"""Say in names what a fitted pipeline found: its genes, or its components with their top genes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from genesift.algorithms.arrays import Integers, largest
from genesift.algorithms.base import Extractor, Method, Names
from genesift.algorithms.forms import ColumnPick, DepthDivision, Indicators, narrow
from genesift.algorithms.pipeline import FittedStep
from genesift.algorithms.preparation.given_genes import GivenGenes
from genesift.schemas.panels import Component, Loading, Reduct

TOP_GENES = 10


@dataclass(frozen=True)
class _Columns:
    """A step's input. The columns of a feature's categories all bear its name."""

    names: NDArray[Any]
    # Once the columns are components: a row of weights for each, dense or sparse, on these genes.
    weights: Any = None
    genes: NDArray[Any] | None = None

    def component(self, column: int) -> Component:
        assert self.genes is not None
        row = (self.weights[[column]].toarray() if issparse(self.weights) else self.weights[[column]])[0]
        top: dict[str, float] = {}
        for gene in largest(np.abs(row), int(np.count_nonzero(row))):
            top.setdefault(self.genes[gene], row[gene])
            if len(top) == TOP_GENES:
                break
        return Component(
            name=self.names[column],
            top_genes=[Loading(gene=gene, weight=weight) for gene, weight in top.items()],
        )


def describe_reduct(methods: Sequence[Method], genes: Sequence[str], n_classes: int) -> Reduct:
    inputs = list(_inputs(methods, genes))
    _, used = narrow([methods[-1].form_], n_classes)
    _, needed = narrow([method.form_ for method in methods], n_classes)
    reference = [
        gene
        for method, columns in zip(methods, inputs, strict=True)
        if isinstance(method.form_, DepthDivision) and len(needed)
        for gene in columns.names[method.form_.reference]
    ]
    has_components = inputs[-1].genes is not None
    reference_only = set(reference)
    return Reduct(
        selected=list(dict.fromkeys(inputs[-1].names[used])),
        components=[inputs[-1].component(column) for column in used] if has_components else [],
        component_genes=[genes[column] for column in needed if genes[column] not in reference_only]
        if has_components
        else [],
        reference_genes=reference,
        genes_needed=len(needed),
    )


def chosen_genes(methods: Sequence[Method], n_genes: int, n_classes: int) -> Integers | None:
    """The columns of the data that a pipeline chose to classify on. None for components, or no choice."""
    is_choosing = any(method.kind != "prepare" and hasattr(method, "selected_") for method in methods)
    columns = np.arange(n_genes)
    for method in methods:
        if isinstance(method, Extractor):
            return None
        if isinstance(method.form_, ColumnPick | Indicators):
            columns = columns[method.form_.columns]
    used = columns[narrow([methods[-1].form_], n_classes)[1]]
    is_given = any(isinstance(method, GivenGenes) for method in methods)
    return np.array(list(dict.fromkeys(used)), dtype=np.intp) if is_choosing or is_given else None


def step_details(
    steps: Sequence[FittedStep], genes: Sequence[str], classes: Sequence[str]
) -> dict[str, dict[str, Any]]:
    inputs = _inputs([step.method for step in steps], genes)
    found = (
        (step.name, step.method.details(Names(columns.names.tolist(), classes)))
        for step, columns in zip(steps, inputs, strict=True)
    )
    return {name: details for name, details in found if details}


def _inputs(methods: Sequence[Method], genes: Sequence[str]) -> Iterator[_Columns]:
    columns = _Columns(np.array(genes, dtype=object))
    for method in methods:
        yield columns
        form = method.form_
        if isinstance(form, ColumnPick | Indicators):
            weights = None if columns.weights is None else columns.weights[form.columns]
            columns = replace(columns, names=columns.names[form.columns], weights=weights)
        elif isinstance(method, Extractor):
            weights = method.gene_weights()
            names = np.array(
                [f"{method.component_prefix}{i + 1}" for i in range(weights.shape[0])], dtype=object
            )
            if columns.genes is None:
                columns = _Columns(names, weights, columns.names)
            else:
                columns = _Columns(names, weights @ columns.weights, columns.genes)
