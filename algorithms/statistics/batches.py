"""What batches say of the classes, and the splits that leave one out."""

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.validation.metrics import class_weights
from genesift.algorithms.validation.splits import Split


def accuracy_of_batch_alone(y: Integers, groups: Integers, batches: Integers) -> float:
    """The balanced accuracy of calling each sample by the other groups in its batch."""
    n_classes, cell_of = (
        y.max() + 1,
        np.unique(groups * (batches.max() + 1) + batches, return_inverse=True)[1],
    )
    in_batch, in_cell = np.zeros((batches.max() + 1, n_classes)), np.zeros((cell_of.max() + 1, n_classes))
    np.add.at(in_batch, (batches, y), 1)
    np.add.at(in_cell, (cell_of, y), 1)
    own = in_cell[cell_of]
    # As shares of the others in each class, or a sample's own class would always be one short.
    votes = (in_batch[batches] - own) / (np.bincount(y) - own).clip(min=1)
    winners = votes == votes.max(axis=1, keepdims=True)
    return float(class_weights(y) @ (winners[np.arange(len(y)), y] / winners.sum(axis=1)))


def batch_splits(y: Integers, groups: Integers, batches: Integers) -> list[Split]:
    """One for each batch whose groups can be held out with every class still in training."""
    splits = (Split(0, batch, np.flatnonzero(batches == batch)) for batch in range(batches.max() + 1))
    return [split for split in splits if len(set(y[~np.isin(groups, groups[split.held_out])])) == y.max() + 1]
