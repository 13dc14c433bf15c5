"""Which goals linear bounds should be tried on, and for how long. Nothing here needs numpy."""

from enum import IntEnum

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE
from ..cells.bends import DEFAULT_EFFORT
from ..probes import outline
from ..proof.certificate import Proof
from ..tactic import Budget

_DEEPEST = 96  # layers; the work grows with the square of their number
_MICROSECONDS = 42_000_000  # for the default effort


class Suitability(IntEnum):
    NONE = 0
    LAST = 1  # if nothing else succeeds
    FIRST = 2  # briefly, and again if nothing else succeeds
    ONLY = 3  # too large for anything else


def suitability(proof: Proof, goal: Goal, *, for_maximum: bool = False) -> Suitability:
    if goal.dimension == 0 or any(fact.relation == "integer" for fact in goal.facts):
        return Suitability.NONE
    names = (name for fact in (*goal.facts, *goal.hypotheses) for name in fact.poly.unknowns())
    wants_point = list(goal.facts) == [FALSE]
    key = "linear", frozenset(names), wants_point, for_maximum
    if key not in proof.notes:  # a claim's goals tend to read the same gates
        proof.notes[key] = _rank(proof, *key[1:])
    return Suitability(proof.notes[key])


def _rank(proof: Proof, names: frozenset[int], wants_point: bool, for_maximum: bool) -> Suitability:
    """A trained network is known by its many weights, and by how many each gate has."""
    terms, polys = proof.terms, list(map(Poly.unknown, names))
    variables, atoms = terms.reachable(polys)
    if len(atoms) < 4 or any(terms.atoms[name].gate == "bits" for name in atoms):
        return Suitability.NONE
    depths = dict.fromkeys((-1 - index for index in variables), 0)
    for name in atoms:
        depths[name] = 1 + max(map(depths.__getitem__, terms.reads[name]), default=0)
    if max(depths.values()) > _DEEPEST:
        return Suitability.NONE
    weights, inputs = sum(len(terms.reads[name]) for name in atoms), len(variables)
    if proof.single_precision and len(atoms) >= 100:  # a VNN-LIB query is about a trained network
        return Suitability.ONLY
    if outline(terms, polys).has_structure:
        return Suitability.FIRST if inputs > 3 and not for_maximum else Suitability.LAST
    if inputs <= 2:  # the linear pieces are few, and listing them gives the exact maximum
        many = 32 if not for_maximum else 64 if inputs == 2 else 400
        is_wide = len(atoms) >= many and (inputs == 2 or weights >= 8 * len(atoms))
        if is_wide or (len(atoms) >= 16 and "sigmoid" in terms.gates(polys) and inputs == 2):
            return Suitability.FIRST
        return Suitability.LAST if len(atoms) >= 16 else Suitability.NONE
    if weights >= 2000 and weights >= 8 * len(atoms):
        return Suitability.ONLY
    if wants_point and inputs > 3:
        return Suitability.FIRST  # a point is wanted, and the attack is good at finding one
    is_dense = weights >= 2 * len(atoms) and weights >= (24 if inputs > 3 else 100)
    return Suitability.FIRST if is_dense else Suitability.LAST


def allowance(proof: Proof, effort: int) -> Budget:
    """In the estimated microseconds of the search. A longer time-out is used in full."""
    longest = max(_MICROSECONDS, int((proof.seconds or 0) * 1_500_000))
    return Budget(longest * effort // DEFAULT_EFFORT)
