"""The tactic that proves a goal by covering its domain with cells."""

from ...claims.sequent import Goal
from ..proof.derivation import Theorem
from ..reductions.substitution import Boxing
from ..tactic import Prover


def by_cells(prover: Prover, goal: Goal, *, shear: bool = False) -> Theorem:
    return prover.proof.theorem(Boxing(prover.proof, shear=shear).prove(goal))


def by_sheared_cells(prover: Prover, goal: Goal) -> Theorem:
    return by_cells(prover, goal, shear=True)
