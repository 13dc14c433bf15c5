"""Choosing the figures for a result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..claims.evidence import At
from ..claims.goals import Goals
from ..claims.syntax import ForAll
from ..errors import BadInput
from ..kernel.errors import Rejected
from ..kernel.graph import Graph
from ..statements.theorems.sampled_steps import Approximation
from . import diagram
from .chart import Chart
from .comparison import bounded_key, ends
from .curves import NoPlot
from .drawing import bars, svg
from .error_charts import error_chart
from .formula_charts import formula_chart
from .labels import label
from .markdown import Figure, checked
from .paper_charts import paper_chart
from .slices import marked

if TYPE_CHECKING:
    from ..result import Result

_MOST_DIAGRAMS = 3


def figures(result: Result) -> list[Figure]:
    finding = checked(result)
    if finding is None:
        return []
    claim = finding.goals.claim
    own = {f"The network {name}": graph for name, graph in claim.networks.items()}
    shown = (
        own if result.id == "claim" else {} if result.id == "best" else {"The network": claim.graph}
    )
    small = [(name, graph) for name, graph in shown.items() if graph and diagram.is_small(graph)]
    return plots_of(result, finding.goals) + [
        network_figure(name, graph)._replace(name=f"network{count or ''}")
        for count, (name, graph) in enumerate(small[:_MOST_DIAGRAMS])
    ]


def plots_of(result: Result, goals: Goals) -> list[Figure]:
    try:
        return [plot(chart(result, goals))]
    except (NoPlot, Rejected, BadInput):  # the last two are limits on work and on a number's length
        return _shares(result)


def network_figure(subject: str, graph: Graph) -> Figure:
    return Figure("network", diagram.caption(subject, graph), diagram.diagram(graph).decode())


def plot(chart: Chart) -> Figure:
    return Figure("plot", chart.caption, svg(chart))


def chart(result: Result, goals: Goals) -> Chart:
    """Raises NoPlot where none makes sense."""
    if special := paper_chart(result, goals):
        return special
    if goals.parts and goals.deviations[0].domain.dimension == 1:
        return error_chart(result, goals, goals.deviations[0])
    if goals.parts:
        goals = _marked_part(result, goals.parts)
    cited, first = goals.cited, goals.claim.conditions[0]
    if deviation := cited.deviation(goals) if isinstance(cited, Approximation) else goals.deviation:
        return error_chart(result, goals, deviation)
    if not isinstance(first, ForAll) or first.has_measures or result.vacuous is not False:
        raise NoPlot
    return formula_chart(result, goals.claim, first)


def _marked_part(result: Result, parts: list[Goals]) -> Goals:
    """Of a union, the box in which the error is worst."""
    _, point = marked(result)
    for part in parts:
        box = part.deviations[0].domain
        if len(point) == box.dimension and all(
            map(At(part.terms, point, 64).holds, box.hypotheses)
        ):
            return part
    return parts[0]


def _shares(result: Result) -> list[Figure]:
    """What can always be drawn, however large the network."""
    most, key = dict(result.claimed), bounded_key(result)
    if key and key != "l1_lower_bound" and "bound" in result.measured:
        most[key] = ends(result.measured["bound"]).lower
    shares = [
        (label(name), ends(result.measured[name]).upper / limit)
        for name, limit in most.items()
        if limit and name in result.measured
    ]
    caption = "How much of each limit is used. At these sizes the function is not plotted."
    return [Figure("plot", caption, bars(shares))] if shares else []
