"""The tactic that proves a goal by covering its domain with cells."""

from ...claims.sequent import Goal
from ..proof.derivation import Theorem
from ..reductions.substitution import Boxing
from ..tactic import Prover

COVER_UNIT = 12  # of the budget's units, to one of a cover's


def by_cells(prover: Prover, goal: Goal, *, shear: bool = False) -> Theorem:
    allowed = prover.budget.left // COVER_UNIT
    boxing = Boxing(prover.proof, allowed, shear=shear)
    try:
        return prover.proof.theorem(boxing.prove(goal))
    finally:
        prover.budget.left -= (allowed - boxing.search.effort) * COVER_UNIT


def by_sheared_cells(prover: Prover, goal: Goal) -> Theorem:
    return by_cells(prover, goal, shear=True)
