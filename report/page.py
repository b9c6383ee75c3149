"""The report: one HTML file with no scripts, that needs nothing else."""

import base64
from collections.abc import Callable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from matplotlib.figure import Figure

from genesift.report import accuracy_plots, gene_plots
from genesift.report.drawing import NothingToPlot, svg
from genesift.report.methods import methods, steps_run
from genesift.schemas.metrics import Estimate
from genesift.schemas.predictions import Prediction
from genesift.schemas.results import JobResult

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

PLOTS: dict[str, Callable[..., Figure]] = {
    each.__name__: each
    for each in (
        accuracy_plots.comparison,
        accuracy_plots.sizes,
        gene_plots.heat_map,
        gene_plots.by_class,
        gene_plots.stability,
        accuracy_plots.roc,
        accuracy_plots.confusion,
        accuracy_plots.roc_on_test,
        accuracy_plots.confusion_on_test,
        accuracy_plots.permutations,
        accuracy_plots.audit,
        accuracy_plots.convergence,
        gene_plots.components,
    )
}
_MOST_LISTED = 20


def render(result: JobResult) -> str:
    best = result.pipeline()
    ranked = sorted(
        result.pipelines, key=lambda each: -(each.evidence.balanced_accuracy.value if each.evidence else -1)
    )
    with_panel = next((each for each in [best, *ranked] if any(gene.values for gene in each.panel)), best)
    with_components = next((each for each in [best, *ranked] if each.components), best)

    def figure(name: str, *pipeline: str) -> str | None:
        """As an image, in which nothing can run."""
        try:
            drawn = svg(PLOTS[name](result, *pipeline))
        except NothingToPlot:
            return None
        return f"data:image/svg+xml;base64,{base64.b64encode(drawn.encode()).decode()}"

    often_mistaken = [each for each in best.predictions if each.share_mistaken >= 0.5]
    often_mistaken.sort(key=lambda each: -each.share_mistaken)
    return _template().render(
        result=result,
        best=best,
        ranked=ranked,
        with_panel=with_panel,
        with_components=with_components,
        misclassified=often_mistaken,
        wrong_on_test=_wrong_on_test(result),
        most_listed=_MOST_LISTED,
        steps=steps_run(result),
        methods=methods(result),
        figure=figure,
        policy=POLICY,
    )


def _wrong_on_test(result: JobResult) -> list[tuple[Prediction, str]]:
    """The test samples that were called wrongly or not at all, each with its true class."""
    calls = result.pipeline().test
    if calls is None or result.data.test is None:
        return []
    labels = result.data.test.samples
    known = [(each, labels[each.sample]) for each in calls.predictions if each.sample in labels]
    wrong = [(each, label) for each, label in known if each.label != label]
    return sorted(wrong, key=lambda pair: pair[0].label is None)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("genesift.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"interval": _interval, "percent": "{:.0%}".format, "thousands": "{:,}".format}
    return environment.get_template("report.html")


def _interval(estimate: Estimate | None) -> str:
    return estimate.as_percent() if estimate else ""
