"""Arithmetic on each element, with broadcasting."""

import math
import operator
from collections.abc import Callable
from typing import Any

from gmpy2 import mpq

from ....errors import BadInput
from ....kernel.arithmetic.numbers import bit_size
from ..affine import Affine, Element, total
from ..call import Call, Operator
from ..gates import Gates
from ..messages import TensorProto
from ..tensors import Tensor, common_type

_LARGEST_FLOAT32 = (2 - 2**-23) * 2**127
_MOST_ROOTS = 3  # an exponent in eighths is taken by square roots


def binary(call: Call, function: Callable[[Any, Any], Any]) -> Tensor:
    common_type(call[0], call[1])
    return call.map(function, call[0], call[1])


def _variadic(call: Call, function: Callable[[list[Any]], Any]) -> Tensor:
    common_type(*call.every_input())
    return call.map(lambda *values: function(list(values)), *call.every_input())


def _add(a: Any, b: Any) -> Any:
    """A mask for Softmax is added as minus infinity."""
    if not isinstance(a, float) and not isinstance(b, float):
        return a + b
    if isinstance(a, float) and isinstance(b, float) and a != b:
        raise BadInput("it adds opposite infinities")
    return a if isinstance(a, float) else b


def _div(call: Call) -> Tensor:
    """Integer tensors divide towards zero."""
    gates = call.gates
    common_type(call[0], call[1])
    quotient = call.map(gates.product, call[0], call.map(lambda z: gates.power(z, -1), call[1]))
    if quotient.is_integer:
        return call.map(lambda z: gates.apply("trunc", z), quotient)
    return quotient


def _mod(call: Call) -> Tensor:
    gates, rounding = call.gates, "trunc" if call.integer("fmod", 0) else "floor"

    def remainder(a: Element, b: Element) -> Element:
        a = gates.shared(a)
        return a - gates.product(gates.apply(rounding, gates.quotient(a, b)), b)

    return binary(call, remainder)


def _pow(call: Call) -> Tensor:
    base, gates = call[0], call.gates
    if base.is_integer and min(call[1].integers("an integer's exponent"), default=0) < 0:
        raise BadInput("an integer tensor has no negative power")

    def power(z: Element, exponent: Element) -> Element:
        if isinstance(exponent, mpq):
            return real_power(gates, z, exponent)
        if isinstance(z, Affine) or z <= 0:
            raise BadInput(
                "the exponent may depend on the inputs only if the base is a constant > 0"
            )
        return gates.apply("exp", gates.product(gates.apply("log", z), exponent))

    return call.map(power, base, call[1])


def real_power(gates: Gates, z: Element, exponent: mpq) -> Element:
    """Unless the exponent is whole, z must not be negative."""
    roots = exponent.denominator.bit_length() - 1
    if exponent.denominator == 2**roots and roots <= _MOST_ROOTS:
        for _ in range(roots):
            z = gates.apply("sqrt", z)
        if isinstance(z, mpq):
            gates.charge(1, (bit_size(z) - 1) * abs(int(exponent.numerator)))
        return gates.power(z, int(exponent.numerator))
    if exponent < 0:
        return gates.apply("exp", gates.apply("log", z) * exponent)
    z = gates.shared(z)
    is_zero = gates.is_zero(z)  # where log is given 1, and the power of that is taken away again
    return gates.apply("exp", gates.apply("log", z + is_zero) * exponent) - is_zero


def _extreme(call: Call, neutral: float, function: Callable[[list[Element]], Element]) -> Tensor:
    def extreme(values: list[Any]) -> Any:
        infinite = {value for value in values if isinstance(value, float)}
        finite = [value for value in values if not isinstance(value, float)]
        if -neutral in infinite:
            return -neutral
        return function(finite) if finite else neutral

    return _variadic(call, extreme)


def _clip(call: Call) -> Tensor:
    if not call[0].profile.is_finite:
        raise BadInput("it clips an infinity")
    low, high = _bound(call, "min", 1, -1), _bound(call, "max", 2, 1)
    return call.map(lambda z: call.gates.clip(z, low, high), call[0])


def _bound(call: Call, name: str, position: int, sign: int) -> Element | None:
    """Exporters write an infinity for no bound or, before opset 11, the largest float32."""
    if call.opset < 11:
        unbounded = sign * call.attribute(name, float, sign * math.inf) >= _LARGEST_FLOAT32
        return None if unbounded else call.number(name, 0)
    tensor = call.optional(position)
    if tensor is None:
        return None
    common_type(call[0], tensor)
    bound: Element | float = tensor.scalar(name)
    if isinstance(bound, float):
        if bound != sign * math.inf:
            raise BadInput(f"{name} is {bound}")
        return None
    call.gates.charge(call[0].size * tensor.profile.terms, tensor.profile.bits)
    return bound


OPERATORS = {
    "Abs": Operator(lambda call: call.map(call.gates.absolute, call[0]), overflows=True),
    "Add": Operator(lambda call: binary(call, _add), "infinities", overflows=True),
    "Clip": Operator(_clip, "infinities"),
    "Div": Operator(_div),
    "Max": Operator(lambda call: _extreme(call, -math.inf, call.gates.maximum), "infinities"),
    "Mean": Operator(lambda call: _variadic(call, lambda values: total(values) / len(values))),
    "Min": Operator(lambda call: _extreme(call, math.inf, call.gates.minimum), "infinities"),
    "Mod": Operator(_mod),
    "Mul": Operator(lambda call: binary(call, call.gates.product), overflows=True),
    "Neg": Operator(lambda call: call.map(operator.neg, call[0]), "infinities", overflows=True),
    "Pow": Operator(_pow, overflows=True, via=TensorProto.DOUBLE),
    "Reciprocal": Operator(lambda call: call.map(lambda z: call.gates.power(z, -1), call[0])),
    "Sub": Operator(lambda call: binary(call, operator.sub), overflows=True),
    "Sum": Operator(lambda call: _variadic(call, total)),
}
