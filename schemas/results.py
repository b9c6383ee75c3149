"""What a job found."""

from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel, Field

from genesift.schemas.datasets import Finding, Scale
from genesift.schemas.evidence import (
    BatchSummary,
    BiasAudit,
    Comparison,
    PaperProtocol,
    PermutationTest,
    Recommendation,
    Verdict,
    WilcoxonRow,
)
from genesift.schemas.metrics import ConfusionMatrix, Estimate, Metrics, RocCurve
from genesift.schemas.panels import Annotation, FrontPoint, PanelGene, Reduct, Stability
from genesift.schemas.predictions import Calls
from genesift.schemas.spec import Step

_MOST_ANNOTATED = 1000


class OutOfFold(BaseModel):
    sample: str
    label: str
    predicted: list[str | None] = Field(description="One class per repeat, or null for no call.")
    predicted_without_threshold: list[str | None] = Field([], description="Where the job has a threshold.")
    scores: dict[str, float] = Field(description="Mean score for each class. These are not probabilities.")

    @property
    def share_right(self) -> float:
        return self.predicted.count(self.label) / len(self.predicted)

    @property
    def mistakes(self) -> list[str]:
        """The wrong classes that it looked like, one for each such repeat. A threshold has no say."""
        likeliest = self.predicted_without_threshold or self.predicted
        return [name for name in likeliest if name not in (None, self.label)]

    @property
    def share_mistaken(self) -> float:
        return len(self.mistakes) / len(self.predicted)

    @property
    def commonest_mistake(self) -> str | None:
        return next((name for name, _ in Counter(self.mistakes).most_common(1)), None)


class CurvePoint(BaseModel):
    value: int | float
    pipeline: str = Field(description="The entry of `pipelines` that has the rest.")
    balanced_accuracy: Estimate | None
    n_selected: int
    genes_needed: int | None


class Curve(BaseModel):
    pipeline: str
    parameter: str
    points: list[CurvePoint]


class Timings(BaseModel):
    """Seconds of fitting, over all splits and the final fit. A shared step counts in each pipeline."""

    total_seconds: float
    steps: dict[str, float]


class PipelineOutcome(BaseModel):
    name: str
    state: Literal["succeeded", "failed"]
    error: str | None = None
    metrics: Metrics | None = Field(None, description="From each repeat's pooled held-out predictions.")
    metrics_without_threshold: Metrics | None = Field(None, description="Where the job has a threshold.")

    @property
    def evidence(self) -> Metrics | None:
        """The metrics by which pipelines are ranked and compared, on which a threshold has no effect."""
        return self.metrics_without_threshold or self.metrics


class PipelineResult(Reduct, PipelineOutcome):
    steps: list[Step] = Field([], description="As they ran, with a swept parameter at its value.")
    timings: Timings | None = None
    model_id: str | None = None
    verdict: Verdict | None = Field(None, description="The one that its model carries.")
    incomplete_samples: int = Field(
        0, description="Training samples with too many gaps in the model's genes to be called."
    )
    notes: list[str] = Field([], description="Where a request could not be met in full.")
    details: dict[str, dict[str, Any]] = Field({}, description="By step: how the final fit's searches went.")
    confusion_matrix: ConfusionMatrix | None = None
    roc: dict[str, RocCurve] = Field({}, description="By class.")
    predictions: list[OutOfFold] = []
    panel: list[PanelGene] = Field([], description="For a panel of up to 200 measured genes.")
    stability: Stability | None = None
    front: list[FrontPoint] = Field([], description="Of `pareto_panel`, smallest first.")
    permutation_test: PermutationTest | None = None
    leave_one_batch_out: Metrics | None = None
    test: Calls | None = Field(None, description="The final model on the test set.")
    audit: BiasAudit | None = None
    paper_protocol: PaperProtocol | None = None

    def named_genes(self) -> set[str]:
        reducts = [self, *self.front]
        return {
            *(
                gene
                for reduct in reducts
                for gene in (
                    *reduct.selected[:_MOST_ANNOTATED],
                    *reduct.component_genes[:_MOST_ANNOTATED],
                    *reduct.reference_genes,
                )
            ),
            *(loading.gene for component in self.components for loading in component.top_genes),
            *(substitute.gene for gene in self.panel for substitute in gene.substitutes),
            *(self.stability.frequencies if self.stability else ()),
        }


class TestSetSummary(BaseModel):
    content_hash: str
    n_samples: int = Field(description="Those that were scored.")
    left_out: dict[str, str] = Field(
        description="Each test sample that repeats a training sample or its group."
    )
    samples: dict[str, str] = Field({}, description="Each scored sample's class.")


class CohortSummary(BaseModel):
    """The part of the data set that the job used."""

    name: str
    content_hash: str
    findings: list[Finding]
    samples: dict[str, str] = Field(description="Each training sample's class, in order of id.")
    scale: Scale
    n_samples: int
    n_genes: int
    n_groups: int
    group_columns: list[str] = Field([], description="The columns by which samples were grouped.")
    related_samples: list[list[str]] = Field([], description="Sets that only ids or values showed.")
    n_unlabelled: int
    classes: dict[str, int]
    batches: BatchSummary | None
    test: TestSetSummary | None
    notes: list[str]


class Provenance(BaseModel):
    """With `spec`, all that decides the result."""

    content_hash: str
    seed: int
    versions: dict[str, str]
    folds: dict[str, list[int]] = Field(
        description="By sample, its fold in each repeat; -1 if never held out."
    )


class JobResult(BaseModel):
    job_id: str
    complete: bool = Field(description="False if any pipeline failed.")
    recommendation: Recommendation
    pipelines: list[PipelineResult]
    comparisons: list[Comparison] = Field([], description="Every pair, for up to 50 pipelines.")
    curves: list[Curve] = Field([], description="Of a sweep.")
    wilcoxon: list[WilcoxonRow] = Field([], description="Under the papers' protocol only.")
    annotations: dict[str, Annotation] = Field(
        {}, description="By id, for the genes named here that have any."
    )
    data: CohortSummary
    spec: dict[str, Any] = Field(description="As it ran, with the preparation and every default filled in.")
    provenance: Provenance
    elapsed_seconds: float = Field(description="From the start of the job to its end.")

    @property
    def chance(self) -> float:
        return 1 / len(self.data.classes)

    def pipeline(self, name: str | None = None) -> PipelineResult:
        """By default the recommended one."""
        return {pipeline.name: pipeline for pipeline in self.pipelines}[name or self.recommendation.pipeline]

    def model_ids(self) -> list[str]:
        return [each.model_id for pipeline in self.pipelines for each in pipeline.front] + [
            pipeline.model_id for pipeline in self.pipelines if pipeline.model_id
        ]

    def gene_name(self, gene: str) -> str:
        """Its id, with its symbol beside it."""
        symbol = self.annotations[gene].symbol if gene in self.annotations else None
        return f"{gene} ({symbol})" if symbol and symbol != gene else gene
