"""A network as sympy expressions."""

from collections.abc import Callable, Hashable, Sequence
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
        value = _expression(node, [sympy_rational(weight) * values[p] for p, weight in node.edges])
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
        sizes.append(size * (2 if node.activation in ("trunc", "round") else max(copies, 1)))
        if sizes[-1] > TERM_LIMIT:
            raise BadInput(f"written out, the expression passes the limit of {TERM_LIMIT} terms")
    if graph.depth > NESTING_LIMIT:
        raise BadInput(f"the expression's depth of {graph.depth} passes {NESTING_LIMIT}")


def _expression(node: Node, terms: list[Any]) -> Any:
    """The node's value, or None where it is nowhere defined."""
    if node.activation == "product":
        return terms[0] * terms[1] + sympy_rational(node.bias)
    z = sympy.Add(*terms, sympy_rational(node.bias))
    if node.activation == "rational":
        denominator = sympy_polynomial(node.denominator, z)
        return None if denominator == 0 else sympy_polynomial(node.numerator, z) / denominator
    return _FUNCTIONS[node.activation](z)


def _held(function: Callable[..., Any], *before: int) -> Callable[[Any], Any]:
    """Left to simplify a symbolic Max or floor, sympy takes seconds per node."""
    return lambda z: function(*before, z, evaluate=bool(z.is_Number))


_floor, _abs, _sign, _exp, _log = map(
    _held, (sympy.floor, sympy.Abs, sympy.sign, sympy.exp, sympy.log)
)
_SAME_NAME = ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "identity": lambda z: z,
    "relu": _held(sympy.Max, 0),
    "abs": _abs,
    "sign": _sign,
    "step": lambda z: sympy.Heaviside(z, 1),
    "floor": _floor,
    "ceil": _held(sympy.ceiling),
    "trunc": lambda z: _sign(z) * _floor(_abs(z)),
    "round": lambda z: _floor((2 * z + 1) / 4) - _floor((1 - 2 * z) / 4),
    "sqrt": _held(sympy.sqrt),
    "exp": _exp,
    "exp2": _held(sympy.Pow, 2),
    "expm1": lambda z: _exp(z) - 1,
    "log": _log,
    "log2": lambda z: _log(z) / sympy.log(2),
    "log10": lambda z: _log(z) / sympy.log(10),
    "log1p": lambda z: _log(1 + z),
    "sigmoid": lambda z: 1 / (1 + _exp(-z)),
    "softplus": lambda z: _log(1 + _exp(z)),
    **{name: _held(getattr(sympy, name)) for name in _SAME_NAME},
}


def sympy_polynomial(coefficients: Sequence[mpq], z: Any) -> Any:
    return sympy.Add(*(sympy_rational(c) * z**power for power, c in enumerate(coefficients) if c))


def sympy_rational(value: mpq) -> Any:
    # Through int: with python-flint installed, sympy reads an mpq as a float.
    return sympy.Rational(int(value.numerator), int(value.denominator))
