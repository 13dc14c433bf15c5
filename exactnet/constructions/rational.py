"""The graphs for Section 2 of Telgarsky's paper."""

from gmpy2 import mpq

from ..kernel.arithmetic import interval
from ..kernel.arithmetic.interval import Interval, round_down
from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.graph import Graph, Node
from ..network.assembly import Assembly
from .gadgets import tooth

Coefficients = tuple[mpq, ...]
MOST_DEGREE = 601  # of a rational ReLU


def newman_parts(r: int, bits: int) -> tuple[Coefficients, Coefficients]:
    """The even and odd parts of N, its nodes rounded to `bits` significant bits.

    The smallest node is about exp(-sqrt r), so rounding to a fixed number of places would lose it.
    """
    step = interval.root(Interval.of(r), 2, 128).inverse()
    product = [ONE]
    for i in range(1, r):
        node = round_down(interval.exp(-i * step, 128).low, bits - 1)
        product = [node * a + b for a, b in zip([*product, ZERO], [ZERO, *product], strict=True)]
    even, odd = (
        [c if k % 2 == parity else ZERO for k, c in enumerate(product)] for parity in (0, 1)
    )
    return _trimmed(even), _trimmed(odd)


def newman_graph(r: int, bits: int = 32) -> Graph:
    even, odd = newman_parts(r, bits)
    net = Assembly(1)
    return net.finish(net.node("rational", net.inputs[0], _trimmed([ZERO, *odd]), even))


def rational_relu(r: int, bits: int = 16) -> tuple[Coefficients, Coefficients]:
    """x N(x) / (N(x) + N(-x)). For odd r it maps [-1,1] into itself."""
    even, odd = newman_parts(r, bits)
    whole = [(odd[k] if k % 2 else even[k]) / 2 for k in range(r)]
    return (ZERO, *whole), even


def with_activation(graph: Graph, numerator: Coefficients, denominator: Coefficients) -> Graph:
    nodes = tuple(
        Node("rational", node.bias, node.edges, numerator, denominator)
        if node.activation == "relu"
        else node
        for node in graph.nodes
    )
    return Graph(graph.inputs, nodes, graph.outputs)


def sawtooth_graph(k: int) -> Graph:
    net = Assembly(1)
    value = net.inputs[0]
    for _ in range(k):
        value = net.relu(tooth(net.relu, value))
    return net.finish(value)


def logistic_graph(k: int) -> Graph:
    net = Assembly(1)
    value = net.inputs[0]
    for _ in range(k):
        value = net.node("rational", value, (ZERO, mpq(4), mpq(-4)), (ONE,))
    return net.finish(value)


def _trimmed(coefficients: list[mpq]) -> Coefficients:
    while len(coefficients) > 1 and not coefficients[-1]:
        coefficients = coefficients[:-1]
    return tuple(coefficients)
