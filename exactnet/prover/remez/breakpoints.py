"""The breakpoints of the best piecewise polynomial.

Each piece is made as long as a level of error allows, and the level is moved until the pieces
just fill the domain.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO, floor, magnitude
from .exchange import Exchange, Noise, report
from .fit import fit, floating
from .levelled import Form
from .linear import Real, log2, real
from .peaks import Grid
from .reduction import Reduction
from .target import Span, Target, short

_MOST_SWEEPS = 60


class Piece(NamedTuple):
    """Up to `end` the error is within the level, and at `beyond` it has reached it.

    They are the same point, unless the target jumps there or the domain has a gap.
    """

    start: mpq
    end: mpq
    beyond: mpq


class Sweep(NamedTuple):
    """The last piece takes whatever is left. `needed` counts it by its share of a whole one."""

    level: Real
    pieces: list[Piece]
    needed: Real


class Breakpoints:
    """`above` has no more pieces than allowed. In `below`, so many pieces all reach its level."""

    def __init__(self, target: Target, count: int, degree: int, tolerance: mpq) -> None:
        self.target, self.count, self.tolerance = target, count, tolerance
        self.form, self._order = Form(range(degree + 1)), degree + 1
        self._low, self._high = target.spans[0].low, target.spans[-1].high
        self._lengths: list[mpq] = []  # in the last sweep
        self._note_wiggles()
        whole = Piece(self._low, self._high, self._high)
        self.above = Sweep(self._error(self._low, self._high), [whole], real(1))
        self.below: Sweep | None = self.above if count == 1 else None

    def search(self) -> None:
        level, last, creep = self._guess(self.above, None), None, 1
        for count in range(_MOST_SWEEPS):
            lower = self.below.level if self.below else 0
            if self.above.level <= lower * (1 + self.tolerance):
                return
            if not lower < level < self.above.level:
                level = (lower * self.above.level) ** 0.5 if lower else self.above.level / 4**count
            sweep = self._sweep(level)
            if sweep.needed <= self.count:
                self.above = sweep
            else:
                self.below = sweep
            report(self.below.level if self.below else 0, self.above.level)
            # Where the error leaps with the level, secants creep, so their steps are stretched.
            is_same_side = last and (last.needed > self.count) == (sweep.needed > self.count)
            creep = 3 * creep if is_same_side and count > 2 else 1
            level, last = level * (self._guess(sweep, last) / level) ** creep, sweep

    def spans(self, low: mpq, high: mpq) -> list[Span]:
        return list(_clipped(self.target.spans, low, high))

    def _note_wiggles(self) -> None:
        """A piece is given few samples of its own, so it needs those where the target turns."""
        target = self.target
        with floating(target.bits), suppress(Noise):
            grid = Grid(Reduction(target, target.spans, self.form).sample, target.spans, 48, target)
            before = {sample.x for sample in grid.samples}
            if not any(span.far for span in target.spans):
                Exchange(grid, self.form, mpq(1, 16), target.bits, is_quiet=True).run()
            found = [sample.x for sample in grid.samples]
            target.hint(found[:: 2 if len(found) > len(before) else 4])

    def _guess(self, sweep: Sweep, last: Sweep | None) -> Real:
        """By the secant method in logarithms, and a little further, to get on the other side."""
        order = real(self._order)
        if last is not None and sweep.needed != last.needed:
            slope = _log(sweep.level / last.level) / _log(last.needed / sweep.needed)
            order = slope if order / 4 < slope < order * 4 else order
        side = 1 if sweep.needed > self.count else -1
        return sweep.level * (sweep.needed / self.count) ** order * (1 + side * self.tolerance / 3)

    def _sweep(self, level: Real) -> Sweep:
        pieces, start, lengths = list[Piece](), self._low, list[mpq]()
        length = min((self._high - start) / self.count, 16 * self.target.scale)
        while len(pieces) < self.count - 1:
            if len(pieces) < len(self._lengths):  # it has changed as the one before it did
                change = lengths[-1] / self._lengths[len(lengths) - 1] if lengths else 1
                length = self._lengths[len(pieces)] * change
            piece = self._longest(start, level, short(length, 48))
            if piece.end == self._high:
                break
            pieces.append(piece)
            lengths.append(length := piece.beyond - start)
            start = piece.beyond
        self._lengths = lengths
        share = (self._error(start, self._high) / level) ** (1 / real(self._order))
        return Sweep(level, [*pieces, Piece(start, self._high, self._high)], len(pieces) + share)

    def _longest(self, start: mpq, level: Real, length: mpq) -> Piece:
        within, beyond, order = start, None, real(self._order)
        last: tuple[mpq, Real] | None = None
        x, aim = start + length, level * (1 - self.tolerance / 16)
        for count in range(200):
            x = self._inside(min(x, self._high), start, within, beyond, is_stalled=count > 6)
            if x == within and beyond is not None:
                break
            error = self._error(start, x)
            if error <= level and (x == self._high or error >= level * (1 - self.tolerance / 8)):
                return Piece(start, x, x)
            within, beyond = (x, beyond) if error <= level else (within, x)
            if last and last[1] and error and last[0] != x:
                slope = _log(error / last[1]) / _log(real((x - start) / (last[0] - start)))
                order = min(max(slope, 1 / 16), 4 * self._order)
            growth = min((aim / error) ** (1 / order), 16) if error else 4
            if beyond is None and count > 6:  # the error is nearly flat
                growth = max(growth, 1 + real(4) ** (count - 12))
            last, x = (x, error), start + (x - start) * mpq(growth)
        return Piece(start, within, within if beyond is None else beyond)

    def _inside(
        self, x: mpq, start: mpq, within: mpq, beyond: mpq | None, *, is_stalled: bool
    ) -> mpq:
        """A point of the domain strictly between the two, near x; or else the first of them."""
        if beyond is not None:
            ends = [end for span in self.target.spans for end in span[:2] if within < end < beyond]
            if is_stalled or not within < x < beyond:
                x = ends[len(ends) // 2] if ends else (within + beyond) / 2
            if not ends and (beyond - within) * 2**60 < self.target.scale:
                return within
        span = next(span for span in self.target.spans if span.high >= x)
        if span.low < x < span.high:
            unit = mpq(10) ** math.floor(log2((x - start) * self.tolerance) * 0.30103 - 3)
            is_apart = beyond is None or beyond - within > 8 * unit
            return min(max(floor(x / unit) * unit if is_apart else x, span.low), span.high)
        before = max((other.high for other in self.target.spans if other.high <= x), default=x)
        return before if before > within else span.low if span.low != beyond else within

    def _error(self, low: mpq, high: mpq) -> Real:
        target, spans = self.target, self.spans(low, high)
        if low == high:
            return real(0)
        if target.holes or any(span.far for span in spans):
            return real(fit(target, self.form, self.tolerance / 32, spans, is_quiet=True).upper)
        with floating(target.bits + self._order * max(magnitude(high) - magnitude(high - low), 0)):
            grid = Grid(Reduction(target, spans, self.form).sample, spans, 3 * self._order, target)
            exchange = Exchange(grid, self.form, self.tolerance / 32, target.bits, is_quiet=True)
            try:
                exchange.run()
            except Noise:
                return real(ZERO)
            return exchange.upper


def _clipped(spans: list[Span], low: mpq, high: mpq) -> Iterator[Span]:
    for span in spans:
        ends = max(span.low, low), min(span.high, high)
        is_far = ends[span.far > 0] == span[span.far > 0]
        if ends[0] <= ends[1]:
            yield Span(*ends, span.part, span.far if is_far else 0)


def _log(ratio: Real) -> Real:
    return real(math.log(ratio)) if abs(ratio - 1) > 2**-20 else ratio - 1
