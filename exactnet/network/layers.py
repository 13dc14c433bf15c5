"""Between a network and the weight matrices of fully connected layers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from gmpy2 import mpq

from ..collector import collector_paused
from ..errors import BadInput
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.graph import ACTIVATIONS, INPUT, Graph, Node
from .activations import require_activation, require_input_count
from .coerce import to_list, to_rationals

ENTRY_LIMIT = 2**26  # of all the matrices together
_NAMED = [name for name in ACTIVATIONS if name not in ("rational", "product")]


class Layer(tuple[Any, Any]):
    """A pair (W, b) of numpy arrays of exact numbers, with the activation of each of its nodes."""

    activations: tuple[str, ...]

    def __new__(cls, weights: Any, biases: Any, activations: Iterable[str]) -> Self:
        layer = super().__new__(cls, (weights, biases))
        layer.activations = tuple(activations)
        return layer

    def __reduce__(self) -> tuple[Any, ...]:
        return Layer, (*self, self.activations)


@collector_paused()
def dense_graph(layers: Iterable[tuple[Any, Any]], activation: str | Sequence[str] | None) -> Graph:
    """See `Network.from_layers`."""
    pairs = to_list(layers, "layers")
    if not pairs:
        raise BadInput("a network needs at least one layer")
    nodes: list[Node] = []
    inputs = 0
    below = range(0)
    activations = _activations("relu" if activation is None else activation, len(pairs))
    if isinstance(activation, str) and activation not in activations:
        raise BadInput(f"no layer is hidden; for the last layer, write [{activation!r}]")
    for number, (pair, name) in enumerate(zip(pairs, activations, strict=True), 1):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise BadInput(f"layer {number} must be a pair (weights, biases)")
        matrix = to_list(pair[0], f"the weights of layer {number}")
        rows = [to_rationals(row, f"a row of weights in layer {number}") for row in matrix]
        if not rows:
            raise BadInput(f"layer {number} has no nodes")
        if not nodes:
            inputs = len(rows[0])
            require_input_count(inputs)
            nodes, below = [INPUT] * inputs, range(inputs)
        biases = (ZERO,) * len(rows)
        if pair[1] is not None:
            biases = to_rationals(pair[1], f"the biases of layer {number}")
        if len(biases) != len(rows) or any(len(row) != len(below) for row in rows):
            raise BadInput(
                f"layer {number} needs weights of shape ({len(biases)}, {len(below)}): one row "
                "for each bias and one column for each input; transpose Keras and Flax kernels"
            )
        names = (
            pair.activations
            if activation is None and isinstance(pair, Layer)
            else [name] * len(rows)
        )
        for own, row, bias in zip(names, rows, biases, strict=True):
            nodes.append(Node(own, bias, tuple(zip(below, row, strict=True))))
        below = range(below.stop, len(nodes))
    return Graph(inputs, tuple(nodes), tuple(below))


def _activations(activation: str | Sequence[str], count: int) -> list[str]:
    if isinstance(activation, str):
        names = [activation] * (count - 1) + ["identity"]
    else:
        names = to_list(activation, "activation")
    if len(names) != count:
        raise BadInput(f"{count} layers need {count} activations, not {len(names)}")
    for name in [activation] if isinstance(activation, str) else names:
        require_activation(name, _NAMED)
    return names


_Form = tuple[mpq, dict[int, mpq]]  # a bias, and the weights of nodes that are not identities
_Row = tuple[str, mpq, dict[int, mpq]]  # an activation, a bias, and the weights of columns


def dense_layers(graph: Graph, names: Sequence[object]) -> list[Layer]:
    """See `Network.to_layers`."""
    for name, node in zip(names, graph.nodes, strict=True):
        if node.activation in ("rational", "product"):
            raise BadInput(f"node {name!r} is a {node.activation} node, which a layer cannot hold")
    arguments, outputs = _folded(graph)
    members: list[list[int]] = [[] for _ in range(graph.depth + 2)]
    last_read = dict.fromkeys(range(len(graph.nodes)), 0)  # the last layer that reads each node
    for index, (_, weights) in arguments.items():
        members[graph.levels[index]].append(index)
        last_read.update((k, max(last_read[k], graph.levels[index])) for k in weights)
    last_read.update((k, graph.depth + 1) for _, weights in outputs for k in weights)

    # Each value that is still needed, as a signed sum of columns of the layer below.
    held = {index: {index: ONE} for index in range(graph.inputs)}

    def row(activation: str, form: _Form) -> _Row:
        weights = {c: sign * w for k, w in form[1].items() for c, sign in held[k].items()}
        return activation, form[0], weights

    layers = []
    for level in range(1, graph.depth + 1):
        rows = [row(graph.nodes[k].activation, arguments[k]) for k in members[level]]
        above = {index: {column: ONE} for column, index in enumerate(members[level])}
        for index in [k for k in held if last_read[k] > level]:
            above[index] = {}
            for sign in [ONE] if graph.nodes[index].activation == "relu" else [ONE, -ONE]:
                above[index][len(rows)] = sign
                rows.append(row("relu", (ZERO, {index: sign})))
        layers.append(rows)
        held = above
    if not graph.depth or list(graph.outputs) != members[graph.depth]:
        layers.append([row("identity", form) for form in outputs])
    widths = [graph.inputs, *map(len, layers)]
    if sum(map(int.__mul__, widths, widths[1:])) > ENTRY_LIMIT:
        raise BadInput(f"the matrices would pass the limit of {ENTRY_LIMIT} entries")
    return list(map(_layer, layers, widths))


def _folded(graph: Graph) -> tuple[dict[int, _Form], list[_Form]]:
    """The argument of each node but the identities, which fold into them, and the outputs."""
    values: list[_Form] = [(ZERO, {index: ONE}) for index in range(len(graph.nodes))]
    arguments, work = {}, 0
    for index, node in enumerate(graph.nodes[graph.inputs :], graph.inputs):
        bias, weights = node.bias, dict[int, mpq]()
        for parent, weight in node.edges:
            bias += weight * values[parent][0]
            work += len(values[parent][1])
            for k, w in values[parent][1].items():
                weights[k] = weights.get(k, ZERO) + weight * w
        if work > ENTRY_LIMIT:
            raise BadInput(f"the matrices would pass the limit of {ENTRY_LIMIT} entries")
        if node.activation == "identity":
            values[index] = bias, weights
        else:
            arguments[index] = bias, weights
    return arguments, [values[index] for index in graph.outputs]


def _layer(rows: list[_Row], width: int) -> Layer:
    import numpy as np

    activations, biases, weights = zip(*rows, strict=True)
    matrix = np.full((len(rows), width), ZERO, object)
    for line, entries in zip(matrix, weights, strict=True):
        line[list(entries)] = np.fromiter(entries.values(), object)
    return Layer(matrix, np.fromiter(biases, object), activations)
