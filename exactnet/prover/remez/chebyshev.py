"""The best polynomial for a target whose Chebyshev series converges quickly.

The series' head is in the class, so only its tail needs to be approximated. Nothing cancels in
that, and so the exchange runs in doubles, however small the error is. With x = cos(angle), a series
is a sum of cosines, and the interval's ends are peaks like any other. Where the class has every
other power, the series is in x^2.
"""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from operator import add, sub, truediv
from typing import Any, NamedTuple

from gmpy2 import get_context, mpq, mpz

from .exchange import Noise
from .linear import NOUGHT, Coefficients, Real, dot, log2, real
from .peaks import Quotient, alternating, height
from .reduction import Reduction

_FINE = mpq(1, 2**36)  # a tolerance past which the error's series needs more bits than a double's
_FINEST = mpq(1, 2**72)  # and one past which the peaks' angles would have to be
_WIDEST = 2**20  # the ratio of a target's values that doubles can meet, for a relative error
_FIRST_TAIL, _LONGEST_TAIL = 14, 200
_NOISY_BITS = 12
_MOST_STEPS = 12


class Turn(NamedTuple):
    """A peak of the error, which is a series over `scale`. Its height may be off by `doubt`."""

    angle: float
    error: float
    scale: float
    doubt: float


class Smooth(NamedTuple):
    """The polynomial's error seems to peak at the points, and to be `upper` at most.

    After `length` terms, the target's series has fallen by so many `bits`, to below the tolerance.
    """

    polynomial: Coefficients
    points: list[Real]
    upper: Real
    length: int
    bits: int


class Series(NamedTuple):
    """Its terms are integers, in this unit. The first `length` of them matter to the error."""

    terms: list[mpz]
    unit: Real
    length: int


class Scale(NamedTuple):
    """The size of this series, to this power."""

    series: Coefficients
    power: float


class _Chart(NamedTuple):
    """x^step is middle + half cos(angle), and x has this sign if the step is 2."""

    middle: Real
    half: Real
    step: int
    sign: int

    @staticmethod
    def of(low: mpq, high: mpq, step: int) -> "_Chart":
        a, b = sorted((NOUGHT + low**step, NOUGHT + high**step))
        return _Chart((a + b) / 2, (b - a) / 2, step, 1 if low + high > 0 else -1)

    def places(self, cosines: Sequence[Real]) -> list[Real]:
        middle, half, step, sign = self
        row = [middle + half * c for c in cosines]
        return row if step == 1 else [sign * abs(u) ** 0.5 for u in row]

    def in_powers(self, series: Coefficients) -> Coefficients:
        """By Clenshaw's recurrence, on polynomials."""
        slope, start = 2 / self.half, -2 * self.middle / self.half
        a: Coefficients = []
        b: Coefficients = []
        for k in reversed(range(len(series))):
            if not k:
                slope, start = slope / 2, start / 2
            rows = zip([*a, 0], [0, *a], [*b, 0, 0], strict=False)
            a, b = [start * u + slope * v - w for u, v, w in rows], a
            a[0] += series[k]
        return a if self.step == 1 else [*chain(*zip(a, repeat(NOUGHT)))][:-1]


