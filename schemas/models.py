"""Stored models."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, StringConstraints

from genesift.schemas.datasets import Scale
from genesift.schemas.evidence import Verdict
from genesift.schemas.gene_ids import stem
from genesift.schemas.problems import InvalidInput
from genesift.schemas.wording import listing

# A constraint makes pydantic refuse half of a surrogate pair, which no reply could carry.
Text = Annotated[str, StringConstraints(max_length=1_000_000)]


class Threshold(BaseModel):
    """What a two-class model's cut-off was set for."""

    positive_class: Text
    metric: Literal["sensitivity", "specificity"]
    target: FiniteFloat


class ModelFacts(BaseModel):
    """What a model's file says beside its arrays."""

    genes: list[Text] = Field(description="All that a sample must have measured.")
    classes: list[Text] = Field(min_length=2, max_length=100)
    scale: Scale = Field(description="Of the values that it takes.")
    label_column: Text | None = None
    categories: dict[Text, list[Text]] = Field({}, description="Of the features that hold categories.")
    copies: dict[Text, int] = Field(
        {}, description="How often an id stood in the training file, if repeated."
    )
    sharpness: FiniteFloat | None = Field(
        None, gt=0, description="Probabilities are the softmax of the scores times this."
    )
    threshold: Threshold | None = Field(None, description="It moves the calls, and not the probabilities.")
    verdict: Verdict | None = Field(None, description="What the job that made the model found it worth.")

    def columns_among(self, names: Sequence[str], copies: Mapping[str, int], field: str) -> list[int]:
        """Where each gene stands. `names` are told apart, and `copies` says which the file repeated."""
        place = {name: column for column, name in enumerate(names)}
        if absent := [gene for gene in self.genes if gene not in place]:
            raise InvalidInput(field, f"The samples lack genes that the model needs: {listing(absent, 30)}")
        numbered = {stem(name) for name in names if name != stem(name)} if self.copies else set()
        for name in sorted({*self.genes, *map(stem, self.genes)}):
            trained, found = self.copies.get(name, 1), copies.get(name, 1)
            # A file that was written from the model's own names leaves no doubt.
            is_explicit = found == 1 and (name in numbered or len(names) == len(self.genes))
            if trained != found and not is_explicit:
                message = (
                    f"Copies are matched in order, and {name!r} has {found} here but {trained} in training"
                )
                raise InvalidInput(field, message)
        return [place[gene] for gene in self.genes]


class LinearScore(BaseModel):
    """The sum of weights times transformed values, less the cut-off."""

    label: str
    against: str | None = Field(
        description="If set, a score above 0 is a vote for `label`, and any other for this class."
    )
    weights: dict[str, float]
    cutoff: float


class Formula(BaseModel):
    """A linear model. A value x becomes asinh(x / depth / cofactor), less the parts that are unset."""

    depth: dict[str, float] = Field(
        description="A sample's depth is the sum of these weights times its counts."
    )
    cofactor: float | None
    scores: list[LinearScore]
    text: str


class ModelEntry(BaseModel):
    id: str
    job_id: str | None = Field(description="Null for an uploaded model, or one that has outlived its job.")
    pinned: bool
    created_at: datetime


class ModelInfo(ModelFacts, ModelEntry):
    content_hash: str = Field(description="SHA-256 of the file.")
    formula: Formula | None = Field(description="Null unless the model is linear.")
