"""Singularities: a target's limits, an unbounded error, and an approximant's nearest pole."""

from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ...claims.approach import Towards, has_limits_at
from ...claims.checker import rational_interval
from ...claims.claim import SupError
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...claims.parser import parse_expression
from ...claims.poles import lowest_denominator, quotients
from ...claims.sequent import Goal
from ...claims.wording import spelled_number
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected, require
from ...kernel.evaluation import evaluate, evaluate_many
from ...kernel.facts import Domain, Fact, Range, reals
from ...kernel.rules.cover import Obligation, apply_move
from ...kernel.rules.points import meets_zero
from ...kernel.rules.region import Box, is_affine
from ...kernel.rules.sign import RATIONAL_GATES
from ..cells.bernstein import real_roots, root_bound
from ..cells.closers import expanded_degree
from ..cells.models import within_allowance
from ..cells.search import Search
from ..points.domain import Ends, closed, hull, solved
from ..points.rationals import simplest_between
from ..proof.certificate import Json, Proof, write_point
from ..tactic import Counterexample, NoProof, Unknown, Vanishing
from ..verdict import REFUTED, establish, refute_at
from .gluing import Span, glue
from .leaves import is_point
from .univariate import points_along, towards_data

_MOST_POINTS = 24
_POLE_DEGREE = 200
_FAR = two_to(64)  # poles beyond it are not looked for
_FAR_ZERO = two_to(8)  # nor are zeros of the target, on an infinite domain
_MOST_ZEROS = 16
_FEW_GATES, _ROUGH_ORDER, _ROUGH_BITS = 8, 8, 32
_SIGN_EFFORT, _ZERO_EFFORT = 400_000, 2_400_000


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
        wanted = [g for g in (*goals.premises, *goals.goals) if "the target" in g.text]
        establish(proof, [g for g in wanted if not _settled_by_one_move(proof, deviation, g)])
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


def _settled_by_one_move(proof: Proof, deviation: Deviation, goal: Goal) -> bool:
    """As for log(1 + x) or tan(x), where the schedule would cost a third of a small request."""
    terms, polys = proof.terms, [fact.poly for fact in goal.facts]
    if not goal.dimension or all(goal.hypotheses != c.domain.hypotheses for c in deviation.cases):
        return False
    move: Json = ["run"]
    if not all(map(is_affine, polys)):
        move = ["model", 0, _ROUGH_ORDER, _ROUGH_BITS, [""] * len(polys)]
        # Coq checks a piecewise rational claim without its library Interval, if it has no model.
        is_exact = terms.gates(deviation.errors) <= {"relu", "floor", *RATIONAL_GATES}
        if is_exact or len(terms.reachable(polys)[1]) > _FEW_GATES:
            return False
    if (values := hull(terms, goal, _ROUGH_BITS, outer=True)[0].finite) is None:
        return False
    with suppress(NoProof, Rejected), proof.tentatively(), within_allowance():
        apply_move(proof.table, Obligation.of(terms, Box.of([values]), goal.facts), move)
        glue(proof, goal, [Span(proof.add_cover([values], goal.facts, [move]))])
        return True
    return False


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


def unbounded_end(deviation: Deviation) -> Towards | None:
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


def refute_unbounded(goals: Goals, deviation: Deviation, proof: Proof, towards: Towards) -> str:
    for x in points_along(towards, ONE) if deviation.bound is not None else ():
        with suppress(Unknown):
            return refute_at(goals, proof, [x])
    proof.data = {"unbounded": towards_data(proof, towards)}
    return REFUTED


def has_target_zero(deviation: Deviation, proof: Proof) -> bool:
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


def add_nearest_pole(deviation: Deviation, proof: Proof) -> None:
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
