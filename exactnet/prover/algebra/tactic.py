"""The tactics that need neither bounds nor slack."""

from ...claims.sequent import Goal
from ..proof.derivation import Theorem
from ..tactic import Prover
from .identities import prove_identities
from .positivity import prove_positivity


def by_identities(prover: Prover, goal: Goal) -> Theorem:
    prove_identities(prover.proof, goal.facts)
    return prover.proof.recall(goal.hypotheses, goal.facts)


def by_positivity(prover: Prover, goal: Goal) -> Theorem:
    prove_positivity(prover.proof, goal)
    return prover.proof.recall(goal.hypotheses, goal.facts)
