"""Cutting a text in the printed grammar into tokens. Every other spelling is the reader's."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, NoReturn

from ..kernel import limits
from ..kernel.errors import Rejected, require
from .literals import LITERAL

# Greek letters that look like Latin ones are left out, so that two names never look alike.
_LETTER = "A-Za-z_α-ξρ-ωϵϕΓΔΘΛΞΠΣΦΨΩ"
NAME = rf"[{_LETTER}][{_LETTER}0-9]*'*"
KEYWORDS = ("forall", "in", "where", "and", "or", "not", "implies", "let", "inf")
RELATIONS = ("<", "<=", "=", "!=", ">=", ">")
SIGNS = (*RELATIONS, "..", *"+-*/^()[],:;")
_TOKEN = re.compile(rf"( *)(?:({LITERAL})|({NAME})|([<>!]=|\.\.|[^ ]))")
_SYMBOLS = frozenset((*KEYWORDS, *SIGNS))


class Token(NamedTuple):
    kind: str  # number, name, symbol or end; a keyword is a symbol
    text: str
    column: int = 0
    line: int = 0  # 0 in a text of one line

    @property
    def place(self) -> str:
        return f"line {self.line}, column {self.column}" if self.line else f"column {self.column}"

    def refuse(self, reason: str) -> NoReturn:
        raise Misread(self, reason)


class Misread(Rejected):
    """A refusal at one token."""

    def __init__(self, token: Token, reason: str) -> None:
        super().__init__(token, reason)
        self.token, self.reason = token, reason

    def __str__(self) -> str:
        return f"{self.token.place}: {self.reason}"


_new_token = partial(tuple.__new__, Token)  # twice as fast as the class
Text = str | Sequence[Token]  # the reader gives tokens, which keep the places of what was typed


def tokens(text: str) -> list[Token]:
    """The last one has the kind "end"."""
    require(len(text) <= limits.TEXT_LENGTH, f"a text passes {limits.TEXT_LENGTH} characters")
    found, column = [], 1
    for spaces, number, name, sign in _TOKEN.findall(text.rstrip(" ")):
        word, column = sign or name or number, column + len(spaces)
        kind = "symbol" if sign or word in _SYMBOLS else "name" if name else "number"
        found.append(_new_token((kind, word, column, 0)))
        if sign and sign not in _SYMBOLS:
            found[-1].refuse(f"{word!r} has no meaning here")
        column += len(word)
    return [*found, Token("end", "", len(text.rstrip()) + 1)]


class Cursor:
    """The tokens that are still to be read."""

    def __init__(self, text: Text) -> None:
        self.tokens, self.position = tokens(text) if isinstance(text, str) else text, 0
        self.next = self.tokens[0]

    def ahead(self, count: int) -> Token:
        return self.tokens[min(self.position + count, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.next
        if token.kind != "end":
            self.position += 1
            self.next = self.tokens[self.position]
        return token

    def accept(self, text: str, *others: str) -> bool:
        """Take the next tokens, if they are these."""
        if self.next.text != text:
            return False
        for i, other in enumerate(others, 1):
            if self.ahead(i).text != other:
                return False
        self.position += 1 + len(others)
        self.next = self.tokens[self.position]
        return True

    def expect(self, text: str, reason: str = "") -> None:
        if not self.accept(text):
            self.next.refuse(reason or f"expected {text!r}")

    def finish(self) -> None:
        if self.next.kind != "end":
            self.next.refuse(f"{self.next.text!r} has no meaning here")
