import numpy as np
import pytest
from scipy.stats import norm, pearsonr, permutation_test
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from genesift.algorithms.statistics.confounding import ConfounderScreen, Factor
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.intervals import FROZEN


def examined(y, levels, leads, groups=None):
    groups = np.arange(len(y)) if groups is None else groups
    screen = ConfounderScreen([Factor("lot", levels, False)], y, groups, FROZEN)
    held_out = HeldOut(np.column_stack([-leads, leads])[None], np.ones((1, len(y)), dtype=bool))
    return screen.confounders(held_out)[0]


def test_with_one_mixed_level_the_figures_are_that_levels_own():
    y, levels = np.repeat([0, 0, 1], [30, 8, 22]), np.repeat([0, 1], 30)
    leads = np.random.default_rng(0).normal(size=60) + y - 0.5
    found, own = examined(y, levels, leads), levels == 1
    # Mantel's statistic for one stratum is the correlation times the root of n - 1.
    z = pearsonr(leads[own], y[own]).statistic * np.sqrt(29)
    assert found.auc_within == pytest.approx(roc_auc_score(y[own], leads[own]))
    assert found.p_value == pytest.approx(norm.sf(z))
    assert found.balanced_accuracy_within.value == pytest.approx(
        balanced_accuracy_score(y[own], leads[own] > 0)
    )


def test_over_several_levels_the_p_value_is_that_of_permuting_within_them():
    rng = np.random.default_rng(1)
    y, levels = np.repeat([0, 1, 0, 1], [30, 8, 5, 17]), np.repeat([0, 1], [38, 22])
    leads = rng.normal(size=60) + 0.4 * y + 3 * levels
    null = observed = 0
    for own in (levels == 0, levels == 1):
        test = permutation_test(
            [y[own]], lambda labels, axis, own=own: labels @ leads[own], permutation_type="pairings", rng=rng
        )
        null, observed = null + test.null_distribution, observed + test.statistic
    assert examined(y, levels, leads).p_value == pytest.approx(np.mean(null >= observed), abs=0.015)


def test_scores_that_only_read_the_column_are_at_chance_within_it_and_replicates_add_nothing():
    y, levels = np.repeat([0, 1, 0, 1], [26, 4, 4, 26]), np.repeat([0, 1], 30)
    leads = 10 * (levels - 0.5) + np.random.default_rng(0).normal(size=60)
    found = examined(y, levels, leads)
    assert (found.balanced_accuracy_within.value, found.is_ruled_out) == (pytest.approx(0.5), False)
    tripled = examined(*(np.tile(each, 3) for each in (y, levels, leads, np.arange(60))))
    assert tripled.p_value == pytest.approx(found.p_value)
