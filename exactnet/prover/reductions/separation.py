"""A term f(x) g(y), or a sum of two such, as a sum of products of terms that are not negative.

Write the term as u(x) . v(y), for vectors in the plane. If it is never negative, then some wedge
holds every u and makes no obtuse angle with any v. Its two edges give the two products.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cmp_to_key

from gmpy2 import mpq

from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ..points.domain import ranges_of
from ..points.geometry import Point
from ..points.rationals import simplest_between
from ..points.sampling import inside
from ..proof.derivation import Known, summed
from ..tactic import Counterexample, Inapplicable, Prover, Unknown
from .subgoals import components, deduced

Vector = tuple[mpq, mpq]
Product = tuple[Poly, Poly]

_SAMPLES = 24
_GUESSES = 3
_NEAR = 2**20  # times nearer to a variable's lower end
_AXES = [(ONE, ZERO), (ZERO, ONE), (-ONE, ZERO), (ZERO, -ONE)]


def separated(prover: Prover, goal: Goal, premises: Sequence[Known], fact: Fact) -> Known:
    """Derive the fact, which has been multiplied out. Each factor is a goal for the prover."""
    roots = components(prover.terms, map(Poly.unknown, fact.poly.unknowns()))
    groups = sorted({root for root in roots.values() if root < 0})
    ways = (_products(fact.poly, {n for n in roots if roots[n] == group}) for group in groups)
    # The ways differ in the side that constants such as pi take.
    for products in filter(None, ways) if groups[1:] and fact.relation != "=" else ():
        with suppress(Unknown), prover.budget.limited(prover.budget.left // 2):
            return _by_products(prover, goal, premises, fact, products)
    raise Inapplicable("its variables do not separate")


def _by_products(
    prover: Prover, goal: Goal, premises: Sequence[Known], fact: Fact, products: list[Product]
) -> Known:
    domain = goal._replace(hypotheses=tuple(known.fact for known in premises))
    points = list(_points(prover, domain))
    for _ in range(_GUESSES):
        prover.budget.spend(len(points) * (200 + 20 * fact.poly.cost))
        samples = [At(prover.terms, point, 256) for point in points]
        signed = _signed(samples, products)
        # One product of positive factors is enough for a strict goal.
        strict = max(signed, key=lambda pair: all(min(_values(samples, f)) > 0 for f in pair))
        facts = [[Fact(fact.relation if p is strict else ">=", f) for f in p] for p in signed]
        try:
            shown = [[deduced(prover, goal, premises, [f])[0] for f in pair] for pair in facts]
            return summed(fact, [(ONE, pair) for pair in shown])
        except Counterexample as failure:
            points.append(failure.point)
    raise Unknown("its factors change sign")


def _products(poly: Poly, names: set[int]) -> list[Product] | None:
    """At most two, each of a term in these unknowns and a term in the others."""
    products: list[Product] = []
    while poly.coefficients:
        if len(products) == 2:
            return None
        entries: dict[tuple[Monomial, Monomial], mpq] = {}
        for monomial, c in poly.coefficients.items():
            own = tuple(pair for pair in monomial if pair[0] in names)
            entries[own, tuple(pair for pair in monomial if pair not in own)] = c
        (row, column), pivot = min(entries.items())
        left = Poly({own: c / pivot for (own, other), c in entries.items() if other == column})
        right = Poly({other: c for (own, other), c in entries.items() if own == row})
        products.append((left, right))
        poly -= left * right
    return products


def _points(prover: Prover, goal: Goal) -> Iterator[Point]:
    """The wedge is narrowest where a variable tends to an end, so some come very near."""
    lows = [ends.low for ends in ranges_of(goal)[0]]
    for at in inside(prover.terms, goal, _SAMPLES):
        yield at.point
        pairs = zip(at.point, lows, strict=True)
        near = [x if low is None else low + (x - low) / _NEAR for x, low in pairs]
        with suppress(Rejected):
            if all(map(At(prover.terms, near, 64).holds, goal.hypotheses)):
                yield near


def _values(samples: Sequence[At], poly: Poly) -> list[mpq]:
    return [at.value(poly).middle for at in samples] or [ZERO]


def _signed(samples: Sequence[At], products: Sequence[Product]) -> list[Product]:
    """The same sum, of factors that are not negative at the samples."""
    if len(products) == 1:
        left, right = products[0]
        return [(left, right) if sum(_values(samples, left)) > 0 else (-left, -right)]
    (f, g), (h, k) = products
    u_first, u_last = _extremes(_values(samples, f), _values(samples, h))
    v_first, v_last = _extremes(_values(samples, g), _values(samples, k))
    a = _direction_between((v_last[1], -v_last[0]), u_first)
    b = _direction_between(u_last, (-v_first[1], v_first[0]))
    if (area := _cross(a, b)) <= 0:
        raise Unknown("its factors change sign")
    return [
        ((f * b[1] - h * b[0]) / area, g * a[0] + k * a[1]),
        ((h * a[0] - f * a[1]) / area, g * b[0] + k * b[1]),
    ]


def _cross(a: Vector, b: Vector) -> mpq:
    return a[0] * b[1] - a[1] * b[0]


def _turn(a: Vector, b: Vector) -> int:
    return (_cross(b, a) > 0) - (_cross(b, a) < 0)


def _extremes(xs: Sequence[mpq], ys: Sequence[mpq]) -> tuple[Vector, Vector]:
    """The first and the last, anticlockwise, of vectors in a half-plane."""
    vectors = [(x, y) for x, y in zip(xs, ys, strict=True) if x or y] or _AXES[:1]
    order = cmp_to_key(_turn)
    return min(vectors, key=order), max(vectors, key=order)


def _direction_between(first: Vector, last: Vector) -> Vector:
    if _cross(first, last) < 0:
        raise Unknown("its factors change sign")
    for axis in _AXES:
        is_ahead = any(axis[0] * x + axis[1] * y > 0 for x, y in (first, last))
        if is_ahead and _cross(first, axis) >= 0 and _cross(axis, last) >= 0:
            return axis
    sign = ONE if first[0] > 0 else -ONE
    return sign, sign * simplest_between(*sorted(y / x for x, y in (first, last)))
