"""The best polynomial or quotient of a form, in exact numbers, and the points that show it."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from operator import add, mul
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, magnitude, two_to
from ..points.rationals import is_short, simplest_between
from ..tactic import Exhausted
from .chebyshev import smooth_fit
from .correction import corrections
from .exchange import Exchange, Noise, report
from .jumps import highest_jump
from .levelled import Form
from .linear import NOUGHT, Coefficients, Real, exact, horner, log2, plus, real, times, trimmed
from .peaks import Grid, Peak, Quotient, alternating, height
from .reduction import Reduction
from .target import Span, Target

_CHANCE = mpq(1, 2**12)  # that a coefficient lies so near a simple fraction by accident
_MOST_BITS = 2**12  # of the target's values. An error that is smaller still is taken for 0.


class Outline(NamedTuple):
    """The peaks at which the approximant is below the target, and those at which it is above.

    After `length` terms, the target's series has fallen by `bits`, to below the tolerance.
    """

    below: list[mpq]
    above: list[mpq]
    length: int
    bits: int


class Fit(NamedTuple):
    """The approximant's error seems to be `upper`, at `worst`. Among the `points`, that of one of
    the `pivots` seems to alternate often enough, by `lower`."""

    approximant: Quotient
    upper: mpq
    worst: mpq
    lower: mpq
    pivots: Sequence[Quotient]
    points: Sequence[mpq]
    outline: Outline | None = None  # if it came from the target's series


def floating(bits: int) -> gmpy2.context:
    return gmpy2.context(precision=bits)


def fit(
    target: Target,
    form: Form,
    tolerance: mpq,
    spans: Sequence[Span] = (),
    *,
    is_quiet: bool = False,
) -> Fit:
    """On all the target's spans, or on these."""
    spans = spans or target.spans
    target.bits = max(target.bits, 64 * ((56 + 4 * form.size - magnitude(tolerance)) // 64 + 1))
    reach = max(abs(spans[0].low), abs(spans[-1].high))
    shift = max(magnitude(reach) - magnitude(spans[-1].high - spans[0].low) + 1, 0)
    while True:
        with floating(target.bits):
            reduction = Reduction.of(target, spans, form)
        try:
            with floating(target.bits + form.size * shift):
                found = _by_series(reduction, form, tolerance)
            if found and not is_quiet:
                report(found.lower, found.upper)
            if found:
                return found
            with floating(target.bits):
                reduction = reduction.symmetric()
            with floating(target.bits + reduction.form.size * shift + 16 * reduction.form.poles):
                return _exchanged(reduction, form, tolerance, is_quiet)
        except Noise as noise:
            if 2 * target.bits > _MOST_BITS:
                own = Quotient(*map(_recognised, _normalised(reduction.restored(noise.quotient))))
                return Fit(own, ZERO, spans[0].low, ZERO, (), ())
        target.bits *= 2


def _by_series(reduction: Reduction, whole: Form, tolerance: mpq) -> Fit | None:
    """The quick way to a polynomial, if the target's own values bear it out."""
    target, spans, form = reduction.target, reduction.spans, reduction.form
    low, high = spans[0].low, spans[-1].high
    is_joined = all(0 < b.low - a.high <= 2 * target.wide_margin for a, b in pairwise(spans))
    is_plain = not (form.poles or spans[0].far or spans[-1].far or target.hints or target.jumps)
    if not (is_plain and is_joined and form.powers and low < high):
        return None
    if (found := smooth_fit(reduction, tolerance)) is None:
        return None
    near = two_to(magnitude((high - low) * tolerance / (8 * found.length) ** 2))
    quotient, points = Quotient(found.polynomial, [1]), _placed(reduction, found.points, near)
    peaks = [Peak(sample, quotient.error(sample)) for sample in map(reduction.sample, points)]
    top, chosen = max(peaks, key=height), alternating(peaks, form.size)
    upper, lower = exact(max(height(top), found.upper)), exact(min(map(height, chosen), default=0))
    if len(chosen) < form.size or upper > lower * (1 + tolerance):
        return None
    if form.has_gaps:  # it was fitted on the longer side of 0
        ends = (end for span in target.spans for end in span[:2] if end * (low + high) < 0)
        images = [-x for x in points if any(a <= -x <= b for a, b, *_ in target.spans)]
        samples = [reduction.sample(x) for x in (*images, *ends) if abs(x) >= near]
        peaks += [Peak(sample, quotient.error(sample)) for sample in samples]
        if max(map(height, peaks)) > upper * (1 + tolerance / 16):
            return None
    best = _shortened(reduction, quotient, points, upper * tolerance / 8)
    sides: tuple[list[mpq], list[mpq]] = [], []
    for (x, *_), error in peaks:
        sides[(error < 0) != (horner(reduction.factor, x) < 0)].append(x)
    outline = Outline(sides[0], sides[1], found.length, found.bits)
    slack = two_to(magnitude(tolerance) - 12)
    pivots, more = _padded(reduction, whole, best, lower * slack, near, near * slack / 2**12)
    return Fit(best, upper, top.sample.x, lower, pivots, sorted([*points, *more]), outline)


def _placed(reduction: Reduction, peaks: Sequence[Real], near: mpq) -> list[mpq]:
    """Short numbers within about `near` of the peaks, and no nearer than that to a hole."""
    low, high = reduction.spans[0].low, reduction.spans[-1].high
    low = low if is_short(low) else (floor(low / near) + 2) * near
    high = high if is_short(high) else (floor(high / near) - 1) * near
    scale = NOUGHT + 1 / near
    points = [min(max(round(x * scale) * near, low), high) for x in peaks]
    for hole in reduction.target.holes:
        points = [hole + near if abs(x - hole) < near else x for x in points]
    return points


def _exchanged(reduction: Reduction, whole: Form, tolerance: mpq, is_quiet: bool) -> Fit:
    target, form = reduction.target, reduction.form
    hints = reduction.mirrored(target.hints)
    grid = Grid(reduction.sample, reduction.spans, 3 * form.size + 6, target, hints)
    exchange = Exchange(grid, form, tolerance, target.bits, is_quiet=is_quiet)
    jump = highest_jump(target, target.spans, whole, tolerance) if whole.poles else None
    if form.poles:
        grid.grade(form.size)
        exchange.gaps, exchange.bridges = reduction.gaps(), reduction.bridges()
    if jump:
        exchange.lower = real(jump.level)
    with target.budget.at_most(target.budget.left // 2):
        exchange.run()
    if not exchange.peaks:
        raise Exhausted
    top = max(exchange.peaks, key=height)
    upper, lower = mpq(height(top)), mpq(exchange.lower)
    peaks = reduction.mirrored([peak.sample.x for peak in exchange.peaks])
    points = reduction.mirrored([peak.sample.x for peak in exchange.points])
    best = pivot = _shortened(reduction, exchange.best, [*peaks, *points], upper * tolerance / 8)
    if jump and not points:
        return Fit(best, upper, top.sample.x, lower, [jump.pivot], jump.points)
    if lower and exchange.pivot is not exchange.best:
        pivot = _shortened(reduction, exchange.pivot, points, lower * tolerance / 8)
    inner = (target.margin / 2**64) ** 2  # a root's zero is of a lower order than it counts for
    pivots, more = _padded(reduction, whole, pivot, lower / 2**64, target.margin, inner)
    found = Fit(best, upper, top.sample.x, lower, pivots, sorted({*points, *more}))
    return (
        _on_both_sides(target, whole, found, tolerance) if form.powers and form.has_gaps else found
    )


def _on_both_sides(target: Target, form: Form, found: Fit, tolerance: mpq) -> Fit:
    """Powers with gaps were fitted on one side of 0. Across it the error need not alternate."""
    whole = Reduction(target, target.spans, form)
    grid = Grid(whole.sample, whole.spans, 8 * form.size, target)
    best, peaks = found.approximant, grid.peaks(found.approximant, (), real(tolerance) / 16)
    if max(map(height, peaks)) <= found.upper * (1 + tolerance):
        return found
    with target.budget.at_most(target.budget.left // 2):
        for best in corrections(grid, form, found.approximant, ()):
            peaks = grid.peaks(best, (), real(tolerance) / 16)
    nought = Quotient([0], [1])  # where the error at 0 is the greatest, this may be as good as any
    options = (best, peaks), (nought, grid.peaks(nought, (), real(tolerance) / 16))
    best, peaks = min(options, key=lambda option: max(map(height, option[1])))
    top = max(peaks, key=height)
    best = _shortened(
        whole, best, [peak.sample.x for peak in peaks], mpq(height(top)) * tolerance / 8
    )
    return found._replace(approximant=best, upper=mpq(height(top)), worst=top.sample.x)


def _shortened(
    reduction: Reduction, found: Quotient, points: Sequence[mpq], slack: mpq
) -> Quotient:
    """With as few decimals as change the error at the points by no more than the slack."""
    long = _normalised(reduction.restored(found))
    if reduction.zeros or (any(reduction.offset) and any(span.far for span in reduction.spans)):
        return long  # its zeros, and its growth, must stay exact
    places, effects = list[float](), (list[float](), list[float]())
    top, bottom = ([NOUGHT + c for c in side] for side in long)
    for x in points:
        place = NOUGHT + x
        divisor = horner(bottom, place)
        effect = reduction.target.at(x)[1] / divisor
        places.append(_log10(place))
        effects[0].append(_log10(effect))
        effects[1].append(_log10(effect * horner(top, place) / divisor) if bottom[1:] else 0)
    room = _log10(slack) - math.log10(len(top) + len(bottom))

    def rounded(c: mpq, power: int, side: int) -> mpq:
        if c in (0, 1):
            return c
        effect = max(map(add, map(mul, places, repeat(power)), effects[side]))
        unit = mpq(10) ** math.floor(min(room - effect, 10**4))
        simple = _convergent(float(c)) if abs(c) < 2**10 else ZERO
        is_simple = abs(simple - c) < 4 * unit and simple.denominator**2 * unit < _CHANCE
        return simple if is_simple else floor(c / unit + HALF) * unit

    sides = ([rounded(c, k, side) for k, c in enumerate(long[side])] for side in (0, 1))
    return Quotient(*map(trimmed, sides))


def _convergent(value: float) -> mpq:
    """The last of its continued fraction whose denominator is short."""
    before, bottom, rest = 0, 1, value % 1
    while rest * 2**10 > 1 and (following := int(1 / rest) * bottom + before) <= 2**10:
        before, bottom, rest = bottom, following, 1 / rest % 1
    return mpq(round(value * bottom), bottom)


def _normalised(quotient: Quotient) -> Quotient:
    """The denominator's first nonzero coefficient is 1 in size."""
    unit = abs(next(c for c in quotient.denominator if c))
    return Quotient(*([c / unit for c in side] for side in quotient))


def _log10(value: Real) -> float:
    return log2(value) * math.log10(2) if value else -1e9


def _recognised(coefficients: Coefficients) -> Coefficients:
    """The short rationals that they seem to be; or else good approximations."""
    size = max(map(abs, coefficients))
    found = [simplest_between(c - size / 2**1024, c + size / 2**1024) for c in coefficients]
    return trimmed([c if c.denominator < 2**400 else mpq(real(c, 400)) for c in found])


def _padded(
    reduction: Reduction, whole: Form, pivot: Quotient, slack: mpq, near: mpq, inner: mpq
) -> tuple[list[Quotient], list[mpq]]:
    """A reduced problem alternates less often than the whole class needs.

    So add a polynomial that is tiny at its points, and swings at new ones: beside each zero of the
    target, or further out than all the others. Each may need either sign. It changes the error by
    the slack at the distance `near` from a zero, and the new points are at about that of `inner`.
    """
    tops, points = [pivot.numerator], list[mpq]()
    for swing, places in _swings(reduction, whole, pivot, slack, near, inner):
        tops = [plus(top, [c * sign for c in swing]) for top in tops[:8] for sign in (1, -1)]
        points += places
    return [Quotient(top, pivot.denominator) for top in tops], points


def _swings(
    reduction: Reduction, whole: Form, pivot: Quotient, slack: mpq, near: mpq, inner: mpq
) -> Iterator[tuple[Coefficients, list[mpq]]]:
    target = reduction.target
    for zero, order in reduction.zeros:
        side = 1 if any(span.low == zero + target.margin for span in target.spans) else -1
        swing: Coefficients = [*[ZERO] * whole.powers[0], ONE]
        for other, count in reduction.zeros:
            for k in range(count - (other == zero)):
                swing = times(
                    swing, [-other - (side * (2 * k + 2) * inner if other == zero else 0), ONE]
                )
        x = zero + side * near
        effect = mpq(target.at(x)[1]) * horner(swing, x) / horner(pivot.denominator, x)
        size = two_to(magnitude(slack / effect))
        yield [c * size for c in swing], [zero + side * (2 * k + 1) * inner for k in range(order)]
    ends = [span.high if span.far > 0 else span.low for span in target.spans if span.far]
    if (first := reduction.unbounded) is not None and first <= whole.powers[-1]:
        far = two_to(magnitude(ends[-1])) * (1 if ends[-1] > 0 else -1)
        effect = mpq(target.at(far)[1]) * far**first / horner(pivot.denominator, far)
        swing, places = [*[ZERO] * first, two_to(magnitude(slack / (effect or ONE)) + 16)], []
        for k in range(whole.powers[-1] - first + 1):
            places += [far * 2 ** (56 + 2 * k), *([-far * 2 ** (56 + 2 * k)] if ends[1:] else [])]
            if k:
                swing = times(swing, [ONE, -1 / (far * 2 ** (55 + 2 * k))])
        yield swing, places
