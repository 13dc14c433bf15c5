"""Telgarsky, Section 3: ReLU networks for products, polynomials and quotients."""

from collections.abc import Sequence
from itertools import pairwise

from gmpy2 import mpq

from ..claims.deviation import Deviation
from ..claims.evidence import Condition
from ..claims.wording import spelled, spelled_number
from ..kernel.arithmetic.numbers import two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.facts import Domain, between, equal, reals, within
from ..kernel.graph import Graph
from ..kernel.terms import Terms, variable, variables
from . import budgets
from .budgets import Budget
from .claim import Claim, Defined
from .given import Given


class Gadget(Claim):
    """A ReLU network of explicit size is within `bound` of `target` on `domain`."""

    activations = ("relu",)

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.eps = given.accuracy()
        self.bound = Poly.of(self.eps)
        self.output_range: tuple[mpq | int, mpq | int] | None = None
        self.zero_at: list[Sequence[Poly]] = []  # inputs at which the output is exactly 0

    def approximates(
        self, name: str, target: Poly, domain: Domain, budget: Budget, extra: str = ""
    ) -> None:
        require(
            budget.size <= budgets.MOST_NODES,
            f"this needs {budget.size:,} nodes; the limit is {budgets.MOST_NODES:,}",
        )
        self.target, self.domain = target, domain
        self.limits = {"size": budget.size, "depth": budget.depth}
        ends = (
            f", with values in {spelled([reals(*self.output_range)])}" if self.output_range else ""
        )
        error = spelled_number(Poly.of(self.bound or 0).constant)
        self.text = (
            f"This ReLU network, with at most {budget.size} nodes and depth at most "
            f"{budget.depth}, is within {error} of {name} on all of {spelled(domain)}{ends}{extra}."
        )

    def state(self, graph: Graph) -> None:
        (self.output,) = self.run(graph, self.domain)
        self.deviation = Deviation(self.domain, [self.output - self.target])
        if self.output_range is not None:
            facts = between(self.output_range[0], self.output, self.output_range[1])
            self.goals.append(Condition("the output stays in its range", self.domain, facts))
        for inputs in self.zero_at:
            facts = [equal(self.terms.substitute([self.output], inputs)[0], 0)]
            self.goals.append(Condition("the output is exactly 0", self.domain, facts, inputs))


class Square(Gadget):
    """Lemma 3.1."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.levels = m = budgets.square_levels(self.eps)
        self.output_range, self.zero_at = (0, 1), [[Poly.of(0)]]
        self.approximates(
            "x^2", variable(0) ** 2, [reals(0, 1)], Budget(2 * m, m), ", and is 0 at 0"
        )


class Product(Gadget):
    """Lemma 3.2."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.side = B = given.number("B")
        require(1 <= B <= two_to(256), "B must be from 1 to 2^256")
        self.levels, (x, y), zero = budgets.levels(B * B / self.eps), variables(2), Poly.of(0)
        self.output_range, self.zero_at = (0, B * B), [[zero, y], [x, zero]]
        budget, extra = budgets.product(self.levels), ", and is exactly 0 on both axes"
        self.approximates("x1*x2", x * y, [reals(0, B)] * 2, budget, extra)


class Power(Gadget):
    """Lemma 3.3."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.exponent = y = given.integer("y", 1, 2**20)
        self.levels, self.output_range = budgets.levels((y - 1) / self.eps), (0, 1)
        budget = budgets.power_budget(y, self.levels)
        self.approximates(f"x^{y}", variable(0) ** y, [reals(0, 1)], budget)


class Polynomial(Gadget):
    """Lemma 3.4."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        d = given.integer("d", 1, 64)
        p, cube, self.output_range = given.polynomial("p", d), [reals(0, 1)] * d, (-1, 1)
        self.hypotheses.append(Condition("-1 <= p <= 1", cube, between(-1, p, 1)))
        name = f"p = {given.parameters['p']}"
        self.approximates(name, p, cube, budgets.polynomial(p, d, self.eps), ", as p has")


