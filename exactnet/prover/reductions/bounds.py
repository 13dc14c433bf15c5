"""Bounds that polynomial hypotheses imply, as x^2 + y^2 <= 9 puts x and y in [-3,3].

On a box, cells can cover the domain, and integers have few values.
"""

from contextlib import suppress

from ...claims.sequent import Goal
from ...kernel.facts import Fact
from ...kernel.terms import variable
from ..algebra.positivity import Argument
from ..proof.derivation import Known, Theorem, given
from ..tactic import Inapplicable, Prover, Unknown
from .subgoals import deduced

_REACHES = (1024, 64, 16, 8, 4, 2, 1)
_EFFORT = 150_000  # for one bound


def by_bounds(prover: Prover, goal: Goal) -> Theorem:
    assumed, ranges = list(map(given, goal.hypotheses)), prover.profile(goal).domain[0]
    argument, found = Argument(prover, goal.that("", []), assumed).studied(), list[Known]()
    for index, ends in enumerate(ranges):
        for side in (side for side, end in ((-1, ends.low), (1, ends.high)) if end is None):
            bound = None
            with suppress(Unknown), prover.budget.limited(_EFFORT):
                for reach in _REACHES:
                    fact = Fact(">=", reach - variable(index) * side)
                    bound = argument.derive(fact, thoroughly=True)
            if bound is None:
                raise Inapplicable("a variable has no bound")
            found.append(bound)
    return Theorem.of(assumed, deduced(prover, goal, [*assumed, *found], goal.facts), goal.facts)
