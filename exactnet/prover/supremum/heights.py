"""The greatest |error| / scale on an interval, by branch and bound on Bernstein coefficients."""

import heapq
from operator import floordiv, rshift
from typing import NamedTuple

from gmpy2 import mpq, mpz

from ...kernel.arithmetic.bernstein import PLACE_BITS, Band, Row, triangle_sides, value_at
from ...kernel.arithmetic.numbers import ZERO, floor, magnitude, two_to
from .turns import Turn, find_turns, heights_at

_MOST_HALVINGS = 4000
_MIDDLE = mpz(1) << PLACE_BITS - 1
_LEAST_HEIGHT, _ROUNDING = 2**-26, 2**-44  # in doubles, as shares of the coefficients' size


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
        self.turns: list[Turn] | None = None  # all of them, if they were found without halving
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
            if is_crude and (summit := self._summit(rows)):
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

    def valleys(self) -> list[list[int] | str]:
        """Where a bound is nearest to failing, below and above; or the tree that asks to halve."""
        if not self.turns:
            return ["", ""]
        return [[t.place for t in self.turns if t.is_top == side] for side in (False, True)]

    def _summit(self, rows: list[Row]) -> tuple[mpz, mpz, list[Row]] | None:
        """If all the ratio's turns are found: a bound, the highest place, and the values there."""
        ratios = [*map(floordiv, *rows)] if self.scale else rows[0]
        spread, n = max(ratios) - min(ratios), len(ratios) - 1
        ends = max(abs(ratios[0]), abs(ratios[-1]))
        unit = max(spread, ends, mpz(1))
        try:
            if (turns := find_turns(*rows)) is None:
                return None
            heights = heights_at(turns, unit, *rows)
        except ArithmeticError:  # it has left the range of doubles
            return None
        highest = max([int(ends) / int(unit), *heights])
        if highest < _LEAST_HEIGHT:
            return None
        found = [(mpz(k) << PLACE_BITS, [[row[-k]] for row in rows]) for k in (0, 1)]
        for turn, height in zip(turns, heights, strict=True):
            if height > highest - _ROUNDING:
                found.append((mpz(turn.place), [[value_at(row, mpz(turn.place))] for row in rows]))
        place, there = max(found, key=lambda item: self._at(item[1], 0, 1))
        least, radius = min(rows[-1]), self.error.radius
        # What the radii add where the scale is least, and what a turn's place may miss.
        top = self._at(there, 0, 0) + (spread * n * n >> 2 * PLACE_BITS - 8) + 2
        if rows is self._rows:
            self.turns = turns
        if self.scale is None:
            return top + radius, place, there
        return (top * least + radius) // (least - self.scale.radius), place, there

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
