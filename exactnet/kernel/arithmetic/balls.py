"""Balls of functions of t, for |t| <= 1: a polynomial P, and a radius that bounds the rest R.

A polynomial's norm is the sum of its coefficients' sizes. The radius bounds max |R(t)|. If R is a
power series, it bounds that same sum for R too, so a ball can be divided by a power of t. Every
bound below holds for both, since it only uses that the norm of a product is at most the product
of the norms.
"""

from collections.abc import Iterable
from operator import add, mul
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ..errors import require
from ..work import cost, integer_cost, spend
from .interval import Interval, exp
from .lanes import from_lanes, in_lanes, lane_width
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


_ZERO = mpz(0)
UNIT_BALL = Ball([mpz(1)], mpz(0), 0, mpz(1))
_NOISE = Ball([mpz(0)], mpz(1), 0, mpz(1))  # anything from -1 to 1


def convolution(left: list[mpz], right: list[mpz], bits: int) -> list[mpz]:
    """The product's coefficients, each below 2^bits in size, by one long multiplication."""
    if len(left) == 1 or len(right) == 1:
        return [a * b for a in left for b in right]
    width = lane_width(bits)
    return from_lanes(in_lanes(left, width) * in_lanes(right, width), width, len(left + right) - 1)


class Balls:
    """Each result keeps `order` + 1 coefficients, and `precision` bits of the largest."""

    def __init__(self, order: int, precision: int) -> None:
        self.order, self.precision = order, precision
        self._cost = integer_cost(2**12, precision, precision)  # of 2^12 products

    def ball(self, coefficients: list[mpz], radius: mpz, exponent: int) -> Ball:
        require_bits(abs(exponent))
        kept = coefficients
        if len(kept) > self.order + 1:
            kept, radius = kept[: self.order + 1], sum(map(abs, kept[self.order + 1 :]), radius)
        norm = sum(map(abs, kept), radius)
        shift = norm.bit_length() - self.precision
        spend(4 + (len(kept) * (len(kept) + 16) * self._cost >> 12))
        if shift <= 0:
            return Ball(kept, radius, exponent, norm)
        kept, radius = [c >> shift for c in kept], (radius >> shift) + 1 + len(kept)
        norm = (norm >> shift) + 2 * len(kept) + 2
        while len(kept) > 1 and kept[-1].bit_length() < 2:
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
        exponent = (max(sizes) if sizes else 0) - self.precision - 8
        total, radius = [_ZERO], _ZERO
        for weight, (coefficients, error, scale, _) in parts:
            spend(cost(weight) * (2 + len(coefficients) // 4))
            top, bottom, down = weight.numerator, weight.denominator, exponent - scale
            if down < 0:
                top, down = top << -down, 0
            if bottom == 1:
                row = [c * top >> down for c in coefficients]
            else:
                row = [c * top // bottom >> down for c in coefficients]
            if len(row) > len(total):
                total, row = row, total
            total[: len(row)] = map(add, total, row)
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
        guess = [(mpz(1) << shift) // first]  # highest first, until it is complete
        for _ in range(self.order if rest else 0):
            guess.insert(0, -sum(map(mul, rest, guess), _ZERO) // first)
        guess.reverse()
        size = sum(map(abs, guess), mpz(0))
        residual = convolution(z.coefficients, guess, size.bit_length() + z.norm.bit_length())
        residual[0] -= mpz(1) << shift
        error = sum(map(abs, residual), z.radius * size)
        require(error.bit_length() < shift, "a divisor is not separated from zero")
        radius = size * error // ((mpz(1) << shift) - error) + 1
        return self.ball(guess, radius, -shift - z.exponent)

    def exponential(self, z: Ball, *, waves: bool = False) -> list[Ball]:
        """With u = z - P(0): exp(u), or for `waves` cos(u) and sin(u).

        They solve y' = u' y, or y' = i u' y. By Gronwall's lemma, the error is at most exp|u|
        times the defect: the integral of what the computed polynomials leave of that equation.
        The rest R multiplies exp(u), or exp(iu), by a factor within |R| exp|R| of 1.
        """
        spread, down = sum(map(abs, z.coefficients[1:]), z.radius), -z.exponent
        require(down >= max(spread.bit_length() - _GROWTH, 0), "an argument varies too widely")
        slope = [k * c for k, c in enumerate(z.coefficients)][1:]
        y, other = [mpz(1) << self.precision], [_ZERO]  # each highest first
        for k in range(1, self.order + 1 if slope else 0):
            following = sum(map(mul, slope, y), _ZERO) // k >> down
            if waves:
                y.insert(0, -(sum(map(mul, slope, other), _ZERO) // k >> down))
                other.insert(0, following)
            else:
                y.insert(0, following)
        rows = [y, other] if waves else [y]
        defect = mpz(len(rows) * (self.order + len(slope)) if slope else 0)
        for skipped in range(len(slope)):
            k, factors = self.order + 1 + skipped, slope[skipped:]
            for row in rows:
                defect += abs(sum(map(mul, factors, row), _ZERO) // k >> down)
        size = sum(map(abs, y + other), _ZERO)
        radius = defect + (z.radius * size >> down) + 1
        radius = ceiling(radius * exp(Interval.of(mpq(spread, mpz(1) << down)), 24).high)
        return [self.ball(row[::-1], radius, -self.precision) for row in rows]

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
