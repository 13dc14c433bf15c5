"""Every way to write a choice becomes where(c, a, b)."""

from collections.abc import Sequence

from ..claims.tokens import RELATIONS, Token
from .brackets import Group, Item, ends_value, find, first_token, flattened, grouped
from .lexer import standing_for

_LOGICAL = (*RELATIONS, "and", "or", "not", "implies", "integer")
_ON_VALUES = (*RELATIONS, "+", "-", "*", "/", "^", "..")


def in_expression(tokens: Sequence[Token]) -> list[Token]:
    return [*flattened(_value(grouped(tokens[:-1], _rewrite))), tokens[-1]]


def in_statement(tokens: Sequence[Token]) -> list[Item]:
    """Of a declaration or a claim, without the token that ends it."""
    items = grouped(tokens, _rewrite)
    if is_declaration(tokens) and (sign := find(items, ["="])) < len(items):
        return [*items[: sign + 1], *_value(items[sign + 1 :])]
    if (mark := find(items, ["?"])) < len(items):
        first_token(items[mark]).refuse("put a choice in brackets, as in (x > 0 ? x : 0) >= 0")
    return _operands(items)


def is_declaration(tokens: Sequence[Token]) -> bool:
    texts = [token.text for token in tokens[:2]]
    is_named = len(texts) == 2 and texts[0] in ("network", "sequence") and tokens[1].kind == "name"
    return is_named or texts[:1] == ["let"]


def _rewrite(group: Group, before: list[Item]) -> None:
    callee = before[-1] if before and group.text == "(" else None
    is_where = callee is not None and callee.text == "where"
    is_where = is_where and not (len(before) > 1 and ends_value(before[-2]))
    is_plain = group.text == "(" and not is_where and not (callee and ends_value(callee))
    items = group.items
    if is_plain and find(items, [",", "?", "else"]) == len(items):
        group.items = items = _operands(items)
        is_nested = len(items) == 1 and isinstance(items[0], Group) and items[0].is_condition
        group.is_condition = is_nested or find(items, _LOGICAL) < len(items)
        return
    group.items, start = [], 0
    if items[1:] and items[1].text == "in":  # as in sum(k in 1..n: ...)
        start = find(items, [":"]) + 1
        group.items += items[:start]
    while start < len(items):
        end = find(items, [","], start)
        read = _operands if is_where and not start else _value
        group.items += [*read(items[start:end]), *items[end : end + 1]]
        start = end + 1
    if is_plain and len(group.items) == 2 and group.items[0].text == "where":
        word, call = group.items  # it has brackets of its own
        if isinstance(call, Group) and call.closer:
            before.append(word)
            group.items = call.items


def _operands(items: Sequence[Item]) -> list[Item]:
    """A bracketed comparison beside an operator is a number."""
    found: list[Item] = []
    texts = ["", *(item.text for item in items), ""]
    for before, item, after in zip(texts, items, texts[2:], strict=False):
        is_operand = before in _ON_VALUES or after in (*_ON_VALUES, "[")
        if is_operand and isinstance(item, Group) and item.is_condition:
            found += _indicator(item)
        else:
            found.append(item)
    return found


def _value(items: Sequence[Item]) -> list[Item]:
    """Choices chain to the right, as in C and Python."""
    branches: list[tuple[Token, list[Item], list[Item]]] = []
    start = 0
    while (mark := find(items, ["?", "if"], start + 1)) < len(items):
        sign = first_token(items[mark])
        end = find(items, [":" if sign.text == "?" else "else"], mark + 1)
        if end == len(items):
            if sign.text == "if":  # it may be a name
                break
            sign.refuse("write c ? a : b, with a colon")
        first, second = items[start:mark], items[mark + 1 : end]
        if find(second, ["?"]) < len(second):
            sign.refuse("put the inner choice in brackets")
        condition, chosen = (first, second) if sign.text == "?" else (second, first)
        branches.append((sign, _operands(condition), _number(chosen)))
        start = end + 1
    found = _number(items[start:])
    for sign, condition, chosen in reversed(branches):
        comma = sign._replace(kind="symbol", text=",")
        found = _call(sign, [*condition, comma, *chosen, comma, *found])
    return found


def _number(items: Sequence[Item]) -> list[Item]:
    if len(items) == 1 and isinstance(items[0], Group) and items[0].is_condition:
        return _indicator(items[0])
    return _operands(items)


def _indicator(group: Group) -> list[Item]:
    return _call(group.opener, [*group.items, *standing_for(group.opener, ", 1, 0")])


def _call(place: Token, arguments: list[Item]) -> list[Item]:
    word, opener, closer = standing_for(place, "where()")
    return [word, Group(opener, arguments, closer)]
