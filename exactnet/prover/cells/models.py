"""Fitting terms in one variable on an interval: by a model, or by an expansion at one end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import prod
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel import limits
from ...kernel.arithmetic.bernstein import Band, doubtful_place
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, magnitude, two_to, write_number
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.arithmetic.scales import UNIT
from ...kernel.errors import Rejected
from ...kernel.evaluation import Valuation
from ...kernel.facts import Fact, Range
from ...kernel.rules.expansion import Approach, Expander, approach_to
from ...kernel.rules.model import Frame, Modeller
from ...kernel.rules.region import Region
from ...kernel.work import metered, part
from ..points.geometry import Point, centre, probe
from ..proof.certificate import Json, Proof
from .singularities import UNDERFLOW_BITS, Landmarks

MOST_BITS = 2**11
_MOST_ORDER = 48
_LEAST_BYTES = 400  # of a certificate with a move
_MANY_BITS = 128  # of cancellation, which an expansion may undo exactly
_COUNTS = (3, 6, 12, 24)  # of an expansion's terms


class Expansion(NamedTuple):
    """It keeps `size` terms, from the distance `least` to the approach's reach."""

    approach: Approach
    least: mpq
    size: int


Fit = Frame | Expansion


class Doubt(Exception):
    """A band does not show a goal. It comes nearest to failing at this share of its interval."""

    def __init__(self, goal: Fact, share: mpq = HALF) -> None:
        self.goal, self.share = goal, share


