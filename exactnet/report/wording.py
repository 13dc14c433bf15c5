"""Phrases about a result that the terminal and the pages share."""

import re
from collections import Counter
from collections.abc import Sequence

from gmpy2 import mpq

from ..result import Enclosure, Result
from .numbers import show, show_point

# Parameters that say nothing when they have these values.
USUAL = {("variant", "paper"), ("normalisation", "midpoint"), ("relative", "false")}
_TALLIED = {
    "proved": "proved",
    "proved, perhaps vacuous": "proved (perhaps vacuous)",
    "proved, but vacuous": "vacuous",
    "refuted": "refuted",
    "unknown": "unknown",
}


def verdict(result: Result) -> str:
    if result.vacuous is None:
        return "proved, perhaps vacuous"
    return "proved, but vacuous" if result.vacuous else result.verdict


def tally(results: Sequence[Result]) -> list[str]:
    counts = Counter(map(verdict, results))
    return [f"{counts[kind]} {word}" for kind, word in _TALLIED.items() if counts[kind]]


def witness(result: Result) -> str:
    """Empty if there is none, or if the claim has no variable."""
    fields = result.witness or {}
    if "towards" in fields:
        return f"points towards {point(fields['towards'], result.variables)}"
    if "pole" not in fields or "x" in fields:
        return point(fields.get("x", ()), result.variables)
    kind = "a pole" if re.search("pole|defined", result.reason or "") else "a point"
    if isinstance(pole := fields["pole"], Enclosure):
        return f"{kind} in {show(pole)}"
    return f"{kind} between {show_point(pole[0])} and {show_point(pole[1])}"


def point(values: Sequence[mpq], variables: Sequence[str]) -> str:
    """By name, with the entries of each vector together."""
    if len(variables) != len(values):
        return f"x = {show_point(values)}" if values else ""
    groups: dict[str, list[mpq]] = {}
    for name, value in zip(variables, values, strict=True):
        groups.setdefault(name.partition("[")[0], []).append(value)
    return ", ".join(f"{name} = {show_point(group)}" for name, group in groups.items())
