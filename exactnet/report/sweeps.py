"""Results that differ in one numeric parameter: their table, CSV file and plot."""

import csv
import hashlib
import io
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..catalog.index import CATALOG
from ..result import Result
from .chart import Chart, Curve, Panel, Series, dots
from .comparison import bounded_key, budget_mark, ends, rows
from .figures import plot
from .html import render
from .index import Listed, numeric, settings
from .labels import label, show_measure
from .markdown import Figure, fingerprint
from .markup import link, printable, table, text
from .notes import note_on
from .numbers import decimal, short_exact, show
from .wording import tally

_CSV_DIGITS = 17  # as sweep.md says
_SIZES = ("width", "depth", "size", "degree")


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

    @property
    def stem(self) -> str:
        digest = hashlib.sha256(repr(sorted(self.fixed.items())).encode()).hexdigest()[:12]
        return f"sweep_{self.results[0].id.replace('/', '_')}_{self.parameter}_{digest}"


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
        (name, value)
        for name, value in given.items()
        if not (callable(default := defaults.get(name)) and default(given) == value)
    ]


def sweep_page(sweep: Sweep, csv_file: bytes) -> tuple[str, list[Figure]]:
    results, chart = sweep.results, _chart(sweep)
    figures = [plot(chart)] if chart.panels else []
    sizes = [k for k in _SIZES if any(k in r.claimed for r in results)] + ["weight_bits"]
    columns = [sweep.parameter, "Verdict", "Claimed", "Certified", "Slack"]
    columns += [label(key).capitalize() + budget_mark(results[0], key) for key in sizes]
    values = table(columns, (_row(value, entry, sizes) for value, entry in sweep.members))
    caveat = max((note_on(result).caveat for result in results), key=len)
    digest = hashlib.sha256(csv_file).hexdigest()
    return render(
        "sweep.md",
        tally=tally,
        settings=settings,
        sweep=sweep,
        caveat=caveat,
        figures=figures,
        values=values,
        digest=digest,
    ), figures


def _row(value: mpq, entry: Listed, sizes: Sequence[str]) -> list[str]:
    result = entry.result
    main = next((row for row in rows(result) if row.key == bounded_key(result)), None)
    cells = [main.claimed, f"{main.quantity} {main.certified}", main.slack] if main else [""] * 3
    for key in sizes:
        size = show_measure(key, result.measured[key]) if key in result.measured else ""
        cells.append(
            f"{size} of {show(result.claimed[key], 'up')}" if key in result.claimed else size
        )
    return [
        link(short_exact(value) or show(value), entry.page),
        f"**{result.verdict}**",
        *map(text, cells),
    ]


def _chart(sweep: Sweep) -> Chart:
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
            Series(
                f"limit{budget_mark(pairs[0][1], key)}",
                "bound",
                Curve([[(x, r.claimed[key]) for x, r in pairs]]),
            ),
        ]
        panels.append(Panel(label(key), series))
        captions.append(f"The network's {label(key)}, with its limit.")
    return Chart(sweep.parameter, panels, " ".join(captions), None, sweep.parameter == "eps")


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
