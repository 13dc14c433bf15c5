"""The general tactic for deep networks.

A goal is put in normal form, and each of its inequalities then meets the methods in order of
cost. Every goal gets a brief attempt before any gets a patient one, so that a false goal is
refuted even if a true one before it is hard.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ..points.trace import Trace
from ..proof.certificate import Proof
from ..proof.derivation import Known, Theorem, absurd, cases, combination, given, joined, squeezed
from ..proof.writer import Transcript
from ..reductions.instances import Chain
from ..smt.theory import Solved, Solver
from ..tactic import Counterexample, Inapplicable, Prover, Unknown
from .context import Context
from .cuts import integer_cut, real_cut
from .diagnosis import diagnosis
from .inequality import Inequality
from .lemmas import Lemmas
from .normal.linear_forms import Forms
from .ranges.backsubstitution import Contradiction
from .sawtooth import Waves

_BRIEF, _BRIEF_PER_GATE = 100_000, 1000  # the effort of a first attempt
_MOST_HALVINGS = 24  # of real variables


def by_blocks(prover: Prover, goal: Goal) -> Theorem:
    if prover.profile(goal).is_opaque:
        raise Inapplicable("it has a recursion")
    DeepProver(prover.proof, goal.dimension).prove(Lemma(goal.hypotheses, goal.facts))
    return prover.proof.recall(goal.hypotheses, goal.facts)


class DeepProver:
    """`dimension` is the number of variables. Its proofs share their lemmas."""

    def __init__(self, proof: Proof, dimension: int) -> None:
        self.proof, self.terms, self.dimension = proof, proof.terms, dimension
        self.effort, self.transcript = proof.budget, Transcript(proof)
        self.forms, self.lemmas = Forms(self.terms, self.effort), Lemmas(self.terms, self.effort)
        self._claim = Lemma((), ())

    def prove(self, claim: Lemma) -> None:
        """Add the lemma, or raise Counterexample or Unknown."""
        self._claim, assumed = claim, list(map(given, claim.hypotheses))
        try:
            shown = self._conclusions(assumed)
        except RecursionError:
            raise Unknown("its products are nested too deeply") from None
        with self.effort.freely():
            self.transcript.write(Theorem.of(assumed, shown, claim.conclusions))

    def context(self, hypotheses: Sequence[Known], *, is_eager: bool = False) -> Context:
        parts = self.proof, self.forms, self.lemmas
        return Context(*parts, hypotheses, self.dimension, is_eager=is_eager)

    def afresh(self, make: Callable[[], Context], goal: Fact, depth: int) -> Known | None:
        """A goal in a context of its own, which lies so many cases deep."""
        try:
            task = _Task(self, make(), goal, depth)
            return task.briefly() or task.patiently()
        except Contradiction as found:
            return absurd(found.false, goal)

    def refute_at(self, trace: Trace) -> None:
        """Raises Counterexample if the kernel's own evaluation shows that the claim fails there."""
        hypotheses, conclusions = self._claim
        for precision in (self.proof.precision, 2**12):
            self.effort.spend(10 * len(trace.values))
            with suppress(Rejected):
                at = At(self.terms, trace.point, precision)
                if all(map(at.holds, hypotheses)) and any(map(at.fails, conclusions)):
                    raise Counterexample(trace.point)

    def _conclusions(self, assumed: list[Known]) -> list[Known]:
        goals, shown = self._claim.conclusions, dict[Fact, Known]()
        if self.proof.offered:
            chain = Chain(self.proof, self.effort, assumed, goals, self.dimension)
            shown = {g: known for g in goals if (known := chain.follows(g) or chain.covers(g))}
            assumed = [*assumed, *chain.facts]
        try:
            if left := [goal for goal in dict.fromkeys(goals) if goal not in shown]:
                shown |= self._each(self.context(assumed), left)
        except Contradiction as found:
            return [absurd(found.false, goal) for goal in goals]
        return [shown[goal] for goal in goals]

    def _each(self, context: Context, goals: Sequence[Fact]) -> dict[Fact, Known]:
        context.normaliser.visit([goal.poly for goal in goals])
        tasks, shown = [_Task(self, context, goal, 0) for goal in goals], dict[Fact, Known]()
        for attempt in (_Task.briefly, _Task.patiently):
            for task in tasks:
                with self.effort.at_most(
                    self.effort.left * (3 if task != tasks[-1] else 4) // 4 - 1
                ):
                    if (known := attempt(task)) is not None:
                        shown[task.goal] = known
            tasks = [task for task in tasks if task.goal not in shown]
        for task in tasks:
            conclusions = self._claim.conclusions
            for side in task.open_sides:
                with self.effort.freely():
                    raise Unknown(diagnosis(side, conclusions.index(task.goal), len(conclusions)))
            raise Unknown("it is not settled by the ranges of its blocks")
        return shown


