"""Newman's error beside the least of its type, from a table that `--reprove` writes afresh."""

import csv
from pathlib import Path
from typing import NamedTuple

from gmpy2 import mpq

import exactnet as en
from exactnet.reader.numbers import parse_number
from exactnet.report.chart import Chart, Panel, Series, dots
from exactnet.report.comparison import ends
from exactnet.report.figures import plot
from exactnet.report.markdown import Figure, pictured
from exactnet.report.markup import table
from exactnet.report.numbers import decimal

TABLE = Path(__file__).with_suffix(".csv")
DEGREES = range(2, 41)
_WORDS = """\
## Beside the best approximation

Newman's function has degree at most $r$ above and below. The table gives its error on $[{-1}, 1]$,
and the least error of any rational function of that type. Each pair in brackets encloses the true
value, and the ratio is rounded down. A row comes from two certificates, as these commands make them
for $r = 8$:

```text
exactnet check rational/newman -p r=8
exactnet best "abs(x)" --domain "[-1,1]" --among "rational_functions(8, 8)"
```"""


class Row(NamedTuple):
    r: mpq
    newman_low: mpq
    newman_high: mpq
    best_low: mpq
    best_high: mpq


def certified(r: int) -> Row:
    newman = en.check("rational/newman", r=r).measured["sup_error"]
    best = en.best("abs(x)", "[-1,1]", f"rational_functions({r}, {r})").measured["best_error"]
    return Row(mpq(r), *ends(newman), *ends(best))


def write_table() -> None:
    lines: list[tuple[str, ...]] = [Row._fields]
    for r, *values in map(certified, DEGREES):
        digits = (decimal(v, ("down", "up")[i % 2]) for i, v in enumerate(values))
        lines.append((str(r), *digits))
    TABLE.write_text("".join(",".join(line) + "\n" for line in lines), "utf-8")


def stored_rows() -> list[Row]:
    _, *lines = csv.reader(TABLE.read_text("utf-8").splitlines())
    return [Row(*map(parse_number, line)) for line in lines]


def section(figure_name: str) -> tuple[str, Figure]:
    rows = stored_rows()
    series = [
        Series("Newman's", "error", dots([(row.r, row.newman_high) for row in rows])),
        Series("the best", "approximant", dots([(row.r, row.best_high) for row in rows])),
    ]
    caption = "The certified errors. Since |x| is even, an odd degree adds nothing to the best."
    chart = Chart("degree r", [Panel("error", series, logarithmic=True)], caption)
    figure = plot(chart)._replace(name=figure_name)
    cells = (
        [
            str(row.r),
            _enclosure(row.newman_low, row.newman_high),
            _enclosure(row.best_low, row.best_high),
            decimal(row.newman_low / row.best_high, "down", 3),
        ]
        for row in rows
    )
    values = table(["$r$", "Newman's error", "Least error", "Ratio"], cells)
    return "\n\n".join([_WORDS, *pictured([figure]), values]), figure


def _enclosure(low: mpq, high: mpq) -> str:
    return f"[{decimal(low, 'down')}, {decimal(high, 'up')}]"
