"""From ids and parameter texts, sweeps included, to the requests that they stand for."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..catalog.entry import Entry
from ..catalog.index import CATALOG, find
from ..errors import BadInput, as_bad_input
from ..kernel.errors import at, quoted
from ..network.network import Network
from ..reader.numbers import parse_number
from ..request import Request, catalog_request
from ..statements.replay import state

MOST_CHECKS = 100_000
_TOO_MANY = f"this sweep passes the limit of {MOST_CHECKS} checks in one run"


@dataclass
class Plan:
    requests: list[Request] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # why the other combinations are bad input


def select(names: Sequence[str]) -> list[Entry]:
    """The entries for these ids and papers. No name means the whole catalogue."""
    chosen: dict[str, Entry] = {} if names else CATALOG
    for name in names:
        paper = [e for e in CATALOG.values() if e.id.startswith(f"{name.removesuffix('/')}/")]
        chosen |= {entry.id: entry for entry in paper or [find(name)]}
    return list(chosen.values())


def plan(
    entries: Sequence[Entry], parameters: Mapping[str, object], network: Network | None = None
) -> Plan:
    """Each parameter goes to the entries that take it. Raises BadInput if nothing can run."""
    for name in parameters:
        if not any(name in entry.defaults for entry in entries):
            known = ", ".join(dict.fromkeys(n for entry in entries for n in entry.defaults))
            raise BadInput(
                f"{entries[0].id} has no parameter {quoted(name)}; it takes {known}"
                if len(entries) == 1
                else f"none of these results has a parameter {quoted(name)}; they take {known}"
            )
    grids = [
        {n: _values(entry, n, value) for n, value in parameters.items() if n in entry.defaults}
        for entry in entries
    ]
    total = sum(math.prod(map(len, grid.values())) for grid in grids)
    if total > MOST_CHECKS:
        raise BadInput(_TOO_MANY)
    requests: dict[str, Request] = {}
    refusals: dict[tuple[str, str], str] = {}
    for entry, grid in zip(entries, grids, strict=True):
        for values in itertools.product(*grid.values()):
            given = dict(zip(grid, values, strict=True))
            try:
                request = catalog_request(entry.id, given, network)
                requests.setdefault(request.stem, request)
            except BadInput as error:
                swept = [f"{name}={given[name]}" for name in grid if len(grid[name]) > 1]
                place = f"{' '.join([entry.id, *swept])}: " if total > 1 else ""
                refusals.setdefault((entry.id, str(error)), f"{place}{error}")
    if not requests:
        raise BadInput(next(iter(refusals.values())))
    return Plan(list(requests.values()), list(refusals.values()))


def _values(entry: Entry, name: str, value: object) -> Sequence[object]:
    """The values of a sweep, or else the one value."""
    if isinstance(value, str):
        is_sweep = ("," in value or ".." in value) and name in _integer_parameters(entry)
        return _swept(name, value) if is_sweep else [value]
    if isinstance(value, range | list | tuple) and name in _integer_parameters(entry):
        if not value:
            raise BadInput(f"{name}: the sweep is empty")
        return value[: MOST_CHECKS + 1]
    return [value]


def _swept(name: str, text: str) -> list[object]:
    """3..200, 2,3,5 or a mixture."""
    values: list[object] = []
    for item in text.split(","):
        first, dots, last = item.partition("..")
        if item.strip() == "all":
            values.append("all")
            continue
        low, high = _integer(name, first), _integer(name, last if dots else first)
        if low > high:
            raise BadInput(f"{name}: the range {item.strip()[:40]} is empty")
        if len(values) + high - low >= MOST_CHECKS:
            raise BadInput(_TOO_MANY)
        values += range(low, high + 1)
    return values


def _integer(name: str, text: str) -> int:
    # A leading zero is most likely a thousands separator, as in r=1,000.
    if not text.strip() or re.match(r"\s*(0[0-9]|\.)", text):
        raise BadInput(f"{name}: write a sweep as 3..200 or 2,3,5, and a thousand as 1000")
    with as_bad_input(), at(name):
        value = parse_number(text)
    if value.denominator != 1 or abs(value) > 2**64:
        raise BadInput(f"{name}: a sweep takes integers up to 2^64, not {text.strip()[:40]}")
    return int(value)


def _integer_parameters(entry: Entry) -> frozenset[str]:
    given = catalog_request(entry.id, {}).given()
    state(entry.id, given)
    return frozenset(name for name, value in given.values.items() if type(value) is int)
