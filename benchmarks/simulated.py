"""Simulated studies whose truth is known."""

from dataclasses import dataclass

import numpy as np

from genesift.formats.dataset import Dataset, Features, Samples

N_GENES, BLOCK = 1000, 20
GENES = [f"g{gene:04}" for gene in range(N_GENES)]
# Ten in each half of the genes, each in a block of its own.
MARKERS = np.arange(0, N_GENES, 50)


@dataclass(frozen=True)
class Population:
    sizes: tuple = (30, 30)
    # Between the genes of a block.
    correlation: float = 0.0
    # "paired": a patient gives a sample of each class. "replicated": two samples of one class.
    design: str = "independent"

    def draw(self, effect, rng, scale=1):
        y = np.repeat(np.arange(len(self.sizes)), np.multiply(self.sizes, scale))
        patients = {"independent": np.arange(len(y)), "paired": np.arange(len(y)) % (len(y) // 2)}.get(
            self.design, np.arange(len(y)) // 2
        )
        shared = {"independent": 0, "paired": 0.4, "replicated": 0.8}[self.design]
        X = (
            np.sqrt(1 - shared) * self.noise(len(y), rng)
            + np.sqrt(shared) * self.noise(len(y), rng)[patients]
        )
        # Each marker raises one of the classes after the first.
        X[:, MARKERS] += effect * (y[:, None] == 1 + np.arange(len(MARKERS)) % (len(self.sizes) - 1))
        return X, y, patients

    def noise(self, count, rng):
        blocks = rng.normal(size=(count, N_GENES // BLOCK)).repeat(BLOCK, axis=1)
        return (
            np.sqrt(1 - self.correlation) * rng.normal(size=blocks.shape) + np.sqrt(self.correlation) * blocks
        )


def dataset_of(X, y, patients):
    columns = {"class": [f"c{label}" for label in y], "patient": [f"p{patient}" for patient in patients]}
    samples = Samples(ids=[f"s{row:03}" for row in range(len(y))], columns=columns, label_column="class")
    return Dataset(X, samples, Features(ids=GENES), "log")
