"""A result's tables, as CSV and as a workbook. Users' words stay text in both."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from genesift.schemas.metrics import Estimate, Metrics
from genesift.schemas.panels import Annotation
from genesift.schemas.predictions import Calls
from genesift.schemas.results import JobResult
from genesift.schemas.spreadsheets import as_text, csv_line

Cell = str | float | None
# The first is the header.
Rows = Iterable[Sequence[Cell]]
TableName = Literal["panel", "metrics", "predictions", "reduced"]

_WORKSHEET_ROWS, _WORKSHEET_COLUMNS = 1_048_576, 16_384
_GENE_FIGURES = ("highest_in", "lowest_in", "effect_size", "adjusted_p_value", "frequency")


def panel(result: JobResult) -> Iterator[Sequence[Cell]]:
    yield "pipeline", "feature", "role", "symbol", "description", *_GENE_FIGURES, "substitutes"
    for pipeline in result.pipelines:
        figures = {each.gene: each for each in pipeline.panel}
        roles = {
            "selected": pipeline.selected,
            "in_components": pipeline.component_genes,
            "reference": pipeline.reference_genes,
        }
        for role, genes in roles.items():
            for gene in genes:
                notes, own = result.annotations.get(gene, Annotation()), figures.get(gene)
                others = "; ".join(each.gene for each in own.substitutes) if own else None
                yield (
                    pipeline.name,
                    gene,
                    role,
                    notes.symbol,
                    notes.description,
                    *(getattr(own, name, None) for name in _GENE_FIGURES),
                    others,
                )


def metrics(result: JobResult) -> Iterator[Sequence[Cell]]:
    yield "pipeline", "basis", "metric", "class", "value", "low", "high"
    best = result.recommendation
    found = [
        (best.pipeline, "recommendation", best.metrics),
        (best.pipeline, "recommendation_without_threshold", best.metrics_without_threshold),
    ]
    for each in result.pipelines:
        bases = {
            "validation": each.metrics,
            "validation_without_threshold": each.metrics_without_threshold,
            "leave_one_batch_out": each.leave_one_batch_out,
            "test_set": each.test.metrics if each.test else None,
        }
        found += [(each.name, basis, figures) for basis, figures in bases.items()]
    for name, basis, figures in found:
        for metric, label, estimate in _estimates(figures) if figures else ():
            yield name, basis, metric, label, estimate.value, estimate.low, estimate.high
        if figures and figures.balanced_accuracy_when_called:
            yield name, basis, "share_called", None, figures.share_called, None, None


def predictions(result: JobResult) -> Iterator[Sequence[Cell]]:
    """Each sample's commonest call when it was held out, and the calls on a test set."""
    yield "pipeline", "sample", "class", "called", "share_right", "from"
    test_labels = result.data.test.samples if result.data.test else {}
    for pipeline in result.pipelines:
        for each in pipeline.predictions:
            yield (
                pipeline.name,
                each.sample,
                each.label,
                Counter(each.predicted).most_common(1)[0][0] or "no_call",
                each.share_right,
                "validation",
            )
        for call in pipeline.test.predictions if pipeline.test else ():
            yield (
                pipeline.name,
                call.sample,
                test_labels.get(call.sample),
                call.label or call.status,
                None,
                "test set",
            )


def reduced(samples: Mapping[str, str], features: Sequence[str], values: Rows) -> Iterator[Sequence[Cell]]:
    yield "sample", "class", *features
    for (sample, label), row in zip(samples.items(), values, strict=True):
        yield sample, label, *row


def calls(answer: Calls) -> Iterator[Sequence[Cell]]:
    """A row per sample. Unless the model's verdict is a pass, each row ends in that verdict's code."""
    classes = next((list(each.probabilities) for each in answer.predictions if each.probabilities), [])
    warning = {"verdict": answer.warning} if answer.warning else {}
    yield "sample", "status", "label", *(f"p({name})" for name in classes), "flags", *warning
    for each in answer.predictions:
        chances = (round(each.probabilities[name], 4) if each.probabilities else None for name in classes)
        yield each.sample, each.status, each.label, *chances, each.remarks, *warning.values()


TABLES: dict[str, Callable[[JobResult], Rows]] = {
    "panel": panel,
    "metrics": metrics,
    "predictions": predictions,
}


def as_csv(rows: Rows) -> str:
    return "".join(csv_line(as_text(cell) if isinstance(cell, str) else cell for cell in row) for row in rows)


def as_workbook(tables: Mapping[str, Rows]) -> bytes:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "constant_memory": True}
    with Workbook(buffer := io.BytesIO(), options) as book:
        bold = book.add_format({"bold": True})
        for name, rows in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, 12, 16)
            for number, row in enumerate(rows):
                if len(row) > _WORKSHEET_COLUMNS or number == _WORKSHEET_ROWS - 1:
                    sheet.write_string(
                        number, 0, "This table is too large for a worksheet. Download it as CSV."
                    )
                    break
                for column, cell in enumerate(row):
                    if cell is not None:  # The general `write` would still take {=...} for a formula.
                        (sheet.write_string if isinstance(cell, str) else sheet.write_number)(
                            number, column, cell, None if number else bold
                        )
    return buffer.getvalue()


def _estimates(figures: Metrics) -> Iterator[tuple[str, str | None, Estimate]]:
    for metric, found in figures:
        if isinstance(found, dict):
            yield from ((metric, label, estimate) for label, estimate in found.items())
        elif isinstance(found, Estimate):
            yield metric, None, found
