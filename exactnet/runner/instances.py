"""The instances of a benchmark: VNN-LIB queries, each with a network and a time-out."""

import csv
import io
import os
import re
import time
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from ..collector import collector_paused
from ..errors import BadInput
from ..files import PathLike, read_bytes, unpacked_name
from ..formats.load import load_fitted
from ..kernel.errors import quoted
from ..network.network import Network
from ..network.signature import Shape
from ..reader.vnnlib_file import query_request
from ..result import Result
from .answers import Answer, Reporter, Task
from .processes import require_timeout

_FILE_BYTES = 2**26
_SMALL_FILE = 2**17  # bytes, so few that many such networks may be kept
# Version 2.0 lists several networks as [('f', 'one.onnx'), ('g', 'other.onnx')].
_PAIR = re.compile(r"""\(\s*['"](\w+)['"]\s*,\s*['"]([^'"]+)['"]\s*\)""")
_ANSWERS = {"sat": "sat", "violated": "sat", "unsat": "unsat", "holds": "unsat"}
_ANSWER = re.compile("|".join([*_ANSWERS, "unknown|timeout|timed-out|error|[?-]"]), re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9.]+")
# The columns in their usual order, each with the words by which a heading names it.
_COLUMNS = {
    "network": re.compile("onnx|model|net"),
    "query": re.compile("vnn|prop|spec|query"),
    "seconds": re.compile("time|sec"),
    "answer": re.compile("answer|expect|result|verdict|status|truth"),
}

Row = tuple[int, list[str]]  # with its line's number


@dataclass(frozen=True)
class Instance:
    query: str
    networks: dict[str, str]
    timeout: float | None
    listed: tuple[str, str]  # the network and the query, as the user named them
    expected: str | None = None  # the answer that the list gives
    notes: dict[str, str] = field(default_factory=dict)  # the list's other columns, by heading

    def solve(self, folder: Path, reporter: Reporter | None) -> Answer:
        start = time.monotonic()
        with collector_paused():
            asked = query_request(self.query, self.networks, _load)
            answer = Task(replace(asked.request, seconds=self.timeout), folder, reporter).solve()
            result = asked.answered(answer.result)
        return replace(answer, result=result, seconds=time.monotonic() - start)

    def unknown(self, reason: str) -> Answer:
        name = {"name": unpacked_name(self.query).stem}
        return Answer(Result("claim", name, "unknown", "instance", "", reason=reason), "")


def read_instances(path: str, timeout: float | None) -> list[Instance]:
    """Rows of a network, a query and seconds, with paths relative to the list.

    A heading is allowed, and so is a fourth column of expected answers. `timeout` replaces the
    rows' own.
    """
    folder, instances = Path(path).parent, []
    columns, rows = _below_heading(folder, _rows(path))
    for number, cells in rows:
        try:
            instances.append(_instance(folder, _by_column(columns, cells), timeout))
        except BadInput as error:
            raise BadInput(f"{path}: row {number}: {error}") from None
    if not instances:
        raise BadInput(f"{path} lists no instance")
    return instances


def _rows(path: str) -> list[Row]:
    """Without blank rows, comments and the line `sep=;` that Excel reads."""
    try:
        text = read_bytes(path, _FILE_BYTES).decode("utf-8-sig").removesuffix("\x1a")
        lines = [
            "" if re.match(r"\s*#|sep=.\s*$", line) else line
            for line in io.StringIO(text, newline="")
        ]
        unquoted = re.sub(r'"[^"]*"', "", "".join(lines))
        delimiter = max("\t;,", key=lambda mark: sum(mark in x for x in unquoted.splitlines()))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except (UnicodeDecodeError, csv.Error) as error:
        raise BadInput(f"{path}: it is not a CSV file in UTF-8 ({error})") from None
    return [(number, cells) for number, cells in rows if any(cells)]


