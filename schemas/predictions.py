"""New samples, and what a model says of them."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, StrictBool, model_validator
from pydantic_core import PydanticCustomError

from genesift.schemas.evidence import Verdict
from genesift.schemas.metrics import ConfusionMatrix, Metrics, RocCurve
from genesift.schemas.spec import Alignment, Closed, Name

if TYPE_CHECKING:
    import pandas as pd

NoCallReason = Literal["missing_values", "outside_training_data", "low_depth"]
Flag = Literal[NoCallReason, "values_imputed", "unseen_category"]


class InlineSample(Closed):
    id: Name
    values: dict[str, StrictBool | FiniteFloat | str | None] = Field(description="By gene; null is missing.")


class PredictionRequest(Closed):
    """Either a stored data set or samples."""

    dataset_id: Name | None = None
    samples: list[InlineSample] | None = Field(None, min_length=1)
    label_column: Name | None = Field(None, description="The data set's column of true classes, for metrics.")
    align: Alignment = "none"
    external_id: Name | None = Field(None, description="The caller's own id for these predictions.")

    @model_validator(mode="after")
    def _needs_one_source(self) -> Self:
        if (self.dataset_id is None) == (self.samples is None):
            raise PydanticCustomError("one_source", "Give either dataset_id or samples")
        if self.samples and self.label_column:
            raise PydanticCustomError("no_labels", "label_column needs a dataset_id")
        return self


class Prediction(BaseModel):
    sample: str
    status: Literal["called", "no_call"]
    label: str | None
    probabilities: dict[str, float] | None = Field(
        description="For equally common classes. Null for no call, or if the job ran no validation."
    )
    flags: list[Flag] = Field(description="For no call, the first is the reason.")
    in_training: bool = Field(False, description="The model was trained on it, so it counts in no figure.")

    @property
    def remarks(self) -> str:
        """Its flags as the cell of a table."""
        return " ".join([*self.flags, "in_training"] if self.in_training else self.flags)


class Shift(BaseModel):
    """How far a cohort's genes lie from the training samples', beyond what its mix of classes explains."""

    size: float = Field(description="Root mean square over genes, in standard deviations within a class.")
    shifted: bool
    genes: dict[str, float] = Field(description="The largest shifts.")


class Calls(BaseModel):
    predictions: list[Prediction]
    shift: Shift | None = Field(None, description="Before any alignment; null for a few samples.")
    aligned: bool = False
    metrics: Metrics | None = Field(
        None,
        description="Of the samples that have one of the model's labels, and that it was not trained on.",
    )
    confusion_matrix: ConfusionMatrix | None = None
    roc: dict[str, RocCurve] = Field({}, description="By class, of those samples that were called.")
    verdict: Verdict | None = Field(None, description="The model's own.")
    notes: list[str] = []

    @property
    def warning(self) -> str | None:
        """The code of the model's verdict, unless that is a pass."""
        return self.verdict.code if self.verdict and not self.verdict.is_pass else None

    def table(self) -> "pd.DataFrame":
        """A row per sample."""
        import pandas as pd  # Slow to import.

        rows = [
            {"sample": each.sample, "status": each.status, "label": each.label, "flags": each.remarks}
            | {f"p({name})": value for name, value in (each.probabilities or {}).items()}
            for each in self.predictions
        ]
        table = pd.DataFrame(rows).set_index("sample")
        return table.assign(verdict=self.warning) if self.warning else table


class PredictionInfo(BaseModel):
    id: str
    model_id: str
    dataset_id: str | None
    external_id: str | None = None
    model_hash: str = Field(description="SHA-256 of the model's file.")
    input_hash: str = Field(description="The data set's content hash, or SHA-256 of the samples as JSON.")
    created_at: datetime


class Predictions(Calls, PredictionInfo):
    """As stored."""
