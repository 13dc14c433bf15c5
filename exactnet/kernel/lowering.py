"""From a graph to terms."""

from collections.abc import Sequence
from typing import NamedTuple

from .arithmetic.numbers import require_bits
from .arithmetic.polynomial import Poly
from .errors import require
from .facts import Fact
from .functions import FUNCTIONS
from .graph import Graph, Node
from .terms import Terms


class Lowered(NamedTuple):
    outputs: list[Poly]
    values: list[Poly]  # of every node
    defined: list[Fact]  # that every node's argument is in its activation's domain


def lower(terms: Terms, graph: Graph, arguments: Sequence[Poly]) -> Lowered:
    require(
        len(arguments) == graph.inputs,
        f"the network has {graph.inputs} input(s), where {len(arguments)} are needed",
    )
    values, defined = list(arguments), list[Fact]()
    for node in graph.nodes[graph.inputs :]:
        parts = [(weight, values[parent]) for parent, weight in node.edges]
        if node.activation == "product":
            values.append(terms.product(*(value * weight for weight, value in parts)) + node.bias)
        else:
            values.append(activate(terms, node, Poly.combination(parts, node.bias), defined))
        if node.activation == "identity" or values[-1].is_constant:
            require_bits(values[-1].bits)  # these fold into later nodes, and can grow on the way
    return Lowered([values[index] for index in graph.outputs], values, defined)


def activate(terms: Terms, node: Node, z: Poly, defined: list[Fact]) -> Poly:
    """The node's activation at z. The facts under which it is defined are added to `defined`."""
    if node.activation == "identity":
        return z
    if node.activation == "rational":
        divisor = terms.polynomial(node.denominator, z)
        defined.append(Fact("!=", divisor))
        return terms.product(terms.polynomial(node.numerator, z), terms.inverse(divisor))
    function = FUNCTIONS[node.activation]
    defined += function.domain(terms, z)
    return function.formula(terms, z)
