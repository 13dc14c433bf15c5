"""A network as the kernel sees it: numbered nodes in order, and the sizes measured from them."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from operator import lt
from typing import Any, NamedTuple

from gmpy2 import mpq

from . import limits
from .arithmetic.numbers import (
    ZERO,
    longest,
    read_number,
    read_numbers,
    write_number,
    write_numbers,
)
from .document import read_index, read_integer, read_list, read_object, read_tagged, write_json
from .errors import Rejected, require
from .functions import FUNCTIONS
from .work import spend

ACTIVATIONS = (
    *("identity", "rational", "product"),
    *(name for name, function in FUNCTIONS.items() if function.arity == 1),
)


class Node(NamedTuple):
    """The activation applied to bias + sum(weight * parent).

    A "rational" activation is numerator(z) / denominator(z), lowest coefficient first.
    A "product" node is the exception: it is bias + (weight * parent) * (weight * parent).
    """

    activation: str
    bias: mpq = ZERO
    edges: tuple[tuple[int, mpq], ...] = ()  # (parent, weight), by increasing parent
    numerator: tuple[mpq, ...] = ()
    denominator: tuple[mpq, ...] = ()


INPUT = Node("input")


@dataclass(frozen=True)
class Graph:
    """The first `inputs` nodes are the inputs, and every edge comes from an earlier node."""

    inputs: int
    nodes: tuple[Node, ...]
    outputs: tuple[int, ...]

    @cached_property
    def levels(self) -> list[int]:
        """For each node, the most non-identity activations on a path that ends there."""
        levels = [0] * self.inputs
        for node in self.nodes[self.inputs :]:
            below = max([levels[parent] for parent, _ in node.edges], default=0)
            levels.append(below + (node.activation != "identity"))
        return levels

    @cached_property
    def layer_sizes(self) -> list[int]:
        pairs = zip(self.levels, self.nodes, strict=True)
        sizes = Counter(level for level, n in pairs if n.activation not in ("input", "identity"))
        return [sizes[level] for level in sorted(sizes)]

    @cached_property
    def carried(self) -> list[int]:
        """For each layer, how many values pass it by. An identity node only joins its parents."""
        last = dict.fromkeys(self.outputs, self.depth + 1)  # the last layer that reads each node
        change = [0] * (self.depth + 2)
        for index in reversed(range(len(self.nodes))):
            node, level = self.nodes[index], self.levels[index]
            is_identity = node.activation == "identity"
            for parent in (parent for parent, weight in node.edges if weight):
                last[parent] = max(
                    last.get(parent, 0), last.get(index, 0) if is_identity else level
                )
            if not is_identity and last.get(index, 0) > level + 1:
                change[level + 1] += 1
                change[last[index]] -= 1
        return list(accumulate(change))[1:-1]

    @property
    def width(self) -> int:
        return max(self.layer_sizes, default=0)

    @property
    def depth(self) -> int:
        return len(self.layer_sizes)

    @property
    def size(self) -> int:
        return sum(self.layer_sizes)

    @property
    def activations(self) -> set[str]:
        return {node.activation for node in self.nodes[self.inputs :]}

    @property
    def length(self) -> int:
        """Its file has about this many bytes or more."""
        return 8 * sum(2 + len(node.edges) + len(node.numerator) for node in self.nodes)

    def parameters(self) -> list[mpq]:
        """Every nonzero weight, bias and activation coefficient."""
        return [
            value
            for node in self.nodes
            for value in (
                node.bias,
                *(w for _, w in node.edges),
                *node.numerator,
                *node.denominator,
            )
            if value
        ]

    def measurements(self) -> dict[str, int]:
        parameters = self.parameters()
        return {
            "width": self.width,
            "depth": self.depth,
            "size": self.size,
            "nonzero_parameters": len(parameters),
            "weight_bits": longest(parameters),
        }

    def require_layered(self) -> None:
        """Edges join neighbouring layers only, and identity nodes only form the output layer."""
        outputs = set(self.outputs)
        for index, node in enumerate(self.nodes[self.inputs :], self.inputs):
            is_identity = node.activation == "identity"
            require(index in outputs or not is_identity, f"node {index} is a hidden identity node")
            below = self.depth if is_identity else self.levels[index] - 1
            for parent, _ in node.edges:
                hidden = self.nodes[parent].activation == "identity"
                require(not hidden, f"node {parent} is a hidden identity node")
                require(self.levels[parent] == below, f"edge {parent} -> {index} skips a layer")
        for index in outputs:
            last = self.levels[index] == self.depth or self.nodes[index].activation == "identity"
            require(last, f"output {index} skips a layer")

    @cached_property
    def digest(self) -> str:
        """That of `write_json(self.write())`, taken a node at a time to save memory."""
        head, tail = write_json(replace(self, nodes=()).write()).split(b"[]", 1)
        digest = hashlib.sha256(head + b"[")
        for index, node in enumerate(self.nodes[self.inputs :]):
            digest.update((b"," if index else b"") + write_json(_write_node(node)).rstrip())
        digest.update(b"]" + tail)
        return f"sha256:{digest.hexdigest()}"

    def write(self) -> dict[str, Any]:
        nodes = [_write_node(node) for node in self.nodes[self.inputs :]]
        return {"inputs": self.inputs, "nodes": nodes, "outputs": list(self.outputs)}

    @staticmethod
    def read(document: object) -> Graph:
        fields = read_object(document, ("inputs", "nodes", "outputs"))
        inputs = read_integer(fields["inputs"], 1, limits.VARIABLES)
        spend(inputs)
        nodes = [INPUT] * inputs
        for row in read_list(fields["nodes"]):
            try:
                nodes.append(_read_node(row, len(nodes)))
            except Rejected as error:
                raise Rejected(f"node {len(nodes)}: {error}") from None
        outputs = tuple(read_index(index, len(nodes)) for index in read_list(fields["outputs"]))
        require(outputs, "the network has no output")
        return Graph(inputs, tuple(nodes), outputs)


def _write_node(node: Node) -> list[Any]:
    texts = write_numbers([weight for _, weight in node.edges])
    edges = [[parent, text] for (parent, _), text in zip(node.edges, texts, strict=True)]
    row: list[Any] = [node.activation, write_number(node.bias), edges]
    if node.activation == "rational":
        row += [list(map(write_number, part)) for part in (node.numerator, node.denominator)]
    return row


def _read_node(row: object, index: int) -> Node:
    activation, fields = read_tagged(row, ACTIVATIONS)
    bias, pairs, *parts = read_list(fields, 4 if activation == "rational" else 2)
    parents = [read_index(read_list(pair, 2)[0], index) for pair in read_list(pairs)]
    require(all(map(lt, parents, parents[1:])), "parents must be listed in increasing order")
    edges = tuple(zip(parents, read_numbers([weight for _, weight in pairs]), strict=True))
    require(activation != "product" or len(edges) == 2, "a product has exactly two parents")
    return Node(activation, read_number(bias), edges, *map(read_coefficients, parts))


def read_coefficients(value: object) -> tuple[mpq, ...]:
    items = read_list(value)
    require(0 < len(items) <= limits.DENSE_DEGREE + 1, "too few or too many coefficients")
    return tuple(map(read_number, items))
