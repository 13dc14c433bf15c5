"""Deriving one polynomial fact from others, by the cheapest method that will do."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ...kernel.facts import Fact
from ..proof.derivation import Known, given, squeezed, summed
from ..tactic import Budget, Unknown
from .identities import negated
from .orthant import by_coefficients
from .ring import MOST_DEGREE, Ring

_BRIEF = 30_000  # units for each method that needs no solver
_FEW_CUTS = 400


def derived(goal: Fact, known: Sequence[Known], budget: Budget, *, thoroughly: bool) -> Known:
    """Every unknown is taken for a real variable. The goal is an inequality or an equation."""
    if goal.is_trivial:
        return given(goal)
    if same := [other for other in known if other.fact == goal]:
        return same[0]
    if goal.relation == "=":
        sides = (Fact(">=", side) for side in (goal.poly, -goal.poly))
        return _from_equations(goal, known, budget) or squeezed(
            *(derived(side, known, budget, thoroughly=thoroughly) for side in sides)
        )
    with suppress(Unknown):
        return by_coefficients(goal, known, budget, cuts=False)
    from .squares import by_squares

    squares, cuts = (
        partial(method, goal, known, budget) for method in (by_squares, by_coefficients)
    )
    methods = [(partial(squares, exactly=True), _BRIEF // 4 if thoroughly else _BRIEF)]
    methods.append((partial(cuts, cuts=True), _FEW_CUTS * (4 if thoroughly else 1)))
    if thoroughly:
        methods += [
            (partial(squares, exactly=False), budget.left * 3 // 4),
            (partial(cuts, cuts=True), budget.left // 8),
        ]
    for method, units in methods:
        with suppress(Unknown), budget.limited(units):
            return method()
    budget.spend(0)
    raise Unknown("no sum of squares shows it")


def _from_equations(goal: Fact, known: Sequence[Known], budget: Budget) -> Known | None:
    equations = [other for other in known if other.fact.relation == "="]
    polys = [goal.poly, *(equation.poly for equation in equations)]
    if not equations or (degree := max(poly.degree for poly in polys)) > MOST_DEGREE - 2:
        return None
    ring = Ring({name for poly in polys for name in poly.unknowns()}, budget)
    for equation in equations:
        ring.learn(equation)
    ring.complete(degree + 2)
    remainder, multiples = ring.reduction(ring.packed(goal.poly))
    return None if remainder else summed(goal, negated(multiples))
