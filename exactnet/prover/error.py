"""The tactic for a user's own approximation."""

from contextlib import suppress

from gmpy2 import mpq

from ..kernel.bernstein import dense
from ..kernel.cover import Obligation
from ..kernel.errors import Rejected
from ..kernel.facts import Fact, reals
from ..kernel.numbers import read_number
from ..kernel.polynomial import Poly
from ..kernel.region import Box
from ..kernel.sign import as_quotient
from ..statements.claim import Defined
from ..statements.error import ErrorClaim
from .general import PROVED, REFUTED, establish, settle_deviation, settle_goals
from .integrals import integral_points
from .leaves import expanded_degree
from .numeric import magnitude
from .outcomes import NoProof, Vanishing, Violation
from .proof import Proof, write_point
from .search import DEFAULT_EFFORT, Search
from .trees import real_roots, root_bound

_POLE_DEGREE = 100
_L1_DEGREE = 1000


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
        for _ in range(16):
            if not boxes:
                break
            box, segment = boxes.pop(), None
            try:
                with proof.tentatively():
                    Search(proof, 200_000).solve(
                        Obligation.of(proof.terms, Box.of(box), [Fact("!=", target)])
                    )
            except Violation as zero:
                segment = [zero.point, zero.point]
            except Vanishing as zero:
                segment = sorted([zero.start, zero.end])
            except NoProof:
                continue
            if segment is None:
                continue
            around = [reals(min(pair), max(pair)) for pair in zip(*segment, strict=True)]
            with suppress(NoProof), proof.tentatively():
                Search(proof, 30_000).prove(around, [Fact("!=", claim.errors[index])])
                proof.data = {
                    "target_zero": {"output": index, "segment": list(map(write_point, segment))}
                }
                return True
            if len(box) == 1:  # this zero is shared; look on either side of it
                low, high = box[0][:2]
                gap = (high - low) / 2**20
                sides = [(low, around[0].low - gap), (around[0].high + gap, high)]
                boxes += [[reals(a, b)] for a, b in sides if a <= b]
    return False


def _add_l1(claim: ErrorClaim, proof: Proof) -> None:
    """Skipped for a composition of very high degree, which changes sign too often."""
    degree = 1
    for name in proof.terms.reachable(claim.errors)[1]:
        if proof.terms.atoms[name].gate == "polynomial":
            degree = max(degree, expanded_degree(proof.terms, Poly.unknown(name)) or 1)
    if degree <= _L1_DEGREE:
        scale = read_number(proof.data["error"]["upper"])
        proof.data["l1"] = integral_points(proof, claim.errors[0], claim.domain[0], scale=scale)


def _add_nearest_pole(claim: ErrorClaim, proof: Proof) -> None:
    low, high = claim.domain[0][:2]
    roots: list[tuple[mpq, mpq]] = []
    for fact in claim.approximant.defined:
        degree = expanded_degree(proof.terms, fact.poly)
        if fact.relation != "!=" or degree is None or degree > _POLE_DEGREE:
            return
        divisor = dense(as_quotient(proof.terms, fact.poly)[0].numerator)
        reach = root_bound(divisor)
        roots += real_roots(divisor, -reach, reach)
    if roots:
        nearest = min(roots, key=lambda root: max(root[0] - high, low - root[1]))
        establish(proof, Defined("", [claim.clear_of(*nearest)], claim.approximant.defined))
        proof.data["nearest_pole"] = write_point(nearest)
