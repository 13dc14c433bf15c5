"""One result in full."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gmpy2 import mpq

from ..report.labels import label, show_measure
from ..report.numbers import short_exact, show, show_point
from ..result import Enclosure, Result
from .names import Names, readable
from .terminal import clipped, table

_SCOPES = {
    "instance": "instance: these parameters, and every input",
    "all-parameters": "all-parameters: every size, and every input",
}
_COMPARED_WITH_BOUND = ("sup_error", "error_upper_bound", "error_at_witness", "l1_lower_bound")
_LONGEST_VALUE = 200


def detail(result: Result, names: Names, network: str | None = None) -> list[str]:
    """`network` is the digest of the user's network, where it was checked in place of ours."""
    title = "Error bound" if result.id == "error" else result.id  # "error:" reads as a failure
    lines = [f"{title}: {result.verdict}", "", *table(_facts(result, names, network), "  ")]
    if result.measured:
        lines += ["", *table(_figures(result), "  ")]
    if result.id == "error":
        lines += ["", "  This concerns the stored weights as exact reals, not a float32 run."]
    return lines


def files(certificate: Path | None, report: Path | None) -> list[str]:
    """Paths are never wrapped, so that they can be copied."""
    paths = [f"  {path}" for path in (certificate, report) if path]
    return ["", "Certificate and report:", *paths] if paths else []


def witness(fields: Mapping[str, Any]) -> str:
    if "x" in fields:
        return f"x = {show_point(fields['x'])}"
    if isinstance(pole := fields["pole"], Enclosure):
        return f"a pole in {show(pole)}"
    return f"a pole between {show_point(pole[0])} and {show_point(pole[1])}"


def _certified(key: str, value: mpq | Enclosure) -> str:
    """A count such as 2^1000 needs no decimal beside it."""
    if isinstance(value, mpq) and value.denominator == 1 and (exact := short_exact(value)):
        return exact
    return show_measure(key, value)


def _claimed(result: Result, key: str) -> str:
    """What the statement allows for this measured figure, if it says."""
    if key in result.claimed:
        return f"at most {show(result.claimed[key], 'up')}"
    if key in _COMPARED_WITH_BOUND and "bound" in result.measured:
        bound = result.measured["bound"]
        low, high = bound if isinstance(bound, Enclosure) else (bound, bound)
        if key == "l1_lower_bound":
            return f"at least {show(low, 'down')}"
        return f"at most {show(high, 'up')}"
    return ""


def _facts(result: Result, names: Names, network: str | None) -> list[tuple[str, str]]:
    rows = [("Claim", result.statement)]
    if result.id != "error":
        shown = (f"{n}={clipped(v, _LONGEST_VALUE)}" for n, v in result.parameters.items())
        rows.append(("Parameters", ", ".join(shown)))
    if network and "network" not in result.parameters:
        rows.append(("Network", network))
    rows.append(("Scope", _SCOPES[result.scope]))
    if result.verdict != "unknown" or result.assumes:
        cited = f"cited theorems: {', '.join(result.assumes)}"
        rows.append(("Assumes", cited if result.assumes else "no cited theorem"))
    if result.reason:
        rows.append(("Reason", result.reason))
    if result.witness:
        rows.append(("Witness", witness(result.witness)))
    if result.worst:
        verb = "at" if result.worst["attained"] else "approached towards"
        title = "Worst case" if "sup_error" in result.measured else "Worst found"
        rows.append((title, f"{verb} x = {show_point(result.worst['x'])}"))
    return [(title, readable(text, names)) for title, text in rows]


def _figures(result: Result) -> list[tuple[str, ...]]:
    compared = any(key in result.measured for key in _COMPARED_WITH_BOUND)
    relative = result.parameters.get("relative") == "true"
    rows = [("", "Best so far" if result.verdict == "unknown" else "Certified", "Claimed")]
    for key, value in result.measured.items():
        if key != "bound" or not compared:
            note = " (relative)" * (relative and "error" in key and key != "l1_error")
            rows.append((label(key) + note, _certified(key, value), _claimed(result, key)))
    columns = 3 if any(row[2] for row in rows[1:]) else 2
    return [row[:columns] for row in rows]
