"""A goal at many points at once, exactly. This only spares the kernel the points that pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, repeat
from operator import add, mul, not_

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO, floor, longest
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import Terms
from .geometry import Point

Column = Sequence[mpq]  # a value for each point
_LONGEST = 2**13  # bits


def _horner(z: Column, coefficients: Sequence[mpq]) -> Iterable[mpq]:
    total: Iterable[mpq] = [coefficients[-1]] * len(z)
    for c in reversed(coefficients[:-1]):
        total = list(map(mul, total, z))
        total = map(c.__add__, total) if c else total
    return total


# Each takes a column, and then a second one or else the gate's parameter.
SCREENED: dict[str, Callable[[Column, Sequence[mpq]], Iterable[mpq]]] = {
    "product": partial(map, mul),
    "polynomial": _horner,
    "relu": lambda z, _: map(max, z, repeat(ZERO)),
    "floor": lambda z, _: map(mpq, map(floor, z)),
    "inverse": lambda z, _: (x and 1 / x for x in z),
}
_HOLDS: dict[str, Callable[[mpq], bool]] = {
    ">=": ZERO.__le__,
    ">": ZERO.__lt__,
    "=": not_,
    "!=": bool,
    "integer": lambda value: value.denominator == 1,
}


def suspects(terms: Terms, goal: Goal, atoms: Sequence[int], points: list[Point]) -> list[Point]:
    """Those at which the goal fails; or all, if its numbers grow long. `atoms` are its gates."""
    columns: dict[int, Column] = dict(
        zip(range(-1, -1 - goal.dimension, -1), zip(*points, strict=True), strict=True)
    )

    def column(poly: Poly) -> Column:
        total = [poly.constant] * len(points)
        for monomial, c in poly.coefficients.items():
            summand: Iterable[mpq] = repeat(c)
            for name, n in monomial:
                factor = columns[name] if n == 1 else map(pow, columns[name], repeat(n))
                summand = map(mul, summand, factor)
            total = list(map(add, total, summand)) if monomial else total
        return total

    def holding(fact: Fact) -> Iterator[bool]:
        return map(_HOLDS[fact.relation], column(fact.poly))

    polys = [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
    polys += [argument for name in atoms for argument in terms.atoms[name].arguments]
    most = _LONGEST // max(1, max((poly.degree for poly in polys), default=0))
    if longest([x for point in points for x in point]) > most:
        return points
    for name in atoms:
        gate, arguments, parameter = terms.atoms[name]
        z, *others = map(column, arguments)
        if sum(map(longest, (z, *others))) * max(len(parameter), 1) > most:
            return points
        columns[name] = list(SCREENED[gate](z, others[0] if others else parameter))
    holds = list(map(all, zip(repeat(True, len(points)), *map(holding, goal.facts), strict=True)))
    if all(holds):
        return []
    fails = map(all, zip(map(not_, holds), *map(holding, goal.hypotheses), strict=True))
    return list(compress(points, fails))
