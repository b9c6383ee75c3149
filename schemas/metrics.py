"""How well predictions match the labels."""

from pydantic import BaseModel, Field


class Estimate(BaseModel):
    """A metric with its 95% interval."""

    value: float
    low: float
    high: float

    def as_percent(self) -> str:
        """Return text such as `86% (75 to 93)`."""
        return f"{self.value:.0%} ({100 * self.low:.0f} to {100 * self.high:.0f})"


class Metrics(BaseModel):
    """A sample that got no call counts as wrong.

    The metrics by class set that class against all the others. A class with no samples is left out.
    """

    accuracy: Estimate
    balanced_accuracy: Estimate
    f1: Estimate = Field(description="Mean over classes.")
    mcc: Estimate = Field(description="Matthews correlation, from -1 to 1.")
    auc: Estimate | None = Field(description="Mean over classes; null for a cohort of one class.")
    sensitivity: dict[str, Estimate]
    specificity: dict[str, Estimate]
    precision: dict[str, Estimate]
    share_called: float | None = Field(None, description="The share of the samples that got a call.")
    balanced_accuracy_when_called: Estimate | None = Field(
        None, description="Among the samples that got a call, if some did not."
    )


class ConfusionMatrix(BaseModel):
    classes: list[str]
    counts: list[list[int]] = Field(
        description="Rows are true classes, columns predicted; all repeats added."
    )
    no_calls: list[int] = Field([], description="By true class, how often there was no call.")


class RocCurve(BaseModel):
    """One class against the rest: the mean sensitivity over repeats at each rate of false positives."""

    false_positive_rate: list[float]
    sensitivity: list[float]
