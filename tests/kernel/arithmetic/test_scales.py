"""Bounds on orders of growth, against mpmath."""

from fractions import Fraction

import mpmath
import pytest
from campaign.reference import approximately
from gmpy2 import mpq
from oracles import fraction

from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.arithmetic.scales import LOG, Scale, Scales
from exactnet.kernel.errors import Rejected

POLE, ROOT_POLE = Scale(mpq(-1)), Scale(mpq(-1, 2))


def scale(power, logs=0, growth=()):
    return Scale(mpq(power), mpq(logs), frozenset((s, Poly.of(c)) for s, c in growth))


def size(scale, t):
    exponent = sum(int(c.constant) * size(part, t) for part, c in scale.growth)
    a, b = (mpmath.mpf(int(x.numerator)) / int(x.denominator) for x in scale[:2])
    return mpmath.exp(exponent) * t**a * mpmath.log(1 / t) ** b


def scales(reach, doubt=0):
    """Each constant is known only to be at most itself, and at least `doubt` below."""
    return Scales(mpq(reach), lambda c: Interval(c.constant - doubt, c.constant))


# L is log(1/t).
SMALL = {
    "sqrt(t)": scale("1/2"),
    "t^(7/3)": scale("7/3"),
    "1/L": scale(0, -1),
    "t L": scale(1, 1),
    "t^5 L": scale(5, 1),
    "sqrt(t) L^3": scale("1/2", 3),
    "exp(-1/t)": scale(0, 0, [(POLE, -1)]),
    "exp(-3/t) L^2": scale(0, 2, [(POLE, -3)]),
    "exp(2 L - 3/t)": scale(0, 0, [(POLE, -3), (LOG, 2)]),
    "exp(1/sqrt(t) - 3/t)": scale(0, 0, [(POLE, -3), (ROOT_POLE, 1)]),
    "exp(-9/sqrt(t) - 1/t)": scale(0, 0, [(POLE, -1), (ROOT_POLE, -9)]),
    "exp(-L^9 - 1/sqrt(t))": scale(0, 0, [(ROOT_POLE, -1), (scale(0, 9), -1)]),
}
NOT_SMALL = {
    "1/t": scale(-1),
    "1/(sqrt(t) L)": scale("-1/2", -1),
    "L": scale(0, 1),
    "t^9 exp(1/t)": scale(9, 0, [(POLE, 1)]),
    "t exp(2 L)": scale(1, 0, [(LOG, 2)]),
    "t exp(L)": scale(1, 0, [(LOG, 1)]),
    "t L exp(L)": scale(1, 1, [(LOG, 1)]),
}


@pytest.mark.parametrize("small", SMALL.values(), ids=SMALL)
def test_a_scale_stays_below_its_bound(small):
    for reach in ("1/4", "1/5", "1/7", "1/10", "1/23", "1/100"):
        bound = fraction(scales(reach, doubt=1).greatest(small))
        for t in (Fraction(reach) / k for k in (1, 3, 100)):
            assert approximately(lambda t: size(small, t), t) * (1 - Fraction(1, 2**400)) <= bound


@pytest.mark.parametrize("large", NOT_SMALL.values(), ids=NOT_SMALL)
def test_a_scale_that_does_not_tend_to_zero_has_no_bound(large):
    with pytest.raises(Rejected, match="not seen to be small"):
        scales("1/4").greatest(large)
