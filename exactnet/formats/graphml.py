"""GraphML, with the attributes of `Network.graph`. Numbers are written as exact strings."""

import io
import json
from collections.abc import Hashable
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
from gmpy2 import mpq

from ..collector import collector_paused
from ..errors import BadInput
from ..kernel.arithmetic.numbers import read_number, write_number
from ..kernel.document import parse_json, read_list, read_text
from ..kernel.errors import Rejected, at
from ..network.digraph import flatten
from ..network.network import Network
from .network_file import read_name, write_name

_LISTS = ("numerator", "denominator")


@collector_paused()
def write_graphml(network: Network) -> bytes:
    flat, ids = network.flat, list(map(str, network.names))
    if len(set(ids)) < len(ids) or not all(text.isprintable() and text for text in ids):
        ids = list(map(str, range(len(ids))))
    graph: nx.DiGraph[str] = nx.DiGraph(
        inputs=json.dumps(ids[: flat.inputs]), outputs=json.dumps([ids[k] for k in flat.outputs])
    )
    for own, name, node in zip(ids, network.names, flat.nodes, strict=True):
        attributes = {"activation": node.activation, "bias": write_number(node.bias)}
        if node.activation == "rational":
            attributes |= {k: " ".join(map(write_number, getattr(node, k))) for k in _LISTS}
        if name != own:  # an id can only be a string
            attributes["exactnet_name"] = json.dumps(write_name(name))
        graph.add_node(own, **attributes)
        graph.add_edges_from((ids[p], own, {"weight": write_number(w)}) for p, w in node.edges)
    nx.write_graphml_xml(graph, file := io.BytesIO(), named_key_ids=True)
    return file.getvalue()


def is_our_graphml(data: bytes) -> bool:
    """Whether it holds nothing but what we would write for its network."""
    try:
        return write_graphml(read_graphml(data)) == data
    except (BadInput, Rejected):
        return False


@collector_paused()
def read_graphml(data: bytes) -> Network:
    """Unless the graph lists them, inputs have no activation, and outputs are read by no node."""
    try:
        graph: Any = nx.read_graphml(io.BytesIO(data))
    except (ParseError, nx.NetworkXError, ValueError, LookupError) as error:
        raise BadInput(f"not valid GraphML: {error}") from None
    if not graph.is_directed() or graph.is_multigraph():
        raise BadInput("a network is a directed graph, with at most one edge between two nodes")
    for label, attributes in graph.nodes(data=True):
        with at(f"node {label!r}"):
            _complete(attributes, graph.graph.get("node_default", {}))
    for parent, label, attributes in graph.edges(data=True):
        with at(f"the edge {parent!r} -> {label!r}"):
            _complete(attributes, graph.graph.get("edge_default", {}))
    kinds = graph.nodes(data="activation", default="input")
    inputs = _listed(graph, "inputs") or [
        label for label, kind in kinds if kind == "input" and not graph.pred[label]
    ]
    unread = {label for label in graph if not graph.succ[label]}.difference(inputs)
    outputs = _listed(graph, "outputs") or [label for label in graph if label in unread]
    positions = {label: position for position, label in enumerate(graph)}
    flat, ids = flatten(graph, inputs, outputs, positions.__getitem__)
    return Network.from_flat(flat, [_name(graph, label) for label in ids])


def _complete(attributes: dict[str, Any], defaults: dict[str, Any]) -> None:
    attributes.update(defaults | attributes)
    for key in attributes.keys() & {"bias", "weight"}:
        attributes[key] = _number(attributes[key])
    for key in attributes.keys() & set(_LISTS):
        attributes[key] = list(map(_number, str(attributes[key]).replace(",", " ").split()))


def _number(value: Any) -> Any:
    """A GraphML double is its binary value. Other spellings are left for `flatten` to read."""
    if isinstance(value, float) and abs(value) < float("inf"):
        return mpq(value)
    try:
        return read_number(value)
    except Rejected:
        return value


def _listed(graph: Any, key: str) -> list[str]:
    with at(key):
        text = read_text(graph.graph.get(key, "[]"))
        return list(map(read_text, read_list(parse_json(text.encode()))))


def _name(graph: Any, label: Hashable) -> Hashable:
    key = graph.nodes[label].get("exactnet_name")
    with at(f"node {label!r}"):
        return label if key is None else read_name(parse_json(read_text(key).encode()))
