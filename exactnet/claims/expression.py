"""The one expression grammar. It runs no code, and errors name the column."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import at, quoted
from ..kernel.facts import Fact
from ..kernel.terms import Terms, variable
from .literals import parse_decimal
from .operations import FUNCTIONS, Operations
from .stages import gathered
from .tokens import Token, tokens

NESTING_LIMIT = 2000
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "negate": 3, "^": 4}
_NAME_ADVICE = {"ln": "write log", "y": "write x2", "z": "write x3"}


class Function(NamedTuple):
    """The outputs of an expression or a network, and the facts under which they are defined."""

    outputs: list[Poly]
    defined: list[Fact]


@dataclass
class _Pending:
    """An operator that waits for its right side, or a bracket with its count of arguments."""

    token: Token
    arguments: int = 0


def parse_expression(terms: Terms, text: str, dimension: int) -> Function:
    """Read an expression in x, or in x1 to x<dimension>."""
    parser = _Parser(terms, dimension)
    for token in tokens(text):
        parser.feed(token)
    defined = [fact for fact in parser.operations.defined if not fact.is_trivial]
    return Function([gathered(terms, parser.pop())], defined)


class _Parser:
    """Operator precedence with explicit stacks, so that nesting costs no recursion."""

    def __init__(self, terms: Terms, dimension: int) -> None:
        self.terms, self.dimension, self.operations = terms, dimension, Operations(terms)
        self._sums: list[list[Poly]] = []  # values, each added up only when it is needed
        self._pending: list[_Pending] = []
        self._wants_value = True
        self._function: Token | None = None  # a function's name, until its bracket opens

    def feed(self, token: Token) -> None:
        if len(self._pending) > NESTING_LIMIT:
            token.refuse(f"nested more than {NESTING_LIMIT} deep")
        if self._function is not None and token.text != "(":
            token.refuse(f"write {self._function.text}(x), with brackets")
        if self._wants_value:
            self._value(token)
        elif token.kind in ("number", "name") or token.text == "(":
            token.refuse("an operator is missing; write 2*x for 2x")
        elif token.text in _PRECEDENCE:
            # ^ groups to the right, and the others to the left.
            self._reduce(_PRECEDENCE[token.text] + (token.text == "^"))
            self._pending.append(_Pending(token))
            self._wants_value = True
        else:
            self._close(token)

    def pop(self) -> Poly:
        first, *others = self._sums.pop()
        return first + Poly.sum(others) if others else first

    def _value(self, token: Token) -> None:
        if token.text == "(":
            self._pending.append(_Pending(self._function or token, arguments=1))
            self._function = None
        elif token.text == "-":
            self._pending.append(_Pending(token._replace(text="negate")))
        elif token.text in FUNCTIONS:
            self._function = token
        elif token.kind in ("number", "name"):
            self._sums.append([self._leaf(token)])
            self._wants_value = False
        elif token.text != "+":
            token.refuse("expected a number, a variable or a bracket")

    def _leaf(self, token: Token) -> Poly:
        name, count = token.text, self.dimension
        if token.kind == "number":
            with at(f"column {token.column}"):
                return Poly.of(parse_decimal(name))
        if name in ("pi", "e"):
            return self.terms.apply("pi") if name == "pi" else self.operations.e
        if name == "x" and count == 1:
            return variable(0)
        if re.fullmatch("x[1-9][0-9]{0,5}", name) and int(name[1:]) <= count:
            return variable(int(name[1:]) - 1)
        known = {0: "there is no variable", 1: "the only variable is x"}.get(
            count, f"the variables are x1 to x{count}"
        )
        if not re.fullmatch("[a-z][0-9]*", name):
            known = f"the functions are {', '.join(FUNCTIONS)}"
        advice = _NAME_ADVICE.get(name, known) if count > 1 or name == "ln" else known
        token.refuse(f"unknown name {quoted(name)}; {advice}")

    def _reduce(self, precedence: int) -> None:
        """Apply the waiting operators that bind at least this tightly."""
        while self._pending and not self._pending[-1].arguments:
            token = self._pending[-1].token
            if _PRECEDENCE[token.text] < precedence:
                return
            self._pending.pop()
            right = self.pop()
            if token.text == "negate":
                self._sums.append([-right])
            elif token.text in ("+", "-"):
                self._sums[-1].append(right if token.text == "+" else -right)
            else:
                with at(f"column {token.column}"):
                    self._sums.append([self.operations.binary(token.text, self.pop(), right)])

    def _close(self, token: Token) -> None:
        """A comma, a closing bracket or the end."""
        self._reduce(0)
        if token.kind == "end":
            if self._pending:
                self._pending[-1].token.refuse("this bracket is never closed")
            return
        in_function = bool(self._pending) and self._pending[-1].token.text != "("
        if token.text == ",":
            if not in_function:
                token.refuse("a comma only separates arguments; write 0.5 for 0,5")
            self._pending[-1].arguments += 1
            self._wants_value = True
            return
        if not self._pending:
            token.refuse("this bracket was never opened")
        bracket = self._pending.pop()
        arguments = [gathered(self.terms, self.pop()) for _ in range(bracket.arguments)][::-1]
        if in_function:
            with at(f"column {bracket.token.column}"):
                arguments = [self.operations.function(bracket.token.text, arguments)]
        self._sums.append(arguments)
