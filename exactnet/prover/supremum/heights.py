"""The greatest |error| / scale on an interval, by branch and bound on Bernstein coefficients."""

import heapq
from itertools import repeat
from operator import add, floordiv, mul, neg, rshift
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ...kernel.arithmetic.bernstein import (
    PLACE_BITS,
    Band,
    Row,
    level_place,
    triangle_sides,
    value_at,
)
from ...kernel.arithmetic.numbers import ZERO, floor, magnitude, two_to

_MOST_HALVINGS = 4000
_MIDDLE = mpz(1) << PLACE_BITS - 1


class Height(NamedTuple):
    """The maximum lies from `lower` to `upper`. It reaches `lower` at this share of the way."""

    lower: mpq
    upper: mpq
    share: mpq


class Ratio:
    """The scale is 1 unless given. Its row is then as long as the error's, and above its radius."""

    def __init__(self, error: Band, scale: Band | None, bits: int) -> None:
        self.scale = scale and _lengthened(scale, bits)
        # Dividing by the scale must leave a quotient of as many bits.
        self.error = _lengthened(
            error, bits + (max(self.scale.row).bit_length() if self.scale else 0)
        )
        self._rows, self._unit = [self.error.row], self.error.unit
        if self.scale is not None:
            self._rows.append(self.scale.row)
            self._unit /= self.scale.unit

    @property
    def noise(self) -> mpq:
        """About how far the ratio may be from that of the polynomials."""
        rows = self._rows
        return max(self._at(rows, end, 1) - self._at(rows, end, -1) for end in (0, -1)) * self._unit

    def crude(self) -> Height:
        lower, share = max((self._at(self._rows, end, -1), mpq(-end)) for end in (0, -1))
        return Height(lower * self._unit, self._top(self._rows) * self._unit, share)

    def sharp(self, enough: mpq, tolerance: mpq) -> Height:
        """Halve until nothing can pass `enough`, or the best point by more than `tolerance`."""
        rows, least, bits = self._rows, floor(enough / self._unit), -magnitude(tolerance) + 1
        best, ceiling, share = max(
            (self._at(rows, end, -1), self._at(rows, end, 1), mpq(-end)) for end in (0, -1)
        )
        heap, shifts = [(-self._top(rows), 0, 0, True, rows)], range(len(rows[0]))
        for _ in range(_MOST_HALVINGS):
            top, level, start, is_crude, rows = heap[0]
            bar = max(least, ceiling + max(best >> bits, (ceiling - best) >> bits // 2) + 2)
            if -top <= bar:
                break
            if is_crude and (summit := self._summit(rows, bar)):
                bound, place, there = summit
                heapq.heapreplace(heap, (max(top, -bound), level, start, False, rows))
            else:
                left, there, place = [], [], _MIDDLE
                for first, second in map(triangle_sides, rows):
                    left.append([*map(rshift, first, shifts)])
                    there.append([*map(rshift, second, shifts)][::-1])
                heapq.heapreplace(heap, (-self._top(left), level + 1, 2 * start, True, left))
                heapq.heappush(heap, (-self._top(there), level + 1, 2 * start + 1, True, there))
            if (value := self._at(there, 0, 1)) > ceiling:
                best, ceiling = self._at(there, 0, -1), value
                share = mpq((start << PLACE_BITS) + place, 1 << PLACE_BITS + level)
        return Height(max(best * self._unit, ZERO), -heap[0][0] * self._unit, share)

    def _summit(self, rows: list[Row], bar: mpz) -> tuple[mpz, mpz, list[Row]] | None:
        """If the ratio is one hump: a bound on it, its place, and the rows' values there.

        The place is where error - height * scale is level, for a guess at the height. The first
        guess is `bar`, if that is near, as the humps of a good approximation are about as high.
        """
        error, scale = rows[0], rows[-1] if self.scale else [mpz(1)]
        if len(error) < 4:
            return None
        low, high, least, most = min(error), max(error), min(scale), max(scale)
        if max(high, -low) < 2 * min(high, -low) or 2 * (most - least) > least:
            return None
        sign, index = (1, error.index(high)) if high > -low else (-1, error.index(low))
        height, unit = abs(error[index]), scale[index if self.scale else 0]
        if self.scale and 2 * bar * unit > height:
            height = bar * unit
        for _ in rows:
            gap = error if sign < 0 else [*map(neg, error)]
            if self.scale:
                gap = [*map(add, map(mul, gap, repeat(unit)), map(mul, scale, repeat(height)))]
            if (level := level_place(gap)) is None:
                return None
            (place, excess), before = level, (height, unit)
            height = sign * value_at(error, place)
            unit = value_at(scale, place) if self.scale else unit
            excess += abs(height * before[1] - unit * before[0]) * (most - least) // least
            if (bound := self._at([[height + excess // least + 2], [unit]], 0, 1)) <= bar:
                break
        other_sign = self._at([[max(min(high, -low), mpz(0))], [least]], 0, 1)
        return max(bound, other_sign), place, [[height], [unit]][: len(rows)]

    def _at(self, rows: list[Row], index: int, side: int) -> mpz:
        """An upper bound on one coefficient's ratio, for the side 1, or else a lower bound."""
        size = abs(rows[0][index]) + side * self.error.radius
        if self.scale is None:
            return size
        return size // (rows[1][index] - side * self.scale.radius)

    def _top(self, rows: list[Row]) -> mpz:
        if self.scale is None:
            return max(max(rows[0]), -min(rows[0])) + self.error.radius
        sizes: Row = [*map(floordiv, rows[0], rows[1])]
        top, least = max(max(sizes), -min(sizes)) + 1, min(rows[1])
        return (top * least + self.error.radius) // (least - self.scale.radius)


def _lengthened(band: Band, bits: int) -> Band:
    """In units so small that rounding the halves' coefficients does not matter."""
    return Band([c << bits for c in band.row], band.radius << bits, band.unit * two_to(-bits))
