"""Polynomials whose coefficients are not negative, in coordinates that are not negative.

The coordinates are linear facts, and the constant 1, in which the polynomial is homogeneous. Where
a coefficient is negative, the orthant is cut by which of two coordinates is the greater, and their
difference takes its place. These are the successive difference substitutions of Yang (2006).
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from itertools import starmap
from math import prod
from operator import or_
from typing import NamedTuple

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..proof.derivation import Known, Summand, cases, given, joined, later, square, summed
from ..tactic import Budget, Unknown
from .ring import MOST_DEGREE, Sparse, add_multiple, times

_MOST_CUTS = 40  # inside one another
_UNIT = given(Fact(">", Poly.of(1)))


class _Cone(NamedTuple):
    """Forms in the coordinates. Byte i of a monomial is the exponent of coordinate i."""

    coordinates: list[Known | Poly]  # an unknown stands for itself while its sign is open
    form: Sparse  # the goal's term
    pending: list[tuple[Known, Sparse]]  # linear facts that are not coordinates

    def exchanged(self, position: int, known: Known, linear: Sparse, budget: Budget) -> _Cone:
        """The fact, whose term is this linear form, takes a coordinate's place."""
        unit = 1 << 8 * position
        old = {m: (ONE if m == unit else -c) / linear[unit] for m, c in linear.items()}
        powers = [{0: ONE}, old]

        def moved(form: Sparse) -> Sparse:
            total = {monomial: c for monomial, c in form.items() if not monomial & 255 * unit}
            for monomial, c in form.items() if len(total) < len(form) else ():
                if exponent := monomial >> 8 * position & 255:
                    while len(powers) <= exponent:
                        powers.append(times(powers[-1], old))
                    add_multiple(total, c, powers[exponent], monomial - exponent * unit)
            budget.spend(5 + len(form) * len(powers[-1]) // 2)
            return total

        coordinates = [*self.coordinates[:position], known, *self.coordinates[position + 1 :]]
        pending = [(other, moved(form)) for other, form in self.pending if other is not known]
        return _Cone(coordinates, moved(self.form), pending)

    def relation(self, position: int) -> str | None:
        coordinate = self.coordinates[position]
        return coordinate.fact.relation if isinstance(coordinate, Known) else None

    def mask(self, bits: int, *relations: str | None) -> int:
        """These bits of the exponent of each coordinate that has one of these relations."""
        found = 0
        for coordinate in reversed(self.coordinates):
            relation = coordinate.fact.relation if isinstance(coordinate, Known) else None
            found = found << 8 | bits * (relation in relations)
        return found

    def exponents(self, monomial: int) -> list[tuple[int, int]]:
        row = monomial.to_bytes(len(self.coordinates), "little")
        return [(position, n) for position, n in enumerate(row) if n]


def by_coefficients(goal: Fact, known: Sequence[Known], budget: Budget, *, cuts: bool) -> Known:
    """Derive an inequality from the linear facts among those known."""
    names, degree = goal.poly.unknowns(), goal.poly.degree
    if degree > MOST_DEGREE:
        raise Unknown("a polynomial's degree is too high")
    linear = [k for k in known if k.poly.degree == 1 and k.poly.unknowns() <= names]
    units = {name: 1 << 8 * position for position, name in enumerate(sorted(names), 1)}

    def homogeneous(poly: Poly, degree: int) -> Sparse:
        return {
            degree + sum([(units[name] - 1) * n for name, n in monomial]): c
            for monomial, c in poly.coefficients.items()
        }

    pending = [(k, homogeneous(k.poly, 1)) for k in sorted(linear, key=_simplicity)]
    cone = _Cone([_UNIT, *map(Poly.unknown, units)], homogeneous(goal.poly, degree), pending)
    return _shown(goal, cone, budget, [], [], _MOST_CUTS if cuts else 0)


def _simplicity(known: Known) -> tuple[int, bool]:
    return len(known.poly.unknowns()), bool(known.poly.constant)


def _shown(
    goal: Fact, cone: _Cone, budget: Budget, waiting: list[int], passed: list[int], cuts: int
) -> Known:
    """The first coordinate of those waiting is no greater than any that was passed."""
    cone = _narrowed(cone, budget)
    budget.spend(10 + 2 * len(cone.form))
    zeros, odd = cone.mask(255, "="), cone.mask(1, None)
    doubtful = [m for m, c in cone.form.items() if not m & zeros and (m & odd or c < ZERO)]
    if not doubtful:
        weak = cone.mask(255, "=", ">=", None)
        if goal.relation == ">=" or not all(m & weak for m in cone.form):
            return later(goal, lambda: summed(goal, _summands(cone)))
    is_false = not cone.pending and any(map(_is_power, doubtful))
    read = [position for position, _ in cone.exponents(reduce(or_, cone.form, 0) & ~zeros)]
    if is_false or not (cuts and doubtful) or len(read) < 2:
        raise Unknown("a coefficient is negative")
    if unsigned := [position for position in read if cone.relation(position) is None]:
        pair, difference = unsigned[:1] * 2, {1 << 8 * unsigned[0]: ONE}
    else:
        if len(waiting) < 2:
            waiting, passed = passed if len(passed) > 1 else read, []
        pair, difference = waiting[:2], {1 << 8 * waiting[0]: ONE, 1 << 8 * waiting[1]: -ONE}
    parts = [(c, _term(cone.coordinates[m.bit_length() // 8])) for m, c in difference.items()]
    assumptions, shown = cases(Poly.combination(parts)), []
    for side, sign, (greater, less) in zip(assumptions, (1, -1), (pair, pair[::-1]), strict=True):
        part = cone.exchanged(greater, side, {m: sign * c for m, c in difference.items()}, budget)
        order = ([], []) if unsigned else ([less, *waiting[2:]], [*passed, greater])
        shown.append(_shown(goal, part, budget, *order, cuts - 1))
    return joined(assumptions, shown[0], shown[1], goal)


def _narrowed(cone: _Cone, budget: Budget) -> _Cone:
    """A fact replaces an unknown, or else a coordinate whose sign follows from the others'."""
    for known, linear in cone.pending:
        signs = {m.bit_length() // 8: c > 0 for m, c in linear.items()}
        signs = {i: sign for i, sign in signs.items() if cone.relation(i) != "="}
        choices = [[i for i in signs if cone.relation(i) is None][:1]]
        for side in (True, False) if known.fact.relation == "=" else (True,):
            choices.append([i for i, sign in signs.items() if sign == side])
        for positions in choices:
            if len(positions) == 1 and (len(signs) > 1 or cone.relation(positions[0]) != ">"):
                return _narrowed(cone.exchanged(positions[0], known, linear, budget), budget)
    pending = [(known, form) for known, form in cone.pending if min(form.values()) < 0]
    return _Cone(cone.coordinates, cone.form, pending)


def _is_power(monomial: int) -> bool:
    """Of one coordinate."""
    return monomial > 0 and not monomial & (1 << (monomial.bit_length() - 1 & ~7)) - 1


def _summands(cone: _Cone) -> list[Summand]:
    """The form as a sum of products, each of which is 0 or has no negative factor."""
    summands = list[Summand]()
    squares = cache(lambda unknown, n: square(unknown ** (n // 2)))
    for monomial, c in cone.form.items():
        factors, unsigned = list[Known](), []
        for position, n in cone.exponents(monomial):
            coordinate = cone.coordinates[position]
            if isinstance(coordinate, Poly):
                unsigned.append((coordinate, n))
            elif coordinate is not _UNIT:
                factors += [coordinate] * n
        if any(known.fact.relation == "=" for known in factors):
            summands.append((prod((x**n for x, n in unsigned), start=Poly.of(c)), factors))
        else:
            summands.append((c, [*factors, *starmap(squares, unsigned)]))
    return summands


def _term(coordinate: Known | Poly) -> Poly:
    return coordinate.poly if isinstance(coordinate, Known) else coordinate
