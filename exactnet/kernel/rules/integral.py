"""Enclosing the integral of |term| over an interval."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gmpy2 import mpq

from ..arithmetic.bernstein import bernstein, dense
from ..arithmetic.interval import Interval
from ..arithmetic.numbers import ONE, ZERO
from ..arithmetic.polynomial import Poly
from ..errors import require
from ..facts import Range
from ..terms import Terms
from .cell import pieces
from .enclosure import Encloser
from .region import Box
from .sign import as_quotient

_EXPANDED_DEGREE = 64


def absolute_integral(
    terms: Terms, poly: Poly, values: Range, points: Sequence[mpq], order: int, precision: int
) -> Interval:
    """Cuts are made at every bend and at `points`. Any points are sound; good ones sharpen."""
    require(all(a < b for a, b in pairwise(points)), "the cut points must increase")
    total = Interval.of(0)
    for low, high, piece in smooth_parts(terms, poly, values):
        inner = points[bisect_right(points, low) : bisect_left(points, high)]
        for a, b in pairwise([low, *inner, high]):
            total += part_integral(terms, piece, a, b, order, precision)
            total = total.rounded(precision) if total.width else total
    return total


def smooth_parts(terms: Terms, poly: Poly, values: Range) -> Iterator[tuple[mpq, mpq, Poly]]:
    """The pieces that have a length. A small polynomial one is expanded, to integrate exactly."""
    for (low, high, *_), piece in pieces(terms, poly, values):
        if low < high:
            atoms = [terms.atoms[name] for name in terms.reachable([piece])[1]]
            degree = piece.degree
            for atom in atoms:
                degree *= max(len(atom.parameter) - 1, 2)
            if degree <= _EXPANDED_DEGREE and {a.gate for a in atoms} <= {"product", "polynomial"}:
                piece = as_quotient(terms, piece)[0].numerator
            yield low, high, piece


def part_integral(
    terms: Terms, piece: Poly, low: mpq, high: mpq, order: int, precision: int
) -> Interval:
    """The mean of |p| lies between |mean of p| and the mean of |Bernstein coefficient|."""
    if all(name < 0 for name in piece.unknowns()):
        (row, scale), radius = bernstein(dense(piece), low, high), ZERO
    else:
        encloser = Encloser(terms, Box.of([Range(low, high)]), [piece], order, precision)
        coefficients, radius = encloser.as_polynomial(encloser.enclose(piece).model)
        row, scale = bernstein(coefficients, -ONE, ONE)
    # Every Bernstein basis polynomial has the same integral.
    signed = abs(mpq(sum(row), scale * len(row)))
    unsigned = mpq(sum(map(abs, row)), scale * len(row))
    return Interval(max(signed - radius, ZERO), unsigned + radius) * (high - low)
