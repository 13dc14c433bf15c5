"""Dense polynomials in one variable, multiplied by Kronecker substitution: as two long integers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from gmpy2 import lcm, mpq, mpz

from ..kernel import limits
from ..kernel.arithmetic.numbers import Rational, bit_size
from ..kernel.errors import require
from ..network.evaluation.lanes import Lanes

MOST_BITS = 2**28
TOO_LARGE = f"the quotient is too large: it passes the limit of {MOST_BITS} bits"


@dataclass(frozen=True)
class Size:
    """Stands in for a Dense in a dry run, so that a computation too large is never started."""

    degree: int
    bits: int  # roughly, of one coefficient

    @staticmethod
    def of(value: Rational) -> Size:
        return Size(0, bit_size(mpq(value)) - 1)

    @staticmethod
    def combination(parts: Iterable[tuple[mpq, Size]]) -> Size:
        return sum((part * weight for weight, part in parts), Size.of(1))

    def __add__(self, other: Size) -> Size:
        return Size(max(self.degree, other.degree), max(self.bits, other.bits))

    def __mul__(self, other: Size | Rational) -> Size:
        other = other if isinstance(other, Size) else Size.of(other)
        product = Size(self.degree + other.degree, self.bits + other.bits)
        require(product.degree * product.bits <= MOST_BITS, TOO_LARGE)
        return product


class Dense:
    """Integer coefficients, from the constant term up, over one denominator."""

    def __init__(self, tops: list[mpz], bottom: mpz) -> None:
        self.tops, self.bottom = tops, bottom

    @staticmethod
    def of(value: Rational) -> Dense:
        return Dense([mpq(value).numerator], mpq(value).denominator)

    @staticmethod
    def monomial(degree: int) -> Dense:
        return Dense([*[mpz(0)] * degree, mpz(1)], mpz(1))

    @staticmethod
    def combination(parts: Iterable[tuple[mpq, Dense]]) -> Dense:
        return sum((part * weight for weight, part in parts), Dense.of(0))

    def __add__(self, other: Dense) -> Dense:
        bottom = lcm(self.bottom, other.bottom)
        left, right = bottom // self.bottom, bottom // other.bottom
        pairs = zip_longest(self.tops, other.tops, fillvalue=mpz(0))
        tops = [a * left + b * right for a, b in pairs]
        while len(tops) > 1 and not tops[-1]:
            tops.pop()
        return Dense(tops, bottom)

    def __mul__(self, other: Dense | Rational) -> Dense:
        other = other if isinstance(other, Dense) else Dense.of(other)
        short, long = sorted((self.tops, other.tops), key=len)
        count, bottom = len(short) + len(long) - 1, self.bottom * other.bottom
        width = sum(max(map(mpz.bit_length, tops)) for tops in (short, long))
        width += len(short).bit_length() + 1
        require(count * width <= limits.EXPANDED_BITS, TOO_LARGE)
        if len(short) == 1:
            return Dense([top * short[0] for top in long], bottom)
        first, second = (Lanes(len(tops), width).pack(tops) for tops in (short, long))
        return Dense(Lanes(count, width).unpack(first * second), bottom)
