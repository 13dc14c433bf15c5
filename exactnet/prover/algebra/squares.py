"""A stock of squares and of products of known facts, from which a polynomial may be summed."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, islice

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ..proof.script import Product, Steps
from .identities import cofactor

_MOST_PREMISES = 300


def derive_from_squares(steps: Steps, goal: Fact, known: Sequence[Fact]) -> None:
    """A linear program finds the weights."""
    steps.derive(goal, *islice(_premises(steps, goal.poly, known), _MOST_PREMISES))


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
    pairs = sorted(
        combinations(basis, 2),
        key=lambda p: goal.coefficients.keys().isdisjoint((p[0] * p[1]).coefficients),
    )
    stock = [*basis[1:], *(a + s * b for a, b in pairs for s in (-1, 1))]
    stock += [root for a, b in pairs for root in _fitted(goal, a, b)]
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
            root = (cofactor(poly, name) + Poly.unknown(name) * weight) / (2 * weight)
            poly -= root * root * weight
            yield root


def _fitted(goal: Poly, a: Poly, b: Poly) -> list[Poly]:
    """a + t b, whose square has a^2 and ab in the ratio that the goal has."""
    square, mixed = (
        goal.coefficients.get(next(iter(p.coefficients)), ZERO) for p in (a * a, a * b)
    )
    return [a + b * (mixed / square / 2)] if square and abs(mixed) not in (0, 2 * square) else []


def _half(monomial: Monomial) -> Monomial:
    """Its square root, if it has one."""
    is_square = all(exponent % 2 == 0 for _, exponent in monomial)
    return tuple((name, exponent // 2) for name, exponent in monomial) if is_square else ()
