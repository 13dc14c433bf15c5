"""Phrases about a result that the terminal and the pages share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..enclosure import Enclosure
from .numbers import show, show_point

if TYPE_CHECKING:
    from ..result import NetworkSummary, Result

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


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def full_stop(words: str) -> str:
    return words if words.endswith((".", "?")) else f"{words}."


def brief_finding(result: Result) -> str:
    """For a row of a table."""
    if result.verdict == "unknown":
        return result.reason if result.reason and len(result.reason) <= 60 else ""
    if result.witness is None:
        return "for all parameters" if result and result.scope == "all-parameters" else ""
    place = witness(result)
    return f"fails at {place}" if 0 < len(place) <= 60 else ""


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


def example(result: Result) -> str:
    """Where the hypotheses hold, or what proves `exists`. Empty if there is no such point."""
    fields = result.example or {}
    is_exists = re.search(r"(^|; )exists \w", result.statement) and result.id == "claim"
    what = "the formula holds" if is_exists else "the hypotheses hold"
    if isinstance(segment := fields.get("segment"), Enclosure):
        return f"{what} at a point in {show(segment)}"
    if segment:
        return f"{what} at a point between {show_point(segment[0])} and {show_point(segment[1])}"
    return f"{what} at {point(fields['x'], result.variables)}" if fields.get("x") else ""


def layering(network: NetworkSummary) -> str:
    if network["layered"]:
        return "layered"
    return f"not layered: width {network['layered_width']} with the values that skip a layer"


def point(values: Sequence[mpq], variables: Sequence[str]) -> str:
    """By name. Entries 1, 2, ... stand together as a vector, and any others by their indices."""
    if len(variables) != len(values):
        return f"x = {show_point(values)}" if values else ""
    groups: dict[str, dict[str, mpq]] = {}
    for label, value in zip(variables, values, strict=True):
        groups.setdefault(label.partition("[")[0], {})[label] = value
    parts = []
    for name, group in groups.items():
        if (
            group.keys() == set(labels := [f"{name}[{i + 1}]" for i in range(len(group))])
            and labels[1:]
        ):
            parts.append(f"{name} = {show_point([group[label] for label in labels])}")
        else:
            parts += [f"{label} = {show_point([value])}" for label, value in group.items()]
    return ", ".join(parts)
