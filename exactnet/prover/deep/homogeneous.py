"""Iterations that read the input at every stage, such as Newton's for a reciprocal or a root.

With x = t^p, such a stage usually commutes with scaling: S(t^k w, t^p) = t^k S(w, 1). Then the
iterate over t^k follows a recursion in one variable, whose range is found stage by stage.
"""

from __future__ import annotations

from itertools import product as every_choice

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import variables
from ..points.trace import Trace
from ..proof.derivation import (
    UNCHANGED,
    Known,
    added,
    combination,
    product,
    rewritten,
    unfolded,
)
from ..proof.gate_lemmas import active, inverse_facts
from .context import Context
from .ideals import covered
from .ranges.intervals import Span
from .ranges.stages import Stage

W, T = variables(2)  # in a stage's template: the iterate and the input
_POWERS = list(every_choice((1, 2, 3, 4, 5), (-1, 1)))  # (p, k)
_FEWEST_STAGES = 3


class Scaling:
    def __init__(self, context: Context, x: int) -> None:
        self.context, self.terms, self.stages = context, context.terms, context.stages
        self.name, self.x = x, Poly.unknown(x)

    def prove(self, goal: Fact) -> Known | None:
        """Raises whatever the last cover does."""
        terms, span = self.terms, self.context.ranges.of_base(self.name)
        if span.ends is None or span.ends[0] <= 0:
            return None
        p, k, last, chain = max(
            (self._chain(goal.poly, p, k) for p, k in _POWERS), key=lambda found: len(found[3])
        )
        if last is None or len(chain) < _FEWEST_STAGES:
            return None
        t = terms.root(self.x, p) if p > 1 else self.x
        scale = T if k > 0 else terms.inverse(T)
        root = self.context.ranges.span(t)
        is_power = self._is_power(t, p, span)
        w, is_scaled = self._start(chain[-1].base, root, p, k, is_power)
        for stage in reversed(chain):
            y, on_unit = (
                Poly.unknown(stage.base),
                terms.substitute([stage.template], [W, Poly.of(1)]),
            )
            moved = self._moved(stage.template, [y, self.x], [is_scaled, is_power])
            (scaled,) = terms.substitute([stage.template], [scale * W, T**p])
            identity = Fact("=", scaled - scale * on_unit[0])
            commutes = covered(self.context, identity, [w, root])
            w = self.stages.image(on_unit[0], w)
            is_scaled = added("=", [(ONE, moved), (ONE, commutes)])
        values = [Poly.unknown(last.base), self.x, t]
        moved = self._moved(last.template, values, [is_scaled, is_power, UNCHANGED])
        (plain,) = terms.substitute([last.template], [scale * W, T**p, T])
        shown = covered(self.context, Fact(goal.relation, plain), [w, root])
        return self.context.forms.conclude(goal, [(ONE, shown), (ONE, moved)])

    def _chain(self, form: Poly, p: int, k: int) -> tuple[int, int, Stage | None, list[Stage]]:
        """The goal as a stage, and the stages before it that commute with this scaling."""
        others = [self.name, *(self.terms.root(self.x, p).unknowns() if p > 1 else ())]
        last = stage = self.stages.stage(form, others)
        chain, merged = list[Stage](), 0
        while last and stage and (stage := self.stages.stage(Poly.unknown(stage.base), others[:1])):
            if self._commutes(stage.template, p, k):
                chain.append(stage)
            elif chain or (merged := merged + 1) > _FEWEST_STAGES:
                break
            else:  # it belongs to the goal
                last = Stage(
                    self.terms.substitute([last.template], [stage.template])[0], stage.base
                )
        return p, k, last, chain

    def _commutes(self, template: Poly, p: int, k: int) -> bool:
        w, t = mpq(7, 11), mpq(3, 5)
        scaled, plain = (
            Trace(self.terms, self.context.budget, point).of(template)
            for point in ([t**k * w, t**p], [w, ONE])
        )
        return scaled == t**k * plain

    def _is_power(self, t: Poly, p: int, span: Span) -> Known:
        """x - t^p = 0."""
        if p == 1:
            return UNCHANGED
        value = self.terms.relu(self.x)
        defined = unfolded(self.terms, t)
        return added("=", [(-ONE, defined), (-ONE, active(self.x, value, span.facts[0]))])

    def _start(self, base: int, root: Span, p: int, k: int, is_power: Known) -> tuple[Span, Known]:
        """The first iterate y over t^k, and that y - t^k (y / t^k) = 0."""
        terms, y, t = self.terms, Poly.unknown(base), root.poly
        positive = combination(Fact(">", t), [(ONE, root.facts[0])])
        inverts, _ = inverse_facts(terms, positive)
        # As y reads nothing but x, it is a term in t.
        (in_x,) = terms.substitute([y], [W] * -self.name)
        same = self._moved(in_x, [self.x], [is_power])
        template = terms.substitute([in_x], [W**p])[0] * (terms.inverse(W) if k > 0 else W)
        parts = [(ONE, same), (-ONE, product("=", y - same.poly, inverts))]
        return self.stages.image(template, root), added("=", parts)

    def _moved(self, template: Poly, values: list[Poly], equations: list[Known]) -> Known:
        news = [value - known.poly for value, known in zip(values, equations, strict=True)]
        before, after = (self.terms.substitute([template], side)[0] for side in (values, news))
        return rewritten(before - after, template, values, equations)
