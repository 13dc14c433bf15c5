"""Proofs as checker/Steps.v and Proofs.v have them. A step that nothing uses is left out later."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import Rational
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ..errors import Unproved
from ..statement.networks import Network
from ..statement.syntax import Law, compare, real
from .atoms import TRUTH, Atoms, Junction, Logic, Lowering, conjuncts, negation, opposite

Summand = tuple[Poly | Rational, Sequence[Fact]]  # a multiplier, times the product of these facts
_NONZERO = {
    sign: Law(compare(real(0), "<>", 0), "lra", (compare(real(0), order, 0),))
    for sign, order in ((1, ">"), (-1, "<"))
}


@dataclass(eq=False)
class Item:
    """One numbered entry of what is known."""

    logic: Logic


class Relation(NamedTuple):
    sign: str


class Unknown(NamedTuple):
    name: int


class Step(NamedTuple):
    """A constructor and its fields. `Have` holds a derivation."""

    rule: str
    fields: Sequence[object]
    results: Sequence[Item] = ()
    looked_up: Sequence[int] = ()


class Run(NamedTuple):
    """What a network's symbol stands for: "Outputs" or "Domain"."""

    kind: str
    network: Network


@dataclass(eq=False)
class Lemma:
    hypotheses: Sequence[Fact]
    conclusions: Sequence[Fact]
    variables: Sequence[int]  # as unknowns
    reads: Sequence[int]
    measure: Poly
    proof: Derivation = field(repr=False)


def lemma_of(
    atoms: Atoms,
    hypotheses: Sequence[Fact],
    conclusions: Sequence[Fact],
    measure: Poly | None = None,
) -> Lemma:
    """Its proof is yet to be made."""
    measure = measure or Poly.of(0)
    indices, reads = atoms.terms.reachable(
        [measure, *(f.poly for f in (*hypotheses, *conclusions))]
    )
    proof = Derivation(atoms, hypotheses)
    proof.lemma = Lemma(hypotheses, conclusions, [-1 - i for i in indices], reads, measure, proof)
    return proof.lemma


def naturals(polys: Iterable[Poly]) -> list[Fact]:
    return [Fact(relation, poly) for poly in polys for relation in ("integer", ">=")]


