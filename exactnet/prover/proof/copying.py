"""Copying the lemmas of an earlier certificate into a proof, which numbers things otherwise."""

from collections.abc import Sequence

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.document import parse_json, read_list, read_object
from ...kernel.facts import domain_facts
from ...kernel.rules.steps import Lemma
from ...kernel.rules.table import Table, read_domain
from ...kernel.rules.theory import Theory
from ...kernel.work import metered, spent
from ...statements.replay import KEYS, PROOF_KEYS
from .certificate import Json, Proof

# For each kind of step or move that has references, what its fields are. The others are kept.
_FIELDS = {
    **dict.fromkeys(("square", "squeeze", "round", "unfold", "cut"), ("term",)),
    **dict.fromkeys(("branch", "either"), ("term", "")),
    "combine": ("", "products"),
    "gate": ("", "term"),
    "law": ("labelled",),
    "recur": ("terms",),
    "rewrite": ("term", "terms", "terms"),
    "rise": ("lemma", "term", "", "terms"),
    "sign": ("reasons",),
    "split": ("term", "facts", "steps", "steps"),
    "use": ("lemma", "terms"),
}


def copy_lemmas(certificate: bytes, nodes: Sequence[Poly], proof: Proof) -> None:
    """`nodes` are those of the certificate's claim, in the proof's terms.

    Each lemma is replayed first, at the cost of the budget, as it will be once more with the
    whole proof. Raises Rejected if one does not hold in these terms.
    """
    table = Table(proof.terms, nodes)
    theory, copier = Theory(table), _Copier(table, proof)
    with metered(len(certificate)):
        fields = read_object(read_object(parse_json(certificate), KEYS)["proof"], PROOF_KEYS)
        for row in read_list(fields["terms"]):
            table.add(row)
        charged = 0
        for lemma in read_list(fields["lemmas"]):
            theory.add(lemma)
            copier.add(lemma)
            proof.budget.spend(spent() - charged)
            charged = spent()


class _Copier:
    def __init__(self, table: Table, proof: Proof) -> None:
        self._table, self._proof = table, proof
        self._numbers: list[int] = []  # in the proof, of the certificate's lemmas

    def add(self, lemma: Json) -> None:
        table, proof, facts = self._table, self._proof, self._table.facts
        if "tree" in lemma:
            hints = {key: lemma[key] for key in ("bits", "scales", "narrowings", "tree")}
            sequents = [Lemma(facts(s["assume"]), facts(s["show"])) for s in lemma["sequents"]]
            gates = [max(gate.unknowns()) for gate in table.polys(lemma["gates"])]
            first = proof.add_linear(facts(lemma["box"]), sequents, gates, hints)
            self._numbers += range(first, len(proof.lemmas))
            return
        assumed, shown = facts(lemma.get("assume", [])), facts(lemma["show"])
        if "cover" in lemma:
            domain = read_domain(lemma["domain"])
            if (number := proof.number_of([*domain_facts(domain), *assumed], shown)) is None:
                number = proof.add_cover(
                    domain, shown, self._field("steps", lemma["cover"]), assumed
                )
        elif (number := proof.number_of(assumed, shown)) is None:
            measure = table.poly(lemma["measure"]) if "measure" in lemma else None
            steps = self._field("steps", lemma["steps"])
            number = proof.add_steps(Lemma(assumed, shown), steps, measure)
        self._numbers.append(number)

    def _field(self, kind: str, value: Json) -> Json:
        match kind:
            case "term":
                write = self._proof.named if isinstance(value, int) else self._proof.poly
                return write(self._table.poly(value))
            case "terms":
                return [self._field("term", term) for term in value]
            case "labelled":
                return [value[0], *self._field("terms", value[1:])]
            case "facts" | "reasons":
                return [self._field("labelled", item) for item in value]
            case "products":
                return [[self._field("term", multiplier), *facts] for multiplier, *facts in value]
            case "lemma":
                return self._numbers[value]
            case "steps":
                return [
                    [name, *(map(self._field, _FIELDS[name], rest) if name in _FIELDS else rest)]
                    for name, *rest in value
                ]
        return value
