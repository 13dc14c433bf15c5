"""Facts with their derivations, as a graph. Nothing is written or checked until it is needed.

A search may derive many facts that its proof never uses. Each function here mirrors a step of the
kernel, and takes its caller's word that the step is sound: a mistake is refused at replay.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import Any

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ...kernel.rules.laws import LAWS
from ...kernel.terms import Terms, variables

_CASE_NUMBERS = count()


class Known:
    """A fact, and the step that derives it from its premises."""

    __slots__ = ("detail", "fact", "premises", "step")

    def __init__(
        self, fact: Fact, step: str, detail: Any = None, premises: Sequence[Known] = ()
    ) -> None:
        self.fact, self.step, self.detail, self.premises = fact, step, detail, premises

    @property
    def poly(self) -> Poly:
        return self.fact.poly

    @property
    def is_strict(self) -> bool:
        return self.fact.relation == ">"


Parts = Iterable[tuple[mpq, Known]]  # the summands of a linear combination
# A multiplier and some facts. It is a term only if an equation is among them.
Summand = tuple[Poly | mpq, Sequence[Known]]


class Theorem:
    """A lemma. `proof` derives its conclusions, or else writes it and returns its number.

    One with a `measure` may use itself, where that is smaller.
    """

    def __init__(
        self,
        hypotheses: Sequence[Fact],
        conclusions: Sequence[Fact],
        proof: Callable[[], Sequence[Known] | int],
        measure: Poly | None = None,
    ) -> None:
        self.measure = measure
        self.hypotheses, self.conclusions, self.proof = hypotheses, conclusions, proof

    @staticmethod
    def of(
        hypotheses: Sequence[Known], shown: Sequence[Known], conclusions: Sequence[Fact] = ()
    ) -> Theorem:
        facts = [[known.fact for known in side] for side in (hypotheses, shown)]
        return Theorem(facts[0], conclusions or facts[1], lambda: shown)


def given(fact: Fact) -> Known:
    """A hypothesis of the lemma in hand, or a true fact about a constant."""
    return Known(fact, "given")


UNCHANGED = given(Fact("=", Poly.of(0)))  # the equation of a term that is rewritten to itself


def later(fact: Fact, derive: Callable[[], Known]) -> Known:
    """A fact whose derivation is only worked out if the proof uses it."""
    return Known(fact, "later", derive)


def combination(goal: Fact, parts: Parts) -> Known:
    """A goal that differs from the weighted sum of the parts by a constant of the right sign."""
    weights, premises, slack = [], [], goal.poly.constant
    for weight, known in parts:
        if weight and not known.fact.is_trivial:
            slack -= weight * known.poly.constant
            weights.append((weight, 1))
            premises.append(known)
    if len(premises) == 1 and not slack and premises[0].fact == goal:
        return premises[0]
    return Known(goal, "combine", [*weights, (slack, 0)] if slack else weights, premises)


def added(relation: str, parts: Parts) -> Known:
    """The weighted sum of the parts."""
    parts = list(parts)
    return combination(Fact(relation, Poly.combination((w, k.poly) for w, k in parts)), parts)


def summed(fact: Fact, summands: Sequence[Summand]) -> Known:
    """A fact whose term is the sum of these products."""
    if len(summands) == 1 and [known.fact for known in summands[0][1]] == [fact]:
        return summands[0][1][0]
    detail = [(multiplier, len(factors)) for multiplier, factors in summands]
    return Known(fact, "combine", detail, [known for _, factors in summands for known in factors])


def multiples(relation: str, parts: Sequence[tuple[Poly, Known]]) -> Known:
    """A sum of multiples of facts. Only an equation may be multiplied by more than a number."""
    total = Poly.sum(multiplier * known.poly for multiplier, known in parts)
    return summed(Fact(relation, total), [(multiplier, [known]) for multiplier, known in parts])


def product(relation: str, multiplier: Poly, *factors: Known) -> Known:
    """Only a product that has an equation among its factors may have a term as its multiplier."""
    poly = multiplier
    for factor in factors:
        poly *= factor.poly
    return Known(Fact(relation, poly), "combine", [(multiplier, len(factors))], factors)


def square(poly: Poly) -> Known:
    return Known(Fact(">=", poly * poly), "square", poly)


def squeezed(above: Known, below: Known) -> Known:
    """p = 0, from p >= 0 and -p >= 0."""
    return Known(Fact("=", above.poly), "squeeze", above.poly, (above, below))


def rounded(positive: Known, whole: Known) -> Known:
    """p - 1 >= 0, as p is a positive integer."""
    return Known(Fact(">=", positive.poly - 1), "round", positive.poly, (positive, whole))


def gate(name: str, argument: Poly, fact: Fact, *premises: Known) -> Known:
    """One of the facts that define a ReLU, a floor or an inverse."""
    return Known(fact, "gate", (name, argument), premises)


def unfolding(value: Poly, facts: Sequence[Fact], *premises: Known) -> list[Known]:
    """All that the kernel's `unfold` gives for one gate, in its order."""
    return [Known(fact, "unfold", (value, facts), premises) for fact in facts]


def unfolded(terms: Terms, value: Poly) -> Known:
    """The equation of one product, polynomial or root gate."""
    (name,) = value.unknowns()
    kind, arguments, parameter = terms.atoms[name]
    if kind == "product":
        zero = value - arguments[0] * arguments[1]
    elif kind == "root":
        zero = value ** int(parameter[0]) - terms.relu(arguments[0])
    else:
        zero = value - Poly.combination(
            (c, arguments[0] ** k) for k, c in enumerate(parameter) if c
        )
    return unfolding(value, [Fact("=", zero)])[0]