class Derivation:
    def __init__(
        self, atoms: Atoms, assumed: Sequence[Logic], outer: Derivation | None = None
    ) -> None:
        self.atoms, self.terms = atoms, atoms.terms
        self.lemma: Lemma | None = outer.lemma if outer else None
        self.known: dict[Logic, Item] = dict(outer.known) if outer else {}
        self.assumed = self._learn(assumed)
        self.steps: list[Step] = []
        self.ending: Step | None = None

    def knows(self, fact: Logic) -> bool:
        return fact in self.known or _is_trivial(fact) or bool(self._sign(fact))

    def item(self, fact: Logic) -> Item:
        if fact not in self.known:
            if isinstance(fact, Fact) and _is_trivial(fact):
                self.add("Trivial", [Relation(fact.relation), fact.poly.constant], [fact])
            elif isinstance(fact, Fact) and (sign := self._sign(fact)):
                self.given(_NONZERO[sign], fact.poly)
            else:
                raise Unproved("a step for which a fact is missing")
        return self.known[fact]

    def items(self, facts: Iterable[Fact]) -> list[Item]:
        return list(map(self.item, facts))

    def add(
        self,
        rule: str,
        fields: Sequence[object],
        results: Sequence[Logic],
        read: Sequence[int] = (),
    ) -> None:
        """`read` are atoms that it looks up, besides those looked up since the last step."""
        self.steps.append(Step(rule, fields, self._learn(results), [*read, *self.atoms.take()]))

    def combine(self, relation: str, summands: Iterable[Summand]) -> Fact:
        kept = [(Poly.of(m), facts) for m, facts in summands if Poly.of(m).coefficients]
        parts = [
            (m.constant, facts[0].poly)
            if m.is_constant and len(facts) == 1
            else (mpq(1), prod((fact.poly for fact in facts), start=m))
            for m, facts in kept
        ]
        fact = Fact(relation, Poly.combination(parts))
        if fact not in self.known:
            fields = [Step("Summand", [m, self.items(facts)]) for m, facts in kept]
            self.add("Combine", [Relation(relation), fields], [fact])
        return fact

    def equal(self, fact: Fact, poly: Poly) -> Fact:
        """The same fact about a term whose difference from its own is known to be 0."""
        if poly == fact.poly:
            return fact
        gap = Fact("=", poly - fact.poly)
        last = (1, [gap]) if self.knows(gap) else (-1, [Fact("=", -gap.poly)])
        return self.combine(fact.relation, [(1, [fact]), last])

    def square(self, poly: Poly) -> Fact:
        self.add("Square", [poly], [fact := Fact(">=", poly * poly)])
        return fact

    def unfold(self, name: int) -> Poly:
        """What a product or a polynomial gate equals. That becomes known."""
        gate, (z, *others), parameter = self.terms.atoms[name]
        if gate == "product":
            value = z * others[0]
        else:
            value = Poly.sum(z**k * c for k, c in enumerate(parameter) if c)
        if (fact := Fact("=", Poly.unknown(name) - value)) not in self.known:
            self.add("Unfold", [Unknown(name)], [fact])
        return value

    def congruent(self, name: int, arguments: Sequence[Poly]) -> Poly:
        """The atom's gate at these arguments, each known to equal its own."""
        olds = self.atoms.arguments(name)
        if tuple(arguments) == olds:
            return Poly.unknown(name)
        equations = self.items(
            Fact("=", old - new) for old, new in zip(olds, arguments, strict=True)
        )
        value = self.atoms.apply(self.atoms.symbol(name), *arguments)
        self.add("Congruent", [Unknown(name), equations], [Fact("=", Poly.unknown(name) - value)])
        return value

    def given(self, law: Law, *reals: Poly, counts: Sequence[Poly] = ()) -> list[Logic]:
        """A law's conclusion at these values, in parts. Its premises must be known."""
        lowering = Lowering(self.atoms, counts, reals)
        premises = [lowering.formula(premise) for premise in law.premises]
        results = conjuncts(lowering.formula(law.conclusion))
        looked_up = self.atoms.take()
        fields = [law, counts, reals, self.items(naturals(counts)), list(map(self.item, premises))]
        self.add("Given", fields, results, looked_up)
        self.count(lowering, counts)
        return results

    def count(self, lowering: Lowering, counts: Sequence[Poly]) -> None:
        """That each nat which the lowering met is 0, 1, 2, ..."""
        for tree, poly in list(lowering.counted.items()):
            if not all(map(self.knows, facts := naturals([poly]))):
                references = self.items(naturals(counts))
                lowering.term(tree)
                self.add("Count", [tree, counts, references], facts)

    def run(self, network: Network, inputs: Sequence[Poly]) -> list[Poly]:
        """Its outputs, which become known to equal its symbol."""
        outputs, _ = self.atoms.run(network.graph, inputs)
        symbols = (
            self.atoms.apply(network.output, Poly.of(i + 1), *inputs) for i in range(len(outputs))
        )
        facts = [
            Fact("=", symbol - output) for symbol, output in zip(symbols, outputs, strict=True)
        ]
        self.add("Given", [Run("Outputs", network), [], inputs, [], []], [*facts, TRUTH])
        return outputs

    def domain(self, network: Network, inputs: Sequence[Poly]) -> list[Logic]:
        _, needs = self.atoms.run(network.graph, inputs)
        test = Fact(">", self.atoms.apply(network.domain, *inputs))
        both: list[Logic] = [
            Junction(False, opposite(test), needs),
            Junction(False, test, negation(needs)),
        ]
        self.add("Given", [Run("Domain", network), [], inputs, [], []], both)
        return both

    def inside(self) -> Derivation:
        """For facts to be shown apart, and then taken by `have`."""
        return Derivation(self.atoms, (), self)

    def have(self, facts: Sequence[Fact], reason: Derivation) -> None:
        reason.show(facts)
        self.steps.append(Step("Have", [facts, reason], self._learn(facts)))

    def cases(self, either: Junction) -> tuple[Derivation, Derivation]:
        """This ends the derivation. Each case must then show the goals."""
        first, second = (Derivation(self.atoms, conjuncts(part), self) for part in either[1:])
        self.ending = Step("Cases", [self.item(either), first, second])
        return first, second

    def clash(self, fact: Fact) -> None:
        self.ending = Step("Clash", self.items([fact, opposite(fact)]))

    def show(self, goals: Sequence[Fact]) -> None:
        """End every case that is still open."""
        if self.ending is None and FALSE in self.known:
            self.clash(FALSE)
        elif self.ending is None:
            self.ending = Step("Show", [self.items(goals)])
        elif self.ending.rule == "Cases":
            for case in self.ending.fields[1:]:
                if isinstance(case, Derivation):
                    case.show(goals)

    def _learn(self, results: Sequence[Logic]) -> list[Item]:
        items = list(map(Item, results))
        for item in items:
            self.known.setdefault(item.logic, item)
        return items

    def _sign(self, fact: Logic) -> int:
        """As in the kernel, a term that is known to have a sign is known not to be 0."""
        if not (isinstance(fact, Fact) and fact.relation == "!="):
            return 0
        return next((sign for sign in _NONZERO if Fact(">", fact.poly * sign) in self.known), 0)


def _is_trivial(fact: Logic) -> bool:
    return isinstance(fact, Fact) and fact.relation != "fractional" and fact.is_trivial
