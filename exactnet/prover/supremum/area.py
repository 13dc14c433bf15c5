"""The frames for an L1 error: a curve's own, cut further where their models are too coarse."""

import heapq
from contextlib import suppress
from functools import reduce
from itertools import count
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO, magnitude, two_to, write_number
from ...kernel.errors import Rejected
from ...kernel.rules.model import Frame
from ..cells.models import frame_for, within_allowance
from ..points.geometry import length
from ..proof.certificate import Json
from ..tactic import Unknown
from .curve import Curve
from .integral import TooManyPieces
from .leaves import Leaf

MOST_STEPS = 6000  # of the floors together; the replay models each
_MOST_CUTS = 120
_EIGHTHS = [-7, -2, 3, 6]  # where a model is sampled


class Part(NamedTuple):
    """Roughly what a frame adds to the integral, and to the width of its enclosure."""

    frame: Frame
    area: mpq
    width: mpq


class Area:
    def __init__(self, curve: Curve, bits: int) -> None:
        """The enclosure's width is to be about 2^-bits of it."""
        self.curve, self.bits, self._parts = curve, bits, dict[Leaf, Part | None]()
        if sum(self.curve.refiner.steps(leaf) for leaf in self._leaves()) > MOST_STEPS:
            raise TooManyPieces(f"the integrand has over {MOST_STEPS} steps")

    def refine(self) -> None:
        """Cut the coarsest leaves, for as long as the effort allows."""
        heap, numbers = list[tuple[bool, mpq, int, Leaf]](), count()
        area, width, new = ZERO, ZERO, self._leaves()
        for _ in range(_MOST_CUTS if self.bits > 16 else _MOST_CUTS // 8):
            for leaf in new:
                part = self._parts[leaf] = self._part(leaf)
                heapq.heappush(
                    heap, (bool(part), -part.width if part else ZERO, next(numbers), leaf)
                )
                area, width = (area + part.area, width + part.width) if part else (area, width)
            allowed = area * two_to(-self.bits - 2)
            if not heap or (heap[0][0] and width <= allowed):
                return
            leaf = heapq.heappop(heap)[-1]
            part = self._parts.pop(leaf)
            if leaf.children:
                return
            if part is None and leaf.ratios:
                raise Unknown("only an expansion encloses the integrand")
            area, width = (area - part.area, width - part.width) if part else (area, width)
            is_resolved = part and part.width < part.area / 8
            shortfall = magnitude(part.width / allowed) if part and is_resolved and allowed else 0
            new = [leaf for leaf in self.curve.refine(leaf, shortfall) if length(leaf.values)]
            new = [leaf] if any(child.supposed for child in new) else new

    def data(self) -> Json:
        leaves, frames = self._leaves(), []
        if not leaves:
            raise Unknown("the domain is one point")
        for leaf in leaves:
            if (part := self._parts.get(leaf) or self._part(leaf)) is None:
                raise Unknown("the integrand could not be enclosed")
            frames.append([write_number(part.frame.high), *part.frame[2:]])
        bits = self.bits + 4  # each change of sign takes a share of the width
        return {"low": write_number(leaves[0].values.low), "bits": bits, "frames": frames}

    def _leaves(self) -> list[Leaf]:
        nodes = [node for roots in self.curve.roots.values() for r in roots for node in r.nodes()]
        if not all(node.chart.is_plain for node in nodes):
            raise Unknown("the integrand is singular at an irrational end")
        # A sliver counts whole, and not by the values that are supposed for its floor.
        last = (n for n in nodes if not n.supposed and all(c.supposed for c in n.children))
        leaves = (leaf for leaf in last if length(leaf.values))
        return sorted(leaves, key=lambda leaf: leaf.values.low)

    def _part(self, leaf: Leaf) -> Part | None:
        (low, high), (error,) = leaf.values[:2], leaf.errors
        frame = leaf.fit if isinstance(leaf.fit, Frame) else self.curve.refiner.frame(leaf)
        if (steps := self.curve.refiner.steps(leaf)) > 1:
            decay = max(magnitude(steps / (high - low)), 3)
            return Part(frame_for(low, high, frame.precision - 12, 0, 0, decay), ZERO, ZERO)
        with suppress(Rejected), within_allowance():
            ball = self.curve.refiner.modeller(frame).plain(error).ball
            places = [abs(k) for k in _EIGHTHS] if frame.anchor else _EIGHTHS
            values = [
                reduce(lambda v, c: (v * k >> 3) + c, ball.coefficients[::-1]) for k in places
            ]
            mean = mpq(sum(map(abs, values)), len(places))
            unit = two_to(ball.exponent) * (high - low)
            return Part(frame, max(mean - ball.radius, ZERO) * unit, 2 * ball.radius * unit)
        return None
