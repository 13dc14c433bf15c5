"""Closed intervals with rational ends. Each operation encloses every possible true value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

import gmpy2
from gmpy2 import mpfr, mpq

from .. import limits
from ..errors import Rejected, require
from .numbers import ONE, ZERO, Rational, exact, power, two_to

_Function = Callable[[gmpy2.context, mpfr], mpfr]


@dataclass(slots=True, unsafe_hash=True)  # a frozen one takes three times as long to make
class Interval:
    low: Final[mpq]
    high: Final[mpq]

    @staticmethod
    def of(value: Interval | Rational) -> Interval:
        return value if isinstance(value, Interval) else Interval(point := exact(value), point)

    @property
    def width(self) -> mpq:
        return self.high - self.low

    @property
    def middle(self) -> mpq:
        return (self.low + self.high) / 2

    def meet(self, other: Interval) -> Interval:
        """The overlap of two enclosures of the same value."""
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def rounded(self, precision: int) -> Interval:
        return Interval(round_down(self.low, precision), -round_down(-self.high, precision))

    def __add__(self, other: Interval | Rational) -> Interval:
        if isinstance(other, Interval):
            return Interval(self.low + other.low, self.high + other.high)
        return Interval(self.low + (value := exact(other)), self.high + value)

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low)

    def __sub__(self, other: Interval | Rational) -> Interval:
        return self + -other

    def __rsub__(self, other: Rational) -> Interval:
        return -self + other

    def __mul__(self, other: Interval | Rational) -> Interval:
        if not isinstance(other, Interval):
            a, b = self.low * (factor := exact(other)), self.high * factor
            return Interval(a, b) if a <= b else Interval(b, a)
        a, b, c, d = self.low, self.high, other.low, other.high
        ends = a * c, a * d, b * c, b * d
        return Interval(min(ends), max(ends))

    __radd__ = __add__
    __rmul__ = __mul__

    def __abs__(self) -> Interval:
        return Interval(max(self.low, -self.high, ZERO), max(self.high, -self.low))

    def __pow__(self, exponent: int) -> Interval:
        base = self if exponent % 2 else abs(self)
        return Interval(power(base.low, exponent), power(base.high, exponent))

    def inverse(self) -> Interval:
        require(self.low > 0 or self.high < 0, "a divisor is not separated from zero")
        return Interval(1 / self.high, 1 / self.low)


def round_down(value: mpq, precision: int) -> mpq:
    """A dyadic number at most `value`, with no more than precision + 2 significant bits."""
    top, bottom = value.numerator, value.denominator
    shift = precision - top.bit_length() + bottom.bit_length()
    if shift >= 0:
        return mpq((top << shift) // bottom, 1 << shift)
    return mpq((top // (bottom << -shift)) << -shift)


@lru_cache(maxsize=64)
def directed(precision: int) -> tuple[gmpy2.context, gmpy2.context]:
    """MPFR contexts that round down and up. MPFR rounds each function correctly."""
    return (
        gmpy2.context(precision=precision, round=gmpy2.RoundDown),
        gmpy2.context(precision=precision, round=gmpy2.RoundUp),
    )


def pi(precision: int) -> Interval:
    down, up = directed(precision)
    return Interval(mpq(down.const_pi()), mpq(up.const_pi()))


def root(z: Interval, degree: int, precision: int) -> Interval:
    """The root of max(z, 0)."""
    z = Interval(max(z.low, ZERO), max(z.high, ZERO))
    return _between(lambda context, x: context.rootn(x, degree), *_floats(z, precision), precision)


def exp(z: Interval, precision: int) -> Interval:
    cap = mpq(limits.EXP_ARGUMENT)
    if z.high > cap:
        raise Rejected(f"the argument of exp passes {cap}")
    ends = _floats(z if z.low >= -cap else Interval(-cap, max(z.high, -cap)), precision)
    values = _between(gmpy2.context.exp, *ends, precision)
    return Interval(ZERO, values.high) if z.low < -cap else values


def log(z: Interval, precision: int) -> Interval:
    require(z.low > 0, "the argument of log is not separated from zero")
    return _between(gmpy2.context.log, *_floats(z, precision), precision)


def real_power(z: Interval, exponent: mpq, precision: int) -> Interval:
    """max(z, 0)^exponent, which rises."""
    low, high = (
        exp(log(Interval.of(end), precision) * exponent, precision) if end > 0 else Interval.of(0)
        for end in (z.low, z.high)
    )
    return Interval(low.low, high.high)


def erf(z: Interval, precision: int) -> Interval:
    return _between(gmpy2.context.erf, *_floats(z, precision), precision)


def erfc(z: Interval, precision: int) -> Interval:
    cap = mpq(limits.ERFC_ARGUMENT)
    low, high = _floats(Interval(min(z.low, cap), min(z.high, cap)), precision)
    values = _between(gmpy2.context.erfc, high, low, precision)
    return Interval(ZERO, values.high) if z.high > cap else values


def atan(z: Interval, precision: int) -> Interval:
    return _between(gmpy2.context.atan, *_floats(z, precision), precision)


def sigmoid(z: Interval, precision: int) -> Interval:
    """1 / (1 + exp(-z)), which rises, and is below its value at -cap wherever exp is capped."""
    cap = mpq(limits.EXP_ARGUMENT)
    rising = (1 + exp(Interval(min(-z.high, cap), min(-z.low, cap)), precision)).rounded(precision)
    return Interval(ZERO if z.low < -cap else 1 / rising.high, 1 / rising.low).rounded(precision)


def sin(z: Interval, precision: int) -> Interval:
    return _wave(gmpy2.context.sin, z, precision)


def cos(z: Interval, precision: int) -> Interval:
    return _wave(gmpy2.context.cos, z, precision)


def _wave(wave: _Function, z: Interval, precision: int) -> Interval:
    """A second derivative of at most 1 keeps a wave within width^2/8 of its chord."""
    whole = Interval(-ONE, ONE)
    if z.width > 4 or max(-z.low, z.high) > two_to(precision):
        return whole
    ends = _floats(z, precision)
    if ends[0] == ends[1]:
        return _between(wave, *ends, precision)
    values = [mpq(wave(context, end)) for end in ends for context in directed(precision)]
    sag = (mpq(ends[1]) - mpq(ends[0])) ** 2 / 8
    return Interval(min(values) - sag, max(values) + sag).meet(whole)


def _between(function: _Function, first: mpfr, last: mpfr, precision: int) -> Interval:
    """From its value at `first`, rounded down, to that at `last`, rounded up."""
    down, up = directed(precision)
    low, high = function(down, first), function(up, last)
    return Interval(mpq(*low.as_integer_ratio()), mpq(*high.as_integer_ratio()))


def _floats(z: Interval, precision: int) -> tuple[mpfr, mpfr]:
    """Ends that MPFR holds exactly, outside z. Handed an mpq, it would round either way."""
    low, context = round_down(z.low, precision), directed(precision + 2)[0]
    if low == z.high:
        return (point := mpfr(low, precision + 2, context)), point
    high = -round_down(-z.high, precision)
    return mpfr(low, precision + 2, context), mpfr(high, precision + 2, context)
