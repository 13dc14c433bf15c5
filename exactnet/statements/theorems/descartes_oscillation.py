"""descartes-oscillation: a rational function with few terms cannot follow a fast oscillation.

If g = p/q has t terms in all, then by Descartes' rule g - y changes sign at most t - 1 times on
(0,1), for each level y. That gives a lower bound on the L1 distance from every such g, once a
lemma shows that f is the oscillation in question.
"""

from dataclasses import dataclass
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.evidence import Evidence, Measured, shortened
from ...claims.expression import Expression
from ...claims.goals import Cited, Goals
from ...claims.sequent import Goal
from ...kernel.arithmetic.bernstein import dense
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, read_number, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.roots import (
    common_factor,
    divide,
    has_root,
    sign_changes,
    sign_variations,
)
from ...kernel.errors import require
from ...kernel.facts import Fact, between, equal, reals
from ...kernel.rules.sign import RATIONAL_GATES, as_quotient
from ...kernel.terms import Terms, variable, variables
from ..given import Given
from . import lap_averaging

NAME = "descartes-oscillation"
UNIT = reals(0, 1)
SAWTOOTH_GAP, LOGISTIC_GAP = mpq(1, 64), mpq(1, 128)


def sawtooth(terms: Terms, k: int) -> Poly:
    """The k-th iterate of the tent map 1 - |2x - 1|: 2^k affine laps, each onto [0,1]."""
    value = variable(0)
    for _ in range(k):
        value = 1 - terms.absolute(2 * value - 1)
    return value


def logistic(terms: Terms, k: int) -> Poly:
    """The k-th iterate of 4x(1 - x)."""
    value = variable(0)
    for _ in range(k):
        value = terms.polynomial([mpq(0), mpq(4), mpq(-4)], value)
    return value


def sawtooth_distance(lap_length: Poly, share: Poly) -> Poly:
    """(1 - (t - 1) / 2^k) / 4, given lap_length = 2^-k and share = t / 2^k."""
    return (1 - share + lap_length) / 4


def distance_from_sawtooth(k: int, term_count: mpq) -> mpq:
    return sawtooth_distance(Poly.of(two_to(-k)), Poly.of(term_count / two_to(k))).constant


def distance_from_logistic(k: int, term_count: mpq) -> mpq:
    laps = two_to(k)
    return (1 - 1 / (4 * laps**2 - 1)) / 8 - term_count * laps / (4 * (laps**2 - 1))


class Rival(NamedTuple):
    """One rational function g to compare the sawtooth with."""

    expression: Expression
    counts: Measured
    lowest_terms: tuple[list[mpq], list[mpq]] | None  # where g as written divides by zero
    has_pole: bool

    @staticmethod
    def read(given: Given, k: int) -> "Rival":
        terms, (expression, ((g,), needs)) = given.terms, given.expression("g", 1)
        require(terms.gates([g]) <= RATIONAL_GATES, "g must be a rational function of x")
        divisors = [as_quotient(terms, fact.poly)[0].numerator for fact in needs]
        for fact, divisor in zip(needs, divisors, strict=True):
            require(fact.relation == "!=" and divisor.coefficients, "g is not defined")
        (p, q), _ = as_quotient(terms, g)
        count = len(p.coefficients) + len(q.coefficients)
        require(count <= two_to(k - 2), f"g has {count} terms, above the 2^{k - 2} allowed")
        shared = common_factor(dense(q), dense(p))
        top, bottom, level = (
            divide(dense(part), shared)[0] or [ZERO] for part in (p, q, 2 * p - q)
        )
        counts: Measured = {
            "g_terms": count,
            "sign_variations": sign_variations(dense(2 * p - q)),
            "g_crossings": sign_changes(level, ZERO, ONE) if any(level) else 0,
        }
        has_pole = has_root(bottom, ZERO, ONE)
        has_gap = not has_pole and any(has_root(dense(divisor), ZERO, ONE) for divisor in divisors)
        return Rival(expression, counts, (top, bottom) if has_gap else None, has_pole)

    def term(self, goals: Goals) -> Poly:
        """g, made continuous. It stays as written if it can, as a sparse g is cheap to enclose."""
        if self.lowest_terms is None:
            return goals.outputs([self.expression], ["x"]).polys[0]
        top, bottom = (goals.terms.polynomial(c, variable(0)) for c in self.lowest_terms)
        return goals.terms.product(top, goals.terms.inverse(bottom))


