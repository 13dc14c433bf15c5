"""Rewriting terms by the equations that their gates satisfy, so that equal terms look alike.

Products and polynomials are multiplied out, a reflected argument loses its sign, and exp, sin and
cos of a sum are taken apart. What is left is a polynomial in gates.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.terms import variable
from ..points.rationals import spacing
from ..proof.certificate import Proof
from ..proof.script import Product, Steps
from ..tactic import Unknown

_MOST_SUMMANDS = 400
_MOST_DEGREE = 16  # of a polynomial gate, and of an angle or an exponent in its unit
_REFLECTED = ("sin", "cos", "atan", "erf", "sigmoid")
_ADDITIVE = ("exp", "sin", "cos")


class Algebra:
    """`polys` are the terms that will be met, from whose exponents and angles units are chosen."""

    def __init__(self, steps: Steps, polys: Iterable[Poly]) -> None:
        self.steps, self.terms = steps, steps.terms
        self.equations: dict[int, Fact | None] = {}  # gate - its replacement = 0
        self.squares: dict[int, Fact] = {}  # gate^2 - its replacement = 0
        self.positive: set[Poly] = set()  # arguments of logarithms, shown to be so
        self.units: dict[Monomial, mpq] = {}
        for name in self.terms.reachable(polys)[1]:
            gate, arguments, _ = self.terms.atoms[name]
            if gate in (*_ADDITIVE, "sigmoid"):
                self.note_units(arguments[0])

    def note_units(self, z: Poly) -> None:
        for monomial, c in z.coefficients.items():
            self.units[monomial] = spacing([self.units.get(monomial, c), c])

    def expanded(self, poly: Poly) -> tuple[Poly, list[Product]]:
        """An equal polynomial, which is `poly` plus the multiples of equations that are listed."""
        used: list[Product] = []
        while multiples := self._reducing(poly):
            used += multiples
            poly = Poly.sum([poly, *(factor * equation.poly for factor, equation in multiples)])
        return poly, used

    def fact(self, fact: Fact) -> Fact:
        used = self.expanded(fact.poly)[1]
        return self.steps.combine(fact.relation, fact, *used) if used else fact

    def restore(self, relation: str, poly: Poly, used: list[Product]) -> None:
        """From a fact about an expanded term, the same fact about the term as it was."""
        if used:
            self.steps.combine(relation, Fact(relation, poly), *([-1, *part] for part in used))

    def _reducing(self, poly: Poly) -> list[Product]:
        """Multiples of equations that remove every gate that stands alone, or else one other."""
        alone = [(name, c) for name, c in lone_gates(poly).items() if self.equation(name)]
        if alone:
            return [[-c, self.equations[name]] for name, c in alone]
        for name in sorted((name for name in poly.unknowns() if name >= 0), reverse=True):
            for power, equation in enumerate([self.equation(name), self.squares.get(name)], 1):
                if equation and (factor := cofactor(poly, name, power)).coefficients:
                    if len(poly.coefficients) > _MOST_SUMMANDS:
                        raise Unknown("a polynomial is too large to multiply out")
                    return [[-factor, equation]]
        return []

    def equation(self, name: int) -> Fact | None:
        if name not in self.equations:
            self.equations[name] = self._equation(name)
        return self.equations[name]

    def _equation(self, name: int) -> Fact | None:
        steps, (gate, arguments, parameter) = self.steps, self.terms.atoms[name]
        if gate in ("product", "polynomial"):
            if len(parameter) > _MOST_DEGREE + 1:
                raise Unknown("a polynomial is too large to multiply out")
            return steps.unfold(name)
        if len(arguments) != 1:
            return None
        (z,) = arguments
        with suppress(Unknown):
            simpler, used = self.expanded(z)
            if used:
                steps.combine("=", *([-1, *product] for product in used))
                template = self.terms.apply(gate, variable(0), parameter=parameter)
                return steps.rewrite(template, [z], [simpler])
        if gate == "erfc":
            return steps.law("erfc", z)
        if gate in _REFLECTED and is_reflected(z):
            return steps.law(f"{gate}-reflection", z)
        return self._by_addition(name, gate, z) if gate in _ADDITIVE else None

    def _by_addition(self, name: int, gate: str, z: Poly) -> Fact | None:
        monomial, c = max(z.coefficients.items())
        count = abs(c) / self.units.get(monomial, abs(c))
        is_multiple = count.denominator == 1 and count <= _MOST_DEGREE
        part = Poly({monomial: c / count if is_multiple else c})
        if part != z:
            return self.steps.law(f"{gate}-sum", part, z - part)
        if gate == "cos":
            one = self.steps.law("cos-sum", z, -z)
            self.equations[name] = None
            self.squares[name] = self.fact(self.steps.combine("=", [-1, one]))
        inner = z.as_unknown()
        if gate == "exp" and inner is not None and inner >= 0:
            kind, arguments, _ = self.terms.atoms[inner]
            if kind == "log" and arguments[0] in self.positive:
                return self.steps.law("exp-log", arguments[0])
        return None


def prove_identities(proof: Proof, equations: Sequence[Fact]) -> None:
    """With no hypothesis and no search, so that it suits networks of any size."""
    steps = Steps(proof, ())
    algebra = Algebra(steps, [fact.poly for fact in equations])
    for name in proof.terms.reachable(fact.poly for fact in equations)[1]:
        algebra.equation(name)  # inner gates first, so that the recursion stays shallow
    for fact in equations:
        poly, used = algebra.expanded(fact.poly)
        if poly.coefficients:
            raise Unknown("it is no identity")
        algebra.restore("=", poly, used)
    steps.conclude(equations)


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
