"""A user's own names are found first, so that none is ever taken for another library's word."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from ..claims.tokens import NAME, RELATIONS, Token
from ..kernel.errors import at
from .brackets import Item, grouped
from .foreign import is_constant, own_spelling
from .lexer import standing_for

DOT, CROSS = "dot", "cross"  # the kinds of a * that was typed as · or ×
_QUANTIFIERS = ("forall", "Forall", "all", "exists", "∃")
_OF_DOMAINS = ("R", "Z", "U", "exists")  # their place tells them from a user's names


def own_names(tokens: Sequence[Token]) -> set[str]:
    """Those that the text defines or binds, wherever in it."""
    found = set[str]()
    is_head = False  # as in let g(m+1, x) =
    for token, following in pairwise(tokens):
        if is_head or following.text == "in":
            found.add(token.text)
        opens = token.text in ("let", "network", "sequence") and following.kind == "name"
        is_head = opens or (is_head and token.text not in ("=", "in", ";"))
    found.update(_quantified(grouped(tokens)))
    return {name for name in found if re.fullmatch(NAME, name)}


def _quantified(items: Sequence[Item]) -> list[str]:
    """The variables that no `in` follows at once, as in forall x, y > 0."""
    found: list[str] = []
    last = max((i for i, item in enumerate(items) if item.text in (",", ":")), default=0)
    for before, item, after in zip(items, items[1:last], items[2:], strict=False):
        is_placed = before.text in (*_QUANTIFIERS, ",") and after.text in (",", *RELATIONS)
        if is_placed and isinstance(item, Token) and item.kind == "name":
            if before.text == "," and after.text != "," and is_constant(item.text):
                advice = "rename a variable, or put where before a hypothesis"
                item.refuse(f"{item.text} is a constant, so this is ambiguous; {advice}")
            found.append(item.text)
    return found


def respelled(tokens: Sequence[Token], own: Collection[str]) -> list[Token]:
    """Each word in our spelling, unless it is one of the user's own names."""
    found: list[Token] = []
    for token, following in pairwise(tokens):
        if token.text in ("·", "×"):
            found.append(token._replace(kind=DOT if token.text == "·" else CROSS, text="*"))
        elif token.text == "==":
            found.append(token._replace(text="="))
        elif token.kind == "name" and token.text not in own:
            found += _word(token, following.text == "(", own)
        else:
            found.append(token)
    return [*found, tokens[-1]]


def _word(token: Token, is_called: bool, own: Collection[str]) -> list[Token]:
    with at(token.place):
        text = own_spelling(token.text, is_called)
    if text == token.text:
        return [token]
    if text in own and text not in _OF_DOMAINS:
        token.refuse(f"{token.text} would be read as your own {text}; rename that, or write {text}")
    return standing_for(token, text)
