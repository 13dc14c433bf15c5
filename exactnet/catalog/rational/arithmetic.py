"""Section 3's results, proved by carrying an error estimate through the gadgets."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import isqrt, mpq

from ...claims.goals import Goals
from ...claims.parser import parse_expression
from ...constructions import gadgets
from ...constructions.division import prefers_powers
from ...kernel.arithmetic.numbers import ONE, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Domain, Fact, between, reals
from ...kernel.terms import variable, variables
from ...prover.points.domain import box_of
from ...prover.proof.certificate import Proof, write_point
from ...prover.proof.script import Product, Steps
from ...prover.supremum.deviation import settle_with_error
from ...prover.tactic import Unknown
from ...prover.verdict import settle_goals
from ...statements import budgets
from ...statements.budgets import polynomial_levels
from ..entry import Values
from .estimates import Estimate, Lemmas, clipped, exactly, multiplier, weighted_sum
from .reciprocal import inverted, reciprocal, series_lemma, switched


def prove_gadget(name: str, goals: Goals, proof: Proof, values: Values) -> str:
    with suppress(Unknown), proof.tentatively():
        if goals.deviation is None:
            raise Unknown("there is no error to estimate")
        domain, (target,) = goals.deviation.domain, goals.deviation.target.polys
        steps = Steps(proof, domain.hypotheses)
        estimate, known = _estimate(name, goals, values, Lemmas(proof), steps, target)
        if [estimate.value] != goals.deviation.approximant.polys or estimate.target != target:
            raise Unknown("the network is not the usual construction")
        in_range = [fact for goal in goals.goals[:1] for fact in goal.facts]
        steps.conclude([*estimate.closeness, *in_range], *known)
        proof.data["error"] = {"upper": write_number(estimate.error)}
        if name in ("lemma-3.1", "lemma-3.2"):
            # The error is greatest in the middle of the first cell of the interpolation grid.
            top, bottom = estimate.error.numerator, estimate.error.denominator
            proof.data["error"]["x"] = write_point(
                [mpq(isqrt(top), isqrt(bottom))] * domain.dimension
            )
        return settle_goals(goals, proof)
    return settle_with_error(goals, proof)


def _estimate(
    name: str, goals: Goals, v: Values, lemmas: Lemmas, steps: Steps, target: Poly
) -> tuple[Estimate, Sequence[Product]]:
    """The usual construction's output, and premises from which its facts follow."""
    x, eps, doubling = variable(0), v["eps"], v.get("variant") == "doubling"
    match name:
        case "lemma-3.1":
            levels = budgets.square_levels(eps)
            known = steps.use(lemmas.square(levels), [x])
            return Estimate(known[2].poly, x**2, two_to(-2 * levels - 2)), known
        case "lemma-3.2":
            side, y, levels = v["B"], variable(1), budgets.product_levels(v["B"], eps)
            known = steps.use(lemmas.product(levels), [x / side, y / side], *steps.hypotheses)
            return Estimate(known[0].poly * side**2, x * y, side**2 * two_to(-2 * levels)), known
        case "lemma-3.3":
            make = multiplier(lemmas, steps, budgets.power_levels(v["y"], eps))
            return make.power(exactly(x), v["y"]), ()
        case "lemma-3.4":
            return _polynomial(lemmas, steps, [reals(0, 1)] * v["d"], target, eps, -ONE), ()
        case "lemma-3.5":
            plan = budgets.Reciprocal.of(v["k"], eps, doubling=doubling)
            return reciprocal(lemmas, steps, x, plan), ()
        case "lemma-3.6":
            a, b = v["a"], v["b"]
            lemma, series = series_lemma(
                lemmas, budgets.Series.between(a, b, eps, doubling=doubling)
            )
            facts = inverted(steps, x, a, b)
            known = steps.use(lemma, [1 - x / b, target * b], *facts, *steps.hypotheses)
            return Estimate((known[0].poly + 1) / b, target, series.error / b), known
        case "lemma-3.7":
            return _switch(goals, v, lemmas, steps, target), ()
        case "theorem-1.1-part-1":
            return _quotient(v, budgets.Division.of(v["k"], eps, doubling=doubling), lemmas, steps)
    raise KeyError(name)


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


def _switch(goals: Goals, v: Values, lemmas: Lemmas, steps: Steps, target: Poly) -> Estimate:
    # The last premises are two for each branch: its range, and that it is close to the target.
    premises = goals.premises[-2 * (len(v["knots"]) - 2) :]

    def prove_branch(case: Steps, i: int, near: Sequence[Fact]) -> Sequence[Product]:
        own = [one for one in premises[2 * i : 2 * i + 2] if one.facts]
        return [fact for one in own for fact in case.recall(box_of(one), one.facts, *near)]

    polys = goals.outputs([parse_expression("g(x)")], ["x"]).polys
    branches = [Estimate(branch, target, v["eps"]) for branch in polys]
    levels = budgets.switch_levels(v["B"], v["eps"])
    return switched(lemmas, steps, variable(0), v["knots"], branches, v["B"], levels, prove_branch)


def _quotient(
    values: Values, plan: budgets.Division, lemmas: Lemmas, steps: Steps
) -> tuple[Estimate, Sequence[Product]]:
    terms, p, q, cube = steps.terms, values["p"], values["q"], [reals(0, 1)] * values["d"]
    most = two_to(plan.reciprocal.k)
    top = _polynomial(lemmas, steps, cube, p, plan.p_error, -ONE)
    bottom = _polynomial(lemmas, steps, cube, q, plan.q_error, 1 / most)
    near = reciprocal(lemmas, steps, bottom.value, plan.reciprocal)

    # With v = 1/(computed q) and w = 1/q, v - w = v w (q - computed q).
    v, w = near.target, terms.inverse(q)
    v_inverts, v_positive, _, v_most = inverted(steps, bottom.value, 1 / most, 1)
    w_inverts, w_positive, _, w_most = inverted(steps, q, 1 / most, 1)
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
    return Estimate(value, p * w, error), known
