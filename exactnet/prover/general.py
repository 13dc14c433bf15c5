"""The tactic that knows no construction: it proves or refutes any claim by covers."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from gmpy2 import context, mpfr, mpq

from ..claims.deviation import TIGHT, Deviation
from ..claims.evidence import Condition
from ..claims.wording import spelled_number
from ..errors import BadInput
from ..kernel import limits
from ..kernel.arithmetic.numbers import ZERO, two_to, write_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.rules.region import Box
from ..statements.claim import Claim, Defined
from .bends import DEFAULT_EFFORT, EXACT_CELL_INPUTS
from .geometry import Point, centre, fails_at
from .numeric import approximate, between_points, magnitude
from .outcomes import GaveUp, Vanishing, Violation
from .peaks import sampled
from .proof import Json, Proof, write_point
from .search import Search
from .supremum import Exceeded, Maximum

PROVED, REFUTED = "proved", "refuted"
_MANY_GATES = 200


def shown(point: Sequence[mpq], *, exactly: bool = True) -> str:
    """A point that is only near the place in question is shown to twelve digits."""
    texts = [
        spelled_number(x) if exactly else format(mpfr(x, 53, context()), ".12g") for x in point
    ]
    return f"x = {texts[0]}" if len(point) == 1 else f"x = ({', '.join(texts)})"


def establish(proof: Proof, condition: Condition, effort: int = DEFAULT_EFFORT) -> None:
    facts = proof.unproved(condition.domain, condition.facts)
    # A divisor is only meaningful once those inside it are known not to vanish.
    for group in [[fact] for fact in facts] if isinstance(condition, Defined) else [facts]:
        if group:
            Search(proof, effort).prove(condition.domain, group)


def assume(proof: Proof, hypothesis: Condition) -> None:
    """Prove a hypothesis. A false one is the request's fault, not the result's."""
    try:
        establish(proof, hypothesis)
    except (Violation, Vanishing) as failure:
        exact = isinstance(failure, Violation)
        point = failure.point if isinstance(failure, Violation) else failure.start
        place = f"{'at' if exact else 'near'} {shown(point, exactly=exact)}"
        raise BadInput(f"the result needs that {hypothesis.text}, which fails {place}") from None
    except GaveUp:
        raise GaveUp(f"could not decide whether {hypothesis.text}") from None


def refute_at(claim: Claim, proof: Proof, point: Sequence[mpq]) -> str:
    """Record a witness, at the least precision that shows it."""
    for precision in (proof.precision, 4 * proof.precision, 2**13):
        for number, condition in enumerate(claim.refutable()):
            if any(fails_at(proof.terms, fact, point, precision) for fact in condition.facts):
                proof.data, proof.precision = {"fails": number, "x": write_point(point)}, precision
                return REFUTED
    raise GaveUp("a suspected counterexample was not confirmed")


def settle_goals(claim: Claim, proof: Proof) -> str:
    for number, goal in enumerate(claim.goals):
        try:
            establish(proof, goal)
        except Violation as failure:
            proof.data = {"fails": number, "x": write_point(failure.point)}
            return REFUTED
        except Vanishing as zero:
            proof.data = {
                "fails": number,
                "pole": [write_point(p) for p in sorted([zero.start, zero.end])],
            }
            return REFUTED
    return PROVED


def maximum_of(
    proof: Proof,
    deviation: Deviation,
    effort: int,
    tolerance: mpq = TIGHT,
    *,
    equality: bool = False,
) -> Maximum:
    sides = [side for error in deviation.errors for side in (-error, error)]
    scales = [proof.terms.absolute(target) for target in deviation.targets for _ in range(2)]
    bits = 16 + max(-magnitude(tolerance), 20) // 2
    # No enclosure shows an equality, so for one it is worth listing cells in more dimensions.
    inputs = limits.POLYTOPE_DIMENSION if equality else EXACT_CELL_INPUTS
    return Maximum(proof, deviation.domain, sides, scales, effort, bits, inputs)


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
            return deviation.at(terms, point, proof.precision).low
        return ZERO

    if lower(peak) >= enough:
        return {"x": write_point(peak)}
    side = centre(maximum.piece.region)
    with suppress(Rejected):
        if deviation.approaching(terms, peak, side) >= enough:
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

    return sampled(height, Box.of(deviation.domain), max(5, min(97, 10**5 // count)) | 1).point


def settle_deviation(
    claim: Claim, proof: Proof, tolerance: mpq = TIGHT, effort: int = DEFAULT_EFFORT
) -> str:
    if claim.deviation is None:
        return PROVED
    bound = None if claim.bound is None else evaluate(proof.terms, claim.bound, (), proof.precision)
    if bound is not None and len(proof.terms.atoms) > _MANY_GATES:
        with suppress(GaveUp):
            return refute_at(claim, proof, _sampled_worst(proof, claim.deviation))
    maximum = maximum_of(
        proof, claim.deviation, effort, tolerance, equality=claim.bound == Poly.of(0)
    )
    try:
        if bound is not None and maximum.peak.height > bound.high * (1 + two_to(-64)):
            raise Exceeded
        upper = bound_maximum(maximum, tolerance, None if bound is None else bound.low)
    except Exceeded:
        for point in [*nearby_points(maximum), *maximum.violations[-1:]]:
            with suppress(GaveUp):
                return refute_at(claim, proof, point)
        raise GaveUp("a suspected counterexample was not confirmed") from None
    proof.data["error"] = {
        "upper": write_number(upper),
        **lower_witness(proof, claim.deviation, maximum),
    }
    return PROVED


def settle(claim: Claim, proof: Proof) -> str:
    verdict = settle_goals(claim, proof)
    return settle_deviation(claim, proof) if verdict == PROVED else verdict
