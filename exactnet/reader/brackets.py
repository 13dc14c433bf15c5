"""Tokens grouped by their brackets, for rewriting. Nothing recurses, however deep they are."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..claims.tokens import Token

OPENERS, CLOSERS = ("(", "["), (")", "]")


@dataclass
class Group:
    """Any closer matches any opener, as in (0,1]. In faulty text it may be missing."""

    opener: Token
    items: list[Item]
    closer: Token | None = None
    is_condition: bool = False

    @property
    def text(self) -> str:
        return self.opener.text

    @property
    def kind(self) -> str:
        return "group"


Item = Token | Group


def grouped(
    tokens: Iterable[Token], rewrite: Callable[[Group, list[Item]], None] = lambda *_: None
) -> list[Item]:
    """`rewrite` sees each group as it closes, and so the inner first, with the items before it."""
    top: list[Item] = []
    opened: list[Group] = []
    for token in tokens:
        if token.text in OPENERS:
            opened.append(Group(token, []))
        elif token.text in CLOSERS and opened:
            group = opened.pop()
            group.closer, outer = token, opened[-1].items if opened else top
            rewrite(group, outer)
            outer.append(group)
        else:
            (opened[-1].items if opened else top).append(token)
    return top + [item for group in opened for item in (group.opener, *group.items)]


def flattened(items: Sequence[Item]) -> list[Token]:
    found, stack = list[Token](), list(reversed(items))
    while stack:
        item = stack.pop()
        if isinstance(item, Group):
            stack += [*filter(None, [item.closer]), *reversed(item.items), item.opener]
        else:
            found.append(item)
    return found


def first_token(item: Item) -> Token:
    return item.opener if isinstance(item, Group) else item


def ends_value(item: Item) -> bool:
    return item.kind in ("number", "name", "group") or item.text in (*CLOSERS, "inf")


def find(items: Sequence[Item], texts: Sequence[str], start: int = 0) -> int:
    """The position of the first item from `start` on that is one of these; or else the length."""
    return next((i for i in range(start, len(items)) if items[i].text in texts), len(items))
