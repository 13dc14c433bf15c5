"""The sup error in one variable: from a refined curve to a certificate's data."""

from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ..claims.approach import read_approach, size_near
from ..claims.evidence import At
from ..claims.goals import Goals
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ONE, ZERO, bit_size, two_to, write_number
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.rules.expansion import Approach
from ..kernel.rules.sign import RATIONAL_GATES
from .curve import Curve, Peak
from .general import PROVED, refute_at, settle_goals
from .gluing import hull
from .line import within_allowance
from .numeric import rounded_up, simplest_between
from .outcomes import GaveUp, NoProof, Vanishing, Violation
from .proof import Json, write_point

_EXACT_EFFORT = 30_000
_MOST_RAISES = 16


class Lower(NamedTuple):
    """What a certificate says for the lower end, and the error there."""

    data: Json
    error: Interval


def settle_curve(goals: Goals, curve: Curve, effort: int) -> str:
    """Enclose the error, or decide its bound."""
    proof, deviation = curve.proof, curve.deviation
    if deviation.bound is None:
        return _enclose(curve, effort)
    bound = evaluate(proof.terms, deviation.bound, (), proof.precision)
    curve.ceiling = bound.low
    curve.climb()
    if curve.peak.height > bound.low:
        for x in _points_near(curve, curve.peak):
            with suppress(GaveUp):
                return refute_at(goals, proof, [x])
        curve.ceiling = None
        curve.climb()
    leaves = curve.leaves()
    if bound.width and any(leaf.upper is None or leaf.upper > bound.low for leaf in leaves):
        verdict = settle_goals(goals, proof, goals.refutable[len(goals.goals) :])
        return _enclose(curve, effort) if verdict == PROVED else verdict
    highest = max(leaves, key=lambda leaf: leaf.upper or ZERO)
    if highest.ratios and not highest.is_sharp:
        curve.sharpen(highest, ZERO, mpq(1, 32))
    lower = _lower(curve)
    is_exact = not lower.error.width and all(
        (leaf.upper or 0) <= lower.error.low for leaf in leaves
    )
    upper = min(lower.error.low, bound.low) if is_exact else bound.low
    try:
        curve.prove(upper, effort, attained=upper == lower.error.low)
    except Violation as failure:
        return refute_at(goals, proof, failure.point)
    proof.data["error"] = {"upper": write_number(upper), **lower.data}
    return PROVED


def _enclose(curve: Curve, effort: int) -> str:
    proof, curve.ceiling = curve.proof, None
    for _ in range(_MOST_RAISES):
        curve.climb()
        lower, height = _lower(curve), curve.peak.height
        if (exact := _exact(curve, lower)) is not None:
            with suppress(NoProof, Rejected), proof.tentatively():
                share = min(effort, _EXACT_EFFORT + 200 * len(curve.leaves()))
                curve.prove(exact.error.low, share, attained=True)
                proof.data["error"] = {"upper": write_number(exact.error.low), **exact.data}
                return PROVED
        slack = height * curve.tolerance
        upper = rounded_up(height + slack * 9 / 16, slack * 5 / 16) if height else ZERO
        try:
            with proof.tentatively():
                curve.prove(upper, effort)
        except Violation as failure:  # at a lone point, which no model covers
            found = _at(curve, failure.point[0])
            if found is None or found.error.low <= height:
                break
            curve.peak = Peak(found.error.low, failure.point[0], curve.peak.leaf)
        except Vanishing:
            break
        else:
            proof.data["error"] = {"upper": write_number(upper), **lower.data}
            return PROVED
    raise GaveUp("the maximum was not pinned down")


def _exact(curve: Curve, lower: Lower) -> Lower | None:
    """The error at a peak that may be exactly the highest point, if it is a short rational."""
    (_, x, leaf), found = curve.peak, lower
    low, high = leaf.values[:2]
    if x is not None and low < x < high and leaf.ratios:
        window = (high - low) / 2**10
        if curve.terms.gates(leaf.polys) <= {"relu", "root", *RATIONAL_GATES}:
            curve.sharpen(leaf, curve.peak.height * (1 - curve.tolerance), two_to(-48))
            x, window = curve.peak.x or ZERO, (high - low) / 2**19
        simple = simplest_between(x - window, x + window)
        if simple.denominator**2 * window * 64 > min(abs(simple), ONE) + (not simple):
            return None
        found = _at(curve, simple) or lower
    is_exact = not found.error.width and bit_size(found.error.low) <= 2**14
    return found if is_exact and found.error.low >= curve.peak.height else None


def _lower(curve: Curve) -> Lower:
    """The peak itself; or else the limit there, or a point just beside it."""
    height, x, leaf = curve.peak
    enough, found = height * (1 - curve.tolerance / 16), [Lower({}, Interval(ZERO, ONE))]
    low, high = leaf.values[:2]
    if x is not None and low < x < high:
        window = min(x - low, high - x) * curve.tolerance / 2**10
        found.append(_at(curve, simplest_between(x - window, x + window)) or found[0])
    if x is not None and (found[-1].error.low < enough or len(found) == 1):
        found.append(_at(curve, x) or found[0])
    if found[-1].error.low < enough or not found[-1].data:
        found.append(_towards(curve, curve.peak) or found[0])
    for point in _points_near(curve, curve.peak)[1:8]:
        if found[-1].error.low >= enough and found[-1].data:
            break
        found.append(_at(curve, point) or found[0])
    return max(reversed(found), key=lambda lower: (lower.error.low, bool(lower.data)))


def _at(curve: Curve, x: mpq) -> Lower | None:
    with suppress(Rejected):
        point = At(curve.terms, [x], curve.proof.precision)
        return Lower({"x": write_point([x])}, curve.deviation.case_at(point).at(point))
    return None


def _towards(curve: Curve, peak: Peak) -> Lower | None:
    _, x, leaf = peak
    if x is None:
        data = approach_data(Approach(ZERO, leaf.tail, True))
    else:
        data = approach_data(Approach(x, 1 if x < leaf.values.high else -1))
    with suppress(Rejected), within_allowance():
        approach = read_approach(curve.terms, data, curve.deviation.domain)
        sizes = [size_near(curve.terms, ratio, approach) for ratio in curve.deviation.ratios]
        if None not in sizes:
            return Lower(data, max(filter(None, sizes), key=lambda size: size.low))
    return None


def approach_data(approach: Approach) -> Json:
    data = {"side": approach.side}
    return data if approach.far else {"x": write_point([approach.centre]), **data}


def _points_near(curve: Curve, peak: Peak) -> list[mpq]:
    """The peak, and then points of the domain ever nearer to it."""
    _, x, leaf = peak
    if x is None:
        return points_along(Approach(ZERO, leaf.tail, True), abs(leaf.values.low))
    (ends,) = hull(curve.terms, leaf.case.domain, curve.end_bits, outer=False)
    x = min(max(x, x if ends.low is None else ends.low), x if ends.high is None else ends.high)
    step = (leaf.values.low + leaf.values.high) / 2 - x
    return [x, *points_along(Approach(x, 1 if step > 0 else -1), abs(step))]


def points_along(approach: Approach, distance: mpq) -> list[mpq]:
    centre, side, far, _ = approach
    return [centre + side * distance * two_to(2**k if far else -(2**k)) for k in range(12)]
