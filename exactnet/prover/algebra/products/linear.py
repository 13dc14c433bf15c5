"""Questions to the simplex about some facts, in which each monomial is one more unknown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ZERO
from ....kernel.arithmetic.polynomial import Monomial, Poly
from ....kernel.facts import FALSE, Fact
from ....kernel.terms import Terms
from ...proof.derivation import Known
from ...smt.theory import Solved, Solver
from ...tactic import Budget

Model = Mapping[Monomial, mpq]
_ONE_QUESTION = 15_000  # branching on integers need not end
_PER_BRANCHING = 6_000  # for a refutation, with each ReLU and each integer


def value_in(model: Model, poly: Poly) -> mpq:
    """A monomial that the model lacks is 0."""
    return sum((c * model.get(m, ZERO) for m, c in poly.coefficients.items() if m), poly.constant)


def fails_in(model: Model, fact: Fact) -> bool:
    value = value_in(model, fact.poly)
    return value != 0 if fact.relation == "=" else value < 0 or (fact.relation == ">" and not value)


class Linear:
    def __init__(self, terms: Terms, budget: Budget, facts: Iterable[Known]) -> None:
        self.terms, self.budget, self._facts = terms, budget, list(facts)
        self._solver = Solver(terms, budget, self._facts)
        self._models: list[Model] = []  # which answer most questions without a search

    def assume(self, facts: Sequence[Known]) -> None:
        self._solver.assume(facts)
        self._facts += facts
        self._models = []

    def model(self) -> Model:
        """Where the last question ended."""
        values = self._solver.tableau.values
        return {m: values[column] for m, column in self._solver.program.monomials.items()}

    def relaxed_contradiction(self) -> Known | None:
        """0 > 0, if it follows with no case split. Only right after facts have been assumed."""
        return self._solver.refute([]) if self._solver.conflict() else None

    def contradiction(self, *, briefly: bool = False) -> Known | None:
        program, atoms = self._solver.program, self.terms.atoms
        names = {name for monomial in program.monomials for name, _ in monomial if name >= 0}
        branchings = len(program.whole) + 2 * sum(atoms[name].gate == "relu" for name in names)
        units = _ONE_QUESTION // 2 if briefly else _ONE_QUESTION + _PER_BRANCHING * branchings
        return self._answer(FALSE, units)

    def show(self, inequality: Fact) -> Known | None:
        monomials = inequality.poly.coefficients.keys() - {()}
        self.budget.spend(5 + len(monomials) * len(self._models))
        if any(monomials <= m.keys() and fails_in(m, inequality) for m in self._models):
            return None
        return self._answer(inequality, _ONE_QUESTION)

    def lower_bound(self, poly: Poly) -> Known | None:
        """poly - low >= 0, or > 0."""
        return self._solver.lower_bound(poly)

    def _answer(self, goal: Fact, units: int) -> Known | None:
        with self.budget.at_most(units):
            try:
                return self._solver.prove(goal)
            except Solved:
                self._models.append(self.model())
                return None
        # A search that is cut short may leave a clause half learnt.
        self._solver = Solver(self.terms, self.budget, self._facts)
        return self.relaxed_contradiction() if goal == FALSE else None
