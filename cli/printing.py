"""What a run shows in the terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from genesift.client import Result
from genesift.schemas.datasets import Preview, Reading
from genesift.schemas.evidence import Verdict
from genesift.schemas.predictions import Calls
from genesift.schemas.results import PipelineResult

_MOST_NAMES = 20
_GENES_PER_COMPONENT = 3
# A name from a file must not steer the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def print_dataset(title: str, dataset: Reading) -> None:
    classes = ", ".join(f"{name} {size}" for name, size in dataset.classes.items()) or "no classes"
    _say(f"{title}: {dataset.n_samples:,} samples x {dataset.n_features:,} features ({classes})", "bold")
    for finding in dataset.findings:
        _say(f"  {finding.message}", "dim" if finding.severity == "info" else "yellow")


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column holds ids, which must stay whole to be copied."""
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*map(printable_line, row))
    _console().print(table)


def print_preview(preview: Preview) -> None:
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for feature in preview.features:
        table.add_column(printable_line(feature), justify="right", overflow="fold")
    for sample, row in zip(preview.samples, preview.values, strict=True):
        cells = (f"{value:.8g}" if isinstance(value, float) else value or "" for value in row)
        table.add_row(*map(printable_line, (sample, *cells)))
    _console().print(table)


def print_result(result: Result) -> None:
    rows = [_figures(pipeline) for pipeline in result.pipelines]
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    table = Table("pipeline", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=len(headings) > 6)
    table.columns[0].overflow = "fold"
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    for pipeline, row in zip(result.pipelines, rows, strict=True):
        table.add_row(
            pipeline.name.translate(_CONTROLS), *(row.get(heading, "failed") for heading in headings)
        )
    _console().print(table)

    remarks = list(result.data.notes)
    if any(pipeline.metrics for pipeline in result.pipelines):
        remarks.insert(
            0, f"Chance is {1 / len(result.data.classes):.0%}. Every step was fitted inside each split."
        )
    if any(pipeline.metrics_without_threshold for pipeline in result.pipelines):
        remarks.append("The table's validation figures are without the threshold.")
    if any(pipeline.paper_protocol for pipeline in result.pipelines):
        remarks.append(
            "The biased claim is the exception: it reduces first, and will not hold on new samples."
        )
    _say(" ".join(remarks), "dim")
    if differing := [f"{each.first} and {each.second}" for each in result.comparisons if each.different]:
        _say(f"Shown to differ: {'; '.join(differing)}.", "dim")
    elif result.comparisons:
        _say("No two pipelines are shown to differ.", "dim")
    for pipeline in result.pipelines:
        _say("")
        _say(pipeline.name, "bold")
        _say(pipeline.error or _reduct(pipeline, result), "red" if pipeline.error else "")
        for note in [*_extras(pipeline), *pipeline.notes]:
            _say(note, "dim")
    recommended = result.recommendation
    _say("")
    _say(
        f"{recommended.pipeline}: {recommended.verdict.text}",
        "bold green" if recommended.verdict.is_pass else "bold yellow",
    )
    _say("")


def print_cohort(calls: Calls) -> None:
    """To standard error, so that the calls alone can be piped."""
    declined = sum(each.status == "no_call" for each in calls.predictions)
    remarks = [f"Called {len(calls.predictions) - declined} of {len(calls.predictions)} samples."]
    if calls.metrics:
        main = calls.metrics.balanced_accuracy
        remarks.append(
            f"Balanced accuracy: {main.value:.1%} ({100 * main.low:.0f} to {100 * main.high:.0f})."
        )
    print(printable_line(" ".join(remarks + calls.notes)), file=sys.stderr)
    print_verdict(calls.verdict)


def print_verdict(verdict: Verdict | None) -> None:
    """A model's verdict, to standard error."""
    if verdict:
        print(printable_line(f"The model's verdict: {verdict.text}"), file=sys.stderr)


def printable_line(text: str) -> str:
    return text.translate(_CONTROLS).rstrip()


def _extras(pipeline: PipelineResult) -> Iterator[str]:
    if pipeline.reference_genes:
        yield f"Reference genes: {', '.join(pipeline.reference_genes[:_MOST_NAMES])}"
    if front := [
        f"{point.size}: {point.metrics.balanced_accuracy.value:.0%}"
        for point in pipeline.front
        if point.metrics
    ]:
        yield f"By number of genes: {', '.join(front)}."
    if pipeline.stability:
        yield f"Agreement of the splits' genes: {pipeline.stability.nogueira:.2f} (0 is random, 1 is full)."
    if audit := pipeline.audit:
        for name, row in (("Honest", audit.honest), ("By the papers' protocol", audit.paper)):
            shuffled = f"{row.shuffled_median:.0%} on the median shuffle"
            yield f"{name}: {row.real_labels:.0%} on the real labels, and {shuffled}."


def _figures(pipeline: PipelineResult) -> dict[str, str]:
    figures = {}
    if metrics := pipeline.evidence:
        main = metrics.balanced_accuracy
        figures["balanced\naccuracy"] = f"{main.value:.1%}"
        figures["95%\ninterval"] = f"{100 * main.low:.0f}-{main.high:.0%}"
        figures["accuracy"] = f"{metrics.accuracy.value:.1%}"
        figures["AUC"] = f"{metrics.auc.value:.3f}" if metrics.auc else ""
    if test := pipeline.test:
        figures["test\nset"] = f"{test.metrics.balanced_accuracy.value:.1%}" if test.metrics else ""
    if pipeline.paper_protocol:
        figures["biased\nclaim"] = f"{pipeline.paper_protocol.claimed_accuracy:.1%}"
    if pipeline.timings:
        figures |= {
            "genes\nneeded": f"{pipeline.genes_needed:,}",
            "seconds": f"{pipeline.timings.total_seconds:.1f}",
        }
    return figures


def _reduct(pipeline: PipelineResult, result: Result) -> str:
    if pipeline.components:
        first = pipeline.components[0]
        genes = ", ".join(
            result.gene_name(loading.gene) for loading in first.top_genes[:_GENES_PER_COMPONENT]
        )
        return f"Components: {len(pipeline.components)}. The first, {first.name}, is led by {genes}."
    rest = len(pipeline.selected) - _MOST_NAMES
    genes = ", ".join(map(result.gene_name, pipeline.selected[:_MOST_NAMES])) or "No genes."
    return genes + f" and {rest:,} more" * (rest > 0)


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def _say(text: str, style: str = "") -> None:
    _console().print(printable_line(text), style=style)
