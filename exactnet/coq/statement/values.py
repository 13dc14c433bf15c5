"""Vectors of trees, and what can be seen from a tree alone: its value, its sign and its type."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from math import prod

from gmpy2 import mpq

from ..errors import NotCovered
from .syntax import INVERSE, MULTIPLY, Text, Tree, literal, natural
from .words import EXP, INVERSE_RAISED, RAISED, REAL_POWER, RELU

LARGEST_LITERAL = 10**6  # Coq's nat is unary


class Vector(tuple[Tree, ...]):
    text: Text | None = None  # of the whole list, if it has a name


Value = Tree | Vector


def entries(value: Value) -> Sequence[Tree]:
    return value if isinstance(value, Vector) else (value,)


def flattened(values: Sequence[Value]) -> Vector:
    if len(values) == 1 and isinstance(values[0], Vector):
        return values[0]
    return Vector(tree for value in values for tree in entries(value))


def paired(*values: Value) -> list[tuple[Tree, ...]]:
    """The entries side by side. A single number goes with every entry of a vector."""
    vectors = list(map(entries, values))
    length = max(map(len, vectors))
    return list(zip(*([*v] * length if len(v) == 1 else v for v in vectors), strict=True))


def each(function: Callable[..., Tree], *values: Value) -> Value:
    results = Vector(function(*row) for row in paired(*values))
    return results if any(isinstance(value, Vector) for value in values) else results[0]


def shape(values: Sequence[Value]) -> tuple[int, ...]:
    return tuple(len(value) if isinstance(value, Vector) else 0 for value in values)


def shaped(trees: Sequence[Tree], lengths: Sequence[int]) -> list[Value]:
    rest = iter(trees)
    return [Vector(next(rest) for _ in range(n)) if n else next(rest) for n in lengths]


def constant(tree: Tree) -> mpq | None:
    """Its value, if it is plain arithmetic on numbers."""
    kind, symbol = tree.kind, tree.symbol
    if kind in ("Integer", "Literal"):
        return mpq(tree.value if kind == "Integer" else tree.value[1])
    if kind == "Decimal":
        return mpq(tree.value[0], 10 ** tree.value[1])
    if symbol and isinstance(symbol.detail, mpq):
        return symbol.detail
    is_arithmetic = symbol in (MULTIPLY, INVERSE, RAISED) if symbol else bool(tree.parts)
    values = []
    for part in tree.parts if is_arithmetic else ():
        if (value := constant(part)) is None:
            return None
        values.append(value)
    if kind in ("Add", "Plus", "Natural", "Next"):
        return sum(values, mpq(kind == "Next"))
    if kind == "Times" or symbol is MULTIPLY:
        return prod(values, start=mpq(1))
    if kind == "Raised" or symbol is RAISED:
        return values[0] ** int(values[1])
    if symbol is INVERSE:
        return 1 / values[0] if values[0] else None
    return -values[0] if kind == "Negate" else None


def whole_constant(tree: Tree, what: str) -> int:
    value = constant(tree)
    if value is None or value.denominator != 1:
        raise NotCovered(f"{what} that is not a plain integer")
    return int(value)


def is_positive(tree: Tree, *, strictly: bool = True) -> bool:
    """Whether its form shows that it is above 0, or else at least 0."""
    kind, symbol, parts = tree.kind, tree.symbol, tree.parts
    if (value := constant(tree)) is not None:
        return value > 0 or (value == 0 and not strictly)
    if kind == "Counter":
        return not strictly or tree.origin == POSITIVE
    if kind in ("Add", "Plus"):
        enough = not strictly or any(map(is_positive, parts))
        return enough and all(is_positive(part, strictly=False) for part in parts)
    if kind in ("Times", "Natural") or symbol in (MULTIPLY, INVERSE):
        return all(is_positive(part, strictly=strictly) for part in parts)
    if kind == "Raised" or symbol in (RAISED, INVERSE_RAISED):
        return is_positive(parts[0], strictly=strictly)
    return kind == "Next" or symbol in (EXP, REAL_POWER) or (symbol is RELU and not strictly)


def is_plain(need: Tree) -> bool:
    """Whether its form shows that a condition for being defined holds."""
    if need.kind == "Compare":
        z, sign = need.parts[0], need.value
        return is_positive(z, strictly=sign != ">=") or (sign == "<>" and bool(constant(z)))
    if need.symbol and isinstance(body := need.symbol.detail, Tree):
        return is_plain(body.at(dict(zip(need.symbol.parameters, need.parts, strict=True))))
    return need.kind == "And" and all(map(is_plain, need.parts))


POSITIVE = "an index from 1 up"  # the origin of such a counter
_NATURAL_KINDS = {"Add": "Plus", MULTIPLY: "Times", RAISED: "Raised"}


def as_natural(tree: Tree) -> Tree | None:
    """The same number as a tree of type nat, if it has that form."""
    if tree.kind == "Natural":
        return tree.parts[0]
    if kind := _NATURAL_KINDS.get(tree.symbol or tree.kind):
        parts = tuple(filter(None, map(as_natural, tree.parts)))
        if len(parts) == 2:
            return Tree(kind, parts)
    value = constant(tree)
    is_small = value is not None and value.denominator == 1 and 0 <= value <= LARGEST_LITERAL
    return literal(int(value)) if value is not None and is_small else None


class Typing:
    """Which variables have the type nat: those that can, and that are used to count.

    A translation starts from a guess, and is made again until `revised` leaves it as it is.
    """

    def __init__(self, refused: frozenset[Hashable] = frozenset()) -> None:
        self.refused, self._failed = refused, set[Hashable]()
        self._offered: set[Hashable] = set()
        # For a parameter, the variables in its arguments. Under None, those that count outright.
        self._feeds: defaultdict[Hashable, set[Hashable]] = defaultdict(set)

    def offer(self, variable: Hashable) -> bool:
        """Whether it is a nat this time."""
        if variable not in self.refused:
            self._offered.add(variable)
        return variable not in self.refused

    def want(self, variable: Hashable) -> None:
        self._feeds[None].add(variable)

    def count(self, tree: Tree, parameter: Hashable = None) -> Tree:
        """The tree where a nat is wanted. If it is not one, `parameter` must not be either."""
        count = as_natural(tree)
        if count is None:
            self._failed.add(parameter)
            return tree
        self._feeds[parameter] |= {part.origin for part in count.walk() if part.origin}
        return natural(count)

    def revised(self) -> Typing | None:
        wanted, stack = set[Hashable](), list[Hashable]([None])
        while stack:
            new = self._feeds[stack.pop()] - wanted
            wanted |= new
            stack += new
        dropped = self._failed & self._offered or self._offered - wanted
        return Typing(self.refused | dropped) if dropped else None
