"""Writing a lemma step by step, in terms of facts: a front on the graph of derivations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

from ...kernel.arithmetic.numbers import Rational
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Domain, Fact, domain_facts
from ...kernel.rules.laws import LAWS
from ...kernel.terms import variables
from ..smt.farkas import implied
from ..tactic import Unknown
from . import derivation as graph
from . import gate_lemmas
from .certificate import Proof
from .derivation import Known, Theorem
from .writer import Transcript

# A fact, or a product of facts and multipliers. Only an equation may be multiplied by a term.
Product = Sequence[Any]


class Steps:
    """A missing premise is reported at once. The kernel checks the rest when the lemma is added."""

    def __init__(self, proof: Proof, hypotheses: Iterable[Fact]) -> None:
        self.proof, self.terms, self.hypotheses = proof, proof.terms, list(hypotheses)
        self._known = {fact: graph.given(fact) for fact in self.hypotheses}

    def conclude(self, goals: Sequence[Fact], *premises: Product) -> int:
        """Finish the lemma, and return its number."""
        shown = list(map(self.known, self.derive_all(goals, *premises)))
        return Transcript(self.proof).add_checked(Theorem(self.hypotheses, goals, lambda: shown))

    def known(self, fact: Fact) -> Known:
        """Its derivation, for the graph."""
        if (known := self._find(fact)) is None:
            raise Unknown("a premise has not been derived")
        return known

    def note(self, *derived: Known) -> list[Fact]:
        """Take in facts from the graph."""
        for known in derived:
            self._known.setdefault(known.fact, known)
        return [known.fact for known in derived]

    def combine(self, relation: str, *products: Product) -> Fact:
        return self.note(self._sum(relation, products))[0]

    def weaken(self, goal: Fact, *products: Product) -> Fact:
        """Derive a goal that is the sum of these products and a constant."""
        slack = goal.poly - self._sum(goal.relation, products).poly
        return self.combine(goal.relation, *products, *([[slack]] if slack.coefficients else []))

    def derive(self, goal: Fact, *premises: Product) -> Fact:
        """Derive an inequality or equation from some linear combination of the premises."""
        if self._find(goal) is None:
            usable = [self._sum(r, [p]) for p in premises if (r := _relation(_factors(p)[1]))]
            if (known := implied(self.proof.budget, goal, usable)) is None:
                raise Unknown("no combination of the known facts gives it")
            self.note(known)
        return goal

    def derive_all(self, goals: Iterable[Fact], *premises: Product) -> list[Fact]:
        return [self.derive(goal, *premises) for goal in goals]

    def gate(self, gate: str, z: Poly) -> list[Fact]:
        """What defines a floor, an inverse or a ReLU, given what is known of its argument."""
        if gate == "floor":
            return self.note(*gate_lemmas.floor_facts(z, self.terms.floor(z)))
        if gate == "inverse":
            positive = self.known(Fact(">", z))
            return self.note(*gate_lemmas.inverse_facts(self.terms, positive))
        value = self.terms.relu(z)
        facts = self.note(*gate_lemmas.relu_facts(z, value))
        for side, decided in ((z, gate_lemmas.active), (-z, gate_lemmas.inactive)):
            if sign := self._find(Fact(">=", side)):
                facts += self.note(decided(z, value, sign))
        return facts

    def unfold(self, name: int) -> Fact:
        return self.note(graph.unfolded(self.terms, Poly.unknown(name)))[0]

    def law(self, name: str, *arguments: Poly) -> Fact:
        premises = map(self.known, LAWS[name].premises(*arguments))
        return self.note(graph.law(self.terms, name, arguments, *premises))[0]

    def rise(self, lemma: int, poly: Poly, index: int, low: Poly, high: Poly) -> Fact:
        slope, needed = self.proof.theorem(lemma), [Fact(">=", high - low)]
        for end in (low, high):
            needed += graph.instance(self.terms, slope.hypotheses, [*variables(index), end])
        premises = map(self.known, needed)
        return self.note(graph.risen(self.terms, slope, poly, index, [low, high], *premises))[0]

    def active(self, z: Poly, *premises: Product) -> Fact:
        """relu(z) = z."""
        self.derive(Fact(">=", z), *premises)
        return self.gate("relu", z)[2]

    def inactive(self, z: Poly, *premises: Product) -> Fact:
        """relu(z) = 0."""
        self.derive(Fact(">=", -z), *premises)
        return self.gate("relu", z)[-1]

    def square(self, poly: Poly) -> Fact:
        return self.note(graph.square(poly))[0]

    def at_least(self, poly: Poly, whole: Sequence[Product], *premises: Product) -> Fact:
        """poly >= 0, as poly > -1 and it differs by a constant from the sum of `whole`."""
        is_whole = self.weaken(Fact("integer", poly + 1), *whole)
        positive = self.derive(Fact(">", poly + 1), *premises)
        return self.note(graph.rounded(self.known(positive), self.known(is_whole)))[0]

    def use(
        self, lemma: int, arguments: Sequence[Poly | Rational], *premises: Product
    ) -> list[Fact]:
        """The lemma's conclusions. Hypotheses not yet known are derived from the premises."""
        polys, theorem = list(map(Poly.of, arguments)), self.proof.theorem(lemma)
        needed = self.derive_all(graph.instance(self.terms, theorem.hypotheses, polys), *premises)
        return self.note(*graph.applied(self.terms, theorem, polys, [*map(self.known, needed)]))

    def recall(self, domain: Domain, facts: Sequence[Fact], *premises: Product) -> list[Fact]:
        """Facts that earlier lemmas prove on a domain, which the premises put the variables in."""
        allowed = {*self.hypotheses, *self.derive_all(domain_facts(domain), *premises)}
        for number, (hypotheses, conclusions) in enumerate(self.proof.lemmas):
            wanted = any(fact in conclusions and self._find(fact) is None for fact in facts)
            if wanted and allowed.issuperset(hypotheses):
                self.use(number, [])
        return self.derive_all(facts)

    def rewrite(self, template: Poly, left: Sequence[Poly], right: Sequence[Poly]) -> Fact:
        """template(left) = template(right), for arguments already known to be equal."""
        sames = [self.known(Fact("=", old - new)) for old, new in zip(left, right, strict=True)]
        before, after = (self.terms.substitute([template], side)[0] for side in (left, right))
        return self.note(graph.rewritten(before - after, template, left, sames))[0]

    def split(
        self,
        poly: Poly,
        goals: Sequence[Fact],
        above: Callable[[Steps, Fact], Sequence[Product]],
        below: Callable[[Steps, Fact], Sequence[Product]],
    ) -> list[Fact]:
        """Each case gets its own steps and assumption, and returns premises for the goals."""
        signs, shown = graph.cases(poly), []
        for sign, argue in zip(signs, (above, below), strict=True):
            case = Steps(self.proof, ())
            case.hypotheses = case.note(*self._known.values(), sign)
            facts = case.derive_all(goals, sign.fact, *argue(case, sign.fact))
            shown.append(list(map(case.known, facts)))
        return self.note(*graph.joined_all(signs, shown[0], shown[1], goals))

    def _find(self, fact: Fact) -> Known | None:
        if fact.is_trivial:
            return graph.given(fact)
        signs = [Fact(">", fact.poly), Fact(">", -fact.poly)] if fact.relation == "!=" else []
        return next(filter(None, map(self._known.get, [fact, *signs])), None)

    def _sum(self, relation: str, products: Iterable[Product]) -> Known:
        summands = list(map(_factors, products))
        poly = Poly.sum(prod((f.poly for f in facts), start=m) for m, facts in summands)
        premises = [self.known(fact) for _, facts in summands for fact in facts]
        if len(premises) == len(summands) == 1 and premises[0].fact == Fact(relation, poly):
            return premises[0]
        sizes = [(multiplier, len(facts)) for multiplier, facts in summands]
        return Known(Fact(relation, poly), "combine", sizes, premises)


def _factors(product: Product) -> tuple[Poly, list[Fact]]:
    factors = [product] if isinstance(product, Fact) else product
    multiplier = prod((f for f in factors if not isinstance(f, Fact)), start=Poly.of(1))
    return multiplier, [factor for factor in factors if isinstance(factor, Fact)]


def _relation(factors: Sequence[Fact]) -> str | None:
    """That of their product, if it is an equation or an inequality."""
    kinds = {factor.relation for factor in factors}
    if "=" in kinds:
        return "="
    return ">" if kinds <= {">"} else ">=" if kinds <= {">=", ">"} else None
