"""The work of a unit: fit some pipelines in a batch of splits or shuffles, or on all samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from genesift.algorithms import progress
from genesift.algorithms.base import Method, Training
from genesift.algorithms.forms import Arcsinh, Chain, DepthDivision, Fill, narrow
from genesift.algorithms.models.calling import UNSEEN
from genesift.algorithms.models.model import Model
from genesift.algorithms.pipeline import FittedStep, fit_pipelines
from genesift.algorithms.preparation.impute import MedianFill
from genesift.algorithms.reduct import chosen_genes, describe_reduct, step_details
from genesift.algorithms.statistics.genes import MOST_DESCRIBED, describe_genes
from genesift.algorithms.statistics.permutation import shuffled
from genesift.algorithms.updating import is_updatable, state_of, update_pipeline
from genesift.algorithms.validation.metrics import balanced_accuracy
from genesift.algorithms.validation.paper_protocol import audited_figure, claim
from genesift.algorithms.validation.procedure import THRESHOLD_FOLDS, Entry, Fitted
from genesift.algorithms.validation.splits import FINAL, SHUFFLE, Split, Splits, finite
from genesift.algorithms.validation.threshold import Cutoff
from genesift.schemas.evidence import PaperProtocol
from genesift.store.files import FileStore
from genesift.workers.study import Study
from genesift.workers.tasks import Fit, Output, Task, packed

# Past this, a selection is a filter and no panel.
_LARGEST_PANEL = 1000


def run_task(study: Study, task: Task, files: FileStore) -> Output:
    if task.kind == "final":
        fits = list(_final_fits(study, task.pipelines, files))
    else:
        work, fits = {"split": _split, "batch": _batch, "shuffle": _shuffle, "claim": _claim}[task.kind], []
        for done, position in enumerate(task.positions):
            with progress.portion(done, 1, len(task.positions)):
                fits += [
                    fit.model_copy(update={"position": position})
                    for fit in work(study, task.pipelines, position)
                ]
    # So far, an entry has named its pipeline by its place in the task.
    return Output(fits=[fit.model_copy(update={"entry": _in_job(fit.entry, task.pipelines)}) for fit in fits])


def _in_job(entry: Entry, pipelines: list[int]) -> Entry:
    return Entry(pipelines[entry.pipeline], entry.size)


def _split(study: Study, pipelines: list[int], position: int) -> Iterator[Fit]:
    split = study.design.splits[position]
    training = split.training(study.data)
    fitted, cutoffs = _fit_with_cutoffs(study, pipelines, training, split.entropy(study.spec.seed))
    for entry, steps in fitted.items():
        yield _with_cutoff(_held_out(study, entry, steps, split, training), cutoffs)


def _batch(study: Study, pipelines: list[int], position: int) -> Iterator[Fit]:
    split = study.design.batch_splits[position]
    training = split.training(study.data)
    for entry, steps in study.procedure(pipelines).fit(training, split.entropy(study.spec.seed)).items():
        yield _held_out(study, entry, steps, split, training)


def _held_out(study: Study, entry: Entry, steps: list[FittedStep], split: Split, training: Training) -> Fit:
    """Score the held-out samples with the model as it would be stored, no-call rule included."""
    model = Model.of([step.method.form_ for step in steps], training, study.facts)
    columns = study.columns_of(model)
    values = study.data.X[np.ix_(split.held_out, columns)]
    scores = finite(model.scores(values))
    for place in np.flatnonzero(~model.envelope.measured):
        is_known = np.isin(values[:, place], training.X[:, columns[place]])
        values[~is_known, place] = UNSEEN
    no_calls = np.flatnonzero(~model.is_called(values)).tolist()
    return _fit(study, entry, steps, packed_scores=packed(scores), no_calls=no_calls)


def _fit_with_cutoffs(
    study: Study, pipelines: list[int], data: Training, entropy: list[int]
) -> tuple[Fitted, dict[Entry, Cutoff] | None]:
    """The fits are the same with a threshold as without."""
    procedure = study.procedure(pipelines, with_fronts=True)
    if study.design.demand is None:
        return procedure.fit(data, entropy), None
    with progress.portion(0, THRESHOLD_FOLDS, THRESHOLD_FOLDS + 1):
        cutoffs = procedure.cutoffs(study.design.demand, data, entropy)
    with progress.portion(THRESHOLD_FOLDS, 1, THRESHOLD_FOLDS + 1):
        return procedure.fit(data, entropy), cutoffs


def _with_cutoff(fit: Fit, cutoffs: dict[Entry, Cutoff] | None) -> Fit:
    if cutoffs is not None:
        cutoff = cutoffs[fit.entry]
        fit.cutoff = cutoff.by_class.tolist()
        if cutoff.is_extrapolated:
            fit.notes["threshold"] = "The samples are too few to find the threshold by rank, so it is a guess"
    return fit


def _shuffle(study: Study, pipelines: list[int], position: int) -> Iterator[Fit]:
    data, splits = _with_shuffled_labels(study, position)
    procedure, calls = study.procedure(pipelines), np.zeros((len(pipelines), len(data.y)), dtype=np.intp)
    for done, split in enumerate(splits):
        with progress.portion(done, 1, len(splits)):
            fitted = procedure.fit(split.training(data), split.entropy(study.spec.seed))
        for entry, steps in fitted.items():
            calls[entry.pipeline, split.held_out] = split.scores(steps, data).argmax(axis=1)
    for index, called in enumerate(calls[:, splits.tested]):
        yield Fit(entry=Entry(index), balanced_accuracy=balanced_accuracy(data.y[splits.tested], called))


def _claim(study: Study, pipelines: list[int], position: int) -> Iterator[Fit]:
    data, splits = _with_shuffled_labels(study, position)
    fitted = fit_pipelines(study.steps(pipelines), data, [study.spec.seed, FINAL])
    for index, steps in enumerate(fitted):
        with progress.muted():
            paper = _papers_claim(study, pipelines[index], steps, data, splits)
        yield Fit(entry=Entry(index), balanced_accuracy=audited_figure(paper))


def _with_shuffled_labels(study: Study, position: int) -> tuple[Training, Splits]:
    """With the first repeat's splits, dealt as they would have been for these labels."""
    design, spec = study.design, study.spec
    batches = design.batches.codes if design.batches else np.zeros_like(design.y)
    y = shuffled(design.y, design.groups, batches, np.random.default_rng([spec.seed, SHUFFLE, position]))
    return replace(study.data, y=y), Splits(
        y, design.groups, spec.validation.model_copy(update={"repeats": 1}), spec.seed
    )


