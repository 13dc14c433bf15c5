"""Sums, products, maxima and minima over an index. Each is a symbol in its free variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...claims.syntax import Bound
from . import words
from .clauses import NEXT, PREVIOUS, Clauses, Recursion, other_arguments
from .syntax import (
    ALWAYS,
    IMPLIES,
    Law,
    Printer,
    Symbol,
    Text,
    Tree,
    applied,
    as_tree,
    compare,
    counter,
    equivalent,
    literal,
    natural,
    real,
)
from .values import LARGEST_LITERAL, POSITIVE, Value, constant, each, flattened, shape, shaped

if TYPE_CHECKING:
    from .expressions import Reader

_WORDS = {"sum": "sum", "prod": "product", "max": "maximum", "min": "minimum"}
_EMPTY = {"sum": 0, "prod": 1}
_JOINS: dict[str, Callable[[Tree, Tree], Tree]] = {
    "sum": Tree.__add__,
    "prod": Tree.__mul__,
    "max": words.MAX,
    "min": words.MIN,
}


def indexed(reader: Reader, kind: str, bound: Bound) -> Value:
    factor, names = bound.domain.factors[0], reader.definitions.names
    low, high = (reader.scalar(end) for end in (factor.low, factor.high) if end)
    tokens = (operation.token for operation in bound.body.operations)
    free = list(
        dict.fromkeys(t.text for t in tokens if t.kind == "name" and t.text in reader.scope)
    )
    values = [reader.scope[name] for name in free]
    arguments = list(flattened(values))
    inner = dict(
        zip(free, shaped(list(map(real, range(len(arguments)))), shape(values)), strict=True)
    )

    least, name = constant(low), names.own(bound.name.text)
    if least is not None and least.denominator == 1 and 0 <= least <= LARGEST_LITERAL:
        first = int(least)
        index = natural(counter(0, POSITIVE if first else None))
        if not first and kind in _EMPTY:
            high = _one_more(high)
    else:  # the terms are counted from 1
        first, name, high = 1, names.fresh(name), _one_more(high - low)
        if least is None:
            arguments.append(low - 1)
        before = real(len(arguments) - 1) if least is None else words.number(least - 1)
        index = before + natural(counter(0, POSITIVE))

    body = reader.inside({**inner, bound.name.text: index})
    value, needs = body.value(bound.body), body.take_needs()
    high = reader.typing.count(high)

    def total(term: Tree) -> Tree:
        known = reader.definitions.sums
        key = kind, first, len(arguments), term
        if key not in known:
            known[key] = _Sum(kind, first, len(arguments), name).define(term, needs)
        reader.needs |= {guard(high, *arguments): None for guard in known[key].guards}
        return known[key].members[0](high, *arguments)

    return each(total, value)


def _one_more(tree: Tree) -> Tree:
    return tree.parts[0] if tree.kind == "Add" and constant(tree.parts[1]) == -1 else tree + 1


class _Sum:
    """From 0, a sum or a product takes the number of its terms, which may be none."""

    def __init__(self, kind: str, first: int, arity: int, index: str) -> None:
        self.kind, self.first, self.arity, self.index = kind, first, arity, index
        self.is_below = not first and kind in _EMPTY
        self.start = first - (kind in _EMPTY and not self.is_below)

    def define(self, term: Tree, needs: Tree) -> Recursion:
        recursion = Recursion(_WORDS[self.kind], self.start)
        recursion.members.append(self._value(recursion, term))
        if needs != ALWAYS:
            recursion.guards.append(self._guard(recursion, needs))
        return recursion

    def _symbol(self, word: str, body: Tree) -> Symbol:
        def show(last: Text, *others: Text) -> Text:
            text = Printer([Text(self.index)], others)(body).text
            function = Text(f"fun {self.index} => {text}", IMPLIES + 1)
            if self.is_below:
                return applied(f"{word}_below", last, function)
            return applied(word, Text(str(self.first)), last, function)

        return Symbol(show, 1 + self.arity, words.FIRST)

    def _last(self, body: Tree) -> Tree:
        return body if self.is_below else body.at_counter(NEXT.parts[0])

    def _value(self, recursion: Recursion, term: Tree) -> Symbol:
        symbol = self._symbol(recursion.name, term)
        others, start = other_arguments(symbol), literal(self.start)
        empty = as_tree(_EMPTY[self.kind]) if self.kind in _EMPTY else term.at_counter(start)
        step = _JOINS[self.kind](symbol(PREVIOUS, *others), self._last(term))
        opened = f"unfold {recursion.name}_below" if self.is_below else "idtac"
        opened += f"; unfold {recursion.name} at 1"
        symbol.detail = Clauses(
            recursion,
            Law(compare(symbol(natural(start), *others), "=", empty), f"{opened}; by_no_terms"),
            Law(
                compare(symbol(NEXT, *others), "=", step),
                f"{opened}; by_last_term",
                recursion.past_start,
            ),
        )
        return symbol

    def _guard(self, recursion: Recursion, needs: Tree) -> Symbol:
        symbol = self._symbol("each", needs)
        symbol.is_predicate = True
        others, start = other_arguments(symbol), literal(self.start)
        word, base = "each_below" if self.is_below else "each", symbol(natural(start), *others)
        step = Tree("And", (symbol(PREVIOUS, *others), self._last(needs)))
        symbol.detail = Clauses(
            recursion,
            Law(base, f"apply {word}_empty")
            if self.kind in _EMPTY
            else Law(equivalent(base, needs.at_counter(start)), "refine (each_single _ _)"),
            Law(
                equivalent(symbol(NEXT, *others), step),
                f"intros; apply {word}_next; lia",
                recursion.past_start,
            ),
        )
        return symbol
