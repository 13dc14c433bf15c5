"""The tactic for a user's own approximation."""

from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ...claims.approach import Towards
from ...claims.checker import rational_interval
from ...claims.claim import TIGHT
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...claims.poles import lowest_denominator, quotients
from ...kernel.arithmetic.numbers import ONE, magnitude, read_number, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected, require
from ...kernel.facts import Domain, Fact, Range, reals
from ...kernel.gates import GateName
from ...kernel.rules.cover import Obligation
from ...kernel.rules.points import meets_zero
from ...kernel.rules.region import Box
from ...kernel.rules.sign import RATIONAL_GATES
from ..cells.bernstein import real_roots, root_bound
from ..cells.closers import expanded_degree
from ..cells.models import within_allowance
from ..cells.search import Search
from ..points.domain import Ends, solved
from ..probes import is_piecewise_linear
from ..proof.certificate import Proof, write_point
from ..reductions.cases import closed, hull
from ..tactic import Counterexample, NoProof, Unconfirmed, Unknown, Vanishing
from ..verdict import PROVED, REFUTED, refute_at, settle_goals
from .area import Area
from .curve import Curve
from .deviation import settle_bound, settle_deep, settle_deviation
from .integral import TooManyPieces, integral_points
from .leaves import is_point
from .refinement import Unbounded
from .univariate import points_along, settle_curve, towards_data

_POLE_DEGREE = 200
_FAR = two_to(64)  # poles beyond it are not looked for
_LONG_POLYNOMIAL, _LONG_QUOTIENT = 260, 16  # coefficients
_PIECEWISE_POLYNOMIAL = {"relu", "floor", "product", "polynomial"}
_EXACT_L1_DEGREE = 16
_FAR_ZERO = two_to(8)  # nor are zeros of the target, on an infinite domain
_MOST_ZEROS = 16
_SIGN_EFFORT, _ZERO_EFFORT = 400_000, 2_400_000
_L1_PIECES = 2**14