def _papers_claim(
    study: Study, pipeline: int, steps: Sequence[FittedStep], data: Training, splits: Splits
) -> PaperProtocol:
    classifier = study.pipelines[pipeline].steps[-1]
    return claim(
        [step.method for step in steps], classifier, data, splits, study.design.classes, study.spec.seed
    )


def _final_fits(study: Study, pipelines: list[int], files: FileStore) -> Iterator[Fit]:
    spec, classes = study.spec, study.design.classes
    is_paper = spec.validation.protocol == "paper" or spec.audit
    with progress.portion(0, 1, 1 + is_paper):
        if spec.update_job_id:
            fitted, cutoffs = _updated(study, pipelines, files), None
        else:
            fitted, cutoffs = _fit_with_cutoffs(study, pipelines, study.data, [spec.seed, FINAL])
    fronts: set[tuple[int, int]] = set()
    for entry, steps in fitted.items():
        methods, pipeline = [step.method for step in steps], pipelines[entry.pipeline]
        model_id, reduct = (
            study.model_id(_in_job(entry, pipelines)),
            describe_reduct(methods, study.genes, len(classes)),
        )
        if entry.size:
            if (point := (pipeline, reduct.genes_needed or 0)) in fronts:
                continue
            fronts.add(point)
        model = Model.of([method.form_ for method in methods], study.data, study.facts)
        files.save_part(study.job_id, "drafts", model_id, model.to_bytes())
        fit = _fit(study, entry, steps, reduct=reduct)
        if entry.size is None:
            needed = study.data.X[:, study.columns_of(model)]
            fit.incomplete_samples = int(model.envelope.unusable(needed)["missing_values"].sum())
            fit.details = step_details(steps, study.genes, classes)
            if fit.chosen and len(fit.chosen) <= MOST_DESCRIBED:
                fit.panel = describe_genes(
                    _compressed(study.data, methods), np.array(fit.chosen), study.genes, classes
                )
            if reduct.components:
                scores = Chain([method.form_ for method in methods[:-1]]).apply(study.data.X)
                used = narrow([methods[-1].form_], len(classes))[1]
                files.save_part(study.job_id, "components", model_id, scores[:, used].tobytes())
            if is_updatable(study.pipelines[pipeline].steps):
                files.save_part(study.job_id, "states", model_id, state_of(methods, classes, study.n_rows))
            if is_paper:
                with progress.portion(len(pipelines) + entry.pipeline, 1, 2 * len(pipelines)):
                    fit.paper_protocol = _papers_claim(
                        study, pipeline, steps, study.data, study.design.splits
                    )
        yield _with_cutoff(fit, cutoffs)


def _compressed(data: Training, methods: Sequence[Method]) -> Training:
    """After the leading steps that keep every gene in its column."""
    for method in methods:
        if not isinstance(method.form_, Fill | MedianFill | DepthDivision | Arcsinh):
            break
        data = data.after(method.form_)
    return data


def _updated(study: Study, pipelines: list[int], files: FileStore) -> Fitted:
    design, earlier, fitted = study.design, str(study.spec.update_job_id), {}
    for index, (pipeline, steps) in enumerate(zip(pipelines, study.steps(pipelines), strict=True)):
        state = files.part(earlier, "states", study.model_id(Entry(pipeline), earlier))
        fitted[Entry(index)] = update_pipeline(
            steps, state, study.data, design.rows, design.classes, study.spec.seed
        )
    return fitted


def _fit(study: Study, entry: Entry, steps: Sequence[FittedStep], **findings: Any) -> Fit:
    if entry.size:
        return Fit(entry=entry, **findings)
    chosen = chosen_genes([step.method for step in steps], len(study.genes), len(study.design.classes))
    return Fit(
        entry=entry,
        seconds={step.name: step.seconds for step in steps},
        notes={
            f"{step.name}.{topic}": f"{step.name}: {note}"
            for step in steps
            for topic, note in step.method.notes_.items()
        },
        chosen=chosen.tolist() if chosen is not None and len(chosen) <= _LARGEST_PANEL else None,
        **findings,
    )
