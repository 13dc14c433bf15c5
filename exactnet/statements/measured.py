"""Checking a claim with `sup` or `integral`: the goals must follow from bounds on each measure."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..claims import checker
from ..claims.approach import read_towards
from ..claims.classes import FunctionClass, require_member
from ..claims.evidence import Evidence, Witness, simplest
from ..claims.goals import Goals
from ..claims.intervals import bridges, finite_ends, in_order
from ..claims.measures import Case, Measure
from ..claims.misfit import read_misfit
from ..claims.sequent import Goal
from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import read_number
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_index, read_integer, read_list, read_object
from ..kernel.errors import Rejected, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact, reals
from ..kernel.graph import Graph
from ..kernel.lowering import lower
from ..kernel.rules.integral import absolute_integral
from ..kernel.rules.table import Table
from ..kernel.terms import Terms, variable, variables
from .theorems.sign_alternation import Alternation, open_goals, read_term

_OFFERS = {"sup": ("most", "x", "towards"), "integral": ("most", "least", "cuts")}
_INFINITE = "a sup or an integral may be infinite"


class Bounds(NamedTuple):
    """Terms that lie below and above a measure, if lemmas show the goals."""

    below: list[Poly]
    above: list[Poly]
    goals: list[Goal]
    alternation: Alternation | None = None


def confirm(goals: Goals, evidence: Evidence) -> None:
    checker.confirm(goals, evidence)
    cases = goals.cases or []
    for case, offers in zip(cases, read_list(evidence.take("cases"), len(cases)), strict=True):
        bounds = _all_bounds(case, offers, evidence, is_shown=len(cases) == 1)
        is_bounded = all(below or above for below, above, *_ in bounds)
        require(is_bounded, "a sup or an integral has no bound on either side")
        for goal in case.goals:
            evidence.require(given_bounds(evidence.terms, case, bounds, goal))


def refute(goals: Goals, evidence: Evidence) -> None:
    """One fact of one goal fails, whatever the measures are within their bounds."""
    if "case" not in evidence:
        return checker.refute(goals, evidence)  # a body is undefined
    fields = read_object(evidence.take("case"), ("number", "goal", "fact", "measures"))
    cases = goals.cases or []
    case = cases[read_index(fields["number"], len(cases))]
    require(not case.under.dimension, "a refutation gives every variable a value")
    evidence.require(*goals.premises)
    reason, point = "it is false", evidence.reported(evidence.point([], case.under), case.under)
    if case.among is not None:
        evidence.competitor = Graph.read(evidence.take("competitor"))
        case, defined = against(evidence.terms, case, case.among, evidence.competitor)
        evidence.require(*defined)
        reason = "for the competitor that was found, it is false"
    goal = case.goals[read_index(fields["goal"], len(case.goals))]
    bounds = _all_bounds(case, fields["measures"], evidence, is_shown=True)
    opposite = negation(case, goal, read_index(fields["fact"], len(goal.facts)))
    evidence.require(given_bounds(evidence.terms, case, bounds, opposite))
    evidence.witness = Witness(f"{reason} that {goal.text}", point)
    return None


def negation(case: Case, goal: Goal, index: int) -> Goal:
    further = [fact for fact in goal.hypotheses if fact not in case.under.hypotheses]
    failing = goal.that("the claim fails", [*further, goal.facts[index].negated()])
    return failing._replace(hypotheses=case.under.hypotheses)


def against(
    terms: Terms, case: Case, among: FunctionClass, graph: Graph
) -> tuple[Case, list[Goal]]:
    """The case for one member of the class, and the goals that it has no pole."""
    require_member(among, graph)
    (value,), _, defined = lower(terms, graph, [variable(0)])
    measures, goals = [], []
    for measure in case.measures:
        if measure.among is not None:
            (body,) = terms.substitute([measure.body], [variable(0), value])
            measure = measure._replace(body=body, among=None)
            goals += without_poles(measure.parts, defined)
        measures.append(measure)
    return case._replace(measures=measures), goals


def without_poles(parts: Sequence[Goal], defined: Sequence[Fact]) -> list[Goal]:
    """Between the domain's ends, even in a gap."""
    facts = [fact for fact in defined if not fact.is_trivial]
    spans = [*parts, *bridges(parts)] if facts else []
    return [
        span.that("the competitor has no pole", facts)._replace(defining=True) for span in spans
    ]


def given_bounds(terms: Terms, case: Case, bounds: Sequence[Bounds], goal: Goal) -> Goal:
    """A measure with no bound on one side may be infinite there, so that side must only help."""
    known: list[Fact] = []
    for index, (below, above, *_) in enumerate(bounds, case.under.dimension):
        value, measure = variable(index), case.measures[index - case.under.dimension]
        require((below and above) or not measure.must_be_finite, _INFINITE)
        known += [Fact(">=", value - end) for end in below]
        known += [Fact(">=", end - value) for end in above]
        for side in (side for side, ends in ((-1, below), (1, above)) if not ends):
            rest = [fact.poly for fact in goal.hypotheses]
            for relation, poly in goal.facts:
                slope = poly.coefficients.get(((-1 - index, 1),), 0)
                helps = relation in (">=", ">") and slope * side > 0
                rest.append(poly - value * slope if helps else poly)
            require(index not in terms.reachable(rest)[0], _INFINITE)
    return goal._replace(hypotheses=(*goal.hypotheses, *known))


