"""Charts for the results that conclude by a cited theorem."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..claims.goals import Goals
from ..kernel.arithmetic.numbers import HALF, ONE, ZERO, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph
from ..kernel.terms import Terms, variable
from ..statements.theorems.descartes_oscillation import LogisticDistance, SawtoothDistance
from ..statements.theorems.extraction_induction import Recipe
from ..statements.theorems.newman_product import FACTOR, FIRST_TRUE, NewmanBound, NewmanForAll
from ..statements.theorems.pieces_and_convexity import (
    INTERVAL,
    PRINTED_CONSTANT,
    ShallowDistance,
    most_pieces,
)
from .chart import SAMPLED, Chart, Curve, Panel, Series, dots
from .comparison import ends
from .curves import MOST_SAMPLES, Grid, Line, NoPlot, source

if TYPE_CHECKING:
    from ..result import Result

_MOST_NEWMAN_NODES = 5000


def paper_chart(result: Result, goals: Goals) -> Chart | None:
    match goals.cited:
        case Recipe():
            return _gate(mpq(1, 8))
        case NewmanBound(r):
            return _newman(result, r)
        case NewmanForAll():
            return _newman_for_all()
        case SawtoothDistance() | LogisticDistance() if result:
            return _oscillation(goals, goals.cited)
        case ShallowDistance(layers, nodes, is_concrete):
            return _reciprocal(goals) if is_concrete else _shallow_bounds(result, layers, nodes)
    return None


def _curve(
    terms: Terms, poly: Poly, line: Line, graph: Graph | None = None, bits: int = 0
) -> Curve:
    function = source(terms, [poly], graph, bits)
    grid = Grid(terms, line, [function])
    return grid.curve(grid.columns(function)[0])


def _network(goals: Goals, line: Line, bits: int = 0) -> Series:
    curve = _curve(goals.terms, goals.subject(1).polys[0], line, goals.claim.graph, bits)
    return Series("network", "approximant", curve)


def _gate(delta: mpq) -> Chart:
    terms, x = Terms(), variable(0)
    g = terms.relu(terms.relu(x) - terms.relu((x + delta - 1) / delta))
    series = Series("g(x)", "approximant", _curve(terms, g, Line(-ONE, mpq(2))))
    caption = (
        f"The recipe's gate g, drawn for δ = {delta}. It is x from 0 to 1 − δ, and 0 outside "
        "(0, 1). So it passes the wanted block and stops those shifted by a whole number."
    )
    return Chart("x", [Panel("value", [series])], caption)


def _newman_errors(r: int) -> list[tuple[mpq, mpq]]:
    """x and x - A(x), evenly spaced in log x from well below the error's first peak."""
    nodes = [math.exp(-i / math.sqrt(r)) for i in range(1, r)]
    depth, pairs = math.sqrt(r) + math.log(r) / 2 + 4, []
    for x in (math.exp(depth * (i / MOST_SAMPLES - 1)) for i in range(MOST_SAMPLES + 1)):
        p = math.prod([(a - x) / (a + x) for a in nodes])  # subtracting would cancel every digit
        pairs.append((mpq(x), mpq(2 * x * p / (1 + p))))
    return pairs


def _newman(result: Result, r: int) -> Chart:
    if r > _MOST_NEWMAN_NODES:
        raise NoPlot
    pairs = _newman_errors(r)
    functions = [
        Series("Newman's function", "approximant", Curve([[(x, x - e) for x, e in pairs[::4]]])),
        Series("|x|", "target", Curve([[(x, x) for x, _ in pairs[::4]]])),
    ]
    error = Series("error", "error", Curve([[(x, -e) for x, e in pairs]]))
    panels = [
        Panel("value", functions, logarithmic=r > 1),
        Panel("error", [error], ("claimed bound", ends(result.measured["bound"]).lower)),
    ]
    caption = (
        "Above, Newman's function and |x|. Below, the error, with the claimed bound shaded. Both "
        f"are even, so only x > 0 is drawn, on a logarithmic scale. {SAMPLED}"
    )
    return Chart("x", panels, caption, ("counterexample", ONE) if result.witness else None, True)


def _newman_for_all() -> Chart:
    errors = [(mpq(r), max(abs(error) for _, error in _newman_errors(r))) for r in range(1, 41)]
    bounds = [(r, FACTOR * mpq(math.exp(-math.sqrt(int(r))))) for r, _ in errors]
    series = [
        Series("greatest sampled error", "error", dots(errors)),
        Series("claimed bound", "bound", Curve([bounds])),
    ]
    caption = (
        f"The error and the bound for small r. The bound holds from r = {FIRST_TRUE} on. "
        "The dots come from samples, and prove nothing."
    )
    return Chart("r", [Panel("error", series, logarithmic=True)], caption)


def _oscillation(goals: Goals, claim: SawtoothDistance | LogisticDistance) -> Chart:
    if isinstance(claim, SawtoothDistance):
        rival, halvings = claim.rival, claim.k - 4 if claim.k > 6 else 0
    else:  # the logistic map's swings crowd together near 0, quadratically
        rival, halvings = None, 2 * max(claim.k - 4, 0)
    line = Line(ZERO, two_to(-halvings))
    level = Series("level 1/2", "target", Curve([[(line.low, HALF), (line.high, HALF)]]))
    series = [_network(goals, line, 2 * claim.k), level]
    if rival and not rival.has_pole:
        series.append(Series("g", "rival", _curve(goals.terms, rival.term(goals), line)))
    caption = (
        f"The network on {f'[0, 2^-{halvings}], the start of ' if halvings else ''}[0, 1]. "
        "A rational function with few terms can cross the level 1/2 only a few times."
    )
    return Chart("x", [Panel("value", series)], caption)


def _reciprocal(goals: Goals) -> Chart:
    line = Line(INTERVAL.low, INTERVAL.high)
    target = Series("1/x", "target", _curve(goals.terms, goals.terms.inverse(variable(0)), line))
    caption = f"The network and 1/x. The L1 error is the area between them. {SAMPLED}"
    return Chart("x", [Panel("value", [_network(goals, line), target])], caption)


def _shallow_bounds(result: Result, layers: int, nodes: int) -> Chart:
    constant = ends(result.measured["constant"]).upper
    counts = [m for i in range(-4, 5) if (m := int(nodes * two_to(i))) >= 1]
    ours = [(mpq(m), 1 / (constant * most_pieces(layers, m) ** 2)) for m in counts]
    printed = [(mpq(m), 1 / (PRINTED_CONSTANT * mpq(2 * m) ** (2 * layers))) for m in counts]
    series = [
        Series("from the pieces", "approximant", Curve([ours])),
        Series("as printed", "bound", Curve([printed])),
    ]
    caption = (
        f"The two formulas for the least error of a network with l = {layers}. Higher is stronger. "
        "The certificate proves the value at the marked number of nodes."
    )
    panel = Panel("least L1 error", series, logarithmic=True)
    return Chart("nodes m", [panel], caption, ("this certificate", mpq(nodes)), True)
