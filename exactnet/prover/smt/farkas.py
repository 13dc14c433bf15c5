"""Linear facts about terms as bounds in a tableau, and its conflicts as Farkas combinations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gmpy2 import gcd, lcm, mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, ceiling, floor
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import FALSE, Fact
from ..proof.derivation import Known, absurd, combination, given, squeezed
from ..proof.gate_lemmas import at_least_zero
from ..tactic import Budget
from .cdcl import Facts
from .simplex import Bound, Farkas, Row, Tableau


class Reason(NamedTuple):
    """The bound is `scale` times the fact that `derive` gives, once `literal` is known."""

    derive: Callable[[Facts], Known]
    scale: mpq = ONE
    literal: int | None = None
    context: tuple[Known, ...] = ()

    @staticmethod
    def of(known: Known) -> Reason:
        return Reason(lambda _: known, context=(known,))


def farkas_parts(bounds: Farkas, facts: Facts) -> list[tuple[mpq, Known]]:
    return [(w * bound.reason.scale, bound.reason.derive(facts)) for w, bound in bounds]


def implied(budget: Budget, goal: Fact, premises: Sequence[Known]) -> Known | None:
    """An inequality or an equation, if it is a linear consequence of such premises."""
    if goal.relation == "=":
        above = implied(budget, Fact(">=", goal.poly), premises)
        below = above and implied(budget, Fact(">=", -goal.poly), premises)
        return squeezed(above, below) if above and below else None
    if goal.relation not in (">=", ">"):
        return None
    negation = given(goal.negated())
    if (parts := _contradiction(budget, [*premises, negation])) is None:
        return None
    if scale := sum(weight for weight, known in parts if known is negation):
        return combination(goal, [(w / scale, k) for w, k in parts if k is not negation])
    return absurd(combination(FALSE, parts), goal)


def _contradiction(budget: Budget, facts: Sequence[Known]) -> list[tuple[mpq, Known]] | None:
    """Weights with which they add up to a false fact about a constant."""
    program = Program(budget, {})
    for known in (known for known in facts if not known.fact.is_trivial):
        if known.poly.is_constant:
            return [(-ONE if known.poly.constant > 0 else ONE, known)]
        for bound in program.bounds(known.fact, Reason.of(known)):
            if (clash := program.tableau.restrict(bound)) is not None:
                return farkas_parts(clash, {})
    clash = program.tableau.check()
    return None if clash is None else farkas_parts(clash, {})


class Program:
    """Each monomial is a column, and so is each combination of them that a fact bounds."""

    def __init__(self, budget: Budget, start: Mapping[int, mpq]) -> None:
        self.tableau, self._start = Tableau(budget), start
        self.monomials: dict[Monomial, int] = {}
        self.forms: list[Row] = []  # of each column, in the columns of monomials
        self.whole: dict[int, Known] = {}  # the columns of monomials that are integers
        self._combinations: dict[tuple[tuple[int, mpq], ...], int] = {}

    def value(self, poly: Poly) -> mpq:
        values, parts = self.tableau.values, poly.coefficients.items()
        return sum((c * values[self.monomials[m]] for m, c in parts if m), poly.constant)

    def column(self, monomial: Monomial) -> int:
        if monomial not in self.monomials:
            value = ONE
            for unknown, exponent in monomial:
                value *= self._start.get(unknown, ZERO) ** exponent
            column = self.monomials[monomial] = self.tableau.add_column(value)
            self.forms.append({column: ONE})
        return self.monomials[monomial]

    def multiple(self, poly: Poly) -> tuple[mpq, int]:
        """poly = scale * column + a constant. A column of integers has coprime coefficients."""
        form = sorted((self.column(m), c) for m, c in poly.coefficients.items() if m)
        self.tableau.budget.spend(8 + 2 * len(form))
        scale = form[0][1]
        if len(form) == 1:
            return scale, form[0][0]
        if all(column in self.whole for column, _ in form):
            top, bottom = (
                gcd(*(c.numerator for _, c in form)),
                lcm(*(c.denominator for _, c in form)),
            )
            scale = mpq(top if scale > 0 else -top, bottom)
        key = tuple((column, c / scale) for column, c in form)
        if key not in self._combinations:
            self._combinations[key] = self.tableau.add_row(dict(key))
            self.forms.append(dict(key))
        return scale, self._combinations[key]

    def is_whole(self, column: int) -> bool:
        return all(j in self.whole and c.denominator == 1 for j, c in self.forms[column].items())

    def term(self, form: Row) -> Poly:
        """A combination of the columns of integers."""
        return Poly.combination((c, self.whole[column].poly) for column, c in form.items())

    def bounds(self, fact: Fact, reason: Reason) -> list[Bound]:
        """What an inequality or an equation, which is not about a constant, says of its column."""
        scale, column = self.multiple(fact.poly)
        value, found = -fact.poly.constant / scale, []
        for is_upper in (False, True) if fact.relation == "=" else (scale < 0,):
            scaled = reason._replace(scale=reason.scale / (-scale if is_upper else scale))
            bound = Bound(column, is_upper, value, fact.relation == ">", scaled)
            is_loose = (bound.is_strict or value.denominator != 1) and self.is_whole(column)
            found.append(self._rounded(bound) if is_loose else bound)
        return found

    def _rounded(self, bound: Bound) -> Bound:
        column, is_upper, value, is_strict, reason = bound
        if is_upper:
            end = ceiling(value) - 1 if is_strict else floor(value)
        else:
            end = floor(value) + 1 if is_strict else ceiling(value)
        sign, form = -ONE if is_upper else ONE, self.forms[column]
        whole = [(sign * c, self.whole[j]) for j, c in form.items()]

        def derive(facts: Facts) -> Known:
            poly = (self.term(form) - end) * sign
            return at_least_zero(poly, [(reason.scale, reason.derive(facts))], whole)

        context = (*reason.context, *(known for _, known in whole))
        return Bound(
            column, is_upper, mpq(end), False, Reason(derive, ONE, reason.literal, context)
        )
