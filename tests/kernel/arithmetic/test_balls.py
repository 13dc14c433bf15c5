"""Balls at a few bits, where one lost unit shows, against exact power series."""

from fractions import Fraction
from itertools import product, zip_longest
from math import factorial
from random import Random

import pytest
from gmpy2 import mpq, mpz

from exactnet.kernel.arithmetic.balls import Ball, Balls, convolution


def exactly(*coefficients, radius=0, exponent=0):
    norm = sum(map(abs, coefficients), radius)
    return Ball(list(map(mpz, coefficients)), mpz(radius), exponent, mpz(norm))


def middle(ball):
    return [int(c) * Fraction(2) ** ball.exponent for c in ball.coefficients]


def radius_of(ball):
    return int(ball.radius) * Fraction(2) ** ball.exponent


def holds(ball, series, slack=0):
    """Whether it holds every series within `slack` of this one, and its norm covers them."""
    miss = sum(abs(a - b) for a, b in zip_longest(series, middle(ball), fillvalue=0))
    is_covered = ball.norm >= sum(map(abs, ball.coefficients), ball.radius)
    return is_covered and miss + slack <= radius_of(ball)


def times(left, right):
    total = [0] * (len(left) + len(right) - 1)
    for (i, a), (j, b) in product(enumerate(left), enumerate(right)):
        total[i + j] += a * b
    return total


def test_shortening_pays_for_every_dropped_bit_and_coefficient():
    """Low bits that are all ones lose the most, and a negative number grows as it is shortened."""
    for first, second, radius in product([4095, -3841], [255, 511, -255, -1, 1023], [0, 255]):
        whole = exactly(first, second, radius=radius)
        for order, precision in product((0, 1), (4, 5)):
            found = Balls(order, precision).ball(*whole[:3])
            assert holds(found, middle(whole), radius), (whole, order, precision)


def test_a_sum_that_cancels_keeps_the_roundings_of_its_parts():
    rng = Random(0)
    for _ in range(200):
        row = [rng.randint(-(2**20), 2**20) for _ in range(rng.randint(1, 3))]
        exponent, weight = rng.choice([-40, 0, 40]), mpq(rng.randint(1, 9), 7)
        a, b = (exactly(*(c + rng.randint(0, 99) for c in row), exponent=exponent) for _ in "ab")
        found = Balls(3, 8).combination([(weight, a), (-weight, b)])
        share = Fraction(int(weight.numerator), int(weight.denominator))
        assert holds(found, [share * (p - q) for p, q in zip(middle(a), middle(b), strict=True)])


def test_one_long_multiplication_keeps_the_largest_coefficients_apart():
    for left, right in product([[255, 0], [-255, 0], [0, -255]], [[1, 0], [1, -1]]):
        found = convolution(list(map(mpz, left)), list(map(mpz, right)), 8)
        assert found == times(left, right)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_inverse_holds_that_of_the_member_nearest_to_zero(sign):
    assert holds(Balls(2, 16).inverse(exactly(10 * sign, radius=4)), [Fraction(sign, 6)])


@pytest.mark.parametrize(
    ("slope", "radius", "exponent", "precision"),
    [(0, 1, -30, 100), (0, 3, -17, 16), (-64, 1, -7, 30), (-128, 1, -7, 30), (128, 1, -7, 30)],
)
def test_an_exponential_holds_that_of_a_member_at_the_edge(slope, radius, exponent, precision):
    z, balls = exactly(0, slope, radius=radius, exponent=exponent), Balls(14, precision)
    z = z if slope else exactly(0, radius=radius, exponent=exponent)
    for side in (1, -1):
        rate = (slope + side * radius) * Fraction(2) ** exponent
        terms = [rate**k / factorial(k) for k in range(40)]
        cosine, sine = (
            [c * (-1) ** (k // 2) * (k % 2 == odd) for k, c in enumerate(terms)] for odd in (0, 1)
        )
        found = balls.exponential(z) + balls.exponential(z, waves=True)
        assert list(map(holds, found, [terms, cosine, sine])) == [True] * 3


@pytest.mark.parametrize("row", [(0, 1), (0, 1, 1), (0, -3, 0, 5)])
def test_an_antiderivative_pays_for_its_divisions(row):
    z = exactly(*row)
    half_square = [c / 2 for c in times(middle(z), middle(z))]
    assert holds(Balls(9, 30).antiderivative(z, exactly(0), z), half_square)


@pytest.mark.parametrize("places", range(6))
def test_a_ball_times_a_power_past_its_order_is_not_taken_for_a_lower_power(places):
    assert holds(Balls(3, 16).shifted(exactly(5, 1), places), [0] * places + [5, 1])
