"""The tactic for nonlinear integers, powers and products of facts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ....claims.sequent import Goal
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact
from ....kernel.terms import variable
from ...proof.derivation import Known, Theorem, given
from ...tactic import Prover
from .case import Case
from .gates import Gates
from .implication import Implication
from .laws import Laws
from .search import Search, Unrefuted, orthants
from .smooth import Smooth

_X = variable(0)


class Arithmetic:
    """The laws that a search may use, and the case from which it starts."""

    def __init__(self, prover: Prover, *, has_slopes: bool = False) -> None:
        self.prover, self.terms, self.budget = prover, prover.terms, prover.budget
        self.laws = Laws(self.terms, self._law)
        self.theory = Gates(self.terms, self.laws, Smooth(prover, has_slopes=has_slopes))

    def case(self) -> Case:
        return Case(self.terms, self.budget, self.theory)

    def _law(self, hypotheses: Sequence[Fact], conclusions: Sequence[Fact]) -> Theorem:
        def derive() -> list[Known]:
            theory = Gates(self.terms, None, None)
            earlier = Implication.recurrence(self.terms, theorem, [_X - 1])
            with self.budget.freely():
                case = Case(self.terms, self.budget, theory)
                case = case.extended(map(given, hypotheses), [earlier], _polys(conclusions))
                return [Search(theory).prove(case, fact) for fact in conclusions]

        theorem = Theorem(hypotheses, conclusions, derive, measure=_X)
        return theorem


def _polys(facts: Sequence[Fact]) -> list[Poly]:
    return [fact.poly for fact in facts]


def by_products(prover: Prover, goal: Goal) -> Theorem:
    return _searched(prover, goal, partial(Search, patience=2))


def by_orthants(prover: Prover, goal: Goal) -> Theorem:
    """A product of integers that are not 0 bounds each of them, as in x*y = 6."""

    def within(margins: int) -> Theorem:
        doubts, patience = partial(orthants, margins=margins), margins * goal.dimension
        return _searched(prover, goal, partial(Search, patience=patience, doubts=doubts))

    with suppress(Unrefuted):
        return within(2)
    return within(5)


def _searched(prover: Prover, goal: Goal, make_search: Callable[[Gates], Search]) -> Theorem:
    arithmetic, assumed = Arithmetic(prover), list(map(given, goal.hypotheses))
    case = arithmetic.case().extended(assumed, watched=_polys(goal.facts))
    search = make_search(arithmetic.theory)
    return Theorem.of(assumed, [search.prove(case, fact) for fact in goal.facts], goal.facts)
