"""A GraphML document as a directed graph. Each element is read or refused.

networkx's reader is not used, since it passes over defaults, further graphs and repeated elements.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import networkx as nx

from ..errors import BadInput
from ..kernel.errors import Rejected, at, quoted, require

_NAMESPACE = "{http://graphml.graphdrawing.org/xmlns}"
_CHILDREN = {
    "graphml": ("key", "graph", "data"),
    "key": ("default",),
    "graph": ("node", "edge", "data"),
    "node": ("data",),
    "edge": ("data",),
}
_ATTRIBUTES = {"node": {"id"}, "edge": {"id", "source", "target", "directed"}}


class Datum(NamedTuple):
    text: str | None  # None if it holds markup, as an editor's drawing does
    kind: str  # its key's type


def read_graph(data: bytes, owners: Mapping[str, str]) -> "nx.DiGraph[str]":
    """Each attribute is a Datum. `owners` tells, for each name that matters, what may have it."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise BadInput(f"not valid GraphML: {error}") from None
    require(_tag(root) == "graphml", f"not valid GraphML: it starts with <{_tag(root)}>")
    parts = _children(root)
    require(len(parts["graph"]) == 1, f"it holds {len(parts['graph'])} graphs, not one")
    keys, (top,) = _Keys(parts["key"], owners), parts["graph"]
    keys.data("graphml", parts["data"])
    parts = _children(top)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.graph.update(keys.data("graph", parts["data"]))
    for node in parts["node"]:
        with at(f"node {(label := node.get('id', ''))!r}"):
            require("id" in node.attrib and label not in graph, "it needs an id of its own")
            graph.add_nodes_from([(label, keys.data("node", _children(node)["data"]))])
    usual = "true" if top.get("edgedefault") == "directed" else "false"
    for edge in parts["edge"]:
        source, target = edge.get("source", ""), edge.get("target", "")
        with at(f"the edge {source!r} -> {target!r}"):
            require(source in graph and target in graph, "one of its ends is not a node")
            require(
                edge.get("directed", usual) in ("true", "1") and not graph.has_edge(source, target),
                "a network is a directed graph, with at most one edge between two nodes",
            )
            graph.add_edges_from([(source, target, keys.data("edge", _children(edge)["data"]))])
    return graph


def _tag(element: Element) -> str:
    return element.tag.removeprefix(_NAMESPACE)


def _children(element: Element) -> dict[str, list[Element]]:
    """By tag. A <desc> is a comment, and an attribute such as parse.indegree is a parser's hint."""
    tag = _tag(element)
    for name in element.attrib.keys() - _ATTRIBUTES.get(tag, element.attrib):
        require(name.startswith("parse."), f"the XML attribute {quoted(name)} would be ignored")
    found: dict[str, list[Element]] = {name: [] for name in (*_CHILDREN[tag], "desc")}
    for child in element:
        require(_tag(child) in found, f"a <{_tag(child)}> inside a <{tag}> is not supported")
        found[_tag(child)].append(child)
    texts = [element.text, *(child.tail for child in element)]
    require(not any(text and text.strip() for text in texts), f"a <{tag}> holds loose text")
    return found


class _Keys:
    def __init__(self, keys: Collection[Element], owners: Mapping[str, str]) -> None:
        self._owners = owners
        self._declared: dict[tuple[str, str], tuple[str, str]] = {}  # the name and the type
        self._defaults: dict[str, dict[str, Datum]] = {tag: {} for tag in _CHILDREN}
        for key in keys:
            with at(f"the key {key.get('id')!r}"):
                self._declare(key)

    def _declare(self, key: Element) -> None:
        label, scope = key.get("id", ""), key.get("for", "all")
        name, kind = key.get("attr.name", label), key.get("attr.type", "string")
        declared = self._declared.setdefault((scope, label), (name, kind))
        require(declared == (name, kind), "it is declared twice, in different ways")
        for default in _children(key)["default"]:
            owner = self._owners.get(name, scope)
            require(scope in (owner, "all"), f"{quoted(name)} belongs to a <{owner}>")
            for tag in self._defaults if owner == "all" else self._defaults.keys() & {owner}:
                require(name not in self._defaults[tag], f"{quoted(name)} has two defaults")
                self._defaults[tag][name] = _datum(default, kind)

    def data(self, tag: str, elements: Collection[Element]) -> dict[str, Any]:
        found: dict[str, Datum] = {}
        for element in elements:
            label = element.get("key", "")
            declared = self._declared.get((tag, label)) or self._declared.get(("all", label))
            if declared is None:
                raise Rejected(f"no key {quoted(label)} is declared for a <{tag}>")
            name, kind = declared
            owner = self._owners.get(name, tag)
            require(owner == tag, f"{quoted(name)} belongs to a <{owner}>")
            require(name not in found, f"{quoted(name)} is given twice")
            found[name] = _datum(element, kind)
        return self._defaults[tag] | found


def _datum(element: Element, kind: str) -> Datum:
    return Datum(None if len(element) else element.text or "", kind)
