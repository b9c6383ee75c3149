"""One pipeline's part of a result, and its finished models."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from genesift.algorithms.arrays import Integers
from genesift.algorithms.models.calibration import sharpness
from genesift.algorithms.models.fingerprints import Fingerprints
from genesift.algorithms.models.model import Model
from genesift.algorithms.statistics.stability import frequencies, stability
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.metrics import Outcomes, confusion_matrix, measure, roc_curves
from genesift.algorithms.validation.paper_protocol import audited_figure
from genesift.algorithms.validation.procedure import Entry
from genesift.schemas.evidence import AuditRow, BiasAudit, PermutationTest, Verdict
from genesift.schemas.metrics import Metrics
from genesift.schemas.panels import FrontPoint, Reduct
from genesift.schemas.results import OutOfFold, PipelineResult, Timings
from genesift.store.files import FileStore
from genesift.workers.external import Tested
from genesift.workers.judging import Judge, Validated
from genesift.workers.shuffles import AUDIT_SHUFFLES
from genesift.workers.study import Study
from genesift.workers.tasks import Fit, Gathered


class Assessed(NamedTuple):
    """A pipeline's result, and what it takes to judge the pipeline again as the pick of several."""

    result: PipelineResult
    validated: Validated | None
    tested: Tested | None
    remarks: list[str]


class _Finished(NamedTuple):
    validated: Validated | None
    tested: Tested | None
    verdict: Verdict


@dataclass(frozen=True)
class Assessor:
    """Turns fits into results. Each model is calibrated, judged and stored on the way."""

    study: Study
    gathered: Gathered
    judge: Judge
    files: FileStore

    def assess(self, index: int, permutation_test: PermutationTest | None) -> Assessed:
        study, gathered, entry = self.study, self.gathered, Entry(index)
        [final] = gathered.fits("final", entry)
        splits = gathered.fits("split", entry)
        across_batches = _across_batches(study, gathered.fits("batch", entry))
        remarks = _remarks(study, permutation_test, across_batches)
        finished = self._finish(entry, permutation_test, remarks)
        seconds = {step: sum(fit.seconds[step] for fit in [final, *splits]) for step in final.seconds}
        result = PipelineResult(
            name=study.pipelines[index].name,
            state="succeeded",
            steps=study.pipelines[index].steps,
            timings=Timings(total_seconds=sum(seconds.values()), steps=seconds),
            model_id=study.model_id(entry),
            verdict=finished.verdict,
            notes=_notes([final, *splits]),
            details=final.details,
            incomplete_samples=final.incomplete_samples,
            panel=final.panel,
            front=[self._front_point(point) for point in gathered.front(index)],
            permutation_test=permutation_test,
            leave_one_batch_out=across_batches,
            test=finished.tested.calls if finished.tested else None,
            paper_protocol=final.paper_protocol if study.spec.validation.protocol == "paper" else None,
            **dict(final.reduct or {}),
        )
        if finished.validated:
            result = result.model_copy(update=_validation(study, finished.validated))
            _add_stability(study, result, splits)
        if study.spec.audit and final.paper_protocol and result.evidence:
            honest, paper = (gathered.figures(kind, index)[:AUDIT_SHUFFLES] for kind in ("shuffle", "claim"))
            result.audit = BiasAudit(
                honest=AuditRow.of(result.evidence.balanced_accuracy.value, honest),
                paper=AuditRow.of(audited_figure(final.paper_protocol), paper),
                chance=1 / len(study.design.classes),
            )
        return Assessed(result, finished.validated, finished.tested, remarks)

    def _front_point(self, entry: Entry) -> FrontPoint:
        [final] = self.gathered.fits("final", entry)
        validated = self._finish(entry, None, _remarks(self.study, None, None)).validated
        return FrontPoint(
            size=entry.size,
            metrics=validated.metrics if validated else None,
            model_id=self.study.model_id(entry),
            **dict(final.reduct or {}),
        )

    def _finish(
        self, entry: Entry, permutation_test: PermutationTest | None, remarks: list[str]
    ) -> _Finished:
        study, design = self.study, self.study.design
        [final] = self.gathered.fits("final", entry)
        model = Model.from_bytes(self.files.part(study.job_id, "drafts", study.model_id(entry)))
        validated = None
        if splits := self.gathered.fits("split", entry):
            validated = _validated(study, splits, permutation_test)
            held_out = validated.held_out
            factor = sharpness(design.tested_y, design.tested_groups, held_out.scores, held_out.is_called)
            model = model.with_facts(sharpness=factor)
        if design.threshold and final.cutoff:
            model = model.with_threshold(design.threshold, np.array(final.cutoff))
        tested = study.test.tested(model) if study.test else None
        verdict = self.judge.judge(final.reduct or Reduct(), validated, tested, remarks).verdict
        fingerprints = Fingerprints.of(study.data.X[:, study.columns_of(model)], design.groups)
        model = replace(model.with_facts(verdict=verdict), fingerprints=fingerprints)
        self.files.save_model(study.model_id(entry), model.to_bytes())
        return _Finished(validated, tested, verdict)


