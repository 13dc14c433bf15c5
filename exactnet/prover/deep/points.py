"""Points within the ranges, and the slopes of normal forms along a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ..points.domain import Ends
from ..points.trace import Trace
from .normal.linear_forms import Forms, linear
from .ranges.backsubstitution import Ranges

Point = list[mpq]
Direction = dict[int, mpq]  # by unknown
_PRIME = 2**31 - 1  # as a denominator, it keeps orbits short to write and off the knots
_REACHES = [ONE, mpq(8), mpq(1, 8), mpq(1000), two_to(40)]  # on a side with no bound


def scattered(ranges: Ranges, dimension: int) -> Iterator[Point]:
    """Two opposite corners, and then random points. Each coordinate respects the earlier ones."""
    random, turn = Random(1), 0
    last: dict[int, list[Poly]] = {}
    for known in ranges.relations:
        sides = [known.poly, -known.poly] if known.fact.relation == "=" else [known.poly]
        last.setdefault(min(known.poly.unknowns()), []).extend(sides)
    while True:
        point: Point = []
        reach = _REACHES[turn % len(_REACHES)]
        ranges.forms.budget.spend(10 * dimension)
        for name in range(-1, -1 - dimension, -1):
            span = ranges.of_base(name)
            ends = Ends(span.low, span.high)
            for poly in last.get(name, ()):
                rest = sum((c * point[-1 - u] for u, c in linear(poly) if u != name), poly.constant)
                ends = ends.given(">=", poly.coefficients[((name, 1),)], rest)
            low, high = ends[:2]
            low = (-reach if high is None else high - 2 * reach) if low is None else low
            high = low + 2 * reach if high is None else high
            share = mpq(random.randrange(1, _PRIME), _PRIME) if turn > 1 else mpq(turn)
            if turn % 4 == 3 and random.random() < 0.5:
                share = mpq(random.randrange(2))
            if name in ranges.whole:
                least, most = -floor(-low), floor(high)
                inner = least + random.randrange(max(int(most - least), 0) + 1)
                point.append(mpq(inner if 0 < share < 1 else most if share else least))
            else:
                point.append(low + share * (high - low))
        yield point
        turn += 1


def slope_of(form: Poly, slopes: Direction) -> mpq:
    return sum((c * slopes[u] for u, c in linear(form) if u in slopes), ZERO)


def slopes_at(forms: Forms, atoms: Sequence[int], trace: Trace, line: Direction) -> Direction:
    """How fast each ReLU and name changes, as the point sets off along a line."""
    slopes, terms = dict(line), forms.terms
    for name in atoms:
        forms.budget.spend(3 + len(terms.reads[name]) // 2)
        if name in forms.gates or name in forms.definitions:
            (z,) = terms.atoms[name].arguments
            slope = slope_of(z, slopes)
            if slope and (name in forms.definitions or (trace.of(z) or slope) > 0):
                slopes[name] = slope
    return slopes


def moved(point: Point, line: Direction, step: mpq) -> Point:
    return [x + step * line.get(-1 - index, ZERO) for index, x in enumerate(point)]
