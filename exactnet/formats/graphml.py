"""GraphML, with the attributes of `Network.graph`. Numbers are written as exact strings."""

import io
import json
from collections.abc import Hashable
from difflib import get_close_matches
from typing import Any

import networkx as nx
from gmpy2 import mpq

from ..collector import collector_paused
from ..errors import BadInput
from ..kernel.arithmetic.numbers import read_number, write_number
from ..kernel.document import parse_json, read_list, read_text
from ..kernel.errors import Rejected, at, quoted, require
from ..network.digraph import flatten
from .graphml_elements import read_graph
from .network_file import Labelled, read_name, write_name

_LISTS = ("numerator", "denominator")
_OWNERS = {
    **dict.fromkeys(("inputs", "outputs"), "graph"),
    **dict.fromkeys(("activation", "bias", *_LISTS, "exactnet_name"), "node"),
    "weight": "edge",
}


@collector_paused()
def write_graphml(network: Labelled) -> bytes:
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
def read_graphml(data: bytes) -> Labelled:
    """Unless the graph lists them, inputs have no activation, and outputs are read by no node."""
    graph: Any = read_graph(data, _OWNERS)
    _convert(graph.graph)
    for name in graph.graph.keys() - _OWNERS.keys():
        for meant in get_close_matches(name.lower(), ("inputs", "outputs"), 1, 0.74):
            raise BadInput(f"the attribute {name!r} would be ignored; did you mean {meant!r}?")
    for label, attributes in graph.nodes(data=True):
        with at(f"node {label!r}"):
            _convert(attributes)
    for parent, label, attributes in graph.edges(data=True):
        with at(f"the edge {parent!r} -> {label!r}"):
            _convert(attributes)
    kinds = graph.nodes(data="activation", default="input")
    inputs = _listed(graph, "inputs") or [
        label for label, kind in kinds if kind == "input" and not graph.pred[label]
    ]
    unread = {label for label in graph if not graph.succ[label]}.difference(inputs)
    outputs = _listed(graph, "outputs") or [label for label in graph if label in unread]
    positions = {label: position for position, label in enumerate(graph)}
    flat, ids = flatten(graph, inputs, outputs, positions.__getitem__)
    return Labelled(flat, [_name(graph, label) for label in ids])


def _convert(attributes: dict[str, Any]) -> None:
    """Give our own attributes their values. `flatten` checks the names of the others."""
    for name in attributes.keys() & _OWNERS.keys():
        text, kind = attributes[name]
        require(text is not None, f"its {name} holds markup")
        if name in _LISTS:
            attributes[name] = [_number(part, kind) for part in text.replace(",", " ").split()]
        else:
            is_number = name in ("bias", "weight")
            attributes[name] = _number(text.strip(), kind) if is_number else text.strip()


def _number(text: str, kind: str) -> Any:
    """A GraphML double is its binary value. Other spellings are left for `flatten` to read."""
    require(kind != "boolean", "a number cannot have the type boolean")
    try:
        return mpq(float(text)) if kind in ("float", "double") else read_number(text)
    except (ValueError, OverflowError, Rejected):
        require(kind not in ("float", "double"), f"{quoted(text)} is not a finite {kind}")
        return text


def _listed(graph: Any, key: str) -> list[str]:
    with at(key):
        labels = read_list(parse_json(graph.graph.get(key, "[]").encode()))
        require(labels or key not in graph.graph, "the list is empty")
        return list(map(read_text, labels))


def _name(graph: Any, label: Hashable) -> Hashable:
    key = graph.nodes[label].get("exactnet_name")
    with at(f"node {label!r}"):
        return label if key is None else read_name(parse_json(read_text(key).encode()))
