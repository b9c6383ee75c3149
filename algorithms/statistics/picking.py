"""What the best of several pipelines is worth, given that it was picked for looking best."""

from collections.abc import Sequence

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.validation.metrics import Outcomes, class_weights

_RESAMPLES = 1000


def after_picking(
    y: Integers,
    groups: Integers,
    rivals: Sequence[Outcomes],
    rng: np.random.Generator,
    reported: Sequence[Outcomes] | None = None,
) -> Outcomes:
    """Bootstrap bias correction (Tsamardinos and others 2018), with the winner first among `rivals`.

    Each resample of the groups picks a pipeline, whose calls count only for the samples that it left out.
    `reported` are the same pipelines' outcomes at a threshold, to be corrected for the same picks.
    """
    reported = reported or rivals
    weights, group_of = class_weights(y), np.unique(groups, return_inverse=True)[1]
    credit = np.array([np.bincount(group_of, weights * each.hits(y).mean(axis=0)) for each in rivals])
    n_groups = credit.shape[1]
    uses = rng.multinomial(n_groups, np.full(n_groups, 1 / n_groups), _RESAMPLES)
    picks = np.eye(len(rivals))[(uses @ credit.T).round(12).argmax(axis=1)]
    shares = picks.T @ (uses == 0)
    shares /= shares.sum(axis=0).clip(min=1)
    if (shares * credit).sum() >= credit[0].sum():
        return reported[0]
    parts = list(zip(shares[:, group_of], reported, strict=True))
    return Outcomes(
        np.asarray(sum(share[:, None] * each.calls for share, each in parts)),
        np.asarray(sum(share * each.placements for share, each in parts)),
    )
