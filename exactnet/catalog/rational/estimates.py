"""Lemmas about the square and product gadgets, and values that carry their error through them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gmpy2 import mpq

from ...constructions import gadgets
from ...kernel.arithmetic.numbers import HALF, ZERO, Rational, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, equal, reals, within
from ...kernel.terms import variable, variables
from ...prover.cells.search import Search
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Product, Steps


def unit(poly: Poly) -> list[Fact]:
    return between(0, poly, 1)


def _close(value: Poly, target: Poly, error: Poly | mpq) -> list[Fact]:
    return [*unit(value), *unit(target), *within(value - target, error)]


class Estimate(NamedTuple):
    """A value known to be within `error` of its target."""

    value: Poly
    target: Poly
    error: mpq

    @property
    def closeness(self) -> list[Fact]:
        return within(self.value - self.target, self.error)

    @property
    def in_unit(self) -> list[Fact]:
        """Its closeness, and that both lie in [0,1], as the gadgets need."""
        return _close(*self)


class Lemmas:
    """Each lemma is proved once, when first asked for."""

    def __init__(self, proof: Proof) -> None:
        self.proof, self.relu = proof, proof.terms.relu
        for name in ("tooth", "square", "product", "clip", "squaring", "multiplying"):
            setattr(self, name, cache(getattr(self, name)))

    def tooth(self) -> int:
        t = variable(0)
        image = gadgets.tooth(self.relu, t)
        goals = [equal(t * (1 - t), (image + image * (1 - image)) / 4), *unit(image)]
        return Search(self.proof).prove([reals(0, 1)], goals)

    def square(self, m: int) -> int:
        """S - x^2 = t(1 - t) / 4^m for the last iterate t, by adding up the tooth's identity."""
        x, lemma = variable(0), self.tooth()
        steps, iterates = Steps(self.proof, unit(x)), gadgets.teeth(self.relu, x, m)
        identities = [
            [two_to(-2 * i), steps.use(lemma, [t])[0]] for i, t in enumerate(iterates[:-1])
        ]
        value, last = gadgets.square(self.relu, x, m), iterates[-1]
        below_x = steps.combine(
            ">=", *([two_to(-2 * i), unit(t)[0]] for i, t in enumerate(iterates) if i)
        )
        premises: list[Product] = [
            steps.combine("=", *identities),
            unit(last),
            steps.square(last - HALF),
        ]
        goals = [*between(0, value - x**2, two_to(-2 * m - 2)), *unit(value)]
        return steps.conclude(goals, *premises, steps.square(x), below_x, *unit(x))

    def clip(self) -> int:
        """Clipping z to [0,1] takes it no further from a target t there."""
        z, t, e = variables(3)
        steps, inner = Steps(self.proof, [*unit(t), *within(z - t, e)]), 1 - self.relu(1 - z)
        goals, given = [*unit(self.relu(inner)), *within(self.relu(inner) - t, e)], steps.hypotheses

        def outer(case: Steps, assumption: Fact) -> Sequence[Product]:
            side = case.active if assumption.relation == ">=" else case.inactive
            known = [side(1 - z, assumption), assumption, *given]

            def last(leaf: Steps, sign: Fact) -> Sequence[Product]:
                return [
                    (leaf.active if sign.relation == ">=" else leaf.inactive)(inner, sign),
                    *known,
                ]

            return case.split(inner, goals, last, last)

        steps.split(1 - z, goals, outer, outer)
        return steps.conclude(goals)

    def product(self, m: int) -> int:
        x, y = variables(2)
        square, clip = self.square(m), self.clip()
        steps = Steps(self.proof, [*unit(x), *unit(y)])
        given = steps.hypotheses
        errors = [fact for z in (x + y, x, y) for fact in steps.use(square, [z / 2], *given)[:2]]
        arguments = [gadgets.polarised(self.relu, x, y, m), x * y, Poly.of(two_to(-2 * m))]
        ranges: list[Product] = [given[1], [given[0], given[2]], [given[0], given[3]]]
        return steps.conclude(steps.use(clip, arguments, *errors, *ranges))

    def squaring(self, m: int) -> int:
        a, target, e = variables(3)
        square, steps = self.square(m), Steps(self.proof, _close(a, target, e))
        given, raw = steps.hypotheses, gadgets.square(self.relu, a, m)
        known = [*steps.use(square, [a]), steps.active(raw), *given]
        products = [[x, y] for x in given[:4] for y in given[2:]]
        goals = _close(self.relu(raw), target**2, 2 * e + two_to(-2 * m - 2))
        return steps.conclude(goals, *known, *products)

    def multiplying(self, m: int) -> int:
        a, alpha, e, b, beta, f = variables(6)
        product = self.product(m)
        steps = Steps(self.proof, [*_close(a, alpha, e), *_close(b, beta, f)])
        first, second = steps.hypotheses[:6], steps.hypotheses[6:]
        products = [[x, y] for x in first[:2] for y in second[4:]]
        products += [[x, y] for x in second[2:4] for y in first[2:]]
        value = gadgets.product(self.relu, a, b, m)
        goals = _close(value, alpha * beta, e + f + two_to(-2 * m))
        return steps.conclude(goals, *steps.use(product, [a, b]), *products)


def multiplier(lemmas: Lemmas, steps: Steps, m: int) -> gadgets.Multiplier[Estimate]:
    def estimate(facts: Sequence[Fact], error: mpq) -> Estimate:
        return Estimate(facts[0].poly, facts[2].poly, error)

    def square(a: Estimate) -> Estimate:
        return estimate(steps.use(lemmas.squaring(m), a), 2 * a.error + two_to(-2 * m - 2))

    def multiply(a: Estimate, b: Estimate) -> Estimate:
        facts = steps.use(lemmas.multiplying(m), [*a, *b])
        return estimate(facts, a.error + b.error + two_to(-2 * m))

    return gadgets.Multiplier(square, multiply)


def exactly(value: Poly) -> Estimate:
    return Estimate(value, value, ZERO)


def weighted_sum(steps: Steps, parts: Sequence[tuple[mpq, Estimate]], constant: mpq) -> Estimate:
    total = Estimate(
        Poly.combination([(c, part.value) for c, part in parts], constant),
        Poly.combination([(c, part.target) for c, part in parts], constant),
        sum((abs(c) * part.error for c, part in parts), ZERO),
    )
    for side, goal in enumerate(total.closeness):
        steps.weaken(goal, *([abs(c), part.closeness[side ^ (c < 0)]] for c, part in parts))
    return total


def clipped(
    lemmas: Lemmas, steps: Steps, estimate: Estimate, low: Rational, high: Rational
) -> Estimate:
    """For a target known to lie in [low, high]. The result is known to lie there too."""
    known = [*between(low, estimate.target, high), *estimate.closeness]
    value = gadgets.clip(lemmas.relu, estimate.value, low, high)
    if low != high:
        span = mpq(high) - low
        scaled = [
            (estimate.value - low) / span,
            (estimate.target - low) / span,
            Poly.of(estimate.error / span),
        ]
        known = steps.use(lemmas.clip(), scaled, *known)
    result = estimate._replace(value=value)
    steps.derive_all([*between(low, value, high), *result.closeness], *known)
    return result
