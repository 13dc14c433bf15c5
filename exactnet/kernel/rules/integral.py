"""Enclosing the integral of |term| over an interval."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import sub

from gmpy2 import mpq, mpz

from ..arithmetic.bernstein import Band, Row, bernstein, dense, halves, near_root, value_at
from ..arithmetic.interval import Interval
from ..arithmetic.numbers import ONE, ZERO
from ..arithmetic.polynomial import Poly
from ..errors import require
from ..facts import Range
from ..terms import Terms
from .enclosure import Encloser
from .model import Frame
from .pieces import pieces
from .region import Box
from .sign import as_quotient
from .table import Table

_EXPANDED_DEGREE = 64


def absolute_integral(
    terms: Terms,
    poly: Poly,
    values: Range,
    points: Sequence[mpq],
    order: int,
    precision: int,
    *,
    signed: bool = False,
) -> Interval:
    """Cuts are made at every bend and at `points`. Any points are sound; good ones sharpen.

    With `signed`, it is the integral of the term itself.
    """
    require(all(a < b for a, b in pairwise(points)), "the cut points must increase")
    total = Interval.of(0)
    for low, high, piece in smooth_parts(terms, poly, values):
        inner = points[bisect_right(points, low) : bisect_left(points, high)]
        for a, b in pairwise([low, *inner, high]):
            total += part_integral(terms, piece, a, b, order, precision, signed=signed)
            total = total.rounded(precision) if total.width else total
    return total


def modelled_integral(
    table: Table, poly: Poly, frames: Sequence[Frame], bits: int
) -> tuple[Interval, mpq]:
    """The same, and a bound on |poly|, from models that a lemma may share.

    Each piece of each frame has its own. A change of sign is narrowed down until it costs about
    2^-bits of that piece's integral.
    """
    total, height, ends = Interval.of(0), ZERO, [frame.high for frame in frames]
    for (start, end, *_), piece in pieces(table.terms, poly, Range(frames[0].low, ends[-1])):
        for frame in frames[bisect_right(ends, start) : bisect_left(ends, end) + 1]:
            low, high = max(frame.low, start), min(frame.high, end)
            if low < high:
                modeller = table.modeller(0, Frame(low, high, *frame[2:]))
                band = modeller.band(modeller.plain(piece).ball)
                total = (total + mean_size(band, bits) * (high - low)).rounded(frame.precision)
                height = max(height, abs(band.values).high)
    return total, height


def mean_size(band: Band, bits: int) -> Interval:
    """The mean of |function|, by the bounds of `part_integral` on halves, and halves of those."""
    count, rows, low, high = len(band.row), [band.row], mpz(0), mpz(0)
    for level in range(bits + 1):
        sums = [(abs(sum(row, mpz(0))), sum(map(abs, row), mpz(0))) for row in rows]
        gap = (sum((signed for signed, _ in sums), low) >> bits) + (band.radius << count * level)
        mixed = []
        for row, (signed, unsigned) in zip(rows, sums, strict=True):
            if unsigned - signed > gap and (sharper := _across_root(row)):
                signed, unsigned = max(signed, sharper[0]), min(unsigned, sharper[1])
            if unsigned - signed > gap and level < bits:
                mixed.append(row)
            else:
                low, high = low + signed, high + unsigned
        if not mixed:
            break
        rows = [half for row in mixed for half in halves(row)]
        low, high = low << count, high << count
    mean = Interval(mpq(low), mpq(high)) * mpq(1, count << count * level)
    return Interval(max(mean.low - band.radius, ZERO), mean.high + band.radius) * band.unit


def _across_root(row: Row) -> tuple[mpz, mpz] | None:
    """Bounds on len(row) times the mean of |p|, if p is monotone with a fairly even slope.

    Taking p to change sign at any t loses at most p(t)^2 / min |p'|.
    """
    steps, count = list(map(sub, row[1:], row)), len(row)
    gentlest, steepest = sorted((min(steps), max(steps)), key=abs)
    if gentlest * steepest <= 0 or abs(steepest) > 2 * abs(gentlest):
        return None
    (place, value), primitive = near_root(row), [mpz(0), *accumulate(row)]
    size = abs(primitive[-1] - 2 * value_at(primitive, place))
    return size - 2, size + 3 + count * (abs(value) + 1) ** 2 // ((count - 1) * abs(gentlest))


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
    terms: Terms,
    piece: Poly,
    low: mpq,
    high: mpq,
    order: int,
    precision: int,
    *,
    signed: bool = False,
) -> Interval:
    """The mean of |p| lies between |mean of p| and the mean of |Bernstein coefficient|."""
    if all(name < 0 for name in piece.unknowns()):
        (row, scale), radius = bernstein(dense(piece), low, high), ZERO
    else:
        encloser = Encloser(terms, Box.of([Range(low, high)]), [piece], order, precision)
        coefficients, radius = encloser.as_polynomial(encloser.enclose(piece).model)
        row, scale = bernstein(coefficients, -ONE, ONE)
    # Every Bernstein basis polynomial has the same integral.
    mean = mpq(sum(row), scale * len(row))
    if signed:
        return Interval(mean - radius, mean + radius) * (high - low)
    unsigned = mpq(sum(map(abs, row)), scale * len(row))
    return Interval(max(abs(mean) - radius, ZERO), unsigned + radius) * (high - low)
