"""Cutting a text into tokens, each in its one spelling, with advice for the usual slips."""

import re
from typing import NamedTuple, NoReturn

from ..kernel import limits
from ..kernel.errors import Rejected, at, require
from .foreign import QUALIFIED, own_spelling
from .literals import LITERAL

# Greek letters that look like Latin ones are left out, so that two names never look alike.
_LETTER = "A-Za-z_α-ξρ-ωϵϕΓΔΘΛΞΠΣΦΨΩ"
NAME = rf"[{_LETTER}][{_LETTER}0-9]*'*"
KEYWORDS = ("forall", "in", "where", "and", "or", "not", "implies", "let", "inf")
_SPELLINGS = {
    **{".^": "^", ".*": "*", "./": "/"},
    **{"**": "^", "==": "=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="},
    **{"∀": "forall", "∈": "in", "∧": "and", "&&": "and", "∨": "or", "||": "or", "¬": "not"},
    **{"AND": "and", "OR": "or", "NOT": "not", "Forall": "forall", ":=": "="},
    **dict.fromkeys(("==>", "=>", "->", "⇒", "⟹", "→"), "implies"),
    **{"∞": "inf", "Inf": "inf", "infinity": "inf", "π": "pi", "ℝ": "R", "ℤ": "Z"},
}
_LOOKALIKES = str.maketrans("µ−–×·⋅∗÷₀₁₂₃₄₅₆₇₈₉", "μ--****/0123456789")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_ADVICE = {
    "|": "write abs(x) for |x|",
    "√": "write sqrt(x) for √x",
    "{": "use round brackets, and write 1..n for a set of integers",
    "=<": "write <=",
    "<>": "write !=",
    "!": "write not for negation, != for unequal, and a factorial as a number",
    "&": "write and",
    "%": "write a - b*floor(a/b) for a % b",
    "...": "write two dots, as in 1..8",
    ".": "a point has no meaning here; write exp(x) for x.exp(), and a colon after the variables",
    "?": "write a choice with max, min, clamp or sign",
    "//": "write floor(a/b) for a // b, and leave out comments",
    "/*": "leave out comments",
    "\\": "write plain text and not TeX, as in forall x in [0,1]: x <= 1",
    "∃": "only forall can be claimed; claim the opposite, and a refutation gives the example",
    **dict.fromkeys(("<=>", "<->", "⇔"), "write (a implies b) and (b implies a)"),
}
_SIGNS = sorted({*_SPELLINGS, *_ADVICE, "<=", ">=", "!=", ".."}, key=len, reverse=True)
_TOKEN = re.compile(
    rf"\s*(?:({LITERAL})|({QUALIFIED}|{NAME})|(⁻?[⁰¹²³⁴-⁹]+)"
    rf"|({'|'.join(map(re.escape, _SIGNS))}|\S))"
)
_SYMBOLS = {*"+-*/^()[],:;<>=", "<=", ">=", "!=", "..", *KEYWORDS}


class Token(NamedTuple):
    kind: str  # number, name, symbol or end; a keyword is a symbol
    text: str
    column: int = 0
    line: int = 0  # 0 in a text of one line

    @property
    def place(self) -> str:
        return f"line {self.line}, column {self.column}" if self.line else f"column {self.column}"

    def refuse(self, reason: str) -> NoReturn:
        raise Rejected(f"{self.place}: {reason}")


def tokens(text: str, first_line: int = 0) -> list[Token]:
    """The last one has the kind "end"."""
    require(len(text) <= limits.TEXT_LENGTH, f"a text passes {limits.TEXT_LENGTH} characters")
    lines, found = text.translate(_LOOKALIKES).rstrip().split("\n"), list[Token]()
    for line, content in enumerate(lines, first_line or min(len(lines) - 1, 1)):
        for match in _TOKEN.finditer(content.rstrip()):
            group = match.lastindex or 0
            word, column = _SPELLINGS.get(match[group], match[group]), match.start(group) + 1
            if group == 3:
                if content[match.end() :].lstrip().startswith(("^", "**")):
                    Token("", word, column, line).refuse("write (x^2)^3, with brackets")
                found += [t._replace(column=column, line=line) for t in _exponent(word)]
            elif group == 1 or word in _SYMBOLS:
                found.append(Token("number" if group == 1 else "symbol", word, column, line))
            elif group == 2 or match[group] in _SPELLINGS:
                is_called = content[match.end() : match.end() + 16].lstrip().startswith("(")
                found += _respelled(Token("name", word, column, line), is_called)
            else:
                Token("", word, column, line).refuse(
                    _ADVICE.get(word, f"{word!r} has no meaning here")
                )
    return [*found, Token("end", "", len(content) + 1, line)]


def _respelled(name: Token, is_called: bool) -> list[Token]:
    if len(name.text) < 2:
        return [name]
    with at(name.place):
        text = own_spelling(name.text, is_called)
    if text == name.text:
        return [name]
    return [token._replace(column=name.column, line=name.line) for token in tokens(text)[:-1]]


def _exponent(raised: str) -> list[Token]:
    return tokens("^" + raised.translate(_RAISED))[:-1]


class Cursor:
    """The tokens that are still to be read."""

    def __init__(self, text: str, first_line: int = 0) -> None:
        self.tokens, self.position = tokens(text, first_line), 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def ahead(self, count: int) -> Token:
        return self.tokens[min(self.position + count, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def accept(self, *texts: str) -> bool:
        """Take the next tokens, if they are these."""
        found = all(self.ahead(i).text == text for i, text in enumerate(texts))
        if found:
            self.position += len(texts)
        return found

    def expect(self, text: str, advice: str = "") -> None:
        if not self.accept(text):
            self.next.refuse(advice or f"expected {text!r}")

    def finish(self) -> None:
        token = self.next
        if token.text in (")", "]"):
            token.refuse("this bracket was never opened")
        if token.text == ",":
            token.refuse(
                "a comma only separates arguments; write 0.5 for 0,5, "
                "and join outputs with ; and conditions with and"
            )
        if token.kind != "end":
            token.refuse(f"{token.text!r} has no meaning here")
