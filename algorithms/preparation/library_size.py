import numpy as np

from genesift.algorithms.arrays import largest, sampled_positions
from genesift.algorithms.base import Preparer, Training
from genesift.algorithms.forms import DepthDivision
from genesift.algorithms.parameters import parameter

_WELL_EXPRESSED_SHARE = 0.1
_ROWS_FOR_CANDIDATES = 100


class LibrarySize(Preparer):
    """Remove sequencing depth by a few stable, well-expressed reference genes, which a panel can carry."""

    accepts_negative = False

    reference_genes: int = parameter(default=8, help="Number of reference genes.", ge=1, le=100_000)

    def _learn(self, data: Training) -> DepthDivision:
        n_genes = data.X.shape[1]
        count = self._capped("reference_genes", n_genes)
        pool = max(4 * count, int(_WELL_EXPRESSED_SHARE * n_genes))
        ordered = np.sort(data.X[sampled_positions(len(data.X), _ROWS_FOR_CANDIDATES)], axis=0)
        candidates = largest(ordered[len(ordered) // 10], pool)
        counts = data.X.take(candidates, axis=1)
        log_ratios = np.log(counts + 0.5)
        log_ratios -= log_ratios.mean(axis=0)
        log_depth = np.median(log_ratios, axis=1, keepdims=True)
        # A gene that is never seen looks steady, but says nothing of depth.
        wobble = np.where(counts.any(axis=0), (log_ratios - log_depth).std(axis=0), np.inf)
        steadiest = largest(-wobble, count)
        levels = (counts[:, steadiest] / np.exp(log_depth)).mean(axis=0)
        weights = np.divide(1 / count, levels, out=np.zeros(count), where=levels > 0)
        return DepthDivision(candidates[steadiest], weights)
