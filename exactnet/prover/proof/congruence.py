"""Putting equal terms in the place of unknowns, however deep inside a term they stand."""

from collections.abc import Callable

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import Terms, variable, variables
from ..tactic import Budget
from .derivation import Known, added, given, rewritten

_UNCHANGED = given(Fact("=", Poly.of(0)))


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
        if known.fact.relation == "!=" or (same := self.equation(known.poly)) is _UNCHANGED:
            return known
        return added(known.fact.relation, [(ONE, known), (-ONE, same)])

    def _of_term(self, term: Poly) -> Known:
        sames = {name: self.equations.get(name, _UNCHANGED) for name in sorted(term.unknowns())}
        if all(same is _UNCHANGED for same in sames.values()):
            return _UNCHANGED
        self.budget.spend(50 + 10 * sum(len(same.poly.coefficients) for same in sames.values()))
        if term.degree == 1:
            return added("=", [(c, sames[m[0][0]]) for m, c in term.coefficients.items() if m])
        places = {name: variable(index) for index, name in enumerate(sames)}
        new = term.substitute(lambda name: Poly.unknown(name) - sames[name].poly)
        olds = list(map(Poly.unknown, sames))
        return rewritten(term - new, term.substitute(places.__getitem__), olds, [*sames.values()])

    def _of_atom(self, name: int) -> Known:
        terms, (gate, arguments, parameter) = self.terms, self.terms.atoms[name]
        sames = list(map(self._of_term, arguments))
        if all(same is _UNCHANGED for same in sames):
            return _UNCHANGED
        news = [old - same.poly for old, same in zip(arguments, sames, strict=True)]
        template = terms.apply(gate, *variables(len(news)), parameter=parameter)
        difference = Poly.unknown(name) - terms.apply(gate, *news, parameter=parameter)
        return rewritten(difference, template, arguments, sames)
