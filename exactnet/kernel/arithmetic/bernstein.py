"""Bernstein coefficients. On an interval, a polynomial is a weighted mean of them.

The weights are positive inside the interval, and at its two ends the polynomial equals the first
and the last coefficient.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from math import prod
from operator import lshift, lt, mul, sub
from typing import NamedTuple

from gmpy2 import comb, divexact, lcm, mpq, mpz

from .. import limits
from ..errors import require
from ..facts import Range
from ..work import cost, integer_cost, spend, spend_apart
from .interval import Interval
from .lanes import from_lanes, lane_width
from .numbers import ZERO, longest
from .polynomial import Monomial, Poly

Row = list[mpz]
PLACE_BITS = 32


class Band(NamedTuple):
    """A function is `unit` times something within `radius` of the row's polynomial."""

    row: Row
    radius: mpz
    unit: mpq

    @property
    def values(self) -> Interval:
        low, high = min(self.row) - self.radius, max(self.row) + self.radius
        return Interval(low * self.unit, high * self.unit)

    def lower(self, sign: int = 1) -> Row:
        """The row of a polynomial below the function, or below its negative."""
        return [sign * c - self.radius for c in self.row]


def dense(poly: Poly) -> list[mpq]:
    """The coefficients of a polynomial in at most one unknown, lowest first."""
    require(len(poly.unknowns()) <= 1, "expected a polynomial in one variable")
    require(poly.degree <= limits.DENSE_DEGREE, f"a degree passes {limits.DENSE_DEGREE}")
    coefficients = [ZERO] * (poly.degree + 1)
    for monomial, c in poly.coefficients.items():
        coefficients[monomial[0][1] if monomial else 0] = c
    return coefficients


def sparse(coefficients: Sequence[mpq]) -> Poly:
    """The polynomial in variable 0 with these coefficients."""
    return Poly({((-1, k),) if k else (): c for k, c in enumerate(coefficients)})


