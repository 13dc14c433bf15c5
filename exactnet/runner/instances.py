"""The instances of a benchmark: VNN-LIB queries, each with a network and a time-out."""

import csv
import io
import os
import re
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from gmpy2 import mpq

from ..collector import collector_paused
from ..enclosure import Enclosure
from ..errors import BadInput
from ..files import read_bytes
from ..formats.load import load
from ..network.network import Network
from ..reader.vnnlib import Query
from ..reader.vnnlib_file import answering, matched, query_request
from ..result import Result
from .answers import Answer, Reporter, Task
from .processes import require_timeout

_FILE_BYTES = 2**26
_SMALL_FILE = 2**17  # bytes, so few that many such networks may be kept
_PAIR = re.compile(r"""\(\s*['"](\w+)['"]\s*,\s*['"]([^'"]+)['"]\s*\)""")
_ANSWERS = {"sat": "sat", "violated": "sat", "unsat": "unsat", "holds": "unsat"}


@dataclass(frozen=True)
class Instance:
    query: str
    networks: dict[str, str]
    timeout: float | None
    listed: tuple[str, str]  # the network and the query, as the user named them
    expected: str | None = None  # the answer that the list gives

    def solve(self, folder: Path, reporter: Reporter | None) -> Answer:
        """A witness is given with `assignment`, the value of each variable that is declared."""
        start = time.monotonic()
        with collector_paused():
            request, query = query_request(self.query, self.networks, lambda file: _load(file).flat)
            answer = Task(replace(request, seconds=self.timeout), folder, reporter).solve()
            if (witness := answering(answer.result).witness) and "x" in witness:
                witness = witness | {"assignment": self._assignment(query, witness["x"])}
        result = replace(answer.result, witness=witness)
        return replace(answer, result=result, seconds=time.monotonic() - start)

    def unknown(self, reason: str) -> Answer:
        name = {"name": Path(self.query).stem}
        return Answer(Result("claim", name, "unknown", "instance", "", reason=reason), "")

    def _assignment(self, query: Query, x: list[mpq]) -> dict[str, mpq]:
        """An irrational output is given as the lower end of a narrow enclosure."""
        values, files = dict[str, mpq](), matched(query, self.networks)
        for inputs, outputs, label in query.networks.values():
            point = [x[query.places[name]] for name in inputs]
            found = _load(files[label])(point)
            ys = [found] if len(outputs) == 1 else list(found)
            values |= zip(inputs, point, strict=True)
            values |= zip(
                outputs, (y.lower if isinstance(y, Enclosure) else y for y in ys), strict=True
            )
        return values


def read_instances(path: str, timeout: float | None) -> list[Instance]:
    """Rows of a network, a query and seconds, with paths relative to the list.

    A heading is allowed, and so is a fourth column of expected answers. `timeout` replaces the
    rows' own.
    """
    try:
        text = read_bytes(path, _FILE_BYTES).decode("utf-8-sig")
        delimiter = next((mark for mark in ",;\t" if mark in text.strip().partition("\n")[0]), ",")
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        rows = list(enumerate(reader, 1))
    except (UnicodeDecodeError, csv.Error) as error:
        raise BadInput(f"{path}: it is not a CSV file in UTF-8 ({error})") from None
    rows = [
        (number, [cell.strip() for cell in row]) for number, row in rows if "".join(row).strip()
    ]
    if rows and len(rows[0][1]) > 1 and "." not in "".join(rows[0][1]):
        del rows[0]
    instances = []
    for number, row in rows:
        try:
            instances.append(_instance(Path(path).parent, row, timeout))
        except BadInput as error:
            raise BadInput(f"{path}: row {number}: {error}") from None
    if not instances:
        raise BadInput(f"{path} lists no instance")
    return instances


def _instance(folder: Path, row: list[str], timeout: float | None) -> Instance:
    if len(row) < 2 or not all(row[:2]):
        raise BadInput("expected a network, a query and seconds, separated by commas")
    network, query, seconds, expected = [*row, "", ""][:4]
    if timeout is None and seconds:
        try:
            timeout = float(seconds)
        except ValueError:
            raise BadInput(f"the time-out {seconds[:40]!r} is not a number of seconds") from None
    require_timeout(timeout)
    # Version 2.0 lists several networks as [('f', 'one.onnx'), ('g', 'other.onnx')].
    pairs = _PAIR.findall(network) if network.startswith("[") else []
    networks = {name: str(folder / file) for name, file in pairs or [("f", network)]}
    listed = network, query
    return Instance(str(folder / query), networks, timeout, listed, _ANSWERS.get(expected.lower()))


def _load(file: str) -> Network:
    """A list names the same networks again and again."""
    is_small = os.path.isfile(file) and os.path.getsize(file) <= _SMALL_FILE
    return _load_small(file) if is_small else _load_large(file)


_load_small, _load_large = lru_cache(64)(load), lru_cache(2)(load)
