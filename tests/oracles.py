"""An evaluator that shares no arithmetic with exactnet, and seeded random networks to try."""

import math
from fractions import Fraction

from gmpy2 import mpq

from exactnet.kernel.graph import INPUT, Graph, Node

PIECEWISE_AFFINE = ("identity", "relu", "floor", "ceil", "trunc")
EVERY_ACTIVATION = (*PIECEWISE_AFFINE, "rational", "product")
_FUNCTIONS = {
    "identity": lambda z: z,
    "relu": lambda z: max(z, 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "abs": abs,
    "round": round,
    "sign": lambda z: (z > 0) - (z < 0),
}


def fraction(value):
    """A Fraction with plain int parts, from a string or any exact number."""
    if isinstance(value, str):
        return Fraction(value)
    return Fraction(int(value.numerator), int(value.denominator))


def node_values(graph, point):
    """The value of every node. Raises ZeroDivisionError at a pole."""
    values = [fraction(x) for x in point]
    if len(values) != graph.inputs:
        raise ValueError("wrong number of inputs")
    for node in graph.nodes[graph.inputs :]:
        terms = [fraction(weight) * values[parent] for parent, weight in node.edges]
        z = fraction(node.bias) + (math.prod(terms) if node.activation == "product" else sum(terms))
        if node.activation == "rational":
            top, bottom = (
                sum(fraction(c) * z**power for power, c in enumerate(part))
                for part in (node.numerator, node.denominator)
            )
            z = top / bottom
        elif node.activation != "product":
            z = Fraction(_FUNCTIONS[node.activation](z))
        values.append(z)
    return values


def evaluate_fraction(graph, point):
    """The outputs of a kernel Graph, as a list. Raises ZeroDivisionError at a pole."""
    values = node_values(graph, point)
    return [values[index] for index in graph.outputs]


def random_number(rng, denominators=(1, 1, 2, 3, 4, 5, 8), largest=6):
    """Small by default, so that ties, zeros and exact integers are common."""
    return mpq(rng.randint(-largest, largest), rng.choice(denominators))


def random_point(rng, inputs, number=random_number):
    return tuple(number(rng) for _ in range(inputs))


def random_graph(
    rng, inputs=2, nodes=8, outputs=1, activations=PIECEWISE_AFFINE, number=random_number
):
    """Any shape: skipped layers, zero weights, constant and unread nodes. `rng` is a Random."""
    made = [INPUT] * inputs
    for _ in range(nodes):
        activation = rng.choice(activations)
        if activation == "product" and len(made) < 2:
            activation = "identity"
        count = 2 if activation == "product" else min(len(made), rng.choice((0, 1, 1, 2, 2, 3, 3)))
        edges = tuple((p, number(rng)) for p in sorted(rng.sample(range(len(made)), count)))
        parts = ()
        if activation == "rational":
            top = tuple(number(rng) for _ in range(rng.randint(1, 3)))
            parts = top, (*(number(rng) for _ in range(rng.randint(0, 2))), mpq(1))
        made.append(Node(activation, number(rng), edges, *parts))
    others = [rng.randrange(len(made)) for _ in range(outputs - 1)]
    return Graph(inputs, tuple(made), (*others, len(made) - 1))


def random_layered_graph(rng, widths=(2, 3, 3, 1), activations=("relu",), number=random_number):
    """Fully connected, with `widths` from the inputs to the identity outputs."""
    made = [INPUT] * widths[0]
    below = range(widths[0])
    for layer, width in enumerate(widths[1:], 2):
        for _ in range(width):
            activation = "identity" if layer == len(widths) else rng.choice(activations)
            made.append(Node(activation, number(rng), tuple((p, number(rng)) for p in below)))
        below = range(below.stop, len(made))
    return Graph(widths[0], tuple(made), tuple(below))
