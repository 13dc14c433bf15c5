"""Closing a cell whose goals read one variable: by a model, or by an expansion at one end."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, magnitude, two_to
from ...kernel.errors import Rejected
from ...kernel.evaluation import Valuation
from ...kernel.facts import Fact, Range
from ...kernel.rules.region import Region
from ..points.geometry import Point, centre, probe
from ..proof.certificate import Json, Proof
from .line import (
    MOST_BITS,
    Doubt,
    Landmarks,
    expand_move,
    frame_for,
    model_move,
    sized,
    within_allowance,
)

_MANY_BITS = 128  # of cancellation, which an expansion may undo exactly
_COUNTS = (3, 6, 12, 24)  # of an expansion's terms


@dataclass
class Smooth:
    """For fixed goals, on ever smaller cells. `bits` rises with the cancellation that is met."""

    proof: Proof
    goals: Sequence[Fact]
    index: int
    bits: int
    spend: Callable[[int], None]

    def __post_init__(self) -> None:
        polys = [goal.poly for goal in self.goals]
        self.landmarks = Landmarks(self.proof.terms, polys, self.index, polys)
        self._size = 2 + len(self.landmarks.atoms)

    def precision(self, depth: int) -> int:
        return 2 * self.bits + 96 + 4 * depth

    def move(self, region: Region, depth: int) -> Json | None:
        """One move for the cell, but perhaps for one of its ends. Raises if a goal fails there."""
        values = region.ranges[self.index] if region.ranges else Range(ZERO, ZERO)
        (low, high), precision = values[:2], self.precision(depth)
        if (move := self._model(region, values, 0, depth)) is not None:
            return move
        if low == high:
            return self._expansion(values, low, False, depth)
        has_relu = any(atom.gate == "relu" for atom in self.landmarks.atoms)
        if has_relu and self.landmarks.has((2 * low + 5 * high) / 7, precision):
            return None  # a goal seems to be 0 throughout, which only deciding its gates can show
        for anchor in self.landmarks.anchors(low, high, precision):
            end = low if anchor < 0 else high
            move = self._model(region, values, anchor, depth)
            if (move := move or self._expansion(values, end, False, depth)) is not None:
                return move
            self._probe_near(region, end, depth)
        return None

    def _model(self, region: Region, values: Range, anchor: int, depth: int) -> Json | None:
        """With more bits, for as long as the goals' margin asks for them."""
        (low, high), terms, precision = values[:2], self.proof.terms, self.precision(depth)
        while True:
            frame = frame_for(low, high, self.bits + depth, depth, anchor)
            self.spend(60 + self._size * frame.order)
            try:
                with within_allowance():
                    return model_move(self.proof.table.modeller(self.index, frame), self.goals)
            except Rejected:
                return None
            except Doubt as doubt:
                goal, share = doubt.goal, HALF if doubt.share is None else doubt.share
            x = high + share * (low - high) if anchor > 0 else low + share * (high - low)
            probe(terms, region, goal, [self._point(region, x)], precision)
            # Beside a zero at an end, the margin is small only because that zero is near.
            x = x if ZERO < share < ONE else x + (low + high - 2 * x) / 3
            margin, scale = sized(Valuation(terms, [self._point(region, x)], precision), goal.poly)
            needed = magnitude(scale) - magnitude(margin) + 8 if margin else 0
            if needed > _MANY_BITS or not margin:
                for origin in self.landmarks.far_centres(low, high, 4):
                    if (move := self._expansion(values, origin, True, depth)) is not None:
                        return move
                if self.landmarks.far_centres(low, high, 64):
                    return None
            if needed <= self.bits + depth or self.bits > MOST_BITS // 2:
                return None
            self.bits = min(needed + 16, 2 * self.bits + 32)

    def _expansion(self, values: Range, origin: mpq, far: bool, depth: int) -> Json | None:
        """More terms are only worth their cost once smaller cells have not helped."""
        for count in _COUNTS[: 2 + depth // 3 % 3]:
            self.spend(self._size * count**2 * max(6, 2 * count))
            with suppress(Rejected, Doubt), within_allowance():
                place = values, origin, far, count, self.bits + 64
                return expand_move(self.proof.terms, self.index, *place, self.goals)
        return None

    def _probe_near(self, region: Region, end: mpq, depth: int) -> None:
        if depth % 8 == 0:
            step = centre(region)[self.index] - end
            points = [self._point(region, end + step * two_to(-bits)) for bits in (4, 16, 64, 2048)]
            for goal in self.goals:
                probe(self.proof.terms, region, goal, points, 4 * self.precision(depth))

    def _point(self, region: Region, x: mpq) -> Point:
        point = centre(region)
        point[self.index : self.index + 1] = [x] if point else []
        return point
