"""The one expression grammar. Reading runs no code, and errors name the place.

An expression is kept in postfix order, so that nothing recurses on it, however deep it is.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.errors import Rejected
from .literals import is_single, parse_literal
from .tokens import Cursor, Token

if TYPE_CHECKING:
    from .syntax import Bound, Choice

Kind = Literal[
    "number", "name", "call", "iterate", "index", "vector", "group", "negate", "sum", "*", "/", "^",
    "width", "depth", "size", "member", "bound", "where",
]  # fmt: skip
SIZES: dict[str, Kind] = {"width": "width", "depth": "depth", "size": "size"}
# The minus of a - b*c negates all that binds more tightly than the sum.
_BRACKET, _SUM, _SUBTRAHEND, _PRODUCT, _SIGN, _POWER = range(6)
_OPERATORS: dict[str, tuple[Kind, int]] = {
    "*": ("*", _PRODUCT),
    "/": ("/", _PRODUCT),
    "^": ("^", _POWER),
}

BINDING = ("sum", "prod", "max", "min", "sup", "integral")
NO_OPERATOR, NO_VALUE = "an operator is missing", "expected a number, a variable or a bracket"


class Operation(NamedTuple):
    """It takes the last `arity` values and leaves one. `token` names a function or variable.

    "iterate" takes the number of repetitions, and then the arguments. "member" takes a family's
    parameters, of which there are `value`, and then the inputs. A size takes the parameters.
    "bound" takes nothing, as its body is read once for each value of its variable.
    """

    kind: Kind
    token: Token
    arity: int = 0
    value: mpq = ZERO  # of a number; for a name, 1 if an index follows it
    bound: Bound | None = None
    choice: Choice | None = None  # of "where", which takes nothing either

    @property
    def inner(self) -> list[Expression]:
        held = self.bound or self.choice
        return held.expressions if held else []


class Expression(NamedTuple):
    text: str  # its own tokens and brackets, evenly spaced
    program: tuple[Operation, ...]

    @property
    def operations(self) -> list[Operation]:
        """Its own, and those in its sums and choices."""
        found = []
        for operation in self.program:
            found.append(operation)
            if operation.bound or operation.choice:
                found += [held for inner in operation.inner for held in inner.operations]
        return found

    @property
    def bound_names(self) -> set[str]:
        return {o.bound.name.text for o in self.operations if o.bound}

    @property
    def names(self) -> set[str]:
        """Every variable, constant, function and network that it mentions, or may seem to."""
        tokens = [o.token for o in self.operations if o.token.kind != "symbol"]
        return {t.text if t.kind == "name" else lookalike(t) for t in tokens} - {""}


def lookalike(token: Token) -> str:
    """The name that a reader may see in a number, as in 0.5f and 2b-1; or else nothing."""
    if token.kind != "number" or (token.text[-1] not in "fFlL" and "b" not in token.text.lower()):
        return ""
    if token.text[1] in "xX":  # nobody writes a product with a hexadecimal number that way
        return ""
    is_suffix = is_single(token.text) or token.text[-1] in "lL"
    return token.text[-1] if is_suffix else re.sub("[^bB]", "", token.text)


class Source(Cursor, ABC):
    """It reads the parts of an expression that hold a domain, or whole expressions."""

    @abstractmethod
    def bound(self) -> Bound:
        """What follows `sum(`, up to and including the closing bracket."""

    @abstractmethod
    def choice(self) -> Choice:
        """What follows `where`."""

    @abstractmethod
    def arguments(self) -> tuple[Expression, ...]:
        """A list in brackets, if one comes next."""


def number(value: mpq, text: str) -> Expression:
    """A number that is shown as `text`."""
    return Expression(text, (Operation("number", Token("number", "0"), value=value),))


def applied(network: str, variables: Sequence[str]) -> Expression:
    """A network at these variables, shown by its name alone."""
    arguments = [Operation("name", Token("name", name)) for name in variables]
    call = Operation("call", Token("name", network), len(arguments))
    return Expression(network, (*arguments, call))


def listed(expressions: Sequence[Expression]) -> Expression:
    """The vector of all their entries."""
    program = [operation for expression in expressions for operation in expression.program]
    program.append(Operation("vector", Token("symbol", "["), len(expressions)))
    return Expression(f"[{', '.join(e.text for e in expressions)}]", tuple(program))


def read_expression(cursor: Source, *, single: bool = False) -> Expression:
    """Read as far as an expression goes; or, if `single`, one number, name or bracket."""
    return _Reader(cursor).read(single)


@dataclass(slots=True)
class _Pending:
    """An operator that waits for its right side, or an open bracket."""

    kind: Kind
    token: Token
    precedence: int
    count: int = 1
    first: int = 0  # how many values a first bracket held, once a second has been opened


class _Reader:
    """Operator precedence, with an explicit stack."""

    def __init__(self, cursor: Source) -> None:
        self.cursor = cursor
        self._program: list[Operation] = []
        self._pending: list[_Pending] = []
        self._text: list[str] = []

    def read(self, single: bool) -> Expression:
        self._operand()
        while (self._pending or not single) and self._continues():
            pass
        self._reduce(_SUM)
        if self._pending:
            self.cursor.finish()
            self._pending[-1].token.refuse("this bracket is never closed")
        return Expression("".join(self._text), tuple(self._program))

    def _operand(self) -> None:
        """Read signs and opening brackets, up to and including a number or a name."""
        cursor = self.cursor
        while True:
            token = cursor.take()
            if token.kind == "number":
                try:
                    self._program.append(Operation("number", token, 0, parse_literal(token.text)))
                except Rejected as error:
                    raise Rejected(f"{token.place}: {error}") from None
                # A point at either end could run into the dots of a range.
                self._text.append(
                    f"0{token.text}" if token.text[0] == "." else token.text.rstrip(".")
                )
                return
            if token.kind == "name" and cursor.next.text != "(":
                self._program.append(
                    Operation("name", token, 0, ONE if cursor.next.text == "[" else ZERO)
                )
                self._text.append(token.text)
                return
            if token.text in SIZES:
                _, network, parameters = cursor.take(), cursor.take(), cursor.arguments()
                if network.kind != "name" or cursor.take().text != ")":
                    token.refuse(f"write {token.text}(f), for a network f")
                self._program += [operation for p in parameters for operation in p.program]
                self._program.append(Operation(SIZES[token.text], network, len(parameters)))
                given = f"({', '.join(p.text for p in parameters)})" if parameters else ""
                self._text.append(f"{token.text}({network.text}{given})")
                return
            if token.text in BINDING and cursor.ahead(2).text == "in":
                cursor.take()
                bound = cursor.bound()
                self._program.append(Operation("bound", token, bound=bound))
                self._text.append(f"{token.text}({bound})")
                return
            if token.text == "where":
                choice = cursor.choice()
                self._program.append(Operation("where", token, choice=choice))
                self._text.append(str(choice))
                return
            if token.text == "iterate":
                cursor.take()
                token, advice = cursor.take(), "write iterate(g, 30)(x)"
                if token.kind != "name":
                    token.refuse(advice)
                cursor.expect(",", advice)
                self._push("iterate", token, _BRACKET, f"iterate({token.text}, ")
            elif token.kind == "name":
                self._push("call", token, _BRACKET, token.text + cursor.take().text)
            elif token.text in ("(", "["):
                self._push("group" if token.text == "(" else "vector", token, _BRACKET, token.text)
            elif token.text == "-":
                self._push("negate", token, _SIGN, "-")
            elif token.text != "+":
                token.refuse(NO_VALUE)

    def _continues(self) -> bool:
        """Read what follows a value. False, with nothing read, if the expression ends there."""
        token = self.cursor.next
        if (token.kind in ("number", "name") or token.text == "(") and token.text != "U":
            token.refuse(NO_OPERATOR)
        if token.text in _OPERATORS:
            kind, precedence = _OPERATORS[token.text]
            self._reduce(precedence + 1 if kind == "^" else precedence)  # ^ groups to the right
            self._push(kind, token, precedence, token.text, 2)
        elif token.text in ("+", "-"):
            self._reduce(_SUBTRAHEND)
            if not self._pending or self._pending[-1].kind != "sum":
                self._push("sum", token, _SUM, "")
            self._pending[-1].count += 1
            self._text.append(f" {token.text} ")
            if token.text == "-":
                self._push("negate", token, _SUBTRAHEND, "")
        elif token.text == "[":
            self._push("index", token, _BRACKET, "[", 2)
        elif self._pending and token.text in (",", ")", "]"):
            self._reduce(_SUM)
            return bool(self._pending) and self._close()
        else:
            return False
        self.cursor.take()
        self._operand()
        return True

    def _close(self) -> bool:
        """Read a comma or a closing bracket."""
        token, bracket = self.cursor.take(), self._pending[-1]
        closer = "]" if bracket.kind in ("vector", "index") else ")"
        is_count = bracket.kind == "iterate" and not bracket.first
        if token.text == "," and not is_count and bracket.kind not in ("group", "index"):
            self._text.append(", ")
        elif token.text != closer:
            token.refuse(f"expected {closer!r}, to close the bracket at {bracket.token.place}")
        elif is_count or (bracket.kind == "call" and self.cursor.next.text == "("):
            self.cursor.expect("(", "write iterate(g, 30)(x)")
            bracket.kind, bracket.first = "iterate" if is_count else "member", bracket.count
            self._text.append(")(")
        else:
            self._pending.pop()
            self._program.append(
                Operation(bracket.kind, bracket.token, bracket.count, mpq(bracket.first))
            )
            self._text.append(closer)
            return True
        bracket.count += 1
        self._operand()
        return True

    def _push(self, kind: Kind, token: Token, precedence: int, text: str, count: int = 1) -> None:
        if len(self._pending) > limits.EXPRESSION_NESTING:
            token.refuse(f"nested more than {limits.EXPRESSION_NESTING} deep")
        self._pending.append(_Pending(kind, token, precedence, count))
        self._text.append(text)

    def _reduce(self, precedence: int) -> None:
        """Apply the waiting operators that bind at least this tightly."""
        pending = self._pending
        while pending and pending[-1].precedence >= precedence:
            waiting = pending.pop()
            self._program.append(Operation(waiting.kind, waiting.token, waiting.count))
