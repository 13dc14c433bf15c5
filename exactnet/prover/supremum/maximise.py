"""Enclosing a maximum: find a high point, prove a bound just above it, and repeat if beaten."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.goals import Goals
from ...kernel.arithmetic.numbers import ZERO, write_number
from ...kernel.evaluation import evaluate
from ..points.geometry import Point
from ..points.rationals import rounded_up
from ..proof.certificate import Json, Proof, write_point
from ..tactic import Counterexample, Unconfirmed, Unknown
from ..verdict import PROVED, refute_at
from .gluing import Span, glue

Slack = Callable[[mpq], mpq]  # from a height, to how far above it a bound may be
EXACT_EFFORT, EXACT_EFFORT_PER_CELL = 360_000, 2400
_MOST_RAISES = 400
_MOST_EXACT_FAILURES = 2


class Maximum(ABC):
    """What a solver offers the loop. `height` is the greatest value seen so far, at `point`."""

    proof: Proof
    height: mpq
    point: Point
    roof: mpq | None = None  # a bound that is known to be provable
    exact_effort = EXACT_EFFORT  # for a bound that is attained, which may have no proof

    @abstractmethod
    def prove(self, level: mpq, *, attained: bool = False) -> None:
        """Add lemmas for this bound. Or else climb past it, and raise Counterexample."""

    def exact_height(self) -> mpq | None:
        """The height, if it is rational and may be the very maximum."""
        return None if self.height else ZERO

    def looser(self) -> Iterator[Slack]:
        """What to try in turn, when the last slack has proved too little."""
        return iter(())

    def prove_crudely(self) -> mpq:
        if self.roof is None:
            raise Unknown("the maximum was not pinned down")
        self.prove(self.roof)
        return self.roof

    def nearby_points(self) -> list[Point]:
        """Where to look for a counterexample. The peak itself may only be approached."""
        return [self.point]

    def witness(self, deviation: Deviation) -> Json:
        """What a certificate says for the lower end of the enclosure."""
        return {"x": write_point(self.point)} if self.point else {}


def relative(tolerance: mpq) -> Slack:
    return lambda height: abs(height) * tolerance


def upper_bound(maximum: Maximum, slack: Slack) -> mpq:
    """Prove as tight a bound as the budget allows, and return it."""
    budget = maximum.proof.budget
    with suppress(Unknown), budget.limited(budget.left * 2 // 3):
        return tight_bound(maximum, slack)
    for looser in maximum.looser():
        with suppress(Unknown), budget.limited(budget.left // 2):
            return tight_bound(maximum, looser, exact_tries=0)
    return maximum.prove_crudely()


def tight_bound(maximum: Maximum, slack: Slack, exact_tries: int = _MOST_EXACT_FAILURES) -> mpq:
    """Prove the height itself if that is quick, and else a short number within the slack of it."""
    for _ in range(_MOST_RAISES):
        height, room = maximum.height, slack(maximum.height)
        if maximum.roof is not None and maximum.roof <= height + room * 7 / 8:
            return maximum.prove_crudely()
        try:
            if exact_tries and (level := maximum.exact_height()) is not None:
                with suppress(Unknown), maximum.proof.budget.limited(maximum.exact_effort):
                    maximum.prove(level, attained=True)
                    return level
                exact_tries -= 1
            level = rounded_up(height + room * 9 / 16, room * 5 / 16) if room else height
            maximum.prove(level)
            return level
        except Counterexample:
            if maximum.height <= height:
                break
    raise Unknown("the maximum was not pinned down")


def settle_by(maximum: Maximum, goals: Goals, deviation: Deviation, *, tight: bool = False) -> str:
    """Enclose the error, or decide its bound. If `tight`, a bound comes with the true error."""
    proof, slack = maximum.proof, relative(goals.tolerance)
    if deviation.bound is None:
        upper = upper_bound(maximum, slack)
    else:
        bound = evaluate(proof.terms, deviation.bound, (), proof.precision).low
        try:
            upper = _within(maximum, bound, slack if tight else None)
        except Counterexample as failure:
            for point in [*maximum.nearby_points(), failure.point]:
                with suppress(Unknown):
                    return refute_at(goals, proof, point)
            raise Unconfirmed from None
    goal = deviation.cases[0].within(upper)
    if proof.unproved(goal.hypotheses, goal.facts):  # the lemma is on a box around the domain
        glue(proof, goal, [Span(len(proof.lemmas) - 1)])
    proof.data["error"] = {"upper": write_number(upper), **maximum.witness(deviation)}
    return PROVED


def _within(maximum: Maximum, bound: mpq, slack: Slack | None) -> mpq:
    """Prove the bound or, given a slack, a tight one below it if that is not much work."""
    budget = maximum.proof.budget
    if maximum.height > bound + bound / 2**64:
        raise Counterexample(maximum.point)
    if slack is not None:
        with suppress(Unknown), budget.limited(budget.left // 4):
            level = tight_bound(maximum, lambda h: max(min(slack(h), bound - h), ZERO))
            if level <= bound:
                return level
    level = bound if maximum.roof is None else min(bound, maximum.roof)
    with budget.limited(budget.left * 3 // 4 if level else budget.left // 8):
        maximum.prove(level, attained=level == maximum.height)
    return level
