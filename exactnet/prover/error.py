"""The tactic for a user's own approximation."""

from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from ..kernel.arithmetic.bernstein import dense
from ..kernel.arithmetic.numbers import read_number, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.facts import Domain, Fact, reals
from ..kernel.rules.cover import Obligation
from ..kernel.rules.region import Box
from ..kernel.rules.sign import RATIONAL_GATES, as_quotient
from ..kernel.terms import Terms
from ..statements.claim import Defined
from ..statements.error import ErrorClaim
from .bends import DEFAULT_EFFORT
from .general import PROVED, REFUTED, establish, settle_deviation, settle_goals
from .integrals import integral_points
from .leaves import expanded_degree
from .numeric import magnitude
from .outcomes import GaveUp, NoProof, Vanishing, Violation
from .proof import Proof, write_point
from .search import Search
from .trees import root_bound

_POLE_DEGREE = 200
_MOST_POLES = 100
_MOST_ZEROS = 16
_L1_PIECES = 2**14


def measure_error(
    claim: ErrorClaim, proof: Proof, effort: int = DEFAULT_EFFORT, *, extras: bool = True
) -> str:
    proof.precision += 2 * max(-magnitude(claim.tolerance) - 20, 0)
    if settle_goals(claim, proof) == REFUTED or (claim.relative and _has_target_zero(claim, proof)):
        return REFUTED
    verdict = settle_deviation(claim, proof, claim.tolerance, effort)
    if verdict == PROVED and extras and len(claim.domain) == 1 == len(claim.errors):
        with suppress(NoProof, Rejected), proof.tentatively():
            _add_l1(claim, proof)
        with suppress(NoProof, Rejected), proof.tentatively():
            _add_nearest_pole(claim, proof)
    return verdict


def _has_target_zero(claim: ErrorClaim, proof: Proof) -> bool:
    """Look for a zero of the target that the approximant does not share."""
    for index, target in enumerate(claim.target.outputs):
        boxes = [claim.domain]
        for box in islice(boxes, _MOST_ZEROS):  # the list grows as it is read
            segment = _zero_of(proof, target, box)
            if segment is None:
                continue
            around = [reals(min(pair), max(pair)) for pair in zip(*segment, strict=True)]
            with suppress(NoProof), proof.tentatively():
                Search(proof, 30_000).prove(around, [Fact("!=", claim.errors[index])])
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


def _add_l1(claim: ErrorClaim, proof: Proof) -> None:
    scale = read_number(proof.data["error"]["upper"])
    proof.data["l1"] = integral_points(proof, claim.errors[0], claim.domain[0], scale, _L1_PIECES)


def _add_nearest_pole(claim: ErrorClaim, proof: Proof) -> None:
    """Widen the domain until a divisor vanishes, then narrow it until none does any more."""
    terms, defined, (low, high, *_) = proof.terms, claim.approximant.defined, claim.domain[0]
    if not defined or not terms.gates(fact.poly for fact in defined) <= {"relu", *RATIONAL_GATES}:
        return
    reach = max(_reach(terms, fact.poly) for fact in defined)
    window, pole = reals(low - reach, high + reach), None
    for _ in range(_MOST_POLES):
        try:
            with proof.tentatively():
                establish(proof, Defined("", [window], defined), DEFAULT_EFFORT // 30)
                if pole is None or any(fact.relation != "!=" for fact in defined):
                    raise GaveUp("there is no pole to report")
                proof.data["nearest_pole"] = write_point(pole)
                return
        except Violation as zero:
            pole = zero.point * 2
        except Vanishing as zero:
            pole = sorted(zero.start + zero.end)
        window = claim.clear_of(*pole)


def _reach(terms: Terms, divisor: Poly) -> mpq:
    """How far out to look for its zeros: past them all, if it is a rational function."""
    degree = expanded_degree(terms, divisor)
    if degree is None:
        return two_to(32)
    if degree > _POLE_DEGREE:
        raise GaveUp("the divisor is too large to expand")
    return root_bound(dense(as_quotient(terms, divisor)[0].numerator))