def _is_doubling(given: Given) -> bool:
    return given.choice("variant", "paper", "doubling") == "doubling"


class DyadicReciprocal(Gadget):
    """Lemma 3.5."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        k = given.integer("k", 0, 64)
        self.plan = budgets.Reciprocal.of(k, self.eps, doubling=_is_doubling(given))
        self.output_range = (1, two_to(k))
        target = self.terms.inverse(variable(0))
        self.approximates("1/x", target, [reals(two_to(-k), 1)], self.plan.budget)


class SeriesReciprocal(Gadget):
    """Lemma 3.6."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        a, b = given.number("a"), given.number("b")
        require(0 < a <= b, "a and b must have 0 < a <= b")
        require(two_to(-256) <= a and b <= two_to(256), "a and b must be from 2^-256 to 2^256")
        self.plan = budgets.Series.of(1 - a / b, b * self.eps, doubling=_is_doubling(given))
        self.approximates("1/x", self.terms.inverse(variable(0)), [reals(a, b)], self.plan.budget)


class Switch(Gadget):
    """Lemma 3.7."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.height, self.knots = B, knots = given.number("B"), given.numbers("knots")
        require(0 < B <= two_to(256), "B must be above 0 and at most 2^256")
        require(3 <= len(knots) <= 200, "knots must list from 3 to 200 numbers")
        require(all(a < b for a, b in pairwise(knots)), "the knots must increase strictly")
        f, function = given.function("f", 1)
        self.branches, defined = given.functions("branches", 1)
        count = len(knots) - 2
        require(len(self.branches) == count, f"{len(knots)} knots need {count} branches")
        is_relu = self.terms.gates(self.branches) <= {"relu"} and not defined
        require(is_relu, "a branch must be a ReLU network or a ReLU expression")
        self.hypotheses.append(
            Defined("f is defined", [reals(knots[0], knots[-1])], function.defined)
        )
        for i, g in enumerate(self.branches):
            around = [reals(knots[i], knots[i + 2])]
            self.hypotheses += [
                Condition(f"branch {i + 1} stays in [0,B]", around, between(0, g, B)),
                Condition(f"branch {i + 1} is within eps of f", around, within(g - f, self.eps)),
            ]
        self.levels, self.bound = budgets.levels(B / self.eps), Poly.of(3 * self.eps)
        budget = budgets.switch([_measured(self.terms, g) for g in self.branches], self.levels)
        name, extra = (
            f"f = {given.parameters['f']}",
            ". Each given branch is in [0,B], and within eps of f, between its neighbouring knots",
        )
        self.approximates(name, f, [reals(knots[1], knots[-2])], budget, extra)


class Quotient(Gadget):
    """Theorem 1.1 part 1."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        k, d = given.integer("k", 0, 64), given.integer("d", 1, 64)
        self.p, self.q = p, q = given.polynomial("p", d), given.polynomial("q", d)
        self.plan, cube = (
            budgets.Division.of(k, self.eps, doubling=_is_doubling(given)),
            [reals(0, 1)] * d,
        )
        self.hypotheses += [
            Condition("-1 <= p <= 1", cube, between(-1, p, 1)),
            Condition("2^-k <= q <= 1", cube, between(two_to(-k), q, 1)),
        ]
        name = f"({given.parameters['p']}) / ({given.parameters['q']})"
        extra = f", where the numerator is in [-1,1] and the denominator in [2^-{k},1]"
        self.approximates(name, p * self.terms.inverse(q), cube, self.plan.budget(p, q, d), extra)


def _measured(terms: Terms, poly: Poly) -> Budget:
    """The size and depth of a term, read as a network."""
    depths: dict[int, int] = {}
    for name in terms.reachable([poly])[1]:
        depths[name] = 1 + max(depths.get(read, 0) for read in terms.reads[name])
    return Budget(len(depths), max(depths.values(), default=0))
