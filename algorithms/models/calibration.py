"""Turn scores into probabilities whose highest is the class that the scores call."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from genesift.algorithms.arrays import Flags, Floats, Integers
from genesift.algorithms.validation.metrics import class_weights

# Of the factor times the typical score. Its least keeps the called class ahead even on noise.
_LOG_BOUNDS = (np.log(1e-3), np.log(1e3))


def sharpness(y: Integers, groups: Integers, scores: Floats, is_called: Flags | None = None) -> float:
    """The factor whose softmax best fits held-out scores, by repeat, sample and class. Classes weigh alike.

    The targets are Platt's, (n + 1) / (n + 2) in a class of n groups, so a few flawless samples prove little.
    """
    n_classes = scores.shape[2]
    sizes = np.bincount(np.unique(groups * n_classes + y) % n_classes, minlength=n_classes)
    doubt = 1 / (sizes[y, None] + 2)
    is_own = np.eye(n_classes, dtype=bool)[y]
    targets = np.where(is_own, 1 - doubt, doubt / (n_classes - 1)) * class_weights(y)[:, None]
    if is_called is not None and is_called.any():
        # A sample with no call gets no probability, and its wild scores would flatten all others.
        targets = np.broadcast_to(targets, scores.shape)[is_called][None]
        scores = scores[is_called][None]
    unit = float(np.sqrt(scores.var(axis=2).mean())) or 1.0

    def loss(log_factor: float) -> float:
        return float(-(targets * log_softmax(scores * (np.exp(log_factor) / unit), axis=2)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=_LOG_BOUNDS, method="bounded").x) / unit)
