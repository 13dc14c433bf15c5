"""Rewriting terms by the equations that their gates satisfy, so that equal terms look alike.

Products and polynomials are multiplied out, a reflected argument loses its sign, and exp, sin and
cos of a sum are taken apart. What is left is a polynomial in gates.
"""

from collections.abc import Iterable, Sequence
from math import comb

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.gates import OPAQUE
from ..points.rationals import spacing
from ..proof.certificate import Proof
from ..proof.congruence import of_gate
from ..proof.derivation import Known, Summand, Theorem, added, law, summed, unfolded
from ..tactic import Exhausted, Prover, Unknown
from .ring import MOST_DEGREE

_MOST_SUMMANDS = 1000
_MOST_MULTIPLE = 16  # of an angle or an exponent, in its unit
_REFLECTED = ("sin", "cos", "atan", "erf", "sigmoid")
_ADDITIVE = ("exp", "sin", "cos")


class Algebra:
    """`polys` are the terms that will be met, from whose exponents and angles units are chosen."""

    def __init__(self, proof: Proof, polys: Iterable[Poly]) -> None:
        self.terms, self.budget = proof.terms, proof.budget
        self.equations: dict[int, Known | None] = {}  # gate - its replacement = 0
        self.powers: dict[int, tuple[int, Known]] = {}  # n, and gate^n - its replacement = 0
        self._inverses: dict[int, tuple[Monomial, Known]] = {}  # a monomial that is a constant
        self.positive: dict[Poly, Known] = {}  # arguments of logarithms
        self.units: dict[Monomial, mpq] = {}
        for name in self.terms.reachable(polys)[1]:
            gate, arguments, _ = self.terms.atoms[name]
            if gate in (*_ADDITIVE, "sigmoid"):
                self.note_units(arguments[0])

    def note_units(self, z: Poly) -> None:
        for monomial, c in z.coefficients.items():
            self.units[monomial] = spacing([self.units.get(monomial, c), c])

    def note_inverse(self, name: int, inverts: Known) -> None:
        """A gate cancels against its argument, if that is a monomial."""
        monomials = [monomial for monomial in inverts.poly.coefficients if monomial]
        if len(monomials) == 1:
            self._inverses[name] = monomials[0], inverts

    def expanded(self, poly: Poly) -> tuple[Poly, list[Summand]]:
        """An equal polynomial, which is `poly` plus the multiples of equations that are listed."""
        used: list[Summand] = []
        while poly.reads_atom and (multiples := self._reducing(poly)):
            parts = [(ONE, poly)]
            for factor, equation in multiples:
                used.append((factor, [equation]))
                if isinstance(factor, Poly):
                    self.budget.spend(2 * factor.cost * len(equation.poly.coefficients))
                    parts.append((ONE, factor * equation.poly))
                else:
                    parts.append((factor, equation.poly))
            self.budget.spend(10 + sum(len(part.coefficients) for _, part in parts))
            poly = Poly.combination(parts)
        return poly, used

    def fact(self, known: Known) -> Known:
        poly, used = self.expanded(known.poly)
        return summed(Fact(known.fact.relation, poly), [(ONE, [known]), *used]) if used else known

    def _reducing(self, poly: Poly) -> list[tuple[Poly | mpq, Known]]:
        """Multiples of equations that remove every gate that stands alone, or else one other."""
        alone = [(-c, self.equation(name)) for name, c in lone_gates(poly).items()]
        if any(equation for _, equation in alone):
            return [(c, equation) for c, equation in alone if equation]
        for name in sorted((name for name in poly.unknowns() if name >= 0), reverse=True):
            for power, equation in [(1, self.equation(name)), self.powers.get(name, (0, None))]:
                if equation and (factor := cofactor(poly, name, power)).coefficients:
                    if len(poly.coefficients) > _MOST_SUMMANDS:
                        raise Unknown("a polynomial is too large to multiply out")
                    return [(-factor, equation)]
        for name in sorted(poly.unknowns() & self._inverses.keys()):
            (monomial, inverts), factor = self._inverses[name], poly
            for other, power in monomial:
                factor = cofactor(factor, other, power)
            if factor.coefficients:
                return [(factor / -inverts.poly.coefficients[monomial], inverts)]
        return []

    def equation(self, name: int) -> Known | None:
        if name not in self.equations:
            self.equations[name] = self._equation(name)
        return self.equations[name]

    def _equation(self, name: int) -> Known | None:
        terms, value = self.terms, Poly.unknown(name)
        gate, arguments, parameter = terms.atoms[name]
        if gate in ("product", "polynomial"):
            count, degree = len(arguments[0].coefficients), len(parameter) - 1
            if degree > MOST_DEGREE or comb(count + max(degree, 0), count) > 8 * _MOST_SUMMANDS:
                raise Unknown("a polynomial is too large to multiply out")
            equation = unfolded(terms, value)
            self.budget.spend(10 + equation.poly.cost * (2 + max(degree, 0)))
            return equation
        if len(arguments) != 1 or gate in OPAQUE:
            return None
        (z,) = arguments
        try:
            simpler, used = self.expanded(z)
        except Exhausted:
            raise
        except Unknown:
            return None
        if used:
            return of_gate(terms, name, [summed(Fact("=", z - simpler), negated(used))])
        if gate == "erfc":
            return law(terms, "erfc", [z])
        if gate in _REFLECTED and is_reflected(z):
            return law(terms, f"{gate}-reflection", [z])
        return self._by_addition(name, gate, z) if gate in _ADDITIVE else None

    def _by_addition(self, name: int, gate: str, z: Poly) -> Known | None:
        terms, (monomial, c) = self.terms, max(z.coefficients.items())
        count = abs(c) / self.units.get(monomial, abs(c))
        is_multiple = count.denominator == 1 and count <= _MOST_MULTIPLE
        part = Poly({monomial: c / count if is_multiple else c})
        if part != z:
            return law(terms, f"{gate}-sum", [part, z - part])
        if gate == "cos":
            self.equations[name] = None
            self.powers[name] = 2, self.fact(added("=", [(-ONE, law(terms, "cos-sum", [z, -z]))]))
        inner = z.as_unknown()
        if gate == "exp" and inner is not None and inner >= 0:
            kind, arguments, _ = terms.atoms[inner]
            if kind == "log" and arguments[0] in self.positive:
                return law(terms, "exp-log", arguments, self.positive[arguments[0]])
        return None


