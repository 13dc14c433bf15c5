"""Writing a lemma step by step. The kernel's own rules compute each fact as it is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, Rational
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Domain, Fact, domain_facts
from ...kernel.rules.steps import Derivation, Lemma
from ..smt.feasibility import nonnegative_solution
from ..tactic import Unknown
from .certificate import Json, Proof

# A fact, or a product of facts and multipliers. Only an equation may be multiplied by a term.
Product = Sequence[Any]


class Steps:
    def __init__(self, proof: Proof, hypotheses: Iterable[Fact]) -> None:
        self.proof, self.terms = proof, proof.terms
        self.hypotheses = list(hypotheses)
        self._derivation = Derivation(proof.table, proof.lemmas, self.hypotheses)
        self._index = {fact: i for i, fact in enumerate(self.hypotheses)}
        self._written: list[Json] = []

    def conclude(self, goals: Sequence[Fact], *premises: Product) -> int:
        """Finish the lemma, and return its number."""
        self.derive_all(goals, *premises)
        return self.proof.add_steps(Lemma(self.hypotheses, goals), self._written)

    def combine(self, relation: str, *products: Product) -> Fact:
        summands = []
        for multiplier, facts in map(self._factors, products):
            summands.append([self.proof.poly(multiplier), *map(self._reference, facts)])
        return self._step("combine", relation, summands)[0]

    def weaken(self, goal: Fact, *products: Product) -> Fact:
        """Derive a goal that is the sum of these products and a constant."""
        slack = goal.poly - Poly.sum(map(self._value, products))
        return self.combine(goal.relation, *products, *[[slack]] * bool(slack.coefficients))

    def derive(self, goal: Fact, *premises: Product) -> Fact:
        """Derive an inequality or equation from some linear combination of the premises."""
        if self._derivation.knows(goal):
            return goal
        weights = self._weights(goal, premises)
        if weights is not None:
            chosen = zip(weights, premises, strict=True)
            return self.weaken(goal, *([w, *self._listed(p)] for w, p in chosen if w))
        if goal.relation != "=":
            raise Unknown("a step does not follow from its premises")
        self.derive_all([Fact(">=", goal.poly), Fact(">=", -goal.poly)], *premises)
        return self._step("squeeze", self.proof.poly(goal.poly))[0]

    def derive_all(self, goals: Iterable[Fact], *premises: Product) -> list[Fact]:
        return [self.derive(goal, *premises) for goal in goals]

    def gate(self, gate: str, argument: Poly) -> list[Fact]:
        return self._step("gate", gate, self.proof.poly(argument))

    def unfold(self, name: int) -> Fact:
        return self._step("unfold", self.proof.poly(Poly.unknown(name)))[0]

    def law(self, name: str, *arguments: Poly) -> Fact:
        return self._step("law", [name, *self.proof.polys(arguments)])[0]

    def rise(self, lemma: int, poly: Poly, index: int, low: Poly, high: Poly) -> Fact:
        write = self.proof
        return self._step("rise", lemma, write.poly(poly), index, write.polys([low, high]))[0]

    def active(self, z: Poly, *premises: Product) -> Fact:
        """relu(z) = z."""
        self.derive(Fact(">=", z), *premises)
        return self.gate("relu", z)[2]

    def inactive(self, z: Poly, *premises: Product) -> Fact:
        """relu(z) = 0."""
        self.derive(Fact(">=", -z), *premises)
        return self.gate("relu", z)[-1]

    def square(self, poly: Poly) -> Fact:
        return self._step("square", self.proof.poly(poly))[0]

    def at_least(self, poly: Poly, whole: Sequence[Product], *premises: Product) -> Fact:
        """poly >= 0, as poly > -1 and it differs by a constant from the sum of `whole`."""
        self.weaken(Fact("integer", poly + 1), *whole)
        self.derive(Fact(">", poly + 1), *premises)
        return self._step("round", self.proof.poly(poly + 1))[0]

    def use(
        self, lemma: int, arguments: Sequence[Poly | Rational], *premises: Product
    ) -> list[Fact]:
        """The lemma's conclusions. Hypotheses not yet known are derived from the premises."""
        polys, hypotheses = list(map(Poly.of, arguments)), self.proof.lemmas[lemma].hypotheses
        needed = self.terms.substitute([fact.poly for fact in hypotheses], polys)
        for fact, poly in zip(hypotheses, needed, strict=True):
            self.derive(Fact(fact.relation, poly), *premises)
        return self._step("use", lemma, self.proof.polys(polys))

    def recall(self, domain: Domain, facts: Sequence[Fact], *premises: Product) -> list[Fact]:
        """Facts that earlier lemmas prove on a domain, which the premises put the variables in."""
        allowed = {*self.hypotheses, *self.derive_all(domain_facts(domain), *premises)}
        for number, (hypotheses, conclusions) in enumerate(self.proof.lemmas):
            wanted = any(f in conclusions and not self._derivation.knows(f) for f in facts)
            if wanted and allowed.issuperset(hypotheses):
                self.use(number, [])
        return self.derive_all(facts)

    def rewrite(self, template: Poly, left: Sequence[Poly], right: Sequence[Poly]) -> Fact:
        """template(left) = template(right), for arguments already known to be equal."""
        write = self.proof
        return self._step("rewrite", write.poly(template), write.polys(left), write.polys(right))[0]

    def split(
        self,
        poly: Poly,
        goals: Sequence[Fact],
        above: Callable[[Steps, Fact], Sequence[Product]],
        below: Callable[[Steps, Fact], Sequence[Product]],
    ) -> list[Fact]:
        """Each case gets its own steps and assumption, and returns premises for the goals."""
        cases = []
        for assumption, argue in ((Fact(">=", poly), above), (Fact(">", -poly), below)):
            case = Steps(self.proof, [*self._derivation.facts, assumption])
            case.derive_all(goals, assumption, *argue(case, assumption))
            cases.append(case._written)
        self._written.append(["split", self.proof.poly(poly), self.proof.facts(goals), *cases])
        # The cases were checked as they were written, so the kernel need not run them again.
        facts = [*self._derivation.facts, *goals]
        self._derivation = Derivation(self.proof.table, self.proof.lemmas, facts)
        return self._record(list(goals))

    def _step(self, *step: Json) -> list[Fact]:
        derived = self._derivation.step(list(step))
        self._written.append(list(step))
        return self._record(derived)

    def _record(self, derived: list[Fact]) -> list[Fact]:
        first = len(self._derivation.facts) - len(derived)
        self._index.update((fact, i) for i, fact in enumerate(derived, first))
        return derived

    def _reference(self, fact: Fact) -> int:
        if fact not in self._index:
            if not fact.is_trivial:
                raise Unknown("a premise has not been derived")
            self.combine(fact.relation, *[[fact.poly]] * (fact.relation != "="))
        return self._index[fact]

    @staticmethod
    def _listed(product: Product) -> Product:
        return [product] if isinstance(product, Fact) else product

    def _factors(self, product: Product) -> tuple[Poly, list[Fact]]:
        multiplier, facts = Poly.of(1), []
        for factor in self._listed(product):
            if isinstance(factor, Fact):
                facts.append(factor)
            else:
                multiplier *= factor
        return multiplier, facts

    def _value(self, product: Product) -> Poly:
        value, facts = self._factors(product)
        for fact in facts:
            value *= fact.poly
        return value

    def _weights(self, goal: Fact, premises: Sequence[Product]) -> list[mpq] | None:
        """Weights w with goal = sum(w * premise) + a constant of the right sign."""
        columns: list[tuple[int, int, Poly, bool]] = []  # premise, sign, value, strict
        for i, premise in enumerate(premises):
            kinds, value = {f.relation for f in self._factors(premise)[1]}, self._value(premise)
            if "=" in kinds:
                columns += [(i, 1, value, False), (i, -1, -value, False)]
            elif goal.relation != "=" and kinds <= {">=", ">"}:
                columns.append((i, 1, value, kinds <= {">"}))
        if goal.relation != "=":
            columns.append((-1, 0, Poly.of(1), True))
        # A strict goal may be scaled up, by the last column, until its strict part reaches 1.
        strict = goal.relation == ">"
        polys = [*(value for _, _, value, _ in columns), -goal.poly * int(strict), Poly.of(0)]
        monomials = dict.fromkeys(m for poly in (*polys, goal.poly) for m in poly.coefficients)
        rows = [
            list(row)
            for row in dict.fromkeys(
                tuple(poly.coefficients.get(m, ZERO) for poly in (*polys, goal.poly))
                for m in monomials
            )
        ]
        if strict:
            rows.append([*(mpq(int(column[3])) for column in columns), ZERO, -ONE, ONE])
        solution = nonnegative_solution(rows)
        if solution is None:
            return None
        weights = [ZERO] * (len(premises) + 1)
        for (i, sign, _, _), x in zip(columns, solution, strict=False):
            weights[i] += sign * x / (1 + solution[-2] * int(strict))
        return weights[:-1]
