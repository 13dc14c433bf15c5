"""Writing a graph of derived facts as lemmas: only what is used, and each step once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.rules.steps import Derivation, Lemma
from .certificate import Json, Proof
from .derivation import Known, Theorem

_NO_CASES: frozenset[Known] = frozenset()


class Transcript:
    def __init__(self, proof: Proof) -> None:
        self.proof = proof
        self.numbers: dict[Theorem, int] = {}
        self._constants: dict[str, int] = {}

    def write(self, rule: Theorem) -> int:
        """Add the lemma, after those that it uses, and return its number."""
        stack, plans = [rule], dict[Theorem, _Plan]()
        while stack:  # learned clauses form chains too long for recursion
            top = stack[-1]
            if top in self.numbers:
                stack.pop()
            elif top in plans:
                steps = _StepWriter(self, plans.pop(top), top.hypotheses).steps(None)
                self.numbers[top] = self.proof.add_steps(
                    Lemma(top.hypotheses, top.conclusions), steps, top.measure
                )
            elif (number := self.proof.number_of(top.hypotheses, top.conclusions)) is not None:
                self.numbers[top] = number
            elif isinstance(shown := top.proof(), int):
                self.numbers[top] = shown
            else:
                plans[top] = _Plan(top.hypotheses, shown)
                stack += reversed(plans[top].rules)
        return self.numbers[rule]

    def add_checked(self, rule: Theorem) -> int:
        """Add it as the latest lemma, once the kernel has accepted its steps."""
        if isinstance(shown := rule.proof(), int):
            return shown
        plan = _Plan(rule.hypotheses, shown)
        for other in plan.rules:
            self.write(other)
        steps = _StepWriter(self, plan, rule.hypotheses).steps(None)
        Derivation(self.proof.table, self.proof.lemmas, rule.hypotheses).run(
            steps, rule.conclusions
        )
        return self.proof.add_steps(Lemma(rule.hypotheses, rule.conclusions), steps)

    def term(self, value: Poly | mpq) -> int:
        if isinstance(value, Poly):
            return self.proof.named(value)
        text = write_number(value)  # powers of two hash badly
        if text not in self._constants:
            self._constants[text] = self.proof.named(Poly.of(value))
        return self._constants[text]


class _Plan:
    """Each step, in order, under the innermost case that it depends on."""

    def __init__(self, hypotheses: Iterable[Fact], conclusions: Sequence[Known]) -> None:
        self.under: dict[Known | None, list[Known]] = {None: []}
        self.rules: dict[Theorem, None] = {}
        assumed, depends = set(hypotheses), dict[Known, frozenset[Known]]()
        stack = [(known, False) for known in reversed(conclusions)]
        while stack:
            known, is_ready = stack.pop()
            if known in depends:
                continue
            if is_ready:
                depends[known] = self._place(known, [depends[p] for p in known.premises])
            elif known.step == "given" or known.fact in assumed:
                depends[known] = _NO_CASES
            elif known.step == "case":
                depends[known] = frozenset([known])
            else:
                if known.step == "later" and not known.premises:
                    known.premises = (known.detail(),)
                stack.append((known, True))
                stack += [(premise, False) for premise in reversed(known.premises)]

    def _place(self, known: Known, needs: list[frozenset[Known]]) -> frozenset[Known]:
        open_cases = _NO_CASES
        for some in needs:
            if not some <= open_cases:
                open_cases = open_cases | some if open_cases else some
        if known.step == "split":
            open_cases = open_cases.difference(known.detail[0])
        elif known.step in ("use", "rise"):
            self.rules[known.detail[0]] = None
        if known.step != "later":
            innermost = max(open_cases, key=lambda case: case.detail, default=None)
            self.under.setdefault(innermost, []).append(known)
        return open_cases


class _StepWriter:
    """Numbers the facts of one lemma as the kernel will."""

    def __init__(self, transcript: Transcript, plan: _Plan, hypotheses: Sequence[Fact]) -> None:
        self.transcript, self.plan, self.terms = transcript, plan, transcript.proof.terms
        self.index: dict[Fact, int] = {}
        self.count = 0
        self._record(hypotheses)

    def steps(self, case: Known | None) -> list[Json]:
        count, known_before, written = self.count, len(self.index), list[Json]()
        self._record([case.fact] if case else [])
        for known in self.plan.under.get(case, ()):
            if known.fact not in self.index:
                self._write(known, written)
        while len(self.index) > known_before:
            self.index.popitem()
        self.count = count
        return written

    def _record(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self.index.setdefault(fact, self.count)
            self.count += 1

    def _write(self, known: Known, written: list[Json]) -> None:
        term, step, detail, facts = self.transcript.term, known.step, known.detail, [known.fact]
        fields: list[Json]
        if step == "combine":
            references = iter([self._reference(p.fact, written) for p in known.premises])
            summands = [[term(m), *(next(references) for _ in range(n))] for m, n in detail]
            fields = [known.fact.relation, summands]
        elif step == "use":
            rule, arguments, facts = detail
            fields = [self.transcript.numbers[rule], list(map(term, arguments))]
        elif step == "recur":
            fields, facts = [list(map(term, detail[0]))], detail[1]
        elif step == "gate":
            fields, facts = [detail[0], term(detail[1])], self._gate_facts(*detail)
        elif step == "unfold":
            fields, facts = [term(detail[0])], detail[1]
        elif step == "law":
            fields = [[detail[0], *map(term, detail[1])]]
        elif step == "rise":
            rule, poly, index, *ends = detail
            fields = [self.transcript.numbers[rule], term(poly), index, list(map(term, ends))]
        elif step == "rewrite":
            fields = [term(detail[0]), *(list(map(term, side)) for side in detail[1:])]
        elif step == "split":
            assumptions, facts = detail
            shown = [[fact.relation, term(fact.poly)] for fact in facts]
            fields = [term(assumptions[0].poly), shown, *map(self.steps, assumptions)]
        else:
            fields = [term(detail)]
        written.append([step, *fields])
        self._record(facts)

    def _reference(self, fact: Fact, written: list[Json]) -> int:
        if fact not in self.index and fact.is_trivial:
            summands = [] if fact.relation == "=" else [[self.transcript.term(fact.poly)]]
            written.append(["combine", fact.relation, summands])
            self._record([fact])
        return self.index[fact]

    def _gate_facts(self, gate: str, z: Poly) -> list[Fact]:
        if gate == "floor":
            value = self.terms.floor(z)
            return [Fact("integer", value), Fact(">=", z - value), Fact(">", value + 1 - z)]
        if gate == "inverse":
            value = self.terms.inverse(z)
            return [Fact("=", z * value - 1), Fact(">", value)]
        value = self.terms.relu(z)
        sides = [(Fact(">=", z), value - z), (Fact(">=", -z), value)]
        decided = [Fact("=", zero) for sign, zero in sides if sign in self.index or sign.is_trivial]
        return [Fact(">=", value), Fact(">=", sides[0][1]), *decided]
