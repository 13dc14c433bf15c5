"""What where(c, a, b) means: b + s*(a - b), for a term s that is 1 if c holds and 0 if not.

Gates are total, so the branch that is not chosen has some value, which is multiplied by 0.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.functions import FUNCTIONS
from ..kernel.work import spend
from .expression import Expression
from .operations import Operations
from .syntax import Choice, Comparison, Formula, Predicate
from .values import Value, each, entries

_NO, _YES = Poly.of(0), Poly.of(1)


class Choosing:
    """A condition on vectors is read entry by entry."""

    def __init__(self, operations: Operations, value: Callable[[Expression], Value]) -> None:
        self._operations, self._terms, self._value = operations, operations.terms, value

    def chosen(self, choice: Choice) -> Value:
        holds = self._truth(choice.condition)
        first = self._under(holds, partial(self._value, choice.first))
        second = self._under(_opposite(holds), partial(self._value, choice.second))
        _require_one_length(holds, first, second)
        return each(self._select, holds, first, second)

    def _select(self, holds: Poly, first: Poly, second: Poly) -> Poly:
        return second + self._operations.times(holds, first - second)

    def _under(self, holds: Value, read: Callable[[], Value]) -> Value:
        """What is read need only be defined where the condition holds."""
        if holds == _NO:
            return _NO
        spend(8)
        with self._operations.apart(holds) as needs:
            value = read()
        spend(16 * len(needs))
        for fact, defining in needs.items():
            self._operations.need(self._operations.guarded(fact, holds), defining=defining)
        return value

    def _truth(self, formula: Formula) -> Value:
        """1 or 0. A connective reads its right side only where its left leaves the outcome open."""
        if isinstance(formula, Comparison):
            sides, holds = list(map(self._value, formula.sides)), list[Value]()
            for sign, left, right in zip(formula.relations, sides, sides[1:], strict=False):
                holds.append(each(partial(self._compared, sign.text), left, right))
            return each(self._all, *holds)
        if isinstance(formula, Predicate):
            require(formula.name == "integer", f"{formula.name} cannot be used in a choice")
            value = self._value(formula.argument)
            return each(lambda z: self._compared("<=", z, self._terms.floor(z)), value)
        if formula.word == "not":
            return _opposite(self._truth(formula.parts[0]))
        # a or b is not (not a and not b), and a implies b is not (a and not b).
        is_open: Value = _YES
        for position, part in enumerate(formula.parts):
            truth = self._under(is_open, partial(self._truth, part))
            _require_one_length(is_open, truth, _NO)
            is_wanted = formula.word == "and" or (formula.word == "implies" and not position)
            truth = truth if is_wanted else _opposite(truth)
            is_open = each(self._all, is_open, truth) if position else truth
        return is_open if formula.word == "and" else _opposite(is_open)

    def _compared(self, sign: str, left: Poly, right: Poly) -> Poly:
        step = partial(FUNCTIONS["step"].formula, self._terms)
        if sign in ("=", "!="):
            is_equal = step(left - right) + step(right - left) - 1
            return is_equal if sign == "=" else 1 - is_equal
        holds = step(left - right if sign in (">=", "<") else right - left)
        return holds if "=" in sign else 1 - holds

    def _all(self, first: Poly, *others: Poly) -> Poly:
        return self._terms.relu(first + Poly.sum(others) - len(others)) if others else first


def _require_one_length(holds: Value, first: Value, second: Value) -> None:
    """A constant condition leaves one side unread, which must not change the value's length."""
    require(
        isinstance(holds, tuple)
        or holds.is_constant
        or len(entries(first)) == len(entries(second)),
        "one condition chooses between a vector and something of another length; for zeros "
        "write 0*v, or multiply by the condition, as in (t > 0)*v",
    )


def _opposite(holds: Value) -> Value:
    return each(lambda truth: 1 - truth, holds)
