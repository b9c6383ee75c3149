"""Put the outputs of a job's units together as its result."""

import platform
from functools import cache
from importlib.metadata import version

from genesift.algorithms.models.model import Model
from genesift.algorithms.statistics.comparison import compare
from genesift.algorithms.sweeps import curves
from genesift.algorithms.validation.paper_protocol import wilcoxon_table
from genesift.schemas.evidence import Recommendation
from genesift.schemas.results import JobResult, PipelineResult, Provenance
from genesift.store.files import FileStore
from genesift.workers.genes import annotations
from genesift.workers.judging import Judge
from genesift.workers.pipeline_result import Assessor
from genesift.workers.recommendation import recommend
from genesift.workers.shuffles import Shuffles
from genesift.workers.study import Study
from genesift.workers.tasks import Gathered

_PACKAGES = ("genesift", "numba", "numpy", "pymoo", "pywavelets", "scikit-learn", "scipy")


def assemble(study: Study, gathered: Gathered, files: FileStore, elapsed_seconds: float) -> JobResult:
    """At least one pipeline must have succeeded."""
    design = study.design
    shuffles = Shuffles.of(study, gathered)
    judge = Judge(study)
    assessor = Assessor(study, gathered, judge, files)
    results, assessed = [], {}
    for index, pipeline in enumerate(study.pipelines):
        if index in gathered.errors:
            results.append(PipelineResult(name=pipeline.name, state="failed", error=gathered.errors[index]))
        else:
            assessed[index] = assessor.assess(index, shuffles.test(index))
            results.append(assessed[index].result)
    recommendation = recommend(study, assessed, shuffles, judge)
    _give_verdict_to_model(recommendation, results, files)

    hits = {
        each.result.name: (each.validated.held_out.likeliest() == design.tested_y).astype(float)
        for each in assessed.values()
        if each.validated
    }
    notes = annotations(study.features, {gene for result in results for gene in result.named_genes()})
    for gene in (gene for result in results for gene in result.panel if gene.gene in notes):
        gene.symbol, gene.description = notes[gene.gene].symbol, notes[gene.gene].description
    return JobResult(
        job_id=study.job_id,
        complete=not gathered.errors,
        recommendation=recommendation,
        pipelines=results,
        comparisons=compare(design.tested_y, design.tested_groups, hits) if hits else [],
        curves=curves(study.pipelines, results, study.spec.sweep),
        wilcoxon=wilcoxon_table(results, [variant.steps[-1].method for variant in study.pipelines]),
        annotations=notes,
        data=study.summary.model_copy(update={"notes": study.summary.notes + _alias_notes(judge)}),
        spec=study.spec.model_dump(),
        provenance=_provenance(study),
        elapsed_seconds=elapsed_seconds,
    )


def _give_verdict_to_model(
    recommendation: Recommendation, results: list[PipelineResult], files: FileStore
) -> None:
    """The recommended model carries the verdict that allows for its having been picked."""
    [result] = [each for each in results if each.model_id == recommendation.model_id]
    if result.verdict != recommendation.verdict:
        result.verdict = recommendation.verdict
        model = Model.from_bytes(files.model(recommendation.model_id))
        files.save_model(recommendation.model_id, model.with_facts(verdict=result.verdict).to_bytes())


def _alias_notes(judge: Judge) -> list[str]:
    return [
        f"{name!r} matches the classes exactly, and is taken for another name of them. "
        "If it is technical, name it as batch_column."
        for name in judge.factors.aliases
    ]


def _provenance(study: Study) -> Provenance:
    splits = study.design.splits
    by_repeat = [splits.folds(repeat).tolist() for repeat in range(splits.n_repeats)]
    return Provenance(
        content_hash=study.summary.content_hash,
        seed=study.spec.seed,
        versions=_versions(),
        folds={sample: [folds[row] for folds in by_repeat] for row, sample in enumerate(study.samples)},
    )


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES} | {"python": platform.python_version()}
