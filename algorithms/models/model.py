"""A fitted pipeline as a list of forms, cut down to the genes it needs, and stored as JSON and arrays."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from genesift.algorithms.arrays import Flags, Floats
from genesift.algorithms.base import Training
from genesift.algorithms.forms import FORMS, Chain, ColumnPick, DepthDivision, Fill, Form, Rescale, narrow
from genesift.algorithms.models import soundness
from genesift.algorithms.models.archive import pack, unpack, unpacked_size
from genesift.algorithms.models.calling import Caller, Cohort
from genesift.algorithms.models.envelope import Envelope
from genesift.algorithms.models.fingerprints import Fingerprints
from genesift.algorithms.models.formula import formula_of
from genesift.algorithms.models.spreadsheet import spreadsheet
from genesift.algorithms.models.tables import cohort_of_frame
from genesift.algorithms.validation.held_out import HeldOut
from genesift.schemas.evidence import Verdict
from genesift.schemas.gene_ids import stem
from genesift.schemas.models import Formula, ModelFacts, Threshold
from genesift.schemas.predictions import Calls
from genesift.schemas.problems import InvalidInput, TooLarge
from genesift.schemas.spec import Alignment
from genesift.schemas.wording import printable

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Model:
    """It takes values on the scale of the training file. Genes are matched by name, and others ignored."""

    facts: ModelFacts
    # With a threshold, the last takes the cut-off from the scores.
    forms: Sequence[Form]
    envelope: Envelope
    fingerprints: Fingerprints | None = None

    @classmethod
    def of(cls, forms: Sequence[Form], data: Training, facts: ModelFacts) -> Self:
        """From forms that were fitted on the data, and facts that name all of its genes."""
        chain, columns = narrow(forms, data.n_classes)
        genes = [facts.genes[column] for column in columns]
        stems = {*genes, *map(stem, genes)} if facts.copies else set()
        needed = {
            "genes": genes,
            "categories": {gene: facts.categories[gene] for gene in genes if gene in facts.categories},
            "copies": {name: count for name, count in facts.copies.items() if name in stems},
        }
        first = next(form for form in chain.links if not isinstance(form, Fill))
        depth = first if isinstance(first, DepthDivision) else None
        return cls(
            facts.model_copy(update=needed),
            chain.links,
            Envelope.of(data.after(ColumnPick(columns)), facts.scale, depth),
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls.from_bytes(Path(path).read_bytes())

    @classmethod
    def from_bytes(cls, content: bytes, max_bytes: int | None = None) -> Self:
        """Raises `InvalidInput` for anything but a sound model."""
        try:
            if max_bytes and unpacked_size(content) > max_bytes:
                raise TooLarge("file", f"The model unpacks to more than the limit of {max_bytes:,} bytes")
            header, (*forms, envelope) = unpack(content, FORMS | {"Envelope": Envelope})
            facts = ModelFacts.model_validate(header)
            hashes = header.get("fingerprints")
            fingerprints = Fingerprints.model_validate(hashes) if hashes else None
            with np.errstate(all="ignore"):
                soundness.check(facts, forms, envelope)
            if facts.threshold and type(forms[-1]) is not Rescale:
                raise ValueError("it has a threshold and no cut-off")
        except TooLarge:
            raise
        except Exception as error:  # zipfile, json and NumPy each have their own kinds.
            cause = f"it lacks or misnames {error}" if isinstance(error, KeyError) else str(error)
            raise InvalidInput(
                "file", printable(f"This is no genesift model that can be used: {cause[:300]}")
            ) from None
        return cls(facts, forms, envelope, fingerprints)

    def to_bytes(self) -> bytes:
        fingerprints = self.fingerprints.model_dump() if self.fingerprints else None
        return pack(self.facts.model_dump() | {"fingerprints": fingerprints}, [*self.forms, self.envelope])

    @property
    def genes(self) -> list[str]:
        return self.facts.genes

    @property
    def classes(self) -> list[str]:
        return self.facts.classes

    @property
    def verdict(self) -> Verdict | None:
        """What the job that made the model found it worth. A model's file may have none."""
        return self.facts.verdict

    def with_facts(self, **changes: Any) -> Self:
        return replace(self, facts=self.facts.model_copy(update=changes))

    def with_threshold(self, threshold: Threshold, cutoff: Floats) -> Self:
        """Return the model with `cutoff`, a value for each class, taken from its scores before a call."""
        forms = [*self.forms, Rescale(cutoff, np.ones_like(cutoff))]
        return replace(self.with_facts(threshold=threshold), forms=forms)

    def formula(self) -> Formula | None:
        """None unless the model is linear."""
        return formula_of(self.forms, self.facts)

    def spreadsheet(self) -> str:
        """The formula as CSV whose cells compute the calls."""
        return spreadsheet(self.formula(), self.genes, self.classes, self.verdict)

    def scores(self, values: Floats) -> Floats:
        """Return a score per sample and class, of which the highest is the call. Nothing is checked.

        `values` has a column for each of `genes`.
        """
        return _apply(self.forms, values)

    def classify(
        self, samples: "pd.DataFrame", labels: Sequence[Any] | None = None, align: Alignment = "none"
    ) -> Calls:
        """Each sample's call and probabilities, the cohort's shift and, given the true labels, metrics."""
        return self.call(cohort_of_frame(self.facts, samples, labels), align)

    def call(self, cohort: Cohort, align: Alignment = "none") -> Calls:
        calls = self.scored_calls(cohort, align)[0]
        if calls.metrics and self.fingerprints is None:
            calls.notes.append(
                "This model's file cannot tell its training samples, so the figures hold only if these are "
                "new. Run its job again for a model that can."
            )
        return calls

    def scored_calls(self, cohort: Cohort, align: Alignment = "none") -> tuple[Calls, HeldOut]:
        """Return the calls, and the scores behind them."""
        caller = self._caller()
        with np.errstate(all="ignore"):  # A sample that overflows is not called.
            scored = caller.scored(cohort, align == "cohort")
            return caller.calls(cohort, scored), scored.held_out

    def is_called(self, values: Floats) -> Flags:
        """Return whether each sample would get a call, from a column for each of `genes`."""
        with np.errstate(all="ignore"):
            return self._caller().is_called(values)

    def predict(self, samples: "pd.DataFrame") -> list[str | None]:
        """Each sample's class, or None for no call."""
        return [each.label for each in self.classify(samples).predictions]

    def _caller(self) -> Caller:
        forms = self.forms
        cutoff = None
        if self.facts.threshold and isinstance(forms[-1], Rescale):
            cutoff = forms[-1].origin
            forms = forms[:-1]
        return Caller(self.facts, self.envelope, partial(_apply, forms), cutoff, self.fingerprints)


def _apply(forms: Sequence[Form], values: Floats) -> Floats:
    parts = np.array_split(values, 1 + len(values) // _ROWS_AT_ONCE)
    return np.vstack([Chain(forms).apply(part) for part in parts])
