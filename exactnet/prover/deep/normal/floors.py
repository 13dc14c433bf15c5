"""Floors in normal form, so that two ways of extracting one digit give the same term.

Whole parts come out of a floor, reals too small to matter drop out, and nested floors merge.
Every digit is then a difference of floors of the input, and sums of digits telescope.
"""

from __future__ import annotations

from itertools import pairwise

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import HALF, ONE, ZERO, ceiling, floor, two_to, write_number
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact, Range, domain_facts, integers
from ...points.rationals import spacing
from ...proof.certificate import Proof
from ...proof.congruence import replaced
from ...proof.derivation import Known, Parts, Theorem, combination, later
from ...proof.gate_lemmas import at_least_zero, floor_facts
from ..lemmas import X, Y
from ..ranges.backsubstitution import Ranges
from ..ranges.intervals import Span
from .linear_forms import Fingerprint, Link, chained, form_of, linear

_MOST_REAL_TERMS = 6  # in a name that is written out for the sake of its integers


class Floors:
    def __init__(self, proof: Proof, ranges: Ranges) -> None:
        self.proof, self.terms, self.ranges = proof, proof.terms, ranges
        self.forms, self.lemmas = ranges.forms, ranges.lemmas
        self._anchors: dict[int, Poly] = {}  # a form in integers that is near a real variable
        self._opened: dict[int, Poly] = {}
        self._floors: dict[Fingerprint, Poly] = {}  # the argument of each normal floor

    def inherit(self, outer: Floors, stale: set[int]) -> None:
        self._anchors, self._opened = outer._anchors.copy(), outer._opened.copy()
        known = outer._floors.items()
        self._floors = {key: z for key, z in known if stale.isdisjoint(z.unknowns())}

    def note(self, name: int) -> Poly:
        """A new name's definition, written out as far as it reads integers."""
        form = self.opened(self.forms.definitions[name])
        count = sum(unknown in self.ranges.whole for unknown in form.unknowns())
        if count and len(form.coefficients) - count <= _MOST_REAL_TERMS:
            self._opened[name] = form
        return form

    def opened(self, form: Poly) -> Poly:
        if self._opened.keys().isdisjoint(form.unknowns()):
            return form
        self.forms.budget.spend(6 * len(form.coefficients))
        return replaced(form, self._opened)

    def anchor(self, form: Poly) -> None:
        """A hypothesis bounds this form. It may tie one real variable to integers."""
        others = [(u, c) for u, c in linear(form) if u not in self.ranges.whole]
        if len(others) == 1 and others[0][0] < 0 and len(form.unknowns()) > 1:
            (name, c), constant = others[0], form.constant
            self._anchors.setdefault(name, Poly.unknown(name) - (form - constant) / c)

    def counted(self, form: Poly, anchored: bool = True) -> Poly:
        """The part of a form that is made of integers."""
        whole, anchors = self.ranges.whole, self._anchors if anchored else {}
        return Poly.combination(
            (c, anchors.get(u) or Poly.unknown(u))
            for u, c in linear(form)
            if u in whole or u in anchors
        )

    def normal(self, z: Poly, *, anchored: bool = True) -> Link:
        """floor(z) in normal form, for a normal form z."""
        self.forms.budget.spend(100)
        form = self.opened(z)
        counts = ((u, mpq(ceiling(c - HALF))) for u, c in linear(form) if u in self.ranges.whole)
        whole = form_of(counts) + floor(form.constant)
        rest = form - whole
        rest = self._floors.get(self.forms.fingerprint(rest), rest)
        inner = self._reduced(rest, anchored)
        if rest == z:
            return inner
        value = self.terms.floor(rest)
        is_whole, below, near = floor_facts(rest, value)
        parts = [(ONE, is_whole), (ONE, self.ranges.integer(whole))]
        shifted = self._floor_is(z, whole + value, parts, [(ONE, below)], [(ONE, near)])
        return chained(self.forms, self.terms.floor(z), shifted, ONE, value, inner)

    def bits(self, word: Poly) -> Link | None:
        """A word at a fixed place in a bounded number, as two floors."""
        terms, (_, (number, position), (width,)) = self.terms, self.terms.atoms[linear(word)[0][0]]
        outer, value = self.ranges.span(number), terms.floor(number)
        if outer.ends is None or position.constant < 0 or position.constant.denominator != 1:
            return None
        whole, below, near = floor_facts(number, value)
        first, last = (mpq(floor(end)) for end in outer.ends)
        least = at_least_zero(value - first, [(ONE, near), (ONE, outer.facts[0])], [(ONE, whole)])
        most = at_least_zero(last - value, [(ONE, below), (ONE, outer.facts[1])], [(-ONE, whole)])
        low, size = two_to(int(position.constant)), two_to(int(width))
        floors = terms.floor((X + Y) / low) - terms.floor((X + Y) / (low * size)) * size
        goals = [Fact("=", terms.bits(X + Y, position, int(width)) - floors)]
        box = [integers(first, last), Range(ZERO, ONE, high_open=True)]
        moves = [["divide", 0, [write_number(low), write_number(size)]], ["run"]]
        rule = Theorem(domain_facts(box), goals, lambda: self.proof.add_cover(box, goals, moves))
        (equation,) = self.lemmas.apply(rule, [value, below.poly], least, most, whole, below, near)
        link = Link(word - equation.poly, equation)
        for weight, z in ((ONE, number / low), (-size, number / (low * size))):
            link = chained(self.forms, word, link, weight, terms.floor(z), self.normal(z))
        return link

    def remainders(self, floors: list[int]) -> list[Known]:
        """Bounds on the digits between floors of one quantity, which no relaxation would find."""
        rows: dict[mpq | None, list[tuple[mpq, int]]] = {}
        for name in floors:
            found = self.forms.fingerprint(self.terms.atoms[name].arguments[0])
            rows.setdefault(found.direction, []).append((found.first, name))
        facts = []
        for row in rows.values():
            row.sort(key=lambda item: abs(item[0]))
            for (coarse, high), (fine, low) in pairwise(row):
                if (base := fine / coarse).denominator == 1:
                    facts += self.ranges.span(Poly.unknown(low) - Poly.unknown(high) * base).facts
        return facts

    def last_digit(self, name: int) -> Poly:
        """An integer less twice its half, if that floor has been met."""
        u = Poly.unknown(name)
        z = self.terms.atoms[name].arguments[0] if name >= 0 else u
        half = self._floors.get(self.forms.fingerprint(z / 2))
        return u if half is None else u - self.terms.floor(half) * 2

    def _floor_is(self, z: Poly, n: Poly, whole: Parts, below: Parts, near: Parts) -> Link:
        conclude = self.forms.conclude
        premises = (
            conclude(Fact("integer", n), whole),
            conclude(Fact(">=", z - n), below),
            conclude(Fact(">", n + 1 - z), near),
        )
        goal = Fact("=", self.terms.floor(z) - n)
        return Link(n, later(goal, lambda: self.lemmas.floor_is(z, *premises)))

    def _reduced(self, z: Poly, anchored: bool) -> Link:
        """floor(z), where z has no whole part."""
        value = self.terms.floor(z)
        if z.is_constant or self.forms.fingerprint(z) in self._floors:
            return Link(value)
        span = self.ranges.span(z)
        if (level := _level(span, ONE)) is not None:
            below, near = span.facts
            return self._floor_is(z, Poly.of(level), [], [(ONE, below)], [(ONE, near)])
        plain = self._without_reals(z, anchored) or self._upright(z)
        if (found := plain or self._unnested(z)) is not None:
            link, sign, inner = found
            # Anchors would put back the floor that has just been merged.
            deeper = self.normal(inner, anchored=anchored and plain is not None)
            return chained(self.forms, value, link, sign, self.terms.floor(inner), deeper)
        self._floors[self.forms.fingerprint(z)] = z
        self.ranges.whole[linear(value)[0][0]] = floor_facts(z, value)[0]
        return Link(value)

    def _rounded_fraction(self, z: Poly) -> tuple[Known, Known, Known]:
        """The facts of floor(z) for a form in integers, with the last as sharp as it can be."""
        value, step = self.terms.floor(z), spacing([ONE, z.constant, *(c for _, c in linear(z))])
        is_whole, below, near = floor_facts(z, value)
        whole = [(1 / step, is_whole), (-ONE, self.ranges.integer(z / step))]
        gap = at_least_zero((value + 1 - z) / step - 1, [(1 / step, near)], whole)
        return is_whole, below, combination(Fact(">=", gap.poly * step), [(step, gap)])

    def _without_reals(self, z: Poly, anchored: bool) -> tuple[Link, mpq, Poly] | None:
        """What is not an integer may be too small to reach the next multiple."""
        counted = self.counted(z, anchored)
        if counted.is_constant:
            return None
        step, span = spacing([ONE, *(c for _, c in linear(counted))]), self.ranges.span(z - counted)
        level = _level(span, step)
        if level is None or (inner := counted + step * level) == z:
            return None
        is_whole, below, gap = self._rounded_fraction(inner)
        lower, upper = [(ONE, below), (ONE, span.facts[0])], [(ONE, gap), (ONE, span.facts[1])]
        return self._floor_is(z, is_whole.poly, [(ONE, is_whole)], lower, upper), ONE, inner

    def _upright(self, z: Poly) -> tuple[Link, mpq, Poly] | None:
        """floor(-n / m) = -floor((n + m - 1) / m)."""
        if self.ranges.step(z) is None or max(linear(z))[1] > 0:
            return None
        inner = 1 - spacing([ONE, *z.coefficients.values()]) - z
        is_whole, below, gap = self._rounded_fraction(inner)
        link = self._floor_is(z, -is_whole.poly, [(-ONE, is_whole)], [(ONE, gap)], [(ONE, below)])
        return link, -ONE, inner

    def _unnested(self, z: Poly) -> tuple[Link, mpq, Poly] | None:
        """floor((floor(w) + n) / m) = floor((w + n) / m)."""
        name, step = max(linear(z))
        if self.ranges.step(z) is None or self.forms.kind(name) != "floor":
            return None
        if step != spacing([ONE, *z.coefficients.values()]):
            return None
        (w,) = self.terms.atoms[name].arguments
        _, own_below, own_near = floor_facts(w, Poly.unknown(name))
        inner = z + own_below.poly * step
        is_whole, below, near = floor_facts(inner, self.terms.floor(inner))
        whole = [(ONE, self.ranges.integer(z / step)), (-1 / step, is_whole)]
        lower = at_least_zero(
            (z - is_whole.poly) / step, [(1 / step, below), (ONE, own_near)], whole
        )
        upper = [(ONE, near), (step, own_below)]
        link = self._floor_is(z, is_whole.poly, [(ONE, is_whole)], [(step, lower)], upper)
        return link, ONE, inner


def _level(span: Span, step: mpq) -> mpq | None:
    """n, if the span lies in [n * step, (n + 1) * step)."""
    if span.below is None or span.above is None:
        return None
    level = floor(span.below.value / step)
    return mpq(level) if span.above.strength > (-(level + 1) * step, False) else None
