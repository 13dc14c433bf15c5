"""What `--result` writes: a competition's result for one query, or a table for a list."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, pairwise
from math import prod
from pathlib import Path
from typing import Any

from gmpy2 import mpq

from ..errors import BadInput
from ..files import PathLike
from ..outputs import Kind, existing, reserved, write

ANSWERS = ("unsat", "sat", "timeout", "unknown", "error")
_HEADING = ["onnx", "vnnlib", "answer", "seconds", "certificate", "vacuous"]
_EXACT_DIGITS = 800  # enough to write out any double
_VALUE = r"-?[0-9][-+0-9.e]*"
_RESULT = re.compile(
    rf"({'|'.join(ANSWERS)})\n|sat\n([( ]\(\S+ {_VALUE}\)\)?\n|\w+ real \[[0-9,]*\]\n|{_VALUE}\n)+"
)


def _is_result(data: bytes) -> bool:
    text = data.decode(errors="replace")
    if not text.startswith(",".join(_HEADING[:5])):
        return bool(_RESULT.fullmatch(text))
    try:
        heading, *rows = csv.reader(io.StringIO(text, newline=""))
    except csv.Error:
        return False
    is_plain = all(len(row) == len(heading) and row[2] in ANSWERS for row in rows)
    return is_plain and heading == _HEADING[: len(heading)]


RESULT = Kind("result", _is_result, b"error\n")


@contextmanager
def answering(path: Path | None, inputs: Iterable[PathLike]) -> Iterator[None]:
    """For a command that ends by writing its result. After bad input, the result is `error`."""
    if path is None:
        yield
        return
    with reserved(path, RESULT, inputs):
        try:
            yield
        except BadInput:
            with suppress(BadInput):
                write(path, RESULT.blank, RESULT)
            raise


def withdraw(arguments: Sequence[str]) -> None:
    """A command line that cannot be read must not leave the last run's result standing either."""
    names = [b for a, b in pairwise(arguments) if a == "--result"]
    names += [a.removeprefix("--result=") for a in arguments if a.startswith("--result=")]
    for name in names:
        if existing(Path(name)):
            with suppress(BadInput):
                write(name, RESULT.blank, RESULT)


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(_HEADING)
    # A spreadsheet would run a name that starts like a formula.
    writer.writerows([f"./{c}" if str(c)[0] in "=+-@" else c for c in row] for row in rows)
    write(path, table.getvalue().encode(errors="surrogateescape"), RESULT)


def write_answer(path: Path, answer: str, witness: dict[str, Any]) -> None:
    """After sat comes the witness, in the layout of the query's version."""
    inputs = set(witness.get("x", ()))
    values = {name: _written(v, v in inputs) for name, v in witness.get("assignment", {}).items()}
    lines = [answer]
    if "tensors" in witness:
        texts = iter(values.values())
        for name, shape in witness["tensors"].items():
            lines += [f"{name} real [{','.join(map(str, shape))}]", *islice(texts, prod(shape))]
    elif values:
        lines.append("(" + "\n ".join(f"({name} {text})" for name, text in values.items()) + ")")
    write(path, "".join(f"{line}\n" for line in lines).encode(), RESULT)


def _written(value: mpq, exactly: bool) -> str:
    """An input is written in full if its decimal ends, so that it stays inside its bounds."""
    from ..report.numbers import decimal

    ends = 10**_EXACT_DIGITS % value.denominator == 0
    return decimal(value, "nearest", _EXACT_DIGITS if exactly and ends else 17)
