"""The sup error in one variable: from a refined curve to a certificate's data."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.approach import Towards
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.rules.steps import Lemma
from ..cells.models import within_allowance
from ..points.domain import hull
from ..points.rationals import simplest_between
from ..proof.certificate import Json, Proof, write_point
from ..smt.tactic import decide
from ..tactic import Counterexample, NoProof, Unknown, Vanishing
from ..verdict import PROVED, refute_at, settle_goals
from .curve import Curve, Peak
from .maximise import EXACT_EFFORT, EXACT_EFFORT_PER_CELL, Maximum, relative, tight_bound

_GATE_FACTS_EFFORT = 30_000
_CLOSE_FIT = 2**12  # the summands are so many times the error


class Lower(NamedTuple):
    """What a certificate says for the lower end, and the error there."""

    data: Json
    error: Interval


class CurveMaximum(Maximum):
    def __init__(self, curve: Curve) -> None:
        self.proof, self.curve, curve.ceiling = curve.proof, curve, None
        self._exact: Lower | None = None
        self._climb()

    def prove(self, level: mpq, *, attained: bool = False) -> None:
        curve = self.curve
        try:
            with self.proof.tentatively():
                curve.prove(level, attained=attained)
        except Counterexample as failure:  # at a lone point, which no model covers
            found = _at(curve, failure.point[0]) if failure.point else None
            if found is not None and found.error.low > self.height:
                curve.peak = Peak(found.error.low, failure.point[0], curve.peak.leaf)
                self._climb()
            elif attained:
                raise Unknown("the peak is not the very maximum") from None
            raise
        except (Vanishing, Rejected):
            raise Unknown("the maximum was not pinned down") from None
        if attained and self._exact is not None:
            self._lower = self._exact

    def exact_height(self) -> mpq | None:
        self._exact = _exact(self.curve, self._lower)
        return None if self._exact is None else self._exact.error.low

    def witness(self, deviation: Deviation) -> Json:
        return self._lower.data

    def _climb(self) -> None:
        self.curve.climb()
        self._lower, self.height = _lower(self.curve), self.curve.peak.height
        self.exact_effort = EXACT_EFFORT + EXACT_EFFORT_PER_CELL * len(self.curve.leaves())


def settle_curve(goals: Goals, curve: Curve) -> str:
    """Enclose the error, or decide its bound."""
    proof, deviation = curve.proof, curve.deviation
    if deviation.bound is None:
        return _enclose(curve)
    bound = evaluate(proof.terms, deviation.bound, (), proof.precision)
    curve.ceiling = bound.low
    curve.climb()
    if curve.peak.height > bound.low:
        for x in _points_near(curve):
            with suppress(Unknown):
                return refute_at(goals, proof, [x])
        curve.ceiling = None
        curve.climb()
    leaves = curve.leaves()
    if bound.width and any(leaf.upper is None or leaf.upper > bound.low for leaf in leaves):
        verdict = settle_goals(goals, proof, goals.refutable[len(goals.goals) :])
        return _enclose(curve) if verdict == PROVED else verdict
    highest = max(leaves, key=lambda leaf: leaf.upper or ZERO)
    if highest.ratios and not highest.is_sharp:
        curve.sharpen(highest, ZERO, mpq(1, 32))
    lower = _lower(curve)
    is_exact = not lower.error.width and all(
        (leaf.upper or 0) <= lower.error.low for leaf in leaves
    )
    upper = min(lower.error.low, bound.low) if is_exact else bound.low
    is_tight = any(leaf.upper is None or leaf.upper > upper for leaf in leaves)
    try:
        if not (is_tight and _by_gate_facts(curve, upper)):
            curve.prove(upper, attained=upper == lower.error.low)
    except Counterexample as failure:
        return refute_at(goals, proof, failure.point)
    proof.data["error"] = {"upper": write_number(upper), **lower.data}
    return PROVED


def _by_gate_facts(curve: Curve, bound: mpq) -> bool:
    """A quantiser's error comes ever nearer to its bound, which a floor's definition shows."""
    if "floor" in curve.terms.gates(curve.deviation.errors):
        with suppress(NoProof, Rejected), curve.proof.tentatively():
            goals = [case.within(bound) for case in curve.deviation.cases]
            sequents = [Lemma(goal.hypotheses, goal.facts) for goal in goals]
            decide(curve.proof, sequents, _GATE_FACTS_EFFORT)
            return True
    return False


def _enclose(curve: Curve) -> str:
    maximum = CurveMaximum(curve)
    upper = tight_bound(maximum, relative(curve.tolerance))
    curve.proof.data["error"] = {"upper": write_number(upper), **maximum.witness(curve.deviation)}
    return PROVED


def _exact(curve: Curve, lower: Lower) -> Lower | None:
    """The error at a peak that may be exactly the highest point, if it is a short rational."""
    (_, x, leaf), found = curve.peak, lower
    low, high = leaf.values[:2]
    if x is not None and low < x < high and leaf.ratios and leaf.chart.is_plain:
        window = (high - low) / 2**10
        # A close fit to a root has many humps, which are dear to tell apart, and none is exact.
        roots = () if curve.cancelling > curve.peak.height * _CLOSE_FIT else ("root",)
        if curve.terms.gates(leaf.polys) <= {"relu", *roots, *RATIONAL_GATES}:
            curve.sharpen(leaf, curve.peak.height * (1 - curve.tolerance), two_to(-60))
            x, window = curve.peak.place or ZERO, (high - low) / 2**22
        simple = simplest_between(x - window, x + window)
        # Any window holds a rational. One far simpler than that is no accident.
        if simple.denominator**2 * window * 256 > 1 and simple:
            return None
        found = _at(curve, simple) or lower
    is_exact = not found.error.width and bit_size(found.error.low) <= 2**14
    return found if is_exact and found.error.low >= curve.peak.height else None


def _lower(curve: Curve) -> Lower:
    """The first witness that shows the peak's height, or else the best."""
    enough, best = curve.peak.height * (1 - curve.tolerance / 16), Lower({}, Interval(ZERO, ONE))
    for found in filter(None, _witnesses(curve)):
        if found.error.low >= enough:
            return found
        best = max(found, best, key=lambda lower: lower.error.low)
    return best


