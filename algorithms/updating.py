"""Carry a pipeline's incremental reduct from one job to the next."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

from genesift.algorithms.arrays import Integers
from genesift.algorithms.base import Method, Training
from genesift.algorithms.catalogue import METHODS, build
from genesift.algorithms.forms import FORMS, ColumnPick
from genesift.algorithms.models.archive import pack, unpack
from genesift.algorithms.models.figures import class_codes
from genesift.algorithms.pipeline import FittedStep, Steps, fit_pipelines, numbered_name
from genesift.algorithms.rough.incremental import Blocks, IncrementalReduct
from genesift.algorithms.validation.splits import FINAL


def is_updatable(steps: Steps) -> bool:
    """Whether the first step after the preparation is an incremental reduct."""
    methods = (METHODS[step.method] for step in steps)
    return next(method for method in methods if method.kind != "prepare") is IncrementalReduct


def state_of(methods: Sequence[Method], classes: Sequence[str], n_rows: int) -> bytes:
    depth, reducer = next(each for each in enumerate(methods) if isinstance(each[1], IncrementalReduct))
    forms = [method.form_.stored() for method in methods[:depth]]
    return pack({"classes": classes, "n_rows": n_rows}, [*forms, reducer.blocks_])


def update_pipeline(
    steps: Steps, state: bytes, data: Training, rows: Integers, classes: Sequence[str], seed: int
) -> list[FittedStep]:
    """The preparation stays as fitted, the reduct takes only the new rows, and the rest is fitted anew.

    `rows` are the samples' positions in the data set, where appended ones come last.
    """
    header, (*forms, blocks) = unpack(state, FORMS | {"Blocks": Blocks})
    methods, started = [build(step) for step in steps[: len(forms) + 1]], perf_counter()
    for method, form in zip(methods, forms, strict=False):
        method.form_, method.notes_, data = form, {}, data.after(form)
    reducer = methods[-1]
    assert isinstance(reducer, IncrementalReduct)
    # New samples can change which spelling of a class is the commonest.
    recoding = class_codes(classes, header["classes"])
    is_new = rows >= header["n_rows"]
    reducer.update(blocks, recoding, data.X[is_new], data.y[is_new])
    reducer.form_ = ColumnPick(reducer.with_forced(reducer.selected_, data))

    fitted = [FittedStep("", method, (perf_counter() - started) * (method is reducer)) for method in methods]
    fitted += fit_pipelines([steps[len(methods) :]], data.after(reducer.form_), [seed, FINAL])[0]
    return [replace(step, name=numbered_name(steps, depth)) for depth, step in enumerate(fitted)]
