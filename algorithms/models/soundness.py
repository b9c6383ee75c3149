"""Whether a model's file fits together. Anyone may have written it."""

from collections.abc import Sequence

import numpy as np

from genesift.algorithms.forms import BandedMap, Bins, Fill, Form, Indicators, KernelMachine, PerGene
from genesift.algorithms.models.envelope import Envelope
from genesift.schemas.models import ModelFacts

_MOST_FORMS = 300
_DIVISORS = ("cofactor", "unit", "widths")


def check(facts: ModelFacts, forms: Sequence[Form], envelope: Envelope) -> None:
    """Raises `ValueError`, or whatever NumPy makes of arrays that do not fit."""
    n_genes, n_classes = len(facts.genes), len(facts.classes)
    _require(len(set(facts.genes)) == n_genes and len(set(facts.classes)) == n_classes, "it repeats a name")
    _require(
        0 < len(forms) <= _MOST_FORMS and all(isinstance(form, Form) for form in forms), "its forms are wrong"
    )
    for form in forms:
        _check_numbers(form)
    _check_envelope(envelope, [gene not in facts.categories for gene in facts.genes], n_classes)
    # Two counts of rows, since an array of the wrong shape could pass for one by broadcasting.
    for n_rows in (2, 3):
        values = np.ones((n_rows, n_genes))
        for form in forms:
            _check_sizes(form, values.shape[1], n_classes)
            values = form.apply(values)
            _require(values.ndim == 2 and len(values) == n_rows, "its arrays do not fit together")
        _require(values.shape[1] == n_classes, "it does not score each class")


def _check_numbers(form: Form) -> None:
    """An infinite weight, or a division by zero, would give calls that mean nothing."""
    for name, array in vars(form).items():
        if not isinstance(array, np.ndarray):
            continue
        is_sound = np.isfinite(array)
        if isinstance(form, Bins) and name == "edges":
            is_sound |= np.isposinf(array)  # It pads the columns that have fewer edges.
        if isinstance(form, Indicators) and name == "categories":
            is_sound |= np.isnan(array)  # It marks a column that passes as it is.
        _require(is_sound.all(), f"it has a number that is not finite in its {name}")
        _require(name not in _DIVISORS or array.all(), f"it divides by zero in its {name}")


def _check_sizes(form: Form, width: int, n_classes: int) -> None:
    """What a trial would miss, or would find only after reading or taking memory that it should not."""
    if isinstance(form, BandedMap):
        is_inside = form.n_inputs == width and ((form.columns >= 0) & (form.columns < width)).all()
        _require(is_inside and form.columns.shape == form.components.shape, "a form reads past its input")
    if isinstance(form, PerGene):
        _require(all(len(array) == width for array in vars(form).values()), "its arrays do not fit together")
    if isinstance(form, Fill):
        _require(form.values.ndim == 1, "its arrays do not fit together")
    if isinstance(form, KernelMachine):
        _require(form.n_classes == n_classes, "it does not score each class")


def _check_envelope(envelope: Envelope, is_measured: list[bool], n_classes: int) -> None:
    _require(isinstance(envelope, Envelope), "it has no envelope")
    width = sum(is_measured)
    shapes = {
        "class_sizes": (n_classes,),
        "means": (n_classes, width),
        "levels": (2,),
        "weights": envelope.reference.shape,
    }
    for name, shape in (shapes | dict.fromkeys(("spreads", "lows", "highs"), (width,))).items():
        array = getattr(envelope, name)
        _require(array.shape == shape and np.isfinite(array).all(), f"its envelope's {name} are wrong")
    is_inside = envelope.reference.ndim == 1 and np.isin(envelope.reference, range(len(is_measured))).all()
    is_positive = (envelope.spreads > 0).all() and (envelope.class_sizes > 0).all()
    _require(is_inside and is_positive and envelope.measured.tolist() == is_measured, "its envelope is wrong")


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