def _witnesses(curve: Curve) -> Iterator[Lower | None]:
    """A simple point at the peak, the peak itself, the limit there, and points beside it."""
    _, place, leaf = curve.peak
    low, high = leaf.values[:2]
    if place is not None and low < place < high:
        x, window = (
            leaf.chart.place(place),
            min(place - low, high - place) * curve.tolerance / 2**10,
        )
        yield _at(curve, simplest_between(x - window, x + window))
    if place is not None:
        yield _at(curve, leaf.chart.place(place))
    towards = leaf.chart.towards(place, leaf.tail if place is None else 1 if place < high else -1)
    yield _towards(curve, towards)
    yield from (_at(curve, x) for x in _points_near(curve)[:8])


def _at(curve: Curve, x: mpq) -> Lower | None:
    with suppress(Rejected):
        point = At(curve.terms, [x], curve.proof.precision)
        return Lower({"x": write_point([x])}, curve.deviation.case_at(point).at(point))
    return None


def _towards(curve: Curve, towards: Towards) -> Lower | None:
    with suppress(Rejected), within_allowance():
        is_inside = all(map(towards.holds, curve.deviation.domain.hypotheses))
        if is_inside and (error := curve.deviation.near(towards)) is not None:
            return Lower(towards_data(curve.proof, towards), error)
    return None


def towards_data(proof: Proof, towards: Towards) -> Json:
    data = {"side": towards.side}
    return data if towards.point is None else {"at": proof.poly(towards.point), **data}


def _points_near(curve: Curve) -> list[mpq]:
    """The peak, and then points of the domain ever nearer to it."""
    _, place, leaf = curve.peak
    if place is None:
        return points_along(leaf.chart.towards(None, leaf.tail), abs(leaf.values.low))
    (ends,), x = (
        hull(curve.terms, leaf.case.domain, curve.end_bits, outer=False),
        leaf.chart.place(place),
    )
    x = min(max(x, x if ends.low is None else ends.low), x if ends.high is None else ends.high)
    step = leaf.chart.place((leaf.values.low + leaf.values.high) / 2) - x
    return [x, *points_along(Towards(curve.terms, Poly.of(x), 1 if step > 0 else -1), abs(step))]


def points_along(towards: Towards, distance: mpq) -> list[mpq]:
    terms, point, side = towards
    if point is None:
        return [side * distance * two_to(2**k) for k in range(12)]
    start = evaluate(terms, point).middle
    return [start + side * distance * two_to(-(2**k)) for k in range(12)]
