"""Refuse a spec that cannot run, and fill in the defaults of one that can."""

from genesift.algorithms.presets import AUTO
from genesift.algorithms.resolution import resolve_pipelines
from genesift.algorithms.sweeps import swept
from genesift.schemas.datasets import Reading
from genesift.schemas.problems import InvalidInput
from genesift.schemas.spec import DEFAULT_PERMUTATIONS, JobSpec, Pipeline
from genesift.store.files import FileStore
from genesift.workers.cohorts import check_scale
from genesift.workers.design import design_study
from genesift.workers.external import test_rows
from genesift.workers.genes import forced_genes, usable_columns
from genesift.workers.planning import held_out_scores, workload
from genesift.workers.study import Outline

MAX_FITS = 2_000_000
# One worker holds them all while it assembles the result.
MAX_SCORES = 20_000_000


def checked(spec: JobSpec, reading: Reading, files: FileStore, test: Reading | None = None) -> Outline:
    """`test` is the reading of the spec's test data set. No matrix is loaded."""
    _check_fields_agree(spec)
    pipelines = resolve_pipelines(spec, reading)
    variants = swept(pipelines, spec.sweep)
    if spec.merge_probes and not (
        reading.has_symbols or any(each.code == "repeated_gene_ids" for each in reading.findings)
    ):
        raise InvalidInput("merge_probes", "The data set has no gene symbols. Attach a table of features")
    samples = files.samples(spec.dataset_id)
    design = design_study(samples, spec)
    if test:
        check_scale(reading.scale, test, "test_dataset_id")
    if spec.test_dataset_id or spec.split_column:
        test_rows(spec, design, files.samples(spec.test_dataset_id) if spec.test_dataset_id else samples)
    if spec.test_dataset_id or spec.exclude_genes or forced_genes(spec):
        test_features = files.features(spec.test_dataset_id) if spec.test_dataset_id else None
        usable_columns(spec, files.features(spec.dataset_id), test_features)
    filled = {
        "pipelines": pipelines,
        "label_column": design.label_column,
        "group_column": design.group_column or spec.group_column,
        "batch_column": design.batches.summary.column if design.batches else spec.batch_column,
        "permutations": _permutations(spec, pipelines),
    }
    outline = Outline(spec.model_copy(update=filled), variants, design, reading.n_features)
    if (n_scores := held_out_scores(outline)) > MAX_SCORES:
        product = "Samples x classes x repeats x pipelines"
        message = f"{product} is {n_scores:,} scores, past the limit of {MAX_SCORES:,}"
        fitting = design.splits.n_repeats * MAX_SCORES // n_scores
        raise InvalidInput("validation.repeats" if fitting else "pipelines", message, fitting or None)
    if (n_fits := workload(outline)[0]) > MAX_FITS:
        raise InvalidInput(
            "pipelines", f"With these splits and shuffles, {n_fits:,} fits are past the limit of {MAX_FITS:,}"
        )
    return outline


def _check_fields_agree(spec: JobSpec) -> None:
    is_validated, has_test = spec.validation.kind != "none", spec.test_dataset_id or spec.split_column
    if not is_validated:
        _refuse_if(
            spec.validation.protocol == "paper",
            "validation.protocol",
            "The papers' figure needs an honest one",
            "honest",
        )
        _refuse_if(spec.audit, "audit", "An audit needs validation")
        _refuse_if(spec.permutations, "permutations", "A permutation test needs validation")
    _refuse_if(spec.test_dataset_id and spec.split_column, "split_column", "Give this or test_dataset_id")
    _refuse_if(spec.test_dataset_id == spec.dataset_id, "test_dataset_id", "This is the training data itself")
    _refuse_if(spec.align != "none" and not has_test, "align", "Only a test set can be aligned")
    if spec.min_sensitivity or spec.min_specificity:
        _refuse_if(
            spec.min_sensitivity and spec.min_specificity, "min_specificity", "Give this or min_sensitivity"
        )
        _refuse_if(not spec.positive_class, "positive_class", "Name the class that the threshold speaks of")
    _refuse_if(spec.panel and spec.include_genes, "include_genes", "With a panel given, put these in it")
    caps = spec.sweep.values if spec.sweep and spec.sweep.parameter == "max_genes" else [spec.max_genes]
    _refuse_if(
        len(set(spec.include_genes)) > min(caps),
        "include_genes",
        f"These are more than max_genes, {min(caps)}",
    )


def _refuse_if(is_wrong: object, field: str, message: str, nearest: str | None = None) -> None:
    if is_wrong:
        raise InvalidInput(field, message, nearest)


def _permutations(spec: JobSpec, pipelines: list[Pipeline]) -> int | None:
    """It stays unset where only some pipelines are `auto`, since a number would test them all."""
    kinds = {pipeline.steps[-1].method == AUTO for pipeline in pipelines}
    if spec.permutations is not None:
        return spec.permutations
    if spec.validation.kind == "none" or True not in kinds:
        return 0
    return None if False in kinds else DEFAULT_PERMUTATIONS
