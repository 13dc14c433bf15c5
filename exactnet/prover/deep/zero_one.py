"""Networks of minima and maxima, by the zero-one principle.

For a threshold t, each wire gets the literal "wire >= t". A maximum is then an OR and a minimum
an AND, so an order between wires is a question for a SAT solver. As t is a variable, what is
learned for one pair of wires serves every other.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ...kernel.terms import variables
from ..proof.derivation import Known, Theorem, by_contradiction, combination, given, used
from ..proof.gate_lemmas import relu_facts
from ..smt.cdcl import Clause, Clauses, Facts
from .lemmas import Lemmas
from .normal.blocks import Fans
from .normal.linear_forms import Fingerprint, Residue, linear


class Wire(NamedTuple):
    form: Poly
    fingerprint: Fingerprint
    literal: int  # that it reaches the threshold


class Separated(Exception):
    """An order fails when just these variables are above the threshold."""

    def __init__(self, above: dict[int, bool]) -> None:
        self.above = above


class Orders:
    """`dimension` is the number of the first variable that nothing reads."""

    def __init__(self, fans: Fans, hypotheses: Iterable[Known], dimension: int) -> None:
        self.forms, self.terms = fans.forms, fans.forms.terms
        self.lemmas: Lemmas = fans.ranges.lemmas
        *self._variables, self._threshold = variables(dimension + 1)
        self.clauses = Clauses(self.forms.budget)
        self._hypotheses = list(hypotheses)
        self._wires: dict[Fingerprint, Wire] = {}
        self._outputs: dict[int, tuple[mpq, Wire, Wire] | None] = {}  # by gate: its scale, max, min
        self._constants: list[Wire] = []

    def prove(self, goal: Poly) -> Known | None:
        """goal >= 0, or None if it is not an order between two wires. Raises Separated."""
        self.clauses.backtrack(self, 0)
        if (pair := self._as_order(goal)) is None:
            return None
        for known in self._hypotheses:
            if known.fact.relation != "integer" and (found := self._as_order(known.poly)):
                scale, high, low = found
                self._add_order(high, low, [(1 / scale, known)], self.clauses.mark(known))
        self._hypotheses = []
        scale, high, low = pair
        assumptions = [low.literal, high.literal ^ 1]
        clause = self.clauses.solve(self, assumptions)
        if clause is None:
            wires = [self._wires.get(self.forms.fingerprint(x)) for x in self._variables]
            raise Separated(
                {i: bool(self.clauses.truth[w.literal]) for i, w in enumerate(wires) if w}
            )
        context = self.clauses.context_of(clause)
        facts = {literal: given(self.clauses.facts[literal]) for literal in assumptions}
        hypotheses = [known.fact for known in (*context, *facts.values())]
        rule = Theorem(hypotheses, [FALSE], lambda: [clause.refute(facts)])

        def refute(negation: Known) -> Known:
            gap = self.forms.conclude(Fact(">", low.form - high.form), [(1 / scale, negation)])
            return used(rule, [*self._variables, low.form], [*context, gap], [FALSE])[0]

        return by_contradiction(Fact(">=", goal), refute)

    def conflict(self) -> None:
        """The clauses say everything."""

    def retract(self, length: int) -> None:
        """Nothing is kept beside the trail."""

    def decision(self) -> int | None:
        truth, activity = self.clauses.truth, self.clauses.activity
        self.forms.budget.spend(5 + len(activity) // 10)
        free = [v for v, value in enumerate(truth[::2]) if value is None]
        return 2 * max(free, key=activity.__getitem__) if free else None

    def _as_order(self, form: Poly) -> tuple[mpq, Wire, Wire] | None:
        for name in self.terms.reachable([form])[1]:
            if name in self.forms.gates and name not in self._outputs:
                self._outputs[name] = self._comparator(name)
            if self._outputs.get(name, True) is None:
                return None
        return self._difference(form)

    def _difference(self, form: Poly) -> tuple[mpq, Wire, Wire] | None:
        """form = scale * (first - second), with scale > 0. The later wire's gate shows in it."""
        forms, rest = self.forms, Residue(self.forms, form)
        found = rest.fingerprint
        while (base := rest.latest) is not None and not (share := rest.take(base)).kinks:
            if base not in forms.definitions:
                break
            rest.add(forms.definitions[base], share.slope)
        if base is None or (base >= 0 and not share.kinks):
            return None
        if share.kinks:
            knot, c = share.kinks[-1]
            outputs = self._outputs.get(linear(forms.gate(base, knot))[0][0])
            options = (
                [(c * outputs[0], outputs[1]), (-c * outputs[0], outputs[2])] if outputs else []
            )
        else:
            options = [(share.slope, self._wire(Poly.unknown(base)))]
        for scale, wire in options:
            key = Fingerprint(
                *(a - b / scale for a, b in zip(wire.fingerprint, found, strict=True))
            )
            if (other := self._wires.get(key) or self._leaf(key, rest)) is not None:
                return (scale, wire, other) if scale > 0 else (-scale, other, wire)
        return None

    def _leaf(self, key: Fingerprint, rest: Residue) -> Wire | None:
        """A constant or a variable that has not been met before."""
        if key.direction is None:
            new = self._wire(Poly.of(key.constant))
            for old in self._constants:
                self._add_order(
                    *((new, old) if key.constant > old.form.constant else (old, new)), []
                )
            self._constants.append(new)
            return new
        inputs = self.terms.reachable([rest.form])[0]
        options = (self._variables[index] for index in inputs)
        return next((self._wire(x) for x in options if self.forms.fingerprint(x) == key), None)

    def _wire(self, form: Poly) -> Wire:
        key = self.forms.fingerprint(form)
        if key not in self._wires:
            literal = self.clauses.literal(Fact(">=", form - self._threshold))
            self._wires[key] = Wire(form, key, literal)
        return self._wires[key]

    def _comparator(self, gate: int) -> tuple[mpq, Wire, Wire] | None:
        (z,), value = self.terms.atoms[gate].arguments, Poly.unknown(gate)
        if (pair := self._difference(z)) is None:
            return None
        scale, a, b = pair
        self.forms.budget.spend(200)
        high, low = self._wire(b.form + value / scale), self._wire(a.form - value / scale)
        link = self.forms.conclude(Fact("=", z - (a.form - b.form) * scale), ())
        not_negative, not_less = relu_facts(z, value)
        for larger, smaller in ((high, b), (a, low)):
            self._add_order(larger, smaller, [(1 / scale, not_negative)])
        for larger, smaller in ((high, a), (b, low)):
            self._add_order(larger, smaller, [(1 / scale, not_less), (1 / scale, link)])

        def add_choice(first: int, second: int, result: int) -> None:
            """scale * first bounds the ReLU, if both literals hold."""

            def refute(facts: Facts) -> Known:
                relation, w = facts[first].fact.relation, facts[first].poly * scale
                bound = self.lemmas.relu_at_most(
                    z,
                    value,
                    combination(Fact(relation, w), [(scale, facts[first])]),
                    combination(Fact(relation, w - z), [(scale, facts[second]), (-ONE, link)]),
                )
                return combination(FALSE, [(ONE, bound), (scale, facts[result ^ 1])])

            self.clauses.add(Clause([first ^ 1, second ^ 1, result], refute))

        add_choice(b.literal ^ 1, a.literal ^ 1, high.literal ^ 1)
        add_choice(a.literal, b.literal, low.literal)
        return scale, high, low

    def _add_order(
        self, larger: Wire, smaller: Wire, parts: list[tuple[mpq, Known]], context: int = 0
    ) -> None:
        def refute(facts: Facts) -> Known:
            both = [(ONE, facts[smaller.literal]), (ONE, facts[larger.literal ^ 1])]
            return self.forms.conclude(FALSE, [*parts, *both])

        self.clauses.add(Clause([smaller.literal ^ 1, larger.literal], refute, context))
