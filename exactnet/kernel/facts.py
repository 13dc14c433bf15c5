"""Facts about terms, and the ranges that variables run over."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from .arithmetic.interval import Interval
from .arithmetic.numbers import Rational, exact
from .arithmetic.polynomial import Poly
from .errors import require
from .terms import variable

RELATIONS = (">=", ">", "=", "!=", "integer")


class Fact(NamedTuple):
    """`poly` stands in `relation` to zero, or is an integer."""

    relation: str
    poly: Poly

    def holds_on(self, values: Range | Interval) -> bool:
        """Whether the relation holds for every one of these values of `poly`."""
        if self.relation == ">=":
            return values.low >= 0
        low, high = values.low, values.high
        if self.relation == "=":
            return not low and not high
        if self.relation == "integer":
            return low == high and low.denominator == 1
        positive = low > 0 or (isinstance(values, Range) and not low and values.low_open)
        negative = high < 0 or (isinstance(values, Range) and not high and values.high_open)
        return {">": positive, "!=": positive or negative}[self.relation]

    def fails_on(self, values: Interval) -> bool:
        """Whether the relation fails for every one of these values of `poly`."""
        single = values.low == values.high
        return {
            ">=": values.high < 0,
            ">": values.high <= 0,
            "=": values.low > 0 or values.high < 0,
            "!=": single and values.low == 0,
            "integer": single and values.low.denominator != 1,
        }[self.relation]

    @property
    def is_trivial(self) -> bool:
        return self.poly.is_constant and self.holds_on(Interval.of(self.poly.constant))

    def negated(self) -> Fact:
        require(self.relation != "integer", "that a term is not an integer is not one fact")
        if self.relation in ("=", "!="):
            return Fact("!=" if self.relation == "=" else "=", self.poly)
        return Fact(">" if self.relation == ">=" else ">=", -self.poly)


FALSE = Fact(">", Poly.of(0))


class Range(NamedTuple):
    low: mpq
    high: mpq
    low_open: bool = False
    high_open: bool = False
    integer: bool = False

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))

    def facts(self, poly: Poly) -> list[Fact]:
        """That `poly` lies in this range."""
        ends = [
            Fact(">" if self.low_open else ">=", poly - self.low),
            Fact(">" if self.high_open else ">=", self.high - poly),
        ]
        return [*ends, Fact("integer", poly)] if self.integer else ends


Domain = Sequence[Range]  # variable i runs over the i-th range


def reals(low: Rational, high: Rational) -> Range:
    return Range(exact(low), exact(high))


def integers(low: Rational, high: Rational) -> Range:
    return Range(exact(low), exact(high), integer=True)


def domain_facts(domain: Domain) -> list[Fact]:
    return [fact for i, values in enumerate(domain) for fact in values.facts(variable(i))]


def equal(left: Poly, right: Poly | Rational) -> Fact:
    return Fact("=", left - right)


def between(low: Poly | Rational, poly: Poly, high: Poly | Rational) -> list[Fact]:
    return [Fact(">=", poly - low), Fact(">=", high - poly)]


def within(poly: Poly, bound: Poly | Rational) -> list[Fact]:
    """|poly| <= bound."""
    return [Fact(">=", poly + bound), Fact(">=", bound - poly)]
