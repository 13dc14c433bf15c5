"""The best polynomial for a target whose Chebyshev series converges quickly.

The series' head is in the class, so only its tail needs to be approximated. Nothing cancels in
that, and so the exchange runs in doubles, however small the error is. With x = cos(angle), a series
is a sum of cosines, and the interval's ends are peaks like any other.
"""

import math
from collections.abc import Sequence
from itertools import repeat
from operator import add, sub, truediv
from typing import NamedTuple

from gmpy2 import get_context, mpq, mpz

from ...kernel.arithmetic.numbers import magnitude
from .exchange import Noise
from .linear import Coefficients, Real, dot, log2, real
from .peaks import Quotient, alternating, height
from .target import Span, Target

_FINEST = mpq(1, 2**36)  # tolerance that doubles can meet
_FIRST_TAIL, _LONGEST_TAIL = 14, 160
_NOISY_BITS = 12
_MOST_STEPS = 12


class Turn(NamedTuple):
    """A peak of the error, which is a series over `scale`."""

    angle: float
    error: float
    scale: float


class Decay(NamedTuple):
    """After `length` terms, a series has fallen by so many bits, to below the error's tolerance."""

    length: int
    bits: int


class Smooth(NamedTuple):
    """The polynomial's error seems to alternate at the points, and to be `upper` at most."""

    polynomial: Coefficients
    points: list[mpq]
    upper: Real
    decay: Decay


def smooth_fit(target: Target, span: Span, degree: int, tolerance: mpq) -> Smooth | None:
    """For an absolute or a relative error. None if the series or the exchange is too slow."""
    is_relative = not target.weight.is_constant
    if tolerance < _FINEST or (is_relative and not target.is_relative):
        return None
    if (found := _resolved(target, span, degree, float(tolerance) / 32)) is None:
        return None
    series, unit, count = found
    top, whole = max(map(abs, series[degree + 1 :])), max(map(abs, series))
    if top * tolerance < 2 ** (_NOISY_BITS + 6):
        raise Noise(Quotient(_in_powers([c * unit for c in series[: degree + 1]], span), [1]))
    tail = [0.0] * (degree + 1) + [int(c) / int(top) for c in series[degree + 1 : count]]
    scale = _trimmed([int(c) / int(whole) for c in series], 2**-40) if is_relative else []
    if (best := _exchanged(tail, scale, degree, float(tolerance))) is None:
        return None
    error, turns = best
    for parity in (0, 1):  # the mean of a symmetric error and its mirror image is no greater
        if not any(series[parity if is_relative else degree + 1 + (degree + 1 + parity) % 2 :: 2]):
            error[parity::2] = [0.0] * len(error[parity::2])
    size = real(top)
    head = [(c - size * e) * unit for c, e in zip(series[: degree + 1], error, strict=False)]
    level = size / whole if is_relative else size * unit * abs(target.weight.constant)
    bits = 2 * len(tail).bit_length() - magnitude(tolerance) // 2 + 4
    shares = (mpq(round(math.cos(t.angle / 2) ** 2 * 2**bits), 2**bits) for t in reversed(turns))
    points = [span.low + (span.high - span.low) * share for share in shares]
    upper = level * max(map(height, turns))
    lost = whole / size / min(abs(t.scale) for t in turns) / max(map(height, turns))
    decay = Decay(count, math.ceil(log2(lost / tolerance)))
    return Smooth(_in_powers(head, span), points, upper, decay)


