"""Small lemmas in variables, each proved once and used at every block that fits it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import Terms, variables
from ..proof.derivation import (
    Known,
    Theorem,
    cases,
    combination,
    given,
    instance,
    joined,
    later,
    product,
    used,
)
from ..proof.gate_lemmas import active, inactive, relu_facts
from ..smt.theory import Solved, Solver
from ..tactic import Budget, Unknown
from .normal.breakpoints import Shape
from .ranges.intervals import End, Span

X, Y, W = variables(3)
_LEMMA_EFFORT = 10_000_000


def by_pieces(span: Span, cuts: Sequence[mpq], goal: Fact, argue: Callable[[Span], Known]) -> Known:
    """The goal, argued on each part of the span between increasing cuts."""
    if not cuts:
        return argue(span)
    middle = len(cuts) // 2
    cut, signs = cuts[middle], cases(span.poly - cuts[middle])
    above = by_pieces(span._replace(below=End(cut, signs[0])), cuts[middle + 1 :], goal, argue)
    below = by_pieces(span._replace(above=End(-cut, signs[1])), cuts[:middle], goal, argue)
    return joined(signs, above, below, goal)


class Lemmas:
    def __init__(self, terms: Terms, budget: Budget) -> None:
        self.terms, self.budget = terms, budget
        self._rules: dict[Hashable, Theorem] = {}

    def shared(self, key: Hashable, make: Callable[[], Theorem]) -> Theorem:
        if key not in self._rules:
            self._rules[key] = make()
        return self._rules[key]

    def decided(self, hypotheses: Sequence[Fact], conclusions: Sequence[Fact]) -> Theorem:
        """A true piecewise-linear lemma."""

        def prove() -> list[Known]:
            try:
                with self.budget.freely(), self.budget.limited(_LEMMA_EFFORT):
                    solver = Solver(self.terms, self.budget, map(given, hypotheses))
                    return [solver.prove(goal) for goal in conclusions]
            except Solved:
                raise Unknown("a lemma about a block is false") from None

        return Theorem(hypotheses, conclusions, prove)

    def apply(self, rule: Theorem, arguments: Sequence[Poly], *premises: Known) -> list[Known]:
        self.budget.spend(40 + 8 * sum(len(fact.poly.coefficients) for fact in rule.conclusions))
        return used(rule, arguments, premises, instance(self.terms, rule.conclusions, arguments))

    def relu_at_most(self, z: Poly, value: Poly, not_negative: Known, not_less: Known) -> Known:
        """w - relu(z) >= 0, from w >= 0 and w - z >= 0. All three may be strict."""
        relation, w = not_negative.fact.relation, not_negative.poly
        rule = self.shared(("at most", relation), lambda: self._at_most(relation))
        return used(rule, [z, w], [not_negative, not_less], [Fact(relation, w - value)])[0]

    def scaled_relu(self, z: Poly, y: Poly, scale: mpq, equation: Known, result: Poly) -> Known:
        """From z - scale * y = 0: relu(z) in terms of relu(y). `result` is their difference."""
        sign = ONE if scale > 0 else -ONE
        rule = self.shared(("scaled", sign), lambda: self._scaled(sign))
        return used(rule, [z, y, Poly.of(abs(scale))], [equation], [Fact("=", result)])[0]

    def floor_is(self, z: Poly, whole: Known, below: Known, near: Known) -> Known:
        """floor(z) - n = 0, as n is an integer, z - n >= 0 and n + 1 - z > 0."""
        hypotheses = [Fact("integer", Y), Fact(">=", X - Y), Fact(">", Y + 1 - X)]
        rule = self.shared(
            "floor", lambda: self.decided(hypotheses, [Fact("=", self.terms.floor(X) - Y)])
        )
        return self.apply(rule, [z, whole.poly], whole, below, near)[0]

    def difference(self, shape: Shape, a: Poly, b: Poly, least: Known, most: Known) -> Known:
        """w + shape(a) - shape(b) >= 0, from w + s (a - b) >= 0 for both extreme slopes."""
        w, relation = least.poly - (a - b) * min(shape.slopes), least.fact.relation
        rule = self.shared((relation, shape), lambda: self._difference(shape, relation))
        return self.apply(rule, [a, b, w], least, most)[0]

    def whole_relu(self, z: Poly, scale: mpq, whole: Known) -> Known:
        """scale * relu(z) is an integer, as scale * z is."""
        return self.apply(self.shared("whole", self._whole), [z, Poly.of(scale)], whole)[0]

    def shape_span(self, shape: Shape, span: Span) -> Span:
        poly = shape.term(self.terms, span.poly)

        def side(sign: mpq) -> End | None:
            signed = shape.scaled(sign)
            if (least := signed.least(span.low, span.high)) is None:
                return None
            goal = Fact(">=", poly * sign - least)
            known = later(goal, lambda: combination(goal, self.shape_parts(signed, span, least)))
            return End(least, known)

        return Span(poly, side(ONE), side(-ONE))

    def hats(self, span: Span, knots: Sequence[mpq]) -> list[Known | None]:
        """The facets of the convex hull of u and its ReLUs, for knots inside u's span.

        Each says that a multiple of a hat function is not negative: one for each end, and one for
        each knot. The hat of a lone knot on the whole line is the constant 1, and needs no fact.
        """
        u, zero = span.poly, given(Fact(">=", Poly.of(0)))
        gates = [(u - knot, self.terms.relu(u - knot)) for knot in knots]
        # Each point has a term R with R >= 0 and R >= u - point. At a knot it is the ReLU.
        points = [(knot, *relu_facts(*gate)) for knot, gate in zip(knots, gates, strict=True)]
        first = (span.below.value, span.below.known, zero) if span.below else None
        last = (-span.above.value, zero, span.above.known) if span.above else None
        row, found = [first, *points, last], list[Known | None]()
        self.budget.spend(50 * len(knots))
        for before, knot, after, (z, value) in zip(row, knots, row[2:], gates, strict=False):
            if before and after:
                share = (after[0] - knot) / (after[0] - before[0])
                mean, shift = [(share, before), (1 - share, after)], ZERO
            elif neighbour := before or after:
                mean, shift = [(ONE, neighbour)], max(neighbour[0] - knot, ZERO)
            else:
                found.append(None)
                continue
            w = Poly.combination(((c, point[1].poly) for c, point in mean), shift)
            not_negative = combination(Fact(">=", w), [(c, point[1]) for c, point in mean])
            not_less = combination(Fact(">=", w - z), [(c, point[2]) for c, point in mean])
            found.append(self.relu_at_most(z, value, not_negative, not_less))
        return [points[0][2], *found, points[-1][1]]

    def shape_parts(self, shape: Shape, span: Span, least: mpq) -> list[tuple[mpq, Known]]:
        """Facts that add up to shape(u) - least, for u in the span, but for a constant."""
        u, low, high, parts, knots = span.poly, span.low, span.high, [], []
        for knot, jump in shape.kinks:
            if span.below and knot <= span.below.value:
                parts.append((jump, active(u - knot, self.terms.relu(u - knot), span.below.known)))
            elif span.above and knot >= -span.above.value:
                parts.append(
                    (jump, inactive(u - knot, self.terms.relu(u - knot), span.above.known))
                )
            else:
                knots.append(knot)
        slopes = shape.slopes[sum(low is not None and knot <= low for knot in shape.knots) :]
        if not knots:
            end = span.end(slopes[0])
            return [*parts, (abs(slopes[0]), end.known)] if end and slopes[0] else parts
        heights, row = [value - least for value in shape.along(knots)], [low, *knots, high]
        weights = [-slopes[0] if low is None else (shape.at(low) - least) / (knots[0] - low)]
        for before, knot, after, height in zip(row, knots, row[2:], heights, strict=False):
            sides = [abs(side - knot) for side in (before, after) if side is not None]
            weights.append(sum((height / side for side in sides), ZERO))
        last = slopes[len(knots)] if high is None else (shape.at(high) - least) / (high - knots[-1])
        pairs = zip([*weights, last], self.hats(span, knots), strict=True)
        return [*parts, *((weight, hat) for weight, hat in pairs if weight and hat)]

    def _at_most(self, relation: str) -> Theorem:
        value, signs = self.terms.relu(X), cases(X)
        hypotheses = [given(Fact(relation, Y)), given(Fact(relation, Y - X))]
        goal = Fact(relation, Y - value)
        on = combination(goal, [(ONE, hypotheses[1]), (-ONE, active(X, value, signs[0]))])
        off = combination(goal, [(ONE, hypotheses[0]), (-ONE, inactive(X, value, signs[1]))])
        return Theorem.of(hypotheses, [joined(signs, on, off, goal)])

    def _whole(self) -> Theorem:
        value, signs, whole = self.terms.relu(X), cases(X), given(Fact("integer", X * Y))
        goal = Fact("integer", value * Y)
        on = combination(goal, [(ONE, whole), (ONE, product("=", Y, active(X, value, signs[0])))])
        off = combination(goal, [(ONE, product("=", Y, inactive(X, value, signs[1])))])
        return Theorem.of([whole], [joined(signs, on, off, goal)])

    def _scaled(self, sign: mpq) -> Theorem:
        """For x = sign * w * y with w >= 0."""
        outer, inner, signs = self.terms.relu(X), self.terms.relu(Y), cases(Y)
        equation, positive = given(Fact("=", X - W * Y * sign)), given(Fact(">=", W))
        goal, shown = Fact("=", outer - W * (inner if sign > 0 else inner - Y)), []
        for side, case, decide in zip((ONE, -ONE), signs, (active, inactive), strict=True):
            parts = [(ONE, product(">=", Poly.of(1), positive, case)), (side * sign, equation)]
            x_sign = combination(Fact(">=", X * (side * sign)), parts)
            parts = [(-ONE, product("=", W, decide(Y, inner, case)))]
            if side == sign:
                parts += [(ONE, active(X, outer, x_sign)), (ONE, equation)]
            else:
                parts.append((ONE, inactive(X, outer, x_sign)))
            shown.append(combination(goal, parts))
        return Theorem.of([equation, positive], [joined(signs, shown[0], shown[1], goal)])

    def _difference(self, shape: Shape, relation: str) -> Theorem:
        """The shape is a sum of rising ramps, each times its slope."""
        slopes, knots, signs = shape.slopes, shape.knots, cases(X - Y)
        hypotheses = [given(Fact(relation, W + (X - Y) * s)) for s in (min(slopes), max(slopes))]
        goal = Fact(relation, W + shape.term(self.terms, X) - shape.term(self.terms, Y))
        relu, ordered, shown = self.terms.relu, Fact(">=", X - Y), []
        rise = relu(X) - relu(Y)
        outer = self.shared(
            "outer ramps",
            lambda: self.decided([ordered], [Fact(">=", X - Y - rise), Fact(">=", rise)]),
        )
        ramp = Fact(">=", rise - relu(X - W) + relu(Y - W))
        inner = self.shared("ramp", lambda: self.decided([ordered, Fact(">=", W)], [ramp]))
        for (a, b), case, known, extreme in zip(
            ((X, Y), (Y, X)), signs, hypotheses, (min(slopes), max(slopes)), strict=True
        ):
            order = combination(Fact(">=", a - b), [(ONE, case)])
            rises = [self.apply(outer, [a - knots[0], b - knots[0]], order)[0]]
            for k, after in pairwise(knots):
                rises += self.apply(inner, [a - k, b - k, Poly.of(after - k)], order)
            rises.append(self.apply(outer, [a - knots[-1], b - knots[-1]], order)[1])
            parts = [(abs(s - extreme), known) for s, known in zip(slopes, rises, strict=True)]
            shown.append(combination(goal, [(ONE, known), *parts]))
        return Theorem.of(hypotheses, [joined(signs, shown[0], shown[1], goal)])
