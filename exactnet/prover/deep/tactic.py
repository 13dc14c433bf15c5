"""The general tactic for deep networks.

A goal is put in normal form, and each of its facts then meets the methods of a table, in order of
cost. Every fact gets the brief ones before any gets a patient one, so that a false fact is refuted
even if a true one before it is hard.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...claims.sequent import Goal
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ..points.sampling import fails_at
from ..points.trace import Trace
from ..probes import outline
from ..proof.certificate import Proof
from ..proof.derivation import Known, Theorem, absurd, given
from ..proof.writer import Transcript
from ..tactic import Counterexample, Inapplicable, Prover, Unknown
from .context import Context
from .diagnosis import diagnosis
from .lemmas import Lemmas
from .methods import BRIEF, PATIENT, Table, Task
from .normal.linear_forms import Forms
from .ranges.backsubstitution import Contradiction


def by_blocks(prover: Prover, goal: Goal, *, is_patient: bool = True) -> Theorem:
    if prover.profile(goal).is_opaque:
        raise Inapplicable("it has a recursion")
    deep = DeepProver(prover.proof, goal.dimension)
    deep.prove(Lemma(goal.hypotheses, goal.facts), is_patient=is_patient)
    return prover.proof.recall(goal.hypotheses, goal.facts)


def by_blocks_briefly(prover: Prover, goal: Goal) -> Theorem:
    return by_blocks(prover, goal, is_patient=False)


class DeepProver:
    """`dimension` is the number of variables. Its proofs share their lemmas."""

    def __init__(self, proof: Proof, dimension: int) -> None:
        self.proof, self.terms, self.dimension = proof, proof.terms, dimension
        self.budget, self.transcript = proof.budget, Transcript(proof)
        self.forms, self.lemmas = Forms(self.terms, self.budget), Lemmas(self.terms, self.budget)
        self._claim = Lemma((), ())

    def prove(self, claim: Lemma, *, is_patient: bool = True) -> None:
        """Add the lemma, or raise Counterexample or Unknown."""
        self._claim, assumed = claim, list(map(given, claim.hypotheses))
        try:
            shown = self._conclusions(assumed, [BRIEF, PATIENT] if is_patient else [BRIEF])
        except RecursionError:
            raise Unknown("its products are nested too deeply") from None
        with self.budget.freely():
            self.transcript.write(Theorem.of(assumed, shown, claim.conclusions))

    def context(self, hypotheses: Sequence[Known], *, is_eager: bool = False) -> Context:
        parts = self.proof, self.forms, self.lemmas
        return Context(*parts, hypotheses, self.dimension, is_eager=is_eager)

    def afresh(self, make: Callable[[], Context], goal: Fact, depth: int) -> Known | None:
        """A goal in a context of its own, which lies so many cases deep."""
        try:
            task = Task(self, make(), goal, depth)
            return task.run(BRIEF) or task.run(PATIENT)
        except Contradiction as found:
            return absurd(found.false, goal)

    def refute_at(self, trace: Trace) -> None:
        """Raises Counterexample if the kernel's own evaluation shows that the claim fails there."""
        goal = Goal("", len(trace.point), tuple(self._claim.hypotheses), self._claim.conclusions)
        for precision in (self.proof.precision, 2**12):
            self.budget.spend(10 * len(trace.values))
            if fails_at(self.terms, goal, trace.point, precision):
                raise Counterexample(trace.point)

    def _conclusions(self, assumed: list[Known], tables: Sequence[Table]) -> list[Known]:
        goals = self._claim.conclusions
        try:
            shown = self._each(self.context(assumed), list(dict.fromkeys(goals)), tables)
        except Contradiction as found:
            return [absurd(found.false, goal) for goal in goals]
        return [shown[goal] for goal in goals]

    def _each(
        self, context: Context, goals: Sequence[Fact], tables: Sequence[Table]
    ) -> dict[Fact, Known]:
        context.normaliser.visit([goal.poly for goal in goals])
        tasks, shown = [Task(self, context, goal, 0) for goal in goals], dict[Fact, Known]()
        for table in tables:
            for task in tasks:
                with self.budget.at_most(
                    self.budget.left * (3 if task != tasks[-1] else 4) // 4 - 1
                ):
                    if (known := task.run(table)) is not None:
                        shown[task.goal] = known
            tasks = [task for task in tasks if task.goal not in shown]
        for task in tasks:
            conclusions = self._claim.conclusions
            for side in task.open_sides:
                with self.budget.freely():
                    number, shape = (
                        conclusions.index(task.goal),
                        outline(self.terms, [task.goal.poly]),
                    )
                    raise Unknown(diagnosis(side, number, len(conclusions), is_deep=shape.is_deep))
            raise Unknown("it is not settled by the ranges of its blocks")
        return shown
