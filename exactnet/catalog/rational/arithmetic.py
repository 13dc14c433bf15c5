"""Section 3's results, proved by carrying an error estimate through the gadgets."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...constructions import gadgets
from ...constructions.division import prefers_powers
from ...kernel.arithmetic.numbers import ONE, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Domain, Fact, between, domain_facts
from ...kernel.terms import variable, variables
from ...prover.general import settle, settle_goals
from ...prover.outcomes import GaveUp
from ...prover.proof import Proof, write_point
from ...prover.steps import Product, Steps
from ...statements import arithmetic
from ...statements.budgets import polynomial_levels
from .estimates import Estimate, Lemmas, clipped, exactly, multiplier, weighted_sum
from .reciprocal import inverted, reciprocal, series_lemma, switched


def prove_gadget(claim: arithmetic.Gadget, proof: Proof) -> str:
    with suppress(GaveUp), proof.tentatively():
        steps = Steps(proof, domain_facts(claim.domain))
        estimate, known = _estimate(claim, Lemmas(proof), steps)
        if (estimate.value, estimate.target) != (claim.output, claim.target):
            raise GaveUp("the network is not the usual construction")
        goals = estimate.closeness
        if claim.output_range is not None:
            goals += between(claim.output_range[0], claim.output, claim.output_range[1])
        steps.conclude(goals, *known)
        proof.data["error"] = {"upper": write_number(estimate.error)}
        if isinstance(claim, arithmetic.Square | arithmetic.Product):
            # The error is greatest in the middle of the first cell of the interpolation grid.
            middle = two_to(-claim.levels) * (
                claim.domain[0].high if len(claim.domain) == 2 else mpq(1, 2)
            )
            proof.data["error"]["x"] = write_point([middle] * len(claim.domain))
        return settle_goals(claim, proof)
    return settle(claim, proof)


def _estimate(
    claim: arithmetic.Gadget, lemmas: Lemmas, steps: Steps
) -> tuple[Estimate, Sequence[Product]]:
    """The usual construction's output, and premises from which its facts follow."""
    x = variable(0)
    match claim:
        case arithmetic.Square():
            known = steps.use(lemmas.square(claim.levels), [x])
            return Estimate(known[2].poly, x**2, two_to(-2 * claim.levels - 2)), known
        case arithmetic.Product():
            side, y = claim.side, variable(1)
            known = steps.use(lemmas.product(claim.levels), [x / side, y / side], *steps.hypotheses)
            return Estimate(
                known[0].poly * side**2, x * y, side**2 * two_to(-2 * claim.levels)
            ), known
        case arithmetic.Power():
            return multiplier(lemmas, steps, claim.levels).power(exactly(x), claim.exponent), ()
        case arithmetic.Polynomial():
            return _polynomial(lemmas, steps, claim.domain, claim.target, claim.eps, -ONE), ()
        case arithmetic.DyadicReciprocal():
            return reciprocal(lemmas, steps, x, claim.plan), ()
        case arithmetic.SeriesReciprocal():
            (a, b, *_), (lemma, series) = claim.domain[0], series_lemma(lemmas, claim.plan)
            facts = inverted(steps, x, a, b)
            known = steps.use(lemma, [1 - x / b, claim.target * b], *facts, *steps.hypotheses)
            return Estimate((known[0].poly + 1) / b, claim.target, series.error / b), known
        case arithmetic.Switch():
            return _switch(claim, lemmas, steps), ()
        case arithmetic.Quotient():
            return _quotient(claim, lemmas, steps)
    raise TypeError(f"no tactic for {type(claim).__name__}")


def _polynomial(
    lemmas: Lemmas, steps: Steps, cube: Domain, p: Poly, eps: mpq, low: mpq
) -> Estimate:
    make, by_powers = (
        multiplier(lemmas, steps, polynomial_levels(p, eps)),
        prefers_powers(p, len(cube)),
    )
    xs = list(map(exactly, variables(len(cube))))
    parts = [(c, make.monomial(xs, m, by_powers=by_powers)) for m, c in p.coefficients.items() if m]
    steps.recall(cube, between(low, p, 1))
    return clipped(lemmas, steps, weighted_sum(steps, parts, p.constant), low, 1)


def _switch(claim: arithmetic.Switch, lemmas: Lemmas, steps: Steps) -> Estimate:
    def prove_branch(case: Steps, i: int, near: Sequence[Fact]) -> Sequence[Product]:
        own = claim.hypotheses[1 + 2 * i : 3 + 2 * i]
        return [fact for one in own for fact in case.recall(one.domain, one.facts, *near)]

    branches = [Estimate(branch, claim.target, claim.eps) for branch in claim.branches]
    return switched(
        lemmas, steps, variable(0), claim.knots, branches, claim.height, claim.levels, prove_branch
    )


def _quotient(
    claim: arithmetic.Quotient, lemmas: Lemmas, steps: Steps
) -> tuple[Estimate, Sequence[Product]]:
    plan, terms = claim.plan, steps.terms
    most = two_to(plan.reciprocal.k)
    top = _polynomial(lemmas, steps, claim.domain, claim.p, plan.p_error, -ONE)
    bottom = _polynomial(lemmas, steps, claim.domain, claim.q, plan.q_error, 1 / most)
    near = reciprocal(lemmas, steps, bottom.value, plan.reciprocal)

    # With v = 1/(computed q) and w = 1/q, v - w = v w (q - computed q).
    v, w = near.target, terms.inverse(claim.q)
    v_inverts, v_positive, _, v_most = inverted(steps, bottom.value, 1 / most, 1)
    w_inverts, w_positive, _, w_most = inverted(steps, claim.q, 1 / most, 1)
    inverse = Estimate(near.value, w, near.error + most**2 * bottom.error)
    known: list[Product] = [[w, v_inverts], [v, w_inverts], [v_most, w_positive], w_most]
    known += [[v_positive, w_positive, fact] for fact in bottom.closeness]
    steps.derive_all(inverse.closeness, *known, *near.closeness)

    ranges = [*between(-1, top.value, 1), *between(1, inverse.value, most)]
    arguments = [(top.value + 1) / 2, inverse.value / most]
    known = [*steps.use(lemmas.product(plan.product_levels), arguments, *ranges), w_most]
    known += [[side, fact] for side in ranges[:2] for fact in inverse.closeness]
    known += [[w_positive, fact] for fact in top.closeness]
    error = 2 * most * two_to(-2 * plan.product_levels) + inverse.error + most * top.error
    value = gadgets.signed_product(lemmas.relu, top.value, inverse.value, plan)
    return Estimate(value, claim.p * w, error), known
