"""Points as people save them: one per line, in a CSV file or separated by spaces.

Every line below the headings is a point, or is named in an error.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ..collector import collector_paused
from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.arithmetic.numbers import bit_size
from ..kernel.errors import Rejected, quoted, require
from ..kernel.functions import FUNCTIONS
from ..network.coerce import PLAIN_NUMBER
from ..reader.numbers import parse_number

# A line that starts with such a cell is damaged data. Skipping it as a heading would lose a point.
_LIKE_A_NUMBER = re.compile(
    r"#|\W*(\d|[oil]+[.,]\d|(nan|inf|infinity|n/?a|null|none|true|false|)$)", re.IGNORECASE
)
_CONSTANT_NAMES = {"pi", "π", "e", "ln", *FUNCTIONS}
# A spreadsheet's error value, such as #N/A or #DIV/0!, is not a comment.
_COMMENT = re.compile(r"(?:^|(?<=\s))#(?!N/A|[A-Z/0]+[!?])")
_SEPARATOR_HINT = re.compile(r"sep=.", re.IGNORECASE)  # the line that Excel reads
_ROW_LABELS = ("id", "idx", "index", "row")


class _Line(NamedTuple):
    number: int
    text: str


@collector_paused()
def read_points(path: PathLike, inputs: int) -> list[tuple[mpq, ...]]:
    """The points in a UTF-8 text file, each with `inputs` exact coordinates.

    Cells are separated by semicolons, tabs, commas or spaces. Blank lines, `#` comments, and
    titles or column names above the first point are skipped. Columns are read in order, unless a
    header names them x1, x2, ... (or x), in which case only those are read. Anything doubtful is
    refused.
    """
    try:
        text = read_bytes(path, limits.FILE_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8") from None
    try:
        headings, rows = _split(_lines(text), inputs)
        points = _Table(headings, rows, inputs).points() if rows else []
    except (Rejected, csv.Error) as error:
        raise BadInput(f"{path}, {error}") from None
    if not points:
        raise BadInput(f"{path} holds no points")
    return points


@contextmanager
def _at(line: _Line) -> Iterator[None]:
    try:
        yield
    except (Rejected, csv.Error) as error:
        raise Rejected(f"line {line.number}: {error}") from None


def _lines(text: str) -> list[tuple[int, str]]:
    """Those with any content, numbered. Ctrl-Z ends some DOS files."""
    texts = text.removesuffix("\x1a").splitlines()
    if "#" in text:
        texts = [_COMMENT.split(line, maxsplit=1)[0] for line in texts]
    return [(number, line) for number, line in enumerate(texts, 1) if line.strip(",; \t\xa0")]


def _split(lines: list[tuple[int, str]], inputs: int) -> tuple[list[_Line], list[tuple[int, str]]]:
    """The headings, and the rows below them. Nothing below the inputs' names is a heading."""
    headings: list[_Line] = []
    for position, line in enumerate(map(_Line._make, lines)):
        with _at(line):
            cells = _cells(line.text, _separator(line.text))
        if _SEPARATOR_HINT.fullmatch(line.text.strip()) or not any(cells):
            continue
        if not _is_heading(cells):
            return headings, lines[position:]
        headings.append(line)
        if _named_columns(cells, inputs):
            return headings, lines[position + 1 :]
    return headings, []


def _separator(text: str) -> str:
    # Commas come last, so that a decimal comma is refused instead of splitting its number.
    text = re.sub(r'"[^"]*"', "0", text)
    if ";" in text:
        return ";"
    if "\t" in text.strip() and not re.search(r",\s*\t|\t\s*,", text):
        return "\t"
    return "," if "," in text else " "


def _cells(text: str, separator: str) -> list[str]:
    if separator == " ":
        text = " ".join(text.split())
    if '"' in text:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(separator)  # the csv module caps a cell's length
    return [cell.strip() for cell in cells]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((column for column, cell in enumerate(cells, 1) if cell), default=0)]


def _is_heading(cells: list[str]) -> bool:
    first = next(cell for cell in cells if cell)
    return not _LIKE_A_NUMBER.match(first) and not any(map(_is_constant, cells))


def _is_constant(cell: str) -> bool:
    """Whether it is a number, or a formula for one such as pi/4."""
    try:
        parse_number(cell)
    except Rejected:
        names = set(re.findall(r"[^\W\d]\w*", cell.lower()))
        is_formula = cell.lower() in ("pi", "π") or not cell.isidentifier()
        return bool(names) and names <= _CONSTANT_NAMES and is_formula
    return True


def _named_columns(header: list[str], inputs: int) -> list[int]:
    """The column of each input, if x1, x2, ... or x0, x1, ... name each of them once."""
    names = ["x1" if inputs == 1 and cell.lower() == "x" else cell.lower() for cell in header]
    matches = [
        (re.fullmatch(r"x_?([0-9]{1,6})", name), column) for column, name in enumerate(names)
    ]
    found = sorted((int(match[1]), column) for match, column in matches if match)
    numbers = [number for number, _ in found]
    if numbers in (list(range(inputs)), list(range(1, inputs + 1))):
        return [column for _, column in found]
    return []


