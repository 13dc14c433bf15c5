"""Where a polynomial turns, or a quotient of two, from Bernstein coefficients and in doubles.

With t = y / (1 + y), a row times the binomials is a polynomial in y > 0. By Descartes' rule, the
slope has no more roots than its coefficients change sign, so it is known when all are found.
"""

import math
from itertools import pairwise
from operator import mul, ne, sub
from typing import NamedTuple

from gmpy2 import mpz

from ...kernel.arithmetic.balls import convolution
from ...kernel.arithmetic.bernstein import PLACE_BITS, Row

_MOST_STEPS = 12
_END = 2**PLACE_BITS


class Turn(NamedTuple):
    place: int  # in units of 2^-PLACE_BITS
    is_top: bool


def find_turns(error: Row, scale: Row | None = None) -> list[Turn] | None:
    """Of error / scale, from left to right. None unless all are found."""
    slope = _in_y([*map(sub, error[1:], error)]) if scale is None else _slope(error, scale)
    signs = [c > 0 for c in slope if c]
    if not (count := sum(map(ne, signs, signs[1:]))):
        return []
    nonzero = [k for k, c in enumerate(slope) if c]
    row, size = _in_doubles(slope[nonzero[0] : nonzero[-1] + 1])[0], 2 * count + 3
    places = (math.sin(math.pi / 2 * k / size) ** 2 for k in range(size + 1))
    grid = [(t, _value(row, t)) for t in places]
    brackets = [(a, b) for a, b in pairwise(grid) if (a[1] > 0) != (b[1] > 0)]
    if len(brackets) != count:
        return None
    turns = []
    for a, b in brackets:
        if (t := _root(row, *a, *b)) is None:
            return None
        turns.append(Turn(min(round(t * _END), _END - 1), a[1] > 0))
    return turns


def heights_at(turns: list[Turn], unit: mpz, error: Row, scale: Row | None = None) -> list[float]:
    """The sizes of error / scale, in this unit."""
    places = [turn.place / _END for turn in turns]
    if scale is None:
        row, size = _in_doubles(_in_y(error))
        return [abs(_value(row, t)) * (size / int(unit)) for t in places]
    (top, size), (bottom, other) = _in_doubles(_in_y(error)), _in_doubles(_in_y(scale))
    return [abs(_value(top, t) / _value(bottom, t)) * (size / int(other * unit)) for t in places]


def _in_y(row: Row) -> Row:
    n = len(row) - 1
    return [c * math.comb(n, k) for k, c in enumerate(row)]


def _slope(error: Row, scale: Row) -> Row:
    """The numerator of the quotient's derivative in y."""
    top, bottom = _in_y(error), _in_y(scale)
    bits = sum(sum(map(abs, row), mpz(1)).bit_length() for row in (top, bottom))
    bits, powers = bits + len(top).bit_length(), range(len(top))
    rising = convolution([*map(mul, top, powers)], bottom, bits)
    return [*map(sub, rising, convolution([*map(mul, bottom, powers)], top, bits))]


def _in_doubles(row: Row) -> tuple[list[float], int]:
    """And their unit."""
    size = int(max(map(abs, row))) or 1
    return [int(c) / size for c in row], size


def _value(row: list[float], t: float) -> float:
    """Of the sum of row[k] t^k (1 - t)^(n - k)."""
    total, near = 0.0, max(t, 1 - t)
    y = min(t, 1 - t) / near
    for c in row if t > 0.5 else reversed(row):
        total = total * y + c
    return total * near ** (len(row) - 1)


def _root(row: list[float], a: float, first: float, b: float, last: float) -> float | None:
    """By Anderson and Björck's false position."""
    for _ in range(_MOST_STEPS):
        t = b - last * (b - a) / (last - first)
        if abs(t - b) * _END < 4:
            return t
        value = _value(row, t)
        if (value > 0) != (last > 0):
            a, first = b, last
        else:
            first *= 1 - value / last if abs(value) < abs(last) else 0.5
        b, last = t, value
    return None
