"""What a caller asks for: the spec of a job."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    FiniteFloat,
    StrictInt,
    StringConstraints,
    Tag,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from genesift.schemas.wording import nearest, printable

# PostgreSQL cannot store a NUL.
Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]

Tags = Annotated[list[Name], Field(max_length=50, description="Free words, by which lists can be filtered.")]
Alignment = Annotated[
    Literal["none", "cohort"],
    Field(description="`cohort` removes the new samples' shift from the training data, without labels."),
]

DEFAULT_PERMUTATIONS = 200
PRESET_TAG, CUSTOM_TAG = "<preset>", "<custom>"


class Closed(BaseModel):
    """Refuses a field that it does not know, and names the nearest that it does."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                context = {
                    "field": printable(name),
                    "nearest": nearest(name, cls.model_fields, likeness=0.65),
                }
                raise PydanticCustomError("unknown_field", "There is no field '{field}'", context)
        return given


class Step(BaseModel):
    """A method's name, with its parameters beside it."""

    model_config = ConfigDict(extra="allow")

    method: Name

    @property
    def parameters(self) -> dict[str, Any]:
        return self.model_extra or {}


class Pipeline(Closed):
    """Steps that end in a classifier."""

    name: Name | None = Field(None, description="By default, the methods' names joined by hyphens.")
    steps: list[Step] = Field(min_length=1, max_length=100)
    prepare: bool | None = Field(
        None,
        description="Whether the default preparation runs first. "
        "By default it does, unless the first step is itself of the kind `prepare`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_steps(cls, given: Any) -> Any:
        return {"steps": given} if isinstance(given, list) else given


PipelineChoice = Annotated[
    Annotated[Name, Tag(PRESET_TAG)] | Annotated[Pipeline, Tag(CUSTOM_TAG)],
    Discriminator(lambda given: PRESET_TAG if isinstance(given, str) else CUSTOM_TAG),
]


class Validation(Closed):
    """How accuracy is measured. Every step is fitted anew inside each split."""

    kind: Literal["k_fold", "leave_one_out", "holdout", "none"] = Field(
        "k_fold", description="`none` gives only the final reduct, with no accuracy."
    )
    folds: int = Field(5, ge=2, le=1000, description="For `k_fold`: stratified folds in each repeat.")
    repeats: int = Field(10, ge=1, le=1000, description="For `k_fold`: times that the samples are dealt.")
    test_fraction: float = Field(
        0.3, gt=0, lt=1, description="For `holdout`: the share of each class held out."
    )
    protocol: Literal["honest", "paper"] = Field(
        "honest", description="`paper` adds the biased figure that reducing before the split would claim."
    )


class Sweep(Closed):
    """Run each pipeline that has a parameter once for each of its values."""

    parameter: Name = Field(description="Such as `max_genes` or `n_components`.")
    values: list[StrictInt | FiniteFloat] = Field(min_length=1, max_length=100)
    method: Name | None = Field(
        None,
        description="The step to vary. By default the last that has the parameter; "
        "for `max_genes`, the last that selects genes and not components.",
    )

    @field_validator("values")
    @classmethod
    def _whole_numbers_as_such(cls, values: list[float]) -> list[float]:
        return [int(value) if abs(value) < 2**53 and value == int(value) else value for value in values]


class JobSpec(Closed):
    dataset_id: Name
    pipelines: list[PipelineChoice] = Field(
        ["auto"],
        min_length=1,
        max_length=500,
        description="Presets' names, or lists of steps.",
    )
    validation: Validation = Validation()
    max_genes: int = Field(
        20,
        ge=1,
        le=100_000,
        description="Caps the presets that classify on chosen genes, and the recommendation.",
    )
    sweep: Sweep | None = None
    seed: int = Field(0, ge=0, le=2**53)
    label_column: Name | None = Field(None, description="By default, the data set's own label column.")
    group_column: Name | Literal[False] | None = Field(
        None,
        description="Samples that share a value stay in one fold. So do those that other columns, their ids "
        "or their values show to be related, unless this is false.",
    )
    batch_column: Name | Literal[False] | None = Field(
        None,
        description="A technical column, such as a batch or site. Every other column is screened for "
        "confounding too, unless this is false.",
    )
    biological_columns: list[Name] = Field(
        [], description="Columns that are causes or consequences of the class, and so no confounders."
    )
    exclude_classes: list[Name] = Field([], description="Classes whose samples are left out.")
    exclude_samples: list[Name] = Field([], description="Ids of samples to leave out.")
    test_dataset_id: Name | None = Field(
        None, description="Samples on which the final models are scored once."
    )
    split_column: Name | None = Field(None, description="A column that marks training and test samples.")
    test_value: Name | None = Field(
        None, description="What marks a test sample there. By default a word such as `test` or `validation`."
    )
    align: Alignment = "none"
    positive_class: Name | None = Field(None, description="The class that the next two fields speak of.")
    min_sensitivity: float | None = Field(None, gt=0, lt=1, description="Sets the threshold in each split.")
    min_specificity: float | None = Field(None, gt=0, lt=1, description="Sets the threshold in each split.")
    permutations: int | None = Field(
        None,
        ge=0,
        le=100_000,
        description="The most shuffles of the permutation test, or 0. By default 200, in a job with `auto`.",
    )
    audit: bool = Field(False, description="Measure the papers' protocol and ours on shuffled labels too.")
    merge_probes: bool = Field(
        False, description="Keep one probe of each gene symbol: the one of highest mean."
    )
    include_genes: list[Name] = Field([], description="Genes that every selector must keep.")
    exclude_genes: list[Name] = Field([], description="Genes that no step sees.")
    panel: list[Name] = Field([], description="Classify on just these genes.")
    include_controls: bool = Field(False, description="Let methods use `AFFX-` and `ERCC-` control features.")
    update_job_id: Name | None = Field(
        None, description="Update this job's `incremental_reduct` with the samples appended to its data set."
    )
    external_id: Name | None = Field(None, description="The caller's own id for the job.")
    tags: Tags = []
    webhook_url: Annotated[str, StringConstraints(max_length=2000, pattern=r"^https?://[!-~]+$")] | None = (
        Field(
            None, description="Gets a signed POST when the job ends. The operator must have allowed its host."
        )
    )
