"""An approximant beside its target, and the error inside the band of its bound."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from ..claims.claim import SupError
from ..claims.deviation import Deviation
from ..claims.goals import Goals
from ..claims.interpreter import Interpreter
from ..claims.parser import parse_expression
from ..claims.syntax import Factor
from ..kernel.arithmetic.numbers import ONE, ZERO, magnitude
from ..kernel.terms import Terms
from .chart import Chart, Panel, Series, dots
from .comparison import bounded_key, ends
from .curves import MOST_SAMPLES, Grid, Line, source
from .slices import MOST_OUTPUTS, UNBOUNDED, coordinates, held_fixed, marked, remarks

if TYPE_CHECKING:
    from ..result import Result


def error_chart(result: Result, goals: Goals, deviation: Deviation) -> Chart:
    """Along the first input through the marked point, or else along the domain's diagonal."""
    terms, graph, (mark, point) = goals.terms, goals.claim.graph, marked(result)
    domains = [c.domain.parts[0].factors for c in goals.claim.conditions if isinstance(c, SupError)]
    cube = [Factor(parse_expression("0"), parse_expression("1"))] * deviation.domain.dimension
    interpreter, given = Interpreter(goals.claim, Terms()), iter(point)
    first, *others = box = list(
        coordinates(interpreter, "", domains[0] if domains else cube, {}, given)
    )
    axis, names = deviation.domain.names[0], deviation.domain.names[1:]
    line = Line(
        first.low, first.high, [ZERO, *point[1:]], [ONE, *[ZERO] * len(others)], first.is_open
    )
    where = held_fixed(axis, point[1:], names)
    if others and not point:
        line = Line(ZERO, ONE, [side.low for side in box], [side.high - side.low for side in box])
        axis, where = "share of the way along the diagonal", ", along the domain's diagonal"

    places = result.alternation if len(result.alternation) <= MOST_SAMPLES else []
    if places:  # they may crowd towards a singular point, or lie far out on an unbounded domain
        line = line._replace(low=min(line.low, places[0]), high=max(line.high, places[-1]))
        mark, point = "", []
    key = "bound" if "bound" in result.measured else bounded_key(result)
    size = ends(result.measured[key]).upper if key else ZERO
    band = ("claimed bound" if key == "bound" else "certified bound", size) if size else None
    bits, count = min(abs(magnitude(size)), 4096), len(deviation.errors)
    ours = source(terms, deviation.approximant.polys, graph, bits)
    theirs = source(terms, deviation.target.polys[:MOST_OUTPUTS], bits=bits)
    defined = [fact for goal in goals.goals if goal.defining for fact in goal.facts]
    through = [point[0]] if point and mark != "singularity" else []
    steps = max(1, min(8, MOST_SAMPLES // max(len(places), 1)))
    through += [a + (b - a) * k / steps for a, b in pairwise(places) for k in range(steps)]
    grid = Grid(terms, line, [ours, theirs], defined if result.witness else (), through)

    functions, errors = list[Series](), list[Series]()
    name = "network" if graph and result.id != "best" else "approximant"
    label = "relative error" if deviation.relative else "error"
    for values, targets in zip(grid.columns(ours), grid.columns(theirs), strict=False):
        gaps = [a - t for a, t in zip(values, targets, strict=True)]
        if deviation.relative:
            gaps = [gap / abs(t) if t else ZERO for gap, t in zip(gaps, targets, strict=True)]
        functions += [
            Series(name, "approximant", grid.curve(values)),
            Series("target", "target", grid.curve(targets)),
        ]
        errors.append(Series("error", "error", grid.curve(gaps)))
    if places:
        inputs = [[x] for x in places]
        pairs = zip(ours.rows(inputs), theirs.rows(inputs), strict=True)
        peaks = [(a - t) / abs(t) if deviation.relative else a - t for (a,), (t,) in pairs]
        marks = dots(list(zip(places, peaks, strict=True)))
        errors.append(Series("alternation points", "approximant", marks))
    has_pole, is_open = mark == "singularity", any(first.is_open)
    panels = [
        Panel("value", functions, has_pole=has_pole or is_open),
        Panel(label, errors, band, has_pole=has_pole),
    ]
    caption = f"Above, the {name} and the target{where}. Below, the {label}"
    caption += f", with the {band[0]} shaded." if band else "."
    caption += " The dots are the points at which it alternates." if places else ""
    if count > MOST_OUTPUTS:
        caption += f" Only the first {MOST_OUTPUTS} outputs are drawn."
    caption += "" if all(side.is_bounded for side in box) else UNBOUNDED
    return Chart(axis, panels, caption + remarks(functions), (mark, point[0]) if point else None)
