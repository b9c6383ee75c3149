"""Plots of how well pipelines do. Those of one pipeline take its name, and default to the recommended one."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genesift.report.drawing import (
    COLOURS,
    GREY,
    NothingToPlot,
    canvas,
    legend,
    percent_axis,
    plot,
    rows,
    series,
    short,
)
from genesift.schemas.metrics import ConfusionMatrix, Estimate, RocCurve
from genesift.schemas.results import JobResult

_MOST_PIPELINES, _MOST_CELLS_WITH_TEXT = 40, 200
_ACCURACY = "Balanced accuracy (dotted: chance)"


@plot
def comparison(result: JobResult) -> Figure:
    found = {each.name: each.evidence.balanced_accuracy for each in result.pipelines if each.evidence}
    if not found:
        raise NothingToPlot("The job ran no validation.")
    names = sorted(found, key=lambda name: -found[name].value)[:_MOST_PIPELINES]
    figure, axes = canvas(0.8 + 0.28 * len(names))
    values, low, high = _bounds([found[name] for name in names])
    axes.errorbar(values, range(len(names)), xerr=[values - low, high - values], fmt="o", color=COLOURS[0])
    rows(axes, names)
    percent_axis(axes, "x", _ACCURACY, result.chance)
    return figure


@plot
def sizes(result: JobResult) -> Figure:
    """Sweeps and Pareto fronts."""
    lines = {
        curve.pipeline: [
            (point.value, point.balanced_accuracy) for point in curve.points if point.balanced_accuracy
        ]
        for curve in result.curves
    } or {
        f"{each.name} front": [
            (point.size, point.metrics.balanced_accuracy) for point in each.front if point.metrics
        ]
        for each in result.pipelines
    }
    if not (lines := {name: points for name, points in lines.items() if points}):
        raise NothingToPlot("The job has no validated sweep or front.")
    figure, axes = canvas(3.2)
    handles = []
    for number, points in enumerate(lines.values()):
        across, (values, low, high) = [size for size, _ in points], _bounds([each for _, each in points])
        handles += axes.plot(across, values, markersize=4, **series(number))
        axes.fill_between(across, low, high, color=series(number)["color"], alpha=0.12, linewidth=0)
    parameter = result.curves[0].parameter if result.curves else "max_genes"
    axes.set_xlabel("Genes, at most" if parameter == "max_genes" else parameter)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    percent_axis(axes, "y", _ACCURACY, result.chance)
    legend(axes, handles, list(lines))
    return figure


@plot
def roc(result: JobResult, pipeline: str | None = None) -> Figure:
    if not (curves := result.pipeline(pipeline).roc):
        raise NothingToPlot("The job ran no validation.")
    return _roc(curves)


@plot
def roc_on_test(result: JobResult, pipeline: str | None = None) -> Figure:
    test = result.pipeline(pipeline).test
    if not test or not test.roc:
        raise NothingToPlot("The job called no test samples of two classes.")
    return _roc(test.roc)


def _roc(curves: dict[str, RocCurve]) -> Figure:
    figure, axes = canvas(3.4, 5.4)
    handles = [
        axes.plot(
            curve.false_positive_rate,
            curve.sensitivity,
            color=series(number)["color"],
            linestyle="-" if number < len(COLOURS) else "--",
        )[0]
        for number, curve in enumerate(curves.values())
    ]
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    percent_axis(axes, "x", "False positive rate")
    percent_axis(axes, "y", "Sensitivity")
    legend(axes, handles, list(curves))
    return figure


@plot
def confusion(result: JobResult, pipeline: str | None = None) -> Figure:
    if not (matrix := result.pipeline(pipeline).confusion_matrix):
        raise NothingToPlot("The job ran no validation.")
    return _confusion(matrix, n_repeats=len(result.pipeline(pipeline).predictions[0].predicted))


@plot
def confusion_on_test(result: JobResult, pipeline: str | None = None) -> Figure:
    test = result.pipeline(pipeline).test
    if not test or not test.confusion_matrix:
        raise NothingToPlot("The job called no test samples.")
    return _confusion(test.confusion_matrix, n_repeats=1)


def _confusion(matrix: ConfusionMatrix, n_repeats: int) -> Figure:
    """Each cell has its number of samples in an average repeat, and is shaded by its share of the row."""
    counts = np.array(matrix.counts)
    called = list(map(short, matrix.classes))
    if any(matrix.no_calls):
        counts = np.column_stack([counts, matrix.no_calls])
        called.append("no call")
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    side = min(7.5, 1.6 + 0.42 * len(called) + 0.06 * max(map(len, called)))
    figure, axes = canvas(side - 0.2, side + 0.2)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for (row, column), share in np.ndenumerate(shares) if shares.size <= _MOST_CELLS_WITH_TEXT else ():
        if share > 0:
            axes.text(
                column,
                row,
                f"{round(counts[row, column] / n_repeats, 1):g}\n{share:.0%}",
                ha="center",
                va="center",
                color="white" if share > 0.55 else "black",
                in_layout=False,
            )
    rows(axes, matrix.classes)
    axes.set_xticks(range(len(called)), called, rotation=35, ha="right", rotation_mode="anchor")
    axes.set(xlabel="Called", ylabel="True class")
    return figure


@plot
def permutations(result: JobResult, pipeline: str | None = None) -> Figure:
    if not (test := result.pipeline(pipeline).permutation_test):
        raise NothingToPlot("This pipeline had no permutation test.")
    figure, axes = canvas(2.3)
    counts, edges = np.histogram(test.shuffled, np.linspace(0, 1, 41))
    handles = [
        axes.stairs(counts, edges, fill=True, color=COLOURS[4]),
        axes.axvline(test.observed, color=COLOURS[5], linewidth=2),
    ]
    percent_axis(axes, "x", "Balanced accuracy in one repeat")
    axes.set_ylabel("Shuffles")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    legend(axes, handles, ["Shuffled labels", "Real labels"])
    return figure


@plot
def audit(result: JobResult) -> Figure:
    if not (audits := {each.name: each.audit for each in result.pipelines[:_MOST_PIPELINES] if each.audit}):
        raise NothingToPlot("The job had no bias audit.")
    figure, axes = canvas(0.9 + 0.75 * len(audits))
    handles = []
    for offset, protocol, colour in ((-0.17, "honest", COLOURS[0]), (0.17, "paper", COLOURS[5])):
        found, places = [getattr(each, protocol) for each in audits.values()], np.arange(len(audits)) + offset
        handles += axes.plot([each.real_labels for each in found], places, "D", color=colour)
        handles += axes.plot(
            np.ravel([each.shuffled for each in found]),
            places.repeat(len(found[0].shuffled)),
            "|",
            color=colour,
            markersize=10,
        )
    rows(axes, list(audits))
    percent_axis(axes, "x", _ACCURACY, result.chance)
    legend(
        axes,
        handles,
        [
            f"{protocol}, {labels}"
            for protocol in ("Honest", "Papers' way")
            for labels in ("real", "shuffled")
        ],
    )
    return figure


@plot
def convergence(result: JobResult) -> Figure:
    histories = {
        each.name: details["history"]
        for each in result.pipelines
        for details in each.details.values()
        if "evaluations" in details and len(details.get("history", ())) > 1
    }
    if not histories:
        raise NothingToPlot("The job ran no population search.")
    figure, axes = canvas(2.8)
    handles = [
        axes.plot(range(1, len(each) + 1), each, color=series(number)["color"])[0]
        for number, each in enumerate(histories.values())
    ]
    axes.set(xlabel="Generation", ylabel="Best fitness")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes, handles, list(histories))
    return figure


def _bounds(estimates: list[Estimate]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, low, high = np.transpose([(each.value, each.low, each.high) for each in estimates])
    return values, low, high
