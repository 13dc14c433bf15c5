"""Each class's count of sign changes, against members that are sampled."""

import random
from itertools import pairwise
from math import prod

import pytest
from gmpy2 import mpq

from exactnet.claims.classes import FewTerms, Piecewise, Pivot, Powers, Rational
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.terms import Terms

POINTS = [mpq(k, 16) for k in range(-63, 64, 2)]


def value(coefficients, x):
    return sum(c * x**k for k, c in coefficients.items())


def polynomial(draw, powers):
    return {k: mpq(draw.randint(-9, 9), 2**k) for k in powers}


def quotient(draw):
    p, zeros = polynomial(draw, range(2)), [draw.choice([-5, 5]) for _ in range(2)]
    among = Rational(Poly.of(1), Poly.of(2))
    pivot = polynomial(draw, [0]), polynomial(draw, [0]) | {1: mpq(1)}
    return among, lambda x: value(p, x) / prod(x - z for z in zeros), pivot


def with_powers(powers):
    def member(draw):
        p = polynomial(draw, powers)
        return Powers(powers), lambda x: value(p, x), (polynomial(draw, powers), {0: mpq(1)})

    return member


def few_terms(draw):
    p, power = polynomial(draw, [1, 4]), draw.choice([0, 2])
    pivot = polynomial(draw, [0]), {0: mpq(1)}
    return FewTerms(Poly.of(3)), lambda x: value(p, x) / x**power, pivot


def pieces(is_continuous):
    def member(draw):
        left, right = polynomial(draw, range(2)), polynomial(draw, range(2))
        right[0] = left[0] if is_continuous else right[0]
        among, pivot = Piecewise(Poly.of(2), Poly.of(1), is_continuous), polynomial(draw, range(2))
        return among, lambda x: value(left if x < 0 else right, x), (pivot, {0: mpq(1)})

    return member


@pytest.mark.parametrize(
    "member",
    [
        quotient,
        with_powers((1, 2, 3)),
        with_powers((0, 2, 5)),
        few_terms,
        pieces(True),
        pieces(False),
    ],
)
def test_the_count_is_reached_and_never_passed(member):
    draw, excesses = random.Random(0), set()
    for _ in range(300):
        among, g, (top, bottom) = member(draw)
        sides = ([Poly.of(s.get(k, 0)) for k in range(max(s) + 1)] for s in (top, bottom))
        count = among.count(Terms(), Pivot(*sides))
        twisted = (
            (g(x) * value(bottom, x) - value(top, x)) * (x if count.is_odd else 1)
            for x in POINTS
            if x > 0 or not count.is_one_sided
        )
        changes = sum(a != b for a, b in pairwise(d > 0 for d in twisted if d))
        excesses.add(changes - count.changes.constant)
    assert max(excesses) == 0
