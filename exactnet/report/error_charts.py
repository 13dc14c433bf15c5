"""An approximant beside its target, and the error inside the band of its bound."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from gmpy2 import mpq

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

_FAR = 50  # times the span of the other points


def error_chart(result: Result, goals: Goals, deviation: Deviation) -> Chart:
    """Along the first input through the marked point, or else along the domain's diagonal."""
    terms, graph, places = deviation.terms, goals.claim.graph, _near(result.alternation)
    mark, point = ("", []) if places else marked(result)
    unions = [c.domain.parts for c in goals.claim.conditions if isinstance(c, SupError)]
    cube = [Factor(parse_expression("0"), parse_expression("1"))] * deviation.domain.dimension
    interpreter, reached = (
        Interpreter(goals.claim, Terms()),
        [max(places, key=abs)] if places else point,
    )
    boxes = [
        list(coordinates(interpreter, "", factors, {}, iter(reached)))
        for factors in ([part.factors for part in unions[0]] if unions else [cube])
    ]
    first, *others = box = boxes[0]
    axis, names = deviation.domain.names[0], deviation.domain.names[1:]
    origin, direction = [ZERO, *point[1:]], [ONE, *[ZERO] * len(others)]
    lines = [Line(side.low, side.high, origin, direction, side.is_open) for side, *_ in boxes]
    where = held_fixed(axis, point[1:], names)
    if others and not point:
        lines = [
            Line(ZERO, ONE, [side.low for side in box], [side.high - side.low for side in box])
        ]
        axis, where = "share of the way along the diagonal", ", along the domain's diagonal"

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

    def gaps(values: Sequence[mpq], targets: Sequence[mpq]) -> list[mpq]:
        pairs = zip(values, targets, strict=True)
        return [
            ((a - t) / abs(t) if t else ZERO) if deviation.relative else a - t for a, t in pairs
        ]

    functions, errors = list[Series](), list[Series]()
    name = "network" if graph and result.id != "best" else "approximant"
    label = "relative error" if deviation.relative else "error"
    for line in [line for line in lines if line.low < line.high] or lines:
        inside = [x for x in through if line.low <= x <= line.high]
        grid = Grid(terms, line, [ours, theirs], defined if result.witness else (), inside)
        for values, targets in zip(grid.columns(ours), grid.columns(theirs), strict=False):
            functions += [
                Series(name, "approximant", grid.curve(values)),
                Series("target", "target", grid.curve(targets)),
            ]
            errors.append(Series("error", "error", grid.curve(gaps(values, targets))))
    if places:
        values, targets = (
            [v for (v,) in side.rows([[x] for x in places])] for side in (ours, theirs)
        )
        marks = dots(list(zip(places, gaps(values, targets), strict=True)))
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
    caption += "" if all(side.is_bounded for box in boxes for side in box) else UNBOUNDED
    return Chart(axis, panels, caption + remarks(functions), (mark, point[0]) if point else None)


def _near(points: Sequence[mpq]) -> list[mpq]:
    """Without an end that stands for infinity, which would squeeze the others into one pixel."""
    near = sorted(points) if len(points) <= MOST_SAMPLES else []
    if near[3:] and near[-1] - near[-2] > _FAR * (near[-2] - near[1]):
        near.pop()
    if near[3:] and near[1] - near[0] > _FAR * (near[-1] - near[1]):
        near.pop(0)
    return near
