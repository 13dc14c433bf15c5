"""A chain of sawtooths in closed form.

The wave T(y) is the distance from y to the nearest even integer. It is symmetric about every
integer. So if f folds at one steepness s, and is an integer at each of its knots, then T(f(u)) is
T(s u + c). Going back like this turns any number of folds into one floor and one absolute value.
"""

from __future__ import annotations

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between
from ..proof.derivation import Known, combination, later
from .lemmas import W, X, Y, by_pieces
from .normal.blocks import Fans
from .normal.breakpoints import Shape
from .ranges.intervals import Span

_SHORTEST = 3  # folds that are worth a floor
_MOST_WAVES = 12


class Sawtooths:
    def __init__(self, fans: Fans) -> None:
        self.fans, self.forms, self.terms = fans, fans.forms, fans.forms.terms
        self.lemmas, self.ranges = fans.ranges.lemmas, fans.ranges
        self._count = 0

    def closed(self, form: Poly) -> Known | None:
        """form - its closed form = 0, if it reads a few chains, and only at their ends."""
        short = form
        for name in sorted({self.forms.base(u) for u in form.unknowns()}, reverse=True):
            # A skip connection spells each fold's input with the ReLUs of all the earlier folds.
            if self.fans[name].folds and name in map(self.forms.base, short.unknowns()):
                self.forms.budget.spend(10 * len(short.coefficients))
                short = self.fans.shortened(short, name) or short
        equation = self.forms.rewriting(short, self._equation)
        if not 0 < self._count <= _MOST_WAVES:
            return None
        return self.forms.conclude(Fact("=", form - short + equation.poly), [(ONE, equation)])

    def _wave(self, y: Poly) -> Poly:
        offset = y - self.terms.floor((y + 1) / 2) * 2
        return self.terms.relu(offset) * 2 - offset

    def _equation(self, name: int) -> Known | None:
        fan = self.fans.known.get(name)
        ends = fan and fan.folds >= _SHORTEST and self.ranges.of_base(name).ends
        if not ends or ends[0] == ends[1] or self._count > _MOST_WAVES:
            return None
        low, width = ends[0], ends[1] - ends[0]
        base, line, steps = name, Shape(1 / width, (), -low / width), []
        while (parent := self.fans[base].parent) is not None:
            self.forms.budget.spend(100)
            inner = self.fans[base].shape.scaled(line.slope, line.constant)
            is_even = len(set(map(abs, inner.slopes))) == 1
            if not is_even or any(value.denominator != 1 for value in inner.along(inner.knots)):
                break
            steps.append((line.term(self.terms, Poly.unknown(base)), inner, parent))
            base, line = parent, inner._replace(kinks=())
        if len(steps) < _SHORTEST:
            return None
        self._count += 1

        def parts() -> list[tuple[mpq, Known]]:
            unit = [
                combination(Fact(">=", known.poly / width), [(1 / width, known)])
                for known in self.ranges.of_base(name).facts
            ]
            goal = Fact("=", X - self._wave(X))
            rule = self.lemmas.shared("wave", lambda: self.lemmas.decided(between(0, X, 1), [goal]))
            start = self.lemmas.apply(rule, [steps[0][0]], *unit)[0]
            return [(width, known) for known in (start, *(self._back(*step) for step in steps))]

        wave = self._wave(line.term(self.terms, Poly.unknown(base)))
        return self.forms.conclude(Fact("=", Poly.unknown(name) - low - wave * width), parts)

    def _back(self, y: Poly, shape: Shape, parent: int) -> Known:
        """T(y) is T of the shape's first line, as y is shape(parent)."""
        u, first = Poly.unknown(parent), shape._replace(kinks=())
        line = first.term(self.terms, u)
        goal = Fact("=", self._wave(y) - self._wave(line))

        def argue(piece: Span) -> Known:
            passed = sum(piece.low is not None and knot <= piece.low for knot in shape.knots)
            sign, point = shape.slopes[passed] / shape.slope, shape.knots[max(passed - 1, 0)]
            shift = (shape.at(point) - sign * first.at(point)) / 2
            zero = shape.plus(first, -sign).scaled(ONE, -2 * shift)
            equal = Fact("=", y - line * sign - 2 * shift)
            known = self.forms.conclude(equal, self.lemmas.shape_parts(zero, piece, ZERO))
            hypotheses = [Fact("integer", W), Fact("=", X - Y * sign - W * 2)]
            same = Fact("=", self._wave(X) - self._wave(Y))
            rule = self.lemmas.shared(
                ("wave", sign), lambda: self.lemmas.decided(hypotheses, [same])
            )
            return self.lemmas.apply(rule, [y, line, Poly.of(shift)], known)[0]

        return later(goal, lambda: by_pieces(Span(u), shape.knots, goal, argue))
