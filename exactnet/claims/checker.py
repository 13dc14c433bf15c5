"""Checking the two verdicts. Each function records what it finds in the evidence."""

from contextvars import copy_context
from dataclasses import replace

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ZERO, read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_index, read_integer, read_list, read_object, read_tagged
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact, Range, reals
from ..kernel.rules.integral import modelled_integral
from ..kernel.rules.model import read_frame
from ..kernel.rules.points import meets_zero
from ..kernel.terms import Terms
from ..kernel.work import part
from .approach import has_limits_at, read_towards
from .claim import TIGHT, Claim
from .deviation import Deviation, error_measures
from .evidence import At, Evidence, Measured, Witness, Worst, shortened, simplest
from .goals import Goals
from .intervals import from_left_to_right, in_order
from .poles import has_pole, is_removable
from .sequent import Goal

VACUOUS = "the claim is vacuous: nothing satisfies its hypotheses"
PERHAPS_VACUOUS = "the claim may be vacuous: no point was found that satisfies its hypotheses"
NO_L1 = {
    "pieces": "the search met too many pieces to integrate one by one",
    "models": "the search found no model of the error on some part of the interval",
}


def confirm(goals: Goals, evidence: Evidence) -> None:
    evidence.require(*goals.premises, *goals.goals)
    evidence.measured |= goals.sizes
    evidence.measured |= goals.claim.consequences
    if goals.emptiness is not None:
        _show_hypotheses(goals, goals.emptiness, evidence)
    if goals.deviation is not None:
        _confirm_error(goals.deviation, evidence, goals.tolerance)
    if goals.parts:
        _confirm_union(goals.deviations, evidence, goals.tolerance)
    if goals.cited is not None:
        goals.cited.confirm(goals, evidence)


def refute(goals: Goals, evidence: Evidence) -> None:
    existential = "this claims that some network will do, so a bad one does not refute it"
    require(not goals.claim.existential, existential)
    evidence.require(*goals.premises)
    evidence.measured |= goals.sizes
    if goals.parts:
        refute(goals.parts[read_index(evidence.take("part"), len(goals.parts))], evidence)
    elif goals.deviation is not None and "target_zero" in evidence:
        evidence.require(*goals.goals)  # or else a pole of the target could pass for a zero
        _refute_at_zero_of_target(goals.deviation, evidence)
    elif goals.deviation is not None and "unbounded" in evidence:
        evidence.require(*goals.goals)
        _refute_by_growth(goals.deviation, evidence)
    elif goals.cited is not None and "fails" not in evidence:
        goals.cited.refute(goals, evidence)
    else:
        refutable = goals.refutable
        index = read_index(evidence.take("fails"), len(refutable))
        if "pole" in evidence:
            _refute_on_segment(refutable[index], evidence)
        else:
            _refute_at_point(goals, refutable[index], refutable[:index], evidence)
        _remark_on_singularity(goals, refutable[index], evidence)


def pinned(claim: Claim, instance: object) -> Claim:
    """The claim with constants for some of its variables. It is false if that is."""
    if not isinstance(instance, dict):
        raise Rejected("an instance must be an object")
    return replace(claim, instance={name: read_number(n) for name, n in instance.items()})


def _show_hypotheses(goals: Goals, emptiness: list[Goal], evidence: Evidence) -> None:
    """Say whether anything meets the hypotheses: an example does, and a contradiction does not."""
    if "example" in evidence:
        fields = read_object(evidence.take("example"), ("case", "x"), optional=("instance",))
        if "instance" in fields:  # a recursion has a value only once it is written out
            with part(2 * limits.CLAIM_WORK_PER_BYTE, limits.CLAIM_WORK):
                instance = Goals(pinned(goals.claim, fields["instance"]), goals.terms)
            emptiness = instance.emptiness or []
            require(emptiness, "the example's instance does not meet the hypotheses")
        case = emptiness[read_index(fields["case"], len(emptiness))]
        evidence.example = evidence.reported(evidence.point(fields["x"], case), case)
    elif "vacuous" in evidence:
        require(evidence.take("vacuous") is True, "vacuous is true, or is left out")
        evidence.require(*emptiness)
        evidence.remark = VACUOUS
    else:
        evidence.remark = PERHAPS_VACUOUS


