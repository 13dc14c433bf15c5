"""The peaks of an approximant's error, and the choice of a reference among them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple, Protocol, TypeVar

from gmpy2 import get_context, mpq

from ...kernel.arithmetic.numbers import magnitude
from .linear import Coefficients, Real, horner, real
from .target import Span, Target, short, tapering

_MOST_SAMPLES = 2**14
_GOLDEN = 0.375
_place = attrgetter("x")


class Sample(NamedTuple):
    """At x, an approximant r in the variable u has the error weight (value - r(u))."""

    x: mpq
    u: Real
    value: Real
    weight: Real


class Peak(NamedTuple):
    sample: Sample
    error: Real


class _HasError(Protocol):
    @property
    def error(self) -> Real: ...


_Peak = TypeVar("_Peak", bound=_HasError)


class Pole(Exception):
    """The denominator is not positive all over the domain. It may name a sample where it is not."""


class Quotient(NamedTuple):
    numerator: Coefficients
    denominator: Coefficients

    def error(self, sample: Sample) -> Real:
        _, u, value, weight = sample
        if self.denominator == [1]:
            return weight * (value - horner(self.numerator, u))
        divisor = horner(self.denominator, u)
        if not divisor > 0:
            raise Pole(sample)
        return weight * (value - horner(self.numerator, u) / divisor)


class Grid:
    """Samples on each smooth span. They get denser wherever an error is seen to wiggle."""

    def __init__(
        self,
        sample: Callable[[mpq], Sample],
        spans: Sequence[Span],
        count: int,
        target: Target,
        hints: Sequence[mpq] = (),
    ) -> None:
        self.sample, self.spans, self.budget, hints = (
            sample,
            spans,
            target.budget,
            hints or target.hints,
        )
        share = max(count // len(spans), min(count, 512 // len(spans), 8))
        self.rows: list[list[Sample]] = []
        for span in spans:
            first, last = (bisect_left(hints, end) for end in span[:2])
            inner = [*span.spread(share), *hints[first:last]]
            self.rows.append(list(map(sample, sorted({span.low, *inner, span.high}))))

    @property
    def samples(self) -> list[Sample]:
        """Each place once."""
        return list({sample.x: sample for row in self.rows for sample in row}.values())

    def grade(self, count: int) -> None:
        """Add samples towards each finite end, as far as a reference of this size may crowd."""
        bits, density = int(8 * count**0.5) + 8, max(count**0.5 / 3, 1)
        size = max(abs(sample.value) * sample.weight for sample in self.samples)
        for span, row in zip(self.spans, self.rows, strict=True) if len(self.rows) <= 8 else ():
            added = []
            for end, side in ((row[0], 1), (row[-1], -1)):
                reach = side * (mpq(1) if span.far else (span.high - span.low) / 8)
                for step in tapering(380, density) if reach and span.far != -side else ():
                    added.append(new := self.sample(end.x + reach * step))
                    if abs(new.value - end.value) * new.weight * 2**bits < size:
                        break
            row[:] = merged(row, added)

    def peaks(self, quotient: Quotient, reference: Sequence[Sample], accuracy: Real) -> list[Peak]:
        """The highest point of each stretch with one sign, to this relative accuracy."""
        level = min((abs(quotient.error(sample)) for sample in reference), default=0)
        places, tops = list(map(_place, reference)), list[Peak]()
        for row in self.rows:
            inside = reference[bisect_left(places, row[0].x) : bisect_right(places, row[-1].x)]
            curve = self._resolved(quotient, row, inside)
            self.budget.spend(len(curve) * (8 + operations(sum(map(len, quotient)))))
            tops += self._tops(quotient, curve, level, accuracy)
        runs = groupby(tops, key=lambda peak: peak.error > 0)
        return [max(run, key=height) for _, run in runs]

    def _resolved(self, quotient: Quotient, row: list[Sample], own: Sequence[Sample]) -> list[Peak]:
        """The errors at the row and the reference, and between any turns that come too close."""
        curve = [Peak(sample, quotient.error(sample)) for sample in merged(row, own)]
        while sum(map(len, self.rows)) < _MOST_SAMPLES:
            errors = [peak.error for peak in curve]
            steps = [b - a for a, b in pairwise(errors)]
            turns = [i for i, (a, b) in enumerate(pairwise(steps), 1) if (a > 0) != (b > 0)]
            small, coarse = max(map(abs, errors)) / 2**24, set[int]()
            for i, j in pairwise([0, *turns, len(steps)]):
                if j - i < 3 and turns and abs(errors[j] - errors[i]) > small:
                    coarse.update(range(max(i - 1, 0), min(j + 1, len(steps))))
            gaps = ((curve[i].sample.x, curve[i + 1].sample.x) for i in coarse)
            added = [self.sample(_middle(a, b)) for a, b in gaps if (b - a) * 2**40 > abs(a)]
            if not added:
                break
            row[:] = merged(row, added)
            curve += [Peak(sample, quotient.error(sample)) for sample in added]
            curve.sort(key=lambda peak: peak.sample.x)
        return curve

    def _tops(
        self, quotient: Quotient, curve: list[Peak], level: Real, accuracy: Real
    ) -> Iterator[Peak]:
        """The local maxima of the error's size. One that is too low to matter is left rough."""
        for index, peak in enumerate(curve):
            before, after = curve[max(index - 1, 0)], curve[min(index + 1, len(curve) - 1)]
            error = peak.error
            if error > 0:
                is_top = error >= after.error and (error > before.error or not index)
            else:
                is_top = 0 > error <= after.error and (error < before.error or not index)
            if is_top and len(curve) > 1 and 2 * abs(error) > level:
                yield self._climbed(quotient, before, peak, after, accuracy)
            elif is_top:
                yield peak

    def _climbed(
        self, quotient: Quotient, left: Peak, best: Peak, right: Peak, accuracy: Real
    ) -> Peak:
        """Brent's method: parabolas through the three best points, or else golden sections."""
        sign, origin = 1 if best.error > 0 else -1, best.sample.x
        low, high = left.sample.x, right.sample.x
        bits = 24 - magnitude(mpq(accuracy)) + max(magnitude(origin) - magnitude(high - low), 0)

        def tried(x: mpq) -> Peak:
            sample = self.sample(short(x, bits))
            return Peak(sample, quotient.error(sample))

        if best is left or best is right:  # an end is a peak unless the error rises from it
            inner = tried(origin + (low + high - 2 * origin) * short(accuracy**0.5 / 16, 4))
            if not (sign * inner.error > sign * best.error and low < inner.sample.x < high):
                return best
            best = inner
        # The geometry is in doubles where they will do, in units of the bracket's length.
        number: Callable[[Real], Real] = float if accuracy > 2**-40 else real
        length = high - low
        accuracy, top = number(accuracy), best.error
        a, t, b = (number((p.sample.x - origin) / length) for p in (left, best, right))
        others = [(a, number(left.error / top - 1)), (b, number(right.error / top - 1))]
        rise, calm, stride = (
            number(0),
            0,
            number(1),
        )  # how far the best point is above the first, relatively
        for count in range(100):
            (u, fu), (v, fv) = others
            u, v, fu, fv = u - t, v - t, fu - rise, fv - rise
            bend = (fu / u - fv / v) / (u - v) if u and v and u != v else 0
            step = (u - fu / u / bend) / 2 if bend < 0 else stride
            calm = calm + 1 if bend < 0 and -bend * step * step < accuracy else 0
            # The slope is off by about the product of the distances to the other two points.
            if calm > 1 or (calm and (u * v) ** 2 < 4 * accuracy) or max(-fu, -fv) < accuracy / 16:
                break
            if calm:  # confirm it with the slope over a short step
                step = (accuracy / -bend) ** 0.5 * (1 if b - t > t - a else -1)
            if not (a - t < step < b - t and (calm or abs(step) < stride / 2)):
                step = (b - t if b - t > t - a else a - t) * _GOLDEN
            stride, place = 2 * abs(step) if count % 2 else stride, t + step
            new = tried(origin + length * mpq(place))
            if not low < new.sample.x < high or new.sample.x == best.sample.x:
                break
            gain = number(new.error / top - 1)
            if gain > rise:
                best, (t, rise), (place, gain) = new, (place, gain), (t, rise)
            a, b = (place, b) if place < t else (a, place)
            others = [(place, gain), max(others, key=itemgetter(1))]
        return best


