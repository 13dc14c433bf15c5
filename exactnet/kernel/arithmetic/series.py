"""Taylor coefficients of the smooth gates: coefficient k encloses g^(k)(z) / k! for every z.

Each function takes an enclosure `value` of g on z, and returns the first `count` coefficients.
"""

from collections.abc import Sequence

from gmpy2 import mpq

from ..work import cost, spend
from . import interval
from .interval import Interval
from .numbers import ONE

Series = list[Interval]


def power(exponent: mpq, value: Interval, z: Interval, count: int, precision: int) -> Series:
    """z^a has the coefficients binomial(a, k) z^(a - k). z must exclude zero."""
    result, reciprocal = [value], z.inverse().rounded(precision)
    for k in range(1, count):
        result.append((result[-1] * reciprocal * ((exponent - k + 1) / k)).rounded(precision))
    return result


def exp(value: Interval, z: Interval, count: int, precision: int) -> Series:
    return _cyclic([value], count)


def sin(value: Interval, z: Interval, count: int, precision: int) -> Series:
    slope = interval.cos(z, precision)
    return _cyclic([value, slope, -value, -slope], count)


def cos(value: Interval, z: Interval, count: int, precision: int) -> Series:
    slope = -interval.sin(z, precision)
    return _cyclic([value, slope, -value, -slope], count)


def log(value: Interval, z: Interval, count: int, precision: int) -> Series:
    return _integral(value, power(-ONE, z.inverse().rounded(precision), z, count - 1, precision))


def erf(value: Interval, z: Interval, count: int, precision: int) -> Series:
    return _integral(value, _bell(z, count - 1, precision))


def erfc(value: Interval, z: Interval, count: int, precision: int) -> Series:
    return _integral(value, [-c for c in _bell(z, count - 1, precision)])


def atan(value: Interval, z: Interval, count: int, precision: int) -> Series:
    """y = atan' solves (1 + z^2) y = 1, which gives the recurrence."""
    first = (z**2 + 1).inverse().rounded(precision)
    before, slope = Interval.of(0), [first]
    for _ in range(1, count - 1):
        following = (-(2 * z * slope[-1] + before) * first).rounded(precision)
        before = slope[-1]
        slope.append(following)
    return _integral(value, slope)


def sigmoid(value: Interval, z: Interval, count: int, precision: int) -> Series:
    """u = sigmoid - 1/2 solves u' = 1/4 - u^2, which gives the recurrence."""
    spend(count * count * (cost(value.low) + cost(value.high)))
    u = [value - mpq(1, 2), (value * interval.sigmoid(-z, precision)).rounded(precision)]
    for k in range(1, count - 1):
        square = sum((u[i] * u[k - i] for i in range(k + 1)), Interval.of(0))
        u.append((square * mpq(-1, k + 1)).rounded(precision))
    return [value, *u[1:]]


def _cyclic(derivatives: Sequence[Interval], count: int) -> Series:
    result, factor = [], ONE
    for k in range(count):
        result.append(derivatives[k % len(derivatives)] * factor)
        factor /= k + 1
    return result


def _integral(value: Interval, slope: Series) -> Series:
    return [value] + [c * mpq(1, k + 1) for k, c in enumerate(slope)]


def _bell(z: Interval, count: int, precision: int) -> Series:
    """y = erf' = 2 exp(-z^2) / sqrt(pi) solves y' = -2 z y, which gives the recurrence."""
    root_pi = interval.root(interval.pi(precision), 2, precision)
    before, result = Interval.of(0), [interval.exp(-(z**2), precision) * root_pi.inverse() * 2]
    for k in range(1, count):
        following = ((z * result[-1] + before) * mpq(-2, k)).rounded(precision)
        before = result[-1]
        result.append(following)
    return result
