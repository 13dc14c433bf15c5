"""where(c, a, b), and the comparison that counts as 1 or 0."""

from dataclasses import replace
from functools import cache

from .syntax import Printer, Symbol, Text, Tree, applied, as_tree, real
from .words import FLOOR, RELU, STEP, spelled


def chosen(condition: Tree, first: Tree, second: Tree) -> Tree:
    holds = indicator(condition)
    if (first, second) == (as_tree(1), as_tree(0)):
        return holds
    return _CHOOSE(holds, first, second)


def _show_choice(holds: Text, first: Text, second: Text) -> Text:
    if holds.text.startswith("indicator ("):
        return applied("choose", Text(holds.text.removeprefix("indicator ")), first, second)
    return applied("blend", holds, first, second)


_CHOOSE = spelled(Symbol(_show_choice, 3), lambda s, a, b: b + s * (a - b), "unfold blend; ring")


def indicator(condition: Tree) -> Tree:
    """A symbol for the condition's form, applied to the sides of its comparisons."""
    sides: list[Tree] = []

    def form(formula: Tree) -> Tree:
        if formula.kind not in ("Compare", "IsInteger"):
            return replace(formula, parts=tuple(map(form, formula.parts)))
        sides.extend(side for side in formula.parts if side not in sides)
        return replace(formula, parts=tuple(real(sides.index(side)) for side in formula.parts))

    return _indicator(form(condition), len(sides))(*sides)


@cache
def _indicator(form: Tree, arity: int) -> Symbol:
    symbol = Symbol(lambda *sides: applied("indicator", Printer((), sides)(form)), arity)
    if form.kind == "IsInteger":
        return spelled(symbol, lambda z: STEP(FLOOR(z) - z), "apply indicator_integer")
    return spelled(symbol, lambda *_: _truth(form), "by_indicators")


def _truth(form: Tree) -> Tree:
    """As claims/choices.py spells it."""
    if form.kind == "Compare":
        (left, right), sign = form.parts, form.value
        if sign in ("=", "<>"):
            equal = STEP(left - right) + STEP(right - left) - 1
            return equal if sign == "=" else 1 - equal
        holds = STEP(left - right if sign in (">=", "<") else right - left)
        return holds if "=" in sign else 1 - holds
    first, *others = map(indicator, form.parts)
    if form.kind == "Not":
        return 1 - first
    if form.kind == "And":
        return RELU(first + others[0] - 1)
    return 1 - RELU((1 - first if form.kind == "Or" else first) - others[0])
