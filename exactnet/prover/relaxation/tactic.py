"""The tactic that proves or refutes goals by linear bounds."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import HALF, floor
from ...kernel.facts import FALSE, Fact
from ...kernel.rules.steps import Lemma
from ...kernel.terms import Terms
from ..cells.boxing import Boxing
from ..points.domain import Ends, ranges_of
from ..points.sampling import fails_at, simple_point
from ..proof.certificate import Proof
from ..proof.derivation import Theorem
from ..smt.tactic import decide
from ..tactic import Budget, Counterexample, Prover, Unknown
from .attack import attack_alone
from .equivalence import merged
from .solver import Solver, TooLarge

_MOST_UNBOUNDED = 64
_MOST_FACTS = 512  # in one tree, whose arrays grow with the square of their number


def by_linear_bounds(prover: Prover, goal: Goal) -> Theorem:
    prove_linear(prover.proof, [goal], prover.budget)
    return prover.proof.recall(goal.hypotheses, goal.facts)


def prove_linear(proof: Proof, goals: Sequence[Goal], budget: Budget) -> None:
    """Goals with the same box share a tree."""
    groups: dict[tuple[Fact, ...], list[Goal]] = {}
    for goal in goals:
        groups.setdefault(tuple(filter(_is_bound, goal.hypotheses)), []).append(goal)
    # A glance at every box comes first, so that a hard one cannot hide a counterexample in another.
    left = list(groups.values())
    if len(left) > 1:
        left = [group for group in left if _failure(proof, group, Budget(0))]
    for failure in filter(None, [_failure(proof, group, budget) for group in left]):
        raise failure


def _failure(proof: Proof, goals: Sequence[Goal], budget: Budget) -> Unknown | None:
    """Prove goals that share a box, or return why not."""
    ranges = [ends.finite for ends in ranges_of(goals[0])[0]]
    try:
        with proof.tentatively():
            if any(values and values.is_empty for values in ranges):
                decide(proof, [Lemma(list(filter(_is_bound, goals[0].hypotheses)), [FALSE])])
            elif 0 < ranges.count(None) <= _MOST_UNBOUNDED:
                for goal in goals:
                    _Boxing(proof, budget).prove(goal)
            else:
                for lot in _lots(goals):
                    _prove_on_box(proof, lot, budget)
    except Unknown as failure:
        return failure
    return None


def _lots(goals: Sequence[Goal]) -> Iterator[list[Goal]]:
    """The goals, in lots that are small enough for one tree."""
    lot, count = list[Goal](), 0
    for goal in goals:
        for start in range(0, len(goal.facts), _MOST_FACTS):
            facts = goal.facts[start : start + _MOST_FACTS]
            if count + len(facts) > _MOST_FACTS:
                yield lot
                lot, count = [], 0
            lot.append(goal._replace(facts=facts))
            count += len(facts)
    yield lot


class _Boxing(Boxing):
    """It derives the missing bounds, such as rational ones for [-pi, pi]."""

    def __init__(self, proof: Proof, budget: Budget) -> None:
        super().__init__(proof)
        self._budget = budget

    def on_box(self, goal: Goal, ranges: list[Ends], others: list[Fact]) -> int:
        _prove_on_box(self.proof, [goal], self._budget)
        return len(self.proof.lemmas) - 1


def _is_bound(fact: Fact) -> bool:
    names = fact.poly.unknowns() if len(fact.poly.coefficients) <= 2 else set()
    return len(names) == 1 and min(names) < 0 and _is_constraint(fact)


def _is_constraint(fact: Fact) -> bool:
    return fact.relation in (">=", ">", "=") and fact.poly.degree <= 1


@np.errstate(all="ignore")
def _prove_on_box(proof: Proof, goals: Sequence[Goal], budget: Budget) -> None:
    box = list(filter(_is_bound, goals[0].hypotheses))
    bounds = set(box)
    sequents = [
        Lemma([f for f in goal.hypotheses if f not in bounds and _is_constraint(f)], goal.facts)
        for goal in goals
    ]
    confirm = partial(_refute, proof, goals)
    try:
        solver = Solver(proof, box, sequents, confirm)
    except TooLarge as refusal:
        attack_alone(refusal.problem, confirm, budget)
        raise
    solver.attack.sample(512, 32, 12)
    merger = merged(solver, budget)
    if merger is None:
        solver.solve(budget)
        return
    simpler = list(map(merger.simplified, sequents))
    unsettled = [Lemma(assume, [f for f in show if not f.is_trivial]) for assume, show in simpler]
    if unsettled := [sequent for sequent in unsettled if sequent.conclusions]:
        Solver(proof, box, unsettled, confirm).solve(budget)
    merger.conclude(sequents)


def _refute(proof: Proof, goals: Sequence[Goal], values: dict[int, mpq], is_sure: bool) -> None:
    """Raise Counterexample if a goal fails with these values for the searched variables."""
    for goal in goals:
        point = completed(goal, values)
        is_clear = is_sure and len(goals) == 1 and _is_plain(proof.terms, goal)
        if is_clear or fails_at(proof.terms, goal, point, proof.precision):
            raise Counterexample(point)


def completed(goal: Goal, values: dict[int, mpq]) -> list[mpq]:
    """A point in the goal's ranges, which are open or whole where the search took them as not."""
    return [
        _inside(ends, values[index]) if index in values else simple_point(ends)
        for index, ends in enumerate(ranges_of(goal)[0])
    ]


def _inside(ends: Ends, x: mpq) -> mpq:
    ends = ends.tightened
    if ends.low is None or ends.high is None:
        return x
    x = min(max(mpq(floor(x + HALF)) if ends.integer else x, ends.low), ends.high)
    if (ends.low_open and x == ends.low) or (ends.high_open and x == ends.high):
        return x + ((ends.low + ends.high) / 2 - x) / 2**40
    return x


def _is_plain(terms: Terms, goal: Goal) -> bool:
    """Then floats are good enough to find a witness, which the kernel checks in any case."""
    is_exact = all(_is_constraint(fact) for fact in goal.hypotheses)
    is_closed = all(fact.relation != ">" for fact in filter(_is_bound, goal.hypotheses))
    polys = [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
    return is_exact and is_closed and terms.gates(polys) <= {"relu", "sigmoid"}
