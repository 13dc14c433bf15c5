"""From a sup error to a verdict: an upper bound with its lemma, and a point for the lower."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ...claims.claim import TIGHT
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...claims.sequent import Goal
from ...kernel import limits
from ...kernel.arithmetic.numbers import ONE, ZERO, magnitude, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range
from ...kernel.rules.region import Box
from ..cells.bends import DEFAULT_EFFORT, EXACT_CELL_INPUTS
from ..points.domain import box_of
from ..points.evaluation import approximate
from ..points.geometry import Point, centre
from ..points.peaks import sampled
from ..points.rationals import between_points
from ..points.sampling import simple_point
from ..probes import Density, density, is_piecewise_linear, outline
from ..proof.certificate import Json, Proof, write_point
from ..proof.script import Steps
from ..reductions.cases import Span, glue, hull
from ..tactic import Counterexample, NoProof, Unconfirmed, Unknown
from ..verdict import PROVED, REFUTED, establish, refute_at, settle_claim, share
from .maximise import Exceeded, Maximum, Piece
from .terrain import Terrain

if TYPE_CHECKING:
    from .deep_maximum import Peak

_MANY_GATES = 200
_FEW_CELLS, _LISTABLE_CELLS = 2**11, 2**17  # along one variable, by a rough count
_MANY_STAGES = 20  # rational gates in a row
_EXACT_EFFORT = 30_000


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
    return Maximum(proof, _outer_box(deviation, tolerance), sides, scales, effort, bits, inputs)


def _outer_box(deviation: Deviation, tolerance: mpq) -> list[Range]:
    ends = hull(deviation.terms, deviation.domain, 36 - magnitude(tolerance), outer=True)
    box = [values for values in (interval.finite for interval in ends) if values]
    if len(box) < len(ends):
        raise Unknown("with several inputs and an infinite end, only a given bound can be decided")
    if len(deviation.cases) > 1:
        raise Unknown("the error could not be enclosed beside the target's singularity")
    return box


def _bound_terrain(maximum: Maximum, tolerance: mpq, ceiling: mpq | None) -> mpq:
    """For curved pieces in several variables: exactly if that is quick, and else tightly."""
    terrain = Terrain(maximum, tolerance, maximum.effort, ceiling)
    terrain.climb()
    maximum.climb(maximum.piece, maximum.peak.point)
    if ceiling is None and (exact := maximum.exact_height()) is not None:
        with suppress(NoProof), maximum.proof.tentatively():
            terrain.prove(exact, _EXACT_EFFORT)
            return exact
    try:
        terrain.prove(bound := terrain.bound(), maximum.effort // 4)
    except Counterexample as failure:
        maximum.violations.append(failure.point)
        raise Unknown("the maximum was not pinned down") if ceiling is None else Exceeded from None
    return bound


def bound_maximum(
    maximum: Maximum, tolerance: mpq, ceiling: mpq | None, *, is_own: bool = False
) -> mpq:
    """As tight a bound as can be proved, loosening step by step, or else the ceiling itself.

    A paper's result reports the true error beside its bound. A user's own asks only for the bound.
    """
    effort, is_noise = maximum.effort, maximum.peak.height <= two_to(64 - maximum.proof.precision)
    pieces = (item for item in maximum.items if isinstance(item, Piece))
    is_curved = is_own and len(maximum.domain) > 1 and not all(map(maximum.is_flat, pieces))
    if is_curved and (ceiling or not is_noise):
        with suppress(Unknown), maximum.proof.tentatively():
            return _bound_terrain(maximum, tolerance, ceiling)
    with suppress(Unknown):
        return maximum.prove_exactly(ceiling)
    if not is_noise and not is_curved:
        with suppress(Unknown):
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
        with suppress(Unknown):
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
            x = At(terms, point, proof.precision)
            return deviation.case_at(x).at(x).low
        return ZERO

    def is_inside(point: Point, relation: str | None = None) -> bool:
        facts = (Fact(relation or fact.relation, fact.poly) for fact in deviation.domain.hypotheses)
        return all(map(At(terms, point, proof.precision).holds, facts))

    if lower(peak) >= enough and is_inside(peak):
        return {"x": write_point(peak)}
    side = centre(maximum.piece.region)
    with suppress(Rejected):
        if is_inside(peak, ">=") and deviation.approaching(peak, side) >= enough:
            return {"x": write_point(peak), "from": write_point(side)}
    candidates = [point for point in (peak, *inside[:7], side) if is_inside(point)]
    return {"x": write_point(max(candidates, key=lower))} if candidates else {}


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
    is_shallow = not shape.is_deep and (deviation.domain.dimension == 1 or shape.depth < 4)
    if (
        not shape.has_structure
        or len(deviation.cases) > 1
        or (is_shallow and shape.stages < _MANY_STAGES)
    ):
        return None
    from .deep_maximum import Peak

    is_listable = not shape.is_deep
    try:
        with proof.tentatively(), proof.budget.limited(share(proof, effort) // 2):
            peak = Peak(proof, deviation, goals.tolerance)
            if shape.stages < _MANY_STAGES and peak.has_few_cells(_FEW_CELLS):
                return None  # listing them also gives the L1 error
            is_listable = is_listable or peak.has_few_cells(_LISTABLE_CELLS)
            must_be_tight = is_listable and effort >= DEFAULT_EFFORT
            with proof.budget.limited(proof.budget.left // (4 if must_be_tight else 1)):
                return _settle_peak(goals, deviation, proof, peak, must_be_tight=must_be_tight)
    except (Unknown, Rejected) as failure:
        if not is_listable:
            raise Unknown(str(failure)) from None
    return None


def _settle_peak(
    goals: Goals, deviation: Deviation, proof: Proof, peak: "Peak", *, must_be_tight: bool
) -> str:
    proof.precision = max(proof.precision, 64 - 2 * magnitude(peak.height or ONE))
    if deviation.bound is None:
        peak.search()
        upper = peak.enclose()
        if must_be_tight and upper > peak.height * (1 + goals.tolerance):
            raise Unknown("the error was not enclosed tightly")
    else:
        upper = evaluate(proof.terms, deviation.bound, (), proof.precision).low
        if peak.height > upper:
            return refute_at(goals, proof, peak.point)
        upper = upper if peak.roof is None else min(upper, peak.roof)
        try:
            peak.prove(upper)
        except Counterexample as failure:
            return refute_at(goals, proof, failure.point)
    proof.data["error"] = {"upper": write_number(upper)}
    proof.data["error"] |= {"x": write_point(peak.point)} if peak.point else {}
    return PROVED


def settle_deviation(
    goals: Goals, proof: Proof, effort: int = DEFAULT_EFFORT, *, is_own: bool = False
) -> str:
    deviation, tolerance = goals.deviation, goals.tolerance
    if deviation is None:
        return PROVED
    if (verdict := settle_deep(goals, deviation, proof, effort)) is not None:
        return verdict
    ceiling = deviation.bound
    bound = None if ceiling is None else evaluate(proof.terms, ceiling, (), proof.precision)
    if density(proof, deviation.within(ZERO), for_maximum=True) >= Density.DENSE:
        from .linear_maximum import settle_maximum

        with suppress(Rejected), proof.tentatively():
            return settle_maximum(goals, deviation, proof, effort)
    if bound is not None and (is_excess(deviation) or not _is_closed_box(deviation.domain)):
        return settle_bound(goals, deviation, proof, bound.low, effort)
    if bound is not None and len(proof.terms.atoms) > _MANY_GATES:
        with suppress(Unknown):
            return refute_at(goals, proof, _sampled_worst(proof, deviation))
    maximum = maximum_of(proof, deviation, effort, tolerance, equality=ceiling == Poly.of(0))
    try:
        if bound is not None and maximum.peak.height > bound.high * (1 + two_to(-64)):
            raise Exceeded
        upper = bound_maximum(
            maximum, tolerance, None if bound is None else bound.low, is_own=is_own
        )
    except Exceeded:
        for point in [*nearby_points(maximum), *maximum.violations[-1:]]:
            with suppress(Unknown):
                return refute_at(goals, proof, point)
        raise Unconfirmed from None
    glue(proof, deviation.within(upper), [Span(len(proof.lemmas) - 1)])
    proof.data["error"] = {"upper": write_number(upper), **lower_witness(proof, deviation, maximum)}
    return PROVED


def is_excess(deviation: Deviation) -> bool:
    """Whether the error is relu(z) for a curved z, as when an inequality is put as an error."""
    (error, *others), terms = deviation.errors, deviation.terms
    name = error.as_unknown()
    if others or deviation.relative or name is None or name < 0 or len(deviation.cases) > 1:
        return False
    return terms.atoms[name].gate == "relu" and not is_piecewise_linear(terms, [error])


def settle_bound(goals: Goals, deviation: Deviation, proof: Proof, bound: mpq, effort: int) -> str:
    """Decide a bound as any other claim, with no search for the worst point."""
    try:
        if is_excess(deviation):
            _bound_excess(deviation, proof, bound, effort)
        establish(proof, [case.within(bound) for case in deviation.cases], effort)
    except Counterexample as failure:
        return refute_at(goals, proof, failure.point)
    inner = hull(proof.terms, deviation.cases[0].domain, 64, outer=False)
    proof.data["error"] = {"upper": write_number(bound), "x": write_point(map(simple_point, inner))}
    return PROVED


def _bound_excess(deviation: Deviation, proof: Proof, bound: mpq, effort: int) -> None:
    goal, z = (
        deviation.within(bound),
        proof.terms.atoms[max(deviation.errors[0].unknowns())].arguments[0],
    )
    below = Fact(">=", bound - z)
    establish(proof, [goal._replace(facts=[below])], effort)
    steps, allowed = Steps(proof, goal.hypotheses), set(goal.hypotheses)
    for number, lemma in enumerate(proof.lemmas):
        if below in lemma.conclusions and allowed.issuperset(lemma.hypotheses):
            steps.use(number, [])
    steps.split(
        z,
        goal.facts,
        lambda case, sign: [case.active(z, sign), below],
        lambda case, sign: [case.inactive(z, sign)],
    )
    steps.conclude(goal.facts)


def _is_closed_box(domain: Goal) -> bool:
    with suppress(Unknown):
        return not any(values.low_open or values.high_open for values in box_of(domain))
    return False


def settle_with_error(goals: Goals, proof: Proof) -> str:
    """For a claim that may bound a sup error, besides its other goals."""
    return REFUTED if settle_claim(goals, proof) == REFUTED else settle_deviation(goals, proof)
