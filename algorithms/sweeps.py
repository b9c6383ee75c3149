"""Vary one parameter across a job's pipelines, and gather the curves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from genesift.algorithms.catalogue import METHODS
from genesift.algorithms.resolution import with_defaults
from genesift.schemas.problems import InvalidInput
from genesift.schemas.results import Curve, CurvePoint, PipelineResult
from genesift.schemas.spec import Pipeline, Step, Sweep

MAX_VARIANTS = 1000


@dataclass(frozen=True)
class Variant:
    """A pipeline as it runs, with the swept parameter at one value if it has that parameter."""

    base: str
    name: str
    steps: list[Step]
    value: float | None = None


def swept(pipelines: Sequence[Pipeline], sweep: Sweep | None) -> list[Variant]:
    """From resolved pipelines."""
    variants = [
        variant for pipeline in pipelines for variant in _variants(str(pipeline.name), pipeline.steps, sweep)
    ]
    if sweep and all(variant.value is None for variant in variants):
        steps = [step for pipeline in pipelines for step in pipeline.steps]
        if sweep.method and all(step.method != sweep.method for step in steps):
            raise InvalidInput.unknown("sweep.method", "step", sweep.method, (step.method for step in steps))
        choices = {name for step in steps if sweep.method in (None, step.method) for name in step.parameters}
        raise InvalidInput.unknown(
            "sweep.parameter", "step to vary with the parameter", sweep.parameter, choices - {sweep.parameter}
        )
    if len(variants) > MAX_VARIANTS:
        raise InvalidInput(
            "sweep.values", f"{len(variants):,} pipelines are past the limit of {MAX_VARIANTS:,}"
        )
    if len({variant.name for variant in variants}) < len(variants):
        raise InvalidInput("pipelines", "A pipeline has the name that the sweep gives to another")
    return variants


def curves(
    variants: Sequence[Variant], results: Sequence[PipelineResult], sweep: Sweep | None
) -> list[Curve]:
    points = defaultdict(list)
    for variant, result in zip(variants, results, strict=True):
        if variant.value is not None:
            point = CurvePoint(
                value=variant.value,
                pipeline=result.name,
                balanced_accuracy=result.evidence.balanced_accuracy if result.evidence else None,
                n_selected=len(result.selected),
                genes_needed=result.genes_needed,
            )
            points[variant.base].append(point)
    return [
        Curve(pipeline=name, parameter=sweep.parameter, points=each) for name, each in points.items() if sweep
    ]


def _variants(name: str, steps: list[Step], sweep: Sweep | None) -> list[Variant]:
    if sweep is None or (depth := _varied_step(steps, sweep)) is None:
        return [Variant(name, name, steps)]
    variants = []
    for value in sorted(set(sweep.values)):
        try:
            varied = with_defaults(Step(**steps[depth].model_dump() | {sweep.parameter: value}))
        except InvalidInput as invalid:
            raise InvalidInput(
                f"sweep.values[{sweep.values.index(value)}]", invalid.error.message, invalid.error.nearest
            ) from None
        variants.append(
            Variant(
                name,
                f"{name} ({sweep.parameter}={value})",
                [*steps[:depth], varied, *steps[depth + 1 :]],
                value,
            )
        )
    return variants


def _varied_step(steps: list[Step], sweep: Sweep) -> int | None:
    found = None
    for depth, step in enumerate(steps):
        kind = METHODS[step.method].kind
        if sweep.method is None and sweep.parameter == "max_genes":
            if kind == "extraction":
                break
            found = depth if kind != "prepare" and "max_genes" in step.parameters else found
        elif sweep.parameter in step.parameters and sweep.method in (None, step.method):
            found = depth
    return found
