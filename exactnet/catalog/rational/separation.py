"""The figures and lemmas that the cited lower bounds of Telgarsky's paper ask for."""

from contextlib import suppress

from gmpy2 import mpq

from ...claims.goals import Goals
from ...kernel.arithmetic.numbers import write_number
from ...kernel.terms import variable
from ...prover.cells.search import Search
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Steps
from ...prover.supremum.deviation import settle_with_error
from ...prover.supremum.integral import integral_points
from ...prover.tactic import NoProof
from ...prover.verdict import PROVED
from ...statements.theorems import lap_averaging as averaging
from ...statements.theorems import pieces_and_convexity as convexity
from ...statements.theorems.descartes_oscillation import SawtoothDistance, SawtoothForAll
from ...statements.theorems.pieces_and_convexity import INTERVAL
from ..entry import Values
from ..lipschitz import lipschitz_constant
from .folding import UNIT, Folding

_MOST_LISTED_LEVELS = 10  # beyond 2^10 laps, the L1 distance is found by averaging


def prove_sawtooth(goals: Goals, proof: Proof, values: Values) -> str:
    claim = goals.cited
    if not isinstance(claim, SawtoothDistance):
        constant = mpq(3, 16)
        inequality = SawtoothForAll.inequality(constant)
        Steps(proof, inequality.hypotheses).conclude(inequality.facts, *inequality.hypotheses)
        proof.data["constant"] = write_number(constant)
        return settle_with_error(goals, proof)
    with suppress(NoProof), proof.tentatively():
        Folding(proof, claim.k).follow(goals.claim.networks["f"], goals.goals[0].facts)
    verdict = settle_with_error(goals, proof)
    if verdict == PROVED and claim.rival is not None and not claim.rival.has_pole:
        g = claim.rival.term(goals)
        integrand = goals.subject(1).polys[0] - g
        if claim.k > _MOST_LISTED_LEVELS:
            proof.data["lipschitz"] = write_number(lipschitz_constant(proof, g, UNIT))
            integrand = averaging.mean_distance(proof.terms, g)
        proof.data["l1"] = integral_points(proof, integrand, UNIT[0])
    return verdict


def prove_shallow(goals: Goals, proof: Proof, _: Values) -> str:
    curvature, target = 2 / INTERVAL.high**3, proof.terms.inverse(variable(0))
    for fact in convexity.curvature_facts(proof.terms, target, curvature):
        Search(proof).prove([INTERVAL], [fact])
    proof.data["curvature"] = write_number(curvature)
    if goals.claim.subject is not None:
        proof.data["l1"] = integral_points(proof, goals.subject(1).polys[0] - target, INTERVAL)
    return PROVED
