"""Putting a graph together node by node. Values are affine forms in the nodes made so far."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import ONE, ZERO
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import INPUT, Graph, Node


class Assembly:
    """A graph under construction.

    With `merge`, a node equal to an earlier one is that node. Without it, every call adds a
    node, as a strictly layered network needs.
    """

    def __init__(self, inputs: int, *, merge: bool = False) -> None:
        self.inputs = [Poly.unknown(index) for index in range(inputs)]
        self._nodes = [INPUT] * inputs
        self._made: dict[tuple[object, ...], Poly] | None = {} if merge else None

    def node(
        self,
        activation: str,
        argument: Poly,
        numerator: tuple[mpq, ...] = (),
        denominator: tuple[mpq, ...] = (),
        *,
        after: Sequence[Poly] = (),
    ) -> Poly:
        """Add a node. A constant one gets a zero-weight edge from `after`, to fix its layer."""
        key = (activation, argument, numerator, denominator)
        if self._made is not None and key in self._made:
            return self._made[key]
        edges = sorted((m[0][0], weight) for m, weight in argument.coefficients.items() if m)
        if not edges:
            edges = [(min(v.unknowns()), ZERO) for v in after if not v.is_constant][:1]
        value = self._add(Node(activation, argument.constant, tuple(edges), numerator, denominator))
        if self._made is not None:
            self._made[key] = value
        return value

    def relu(self, argument: Poly) -> Poly:
        return self.node("relu", argument)

    def product(self, left: Poly, right: Poly) -> Poly:
        if left.is_constant or right.is_constant:
            return left * right
        first, second = self._as_edge(left), self._as_edge(right)
        if first[0] == second[0]:  # a graph has at most one edge between two nodes
            return self.node("rational", left, (ZERO, ZERO, second[1] / first[1]), (ONE,))
        return self._add(Node("product", ZERO, tuple(sorted((first, second)))))

    def apply(self, graph: Graph, arguments: Sequence[Poly]) -> list[Poly]:
        """Add a copy of `graph`. Its identity nodes fold into the nodes that read them."""
        values = list(arguments)
        for node in graph.nodes[graph.inputs :]:
            parts = [(weight, values[parent]) for parent, weight in node.edges]
            if node.activation == "product":
                values.append(
                    self.product(*(value * weight for weight, value in parts)) + node.bias
                )
                continue
            value = Poly.combination(parts, node.bias)
            if node.activation != "identity":
                parents = [parent for _, parent in parts]
                value = self.node(
                    node.activation, value, node.numerator, node.denominator, after=parents
                )
            values.append(value)
        return [values[index] for index in graph.outputs]

    def finish(self, *outputs: Poly) -> Graph:
        """The graph so far, with one identity node for each output."""
        last = [
            Node(
                "identity",
                output.constant,
                tuple(sorted((m[0][0], w) for m, w in output.coefficients.items() if m)),
            )
            for output in outputs
        ]
        count = len(self._nodes)
        indices = tuple(range(count, count + len(last)))
        return Graph(len(self.inputs), (*self._nodes, *last), indices)

    def _add(self, node: Node) -> Poly:
        self._nodes.append(node)
        return Poly.unknown(len(self._nodes) - 1)

    def _as_edge(self, value: Poly) -> tuple[int, mpq]:
        if len(value.coefficients) > 1:
            value = self.node("identity", value)
        ((monomial, weight),) = value.coefficients.items()
        return monomial[0][0], weight
