"""Exact evaluation at algebraic points.

Every value lies in the field Q(t) that the coordinates generate, and is held as its coefficients
in 1, t, t^2, ... A value with more than the first is irrational. So it is never on the edge of a
ReLU or a step, and a narrow enough enclosure of t decides its side.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from operator import mul
from typing import Any

import sympy
from gmpy2 import mpq

from ...errors import BadInput
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, longest, require_bits, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected, require
from ...kernel.gates import horner
from ...kernel.graph import Graph, Node
from ...kernel.terms import Terms
from ..activations import STEPS
from ..coerce import to_rational
from ..symbolic import sympy_polynomial, sympy_rational

MOST_DEGREE = 32
Coefficients = list[mpq]


def sympy_number(terms: Terms, poly: Poly) -> Any:
    """A constant term that is made of roots and arithmetic."""
    gates: dict[str, Callable[..., Any]] = {
        "root": lambda degree, z: z ** sympy_rational(1 / degree[0]),
        "product": lambda _, a, b: a * b,
        "inverse": lambda _, z: 1 / z,
        "polynomial": sympy_polynomial,
    }
    values: dict[int, Any] = {}

    def value(poly: Poly) -> Any:
        return sum(
            sympy_rational(c) * math.prod(values[name] ** n for name, n in monomial)
            for monomial, c in poly.coefficients.items()
        )

    for name in terms.reachable([poly])[1]:
        gate, arguments, parameter = terms.atoms[name]
        values[name] = gates[gate](parameter, *map(value, arguments))
    return value(poly)


def has_small_degree(numbers: Sequence[Any]) -> bool:
    """Judging by the roots and angles that are written in them."""
    kinds = sympy.Pow, sympy.CRootOf, sympy.sin, sympy.cos, sympy.tan
    degree = 1
    for atom in {a for x in numbers if not isinstance(x, mpq) for a in x.atoms(*kinds)}:
        if isinstance(atom, sympy.CRootOf):
            degree *= atom.poly.degree()
        else:
            degree *= sympy.denom(atom.exp if atom.is_Pow else atom.args[0] / sympy.pi)
    return bool(degree <= MOST_DEGREE)


def enclosure(number: Any, precision: int) -> Interval:
    """A real algebraic number, from sympy's evaluation to ten more digits than are claimed."""
    try:
        near = number.evalf(precision // 3 + 10, maxn=precision + 1000, strict=True)
    except sympy.PrecisionExhausted:
        near = None
    if near is None or not near.is_Number:
        raise BadInput("a coordinate is not real, or sympy cannot evaluate it; simplify it first")
    middle = to_rational(sympy.Rational(near))
    radius = abs(middle) * two_to(-precision)
    return Interval(middle - radius, middle + radius)


class NumberField:
    def __init__(self, numbers: Sequence[Any]) -> None:
        exact = [sympy_rational(x) if isinstance(x, mpq) else x for x in numbers]
        self._field, elements = sympy.construct_domain(exact, extension=True)
        if not self._field.is_AlgebraicField:  # they turned out rational, so any field will do
            self._field, elements = sympy.construct_domain([*exact, sympy.sqrt(2)], extension=True)
        self._modulus = [to_rational(c) for c in reversed(self._field.mod.to_list())]
        self._point = [self._coefficients(element) for element in elements[: len(numbers)]]
        self._generator = cache(self._enclosed_generator)

    def outputs(self, graph: Graph, names: Sequence[Hashable]) -> list[Any]:
        values = list(self._point)
        for name, node in zip(names[graph.inputs :], graph.nodes[graph.inputs :], strict=True):
            try:
                values.append(self._value(node, [values[parent] for parent, _ in node.edges]))
                require_bits(longest(values[-1]) * len(values[-1]))
            except Rejected as error:
                raise BadInput(f"node {name!r}: {error}") from None
        return [self._field.to_sympy(self._element(values[index])) for index in graph.outputs]

    def _value(self, node: Node, parents: list[Coefficients]) -> Coefficients:
        weights = [weight for _, weight in node.edges]
        if node.activation == "product":
            left, right = map(self._element, parents)
            parents, weights = [self._coefficients(left * right)], [weights[0] * weights[1]]
        columns = zip(self._constant(node.bias), *parents, strict=True)
        z = [sum(map(mul, weights, rest), first) for first, *rest in columns]
        if node.activation in ("identity", "product"):
            return z
        if node.activation == "rational":
            top, bottom = map(partial(self._polynomial, z), (node.numerator, node.denominator))
            require(bottom, "a pole: its denominator is zero at this point")
            return self._coefficients(top / bottom)
        if node.activation in STEPS:
            return self._constant(self._step(STEPS[node.activation], z))
        slope = {"relu": ZERO, "abs": -ONE}[node.activation]
        return z if self._step(STEPS["sign"], z) >= 0 else [c * slope for c in z]

    def _step(self, step: Callable[[mpq], mpq], z: Coefficients) -> mpq:
        """Each step function rises, so it is known once it agrees at the ends of an enclosure."""
        precision, value = 64, Interval.of(z[0])
        while any(z[1:]):
            generator, value = self._generator(precision), Interval.of(0)
            for coefficient in reversed(z):
                value = value * generator + coefficient
            if step(value.low) == step(value.high):
                break
            precision *= 2
            require_bits(64 * precision)
        return step(value.low)

    def _enclosed_generator(self, precision: int) -> Interval:
        around = enclosure(self._field.ext.as_expr(), precision)
        signs = horner(self._modulus, around.low) * horner(self._modulus, around.high)
        require(signs <= 0, "sympy's value for a coordinate is not a root of its polynomial")
        return around

    def _polynomial(self, z: Coefficients, coefficients: Sequence[mpq]) -> Any:
        require_bits(longest(z) * len(coefficients))
        element, value = self._element(z), self._field.zero
        for coefficient in reversed(coefficients):
            value = value * element + self._element([coefficient])
        return value

    def _constant(self, value: mpq) -> Coefficients:
        return [value, *[ZERO] * (len(self._modulus) - 2)]

    def _element(self, z: Coefficients) -> Any:
        return self._field([sympy.QQ(int(c.numerator), int(c.denominator)) for c in reversed(z)])

    def _coefficients(self, element: Any) -> Coefficients:
        known = [mpq(int(c.numerator), int(c.denominator)) for c in reversed(element.to_list())]
        return known + [ZERO] * (len(self._modulus) - 1 - len(known))
