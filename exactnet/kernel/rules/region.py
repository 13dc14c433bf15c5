"""Convex sets of inputs, and the exact range of an affine form on one. Open faces are tracked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import and_
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits
from ..arithmetic.numbers import ceiling, floor
from ..arithmetic.polynomial import Poly
from ..errors import require
from ..facts import Domain, Range
from ..work import cost, spend


class Corner(NamedTuple):
    point: tuple[mpq, ...]
    faces: int  # bit f is set if the point lies on face f


def is_affine(poly: Poly) -> bool:
    """Whether `poly` is affine in the variables, and reads no atom."""
    return all(not m or (len(m) == 1 and m[0][1] == 1 and m[0][0] < 0) for m in poly.coefficients)


def slopes(form: Poly) -> list[tuple[int, mpq]]:
    """(variable index, coefficient) for an affine form."""
    return [(-1 - m[0][0], c) for m, c in form.coefficients.items() if m]


@dataclass(frozen=True)
class Box:
    """A nonempty box. The ends of an integer variable's range are integers."""

    ranges: tuple[Range, ...]

    @staticmethod
    def of(domain: Domain) -> Box:
        spend(sum(cost(values.low) + cost(values.high) for values in domain))
        ranges = tuple(map(_tightened, domain))
        require(not any(values.is_empty for values in ranges), "the domain is empty")
        return Box(ranges)

    def bounds(self, form: Poly) -> Range:
        low = high = form.constant
        low_open = high_open = False
        for index, slope in slopes(form):
            a, b, a_open, b_open, _ = self.ranges[index]
            spend(cost(slope) + cost(a) + cost(b))
            if slope < 0:
                a, b, a_open, b_open = b, a, b_open, a_open
            low, high = low + slope * a, high + slope * b
            low_open, high_open = low_open or a_open, high_open or b_open
        return Range(low, high, low_open, high_open)

    def where(self, form: Poly, *, strict: bool) -> Region | None:
        """The part where form >= 0, or > 0 if strict. None if there is no such point."""
        if len(slopes(form)) != 1:
            return Polytope.of(self).where(form, strict=strict)
        ((index, slope),) = slopes(form)
        edge, values = -form.constant / slope, self.ranges[index]
        if slope > 0 and (edge, strict) > (values.low, values.low_open):
            values = values._replace(low=edge, low_open=strict)
        if slope < 0 and (-edge, strict) > (-values.high, values.high_open):
            values = values._replace(high=edge, high_open=strict)
        values = _tightened(values)
        spend(len(self.ranges) // 16)
        if values.is_empty:
            return None
        return Box((*self.ranges[:index], values, *self.ranges[index + 1 :]))


@dataclass(frozen=True)
class Polytope:
    """The convex hull of `corners`, without the faces marked open.

    `ranges` is a box around it. Integer variables are relaxed, which only enlarges the set.
    """

    ranges: tuple[Range, ...]
    corners: tuple[Corner, ...]
    face_count: int
    open_faces: int

    @staticmethod
    def of(box: Box) -> Polytope:
        dimension = len(box.ranges)
        require(dimension <= limits.POLYTOPE_DIMENSION, "too many variables for a slanted cut")
        spend(sum(cost(values.low) + cost(values.high) for values in box.ranges) << dimension)
        ends, open_faces = [], 0
        for index, values in enumerate(box.ranges):
            low, high = 1 << 2 * index, 2 << 2 * index
            flat = values.low == values.high
            ends.append(
                [(values.low, low | high)] if flat else [(values.low, low), (values.high, high)]
            )
            open_faces |= low * values.low_open | high * values.high_open
        corners = tuple(
            Corner(tuple(x for x, _ in choice), sum(face for _, face in choice))
            for choice in product(*ends)
        )
        return Polytope(box.ranges, corners, 2 * dimension, open_faces)

    def bounds(self, form: Poly) -> Range:
        values = self._at_corners(form)
        low, high = min(values), max(values)
        return Range(low, high, self._is_open(values, low), self._is_open(values, high))

    def where(self, form: Poly, *, strict: bool) -> Region | None:
        face = 1 << self.face_count
        pairs = list(zip(self.corners, self._at_corners(form), strict=True))
        corners = [Corner(c.point, c.faces | face * (v == 0)) for c, v in pairs if v >= 0]
        inside, outside = [p for p in pairs if p[1] > 0], [p for p in pairs if p[1] < 0]
        spend(len(inside) * len(outside) // 4)
        for (a, above), (b, below) in product(inside, outside):
            # The two ends of an edge share at least dimension - 1 faces, so no edge is missed.
            if (a.faces & b.faces).bit_count() >= len(self.ranges) - 1:
                spend(4 * len(self.ranges) * (cost(above) + cost(below)))
                t = above / (above - below)
                point = tuple(x + t * (y - x) for x, y in zip(a.point, b.point, strict=True))
                corners.append(Corner(point, a.faces & b.faces | face))
        open_faces = self.open_faces | face * strict
        if not corners or reduce(and_, (corner.faces for corner in corners)) & open_faces:
            return None
        require(len(corners) <= limits.CORNERS, f"a cell has over {limits.CORNERS} corners")
        columns = zip(*(corner.point for corner in corners), strict=True)
        ranges = tuple(
            Range(min(column), max(column), integer=values.integer)
            for column, values in zip(columns, self.ranges, strict=True)
        )
        return Polytope(ranges, tuple(corners), self.face_count + 1, open_faces)

    def _at_corners(self, form: Poly) -> list[mpq]:
        values = [form.constant] * len(self.corners)
        for index, slope in slopes(form):
            low, high = self.ranges[index][:2]
            spend(len(values) * (form.cost + cost(low) + cost(high)) // 4)
            values = [v + slope * c.point[index] for v, c in zip(values, self.corners, strict=True)]
        return values

    def _is_open(self, values: list[mpq], extreme: mpq) -> bool:
        """An extreme is missed if every corner that attains it lies on one open face."""
        attaining = (c.faces for c, v in zip(self.corners, values, strict=True) if v == extreme)
        return bool(self.open_faces and reduce(and_, attaining) & self.open_faces)


Region = Box | Polytope


def _tightened(values: Range) -> Range:
    if not values.integer:
        return values
    low = floor(values.low) + 1 if values.low_open else ceiling(values.low)
    high = ceiling(values.high) - 1 if values.high_open else floor(values.high)
    return Range(mpq(low), mpq(high), integer=True)
