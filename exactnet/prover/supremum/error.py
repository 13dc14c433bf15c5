"""The tactic for a user's own approximation."""

from contextlib import suppress

from ...claims.deviation import Deviation
from ...claims.goals import Goals
from ...kernel.arithmetic.numbers import magnitude
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.rules.sign import RATIONAL_GATES
from ..probes import is_piecewise_linear
from ..proof.certificate import Proof
from ..tactic import NoProof, Unconfirmed, Unknown
from ..verdict import PROVED, REFUTED, settle_goals
from .curve import Curve
from .deviation import settle_bound, settle_deep, settle_deviation
from .integral import add_l1, has_l1
from .poles import add_nearest_pole, has_target_zero, refute_unbounded, unbounded_end
from .refinement import Unbounded
from .univariate import settle_curve

_LONG_POLYNOMIAL, _LONG_QUOTIENT = 260, 16  # coefficients


def measure_error(goals: Goals, proof: Proof, *, extras: bool = True) -> str:
    if goals.parts:
        return _measure_union(goals, proof, extras)
    proof.precision += 2 * max(-magnitude(goals.tolerance) - 20, 0)
    deviation = goals.deviation
    if settle_goals(goals, proof) == REFUTED or deviation is None:
        return REFUTED
    is_line = deviation.domain.dimension == 1
    if is_line and (verdict := settle_deep(goals, deviation, proof)) is not None:
        if verdict == PROVED and extras and has_l1(deviation):
            proof.data["no_l1"] = "pieces"
        return verdict
    verdict, curve = _measure(goals, deviation, proof)
    if verdict == PROVED and extras and has_l1(deviation):
        add_l1(deviation, proof, curve)
        with suppress(NoProof, Rejected), proof.tentatively():
            add_nearest_pole(deviation, proof)
    return verdict


def _measure(goals: Goals, deviation: Deviation, proof: Proof) -> tuple[str, Curve | None]:
    """The verdict, and the curve whose models gave it, if any did."""
    failure = None
    if deviation.domain.dimension == 1 and not _suits_exact_methods(deviation):
        try:
            with proof.tentatively(), proof.budget.limited(proof.budget.left * 3 // 4):
                curve = Curve(proof, deviation, goals.tolerance)
                return _measure_curve(goals, curve), curve
        except (NoProof, Rejected) as error:
            failure = error
    if deviation.relative and has_target_zero(deviation, proof):
        return REFUTED, None
    towards = failure.towards if isinstance(failure, Unbounded) else None
    if failure and (towards := towards or unbounded_end(deviation)):
        return refute_unbounded(goals, deviation, proof, towards), None
    if failure and deviation.bound is None and len(deviation.domain.hypotheses) < 2:
        raise Unknown(str(failure))  # nothing else reaches infinity
    return settle_deviation(goals, proof, is_own=True), None


def _measure_union(goals: Goals, proof: Proof, extras: bool) -> str:
    """A box that is left open does not stand in the way of a refutation on another."""
    offers, failures = [], []
    for number, part in enumerate(goals.parts):
        proof.data = {}
        try:
            with proof.budget.limited(proof.budget.left // min(len(goals.parts) - number, 2)):
                verdict = measure_error(part, proof, extras=extras)
        except Unknown as failure:
            failures.append(failure)
            continue
        if verdict == REFUTED:
            proof.data["part"] = number
            return REFUTED
        offers.append({key: value for key, value in proof.data.items() if key != "nearest_pole"})
    if failures:
        raise failures[0]
    proof.data = {"parts": offers}
    return PROVED


def _measure_curve(goals: Goals, curve: Curve) -> str:
    """Models need some slack, so an error that may be 0 is first decided as any other claim."""
    deviation, proof, budget = curve.deviation, curve.proof, curve.proof.budget
    is_zero = deviation.bound == Poly.of(0)
    if is_zero or not (curve.sampled or deviation.bound):
        effort = budget.left // (1 if is_zero else 16)
        # If it is not 0, there may be no bound to refute.
        with suppress(Unconfirmed), proof.tentatively(), budget.limited(effort):
            return settle_bound(goals, deviation, proof)
    return settle_curve(goals, curve)


def _suits_exact_methods(deviation: Deviation) -> bool:
    """Signs are quicker than the many models of a long polynomial, or of poles around a kink."""
    terms = deviation.terms
    if deviation.bound == Poly.of(0) and is_piecewise_linear(terms, deviation.errors):
        return True
    atoms = [terms.atoms[name] for name in terms.reachable(deviation.errors)[1]]
    gates = {atom.gate for atom in atoms}
    if len(deviation.domain.hypotheses) != 2 or not gates <= {"relu", *RATIONAL_GATES}:
        return False
    has_kink = {"relu", "inverse"} <= gates and not deviation.relative
    longest = _LONG_QUOTIENT if has_kink else _LONG_POLYNOMIAL
    return any(len(atom.parameter) > longest for atom in atoms)
