"""The list of results, by paper."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..catalog.index import CATALOG
from ..claims.literals import parse_number
from ..result import Enclosure, Result
from .comparison import bounded_key, ends
from .document import (
    Block,
    Folded,
    Heading,
    Paragraph,
    Table,
    Text,
    code,
    joined,
    link,
    plain,
    prose,
    verdict,
)
from .labels import label
from .notes import note_on, papers
from .numbers import Rounding, decimal, short_exact, show_point

_COLUMNS = ("Result", "Verdict", "Scope", "Claimed", "Certified")
_UNREMARKABLE = {"variant": "paper", "normalisation": "midpoint", "relative": "false"}
_DIGITS = 4
_LONGEST_VALUE = 24
_FOLD_ABOVE = 8


class Listed(NamedTuple):
    result: Result
    page: str  # a link target
    certificate: str  # the file's name, as the reader would type it


def numeric(text: str) -> mpq | None:
    """The value of a parameter that was recorded as a number."""
    is_number = len(text) < 1000 and text.removeprefix("-").replace("/", "", 1).isdecimal()
    return parse_number(text) if is_number and not text.endswith("/0") else None


def settings(parameters: dict[str, str]) -> Text:
    """The parameters that tell one result from another, shortened."""
    shown = []
    for name, text in parameters.items():
        value = numeric(text) if name == "eps" else None
        text = (value and short_exact(value)) or text
        if _UNREMARKABLE.get(name) != text:
            shown.append(
                code(f"{name}={text[:_LONGEST_VALUE]}{'…' * (len(text) > _LONGEST_VALUE)}")
            )
    return joined(shown, " ")


def tally(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    return ", ".join(f"{counts[word]} {word}" for word in sorted(counts))


def results_by_paper(entries: Sequence[Listed]) -> list[Block]:
    known, blocks = papers(), list[Block]()
    groups: dict[str, list[Listed]] = {prefix: [] for prefix in (*known, "")}
    for entry in sorted(entries, key=_place):
        prefix = entry.result.id.partition("/")[0]
        groups[prefix if prefix in known else ""].append(entry)
    for prefix, group in groups.items():
        if group and prefix:
            blocks += [
                Heading(known[prefix].name),
                Paragraph(plain(known[prefix].citation), "aside"),
            ]
        elif group:
            blocks.append(Heading("Other claims"))
        blocks += _tables(group)
    legend = """
        The scope `instance` covers the listed parameters and every input; `all-parameters` covers
        every size as well. Certified bounds are rounded outward; each page has more digits."""
    return [*blocks, *[Paragraph(prose(legend), "aside")] * bool(entries)]


def _place(entry: Listed) -> tuple[object, ...]:
    """The catalogue's order, then r=9 before r=10 before r=all."""
    result = entry.result
    rank = list(CATALOG).index(result.id) if result.id in CATALOG else len(CATALOG)
    values = [(numeric(text), text) for text in result.parameters.values()]
    keys = [(value is None, value or 0, text != "paper", text) for value, text in values]
    return rank, result.id, result.scope != "instance", keys


def _tables(group: Sequence[Listed]) -> list[Block]:
    """A long sweep is folded away, so that it does not bury the other results."""
    counts = Counter(entry.result.id for entry in group)
    long = [name for name, count in counts.items() if count > _FOLD_ABOVE and name != "error"]
    rows = [_row(entry) for entry in group if entry.result.id not in long]
    blocks: list[Block] = [Table(_COLUMNS, rows)] if rows else []
    for name in long:
        members = [entry for entry in group if entry.result.id == name]
        summary = f"{note_on(members[0].result).title} ({tally([m.result for m in members])})"
        blocks.append(Folded(summary, Table(_COLUMNS, list(map(_row, members)))))
    return blocks


def _row(entry: Listed) -> list[Text]:
    result = entry.result
    name = link(note_on(result).title, entry.page) + plain(" ") + settings(result.parameters)
    return [name, verdict(result.verdict), plain(result.scope), *map(plain, _headline(result))]


def _headline(result: Result) -> tuple[str, str]:
    """The one comparison that matters most, as claimed and as certified."""
    key, measured = bounded_key(result), result.measured
    if key is not None:
        lower, upper = ends(measured[key])
        name, sign = ("L1 distance", "≥") if key == "l1_lower_bound" else ("error", "≤")
        name = "relative " * (result.parameters.get("relative") == "true") + name
        claimed = (
            f"{name} {sign} {_brief(measured['bound'])}" if "bound" in measured else "finite error"
        )
        if result.verdict == "refuted" or key == "l1_lower_bound":
            return claimed, f"{name} ≥ {_brief(lower, 'down')}"
        relation = "=" if key == "sup_error" and lower == upper and _exact(upper) else "≤"
        return claimed, f"{name} {relation} {_brief(upper, 'up')}"
    limits = ", ".join(f"{label(name)} ≤ {_brief(most)}" for name, most in result.claimed.items())
    summary = CATALOG[result.id].summary if result.id in CATALOG else "defined, with a finite error"
    claimed = limits or summary
    if result.witness is not None:
        x = result.witness.get("x")
        return claimed, f"fails at {show_point(x)}" if x and len(x) <= 3 else "fails at a point"
    sizes = ", ".join(f"{label(name)} {_brief(measured[name])}" for name in result.claimed)
    return claimed, sizes or "as claimed"


def _exact(value: mpq) -> str | None:
    text = short_exact(value)
    return text if text and len(text) <= 7 else None


def _brief(value: mpq | Enclosure, rounding: Rounding = "nearest") -> str:
    lower, upper = ends(value)
    text = decimal(lower, rounding, _DIGITS)
    if text != decimal(upper, rounding, _DIGITS):
        return f"[{decimal(lower, 'down', _DIGITS)}, {decimal(upper, 'up', _DIGITS)}]"
    return (lower == upper and _exact(lower)) or "about " * (rounding == "nearest") + text
