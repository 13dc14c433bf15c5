"""A fully connected network from its weight matrices."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import BadInput
from ..kernel.arithmetic.numbers import ZERO
from ..kernel.graph import ACTIVATIONS, INPUT, Graph, Node
from .activations import require_activation, require_input_count
from .coerce import to_list, to_rationals

_NAMED = [name for name in ACTIVATIONS if name not in ("rational", "product")]


def dense_graph(layers: Iterable[tuple[Any, Any]], activation: str | Sequence[str]) -> Graph:
    """See `Network.from_layers`."""
    pairs = to_list(layers, "layers")
    if not pairs:
        raise BadInput("a network needs at least one layer")
    nodes: list[Node] = []
    inputs = 0
    below = range(0)
    activations = _activations(activation, len(pairs))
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
        for row, bias in zip(rows, biases, strict=True):
            nodes.append(Node(name, bias, tuple(zip(below, row, strict=True))))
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
