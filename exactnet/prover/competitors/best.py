"""The certificate of a best approximation."""

import logging
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.claim import Claim, SupError
from ...claims.classes import FunctionClass, Piecewise, ReluNetworks
from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.expression import number
from ...claims.goals import Goals
from ...claims.interpreter import Outputs
from ...errors import BadInput, as_bad_input
from ...kernel.arithmetic.numbers import ZERO, read_number, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.graph import Graph
from ...kernel.lowering import lower
from ...kernel.terms import variable, variables
from ...statements.best import FLOATS, Best, domain_parts, error_claim
from ...statements.given import Given
from ...statements.measured import without_poles
from ...statements.replay import state
from ..points.rationals import rounded_up
from ..proof.certificate import Proof
from ..remez.fit import Outline, floating
from ..remez.jumps import highest_jump
from ..remez.levelled import Form
from ..remez.linear import log2
from ..remez.target import Target
from ..supremum.error import measure_error
from ..supremum.leaves import is_point
from ..supremum.poles import more_limits
from ..tactic import Budget, Counterexample, Unknown, Vanishing
from ..verdict import PROVED, assume, establish, shown
from .expected import prove_expected
from .members import target_as_member
from .nearest import MOST_COEFFICIENTS, MOST_PIECES, Nearest, TooLarge, Witness, nearest

log = logging.getLogger("exactnet.progress")
NEGLIGIBLE = two_to(
    -200
)  # the error left in a target that is in the class, but for its irrationals
_MOST_HINTS = 8
_QUICK = 500_000
_FINEST = two_to(-60)  # the tolerance for an error that is very near the one to reach
_LARGEST = {
    "polynomials": MOST_COEFFICIENTS - 1,
    "rational_functions": 100,
    "piecewise": MOST_PIECES,
}


class Approximation(NamedTuple):
    parameters: dict[str, str]
    graph: Graph
    proof: Proof


class Overlooked(Unknown):
    """The approximant is worse than it seemed, at this point if one is known."""

    def __init__(self, x: mpq | None) -> None:
        super().__init__("no member of the class was found whose error is bounded")
        self.x = x


def approximate(
    asked: Claim,
    parameters: Mapping[str, str],
    graphs: Mapping[str, Graph],
    budget: Budget,
    *,
    hasty: bool = False,
) -> Approximation:
    quick = budget.left - _QUICK  # a search that is over by then costs little to do again
    question = _Question(asked, dict(parameters), graphs, budget)
    for _ in range(_MOST_HINTS):
        try:
            with floating(128):
                size, found, smaller = question.search()
            question.is_hasty = hasty and budget.left > quick
            return question.certified(size, found, smaller, is_estimated=True)
        except TooLarge as failure:
            raise BadInput(f"among: {failure}") from None
        except Overlooked as failure:
            if failure.x is None or failure.x in question.target.hints:
                break
            question.target.hint([failure.x])
    if size is not None:
        raise Unknown(f"the size {size} seems to reach the error, but that was not proved")
    return question.certified(size, found, smaller, is_estimated=False)


