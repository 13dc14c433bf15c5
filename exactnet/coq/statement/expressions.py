"""From expressions and formulas to trees, with what they need in order to be defined."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import pairwise
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ...claims.expression import SIZES, Expression, Operation
from ...claims.syntax import Choice, Comparison, Connective, Formula
from ...claims.words import DERIVED, REDUCTIONS, SYNONYMS
from ..errors import NotCovered
from . import words
from .choices import chosen
from .networks import Outputs
from .powers import power
from .sums import indexed
from .syntax import (
    ALWAYS,
    Printer,
    Symbol,
    Text,
    Tree,
    applied,
    as_tree,
    compare,
    every,
    implies,
    is_integer,
    joined,
    listed,
    negation,
)
from .values import (
    Value,
    Vector,
    constant,
    each,
    entries,
    flattened,
    is_plain,
    paired,
    whole_constant,
)

if TYPE_CHECKING:
    from .definitions import Definitions

_JOINS: dict[str, tuple[str, Callable[[Tree, Tree], Tree]]] = {
    "sum": ("Rplus", Tree.__add__),
    "prod": ("Rmult", Tree.__mul__),
    "max": ("Rmax", words.MAX),
    "min": ("Rmin", words.MIN),
}


class Reader:
    """Reads expressions in one scope. `needs` are the conditions for all it has read so far."""

    def __init__(
        self, definitions: Definitions, scope: Mapping[str, Value], printer: Printer | None = None
    ) -> None:
        self.definitions, self.scope, self.typing = definitions, scope, definitions.typing
        self.needs: dict[Tree, None] = {}
        self._printer = printer  # of the claim itself, whose vectors have names

    def inside(self, scope: Mapping[str, Value]) -> Reader:
        return Reader(self.definitions, scope)

    def need(self, tree: Tree, sign: str) -> None:
        """That it compares so with 0, unless that is plain to see."""
        if not is_plain(need := compare(tree, sign, 0)):
            self.needs[need] = None

    @contextmanager
    def under(self, condition: Tree) -> Iterator[None]:
        """What is read inside need only be defined where the condition holds."""
        outer, self.needs = self.needs, {}
        yield
        if new := [need for need in self.needs if need not in outer]:
            outer[implies(condition, every(*new))] = None
        self.needs = outer

    def take_needs(self) -> Tree:
        needs, self.needs = self.needs, {}
        return every(*needs)

    def value(self, expression: Expression) -> Value:
        stack: list[Value] = []
        subtracted: list[Value | None] = []  # beside each value, what it is the negative of
        for operation in expression.program:
            first = len(stack) - operation.arity
            values, negated = stack[first:], subtracted[first:]
            if operation.kind == "sum":
                value = values[0]
                for summand, opposite in zip(values[1:], negated[1:], strict=True):
                    join = Tree.__sub__ if opposite else Tree.__add__
                    value = each(join, value, opposite or summand)
            else:
                value = self._applied(operation, values)
            stack[first:] = [value]
            subtracted[first:] = [values[0] if operation.kind == "negate" else None]
        return stack[0]

    def scalar(self, expression: Expression) -> Tree:
        return entries(self.value(expression))[0]

    def formula(self, formula: Formula) -> Tree:
        if isinstance(formula, Connective):
            return entries(self._connective(formula, self.formula))[0]
        if isinstance(formula, Comparison):
            parts = []
            for sign, rows in self._comparisons(formula):
                facts = [compare(a, sign, b) for a, b in rows]
                parts.append(joined("Or" if sign == "<>" else "And", facts))
            return every(*parts)
        if formula.name == "layered":
            raise NotCovered("the word layered")
        value = self.value(formula.argument)
        return every(*map(is_integer, entries(value))) if formula.name == "integer" else ALWAYS

    def over(self, top: Tree, bottom: Tree) -> Tree:
        self.need(bottom, "<>")
        return top / bottom

    def call(self, name: str, values: Sequence[Value]) -> Value:
        definitions = self.definitions
        if name in definitions.claim.networks:
            network, x = definitions.network(name), flattened(values)
            if not network.is_total:
                self.needs[network.defined_at(x)] = None
            return network.at(x)
        name = name if name in definitions.declared else SYNONYMS.get(name, name)
        if name in definitions.declared or name in (*DERIVED, "factorial", "binomial"):
            return definitions.call(self, name, values)
        if name in REDUCTIONS:
            return _reduced(name, flattened(values))
        if name == "dot":
            return _reduced("sum", flattened([each(Tree.__mul__, *values)]))
        if name in words.FUNCTIONS:
            return each(partial(self._function, name), *values)
        special: dict[str, Callable[..., Tree]] = {
            "pow": partial(power, self),
            "fma": lambda a, b, c: a * b + c,
            "clamp": lambda z, low, high: words.MIN(words.MAX(z, low), high),
            "bit": _bit,
            "chebyshev": self._chebyshev,
        }
        if name not in special:
            raise NotCovered(f"the function {name}")
        return each(special[name], *values)

    def _applied(self, operation: Operation, values: list[Value]) -> Value:
        name, definitions = operation.token.text, self.definitions
        match operation.kind:
            case "number":
                return _number(name, operation.value)
            case "name":
                return self._named(name)
            case "group":
                return values[0]
            case "vector":
                return flattened(values)
            case "negate":
                return each(Tree.__neg__, *values)
            case "*":
                return each(Tree.__mul__, *values)
            case "/":
                return each(self.over, *values)
            case "^":
                return each(partial(power, self), *values)
            case "index":
                return self._entry(values[0], values[1])
            case "call" | "member":
                return self.call(name, values)
            case "iterate":
                return definitions.iterate(self, name, values)
            case "bound" if operation.bound and name in REDUCTIONS:
                return indexed(self, name, operation.bound)
            case "where" if operation.choice:
                return self._choice(operation.choice)
            case kind if kind in SIZES and name in definitions.claim.networks:
                return definitions.network(name).size(kind)
            case kind if kind in SIZES:
                raise NotCovered(f"the {kind} of a family of networks")
        raise NotCovered(f"the word {name}")

    def _named(self, name: str) -> Value:
        if name in self.scope:
            return self.scope[name]
        if name in self.definitions.sequences:
            return self.definitions.sequences[name].symbol()
        if name in ("pi", "e"):
            return words.PI() if name == "pi" else words.EXP(as_tree(1))
        return self.definitions.call(self, name, [])

    def _function(self, name: str, z: Tree) -> Tree:
        for need in words.needs(name, z):
            self.need(*need)
        return words.FUNCTIONS[name](z)

    def _chebyshev(self, degree: Tree, z: Tree) -> Tree:
        return self.definitions.chebyshev(whole_constant(degree, "a degree"), z)

    def _entry(self, vector: Value, index: Value) -> Value:
        for sequence in self.definitions.sequences.values():
            if isinstance(vector, Tree) and vector.symbol is sequence.symbol and not vector.parts:
                return each(partial(sequence.entry, self.typing), index)
        (position,) = entries(index)
        if (known := constant(position)) is not None:
            return entries(vector)[int(known) - 1]
        position = self.typing.count(position)
        shown = self._printer.count(position) if self._printer else None
        if isinstance(vector, Outputs):
            return vector.source.network.entry(vector.source.inputs, position, shown)
        vector = flattened([vector])
        text = applied("entry", vector.text, shown) if vector.text and shown else None
        return replace(selection(len(vector))(position, *vector), text=text)

    def _choice(self, choice: Choice) -> Value:
        condition = self._condition(choice.condition)
        whole = joined("Or", entries(condition))  # the kernel refuses needs under a vector
        with self.under(whole):
            first = self.value(choice.first)
        with self.under(negation(whole)):
            second = self.value(choice.second)
        return each(chosen, condition, first, second)

    def _condition(self, formula: Formula) -> Value:
        """The condition of a choice, which is read entry by entry."""
        if isinstance(formula, Connective):
            return self._connective(formula, self._condition)
        if isinstance(formula, Comparison):
            parts = [
                Vector(compare(a, sign, b) for a, b in rows)
                for sign, rows in self._comparisons(formula)
            ]
            return each(every, *(part if part[1:] else part[0] for part in parts))
        return each(is_integer, self.value(formula.argument))

    def _comparisons(self, comparison: Comparison) -> list[tuple[str, list[tuple[Tree, ...]]]]:
        sides = pairwise(map(self.value, comparison.sides))
        signs = (sign.text.replace("!=", "<>") for sign in comparison.relations)
        return [(sign, paired(*pair)) for sign, pair in zip(signs, sides, strict=True)]

    def _connective(self, formula: Connective, read: Callable[[Formula], Value]) -> Value:
        """Its right side is only read where its left leaves the outcome open."""
        word, (first, *others) = formula.word, formula.parts
        left = read(first)
        if word == "not":
            return each(negation, left)
        rest = Connective(word, tuple(others)) if others[1:] else others[0]
        whole = every(*entries(left))
        with self.under(negation(whole) if word == "or" else whole):
            right = read(rest)
        return each(lambda a, b: Tree(word.capitalize(), (a, b)), left, right)


class Selection:
    """Marks the symbol for `entry` at an index that varies."""


@cache
def selection(length: int) -> Symbol:
    def show(index: Text, *items: Text) -> Text:
        return applied("entry", listed(items), index)

    return Symbol(show, 1 + length, words.FIRST, detail=Selection())


def _reduced(name: str, vector: Vector) -> Tree:
    operator, join = _JOINS[name]
    tree = reduce(join, vector)
    return (
        replace(tree, text=applied("reduce", Text(operator), vector.text)) if vector.text else tree
    )


def _bit(number: Tree, position: Tree, width: Tree | None = None) -> Tree:
    return words.bits(whole_constant(width, "a width") if width else 1)(number, position)


def _number(text: str, value: mpq) -> Tree:
    """As the user wrote it, if that was in decimal."""
    match = re.fullmatch(r"([0-9]+)\.?([0-9]*?)0*(?:[eE]([-+]?[0-9]{1,4}))?", text)
    if match is None or len(text) > 200:
        return words.number(value)
    digits, places, exponent = int(match[1] + match[2]), len(match[2]), int(match[3] or 0)
    tree = Tree("Decimal", value=(digits, places)) if places else as_tree(digits)
    if exponent:
        scale = words.raised(as_tree(10), abs(exponent))
        tree = tree * scale if exponent > 0 else tree / scale
    return tree if constant(tree) == value else words.number(value)