def _confirm_error(deviation: Deviation, evidence: Evidence, tolerance: mpq) -> Worst:
    evidence.worst = worst = deviation.worst(evidence, evidence.take("error"))
    evidence.measured |= error_measures(worst.error, tolerance)
    if deviation.bound is not None:
        bound = evaluate(deviation.terms, deviation.bound, (), evidence.precision)
        if worst.error.high > bound.low:  # an irrational bound may yet be attained
            require(bound.width, "the proved error is not within the claimed bound")
            evidence.require(*(case.within(deviation.bound) for case in deviation.cases))
        evidence.measured["bound"] = simplest(bound)
    if "l1" in evidence:
        require(len(deviation.errors) == 1, "L1 needs one output")
        integral = evidence.integral("l1", deviation.errors[0], rational_interval(deviation.domain))
        evidence.measured["l1_error"] = shortened(integral)
    elif "frames" in evidence:
        _integrate(deviation, evidence)
    elif "zero_l1" in evidence:
        require(evidence.take("zero_l1") is True and not worst.error.high, "the error is not 0")
        evidence.measured["l1_error"] = Interval.of(0)
    elif "no_l1" in evidence:
        reason, _ = read_tagged([evidence.take("no_l1")], NO_L1)
        evidence.remark = f"the L1 error is left out: {NO_L1[reason]}"
    if "nearest_pole" in evidence:
        evidence.measure_pending()  # the figures are shown in this order
        _locate_pole(deviation, evidence)
    return worst


def _confirm_union(deviations: list[Deviation], evidence: Evidence, tolerance: mpq) -> None:
    """The worst of the boxes' errors, and the sum of their L1 errors if no two overlap."""
    before, found, areas = evidence.measured, [], []
    offers = read_list(evidence.take("parts"), len(deviations))
    for deviation, offer in zip(deviations, offers, strict=True):
        evidence.measured, evidence.towards = {}, None
        with evidence.reading(offer):
            found.append((_confirm_error(deviation, evidence, tolerance), evidence.towards))
        evidence.measure_pending()
        if isinstance(area := evidence.measured.get("l1_error"), Interval):
            areas.append(area)
    worst, evidence.towards = max(found, key=lambda pair: pair[0].error.low)
    error = Interval(worst.error.low, max(other.error.high for other, _ in found))
    bound = {key: value for key, value in evidence.measured.items() if key == "bound"}
    evidence.worst = worst._replace(error=error)
    evidence.measured = before | error_measures(error, tolerance) | bound
    if len(areas) == len(deviations):
        boxes = from_left_to_right(evidence.terms, [deviation.domain for deviation in deviations])
        if all(evaluate(evidence.terms, fact.poly).low >= 0 for fact in in_order(boxes)):
            evidence.measured["l1_error"] = shortened(sum(areas[1:], areas[0]))
        else:
            evidence.remark = "the L1 error is left out: the intervals overlap"