def law(terms: Terms, name: str, arguments: Sequence[Poly], *premises: Known) -> Known:
    """One of the kernel's functional equations."""
    zero = LAWS[name].zero(terms.apply, *arguments)
    return Known(Fact("=", zero), "law", (name, arguments), premises)


def risen(
    terms: Terms, slope: Theorem, poly: Poly, index: int, ends: Sequence[Poly], *premises: Known
) -> Known:
    """A term is no less at the second end than at the first, as its slope is not negative.

    The premises are the theorem's hypotheses at both ends, and that the ends are in order.
    """
    low, high = (terms.substitute([poly], [*variables(index), end])[0] for end in ends)
    return Known(Fact(">=", high - low), "rise", (slope, poly, index, *ends), premises)


def applied(
    terms: Terms, rule: Theorem, arguments: Sequence[Poly], premises: Sequence[Known]
) -> list[Known]:
    """The rule's conclusions, with the arguments for its first variables."""
    facts = instance(terms, rule.conclusions, arguments) if arguments else rule.conclusions
    return used(rule, arguments, premises, facts)


def used(
    rule: Theorem, arguments: Sequence[Poly], premises: Sequence[Known], conclusions: Sequence[Fact]
) -> list[Known]:
    """The premises and conclusions are the rule's, with the arguments for its variables."""
    return [Known(fact, "use", (rule, arguments, conclusions), premises) for fact in conclusions]


def recurred(
    arguments: Sequence[Poly], premises: Sequence[Known], conclusions: Sequence[Fact]
) -> list[Known]:
    """The same for the lemma in hand. The premises also show that its measure falls."""
    return [Known(fact, "recur", (arguments, conclusions), premises) for fact in conclusions]


def instance(terms: Terms, facts: Sequence[Fact], arguments: Sequence[Poly]) -> list[Fact]:
    polys = terms.substitute([fact.poly for fact in facts], arguments)
    return [Fact(fact.relation, poly) for fact, poly in zip(facts, polys, strict=True)]


def rewritten(
    difference: Poly, template: Poly, left: Sequence[Poly], equations: Sequence[Known]
) -> Known:
    """template(left) - template(right) = 0, where each equation says left - right = 0."""
    right = [old - equation.poly for old, equation in zip(left, equations, strict=True)]
    return Known(Fact("=", difference), "rewrite", (template, left, right), equations)


def cases(poly: Poly) -> tuple[Known, Known]:
    """The assumptions p >= 0 and -p > 0. Cases that lie inside these must be made after them."""
    number = next(_CASE_NUMBERS)
    return Known(Fact(">=", poly), "case", number), Known(Fact(">", -poly), "case", number)


def joined(assumptions: tuple[Known, Known], above: Known, below: Known, goal: Fact) -> Known:
    """The goal, which each case has shown or has been found to be impossible."""
    return joined_all(assumptions, [above], [below], [goal])[0]


def joined_all(
    assumptions: tuple[Known, Known],
    above: Sequence[Known],
    below: Sequence[Known],
    goals: Sequence[Fact],
) -> list[Known]:
    """Several goals by one split, so that the cases are written once."""
    shown = [
        absurd(known, goal) if known.fact == FALSE else known
        for side in (above, below)
        for known, goal in zip(side, goals, strict=True)
    ]
    return [Known(goal, "split", (assumptions, goals), shown) for goal in goals]


def by_contradiction(goal: Fact, refute: Callable[[Known], Known]) -> Known:
    """An inequality, where `refute` derives 0 > 0 from its negation."""
    is_strict = goal.relation == ">"
    assumptions = cases(-goal.poly if is_strict else goal.poly)
    holds, fails = assumptions[::-1] if is_strict else assumptions
    false = refute(fails)
    if (shown := _solved_for(goal, fails, false)) is None:
        parts = [(ONE, product(">=", Poly.of(1), _minus_one(false), fails)), (ONE, false)]
        shown = combination(goal, parts)
    sides = (shown, holds) if is_strict else (holds, shown)
    return Known(goal, "split", (assumptions, [goal]), sides)


def absurd(false: Known, goal: Fact) -> Known:
    """Anything follows from 0 > 0."""
    if goal == FALSE or goal.is_trivial:
        return false if goal == FALSE else given(goal)
    if goal.relation in (">=", ">"):
        return by_contradiction(goal, lambda _: false)
    if goal.relation == "!=":
        return absurd(false, Fact(">", goal.poly))
    zero = squeezed(*(absurd(false, Fact(">=", side)) for side in (goal.poly, -goal.poly)))
    return combination(goal, [(ONE, zero)])


def _solved_for(goal: Fact, denial: Known, false: Known) -> Known | None:
    """The goal as the sum of the other summands, if its denial is one by itself and in no other.

    The split is then left out of the proof, unless those depend on the denial too.
    """
    if false.step != "combine" or false.fact != FALSE or false.premises.count(denial) != 1:
        return None
    premises, others, weight = iter(false.premises), list[Summand](), None
    for multiplier, length in false.detail:
        if (factors := list(islice(premises, length))) == [denial]:
            weight = Poly.of(multiplier).constant
        else:
            others.append((multiplier, factors))
    return summed(goal, [(m / weight, factors) for m, factors in others]) if weight else None


def _minus_one(false: Known) -> Known:
    return rounded(false, given(Fact("integer", false.poly)))