def shifted(coefficients: Sequence[mpq], centre: mpq, step: mpq) -> tuple[Row, mpz]:
    """The coefficients of p(centre + step * t), as integers over a positive scale."""
    n = len(coefficients) - 1
    scale, unit = mpz(1), lcm(centre.denominator, step.denominator)
    for c in filter(None, coefficients):
        spend(cost(c) + (scale.bit_length() >> 10))
        scale = lcm(scale, c.denominator)
    a, b = (centre * unit).numerator, (step * unit).numerator
    bits = longest(coefficients) + scale.bit_length()
    bits += n * max(a.bit_length(), b.bit_length(), unit.bit_length())
    require(n * n * bits <= limits.ROW_WORK, "a polynomial is too large to expand on an interval")
    spend_apart(integer_cost(n * n // 2 if a else 0, bits, a.bit_length()))
    spend_apart(integer_cost(2 * n, bits, bits))
    row, power = Row(), mpz(1)
    for c in reversed(coefficients):
        row.append(c.numerator * (scale // c.denominator) * power)
        power *= unit
    if not a:
        return list(map(mul, reversed(row), _powers(b, n))), scale * unit**n
    # p(a + b t) is q(1 + b t / a) for q(y) = p(a y), and shifting by 1 takes only additions.
    powers = _powers(a, n)
    row = list(map(mul, row, reversed(powers)))
    for end in range(n + 1, 1, -1):
        row[:end] = accumulate(row[:end])
    return list(map(mul, map(divexact, reversed(row), powers), _powers(b, n))), scale * unit**n


def _powers(base: mpz, most: int) -> Row:
    return list(accumulate(repeat(base, most), mul, initial=mpz(1)))


def bernstein(coefficients: Sequence[mpq], low: mpq, high: mpq) -> tuple[Row, mpz]:
    """The Bernstein coefficients on [low, high], as integers over a positive scale."""
    row, scale = shifted(coefficients, low, high - low)
    row, common = on_unit_interval(row)
    return row, scale * common


def on_unit_interval(coefficients: Row, *, centred: bool = False) -> tuple[Row, mpz]:
    """The same on [0, 1], or else on [-1, 1], for integer coefficients.

    With t = y / (y + 1), or (y - 1) / (y + 1), they are the coefficients of (y + 1)^n p(t) over
    binomials. Horner's rule works that out at y = 2^width.
    """
    _spend_on_triangle(coefficients)
    count, total, power = len(coefficients), mpz(0), mpz(1)
    width = lane_width(sum(map(abs, coefficients), total).bit_length() + count)
    for c in reversed(coefficients):
        total = ((total << width) - total if centred else total << width) + c * power
        power += power << width
    weights, common = _weights(count - 1)
    return list(map(mul, from_lanes(total, width, count), weights)), common


@lru_cache(maxsize=64)
def _binomials(degree: int) -> Row:
    return [comb(degree, i) for i in range(degree + 1)]


@lru_cache(maxsize=64)
def _weights(degree: int) -> tuple[Row, mpz]:
    """The binomial coefficients' inverses, over a common denominator."""
    binomials = _binomials(degree)
    common = lcm(*binomials)
    return [common // binomial for binomial in binomials], common


def halves(row: Row) -> tuple[Row, Row]:
    """De Casteljau's rule: the rows of the two half intervals, each times 2^degree."""
    _spend_on_triangle(row)
    (left, right), shifts = triangle_sides(row), range(len(row) - 1, -1, -1)
    return [*map(lshift, left, shifts)], [*map(lshift, right, shifts)][::-1]


def triangle_sides(row: Row) -> tuple[Row, Row]:
    """The halves' rows, from the ends to the middle, with the k-th entry of each times 2^k."""
    left, edge = Row(), Row()
    for c in row:
        edge.insert(0, c)
        edge = [*accumulate(edge)]
        left.append(edge[-1])
    return left, edge


def value_at(row: Row, place: mpz) -> mpz:
    """The row's polynomial at place / 2^PLACE_BITS, rounded down."""
    total, power, rest, n = mpz(0), mpz(1), (1 << PLACE_BITS) - place, len(row) - 1
    spend_apart(integer_cost(4 * n, row[0].bit_length() + row[-1].bit_length(), n * PLACE_BITS))
    for c in map(mul, row, _binomials(n)):
        total = total * rest + c * power
        power *= place
    return total >> n * PLACE_BITS


def near_root(row: Row) -> tuple[mpz, mpz]:
    """A place from a few steps of the secant method, and the value there. Nothing rests on it."""
    end = mpz(1) << PLACE_BITS
    (a, before), (b, value) = (mpz(0), row[0]), (end, row[-1])
    for _ in range(3):
        if value != before:
            a, b = b, min(max(b - value * (b - a) // (value - before), mpz(0)), end)
            before, value = value, value_at(row, b)
    return b, value


def _spend_on_triangle(row: Row) -> None:
    bits = max(max(row), -min(row)).bit_length() + len(row)
    require(len(row) ** 2 * bits <= 2 * limits.ROW_WORK, "a polynomial is too large to bisect")
    spend_apart(integer_cost(len(row) * (len(row) + 16) // 2, bits))


def passes(row: Row, strict: bool, low_open: bool, high_open: bool) -> bool:
    """Whether the row shows that its polynomial is >= 0, or > 0 if strict."""
    if min(row) < 0:
        return False
    return not strict or (max(row) > 0 and (low_open or row[0] > 0) and (high_open or row[-1] > 0))


def check_tree(coefficients: Sequence[mpq], values: Range, tree: str, *, strict: bool) -> None:
    """Show the sign on `values`. In preorder, "1" halves an interval and "0" must pass."""
    row, _ = bernstein(coefficients, values.low, values.high)
    check_row(row, tree, strict, values.low_open, values.high_open)


def check_row(
    row: Row, tree: str, strict: bool, low_open: bool = False, high_open: bool = False
) -> None:
    """An empty tree leaves the halving to `doubtful_place`."""
    if not tree:
        require(doubtful_place(row, strict) is None, "halving does not show the sign")
        return
    stack = [(row, low_open, high_open, 0)]
    for mark in tree:
        require(stack, "the bisection tree is too long")
        row, low_open, high_open, depth = stack.pop()
        if mark == "1":
            require(depth < limits.BISECTIONS, "the bisection tree is too deep")
            left, right = halves(row)
            stack += [(right, False, high_open, depth + 1), (left, low_open, False, depth + 1)]
        else:
            require(mark == "0", "a bisection tree is a string of 0 and 1")
            require(passes(row, strict, low_open, high_open), "a leaf does not show the sign")
    require(not stack, "the bisection tree is cut short")


def doubtful_place(row: Row, strict: bool, deepest: int = limits.HALVINGS) -> mpq | None:
    """None if halving shows the sign on [0, 1]. Otherwise, a place near which it is not seen."""
    stack = [(row, 0, 0)]
    while stack:
        row, start, depth = stack.pop()
        if passes(row, strict, False, False):
            continue
        for end, value in ((start, row[0]), (start + 1, row[-1])):
            if value < 0 or (strict and value == 0) or depth == deepest:
                return mpq(end, 1 << depth)
        level = level_place(row)
        if level is None or value_at(row, level[0]) <= level[1]:
            left, right = halves(row)
            stack += [(right, 2 * start + 1, depth + 1), (left, 2 * start, depth + 1)]
    return None


def level_place(row: Row) -> tuple[mpz, mpz] | None:
    """For a convex row: a place t near its minimum, and by how much p(t) may be above that.

    If p'' >= m > 0, then p >= p(t) - p'(t)^2 / 2m, whatever t is. The differences are the rows of
    p' / n and of p'' / n(n - 1), and n / 2(n - 1) is at most 1.
    """
    if len(row) < 3 or not (row[0] > row[1] and row[-1] > row[-2]):
        return None
    bends = _differences(slopes := _differences(row))
    if (least := min(bends)) <= 0:
        return None
    # The slopes' own polygon gives a first place, and a rate for a step of Newton's from it.
    k, end = bisect_right(slopes, 0) - 1, mpz(1) << PLACE_BITS
    rate = bends[k] * len(bends)
    place = (k * bends[k] - slopes[k]) * end // rate
    place = min(max(place - value_at(slopes, place) * end // rate, mpz(0)), end)
    return place, (abs(value_at(slopes, place)) + 1) ** 2 // least + 1


def has_high_valleys(row: Row, places: Sequence[int]) -> bool:
    """Whether the polynomial is > 0 at its ends and at all its local minima, sought at the places.

    p' goes from - to + no more often than its row does, so that many minima are all there are.
    The differences are the rows of p' / n, of p'' / n(n - 1), and of p''' / n(n - 1)(n - 2).
    """
    if len(row) < 4 or min(row[0], row[-1]) <= 0:
        return False
    n, slopes, end = len(row) - 1, _differences(row), mpz(0)
    bends, rises = _differences(slopes), [slope > 0 for slope in slopes if slope]
    missing, twist = sum(map(lt, rises, rises[1:])), (n - 2) * max(map(abs, _differences(bends)))
    for place in map(mpz, places):
        slope, bend = abs(value_at(slopes, place)) + 1, value_at(bends, place)
        if bend <= 0:
            continue
        # If p'' keeps half its size within reach, p' passes 0 there, and p is above its tangent.
        reach = (2 * slope << PLACE_BITS) // ((n - 1) * bend) + 1
        is_apart = end <= place - reach and place + reach <= 1 << PLACE_BITS
        is_convex = 2 * twist * reach <= bend << PLACE_BITS
        if is_apart and is_convex and value_at(row, place) << PLACE_BITS > n * slope * reach:
            missing, end = missing - 1, place + reach
    return missing == 0


def _differences(row: Row) -> Row:
    return [*map(sub, row[1:], row)]


def value_range(coefficients: Sequence[mpq], z: Interval, depth: int) -> Interval:
    """An enclosure of the polynomial on z, whose excess falls about fourfold with each level."""
    row, scale = bernstein(coefficients, z.low, z.high)
    rows, low, high = [row], min(row[0], row[-1]), max(row[0], row[-1])
    degree = len(row) - 1
    for _ in range(depth):
        rows = [row for row in rows if min(row) < low or max(row) > high]
        if not rows:
            break
        rows = [half for row in rows for half in halves(row)]
        low = min(low << degree, *(row[0] for row in rows))
        high = max(high << degree, *(row[0] for row in rows))
        scale <<= degree
    low, high = min([low, *map(min, rows)]), max([high, *map(max, rows)])
    return Interval(mpq(low, scale), mpq(high, scale))


def least_on_box(poly: Poly, ranges: Sequence[Range]) -> mpq:
    """A lower bound in several variables: the least tensor-product Bernstein coefficient."""
    degrees = dict.fromkeys(sorted(poly.unknowns()), 0)
    for monomial in poly.coefficients:
        for name, exponent in monomial:
            degrees[name] = max(degrees[name], exponent)
    count = prod(degree + 1 for degree in degrees.values())
    require(count <= limits.BERNSTEIN_COEFFICIENTS, "too many Bernstein coefficients")
    spend(count * len(degrees))
    # A key is the Bernstein indices of the variables done, and the monomial in the others.
    table = {(tuple[int, ...](), monomial): c for monomial, c in poly.coefficients.items()}
    for name, degree in degrees.items():
        lines: dict[tuple[tuple[int, ...], Monomial], list[mpq]] = {}
        for (done, monomial), c in table.items():
            exponent = monomial[0][1] if monomial and monomial[0][0] == name else 0
            key = (done, monomial[1:] if exponent else monomial)
            lines.setdefault(key, [ZERO] * (degree + 1))[exponent] = c
        table = {}
        for (done, rest), line in lines.items():
            row, scale = bernstein(line, ranges[-1 - name].low, ranges[-1 - name].high)
            table.update({((*done, i), rest): mpq(c, scale) for i, c in enumerate(row)})
    return min(table.values(), default=ZERO)
