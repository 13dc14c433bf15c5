"""Between the networkx graph that users see and the kernel's flat graph."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NoReturn

import networkx as nx

from ..errors import BadInput
from ..kernel.graph import ACTIVATIONS, INPUT, Graph, Node
from .activations import rational_coefficients, require_input_count
from .coerce import to_list, to_rational


def flatten(
    graph: nx.DiGraph[Any], inputs: Sequence[Hashable], outputs: Sequence[Hashable]
) -> tuple[Graph, tuple[Hashable, ...]]:
    """The flat form of `graph`, and the label of each of its nodes."""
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

    hidden = [label for label in _in_order(graph) if label not in listed]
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
    if to_rational(attributes.get("bias", 0)):
        raise BadInput(f"the input {label!r} has a bias")


def _in_order(graph: nx.DiGraph[Any]) -> list[Hashable]:
    """Parents first, ties broken by label: a subgraph's own order depends on the hash seed."""
    try:
        return list(nx.lexicographical_topological_sort(graph, key=_label_key))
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
    if activation not in ACTIVATIONS:
        found = "no activation" if activation is None else f"unknown activation {activation!r}"
        raise BadInput(f"{found}; choose from {', '.join(ACTIVATIONS)}")
    edges = []
    for parent, edge in parents.items():
        if "weight" not in edge:
            raise BadInput(f"the edge from {parent!r} has no weight")
        try:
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
