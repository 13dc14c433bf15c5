"""What a goal's hypotheses say about each variable on its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO, ceiling, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range
from ...kernel.rules.region import is_affine, slopes
from ...kernel.terms import Terms, variable
from ..tactic import Unknown

Solved = tuple[Fact, mpq, Poly]


class Ends(NamedTuple):
    """A range whose ends may be missing."""

    low: mpq | None = None
    high: mpq | None = None
    low_open: bool = False
    high_open: bool = False
    integer: bool = False

    @property
    def finite(self) -> Range | None:
        low, high, *marks = self
        return None if low is None or high is None else Range(low, high, *marks)

    @property
    def tightened(self) -> "Ends":
        """An integer's ends, moved to the least and the greatest value that it takes."""
        low, high, low_open, high_open, integer = self
        if not integer:
            return self
        low = low if low is None else mpq(floor(low) + 1 if low_open else ceiling(low))
        high = high if high is None else mpq(ceiling(high) - 1 if high_open else floor(high))
        return Ends(low, high, integer=True)

    def has(self, x: mpq) -> bool:
        is_above = self.low is None or x > self.low or (x == self.low and not self.low_open)
        is_below = self.high is None or x < self.high or (x == self.high and not self.high_open)
        return is_above and is_below and (x.denominator == 1 or not self.integer)

    def above(self, end: mpq, strict: bool) -> "Ends":
        tighter = self.low is None or (end, strict) > (self.low, self.low_open)
        return Ends(end, self.high, strict, self.high_open, self.integer) if tighter else self

    def below(self, end: mpq, strict: bool) -> "Ends":
        tighter = self.high is None or (-end, strict) > (-self.high, self.high_open)
        return Ends(self.low, end, self.low_open, strict, self.integer) if tighter else self

    def given(self, relation: str, slope: mpq, rest: mpq) -> "Ends":
        """Where also slope * x + rest stands in the relation to 0."""
        ends, edge = self, -rest / slope
        if slope > 0 or relation == "=":
            ends = ends.above(edge, relation == ">")
        if slope < 0 or relation == "=":
            ends = ends.below(edge, relation == ">")
        return ends


def ranges_of(goal: Goal) -> tuple[list[Ends], list[Fact]]:
    """The variables' ranges, and the hypotheses that those do not express."""
    ranges, others = [Ends()] * goal.dimension, []
    for fact in goal.hypotheses:
        found = slopes(fact.poly) if is_affine(fact.poly) else ()
        if len(found) != 1:
            others.append(fact)
            continue
        ((index, slope),) = found
        if fact.relation != "integer":
            ranges[index] = ranges[index].given(fact.relation, slope, fact.poly.constant)
        elif fact.poly == variable(index):
            ranges[index] = Ends(*ranges[index][:4], integer=True)
        else:
            others.append(fact)
    return ranges, others


def box_of(goal: Goal) -> list[Range]:
    """The domain, for a goal whose hypotheses are just finite ranges."""
    ranges, others = ranges_of(goal)
    box = [ends.finite for ends in ranges]
    if others or None in box:
        raise Unknown("the domain is not a box with rational ends")
    return list(filter(None, box))


def solved(terms: Terms, facts: Sequence[Fact], index: int) -> Iterator[Solved]:
    """Each fact about slope * x + rest, where the rest does not read x; with those two."""
    for fact in facts:
        slope = fact.poly.coefficients.get(((-1 - index, 1),))
        if slope and fact.relation != "integer":
            rest = Poly.combination([(ONE, fact.poly), (-slope, variable(index))])
            if index not in terms.reachable([rest])[0]:
                yield fact, slope, rest


def bounds_in_order(terms: Terms, facts: Sequence[Fact], dimension: int) -> list[list[Solved]]:
    """For each variable, the facts that bound it once the earlier ones have their values."""
    found: list[list[Solved]] = [[] for _ in range(dimension)]
    for fact in facts:
        for last in terms.reachable([fact.poly])[0][-1:]:
            found[last] += solved(terms, [fact], last)
    return found


def hull(terms: Terms, domain: Goal, bits: int, *, outer: bool) -> list[Ends]:
    """Ranges around a box's intervals, or else inside them. An irrational end moves by 2^-bits."""
    found = [Ends()] * domain.dimension
    for relation, poly in domain.hypotheses:
        (name,) = (name for name in poly.unknowns() if name < 0)
        slope = poly.coefficients[((name, 1),)]
        others = Poly({m: c for m, c in poly.coefficients.items() if m != ((name, 1),)})
        rest = evaluate(terms, others, (), 4 * bits)
        if rest.width:
            margin = two_to(min(magnitude(rest.high), 0) - bits)
            rest = (rest + (margin if outer else -margin)).rounded(bits + abs(magnitude(rest.high)))
            relation = ">="
        found[-1 - name] = found[-1 - name].given(relation, slope, rest.high if outer else rest.low)
    return found


def closed(ends: Ends, reach: mpq = ONE) -> Range:
    """The closure. A missing end is put at that distance from the other, or from 0."""
    low = ends.low if ends.low is not None else min(ends.high or ZERO, ZERO) - reach
    return Range(low, ends.high if ends.high is not None else max(low, ZERO) + reach)
