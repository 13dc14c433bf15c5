"""Exact rationals, and their spelling in files."""

import re
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from gmpy2 import mpq, mpz

from .. import limits
from ..errors import Rejected, quoted, require
from ..work import cost, spend

Rational = int | mpz | mpq
ZERO, HALF, ONE = mpq(0), mpq(1, 2), mpq(1)

_TWO = mpq(2)
_SHORT = re.compile(r"-?[0-9]{1,40}(?:/[1-9][0-9]{0,39})?")
_LONG = re.compile(r"(-?)0x([0-9a-f]+)p(-?[0-9]{1,9})(?:/0x([1-9a-f][0-9a-f]*))?")


def exact(value: Rational) -> mpq:
    """Convert to mpq, refusing the floats that gmpy2 would let in."""
    if type(value) is mpq:
        return value
    require(isinstance(value, int | mpz), f"a {type(value).__name__} is not an exact number")
    return mpq(value)


def floor(value: mpq) -> mpz:
    # gmpy2.floor rounds through a float, and int() truncates towards zero.
    return value.numerator // value.denominator


def ceiling(value: mpq) -> mpz:
    return -floor(-value)


def bit_size(value: mpq) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def magnitude(value: mpq) -> int:
    """log2 of the absolute value, to within 1."""
    return value.numerator.bit_length() - value.denominator.bit_length() if value else 0


def longest(values: Sequence[mpq]) -> int:
    """The greatest `bit_size`."""
    parts = chain(map(attrgetter("numerator"), values), map(attrgetter("denominator"), values))
    return max(map(mpz.bit_length, parts), default=0)


def require_bits(bits: int) -> None:
    if bits > limits.NUMBER_BITS:
        raise Rejected(f"a number passes the limit of {limits.NUMBER_BITS} bits")


def two_to(exponent: int) -> mpq:
    require_bits(abs(exponent))
    spend(abs(exponent) >> 9)
    return _TWO**exponent


def power(base: mpq, exponent: int) -> mpq:
    """base ** exponent, for an exponent that is not negative."""
    require_bits((bit_size(base) - 1) * exponent)
    spend(cost(base, exponent))
    return mpq(base**exponent)


def write_number(value: mpq) -> str:
    """Decimal when short; otherwise odd hexadecimal parts and a power of two, as in -0x3p-200."""
    if bit_size(value) <= 64:
        return str(value)
    top, bottom = abs(value.numerator), value.denominator
    up, down = top.bit_scan1() or 0, bottom.bit_scan1() or 0
    text = f"{'-' * (value < 0)}0x{top >> up:x}p{up - down}"
    return text if bottom >> down == 1 else f"{text}/0x{bottom >> down:x}"


def write_numbers(values: Sequence[mpq]) -> list[str]:
    """Faster than `write_number` on each, for a trained network's many short weights."""
    return list(map(str if longest(values) <= 64 else write_number, values))


def read_numbers(texts: Sequence[Any]) -> list[mpq]:
    """Likewise faster than `read_number` on each."""
    are_short = set(map(type, texts)) <= {str} and all(map(_SHORT.fullmatch, texts))
    return list(map(mpq, texts)) if are_short else list(map(read_number, texts))


def read_number(text: object) -> mpq:
    """Read what `write_number` writes. mpq's own parser would take "1 0" for 10."""
    if not isinstance(text, str):
        raise Rejected("a number must be written as a string")
    if _SHORT.fullmatch(text):
        return mpq(text)
    match = _LONG.fullmatch(text)
    if match is None:
        raise Rejected(f"malformed number {quoted(text)}")
    require_bits(4 * len(text))
    sign, top, shift, bottom = match.groups()
    value = mpq(mpz(sign + top, 16), mpz(bottom or "1", 16))
    return value * two_to(int(shift))