class _Task:
    """One goal in one context."""

    def __init__(self, prover: DeepProver, context: Context, goal: Fact, depth: int) -> None:
        self.prover, self.context, self.goal, self.depth = prover, context, goal, depth
        self.effort, self.link = prover.effort, context.normaliser.normal(goal.poly)
        self.sign, relation = ONE, goal.relation
        if (
            relation == "!="
            and len(signs := {t.of(self.link.form) > 0 for t in context.samples}) == 1
        ):
            self.sign, relation = ONE if signs.pop() else -ONE, ">"
        form = self.link.form * self.sign
        self.normal = Fact(relation, form)
        facts = {"=": [Fact(">=", form), Fact(">=", -form)], "integer": [], "!=": []}
        self.sides = [
            Inequality(context, f, prover.refute_at) for f in facts.get(relation, [self.normal])
        ]
        self.is_linear = context.forms.is_linear([form])
        self.brief = _BRIEF + _BRIEF_PER_GATE * len(context.terms.reachable([form])[1])

    @property
    def open_sides(self) -> list[Inequality]:
        return [side for side in self.sides if side.known is None]

    def briefly(self) -> Known | None:
        form, ranges, left = self.normal.poly, self.context.ranges, self.effort.left
        if self.normal.is_trivial and self.normal.relation != "!=":
            return self._from_normal(given(self.normal))
        if self.normal.relation == "integer" and ranges.is_integer(form):
            return self._from_normal(ranges.integer(form))
        is_selected = integer_cut(self.context, form) is not None
        if self._is_done(Inequality.by_bounds, 0 if is_selected and self.depth else left):
            return self._from_sides()
        if is_selected:
            self._is_done(Inequality.by_samples, 0 if self.depth else left)
            return None
        is_done = (
            self._is_done(Inequality.by_samples, left)
            or (self.is_linear and self._is_done(Inequality.by_structure, left))
            or (not (self.is_linear or self.depth) and self._is_done(Inequality.by_scaling, left))
            or self._is_done(Inequality.by_glance, self.brief // (16 if self.depth else 4))
            or self._is_done(
                Inequality.by_ideal, self.brief // 4 if self.is_linear else 2 * self.brief
            )
        )
        if self.depth and not self.is_linear and not self.context.ranges.whole:
            return self._from_sides() if is_done else None  # halving again is cheaper
        if not is_done and (known := self._rewritten()) is not None:
            return self._from_normal(known)
        is_done = (
            is_done
            or self._is_done(
                Inequality.by_splits, self.brief if self.is_linear else self.brief // 4
            )
            or self._is_done(Inequality.by_search, self.brief // 4 if self.depth else self.brief)
        )
        return self._from_sides() if is_done else None

    def patiently(self) -> Known | None:
        context, effort = self.context, self.effort
        if self.normal.relation != "!=" and (cut := integer_cut(context, self.normal.poly)):
            known = self._by_cases(self.normal, cut, partial(context.within, form=self.normal.poly))
            return known and self._from_normal(known)
        if self._is_done(
            Inequality.by_ideal, effort.left // (16 if self.depth or self.is_linear else 4)
        ):
            return self._from_sides()
        if self.is_linear:
            if self._is_done(Inequality.by_splits, effort.left):
                return self._from_sides()
            self._is_done(Inequality.by_search, effort.left)
        if self.goal.relation in ("integer", "!="):
            with effort.at_most(effort.left // 2):
                if (known := self._by_solver()) is not None:
                    return known
        if self.is_linear or not self.sides:
            return None
        cut = (
            real_cut(context, self.normal.poly, self.depth) if self.depth < _MOST_HALVINGS else None
        )
        is_chancy = not self.depth and context.shadows.has_folds(self.normal.poly)
        if is_chancy:
            self._is_done(Inequality.by_chance, 2 * self.brief)
            self._is_done(Inequality.by_search, 2 * self.brief)
        with effort.at_most(effort.left * 2 // 3 if is_chancy else effort.left):
            # The goal as it was given: a normal form fits the ranges that it was made for.
            if cut is not None and (known := self._by_cases(self.goal, cut, self._from_scratch)):
                return known
        self._is_done(Inequality.by_chance, effort.left if is_chancy else 0)
        return None

    def _is_done(self, method: Callable[[Inequality], Known | None], effort: int) -> bool:
        """Try a method on each open side, with at most this effort."""
        for side in self.open_sides if effort else ():
            with self.effort.at_most(
                min(effort, self.effort.left * 3 // (2 + 2 * len(self.open_sides)))
            ):
                side.known = method(side)
        return bool(self.sides) and not self.open_sides

    def _from_sides(self) -> Known:
        first, *others = filter(None, (side.known for side in self.sides))
        return self._from_normal(squeezed(first, others[0]) if others else first)

    def _from_normal(self, known: Known) -> Known:
        goal = Fact(self.normal.relation, self.goal.poly * self.sign)
        return self.context.forms.conclude(goal, [(ONE, known), *self.link.parts(self.sign)])

    def _rewritten(self) -> Known | None:
        """With sawtooths in closed form, and with every ReLU of integers a floor or a product."""
        context, goal = self.context, self.normal
        if context.digits.is_eager or goal.relation == "!=":
            return None
        with self.effort.at_most(min(self.effort.left // 3, 16 * self.brief)):
            same = Waves(context.fans).closed(goal.poly) if self.is_linear else None
            is_identity = goal.relation == "=" and not self.is_linear
            if same or is_identity or context.ranges.whole or context.normaliser.has_powers:
                other = Fact(goal.relation, goal.poly - same.poly) if same else goal
                eager = partial(self.prover.context, context.facts, is_eager=True)
                known = self.prover.afresh(eager, other, self.depth + 1)
                return combination(goal, [(ONE, known), (ONE, same)]) if known and same else known
        return None

    def _by_solver(self) -> Known | None:
        """On the goal as it was given, since no rule carries != along an equation."""
        context = self.context
        solver = Solver(context.terms, self.effort, context.given)
        solver.assume(known for _, known in self.link.parts())
        try:
            return solver.prove(self.goal)
        except Solved as solution:
            point = [solution.values.get(-1 - i, ZERO) for i in range(context.dimension)]
            self.prover.refute_at(context.trace(point))
        return None

    def _by_cases(self, goal: Fact, cut: Poly, make: Callable[[Known], Context]) -> Known | None:
        assumptions, shown = cases(cut), []
        for case in assumptions[::-1]:  # a fault shows first at a low index
            known = self.prover.afresh(partial(make, case), goal, self.depth + 1)
            if known is None:
                return None
            shown.append(known)
        return joined(assumptions, shown[1], shown[0], goal)

    def _from_scratch(self, case: Known) -> Context:
        return self.prover.context([*self.context.given, case])
