"""The tactic for a user's own approximation."""

from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ..claims.checker import rational_interval
from ..claims.deviation import Deviation
from ..claims.goals import Goals
from ..claims.poles import lowest_denominator, quotients
from ..kernel.arithmetic.numbers import read_number, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.facts import Domain, Fact, Range, reals
from ..kernel.rules.cover import Obligation
from ..kernel.rules.region import Box
from ..kernel.rules.sign import RATIONAL_GATES
from .bends import DEFAULT_EFFORT
from .deviation import settle_deviation
from .general import PROVED, REFUTED, settle_goals
from .integrals import integral_points
from .leaves import expanded_degree
from .numeric import magnitude
from .outcomes import GaveUp, NoProof, Vanishing, Violation
from .proof import Proof, write_point
from .ranges import box_of
from .search import Search
from .trees import real_roots, root_bound

_POLE_DEGREE = 200
_FAR = two_to(64)  # poles beyond it are not looked for
_MOST_ZEROS = 16
_L1_PIECES = 2**14


def measure_error(
    goals: Goals, proof: Proof, effort: int = DEFAULT_EFFORT, *, extras: bool = True
) -> str:
    proof.precision += 2 * max(-magnitude(goals.tolerance) - 20, 0)
    deviation = goals.deviation
    if settle_goals(goals, proof) == REFUTED or deviation is None:
        return REFUTED
    with suppress(GaveUp):
        if deviation.relative and _has_target_zero(deviation, proof):
            return REFUTED
    verdict = settle_deviation(goals, proof, effort)
    if verdict == PROVED and extras and deviation.domain.dimension == 1 == len(deviation.errors):
        for add_figure in (_add_l1, _add_nearest_pole):
            with suppress(NoProof, Rejected), proof.tentatively():
                add_figure(deviation, rational_interval(deviation.domain), proof)
    return verdict


def _has_target_zero(deviation: Deviation, proof: Proof) -> bool:
    """Look for a zero of the target that the approximant does not share."""
    for index, target in enumerate(deviation.target.polys):
        boxes = [box_of(deviation.domain)]
        for box in islice(boxes, _MOST_ZEROS):  # the list grows as it is read
            segment = _zero_of(proof, target, box)
            if segment is None:
                continue
            around = [reals(min(pair), max(pair)) for pair in zip(*segment, strict=True)]
            with suppress(NoProof), proof.tentatively():
                Search(proof, 30_000).prove(around, [Fact("!=", deviation.errors[index])])
                ends = list(map(write_point, segment))
                proof.data = {"target_zero": {"output": index, "segment": ends}}
                return True
            for axis, (low, high, *_) in enumerate(box):  # this zero is shared; look beside it
                gap = (high - low) / 2**10
                sides = (low, around[axis].low - gap), (around[axis].high + gap, high)
                boxes += [[*box[:axis], reals(a, b), *box[axis + 1 :]] for a, b in sides if a < b]
    return False


def _zero_of(proof: Proof, poly: Poly, box: Domain) -> list[list[mpq]] | None:
    """The ends of a short segment on which the term vanishes, if one is found."""
    try:
        with proof.tentatively():
            Search(proof, 200_000).solve(
                Obligation.of(proof.terms, Box.of(box), [Fact("!=", poly)])
            )
    except Violation as zero:
        return [zero.point, zero.point]
    except Vanishing as zero:
        return sorted([zero.start, zero.end])
    except GaveUp:
        pass
    return None


def _add_l1(deviation: Deviation, values: Range, proof: Proof) -> None:
    scale = read_number(proof.data["error"]["upper"])
    proof.data["l1"] = integral_points(proof, deviation.errors[0], values, scale, _L1_PIECES)


def _add_nearest_pole(deviation: Deviation, values: Range, proof: Proof) -> None:
    terms, (polys, needs), (low, high, *_) = proof.terms, deviation.approximant, values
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
            raise GaveUp("the pole was not told apart from the domain")