def measure_error(goals: Goals, proof: Proof, *, extras: bool = True) -> str:
    if goals.parts:
        return _measure_union(goals, proof, extras)
    proof.precision += 2 * max(-magnitude(goals.tolerance) - 20, 0)
    deviation = goals.deviation
    if settle_goals(goals, proof) == REFUTED or deviation is None:
        return REFUTED
    reason = ""
    if deviation.domain.dimension == 1:
        if (verdict := settle_deep(goals, deviation, proof)) is not None:
            if verdict == PROVED and extras and _has_l1(deviation):
                proof.data["no_l1"] = "pieces"
            return verdict
        try:
            with proof.tentatively(), proof.budget.limited(proof.budget.left * 3 // 4):
                return _measure_curve(goals, deviation, proof, extras)
        except (NoProof, Rejected) as failure:
            reason = str(failure)
    with suppress(Unknown):
        if deviation.relative and _has_target_zero(deviation, proof):
            return REFUTED
    if reason and (towards := _unbounded_end(deviation)):
        return _refute_unbounded(goals, deviation, proof, towards)
    if reason and deviation.bound is None and len(deviation.domain.hypotheses) < 2:
        raise Unknown(reason)  # nothing else reaches infinity
    verdict = settle_deviation(goals, proof, is_own=True)
    if verdict == PROVED and extras:
        _add_figures(deviation, proof, None)
    return verdict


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


def _measure_curve(goals: Goals, deviation: Deviation, proof: Proof, extras: bool) -> str:
    """Models need some slack, so an error that may be 0 goes to the exact methods first."""
    (length, gates), budget = _rational_length(deviation), proof.budget
    if length > _LONG_POLYNOMIAL:
        raise Unknown  # its exact signs are quicker to find than the many models that it would need
    if length > _LONG_QUOTIENT and {"relu", "inverse"} <= gates and not deviation.relative:
        # Poles that crowd around a kink keep each model narrow. Only the L1 error needs them.
        verdict = settle_deviation(goals, proof, is_own=True)
        if verdict == PROVED and extras:
            _add_figures(deviation, proof, Curve(proof, deviation, goals.tolerance))
        return verdict
    is_zero = deviation.bound == Poly.of(0)
    if is_zero and is_piecewise_linear(proof.terms, deviation.errors):
        raise Unknown
    curve = Curve(proof, deviation, goals.tolerance)
    if is_zero or not (curve.sampled or deviation.bound):
        try:
            with proof.tentatively(), budget.limited(budget.left // (1 if is_zero else 16)):
                verdict = settle_bound(goals, deviation, proof)
        except Unconfirmed:
            pass  # the error is not 0, and there is no bound to refute
        else:
            if verdict == PROVED and extras:
                _add_figures(deviation, proof, None)
            return verdict
    try:
        verdict = settle_curve(goals, curve)
    except Unbounded as growth:
        return _refute_unbounded(goals, deviation, proof, growth.towards)
    if verdict == PROVED and extras:
        _add_figures(deviation, proof, curve)
    return verdict


def _rational_length(deviation: Deviation) -> tuple[int, set[GateName]]:
    """One gate's most coefficients, or 0 unless piecewise rational between ends; and the gates."""
    terms = deviation.terms
    atoms = [terms.atoms[name] for name in terms.reachable(deviation.errors)[1]]
    gates = {atom.gate for atom in atoms}
    if len(deviation.domain.hypotheses) != 2 or not gates <= {"relu", *RATIONAL_GATES}:
        return 0, gates
    return max((len(atom.parameter) for atom in atoms), default=0), gates


def _unbounded_end(deviation: Deviation) -> Towards | None:
    terms = deviation.terms
    for case in (case for case in deviation.cases if not is_point(case)):
        ends = {
            int(slope): rest / -slope for _, slope, rest in solved(terms, case.domain.hypotheses, 0)
        }
        for side in (1, -1):
            towards = Towards(terms, ends.get(side), side if side in ends else -side)
            with suppress(Rejected), within_allowance():
                if all(map(towards.holds, case.domain.hypotheses)) and case.near(towards) is None:
                    return towards
    return None


def _refute_unbounded(goals: Goals, deviation: Deviation, proof: Proof, towards: Towards) -> str:
    with suppress(Unknown):
        if deviation.relative and _has_target_zero(deviation, proof):
            return REFUTED
    for x in points_along(towards, ONE) if deviation.bound is not None else ():
        with suppress(Unknown):
            return refute_at(goals, proof, [x])
    proof.data = {"unbounded": towards_data(proof, towards)}
    return REFUTED


def _has_l1(deviation: Deviation) -> bool:
    domain = deviation.domain
    return domain.dimension == 1 == len(deviation.errors) and len(domain.hypotheses) == 2


def _add_figures(deviation: Deviation, proof: Proof, curve: Curve | None) -> None:
    if _has_l1(deviation):
        try:
            with proof.tentatively():
                _add_l1(deviation, proof, curve)
        except (NoProof, Rejected) as failure:
            if Poly.sum(end.poly for end in deviation.domain.hypotheses) != Poly.of(0):
                proof.data["no_l1"] = "pieces" if isinstance(failure, TooManyPieces) else "models"
        with suppress(NoProof, Rejected), proof.tentatively():
            _add_nearest_pole(deviation, proof)


def _has_target_zero(deviation: Deviation, proof: Proof) -> bool:
    """Look for a zero of the target that the approximant does not share."""
    for index, target in enumerate(deviation.target.polys):
        parts = [case.domain for case in deviation.cases if case.target is deviation.target]
        boxes = [list(map(_inner_box, hull(proof.terms, part, 64, outer=False))) for part in parts]
        for box in islice(boxes, _MOST_ZEROS):  # the list grows as it is read
            segment = _zero_of(proof, target, box)
            if segment is None:
                continue
            around = [reals(min(pair), max(pair)) for pair in zip(*segment, strict=True)]
            with suppress(NoProof, Rejected), proof.tentatively():
                ends = (At(proof.terms, x, proof.precision) for x in segment)
                require(len(set(map(deviation.case_at, ends))) == 1, "the segment leaves its part")
                require(
                    meets_zero(proof.terms, target, segment[0], segment[1], proof.precision),
                    "no zero",
                )
                with proof.budget.limited(_SIGN_EFFORT):
                    Search(proof).prove(around, [Fact("!=", deviation.errors[index])])
                written = list(map(write_point, segment))
                proof.data = {"target_zero": {"output": index, "segment": written}}
                return True
            for axis, (low, high, *_) in enumerate(box):  # this zero is shared; look beside it
                gap = (high - low) / 2**10
                sides = (low, around[axis].low - gap), (around[axis].high + gap, high)
                boxes += [[*box[:axis], reals(a, b), *box[axis + 1 :]] for a, b in sides if a < b]
    return False


def _inner_box(ends: Ends) -> Range:
    return closed(ends, _FAR_ZERO)._replace(low_open=ends.low_open, high_open=ends.high_open)


def _zero_of(proof: Proof, poly: Poly, box: Domain) -> list[list[mpq]] | None:
    """The ends of a short segment on which the term vanishes, if one is found."""
    try:
        with proof.tentatively(), proof.budget.limited(_ZERO_EFFORT):
            Search(proof).solve(Obligation.of(proof.terms, Box.of(box), [Fact("!=", poly)]))
    except Counterexample as zero:
        return [zero.point, zero.point]
    except Vanishing as zero:
        return sorted([zero.start, zero.end])
    except Unknown:
        pass
    return None


def _add_l1(deviation: Deviation, proof: Proof, curve: Curve | None) -> None:
    """That of a piecewise polynomial can be exact. Any other comes from the curve's models."""
    (error,), gates = deviation.errors, proof.terms.gates(deviation.errors)
    if curve is None or (gates <= _PIECEWISE_POLYNOMIAL and _is_short(curve)):
        with suppress(Rejected):
            values, scale = rational_interval(deviation.domain), proof.data["error"]["upper"]
            proof.data["l1"] = integral_points(proof, error, values, read_number(scale), _L1_PIECES)
            return
    area = Area(curve or Curve(proof, deviation, TIGHT), 20 if deviation.bound is None else 6)
    with suppress(Unknown):
        area.refine()
    proof.data["frames"] = area.data()


def _is_short(curve: Curve) -> bool:
    degrees = (expanded_degree(curve.terms, leaf.errors[0]) for leaf in curve.leaves()[:16])
    return all((degree or 0) <= _EXACT_L1_DEGREE for degree in degrees)


def _add_nearest_pole(deviation: Deviation, proof: Proof) -> None:
    terms, (polys, needs) = proof.terms, deviation.approximant
    low, high, *_ = rational_interval(deviation.domain)
    if not needs or not terms.gates(polys) <= {"relu", *RATIONAL_GATES}:
        return
    if any((expanded_degree(terms, fact.poly) or 0) > _POLE_DEGREE for fact in needs):
        return
    poles = []
    for part, top, bottom in quotients(terms, polys, reals(low - _FAR, high + _FAR)):
        bottom = lowest_denominator(top, bottom)
        reach = root_bound(bottom)
        sides = (
            (max(part.low, -reach), min(part.high, low)),
            (max(part.low, high), min(part.high, reach)),
        )
        poles += [root for a, b in sides if a <= b for root in real_roots(bottom, a, b)]
    if poles:
        nearest = min(poles, key=lambda pole: max(pole[0] - high, low - pole[1]))
        proof.data["nearest_pole"] = write_point(nearest)
        if not 0 <= nearest[1] - nearest[0] < max(nearest[0] - high, low - nearest[1]):
            raise Unknown("the pole was not told apart from the domain")
