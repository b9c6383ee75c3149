"""Small data sets of our own, and the way to the real ones."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genesift.algorithms.base import Training

ROOT = Path(__file__).parents[2]


def expression(sizes=(14, 10), n_genes=60, effect=2.0, seed=0):
    """Raw intensities in which class k is raised in genes 3k to 3k + 2."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    logs = rng.normal(size=(len(y), n_genes))
    for label in range(len(sizes)):
        logs[y == label, 3 * label : 3 * label + 3] += effect
    return np.round(300 * np.exp(logs / 2), 3), y


def counts(sizes=(30, 30), n_genes=300, seed=0):
    """Negative binomial reads at uneven depths. Class k has four times more of genes 3k to 3k + 2."""
    levels, rng = np.random.default_rng(0).lognormal(5, 1.5, n_genes), np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    means = np.outer(rng.lognormal(0, 0.5, len(y)), levels)
    for label in range(len(sizes)):
        means[y == label, 3 * label : 3 * label + 3] *= 4
    return rng.poisson(means * rng.gamma(8, 1 / 8, means.shape)).astype(float), y


def values_of(X):
    """New samples as a model takes them."""
    return frame(X, np.zeros(len(X), dtype=int)).set_index("sample").drop(columns="class")


def training(X, y, groups=None):
    return Training(X, y, np.arange(len(y)) if groups is None else groups)


def frame(X, y):
    """As users upload it: sample, class, then the genes."""
    table = pd.DataFrame(X, columns=[f"g{gene:03}" for gene in range(X.shape[1])])
    table.insert(0, "class", [f"c{label}" for label in y])
    table.insert(0, "sample", [f"s{sample:03}" for sample in range(len(y))])
    return table


def expression_frame(*arguments, **options):
    return frame(*expression(*arguments, **options))


def real_data(name):
    """The path of a published data set. They belong to their authors, and are not part of the project."""
    folder = os.environ.get("GENESIFT_TEST_DATA")
    if not folder:
        pytest.skip("set GENESIFT_TEST_DATA to a folder of published data sets (see docs/performance.md)")
    return Path(folder, f"{name}.csv.gz")


def word_frame(n_samples=120, seed=0):
    """A table of words in which colour and shape together give the class."""
    rng = np.random.default_rng(seed)
    choices = {
        "colour": ["red", "blue", ""],
        "sex": ["f", "m"],
        "shape": ["round", "flat"],
        "legs": ["2", "4"],
    }
    table = pd.DataFrame({name: rng.choice(words, n_samples) for name, words in choices.items()})
    table.insert(0, "class", np.where((table["colour"] == "red") ^ (table["shape"] == "flat"), "yes", "no"))
    table.insert(0, "sample", [f"s{seed}-{sample:03}" for sample in range(n_samples)])
    return table


def noise_with_batch(agreement=0.9, effect=0, size=60, seed=0):
    """A table with a strong batch effect, and each sample's batch, which mostly is its class."""
    X, y = expression(sizes=(size // 2, size // 2), n_genes=200, effect=effect, seed=seed)
    batch = y ^ (np.arange(size) % round(1 / (1 - agreement)) == 0)
    X[batch == 1, 100:130] *= 4
    return frame(X, y), batch


def relatives(n_patients=20, each=2, shared=0.7, n_genes=200, seed=0):
    """Noise in which a patient's samples are adjacent, have one class, and share part of their variance."""
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(n_patients * each, n_genes))
    of_patient = rng.normal(size=(n_patients, n_genes)).repeat(each, axis=0)
    logs = np.sqrt(shared) * of_patient + np.sqrt(1 - shared) * own
    return frame(np.round(300 * np.exp(logs / 2), 3), (np.arange(n_patients) % 2).repeat(each))
