"""The tactic that proves a goal by covering its domain with cells."""

from contextlib import suppress

from ...claims.sequent import Goal
from ...kernel.facts import Fact
from ..proof.certificate import Proof
from ..proof.derivation import Theorem
from ..tactic import Inapplicable, Prover, Unknown
from .boxing import Boxing

_BRIEF = 20_000
_EFFORT = 600_000  # for a standard lemma


def by_cells(prover: Prover, goal: Goal, *, shear: bool = False) -> Theorem:
    return prover.proof.theorem(Boxing(prover.proof, shear=shear).prove(goal))


def by_few_cells(prover: Prover, goal: Goal) -> Theorem:
    with suppress(Unknown), prover.budget.limited(_BRIEF):
        return by_cells(prover, goal)
    raise Inapplicable("a few cells do not show it")


def by_sheared_cells(prover: Prover, goal: Goal) -> Theorem:
    return by_cells(prover, goal, shear=True)


def lemma_in_one_variable(proof: Proof, hypotheses: list[Fact], facts: list[Fact]) -> int:
    """For a standard fact about a gate. It is proved once, and at no tactic's cost."""
    if (number := proof.number_of(hypotheses, facts)) is not None:
        return number
    with proof.budget.freely(), proof.budget.limited(_EFFORT):
        return Boxing(proof).prove(Goal("", 1, tuple(hypotheses), facts))
