"""The lemmas of one certificate. A lemma gets in only through `add`, which replays its proof."""

from collections.abc import Iterable, Sequence

from ..document import read_object
from ..errors import require
from ..facts import FALSE, Fact, domain_facts
from ..gates import OPAQUE
from .cover import check_cover
from .steps import Derivation, Induction, Lemma
from .table import Table, read_domain


class Theory:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._lemmas: list[Lemma] = []
        # What was last seen to follow, as thousands of goals in a row may share their hypotheses.
        self._latest: dict[tuple[frozenset[Fact], int], Derivation] = {}

    def add(self, lemma: object) -> None:
        if isinstance(lemma, dict) and "tree" in lemma:
            from .linear.tree import check_linear  # numpy takes long to import

            self._lemmas += check_linear(self.table, lemma)
            return
        if isinstance(lemma, dict) and "cover" in lemma:
            fields = read_object(lemma, ("domain", "show", "cover"), optional=("assume",))
            domain, goals = read_domain(fields["domain"]), self.table.facts(fields["show"])
            assumed = self.table.facts(fields.get("assume", []))
            gates = self.table.terms.gates(fact.poly for fact in (*goals, *assumed))
            require(
                gates.isdisjoint(OPAQUE), "a cover cannot compute with a recursion or a sequence"
            )
            check_cover(self.table, domain, goals, fields["cover"], assumed)
            hypotheses = [*domain_facts(domain), *assumed]
        else:
            fields = read_object(lemma, ("assume", "show", "steps"), optional=("measure",))
            hypotheses, goals = self.table.facts(fields["assume"]), self.table.facts(fields["show"])
            proof = Derivation(self.table, self._lemmas, hypotheses)
            if "measure" in fields:
                measure = self.table.poly(fields["measure"])
                proof.induction = Induction(Lemma(hypotheses, goals), measure)
            proof.run(fields["steps"], goals)
        self._lemmas.append(Lemma(hypotheses, goals))

    def require(self, hypotheses: Sequence[Fact], goals: Iterable[Fact], what: str) -> None:
        """Lemmas that assume no more than `hypotheses` must conclude each goal, or else 0 > 0."""
        allowed, known = frozenset(hypotheses), list(hypotheses)
        if (key := (allowed, len(self._lemmas))) not in self._latest:
            for lemma in self._lemmas:
                if allowed.issuperset(lemma.hypotheses):
                    known += lemma.conclusions
            self._latest = {key: Derivation(self.table, (), known)}
        facts = self._latest[key]
        require(facts.knows(FALSE) or all(map(facts.knows, goals)), f"no lemma proves {what}")