def operations(count: int) -> int:
    """The effort of so many products and sums, at the precision in hand."""
    return count * (256 + get_context().precision) // 768


def height(peak: _HasError) -> Real:
    return abs(peak.error)


def alternating(peaks: Iterable[_Peak], count: int) -> list[_Peak]:
    """Up to so many with alternating signs. The highest is kept, and the lowest are dropped."""
    runs = groupby((peak for peak in peaks if peak.error), key=lambda peak: peak.error > 0)
    kept = [max(run, key=height) for _, run in runs]
    heights = list(map(height, kept))
    while len(kept) > count:
        lowest = heights.index(min(heights))
        if len(kept) == count + 1 or lowest in (0, len(kept) - 1):
            dropped = slice(0, 1) if heights[0] < heights[-1] else slice(-1, None)
        else:
            first = lowest - 1 if heights[lowest - 1] < heights[lowest + 1] else lowest
            dropped = slice(first, first + 2)
        del kept[dropped], heights[dropped]
    return kept


def merged(row: Sequence[Sample], added: Sequence[Sample]) -> list[Sample]:
    ordered = sorted([*row, *added], key=_place)
    return [*ordered[:1], *(b for a, b in pairwise(ordered) if a.x != b.x)]


def _middle(low: mpq, high: mpq) -> mpq:
    return short((low + high) / 2, 12 + max(magnitude(low) - magnitude(high - low), 0))
