"""Copying a graph onto an assembly so that each of its nodes stays in its layer."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.graph import Graph
from .assembly import Assembly

SQUARE = (ZERO, ZERO, ONE), (ONE,)


def is_layered(graph: Graph) -> bool:
    try:
        graph.require_layered()
    except Rejected:
        return False
    return True


def splice_layered(
    assembly: Assembly, graph: Graph, arguments: Sequence[Poly], below: Poly
) -> tuple[list[Poly], Poly]:
    """Add a strictly layered graph above the layer that holds the node `below`.

    Returns its outputs and a node of its last layer. Unlike `Assembly.apply`, this keeps a node
    in place even if it has no parents, or if all that it reads turns out to be constant.
    """
    values = dict(enumerate(arguments))
    anchors = {0: below}  # a node of each layer
    # Layer by layer, so that a node with no parents finds the layer below it already there.
    for index in sorted(range(graph.inputs, len(graph.nodes)), key=graph.levels.__getitem__):
        node, level = graph.nodes[index], graph.levels[index]
        if node.activation == "identity":
            continue
        after = [anchors[level - 1]]
        parts = [(weight, values[parent]) for parent, weight in node.edges]
        if node.activation == "product":
            left, right = (value * weight for weight, value in parts)
            value = _layered_product(assembly, left, right, after) + node.bias
        else:
            argument = Poly.combination(parts, node.bias)
            value = assembly.node(
                node.activation, argument, node.numerator, node.denominator, after=after
            )
        values[index] = value
        anchors[level] = Poly.unknown(max(value.unknowns()))
    outputs = []
    for index in graph.outputs:
        node = graph.nodes[index]
        if node.activation == "identity":
            outputs.append(Poly.combination(((w, values[p]) for p, w in node.edges), node.bias))
        else:
            outputs.append(values[index])
    return outputs, anchors[graph.depth]


def _layered_product(assembly: Assembly, left: Poly, right: Poly, after: list[Poly]) -> Poly:
    if all(len(side.coefficients) == 1 and not side.is_constant for side in (left, right)):
        return assembly.product(left, right)
    # A product node reads two single nodes, so these factors would need hidden identity nodes.
    plus = assembly.node("rational", left + right, *SQUARE, after=after)
    minus = assembly.node("rational", left - right, *SQUARE, after=after)
    return (plus - minus) * mpq(1, 4)
