"""From a sup error to a verdict: an upper bound with its lemma, and a point for the lower."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..claims.claim import TIGHT
from ..claims.deviation import Deviation
from ..claims.evidence import At
from ..claims.goals import Goals
from ..claims.sequent import Goal
from ..kernel import limits
from ..kernel.arithmetic.numbers import ONE, ZERO, magnitude, two_to, write_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.rules.region import Box
from .bends import DEFAULT_EFFORT, EXACT_CELL_INPUTS
from .general import PROVED, REFUTED, refute_at, settle, settle_goals
from .geometry import Point, centre
from .linear.suitability import Suitability, suitability
from .numeric import approximate, between_points
from .outcomes import GaveUp, Violation
from .peaks import sampled
from .portfolio import structure_effort
from .proof import Json, Proof, write_point
from .ranges import box_of
from .structure.suitability import outline
from .supremum import Exceeded, Maximum

if TYPE_CHECKING:
    from .structure.maximum import Peak

_MANY_GATES = 200


def maximum_of(
    proof: Proof,
    deviation: Deviation,
    effort: int,
    tolerance: mpq = TIGHT,
    *,
    equality: bool = False,
) -> Maximum:
    sides = [side for error in deviation.errors for side in (-error, error)]
    scales = [scale for scale in deviation.scales for _ in range(2)]
    bits = 16 + max(-magnitude(tolerance), 20) // 2
    # No enclosure shows an equality, so for one it is worth listing cells in more dimensions.
    inputs = limits.POLYTOPE_DIMENSION if equality else EXACT_CELL_INPUTS
    return Maximum(proof, box_of(deviation.domain), sides, scales, effort, bits, inputs)


def bound_maximum(maximum: Maximum, tolerance: mpq, ceiling: mpq | None) -> mpq:
    """As tight a bound as can be proved, loosening step by step, or else the ceiling itself."""
    effort, is_noise = maximum.effort, maximum.peak.height <= two_to(64 - maximum.proof.precision)
    with suppress(GaveUp):
        return maximum.prove_exactly(ceiling)
    if not is_noise:
        with suppress(GaveUp):
            share = (
                effort
                if ceiling is None and len(maximum.domain) <= EXACT_CELL_INPUTS
                else effort // 4
            )
            return maximum.prove_above(lambda height: height * tolerance / 2, share, ceiling)
    if ceiling is not None:
        return maximum.prove_above(
            lambda _: 2 * ceiling + 1, effort if ceiling else effort // 8, ceiling
        )
    for excess in (mpq(1, 100), mpq(1)):
        with suppress(GaveUp):
            return maximum.prove_above(partial(_loose_slack, excess), effort // 8)
    return maximum.prove_crudely()


def _loose_slack(excess: mpq, height: mpq) -> mpq:
    return max(height * excess, two_to(-64) if height < two_to(-128) else ZERO)


def nearby_points(maximum: Maximum) -> list[Point]:
    """The peak, then points of its cell ever nearer to it."""
    peak, middle = maximum.peak.point, centre(maximum.piece.region)
    return [peak, *(between_points(peak, middle, two_to(-(2**k))) for k in range(1, 12))]


def lower_witness(proof: Proof, deviation: Deviation, maximum: Maximum) -> Json:
    """The point for the lower end of the enclosure. The peak may only be a limit of its cell."""
    terms, (peak, *inside) = proof.terms, nearby_points(maximum)
    enough = maximum.peak.height * (1 - two_to(-2 * maximum.bits))

    def lower(point: Point) -> mpq:
        with suppress(Rejected):
            return deviation.at(At(terms, point, proof.precision)).low
        return ZERO

    if lower(peak) >= enough:
        return {"x": write_point(peak)}
    side = centre(maximum.piece.region)
    with suppress(Rejected):
        if deviation.approaching(peak, side) >= enough:
            return {"x": write_point(peak), "from": write_point(side)}
    return {"x": write_point(max([peak, *inside[:7]], key=lower))}


def _sampled_worst(proof: Proof, deviation: Deviation) -> Point:
    """A plainly wrong network is found out by a few samples, long before its cells are listed."""
    errors, count = (
        approximate(proof.terms, deviation.errors, proof.precision),
        len(proof.terms.atoms),
    )

    def height(point: Sequence[mpq]) -> mpq:
        return max(map(abs, errors(point)))

    return sampled(
        height, Box.of(box_of(deviation.domain)), max(5, min(97, 10**5 // count)) | 1
    ).point


def settle_deep(goals: Goals, deviation: Deviation, proof: Proof, effort: int) -> str | None:
    """For a constructed network. None if the error should be left to the other methods."""
    shape = outline(proof.terms, deviation.errors)
    is_listable = not shape.is_deep and (deviation.domain.dimension == 1 or shape.depth < 4)
    if not shape.has_structure or len(deviation.cases) > 1 or (is_listable and shape.stages < 20):
        return None
    from .structure.maximum import Peak

    try:
        with proof.tentatively():
            peak = Peak(proof, deviation, goals.tolerance, structure_effort(proof, effort))
            return _settle_peak(goals, deviation, proof, peak, must_be_tight=not shape.is_deep)
    except (GaveUp, Rejected) as failure:
        if shape.is_deep:
            raise GaveUp(str(failure)) from None
    return None


def _settle_peak(
    goals: Goals, deviation: Deviation, proof: Proof, peak: "Peak", *, must_be_tight: bool
) -> str:
    proof.precision = max(proof.precision, 64 - 2 * magnitude(peak.height or ONE))
    if deviation.bound is None:
        peak.search()
        upper = peak.enclose()
        if must_be_tight and upper > peak.height * (1 + goals.tolerance):
            raise GaveUp("the error was not enclosed tightly")
    else:
        upper = evaluate(proof.terms, deviation.bound, (), proof.precision).low
        if peak.height > upper:
            return refute_at(goals, proof, peak.point)
        upper = upper if peak.roof is None else min(upper, peak.roof)
        try:
            peak.prove(upper)
        except Violation as failure:
            return refute_at(goals, proof, failure.point)
    proof.data["error"] = {"upper": write_number(upper)}
    proof.data["error"] |= {"x": write_point(peak.point)} if peak.point else {}
    return PROVED


def settle_deviation(goals: Goals, proof: Proof, effort: int = DEFAULT_EFFORT) -> str:
    deviation, tolerance = goals.deviation, goals.tolerance
    if deviation is None:
        return PROVED
    if (verdict := settle_deep(goals, deviation, proof, effort)) is not None:
        return verdict
    ceiling = deviation.bound
    bound = None if ceiling is None else evaluate(proof.terms, ceiling, (), proof.precision)
    if suitability(proof.terms, deviation.within(ZERO), for_maximum=True) >= Suitability.FIRST:
        from .linear.maximum import settle_maximum

        with suppress(Rejected), proof.tentatively():
            return settle_maximum(goals, deviation, proof, effort)
    if bound is not None and not _is_closed_box(deviation.domain):
        verdict = settle_goals(goals, proof, [deviation.within(bound.low)])
        if verdict == PROVED:
            proof.data["error"] = {"upper": write_number(bound.low)}
        return verdict
    if bound is not None and len(proof.terms.atoms) > _MANY_GATES:
        with suppress(GaveUp):
            return refute_at(goals, proof, _sampled_worst(proof, deviation))
    maximum = maximum_of(proof, deviation, effort, tolerance, equality=ceiling == Poly.of(0))
    try:
        if bound is not None and maximum.peak.height > bound.high * (1 + two_to(-64)):
            raise Exceeded
        upper = bound_maximum(maximum, tolerance, None if bound is None else bound.low)
    except Exceeded:
        for point in [*nearby_points(maximum), *maximum.violations[-1:]]:
            with suppress(GaveUp):
                return refute_at(goals, proof, point)
        raise GaveUp("a suspected counterexample was not confirmed") from None
    proof.data["error"] = {"upper": write_number(upper), **lower_witness(proof, deviation, maximum)}
    return PROVED


def _is_closed_box(domain: Goal) -> bool:
    with suppress(GaveUp):
        return not any(values.low_open or values.high_open for values in box_of(domain))
    return False


def settle_with_error(goals: Goals, proof: Proof) -> str:
    """For a claim that may bound a sup error, besides its other goals."""
    return REFUTED if settle(goals, proof) == REFUTED else settle_deviation(goals, proof)
