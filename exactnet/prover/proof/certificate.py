"""A proof as it is being written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gmpy2 import mpq

from ...claims.evidence import Evidence
from ...claims.recursions import Meaning
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import require
from ...kernel.facts import FALSE, Domain, Fact, Range, domain_facts
from ...kernel.gates import OPAQUE
from ...kernel.rules.steps import Lemma
from ...kernel.rules.table import Table
from ...kernel.terms import Terms
from ..tactic import Budget, Unknown
from .derivation import Known, Theorem, absurd, given

Json = Any


def write_point(point: Iterable[mpq]) -> list[str]:
    return [write_number(x) for x in point]


def _forget_rows(row_of: dict[Any, int], first: int) -> None:
    while row_of and next(reversed(row_of.values())) >= first:
        row_of.popitem()


def _write_range(values: Range) -> Json:
    brackets = ("(" if values.low_open else "[") + (")" if values.high_open else "]")
    row = ["integer" if values.integer else "real", *write_point(values[:2])]
    return row if brackets == "[]" else [*row, brackets]


class Proof:
    def __init__(self, terms: Terms) -> None:
        self.terms, self.table = terms, Table(terms, ())
        self.lemmas: list[Lemma] = []
        # Proved claims that the user named as lemmas, each with the nodes of its networks.
        self.offered: list[tuple[Lemma, Sequence[Poly]]] = []
        # Those that the claim in hand names itself, each with any arguments that are given for it.
        self.using: list[tuple[Goal, Sequence[Sequence[Poly]]]] = []
        self.left_out: list[str] = []  # the names of its lemmas that were not proved
        self.meanings: dict[int, Meaning] = {}  # of the recursions, for messages
        # Points at which a goal seems to fail, though the kernel cannot evaluate its recursions.
        self.suspects: list[tuple[Goal, Sequence[mpq]]] = []
        self.data: dict[str, Json] = {}
        self.precision = 256
        self.budget = Budget.for_claim(len(terms.atoms))  # for all that goes into it
        self.single_precision = False  # whether a witness should be a float32 point
        self.expected: mpq | None = None  # a sup error that is taken on trust, until the replay
        self.notes: dict[object, int] = {}  # what the tactics have worked out about the terms
        self.failed: set[object] = set()  # searches that a tactic need not repeat
        self._written: list[Json] = []
        self._sources: dict[Fact, list[int]] = {}  # the lemmas that conclude each fact
        self._rows: list[Json] = []
        self._row_of: dict[int, int] = {}
        self._nodes: Sequence[Poly] = ()
        self._node_of: dict[int, int] = {}
        self._named: dict[Poly, int] = {}
        self._defined: dict[int, int] = {}  # the row of each recursion
        self._sequences = len(terms.sequences)  # those of the claim, and not of its lemmas

    def name_nodes(self, nodes: Sequence[Poly]) -> None:
        """From now on, an atom that a node holds, or holds shifted and scaled, is named by it."""
        self._nodes = nodes
        for index, value in enumerate(nodes):
            names = value.unknowns() if len(value.coefficients) <= 2 else set()
            if len(names) == 1 == value.degree:
                (name,) = names
                earlier = self._node_of.get(name)
                if earlier is None or value == Poly.unknown(name) != nodes[earlier]:
                    self._node_of[name] = index

    def poly(self, poly: Poly) -> Json:
        stack = sorted(poly.unknowns(), reverse=True) if poly.reads_atom else []
        while stack:
            name = stack.pop()
            if name < 0 or name in self._row_of:
                continue
            reads = () if name in self._node_of else self.terms.reads[name]
            if missing := [read for read in reads if read >= 0 and read not in self._row_of]:
                stack += [name, *missing]
            else:
                self._add_row(name)
        return self._summands(poly)

    def named(self, poly: Poly) -> int:
        """The number of a row that holds the term, so that it is written and read only once."""
        row = self._named.get(poly)
        if row is None:
            summands = self.poly(poly)
            if (name := poly.as_unknown()) is not None and name >= 0:
                return self._row_of[name]
            self._rows.append(["term", summands])
            row = self._named[poly] = len(self.table.rows)
            self.table.rows.append(poly)
        return row

    def polys(self, polys: Iterable[Poly]) -> Json:
        return [self.poly(poly) for poly in polys]

    def facts(self, facts: Iterable[Fact]) -> Json:
        return [[fact.relation, self.poly(fact.poly)] for fact in facts]

    def add_cover(
        self, domain: Domain, goals: Sequence[Fact], moves: Json, assumed: Sequence[Fact] = ()
    ) -> int:
        lemma = {
            "domain": list(map(_write_range, domain)),
            "show": self.facts(goals),
            "cover": moves,
        }
        self._written.append({**lemma, "assume": self.facts(assumed)} if assumed else lemma)
        return self._add(Lemma([*domain_facts(domain), *assumed], goals))

    def add_steps(self, lemma: Lemma, steps: Json, measure: Poly | None = None) -> int:
        assume, show = map(self._cited, lemma)
        self._written.append({"assume": assume, "show": show, "steps": steps})
        if measure is not None:
            self._written[-1]["measure"] = self.named(measure)
        return self._add(lemma)

    def add_linear(
        self, box: Sequence[Fact], sequents: Sequence[Lemma], gates: Sequence[int], hints: Json
    ) -> int:
        """Each sequent becomes a lemma that also assumes the box. Returns the first's number."""
        self.poly(Poly.sum(map(Poly.unknown, gates)))
        pairs = [{"assume": self._cited(a), "show": self._cited(b)} for a, b in sequents]
        rows = [self._row_of[name] for name in gates]
        self._written.append({"box": self.facts(box), "sequents": pairs, "gates": rows, **hints})
        for assume, show in sequents:
            self._add(Lemma([*box, *assume], show))
        return len(self.lemmas) - len(sequents)

    def unproved(self, hypotheses: Iterable[Fact], facts: Iterable[Fact]) -> list[Fact]:
        """The facts that no lemma yet concludes from these hypotheses."""
        source = self._source_under(hypotheses)
        return [fact for fact in dict.fromkeys(facts) if source(fact) is None]

    def theorem(self, number: int) -> Theorem:
        return Theorem(*self.lemmas[number], lambda: number)

    def recall(self, hypotheses: Sequence[Fact], facts: Sequence[Fact]) -> Theorem:
        """One theorem for facts that the lemmas so far conclude from these hypotheses."""

        def derive() -> list[Known]:
            source, shown = self._source_under(hypotheses), []
            for fact in facts:
                if (known := source(fact)) is None:
                    raise Unknown("a lemma that it needs was taken back")
                shown.append(absurd(known, fact) if known.fact == FALSE else known)
            return shown

        return Theorem(hypotheses, facts, derive)

    def number_of(self, hypotheses: Sequence[Fact], facts: Sequence[Fact]) -> int | None:
        """That of a lemma which says exactly this."""
        numbers, wanted = self._sources.get(facts[0], ()) if facts else (), set(hypotheses)
        same = (n for n in numbers if self.lemmas[n].conclusions == list(facts))
        return next((n for n in same if set(self.lemmas[n].hypotheses) == wanted), None)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Take back whatever was written inside, if it ends in an error."""
        rows, lemmas, data = len(self._rows), len(self.lemmas), self.data.copy()
        written = len(self._written)
        try:
            yield
        except Exception:
            del self._rows[rows:], self.table.rows[rows:]
            for lemma in self.lemmas[lemmas:]:
                for fact in lemma.conclusions:
                    self._sources[fact].pop()
            del self.lemmas[lemmas:], self._written[written:]
            _forget_rows(self._row_of, rows)
            _forget_rows(self._named, rows)
            _forget_rows(self._defined, rows)
            self.data = data
            raise

    def write(self, graphs: Json) -> Json:
        return {
            "precision": self.precision,
            "graphs": graphs,
            "terms": self._rows,
            "lemmas": self._written,
            "data": self.data,
        }

    def replayed(self) -> Evidence:
        """The data so far, as a statement would see it."""
        return Evidence(self.terms, self._nodes, self.write([]))

    def _add(self, lemma: Lemma) -> int:
        for fact in lemma.conclusions:
            self._sources.setdefault(fact, []).append(len(self.lemmas))
        self.lemmas.append(Lemma(lemma.hypotheses, list(lemma.conclusions)))
        return len(self.lemmas) - 1

    def _source_under(self, hypotheses: Iterable[Fact]) -> Callable[[Fact], Known | None]:
        """For a fact: it, or what the kernel takes in its place, as given or from one lemma."""
        allowed, verdicts = set(hypotheses), dict[int, bool]()

        def applies(number: int) -> bool:
            if number not in verdicts:
                verdicts[number] = allowed.issuperset(self.lemmas[number].hypotheses)
            return verdicts[number]

        def source(fact: Fact) -> Known | None:
            signs = [Fact(">", fact.poly), Fact(">", -fact.poly)] if fact.relation == "!=" else []
            for wanted in (fact, *signs, FALSE):
                if wanted in allowed or wanted.is_trivial:
                    return given(wanted)
                for number in filter(applies, self._sources.get(wanted, ())):
                    rule = self.theorem(number)
                    return Known(wanted, "use", (rule, (), rule.conclusions))
            return None

        return source

    def _cited(self, facts: Iterable[Fact]) -> Json:
        return [[fact.relation, self.named(fact.poly)] for fact in facts]

    def _add_row(self, name: int) -> None:
        gate, arguments, parameter = self.terms.atoms[name]
        if name in self._node_of:
            node = self._nodes[self._node_of[name]]
            self._rows.append(["node", self._node_of[name]])
            if node != Poly.unknown(name):  # as for tanh, which is 2 sigmoid - 1
                scale = 1 / node.coefficients[((name, 1),)]
                shift, row = write_number(-scale * node.constant), len(self.table.rows)
                self._rows.append(["term", [[write_number(scale), row, 1], [shift]]])
                self.table.rows.append(node)
        elif gate in OPAQUE:
            self._rows.append([gate, *self._opaque(gate, arguments, *map(int, parameter))])
        else:
            extra = [write_point(parameter)] if parameter else []
            self._rows.append([gate, *map(self._summands, arguments), *extra])
        self._row_of[name] = len(self.table.rows)
        self.table.rows.append(Poly.unknown(name))

    def _opaque(self, gate: str, arguments: Sequence[Poly], number: int, member: int = 0) -> Json:
        polys = list(map(self._summands, arguments))
        if gate == "call":
            return [self._definition(number), member, polys]
        require(gate != "entry" or number < self._sequences, "the claim has no such sequence")
        return [number, polys[0] if gate == "entry" else polys]

    def _definition(self, number: int) -> int:
        """The row that defines a recursion. A replay may give it another number."""
        if number not in self._defined:
            start, members = self.terms.recursions[number]
            written = [
                [arity, *([self.facts(c.conditions), self.poly(c.value)] for c in clauses)]
                for arity, *clauses in members
            ]
            self._rows.append(["recursion", start, written])
            self._defined[number] = len(self.table.rows)
            self.table.rows.append(Poly.of(number))
        return self._defined[number]

    def _summands(self, poly: Poly) -> Json:
        summands = []
        for monomial, c in poly.coefficients.items():
            summand: list[Json] = [write_number(c)]
            for name, exponent in monomial:
                summand += [f"x{-1 - name}" if name < 0 else self._row_of[name], exponent]
            summands.append(summand)
        return summands
