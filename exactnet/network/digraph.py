"""Between the networkx graph that users see and the kernel's flat graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NoReturn

import networkx as nx

from ..collector import collector_paused
from ..errors import BadInput
from ..kernel.graph import ACTIVATIONS, INPUT, Graph, Node
from .activations import rational_coefficients, require_activation, require_input_count
from .coerce import to_list, to_rational

_NODE, _EDGE = ("activation", "bias"), ("weight",)
_RATIONAL = (*_NODE, "numerator", "denominator")
_SYNONYMS = {
    "activation": ("nonlinearity", "transfer"),
    "bias": ("b", "offset", "intercept", "threshold"),
    "weight": ("w", "coefficient"),
    "numerator": ("coefficients", "coeffs"),
    "denominator": ("divisor",),
}


@collector_paused()
def flatten(
    graph: nx.DiGraph[Any],
    inputs: Sequence[Hashable],
    outputs: Sequence[Hashable],
    order: Callable[[Any], Any] | None = None,
) -> tuple[Graph, tuple[Hashable, ...]]:
    """The flat form of `graph`, and the label of each of its nodes, sorted by `order` if it can."""
    if not isinstance(graph, nx.DiGraph) or graph.is_multigraph():
        raise BadInput(f"a network is a networkx.DiGraph, not a {type(graph).__name__}")
    inputs, outputs = to_list(inputs, "inputs"), to_list(outputs, "outputs")
    require_input_count(len(inputs))
    if not outputs:
        raise BadInput("a network needs at least one output")
    for role, labels in (("input", inputs), ("output", outputs)):
        for label in labels:
            if label not in graph:
                raise BadInput(f"the {role} {label!r} is not a node of the graph")
    listed = set(inputs)
    if len(listed) < len(inputs):
        raise BadInput("an input is listed twice")
    for label in inputs:
        _check_input(graph, label)

    hidden = [label for label in _in_order(graph, order or _label_key) if label not in listed]
    names = (*inputs, *hidden)
    index = {label: position for position, label in enumerate(names)}
    nodes = [INPUT] * len(inputs)
    for label in hidden:
        try:
            nodes.append(_read_node(graph.nodes[label], graph.pred[label], index))
        except BadInput as error:
            raise BadInput(f"node {label!r}: {error}") from None
    return Graph(len(inputs), tuple(nodes), tuple(index[label] for label in outputs)), names


def _check_input(graph: nx.DiGraph[Any], label: Hashable) -> None:
    attributes = graph.nodes[label]
    for parent in graph.pred[label]:
        raise BadInput(f"the edge {parent!r} -> {label!r} leads into an input")
    if attributes.get("activation", "input") != "input":
        raise BadInput(f"the input {label!r} has the activation {attributes['activation']!r}")
    try:
        _check_spelling(attributes, _NODE)
    except BadInput as error:
        raise BadInput(f"the input {label!r}: {error}") from None
    if to_rational(attributes.get("bias", 0)):
        raise BadInput(f"the input {label!r} has a bias")


def _in_order(graph: nx.DiGraph[Any], key: Callable[[Any], Any]) -> list[Hashable]:
    """Parents first, ties broken by label: a subgraph's own order depends on the hash seed."""
    try:
        return list(nx.lexicographical_topological_sort(graph, key=key))
    except nx.NetworkXUnfeasible:
        pass
    # Not find_cycle, which can take quadratic time.
    looped = list(nx.nodes_with_selfloops(graph)) or [
        label for part in nx.strongly_connected_components(graph) if len(part) > 1 for label in part
    ]
    raise BadInput(f"the graph has a cycle through node {min(looped, key=_label_key)!r}")


def _label_key(label: Any) -> Any:
    if isinstance(label, int):
        return 0, label
    if isinstance(label, str):
        return 1, label
    if isinstance(label, tuple):
        return 2, tuple(map(_label_key, label))
    return (3,)  # networkx then keeps the order of insertion


def _read_node(
    attributes: Mapping[str, Any],
    parents: Mapping[Hashable, Mapping[str, Any]],
    index: Mapping[Hashable, int],
) -> Node:
    activation = attributes.get("activation")
    if activation == "input":
        raise BadInput("it is an input, but `inputs` does not list it")
    _check_spelling(attributes, _RATIONAL if activation in ("rational", "identity") else _NODE)
    if activation is None:
        raise BadInput(f"no activation; choose from {', '.join(ACTIVATIONS)}")
    require_activation(activation)
    if activation == "identity" and attributes.keys() & {"numerator", "denominator"}:
        raise BadInput("only the activation 'rational' has a numerator and a denominator")
    edges = []
    for parent, edge in parents.items():
        if "weight" not in edge:
            raise BadInput(f"the edge from {parent!r} has no weight")
        try:
            if len(edge) > 1:
                _check_spelling(edge, _EDGE)
            edges.append((index[parent], to_rational(edge["weight"])))
        except BadInput as error:
            raise BadInput(f"the edge from {parent!r}: {error}") from None
    if activation == "product" and len(edges) != 2:
        raise BadInput(f"a product has exactly two parents, not {len(edges)}")
    bias = to_rational(attributes.get("bias", 0))
    if activation != "rational":
        return Node(activation, bias, tuple(sorted(edges)))
    parts = rational_coefficients(attributes.get("numerator"), attributes.get("denominator", [1]))
    return Node(activation, bias, tuple(sorted(edges)), *parts)


def _check_spelling(attributes: Mapping[str, Any], known: tuple[str, ...]) -> None:
    """Other attributes, such as a colour, are ignored. One that looks like ours must not be."""
    for name in attributes:
        if name not in known and (mistake := _mistake(str(name).strip().lower(), known)):
            raise BadInput(f"the attribute {name!r} would be ignored; {mistake}")


@lru_cache(maxsize=256)
def _mistake(name: str, known: tuple[str, ...]) -> str | None:
    for meant in known:
        is_short_for = len(name) >= 3 and meant.startswith(name)
        if is_short_for or name in _SYNONYMS[meant] or get_close_matches(name, [meant], 1, 0.74):
            return f"did you mean {meant!r}?"
    if name in ("weight", "weights"):
        return "a weight belongs to an edge"
    if name in _NODE:
        return "it belongs to a node"
    if name == "negative_slope":
        return "a leaky ReLU is two nodes: relu(z) - slope * relu(-z)"
    return None


class _Attributes(dict[str, Any]):
    """Node or edge attributes while the graph is being filled in."""

    __slots__ = ()


class _ReadOnlyAttributes(_Attributes):
    """networkx.freeze allows attribute edits, after which the graph would misstate the network."""

    __slots__ = ()

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("a network's graph is read-only; edit graph.copy() and make a new Network")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


@collector_paused()
def unflatten(flat: Graph, names: Sequence[Hashable]) -> nx.DiGraph[Any]:
    """A read-only networkx graph, whose copies are ordinary editable graphs."""
    graph: nx.DiGraph[Any] = nx.DiGraph()
    vars(graph).update(node_attr_dict_factory=_Attributes, edge_attr_dict_factory=_Attributes)
    for label, node in zip(names, flat.nodes, strict=True):
        graph.add_node(label, activation=node.activation, bias=node.bias)
        if node.activation == "rational":
            graph.nodes[label].update(numerator=node.numerator, denominator=node.denominator)
        graph.add_edges_from((names[p], label, {"weight": weight}) for p, weight in node.edges)
    for attributes in (*graph.nodes.values(), *graph.edges.values()):
        attributes.__class__ = _ReadOnlyAttributes
    nx.freeze(graph)
    return graph
