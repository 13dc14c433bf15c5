"""Telgarsky, Theorem 1.2 and Corollary 1.4: networks that no short rational function follows."""

from gmpy2 import mpq

from ..claims.deviation import shortened
from ..claims.evidence import Condition, Evidence, Measured
from ..kernel.arithmetic.bernstein import dense
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ONE, ZERO, read_number, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.arithmetic.roots import common_factor, divide, has_root, sign_changes, sign_variations
from ..kernel.errors import require
from ..kernel.facts import Fact, between, equal, reals
from ..kernel.graph import Graph
from ..kernel.rules.sign import RATIONAL_GATES, as_quotient
from ..kernel.rules.steps import Lemma
from ..kernel.terms import variable, variables
from .claim import Claim
from .given import Given
from .theorems import descartes_oscillation as oscillation
from .theorems import gradient_bound as lipschitz
from .theorems import lap_averaging as averaging
from .theorems.common_denominator import activation_degree

UNIT = [reals(0, 1)]
SAWTOOTH_GAP, LOGISTIC_GAP = mpq(1, 64), mpq(1, 128)


class SawtoothSeparation(Claim):
    """Theorem 1.2, and optionally the figures for one concrete g."""

    activations = ("relu",)

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.k = k = given.integer("k", 3, 20_000)
        self.limits = {"width": 2, "depth": 2 * k}
        self.text = (
            f"On [0,1], this ReLU network, with at most {2 * k} layers of at most 2 nodes, is the "
            f"tent map composed {k} times, which crosses 1/2 exactly 2^{k} times. Every rational "
            f"function with at most 2^{k - 2} terms in all is at least 1/64 away from it in L1."
        )
        self.rival: Poly | None = None  # g, made continuous, unless it has a pole in [0,1]
        self.rival_counts: Measured = {}
        if "g" in given:
            self._read_rival(given)

    def _read_rival(self, given: Given) -> None:
        g, function = given.function("g", 1)
        require(self.terms.gates([g]) <= RATIONAL_GATES, "g must be a rational function of x")
        divisors = [as_quotient(self.terms, fact.poly)[0].numerator for fact in function.defined]
        for fact, divisor in zip(function.defined, divisors, strict=True):
            require(fact.relation == "!=" and divisor.coefficients, "g is not defined")
        (p, q), _ = as_quotient(self.terms, g)
        count = len(p.coefficients) + len(q.coefficients)
        require(
            count <= two_to(self.k - 2), f"g has {count} terms, above the 2^{self.k - 2} allowed"
        )
        shared = common_factor(dense(q), dense(p))
        top, bottom, level = (
            divide(dense(part), shared)[0] or [ZERO] for part in (p, q, 2 * p - q)
        )
        self.rival_counts = {
            "g_terms": count,
            "sign_variations": sign_variations(dense(2 * p - q)),
            "g_crossings": sign_changes(level, ZERO, ONE) if any(level) else 0,
        }
        if has_root(bottom, ZERO, ONE):
            self.text += " The given g has a pole in [0,1], so its distance is infinite."
        elif not any(has_root(dense(divisor), ZERO, ONE) for divisor in divisors):
            self.rival = g  # as written, since a sparse g is far cheaper to enclose
        else:
            numerator, denominator = (self.terms.polynomial(c, variable(0)) for c in (top, bottom))
            self.rival = self.terms.product(numerator, self.terms.inverse(denominator))

    def state(self, graph: Graph) -> None:
        (self.output,) = self.run(graph, UNIT)
        facts = [equal(self.output, oscillation.sawtooth(self.terms, self.k))]
        self.goals.append(Condition("the network computes the sawtooth", UNIT, facts))

    def confirm(self, evidence: Evidence) -> Measured:
        k, theory = self.k, evidence.theory
        distance = oscillation.distance_from_sawtooth(theory, self.output, k, two_to(k - 2))
        require(distance >= SAWTOOTH_GAP, "the distance is below the claimed one")
        evidence.cite(oscillation.NAME)
        measured = super().confirm(evidence) | self.rival_counts
        measured |= {"crossings": two_to(k), "pieces": two_to(k)}
        measured |= {"l1_lower_bound": distance, "bound": SAWTOOTH_GAP}
        if self.rival is not None and "lipschitz" in evidence:
            mean = evidence.integral("l1", averaging.mean_distance(self.terms, self.rival), UNIT[0])
            constant = read_number(evidence.take("lipschitz"))
            evidence.cite(averaging.NAME)
            evidence.cite(lipschitz.NAME)
            error = averaging.distance(theory, self.rival, k, constant, mean)
            measured["l1_error"] = shortened(Interval(max(error.low, distance), error.high))
        elif self.rival is not None:
            measured["l1_error"] = shortened(
                evidence.integral("l1", self.output - self.rival, UNIT[0])
            )
        return measured