def by_identities(prover: Prover, goal: Goal) -> Theorem:
    """With no hypothesis and no search, so that it suits networks of any size."""
    polys, shown = [fact.poly for fact in goal.facts], []
    algebra = Algebra(prover.proof, polys)
    for name in prover.terms.reachable(polys)[1]:
        algebra.equation(name)  # inner gates first, so that the recursion stays shallow
    for fact in goal.facts:
        poly, used = algebra.expanded(fact.poly)
        if poly.coefficients:
            raise Unknown("it is no identity")
        shown.append(summed(fact, negated(used)))
    return Theorem.of([], shown)


def negated(multiples: Sequence[Summand]) -> list[Summand]:
    return [(-multiplier, factors) for multiplier, factors in multiples]


def is_reflected(z: Poly) -> bool:
    """Of z and -z, whether z is the one that is written in terms of the other."""
    return z.coefficients[max(z.coefficients)] < 0


def lone_gates(poly: Poly) -> dict[int, mpq]:
    """The gates that are summands by themselves, with their weights."""
    single = ((m[0], c) for m, c in poly.coefficients.items() if len(m) == 1)
    return {name: c for (name, exponent), c in single if name >= 0 and exponent == 1}


def cofactor(poly: Poly, name: int, power: int = 1) -> Poly:
    """The summands that have this power of an unknown, each divided by it."""
    parts: dict[Monomial, mpq] = {}
    for monomial, c in poly.coefficients.items():
        if dict(monomial).get(name, 0) >= power:
            lowered = ((other, e - power if other == name else e) for other, e in monomial)
            parts[tuple(pair for pair in lowered if pair[1])] = c
    return Poly(parts)
