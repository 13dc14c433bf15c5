"""Charts for the results that are not a plain error bound on a network."""

import math
from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq, mpz

from ..claims.goals import Goals
from ..kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph
from ..kernel.terms import Terms, variable
from ..network.network import Network
from ..result import Result
from ..statements.replay import Finding
from ..statements.theorems.descartes_oscillation import (
    LogisticDistance,
    SawtoothDistance,
    SawtoothForAll,
    logistic,
    sawtooth,
)
from ..statements.theorems.extraction_induction import Recipe
from ..statements.theorems.newman_product import FACTOR, FIRST_TRUE, NewmanBound, NewmanForAll
from ..statements.theorems.pieces_and_convexity import (
    INTERVAL,
    PRINTED_CONSTANT,
    ShallowDistance,
    most_pieces,
)
from .chart import Chart, Curve, Panel, Series, dots
from .comparison import ends
from .curves import MOST_SAMPLES, Grid, Line, TooCostly, source

Captioned = tuple[Chart, str]
_SAMPLED = "The curves are samples, and prove nothing."
_MOST_INDICES = 32
_MOST_NEWMAN_NODES = 5000


def paper_chart(result: Result, finding: Finding) -> Captioned | None:
    goals, values = finding.goals, finding.given.values
    match goals.cited:
        case Recipe():
            return gate(mpq(1, 8))
        case NewmanBound(r):
            return _newman(result, r)
        case NewmanForAll():
            return _newman_for_all()
        case SawtoothDistance() | LogisticDistance():
            return _oscillation(result, goals, goals.cited)
        case SawtoothForAll():
            block = _curve(goals.terms, goals.subject(1).polys[0], Line(ZERO, ONE))
            chart = Chart("x", [Panel("value", [Series("the block", "approximant", block)])])
            return chart, "The block that is repeated. Each copy doubles the number of slopes."
        case ShallowDistance(layers, nodes, is_concrete):
            return _reciprocal(goals) if is_concrete else _shallow_bounds(result, layers, nodes)
        case None if result.id.startswith("floor-relu/"):
            graph = goals.claim.graph
            return _extraction(result, values, graph) if graph else _printed_equation(result)
    return None


def _curve(
    terms: Terms, poly: Poly, line: Line, graph: Graph | None = None, bits: int = 0
) -> Curve:
    function = source(terms, [poly], graph, bits)
    grid = Grid(terms, line, [function])
    return grid.curve(grid.columns(function)[0])


def gate(delta: mpq) -> Captioned:
    terms, x = Terms(), variable(0)
    g = terms.relu(terms.relu(x) - terms.relu((x + delta - 1) / delta))
    series = Series("g(x)", "approximant", _curve(terms, g, Line(-ONE, mpq(2))))
    return Chart("x", [Panel("value", [series])]), (
        f"The recipe's gate g, drawn for δ = {delta}. It is x from 0 to 1 − δ, and 0 outside "
        "(0, 1). So it passes the wanted block and stops those shifted by a whole number."
    )


def _printed_equation(result: Result) -> Captioned:
    J, (witness, n) = int(result.parameters["J"]), (result.witness or {})["x"]
    before, through = two_to((int(n) - 1) * J), two_to(int(n) * J)
    count = 2 ** min(int(result.parameters["N"]) * J, 6)
    strings = sorted({witness, *(mpq(i, count) for i in range(count))})
    printed, block = (
        dots([(s, floor(through * s) / divisor - floor(before * s)) for s in strings])
        for divisor in (before, two_to(J))
    )
    series = [Series("as printed", "error", printed), Series("the true block", "target", block)]
    chart = Chart("s", [Panel(f"block {n}", series)], ("counterexample", witness))
    return chart, f"The printed formula beside the block that it should give, for n = {n}."


