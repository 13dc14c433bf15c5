"""Short rationals near a given place."""

from collections.abc import Callable, Sequence

from gmpy2 import gcd, lcm, mpq

from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import ZERO, bit_size, floor, magnitude


def simplest_between(low: mpq, high: mpq) -> mpq:
    """The rational with the least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return ZERO
    if high < 0:
        return -simplest_between(-high, -low)
    wholes = []
    while (whole := floor(low)) != low and whole + 1 > high:
        wholes.append(whole)
        low, high = 1 / (high - whole), 1 / (low - whole)
    value = low if whole == low else mpq(whole + 1)
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


def bisected(side: Callable[[mpq], object], start: mpq, end: mpq, width: mpq) -> tuple[mpq, mpq]:
    """Two points at most `width` apart, in this order, between which `side` changes its value."""
    first = side(start)
    while abs(end - start) > width:
        middle = (start + end) / 2
        start, end = (middle, end) if side(middle) == first else (start, middle)
    return start, end


def rounded_up(value: mpq, slack: mpq) -> mpq:
    """A short number between value + slack/2 and value + slack."""
    precision = max(magnitude(value) - magnitude(slack), 0) + 4
    return round_down(value + slack, precision)


def is_short(value: mpq) -> bool:
    return bit_size(value) <= 40


def between_points(start: Sequence[mpq], end: Sequence[mpq], t: mpq) -> list[mpq]:
    return [a + t * (b - a) for a, b in zip(start, end, strict=True)]


def spacing(coefficients: list[mpq]) -> mpq:
    """The greatest number of which each is a whole multiple."""
    tops, bottoms = [c.numerator for c in coefficients], [c.denominator for c in coefficients]
    return mpq(gcd(*tops), lcm(*bottoms))