@dataclass(frozen=True)
class SawtoothDistance(Cited):
    k: int
    rival: Rival | None = None

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        k, f = self.k, _require_subject(goals, evidence, sawtooth(goals.terms, self.k))
        distance = distance_from_sawtooth(k, two_to(k - 2))
        evidence.measured |= self.rival.counts if self.rival else {}
        evidence.measured |= {"crossings": two_to(k), "pieces": two_to(k)}
        _record(evidence, distance, SAWTOOTH_GAP)
        if self.rival is None or self.rival.has_pole:
            return
        g = self.rival.term(goals)
        if "lipschitz" in evidence:
            mean = evidence.integral("l1", lap_averaging.mean_distance(goals.terms, g), UNIT)
            constant = read_number(evidence.take("lipschitz"))
            error = lap_averaging.distance(evidence, g, k, constant, mean)
            error = Interval(max(error.low, distance), error.high)
        else:
            error = evidence.integral("l1", f - g, UNIT)
        evidence.measured["l1_error"] = shortened(error)

    def __str__(self) -> str:
        pole = ". The given g has a pole in [0,1], so its distance is infinite"
        return (
            f"so f crosses 1/2 exactly 2^{self.k} times, and every rational function with at most "
            f"2^{self.k - 2} terms in all is at least 1/64 away from it in L1 on [0,1]"
            f"{pole if self.rival and self.rival.has_pole else ''}"
        )


@dataclass(frozen=True)
class SawtoothForAll(Cited):
    """The subject is the block that is repeated."""

    @staticmethod
    def inequality(constant: mpq) -> Goal:
        """For lap = 2^-k and share = terms / 2^k."""
        lap, share = variables(2)
        gap = sawtooth_distance(lap, share) - constant - lap / 4
        hypotheses = (*between(0, lap, mpq(1, 8)), *between(0, share, mpq(1, 4)))
        return Goal("the inequality holds for every k", 2, hypotheses, [Fact(">=", gap)])

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        _require_subject(goals, evidence, sawtooth(goals.terms, 1))
        constant = read_number(evidence.take("constant"))
        evidence.require(self.inequality(constant))
        _record(evidence, constant, SAWTOOTH_GAP)

    def __str__(self) -> str:
        return (
            "so f is the tent map, and for every k >= 3, k copies of it form a ReLU network that "
            "fits in 2k layers of at most 2 nodes, and crosses 1/2 exactly 2^k times on [0,1]. "
            "Every rational function with at most 2^(k-2) terms in all is at least 1/64 away from "
            "it in L1 there, and indeed at least the measured lower bound plus 2^(-k-2)"
        )


@dataclass(frozen=True)
class LogisticDistance(Cited):
    k: int

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        _require_subject(goals, evidence, logistic(goals.terms, self.k))
        _record(evidence, distance_from_logistic(self.k, two_to(self.k - 2)), LOGISTIC_GAP)

    def __str__(self) -> str:
        return (
            f"so every rational function with at most 2^{self.k - 2} terms in all is at least "
            "1/128 away from f in L1 on [0,1]"
        )


def _require_subject(goals: Goals, evidence: Evidence, oscillation: Poly) -> Poly:
    (f,) = goals.subject(1).polys
    evidence.require(Goal.on([UNIT], [equal(f, oscillation)], "f is the iterated map"))
    return f


def _record(evidence: Evidence, distance: mpq, claimed: mpq) -> None:
    require(distance >= claimed, "the distance is below the claimed one")
    evidence.cite(NAME)
    evidence.measured |= {"l1_lower_bound": distance, "bound": claimed}
