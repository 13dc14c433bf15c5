"""Cutting an expression into tokens, with advice for the usual slips."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from ..kernel.errors import Rejected, require
from .literals import DECIMAL

LENGTH_LIMIT = 2**21
_TOKEN = re.compile(rf"\s*(?:({DECIMAL})|([A-Za-z_][A-Za-z_0-9]*)|(\*\*|[-+*/^(),])|(\S))")
_LOOKALIKES = str.maketrans("−–×·⋅÷", "--***/")
_ADVICE = {
    "|": "write abs(x) for |x|",
    "²": "write x^2 for x²",
    "³": "write x^3 for x³",
    "√": "write sqrt(x) for √x",
    "π": "write pi for π",
    "[": "use round brackets",
    "{": "use round brackets",
}


class Token(NamedTuple):
    kind: str  # number, name, symbol or end
    text: str
    column: int

    def refuse(self, reason: str) -> NoReturn:
        raise Rejected(f"column {self.column}: {reason}")


def tokens(text: str) -> Iterator[Token]:
    require(len(text) <= LENGTH_LIMIT, f"an expression passes {LENGTH_LIMIT} characters")
    text = text.translate(_LOOKALIKES).rstrip()
    for match in _TOKEN.finditer(text):
        group = match.lastindex or 0
        kind = ("", "number", "name", "symbol", "other")[group]
        token = Token(kind, match[group].replace("**", "^"), match.start(group) + 1)
        if kind == "other":
            token.refuse(_ADVICE.get(token.text, f"{token.text!r} has no meaning here"))
        yield token
    yield Token("end", "", len(text) + 1)
