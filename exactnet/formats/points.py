"""Points as people save them: one per line, in a CSV file or separated by spaces."""

import csv
import re
from collections.abc import Iterator

from gmpy2 import mpq

from ..claims.literals import parse_number
from ..errors import BadInput
from ..files import PathLike, read_bytes
from ..kernel import limits
from ..kernel.arithmetic.numbers import bit_size
from ..kernel.errors import Rejected, quoted, require

# A first line with such a cell is damaged data. Skipping it as a header would lose a point.
_LIKE_A_NUMBER = re.compile(r"#|\W*(\d|(nan|inf|infinity|n/?a|null|none|)$)", re.IGNORECASE)
_SEPARATOR_HINT = re.compile(r"sep=.", re.IGNORECASE)  # the line that Excel reads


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
    points: list[tuple[mpq, ...]] = []
    header: list[str] = []
    bits = 0
    for number, line in _lines(text):
        try:
            cells = _cells(line)
            # Below the header of a file with one column, a lone "" is a missing value.
            require(cells != [""] or not (header or points), "the value is missing")
            if not any(cells):
                continue
            if not points and _is_heading(cells):
                header = _naming_inputs(cells, inputs) or header
                continue
            points.append(_point(_select(cells, header, inputs), inputs))
            bits += sum(map(bit_size, points[-1]))
            require(bits <= limits.EXPANDED_BITS, "the numbers expand past the size limit")
        except (Rejected, csv.Error) as error:
            raise BadInput(f"{path}, line {number}: {error}") from None
    if not points:
        raise BadInput(f"{path} holds no points")
    return points


def _lines(text: str) -> Iterator[tuple[int, str]]:
    # Ctrl-Z ends some DOS files.
    for number, line in enumerate(text.removesuffix("\x1a").splitlines(), 1):
        # A spreadsheet's error value, such as #N/A or #DIV/0!, is not a comment.
        content = re.split(r"(?:^|(?<=\s))#(?!N/A|[A-Z/0]+[!?])", line, maxsplit=1)[0]
        if content.strip() and not _SEPARATOR_HINT.fullmatch(content.strip()):
            yield number, content


def _cells(line: str) -> list[str]:
    # Commas come last, so that a decimal comma is refused instead of splitting its number.
    if ";" in line:
        separator = ";"
    elif "\t" in line.strip() and not re.search(r",\s*\t|\t\s*,", line):
        separator = "\t"
    elif "," in line:
        separator = ","
    else:
        separator, line = " ", " ".join(line.split())
    if separator == "\t":
        line = re.sub(r"\t+", "\t", line.strip())  # tabs also align columns
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)  # the csv module caps a cell's length
    return [cell.strip() for cell in cells]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(column for column, cell in enumerate(cells, 1) if cell)]


def _naming_inputs(cells: list[str], inputs: int) -> list[str]:
    """The column names if x1, x2, ... name each input once, and otherwise nothing."""
    names = [cell.lower() for cell in cells]
    if inputs == 1:
        names = ["x1" if name == "x" else name for name in names]
    found = [name for name in names if re.fullmatch(r"x[0-9]+", name)]
    return names if sorted(found) == sorted(f"x{i + 1}" for i in range(inputs)) else []


def _select(cells: list[str], header: list[str], inputs: int) -> list[str]:
    if not header:
        return _trimmed(cells)
    fits = len(_trimmed(cells)) <= len(_trimmed(header)) <= len(cells)
    require(fits, f"it has {len(cells)} cell(s), but the header has {len(header)}")
    named = dict(zip(header, cells, strict=False))
    return [named[f"x{i + 1}"] for i in range(inputs)]


def _is_heading(cells: list[str]) -> bool:
    first = next(cell for cell in cells if cell)
    return not _LIKE_A_NUMBER.match(first) and not any(map(_is_number, cells))


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell)
    except Rejected:
        return False
    return True


def _point(cells: list[str], inputs: int) -> tuple[mpq, ...]:
    for column, cell in enumerate(cells, 1):
        require(cell, f"the value of input {column} is missing")
        require("," not in cell, f"{quoted(cell)} has a comma; write 1234.5, not 1,234.5 or 1234,5")
    values = tuple(map(parse_number, cells))
    require(len(values) == inputs, f"expected {inputs} number(s), found {len(values)}")
    return values
