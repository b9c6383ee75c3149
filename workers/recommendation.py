"""The one pipeline to use, with a figure that allows for its having been picked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from genesift.algorithms.statistics.picking import after_picking
from genesift.algorithms.validation.metrics import Outcomes
from genesift.algorithms.validation.splits import BOOTSTRAP
from genesift.schemas.evidence import LargerPipeline, Recommendation
from genesift.schemas.metrics import Metrics
from genesift.schemas.results import PipelineResult
from genesift.workers.contenders import largest_panel
from genesift.workers.judging import Judge, Validated
from genesift.workers.pipeline_result import Assessed
from genesift.workers.shuffles import Shuffles
from genesift.workers.study import Study


def recommend(
    study: Study, assessed: Mapping[int, Assessed], shuffles: Shuffles, judge: Judge
) -> Recommendation:
    """Pick the best contender in validation. Neither the test set nor a threshold has a say."""
    ranked = sorted(assessed, key=lambda index: _rank(assessed[index].result))
    contenders = [index for index in ranked if index in shuffles.contenders]
    best = assessed[contenders[0]]
    others = [assessed[index].result for index in ranked if index not in contenders]
    larger = _larger(best.result, others[0]) if others else None

    validated = best.validated
    remarks = []
    if validated and len(contenders) > 1:
        rivals = [each for index in contenders if (each := assessed[index].validated)]
        validated = replace(_as_picked(study, rivals), p_value=shuffles.p_value_as_pick(contenders[0]))
        remarks.append(f"This allows for picking the best of {len(contenders)} pipelines.")
    if larger and round(100 * larger.gain) > 0:
        points = round(100 * larger.gain)
        remarks.append(
            f"Past max_genes, {larger.pipeline} scored {points} point{'s' if points > 1 else ''} more "
            f"with {larger.genes_needed:,} genes."
        )
    if best.result.panel_size > largest_panel(study):
        remarks.append(f"No pipeline kept to max_genes, which is {study.spec.max_genes}.")

    judgement = judge.judge(best.result, validated, best.tested, remarks + best.remarks)
    return Recommendation(
        pipeline=best.result.name,
        model_id=best.result.model_id,
        selected=best.result.selected,
        component_genes=best.result.component_genes,
        reference_genes=best.result.reference_genes,
        picked_from=len(contenders),
        larger=larger,
        **vars(judgement),
    )


def _rank(result: PipelineResult) -> tuple[float, float]:
    accuracy = round(result.evidence.balanced_accuracy.value, 12) if result.evidence else 0
    return -accuracy, result.genes_needed or np.inf


def _larger(best: PipelineResult, other: PipelineResult) -> LargerPipeline | None:
    if not best.evidence or not other.evidence:
        return None
    gain = other.evidence.balanced_accuracy.value - best.evidence.balanced_accuracy.value
    return LargerPipeline(pipeline=other.name, genes_needed=other.genes_needed, gain=gain)


def _as_picked(study: Study, rivals: Sequence[Validated]) -> Validated:
    """The first of the rivals, with its figures corrected for having been the best."""
    y, groups = study.design.tested_y, study.design.tested_groups
    likeliest = [Outcomes.of(y, each.held_out.scores, each.held_out.likeliest()) for each in rivals]

    def corrected(reported: Sequence[Outcomes]) -> Metrics:
        rng = np.random.default_rng([study.spec.seed, BOOTSTRAP])
        return study.design.measure(after_picking(y, groups, likeliest, rng, reported))

    evidence = corrected(likeliest)
    metrics = evidence
    if study.design.threshold:
        metrics = corrected([Outcomes.of(y, each.held_out.scores, each.held_out.calls()) for each in rivals])
    return replace(rivals[0], metrics=metrics, evidence=evidence)