class SawtoothForAll(Claim):
    """Theorem 1.2 for every k. The network is the block that is repeated."""

    scope = "all-parameters"
    activations = ("relu",)
    text = (
        "For every k >= 3, k copies of this block form a ReLU network with 2k layers of at most 2 "
        "nodes that crosses 1/2 exactly 2^k times on [0,1]. Every rational function with at most "
        "2^(k-2) terms in all is at least 1/64 away from it in L1 there, and indeed at least the "
        "measured lower bound plus 2^(-k-2)."
    )

    def state(self, graph: Graph) -> None:
        self.limits = {"width": 2, "depth": 2}
        facts = [equal(self.run(graph, UNIT)[0], oscillation.sawtooth(self.terms, 1))]
        self.goals.append(Condition("the block computes the tent map", UNIT, facts))

    @staticmethod
    def inequality(constant: mpq) -> Lemma:
        """For lap = 2^-k and share = terms / 2^k."""
        lap, share = variables(2)
        gap = oscillation.sawtooth_distance(lap, share) - constant - lap / 4
        hypotheses = [*between(0, lap, mpq(1, 8)), *between(0, share, mpq(1, 4))]
        return Lemma(hypotheses, [Fact(">=", gap)])

    def confirm(self, evidence: Evidence) -> Measured:
        constant = read_number(evidence.take("constant"))
        require(constant >= SAWTOOTH_GAP, "the distance is below the claimed one")
        evidence.theory.require(*self.inequality(constant), "the inequality for every k")
        evidence.cite(oscillation.NAME)
        return super().confirm(evidence) | {"l1_lower_bound": constant, "bound": SAWTOOTH_GAP}


class LogisticSeparation(Claim):
    """Corollary 1.4, for the logistic map."""

    activations = ("rational", "product")

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.k = k = given.integer("k", 3, 20_000)
        self.limits = {"size": k, "depth": k, "degree": 2}
        self.text = (
            f"On [0,1], this network, with at most {k} rational nodes of degree at most 2, is "
            f"4x(1-x) composed {k} times. Every rational function with at most 2^{k - 2} terms in "
            "all is at least 1/128 away from it in L1."
        )

    def state(self, graph: Graph) -> None:
        (self.output,) = self.run(graph, UNIT)
        degrees = [2 if n.activation == "product" else activation_degree(n) for n in graph.nodes]
        self.sizes["degree"] = max(degrees)
        facts = [equal(self.output, oscillation.logistic(self.terms, self.k))]
        self.goals.append(Condition("the network computes the iterated logistic map", UNIT, facts))

    def confirm(self, evidence: Evidence) -> Measured:
        k, theory = self.k, evidence.theory
        distance = oscillation.distance_from_logistic(theory, self.output, k, two_to(k - 2))
        require(distance >= LOGISTIC_GAP, "the distance is below the claimed one")
        evidence.cite(oscillation.NAME)
        return super().confirm(evidence) | {"l1_lower_bound": distance, "bound": LOGISTIC_GAP}


def theorem_1_2(given: Given) -> Claim:
    return SawtoothForAll(given) if given.is_all("k") else SawtoothSeparation(given)
