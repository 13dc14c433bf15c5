"""Results that differ in one numeric parameter: their table, CSV file and plot."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..catalog.index import CATALOG
from ..result import Result
from .chart import Chart, Curve, Panel, Series, dots
from .comparison import bounded_key, ends, rows
from .document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Table,
    Text,
    code,
    link,
    plain,
    printable,
    verdict,
)
from .figures import figure
from .index import Listed, numeric, settings, tally
from .labels import label, show_measure
from .notes import note_on
from .numbers import decimal, short_exact, show
from .page import fingerprint

_CSV_DIGITS = 17
_SIZES = ("width", "depth", "size", "degree", "weight_bits")


class Sweep(NamedTuple):
    parameter: str
    fixed: dict[str, str]
    members: list[tuple[mpq, Listed]]  # by increasing value of the parameter

    @property
    def title(self) -> str:
        return f"{note_on(self.results[0]).title}, as {self.parameter} varies"

    @property
    def results(self) -> list[Result]:
        return [entry.result for _, entry in self.members]


def find_sweeps(entries: Sequence[Listed]) -> list[Sweep]:
    groups = defaultdict(list)
    for entry in entries:
        if entry.result.id in CATALOG:
            for name in CATALOG[entry.result.id].defaults.keys() - {"bits", "f", "g", "p", "q"}:
                if (value := numeric(entry.result.parameters.get(name, ""))) is not None:
                    fixed = tuple(item for item in _chosen(entry.result) if item[0] != name)
                    groups[entry.result.id, name, fixed].append((value, entry))
    return [
        Sweep(name, dict(fixed), sorted(members, key=lambda member: member[0]))
        for (_, name, fixed), members in sorted(groups.items())
        if len({value for value, _ in members}) > 1
    ]


def _chosen(result: Result) -> list[tuple[str, str]]:
    """The parameters, apart from defaults that follow the others, as `bits` follows N and L."""
    defaults, given = CATALOG[result.id].defaults, result.parameters
    return [
        (name, text)
        for name, text in given.items()
        if not (callable(default := defaults.get(name)) and default(given) == text)
    ]


def sweep_page(sweep: Sweep, csv_name: str) -> Document:
    held = plain(" Held fixed: ") + settings(sweep.fixed) if settings(sweep.fixed) else ()
    count = f", in {len(sweep.members)} certificates: {tally(sweep.results)}."
    blocks: list[Block] = [
        Paragraph(code(sweep.results[0].id) + plain(count) + held),
        *[figure(*plot) for plot in [_plot(sweep)] if plot],
        Heading("Values"),
        Paragraph(
            plain("A pair in brackets encloses the true value, and “5 of 6” is a size of 5 ")
            + plain("against a limit of 6. The ")
            + link("CSV file", csv_name)
            + plain(f" has every measure, with both ends rounded outward to {_CSV_DIGITS} digits.")
        ),
        _table(sweep),
    ]
    return Document(sweep.title, blocks)


def _table(sweep: Sweep) -> Table:
    has_bound = any(map(bounded_key, sweep.results))
    sizes = [key for key in _SIZES if any(key in r.measured for r in sweep.results)]
    sizes = [
        key for key in sizes if any(key in r.claimed for r in sweep.results) or key == "weight_bits"
    ]
    columns = [sweep.parameter, "Verdict", *["Claimed", "Certified", "Slack"] * has_bound]
    body = []
    for value, (result, page, _) in sweep.members:
        cells: list[Text] = [link(short_exact(value) or show(value), page), verdict(result.verdict)]
        main = next((row for row in rows(result) if row.key == bounded_key(result)), None)
        texts = (
            [main.claimed, f"{main.quantity} {main.certified}", main.slack] if main else [""] * 3
        )
        body.append([*cells, *map(plain, [*texts * has_bound, *(_size(result, k) for k in sizes)])])
    return Table([*columns, *(label(key).capitalize() for key in sizes)], body)


def _size(result: Result, key: str) -> str:
    text = show_measure(key, result.measured[key]) if key in result.measured else ""
    return f"{text} of {show(result.claimed[key], 'up')}" if key in result.claimed else text


def _plot(sweep: Sweep) -> tuple[Chart, str] | None:
    """The error against its bound, and one size against its limit, where there are any."""
    pairs = [(value, entry.result) for value, entry in sweep.members]
    panels, captions = [], []
    if bounded := [(x, r, key) for x, r in pairs if (key := bounded_key(r))]:
        is_distance = bounded[0][2] == "l1_lower_bound"
        certified = [(x, ends(r.measured[key]).upper) for x, r, key in bounded]
        bounds = [(x, ends(r.measured["bound"]).lower) for x, r, _ in bounded]
        name = "L1 distance" if is_distance else "error"
        series = [
            Series(f"certified {'lower bound' if is_distance else name}", "error", dots(certified)),
            Series("claimed bound", "bound", Curve([bounds])),
        ]
        panels.append(Panel(name, series, logarithmic=True))
        side = "above" if is_distance else "below"
        captions.append(f"The certified {name}: a dot on or {side} the line meets the bound.")
    key = next((k for k in ("size", "depth", "degree") if k in pairs[0][1].claimed), None)
    if key is not None:
        measured = [(x, ends(r.measured[key]).upper) for x, r in pairs]
        series = [
            Series("measured", "approximant", dots(measured)),
            Series("claimed limit", "bound", Curve([[(x, r.claimed[key]) for x, r in pairs]])),
        ]
        panels.append(Panel(label(key), series))
        captions.append(f"The network's {label(key)}, with the claimed limit.")
    chart = Chart(sweep.parameter, panels, logarithmic=sweep.parameter == "eps")
    return (chart, " ".join(captions)) if panels else None


def sweep_csv(sweep: Sweep) -> bytes:
    measured = list(dict.fromkeys(key for result in sweep.results for key in result.measured))
    claimed = list(dict.fromkeys(key for result in sweep.results for key in result.claimed))
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(
        [
            *(sweep.parameter, "verdict"),
            *(f"{key}_{end}" for key in measured for end in ("low", "high")),
            *(f"claimed_{key}" for key in claimed),
            *("certificate", "sha256"),
        ]
    )
    for value, (result, _, certificate) in sweep.members:
        cells = [decimal(value, "nearest", _CSV_DIGITS), result.verdict]
        for key in measured:
            cells += _outward(result, key) if key in result.measured else ["", ""]
        cells += [decimal(result.claimed[key], "up", _CSV_DIGITS) for key in claimed]
        writer.writerow([*cells, _inert(certificate), fingerprint(result)])
    return buffer.getvalue().encode()


def _outward(result: Result, key: str) -> list[str]:
    lower, upper = ends(result.measured[key])
    return [decimal(lower, "down", _CSV_DIGITS), decimal(upper, "up", _CSV_DIGITS)]


def _inert(name: str) -> str:
    """The same path, spelled so that a spreadsheet does not run it as a formula."""
    return printable(name if name[:1].isalnum() or name[:1] in "./" else f"./{name}")
