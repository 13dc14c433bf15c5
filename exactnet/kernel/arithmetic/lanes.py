"""A polynomial's integer coefficients, held as its value at a large power of two.

One operation on such a long integer then acts on all the coefficients at once.
"""

from functools import lru_cache

from gmpy2 import mpz, pack, unpack


def lane_width(bits: int) -> int:
    """Enough for coefficients below 2^bits in size."""
    return (bits // 32 + 1) * 32 + 2


def in_lanes(coefficients: list[mpz], width: int) -> mpz:
    half = mpz(1) << width - 1
    return pack([c + half for c in coefficients], width) - _halves(width, len(coefficients))


def from_lanes(value: mpz, width: int, count: int) -> list[mpz]:
    half = mpz(1) << width - 1
    return [c - half for c in unpack(value + _halves(width, count), width)]


@lru_cache(maxsize=256)
def _halves(width: int, count: int) -> mpz:
    """Added to each lane, this makes it positive."""
    return pack([mpz(1) << width - 1] * count, width)
