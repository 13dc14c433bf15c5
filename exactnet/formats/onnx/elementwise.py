"""Operators that act on each element, with broadcasting."""

import operator
from collections.abc import Callable

from gmpy2 import mpq

from ...errors import BadInput
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from .call import Call, Operator
from .tensors import Element, Tensor, common_type

_LARGEST_FLOAT32 = (2 - 2**-23) * 2**127


def _map_all(call: Call, function: Callable[..., Element]) -> Tensor:
    common_type(*call.every_input())
    return call.map(function, *call.every_input())


def _div(call: Call) -> Tensor:
    """Integer tensors divide towards zero."""
    common_type(call[0], call[1])
    reciprocals = call.map(lambda z: call.gates.power(z, -1), call[1])
    quotient = call.map(call.gates.product, call[0], reciprocals)
    return call.map(call.gates.trunc, quotient) if quotient.is_integer else quotient


def _pow(call: Call) -> Tensor:
    base, exponents = call[0], call[1].integers("the exponent")
    if base.is_integer and min(exponents, default=0) < 0:
        raise BadInput("an integer tensor has no negative power")

    def power(z: Element, exponent: mpq) -> Element:
        if not isinstance(z, Poly):
            call.gates.charge(1, (base.bits - 1) * abs(int(exponent)))
        return call.gates.power(z, int(exponent))

    return call.map(power, base, call[1])


def _leaky_relu(call: Call) -> Tensor:
    slope = call.number("alpha", 0.01)
    return call.map(lambda z: call.gates.leaky_relu(z, slope), call[0])


def _clip(call: Call) -> Tensor:
    low, high = _bound(call, "min", 1, -1), _bound(call, "max", 2, 1)
    return call.map(lambda z: call.gates.clip(z, low, high), call[0])


def _bound(call: Call, name: str, position: int, sign: int) -> Element | None:
    if name in call.attributes:
        # Before opset 11, exporters write the largest float32 or an infinity for "no bound".
        return None if sign * call.attributes[name] >= _LARGEST_FLOAT32 else call.number(name, 0)
    tensor = call.optional(position)
    if tensor is None:
        return None
    common_type(call[0], tensor)
    if tensor.values.size != 1:
        raise BadInput(f"{name} must be a single number")
    call.gates.charge(call[0].values.size * tensor.terms, tensor.bits)
    bound: Element = tensor.elements[0]
    return bound


def _dropout(call: Call) -> Tensor:
    training = call.optional(2)
    if training is not None and any(training.integers("training_mode")):
        raise BadInput("training_mode is on; export the model for inference")
    return call[0]


OPERATORS = {
    "Abs": Operator(lambda call: call.map(lambda z: call.gates.leaky_relu(z, -ONE), call[0])),
    "Add": Operator(lambda call: _map_all(call, operator.add)),
    "Ceil": Operator(lambda call: _map_all(call, call.gates.ceil)),
    "Clip": Operator(_clip, ("min", "max")),
    "Div": Operator(_div),
    "Dropout": Operator(_dropout, ("ratio", "seed")),
    "Floor": Operator(lambda call: _map_all(call, call.gates.floor)),
    "Identity": Operator(lambda call: call[0]),
    "LeakyRelu": Operator(_leaky_relu, ("alpha",)),
    "Max": Operator(lambda call: _map_all(call, lambda *values: call.gates.maximum(values))),
    "Min": Operator(lambda call: _map_all(call, lambda *values: call.gates.minimum(values))),
    "Mul": Operator(lambda call: _map_all(call, call.gates.product)),
    "Neg": Operator(lambda call: _map_all(call, operator.neg)),
    "Pow": Operator(_pow),
    "Relu": Operator(lambda call: _map_all(call, call.gates.relu)),
    "Sub": Operator(lambda call: _map_all(call, operator.sub)),
}
