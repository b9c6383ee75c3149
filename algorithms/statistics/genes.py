"""Each gene of a panel by itself: its direction, effect and significance, and what could replace it."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control

from genesift.algorithms.arrays import Floats, Integers, largest, standardized
from genesift.algorithms.base import Training
from genesift.algorithms.moments import Moments
from genesift.algorithms.selection.anova import Anova, variance_shares
from genesift.schemas.panels import PanelGene, Substitute

MOST_DESCRIBED = 200
_MOST_WITH_VALUES, _MOST_SUBSTITUTES = 50, 5
_LEAST_CORRELATION = 0.7
# Of the variance between the classes that the gene itself has.
_LEAST_SHARE = 0.8
# For a gene with no spread inside the classes.
_LARGEST_EFFECT = 1000


def describe_genes(
    data: Training, panel: Integers, genes: Sequence[str], classes: Sequence[str]
) -> list[PanelGene]:
    """From values that are compressed but not yet reduced. Features of categories are passed over."""
    is_measured = ~data.is_categorical & np.isfinite(data.X).all(axis=0)
    values, data = data.X, _one_per_group_and_class(data.with_values(np.where(is_measured, data.X, 0.0)))
    test = Anova()
    test.learn(data)
    adjusted, shares, Z = false_discovery_control(test.pvalues_), variance_shares(data), standardized(data.X)
    moments, described = Moments.of(Z, data.y), []
    for gene in panel[is_measured[panel]]:
        means, correlations = moments.means[:, gene], Z[:, gene] @ Z / len(Z)
        closeness = np.abs(correlations) * (shares >= _LEAST_SHARE * shares[gene])
        closeness[panel] = 0
        highest, lowest = int(means.argmax()), int(means.argmin())
        described.append(
            PanelGene(
                gene=genes[gene],
                highest_in=classes[highest],
                lowest_in=classes[lowest],
                effect_size=_hedges_g(Z[data.y == highest, gene], Z[data.y == lowest, gene]),
                adjusted_p_value=adjusted[gene],
                values=values[:, gene].round(4).tolist() if len(panel) <= _MOST_WITH_VALUES else [],
                substitutes=[
                    Substitute(gene=genes[other], correlation=correlations[other])
                    for other in largest(closeness, _MOST_SUBSTITUTES)
                    if closeness[other] >= _LEAST_CORRELATION
                ],
            )
        )
    return described


def _hedges_g(high: Floats, low: Floats) -> float:
    """The difference of two classes' means, in their own pooled standard deviation, corrected for bias."""
    freedom = max(1, len(high) + len(low) - 2)
    variance = (len(high) * high.var() + len(low) * low.var()) / freedom
    deviation = max(np.sqrt(variance), 1 / _LARGEST_EFFECT)
    correction = 1 - 3 / (4 * freedom - 1)
    return float(correction * (high.mean() - low.mean()) / deviation)


def _one_per_group_and_class(data: Training) -> Training:
    """Replicates are averaged, since they are no further evidence."""
    cells, cell_of, sizes = np.unique(
        data.groups * data.n_classes + data.y, return_inverse=True, return_counts=True
    )
    averaging = csr_array((1 / sizes[cell_of], (cell_of, np.arange(len(cell_of)))))
    return Training(averaging @ data.X, cells % data.n_classes, np.arange(len(cells)))
