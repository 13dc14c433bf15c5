"""Evaluation in rationals, node by node. It runs any graph, at the cost of a gcd per operation."""

from collections.abc import Hashable, Sequence

from gmpy2 import mpq

from ..errors import BadInput
from ..kernel import limits
from ..kernel.arithmetic.numbers import ZERO, bit_size, ceiling, floor, require_bits
from ..kernel.errors import Rejected, require
from ..kernel.graph import Graph, Node
from .slots import require_room


def evaluate_directly(
    graph: Graph, names: Sequence[Hashable], slots: Sequence[int], point: Sequence[mpq]
) -> tuple[mpq, ...]:
    """The outputs at `point`. A pole at any node is an error, even if no output reads it."""
    values = [*point, *[ZERO] * (max(slots) + 1 - len(point))]
    unchecked = 0
    for index in range(graph.inputs, len(graph.nodes)):
        node = graph.nodes[index]
        try:
            terms = [weight * values[slots[parent]] for parent, weight in node.edges]
            value = values[slots[index]] = _value(node, terms)
            unchecked += bit_size(value)
            if unchecked > limits.NUMBER_BITS:
                require_room(map(bit_size, values))
                unchecked = 0
        except Rejected as error:
            raise BadInput(f"node {names[index]!r}: {error}") from None
    return tuple(values[slots[index]] for index in graph.outputs)


def _value(node: Node, terms: list[mpq]) -> mpq:
    if node.activation == "product":
        require_bits(bit_size(terms[0]) + bit_size(terms[1]))
        return terms[0] * terms[1] + node.bias
    z = sum(terms, node.bias)
    match node.activation:
        case "relu":
            return z if z > 0 else ZERO
        case "floor":
            return mpq(floor(z))
        case "ceil":
            return mpq(ceiling(z))
        case "trunc":
            return mpq(floor(z) if z > 0 else ceiling(z))
        case "rational":
            denominator = _polynomial(node.denominator, z)
            require(denominator, "a pole: its denominator is zero at this point")
            return _polynomial(node.numerator, z) / denominator
    return z


def _polynomial(coefficients: Sequence[mpq], z: mpq) -> mpq:
    require_bits(bit_size(z) * (len(coefficients) - 1))
    value = ZERO
    for coefficient in reversed(coefficients):
        value = value * z + coefficient
    return value
