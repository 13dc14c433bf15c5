"""Functions of one element, each written in the kernel's activations."""

from collections.abc import Callable
from functools import partial

from gmpy2 import mpq

from ....errors import BadInput
from ....kernel.arithmetic.numbers import HALF, ONE, ZERO
from ..affine import Element
from ..call import Call, Operator
from ..gates import Gates
from ..messages import TensorProto
from ..tensors import Tensor, common_type

# Each has an activation of the same name.
_NAMED = (
    *("Acos", "Asin", "Atan", "Ceil", "Cos", "Cosh", "Erf", "Exp", "Expm1", "Floor", "Log"),
    *(
        "Log1p",
        "Relu",
        "Round",
        "Sigmoid",
        "Sign",
        "Sin",
        "Sinh",
        "Softplus",
        "Sqrt",
        "Tan",
        "Tanh",
    ),
)


def _named(activation: str) -> Operator:
    return Operator(lambda call: call.map(partial(call.gates.apply, activation), call[0]))


def _formula(formula: Callable[..., Element], **defaults: float) -> Operator:
    """`formula` takes the gates, an element, and then these float attributes."""

    def run(call: Call) -> Tensor:
        gates, numbers = call.gates, [call.number(*attribute) for attribute in defaults.items()]
        return call.map(lambda z: formula(gates, gates.shared(z), *numbers), call[0])

    return Operator(run)


def _elu(gates: Gates, z: Element, alpha: mpq, rate: mpq = ONE) -> Element:
    return gates.relu(z) + gates.apply("expm1", gates.relu(-z) * -rate) * alpha


def _celu(gates: Gates, z: Element, alpha: mpq) -> Element:
    if not alpha:
        raise BadInput("alpha is zero")
    return _elu(gates, z, alpha, 1 / alpha)


def _hard_swish(gates: Gates, z: Element) -> Element:
    """z * clip(z/6 + 1/2, 0, 1), as a parabola in the clipped z, which needs no product."""
    excess = gates.relu(z - 3)
    return gates.rational(gates.relu(z + 3) - excess, (ZERO, -HALF, mpq(1, 6))) + excess


def _softsign(gates: Gates, z: Element) -> Element:
    above, below = (gates.rational(gates.relu(side), (ZERO, ONE), (ONE, ONE)) for side in (z, -z))
    return above - below


def _shrink(call: Call) -> Tensor:
    gates, bias, threshold = call.gates, call.number("bias", 0), call.number("lambd", 0.5)
    shrunk = call.map(lambda z: _shrunk(gates, gates.shared(z), bias, threshold), call[0])
    return call.map(partial(gates.apply, "trunc"), shrunk) if shrunk.is_integer else shrunk


def _shrunk(gates: Gates, z: Element, bias: mpq, threshold: mpq) -> Element:
    def upper(side: Element) -> Element:
        jump = gates.is_positive(side - threshold) * (threshold - bias) if bias != threshold else 0
        return gates.relu(side - threshold) + jump

    if threshold < 0:
        return gates.select(gates.is_positive(-z - threshold), z + bias, z - bias)
    return upper(z) - upper(-z)


def _thresholded_relu(gates: Gates, z: Element, alpha: mpq) -> Element:
    return gates.relu(z - alpha) + gates.is_positive(z - alpha) * alpha


def _gated(gates: Gates, z: Element, gate: Callable[[Element], Element]) -> Element:
    z = gates.single(z)
    return gates.product(z, gate(z))


def _swish(gates: Gates, z: Element, alpha: mpq) -> Element:
    return _gated(gates, z, lambda z: gates.apply("sigmoid", z * alpha))


def _mish(gates: Gates, z: Element) -> Element:
    return _gated(gates, z, lambda z: gates.apply("tanh", gates.apply("softplus", z)))


def _inverse_hyperbolic(gates: Gates, z: Element, shift: mpq) -> Element:
    """asinh for the shift 1, and acosh for -1."""
    return gates.apply("log", z + gates.apply("sqrt", gates.rational(z, (shift, ZERO, ONE))))


def _atanh(gates: Gates, z: Element) -> Element:
    return (gates.apply("log1p", z) - gates.apply("log1p", -z)) / 2


def _gelu(call: Call) -> Tensor:
    gates = call.gates
    if call.choice("approximate", "none", "tanh") == "none":
        name, scale, cubic = "erf", gates.apply("sqrt", HALF), ZERO
    else:  # 2 / pi is 1 / (2 atan 1)
        two_over_pi = gates.power(gates.apply("atan", ONE) * 2, -1)
        name, scale, cubic = "tanh", gates.apply("sqrt", two_over_pi), mpq(44715, 10**6)

    def gate(z: Element) -> Element:
        inner = gates.rational(z, (ZERO, ONE, ZERO, cubic)) if cubic else z
        return (gates.apply(name, gates.product(inner, scale)) + 1) / 2

    return call.map(lambda z: _gated(gates, z, gate), call[0])


def leaky_relu(call: Call) -> Tensor:
    slope = call.number("alpha", 0.01)
    return call.map(lambda z: call.gates.leaky_relu(z, slope), call[0])


def _prelu(call: Call) -> Tensor:
    common_type(call[0], call[1])
    return call.map(call.gates.leaky_relu, call[0], call[1])


OPERATORS = {
    **{name: _named(name.lower()) for name in _NAMED},
    "Erfc": _named("erfc"),  # not in the standard, but tf2onnx writes it
    "Acosh": _formula(lambda gates, z: _inverse_hyperbolic(gates, z, -ONE)),
    "Asinh": _formula(lambda gates, z: _inverse_hyperbolic(gates, z, ONE)),
    "Atanh": _formula(_atanh),
    "Celu": _formula(_celu, alpha=1),
    "Elu": _formula(_elu, alpha=1),
    "Gelu": Operator(_gelu),
    "HardSigmoid": _formula(
        lambda gates, z, alpha, beta: gates.clip(z * alpha + beta, ZERO, ONE), alpha=0.2, beta=0.5
    ),
    "HardSwish": _formula(_hard_swish),
    "LeakyRelu": Operator(leaky_relu),
    "Mish": _formula(_mish),
    "PRelu": Operator(_prelu, overflows=True),
    "Selu": _formula(
        lambda gates, z, alpha, gamma: _elu(gates, z, alpha) * gamma,
        alpha=1.6732631921768188,
        gamma=1.0507010221481323,
    ),
    "Shrink": Operator(_shrink, overflows=True, via=TensorProto.FLOAT),
    "Softsign": _formula(_softsign),
    "Swish": _formula(_swish, alpha=1),
    "ThresholdedRelu": _formula(_thresholded_relu, alpha=1),
}
