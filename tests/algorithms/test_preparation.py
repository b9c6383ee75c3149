import numpy as np

from genesift.algorithms import METHODS
from genesift.algorithms.asinh import scaled_asinh
from tests.support.data import training


def test_log_is_a_logarithm_for_large_values_and_odd_around_zero():
    values = METHODS["log"](cofactor=2).fit_transform(np.array([[-5, 0, 5, 1e6, 1e7]]).T).ravel()
    np.testing.assert_allclose(values, [-values[2], 0, values[2], np.log(1e6), np.log(1e7)])


def test_log_does_not_depend_on_the_unit():
    X = np.random.default_rng(0).normal(100, 200, (10, 30))
    np.testing.assert_allclose(METHODS["log"]().fit_transform(X), METHODS["log"]().fit_transform(1000 * X))


def test_library_size_removes_depth_by_steady_genes():
    rng = np.random.default_rng(0)
    depth = rng.uniform(0.2, 5, (30, 1))
    levels = np.full((30, 400), 2000.0)
    levels[:, :20] *= 20 * np.exp(rng.normal(size=(30, 20)))
    counts = rng.poisson(depth * levels)
    step = METHODS["library_size"]().fit(counts)
    steady = step.transform(counts)[:, 20:]
    assert step.form_.reference.min() >= 20
    assert (steady.std(axis=0) / steady.mean(axis=0)).max() < 0.05
    np.testing.assert_allclose(step.transform(counts / 10), step.transform(counts))


def test_our_asinh_is_numpys_at_every_magnitude_and_keeps_gaps():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.choice([-1, 1], 9999) * 10 ** rng.uniform(-290, 290, 9999), rng.normal(size=9999)])
    X[0, :2] = 0, np.nan
    np.testing.assert_allclose(scaled_asinh(X.T, np.array([1, 0.5])), np.arcsinh(X.T / [1, 0.5]), rtol=2e-15)


def test_impute_gives_the_median_where_the_classes_alternate():
    X = np.random.default_rng(0).normal(size=(100, 4)) + 10 * (np.arange(100) % 2)[:, None]
    X[7, 3] = np.nan
    medians, gaps = np.nanmedian(X, axis=0), np.full((1, 4), np.nan)
    in_a_job = METHODS["impute"]().learn(training(X, np.arange(100) % 2))
    np.testing.assert_allclose(in_a_job.apply(gaps)[0], medians)
    step = METHODS["impute"]().fit(X)
    X[:] = 0
    np.testing.assert_allclose(step.transform(gaps)[0], medians)


def test_reference_genes_are_sought_in_every_class_where_the_classes_alternate():
    counts = np.random.default_rng(0).poisson(500, (200, 400)).astype(float)
    counts[::2, :40] *= 20
    counts[1::2, :40] = 0
    assert METHODS["library_size"]().fit(counts).form_.reference.min() >= 40
