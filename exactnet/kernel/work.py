"""The limit on replay work, so that a small file cannot ask for an enormous computation.

Work is counted, not timed. A unit is about one operation on small numbers. Counting can only
refuse: no conclusion depends on it.
"""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from math import isqrt

from gmpy2 import mpq

from . import limits
from .errors import Rejected


@dataclass(slots=True)
class _Meter:
    size: int
    total: int  # the most that may be spent
    ceiling: int  # what `spent` may reach before the current part ends
    spent: int = 0


_METER: ContextVar[_Meter | None] = ContextVar("meter", default=None)


class metered:
    """Limit the work done inside, for an input of `size` bytes. Elsewhere work is free."""

    def __init__(self, size: int) -> None:
        self._size = size

    def __enter__(self) -> None:
        total = limits.TOTAL_WORK + limits.TOTAL_WORK_PER_BYTE * self._size
        self._token = _METER.set(_Meter(self._size, total, total))

    def __exit__(self, *_: object) -> None:
        _METER.reset(self._token)


class part:
    """Limit the work done inside more tightly. It does not count against an enclosing part."""

    def __init__(self, per_byte: int, base: int | None = None) -> None:
        self._per_byte, self._base = per_byte, base or limits.PART_WORK

    def __enter__(self) -> None:
        meter = self._meter = _METER.get()
        if meter is not None:
            self._left = meter.ceiling - meter.spent
            meter.ceiling = min(meter.spent + self._base + self._per_byte * meter.size, meter.total)

    def __exit__(self, *_: object) -> None:
        if (meter := self._meter) is not None:
            meter.ceiling = min(meter.spent + self._left, meter.total)


def is_metered() -> bool:
    """Where it is not, the cost of an operation need not be worked out."""
    return _METER.get() is not None


def spent() -> int:
    """So far, under the innermost meter."""
    meter = _METER.get()
    return 0 if meter is None else meter.spent


def spend(units: int) -> None:
    """Call this before the work, wherever its size is known by then."""
    meter = _METER.get()
    if meter is not None:
        meter.spent += units
        if meter.spent > meter.ceiling:
            raise Rejected("the work passes the limit for an input of this size")


def repeated(count: int) -> Iterator[int]:
    """range(count), but refused early if every round costs as much as the second."""
    meter = _METER.get() or _Meter(0, 0, 0)
    for index in range(count):
        before = meter.spent
        spend(1)
        yield index
        if index == 1 and meter.spent + (meter.spent - before) * (count - 2) > meter.ceiling:
            raise Rejected("written out, the claim passes the limit on its size")


def spend_apart(units: int) -> None:
    """Count against the total only. This is for slow work that has a limit of its own."""
    meter = _METER.get()
    if meter is not None:
        meter.ceiling = min(meter.ceiling + units, meter.total)
        spend(units)


def cost(value: mpq, exponent: int = 1) -> int:
    """The work of one operation on value^exponent. A long odd denominator needs a slow gcd."""
    bottom = value.denominator
    bits = (value.numerator.bit_length() + bottom.bit_length() - 2) * exponent
    if bits < 1024:
        return 1
    odd = (bottom.bit_length() - 1 - (bottom.bit_scan1() or 0)) * exponent >> 10
    return 1 + (bits >> 8) + 4 * odd * isqrt(odd)


def spend_on(values: Iterable[mpq]) -> None:
    """One operation on each."""
    if is_metered():
        spend(sum(map(cost, values)))


def integer_cost(count: int, bits: int, factor_bits: int = 0) -> int:
    """The work of `count` sums of long integers, or products of them by shorter ones."""
    return count * (512 + bits // 8 * (1 + isqrt(factor_bits) // 4)) >> 12
