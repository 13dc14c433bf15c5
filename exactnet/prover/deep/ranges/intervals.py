"""Interval arithmetic in which each end comes with its derivation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import product as every_choice
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.interval import round_down
from ....kernel.arithmetic.numbers import ONE, ZERO, bit_size, magnitude
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact
from ...proof.derivation import Known, Parts, combination, given, later, product, squeezed
from ..normal.linear_forms import Forms

_MOST_BITS = 1024  # of an end that products have made
_MOST_MAGNITUDE = 2**13


class End(NamedTuple):
    """A lower bound: `known` says that some term - value >= 0, or > 0."""

    value: mpq
    known: Known

    @property
    def strength(self) -> tuple[mpq, bool]:
        return self.value, self.known.is_strict


def is_wild(*ends: mpq) -> bool:
    """Whether a range has grown past any use, as one that is squared again and again does."""
    return any(abs(magnitude(end)) > _MOST_MAGNITUDE for end in ends)


def shortened(low: mpq) -> mpq:
    return round_down(low, _MOST_BITS // 2) if bit_size(low) > _MOST_BITS else low


def stronger(*ends: End | None) -> End | None:
    return max(filter(None, ends), key=lambda end: end.strength, default=None)


class Span(NamedTuple):
    """Lower bounds on a term and on its negative. Either may be missing."""

    poly: Poly
    below: End | None = None
    above: End | None = None

    @staticmethod
    def constant(value: mpq) -> Span:
        known = given(Fact(">=", Poly.of(0)))
        return Span(Poly.of(value), End(value, known), End(-value, known))

    @property
    def low(self) -> mpq | None:
        return None if self.below is None else self.below.value

    @property
    def high(self) -> mpq | None:
        return None if self.above is None else -self.above.value

    @property
    def ends(self) -> tuple[mpq, mpq] | None:
        """None unless it is bounded."""
        return (self.below.value, -self.above.value) if self.below and self.above else None

    @property
    def facts(self) -> list[Known]:
        return [end.known for end in (self.below, self.above) if end]

    @property
    def closed_facts(self) -> list[Known]:
        return [combination(Fact(">=", known.poly), [(ONE, known)]) for known in self.facts]

    def end(self, sign: mpq) -> End | None:
        """The bound that a multiple with this sign needs."""
        return self.below if sign > 0 else self.above

    def meet(self, other: Span) -> Span:
        """Both must be about one term."""
        below, above = stronger(self.below, other.below), stronger(self.above, other.above)
        return Span(self.poly, below, above)


def summed(
    forms: Forms,
    poly: Poly,
    spans: Iterable[tuple[mpq, Span]],
    equations: Callable[[], Parts] = tuple,
    constant: mpq = ZERO,
) -> Span:
    """For a term that is the constant plus these weighted spans and equations."""
    spans = [(weight, span) for weight, span in spans if weight]
    forms.budget.spend(20 + 4 * len(spans) + len(poly.coefficients))

    def side(sign: mpq) -> End | None:
        value, parts = sign * constant, []
        for weight, span in spans:
            if (end := span.end(sign * weight)) is None:
                return None
            value += abs(weight) * end.value
            parts.append((abs(weight), end.known))
        relation = ">" if any(known.is_strict for _, known in parts) else ">="
        goal = Fact(relation, (poly if sign > 0 else -poly) - value)
        return End(
            value, forms.conclude(goal, lambda: [*parts, *((sign * w, k) for w, k in equations())])
        )

    return Span(poly, side(ONE), side(-ONE))


def times(left: Span, right: Span) -> Span:
    """A product is a weighted mean of the products of the ends."""
    poly = left.poly * right.poly
    if left.ends is None or right.ends is None or is_wild(*left.ends, *right.ends):
        return Span(poly)
    (a, b), (c, d) = left.ends, right.ends

    def side(sign: mpq) -> End:
        value = shortened(min(sign * x * y for x, y in every_choice((a, b), (c, d))))
        goal = Fact(">=", poly * sign - value)

        def derive() -> Known:
            for fixed, free, at, width in ((left, right, a, b - a), (right, left, c, d - c)):
                if not width:
                    zero = product("=", free.poly, squeezed(*fixed.closed_facts))
                    return combination(goal, [(sign, zero), (abs(at), free.facts[sign * at < 0])])
            parts = []
            for (x, p), (y, q) in every_choice(
                zip((b, a), left.facts, strict=True), zip((d, c), right.facts, strict=True)
            ):
                if weight := (sign * x * y - value) / ((b - a) * (d - c)):
                    parts.append((weight, product(">=", Poly.of(1), p, q)))
            return combination(goal, parts)

        return End(value, later(goal, derive))

    return Span(poly, side(ONE), side(-ONE))
