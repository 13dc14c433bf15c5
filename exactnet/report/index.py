"""Lists of results: by paper, and as the evidence for the errata."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from gmpy2 import mpq

from ..catalog.index import CATALOG
from ..reader.numbers import parse_number
from ..result import Enclosure, Result
from .comparison import bounded_key, budget_mark, ends
from .html import render
from .labels import label
from .markup import code, link, text
from .notes import note_on, paper_of, table
from .numbers import Rounding, briefly_exact, decimal, short_exact
from .wording import USUAL, tally, verdict, witness

COLUMNS = ("Result", "Verdict", "Scope", "Claimed", "Certified")
_OWN = {"name": "Users' own statements", "citation": "None of these is a result of either paper."}
_DIGITS = 4
_FOLD_ABOVE = 8
_Rows = list[list[str]]


class Listed(NamedTuple):
    result: Result
    page: str  # its address
    certificate: str  # the file's name, as the reader would type it


def numeric(value: str) -> mpq | None:
    """The value of a parameter that was recorded as a number."""
    is_number = len(value) < 1000 and value.removeprefix("-").replace("/", "", 1).isdecimal()
    return parse_number(value) if is_number and not value.endswith("/0") else None


def settings(parameters: dict[str, str]) -> str:
    """The parameters that tell one result from another, shortened."""
    shown = {name: value for name, value in parameters.items() if (name, value) not in USUAL}
    if eps := numeric(shown.get("eps", "")):
        shown["eps"] = short_exact(eps) or shown["eps"]
    return " ".join(code(f"{name}={_clipped(value, 24)}") for name, value in shown.items())


def groups(
    entries: Sequence[Listed],
) -> Iterator[tuple[object, object, _Rows, list[tuple[str, _Rows]]]]:
    """For results.md. A long sweep is set apart, so that it does not bury the other results."""
    for paper, group in groupby(sorted(entries, key=_place), lambda e: paper_of(e.result)):
        rows: _Rows = []
        long = []
        for _, same in groupby(group, lambda entry: entry.result.id):
            members = list(same)
            results = [entry.result for entry in members]
            if paper and len(members) > _FOLD_ABOVE:
                summary = f"{note_on(results[0]).title} ({', '.join(tally(results))})"
                long.append((summary, list(map(row, members))))
            else:
                rows += map(row, members)
        yield paper or _OWN, COLUMNS, rows, long


def row(entry: Listed) -> list[str]:
    result, note = entry.result, note_on(entry.result)
    name, badge = link(note.title, entry.page), f"**{verdict(result)}**"
    failure = result.witness is not None and text(
        _clipped(f"fails at {witness(result)}", 60) if witness(result) else "false"
    )
    if result.id == "claim":
        return [name, badge, "", code(_clipped(result.statement, 120)), failure or ""]
    scope = (note.covers or "one instance") if paper_of(result) else ""
    claimed, certified = _headline(result)
    name += f" {settings(result.parameters)}"
    badge += note.caveat and f" *{note.caveat}*"
    return [
        name,
        badge,
        scope,
        text(claimed),
        text(certified) if certified else failure or "as claimed",
    ]


def errata_page(entries: Sequence[Listed]) -> str:
    """A verdict is shown only for a certificate among `entries`, which were just replayed."""

    def evidence(witness: dict[str, Any]) -> str:
        for result, page, _ in entries:
            if (result.id, result.parameters) == (witness["id"], witness["parameters"]):
                given = result.parameters
                given = {"bound": given["bound"]} if result.id == "error" else given
                return f"{link(result.id, page)} {settings(given)} is **{result.verdict}**"
        return f"`proofs/{witness['page']}.json` in the repository, not replayed for this report"

    return render(
        "errata.md", papers=table("notes")["papers"], errata=table("errata"), evidence=evidence
    )


def _place(entry: Listed) -> tuple[object, ...]:
    """The catalogue's order, then r=9 before r=10 before r=all."""
    result = entry.result
    rank = list(CATALOG).index(result.id) if result.id in CATALOG else len(CATALOG)
    values = [(numeric(value), value) for value in result.parameters.values()]
    keys = [(number is None, number or 0, value != "paper", value) for number, value in values]
    return rank, result.id, result.scope != "instance", keys


def _headline(result: Result) -> tuple[str, str]:
    """The one comparison that matters most, as claimed and as certified."""
    key, measured = bounded_key(result), result.measured
    if "best_error" in measured:
        size = f" at size {measured['size']}" if "size" in measured else ""
        return "", f"least error {_brief(measured['best_error'])}{size}"
    if key is not None:
        lower, upper = ends(measured[key])
        name, sign = ("L1 distance", "≥") if key == "l1_lower_bound" else ("error", "≤")
        name = f"relative {name}" if result.parameters.get("relative") == "true" else name
        claimed = (
            f"{name} {sign} {_brief(measured['bound'])}" if "bound" in measured else "finite error"
        )
        if result.verdict == "refuted" or key == "l1_lower_bound":
            return claimed, f"{name} ≥ {_brief(lower, 'down')}"
        relation = "=" if key == "sup_error" and lower == upper and briefly_exact(upper) else "≤"
        return claimed, f"{name} {relation} {_brief(upper, 'up')}"
    limits = [
        f"{label(k)} ≤ {_brief(most)}{budget_mark(result, k)}" for k, most in result.claimed.items()
    ]
    summary = CATALOG[result.id].summary if result.id in CATALOG else "defined, with a finite error"
    sizes = [f"{label(name)} {_brief(measured[name])}" for name in result.claimed if result]
    return ", ".join(limits) or summary, ", ".join(sizes)


def _clipped(words: str, length: int) -> str:
    return words if len(words) <= length else f"{words[:length]}…"


def _brief(value: mpq | Enclosure, rounding: Rounding = "nearest") -> str:
    lower, upper = ends(value)
    digits = decimal(lower, rounding, _DIGITS)
    if digits != decimal(upper, rounding, _DIGITS):
        return f"[{decimal(lower, 'down', _DIGITS)}, {decimal(upper, 'up', _DIGITS)}]"
    return (lower == upper and briefly_exact(lower)) or (
        f"about {digits}" if rounding == "nearest" else digits
    )
