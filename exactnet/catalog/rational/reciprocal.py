"""Proofs for the geometric series, the switch between branches, and the reciprocal they make."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from gmpy2 import mpq

from ...constructions import gadgets
from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import ONE, ZERO, Rational, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, between, equal, reals, within
from ...kernel.terms import variable, variables
from ...prover.cells.search import Search
from ...prover.proof.script import Product, Steps
from ...statements.budgets import Reciprocal, Series
from .estimates import Estimate, Lemmas, clipped, exactly, multiplier, unit, weighted_sum

# Given steps, a branch's number and facts that put x near its knot: facts about that branch.
BranchProof = Callable[[Steps, int, Sequence[Fact]], Sequence[Product]]


class Bounded(NamedTuple):
    """A value known to lie in [0, most]."""

    value: Poly
    most: mpq

    @property
    def facts(self) -> list[Fact]:
        return between(0, self.value, self.most)


def series_lemma(lemmas: Lemmas, plan: Series) -> tuple[int, Estimate]:
    """For u in [0, ratio] and w = 1/(1 - u): the series gadget is near w, and in w's range."""
    (u, w), most = variables(2), 1 / (1 - plan.ratio)
    steps = Steps(lemmas.proof, [*between(0, u, plan.ratio), equal(w * (1 - u), 1), Fact(">=", w)])
    *u_range, inverts, positive = steps.hypotheses
    w_range = steps.derive_all(
        between(1, w, most), inverts, *([positive, fact] for fact in u_range)
    )
    steps.derive_all(unit(u), *u_range)
    make = multiplier(lemmas, steps, plan.levels)
    if plan.doubling:
        mean, power = Estimate((1 + u) / 2, w * (1 - u**2) / 2, ZERO), exactly(u)
        steps.derive_all(mean.in_unit, [1 + u, inverts], *u_range)
        for _ in range(plan.length.bit_length() - 2):
            power = make.square(power)
            parts = mean, make.multiply(mean, power)
            mean = weighted_sum(steps, [(mpq(1, 2), part) for part in parts], ZERO)
            steps.derive_all(mean.in_unit, *parts[0].in_unit[:4], *parts[1].in_unit[:4])
        total, link = weighted_sum(steps, [(mpq(plan.length), mean)], ZERO), inverts
    else:
        total = weighted_sum(
            steps, [(ONE, e) for e in make.powers(exactly(u), plan.length - 1)], ONE
        )
        link = steps.combine("=", [total.target, inverts])

    def times(a: Bounded, b: Bounded) -> Bounded:
        result = Bounded(a.value * b.value, -round_down(-a.most * b.most, 128))
        steps.derive_all(result.facts, a.facts[1], *([a.facts[0], fact] for fact in b.facts))
        return result

    tail = gadgets.Multiplier(lambda a: times(a, a), times).power(
        Bounded(u, plan.ratio), plan.length
    )
    whole = Estimate(total.value, w, -round_down(-total.error - tail.most * most, 32))
    omitted = [[positive, fact] for fact in tail.facts]
    steps.derive_all(whole.closeness, *total.closeness, link, *w_range, *omitted)
    result = clipped(lemmas, steps, whole, 1, most)
    return steps.conclude([*between(1, result.value, most), *result.closeness]), result


