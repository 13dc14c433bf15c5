"""Finding the removable singularities of a target, where the claim takes its limit."""

from gmpy2 import mpq

from ...claims.approach import has_limits_at
from ...claims.claim import SupError
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...claims.parser import parse_expression
from ...claims.wording import spelled_number
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import two_to
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate, evaluate_many
from ..cells.models import within_allowance
from ..points.rationals import simplest_between
from ..proof.certificate import Proof
from ..tactic import Counterexample, NoProof, Unknown, Vanishing
from ..verdict import establish

_MOST_POINTS = 24


def more_limits(goals: Goals, proof: Proof) -> str | None:
    """Prove that the target is defined. If one more limit would mend a failure, list them all."""
    condition, deviation = goals.claim.conditions[0], goals.deviation
    if not isinstance(condition, SupError) or len(condition.variables) > 1:
        return None
    known = [place.text for place in condition.limits]
    if deviation is None:
        more = next(filter(None, (more_limits(part, proof) for part in goals.parts)), None)
        places = {*known, *more.split("; ")} if more else set()
        return "; ".join(sorted(places, key=lambda place: _value(goals, place))) or None
    try:
        establish(proof, [g for g in (*goals.premises, *goals.goals) if "the target" in g.text])
    except NoProof as failure:
        for text in _suspects(goals, condition, failure):
            if text not in known and _is_removable(goals, deviation, text):
                if len(known) >= _MOST_POINTS:
                    reason = f"the target has over {_MOST_POINTS} removable singularities"
                    raise Unknown(reason) from None
                return "; ".join(sorted([*known, text], key=lambda place: _value(goals, place)))
            if isinstance(failure, Counterexample) and _may_have_limit(deviation, failure.point[0]):
                reason = f"the target is undefined at {text}, and its limit there was not found"
                raise Unknown(reason) from None
        if isinstance(failure, Vanishing) and _looks_removable(proof, deviation, failure):
            reason = "the target seems to have a removable singularity at an irrational point"
            raise Unknown(reason) from None
        if isinstance(failure, Unknown):
            raise
    return None


def _suspects(goals: Goals, condition: SupError, failure: NoProof) -> list[str]:
    """The point where it failed, or a multiple of pi there; or else the domain's ends."""
    if isinstance(failure, Counterexample):
        return [spelled_number(failure.point[0])]
    if isinstance(failure, Vanishing):
        ends = sorted(x / _value(goals, "pi") for x in failure.start + failure.end)
        turns = simplest_between(ends[0] - two_to(-100), ends[1] + two_to(-100))
        return [f"{turns}*pi" if turns != 1 else "pi"] if turns.denominator < 1000 else []
    factor = condition.domain.parts[0].factors[0]
    return [end.text for end in (factor.low, factor.high) if end]


def _value(goals: Goals, text: str) -> mpq:
    return evaluate(goals.terms, goals.interpreter.constant(parse_expression(text))).middle


def _is_removable(goals: Goals, deviation: Deviation, text: str) -> bool:
    point = goals.interpreter.constant(parse_expression(text))
    with within_allowance():
        return has_limits_at(goals.terms, deviation.targets, deviation.domain, point)


def _may_have_limit(deviation: Deviation, x: mpq) -> bool:
    """Whether the target is defined beside x, and its values there draw ever closer together."""
    terms, (polys, needs), spreads = deviation.terms, deviation.target, []
    for bits in (32, 256):
        near = (x + side * two_to(-bits) * k for side in (-1, 1) for k in (1, 3, two_to(-bits)))
        points = [At(terms, [place], 16 * bits) for place in near]
        try:
            inside = [
                point for point in points if all(map(point.holds, deviation.domain.hypotheses))
            ]
            if not inside or any(point.fails(need) for point in inside for need in needs):
                return False
            columns = [[point.value(poly).middle for point in inside] for poly in polys]
        except Rejected:  # too large to work out, as for exp(1/x)
            return False
        spreads.append(max(max(column) - min(column) for column in columns))
    return spreads[1] <= max(spreads[0] / 2, two_to(-200))


def _looks_removable(proof: Proof, deviation: Deviation, zero: Vanishing) -> bool:
    """Whether the target hardly changes across the segment, or further out."""
    (start,), (end,) = zero.points
    points = [[start + (end - start) * k] for k in (-1, 2, 2**10)]
    if any(fact.relation != "!=" for fact in deviation.target.needs):
        return False
    try:
        columns = [evaluate_many(proof.terms, p, points, 1024) for p in deviation.target.polys]
    except Rejected:
        return False
    rows = (list(map(Interval.of, column)) for column in columns)
    return all(abs(a - b).high < (1 + abs(a).low) / 2**20 for a, *rest in rows for b in rest)
