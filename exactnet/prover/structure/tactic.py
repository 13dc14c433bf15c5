"""The general tactic for deep networks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...claims.evidence import At
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ..effort import Effort, Exhausted
from ..inference import Known, Rule, absurd, cases, combination, given, joined, squeezed
from ..outcomes import GaveUp, Violation
from ..piecewise.solver import Solved, Solver
from ..proof import Proof
from ..transcript import Transcript
from .chaining import Chain
from .context import Context
from .cuts import integer_cut, real_cut
from .diagnosis import diagnosis
from .forms import Forms
from .inequality import Inequality
from .lemmas import Lemmas
from .points import Trace
from .ranges import Contradiction
from .waves import Waves

_BRIEF, _BRIEF_PER_GATE = 100_000, 1000  # the effort of a first attempt
_MOST_HALVINGS = 16  # of real variables


class Prover:
    def __init__(self, proof: Proof, effort: int, dimension: int) -> None:
        self.proof, self.terms, self.dimension = proof, proof.terms, dimension
        self.effort, self.transcript = Effort(effort), Transcript(proof)
        self.forms, self.lemmas = Forms(self.terms, self.effort), Lemmas(self.terms, self.effort)
        self._claim = Lemma((), ())

    def prove(self, claim: Lemma) -> None:
        self._claim, assumed = claim, list(map(given, claim.hypotheses))
        try:
            shown = self._conclusions(assumed)
        except RecursionError:
            raise GaveUp("its products are nested too deeply") from None
        with self.effort.freely():
            self.transcript.write(Rule.of(assumed, shown, claim.conclusions))

    def context(self, hypotheses: Sequence[Known], *, is_eager: bool = False) -> Context:
        return Context(
            self.proof, self.forms, self.lemmas, hypotheses, self.dimension, is_eager=is_eager
        )

    def _conclusions(self, assumed: list[Known]) -> list[Known]:
        goals, shown = self._claim.conclusions, dict[Fact, Known]()
        if self.proof.offered:
            chain = Chain(self.proof, self.effort, assumed, goals, self.dimension)
            shown = {g: known for g in goals if (known := chain.follows(g) or chain.covers(g))}
            assumed = [*assumed, *chain.facts]
        try:
            if left := [goal for goal in goals if goal not in shown]:
                shown |= self._each(self.context(assumed), left)
        except Contradiction as found:
            return [absurd(found.false, goal) for goal in goals]
        return [shown[goal] for goal in goals]

    def _each(self, context: Context, goals: Sequence[Fact]) -> dict[Fact, Known]:
        """If one goal is left open, a later one may still be refuted."""
        context.normaliser.visit([goal.poly for goal in goals])
        shown, reasons = {}, []
        for goal in goals:
            with self.effort.at_most(
                self.effort.left * 3 // 4 if goal != goals[-1] else self.effort.left
            ):
                try:
                    shown[goal] = self._fact(context, goal, 0)
                except _Open as failure:
                    with self.effort.freely():
                        conclusions = self._claim.conclusions
                        reasons.append(
                            diagnosis(failure.side, conclusions.index(goal), len(conclusions))
                        )
        if len(shown) < len(set(goals)):
            raise GaveUp(reasons[0]) if reasons else Exhausted
        return shown

    def _afresh(self, hypotheses: Sequence[Known], goal: Fact, depth: int, is_eager: bool) -> Known:
        try:
            return self._fact(self.context(hypotheses, is_eager=is_eager), goal, depth)
        except Contradiction as found:
            return absurd(found.false, goal)

    def _fact(self, context: Context, goal: Fact, depth: int) -> Known:
        link = context.normaliser.normal(goal.poly)

        def signed(relation: str, sign: mpq) -> Known:
            normal = Fact(relation, link.form * sign)
            known = (
                given(normal) if normal.is_trivial else self._normal_fact(context, normal, depth)
            )
            return self.forms.conclude(
                Fact(relation, goal.poly * sign), [(ONE, known), *link.parts(sign)]
            )

        if goal.relation != "!=":
            return signed(goal.relation, ONE)
        if len(signs := {trace.of(link.form) > 0 for trace in context.samples}) == 1:
            with self.effort.at_most(self.effort.left // 2), suppress(_Open):
                return signed(">", ONE if signs.pop() else -ONE)
        return self._by_solver(context, goal, link.parts())  # no rule carries != along an equation

    def _normal_fact(self, context: Context, goal: Fact, depth: int) -> Known:
        form = goal.poly
        if goal.relation == "integer":
            if context.ranges.step(form) and all(
                c.denominator == 1 for c in form.coefficients.values()
            ):
                return context.ranges.integer(form)
            if (cut := integer_cut(context, form)) is not None:
                return self._by_cases(context, goal, cut, depth)
            return self._by_solver(context, goal)
        facts = [Fact(">=", form), Fact(">=", -form)] if goal.relation == "=" else [goal]
        sides = [Inequality(context, fact, self._refutes) for fact in facts]
        shown: dict[Inequality, Known] = {}
        try:
            if (whole := self._by_methods(goal, sides, shown, depth)) is not None:
                return whole
        except (Exhausted, _Open):
            pass
        if len(shown) < len(sides):
            raise _Open(next(side for side in sides if side not in shown))
        return squeezed(shown[sides[0]], shown[sides[1]]) if len(sides) == 2 else shown[sides[0]]

    def _by_methods(
        self, goal: Fact, sides: list[Inequality], shown: dict[Inequality, Known], depth: int
    ) -> Known | None:
        """Fill in `shown`, or else return the whole goal."""
        context, effort = sides[0].context, self.effort

        def is_done(method: Callable[[Inequality], Known | None], share: int) -> bool:
            for side in sides:
                with effort.at_most(min(share, effort.left // 2)):
                    if side not in shown and (known := method(side)) is not None:
                        shown[side] = known
            return len(shown) == len(sides)

        if is_done(Inequality.by_bounds, effort.left):
            return None
        if (cut := integer_cut(context, goal.poly)) is not None:
            is_done(Inequality.by_samples, 0 if depth else effort.left)
            return self._by_cases(context, goal, cut, depth)
        atoms = self.terms.reachable([goal.poly])[1]
        is_linear = context.is_linear([goal.poly])
        brief = _BRIEF + _BRIEF_PER_GATE * len(atoms)
        search = 10 * brief if depth == 0 and not is_linear else brief
        if (
            is_done(Inequality.by_samples, effort.left)
            or (not is_linear and is_done(Inequality.by_ideal, 2 * brief))
            or (is_linear and is_done(Inequality.by_structure, effort.left))
            or is_done(Inequality.by_glance, brief // 4)
            or (is_linear and is_done(Inequality.by_ideal, brief // 4))
        ):
            return None
        with effort.at_most(effort.left // 3), suppress(_Open):
            if (known := self._rewritten(context, goal, depth)) is not None:
                return known
        if (
            is_done(Inequality.by_splits, brief)
            or is_done(Inequality.by_search, search)
            or is_done(Inequality.by_ideal, effort.left // (16 if depth or is_linear else 3))
        ):
            return None
        if is_linear:
            if not is_done(Inequality.by_splits, effort.left):
                is_done(Inequality.by_search, effort.left)
        elif depth < _MOST_HALVINGS and (cut := real_cut(context, goal.poly, depth)):
            return self._by_cases(context, goal, cut, depth)
        return None

    def _rewritten(self, context: Context, goal: Fact, depth: int) -> Known | None:
        """With sawtooths in closed form, and with every ReLU of integers a floor or a product."""
        if context.digits.is_eager:
            return None
        same = Waves(context.normaliser).closed(goal.poly)
        if same is None and not context.ranges.whole:
            return None
        other = Fact(goal.relation, goal.poly - same.poly) if same else goal
        known = self._afresh(context.facts, other, depth + 1, is_eager=True)
        return combination(goal, [(ONE, known), (ONE, same)]) if same else known

    def _by_solver(
        self, context: Context, goal: Fact, extra: Iterable[tuple[mpq, Known]] = ()
    ) -> Known:
        solver = Solver(self.terms, self.effort, context.given)
        solver.assume(known for _, known in extra)
        try:
            return solver.prove(goal)
        except Solved as solution:
            point = [solution.values.get(-1 - i, ZERO) for i in range(self.dimension)]
            self._refutes(context.trace(point))
        raise GaveUp("it is not piecewise linear")

    def _by_cases(self, context: Context, goal: Fact, cut: Poly, depth: int) -> Known:
        assumptions = cases(cut)
        above, below = (
            self._afresh([*context.facts, case], goal, depth + 1, context.digits.is_eager)
            for case in assumptions
        )
        return joined(assumptions, above, below, goal)

    def _refutes(self, trace: Trace) -> None:
        hypotheses, conclusions = self._claim
        for precision in (self.proof.precision, 2**12):
            self.effort.spend(10 * len(trace.values))
            with suppress(Rejected):
                at = At(self.terms, trace.point, precision)
                if all(map(at.holds, hypotheses)) and any(map(at.fails, conclusions)):
                    raise Violation(trace.point)


class _Open(Exception):
    def __init__(self, side: Inequality) -> None:
        self.side = side
