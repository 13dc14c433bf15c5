"""The function to approximate: its values, and the intervals on which it is smooth."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from gmpy2 import context, mpq, mpz

from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, reals
from ...kernel.rules.pieces import pieces
from ...kernel.terms import Terms
from ..points.evaluation import in_floats
from ..points.rationals import bisected, simplest_between
from ..tactic import Budget
from .linear import NOUGHT, Real, exact

_BREAKING = {"relu", "floor", "inverse"}  # whose arguments may change sign where all is defined
_STEEP = {"root", "power", "log"}
_MOST_PIECES = 2**11
_MOST_ROOTS = 2**7
_FINE_BITS = 1280  # for a sign just beside a zero, where several terms of a series may cancel
_FAR = (128, 15, 7)  # an infinite end is cut off at the first 2^k where the kernel has a value


class Span(NamedTuple):
    """A closed interval in the domain's `part`. An end that stands for infinity is `far`."""

    low: mpq
    high: mpq
    part: int
    far: int = 0  # 1 for the high end, and -1 for the low one

    def spread(self, count: int) -> list[mpq]:
        """About so many inner points, which crowd towards a finite end as Chebyshev's do."""
        angles = [math.pi / 2 * (k + 0.5) / count for k in range(count)]
        if not self.far:
            length = self.high - self.low
            return [self.low + length * short(math.sin(angle) ** 2) for angle in angles]
        start, reach = self.low if self.far > 0 else self.high, self.high - self.low
        steps = [short(4 * math.tan(angle) ** 2) for angle in angles]
        steps += [1 / step for step in tapering(magnitude(reach))]
        return sorted({start + self.far * step for step in steps if step < reach})


def short(value: Real, bits: int = 24) -> mpq:
    return exact(context(precision=bits).add(value, NOUGHT))


def tapering(bits: int, density: float = 1) -> Iterator[mpq]:
    """Numbers from 1/2 down to 2^-bits, ever further apart, as are the peaks near a singularity."""
    exponent = 1.0
    while exponent < bits:
        yield short(2 ** -(exponent % 1)) * two_to(-int(exponent))
        exponent += (0.4 + math.sqrt(exponent) / 5) / density


