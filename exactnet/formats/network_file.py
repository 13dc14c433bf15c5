"""A network and its node names as JSON, and the network inside a certificate."""

import numbers
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from ..collector import collector_paused
from ..errors import BadInput
from ..kernel import limits
from ..kernel.document import parse_json, read_list, read_object, write_json
from ..kernel.errors import Rejected, quoted, require
from ..kernel.graph import Graph

FORMAT = "exactnet-network/1"


class Labelled(NamedTuple):
    """What a file holds of a Network."""

    flat: Graph
    names: Sequence[Hashable]


@collector_paused()
def read_network(data: bytes) -> Labelled:
    """Parse a network file, or take the network from a certificate without replaying its proof."""
    document = parse_json(data)
    found = document.get("format") if isinstance(document, dict) else None
    require(isinstance(found, str), "this JSON is neither a network file nor a certificate")
    if found != FORMAT:
        flat = Graph.read(_certificate_network(document))
        return Labelled(flat, range(len(flat.nodes)))
    fields = read_object(document, ("format", "network"), optional=("names",))
    flat = Graph.read(fields["network"])
    if "names" not in fields:
        return Labelled(flat, range(len(flat.nodes)))
    return Labelled(flat, list(map(read_name, read_list(fields["names"]))))


def _certificate_network(document: dict[str, Any]) -> object:
    from ..statements.replay import FORMATS, KEYS

    found = document["format"]
    require(found in FORMATS, f"unknown format {quoted(found)}; expected {FORMAT!r}")
    fields = read_object(document, KEYS)
    network, proof = fields["network"], fields["proof"]
    if fields["id"] == "claim" and isinstance(proof, dict) and proof.get("graphs"):
        network, *others = read_list(proof["graphs"])
        require(not others, "this certificate has several networks")
    require(network is not None, "this certificate has no network")
    return network


@collector_paused()
def write_network(network: Labelled) -> bytes:
    flat, names = network
    document: dict[str, Any] = {"format": FORMAT, "network": flat.write()}
    if any(name != index for index, name in enumerate(names)):
        document["names"] = [write_name(name) for name in names]
    data = write_json(document)
    try:
        # A file past the reader's limits would be lost work. Only long numbers can expand.
        if len(data) > limits.FILE_BYTES or b"0x" in data:
            parse_json(data)
    except Rejected as error:
        raise BadInput(f"the network is too large to save: {error}") from None
    return data


def is_our_network(data: bytes) -> bool:
    return data.startswith(b'{"format":"exactnet-network/')


def write_name(name: object) -> object:
    if isinstance(name, str):
        return name
    if isinstance(name, numbers.Integral):
        return int(name)
    if isinstance(name, tuple):
        return [write_name(part) for part in name]
    raise BadInput(f"cannot save the node name {name!r}; use strings, integers or tuples of them")


def read_name(value: object, nesting: int = 0) -> Hashable:
    if type(value) is str or type(value) is int:
        return value
    require(isinstance(value, list), "a node name is a string, an integer or a list of them")
    require(nesting < limits.NESTING, "a node name is nested too deeply")
    return tuple(read_name(part, nesting + 1) for part in read_list(value))
