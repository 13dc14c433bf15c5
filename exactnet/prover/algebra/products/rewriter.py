"""Normal forms, each with the equation that proves it.

Products are multiplied out, solved unknowns are replaced, exp of a sum is taken apart, and a factor
cancels against its reciprocal.
"""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import FALSE, Fact
from ....kernel.terms import Terms, variable
from ...proof.congruence import of_gate, of_polynomial
from ...proof.derivation import (
    UNCHANGED,
    Known,
    Theorem,
    added,
    applied,
    by_contradiction,
    combination,
    law,
    multiples,
    product,
    square,
    unfolded,
)
from ...proof.gate_lemmas import inverse_facts
from ...tactic import Budget, Unknown

_MOST_SUMMANDS = 600


class Link(NamedTuple):
    """Some term - form = 0, by `equation`. Without one, the term is its own form."""

    form: Poly
    equation: Known | None = None


def monomial_term(monomial: Monomial) -> Poly:
    return Poly({monomial: ONE})


class Rewriter:
    def __init__(self, terms: Terms, budget: Budget) -> None:
        self.terms, self.budget = terms, budget
        self.rules: dict[int, Known] = {}  # unknown - its form = 0
        self.reciprocals: dict[
            int, tuple[int, Known]
        ] = {}  # the other, and that their product is 1
        self._signs: dict[int, Known] = {}  # of those that are not exponentials
        positive = Fact(">", terms.apply("exp", variable(0)))
        self._exp_is_positive = Theorem([], [positive], lambda: [_exp_is_positive(terms)])
        self._links: dict[int, Link] = {}
        self._below: dict[int, frozenset[int]] = {}

    def copy(self) -> Rewriter:
        other = copy(self)
        other.rules, other.reciprocals = self.rules.copy(), self.reciprocals.copy()
        other._links, other._signs = self._links.copy(), self._signs.copy()
        return other

    def below(self, names: Iterable[int]) -> set[int]:
        """These unknowns, and all that they read."""
        found: set[int] = set()
        for name in names:
            if name not in self._below:
                indices, atoms = self.terms.reachable([Poly.unknown(name)])
                self._below[name] = frozenset((*(-1 - index for index in indices), *atoms))
            found |= self._below[name]
        return found

    def reads(self, poly: Poly, name: int) -> bool:
        return name in self.below(poly.unknowns())

    def solve(self, name: int, equation: Known) -> list[tuple[Known, int]]:
        """Replace an unknown from now on. Returns the rules that are to be solved anew."""
        stale = self._forget(name)
        self.rules[name] = equation
        return stale

    def cancel(self, inverse: Known, positive: Known, equation: Known) -> list[tuple[Known, int]]:
        """The same, for two positive unknowns whose product is 1."""
        (name,), (other,) = inverse.poly.unknowns(), positive.poly.unknowns()
        self._signs |= {name: inverse, other: positive}
        self.reciprocals |= {name: (other, equation), other: (name, equation)}
        return self._forget(other)  # which the inverse reads, and so may other inverses

    def positive(self, name: int) -> Known:
        """For an exponential, or any unknown that has a reciprocal."""
        if name in self._signs:
            return self._signs[name]
        return applied(self.terms, self._exp_is_positive, self.terms.atoms[name].arguments, ())[0]

    def unit_sign(self, unit: Monomial, c: mpq = ONE) -> Known:
        """That a product of such unknowns, and of a positive number, is positive."""
        factors = [self.positive(name) for name, exponent in unit for _ in range(exponent)]
        return product(">", Poly.of(c), *factors)

    def product(self, left: Monomial, right: Monomial) -> Monomial:
        if not (left and right):
            return left or right
        exponents = dict(left)
        for name, exponent in right:
            if name in self.reciprocals and (other := self.reciprocals[name][0]) in exponents:
                cancelled = min(exponent, exponents[other])
                exponents[other] -= cancelled
                exponent -= cancelled
            exponents[name] = exponents.get(name, 0) + exponent
        self.budget.spend(3)
        return tuple(sorted(pair for pair in exponents.items() if pair[1]))

    def quotient(self, top: Monomial, bottom: Monomial) -> Monomial | None:
        exponents = dict(top)
        for name, exponent in bottom:
            left = exponents[name] = exponents.get(name, 0) - exponent
            if left < 0:
                if name not in self.reciprocals:
                    return None
                other = self.reciprocals[name][0]
                exponents[name], exponents[other] = 0, exponents.get(other, 0) - left
        return tuple(sorted(pair for pair in exponents.items() if pair[1]))

    def normal(self, poly: Poly) -> Poly:
        return self.link(poly).form

    def simplified(self, known: Known) -> Known:
        form, equation = self.link(known.poly)
        if equation is None:
            return known
        return combination(Fact(known.fact.relation, form), [(ONE, known), (-ONE, equation)])

    def restored(self, poly: Poly, known: Known) -> Known:
        """From a fact about a term's normal form, the same fact about the term."""
        equation = self.link(poly).equation
        if equation is None:
            return known
        return combination(Fact(known.fact.relation, poly), [(ONE, known), (ONE, equation)])

    def link(self, poly: Poly) -> Link:
        links = {name: self._unknown(name) for name in sorted(poly.unknowns())}
        self.budget.spend(4 + 2 * len(poly.coefficients))
        if not any(link.equation for link in links.values()):
            return self._cancelled(Link(poly))
        equation = of_polynomial(poly, {n: link.equation or UNCHANGED for n, link in links.items()})
        form = poly - equation.poly
        self.budget.spend(20 + 6 * len(form.coefficients))
        if len(form.coefficients) > _MOST_SUMMANDS:
            raise Unknown("a polynomial is too large to multiply out")
        return self._cancelled(Link(form, equation))

    def _forget(self, name: int) -> list[tuple[Known, int]]:
        stale = [(rule, u) for u, rule in self.rules.items() if self.reads(rule.poly, name)]
        for _, unknown in stale:
            del self.rules[unknown]
        self.budget.spend(len(self._links))
        self._links = {
            unknown: link
            for unknown, link in self._links.items()
            if name not in self.below([unknown, *link.form.unknowns()])
        }
        return stale

    def _cancelled(self, link: Link) -> Link:
        form, parts = link.form, list[tuple[Poly, Known]]()
        while found := [part for item in form.coefficients.items() if (part := self._pair(*item))]:
            form -= Poly.sum(cofactor * known.poly for cofactor, known in found)
            parts += found
        if not parts:
            return link
        return Link(form, multiples("=", [*parts, (Poly.of(1), link.equation or UNCHANGED)]))

    def _pair(self, monomial: Monomial, c: mpq) -> tuple[Poly, Known] | None:
        """If the summand has two reciprocal factors: the rest of it, and their equation."""
        for name, _ in monomial[:-1]:
            if name in self.reciprocals:
                other, equation = self.reciprocals[name]
                if any(unknown == other for unknown, _ in monomial):
                    lowered = ((u, e - (u in (name, other))) for u, e in monomial)
                    return Poly({tuple(pair for pair in lowered if pair[1]): c}), equation
        return None

    def _unknown(self, name: int) -> Link:
        if name not in self._links:
            for inner in sorted(self.below([name]) - self._links.keys()):  # so that no call is deep
                self._links[inner] = self._links.get(inner) or self._fresh_link(inner)
        return self._links[name]

    def _fresh_link(self, name: int) -> Link:
        value, first = Poly.unknown(name), self._first_step(name)
        if first is None:
            return Link(value)
        form, rest = self.link(value - first.poly)
        return Link(form, added("=", [(ONE, first), (ONE, rest)]) if rest else first)

    def _first_step(self, name: int) -> Known | None:
        if name in self.rules or name < 0:
            return self.rules.get(name)
        terms, value = self.terms, Poly.unknown(name)
        kind, arguments, _ = terms.atoms[name]
        if kind in ("product", "polynomial"):
            return unfolded(terms, value)
        links = list(map(self.link, arguments))
        if any(link.equation for link in links):
            return of_gate(terms, name, [link.equation or UNCHANGED for link in links])
        if kind == "inverse" and name not in self.reciprocals:
            return self._inverse_step(value, arguments[0])
        return self._exp_step(name, arguments[0]) if kind == "exp" else None

    def _inverse_step(self, value: Poly, z: Poly) -> Known | None:
        """The inverse of a product is the product of the reciprocals, if the factors have them."""
        (monomial, c), *others = z.coefficients.items()
        opposite = None if others or c < 0 else self.quotient((), monomial)
        if opposite is None:
            return None
        multiplier = monomial_term(opposite) / c
        inverts, _ = inverse_facts(self.terms, self.unit_sign(monomial, c))
        one = self._cancelled(Link(multiplier * z)).equation or UNCHANGED
        return multiples("=", [(multiplier, inverts), (-value, one)])

    def _exp_step(self, name: int, z: Poly) -> Known | None:
        """What remains is exp(monomial/q) or exp(-monomial/q), for a whole number q."""
        terms, (monomial, c) = self.terms, max(z.coefficients.items())
        count = abs(c.numerator)
        if len(z.coefficients) > 1 or count > 1:
            part = Poly({monomial: c}) if len(z.coefficients) > 1 else z * mpq(count // 2, count)
            return law(terms, "exp-sum", [part, z - part])
        opposite = terms.apply("exp", -z)
        one = added("=", [(-ONE, law(terms, "exp-sum", [z, -z]))])
        base = logarithm_base(terms, monomial[0][0]) if z.degree == 1 == abs(c) else None
        if base is None:
            (other,) = opposite.unknowns()
            self.reciprocals |= {name: (other, one), other: (name, one)}
            return None
        equation = law(terms, "exp-log", [Poly.of(base)])
        if c > 0:
            return equation
        return multiples("=", [(Poly.of(1 / base), one), (-Poly.unknown(name) / base, equation)])


def _exp_is_positive(terms: Terms) -> Known:
    """exp(x) and exp(-x) are squares, and their product is 1."""
    x = variable(0)

    def refute(negation: Known) -> Known:
        is_square = law(terms, "exp-sum", [-x / 2, -x / 2])
        other = added(">=", [(ONE, is_square), (ONE, square(terms.apply("exp", -x / 2)))])
        both = product(">=", Poly.of(1), negation, other)
        minus_one = added(">=", [(ONE, both), (-ONE, law(terms, "exp-sum", [x, -x]))])
        return combination(FALSE, [(ONE, minus_one)])

    return by_contradiction(Fact(">", terms.apply("exp", x)), refute)


def logarithm_base(terms: Terms, name: int) -> mpq | None:
    """The number b, if the unknown is the logarithm of a positive rational b."""
    if name < 0 or terms.atoms[name].gate != "log":
        return None
    (z,) = terms.atoms[name].arguments
    return z.constant if z.is_constant and z.constant > 0 else None