class Target:
    """The error of g is |weight (function - g)|, where one of the `parts` holds.

    `bits` is the precision of the values. Points are exact, so that a certificate can name them.
    """

    def __init__(
        self,
        terms: Terms,
        function: Poly,
        weight: Poly,
        parts: Sequence[Sequence[Fact]],
        budget: Budget,
    ) -> None:
        self.budget = budget
        self.terms, self.function, self.weight, self.bits = terms, function, weight, 128
        self.hints: list[mpq] = []  # in order: points that a search might overlook
        self.holes: list[mpq] = []  # points that are left out, and may be singular
        self.jumps: list[mpq] = []
        self._polys = [function, weight]
        self.is_relative = not weight.is_constant and weight == terms.inverse(function)
        self._gates = terms.gates(self._polys)
        self._cost = 20 + 4 * len(terms.reachable(self._polys)[1])
        self._known: dict[tuple[int, mpz, mpz], tuple[Real, Real]] = {}
        divisors = self._arguments(self._polys, {"inverse", "log"})
        self._divisors = in_floats(terms, divisors, 256) if divisors else lambda _: []
        self._evaluator = cache(partial(in_floats, terms, self._polys))
        wholes = _apart(span for n, facts in enumerate(parts) for span in self._wholes(n, facts))
        self.scale = min(max(span.high - span.low for span in wholes), ONE) or ONE
        # How near to a point that is left out the samples go. Roots and logarithms need more.
        self.wide_margin = two_to(magnitude(self.scale) - 80)
        self.margin = self.wide_margin / (2**320 if self._gates & _STEEP else 1)
        self.spans = sorted(span for whole in wholes for span in self._smooth(whole, parts))
        self._known.clear()  # those values did not allow for the holes

    def at(self, x: mpq) -> tuple[Real, Real]:
        """The function and the weight."""
        key = self.bits, x.numerator, x.denominator  # an mpq is slow to hash
        if key not in self._known:
            bits = self.bits_at(x)
            self.budget.spend(self._cost * (1 + bits // 512))
            value, weight = self._evaluator(bits)([x])
            self._known[key] = value, weight if weight > 0 else -weight
        return self._known[key]

    def values(self, places: Sequence[Real], bits: int) -> list[Real]:
        """The function alone, worked out in so many bits."""
        self.budget.spend(self._cost * (1 + bits // 512) * len(places))
        value = in_floats(self.terms, [self.function], bits)
        return [value([x])[0] for x in places]

    def bits_at(self, x: mpq) -> int:
        """Near a hole, and far out, more may cancel. Beside a jump, every bit of x counts."""
        lost = magnitude(x)
        for hole in self.holes:
            lost = max(lost, -magnitude(x - hole))
        whole = bit_size(x) // 64 if "floor" in self._gates else 0
        return self.bits + 128 * max(lost // 32, whole, 0) + 64 * bool(self.holes)

    def hint(self, points: Iterable[mpq]) -> None:
        self.hints = sorted({*self.hints, *points})

    def part_of(self, x: mpq) -> int:
        return min(self.spans, key=lambda span: max(span.low - x, x - span.high)).part

    def _wholes(self, part: int, facts: Sequence[Fact]) -> list[Span]:
        """An irrational end is rounded inwards. The whole line is taken as two halves."""
        ends: dict[int, mpq] = {}
        for fact in facts:
            slope = fact.poly.coefficients[((-1, 1),)]
            end = evaluate(self.terms, (fact.poly - Poly.unknown(-1) * slope) / -slope, (), 160)
            inner = end.high + end.width if slope > 0 else end.low - end.width
            ends[1 if slope > 0 else -1] = inner
        if len(ends) == 2:
            return [Span(ends[1], ends[-1], part)]
        halves = []
        for side, start in (ends or {-1: ZERO, 1: ZERO}).items():
            far = start + side * max(abs(start), ONE) * self._reach(start, side)
            halves.append(Span(min(start, far), max(start, far), part, side))
        return halves

    def _reach(self, start: mpq, side: int) -> mpq:
        for bits in _FAR:
            with suppress(Rejected):
                for poly in self._polys:
                    evaluate(self.terms, poly, [start + side * two_to(bits)], 64)
                break
        return two_to(bits)

    def _smooth(self, whole: Span, parts: Sequence[Sequence[Fact]]) -> Iterator[Span]:
        """Cut at each bend. A jump, or a point with no value, is left out with its surroundings."""
        marks = sorted({whole.low, whole.high, *self._marks(whole)})
        is_left_out = [self._is_hole(x, parts[whole.part]) for x in marks]
        self.holes += [x for x, is_hole in zip(marks, is_left_out, strict=True) if is_hole]
        for index, x in enumerate(marks if "floor" in self._gates else ()):
            sides = [y for y in (x - self.margin, x + self.margin) if whole.low < y < whole.high]
            values = [self.at(y)[0] for y in (x, *sides)]
            if not is_left_out[index] and max(values) - min(values) > self.margin * 2**30:
                self.jumps.append(x)
                is_left_out[index] = True
                yield Span(x, x, whole.part)
        for index, (low, high) in enumerate(pairwise(marks)):
            far = whole.far if (high == whole.high if whole.far > 0 else low == whole.low) else 0
            low += self.margin if is_left_out[index] else 0
            high -= self.margin if is_left_out[index + 1] else 0
            if low < high:
                yield Span(low, high, whole.part, far)
        if len(marks) == 1:
            yield whole

    def _is_hole(self, x: mpq, facts: Sequence[Fact]) -> bool:
        """Whether it is an open end, or a divisor or a logarithm's argument is about 0 there."""
        strict = (fact for fact in facts if fact.relation == ">")
        if not all(fact.holds_on(evaluate(self.terms, fact.poly, [x])) for fact in strict):
            return True
        pairs = zip(self._divisors([x]), self._divisors([x + self.scale / 2**30]), strict=True)
        return any(abs(here) * 2**60 <= abs(near) for here, near in pairs)

    def _arguments(self, polys: Sequence[Poly], gates: set[str]) -> list[Poly]:
        atoms = (self.terms.atoms[name] for name in self.terms.reachable(polys)[1])
        found = {atom.arguments[0]: None for atom in atoms if atom.gate in gates}
        return [z for z in found if self.terms.reachable([z])[0]]

    def _marks(self, whole: Span) -> Iterator[mpq]:
        """Where a gate may change its branch, or be singular."""
        if whole.low < 0 < whole.high and self._is_hole(ZERO, ()):
            yield ZERO  # a divisor may touch 0 without changing sign
        if self._gates.isdisjoint(_BREAKING) or whole.low == whole.high:
            return
        if self._gates.isdisjoint(("relu", "floor")):
            yield from self._roots(self._polys, whole)
            return
        both = self.terms.product(self.function, self.weight) + self.weight
        try:
            found = list(pieces(self.terms, both, reals(whole.low, whole.high), _MOST_PIECES))
        except Rejected:  # too many, so the samples must do
            return
        for values, piece in found:
            yield values.low
            if values.low < values.high and len(found) <= _MOST_ROOTS:
                far = whole.far if values.high - values.low > 2**64 else 0
                yield from self._roots([piece], Span(values.low, values.high, whole.part, far))

    def _roots(self, polys: Sequence[Poly], span: Span) -> Iterator[mpq]:
        """Where an argument changes sign, or that of a floor passes an integer."""
        floors, count = self._arguments(polys, {"floor"}), 0
        for argument in self._arguments(polys, _BREAKING):
            if argument not in floors and self._keeps_its_sign(argument, span):
                continue
            rough, fine = (
                partial(_branch, in_floats(self.terms, [argument], bits), argument in floors)
                for bits in (256, _FINE_BITS)
            )
            gap, inner = (span.high - span.low) / 2**200, 1 if argument.unknowns() == {-1} else 32
            first, last = ((x, fine(x)) for x in (span.low + gap, span.high - gap))
            points = [first, *((x, rough(x)) for x in span.spread(inner)), last]
            for (low, here), (high, there) in pairwise(points):
                while here != there and (count := count + 1) <= _MOST_ROOTS:
                    low, above, here = _bisected(rough, fine, low, high, here)
                    yield simplest_between(low, above)
                    low = above

    def _keeps_its_sign(self, argument: Poly, span: Span) -> bool:
        """Whether plain interval arithmetic shows it."""
        whole: Any = Interval(span.low, span.high)
        with suppress(Rejected):
            return bool(abs(evaluate(self.terms, argument, [whole], 32)).low)
        return False


def _apart(spans: Iterable[Span]) -> list[Span]:
    """In order, and each without what an earlier one holds."""
    found: list[Span] = []
    for span in sorted(spans):
        if not found or span.low >= found[-1].high:
            found.append(span)
        elif span.high > found[-1].high:
            found.append(span._replace(low=found[-1].high, far=max(span.far, 0)))
    return found


def _branch(value: Callable[[list[mpq]], list[Real]], is_floor: bool, x: mpq) -> object:
    (z,) = value([x])
    return floor(mpq(z)) if is_floor else z > 0


def _bisected(
    rough: Real, fine: Real, low: mpq, high: mpq, first: object
) -> tuple[mpq, mpq, object]:
    """Two close points across which the first branch is left, and the branch at the second."""
    width = min(high - low, max(abs(low), ONE)) / 2**160
    simple = simplest_between(low, high)  # the usual place
    below, above = max(simple - width / 2, low), min(simple + width / 2, high)
    if (below == low or fine(below) == first) and (following := fine(above)) != first:
        return below, above, following
    low, high = bisected(lambda x: x == low or rough(x) == first, low, high, width)
    return low, high, rough(high)
