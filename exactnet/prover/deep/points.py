"""Values of terms at points. They guide the search, and only the kernel's own values count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from gmpy2 import mpq

from ...kernel.arithmetic.interval import Interval, round_down
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ...kernel.gates import GATES, enclosed_value
from ...kernel.terms import Terms
from ..tactic import Budget
from .normal.linear_forms import Forms, linear
from .ranges.backsubstitution import Ranges

Point = list[mpq]
Direction = dict[int, mpq]  # by unknown
_PRECISION = 1024  # of smooth gates
_PRIME = 2**31 - 1  # as a denominator, it keeps orbits short to write and off the knots
_REACHES = [ONE, mpq(8), mpq(1, 8), mpq(1000), two_to(40)]  # on a side with no bound


class Trace:
    def __init__(self, terms: Terms, effort: Budget, point: Sequence[mpq]) -> None:
        self.terms, self.effort, self.point = terms, effort, list(point)
        self.values = {-1 - index: x for index, x in enumerate(point)}

    def of(self, poly: Poly) -> mpq:
        values, reads = self.values, self.terms.reads
        stack = [name for name in poly.unknowns() if name not in values]
        while stack:
            name = stack.pop()
            if missing := [read for read in reads[name] if read not in values]:
                stack += [name, *missing]
            elif name not in values:
                values[name] = self._atom(name)
        return self._sum(poly)

    def holds(self, fact: Fact) -> bool:
        return fact.holds_on(Interval.of(self.of(fact.poly)))

    def _sum(self, poly: Poly) -> mpq:
        total, values = ZERO, self.values
        for monomial, c in poly.coefficients.items():
            for name, exponent in monomial:
                c *= values[name] if exponent == 1 else values[name] ** exponent
            total += c
        return total

    def _atom(self, name: int) -> mpq:
        gate, arguments, parameter = self.terms.atoms[name]
        self.effort.spend(3 + len(self.terms.reads[name]) // 2)
        inputs = list(map(self._sum, arguments))
        if gate == "relu":
            return max(inputs[0], ZERO)
        if parameter == (ZERO, ONE, ZERO):
            return inputs[0]
        try:
            self.effort.spend(5 + 8 * len(parameter))
            value = GATES[gate].value(inputs, parameter)
            if value is None:
                self.effort.spend(100)
                return enclosed_value(
                    gate, list(map(Interval.of, inputs)), parameter, _PRECISION
                ).low
        except Rejected:
            return ZERO
        if gate in ("floor", "bits") or bit_size(value) <= 2 * _PRECISION:
            return value
        is_sane = (
            abs(value.numerator.bit_length() - value.denominator.bit_length()) < 16 * _PRECISION
        )
        return round_down(value, _PRECISION) if is_sane else ZERO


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
        ranges.forms.effort.spend(10 * dimension)
        for name in range(-1, -1 - dimension, -1):
            span = ranges.of_base(name)
            low, high = span.low, span.high
            for poly in last.get(name, ()):
                others = [c * point[-1 - u] for u, c in linear(poly) if u != name]
                edge = -sum(others, poly.constant) / (slope := poly.coefficients[((name, 1),)])
                if slope > 0:
                    low = edge if low is None else max(low, edge)
                else:
                    high = edge if high is None else min(high, edge)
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
        forms.effort.spend(3 + len(terms.reads[name]) // 2)
        if name in forms.gates or name in forms.definitions:
            (z,) = terms.atoms[name].arguments
            slope = slope_of(z, slopes)
            if slope and (name in forms.definitions or (trace.of(z) or slope) > 0):
                slopes[name] = slope
    return slopes


def moved(point: Point, line: Direction, step: mpq) -> Point:
    return [x + step * line.get(-1 - index, ZERO) for index, x in enumerate(point)]
