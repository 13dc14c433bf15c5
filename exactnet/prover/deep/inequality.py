"""One inequality in normal form, and the methods for it, from the cheapest to the dearest."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ..points.trace import Trace
from ..proof.derivation import Known
from ..smt.theory import Solved
from ..tactic import Counterexample, Exhausted, NoProof, Unknown, Vanishing
from .context import Context
from .differences import SlopeBounds, Steep
from .homogeneous import Scaling
from .ideals import by_cover
from .ranges.hulls import heights
from .ranges.intervals import End, stronger
from .witness import WitnessSearch
from .zero_one import Separated

_BRIEF = 400_000  # effort
_MOST_COVERED = 6  # variables
_HEIGHTS = (4, 8, 24)  # of the windows that the solver tries before it takes in everything


class Inequality:
    """`refutes` raises Counterexample if the claim itself is seen to fail at a point."""

    def __init__(self, context: Context, goal: Fact, refutes: Callable[[Trace], None]) -> None:
        self.context, self.goal, self.budget = context, goal, context.budget
        self.known: Known | None = None
        self.bound: End | None = None  # the best that has been proved
        self._refutes = refutes

    @cached_property
    def search(self) -> WitnessSearch:
        def inspect(trace: Trace) -> None:
            if not trace.holds(self.goal):
                self._refutes(trace)

        return WitnessSearch(self.context, self.goal.poly, inspect)

    def by_bounds(self) -> Known | None:
        """Methods whose work grows with the network's size, and no faster."""
        context, form = self.context, self.goal.poly
        self.bound = context.ranges.lower(form)
        if not self._is_settled() and context.surrogates.is_curved(form):
            with suppress(Rejected):
                self.bound = stronger(self.bound, context.surrogates.span(form).below)
        return context.ranges.settled(self.goal, self.bound)

    def by_structure(self) -> Known | None:
        return self._by_orders() or self._by_slopes()

    def by_scaling(self) -> Known | None:
        context, form = self.context, self.goal.poly
        indices = context.terms.reachable([form])[0]
        if len(indices) != 1 or not context.terms.gates([form]).isdisjoint(("relu", "floor")):
            return None
        try:
            return Scaling(context, -1 - indices[0]).prove(self.goal)
        except Exhausted:
            raise
        except (NoProof, Rejected):
            return None

    def by_samples(self) -> None:
        self.search.sample()

    def by_brief_search(self) -> None:
        self.search.run_briefly()

    def by_search(self) -> None:
        self.search.run()

    def by_ideal(self) -> Known | None:
        """The goal holds if it does for the ideal, with the error at its worst."""
        context, form = self.context, self.goal.poly
        if not context.surrogates.is_curved(form):
            return None
        surrogate = context.surrogates.of(form)
        is_same = surrogate.is_exact and not (
            context.surrogates.has_folds(form) or context.digits.is_eager
        )
        if is_same or surrogate.ideal.is_constant or surrogate.error.below is None:
            return None
        if len(context.terms.reachable([surrogate.ideal])[0]) > _MOST_COVERED:
            return None
        ideal = Fact(self.goal.relation, surrogate.ideal + surrogate.error.below.value)
        try:
            known = by_cover(context, ideal)
        except (Counterexample, Vanishing) as failure:
            point = [*failure.points[0], *[ZERO] * context.dimension][: context.dimension]
            if found := self.search.attempt(point):
                self.search.descend(found[1])
            return None
        except Exhausted:
            raise
        except (Unknown, Rejected):
            return None
        return context.forms.conclude(self.goal, [(ONE, known), (ONE, surrogate.error.below.known)])

    def by_splits(self) -> Known | None:
        """None only if the solver's solution is spoilt by a gate that it does not know."""
        context = self.context
        if self.goal.relation == ">=":
            with self.budget.at_most(min(_BRIEF, self.budget.left) // 4):
                if known := context.branches.prove(self.goal.poly):
                    return known
        tallest = max(heights(context.forms, [self.goal.poly]).values(), default=0)
        for height in (*(h for h in _HEIGHTS if h < tallest), None):
            with self.budget.at_most(self.budget.left // (8 if height else 1)):
                solver = context.solver([self.goal.poly], height)
                solver.watcher = self.search.offer
                try:
                    return solver.prove(self.goal)
                except Solved as solution:
                    self.search.offer(solution.values)
        return None

    def _is_settled(self) -> bool:
        return self.context.ranges.settled(self.goal, self.bound) is not None

    def _by_orders(self) -> Known | None:
        if self.goal.relation != ">=":
            return None
        try:
            return self.context.orders.prove(self.goal.poly)
        except Separated as found:
            values = {}
            for index, is_above in found.above.items():
                span = self.context.ranges.of_base(-1 - index)
                end = span.high if is_above else span.low
                values[-1 - index] = (ONE if is_above else ZERO) if end is None else end
            self.search.offer(values)
            return None

    def _by_slopes(self) -> Known | None:
        context = self.context

        def finish(goal: Fact) -> Known | None:
            with self.budget.at_most(_BRIEF), suppress(Solved):
                return context.ranges.prove(goal) or context.solver([goal.poly]).prove(goal)
            return None

        with self.budget.at_most(self.budget.left // 3):
            try:
                return SlopeBounds(context.fans, self.goal).prove(finish, context.samples[2:5])
            except Steep as steep:
                facts, self.search.has_two_copies = [self.goal.negated()], True
                for base, low, high in steep.pieces:
                    u = Poly.unknown(base)
                    facts += [] if low is None else [Fact(">=", u - low)]
                    facts += [] if high is None else [Fact(">=", high - u)]
                self.search.solve(facts)
        return None