class Fitter:
    """For fixed terms, on ever smaller intervals. Its fits keep `bits` of their summands."""

    def __init__(self, proof: Proof, landmarks: Landmarks, bits: int) -> None:
        self.proof, self.terms, self.landmarks, self.bits = proof, proof.terms, landmarks, bits
        self.index, self._size = landmarks.index, 2 + len(landmarks.atoms)

    def precision(self, depth: int) -> int:
        return 2 * self.bits + 96 + 4 * depth

    def fits(
        self, values: Range, depth: int, frame: Callable[[int], Frame], counts: Sequence[int]
    ) -> Iterator[Fit]:
        """What to try in turn. `frame` is given the anchor, and `counts` are of terms."""
        (low, high), landmarks = values[:2], self.landmarks
        known = landmarks.known_anchors(low, high)
        yield from map(frame, known)
        if low == high or not landmarks.divides_by_zero(low, high):
            yield frame(0)
        for anchor in landmarks.anchors(low, high, self.precision(depth)) if low < high else [0]:
            if anchor and anchor not in known:
                yield frame(anchor)
            approach = approach_to(high if anchor > 0 else low, False, low, high)
            yield from (Expansion(*approach, count) for count in counts)

    def far_fits(self, values: Range, steep: int, counts: Sequence[int]) -> Iterator[Expansion]:
        """Expansions at infinity, if an exponent varies by more than `steep`."""
        for origin in self.landmarks.far_centres(values.low, values.high, steep):
            approach = approach_to(origin, True, values.low, values.high)
            yield from (Expansion(*approach, count) for count in counts)

    def modeller(self, frame: Frame) -> Modeller:
        return self.proof.table.modeller(self.index, frame)

    def expander(self, fit: Expansion) -> Expander:
        return Expander(self.terms, self.index, fit.approach, fit.size, self.bits + 64)

    def pay_for(self, fit: Fit) -> None:
        if isinstance(fit, Frame):
            each = fit.order * (4 + fit.precision // 64)
        else:
            each = fit.size**2 * max(24, 8 * fit.size)
        self.proof.budget.spend(250 + self._size * each)

    def move(self, fit: Fit, count: int) -> Json:
        """For so many goals."""
        if isinstance(fit, Frame):
            return ["model", *fit[2:], [""] * count]
        origin, far = write_number(fit.approach.centre), int(fit.approach.far)
        return ["expand", origin, far, fit.size, self.bits + 64, [""] * count]

    def check(self, fit: Fit, goals: Sequence[Fact]) -> None:
        """Raises Doubt or Rejected unless the kernel will accept the fit's move."""
        with within_allowance():
            if isinstance(fit, Frame):
                modeller = self.modeller(fit)
                for goal in goals:
                    _check(goal, modeller.band(modeller.reduced(goal.poly).ball))
            else:
                expander = self.expander(fit)
                for goal in goals:
                    z = expander.expand(goal.poly)
                    _check(goal, expander.band(z, next(iter(z), UNIT), fit.least))

    def closing(self, goals: Sequence[Fact], region: Region, depth: int) -> Json | None:
        """One move for the cell, but perhaps for one of its ends. Raises if a goal fails there."""
        values = region.ranges[self.index] if region.ranges else Range(ZERO, ZERO)
        low, high = values[:2]
        # More terms are only worth their cost once smaller cells have not helped.
        counts, bends = _COUNTS[: 2 + depth // 3 % 3], "relu" in self.landmarks.gates
        for fit in self.fits(values, depth, partial(self._frame, values, depth), counts):
            if isinstance(fit, Expansion):
                if self._shows(fit, goals):
                    return self.move(fit, len(goals))
                if fit.size == counts[-1] and depth % 8 == 0 and low < high:
                    self._probe_near(goals, region, fit.approach.centre, depth)
            elif (found := self._sharpened(fit, goals, region, depth, counts)) is not None:
                return self.move(found, len(goals))
            elif (
                bends
                and low < high
                and self.landmarks.has((2 * low + 5 * high) / 7, self.precision(depth))
            ):
                break  # a goal seems to be 0 throughout, which only deciding its gates can show
        return None

    def _frame(self, values: Range, depth: int, anchor: int) -> Frame:
        return frame_for(values.low, values.high, self.bits + depth, depth, anchor)

    def _shows(self, fit: Expansion, goals: Sequence[Fact]) -> bool:
        self.pay_for(fit)
        with suppress(Rejected, Doubt):
            self.check(fit, goals)
            return True
        return False

    def _sharpened(
        self, frame: Frame, goals: Sequence[Fact], region: Region, depth: int, counts: Sequence[int]
    ) -> Fit | None:
        """With more bits, for as long as the goals' margin asks for them."""
        (low, high, anchor), precision = frame[:3], self.precision(depth)
        values = Range(low, high)
        while True:
            self.pay_for(frame)
            try:
                self.check(frame, goals)
                return frame
            except Rejected:
                return None
            except Doubt as doubt:
                goal, share = doubt.goal, doubt.share
            x = high + share * (low - high) if anchor > 0 else low + share * (high - low)
            probe(self.terms, region, goal, [self._point(region, x)], precision)
            # Beside a zero at an end, the margin is small only because that zero is near.
            x = x if ZERO < share < ONE else x + (low + high - 2 * x) / 3
            there = Valuation(self.terms, [self._point(region, x)], precision)
            margin, scale = sized(there, goal.poly)
            needed = magnitude(scale) - magnitude(margin) + 8 if margin else 0
            if needed > _MANY_BITS or not margin:
                for fit in self.far_fits(values, 4, counts):
                    if self._shows(fit, goals):
                        return fit
                if self.landmarks.far_centres(low, high, 64):
                    return None
            if needed <= self.bits + depth or self.bits > MOST_BITS // 2:
                return None
            self.bits = min(needed + 16, 2 * self.bits + 32)
            frame = self._frame(values, depth, anchor)

    def _probe_near(self, goals: Sequence[Fact], region: Region, end: mpq, depth: int) -> None:
        step = centre(region)[self.index] - end
        points = [self._point(region, end + step * two_to(-bits)) for bits in (4, 16, 64, 2048)]
        for goal in goals:
            probe(self.terms, region, goal, points, 4 * self.precision(depth))

    def _point(self, region: Region, x: mpq) -> Point:
        point = centre(region)
        point[self.index : self.index + 1] = [x] if point else []
        return point


@contextmanager
def within_allowance() -> Iterator[None]:
    """Work that one move could not afford in a replay is given up."""
    with metered(_LEAST_BYTES), part(limits.MOVE_WORK_PER_BYTE):
        yield


def frame_for(low: mpq, high: mpq, bits: int, depth: int, anchor: int = 0, decay: int = 0) -> Frame:
    """For an error of 2^-bits of the summands, if each order gains `decay` bits, or else 3."""
    bits = min(max(bits, 16), MOST_BITS)
    most = _MOST_ORDER if bits < 400 else limits.MODEL_ORDER
    return Frame(low, high, anchor, min(2 + bits // max(decay, 3), most), bits + 12 + depth)


def sized(valuation: Valuation, poly: Poly) -> tuple[mpq, mpq]:
    """About |poly|, and the size of what cancels in working it out. Both may be 0."""
    with suppress(Rejected):
        while True:
            value, precision = Interval.of(valuation.column(poly)[0]), valuation.precision
            if value.width and magnitude(value.width) < -UNDERFLOW_BITS:
                value = Interval.of(abs(value).high)
            if abs(value).low > value.width * 16 or not value.width or precision >= MOST_BITS // 2:
                sizes = [abs(c) * _size(valuation, m) for m, c in poly.coefficients.items()]
                return abs(value).low, max([value.width * two_to(precision - 2), *sizes])
            valuation = Valuation(valuation.terms, valuation.points, 4 * precision)
    return ZERO, ZERO


def _size(valuation: Valuation, monomial: Monomial) -> mpq:
    factors = (Interval.of(valuation.unknown(name)[0]) for name, n in monomial for _ in range(n))
    return prod((max(-factor.low, factor.high) for factor in factors), start=ONE)


def _check(goal: Fact, band: Band) -> None:
    if goal.relation == "integer" or (goal.relation == "=" and (band.radius or any(band.row))):
        raise Doubt(goal)
    row = band.lower(-1 if goal.relation == "!=" and band.row[0] <= 0 else 1)
    if (share := doubtful_place(row, goal.relation in (">", "!="))) is not None:
        raise Doubt(goal, share)