def read_bounds(
    table: Table, precision: int, under: Goal, measure: Measure, offer: object
) -> Bounds:
    terms, (kind, body, parts, among, _) = table.terms, measure
    if among is not None and offer is None:  # an error is never negative
        needs = read_misfit(terms, body, under.dimension + 1).needs
        return Bounds(
            [Poly.of(0)], [], [p.that("the weight is not negative", needs) for p in parts]
        )
    if among is not None:
        misfit, is_integral = read_misfit(terms, body, under.dimension + 1), kind == "integral"
        misfit, needs = misfit._replace(needs=[]), misfit.needs
        found = Alternation(
            table, precision, under, parts, misfit, among, offer, is_integral=is_integral
        )
        signs = [part.that("the weight is not negative", needs) for part in parts if needs]
        return Bounds([found.bound], [], [*signs, *found.goals], found)
    fields, bounds = read_object(offer, (), optional=_OFFERS[kind]), Bounds([], [], [])
    length = Poly.of(1)
    if kind == "integral" and fields:
        length = Poly.sum(high - low for low, high in map(finite_ends, parts))
        bounds.goals.append(under.that("the intervals are in order", in_order(parts)))
    for key, side, ends in (("least", -1, bounds.below), ("most", 1, bounds.above)):
        if key in fields:
            end = read_term(table, fields[key], under.dimension)
            facts = at_most(terms, body * side, end * side)
            bounds.goals.extend(
                p.that(f"the body of the {kind} is so bounded", facts) for p in parts
            )
            ends.append(terms.product(end, length))
    if "x" in fields:
        number, *coordinates = read_list(fields["x"], 1 + parts[0].dimension - under.dimension)
        part = parts[read_index(number, len(parts))]
        point = variables(under.dimension) + [
            read_term(table, x, under.dimension) for x in coordinates
        ]
        value, *polys = terms.substitute([body, *(fact.poly for fact in part.hypotheses)], point)
        facts = [
            fact._replace(poly=poly) for fact, poly in zip(part.hypotheses, polys, strict=True)
        ]
        bounds.goals.append(under.that("the point is in the domain", facts))
        bounds.below.append(value)
    if "towards" in fields:
        place = read_object(fields["towards"], ("part", "side"), optional=("at",))
        part = parts[read_index(place["part"], len(parts))]
        bounds.below.append(read_towards(table, place, part).limit(body))
    if "cuts" in fields:
        pairs = zip(parts, read_list(fields["cuts"], len(parts)), strict=True)
        total = sum((_integral(terms, precision, body, *pair) for pair in pairs), Interval.of(0))
        bounds.below.append(Poly.of(total.low))
        bounds.above.append(Poly.of(total.high))
    return bounds._replace(
        goals=[g for goal in bounds.goals for g in open_goals(terms, precision, goal)]
    )


def at_most(terms: Terms, body: Poly, end: Poly) -> list[Fact]:
    """A bound on |u| is one on u and on -u."""
    inside = absolute_of(terms, body)
    return [Fact(">=", end - side) for side in ([body] if inside is None else [inside, -inside])]


def absolute_of(terms: Terms, body: Poly) -> Poly | None:
    """u, if the term is |u|."""
    name = min(body.unknowns(), default=-1)
    if name < 0 or terms.atoms[name].gate != "relu":
        return None
    (inside,) = terms.atoms[name].arguments
    return inside if body == terms.absolute(inside) else None


def on_rationals(terms: Terms, body: Poly, part: Goal) -> tuple[Poly, Any, Poly]:
    """A term, an interval with rational ends, and the factor that its integral there needs."""
    require(part.dimension == 1, "an integral is only enclosed if it reads no other variable")
    low, high = finite_ends(part)
    if low.is_constant and high.is_constant:
        require(low.constant <= high.constant, "the domain of the integral is empty")
        return body, reals(low.constant, high.constant), Poly.of(1)
    moved = low + terms.product(high - low, variable(0))
    return terms.substitute([body], [moved])[0], reals(0, 1), high - low


def _integral(terms: Terms, precision: int, body: Poly, part: Goal, offer: object) -> Interval:
    fields = read_object(offer, ("order", "points"))
    order = read_integer(fields["order"], 1, limits.TAYLOR_ORDER)
    points = list(map(read_number, read_list(fields["points"])))
    inside = absolute_of(terms, body)
    poly, values, factor = on_rationals(terms, body if inside is None else inside, part)
    found = absolute_integral(terms, poly, values, points, order, precision, signed=inside is None)
    return found * evaluate(terms, factor, (), precision)


def _all_bounds(case: Case, offers: object, evidence: Evidence, *, is_shown: bool) -> list[Bounds]:
    found = []
    for measure, offer in zip(case.measures, read_list(offers, len(case.measures)), strict=True):
        bounds = read_bounds(evidence.table, evidence.precision, case.under, measure, offer)
        evidence.require(*bounds.goals)
        evidence.alternations += filter(None, [bounds.alternation])
        found.append(bounds)
    if is_shown and len(found) == 1 and not case.under.dimension:
        _record(case.measures[0].kind, found[0], evidence)
    return found


def _record(kind: str, bounds: Bounds, evidence: Evidence) -> None:
    try:
        below, above = ([evaluate(evidence.terms, end) for end in ends] for ends in bounds[:2])
    except Rejected:  # it reads a sequence; the verdict stands without the figures
        return
    if below:
        evidence.measured[f"{kind}_lower_bound"] = simplest(Interval.of(max(e.low for e in below)))
    if above:
        evidence.measured[f"{kind}_upper_bound"] = simplest(Interval.of(min(e.high for e in above)))