class _Table:
    """The layout that the header and the first row set, and that every row must keep to."""

    def __init__(self, headings: list[_Line], rows: list[tuple[int, str]], inputs: int) -> None:
        self._rows, self._inputs, first = rows, inputs, _Line(*rows[0])
        self._separator = _separator(first.text)
        if self._separator == " " and headings and "\t" in first.text and "\t" in headings[-1].text:
            self._separator = "\t"  # all its cells but one are empty
        # Tabs also align columns, and then the rows have different numbers of them.
        texts = (text for _, text in [*headings[-1:], *rows] if "\t" in text)
        self._aligned = self._separator == "\t" and _is_aligned(list(texts))
        with _at(first):
            width = len(_trimmed(self._cells(first.text)))
        self._header = self._read_header(headings, first, width)
        self._columns = _named_columns(self._header, inputs)
        self._start = self._first_input(self._header) if self._header else 0
        self._width = len(self._header) or inputs

    def points(self) -> list[tuple[mpq, ...]]:
        points, bits, is_plain = [], 0, self._plain_row().fullmatch
        columns = self._columns or range(self._start, self._width)
        fits, separator = len(columns) == self._inputs, self._separator.strip(" ") or None
        for number, text in self._rows:
            if fits and is_plain(text):
                cells = text.split(separator)
                points.append(tuple([mpq(cells[column].strip()) for column in columns]))
                continue
            with _at(_Line(number, text)):
                cells = self._cells(text)
                require(cells != [""], "the value is missing")
                if any(cells):
                    points.append(self._point(cells))
                    bits += sum(map(bit_size, points[-1]))
                    require(bits <= limits.EXPANDED_BITS, "the numbers expand past the size limit")
        return points

    def _plain_row(self) -> re.Pattern[str]:
        """A full row of numbers that need no more checks."""
        gap = " +" if self._separator == " " else f" *{self._separator} *"
        number = f"(?:{PLAIN_NUMBER.pattern})"
        return re.compile(rf" *{number}(?:{gap}{number}){{{self._width - 1}}} *")

    def _cells(self, text: str) -> list[str]:
        if self._aligned:
            text = re.sub(r"\t+", "\t", text.strip())
        return _cells(text, self._separator)

    def _read_header(self, headings: list[_Line], first: _Line, width: int) -> list[str]:
        """The column names, or nothing if the last heading is a title."""
        if not headings:
            return []
        last = headings[-1]
        own = _separator(last.text)
        with _at(last):
            header = _trimmed(self._cells(last.text))
            if len(header) != width and own != self._separator:
                header = _trimmed(_cells(last.text, own))  # as in "x1 x2" above "1, 2"
        if _named_columns(header, self._inputs):
            return header
        if len(header) == width:
            self._require_one_header(headings, width)
            return header
        if own != " " or (self._separator == " " and '"' in last.text):
            return header  # which the first row does not fit
        if last.number + 1 == first.number and all(
            re.fullmatch(r"\s*-?[0-9]+,[0-9]+\s*", text) for _, text in self._rows
        ):
            raise Rejected(
                f"line {first.number}: {quoted(first.text)} under one heading may be one number; "
                "write 0.5 for 0,5, or give each column a name"
            )
        return []

    def _require_one_header(self, headings: list[_Line], width: int) -> None:
        """A line of words just below the column names is a damaged row."""
        for above, line in pairwise(headings):
            with _at(line):
                upper, lower = (_trimmed(self._cells(one.text)) for one in (above, line))
                is_row = line.number == above.number + 1 and len(upper) == len(lower) == width
                advice = f"if line {above.number} is a title, start it with #"
                require(
                    not is_row, f"{quoted(lower[0] if lower else '')} is not a number; {advice}"
                )

    def _first_input(self, header: list[str]) -> int:
        """Columns of row labels come first: pandas and R give them no name."""
        start = 0
        while not header[start] or re.fullmatch(r"Unnamed: [0-9.]+", header[start]):
            start += 1
            if start == len(header):
                return start
        if header[start].lower() in _ROW_LABELS and start + 1 < len(header):
            labels = [self._cells(text)[start : start + 1] for _, text in self._rows[:100]]
            counted = [[str(number)] for number in range(len(labels) + 1)]
            if labels in (counted[:-1], counted[1:]):
                return start + 1
        return start

    def _point(self, cells: list[str]) -> tuple[mpq, ...]:
        if self._header:
            fits = len(_trimmed(cells)) <= len(self._header) <= len(cells)
            require(fits, f"it has {len(cells)} cell(s), but the header has {len(self._header)}")
            chosen = [cells[k] for k in self._columns or range(self._start, len(self._header))]
        else:
            chosen = _trimmed(cells)
        for column, cell in enumerate(chosen, 1):
            require(cell, f"the value of input {column} is missing")
            require(
                "," not in cell, f"{quoted(cell)} has a comma; write 1234.5, not 1,234.5 or 1234,5"
            )
        is_crowded = self._header and len(chosen) > self._inputs
        advice = "name the inputs' columns x1, x2, ... to have the others ignored"
        require(not is_crowded, f"expected {self._inputs} number(s), found {len(chosen)}; {advice}")
        values = tuple(map(parse_number, chosen))
        labels = ", apart from the row's label" if any(cells[: self._start]) else ""
        found = len(values)
        require(found == self._inputs, f"expected {self._inputs} number(s), found {found}{labels}")
        return values


def _is_aligned(texts: Sequence[str]) -> bool:
    """Whether runs of tabs line columns up. If not, they hold empty cells."""
    rows = [text.rstrip("\t ") for text in texts]
    if not any("\t\t" in row or row.startswith("\t") for row in rows):
        return False
    indents = {len(row) - len(row.lstrip("\t")) for row in rows}
    shapes = {re.sub(r"[^\t]+", "0", text) for text in texts}
    counts = {text.count("\t") for text in texts}
    return len(indents) == 1 and (len(shapes) == 1 or len(counts) > 1)
