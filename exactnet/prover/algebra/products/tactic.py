"""The tactic for nonlinear integers, powers and products of facts."""

from __future__ import annotations

from collections.abc import Sequence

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
from .search import Search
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
    arithmetic, assumed = Arithmetic(prover), list(map(given, goal.hypotheses))
    case = arithmetic.case().extended(assumed, watched=_polys(goal.facts))
    search = Search(arithmetic.theory, patience=2)
    return Theorem.of(assumed, [search.prove(case, fact) for fact in goal.facts], goal.facts)
