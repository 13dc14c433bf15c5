"""Using the lemmas that a claim names: at each block in turn, with the blocks left unopened."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact, domain_facts, reals
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.rules.steps import Lemma
from ...kernel.terms import variable, variables
from ..cells.search import Search
from ..proof.certificate import Proof
from ..proof.derivation import Known, Theorem, combination, given, instance, used
from ..smt.theory import Solved, Solver
from ..tactic import Budget, NoProof
from .matching import Matcher

_ONE_STEP = 300_000  # effort, for one hypothesis of a lemma
_COVER_EFFORT = 2_400_000
_MOST_COVERED = 8  # variables


class Chain:
    """`facts` are the conclusions of the offered lemmas, wherever their hypotheses follow."""

    def __init__(
        self,
        proof: Proof,
        effort: Budget,
        assumed: Sequence[Known],
        goals: Sequence[Fact],
        dimension: int,
    ) -> None:
        self.proof, self.terms, self.effort = proof, proof.terms, effort
        self.assumed, self.dimension, self.facts = assumed, dimension, list[Known]()
        matcher = Matcher(
            self.terms, effort, [f.poly for f in (*goals, *(k.fact for k in assumed))]
        )
        places = []
        for lemma, nodes in proof.offered:
            rule, count = self._rule(lemma), self._count(lemma)
            places += [(0, rule, variables(count))] if count <= dimension else []
            with effort.at_most(effort.left // 8):
                places += [
                    (depth, rule, arguments) for depth, arguments in matcher.places(lemma, nodes)
                ]
        self._hidden = matcher.matched
        self._solver = Solver(self.terms, effort, assumed, window=self)
        for _, rule, arguments in sorted(places, key=lambda place: place[0]):
            self._apply(rule, arguments)

    def __contains__(self, name: object) -> bool:
        """The gates that the solver may look into."""
        return name not in self._hidden

    def follows(self, goal: Fact) -> Known | None:
        with self.effort.at_most(max(_ONE_STEP, self.effort.left // 16)), suppress(Solved):
            return self._solver.prove(goal)
        return None

    def covers(self, goal: Fact) -> Known | None:
        """Make a variable of each term that a lemma bounds on both sides, and cover the rest."""
        bounds = self._two_sided()
        plain, arguments = self._abstracted(goal.poly, list(bounds))
        if len(arguments) > _MOST_COVERED or not all(term in bounds for term in arguments):
            return None
        pairs = [bounds[term] for term in arguments]
        box = [
            reals(term.constant - low.poly.constant, term.constant + high.poly.constant)
            for term, (low, high) in zip(arguments, pairs, strict=True)
        ]
        with suppress(NoProof, Rejected):
            shown = [Fact(goal.relation, plain)]
            with self.effort.limited(_COVER_EFFORT):
                number = Search(self.proof).prove(box, shown)
            premises = [combination(Fact(">=", k.poly), [(ONE, k)]) for pair in pairs for k in pair]
            rule = Theorem(domain_facts(box), shown, partial(int, number))
            return used(rule, arguments, premises, [goal])[0]
        return None

    def _two_sided(self) -> dict[Poly, tuple[Known, Known]]:
        """Terms without their constants, narrowest first, each with its bound below and above."""
        sides: dict[Poly, Known] = {}
        for known in (*self.assumed, *self.facts):
            if known.fact.relation in (">=", ">") and known.poly.degree == 1:
                term = known.poly - known.poly.constant
                if term not in sides or known.poly.constant < sides[term].poly.constant:
                    sides[term] = known
        pairs = [(term, (known, sides[-term])) for term, known in sides.items() if -term in sides]
        return dict(sorted(pairs, key=lambda item: sum(known.poly.constant for known in item[1])))

    def _abstracted(self, poly: Poly, bounded: list[Poly]) -> tuple[Poly, list[Poly]]:
        """The term in more variables, and their values. A block's last gate is solved for."""
        terms, arguments, values = self.terms, variables(self.dimension), dict[int, Poly]()
        solved: dict[int, Poly] = {}
        for term in bounded:
            if inside := [name for name in term.unknowns() if name in self._hidden]:
                outputs = [n for n in inside if terms.atoms[n].gate not in RATIONAL_GATES] or inside
                solved.setdefault(max(outputs), term)

        def moved(term: Poly) -> Poly:
            for name in sorted(term.unknowns() - values.keys()):
                values[name] = atom(name)
            return term.substitute(values.__getitem__)

        def atom(name: int) -> Poly:
            self.effort.spend(100)
            if name in solved and len(arguments) <= _MOST_COVERED:
                term, own = solved[name], Poly.unknown(name)
                c = term.coefficients[((name, 1),)]
                rest = moved(term - own * c)
                arguments.append(term)
                return (variable(len(arguments) - 1) - rest) / c
            if name < 0:
                return Poly.unknown(name)
            gate, old, parameter = terms.atoms[name]
            return terms.apply(gate, *map(moved, old), parameter=parameter)

        return moved(poly), arguments

    def _rule(self, lemma: Lemma) -> Theorem:
        """One rule for a claim, whose facts several lemmas may have proved."""
        allowed, shown = set(lemma.hypotheses), dict[Fact, Known]()
        for number, (hypotheses, conclusions) in enumerate(self.proof.lemmas):
            if allowed.issuperset(hypotheses):
                rule = Theorem(hypotheses, conclusions, partial(int, number))
                shown |= {
                    k.fact: k for k in used(rule, (), list(map(given, hypotheses)), conclusions)
                }
        return Theorem.of(
            list(map(given, lemma.hypotheses)), [shown[f] for f in lemma.conclusions if f in shown]
        )

    def _count(self, lemma: Lemma) -> int:
        return (
            max(self.terms.reachable([f.poly for facts in lemma for f in facts])[0], default=-1) + 1
        )

    def _apply(self, rule: Theorem, arguments: list[Poly]) -> None:
        premises = []
        for fact in instance(self.terms, rule.hypotheses, arguments):
            if (known := self.follows(fact)) is None:
                return
            premises.append(known)
        conclusions = used(
            rule, arguments, premises, instance(self.terms, rule.conclusions, arguments)
        )
        self.effort.spend(100 + 20 * sum(len(known.poly.coefficients) for known in conclusions))
        self.facts += conclusions
        self._solver.assume(conclusions)
