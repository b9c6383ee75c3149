from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway, norm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.multitest import multipletests

from genesift.algorithms.statistics import permutation
from genesift.algorithms.statistics.batches import accuracy_of_batch_alone, batch_splits
from genesift.algorithms.statistics.comparison import compare, holm
from genesift.algorithms.statistics.genes import describe_genes
from genesift.algorithms.statistics.picking import after_picking
from genesift.algorithms.statistics.stability import frequencies, stability
from genesift.algorithms.statistics.verdict import Evidence, verdict
from genesift.algorithms.validation.metrics import Outcomes
from genesift.algorithms.validation.procedure import Entry, Procedure
from genesift.algorithms.validation.splits import Split
from genesift.algorithms.validation.threshold import Demand
from genesift.schemas.evidence import Confounder
from genesift.schemas.metrics import Estimate
from genesift.schemas.panels import Reduct
from tests.support.data import expression, training
from tests.support.pipelines import quick_steps


@given(seed=st.integers(0, 999))
def test_a_shuffle_keeps_what_the_design_fixes(seed):
    rng = np.random.default_rng(seed)
    groups = np.unique(rng.integers(12, size=24), return_inverse=True)[1]
    y, batches = rng.integers(2, size=24), groups % 3
    moved = permutation.shuffled(y, groups, batches, rng)

    def makeups(labels):
        """By batch: each mixed group's own labels, and how many groups have only one label."""
        found = [tuple(sorted(labels[groups == group])) for group in range(groups.max() + 1)]
        return Counter(
            (group % 3, (group, each) if len(set(each)) > 1 else each[0]) for group, each in enumerate(found)
        )

    assert makeups(moved) == makeups(y)


@pytest.mark.parametrize(
    ("y", "groups", "count"),
    [([0, 1] * 3, [0, 0, 1, 1, 2, 2], 8), ([0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 3, 3], 6)],
)
def test_every_allowed_shuffle_is_as_likely(y, groups, count):
    rng = np.random.default_rng(0)
    seen = Counter(
        tuple(permutation.shuffled(np.array(y), np.array(groups), np.zeros(6, int), rng))
        for _ in range(300 * count)
    )
    assert len(seen) == count
    assert all(240 < times < 360 for times in seen.values())


def sequential(observed, rng):
    null = []
    while not null or not permutation.is_clear(observed, null, 200):
        null += rng.random(permutation.next_total(len(null), 200) - len(null)).tolist()
    return permutation.p_value(observed, null), len(null)


def test_stopping_early_keeps_the_level_and_saves_shuffles():
    rng = np.random.default_rng(0)
    p_values, tried = np.transpose([sequential(observed, rng) for observed in np.linspace(0, 1, 2000)])
    assert np.mean(p_values <= 0.05) == pytest.approx(0.05, abs=0.005)
    assert tried.mean() < 50
    assert sequential(2, rng) == (1 / 101, 100)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_its_definition(p_values):
    ordered = np.sort(p_values)
    expected = [
        min(1, max(p * (len(ordered) - rank) for rank, p in enumerate(ordered) if p <= own))
        for own in p_values
    ]
    np.testing.assert_allclose(holm(np.array(p_values)), expected)


def test_a_comparison_is_mcnemars_with_a_wider_variance_and_copies_add_nothing():
    y, hits = np.arange(60) % 2, {"a": np.arange(60)[None] >= 3, "b": (np.arange(60)[None] < 40)}
    hits = {name: each.astype(float) for name, each in hits.items()}
    [once] = compare(y, np.arange(60), hits)
    [tripled] = compare(
        np.tile(y, 3), np.tile(np.arange(60), 3), {name: np.tile(each, (5, 3)) for name, each in hits.items()}
    )
    statistic = mcnemar([[37, 20], [3, 0]], exact=False, correction=False).statistic
    assert once.p_value == pytest.approx(2 * norm.sf(np.sqrt(statistic / 1.4))) == tripled.p_value
    assert (once.difference, once.different) == (pytest.approx(17 / 60), True)


def test_picking_the_best_of_many_guessers_is_corrected_to_chance_and_a_clear_winner_keeps_its_figure():
    rng, y, picked, corrected = np.random.default_rng(0), np.arange(60) % 2, [], []
    for _ in range(40):
        rivals = sorted(
            (Outcomes.of(y, rng.random((1, 60, 2))) for _ in range(20)), key=lambda each: -each.hits(y).mean()
        )
        picked.append(rivals[0].hits(y).mean())
        corrected.append(after_picking(y, np.arange(60), rivals, rng).hits(y).mean())
    assert np.mean(picked) > 0.6
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.025)
    assert (
        after_picking(y, np.arange(60), [Outcomes.of(y, np.eye(2)[None, y]), *rivals], rng).hits(y).mean()
        == 1
    )


def test_nogueiras_index_of_equal_sizes_is_kunchevas():
    rng, genes = np.random.default_rng(0), list("abcdefghijkl")
    panels = [rng.choice(6, 4, replace=False) for _ in range(7)]
    overlaps = [len(set(one) & set(other)) for i, one in enumerate(panels) for other in panels[:i]]
    found = stability(frequencies(panels, 12), 7, genes)
    assert found.nogueira == pytest.approx((np.mean(overlaps) * 12 - 16) / (4 * 8))
    assert found.frequencies["a"] == np.mean([0 in panel for panel in panels])


