"""Carrying a square back through a fold.

If v = f(u) has slope s or -s everywhere, then v^2 - s^2 u^2 is piecewise linear, so the fan on u
can cancel it. That one identity is behind every sawtooth squarer, in any base.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import HALF, ONE, ZERO, ceiling, floor
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact, Range, integers, reals
from ....kernel.gates import SQUARE
from ...proof.certificate import Proof
from ...proof.derivation import Known, Theorem, rewritten
from ..lemmas import X
from ..normal.breakpoints import Shape, through
from ..normal.linear_forms import linear
from ..normal.normalise import Normaliser
from ..ranges.intervals import End, Span
from ..univariate import Extremes, range_rule

Squares = Sequence[tuple[mpq, int]]  # weighted squares of a base's children
IDENTITY = Shape(ONE)
_MOST_POINTS = 128  # of a grid, at which a remainder is evaluated one by one


class Curve(NamedTuple):
    """A piecewise-linear function, plus weighted squares of others."""

    line: Shape
    squares: tuple[tuple[mpq, Shape], ...] = ()

    @property
    def knots(self) -> set[mpq]:
        return {
            knot for shape in (self.line, *(s for _, s in self.squares)) for knot in shape.knots
        }

    def along(self, points: list[mpq]) -> list[mpq]:
        values = self.line.along(points)
        for weight, shape in self.squares:
            values = [v + weight * y * y for v, y in zip(values, shape.along(points), strict=True)]
        return values

    def parabola(self, points: list[mpq]) -> tuple[mpq, mpq, mpq]:
        """The coefficients, highest first, of the one through three points."""
        (a, b, c), (p, q, r) = points, self.along(points)
        first = (q - p) / (b - a)
        second = ((r - q) / (c - b) - first) / (c - a)
        return second, first - second * (a + b), p - first * a + second * a * b

    def extremes(self, low: mpq, high: mpq) -> Extremes:
        corners = sorted({low, high, *(knot for knot in self.knots if low < knot < high)})
        points = sorted([*corners, *((a + b) * HALF for a, b in pairwise(corners))])
        heights, cuts = self.along(points), corners.copy()
        for i in range(1, len(points), 2):
            before, middle, after = heights[i - 1 : i + 2]
            if abs(after - before) < 2 * abs(bend := before - 2 * middle + after):
                cuts.append(points[i] - (points[i + 1] - points[i]) * (after - before) / (2 * bend))
        return self.among(sorted(cuts))

    def among(self, cuts: list[mpq]) -> Extremes:
        values = list(zip(self.along(cuts), cuts, strict=True))
        (least, at_least), (most, at_most) = min(values), max(values)
        return Extremes(least, most, at_least, at_most, cuts)


class Fit(NamedTuple):
    """A fan's share and squares = weight * carrier^2 + line(base) + remainder."""

    weight: mpq
    carrier: int
    line: Shape
    remainder: Span


