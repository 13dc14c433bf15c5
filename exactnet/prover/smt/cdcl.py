"""Conflict-driven clause learning over inequalities, in which every clause can be proved.

Literal 2v is p >= 0 for some term p, and literal 2v + 1 is its negation. A clause that a proof
uses becomes a lemma: from the negations of all its literals but one, that one follows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ..proof.derivation import Known, Theorem, by_contradiction, combination, given, used
from ..tactic import Budget

Facts = Mapping[int, Known]  # by literal
_RESTART = 100  # conflicts before the first


class Clause:
    """`refute` derives 0 > 0 from the negations of the literals, and from facts of the context."""

    __slots__ = ("context", "is_reused", "literals", "refute", "rules")

    def __init__(
        self,
        literals: list[int],
        refute: Callable[[Facts], Known],
        context: int = 0,
        *,
        is_reused: bool = True,
    ) -> None:
        self.literals, self.refute, self.is_reused = literals, refute, is_reused
        self.context = context  # a bit for each fact: see Clauses.mark
        self.rules: dict[int, Theorem] = {}  # by the literal concluded


class Theory(Protocol):
    def conflict(self) -> Clause | None:
        """A clause that the literals of the trail falsify."""

    def retract(self, length: int) -> None:
        """The trail has been cut to this length."""

    def decision(self) -> int | None:
        """The next literal to try, or None if a solution has been reached."""


class Clauses:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.facts: list[Fact] = []  # by literal, as is `truth`
        self.truth: list[bool | None] = []
        self.trail: list[int] = []
        self.activity: list[int] = []  # by variable
        self.conflicts = 0
        self._literals: dict[Poly, int] = {}
        self._watches: list[list[Clause]] = []
        self._levels: list[int] = []
        self._reasons: list[Clause | None] = []
        self._starts: list[int] = []  # of each decision level, in the trail
        self._propagated = 0
        self._bump = 1 << 20
        self._context: list[Known] = []
        self._marks: dict[Fact, int] = {}
        self._empty: Clause | None = None
        self._units: list[Clause] = []

    def literal(self, fact: Fact) -> int:
        """For a fact with >= or >."""
        is_strict = fact.relation == ">"
        poly = -fact.poly if is_strict else fact.poly
        if poly not in self._literals:
            self._literals[poly] = len(self.facts)
            self.facts += [Fact(">=", poly), Fact(">", -poly)]
            self.truth += [None, None]
            self._watches += [[], []]
            self._levels.append(0)
            self._reasons.append(None)
            self.activity.append(0)
        return self._literals[poly] + is_strict

    def mark(self, known: Known) -> int:
        """The bit for a fact of the context. Lemmas assume it, unless it takes just one step."""
        if known.step == "gate" and not known.premises:
            return 0
        if known.fact not in self._marks:
            self._marks[known.fact] = 1 << len(self._context)
            self._context.append(known)
        return self._marks[known.fact]

    def add(self, clause: Clause) -> None:
        """A clause of the problem, before any search."""
        if len(clause.literals) == 1:
            self._units.append(clause)
        else:
            self._watch(clause)

    def solve(self, theory: Theory, assumptions: Sequence[int]) -> Clause | None:
        """A clause of negated assumptions, or None if the theory has found a solution."""
        self.backtrack(theory, 0)
        restart, interval = self.conflicts + _RESTART, _RESTART
        while self._empty is None:
            conflict = self._propagate() or theory.conflict()
            if conflict is not None:
                self._learn(theory, conflict)
                continue
            if self.conflicts >= restart:
                interval += interval // 8
                restart = self.conflicts + interval
                self.backtrack(theory, len(assumptions))
            level = len(self._starts)
            literal = assumptions[level] if level < len(assumptions) else theory.decision()
            if literal is None:
                return None
            if self.truth[literal] is False:
                return self._failed(literal, assumptions[:level])
            self._starts.append(len(self.trail))
            if self.truth[literal] is None:
                self._assign(literal, None)
        return self._empty

    def backtrack(self, theory: Theory, level: int) -> None:
        if level < len(self._starts):
            length, truth = self._starts[level], self.truth
            for literal in self.trail[length:]:
                truth[literal] = truth[literal ^ 1] = None
            del self.trail[length:], self._starts[level:]
            self._propagated = min(self._propagated, length)
            theory.retract(length)

    def implied(self, clause: Clause, literal: int, facts: Facts) -> Known:
        """One literal of a clause, from the negations of the others."""
        others = sorted(other ^ 1 for other in clause.literals if other != literal)
        context = self.context_of(clause)
        if literal not in clause.rules:
            clause.rules[literal] = self._rule(clause, literal, context, others)
        rule = clause.rules[literal]
        return used(rule, (), [*context, *(facts[other] for other in others)], rule.conclusions)[0]

    def contradiction(self, clause: Clause, facts: Facts) -> Known:
        """0 > 0, from the negations of all the literals."""
        if not (clause.is_reused and clause.literals):
            return clause.refute(facts)
        literal = next(iter(clause.rules), min(clause.literals))
        both = self.implied(clause, literal, facts), facts[literal ^ 1]
        return combination(FALSE, [(ONE, known) for known in both])

    def _rule(
        self, clause: Clause, literal: int, context: list[Known], others: list[int]
    ) -> Theorem:
        """Only the first of a clause's lemmas repeats its argument. The rest use that one."""
        is_first = not clause.rules

        def refute(negation: Known) -> Known:
            facts = {other: given(self.facts[other]) for other in others} | {literal ^ 1: negation}
            return clause.refute(facts) if is_first else self.contradiction(clause, facts)

        hypotheses = [*(known.fact for known in context), *(self.facts[other] for other in others)]
        goal = self.facts[literal]
        return Theorem(hypotheses, [goal], lambda: [by_contradiction(goal, refute)])

    def context_of(self, clause: Clause) -> list[Known]:
        found, bits = [], clause.context
        while bits:
            position = bits.bit_length() - 1
            found.append(self._context[position])
            bits ^= 1 << position
        return found

    def _watch(self, clause: Clause) -> None:
        for literal in clause.literals[:2]:
            self._watches[literal].append(clause)

    def _assign(self, literal: int, reason: Clause | None) -> None:
        self.truth[literal], self.truth[literal ^ 1] = True, False
        self._levels[literal >> 1], self._reasons[literal >> 1] = len(self._starts), reason
        self.trail.append(literal)

    def _propagate(self) -> Clause | None:
        truth, trail, watches = self.truth, self.trail, self._watches
        while self._units:
            unit = self._units.pop()
            if truth[unit.literals[0]] is False:
                return unit
            if truth[unit.literals[0]] is None:
                self._assign(unit.literals[0], unit)
        while self._propagated < len(trail):
            false = trail[self._propagated] ^ 1
            watching = watches[false]
            self.budget.spend(2 + len(watching) // 2)
            self._propagated += 1
            kept = watches[false] = []
            for position, clause in enumerate(watching):
                literals = clause.literals
                if literals[0] == false:
                    literals[0], literals[1] = literals[1], false
                if not truth[literals[0]]:
                    for i in range(2, len(literals)):
                        if truth[literals[i]] is not False:
                            literals[1], literals[i] = literals[i], false
                            watches[literals[1]].append(clause)
                            break
                    else:
                        if truth[literals[0]] is False:
                            kept += watching[position:]
                            return clause
                        self._assign(literals[0], clause)
                        kept.append(clause)
                else:
                    kept.append(clause)
        return None

    def _learn(self, theory: Theory, conflict: Clause) -> None:
        """Resolve back to the first unique implication point, and jump to where it is implied."""
        self.conflicts += 1
        levels = self._levels
        level = max((levels[literal >> 1] for literal in conflict.literals), default=0)
        self.backtrack(theory, level)
        if not level:
            self._empty = self._resolvent(conflict, [])
            return
        seen, earlier, pending, position = set[int](), list[int](), 0, len(self.trail)
        literals: Sequence[int] = conflict.literals
        while True:
            self.budget.spend(2 + len(literals) // 2)
            for literal in literals:
                variable = literal >> 1
                if variable not in seen and levels[variable]:
                    seen.add(variable)
                    self.activity[variable] += self._bump
                    if levels[variable] == level:
                        pending += 1
                    else:
                        earlier.append(literal)
            position -= 1
            while self.trail[position] >> 1 not in seen:
                position -= 1
            pending -= 1
            if not pending:
                break
            literals = self._antecedents(self.trail[position])
        earlier = [literal for literal in earlier if not self._is_redundant(literal, seen)]
        earlier.sort(key=lambda literal: -levels[literal >> 1])
        clause = self._resolvent(conflict, [self.trail[position] ^ 1, *earlier])
        self.backtrack(theory, levels[earlier[0] >> 1] if earlier else 0)
        if earlier:
            self._watch(clause)
        self._assign(clause.literals[0], clause)
        self._bump += self._bump >> 4
        if self._bump >> 60:
            self._bump >>= 40
            self.activity[:] = [activity >> 40 for activity in self.activity]

    def _antecedents(self, literal: int) -> Sequence[int]:
        reason = self._reasons[literal >> 1]
        return reason.literals if reason else ()

    def _is_redundant(self, literal: int, seen: set[int]) -> bool:
        others = self._antecedents(literal)
        return bool(others) and all(o >> 1 in seen or not self._levels[o >> 1] for o in others)

    def _failed(self, assumption: int, earlier: Iterable[int]) -> Clause:
        """The clause by which an assumption is false."""

        def refute(facts: Facts) -> Known:
            return combination(FALSE, [(ONE, facts[assumption]), (ONE, facts[assumption ^ 1])])

        opposed = Clause([assumption, assumption ^ 1], refute, is_reused=False)
        return self._resolvent(opposed, [literal ^ 1 for literal in (assumption, *earlier)])

    def _resolvent(self, conflict: Clause, literals: list[int]) -> Clause:
        """The clause of these literals, whose negations lead to the conflict by propagation."""
        chain: list[tuple[int, Clause]] = []
        done, context = {literal ^ 1 for literal in literals}, conflict.context
        stack = [(literal ^ 1, False) for literal in conflict.literals]
        while stack:
            literal, is_ready = stack.pop()
            reason = self._reasons[literal >> 1]
            if literal in done or reason is None:
                continue
            if is_ready:
                done.add(literal)
                chain.append((literal, reason))
                context |= reason.context
            else:
                stack.append((literal, True))
                stack += [(other ^ 1, False) for other in reason.literals if other != literal]
        self.budget.spend(10 + 3 * len(chain))

        def refute(assumed: Facts) -> Known:
            facts = dict(assumed)
            for literal, reason in chain:
                facts[literal] = self.implied(reason, literal, facts)
            return self.contradiction(conflict, facts)

        return Clause(literals, refute, context)
