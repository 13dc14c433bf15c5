"""Plain text in 80 columns. Nothing that a user or a certificate wrote can act on the terminal."""

import itertools
import json
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 80
_GAP = "  "
_BARS = re.compile(r"\|[^|]{1,12}\|")


def printable(text: str) -> str:
    """One line, without control characters or direction marks.

    >>> printable("a\\x1b[2J\\nb")
    'a[2J b'
    """
    return "".join(c if c.isprintable() else " " * c.isspace() for c in text)


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)), flush=True)


def emit(fields: object) -> None:
    print(json.dumps(fields), flush=True)


def complain(message: str) -> None:
    print(f"exactnet: {printable(message)}", file=sys.stderr, flush=True)


def wrap(text: str, width: int = WIDTH, indent: str = "") -> list[str]:
    """Lines that fit. A short formula between bars, such as |a - t|, stays whole."""
    lines = textwrap.wrap(
        _BARS.sub(lambda bars: bars[0].replace(" ", "\0"), printable(text)),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def table(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    """Aligned columns. The widest are narrowed until all fit, and their cells are wrapped.

    A line break in a cell is kept, so users' text must pass through `printable` first.

    >>> table([("width", "5"), ("nodes", "180")])
    ['width  5', 'nodes  180']
    """
    cells = [[cell.split("\n") for cell in row] for row in rows]
    columns = zip(*cells, strict=True)
    widths = [min(WIDTH, max(1, *map(len, itertools.chain(*column)))) for column in columns]
    while len(indent) + sum(widths) + len(_GAP) * (len(widths) - 1) > WIDTH:
        widths[widths.index(max(widths))] -= 1
    lines = []
    for row in cells:
        wrapped = [
            [line for part in cell for line in wrap(part, width)]
            for cell, width in zip(row, widths, strict=True)
        ]
        for parts in itertools.zip_longest(*wrapped, fillvalue=""):
            lines.append((indent + _GAP.join(map(str.ljust, parts, widths))).rstrip())
    return lines
