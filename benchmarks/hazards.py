"""Simulated studies with the hazards of real ones: hidden batches, relatives, subtypes and wild values.

Each has 60 samples of two classes and 1,000 genes. None has a heading that genesift knows.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from benchmarks.simulated import GENES, MARKERS, N_GENES, Population
from genesift.formats.dataset import Dataset, Features, Samples

N_SAMPLES = 60
N_IDLE_COLUMNS = 8


@dataclass(frozen=True)
class Hazard:
    """A plain study, which each subclass changes."""

    def draw(self, effect, rng):
        """Return a data set, each sample's patient, and a function that draws so many new patients."""
        structure = rng.normal(size=(12, N_GENES))

        def patients(count):
            y = np.arange(count) * 2 // count
            X = self.noise(y, structure, rng)
            X[:, MARKERS] += effect * y[:, None]
            return X, y

        X, y = patients(N_SAMPLES)
        X, columns = self.spoil(X, y, effect, rng)
        # Every study also has columns that mean nothing, for which the screen must allow.
        for number in range(N_IDLE_COLUMNS):
            columns[f"note {number}"] = rng.integers([2, 3, 5, 50][number % 4], size=N_SAMPLES)
        order = rng.permutation(N_SAMPLES)
        cells = {"class": np.array(["a", "b"])[y], **columns}
        samples = Samples(
            ids=[f"s{row:03}" for row in range(N_SAMPLES)],
            columns={name: [str(values[row]) for row in order] for name, values in cells.items()},
            label_column="class",
        )
        return (
            Dataset(X[order], samples, Features(ids=GENES), "log"),
            order // self.samples_per_patient,
            patients,
        )

    @property
    def samples_per_patient(self):
        return 1

    def noise(self, y, structure, rng):
        return Population(correlation=0.3).noise(len(y), rng)

    def spoil(self, X, y, effect, rng):
        """Return the study's values, and its columns."""
        return X, {}


def _agreeing(y, share, rng):
    """A copy of the classes in which each entry is right with this probability, and at least one is not."""
    is_flipped = rng.random(len(y)) > share
    is_flipped[rng.integers(len(y))] |= not is_flipped.any()
    return y ^ is_flipped


def _batch_effects(count, size, rng):
    """For each batch, a shift in a tenth of the genes."""
    return size * rng.normal(size=(count, N_GENES)) * (rng.random(N_GENES) < 0.1)


@dataclass(frozen=True)
class HiddenBatch(Hazard):
    agreement: float
    size: float

    def spoil(self, X, y, effect, rng):
        batch = _agreeing(y, self.agreement, rng)
        return X + _batch_effects(2, self.size, rng)[batch], {"series": np.array(["K", "M"])[batch]}


@dataclass(frozen=True)
class SmallBatches(Hazard):
    """Ten trays of six, filled mostly with one class."""

    def spoil(self, X, y, effect, rng):
        tray = np.argsort(np.argsort(_agreeing(y, 0.9, rng) + rng.random(len(y)))) // 6
        return X + _batch_effects(10, 1.5, rng)[tray], {"tray": [f"T{each}" for each in tray]}


@dataclass(frozen=True)
class Drift(Hazard):
    """The instrument drifts over a year, in which one class mostly came first."""

    def spoil(self, X, y, effect, rng):
        day = (90 * y + 45 * rng.normal(size=len(y))).round()
        dates = [(date(2020, 5, 1) + timedelta(days=each)).strftime("%d/%m/%Y") for each in day]
        return X + day[:, None] / 90 * _batch_effects(1, 1.5, rng), {"when": dates}


@dataclass(frozen=True)
class Relatives(Hazard):
    """Each patient gives several samples, which share this much of their variance."""

    size: int
    shared: float

    @property
    def samples_per_patient(self):
        return self.size

    def spoil(self, X, y, effect, rng):
        signal = np.zeros_like(X)
        signal[:, MARKERS] = effect * y[:, None]
        patients = self.noise(y[:: self.size], None, rng).repeat(self.size, axis=0)
        return signal + np.sqrt(1 - self.shared) * (X - signal) + np.sqrt(self.shared) * patients, {}


@dataclass(frozen=True)
class Subtypes(Hazard):
    """Tight subtypes of unequal sizes, some rare, that say nothing of the class."""

    def noise(self, y, structure, rng):
        subtype = rng.choice(7, size=len(y), p=[0.3, 0.2, 0.15, 0.12, 0.1, 0.08, 0.05])
        # They differ in the genes that are no markers, so that the classes stay as far apart as ever.
        centres = 1.5 * structure * ~np.isin(np.arange(N_GENES), MARKERS)
        return super().noise(y, structure, rng) + centres[subtype]


@dataclass(frozen=True)
class Grade(Hazard):
    """A grade that follows the class, and has no effect on the genes."""

    agreement: float

    def spoil(self, X, y, effect, rng):
        return X, {"grade": np.array(["low", "high"])[_agreeing(y, self.agreement, rng)]}


@dataclass(frozen=True)
class Age(Hazard):
    """One class is older by a standard deviation."""

    def spoil(self, X, y, effect, rng):
        return X, {"years old": (55 + 10 * y + 10 * rng.normal(size=len(y))).astype(int)}


@dataclass(frozen=True)
class HeavyTails(Hazard):
    def noise(self, y, structure, rng):
        # Student's t with 3 degrees of freedom has a variance of 3.
        return rng.standard_t(3, size=(len(y), N_GENES)) / np.sqrt(3)


# With a signal added, a batch that goes with the class would make these studies unsound.
CONFOUNDED = {
    "batch agrees 65%": HiddenBatch(0.65, 1.0),
    "batch agrees 75%": HiddenBatch(0.75, 1.0),
    "batch agrees 90%": HiddenBatch(0.9, 1.0),
    "batch agrees 97%": HiddenBatch(0.97, 1.0),
    "faint batch agrees 90%": HiddenBatch(0.9, 0.4),
    "ten trays": SmallBatches(),
    "drift by date": Drift(),
}
SOUND = {
    "batch across the classes": HiddenBatch(0.5, 1.0),
    "pairs share 30%": Relatives(2, 0.3),
    "pairs share 70%": Relatives(2, 0.7),
    "triples share 50%": Relatives(3, 0.5),
    "tight subtypes": Subtypes(),
    "grade agrees 70%": Grade(0.7),
    "grade agrees 80%": Grade(0.8),
    "grade agrees 90%": Grade(0.9),
    "age": Age(),
    "heavy tails": HeavyTails(),
}
