"""Balls of functions of t, for |t| <= 1: a polynomial P, and a radius that bounds the rest R.

A polynomial's norm is the sum of its coefficients' sizes. The radius bounds max |R(t)|. If R is a
power series, it bounds that same sum for R too, so a ball can be divided by a power of t. Every
bound below holds for both, since it only uses that the norm of a product is at most the product
of the norms.
"""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from operator import mul
from typing import NamedTuple

from gmpy2 import mpq, mpz, pack, unpack

from ..errors import require
from ..work import cost, integer_cost, spend
from .interval import Interval, exp
from .numbers import ONE, ceiling, magnitude, require_bits, two_to

_GROWTH = 6  # a series is only summed while its argument's norm is below 2^6


class Ball(NamedTuple):
    """2^exponent (P + R). `norm` is at least the radius plus the norm of P."""

    coefficients: list[mpz]
    radius: mpz
    exponent: int
    norm: mpz

    @property
    def centre(self) -> mpq:
        """P(0), which is also a value of the function if R is 0."""
        return self.coefficients[0] * two_to(self.exponent)


UNIT_BALL = Ball([mpz(1)], mpz(0), 0, mpz(1))
_NOISE = Ball([mpz(0)], mpz(1), 0, mpz(1))  # anything from -1 to 1


def convolution(left: Sequence[mpz], right: Sequence[mpz], bits: int) -> list[mpz]:
    """The product's coefficients, each below 2^bits in size, by one long multiplication."""
    if len(left) == 1 or len(right) == 1:
        return [a * b for a in left for b in right]
    half, count = mpz(1) << bits + 1, len(left) + len(right) - 1
    a, b = (
        pack([c + half for c in side], bits + 2) - pack([half] * len(side), bits + 2)
        for side in (left, right)
    )
    return [c - half for c in unpack(a * b + pack([half] * count, bits + 2), bits + 2)]


