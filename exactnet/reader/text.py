"""From typed text to the printed grammar: a user's names first, then spellings and shorthand."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise

from ..claims.expression import Expression
from ..claims.literals import LITERAL
from ..claims.parser import parse_claim, parse_domain, parse_expression
from ..claims.syntax import ForAll
from ..claims.tokens import NAME, Token, tokens
from ..claims.words import RESERVED
from ..kernel import limits
from ..kernel.errors import Rejected, at
from ..kernel.functions import FUNCTIONS
from .advice import advised, require_known
from .binders import in_full
from .brackets import flattened
from .choices import in_expression, in_statement, is_declaration
from .indices import with_colons
from .lexer import typed_tokens
from .names import own_names, respelled
from .products import with_dots_in
from .recurrences import first_order

_VERBATIM = ("bits", "variant", "normalisation", "name", "networks")  # they hold no expression
_PLAIN_WORDS = {"x", "pi", *FUNCTIONS}
_NOT_ARITHMETIC = re.compile(rf"{LITERAL}|[-+*/^() ]+|({NAME}|(?s:.))")


def statements(typed: Sequence[Token]) -> list[list[Token]]:
    """The parts between semicolons, each with a token for its end. Empty ones are left out."""
    found: list[list[Token]] = [[]]
    for token in typed:
        found[-1].append(token._replace(kind="end", text="") if token.text == ";" else token)
        if token.text == ";":
            found.append([])
    return [part for part in found if part[1:]] or found[-1:]


def joined(parts: Sequence[Sequence[Token]]) -> list[Token]:
    """The opposite of `statements`."""
    ended = ([*part[:-1], part[-1]._replace(kind="symbol", text=";")] for part in parts[:-1])
    return [*(token for part in ended for token in part), *parts[-1]]


def claim_tokens(typed: Sequence[Token], outer: Collection[str]) -> list[Token]:
    """Declarations, a claim, or both. `outer` has the user's names that are given elsewhere."""
    found = respelled_statements(typed, outer)
    replaced = first_order(found, outer)
    return joined([new for part in found for new in replaced.get(part[0], [part])])


def respelled_statements(typed: Sequence[Token], outer: Collection[str]) -> list[list[Token]]:
    """Recurrences stay as they were typed, since a file may have their other clauses elsewhere."""
    found = []
    for part in statements(_respelled(typed, outer)):
        items = in_statement(part[:-1])
        found.append([*flattened(items if is_declaration(part) else in_full(items)), part[-1]])
    return found


def expression_tokens(typed: Sequence[Token], outer: Collection[str] = ()) -> list[Token]:
    return in_expression(_respelled(typed, outer))


def read_expression(text: str) -> Expression:
    """
    >>> read_expression("2 ** -x + (x < .5)×np.exp(x)").text
    '2^-x + where(x < 0.5, 1, 0)*exp(x)'
    """
    return advised(parse_expression, expression_tokens(typed_tokens(text)))


def domain_text(text: str) -> str:
    found = expression_tokens(typed_tokens(text))
    domain = advised(parse_domain, found)
    return as_typed(text, found) or str(domain)


def parameter(name: str, text: str) -> str:
    """A result's parameter, which is a list of expressions and networks."""
    if name in _VERBATIM:
        return text
    with at(name):
        parts = [expression_tokens(part) for part in statements(typed_tokens(text))]
        texts = []
        for part in parts:
            if part[0].kind == "network" and len(part) == 2:
                texts.append(part[0].text)
            else:
                require_known([advised(parse_expression, part)], (), free=True)
                part[:] = with_dots_in([], [part])[1][0]
                texts.append(parse_expression(part).text)
    return as_typed(text, joined(parts)) or "; ".join(texts)


def is_plain(text: object, *, interval: bool = False) -> bool:
    """Whether it has only x, numbers, arithmetic and built-in functions, in their own spellings.

    If the parser takes such a text, there was nothing in it to respell.
    """
    if not isinstance(text, str) or len(text) > limits.TEXT_LENGTH:
        return False
    if interval and (text[:1], text[-1:]) == ("[", "]"):
        text = text[1:-1].replace(",", " ", 1)
    return all(word in _PLAIN_WORDS for word in _NOT_ARITHMETIC.findall(text) if word)


def plain_claim(text: str, networks: Collection[str]) -> ForAll | None:
    """The claim, if it is one statement in the printed grammar with nothing in it to respell."""
    if not text.isascii() or ";" in text or "..." in text:
        return None
    try:
        found = tokens(text)
        _require_no_indexed_number(found)
        _, statement = parse_claim(found)
    except Rejected:
        return None
    is_known = statement.other_names.difference(networks) <= RESERVED
    return statement if is_known and not statement.holders else None


def as_typed(text: str, read: Sequence[Token]) -> str | None:
    """The text itself, if it is already in the printed grammar."""
    with suppress(Rejected):
        if [t.text for t in tokens(" ".join(text.split()))] == [t.text for t in read]:
            return text
    return None


def saved(parameters: dict[str, str]) -> dict[str, str]:
    """The parameters of a certificate in format 1 or 2, which knew other spellings and no more."""
    found = dict(parameters)
    for name, text in parameters.items():
        with suppress(Rejected):  # the trusted parser will say what is wrong
            if name not in (*_VERBATIM, "claim") and "#" not in text and "/*" not in text:
                typed = typed_tokens(text)
                read = respelled(typed, ())
                found[name] = as_typed(text, read) or " ".join(token.text for token in read)
    return found


def _respelled(typed: Sequence[Token], outer: Collection[str]) -> list[Token]:
    _require_no_indexed_number(typed)
    typed = with_colons(typed)
    return respelled(typed, own_names(typed).union(outer))


def _require_no_indexed_number(typed: Sequence[Token]) -> None:
    for token, following in pairwise(typed):
        if token.kind == "number" and following.text == "[":
            following.refuse("a number has no entries; write x[1]^2, with the index first")
