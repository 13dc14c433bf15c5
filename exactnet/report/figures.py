"""Choosing the figures for a result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..claims.evidence import At
from ..claims.goals import Goals
from ..claims.syntax import ForAll
from ..errors import BadInput
from ..kernel.errors import Rejected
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
from .notes import paper_of
from .paper_charts import paper_chart
from .slices import marked

if TYPE_CHECKING:
    from ..result import Result

_MOST_DIAGRAMS = 3


def figures(result: Result) -> list[Figure]:
    finding = checked(result)
    if finding is None:
        return []
    try:
        found = [plot(chart(result, finding.goals))]
    except (NoPlot, Rejected, BadInput):  # the last two are limits on work and on a number's length
        found = _shares(result)
    claim = finding.goals.claim
    own = result.id != "error" and not paper_of(result)
    shown = (
        {f"The network {n}": g for n, g in claim.networks.items()}
        if own
        else {"The network": claim.graph}
    )
    small = [(name, graph) for name, graph in shown.items() if graph and diagram.is_small(graph)]
    for count, (name, graph) in enumerate(small[:_MOST_DIAGRAMS]):
        found.append(
            Figure(
                f"network{count or ''}",
                diagram.caption(name, graph),
                diagram.diagram(graph).decode(),
            )
        )
    return found


def plot(chart: Chart) -> Figure:
    return Figure("plot", chart.caption, svg(chart))


def chart(result: Result, goals: Goals) -> Chart:
    """Raises NoPlot where none makes sense."""
    if special := paper_chart(result, goals):
        return special
    if goals.parts:
        goals = _marked_part(result, goals.parts)
    cited, first = goals.cited, goals.claim.conditions[0]
    if deviation := cited.deviation(goals) if isinstance(cited, Approximation) else goals.deviation:
        return error_chart(result, goals, deviation)
    if not isinstance(first, ForAll) or (result and result.reason):  # it may be vacuous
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
