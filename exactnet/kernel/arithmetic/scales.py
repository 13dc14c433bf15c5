"""Orders of growth as t falls to 0: the positive functions exp(G) t^a L^b, with L = log(1/t)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, cmp_to_key
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits
from ..errors import require
from ..work import spend
from . import interval
from .interval import Interval
from .numbers import ONE, ZERO, power
from .polynomial import Poly

_NEGLIGIBLE = mpq(-1024)  # an exponent below this is rounded up to it


class Scale(NamedTuple):
    """`growth` is G: a sum of other scales, each times a term without variables."""

    power: mpq = ZERO
    logs: mpq = ZERO
    growth: frozenset[tuple[Scale, Poly]] = frozenset()

    def times(self, other: Scale, exponent: mpq = ONE) -> Scale:
        """self * other^exponent."""
        growth = self.growth
        if other.growth:
            total = dict(growth)
            total |= {scale: c * exponent + total.get(scale, 0) for scale, c in other.growth}
            growth = frozenset(pair for pair in total.items() if pair[1].coefficients)
        return Scale(self.power + other.power * exponent, self.logs + other.logs * exponent, growth)

    def over(self, other: Scale) -> Scale:
        return self.times(other, -ONE)


UNIT, LOG = Scale(), Scale(logs=ONE)


class Scales:
    """Scales for 0 < t <= reach <= 1/4, where L > 1. `enclosed` encloses a term's value."""

    def __init__(self, reach: mpq, enclosed: Callable[[Poly], Interval]) -> None:
        self.reach, self._enclosed, self.greatest = reach, enclosed, cache(self._greatest)

    def ordered(self, scales: Iterable[Scale]) -> list[Scale]:
        """The fastest growing first. Nothing rests on this order, as `greatest` checks it."""
        return sorted(scales, key=cmp_to_key(self.compared))

    def compared(self, left: Scale, right: Scale) -> int:
        """Negative if the left one outgrows the right."""
        if left.growth != right.growth:
            growth = dict(left.over(right).growth)
            lead = self.ordered(growth)[0]
            least = left.power - right.power if lead == LOG else ZERO  # as t^a is exp(-a L)
            return -1 if self._enclosed(growth[lead]).low > least else 1
        difference = left.power - right.power or right.logs - left.logs
        return (difference > 0) - (difference < 0)

    def _greatest(self, scale: Scale) -> mpq:
        """An upper bound. Rejected unless the scale is 1 or is seen to tend to 0."""
        a, b, growth = scale
        spend(16)
        if growth:
            # Its logarithm is at most G + (max(b, 0) - a) L, whose leading term must outweigh it.
            logarithm = {part: self._enclosed(c).high for part, c in growth}
            logarithm[LOG] = max(b, ZERO) - a + logarithm.get(LOG, ZERO)
            lead = self.ordered(logarithm)[0]
            others = ((part, c) for part, c in logarithm.items() if part != lead and c > 0)
            rate = sum((c * self.greatest(part.over(lead)) for part, c in others), logarithm[lead])
            require(rate < 0 and lead != UNIT, "a term is not seen to be small")
            return _exp(rate / self.greatest(UNIT.over(lead)))
        require(a > 0 or (a == 0 and b <= 0), "a term is not seen to be small")
        if not b and a.denominator == 1 and a <= limits.DENSE_DEGREE:
            return power(self.reach, int(a))
        least = -interval.log(Interval.of(self.reach), 64)
        if b > 0:  # t^a L^b rises with L until L = b/a
            least = Interval(max(least.low, b / a), max(least.high, b / a))
        return _exp((interval.log(least, 64) * b - least * a).high)


def _exp(value: mpq) -> mpq:
    return interval.exp(Interval.of(max(value, _NEGLIGIBLE)), 64).high