def _resolved(
    target: Target, span: Span, degree: int, accuracy: float
) -> tuple[list[mpz], Real, int] | None:
    """The series in integers, their unit, and how many of its terms matter to the error."""
    middle, half = real((span.low + span.high) / 2), real((span.high - span.low) / 2)
    count, values = degree + _FIRST_TAIL + degree % 2, list[Real]()
    while True:
        cosines = _cosines(count)
        new = target.values([middle + half * c for c in (cosines[1::2] if values else cosines)])
        values = [
            *(v for pair in zip(values, new, strict=False) for v in pair),
            *values[-1:],
        ] or new
        largest, least = max(map(abs, values)), min(map(abs, values))
        if not largest or (target.is_relative and not (min(values) > 0 or max(values) < 0)):
            return None
        one = real(2) ** target.bits
        factor = one / largest
        series = _transformed([mpz(v * factor) for v in values], [mpz(c * one) for c in cosines])
        series = [c >> target.bits for c in series]
        series = [
            c if c.bit_length() > _NOISY_BITS + count.bit_length() else mpz(0) for c in series
        ]
        target.budget.spend(count * count * (256 + target.bits) // 4096)
        sizes = list(map(abs, series))
        top, last = max(sizes[degree + 1 :]), max(sizes[-3:-1])
        small = mpz(real(top) * accuracy * (least / largest if target.is_relative else 1))
        if last <= 2 * small:
            return series, 1 / (2 * count * factor), len(_trimmed(series, small))
        if count > degree + _LONGEST_TAIL or (count > 2 * (degree + 16) and last << 6 > top):
            return None
        count *= 2


def _cosines(count: int) -> list[Real]:
    """Of k pi / count, for k up to the count, which is even."""
    context = get_context()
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


def _exchanged(
    error: list[float], scale: list[float], degree: int, tolerance: float
) -> tuple[list[float], list[Turn]] | None:
    """A series with the same tail whose error is level, and the peaks at which it alternates."""
    angles: list[float] = []
    for _ in range(_MOST_STEPS):
        climbed = [_climbed(error, scale, angle) for angle in angles or _searched(error, scale)]
        turns = alternating((turn for turn, _ in climbed), degree + 2)
        doubt = max(doubt for _, doubt in climbed)
        if len(turns) < degree + 2:
            if not angles:
                return None
            angles = []
            continue
        heights = list(map(height, turns))
        spread = max(heights) / min(heights) - 1
        if max(spread, doubt) < tolerance / 2:
            return error, turns
        error[: degree + 1] = map(sub, error, _correction(turns))
        angles = [turn.angle for turn, _ in climbed] if spread < 1 and doubt < 0.1 else []
    return None


def _searched(error: list[float], scale: list[float]) -> list[float]:
    """The angles on a grid at which the error is highest, or lowest."""
    largest = max(map(abs, error))
    count = 4 * len(_trimmed(error, largest / 8))
    cosines = [math.cos(math.pi * k / count) for k in range(count + 1)]
    row = _values(_trimmed(error, largest / 2**12), cosines)
    if scale:
        row = list(map(truediv, row, _values(scale, cosines)))
    sides = zip([row[1], *row], row, [*row[1:], row[-2]], strict=False)
    tops = (k for k, (a, b, c) in enumerate(sides) if (a <= b > c if b > 0 else a >= b < c))
    return [math.pi * k / count for k in tops]


def _values(series: list[float], places: list[float]) -> list[float]:
    found, rest = [], series[:0:-1]
    for x in places:
        twice, a, b = 2 * x, 0.0, 0.0
        for c in rest:
            a, b = c + twice * a - b, a
        found.append(series[0] + x * a - b)
    return found


def _climbed(error: list[float], scale: list[float], angle: float) -> tuple[Turn, float]:
    """A step of Newton's towards a peak, and about how far off its height may be, relatively."""
    value, slope, bend = _derivatives(error, angle)
    unit, rise, curve = _derivatives(scale, angle) if scale else (1.0, 0.0, 0.0)
    value /= unit
    slope = (slope - value * rise) / unit
    bend = (bend - value * curve - 2 * slope * rise) / unit
    if not (value * bend < 0 and slope * slope < -value * bend):
        return Turn(angle, value, unit), 1
    step = -slope / bend
    gain, unit = slope * step / 2, unit + step * (rise + step * curve / 2)
    return Turn(math.acos(math.cos(angle + step)), value + gain, unit), (gain / value) ** 1.5


def _derivatives(series: list[float], angle: float) -> tuple[float, float, float]:
    """The value, and two derivatives in the angle."""
    z = complex(math.cos(angle), math.sin(angle))
    a = b = c = 0j
    for term in reversed(series):
        c = c * z + b
        b = b * z + a
        a = a * z + term
    b *= z
    return a.real, -b.imag, -(b + 2 * c * z * z).real


def _correction(turns: list[Turn]) -> list[float]:
    """The series whose removal levels the error at the peaks, by the barycentric formula."""
    nodes, count = [2 * math.cos(turn.angle) for turn in turns], len(turns)
    weights = [1 / math.prod([u - v or 1.0 for v in nodes]) for u in nodes]
    sizes = [w * turn.scale for w, turn in zip(weights, turns, strict=True)]
    level = dot(sizes, [turn.error for turn in turns]) / sum(map(abs, sizes))
    gaps = [
        (t.error - (level if s > 0 else -level)) * t.scale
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


def _in_powers(series: Coefficients, span: Span) -> Coefficients:
    """By Clenshaw's recurrence, on polynomials in x."""
    length = span.high - span.low
    slope, start = real(4 / length), real(-2 * (span.low + span.high) / length)
    a: Coefficients = []
    b: Coefficients = []
    for k in reversed(range(len(series))):
        if not k:
            slope, start = slope / 2, start / 2
        a, b = (
            [
                start * u + slope * v - w
                for u, v, w in zip([*a, 0], [0, *a], [*b, 0, 0], strict=False)
            ],
            a,
        )
        a[0] += series[k]
    return a
