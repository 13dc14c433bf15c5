"""The short ways to bind variables, such as `for all x > 0, y > 0, x*y > 0`, written in full."""

from collections.abc import Sequence

from ..claims.tokens import RELATIONS
from .brackets import Item, find, first_token
from .lexer import standing_for

_PHRASES = {
    **dict.fromkeys((("for", "all"), ("for", "every"), ("for", "each")), "forall"),
    ("there", "exists"): "exists",
}
_INTERVALS = {
    ">": ("(", ",inf)"),
    ">=": ("[", ",inf)"),
    "<": ("(-inf,", ")"),
    "<=": ("(-inf,", "]"),
}


def in_full(items: Sequence[Item]) -> list[Item]:
    """A claim with one quantifier, a domain for each variable, and a colon before its formula."""
    word, start = _quantifier(items, 0)
    if not word:
        return list(items)
    found: list[Item] = [*standing_for(first_token(items[0]), word)]
    bound = set[str]()
    while True:
        sign = start
        while items[sign + 1 : sign + 2] and items[sign + 1].text == ",":
            sign += 2
        bound.update(item.text for item in items[start : sign + 1 : 2])
        end = find(items, (",", ":", "where"), sign + 1)
        found += [*items[start : sign + 1], *_domain(items[sign + 1 : end])]
        if end == len(items) or items[end].text == "where":
            return [*found, *items[end:]]
        separator = first_token(items[end])
        again, start = _quantifier(items, end + 1)
        if again != word and (separator.text == ":" or again or not _binds(items, start, bound)):
            # After a comma comes a hypothesis if a colon is still to come, and else the formula.
            is_hypothesis = separator.text == "," and find(items, [":"], end) < len(items)
            is_where = is_hypothesis and not again
            return [
                *found,
                *standing_for(separator, "where" if is_where else ":"),
                *items[end + 1 :],
            ]
        found += standing_for(separator, ",")


def _quantifier(items: Sequence[Item], start: int) -> tuple[str, int]:
    """The one that stands here, if any, and where its variables start."""
    texts = tuple(item.text for item in items[start : start + 2])
    if texts in _PHRASES:
        return _PHRASES[texts[0], texts[1]], start + 2
    is_exists = (
        len(texts) == 2 and texts[0] in ("exists", "exist") and items[start + 1].kind == "name"
    )
    if is_exists or texts[:1] == ("forall",):
        return "exists" if is_exists else "forall", start + 1
    return "", start


def _binds(items: Sequence[Item], start: int, bound: set[str]) -> bool:
    """Whether a new variable stands here."""
    if len(items) < start + 2 or items[start].kind != "name":
        return False
    after, is_last = items[start + 1].text, find(items, (",", ":"), start) == len(items)
    is_new = items[start].text not in bound and not is_last
    return after in (",", "in") or (after in RELATIONS and is_new)


def _domain(items: Sequence[Item]) -> list[Item]:
    if not items or items[0].text not in _INTERVALS:
        return list(items)
    place, (opening, closing) = first_token(items[0]), _INTERVALS[items[0].text]
    return [*standing_for(place, f"in {opening}"), *items[1:], *standing_for(place, closing)]
