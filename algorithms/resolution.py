"""Check a spec's pipelines against the catalogue and the data, and spell out every step and default."""

from collections import Counter

from pydantic import ValidationError

from genesift.algorithms.catalogue import METHODS
from genesift.algorithms.parameters import parameter_model
from genesift.algorithms.presets import PRESETS, preset
from genesift.schemas.datasets import Reading, Scale
from genesift.schemas.problems import InvalidInput, field_error
from genesift.schemas.spec import JobSpec, Pipeline, Step

_COMPRESSION: dict[Scale, list[str]] = {
    "counts": ["library_size", "log"],
    "tpm": ["log"],
    "intensity": ["log"],
    "log": [],
}
_SCALING = ["variance_filter", "standardize"]


def resolve_pipelines(spec: JobSpec, data: Reading) -> list[Pipeline]:
    """Named pipelines that need no further preparation. Resolving them again changes nothing."""
    pipelines = [
        _resolve(choice, f"pipelines[{index}]", spec, data) for index, choice in enumerate(spec.pipelines)
    ]
    name, uses = Counter(pipeline.name for pipeline in pipelines).most_common(1)[0]
    if uses > 1:
        raise InvalidInput("pipelines", f"{uses} pipelines are named {name!r}; give each its own name")
    return pipelines


def default_preparation(data: Reading) -> list[Step]:
    if data.scale == "categorical":  # The rest comes only where a step needs numbers.
        return _steps("impute") if data.n_categorical < data.n_features else []
    return _steps("impute", *_COMPRESSION[data.scale], *_SCALING)


def _steps(*names: str) -> list[Step]:
    return [with_defaults(Step(method=name)) for name in names]


def _resolve(choice: str | Pipeline, field: str, spec: JobSpec, data: Reading) -> Pipeline:
    if isinstance(choice, str):
        if choice not in PRESETS:
            raise InvalidInput.unknown(field, "preset", choice, PRESETS)
        choice = Pipeline(
            name=choice, steps=preset(choice, len(spec.panel) or spec.max_genes).steps, prepare=True
        )
    steps = [with_defaults(step, f"{field}.steps[{index}]") for index, step in enumerate(choice.steps)]
    _check_order(steps, field)
    name = choice.name or "-".join(step.method for step in steps)[:200]
    prepare = METHODS[steps[0].method].kind != "prepare" if choice.prepare is None else choice.prepare
    if prepare:
        steps = _prepared(steps, data)
    else:
        _check_inputs(steps, field, data)
    if spec.merge_probes and all(step.method != "merge_probes" for step in steps):
        depth = next(
            depth for depth, step in enumerate(steps) if step.method not in ("impute", "library_size", "log")
        )
        steps = [*steps[:depth], *_steps("merge_probes"), *steps[depth:]]
    if spec.panel:
        steps = _on_given_genes(steps)
    try:
        return Pipeline(name=name, steps=steps, prepare=False)
    except ValidationError as invalid:  # The steps that were added count towards the limit too.
        limit = invalid.errors()[0]["ctx"]["max_length"]
        message = (
            f"With its preparation, the pipeline has {len(steps)} steps, which is past the limit of {limit}"
        )
        raise InvalidInput(f"{field}.steps", message) from None


def _on_given_genes(steps: list[Step]) -> list[Step]:
    """After the preparation, which on counts needs the whole library to find its reference genes."""
    if any(step.method == "given_genes" for step in steps):
        return steps
    depth = next(depth for depth, step in enumerate(steps) if METHODS[step.method].kind != "prepare")
    return [*steps[:depth], *_steps("given_genes"), *steps[depth:]]


def with_defaults(step: Step, field: str = "") -> Step:
    if step.method not in METHODS:
        raise InvalidInput.unknown(f"{field}.method", "method", step.method, METHODS)
    model = parameter_model(METHODS[step.method])
    for name in step.parameters:
        if name not in model.model_fields:
            raise InvalidInput.unknown(
                f"{field}.{name}", f"{step.method} parameter", name, model.model_fields
            )
    try:
        return Step(method=step.method, **model.model_validate(step.parameters, strict=True).model_dump())
    except ValidationError as invalid:
        error = field_error(invalid.errors()[0])
        raise InvalidInput(f"{field}.{error.field}", error.message, error.nearest) from None


def _check_order(steps: list[Step], field: str) -> None:
    classifiers = [name for name, method in METHODS.items() if method.kind == "classification"]
    *earlier, last = (step.method for step in steps)
    if last not in classifiers:
        message = f"The last step must be a classifier ({', '.join(classifiers)}), and {last!r} is none"
        raise InvalidInput(f"{field}.steps[{len(earlier)}].method", message, classifiers[0])
    for index, name in enumerate(earlier):
        if name in classifiers:
            raise InvalidInput(
                f"{field}.steps[{index}].method", f"The classifier {name!r} can only come last"
            )


def _prepared(steps: list[Step], data: Reading) -> list[Step]:
    prepared = default_preparation(data)
    waiting = [] if data.scale == "categorical" else [prepared.pop()]
    for step in steps:
        # Scaling waits while steps can use the genes' own variances.
        if not METHODS[step.method].takes_own_units:
            prepared, waiting = prepared + waiting, []
        if _gets_categories(prepared, step, data):
            prepared += _steps("one_hot", *_SCALING)
        if _gets_negatives(prepared, step, data):
            prepared += _steps("minmax")
        prepared.append(step)
    return prepared


def _check_inputs(steps: list[Step], field: str, data: Reading) -> None:
    if data.missing_values and not METHODS[steps[0].method].accepts_missing:
        message = f"The data has missing values, which {steps[0].method!r} cannot take; impute them first"
        raise InvalidInput(f"{field}.steps[0].method", message, "impute")
    for index, step in enumerate(steps):
        for gets, what, remedy in (
            (_gets_categories, "categories", "one_hot"),
            (_gets_negatives, "negative values", "minmax"),
        ):
            if gets(steps[:index], step, data):
                message = f"{step.method!r} cannot take the {what} that it would get; put {remedy} before it"
                raise InvalidInput(f"{field}.steps[{index}].method", message, remedy)


def _gets_categories(earlier: list[Step], step: Step, data: Reading) -> bool:
    is_encoded = any(each.method == "one_hot" for each in earlier)
    return data.scale == "categorical" and not is_encoded and not METHODS[step.method].accepts_categories


def _gets_negatives(earlier: list[Step], step: Step, data: Reading) -> bool:
    signs = [data.has_negatives, *(METHODS[each.method].gives_negative for each in earlier)]
    return (
        next(sign for sign in reversed(signs) if sign is not None)
        and not METHODS[step.method].accepts_negative
    )
