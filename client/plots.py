from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _plotting(name: str) -> Callable[..., "Figure"]:
    def plot(result: Any, *pipeline: str) -> "Figure":
        from genesift.report.page import PLOTS  # Matplotlib is slow to import.

        return PLOTS[name](result, *pipeline)

    return plot


class Plots:
    """The report's plots, as Matplotlib figures. Those of one pipeline can be given its name."""

    plot_comparison = _plotting("comparison")
    plot_sizes = _plotting("sizes")
    plot_heat_map = _plotting("heat_map")
    plot_by_class = _plotting("by_class")
    plot_stability = _plotting("stability")
    plot_roc = _plotting("roc")
    plot_confusion = _plotting("confusion")
    plot_roc_on_test = _plotting("roc_on_test")
    plot_confusion_on_test = _plotting("confusion_on_test")
    plot_permutations = _plotting("permutations")
    plot_audit = _plotting("audit")
    plot_convergence = _plotting("convergence")
    plot_components = _plotting("components")
