"""The certificate's lemmas, each translated when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, domain_facts
from ...kernel.rules import steps
from ...kernel.rules.table import Table, read_domain
from ...kernel.terms import variable
from ..errors import NotCovered
from . import laws, smooth
from .atoms import Atoms
from .covers import prove_cover
from .derivation import Derivation, Lemma, lemma_of
from .rewriting import Rewriter, multiplied_out, use

# Makes the kernel's facts about a call or an entry known.
Unfolder = Callable[[Derivation, int], None]


class Lemmas:
    def __init__(
        self, atoms: Atoms, table: Table, items: Sequence[Mapping[str, Any]], unfold: Unfolder
    ) -> None:
        if any("tree" in item for item in items):
            raise NotCovered("linear bounds for trained networks")
        self._atoms, self._table, self._items, self._unfold_opaque = atoms, table, items, unfold
        self.stated = [self._stated(item) for item in items]
        self._lemmas: dict[int, Lemma] = {}
        self._congruences: dict[tuple[Poly, int], tuple[Lemma, int]] = {}

    def __getitem__(self, number: int) -> Lemma:
        if number not in self._lemmas:
            item, table, stated = self._items[number], self._table, self.stated[number]
            measure = table.poly(item["measure"]) if "measure" in item else None
            lemma = lemma_of(self._atoms, *stated, measure)
            try:
                if not smooth.prove_by_ranges(lemma.proof, *stated):
                    self._translate(lemma.proof, item, stated, measure)
            except NotCovered:  # its conclusions may have a margin that its steps lack
                lemma = lemma_of(self._atoms, *stated)
                if "cover" in item or not smooth.prove_on_box(lemma.proof, *stated):
                    raise
            lemma.proof.show(stated.conclusions)
            self._lemmas[number] = lemma
        return self._lemmas[number]

    def _translate(
        self, proof: Derivation, item: Mapping[str, Any], stated: steps.Lemma, measure: Poly | None
    ) -> None:
        table = self._table
        if "cover" in item:
            domain, assumed = read_domain(item["domain"]), table.facts(item.get("assume", []))
            prove_cover(proof, table, domain, stated.conclusions, assumed, item["cover"])
        else:
            kernel = steps.Derivation(table, self.stated, stated.hypotheses)
            kernel.induction = steps.Induction(stated, measure) if measure else None
            self._follow(proof, kernel, item["steps"])

    def _stated(self, item: Mapping[str, Any]) -> steps.Lemma:
        ranges = domain_facts(read_domain(item.get("domain", [])))
        hypotheses = [*ranges, *self._table.facts(item.get("assume", []))]
        return steps.Lemma(hypotheses, self._table.facts(item["show"]))

    def _follow(self, proof: Derivation, kernel: steps.Derivation, items: Sequence[Any]) -> None:
        """The kernel takes each step beside us, and all that it derives must become known here."""
        for item in items:
            rule, *fields = item
            if rule == "split":
                goals, induction = self._split(proof, kernel, *fields), kernel.induction
                kernel = steps.Derivation(self._table, self.stated, [*kernel.facts, *goals])
                kernel.induction = induction
                continue
            derived = kernel.step(item)
            if not all(map(proof.knows, derived)):
                self._step(proof, kernel, rule, fields, derived)
            if not all(map(proof.knows, derived)):
                raise NotCovered(f"this use of the step {rule}")

    def _split(
        self,
        proof: Derivation,
        kernel: steps.Derivation,
        term: object,
        show: object,
        *cases: Sequence[Any],
    ) -> list[Fact]:
        z, goals, inner = self._table.poly(term), self._table.facts(show), proof.inside()
        sides = Fact(">=", z), Fact(">", -z)
        for case, side, items in zip(laws.split(inner, z), sides, cases, strict=True):
            self._follow(case, kernel.assuming(side), items)
        proof.have(goals, inner)
        return goals

    def _step(
        self,
        proof: Derivation,
        kernel: steps.Derivation,
        rule: str,
        fields: list[Any],
        derived: list[Fact],
    ) -> None:
        poly, polys = self._table.poly, self._table.polys
        match rule, fields:
            case "combine", [relation, summands]:
                proof.combine(
                    relation, [(poly(m), list(map(kernel.fact, rest))) for m, *rest in summands]
                )
            case "square", [term]:
                proof.square(poly(term))
            case "squeeze" | "round", [term]:
                proof.given(laws.SQUEEZE if rule == "squeeze" else laws.ROUND, poly(term))
            case "gate", [gate, term]:
                _gate(proof, gate, poly(term))
            case "unfold", [term]:
                self._unfold(proof, *poly(term).unknowns())
            case "law", [[name, *terms]] if name in laws.FUNCTIONAL:
                _expanded(
                    proof, laws.facts(proof, laws.FUNCTIONAL[name], *polys(terms))[0], derived[0]
                )
            case "use", [number, terms]:
                use(proof, self[number], polys(terms))
            case "recur", [terms] if proof.lemma:
                use(proof, proof.lemma, polys(terms), is_own=True)
            case "rewrite", [template, left, right]:
                self._rewrite(proof, poly(template), polys(left), polys(right))
            case "law", [[name, *_]]:
                raise NotCovered(f"the law {name}")
            case "rise", _:
                raise NotCovered("a step from the sign of a derivative")

    def _unfold(self, proof: Derivation, name: int) -> None:
        gate, arguments, parameter = proof.terms.atoms[name]
        if gate in ("product", "polynomial"):
            proof.unfold(name)
        elif gate == "root":
            (fact,) = laws.facts(proof, laws.root_raised(degree := int(parameter[0])), arguments[0])
            _expanded(
                proof,
                fact,
                Fact("=", Poly.unknown(name) ** degree - proof.terms.relu(arguments[0])),
            )
        else:
            self._unfold_opaque(proof, name)

    def _rewrite(
        self, proof: Derivation, template: Poly, olds: list[Poly], news: list[Poly]
    ) -> None:
        """By a lemma that the template takes equal values at two equal lists of variables."""
        key = template, len(olds)
        if key not in self._congruences:
            first = max([len(olds) - 1, *proof.terms.reachable([template])[0]]) + 1
            values = {-1 - i: variable(first + i) for i in range(len(olds))}
            equal = [Fact("=", Poly.unknown(name) - value) for name, value in values.items()]
            (moved,) = proof.terms.substitute([template], list(values.values()))
            lemma = lemma_of(self._atoms, equal, [Fact("=", template - moved)])
            Rewriter(lemma.proof, values).term(template)
            lemma.proof.show(lemma.conclusions)
            self._congruences[key] = lemma, first
        lemma, first = self._congruences[key]
        use(proof, lemma, [*olds, *map(variable, range(len(olds), first)), *news])


def _gate(proof: Derivation, gate: str, z: Poly) -> None:
    if gate == "inverse":
        laws.reciprocal(proof, z, 1)
        return
    proof.given(laws.FLOOR_BOUNDS if gate == "floor" else laws.RELU_BOUNDS, z)
    for law, side in ((laws.RELU_ACTIVE, z), (laws.RELU_IDLE, -z)) if gate == "relu" else ():
        if proof.knows(Fact(">=", side)):
            proof.given(law, z)


def _expanded(proof: Derivation, fact: Fact, wanted: Fact) -> None:
    """From a law's equation to the kernel's, which has its products multiplied out."""
    fact = Rewriter(proof).fact(fact)
    multiplied_out(proof, fact, list(fact.poly.unknowns() - wanted.poly.unknowns()))
