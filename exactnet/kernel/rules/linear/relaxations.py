"""Two lines that enclose a gate, wherever its argument z has low <= z < high.

Each gate gives corners whose convex hull contains its graph. A line of any slope that passes
under the corners then passes under the graph, so no slope needs to be trusted.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...arithmetic.interval import Interval
from ...arithmetic.numbers import ZERO
from ...gates import GATES, GateName, Parameter, enclosed_value, taylor_series
from .fixed_point import FixedPoint, Integers, checked, integers

_FEW_PIECES, _MOST_PIECES = 4, 32
_POWERS_OF_TWO = 1 << np.arange(62, dtype=np.int64)


class Lines(NamedTuple):
    """Axis 0 of each array is the side: 0 for below the gate, and 1 for above it."""

    slopes: Integers
    offsets: Integers
    values: Integers  # the ends of the gate's range


class Corners(NamedTuple):
    """The points (z, under) and (z, over). Axis 0 runs over them from left to right."""

    z: Integers
    under: Integers
    over: Integers


class Relaxer:
    def __init__(self, fixed: FixedPoint) -> None:
        self.fixed = fixed
        self._band = cache(self._new_band)

    def lines(
        self,
        gate: GateName,
        parameter: Parameter,
        low: Integers,
        high: Integers,
        slopes: Integers | None = None,
    ) -> Lines:
        if gate == "product":
            return self._product_lines(low, high)
        corners = self.corners(gate, parameter, low, high)
        if slopes is None:
            slopes = self._default_slopes(gate, corners)
        z, under, over = corners
        below = (under + self.fixed.times(slopes[0], -z)).min(axis=0)
        above = (over - self.fixed.times(slopes[1], z)).max(axis=0)
        values = np.stack([under.min(axis=0), over.max(axis=0)])
        return Lines(slopes, checked(np.stack([below, above])), checked(values))

    def corners(
        self, gate: GateName, parameter: Parameter, low: Integers, high: Integers
    ) -> Corners:
        if gate == "relu":
            z = np.stack([low, np.minimum(np.maximum(low, 0), high), high])
            value = np.maximum(z, 0)
            return Corners(z, value, value)
        if gate == "floor":
            return self._floor_corners(low, high)
        return self._smooth_corners(gate, parameter, low, high)

    def _default_slopes(self, gate: GateName, corners: Corners) -> Integers:
        low, high, one = corners.z[0], corners.z[-1], self.fixed.one
        if gate == "floor":
            return np.stack([(high - low > one).astype(np.int64) * one] * 2)
        # The chord's slope to 16 binary places, with both ends shortened to leave room for them.
        rise, run = corners.under[-1] - corners.under[0], high - low
        divisor = 1 + (np.maximum(np.abs(rise), run) >> 40)
        ratio = (rise // divisor << 16) // np.maximum(run // divisor, 1)
        steepest = 1 << (70 - self.fixed.bits)
        chord = np.minimum(np.maximum(ratio, -steepest), steepest) << (self.fixed.bits - 16)
        below = (high > -low).astype(np.int64) * one if gate == "relu" else chord
        return np.stack([below, chord])

    def _floor_corners(self, low: Integers, high: Integers) -> Corners:
        """The ends of the first two steps and the last two. The others lie between these."""
        one = self.fixed.one
        first, last = low // one * one, (high - 1) // one * one
        steps = np.stack(
            [first, np.minimum(first + one, last), np.maximum(last - one, first), last]
        )
        z = np.concatenate([np.maximum(steps, low), np.minimum(steps + one, high)])
        value = np.concatenate([steps, steps])
        return Corners(z, value, value)

    def _smooth_corners(
        self, gate: GateName, parameter: Parameter, low: Integers, high: Integers
    ) -> Corners:
        """The corners of a band around each piece of the range."""
        if GATES[gate].domain or gate == "root":  # a wider piece might reach the singularity
            starts, ends = low[None], high[None]
            pieces, which = (low.ravel(), high.ravel()), np.arange(low.size)
        else:  # pieces of a dyadic grid, which neurons and cells can share
            # A curve is nearly a parabola on a narrow range, so there a few pieces are enough.
            width, one = high - low, self.fixed.one
            least = np.maximum(width // _MOST_PIECES, np.minimum(width // _FEW_PIECES, one >> 5))
            step = _POWERS_OF_TWO[np.searchsorted(_POWERS_OF_TWO, least + 1)]
            step = np.maximum(step, one >> (self.fixed.bits // 4))
            first, last = low // step, (high - 1) // step
            counts = np.add.outer(np.arange((last - first).max() + 1, dtype=np.int64), first)
            starts = np.minimum(counts, last) * step
            ends = starts + step
            # Twice the middle of a dyadic interval is an odd multiple of its length.
            sums, which = np.unique((starts + ends).ravel(), return_inverse=True)
            lengths = sums & -sums
            pieces = (sums - lengths) >> 1, (sums + lengths) >> 1
        distinct = zip(pieces[0].tolist(), pieces[1].tolist(), strict=True)
        bands = integers([n for piece in distinct for n in self._band(gate, parameter, *piece)])
        slope, under, over = bands.reshape(-1, 3).T[:, which].reshape(3, *starts.shape)
        z = np.stack([np.maximum(starts, low), np.minimum(ends, high)])
        rise = self.fixed.times(slope, z - starts)
        return Corners(*map(np.concatenate, (z, under + rise, over + rise + (slope != 0))))

    def _new_band(
        self, gate: GateName, parameter: Parameter, start: int, end: int
    ) -> tuple[int, int, int]:
        """A slope, and the least and greatest that gate(z) - slope (z - start) can be.

        A function differs from its chord on [a, b] by f''(t) (z - a)(z - b) / 2, for some t.
        """
        fixed, precision = self.fixed, self.fixed.bits + 32
        z = Interval(fixed.exact(start), fixed.exact(end))
        flat, left, right = (
            enclosed_value(gate, [part], parameter, precision)
            for part in (z, Interval.of(z.low), Interval.of(z.high))
        )
        if gate == "polynomial":
            half_second = tuple(c * (k * (k - 1) // 2) for k, c in enumerate(parameter))[2:]
            curvature = enclosed_value(gate, [z], half_second, precision)
        elif gate == "pi" or (gate in ("root", "power") and start <= 0):
            return 0, fixed.down(flat.low), fixed.up(flat.high)
        else:
            curvature = taylor_series(gate, parameter, z, 3, precision)[2]
        slope = fixed.down((right.low - left.low) / z.width)
        right -= fixed.exact(slope) * z.width
        band = Interval(min(left.low, right.low), max(left.high, right.high))
        band += curvature * Interval(-(z.width**2) / 4, ZERO)
        if 2 * band.width + fixed.exact(4) >= flat.width:
            slope, band = 0, flat
        return slope, fixed.down(band.low), fixed.up(band.high)

    def _product_lines(self, low: Integers, high: Integers) -> Lines:
        """ab = qa + pb - pq + (a - p)(b - q), where p and q are the middles of a and b."""
        times = self.fixed.times
        (a, b), middles = np.split(np.stack([low, high]), 2, axis=1), (low + high) >> 1
        (p, q), radii = np.split(middles, 2), np.split(high - middles, 2)
        centre, spread = -times(p, q), times(*radii) + 2
        offsets = np.stack([centre - spread, centre + spread])
        ends = np.concatenate([times(a, b), times(a, b[::-1])])
        values = np.stack([ends.min(axis=0), ends.max(axis=0) + 1])
        return Lines(
            np.stack([np.concatenate([q, p])] * 2),
            checked(np.concatenate([offsets, 0 * offsets], axis=1)),
            checked(np.concatenate([values, values], axis=1)),
        )