def test_a_genes_figures_are_those_of_scipy_and_statsmodels_and_replicates_add_nothing():
    X, y = expression(effect=2)
    X = np.log(X)
    X[:, 20] = X[:, 3] + np.random.default_rng(0).normal(0, 0.05, len(y))
    genes = [f"g{gene}" for gene in range(60)]
    doubled = training(np.tile(X, (2, 1)), np.tile(y, 2), np.tile(np.arange(len(y)), 2))
    [gene] = describe_genes(doubled, np.array([3]), genes, "ab")
    high, low = X[y == 1, 3], X[y == 0, 3]
    effect = effectsize_smd(high.mean(), high.std(ddof=1), len(high), low.mean(), low.std(ddof=1), len(low))[
        0
    ]
    adjusted = multipletests(f_oneway(X[y == 0], X[y == 1]).pvalue, method="fdr_bh")[1]
    assert (gene.highest_in, gene.lowest_in, gene.substitutes[0].gene) == ("b", "a", "g20")
    assert (gene.effect_size, gene.adjusted_p_value) == pytest.approx((effect, adjusted[3]))


def test_an_effect_size_is_that_of_its_two_classes_whatever_the_spread_of_a_third():
    rng = np.random.default_rng(0)
    high, middle, low = rng.normal(6, 1, 20), rng.normal(3, 5, 200), rng.normal(0, 1, 15)
    data = training(np.concatenate([high, middle, low])[:, None], np.repeat([0, 1, 2], [20, 200, 15]))
    [gene] = describe_genes(data, np.array([0]), ["g"], "abc")
    expected, _ = effectsize_smd(high.mean(), high.std(ddof=1), 20, low.mean(), low.std(ddof=1), 15)
    assert (gene.highest_in, gene.lowest_in, gene.effect_size) == ("a", "c", pytest.approx(expected))


def test_batches_are_judged_without_a_samples_own_group():
    y, each = np.arange(12) // 6, np.arange(12)
    assert accuracy_of_batch_alone(y, each, each // 3) == pytest.approx(1)
    assert accuracy_of_batch_alone(y, each // 3, each // 3) == pytest.approx(0.5)
    assert [split.fold for split in batch_splits(y, each, np.maximum(each // 3, 1) - 1)] == [1, 2]


def test_a_batch_is_held_out_with_its_groups_other_samples():
    data = training(np.arange(6.0)[:, None], np.arange(6) % 2, np.array([0, 0, 1, 1, 2, 2]))
    assert Split(0, 0, np.array([0, 2])).training(data).X.ravel().tolist() == [4, 5]


def confounder(alone, is_technical, is_ruled_out=False):
    return Confounder(
        column="site", is_technical=is_technical, accuracy_alone=alone, is_ruled_out=is_ruled_out
    )


@pytest.mark.parametrize(
    ("low", "size", "p_value", "column", "code"),
    [
        (0.75, 60, 0.005, None, "better_than_chance"),
        (0.75, 60, None, None, "better_than_chance"),
        (0.45, 60, None, None, "not_shown_to_beat_chance"),
        (0.75, 60, 0.2, None, "not_shown_to_beat_chance"),
        (0.75, 6, 0.005, None, "too_few_samples"),
        (0.75, 60, 0.005, confounder(0.95, True), "confounded_with_batch"),
        (0.45, 60, 0.5, confounder(0.95, True), "confounded_with_batch"),
        (0.75, 60, 0.2, confounder(0.8, True), "confounded_with_batch"),
        (0.45, 60, 0.5, confounder(0.7, True), "not_shown_to_beat_chance"),
        (0.75, 60, 0.005, confounder(0.8, True, is_ruled_out=True), "better_than_chance"),
        (0.75, 60, 0.005, confounder(0.95, False), "possibly_confounded"),
        (0.45, 60, 0.5, confounder(0.95, False), "not_shown_to_beat_chance"),
    ],
)
def test_verdicts(low, size, p_value, column, code):
    evidence = Evidence(
        Estimate(value=0.86, low=low, high=0.93), size, 0.5, p_value, [column] if column else []
    )
    said = verdict(Reduct(selected=list("abcdefgh"), genes_needed=8), evidence, [])
    assert said.code == code
    if (code, p_value) == ("better_than_chance", 0.005):
        assert said.text == "8 genes; expect 86% (75 to 93) on new samples; better than chance, p < 0.01."


@pytest.mark.parametrize("label", [0, 1])
def test_a_threshold_gives_its_sensitivity_on_new_samples(label):
    X, y = expression(sizes=(1000, 1000), n_genes=20, effect=0.6, seed=99)
    procedure, plain, demanded = Procedure(quick_steps(["all-lda"])), [], []
    for seed in range(20):
        data = training(*expression(sizes=(30, 30), n_genes=20, effect=0.6, seed=seed))
        steps = procedure.fit(data, [seed])[Entry(0)]
        cutoff = procedure.cutoffs(Demand(label, 0.9), data, [seed])[Entry(0)].by_class
        scores = Split(0, 0, np.flatnonzero(y == label)).scores(steps, training(X, y))
        plain.append(np.mean(scores.argmax(axis=1) == label))
        demanded.append(np.mean((scores - cutoff).argmax(axis=1) == label))
    assert np.mean(plain) < 0.8 < 0.88 < np.mean(demanded) < 0.95
