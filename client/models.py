"""Models that live on a server."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any, cast

from genesift.client.errors import GenesiftError
from genesift.client.handles import Dataset, path_of, plain_json, upload
from genesift.client.transport import Transport
from genesift.client.uploads import FilePath, Source
from genesift.schemas.categories import is_missing
from genesift.schemas.gene_ids import distinct, repeats
from genesift.schemas.models import ModelInfo
from genesift.schemas.predictions import Predictions
from genesift.schemas.problems import InvalidInput
from genesift.schemas.spec import Alignment

Values = Mapping[str, Mapping[str, Any]]


@dataclass
class Model:
    """`info` has its genes, its classes and, if it is linear, its formula."""

    _transport: Transport = field(repr=False)
    info: ModelInfo

    @property
    def id(self) -> str:
        return self.info.id

    def predict(
        self,
        samples: "Dataset | Source | Values",
        *,
        label_column: str | None = None,
        align: Alignment = "none",
        external_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Predictions:
        """Call a data set, a file, a data frame with a row per sample, or values by sample and gene.

        Of a frame or values, only the model's genes are sent. Anything else, or a frame with a
        `label_column`, is uploaded first.
        """
        is_inline = isinstance(samples, Mapping) or (hasattr(samples, "columns") and not label_column)
        if not (is_inline or isinstance(samples, Dataset)):
            samples = upload(
                self._transport,
                "/datasets",
                {"file": cast(Source, samples)},
                {"model_id": self.id, "idempotency_key": idempotency_key and f"{idempotency_key} upload"},
            )
        source = (
            {"dataset_id": samples.id} if isinstance(samples, Dataset) else {"samples": self._inline(samples)}
        )
        body = plain_json(
            {**source, "label_column": label_column, "align": align, "external_id": external_id}
        )
        reply = self._transport.request(
            "POST", path_of("models", self.id, "predictions"), idempotency_key, json=body
        )
        return Predictions.model_validate_json(reply.content)

    def pin(self, pinned: bool = True) -> None:
        """A pinned model is never aged out, and is deleted only by force."""
        self._transport.request("PUT" if pinned else "DELETE", path_of("models", self.id, "pin"))
        self.info.pinned = pinned

    def delete(self, *, force: bool = False) -> None:
        self._transport.request("DELETE", path_of("models", self.id), params={"force": force})

    def file(self) -> bytes:
        return self._transport.request("GET", path_of("models", self.id, "file")).content

    def save(self, path: FilePath) -> None:
        """For `genesift.algorithms.Model.load`, `genesift predict` or another server."""
        Path(path).expanduser().write_bytes(self.file())

    def spreadsheet(self) -> str:
        """CSV whose formulas give a linear model's calls."""
        return self._transport.request("GET", path_of("models", self.id, "spreadsheet")).text

    def _inline(self, samples: Any) -> list[dict[str, Any]]:
        rows: Iterable[tuple[Any, Mapping[Any, Any]]]
        if isinstance(samples, Mapping):
            if not all(isinstance(values, Mapping) for values in samples.values()):
                raise TypeError("Give the values by sample and gene: {sample: {gene: value}}.")
            rows = samples.items()
        else:
            names = list(map(str, samples.columns))
            try:
                columns = self.info.columns_among(distinct(names), repeats(names), "samples")
            except InvalidInput as refusal:
                raise GenesiftError(refusal) from None
            needed = samples.iloc[:, columns].set_axis(self.info.genes, axis=1)
            # As `read_csv` gives it: numbered rows, with the ids in a column of text.
            first = samples.iloc[:, 0]
            has_ids = (
                samples.index.name is None
                and samples.index.dtype.kind == "i"
                and first.dtype.kind == "O"
                and 0 not in columns
                and first.is_unique
            )
            rows = zip(first if has_ids else samples.index, needed.to_dict("records"), strict=True)
        genes = set(self.info.genes)
        return [
            {
                "id": str(sample),
                "values": {str(gene): _cell(value) for gene, value in values.items() if str(gene) in genes},
            }
            for sample, values in rows
        ]


def _cell(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    return (
        str(value) if is_missing(str(value)) or (isinstance(value, float) and not isfinite(value)) else value
    )