def switched(
    lemmas: Lemmas,
    steps: Steps,
    x: Poly,
    knots: Sequence[mpq],
    branches: Sequence[Estimate],
    height: mpq,
    m: int,
    prove_branch: BranchProof,
) -> Estimate:
    """For x between the inner knots. The branches share a target and error, each near its knot."""
    terms, target, error = steps.terms, branches[0].target, branches[0].error
    product, slip = lemmas.product(m), height * two_to(-2 * m)
    sums_to_one, two_are_on, *about_hats = steps.use(_hats_lemma(lemmas, knots), [x])
    gadget = gadgets.product(lemmas.relu, variable(0), variable(1), m)

    def gated(i: int, hat: Poly, branch: Estimate) -> tuple[Poly, list[Fact]]:
        # `on` is the ceiling of the hat: 1 where the branch counts, and 0 elsewhere.
        on, (is_whole, *rounding) = -terms.floor(-hat), steps.gate("floor", -hat)
        arguments, own = [hat, branch.value / height], about_hats[4 * i : 4 * i + 4]
        part = height * terms.substitute([gadget], arguments)[0]

        def off_case(case: Steps, assumption: Fact) -> list[Product]:
            zero = case.derive(equal(hat, 0), assumption, own[0])
            silent = case.rewrite(gadget, arguments, [Poly.of(0), arguments[1]])
            return [zero, [target, zero], silent, *rounding]

        def on_case(case: Steps, assumption: Fact) -> list[Product]:
            is_on = case.at_least(on - 1, [[-1, is_whole]], assumption, *rounding)
            near = case.derive_all(between(knots[i], x, knots[i + 2]), is_on, *own[2:])
            known = prove_branch(case, i, near)
            closeness = case.derive_all(branch.closeness, *known)
            multiplied = case.use(product, arguments, *known)
            return [is_on, *multiplied, *([own[0], fact] for fact in closeness)]

        goals = within(part - hat * target, hat * error + on * slip)
        return part, steps.split(-hat, goals, off_case, on_case)

    parts = list(map(gated, count(), gadgets.hats(lemmas.relu, x, knots), branches))
    result = Estimate(Poly.sum(part for part, _ in parts), target, error + 2 * slip)
    for side, (goal, sign) in enumerate(zip(result.closeness, (1, -1), strict=True)):
        each = [facts[side] for _, facts in parts]
        steps.weaken(goal, *each, [slip, two_are_on], [sign * target - error, sums_to_one])
    return result


def _hats_lemma(lemmas: Lemmas, knots: Sequence[mpq]) -> int:
    x, span = variable(0), knots[-1] - knots[0]
    hats = gadgets.hats(lemmas.relu, x, knots)
    ons = [-lemmas.proof.terms.floor(-hat) for hat in hats]
    goals = [equal(Poly.sum(hats), 1), Fact(">=", 2 - Poly.sum(ons))]
    for i, (hat, on) in enumerate(zip(hats, ons, strict=True)):
        slack = span * (1 - on)
        goals += [*unit(hat), *between(knots[i] - slack, x, knots[i + 2] + slack)]
    return Search(lemmas.proof).prove([reals(knots[1], knots[-2])], goals)


def inverted(steps: Steps, x: Poly, low: Rational, high: Rational) -> list[Fact]:
    """For x known to lie in [low, high], low > 0: x w = 1, w > 0, and the range of w = 1/x."""
    known = between(low, x, high)
    steps.derive(Fact(">", x), *known)
    inverts, positive = steps.gate("inverse", x)
    ends = between(1 / mpq(high), steps.terms.inverse(x), 1 / mpq(low))
    return [inverts, positive, *steps.derive_all(ends, inverts, *([positive, f] for f in known))]


def reciprocal(lemmas: Lemmas, steps: Steps, x: Poly, plan: Reciprocal) -> Estimate:
    """For x known to lie in [2^-k, 1]. The result is known to lie in [1, 2^k]."""
    most, w = two_to(plan.k), steps.terms.inverse(x)
    inverts, positive, *w_range = inverted(steps, x, 1 / most, 1)
    if plan.k == 0:
        result = Estimate(Poly.of(1), w, ZERO)
        steps.derive_all(result.closeness, *w_range)
        return result
    (lemma, series), tops = series_lemma(lemmas, plan.series), plan.knots[2:]
    branches = [
        Estimate(
            steps.terms.substitute([series.value], [1 - x / top])[0] / top,
            w,
            series.error / tops[0],
        )
        for top in tops
    ]

    def prove_branch(case: Steps, i: int, near: Sequence[Fact]) -> Sequence[Product]:
        return case.use(lemma, [1 - x / tops[i], w * tops[i]], *near, inverts, positive)

    joined = switched(
        lemmas, steps, x, plan.knots, branches, 2 * most, plan.switch_levels, prove_branch
    )
    return clipped(lemmas, steps, joined, 1, most)
