"""Deriving one polynomial fact from others, by the cheapest method that will do."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..proof.derivation import Known, given, squeezed, summed
from ..tactic import Budget, Unknown
from .identities import negated
from .orthant import by_coefficients
from .ring import MOST_DEGREE, Ring

_BRIEF = 30_000  # units for each method that needs no solver
_FEW_CUTS, _COMPLETING = 400, 800


def derived(
    goal: Fact, known: Sequence[Known], budget: Budget, failed: set[object], *, thoroughly: bool
) -> Known:
    """Every unknown is taken for a real variable. The goal is an inequality or an equation.

    `failed` is as for `by_squares`.
    """
    if goal.is_trivial:
        return given(goal)
    if same := [other for other in known if other.fact == goal]:
        return same[0]
    if goal.relation == "=":
        sides = (Fact(">=", side) for side in (goal.poly, -goal.poly))
        return _from_equations(goal, known, budget) or squeezed(
            *(derived(side, known, budget, failed, thoroughly=thoroughly) for side in sides)
        )
    if not known and _is_negative_somewhere(goal.poly):
        raise Unknown("no sum of squares shows it")
    with suppress(Unknown):
        return by_coefficients(goal, known, budget, cuts=False)
    from .squares import by_completing, by_squares

    if not known and goal.poly.degree == 2:
        return by_completing(goal, budget)
    if goal.poly.degree <= MOST_DEGREE:
        with suppress(Unknown), budget.limited(_COMPLETING):
            return by_completing(goal, budget)
    squares = partial(by_squares, goal, known, budget, failed)
    cuts = partial(by_coefficients, goal, known, budget, cuts=True)
    methods = [(partial(squares, exactly=True), _BRIEF // 4 if thoroughly else _BRIEF)]
    if known or thoroughly:
        methods.append((cuts, _FEW_CUTS * (4 if thoroughly else 1)))
    if thoroughly:
        methods += [
            (partial(squares, exactly=False), budget.left * 3 // 4),
            (cuts, budget.left // 8),
        ]
    for method, units in methods:
        with suppress(Unknown), budget.limited(units):
            return method()
    budget.spend(0)
    raise Unknown("no sum of squares shows it")


def _is_negative_somewhere(poly: Poly) -> bool:
    """Each of these monomials outweighs all the others somewhere, as it is first in some order."""
    names = sorted(poly.unknowns())
    rows = {tuple(map(dict(m).get, names, repeat(0))): c for m, c in poly.coefficients.items()}
    firsts = (max(rows), min(rows), max(rows, key=lambda row: (sum(row), row))) if rows else ()
    return any(rows[row] < 0 or any(n % 2 for n in row) for row in firsts)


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