def _integrate(deviation: Deviation, evidence: Evidence) -> None:
    """The L1 error from models. Their frames may reach a little beyond the domain."""
    fields = read_object(evidence.take("frames"), ("low", "bits", "frames"))
    start = end = read_number(fields["low"])
    frames, facts = [], deviation.domain.hypotheses
    for high, *rest in (read_list(item, 4) for item in read_list(fields["frames"])):
        frames.append(read_frame(end, read_number(high), *rest))
        require(end < frames[-1].high, "the frames must run from left to right")
        end = frames[-1].high
    is_plain = deviation.domain.dimension == 1 == len(deviation.errors) and len(facts) == 2
    require(is_plain, "L1 needs one output, and one input between finite ends")
    ends = zip(facts, (start, end), strict=True)
    beyond = [-evaluate(deviation.terms, fact.poly, [x], evidence.precision) for fact, x in ends]
    require(all(length.low >= 0 for length in beyond), "the frames do not reach the domain's ends")
    require(frames, "L1 needs a frame")
    bits = read_integer(fields["bits"], 0, limits.BISECTIONS)

    def figure() -> Measured:
        try:
            integral, height = modelled_integral(evidence.table, deviation.errors[0], frames, bits)
        except Rejected:  # a piece has no model; the verdict stands without the figure
            return {}
        least = max(integral.low - height * (beyond[0] + beyond[1]).high, ZERO)
        return {"l1_error": shortened(Interval(least, integral.high))}

    limited = copy_context()  # it holds this replay's limit on work
    evidence.pending = lambda: limited.copy().run(figure)


def rational_interval(domain: Goal) -> Range:
    """The closure of a domain in one variable, whose ends must be rational."""
    ends = [fact.poly for fact in domain.hypotheses]
    is_plain = domain.dimension == 1 and [end.unknowns() for end in ends] == [{-1}, {-1}]
    require(is_plain, "this figure needs one input, between rational ends")
    return reals(-ends[0].constant, ends[1].constant)


def _locate_pole(deviation: Deviation, evidence: Evidence) -> None:
    """The figure is given only if the interval is narrow and holds a pole, and none is nearer."""
    low, high = rational_interval(deviation.domain)[:2]
    start, end = map(read_number, read_list(evidence.take("nearest_pole"), 2))
    reach, outputs = max(start - high, low - end), deviation.approximant.polys
    require(reach > 0, "the pole is not outside the domain")
    require(0 <= end - start <= max(reach, TIGHT), "the pole's interval is empty or too wide")
    clear, terms = reach * (1 - TIGHT), deviation.terms
    try:
        is_pole = end - start <= reach * TIGHT and has_pole(terms, outputs, start, end)
        if is_pole and not has_pole(terms, outputs, low - clear, high + clear):
            evidence.measured["nearest_pole"] = simplest(Interval(start, end))
    except Rejected:  # not piecewise rational, or too large; the verdict stands without the figure
        pass


def _refute_at_point(goals: Goals, goal: Goal, earlier: list[Goal], evidence: Evidence) -> None:
    x = evidence.point(evidence.take("x"), goal)
    # Gates are total, so where an expression is undefined its term still has some value. The
    # claim is false there too, but for another reason, and no figure means anything.
    is_defined = True
    for other in earlier:
        applies = other.defining and (other.names, other.shown) == (goal.names, goal.shown)
        if applies and not any(map(x.fails, other.hypotheses)):
            undefined = all(map(x.holds, other.hypotheses)) and any(map(x.fails, other.facts))
            require(not undefined, f"at the witness it is already false that {other.text}")
            is_defined = is_defined and all(map(x.holds, other.facts))
    fact = next(filter(x.fails, goal.facts), None)
    if fact is None:
        raise Rejected("the claim is not seen to fail at the witness")
    reason = f"it is false that {'' if is_defined else 'all is defined and '}{goal.text}"
    point, deviation = evidence.reported(x, goal), goals.deviation
    is_zero = goal.defining and fact.relation == "!="
    evidence.witness = Witness(reason, point, (point, point) if is_zero else None)
    if deviation is not None and (bound := deviation.bound) and len(earlier) >= len(goals.goals):
        deviation = deviation.cases[len(earlier) - len(goals.goals)]
        evidence.measured["bound"] = simplest(x.value(bound))
        if is_defined and deviation.is_measurable_at(x):
            evidence.measured["error_at_witness"] = simplest(deviation.at(x))


