"""A network as sympy expressions."""

from collections.abc import Hashable, Sequence
from typing import Any

import sympy
from gmpy2 import mpq

from ..errors import BadInput
from ..kernel.arithmetic.numbers import bit_size
from ..kernel.graph import Graph, Node

# sympy walks an expression as a tree, recursively, though the graph shares its parts.
TERM_LIMIT = 10**7
NESTING_LIMIT = 64


def expressions(graph: Graph, names: Sequence[Hashable]) -> tuple[Any, ...]:
    """One expression for each output, in the plain symbols x or x1, x2, ..."""
    _require_small(graph)
    symbols = ["x"] if graph.inputs == 1 else [f"x{i + 1}" for i in range(graph.inputs)]
    values = [sympy.Symbol(name) for name in symbols]
    for index, node in enumerate(graph.nodes[graph.inputs :], graph.inputs):
        value = _expression(node, [_number(weight) * values[p] for p, weight in node.edges])
        if value is None:
            raise BadInput(f"node {names[index]!r}: its denominator is zero everywhere")
        values.append(value)
    return tuple(values[index] for index in graph.outputs)


def _require_small(graph: Graph) -> None:
    sizes = [1] * graph.inputs
    for node in graph.nodes[graph.inputs :]:
        size = sum(sizes[parent] + bit_size(weight) // 64 for parent, weight in node.edges)
        size += 1 + bit_size(node.bias) // 64
        copies = len(node.numerator) + len(node.denominator) - 2
        sizes.append(size * (2 if node.activation == "trunc" else max(copies, 1)))
        if sizes[-1] > TERM_LIMIT:
            raise BadInput(f"written out, the expression passes the limit of {TERM_LIMIT} terms")
    if graph.depth > NESTING_LIMIT:
        raise BadInput(f"the expression's depth of {graph.depth} passes {NESTING_LIMIT}")


def _expression(node: Node, terms: list[Any]) -> Any:
    """The node's value, or None where it is nowhere defined."""
    if node.activation == "product":
        return terms[0] * terms[1] + _number(node.bias)
    z = sympy.Add(*terms, _number(node.bias))
    # Left to simplify a symbolic Max or floor, sympy takes seconds per node.
    evaluate = bool(z.is_Number)
    match node.activation:
        case "relu":
            return sympy.Max(0, z, evaluate=evaluate)
        case "floor":
            return sympy.floor(z, evaluate=evaluate)
        case "ceil":
            return sympy.ceiling(z, evaluate=evaluate)
        case "trunc":
            whole = sympy.floor(sympy.Abs(z, evaluate=evaluate), evaluate=evaluate)
            return sympy.sign(z, evaluate=evaluate) * whole
        case "rational":
            denominator = _polynomial(node.denominator, z)
            return None if denominator == 0 else _polynomial(node.numerator, z) / denominator
    return z


def _polynomial(coefficients: Sequence[mpq], z: Any) -> Any:
    return sympy.Add(*(_number(c) * z**power for power, c in enumerate(coefficients) if c))


def _number(value: mpq) -> Any:
    # Through int: with python-flint installed, sympy reads an mpq as a float.
    return sympy.Rational(int(value.numerator), int(value.denominator))
