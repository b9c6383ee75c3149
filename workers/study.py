"""A job's spec with its data, ready to compute on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.base import Training
from genesift.algorithms.models.model import Model
from genesift.algorithms.pipeline import Steps
from genesift.algorithms.presets import AUTO
from genesift.algorithms.sweeps import Variant, swept
from genesift.algorithms.validation.procedure import Entry, Procedure
from genesift.formats.dataset import Features, Samples
from genesift.schemas.datasets import Finding, Reading
from genesift.schemas.models import ModelFacts
from genesift.schemas.results import CohortSummary
from genesift.schemas.spec import DEFAULT_PERMUTATIONS, JobSpec, Pipeline
from genesift.store.files import FileStore
from genesift.workers.design import Design, design_study
from genesift.workers.external import TestSet
from genesift.workers.genes import forced_genes, symbol_codes, usable_columns
from genesift.workers.groups import profiles_among
from genesift.workers.subjects import column_sets

# The findings of an upload that speak of its own column of classes.
_ABOUT_THE_LABELS = (
    "label_column",
    "several_label_columns",
    "no_labels",
    "unlabelled_samples",
    "small_classes",
    "label_among_features",
    "totals_follow_class",
)


@dataclass(frozen=True)
class Outline:
    """As much of a job as is needed to plan it, which is no matrix."""

    spec: JobSpec
    pipelines: list[Variant]
    design: Design
    n_genes: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.design.y), self.n_genes

    @property
    def most_shuffles(self) -> int:
        return DEFAULT_PERMUTATIONS if self.spec.permutations is None else self.spec.permutations

    def is_tested_by_shuffles(self, pipeline: int) -> bool:
        """Whether it is tested in any case. By default, so is any other that could be recommended."""
        if self.spec.permutations is None:
            return self.pipelines[pipeline].steps[-1].method == AUTO
        return self.spec.permutations > 0

    def steps(self, pipelines: list[int]) -> list[Steps]:
        return [self.pipelines[index].steps for index in pipelines]


@dataclass(frozen=True)
class Study(Outline):
    job_id: str
    data: Training
    # The ids of the training samples, and their columns other than classes and subjects.
    table: Samples
    # Of a model that would need every gene.
    facts: ModelFacts
    features: Features
    test: TestSet | None
    summary: CohortSummary
    # Of the whole data set, so that a later job knows which samples are new.
    n_rows: int

    @classmethod
    def of(
        cls,
        job_id: str,
        spec: JobSpec,
        reading: Reading,
        files: FileStore,
        test_reading: Reading | None = None,
        name: str = "",
    ) -> Self:
        """From a spec that `checked` gave."""
        dataset = files.dataset(spec.dataset_id, reading.scale)
        other = (
            files.dataset(spec.test_dataset_id, test_reading.scale)
            if spec.test_dataset_id and test_reading
            else None
        )
        features = dataset.features
        columns, notes = usable_columns(spec, features, other.features if other else None)
        genes, forced = [features.ids[column] for column in columns], set(forced_genes(spec))
        design = design_study(dataset.samples, spec, lambda rows: profiles_among([(dataset, rows)], genes))
        unscreened = [design.label_column, design.group_column]
        table = dataset.samples.table(design.rows.tolist(), without=unscreened)
        test = None
        if other or spec.split_column:
            test = TestSet.of(
                spec, design, dataset, other or dataset, genes, (test_reading or reading).content_hash
            )
        return cls(
            job_id=job_id,
            spec=spec,
            pipelines=swept([Pipeline.model_validate(pipeline) for pipeline in spec.pipelines], spec.sweep),
            design=design,
            n_genes=len(genes),
            data=Training(
                dataset.values[np.ix_(design.rows, np.array(columns))],
                design.y,
                design.groups,
                np.isin(columns, list(features.categories)),
                np.array([gene in forced for gene in genes]) if forced else None,
                symbol_codes(features, columns) if "symbol" in features.columns or features.copies else None,
            ),
            table=table,
            facts=ModelFacts(
                genes=genes,
                classes=design.classes,
                scale=reading.scale,
                label_column=design.label_column,
                categories={features.ids[column]: words for column, words in features.categories.items()},
                copies=features.copies,
            ),
            features=features,
            test=test,
            summary=CohortSummary(
                name=name,
                content_hash=reading.content_hash,
                findings=_findings(reading, design),
                samples={
                    dataset.samples.ids[row]: design.classes[label]
                    for row, label in zip(design.rows, design.y, strict=True)
                },
                scale=reading.scale,
                n_samples=len(design.y),
                n_genes=len(columns),
                n_groups=int(design.groups.max()) + 1,
                group_columns=design.grouping.columns,
                related_samples=_related_samples(dataset.samples, design),
                n_unlabelled=design.n_unlabelled,
                classes=dict(zip(design.classes, np.bincount(design.y).tolist(), strict=True)),
                batches=design.batches.summary if design.batches else None,
                test=test.summary if test else None,
                notes=design.notes + notes + (test.notes if test else []),
            ),
            n_rows=len(dataset.values),
        )

    @property
    def samples(self) -> list[str]:
        return self.table.ids

    @property
    def genes(self) -> list[str]:
        return self.facts.genes

    def columns_of(self, model: Model) -> Integers:
        """Return where each of the model's genes stands in `data`."""
        return np.array([self._column_of[gene] for gene in model.genes], dtype=np.intp)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {gene: column for column, gene in enumerate(self.genes)}

    def procedure(self, pipelines: list[int], with_fronts: bool = False) -> Procedure:
        return Procedure(self.steps(pipelines), with_fronts)

    def model_id(self, entry: Entry, job_id: str | None = None) -> str:
        """In this job or another. The same in every attempt, so a repeated fit leaves no second file."""
        name = f"{entry.size or ''}/{self.pipelines[entry.pipeline].name}"
        own = hashlib.sha256(name.encode()).hexdigest()[:12]
        return f"model_{(job_id or self.job_id).removeprefix('job_')}{own}"


def _findings(reading: Reading, design: Design) -> list[Finding]:
    """Those of the upload's findings that hold for the job."""
    if design.label_column == reading.label_column:
        return reading.findings
    return [
        *(finding for finding in reading.findings if finding.code not in _ABOUT_THE_LABELS),
        Finding.info("label_column", f"The classes are in {design.label_column!r}."),
    ]


def _related_samples(samples: Samples, design: Design) -> list[list[str]]:
    """The ids of each group that no single column accounts for."""
    table = samples.table(design.rows.tolist())
    by_columns = {
        tuple(members) for name in design.grouping.columns for members in column_sets(table.columns[name])
    }
    return [
        [table.ids[row] for row in members]
        for members in design.grouping.members
        if len(members) > 1 and tuple(members) not in by_columns
    ]
