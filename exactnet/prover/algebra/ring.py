"""Polynomials modulo known equations. A monomial is one integer, so a product is an addition.

A byte holds each exponent and the degree stands above them, which orders monomials by degree.
"""

from collections.abc import Iterable
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..proof.derivation import Known, Summand, summed
from ..tactic import Budget

Sparse = dict[int, mpq]

MOST_DEGREE = 60  # the top bit of each byte stays clear, even in a product
_MOST_EQUATIONS = 40


def add_multiple(total: Sparse, factor: mpq, other: Sparse, shift: int = 0) -> None:
    """total += factor * other * the monomial `shift`, for a factor that is not 0."""
    for monomial, c in other.items():
        monomial += shift
        if monomial not in total:
            total[monomial] = factor * c
        elif value := total[monomial] + factor * c:
            total[monomial] = value
        else:
            del total[monomial]


def times(left: Sparse, right: Sparse) -> Sparse:
    if len(right) == 1:
        ((shift, factor),) = right.items()
        return {monomial + shift: factor * c for monomial, c in left.items()}
    total: Sparse = {}
    for monomial, c in right.items():
        add_multiple(total, c, left, monomial)
    return total


class Equation(NamedTuple):
    lead: int
    zero: Sparse
    known: Known


class Ring:
    def __init__(self, names: Iterable[int], budget: Budget) -> None:
        self.names, self.budget = sorted(names), budget
        self.equations: list[Equation] = []
        self._top = 8 * len(self.names)
        self.units = {name: (1 << 8 * i) + (1 << self._top) for i, name in enumerate(self.names)}
        self.parities = sum(1 << 8 * i for i in range(len(self.names)))
        self._remainders: dict[int, Sparse | None] = {}  # None if it is the monomial itself

    def packed(self, poly: Poly) -> Sparse:
        units = self.units
        return {sum([units[name] * n for name, n in m]): c for m, c in poly.coefficients.items()}

    def poly(self, sparse: Sparse) -> Poly:
        return Poly(
            {
                tuple(
                    pair for pair in zip(self.names, self.exponents(m), strict=True) if pair[1]
                ): c
                for m, c in sparse.items()
            }
        )

    def exponents(self, monomial: int) -> bytes:
        return monomial.to_bytes(len(self.names) + 1, "little")[:-1]

    def degree(self, monomial: int) -> int:
        return monomial >> self._top

    def divides(self, factor: int, monomial: int) -> bool:
        borrows = self.parities << 7
        return (monomial + borrows - factor) & borrows == borrows

    def reducer(self, monomial: int) -> Equation | None:
        for equation in self.equations:
            if self.divides(equation.lead, monomial):
                return equation
        return None

    def reduced(self, sparse: Sparse) -> Sparse:
        if not self.equations:
            return sparse
        remainders, total = self._remainders, sparse
        for monomial, c in sparse.items():
            if monomial not in remainders:
                is_reducible = self.reducer(monomial)
                remainders[monomial] = self._divided({monomial: ONE})[0] if is_reducible else None
            if (remainder := remainders[monomial]) is not None:
                total = sparse.copy() if total is sparse else total
                del total[monomial]
                add_multiple(total, c, remainder)
        self.budget.spend(len(sparse) + len(total))
        return total

    def reduction(self, sparse: Sparse) -> tuple[Sparse, list[Summand]]:
        """The remainder, and the multiples of equations whose addition gives it."""
        remainder, multipliers = self._divided(sparse)
        return remainder, [(self.poly(m), [known]) for known, m in multipliers.items()]

    def _divided(self, sparse: Sparse) -> tuple[Sparse, dict[Known, Sparse]]:
        if not self.equations:
            return sparse, {}
        rest, remainder, multipliers = sparse.copy(), {}, dict[Known, Sparse]()
        while rest:
            self.budget.spend(3 + len(rest) // 16)
            monomial = max(rest)
            if (equation := self.reducer(monomial)) is None:
                remainder[monomial] = rest.pop(monomial)
                continue
            factor, shift = -rest[monomial] / equation.zero[equation.lead], monomial - equation.lead
            multipliers.setdefault(equation.known, {})[shift] = factor
            self.budget.spend(len(equation.zero))
            add_multiple(rest, factor, equation.zero, shift)
        return remainder, multipliers

    def learn(self, known: Known) -> bool:
        """Take in an equation, and say whether it is new."""
        return self._learn(self.packed(known.poly), [(ONE, [known])])

    def _learn(self, zero: Sparse, summands: list[Summand]) -> bool:
        zero, multiples = self.reduction(zero)
        if zero:
            known = summed(Fact("=", self.poly(zero)), [*summands, *multiples])
            self.equations.append(Equation(max(zero), zero, known))
            self._remainders.clear()
        return bool(zero)

    def complete(self, degree: int) -> None:
        """Buchberger's algorithm, as far as this degree."""
        for count, new in enumerate(self.equations):  # the list grows
            for old in self.equations[:count]:
                highest = map(max, self.exponents(old.lead), self.exponents(new.lead))
                common = sum(unit * n for unit, n in zip(self.units.values(), highest, strict=True))
                if len(self.equations) >= _MOST_EQUATIONS:
                    return
                if common != old.lead + new.lead and self.degree(common) <= degree:
                    zero, summands = dict[int, mpq](), list[Summand]()
                    for sign, (lead, other, known) in ((1, old), (-1, new)):
                        add_multiple(zero, sign / other[lead], other, common - lead)
                        summands.append((self.poly({common - lead: sign / other[lead]}), [known]))
                    self._learn(zero, summands)

    def monomials(self, degree: int, names: Iterable[int]) -> list[list[int]]:
        """For each degree up to this one, the monomials in these unknowns that do not reduce."""
        layers, units = [[0]], [self.units[name] for name in names]
        for _ in range(degree):
            self.budget.spend(len(layers[-1]) * len(units))
            found = {monomial + unit for monomial in layers[-1] for unit in units}
            layers.append(sorted((m for m in found if not self.reducer(m)), reverse=True))
        return layers


def quotient(poly: Poly, divisor: Poly, budget: Budget) -> Poly | None:
    """None if there would be a remainder."""
    names = poly.unknowns()
    if not (divisor.unknowns() <= names and divisor.degree <= poly.degree <= MOST_DEGREE):
        return None
    ring = Ring(names, budget)
    rest, factor, found = ring.packed(poly), ring.packed(divisor), {}
    lead = max(factor)
    while rest:
        budget.spend(3 + len(factor) + len(rest) // 16)
        if not ring.divides(lead, monomial := max(rest)):
            return None
        found[monomial - lead] = rest[monomial] / factor[lead]
        add_multiple(rest, -found[monomial - lead], factor, monomial - lead)
    return ring.poly(found)
