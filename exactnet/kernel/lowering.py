"""From a graph to terms."""

from collections.abc import Sequence
from typing import NamedTuple

from .arithmetic.numbers import require_bits
from .arithmetic.polynomial import Monomial, Poly
from .errors import require
from .facts import Fact
from .functions import FUNCTIONS
from .graph import Graph, Node
from .terms import Terms
from .work import cost, spend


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
    monomials = list(map(_monomial, values))
    for node in graph.nodes[graph.inputs :]:
        if node.activation == "product":
            factors = (values[parent] * weight for parent, weight in node.edges)
            values.append(terms.product(*factors) + node.bias)
        else:
            values.append(activate(terms, node, _argument(node, values, monomials), defined))
        monomials.append(_monomial(values[-1]))
        if node.activation == "identity" or values[-1].is_constant:
            require_bits(values[-1].bits)  # these fold into later nodes, and can grow on the way
    return Lowered([values[index] for index in graph.outputs], values, defined)


def _monomial(value: Poly) -> Monomial:
    """The monomial that is the whole value, or else the empty one."""
    if len(value.coefficients) != 1:
        return ()
    ((monomial, coefficient),) = value.coefficients.items()
    return monomial if coefficient == 1 else ()


def _argument(node: Node, values: Sequence[Poly], monomials: Sequence[Monomial]) -> Poly:
    """Where the parents are different monomials, as is usual, the weights are the coefficients."""
    coefficients = {(): node.bias} | {monomials[parent]: weight for parent, weight in node.edges}
    if len(coefficients) <= len(node.edges):
        return Poly.combination([(w, values[parent]) for parent, w in node.edges], node.bias)
    spend(len(node.edges) + sum(cost(weight) for _, weight in node.edges))
    return Poly(coefficients)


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
