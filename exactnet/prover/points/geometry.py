"""Points of a cell, and the places where a goal fails there."""

from collections.abc import Sequence
from itertools import product
from random import Random

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range
from ...kernel.rules.region import Polytope, Region, slopes
from ...kernel.terms import Terms
from ..tactic import Counterexample, Vanishing
from .rationals import between_points, simplest_between

Point = list[mpq]
_MOST_CORNERS = 16


def centre(region: Region) -> Point:
    """A point of the region itself, whichever faces are open."""
    if isinstance(region, Polytope):
        columns = zip(*(corner.point for corner in region.corners), strict=True)
        return [sum(column, ZERO) / len(region.corners) for column in columns]
    middles = [(values.low + values.high) / 2 for values in region.ranges]
    return [mpq(floor(x)) if r.integer else x for x, r in zip(middles, region.ranges, strict=True)]


def corners(region: Region) -> list[Point]:
    """The corners of the closure; of a box in many dimensions, a fixed sample of them."""
    if isinstance(region, Polytope):
        return [list(corner.point) for corner in region.corners]
    ends = [sorted({values.low, values.high}) for values in region.ranges]
    if sum(len(pair) - 1 for pair in ends) <= 4:
        return [list(point) for point in product(*ends)]
    random = Random(0)
    return [[random.choice(pair) for pair in ends] for _ in range(_MOST_CORNERS)]


def lowest_corner(region: Region, form: Poly) -> Point:
    """Where an affine form is least on the closure."""
    slope = dict(slopes(form))
    if isinstance(region, Polytope):
        return min(corners(region), key=lambda p: sum(c * p[i] for i, c in slope.items()))
    return [r.high if slope.get(i, ZERO) < 0 else r.low for i, r in enumerate(region.ranges)]


def on_open_face(region: Region, point: Sequence[mpq]) -> bool:
    """Whether a point of the closure may be missing from the region."""
    if isinstance(region, Polytope):
        faces = (c.faces for c in region.corners if list(c.point) == list(point))
        return bool(next(faces, -1) & region.open_faces)
    pairs = zip(point, region.ranges, strict=True)
    return any((r.low_open and x == r.low) or (r.high_open and x == r.high) for x, r in pairs)


def inward(region: Region, point: Point) -> list[Point]:
    """The point if it is in the region, and otherwise points of the region ever nearer to it."""
    if not on_open_face(region, point):
        return [point]
    middle = centre(region)
    return [between_points(point, middle, two_to(-(2**k))) for k in range(12)]


def fails_at(terms: Terms, goal: Fact, point: Sequence[mpq], precision: int) -> bool:
    try:
        return goal.fails_on(evaluate(terms, goal.poly, point, precision))
    except Rejected:
        return False


def sign_at(terms: Terms, poly: Poly, point: Sequence[mpq], precision: int) -> int:
    """0 also where the sign cannot be told."""
    try:
        value = evaluate(terms, poly, point, precision)
    except Rejected:
        return 0
    return (value.low > 0) - (value.high < 0)


def probe(terms: Terms, region: Region, goal: Fact, points: list[Point], precision: int) -> None:
    """Raise if the goal is seen to fail at, or just inside, one of these points of the closure."""
    middle = centre(region)
    for point in points:
        wrong_side = goal
        if goal.relation == "!=":
            wrong_side = Fact(">", goal.poly * (sign_at(terms, goal.poly, middle, precision) or 1))
        if not fails_at(terms, wrong_side, point, precision):
            continue
        for inner in inward(region, point):
            if fails_at(terms, goal, inner, precision):
                raise Counterexample(inner)
            continuous = "floor" not in terms.gates([goal.poly])
            if continuous and wrong_side != goal and fails_at(terms, wrong_side, inner, precision):
                start, end = crossing(terms, wrong_side.poly, middle, inner, precision)
                raise Counterexample(start) if start == end else Vanishing(start, end)


def crossing(
    terms: Terms, poly: Poly, good: Point, bad: Point, precision: int
) -> tuple[Point, Point]:
    """Two close points either side of a change of sign, or twice a simple exact zero."""
    # Along one axis the search is in that coordinate itself, so simple zeros stay simple.
    moving = [(a, b) for a, b in zip(good, bad, strict=True) if a != b]
    first, last = moving[0] if len(moving) == 1 else (ZERO, ONE)

    def at(s: mpq) -> Point:
        return between_points(good, bad, (s - first) / (last - first))

    a, b = first, last
    for end in (a, b):
        if fails_at(terms, Fact("!=", poly), at(end), precision):
            return at(end), at(end)
    while abs(b - a) > abs(last - first) / 2**64:
        middle = cut_point(Range(min(a, b), max(a, b)))
        if fails_at(terms, Fact("!=", poly), at(middle), precision):
            return at(middle), at(middle)
        # Only a certain sign moves an end, and the middle can be too near the zero to have one.
        signs = ((s, sign_at(terms, poly, at(s), precision)) for s in (middle, (a + middle) / 2))
        middle, sign = next((pair for pair in signs if pair[1]), (middle, 0))
        if not sign:
            break
        a, b = (middle, b) if sign > 0 else (a, middle)
    return at(a), at(b)


def cut_point(values: Range) -> mpq:
    """The simplest number near the middle, so that repeated cuts land on any special rational."""
    quarter = (values.high - values.low) / 4
    return simplest_between(values.low + quarter, values.high - quarter)


def length(values: Range) -> mpq:
    return values.high - values.low
