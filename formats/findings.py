"""What deserves a look in a data set."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from genesift.formats.copies import FEATURES_FOR_COPIES
from genesift.formats.dataset import Dataset
from genesift.formats.labels import categories, class_sizes
from genesift.formats.survey import Survey
from genesift.formats.vocabulary import CONTROL_PREFIXES
from genesift.schemas.datasets import Finding
from genesift.schemas.wording import listing

_SMALL_CLASS = 5
UNEVEN_TOTALS = 1.5
_SAMPLES_FOR_OUTLIERS, _GENES_FOR_OUTLIERS, _SAMPLES_TO_COMPARE = 8, 500, 300
# In median absolute deviations, and as 1 less a correlation.
_OUTLYING, _LEAST_DISTANCE = 10, 0.05
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|mrz|mär|okt|dez)"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d\d?"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.](\d\d){1,2}",
    re.IGNORECASE,
)


def inspect(dataset: Dataset, survey: Survey) -> Iterator[Finding]:
    values, samples = dataset.values, dataset.samples
    if survey.missing:
        message = f"Missing values: {survey.missing:,} of {values.size:,}. Jobs fill them inside each split."
        yield Finding(code="missing_values", message=message)
    yield from _odd_names(dataset.features.ids)
    if outliers := _outliers(dataset):
        message = f"These samples are far less like the others than is usual here: {listing(outliers)}."
        yield Finding(
            code="outlying_samples", message=f"{message} A job can leave them out by exclude_samples."
        )
    constant = ~(survey.highs > survey.lows) & (len(values) > 1)
    if constant.any():
        names = listing(dataset.features.ids[gene] for gene in np.flatnonzero(constant))
        yield Finding(code="constant_genes", message=f"These genes never vary, and jobs drop them: {names}.")
    if samples.empty:
        names = listing(samples.ids[row] for row in samples.empty)
        yield Finding(
            code="empty_samples", message=f"These samples have no values, and jobs leave them out: {names}."
        )
    if samples.copies:
        sets = "; ".join(listing(samples.ids[i] for i in copies) for copies in samples.copies[:10])
        message = f"These samples have the same values, or nearly, and jobs keep them in one fold: {sets}."
        yield Finding(code="duplicate_samples", message=message)
    if samples.label_column is not None:
        sizes = class_sizes(samples.columns[samples.label_column])
        if unlabelled := len(samples.ids) - sum(sizes.values()):
            message = f"Samples with no label, which jobs leave out: {unlabelled}."
            yield Finding(code="unlabelled_samples", message=message)
        if small := [name for name, size in sizes.items() if size < _SMALL_CLASS]:
            message = f"These classes have fewer than {_SMALL_CLASS} samples: {listing(small)}."
            yield Finding(code="small_classes", message=message)
        labels = np.array(categories(samples.columns[samples.label_column]), dtype=object)
        yield from _confounders(dataset, survey, [np.equal(labels, name) for name in sizes])


def _odd_names(ids: list[str]) -> Iterator[Finding]:
    if dates := [
        name for name in ids if (name[0].isdecimal() or name[3:4] in ("-", " ")) and _DATE.fullmatch(name)
    ]:
        message = f"A spreadsheet seems to have made dates of these gene names: {listing(dates, 30)}."
        yield Finding(code="gene_names_as_dates", message=message)
    if count := sum(name.startswith(CONTROL_PREFIXES) for name in ids):
        yield Finding.info(
            "control_features", f"Control features, which jobs leave out unless asked: {count}."
        )


def _outliers(dataset: Dataset) -> list[str]:
    """By each sample's correlation with the one most like it, so that a small class is not outlying."""
    values = dataset.values
    if (
        len(values) < _SAMPLES_FOR_OUTLIERS
        or values.shape[1] < FEATURES_FOR_COPIES
        or dataset.scale == "categorical"
    ):
        return []
    some = np.nan_to_num(values[:, :: 1 + values.shape[1] // _GENES_FOR_OUTLIERS])
    if dataset.scale != "log":
        some = np.arcsinh(some / (np.abs(some).mean(axis=1, keepdims=True) / 10 + 1e-300))
    some -= some.mean(axis=1, keepdims=True)
    some /= np.linalg.norm(some, axis=1, keepdims=True) + 1e-300
    # The highest is a sample's own, where it is among those compared.
    distances = 1 - np.partition(some @ some[:: 1 + len(some) // _SAMPLES_TO_COMPARE].T, -2, axis=1)[:, -2]
    typical = np.median(distances)
    limit = max(2 * typical, typical + _OUTLYING * np.median(np.abs(distances - typical)), _LEAST_DISTANCE)
    return [
        dataset.samples.ids[row]
        for row in np.flatnonzero(distances > limit)
        if row not in dataset.samples.empty
    ]


def _confounders(dataset: Dataset, survey: Survey, classes: list[NDArray[np.bool_]]) -> Iterator[Finding]:
    """What gives the classes away without being biology."""
    if len(classes) < 2 or min(members.sum() for members in classes) < 3 or dataset.scale == "categorical":
        return
    values = dataset.values
    copies = np.flatnonzero(np.ptp([values[members.argmax()] for members in classes], axis=0) > 0)
    for members in classes:
        first, *others = np.flatnonzero(members)
        for row in others:
            copies = copies[values[row, copies] == values[first, copies]]
    if copies.size:
        names = listing(dataset.features.ids[gene] for gene in copies)
        message = f"These features have one value in each class, like a copy of the label: {names}."
        yield Finding(code="label_among_features", message=message)
    if dataset.scale == "intensity" and survey.lowest >= 0:
        levels = [np.median(survey.totals[members]) for members in classes]
        if max(levels) > UNEVEN_TOTALS * min(levels) and dataset.values.shape[1] >= FEATURES_FOR_COPIES:
            message = "The classes differ in their samples' totals. If these are reads, set scale to counts."
            yield Finding(code="totals_follow_class", message=message)
