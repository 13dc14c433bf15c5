"""Looking for the highest point of a function on a cell. Nothing here is certified."""

from collections.abc import Callable, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ONE
from ...kernel.rules.region import Box, Region
from .geometry import Point, centre, corners
from .rationals import between_points, simplest_between

Height = Callable[[Sequence[mpq]], mpq]


class Peak(NamedTuple):
    height: mpq
    point: Point


def sampled(height: Height, region: Region, count: int) -> Peak:
    """The best of the corners and about `count` other points."""
    ends, points = corners(region), [centre(region)]
    if len(region.ranges) == 1:
        points += [between_points(ends[0], ends[-1], mpq(i, count)) for i in range(1, count)]
    elif isinstance(region, Box):
        random = Random(0)
        points += [
            [r.low + (r.high - r.low) * mpq(random.randrange(33), 32) for r in region.ranges]
            for _ in range(count)
        ]
    else:
        points += [between_points(a, b, HALF) for a, b in combinations(ends, 2)]
    return max((Peak(height(point), point) for point in (*ends, *points)), key=lambda p: p.height)


def climbed(height: Height, region: Region, start: Point, bits: int) -> Peak:
    """A local maximum near `start`, placed to about 2^-bits of the cell's size."""
    best, step = Peak(height(start), start), mpq(1, 64)
    tries = 40 * bits if len(region.ranges) <= 8 else 4
    while step * 2**bits > 1 and tries:
        before, tries = best, tries - 1
        for target in _targets(region, best.point, step):
            value = height(target)
            best = Peak(value, target) if value > best.height else best
        step = min(2 * step, HALF) if best is not before else step / 4
    return _snapped(height, region, best, bits)


def is_summit(height: Height, region: Region, peak: Peak) -> bool:
    """Whether the peak seems to be a local maximum exactly, and not just very near one."""
    neighbours = _targets(region, peak.point, mpq(1, 2**56))[:16]
    return all(height(point) <= peak.height + abs(peak.height) / 2**120 for point in neighbours)


def _targets(region: Region, point: Point, step: mpq) -> list[Point]:
    """Neighbours within the closure: along each axis of a box, or towards each corner."""
    if not isinstance(region, Box):
        return [between_points(point, corner, step) for corner in corners(region)]
    targets = []
    for i, (low, high, *_) in enumerate(region.ranges[:64]):
        for sign in (ONE, -ONE):
            x = min(max(point[i] + sign * step * (high - low), low), high)
            if x != point[i]:
                targets.append([*point[:i], x, *point[i + 1 :]])
    return targets


def _snapped(height: Height, region: Region, peak: Peak, bits: int) -> Peak:
    """The simplest nearby point of a box, if it is as high: true maxima are often simple."""
    for loss in (bits // 3, bits - 6) if isinstance(region, Box) else ():
        point = []
        for x, (low, high, *_) in zip(peak.point, region.ranges, strict=True):
            reach = (high - low) / 2**loss
            point.append(simplest_between(max(x - reach, low), min(x + reach, high)))
        if height(point) >= peak.height - abs(peak.height) / 2 ** (2 * bits + 16):
            return Peak(height(point), point)
    return peak
