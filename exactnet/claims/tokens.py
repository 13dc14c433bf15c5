"""Cutting a text in the printed grammar into tokens. Every other spelling is the reader's."""

import re
from collections.abc import Sequence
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
_TOKEN = re.compile(rf"(?P<number>{LITERAL})|(?P<name>{NAME})|(?P<symbol>[<>!]=|\.\.|[^ ])")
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


Text = str | Sequence[Token]  # the reader gives tokens, which keep the places of what was typed


def tokens(text: str) -> list[Token]:
    """The last one has the kind "end"."""
    require(len(text) <= limits.TEXT_LENGTH, f"a text passes {limits.TEXT_LENGTH} characters")
    found = []
    for match in _TOKEN.finditer(text):
        if (word := match[0]) in _SYMBOLS:
            found.append(Token("symbol", word, match.start() + 1))
            continue
        found.append(Token(match.lastgroup or "", word, match.start() + 1))
        if match.lastgroup == "symbol":
            found[-1].refuse(f"{word!r} has no meaning here")
    return [*found, Token("end", "", len(text.rstrip()) + 1)]


class Cursor:
    """The tokens that are still to be read."""

    def __init__(self, text: Text) -> None:
        self.tokens, self.position = tokens(text) if isinstance(text, str) else text, 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def ahead(self, count: int) -> Token:
        return self.tokens[min(self.position + count, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.tokens[self.position]
        self.position += token.kind != "end"
        return token

    def accept(self, text: str, *others: str) -> bool:
        """Take the next tokens, if they are these."""
        if self.tokens[self.position].text != text:
            return False
        for i, other in enumerate(others, 1):
            if self.ahead(i).text != other:
                return False
        self.position += 1 + len(others)
        return True

    def expect(self, text: str, reason: str = "") -> None:
        if not self.accept(text):
            self.next.refuse(reason or f"expected {text!r}")

    def finish(self) -> None:
        if self.next.kind != "end":
            self.next.refuse(f"{self.next.text!r} has no meaning here")