class _Question:
    def __init__(
        self, asked: Claim, parameters: dict[str, str], graphs: Mapping[str, Graph], budget: Budget
    ) -> None:
        self.parameters, self.graphs, self.budget = parameters, graphs, budget
        self.is_hasty = False
        (self.best,) = (c for c in asked.conditions if isinstance(c, Best))
        self.blank, self.defined = blank, _ = self._with_limits()
        terms = blank.terms
        parts = [part.hypotheses for part in domain_parts(blank)]
        function = blank.deviations[0].target.polys[0]
        weight = terms.inverse(function) if parameters["relative"] == "true" else Poly.of(1)
        with floating(128):
            self.target = Target(terms, function, weight, parts, budget)

    def search(self) -> tuple[int | None, Nearest, Witness | None]:
        """The least size, if it is sought, the nearest member, and a witness for the size below."""
        best, tolerance = self.best, self.blank.tolerance
        rounding = FLOATS[best.rounding] if best.rounding else None
        if best.wanted is None:
            return None, nearest(self.target, self._sized(None), tolerance, rounding), None
        size, smaller = self._least_size(best.wanted)
        for accuracy in (tolerance, min(tolerance, _FINEST)):
            found = nearest(self.target, self._sized(size), accuracy, rounding)
            if found.upper * (1 - _FINEST) <= best.wanted:
                return size, found, smaller
        raise Unknown(
            f"the least size for real coefficients is {size}, and none of the kind asked for were "
            "found that reach the error at that size"
        )

    def certified(
        self, size: int | None, found: Nearest, smaller: Witness | None, *, is_estimated: bool
    ) -> Approximation:
        """If the estimate of the error is not to be believed, its enclosure is searched for."""
        log.info("proving the error of the approximant")
        bound, tolerance, proof = self._bound(found), self.blank.tolerance, None
        is_trusted = is_estimated and self.is_hasty and found.upper * (1 + tolerance / 8) < bound
        expected = found.upper * (1 + tolerance / 16) if is_trusted else None
        if expected and found.outline and not (self.graphs or self.blank.parts):
            with suppress(Unknown):
                proof = self._smooth_proof(found, found.outline, bound, expected)
        proof = proof or self._error_proof(found, bound if is_estimated else None, expected)
        for key, witness in (("alternation", found.witness), ("smaller", smaller)):
            if witness and witness.offer:
                proof.data[key] = witness.offer
                proof.precision = max(proof.precision, witness.precision)
        proof.data |= {} if size is None else {"size": size}
        return Approximation(self.parameters, found.graph, proof)

    def _smooth_proof(self, found: Nearest, outline: Outline, bound: mpq, expected: mpq) -> Proof:
        """It goes on from the proof that the target is defined, as a polynomial adds no goal."""
        proof, (blank,) = self.defined, self.blank.deviations
        outputs, nodes, _ = lower(proof.terms, found.graph, variables(1))
        proof.name_nodes(nodes)
        for case in blank.cases:
            polys = outputs
            if is_point(case):
                polys = proof.terms.substitute(
                    outputs, [variable(0) - case.domain.hypotheses[0].poly]
                )
            error = Deviation(
                proof.terms, case.domain, Outputs(polys, {}), case.target, case.relative
            )
            prove_expected(proof, error, bound, bound - expected, outline, self.target.holes)
        proof.precision = max(proof.precision, self.target.bits_at(found.worst))
        proof.data["error"] = {"upper": write_number(bound), "x": [write_number(found.worst)]}
        return proof

    def _error_proof(self, found: Nearest, bound: mpq | None, expected: mpq | None) -> Proof:
        claim = state("best", self._given(found.graph))
        error, *others = claim.conditions
        if bound is not None and isinstance(error, SupError):
            error = replace(error, bound=number(bound, ""))
        goals = Goals(replace(claim, conditions=(error, *others)))
        proof = self._proof(goals)
        proof.expected = expected
        for premise in goals.premises:
            assume(proof, premise)
        if measure_error(goals, proof, extras=False) != PROVED:
            places = proof.data.get("x") or proof.data.get("pole", [[]])[0]
            raise Overlooked(read_number(places[0]) if places else None)
        needs = list(goals.deviations[0].approximant.needs)
        try:
            establish(proof, without_poles(domain_parts(goals), needs))
        except (Counterexample, Vanishing):
            raise Unknown(
                "the approximant that was found has a pole in a gap of the domain"
            ) from None
        if bound is not None and found.upper:
            worst = At(goals.terms, [found.worst], proof.precision)
            offers = proof.data.get("parts", [proof.data])
            for deviation, data in zip(goals.deviations, offers, strict=True):
                data["error"] = {"upper": data["error"]["upper"]}
                if not goals.parts or all(map(worst.holds, deviation.domain.hypotheses)):
                    data["error"]["x"] = [write_number(found.worst)]
            proof.precision = max(proof.precision, self.target.bits_at(found.worst))
        return proof

    def _bound(self, found: Nearest) -> mpq:
        """As far above the estimate as the tolerance allows, since slack makes a proof short."""
        tolerance, least = self.blank.tolerance, found.witness.least
        if not found.upper:
            return ZERO if found.is_exact else NEGLIGIBLE
        room = least * (1 + tolerance * 15 / 16) - found.upper
        bound = rounded_up(
            found.upper,
            room if room > found.upper * tolerance / 8 else found.upper * tolerance * 3 / 4,
        )
        return bound if self.best.wanted is None else min(bound, self.best.wanted)

    def _least_size(self, wanted: mpq) -> tuple[int, Witness | None]:
        """By the secant method on the error's logarithm, within a bracket."""
        low, high, largest = self.best.least_size - 1, None, _LARGEST[self.best.among.name.text]
        errors, witness, size = list[tuple[int, mpq]](), None, self.best.least_size
        self._require_reachable(wanted, self._sized(largest))
        while high is None or high - low > 1:
            log.info("trying the size %d", size)
            for tolerance in (mpq(1, 16), self.blank.tolerance, _FINEST):
                found = nearest(self.target, self._sized(size), tolerance)
                if found.witness.least > wanted or found.upper * (1 + tolerance) <= wanted:
                    break
            if found.witness.least > wanted:
                low, witness = size, found.witness
            elif found.upper * (1 - _FINEST) <= wanted:
                high = size
            else:
                raise Unknown(f"it is not clear whether the size {size} reaches the error")
            if low == largest:
                raise Unknown(f"no size up to {largest} reaches the error")
            errors.append((size, found.upper))
            if (
                high is None
                and 4 * low > largest
                and _is_out_of_reach(errors[-2:], wanted, largest)
            ):
                raise Unknown(
                    f"the size {low} is too small, and the error falls so slowly that no size up "
                    f"to the limit of {largest} is likely to reach it"
                )
            ceiling = min(2 * low + 4, largest) if high is None else high - 1
            halfway = ceiling if high is None else (low + high) // 2
            size = min(max(_crossing(errors[-2:], wanted, halfway), low + 1), ceiling)
        return high, witness

    def _require_reachable(self, wanted: mpq, largest: FunctionClass) -> None:
        target = self.target
        if not (wanted or target_as_member(target, largest)):
            raise Unknown("the target is not seen to be in the class, at any size")
        with floating(target.bits):
            jump = highest_jump(target, target.spans, Form([0], 1), self.blank.tolerance)
        if jump and jump.level > wanted and not isinstance(largest, Piecewise):
            raise Unknown("the target jumps by more than twice the error, so no size will do")

    def _sized(self, size: int | None) -> FunctionClass:
        among = self.best.sized(self.blank, size)
        if isinstance(among, ReluNetworks) and self.best.rounding:
            raise BadInput("round is for polynomials, rational functions and their pieces")
        return among

    def _with_limits(self) -> tuple[Goals, Proof]:
        """The goals for the approximant 0, and the proof that the target is defined."""
        claim = self.best.blank
        while True:
            with as_bad_input():
                goals = Goals(claim or error_claim(self._given(), None))
                domain_parts(goals)
            proof = self._proof(goals)
            if not (points := more_limits(goals, proof)):
                break
            self.parameters["limits"], claim = points, None
        for premise in goals.premises:
            assume(proof, premise)
        try:
            establish(proof, goals.goals)
        except (Counterexample, Vanishing) as failure:
            is_exact = isinstance(failure, Counterexample)
            place = shown(failure.points[0], goals.goals[0].names, exactly=is_exact)
            raise BadInput(
                f"the target is undefined {'at' if is_exact else 'near'} {place}, and has no limit"
            ) from None
        return goals, proof

    def _given(self, approximant: Graph | None = None) -> Given:
        return Given(self.parameters, self.graphs, approximant)

    def _proof(self, goals: Goals) -> Proof:
        proof = Proof(goals.terms)
        proof.name_nodes(goals.nodes)
        proof.budget = self.budget
        return proof


def _is_out_of_reach(errors: list[tuple[int, mpq]], wanted: mpq, largest: int) -> bool:
    """Whether the error is falling, but not fast enough even if it falls geometrically from now."""
    return errors[1][1] < errors[0][1] * mpq(3, 4) and _crossing(errors, wanted, 0) > largest


def _crossing(errors: list[tuple[int, mpq]], wanted: mpq, default: int) -> int:
    """Where the line through the errors' logarithms meets that of the one that is wanted."""
    if len(errors) < 2 or not (wanted and all(error for _, error in errors)):
        return default
    (a, first), (b, second) = ((size, log2(error / wanted)) for size, error in errors)
    return (
        math.ceil(b - second * (b - a) / (second - first))
        if (second - first) * (b - a) < 0
        else default
    )
