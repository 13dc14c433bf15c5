"""Polynomial inequalities as sums of squares and of products of hypotheses.

This needs no bounds and no slack, so it reaches what covers cannot: x^2 + y^2 >= 2xy on the
plane. The squares come from a fixed stock, and a linear program finds their weights.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, combinations_with_replacement, islice

from gmpy2 import mpq

from ..claims.sequent import Goal
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.arithmetic.polynomial import Monomial, Poly
from ..kernel.facts import Fact
from .outcomes import GaveUp
from .proof import Proof
from .steps import Product, Steps

_MOST_GATES = 200
_MOST_SUMMANDS = 400
_MOST_PREMISES = 300
_MOST_DEGREE = 8


def prove_positivity(proof: Proof, goal: Goal) -> None:
    terms, steps = proof.terms, Steps(proof, goal.hypotheses)
    atoms = terms.reachable([fact.poly for fact in (*goal.hypotheses, *goal.facts)])[1]
    if len(atoms) > _MOST_GATES or any(fact.relation == "integer" for fact in goal.facts):
        raise GaveUp("this is no small polynomial inequality")
    expander = _Expander(steps)
    known = [expander.fact(fact) for fact in goal.hypotheses if fact.relation != "integer"]
    for name in atoms:
        gate, arguments, _ = terms.atoms[name]
        if gate == "relu":
            known += map(expander.fact, steps.gate(gate, arguments[0]))
        elif gate == "inverse":
            with suppress(GaveUp):
                _derive(steps, expander, Fact(">", arguments[0]), known)
                expander.inverses[name] = steps.gate(gate, arguments[0])
                known += map(expander.fact, expander.inverses[name])
    for fact in goal.facts:
        if fact.relation != "!=":
            _derive(steps, expander, fact, known)
            continue
        try:
            _derive(steps, expander, Fact(">", fact.poly), known)
        except GaveUp:
            _derive(steps, expander, Fact(">", -fact.poly), known)
    steps.conclude(goal.facts)


class _Expander:
    """Multiplies out the product and polynomial gates that stand outside any other gate."""

    def __init__(self, steps: Steps) -> None:
        self._steps, self._equations = steps, dict[int, Fact]()
        self.inverses: dict[int, list[Fact]] = {}  # z v - 1 = 0 and v > 0, for each v = 1/z

    def expanded(self, poly: Poly) -> tuple[Poly, list[Product]]:
        """An equal polynomial, which is `poly` plus the multiples of equations that are listed."""
        atoms, used = self._steps.terms.atoms, list[Product]()
        while names := [
            name
            for name in poly.unknowns()
            if name >= 0 and atoms[name].gate in ("product", "polynomial")
        ]:
            name = max(names)
            if len(poly.coefficients) > _MOST_SUMMANDS or len(atoms[name].parameter) > 17:
                raise GaveUp("a polynomial is too large to multiply out")
            if name not in self._equations:
                self._equations[name] = self._steps.unfold(name)
            factor = -_cofactor(poly, name)
            poly += factor * self._equations[name].poly
            used.append([factor, self._equations[name]])
        return poly, used

    def fact(self, fact: Fact) -> Fact:
        used = self.expanded(fact.poly)[1]
        return self._steps.combine(fact.relation, fact, *used) if used else fact


def _derive(steps: Steps, expander: _Expander, goal: Fact, known: Sequence[Fact]) -> None:
    poly, used = expander.expanded(goal.poly)
    if poly.degree > _MOST_DEGREE:
        raise GaveUp("a polynomial's degree is too high")
    wanted = Fact(goal.relation, poly)
    divisors = poly.unknowns() & expander.inverses.keys()
    if divisors:  # poly = rest + v * part = v * (z * rest + part) - rest * (z * v - 1)
        name = max(divisors)
        (inverts, positive), (z,) = expander.inverses[name], steps.terms.atoms[name].arguments
        part = _cofactor(poly, name)
        rest = poly - positive.poly * part
        cleared = Fact(goal.relation, z * rest + part)
        others = [fact for fact in known if name not in fact.poly.unknowns()]
        _derive(steps, expander, cleared, known if name in part.unknowns() else others)
        steps.combine(goal.relation, [positive, cleared], [-rest, inverts])
    else:
        try:
            steps.derive(wanted, *known)
        except GaveUp:
            steps.derive(wanted, *islice(_premises(steps, poly, known), _MOST_PREMISES))
    if used and wanted.is_trivial:
        constant = [[poly]] if poly.coefficients else []
        steps.combine(goal.relation, *constant, *([-1, *product] for product in used))
    elif used:
        steps.combine(goal.relation, wanted, *([-1, *product] for product in used))


def _premises(steps: Steps, goal: Poly, known: Sequence[Fact]) -> Iterator[Product]:
    """The most promising first."""
    polys = [goal, *(fact.poly for fact in known)]
    degree = max(2, *(poly.degree for poly in polys))
    names = sorted({name for poly in polys for name in poly.unknowns()})
    linear = [Poly.of(1), *map(Poly.unknown, names)]
    signs = [fact for fact in known if fact.relation != "="]
    yield from known
    squares = [steps.square(root) for poly in polys for root in _completed_squares(poly, names)]
    yield from squares
    for fact in known:
        if fact.relation == "=":
            yield from ([factor, fact] for factor in linear[1:])
    halves = {half for poly in polys for m in poly.coefficients if (half := _half(m))}
    basis = list(dict.fromkeys([*linear, *(Poly({half: ONE}) for half in sorted(halves))]))
    stock = [*basis[1:], *(a + s * b for a, b in combinations(basis, 2) for s in (-1, 1))]
    stock += [root for a, b in combinations(basis, 2) for root in _fitted(goal, a, b)]
    for root in stock[: _MOST_PREMISES // 2]:
        squares.append(steps.square(root))
        yield squares[-1]
    for count in (2, 3):
        for facts in combinations_with_replacement(signs, count):
            if sum(fact.poly.degree for fact in facts) <= degree + 1:
                yield list(facts)
        for square in squares if count == 2 else ():
            yield from (
                [square, f] for f in signs if square.poly.degree + f.poly.degree <= degree + 1
            )


def _completed_squares(poly: Poly, names: Sequence[int]) -> Iterator[Poly]:
    """For a quadratic, the affine forms that completing each square in turn gives."""
    for name in names if poly.degree == 2 else ():
        if weight := poly.coefficients.get(((name, 2),)):
            root = (_cofactor(poly, name) + Poly.unknown(name) * weight) / (2 * weight)
            poly -= root * root * weight
            yield root


def _fitted(goal: Poly, a: Poly, b: Poly) -> list[Poly]:
    """a + t b, whose square has a^2 and ab in the ratio that the goal has."""
    square, mixed = (
        goal.coefficients.get(next(iter(p.coefficients)), ZERO) for p in (a * a, a * b)
    )
    return [a + b * (mixed / square / 2)] if square and abs(mixed) not in (0, 2 * square) else []


def _cofactor(poly: Poly, name: int) -> Poly:
    """The summands that have this unknown, each divided by it once."""
    parts: dict[Monomial, mpq] = {}
    for monomial, c in poly.coefficients.items():
        if name in dict(monomial):
            lowered = ((other, e - 1 if other == name else e) for other, e in monomial)
            parts[tuple(pair for pair in lowered if pair[1])] = c
    return Poly(parts)


def _half(monomial: Monomial) -> Monomial:
    """Its square root, if it has one."""
    is_square = all(exponent % 2 == 0 for _, exponent in monomial)
    return tuple((name, exponent // 2) for name, exponent in monomial) if is_square else ()
