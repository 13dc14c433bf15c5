"""What is plain about a term from the ranges of its variables: that it is an integer, or its sign.

This chooses how a power is spelled, and spares a recursion the needs that cannot fail.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.facts import Fact
from ..kernel.gates import horner
from ..kernel.recursion import Clause, Member, Recursion, previous
from ..kernel.terms import Terms, variable
from ..kernel.work import spend

_DEPTH = 12  # of the gates that are looked into


class Ends(NamedTuple):
    """They hold wherever the variable is read, and read only earlier variables."""

    low: Poly | None
    high: Poly | None = None
    integer: bool = True


def powers(terms: Terms) -> Recursion:
    """b^n for any real b, with the arguments n and b."""
    base = variable(1)
    step = terms.product(base, previous(terms, 0, [base]))
    return Recursion(0, (Member(2, Clause((), Poly.of(1)), Clause((), step)),))


class Counting:
    """`in_clause` is true inside a recursion or a sum that is not written out."""

    def __init__(self, terms: Terms, ends: Mapping[int, Ends], *, in_clause: bool = False) -> None:
        self.terms, self.ends, self.in_clause = terms, ends, in_clause

    def extended(self, ends: Mapping[int, Ends]) -> Counting:
        spend(len(self.ends) // 8)
        return Counting(self.terms, {**self.ends, **ends})

    def is_plain(self, fact: Fact) -> bool:
        """Whether it is seen to hold."""
        if fact.relation == "integer":
            return self.is_integer(fact.poly)
        if fact.relation == "!=":
            return self._is_positive(fact.poly) or self._is_positive(-fact.poly)
        if fact.relation == ">":
            return self._is_positive(fact.poly)
        return fact.relation == ">=" and self._is_at_least(fact.poly, ZERO, _DEPTH)

    def is_natural(self, poly: Poly, depth: int = _DEPTH) -> bool:
        return self.is_integer(poly, depth) and self._is_at_least(poly, ZERO, depth)

    def is_integer(self, poly: Poly, depth: int = _DEPTH) -> bool:
        spend(len(poly.coefficients))
        if depth <= 0 or any(c.denominator != 1 for c in poly.coefficients.values()):
            return False
        return all(self._is_whole(name, depth - 1) for name in poly.unknowns())

    def least(self, poly: Poly, depth: int = _DEPTH) -> mpq | None:
        """A lower bound. The last variable gives way to its end first, so that n - k cancels."""
        while not poly.is_constant:
            spend(len(poly.coefficients))
            if depth <= 0 or poly.degree > 1:
                return None
            name = min(poly.unknowns())
            slope = poly.coefficients[((name, 1),)]
            if name < 0:
                low, high, _ = self.ends.get(-1 - name, Ends(None))
                end = low if slope > 0 else high
            else:
                least = self._least_gate(name, depth - 1) if slope > 0 else None
                end = None if least is None else Poly.of(least)
            if end is None:
                return None
            poly += (end - Poly.unknown(name)) * slope
        return poly.constant

    def _is_at_least(self, poly: Poly, low: mpq, depth: int) -> bool:
        least = self.least(poly, depth)
        return least is not None and least >= low

    def _is_positive(self, poly: Poly) -> bool:
        least = self.least(poly)
        if least is None or least < 0:
            return False
        # An exponential is above its lower bound of 0.
        gates = [self.terms.atoms[name].gate if name >= 0 else None for name in poly.unknowns()]
        return least > 0 or (len(gates) == 1 and gates[0] == "exp" and poly.constant >= 0)

    def _is_whole(self, name: int, depth: int) -> bool:
        if name < 0:
            return -1 - name in self.ends and self.ends[-1 - name].integer
        gate, arguments, parameter = self.terms.atoms[name]
        if gate in ("relu", "product", "polynomial"):
            whole = all(c.denominator == 1 for c in parameter)
            return whole and all(self.is_integer(z, depth) for z in arguments)
        if power := self._as_power(name, depth):
            return self.is_integer(power, depth)
        return gate in ("floor", "bits")

    def _least_gate(self, name: int, depth: int) -> mpq | None:
        gate, arguments, parameter = self.terms.atoms[name]
        if (base := self._as_power(name, depth)) and self._is_at_least(base, ONE, depth):
            return ONE
        if gate in ("relu", "exp", "root", "bits"):
            return ZERO
        if gate in ("product", "polynomial") and all(c >= 0 for c in parameter):
            lows = [low for z in arguments if (low := self.least(z, depth)) is not None]
            if len(lows) == len(arguments) and min(lows) >= 0:
                return lows[0] * lows[1] if gate == "product" else horner(parameter, lows[0])
        return None

    def _as_power(self, name: int, depth: int) -> Poly | None:
        """The base, if the atom is something to a natural power."""
        gate, arguments, parameter = self.terms.atoms[name]
        if gate == "call" and self.terms.recursions[int(parameter[0])] == powers(self.terms):
            return arguments[1] if self.is_natural(arguments[0], depth) else None
        inner = arguments[0].as_unknown() if gate == "exp" else None
        if inner is None or inner < 0 or self.terms.atoms[inner].gate != "product":
            return None
        exponent, factor = self.terms.atoms[inner].arguments
        logarithm = factor.as_unknown()
        if logarithm is None or logarithm < 0 or self.terms.atoms[logarithm].gate != "log":
            return None
        (base,) = self.terms.atoms[logarithm].arguments
        is_power = base.is_constant and base.constant > 0 and self.is_natural(exponent, depth)
        return base if is_power else None