def _below_heading(folder: Path, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The columns, and the rows of instances. What could be an instance is never a heading."""
    for position, (_, cells) in enumerate(rows):
        if any(_is_data(folder, cell) for cell in cells):
            break
        named = [_column(cell) for cell in cells]
        if named.count("network") == 1 == named.count("query"):
            return _with_usual(named, rows[position + 1 :]), rows[position + 1 :]
        if len(cells) > 2 and cells[2]:  # other words, in the usual order
            return [*_COLUMNS, *cells[4:]], rows[position + 1 :]
        if any(cells[1:]):  # only a title, alone in its row, may stand above a heading
            break
    return [*_COLUMNS], rows


def _is_data(folder: Path, cell: str) -> bool:
    is_file = bool(cell) and os.path.isfile(_located(folder, cell))
    return is_file or bool(_NUMBER.fullmatch(cell) or re.search(r"\.(onnx|vnnlib|json)", cell))


def _column(heading: str) -> str:
    found = [column for column, words in _COLUMNS.items() if words.search(heading.lower())]
    return found[0] if len(found) == 1 else heading


def _with_usual(columns: list[str], rows: list[Row]) -> list[str]:
    """Under a heading of its own, a column keeps its usual meaning if its cells suit it."""
    for position, usual, suits in ((2, "seconds", _NUMBER), (3, "answer", _ANSWER)):
        cells = [cell for _, row in rows for cell in row[position : position + 1] if cell]
        is_free = usual not in columns and not _COLUMNS.keys() & columns[position : position + 1]
        if is_free and all(suits.fullmatch(cell) for cell in cells):
            columns = [*columns[:position], usual, *columns[position + 1 :]]
    return columns


def _by_column(columns: list[str], cells: list[str]) -> dict[str, str]:
    row: dict[str, str] = {}
    for position, (column, cell) in enumerate(zip_longest(columns, cells, fillvalue=""), 1):
        if cell and (not column or column in row):
            fault = f"repeats the column of the {column}" if column else "has no heading"
            raise BadInput(f"nothing would use {quoted(cell)}: column {position} {fault}")
        if cell:
            row[column] = cell
    return row


def _instance(folder: Path, row: dict[str, str], timeout: float | None) -> Instance:
    network, query, seconds, expected = (row.pop(column, "") for column in _COLUMNS)
    if not (network and query):
        raise BadInput("expected a network, a query and seconds, separated by commas")
    try:
        own = float(seconds) if seconds else None
    except ValueError:
        raise BadInput(f"the time-out {quoted(seconds)} is not a number of seconds") from None
    require_timeout(own)
    if expected and not _ANSWER.fullmatch(expected):
        raise BadInput(f"the expected answer is sat, unsat or unknown, not {quoted(expected)}")
    networks = {name: _located(folder, file) for name, file in _networks(network).items()}
    answer = _ANSWERS.get(expected.lower())
    return Instance(
        _located(folder, query), networks, timeout or own, (network, query), answer, row
    )


def _networks(cell: str) -> dict[str, str]:
    pairs = _PAIR.findall(cell) if cell.startswith("[") else []
    if pairs and (len(dict(pairs)) < len(pairs) or _PAIR.sub("", cell).strip("[], ")):
        raise BadInput("write several networks as [('f', 'one.onnx'), ('g', 'other.onnx')]")
    return dict(pairs) or {"f": cell}


def _located(folder: Path, name: str) -> str:
    """VNN-COMP's lists name the files as they are once unpacked."""
    path = str(folder / name)
    return f"{path}.gz" if not os.path.exists(path) and os.path.exists(f"{path}.gz") else path


def _load(file: PathLike, shapes: tuple[Shape, ...]) -> Network:
    """A list names the same networks again and again."""
    is_small = os.path.isfile(file) and os.path.getsize(file) <= _SMALL_FILE
    return (_load_small if is_small else _load_large)(os.fspath(file), shapes)


_load_small, _load_large = lru_cache(64)(load_fitted), lru_cache(2)(load_fitted)