def smooth_fit(problem: Reduction, tolerance: mpq) -> Smooth | None:
    """For an absolute or a relative error. None if the series or the exchange is too slow."""
    target, spans, powers = problem.target, problem.spans, problem.form.powers
    step, degree, vanishing = 1 + problem.form.has_gaps, len(powers) - 1, len(problem.factor) - 1
    is_regular = list(powers) == list(range(0, step * degree + 1, step))
    is_weighed = target.is_relative or (target.weight.is_constant and not any(problem.factor[:-1]))
    if tolerance < _FINEST or not (is_regular and is_weighed):
        return None
    chart = _Chart.of(spans[0].low, spans[-1].high, step)
    if (series := _series(problem, chart, degree, float(tolerance) / 32)) is None:
        return None
    terms, unit, length = series
    head, whole = terms[: degree + 1], max(map(abs, terms))
    top = max(map(abs, terms[degree + 1 :]))
    if top * tolerance < 2 ** (_NOISY_BITS + 6):
        raise Noise(Quotient(chart.in_powers([c * unit for c in head]), [1]))
    number: Any = int if tolerance > _FINE else real
    error = [number(c) / int(top) for c in (*[0] * len(head), *terms[len(head) : length])]
    scale, size = None, top * unit
    if target.is_relative:
        shares = [number(c) / int(whole) for c in terms]
        scale, weight = Scale(_trimmed(shares, float(tolerance) / 2**16), 1), 1 / (whole * unit)
    elif vanishing:  # the error is that of the rest, times a power of x
        reach = abs(chart.middle) + chart.half
        line = [c / reach if number is real else float(c / reach) for c in chart[:2]]
        scale = Scale(line, -vanishing / step)
        weight = abs(target.weight.constant) * reach**-scale.power
    else:
        weight = abs(target.weight.constant)
    try:
        turns = _exchange(error, scale, degree, float(tolerance))
    except (ArithmeticError, ValueError):  # it has left the range of doubles
        return None
    if not turns:
        return None
    for parity in (0, 1) if target.is_relative or not (scale and chart.middle) else ():
        # The mean of a symmetric error and its mirror image is no greater.
        if not any(terms[parity::2][0 if target.is_relative else len(head[parity::2]) :]):
            error[parity::2] = [0.0] * len(error[parity::2])
    polynomial = chart.in_powers([c * unit - size * e for c, e in zip(head, error, strict=False)])
    points = sorted(chart.places([math.cos(turn.angle) for turn in turns]))
    highest = max(map(height, turns))
    room = highest * float(tolerance) * min(turn.scale for turn in turns)
    bits = math.ceil(math.log2(int(whole // top)) - math.log2(room))
    return Smooth(polynomial, points, highest * size * weight, step * length, bits)


def _series(problem: Reduction, chart: _Chart, degree: int, accuracy: float) -> Series | None:
    """From ever more values, until the last terms are so small beside those past the degree."""
    target = problem.target
    count, values, one = degree + _FIRST_TAIL + degree % 2, list[Real](), real(2) ** target.bits
    while True:
        cosines = _cosines(count)
        new = problem.values(chart.places(cosines[1::2] if values else cosines))
        values = [*chain(*zip(values, new, strict=False)), values[-1]] if values else new
        low, high = min(values), max(values)
        largest = max(high, -low)
        least = max(low, -high) if target.is_relative else largest
        if least * _WIDEST <= largest or not real(sum(values)).is_finite():
            return None
        target.budget.spend(count * count * (256 + target.bits) // 4096)
        factor, noise = one / largest, target.bits + _NOISY_BITS + count.bit_length()
        terms = _transformed([mpz(v * factor) for v in values], [mpz(c * one) for c in cosines])
        terms = [c >> target.bits if c.bit_length() > noise else mpz(0) for c in terms]
        top, last = max(map(abs, terms[degree + 1 :])), max(map(abs, terms[-3:-1]))
        small = mpz(least / largest * accuracy * top)
        if last <= 2 * small:
            return Series(terms, 1 / (2 * count * factor), len(_trimmed(terms, small)))
        fallen, wanted = (log2(top) - log2(size) for size in (last, small))
        if (count - degree) * wanted >= _LONGEST_TAIL * fallen:
            return None
        count *= 2


def _cosines(count: int) -> list[Real]:
    """Of k pi / count, for k up to the count, which is even."""
    context: Any = get_context()
    twice = 2 * context.cos(context.const_pi() / count)
    row = [real(1), twice / 2]
    while 2 * len(row) < count:
        row.append(twice * row[-1] - row[-2])
    return [*row, real(0), *(-c for c in reversed(row))]


def _transformed(values: Sequence[Real], cosines: list[Real]) -> Coefficients:
    """The series that has these values at the n + 1 cosines, times 2 n."""
    n = len(values) - 1
    row = [values[0], *map(add, values[1:-1], values[1:-1]), values[-1]]
    left, right = row[: (n + 1) // 2], row[::-1]
    parts = [*map(add, left, right), *row[len(left) : -len(left)]], [*map(sub, left, right)]
    waves = (cosines + cosines[-2:0:-1]) * (n // 4 + 1)
    sums = [dot(parts[k % 2], waves[: k * n // 2 + 1 : k]) for k in range(1, n + 1)]
    return [sum(row) * cosines[0], *map(add, sums[:-1], sums), sums[-1]]


def _trimmed(series: Coefficients, small: Real) -> Coefficients:
    count = len(series)
    while count > 1 and abs(series[count - 1]) <= small:
        count -= 1
    return series[:count]


def _exchange(
    error: Coefficients, scale: Scale | None, degree: int, tolerance: float
) -> list[Turn]:
    """Change the series' head until the error is level. Gives its peaks, if that succeeds."""
    angles: list[float] = []  # of the last peaks, once they move little
    for _ in range(_MOST_STEPS):
        climbed = [_climbed(error, scale, angle) for angle in angles or _searched(error, scale)]
        if len(climbed) > 2 * degree + 6:  # the target wiggles, and the best may be degenerate
            break
        chosen, angles = alternating(climbed, degree + 2), []
        if len(chosen) == degree + 2:
            heights, doubt = list(map(height, chosen)), max(turn.doubt for turn in climbed)
            spread = max(heights) / min(heights) - 1
            if max(spread, doubt) < tolerance / 2:
                return climbed
            error[: degree + 1] = map(sub, error, _correction(chosen))
            angles = [turn.angle for turn in climbed] if spread < 1 and doubt < 0.1 else []
    return []


def _searched(error: Coefficients, scale: Scale | None) -> list[float]:
    """The angles on a grid at which the error is highest, or lowest."""
    largest = max(map(abs, error))
    count = 4 * len(_trimmed(error, largest / 8))
    cosines = [math.cos(math.pi * k / count) for k in range(count + 1)]
    row = _values(_trimmed(error, largest / 2**12), cosines)
    if scale:
        sizes = _values(scale.series, cosines)
        row = [value * abs(size) ** -scale.power for value, size in zip(row, sizes, strict=True)]
    sides = zip([row[1], *row], row, [*row[1:], row[-2]], strict=False)
    tops = (k for k, (a, b, c) in enumerate(sides) if (a <= b > c if b > 0 else a >= b < min(c, 0)))
    return [math.pi * k / count for k in tops]


def _values(series: Coefficients, places: list[float]) -> list[float]:
    found, (first, *rest) = [], map(float, series)
    rest.reverse()
    for x in places:
        twice, a, b = 2 * x, 0.0, 0.0
        for c in rest:
            a, b = c + twice * a - b, a
        found.append(first + x * a - b)
    return found


def _climbed(error: Coefficients, scale: Scale | None, angle: float) -> Turn:
    """A step of Newton's towards a peak."""
    value, slope, bend = _derivatives(error, angle)
    unit, rise, curve = value**0, 0.0, 0.0  # the scale, in the error's kind of number
    if scale:
        (size, rise, curve), power = _derivatives(scale.series, angle), scale.power
        unit, rise, curve = abs(size) ** power, rise / size, curve / size
        rise, curve = power * unit * rise, power * unit * (curve + (power - 1) * rise * rise)
    value /= unit
    slope = (slope - value * rise) / unit
    bend = (bend - value * curve - 2 * slope * rise) / unit
    if not (value * bend < 0 and slope * slope < -value * bend):
        return Turn(angle, value, unit, 1)
    step = -slope / bend
    gain, unit = slope * step / 2, unit + step * (rise + step * curve / 2)
    return Turn(math.acos(math.cos(angle + step)), value + gain, unit, (gain / value) ** 1.5)


def _derivatives(series: Coefficients, angle: float) -> tuple[float, float, float]:
    """The value, and two derivatives in the angle."""
    x, sine = math.cos(angle), math.sin(angle)
    twice, a, a1, b, b1, c, c1 = 2 * x, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for term in series[:0:-1]:  # Clenshaw's recurrence, and its derivatives in 2 x
        c, c1 = b + twice * c - c1, c
        b, b1 = a + twice * b - b1, b
        a, a1 = term + twice * a - a1, a
    slope, bend = a + 2 * (x * b - b1), 4 * b + 8 * (x * c - c1)
    return series[0] + x * a - a1, -sine * slope, sine * sine * bend - x * slope


def _correction(turns: list[Turn]) -> list[float]:
    """The series whose removal levels the error at the peaks, by the barycentric formula."""
    nodes, count = [2 * math.cos(turn.angle) for turn in turns], len(turns)
    weights = [1 / math.prod([u - v or 1.0 for v in nodes]) for u in nodes]
    sizes = [w * turn.scale for w, turn in zip(weights, turns, strict=True)]
    level = dot(sizes, [turn.error for turn in turns]) / sum(map(abs, sizes))
    gaps = [
        float((t.error - (level if s > 0 else -level)) * t.scale)
        for s, t in zip(sizes, turns, strict=True)
    ]
    cosines = [math.cos(math.pi * k / (count - 1)) for k in range(count)]
    known, values = dict(zip(nodes, gaps, strict=True)), []
    for x in cosines:
        if (x := 2 * x) in known:
            values.append(known[x])
        else:
            shares = list(map(truediv, weights, map(sub, repeat(x), nodes)))
            values.append(dot(shares, gaps) / sum(shares))
    return [c / (2 * count - 2) for c in _transformed(values, cosines)[:-1]]
