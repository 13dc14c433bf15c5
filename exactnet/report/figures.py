"""Choosing the figures for a result."""

from functools import partial

from ..errors import BadInput
from ..kernel.errors import Rejected
from ..prover.outcomes import GaveUp
from ..result import Result
from . import diagram
from .chart import Bars, Chart
from .comparison import bounded_key, ends
from .curves import TooCostly
from .document import Figure, plain
from .error_charts import error_chart
from .labels import label
from .page import checked
from .paper_charts import paper_chart


def figures(result: Result) -> list[Figure]:
    finding = checked(result)
    if finding is None:
        return []
    claim, found = finding.goals.claim, []
    try:
        plot = paper_chart(result, finding) or error_chart(result, finding.goals) or _shares(result)
    except (TooCostly, Rejected, BadInput, GaveUp):  # the last two are limits on a number's length
        plot = _shares(result)
    if plot is not None:
        found.append(figure(*plot))
    if claim.graph is not None and diagram.is_small(claim.graph):
        caption = plain(diagram.caption(claim.graph))
        found.append(Figure("network", caption, partial(diagram.diagram, claim.graph)))
    return found


def figure(chart: Chart | Bars, caption: str) -> Figure:
    def draw() -> bytes:
        from .drawing import svg

        return svg(chart)

    return Figure("plot", plain(caption), draw)


def _shares(result: Result) -> tuple[Bars, str] | None:
    """What can always be drawn, however large the network."""
    most, key = dict(result.claimed), bounded_key(result)
    if key and key != "l1_lower_bound" and "bound" in result.measured:
        most[key] = ends(result.measured["bound"]).lower
    shares = [
        (label(name), ends(result.measured[name]).upper / limit)
        for name, limit in most.items()
        if limit and name in result.measured
    ]
    caption = "How much of each claimed limit is used. At these sizes the function is not plotted."
    return (Bars(shares), caption) if shares else None