def _validated(study: Study, splits: list[Fit], permutation_test: PermutationTest | None) -> Validated:
    design, n_classes = study.design, study.data.n_classes
    scores = [fit.scores(n_classes) for fit in splits]
    with_sizes = list(zip(splits, map(len, scores), strict=True))
    cutoffs = None
    if design.threshold:
        cutoffs = design.splits.pooled([np.tile(fit.cutoff or 0, (size, 1)) for fit, size in with_sizes])
    is_called = design.splits.pooled([fit.is_called(size) for fit, size in with_sizes])
    held_out = HeldOut(design.splits.pooled(scores), is_called, cutoffs)
    evidence = design.measure(Outcomes.of(design.tested_y, held_out.scores, held_out.likeliest()))
    metrics = evidence
    if design.threshold:
        metrics = design.measure(Outcomes.of(design.tested_y, held_out.scores, held_out.calls()))
    if permutation_test is None:
        return Validated(held_out, metrics, evidence)
    return Validated(held_out, metrics, evidence, permutation_test.p_value, len(permutation_test.shuffled))


def _across_batches(study: Study, fits: list[Fit]) -> Metrics | None:
    design, n_classes = study.design, study.data.n_classes
    if not fits:
        return None
    rows = np.concatenate([split.held_out for split in design.batch_splits])
    scores = np.vstack([fit.scores(n_classes) for fit in fits])
    by_batch = zip(fits, design.batch_splits, strict=True)
    is_called = np.concatenate([fit.is_called(len(split.held_out)) for fit, split in by_batch])
    held_out = HeldOut(scores[None], is_called[None])
    outcomes = Outcomes.of(design.y[rows], held_out.scores, held_out.likeliest())
    return measure(design.y[rows], design.groups[rows], outcomes, design.classes)


def _remarks(
    study: Study, permutation_test: PermutationTest | None, across_batches: Metrics | None
) -> list[str]:
    remarks = []
    if permutation_test and study.design.batches and not study.design.batches.allow_shuffles:
        remarks.append("Labels can hardly be shuffled within the batches, so this rests on the interval.")
    if across_batches:
        remarks.append(f"On a batch left out of training: {across_batches.balanced_accuracy.as_percent()}.")
    if study.design.splits and (study.spec.panel or study.spec.include_genes):
        remarks.append("This holds only if the given genes were not chosen on these samples.")
    return remarks


def _validation(study: Study, validated: Validated) -> dict[str, Any]:
    """The fields of a result that come from its held-out samples."""
    design, held_out = study.design, validated.held_out
    y, classes = design.tested_y, design.classes
    # `NO_CALL` is -1, and so finds the last entry.
    names = np.array([*classes, None], dtype=object)

    def by_sample(calls: Integers) -> list[list[str | None]]:
        found: list[list[str | None]] = names[calls.T].tolist()
        return found

    predicted = by_sample(held_out.calls())
    likeliest = by_sample(held_out.likeliest()) if design.threshold else [[] for _ in y]
    mean_scores = held_out.scores.mean(axis=0).tolist()
    return {
        "metrics": validated.metrics,
        "metrics_without_threshold": validated.evidence if design.threshold else None,
        "confusion_matrix": confusion_matrix(y, Outcomes.of(y, held_out.scores, held_out.calls()), classes),
        "roc": roc_curves(y, held_out.scores, classes),
        "predictions": [
            OutOfFold(
                sample=study.samples[row],
                label=classes[y[place]],
                predicted=predicted[place],
                predicted_without_threshold=likeliest[place],
                scores=dict(zip(classes, mean_scores[place], strict=True)),
            )
            for place, row in enumerate(design.splits.tested)
        ],
    }


def _add_stability(study: Study, result: PipelineResult, splits: list[Fit]) -> None:
    panels = [fit.chosen for fit in splits if fit.chosen is not None]
    if len(panels) == len(splits) > 1:
        shares = frequencies(panels, len(study.genes))
        result.stability = stability(shares, len(panels), study.genes)
        for gene in result.panel:
            gene.frequency = float(shares[bisect_left(study.genes, gene.gene)])


def _notes(fits: list[Fit]) -> list[str]:
    """One note per topic, as its first fit put it."""
    counts = Counter(topic for fit in fits for topic in fit.notes)
    wording = {topic: note for fit in reversed(fits) for topic, note in fit.notes.items()}
    return [
        f"{wording[topic]} (this or the like in {count} of {len(fits)} fits)."
        for topic, count in counts.items()
    ]
