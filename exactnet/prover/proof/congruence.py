"""Putting equal terms in the place of unknowns, however deep inside a term they stand."""

from collections.abc import Callable, Mapping, Sequence

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.terms import Terms, variable, variables
from ..tactic import Budget
from .derivation import UNCHANGED, Known, added, rewritten


def replaced(poly: Poly, values: Mapping[int, Poly]) -> Poly:
    """With these unknowns replaced where they are factors, though not inside gates."""
    return poly.substitute(lambda name: values.get(name) or Poly.unknown(name))


def of_gate(terms: Terms, name: int, equations: Sequence[Known]) -> Known:
    """A gate less the same gate of other arguments is 0. Each equation says old - new = 0."""
    gate, arguments, parameter = terms.atoms[name]
    news = [old - equation.poly for old, equation in zip(arguments, equations, strict=True)]
    template = terms.apply(gate, *variables(len(news)), parameter=parameter)
    difference = Poly.unknown(name) - terms.apply(gate, *news, parameter=parameter)
    return rewritten(difference, template, arguments, equations)


def of_polynomial(poly: Poly, equations: Mapping[int, Known]) -> Known:
    """The same for a polynomial, given an equation for each of its unknowns."""
    if poly.degree == 1:
        return added("=", [(c, equations[m[0][0]]) for m, c in poly.coefficients.items() if m])
    template = replaced(poly, {name: variable(index) for index, name in enumerate(equations)})
    new = replaced(poly, {name: Poly.unknown(name) - same.poly for name, same in equations.items()})
    return rewritten(
        poly - new, template, list(map(Poly.unknown, equations)), [*equations.values()]
    )


class Rewriter:
    """`equations` has, for each unknown that has been met, that it less its replacement is 0.

    `replace` may give an atom's own equation. What stands in for the atom is rewritten in turn.
    """

    def __init__(
        self, terms: Terms, budget: Budget, replace: Callable[[int], Known | None] = lambda _: None
    ) -> None:
        self.terms, self.budget, self._replace = terms, budget, replace
        self.equations: dict[int, Known] = {}

    def equation(self, poly: Poly) -> Known:
        """poly - its rewriting = 0."""
        stack, first = sorted(poly.unknowns()), dict[int, Known | None]()
        while stack:
            name = stack.pop()
            if name < 0 or name in self.equations:
                continue
            if name not in first:
                first[name] = self._replace(name)
            own = first[name]
            reads = sorted(own.poly.unknowns() - {name}) if own else self.terms.reads[name]
            if missing := [read for read in reads if read >= 0 and read not in self.equations]:
                stack += [name, *missing]
            elif own is not None:
                rest = self._of_term(Poly.unknown(name) - own.poly)
                self.equations[name] = added("=", [(ONE, own), (ONE, rest)])
            else:
                self.equations[name] = self._of_atom(name)
        return self._of_term(poly)

    def known(self, known: Known) -> Known:
        """No rule carries != along an equation, so such a fact stays as it is."""
        if known.fact.relation == "!=" or (same := self.equation(known.poly)) is UNCHANGED:
            return known
        return added(known.fact.relation, [(ONE, known), (-ONE, same)])

    def _of_term(self, term: Poly) -> Known:
        sames = {name: self.equations.get(name, UNCHANGED) for name in sorted(term.unknowns())}
        if all(same is UNCHANGED for same in sames.values()):
            return UNCHANGED
        self.budget.spend(50 + 10 * sum(len(same.poly.coefficients) for same in sames.values()))
        return of_polynomial(term, sames)

    def _of_atom(self, name: int) -> Known:
        sames = list(map(self._of_term, self.terms.atoms[name].arguments))
        if all(same is UNCHANGED for same in sames):
            return UNCHANGED
        return of_gate(self.terms, name, sames)
