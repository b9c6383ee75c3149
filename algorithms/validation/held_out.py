"""What a model made of samples that it was not fitted on."""

from dataclasses import dataclass

import numpy as np

from genesift.algorithms.arrays import Flags, Floats, Integers

NO_CALL = -1


@dataclass(frozen=True)
class HeldOut:
    """Scores and calls by repeat and sample. A stored model's are those of one repeat."""

    # By repeat, sample and class. No threshold has moved them.
    scores: Floats
    is_called: Flags
    # What a threshold takes from each score before the highest is called. None where there is none.
    cutoffs: Floats | None = None

    def likeliest(self) -> Integers:
        """The class with the highest score, or `NO_CALL`. The evidence rests on these."""
        return np.where(self.is_called, self.scores.argmax(axis=2), NO_CALL)

    def calls(self) -> Integers:
        """The class that a user is given, or `NO_CALL`."""
        if self.cutoffs is None:
            return self.likeliest()
        return np.where(self.is_called, (self.scores - self.cutoffs).argmax(axis=2), NO_CALL)
