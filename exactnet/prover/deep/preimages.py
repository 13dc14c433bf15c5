"""Working backwards through the blocks, from a value of some deep base to an input."""

from __future__ import annotations

from collections.abc import Callable

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ONE, floor
from ...kernel.arithmetic.polynomial import Poly
from ..points.rationals import bisected
from ..points.trace import Trace
from .context import Context
from .normal.linear_forms import Residue, linear
from .points import Point, slope_of, slopes_at

_NEWTON_STEPS = 10
_BISECTIONS = 128


class Preimages:
    """Each method starts from a point, and changes as little of it as it can."""

    def __init__(self, context: Context) -> None:
        self.context, self.terms, self.forms = context, context.terms, context.forms
        self.ranges, self.fans = context.ranges, context.fans

    def of(self, base: int, value: mpq, trace: Trace) -> Point | None:
        """A point at which the base has the value, or comes near it."""
        forms, stages = self.forms, self.context.stages
        while base >= 0:
            forms.budget.spend(30)
            if (parent := self.fans[base].parent) is not None:
                now = trace.of(Poly.unknown(parent))
                base, value = parent, self._step_back(base, parent, value, _distance_from(now))
                continue
            is_linear = forms.kind(base) in ("name", "floor")
            form = self.terms.atoms[base].arguments[0] if is_linear else Poly.unknown(base)
            if len(parts := linear(form)) == 1 and is_linear:
                base, value = parts[0][0], (value - form.constant) / parts[0][1]
            elif (stage := stages.stage(form)) and (found := stages.bounds(stage)):
                ends = found[0].at_low, found[0].at_high
                base, value = stage.base, self._crossing(stage.template - value, *ends)
            else:
                return self._by_newton(form - value, trace)
        return self._by_newton(Poly.unknown(base) - value, trace)

    def of_least(self, form: Poly, trace: Trace) -> Point | None:
        """Go back along the form's latest chain, at each fan the way that keeps its share least."""
        rest = Residue(self.forms, form)
        if (base := rest.latest) is None or (ends := self.ranges.of_base(base).ends) is None:
            return None
        share = rest.share(base)
        value = min(share.corners(*ends), key=share.at)
        while (parent := self.fans[base].parent) is not None:
            self.forms.budget.spend(30)
            base, value = parent, self._step_back(base, parent, value, rest.share(parent).at)
        return self.of(base, value, trace)

    def _step_back(self, base: int, parent: int, value: mpq, cost: Callable[[mpq], mpq]) -> mpq:
        shape, span = self.fans[base].shape, self.ranges.of_base(parent)
        options = [x for x in shape.preimages(value) if self._clamped(parent, x) == x]
        if options:
            return min(options, key=cost)
        corners = shape.corners(span.low, span.high)
        return min(corners, key=lambda x: (abs(shape.at(x) - value), cost(x)))

    def _by_newton(self, gap: Poly, trace: Trace) -> Point:
        """Once in the right cell, a step is exact. A stuck variable hands on to the next."""
        indices, atoms = self.terms.reachable([gap])
        names = [-1 - index for index in indices if -1 - index not in self.context.solved]
        for _ in range(_NEWTON_STEPS + min(len(names), 64)):
            if not (names and (height := trace.of(gap))):
                break
            name, point = names[-1], trace.point.copy()
            slope = slope_of(gap, slopes_at(self.forms, atoms, trace, {name: ONE}))
            point[-1 - name] = self._clamped(
                name, point[-1 - name] - (height / slope if slope else 0)
            )
            moved = self.context.trace(point)
            if abs(moved.of(gap)) < abs(height):
                trace = moved
            else:
                names.pop()
        return trace.point

    def _crossing(self, template: Poly, start: mpq, end: mpq) -> mpq:
        """Where a term in one variable changes sign, or else the end at which it is nearer to."""

        def at(x: mpq) -> mpq:
            return Trace(self.terms, self.forms.budget, [x]).of(template)

        if (first := at(start)) * at(end) < 0:
            width = abs(end - start) / 2**_BISECTIONS
            start, end = bisected(lambda x: at(x) * first > 0, start, end, width)
        return min(start, end, key=lambda x: abs(at(x)))

    def _clamped(self, base: int, x: mpq) -> mpq:
        span = self.ranges.of_base(base)
        x = mpq(floor(x + HALF)) if base in self.ranges.whole else x
        x = x if span.low is None else max(x, span.low)
        return x if span.high is None else min(x, span.high)


def _distance_from(here: mpq) -> Callable[[mpq], mpq]:
    return lambda x: abs(x - here)