class Balls:
    """Each result keeps `order` + 1 coefficients, and `precision` bits of the largest."""

    def __init__(self, order: int, precision: int) -> None:
        self.order, self.precision = order, precision

    def ball(self, coefficients: list[mpz], radius: mpz, exponent: int) -> Ball:
        require_bits(abs(exponent))
        norm = sum(map(abs, coefficients), radius)
        radius = sum(map(abs, coefficients[self.order + 1 :]), radius)
        kept, shift = coefficients[: self.order + 1], norm.bit_length() - self.precision
        spend(4 + integer_cost(len(kept) * (len(kept) + 16), self.precision, self.precision))
        if shift <= 0:
            return Ball(kept, radius, exponent, norm)
        kept, radius = [c >> shift for c in kept], (radius >> shift) + 1 + len(kept)
        norm = (norm >> shift) + 2 * len(kept) + 2
        while len(kept) > 1 and -2 < kept[-1] < 2:
            radius += abs(kept.pop())
        return Ball(kept, radius, exponent + shift, norm)

    def constant(self, value: Interval) -> Ball:
        return self.combination([(value.middle, UNIT_BALL), (value.width / 2, _NOISE)])

    def quotient(self, numerators: list[mpz], denominator: mpz) -> Ball:
        whole = Ball(numerators, mpz(0), 0, sum(map(abs, numerators), mpz(0)))
        return self.combination([(mpq(1, denominator), whole)])

    def combination(self, parts: Iterable[tuple[mpq, Ball]]) -> Ball:
        parts = [(weight, part) for weight, part in parts if weight and part.norm]
        if len(parts) == 1 and parts[0][0] == 1:
            return parts[0][1]
        sizes = [magnitude(w) + part.exponent + part.norm.bit_length() for w, part in parts]
        exponent, total, radius = max(sizes, default=0) - self.precision - 8, [mpz(0)], mpz(0)
        for weight, (coefficients, error, scale, _) in parts:
            spend(cost(weight) * (2 + len(coefficients) // 4))
            top, down = weight.numerator << max(scale - exponent, 0), max(exponent - scale, 0)
            bottom, pairs = weight.denominator, zip_longest(total, coefficients, fillvalue=0)
            total = [a + (c * top // bottom >> down) for a, c in pairs]
            radius += (error * abs(top) // bottom >> down) + 1 + len(coefficients)
        return self.ball(total, radius, exponent)

    def product(self, left: Ball, right: Ball) -> Ball:
        bits = left.norm.bit_length() + right.norm.bit_length()
        return self.ball(
            convolution(left.coefficients, right.coefficients, bits),
            left.radius * right.norm + right.radius * left.norm,
            left.exponent + right.exponent,
        )

    def inverse(self, z: Ball) -> Ball:
        """For any guess Q, if z Q = 1 - E and |E| < 1, then |1/z - Q| <= |Q| |E| / (1 - |E|)."""
        first, *rest = z.coefficients
        require(abs(first) << _GROWTH > z.norm, "a divisor is not separated from zero")
        shift = self.precision + z.norm.bit_length()
        guess = [(mpz(1) << shift) // first]
        for _ in range(self.order if rest else 0):
            guess.append(-sum(map(mul, rest, reversed(guess)), mpz(0)) // first)
        size = sum(map(abs, guess), mpz(0))
        residual = convolution(z.coefficients, guess, size.bit_length() + z.norm.bit_length())
        residual[0] -= mpz(1) << shift
        error = sum(map(abs, residual), z.radius * size)
        require(error.bit_length() < shift, "a divisor is not separated from zero")
        radius = size * error // ((mpz(1) << shift) - error) + 1
        return self.ball(guess, radius, -shift - z.exponent)

    def exponential(self, z: Ball, signs: tuple[int, ...]) -> list[Ball]:
        """With u = z - P(0): exp(u) for the signs (1,), or cos(u) and sin(u) for (-1, 1).

        They solve y[i]' = signs[i] u' y[i - 1]. By Gronwall's lemma, the error is at most exp|u|
        times the defect: the integral of what the computed polynomials leave of that equation.
        The rest R multiplies exp(u), or exp(iu), by a factor within |R| exp|R| of 1.
        """
        spread, down = sum(map(abs, z.coefficients[1:]), z.radius), -z.exponent
        require(down >= max(spread.bit_length() - _GROWTH, 0), "an argument varies too widely")
        slope = [k * c for k, c in enumerate(z.coefficients)][1:]
        rows, defect = [[mpz(not i) << self.precision] for i in range(len(signs))], mpz(0)
        for k in range(1, self.order + len(slope) + 1 if slope else 0):
            factors = slope[max(k - self.order - 1, 0) :]
            sums = [sum(map(mul, factors, reversed(row)), mpz(0)) // k >> down for row in rows]
            for i, sign in enumerate(signs):
                if k <= self.order:
                    rows[i].append(sign * sums[i - 1])
                defect += 1 if k <= self.order else 1 + abs(sums[i])
        size = sum((abs(c) for row in rows for c in row), mpz(0))
        radius = defect + (z.radius * size >> down) + 1
        radius = ceiling(radius * exp(Interval.of(mpq(spread, mpz(1) << down)), 24).high)
        return [self.ball(row, radius, -self.precision) for row in rows]

    def antiderivative(self, z: Ball, value: Ball, slope: Ball) -> Ball:
        """g(z), if `value` holds g(P(0)), and `slope` holds g' of every function in the ball z.

        g(P) is the integral of g'(P) P', and the mean value theorem bounds what R adds.
        """
        inner = [k * c for k, c in enumerate(z.coefficients)][1:] or [mpz(0)]
        rate = self.product(slope, self.ball(inner, mpz(0), z.exponent))
        integral = [mpz(0), *(c // k for k, c in enumerate(rate.coefficients, 1))]
        parts = [
            value,
            self.ball(integral, rate.radius + len(integral), rate.exponent),
            self.ball([mpz(0)], z.radius * slope.norm, z.exponent + slope.exponent),
        ]
        return self.combination((ONE, part) for part in parts)

    def shifted(self, z: Ball, places: int) -> Ball:
        """z t^places. Dividing is only right for a power series that starts with as many zeros."""
        padded = [mpz(0)] * min(places, self.order + 1) + z.coefficients[max(-places, 0) :]
        return self.ball(padded or [mpz(0)], z.radius, z.exponent)
