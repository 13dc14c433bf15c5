"""One fact in normal form, and the tables of the methods that it meets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..proof.derivation import Known, cases, combination, given, joined, squeezed
from ..smt.theory import Solved, Solver
from .context import Context
from .cuts import integer_cut, real_cut
from .inequality import Inequality
from .sawtooth import Sawtooths

if TYPE_CHECKING:
    from .tactic import DeepProver

_BRIEF, _BRIEF_PER_GATE = 100_000, 1000  # the effort of a first attempt
_MOST_HALVINGS = 24  # of real variables


class Method(NamedTuple):
    """Some only look for a counterexample. They raise if they find one."""

    run: Callable[[Task, int], Known | None]
    applies: Callable[[Task], bool]
    effort: Callable[[Task], int]


Table = Sequence[Method]


class Task:
    """One fact in one context, which lies `depth` cases deep."""

    def __init__(self, prover: DeepProver, context: Context, goal: Fact, depth: int) -> None:
        self.prover, self.context, self.goal, self.depth = prover, context, goal, depth
        self.budget, self.link = prover.budget, context.normaliser.normal(goal.poly)
        self.sign, relation = ONE, goal.relation
        if (
            relation == "!="
            and len(signs := {t.of(self.link.form) > 0 for t in context.samples}) == 1
        ):
            self.sign, relation = ONE if signs.pop() else -ONE, ">"
        form = self.link.form * self.sign
        self.normal = Fact(relation, form)
        facts = {"=": [Fact(">=", form), Fact(">=", -form)], "integer": [], "!=": []}
        self.sides: list[Inequality] = [
            Inequality(context, f, prover.refute_at) for f in facts.get(relation, [self.normal])
        ]
        self.is_linear: bool = context.forms.is_linear([form])
        self.brief: int = _BRIEF + _BRIEF_PER_GATE * len(context.terms.reachable([form])[1])

    @property
    def open_sides(self) -> list[Inequality]:
        return [side for side in self.sides if side.known is None]

    @property
    def left(self) -> int:
        return self.budget.left

    @cached_property
    def selector(self) -> Poly | None:
        """A cut of an integer that selects among many things. Nothing helps before it is made."""
        return integer_cut(self.context, self.normal.poly) if self.goal.relation != "!=" else None

    @property
    def is_worth_search(self) -> bool:
        """Within a case of a curved form, halving again is cheaper."""
        is_halving = self.depth and not self.is_linear and not self.context.ranges.whole
        return not (self.selector or is_halving)

    def run(self, table: Table) -> Known | None:
        for method in table:
            if method.applies(self) and (known := method.run(self, method.effort(self))):
                return known
        return None

    def on_sides(self, effort: int, method: Callable[[Inequality], Known | None]) -> Known | None:
        for side in self.open_sides:
            with self.budget.at_most(min(effort, self.left * 3 // (2 + 2 * len(self.open_sides)))):
                side.known = method(side)
        if not self.sides or self.open_sides:
            return None
        first, *others = filter(None, (side.known for side in self.sides))
        return self._from_normal(squeezed(first, others[0]) if others else first)

    def by_form(self, _: int) -> Known | None:
        form, ranges = self.normal.poly, self.context.ranges
        if self.normal.is_trivial and self.normal.relation != "!=":
            return self._from_normal(given(self.normal))
        is_integer = self.normal.relation == "integer" and ranges.is_integer(form)
        return self._from_normal(ranges.integer(form)) if is_integer else None

    def by_closed_form(self, effort: int) -> Known | None:
        """With sawtooths in closed form, and with every ReLU of integers a floor or a product."""
        context, goal = self.context, self.normal
        if context.digits.is_eager or goal.relation == "!=":
            return None
        with self.budget.at_most(effort):
            same = Sawtooths(context.fans).closed(goal.poly) if self.is_linear else None
            is_identity = goal.relation == "=" and not self.is_linear
            if same or is_identity or context.ranges.whole or context.normaliser.has_powers:
                other = Fact(goal.relation, goal.poly - same.poly) if same else goal
                eager = partial(self.prover.context, context.facts, is_eager=True)
                if known := self.prover.afresh(eager, other, self.depth + 1):
                    parts = [(ONE, known), (ONE, same)] if same else [(ONE, known)]
                    return self._from_normal(combination(goal, parts))
        return None

    def by_solver(self, effort: int) -> Known | None:
        """On the goal as it was given, since no rule carries != along an equation."""
        context = self.context
        with self.budget.at_most(effort):
            solver = Solver(context.terms, self.budget, context.given)
            solver.assume(known for _, known in self.link.parts())
            try:
                return solver.prove(self.goal)
            except Solved as solution:
                point = [solution.values.get(-1 - i, ZERO) for i in range(context.dimension)]
                self.prover.refute_at(context.trace(point))
        return None

    def by_integer_cases(self, _: int) -> Known | None:
        within = partial(self.context.within, form=self.normal.poly)
        known = self._by_cases(self.normal, self.selector, within)
        return known and self._from_normal(known)

    def by_real_cases(self, effort: int) -> Known | None:
        """On the goal as it was given: a normal form fits the ranges that it was made for."""
        cut = real_cut(self.context, self.normal.poly, self.depth)
        with self.budget.at_most(effort):
            return self._by_cases(
                self.goal, cut, lambda case: self.prover.context([*self.context.given, case])
            )
        return None

    def _from_normal(self, known: Known) -> Known:
        goal = Fact(self.normal.relation, self.goal.poly * self.sign)
        return self.context.forms.conclude(goal, [(ONE, known), *self.link.parts(self.sign)])

    def _by_cases(
        self, goal: Fact, cut: Poly | None, make: Callable[[Known], Context]
    ) -> Known | None:
        if cut is None:
            return None
        assumptions, shown = cases(cut), []
        for case in assumptions[::-1]:  # a fault shows first at a low index
            known = self.prover.afresh(partial(make, case), goal, self.depth + 1)
            if known is None:
                return None
            shown.append(known)
        return joined(assumptions, shown[1], shown[0], goal)


def _each(method: Callable[[Inequality], Known | None]) -> Callable[[Task, int], Known | None]:
    return partial(Task.on_sides, method=method)


# fmt: off
BRIEF: Table = (
    Method(Task.by_form,
           lambda t: True, lambda t: 0),
    Method(_each(Inequality.by_bounds),
           lambda t: not (t.selector and t.depth), lambda t: t.left),
    Method(_each(Inequality.by_samples),
           lambda t: not (t.selector and t.depth), lambda t: t.left),
    Method(_each(Inequality.by_structure),
           lambda t: t.is_linear and not t.selector, lambda t: t.left),
    Method(_each(Inequality.by_scaling),
           lambda t: not (t.is_linear or t.depth or t.selector), lambda t: t.left),
    Method(_each(Inequality.by_brief_search),
           lambda t: not t.selector, lambda t: t.brief // (16 if t.depth else 4)),
    Method(_each(Inequality.by_ideal),
           lambda t: not t.selector, lambda t: t.brief // 4 if t.is_linear else 2 * t.brief),
    Method(Task.by_closed_form,
           lambda t: t.is_worth_search, lambda t: min(t.left // 3, 16 * t.brief)),
    Method(_each(Inequality.by_splits),
           lambda t: t.is_worth_search, lambda t: t.brief // (1 if t.is_linear else 4)),
    Method(_each(Inequality.by_search),
           lambda t: t.is_worth_search, lambda t: t.brief // (4 if t.depth else 1)),
)
PATIENT: Table = (
    Method(Task.by_integer_cases,
           lambda t: bool(t.selector), lambda t: t.left),
    Method(_each(Inequality.by_ideal),
           lambda t: not t.selector, lambda t: t.left // (16 if t.depth or t.is_linear else 4)),
    Method(_each(Inequality.by_splits),
           lambda t: t.is_linear and not t.selector, lambda t: t.left),
    Method(_each(Inequality.by_search),
           lambda t: t.is_linear and not t.selector, lambda t: t.left),
    Method(Task.by_solver,
           lambda t: t.goal.relation in ("integer", "!=") and not t.selector,
           lambda t: t.left // 2),
    Method(_each(Inequality.by_search),
           lambda t: not (t.is_linear or t.depth or t.selector), lambda t: 2 * t.brief),
    Method(Task.by_real_cases,
           lambda t: bool(t.sides) and not (t.is_linear or t.selector) and t.depth < _MOST_HALVINGS,
           lambda t: t.left),
)
# fmt: on
