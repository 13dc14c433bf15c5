"""The other ways to bind an index, such as `sum(k = 1..n, k^2)`, written with `in` and a colon."""

from collections.abc import Sequence

from ..claims.tokens import Token
from .brackets import Group, Item, find, first_token, flattened, grouped
from .lexer import standing_for


def with_colons(tokens: Sequence[Token]) -> list[Token]:
    return flattened(grouped(tokens, _rewrite))


def _rewrite(group: Group, before: list[Item]) -> None:
    """No call has `k in` or `k = a..b` as its first argument, so no other reading is lost."""
    items = group.items
    is_call = group.text == "(" and bool(before) and before[-1].kind == "name"
    if not (is_call and items[2:] and items[0].kind == "name"):
        return
    if items[1].text == "=" and find(items, [".."]) < find(items, [",", ":"]):
        items[1:2] = standing_for(first_token(items[1]), "in")
    comma = find(items, [","])
    if items[1].text == "in" and comma < len(items) == find(items, [":"]):
        items[comma : comma + 1] = standing_for(first_token(items[comma]), ":")
