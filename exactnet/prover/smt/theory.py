"""The decision procedure for linear facts about ReLUs, floors and integers.

It solves the linear relaxation, and splits on whichever ReLU or integer the solution gets wrong.
Every other gate, and every product of unknowns, is just one more unknown to it.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, ceiling, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import FALSE, Fact
from ...kernel.terms import Terms
from ..proof.derivation import (
    Known,
    absurd,
    added,
    by_contradiction,
    cases,
    combination,
    given,
    joined,
    squeezed,
    unfolded,
)
from ..proof.gate_lemmas import active, floor_facts, inactive, is_name, is_own_floor, relu_facts
from ..tactic import Budget
from .cdcl import Clause, Clauses, Facts
from .farkas import Program, Reason, farkas_parts
from .lll import thin_directions
from .simplex import Bound, Farkas, Row

Values = dict[int, mpq]  # by unknown
_PLAIN_BRANCHES = 6  # on integers, between two searches for thin directions
_MOST_REDUCED = 40  # columns, for that search


class Solved(Exception):
    """The facts hold at these values, as far as the solver knows the gates."""

    def __init__(self, values: Values) -> None:
        self.values = values


class _Relu(NamedTuple):
    literal: int  # that its argument is not negative
    value: int  # the column of relu(z)
    excess: int  # relu(z) - z = scale * this column + shift
    scale: mpq
    shift: mpq


class Solver:
    """Only the gates in `window` are defined, if it is given. `start` is a likely solution."""

    def __init__(
        self,
        terms: Terms,
        budget: Budget,
        facts: Iterable[Known],
        *,
        window: Container[int] | None = None,
        start: Mapping[int, mpq] | None = None,
    ) -> None:
        self.terms, self.budget, self._window = terms, budget, window
        self.program, self.clauses = Program(budget, start or {}), Clauses(budget)
        self.tableau = self.program.tableau
        # Is shown the relaxation's solutions now and then, and may end the search by raising.
        self.watcher: Callable[[Values], None] | None = None
        self._defined: set[int] = set()
        self._relus: list[_Relu] = []
        self._knots: dict[int, list[tuple[mpq, int, mpq]]] = {}  # by column: place, literal, scale
        self._bounds: dict[int, list[Bound]] = {}  # that each literal imposes
        self._stated: set[int] = set()
        self._lengths: list[int] = []  # of the tableau's trail, before each literal
        self._clash: Clause | None = None
        self._directions: list[Row] = []
        self._branches = self._decisions = 0
        self.assume(facts)

    def assume(self, facts: Iterable[Known]) -> None:
        facts = [
            known for known in facts if known.fact.relation != "!=" and not known.fact.is_trivial
        ]
        self._reset()
        linear = []
        for known in facts:
            if known.poly.is_constant:
                self._clash = self._constant_clash(known)
            elif known.fact.relation != "integer":
                linear.append(known)
            elif list(known.poly.coefficients.values()) == [ONE]:  # one monomial
                self.program.whole[self.program.column(*known.poly.coefficients)] = known
            else:
                linear.append(is_own_floor(self.terms, known))
        self._define([known.poly for known in linear])
        for known in linear:
            self._impose(known)

    def prove(self, goal: Fact) -> Known:
        """Raises Solved if the goal can fail."""
        poly = goal.poly
        if goal.is_trivial:
            return given(goal)
        if poly.is_constant:
            return absurd(self.refute([]), goal)
        if goal.relation == "=":
            return squeezed(self.prove(Fact(">=", poly)), self.prove(Fact(">=", -poly)))
        if goal.relation == "integer":
            whole, below, _ = floor_facts(poly, self.terms.floor(poly))
            zero = squeezed(below, self.prove(Fact(">=", -below.poly)))
            return combination(goal, [(ONE, whole), (ONE, zero)])
        if goal.relation == "!=":
            outer, inner = cases(poly), cases(-poly)
            above = joined(inner, self.refute([outer[0], inner[0]]), inner[1], Fact(">", poly))
            return joined(outer, above, outer[1], goal)
        return by_contradiction(goal, lambda negation: self.refute([negation]))

    def refute(self, inequalities: Sequence[Known]) -> Known:
        """0 > 0, from these and the assumed facts. Raises Solved if they can all hold."""
        self._reset()
        self._define([known.poly for known in inequalities])
        facts = {self._state(known.fact): known for known in inequalities}
        clause = self.clauses.solve(self, list(facts))
        if clause is None:
            raise Solved(self._values())
        return clause.refute(facts)

    def lower_bound(self, poly: Poly) -> Known | None:
        """poly - low >= 0, or > 0, for the greatest low that the relaxation shows."""
        self._reset()
        self._define([poly])
        scale, column = self.program.multiple(poly)
        self.tableau.narrow_margin(two_to(-256))
        if self._clash or self.tableau.check():
            return None
        bounds = self.tableau.extreme(column, is_upper=scale < 0)
        if bounds is None:
            return None
        parts = [(weight * abs(scale), known) for weight, known in farkas_parts(bounds, {})]
        return added(">" if any(bound.is_strict for _, bound in bounds) else ">=", parts)

    def conflict(self) -> Clause | None:
        if self._clash is not None:
            return self._clash
        tableau, lengths = self.tableau, self._lengths
        for literal in self.clauses.trail[len(lengths) :]:
            lengths.append(len(tableau.trail))
            for bound in self._bounds.get(literal, ()):
                if (clash := tableau.restrict(bound)) is not None:
                    tableau.undo(lengths.pop())
                    return self._clause(clash)
        clash = tableau.check()
        return None if clash is None else self._clause(clash)

    def retract(self, length: int) -> None:
        if length < len(self._lengths):
            self.tableau.undo(self._lengths[length])
            del self._lengths[length:]

    def decision(self) -> int | None:
        self._decisions += 1
        if self.watcher and (self._decisions % 32 == 0 or self._decisions.bit_count() == 1):
            self.watcher(self._values())
        values, activity = self.tableau.values, self.clauses.activity
        self.budget.spend(5 + len(self._relus) // 2)
        best, choice = -1, None
        for literal, column, excess, scale, shift in self._relus:
            if activity[literal >> 1] >= best and values[column]:
                over = scale * values[excess] + shift
                if over:
                    best, choice = activity[literal >> 1], literal + (over > values[column])
        return self._integer_decision() if choice is None else choice

    def _values(self) -> Values:
        columns = self.program.monomials.items()
        return {m[0][0]: self.tableau.values[j] for m, j in columns if len(m) == 1 == m[0][1]}

    def _reset(self) -> None:
        self.clauses.backtrack(self, 0)
        self.retract(0)

    def _define(self, polys: Sequence[Poly]) -> None:
        terms, fresh = self.terms, []
        stack = [unknown for poly in polys for unknown in poly.unknowns()]
        while stack:
            name = stack.pop()
            is_hidden = self._window is not None and name not in self._window
            if name < 0 or name in self._defined or is_hidden:
                continue
            self._defined.add(name)
            if terms.atoms[name].gate in ("relu", "floor") or is_name(terms, name):
                fresh.append(name)
                stack += terms.reads[name]
        for name in sorted(fresh):
            gate, (z, *_), _ = terms.atoms[name]
            value = Poly.unknown(name)
            if gate == "relu":
                self._define_relu(z, value)
            elif gate == "floor":
                whole, *sides = floor_facts(z, value)
                self.program.whole[self.program.column(((name, 1),))] = whole
                for known in sides:
                    self._impose(known)
            else:
                self._impose(unfolded(terms, value))

    def _define_relu(self, z: Poly, value: Poly) -> None:
        not_negative, not_less = relu_facts(z, value)
        self._impose(not_negative)
        self._impose(not_less)
        on, excess = self.clauses.literal(Fact(">=", z)), not_less.poly
        off = on + 1

        def is_above(facts: Facts) -> Known:
            return combination(Fact(">", excess), [(ONE, not_negative), (ONE, facts[off])])

        self._add(Fact(">=", -excess), Reason(lambda f: active(z, value, f[on]), -ONE, on))
        self._add(Fact(">=", -value), Reason(lambda f: inactive(z, value, f[off]), -ONE, off))
        if len(z.coefficients) - bool(z.constant) == 1:
            self._add_knot(z, self._state(Fact(">=", z)))
        else:  # this says that z < 0 without a row for z
            self._add(Fact(">", excess), Reason(is_above, ONE, off))
        scale, column = self.program.multiple(excess)
        own = self.program.multiple(value)[1]
        self._relus.append(_Relu(on, own, column, scale, excess.constant))

    def _add_knot(self, z: Poly, literal: int) -> None:
        """A column that is past one knot is past those before it."""
        scale, column = self.program.multiple(z)
        knots = self._knots.setdefault(column, [])
        knot = -z.constant / scale, literal + (scale < 0), 1 / abs(scale)
        place = bisect(knots, knot)
        knots.insert(place, knot)
        for low, high in zip(
            knots[max(place - 1, 0) :], knots[max(place, 1) : place + 2], strict=False
        ):
            if low[0] < high[0]:
                self.clauses.add(_ordered((low[2], low[1] ^ 1), (high[2], high[1])))

    def _impose(self, known: Known) -> None:
        for bound in self.program.bounds(known.fact, Reason.of(known)):
            if (clash := self.tableau.restrict(bound)) is not None:
                self._clash = self._clause(clash)

    def _add(self, fact: Fact, reason: Reason) -> None:
        if reason.literal is not None:
            self._bounds.setdefault(reason.literal, []).extend(self.program.bounds(fact, reason))

    def _state(self, fact: Fact) -> int:
        """The fact's literal, with the bounds that it and its negation state."""
        literal = self.clauses.literal(fact)
        if literal >> 1 not in self._stated:
            self._stated.add(literal >> 1)
            self._add(fact, Reason(lambda facts: facts[literal], ONE, literal))
            self._add(fact.negated(), Reason(lambda facts: facts[literal ^ 1], ONE, literal ^ 1))
        return literal

    def _clause(self, bounds: Farkas) -> Clause:
        literals, context = dict[int, None](), 0
        self.budget.spend(10 + 4 * len(bounds))
        for _, bound in bounds:
            if bound.reason.literal is not None:
                literals[bound.reason.literal ^ 1] = None
            for known in bound.reason.context:
                context |= self.clauses.mark(known)

        def refute(facts: Facts) -> Known:
            return combination(FALSE, farkas_parts(bounds, facts))

        return Clause(list(literals), refute, context, is_reused=False)

    def _constant_clash(self, known: Known) -> Clause:
        """A false fact about a constant."""
        if known.fact.relation == "integer":
            known = is_own_floor(self.terms, known)
        false = combination(FALSE, [(-ONE if known.poly.constant > 0 else ONE, known)])
        return Clause([], lambda _: false, self.clauses.mark(false), is_reused=False)

    def _integer_decision(self) -> int | None:
        values, whole = self.tableau.values, self.program.whole
        fractional = [{column: ONE} for column in whole if values[column].denominator != 1]
        if not fractional:
            return None
        self._branches += 1
        if self._branches % _PLAIN_BRANCHES == 0 and len(self.program.monomials) <= _MOST_REDUCED:
            self._directions = thin_directions(self._slabs(), list(whole), self.budget)
        for form in (*self._directions, *fractional):
            value = sum((c * values[column] for column, c in form.items()), ZERO)
            if value.denominator != 1:
                break
        above = self._state(Fact(">=", self.program.term(form) - ceiling(value)))
        if (truth := self.clauses.truth[above]) is not None:
            self.retract(0)  # it is a ReLU's literal, whose new bound is yet to be imposed
            return above + (not truth)
        return above + (value > 0)  # towards 0, or the search could follow a ray for ever

    def _slabs(self) -> list[tuple[Row, mpq]]:
        """Each bounded column's form, with the width of the relaxation across it, if finite."""
        tableau, slabs = self.tableau, []
        solution = tableau.values.copy()
        self.budget.spend(20 * len(solution))
        for column, form in enumerate(self.program.forms):
            ends = [side[column] for side in tableau.bounds]
            if any(ends):
                reached = []
                for is_upper, end in enumerate(ends):
                    if end is not None:
                        reached.append(end.value)
                    elif tableau.extreme(column, is_upper=bool(is_upper)) is not None:
                        reached.append(tableau.values[column])
                if len(reached) == 2:
                    slabs.append((form, abs(reached[1] - reached[0])))
        tableau.values[:] = solution
        return slabs


def _ordered(*clashing: tuple[mpq, int]) -> Clause:
    """These literals cannot all hold, as their weighted sum shows."""

    def refute(facts: Facts) -> Known:
        return combination(FALSE, [(weight, facts[literal]) for weight, literal in clashing])

    return Clause([literal ^ 1 for _, literal in clashing], refute, is_reused=False)
