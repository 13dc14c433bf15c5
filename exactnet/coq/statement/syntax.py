"""Syntax trees, as checker/Formulas.v defines them, and the text that each one means."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

from gmpy2 import mpz

from ...kernel.gates import GateName, Parameter

# Coq's levels of precedence. A greater one binds more loosely.
ATOM, APPLICATION, POWER, SIGN, PRODUCT, SUM = 0, 10, 30, 35, 40, 50
COMPARISON, NOT, AND, OR, IMPLIES = 70, 75, 80, 85, 99
ORDERS = {
    "<": "Less", "<=": "AtMost", "=": "Equal", "<>": "Unequal", ">=": "AtLeast", ">": "Greater",
}  # fmt: skip


class Text(NamedTuple):
    text: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def applied(name: str, *arguments: Text) -> Text:
    words = [name, *(argument.within(ATOM) for argument in arguments)]
    return Text(" ".join(words), APPLICATION if arguments else ATOM)


def infix(left: Text, sign: str, right: Text, level: int) -> Text:
    to_right = level in (AND, OR, IMPLIES)
    ends = (
        left.within(level - (to_right or level in (POWER, COMPARISON))),
        right.within(level - (not to_right)),
    )
    return Text(f" {sign} ".join(ends), level)


def listed(items: Sequence[Text]) -> Text:
    return Text(f"[{'; '.join(item.text for item in items)}]")


class Law(NamedTuple):
    """For all values, the premises imply the conclusion. `script` proves that, once it is read."""

    conclusion: Tree
    script: str
    premises: tuple[Tree, ...] = ()

    @property
    def formula(self) -> Tree:
        return reduce(
            lambda rest, first: implies(first, rest), self.premises[::-1], self.conclusion
        )


@dataclass(eq=False)
class Symbol:
    """A function or a predicate. Each is its own: two with one name are not equal."""

    show: Callable[..., Text]
    arity: int = 1
    counts: frozenset[int] = frozenset()  # the positions of the arguments that Coq takes as nat
    is_predicate: bool = False
    native: str | None = None  # the checker's own gate, if it has one
    gate: tuple[GateName, Parameter] | None = None  # the kernel's gate, if it is one
    law: Law | None = None  # what it is in simpler terms, with a variable for each argument
    detail: Any = None  # what else is known of it: its clauses, its network or its value
    meaning: str | None = None  # as a term in `ns` and `xs`, where `show` will not do

    def __call__(self, *arguments: Tree) -> Tree:
        return Tree("Holds" if self.is_predicate else "Apply", arguments, self)

    @property
    def parameters(self) -> list[Tree]:
        """Variables for its arguments. Counts and reals are numbered apart."""
        return variables([position in self.counts for position in range(self.arity)])


@dataclass(frozen=True)
class Tree:
    """`kind` is a constructor in Formulas.v, and `value` is its field that is not a tree."""

    kind: str
    parts: tuple[Tree, ...] = ()
    value: Any = None
    text: Text | None = field(default=None, compare=False)  # a shorter way to say the same
    origin: Any = field(default=None, compare=False)  # of a counter: whose variable it is

    @cached_property
    def _hash(self) -> int:
        return hash((self.kind, self.parts, self.value))

    def __hash__(self) -> int:
        return self._hash

    def __add__(self, other: Tree | int) -> Tree:
        return Tree("Add", (self, as_tree(other)))

    def __sub__(self, other: Tree | int) -> Tree:
        return self + Tree("Negate", (as_tree(other),))

    def __rsub__(self, other: int) -> Tree:
        return as_tree(other) - self

    def __neg__(self) -> Tree:
        """Coq reads a sign before a numeral as part of it."""
        if self.kind == "Integer" and self.value >= 0:
            return as_tree(-self.value)
        if self.kind == "Decimal" and self.value[0] > 0:
            return Tree("Decimal", value=(-self.value[0], self.value[1]))
        return Tree("Negate", (self,))

    def __mul__(self, other: Tree | int) -> Tree:
        return MULTIPLY(self, as_tree(other))

    def __truediv__(self, other: Tree | int) -> Tree:
        return self * INVERSE(as_tree(other))

    @property
    def symbol(self) -> Symbol | None:
        return self.value if self.kind in ("Apply", "Holds") else None

    def walk(self) -> Iterator[Tree]:
        stack = [self]
        while stack:
            yield (tree := stack.pop())
            stack += tree.parts

    def at(self, values: Mapping[Tree, Tree]) -> Tree:
        """With these values for its variables."""
        if self in values:
            return values[self]
        if self.kind == "Counter" and (value := values.get(natural(self))):
            return value.parts[0]
        return replace(self, parts=tuple(part.at(values) for part in self.parts))

    def at_counter(self, count: Tree) -> Tree:
        return self.at({counter(0): count})


MULTIPLY = Symbol(
    lambda a, b: infix(a, "*", b, PRODUCT), 2, native="Multiply", gate=("product", ())
)
INVERSE = Symbol(
    lambda a: Text(f"/ {a.within(POWER)}", SIGN), native="Inverse", gate=("inverse", ())
)
ALWAYS = Tree("Always")


def as_tree(value: Tree | int) -> Tree:
    return value if isinstance(value, Tree) else Tree("Integer", value=int(value))


def real(index: int) -> Tree:
    return Tree("Real", value=index)


def counter(index: int, origin: object = None) -> Tree:
    return Tree("Counter", value=index, origin=origin)


def literal(n: int) -> Tree:
    return Tree("Literal", value=(str(n), n))


def natural(count: Tree) -> Tree:
    """A tree of type nat, as a real."""
    return Tree("Natural", (count,))


def successor(count: Tree) -> Tree:
    return Tree("Next", (count,))


def variables(are_counts: Sequence[bool]) -> list[Tree]:
    trees: list[Tree] = []
    counts = 0
    for is_count in are_counts:
        trees.append(natural(counter(counts)) if is_count else real(len(trees) - counts))
        counts += is_count
    return trees


def compare(left: Tree | int, sign: str, right: Tree | int) -> Tree:
    return Tree("Compare", (as_tree(left), as_tree(right)), sign)


def is_integer(z: Tree) -> Tree:
    return Tree("IsInteger", (z,))


def negation(formula: Tree) -> Tree:
    return Tree("Not", (formula,))


def implies(first: Tree, second: Tree) -> Tree:
    return second if first == ALWAYS else Tree("Implies", (first, second))


def joined(word: str, parts: Sequence[Tree]) -> Tree:
    """ "And" or "Or", grouped to the right as Coq does."""
    kept = [part for part in parts if word == "Or" or part != ALWAYS] or [ALWAYS]
    return reduce(lambda rest, first: Tree(word, (first, rest)), reversed(kept))


def every(*parts: Tree) -> Tree:
    return joined("And", parts)


def equivalent(left: Tree, right: Tree) -> Tree:
    return Tree("And", (Tree("Implies", (left, right)), Tree("Implies", (right, left))))


_INFIX = {
    "Plus": ("+", SUM), "Times": ("*", PRODUCT), "Raised": ("^", POWER), "Add": ("+", SUM),
    "And": ("/\\", AND), "Or": ("\\/", OR), "Implies": ("->", IMPLIES),
}  # fmt: skip
_PREFIX = {"Next": "S", "Natural": "INR", "IsInteger": "integer"}


@dataclass(frozen=True)
class Printer:
    """It knows what each variable is called."""

    counts: Sequence[Text]
    reals: Sequence[Text]

    def __call__(self, tree: Tree) -> Text:
        kind, parts, value = tree.kind, tree.parts, tree.value
        if tree.text:
            return tree.text
        if kind in ("Counter", "Real"):
            return (self.counts if kind == "Counter" else self.reals)[int(value)]
        if kind == "Add" and parts[1].kind == "Negate":
            return infix(self(parts[0]), "-", self(parts[1].parts[0]), SUM)
        if tree.symbol is MULTIPLY and parts[1].symbol is INVERSE:
            return infix(self(parts[0]), "/", self(parts[1].parts[0]), PRODUCT)
        if tree.symbol:
            counts = tree.symbol.counts
            texts = (self.count(p) if i in counts else self(p) for i, p in enumerate(parts))
            return tree.symbol.show(*texts)
        if kind == "And" and _is_chain(*parts):
            last = f"{parts[1].value} {self(parts[1].parts[1]).within(SUM)}"
            return Text(f"{self(parts[0]).text} {last}", COMPARISON)
        if kind in _INFIX:
            sign, level = _INFIX[kind]
            return infix(self(parts[0]), sign, self(parts[1]), level)
        if kind in _PREFIX:
            return applied(_PREFIX[kind], self(parts[0]))
        return self._other(tree)

    def count(self, tree: Tree) -> Text:
        return self(tree.parts[0]) if tree.kind == "Natural" else applied("whole", self(tree))

    def _other(self, tree: Tree) -> Text:
        parts, value = list(map(self, tree.parts)), tree.value
        match tree.kind:
            case "Literal":
                return Text(value[0], APPLICATION if " " in value[0] else ATOM)
            case "Integer":
                return Text(str(mpz(value)), SIGN if value < 0 else ATOM)
            case "Decimal":
                digits = str(mpz(abs(value[0]))).zfill(value[1] + 1)
                text = f"{digits[: -value[1]]}.{digits[-value[1] :]}"
                return Text(f"-{text}", SIGN) if value[0] < 0 else Text(text)
            case "Negate":
                return Text(f"- {parts[0].within(POWER)}", SIGN)
            case "Compare":
                return infix(parts[0], value, parts[1], COMPARISON)
            case "UpTo":
                return Text(f"({infix(parts[0], '<=', parts[1], COMPARISON).text})%nat")
            case "Not":
                return Text(f"~ {parts[0].within(APPLICATION)}", NOT)
        return Text("True")


def _is_chain(first: Tree, second: Tree) -> bool:
    """Coq has notations such as a <= b < c."""
    rising = all(part.kind == "Compare" and part.value in ("<", "<=") for part in (first, second))
    return rising and first.parts[1] == second.parts[0]
