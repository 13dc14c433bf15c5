"""A network and its node names as a JSON document."""

import numbers
from collections.abc import Hashable, Sequence
from typing import Any

from ..errors import BadInput
from ..kernel import limits
from ..kernel.document import parse_json, read_list, write_json
from ..kernel.errors import Rejected, require
from ..kernel.graph import Graph

FORMAT = "exactnet-network/1"


def write_network(flat: Graph, names: Sequence[Hashable]) -> bytes:
    document: dict[str, Any] = {"format": FORMAT, "network": flat.write()}
    if any(name != index for index, name in enumerate(names)):
        document["names"] = [_write_name(name) for name in names]
    data = write_json(document)
    try:
        parse_json(data)  # a file past the reader's limits would be lost work
    except Rejected as error:
        raise BadInput(f"the network is too large to save: {error}") from None
    return data


def _write_name(name: object) -> object:
    if isinstance(name, str):
        return name
    if isinstance(name, numbers.Integral):
        return int(name)
    if isinstance(name, tuple):
        return [_write_name(part) for part in name]
    raise BadInput(f"cannot save the node name {name!r}; use strings, integers or tuples of them")


def read_name(value: object, nesting: int = 0) -> Hashable:
    if type(value) is str or type(value) is int:
        return value
    require(isinstance(value, list), "a node name is a string, an integer or a list of them")
    require(nesting < limits.NESTING, "a node name is nested too deeply")
    return tuple(read_name(part, nesting + 1) for part in read_list(value))
