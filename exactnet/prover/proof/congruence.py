"""Putting equal terms in the place of atoms, however deep inside a term they stand."""

from collections.abc import Callable

from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import variable, variables
from ..deep.normal.linear_forms import Forms
from .derivation import Known, added, given, rewritten


def rewriting(forms: Forms, poly: Poly, replace: Callable[[int], Known | None]) -> Known:
    """poly - an equal term = 0, in which no name is left.

    `replace` may give an atom's own equation. What stands in for the atom is rewritten in turn.
    """
    terms, nothing = forms.terms, given(Fact("=", Poly.of(0)))
    first: dict[int, Known | None] = {}
    equations: dict[int, Known] = {}

    def of_term(term: Poly) -> Known:
        names = sorted(term.unknowns())
        sames = [equations.get(name, nothing) for name in names]
        if all(same is nothing for same in sames):
            return nothing
        olds = list(map(Poly.unknown, names))
        template = term.substitute(lambda name: variable(names.index(name)))
        new = template.substitute(lambda name: olds[-1 - name] - sames[-1 - name].poly)
        forms.effort.spend(50 + 10 * len(new.coefficients))
        return rewritten(term - new, template, olds, sames)

    def of_atom(name: int) -> Known:
        (gate, arguments, parameter), value = terms.atoms[name], Poly.unknown(name)
        if (own := first[name]) is not None:
            return added("=", [(ONE, own), (ONE, of_term(value - own.poly))])
        sames = list(map(of_term, arguments))
        if all(same is nothing for same in sames):
            return nothing
        news = [old - same.poly for old, same in zip(arguments, sames, strict=True)]
        template = terms.apply(gate, *variables(len(news)), parameter=parameter)
        difference = value - terms.apply(gate, *news, parameter=parameter)
        return rewritten(difference, template, arguments, sames)

    stack = sorted(poly.unknowns())
    while stack:
        name = stack.pop()
        if name < 0 or name in equations:
            continue
        if name not in first:
            first[name] = replace(name) or (
                forms.equation(name) if name in forms.definitions else None
            )
        own = first[name]
        reads = sorted(own.poly.unknowns() - {name}) if own else terms.reads[name]
        if missing := [read for read in reads if read >= 0 and read not in equations]:
            stack += [name, *missing]
        else:
            equations[name] = of_atom(name)
    return of_term(poly)
