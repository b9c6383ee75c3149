"""Whether a figure means anything: tests, audits and the verdict."""

from statistics import fmean, median
from typing import Literal, Self

from pydantic import BaseModel, Field

from genesift.schemas.metrics import Estimate, Metrics

VerdictCode = Literal[
    "better_than_chance",
    "not_shown_to_beat_chance",
    "too_few_samples",
    "confounded_with_batch",
    "possibly_confounded",
    "not_confirmed_by_test",
    "not_validated",
]


class Verdict(BaseModel):
    code: VerdictCode = Field(description="Stable, for programs.")
    text: str = Field(max_length=100_000)

    @property
    def is_pass(self) -> bool:
        return self.code == "better_than_chance"


class Confounder(BaseModel):
    """A sample column that goes with the classes, and how the panel does within the column's levels."""

    column: str
    is_technical: bool = Field(description="Whether the spec or its heading says that it is a batch.")
    accuracy_alone: float = Field(description="Balanced accuracy of guessing the class from the column.")
    balanced_accuracy_within: Estimate | None = Field(
        None, description="Of the panel, within the levels that hold several classes. Null if none does."
    )
    auc_within: float | None = Field(
        None, description="Likewise. It is 0.5 if the panel only reads the column."
    )
    p_value: float | None = Field(None, description="Of a one-sided test of the scores within levels.")
    is_ruled_out: bool = Field(False, description="Whether the panel is shown to read more than this column.")


class LargerPipeline(BaseModel):
    """The best pipeline that needs more than `max_genes`."""

    pipeline: str
    genes_needed: int
    gain: float = Field(description="Its balanced accuracy less that of the recommended pipeline.")


class Recommendation(BaseModel):
    """Of the pipelines within `max_genes`, the one with the best cross-validated balanced accuracy."""

    pipeline: str
    model_id: str
    selected: list[str]
    component_genes: list[str] = Field([], description="The genes that components in `selected` need.")
    reference_genes: list[str]
    basis: Literal["validation", "test_set", "none"] = Field(description="Where the figures come from.")
    picked_from: int = Field(description="Above 1, figures from validation are corrected for the picking.")
    metrics: Metrics | None
    metrics_without_threshold: Metrics | None = Field(
        None, description="Where the job has a threshold: the figures on which the verdict rests."
    )
    p_value: float | None = Field(description="From a permutation test, if one ran.")
    confounders: list[Confounder] = Field([], description="The columns that could have given the figure.")
    larger: LargerPipeline | None = None
    verdict: Verdict


class PermutationTest(BaseModel):
    """The whole pipeline's balanced accuracy in one repeat, on the real labels and on shuffled ones."""

    p_value: float
    observed: float
    shuffled: list[float]


class Comparison(BaseModel):
    first: str
    second: str
    difference: float = Field(description="In balanced accuracy: the first less the second.")
    p_value: float
    adjusted_p_value: float = Field(description="By Holm's method, over all pairs.")
    different: bool = Field(description="Whether the adjusted p-value is at most 0.05.")


class BatchSummary(BaseModel):
    column: str
    sizes: dict[str, int]
    accuracy_of_batch_alone: float = Field(
        description="Balanced accuracy of guessing the class from the batch."
    )
    held_out: list[str] = Field(
        description="The batches that can be left out with every class still in training."
    )


class AuditRow(BaseModel):
    real_labels: float
    shuffled_labels: float = Field(description="The mean over the shuffles.")
    shuffled_median: float
    shuffled: list[float]

    @classmethod
    def of(cls, real: float, shuffled: list[float]) -> Self:
        return cls(
            real_labels=real,
            shuffled_labels=fmean(shuffled),
            shuffled_median=median(shuffled),
            shuffled=shuffled,
        )


class BiasAudit(BaseModel):
    """Balanced accuracies. On shuffled labels there is nothing to find, so all above chance is bias."""

    honest: AuditRow
    paper: AuditRow
    chance: float


class PaperProtocol(BaseModel):
    """What the papers' protocol would have claimed. It is no estimate of accuracy on new samples."""

    biased: Literal[True] = True
    basis: Literal["reduced_before_split", "search_fitness"] = Field(
        description="For a swarm, the claim is its best panel's accuracy on the inner folds that chose it."
    )
    claimed_accuracy: float
    metrics: Metrics = Field(
        description="Of the classifier alone in the splits, after reducing on all samples."
    )
    accuracy_by_repeat: list[float]


class WilcoxonRow(BaseModel):
    """Paper 1's rank-sum test over repeats. Repeats share their samples, so it finds too many differences."""

    biased: Literal[True] = True
    control: str
    pipeline: str
    p_value: float
    different: bool = Field(description="At 5%.")
