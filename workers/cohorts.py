"""A stored data set, or samples sent inline, as a model takes them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from genesift.algorithms.arrays import Floats
from genesift.algorithms.models.calling import Cohort
from genesift.algorithms.models.figures import class_codes
from genesift.algorithms.models.tables import category_codes, number_of, numbers_of
from genesift.formats.dataset import Dataset
from genesift.formats.labels import label_candidates
from genesift.formats.request import Known
from genesift.schemas.categories import is_missing
from genesift.schemas.datasets import Reading, Scale, UploadOptions
from genesift.schemas.models import ModelFacts
from genesift.schemas.predictions import InlineSample
from genesift.schemas.problems import InvalidInput, TooLarge
from genesift.schemas.wording import listing
from genesift.workers.groups import known_groups, profiles_among, with_relatives
from genesift.workers.subjects import subject_column

# A file of a few genes says little of its scale.
_FEATURES_FOR_SCALE = 200
_MOST_INLINE_VALUES = 2_000_000


def cohort_of_dataset(
    facts: ModelFacts, dataset: Dataset, field: str, label_column: str | None = None
) -> Cohort:
    """Return the data set's samples with their labels, if it has any, and related samples in one group."""
    samples = dataset.samples
    values = values_for_model(facts, dataset, field)
    if label_column:
        label_candidates(samples.columns, label_column)
    label = label_column or (
        facts.label_column if facts.label_column in samples.columns else samples.label_column
    )
    if label is None:
        return Cohort(samples.ids, values, field)
    labels = [None if is_missing(cell) else cell for cell in samples.columns[label]]
    y = class_codes(facts.classes, labels)
    rows = range(len(labels))
    groups = known_groups(samples, rows, subject_column(samples, rows, y, label), reads_barcodes=True)
    profiles = profiles_among([(dataset, rows)], sorted(dataset.features.ids))
    groups = with_relatives(groups, samples.table(rows, without=[label]), y, profiles)
    return Cohort(samples.ids, values, field, labels, groups.codes)


def values_for_model(facts: ModelFacts, dataset: Dataset, field: str) -> Floats:
    """Return a column for each of the model's genes, with categories in the model's own codes."""
    samples, features = dataset.samples, dataset.features
    # A short file of a table's features may have had some taken for notes on its samples.
    notes = [gene for gene in facts.genes if gene in samples.columns and gene not in features.ids]
    columns = facts.columns_among([*features.ids, *notes], features.copies, field)
    values = dataset.values.take(np.array(columns, dtype=np.intp), axis=1, mode="clip")
    for position, (gene, column) in enumerate(zip(facts.genes, columns, strict=True)):
        known, words = facts.categories.get(gene), features.categories.get(column)
        if column >= len(features.ids):
            values[:, position] = numbers_of(facts, gene, samples.columns[gene], field)
        elif words is not None:
            recoded = (
                category_codes(known, words) if known else [number_of(gene, word, field) for word in words]
            )
            values[:, position] = np.take(recoded, values[:, position].astype(np.intp))
        elif known:
            values[:, position] = category_codes(known, values[:, position].tolist())
    return values


def cohort_of_samples(facts: ModelFacts, samples: Sequence[InlineSample]) -> Cohort:
    """A gene that only some samples lack is missing in those."""
    ids = [sample.id for sample in samples]
    if len(ids) * len(facts.genes) > _MOST_INLINE_VALUES:
        raise TooLarge(
            "samples",
            f"The samples times the model's genes are past the limit of {_MOST_INLINE_VALUES:,} values",
        )
    if repeated := [name for name, uses in Counter(ids).items() if uses > 1]:
        raise InvalidInput("samples", f"These sample ids occur more than once: {listing(repeated)}")
    facts.columns_among(list({gene for sample in samples for gene in sample.values}), {}, "samples")
    columns = [
        numbers_of(facts, gene, [sample.values.get(gene) for sample in samples], "samples")
        for gene in facts.genes
    ]
    return Cohort(ids, np.array(columns, dtype=np.float64).reshape(len(columns), len(ids)).T, "samples")


def check_scale(trained: Scale, new: Reading, field: str) -> None:
    """Where the new samples' scale is sure. A model also looks at the values themselves."""
    scales = {trained, new.scale}
    is_other = (
        len(scales) == 2 and "categorical" not in scales and ("log" in scales or scales == {"counts", "tpm"})
    )
    if is_other and (new.scale_is_declared or new.n_features >= _FEATURES_FOR_SCALE):
        message = f"These samples are on the scale {new.scale!r}, and the training data on {trained!r}"
        raise InvalidInput(
            field, f"{message}. Give them as they were in training, or correct the upload's scale"
        )


def reading_for(facts: ModelFacts, options: UploadOptions) -> tuple[UploadOptions, Known]:
    """How to read a file of new samples. A panel is too small to show its orientation by its shape."""
    if facts.categories and not options.scale:
        options = options.model_copy(update={"scale": "categorical"})
    return options, Known(set(facts.genes))
