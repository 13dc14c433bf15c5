"""A rational term as a quotient of polynomials in the variables, worked out from the inside.

Coefficients keep no denominator but a power of 2, since a long gcd is very slow in Coq.
"""

from collections.abc import Callable
from functools import reduce
from math import prod
from typing import NamedTuple

from gmpy2 import gcd, lcm, mpq, mpz, remove

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..errors import NotCovered
from . import laws
from .derivation import Derivation

# Coq's arithmetic is too slow for more. The work is the terms squared, times their bits squared.
TERMS, _DEGREE, _WORK = 3000, 200, 2 * 10**9
_ONE = Poly.of(1)


class Quotient(NamedTuple):
    """It is known that bottom > 0, and that bottom*term - top = 0."""

    term: Poly
    top: Poly
    bottom: Poly

    @property
    def equation(self) -> Fact:
        return Fact("=", self.bottom * self.term - self.top)

    @property
    def positive(self) -> Fact:
        return Fact(">", self.bottom)


class Quotients:
    """`signed` makes a polynomial's strict sign known, and gives it."""

    def __init__(self, proof: Derivation, signed: Callable[[Poly], int]) -> None:
        self._proof, self._signed = proof, signed
        self._atoms: dict[int, Quotient] = {}

    def of(self, poly: Poly) -> Quotient:
        for name in self._proof.terms.reachable([poly])[1]:
            if name not in self._atoms:
                self._atoms[name] = self._atom(name)
        return self._polynomial(poly)

    def conclude(self, quotient: Quotient, relation: str) -> None:
        """The term stands to 0 as its numerator is known to."""
        proof, (term, top, bottom) = self._proof, quotient
        if bottom.is_constant:
            scale = 1 / bottom.constant
            proof.combine(relation, [(scale, [Fact(relation, top)]), (scale, [quotient.equation])])
            return
        unit, inverse = laws.reciprocal(proof, bottom, 1)
        signed = (1, [inverse, Fact(relation, top)])
        proof.combine(relation, [signed, (inverse.poly, [quotient.equation]), (-term, [unit])])

    def _atom(self, name: int) -> Quotient:
        proof, atom = self._proof, Poly.unknown(name)
        gate, arguments, parameter = proof.terms.atoms[name]
        z, *others = map(self._polynomial, arguments)
        if gate == "inverse":
            sign = self._signed(z.top)
            flipped = Quotient(z.term * sign, z.top * sign, z.bottom)
            proof.combine("=", [(sign, [z.equation])])
            self.conclude(flipped, ">")
            unit, _ = laws.reciprocal(proof, z.term, sign)
            proof.combine("=", [(z.bottom * sign, [unit]), (atom * -sign, [z.equation])])
            return Quotient(atom, z.bottom * sign, flipped.top)
        if gate == "polynomial":
            degree, bits = max(z.top.degree, z.bottom.degree), max(z.top.bits, z.bottom.bits)
            _require_small(degree * (len(parameter) - 1), bits * (len(parameter) - 1))
            value = self._horner(parameter, z)
        else:
            value = self._product(z, others[0])
        definition = Fact("=", atom - proof.unfold(name))
        proof.combine("=", [(1, [value.equation]), (value.bottom, [definition])])
        return value._replace(term=atom)

    def _polynomial(self, poly: Poly) -> Quotient:
        plain = {m: c for m, c in poly.coefficients.items() if all(u < 0 for u, _ in m)}
        total = _whole(Poly(plain))
        for monomial, c in poly.coefficients.items():
            if monomial not in plain:
                factors = [self._unknown(u) for u, n in monomial for _ in range(n)]
                total = self._sum(total, reduce(self._product, factors, _whole(Poly.of(c))))
        return total

    def _unknown(self, name: int) -> Quotient:
        return _whole(Poly.unknown(name)) if name < 0 else self._atoms[name]

    def _horner(self, coefficients: tuple[mpq, ...], z: Quotient) -> Quotient:
        if z.bottom.is_constant and z.top == z.term * z.bottom:
            return _whole(Poly.sum(z.term**k * c for k, c in enumerate(coefficients) if c))
        total = _whole(Poly.of(coefficients[-1]))
        for c in reversed(coefficients[:-1]):
            total = self._sum(self._product(total, z), _whole(Poly.of(c)))
        return total

    def _product(self, a: Quotient, b: Quotient) -> Quotient:
        for left, right in ((a.top, b.top), (a.bottom, b.bottom)):
            _require_small(left.degree + right.degree, left.bits + right.bits)
        self._proof.combine("=", [(b.bottom * b.term, [a.equation]), (a.top, [b.equation])])
        bottom = self._proof.combine(">", [(1, [a.positive, b.positive])]).poly
        return _checked(Quotient(a.term * b.term, a.top * b.top, bottom))

    def _sum(self, a: Quotient, b: Quotient) -> Quotient:
        """Over the least multiple of the denominators, if one is a constant times the other."""
        if not b.term.coefficients:
            return a
        (first, a_rest), (second, b_rest) = map(_content, (a.bottom, b.bottom))
        common = mpq(lcm(first, second))
        is_shared = a_rest == b_rest
        if not is_shared:
            _require_small(a_rest.degree + b_rest.degree, a_rest.bits + b_rest.bits)
        for_a = (_ONE if is_shared else b_rest) * (common / first)
        for_b = (_ONE if is_shared else a_rest) * (common / second)
        self._proof.combine("=", [(for_a, [a.equation]), (for_b, [b.equation])])
        factors = [a.positive] if is_shared else [a.positive, b.positive]
        bottom = self._proof.combine(
            ">", [(common / prod([first, second][: len(factors)]), factors)]
        )
        return _checked(Quotient(a.term + b.term, a.top * for_a + b.top * for_b, bottom.poly))


def _whole(poly: Poly) -> Quotient:
    """A polynomial in the variables. Its equation is 0 = 0."""
    scale = reduce(lcm, (c.denominator for c in poly.coefficients.values()), mpz(1))
    odd, _ = remove(scale, 2)
    return Quotient(poly, poly * odd, Poly.of(odd))


def _content(poly: Poly) -> tuple[mpz, Poly]:
    divisor = reduce(gcd, (c.numerator for c in poly.coefficients.values()), mpz(0))
    return divisor, poly / divisor


def _checked(quotient: Quotient) -> Quotient:
    if max(len(part.coefficients) for part in quotient) > TERMS:
        raise NotCovered(f"a rational function with more than {TERMS} terms")
    return quotient


def _require_small(degree: int, bits: int) -> None:
    if degree > _DEGREE or (degree * bits) ** 2 > _WORK:
        raise NotCovered("a rational function so large, once it is multiplied out")
