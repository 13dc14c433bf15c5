"""The laws of powers. Each is proved, by induction on the exponent, when a proof first uses it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from gmpy2 import mpq

from ....claims.counting import powers
from ....kernel.arithmetic.numbers import ONE
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact, between, equal
from ....kernel.recursion import call, define
from ....kernel.terms import Terms, variables
from ...proof.derivation import Theorem

_N, _B, _K = variables(3)
# (hypotheses, conclusions): the theorem, by induction on variable 0.
ByInduction = Callable[[Sequence[Fact], Sequence[Fact]], Theorem]


class Base(NamedTuple):
    """A rational number above 1. Its logarithm may be spelled as minus that of its reciprocal."""

    value: mpq
    logarithm: Poly


def natural(poly: Poly) -> list[Fact]:
    return [Fact(">=", poly), Fact("integer", poly)]


class Laws:
    """The variables of each are the exponent, and then the base unless it is a number."""

    def __init__(self, terms: Terms, by_induction: ByInduction) -> None:
        self.terms, self._by_induction = terms, cache(by_induction)

    def power(self, exponent: Poly, base: Poly) -> Poly:
        return call(self.terms, define(self.terms, powers(self.terms)), 0, [exponent, base])

    def growth(self, base: Base) -> Theorem:
        """b^n >= 1 >= b^-n, and b^n is an integer if b is."""
        up, down = (self.terms.apply("exp", n * base.logarithm) for n in (_N, -_N))
        whole = [Fact("integer", up)] if base.value.denominator == 1 else []
        return self._law([], [Fact(">=", up - 1), Fact(">=", 1 - down), *whole])

    def bernoulli(self, base: Base) -> Theorem:
        up = self.terms.apply("exp", _N * base.logarithm)
        return self._law([], [Fact(">=", up - 1 - _N * (base.value - 1))])

    def respelling(self, old: Poly, new: Poly) -> Theorem:
        """For two spellings of a logarithm, such as log(4) and 2 log(2)."""
        sides = [[self.terms.apply("exp", n * z) for z in (old, new)] for n in (_N, -_N)]
        return self._law([], [equal(*pair) for pair in sides])

    def as_exponential(self) -> Theorem:
        exponential = self.terms.apply("exp", self.terms.product(_N, self.terms.apply("log", _B)))
        return self._law([Fact(">", _B)], [equal(self.power(_N, _B), exponential)])

    def sum_of_exponents(self) -> Theorem:
        """b^(n + k) = b^n b^k, with k as the third variable."""
        product = self.power(_N, _B) * self.power(_K, _B)
        return self._law(natural(_K), [equal(self.power(_N + _K, _B), product)])

    def ranges(self) -> list[Theorem]:
        """What is known of b^n from what is known of b."""
        value, is_later = self.power(_N, _B), Fact(">=", _N - 1)
        is_large, is_small = [Fact(">=", _B - 1)], between(0, _B, ONE)
        return [
            *(self._law([Fact(r, _B)], [Fact(r, value)]) for r in (">=", ">", "integer")),
            self._law(is_large, [Fact(">=", value - 1)]),
            self._law(between(-1, _B, ONE), between(-1, value, ONE)),
            self._law([is_later, *is_large], [Fact(">=", value - _B)]),
            self._law([is_later, *is_small], [Fact(">=", _B - value)]),
        ]

    def _law(self, conditions: Sequence[Fact], conclusions: Sequence[Fact]) -> Theorem:
        return self._by_induction((*natural(_N), *conditions), tuple(conclusions))