def _extraction(result: Result, values: Mapping[str, Any], graph: Graph) -> Captioned:
    """The network, run exactly on one string."""
    word = values.get("J", 1)
    count = word * values["N"] ** values.get("L", 1)
    number = mpz(values["bits"], 2) if "bits" in values else floor(two_to(count) * mpq(71, 101))
    most = min(_MOST_INDICES, 2**32 // (count * len(graph.nodes)))
    if most < 2:
        raise TooCostly
    witness, string = (result.witness or {}).get("x"), number / two_to(count)
    if witness and len(witness) == 2:
        string = witness[0]
    first = max(1, int(witness[-1]) - most // 2) if witness else 1
    indices = [mpq(m) for m in range(first, count // word + 1)[:most]]
    if result.id == "floor-relu/vc-dimension":
        inputs, varied, *later = graph.nodes
        graph = Graph(1, (inputs, varied._replace(bias=string), *later), graph.outputs)
    points = [[string, m][-graph.inputs :] for m in indices]
    outputs = [v for v in Network.from_flat(graph).evaluate_many(points) if isinstance(v, mpq)]
    unit = two_to(-word) if "J" in values else ONE
    wanted = [floor(string * two_to(word * int(m))) % 2**word * unit for m in indices]
    name, axis = ("bit", "m") if unit == 1 else ("block", "n")
    series = [
        Series("network", "approximant", dots(list(zip(indices, outputs, strict=True)))),
        Series(f"wanted {name}", "target", dots(list(zip(indices, wanted, strict=True)))),
    ]
    mark = ("counterexample", witness[-1]) if witness else None
    shown = min(count, _MOST_INDICES)
    digits = f"{int(floor(string * two_to(shown))):0{shown}b}{'…' * (shown < count)}"
    caption = f"The network, evaluated exactly on the string {digits}."
    if not witness and "bits" not in values:
        caption += " This is one example; the certificate covers every string."
    return Chart(axis, [Panel("output", series)], mark), caption


def _newman_errors(r: int, places: list[float]) -> list[float]:
    """x - A(x) for x > 0, as a product, since subtracting would cancel every digit."""
    nodes = [math.exp(-i / math.sqrt(r)) for i in range(1, r)]
    products = [math.prod((a - x) / (a + x) for a in nodes) for x in places]
    return [2 * x * p / (1 + p) for x, p in zip(places, products, strict=True)]


def _newman_places(r: int) -> list[float]:
    """Evenly spaced in log x, from well below the error's first peak."""
    depth = math.sqrt(r) + math.log(r) / 2 + 4
    return [math.exp(depth * (i / MOST_SAMPLES - 1)) for i in range(MOST_SAMPLES + 1)]


def _newman(result: Result, r: int) -> Captioned:
    if r > _MOST_NEWMAN_NODES:
        raise TooCostly
    places = _newman_places(r)
    pairs = [(mpq(x), mpq(e)) for x, e in zip(places, _newman_errors(r, places), strict=True)]
    functions = [
        Series("Newman's function", "approximant", Curve([[(x, x - e) for x, e in pairs]])),
        Series("|x|", "target", Curve([[(x, x) for x, _ in pairs]])),
    ]
    error = Series("error", "error", Curve([[(x, -e) for x, e in pairs]]))
    panels = [
        Panel("value", functions, logarithmic=r > 1),
        Panel("error", [error], ends(result.measured["bound"]).lower),
    ]
    chart = Chart("x", panels, ("counterexample", ONE) if result.witness else None, True)
    return chart, (
        "Above, Newman's function and |x|. Below, the error, with the claimed bound shaded. Both "
        f"are even, so only x > 0 is drawn, on a logarithmic scale. {_SAMPLED}"
    )


def _newman_for_all() -> Captioned:
    orders = range(1, 41)
    errors = [(mpq(r), mpq(max(map(abs, _newman_errors(r, _newman_places(r)))))) for r in orders]
    bounds = [(mpq(r), FACTOR * mpq(math.exp(-math.sqrt(r)))) for r in orders]
    series = [
        Series("greatest sampled error", "error", dots(errors)),
        Series("claimed bound", "bound", Curve([bounds])),
    ]
    return Chart("r", [Panel("error", series, logarithmic=True)]), (
        f"The error and the bound for small r. The bound holds from r = {FIRST_TRUE} on. "
        "The dots come from samples, and prove nothing."
    )


def _oscillation(
    result: Result, goals: Goals, claim: SawtoothDistance | LogisticDistance
) -> Captioned:
    given = claim.rival if isinstance(claim, SawtoothDistance) else None
    rival = given.term(goals) if given and not given.has_pole else None
    # The logistic map's swings crowd together near 0, quadratically.
    is_logistic = isinstance(claim, LogisticDistance)
    halvings = (claim.k - 4) * (1 + is_logistic) if claim.k > (4 if is_logistic else 6) else 0
    line = Line(ZERO, two_to(-halvings * (result.witness is None)))
    network = _curve(goals.terms, goals.subject(1).polys[0], line, goals.claim.graph, 2 * claim.k)
    series = [
        Series("network", "approximant", network),
        Series("level 1/2", "target", Curve([[(line.low, HALF), (line.high, HALF)]])),
    ]
    if result.witness is not None:
        wanted = (logistic if is_logistic else sawtooth)(goals.terms, claim.k)
        series[1] = Series("wanted", "target", _curve(goals.terms, wanted, line, bits=2 * claim.k))
    if rival is not None:
        series.append(Series("g", "rival", _curve(goals.terms, rival, line)))
    witness = (result.witness or {}).get("x")
    mark = ("counterexample", witness[0]) if witness else None
    part = "[0, 1]" if line.high == 1 else f"[0, 2^-{halvings}], the start of [0, 1]"
    caption = f"The network on {part}."
    if result.witness is None:
        caption += " A rational function with few terms can cross the level 1/2 only a few times."
    return Chart("x", [Panel("value", series)], mark), caption


def _reciprocal(goals: Goals) -> Captioned:
    line = Line(INTERVAL.low, INTERVAL.high)
    series = [
        Series(
            "network",
            "approximant",
            _curve(goals.terms, goals.subject(1).polys[0], line, goals.claim.graph),
        ),
        Series("1/x", "target", _curve(goals.terms, goals.terms.inverse(variable(0)), line)),
    ]
    caption = f"The network and 1/x. The L1 error is the area between them. {_SAMPLED}"
    return Chart("x", [Panel("value", series)]), caption


def _shallow_bounds(result: Result, layers: int, nodes: int) -> Captioned:
    constant = ends(result.measured["constant"]).upper
    counts = [m for i in range(-4, 5) if (m := int(nodes * two_to(i))) >= 1]
    ours = [(mpq(m), 1 / (constant * most_pieces(layers, m) ** 2)) for m in counts]
    printed = [(mpq(m), 1 / (PRINTED_CONSTANT * mpq(2 * m) ** (2 * layers))) for m in counts]
    series = [
        Series("from the count of pieces", "approximant", Curve([ours])),
        Series("as printed", "bound", Curve([printed])),
    ]
    panel = Panel("lower bound on the L1 error", series, logarithmic=True)
    chart = Chart("nodes m", [panel], ("this certificate", mpq(nodes)), True)
    return chart, (
        f"The two formulas for the least error of a network with l = {layers}. Higher is stronger. "
        "The certificate proves the value at the marked number of nodes."
    )