class Folds:
    def __init__(self, proof: Proof, normaliser: Normaliser) -> None:
        self.proof, self.terms, self.normaliser = proof, proof.terms, normaliser
        self.forms, self.ranges, self.fans = normaliser.forms, normaliser.ranges, normaliser.fans
        self.peaks: dict[
            int, tuple[mpq, mpq, mpq]
        ] = {}  # a remainder's width, and where its ends are
        self._rules: dict[tuple[Curve, Poly, Range], tuple[Extremes, Theorem]] = {}

    def square(self, base: int) -> Poly:
        return self.terms.polynomial(SQUARE, Poly.unknown(base))

    def interpolated(self, base: int, share: Shape, squares: Squares) -> Fit:
        """By the parabola through the ends of the folded part and a knot near its middle."""
        curve = self._curve(share, squares)
        weight, slope, constant = curve.parabola(self._anchors(base, curve))
        return self._fit(base, share, squares, weight, base, Shape(slope, (), constant))

    def by_support(
        self, base: int, squares: Squares
    ) -> dict[tuple[mpq, mpq], list[tuple[mpq, int]]]:
        """The squares, by the part of the base's range on which their children move."""
        groups: dict[tuple[mpq, mpq], list[tuple[mpq, int]]] = {}
        for weight, child in squares:
            support = _folded_part(self.fans[child].shape, *self._ends(base))
            groups.setdefault(support, []).append((weight, child))
        return groups

    def unfolded(
        self, base: int, squares: Squares, support: tuple[mpq, mpq], *, clips: bool
    ) -> Fit:
        """At the top of a chain: the square of the base, or of the base clipped to the support."""
        curve, carrier, shape = self._curve(Shape(ZERO), squares), base, IDENTITY
        (low, high), (start, end) = self._ends(base), support
        if clips and support != (low, high):
            clip = through([start - 1, start, end, end + 1], [start, start, end, end])
            form = self.normaliser.normal(clip.term(self.terms, Poly.unknown(base))).form
            clipped = self.fans.place(form).base
            if clipped is not None and self.fans[clipped].parent == base:
                carrier, shape = clipped, self.fans[clipped].shape
        steepness = sum((w * f.main_line(start, end).slope ** 2 for w, f in curve.squares), ZERO)
        weight = steepness / shape.main_line(start, end).slope ** 2
        points = sorted({low, high, *(knot for knot in curve.knots if low < knot < high)})
        line = through(points, Curve(Shape(ZERO), (*curve.squares, (-weight, shape))).along(points))
        return self._fit(base, Shape(ZERO), squares, weight, carrier, line)

    def is_interpolant(self, base: int, share: Shape) -> bool:
        """Whether the share's many corners all lie on one parabola."""
        core = self.fans.core(base)
        if core is None or len(points := share.corners(*core)) < 5:
            return False
        weight, slope, constant = Curve(share).parabola(points[:3])
        return share.along(points) == [(weight * u + slope) * u + constant for u in points]

    def is_continued(self, base: int, share: Shape, parent_share: Shape) -> bool:
        """Whether the parent's share would nearly cancel the kinks of this one's parabola."""
        fan, curve = self.fans[base], Curve(share)
        weight, slope, _ = curve.parabola(self._anchors(base, curve))
        core, own = (
            fan.parent is not None and self.fans.core(fan.parent),
            dict(parent_share.kinks),
        )
        for knot, jump in fan.shape.kinks:
            kink = own.get(knot, ZERO) + jump * (slope + 2 * weight * fan.shape.at(knot))
            if core and core[0] < knot < core[1] and 16 * abs(kink) > abs(weight * jump):
                return False
        return bool(weight)

    def _ends(self, base: int) -> tuple[mpq, mpq]:
        return self.ranges.of_base(base).ends or (ZERO, ZERO)

    def _curve(self, share: Shape, squares: Squares) -> Curve:
        return Curve(share, tuple((w, self.fans[child].shape) for w, child in squares))

    def _anchors(self, base: int, curve: Curve) -> list[mpq]:
        low, high = self.fans.core(base) or self._ends(base)
        shape = curve.squares[0][1] if curve.squares else curve.line
        if curve.squares:
            low, high = _folded_part(shape, low, high)
        centre = (low + high) * HALF
        middle = min(shape.corners(low, high)[1:-1], key=lambda k: abs(k - centre), default=centre)
        return [low, middle, high]

    def _fit(
        self, base: int, share: Shape, squares: Squares, weight: mpq, carrier: int, line: Shape
    ) -> Fit:
        u, (low, high) = Poly.unknown(base), self._ends(base)
        named = [*squares, (-weight, carrier)]
        shapes = [(w, IDENTITY if name == base else self.fans[name].shape) for w, name in named]
        scale, rest = max(abs(w) for w, _ in named) or ONE, share.plus(line, -ONE)
        curve = Curve(rest.scaled(1 / scale), tuple((w / scale, shape) for w, shape in shapes))
        self.forms.budget.spend(250 + 20 * len(curve.knots))
        domain, grid = reals(low, high), self.normaliser.digits.grid(base)
        argument, premises = X, self.ranges.of_base(base).closed_facts
        if grid is not None and high - low <= _MOST_POINTS * grid.step:  # count its steps instead
            count = grid.counts(self.forms, self.ranges.of_base(base))
            domain = integers((low - grid.origin) / grid.step, (high - grid.origin) / grid.step)
            u, argument = count.poly, X * grid.step + grid.origin
            premises = [*count.closed_facts, grid.whole]
        key = curve, argument, domain
        if key not in self._rules:
            self._rules[key] = self._remainder(*key)
        found, rule = self._rules[key]
        if found.low < found.high:
            self.peaks[base] = scale * (found.high - found.low), found.at_low, found.at_high
        parts = [(ONE, self.forms.term(rest, base)), *((w, self.square(name)) for w, name in named)]
        poly = Poly.combination(parts)

        def side(sign: mpq, value: mpq) -> End:
            def parts() -> list[tuple[mpq, Known]]:
                bound = self.normaliser.lemmas.apply(rule, [u], *premises)[sign < 0]
                links = [(sign * w, self._square_link(name)) for w, name in named if name != base]
                return [(scale, bound), *links]

            return End(
                scale * value, self.forms.conclude(Fact(">=", poly * sign - scale * value), parts)
            )

        return Fit(weight, carrier, line, Span(poly, side(ONE, found.low), side(-ONE, -found.high)))

    def _remainder(self, curve: Curve, u: Poly, domain: Range) -> tuple[Extremes, Theorem]:
        parts = [(ONE, curve.line.term(self.terms, u))]
        for weight, shape in curve.squares:
            parts.append((weight, self.terms.polynomial(SQUARE, shape.term(self.terms, u))))
        if domain.integer:
            counts = list(map(mpq, range(ceiling(domain.low), floor(domain.high) + 1)))
            points = [u.constant + linear(u)[0][1] * n for n in counts]
            found = curve.among(points)._replace(cuts=counts[1:])
        else:
            found = curve.extremes(domain.low, domain.high)
        return found, range_rule(self.proof, Poly.combination(parts), domain, found)

    def _square_link(self, name: int) -> Known:
        """The square of a name is that of its definition."""
        terms, definition = self.terms, self.forms.definitions[name]
        difference = self.square(name) - terms.polynomial(SQUARE, definition)
        template = terms.polynomial(SQUARE, X)
        return rewritten(difference, template, [Poly.unknown(name)], [self.forms.equation(name)])


def _folded_part(shape: Shape, low: mpq, high: mpq) -> tuple[mpq, mpq]:
    """The interval, without any flat piece at either end."""
    moving = [piece for piece in shape.pieces(low, high) if piece[2]]
    return (moving[0][0], moving[-1][1]) if moving else (low, high)
