"""Continuous piecewise-linear functions of one variable."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ZERO
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.terms import Terms


class Shape(NamedTuple):
    """constant + slope * u + the sum of jump * relu(u - knot), by increasing knot."""

    slope: mpq
    kinks: tuple[tuple[mpq, mpq], ...] = ()  # (knot, jump)
    constant: mpq = ZERO

    @property
    def knots(self) -> list[mpq]:
        return [knot for knot, _ in self.kinks]

    @property
    def slopes(self) -> list[mpq]:
        """Of the pieces, from left to right."""
        return list(accumulate((jump for _, jump in self.kinks), initial=self.slope))

    @property
    def is_monotone(self) -> bool:
        slopes = self.slopes
        return min(slopes) >= 0 or max(slopes) <= 0

    def at(self, u: mpq) -> mpq:
        value = self.constant + self.slope * u
        for knot, jump in self.kinks:
            if knot >= u:
                break
            value += jump * (u - knot)
        return value

    def along(self, points: list[mpq]) -> list[mpq]:
        """The values at increasing points, in one sweep."""
        slope, constant, passed, values = self.slope, self.constant, 0, []
        for u in points:
            while passed < len(self.kinks) and self.kinks[passed][0] < u:
                knot, jump = self.kinks[passed]
                slope, constant, passed = slope + jump, constant - jump * knot, passed + 1
            values.append(constant + slope * u)
        return values

    def term(self, terms: Terms, u: Poly) -> Poly:
        gates = [(jump, terms.relu(u - knot)) for knot, jump in self.kinks]
        return Poly.combination([(self.slope, u), *gates], self.constant)

    def scaled(self, factor: mpq, shift: mpq = ZERO) -> Shape:
        kinks = tuple((knot, jump * factor) for knot, jump in self.kinks)
        return Shape(self.slope * factor, kinks, self.constant * factor + shift)

    def plus(self, other: Shape, factor: mpq) -> Shape:
        jumps = dict(self.kinks)
        for knot, jump in other.kinks:
            jumps[knot] = jumps.get(knot, ZERO) + factor * jump
        kinks = tuple(sorted(kink for kink in jumps.items() if kink[1]))
        return Shape(
            self.slope + factor * other.slope, kinks, self.constant + factor * other.constant
        )

    def main_line(self, low: mpq, high: mpq) -> Shape:
        """The line of the longest piece in an interval."""
        pieces = self.pieces(low, high)
        start, _, slope = max(pieces, key=lambda p: p[1] - p[0], default=(low, high, ZERO))
        return Shape(slope, (), self.at(start) - slope * start)

    def corners(self, low: mpq | None, high: mpq | None) -> list[mpq]:
        """The finite ends of an interval, and the knots inside it."""
        inside = [
            k for k, _ in self.kinks if (low is None or k > low) and (high is None or k < high)
        ]
        return [u for u in (low, *inside, high) if u is not None]

    def least(self, low: mpq | None, high: mpq | None) -> mpq | None:
        """On an interval, where None stands for infinity."""
        if (low is None and self.slope > 0) or (high is None and self.slopes[-1] < 0):
            return None
        return min(self.along(self.corners(low, high)), default=self.constant)

    def image(self, low: mpq, high: mpq) -> tuple[mpq, mpq]:
        values = self.along(self.corners(low, high))
        return min(values), max(values)

    def pieces(self, low: mpq, high: mpq) -> Iterator[tuple[mpq, mpq, mpq]]:
        """Each piece of an interval: its ends and its slope."""
        points = self.corners(low, high)
        for (a, start), (b, end) in pairwise(zip(points, self.along(points), strict=True)):
            if a < b:
                yield a, b, (end - start) / (b - a)

    def preimages(self, value: mpq) -> list[mpq]:
        """Where a piece that is not flat takes this value, in order."""
        knots, found = self.knots, dict[mpq, None]()
        anchors = [*knots[:1], *knots] or [ZERO]
        lows, highs = [None, *knots], [*knots, None]
        for anchor, height, slope, low, high in zip(
            anchors, self.along(anchors), self.slopes, lows, highs, strict=True
        ):
            u = anchor + (value - height) / slope if slope else None
            if u is not None and (low is None or low <= u) and (high is None or u <= high):
                found[u] = None
        return list(found)

    def rectified(self) -> Shape:
        """relu of this function."""
        points = sorted({*self.knots, *self.preimages(ZERO)}) or [ZERO]
        points = [points[0] - 1, *points, points[-1] + 1]
        return through(points, [max(value, ZERO) for value in self.along(points)])


def through(points: list[mpq], values: list[mpq]) -> Shape:
    """The function that joins these points, and goes straight on beyond them."""
    slopes = [(d - c) / (b - a) for (a, c), (b, d) in pairwise(zip(points, values, strict=True))]
    jumps = zip(points[1:], pairwise(slopes), strict=False)
    kinks = tuple((knot, after - before) for knot, (before, after) in jumps if after != before)
    return Shape(slopes[0], kinks, values[0] - slopes[0] * points[0])