def _refute_on_segment(goal: Goal, evidence: Evidence) -> None:
    """A term that must not be 0 is 0, or is undefined, at a point that need not be rational."""
    start, end = _segment(evidence.take("pole"), goal, evidence)
    nonzero = [fact.poly for fact in goal.facts if fact.relation in ("!=", ">")]
    terms, precision = evidence.terms, evidence.precision
    found = any(meets_zero(terms, poly, start.point, end.point, precision) for poly in nonzero)
    require(found, "no divisor or nonzero term is seen to vanish on the segment")
    ends = evidence.reported(start, goal), evidence.reported(end, goal)
    evidence.witness = Witness(f"it is false that {goal.text}", None, ends)


def _segment(value: object, goal: Goal, evidence: Evidence) -> tuple[At, At]:
    """Two points between which the hypotheses all hold."""
    start, end = (evidence.point(item, goal) for item in read_list(value, 2))
    moving = {-1 - i for i, (a, b) in enumerate(zip(start.point, end.point, strict=True)) if a != b}
    convex = all(_is_convex(evidence.terms, fact, moving) for fact in goal.hypotheses)
    require(convex, "the hypotheses are not seen to hold all along the segment")
    return start, end


def _is_convex(terms: Terms, fact: Fact, moving: set[int]) -> bool:
    """Whether a fact that holds at two points holds between them, if they differ in `moving`."""
    reads = terms.reachable([fact.poly])
    if moving.isdisjoint(-1 - index for index in reads[0]):
        return True
    in_gates = any(not moving.isdisjoint(terms.reads[name]) for name in reads[1])
    return fact.relation in (">=", ">", "=") and fact.poly.degree <= 1 and not in_gates


def _refute_at_zero_of_target(deviation: Deviation, evidence: Evidence) -> None:
    """The target vanishes on a segment where the error does not, so no factor E will do."""
    require(deviation.relative, "a zero of the target only matters to a relative error")
    fields = read_object(evidence.take("target_zero"), ("output", "segment"))
    index = read_index(fields["output"], len(deviation.errors))
    first = evidence.point(read_list(fields["segment"], 2)[0], deviation.domain)
    deviation = deviation.case_at(first)
    start, end = (x.point for x in _segment(fields["segment"], deviation.domain, evidence))
    box = [reals(min(a, b), max(a, b)) for a, b in zip(start, end, strict=True)]
    evidence.require(Goal.on(box, [Fact("!=", deviation.errors[index])], "the error is not 0"))
    found = meets_zero(
        evidence.terms, deviation.target.polys[index], start, end, evidence.precision
    )
    require(found, "the target is not seen to vanish on the segment")
    reason = "the relative error has a pole: the target is 0 where the approximant is not"
    evidence.witness = Witness(reason, start if start == end else None, (start, end))
    evidence.names = deviation.domain.names


def _refute_by_growth(deviation: Deviation, evidence: Evidence) -> None:
    fields = read_object(evidence.take("unbounded"), ("side",), optional=("at",))
    evidence.towards = read_towards(evidence.table, fields, deviation.domain)
    require(deviation.near(evidence.towards) is None, "the error is not seen to be unbounded")
    evidence.witness = Witness("the error is unbounded")
    evidence.names = deviation.domain.names


def _remark_on_singularity(goals: Goals, goal: Goal, evidence: Evidence) -> None:
    deviation, witness = goals.deviation, evidence.witness
    if deviation and witness and goal.defining and goal.dimension == 1:
        function = deviation.approximant if "approximant" in goal.text else deviation.target
        ends = sorted(witness.pole[0] + witness.pole[1]) if witness.pole else []
        if (ends and is_removable(goals.terms, function, *ends)) or (
            witness.x and has_limits_at(goals.terms, [function], goal, Poly.of(witness.x[0]))
        ):
            reason = f"{witness.reason}; the singularity is removable"
            evidence.witness = witness._replace(reason=reason)
