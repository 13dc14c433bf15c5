"""Quantisation, with its exact rounding, and the operators that work on quantised tensors.

Each of those is its float operator between a dequantisation and a quantisation.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from gmpy2 import mpq

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ONE, ZERO
from ..affine import Element
from ..call import Call, Operator
from ..messages import TensorProto as T
from ..messages import type_name
from ..tensors import FLOATS, INTEGER_RANGES, Tensor, nearest_float
from .activations import leaky_relu
from .arithmetic import binary
from .matrices import gemm, multiply
from .reductions import mean, over_classes, softmax
from .shapes import concat
from .windows import average_pool, conv, global_pool

_LONGEST_SUM = 2**31 // 255**2  # of products of bytes, that cannot overflow INT32


def _spread(x: Tensor, parameter: Tensor | None, axis: int, block: int = 0) -> Tensor:
    """A scale or zero point, for the tensor, for an axis or for blocks, made to broadcast to x."""
    if parameter is None:
        return Tensor(ZERO, x.type)
    if parameter.size == 1:
        return parameter.reshaped()
    axis, values = x.axis(axis), parameter.values
    if block:
        values = values.take(np.arange(x.shape[axis]) // block, axis)
    elif parameter.rank == 1:
        values = values.reshape(-1, *[1] * (x.rank - 1 - axis))
    np.broadcast_to(values, x.shape)  # it may stretch to fit x, but not the other way round
    return parameter.holding(values)


def _dequantised(
    call: Call, x: Tensor, scale: Tensor, zero: Tensor | None, axis: int = 1, block: int = 0
) -> Tensor:
    parameters = (_spread(x, parameter, axis, block) for parameter in (scale, zero))
    real = call.map(lambda q, s, z: call.gates.product(q - z, s), x, *parameters)
    return real.typed(scale.type)


def _quantised(
    call: Call,
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None,
    kind: int,
    axis: int = 1,
    block: int = 0,
    *,
    rounds_last: bool = False,
) -> Tensor:
    """saturate(round(x / scale) + zero), where a tie rounds to even.

    Some of onnxruntime's own operators add the zero point first, which sends a tie the other way.
    """
    if kind not in INTEGER_RANGES or scale.type not in FLOATS:
        raise BadInput(f"quantising to {type_name(kind)} is not supported")
    gates, (low, high) = call.gates, INTEGER_RANGES[kind]

    def quantise(z: Element, inverse: Element, zero: Element) -> Element:
        z = gates.product(gates.shared(z), inverse)
        if isinstance(z, mpq):  # a stored weight gets the integer that a runtime gives it
            z = nearest_float(z, scale.type)
        # The ends are whole, so saturating first is the same, and it bounds the staircase.
        z = gates.clip(z, low - zero, high - zero)
        return gates.apply("round", z + zero) if rounds_last else gates.apply("round", z) + zero

    inverses = call.map(lambda s: gates.power(s, -1), scale)
    parameters = (_spread(x, parameter, axis, block) for parameter in (inverses, zero))
    return call.map(quantise, x, *parameters).typed(kind)


def _layout(call: Call) -> tuple[int, int]:
    return call.integer("axis", 1), call.integer("block_size", 0)


def _quantize_linear(call: Call) -> Tensor:
    zero, declared = call.optional(2), call.integer("output_dtype", 0)
    kind = zero.type if zero is not None else declared or T.UINT8
    return _quantised(call, call[0], call[1], zero, kind, *_layout(call))


def _dequantize_linear(call: Call) -> Tensor:
    real = _dequantised(call, call[0], call[1], call.optional(2), *_layout(call))
    return real.typed(call.integer("output_dtype", 0) or real.type)


def _dynamic_quantize_linear(call: Call) -> list[Tensor]:
    gates = call.gates
    x = call.map(gates.single, call[0])
    below = gates.maximum([ZERO, *(-z for z in x.elements)])
    span = gates.single(gates.maximum([ZERO, *x.elements]) + below)
    step = gates.single(span / 255 + (1 - gates.is_positive(span)))  # 1 if every value is 0
    zero = Tensor(gates.apply("round", gates.quotient(below, step)), T.UINT8)
    scale = Tensor(step, T.FLOAT)
    return [_quantised(call, x, scale, zero, T.UINT8), scale, zero]


def _centred(call: Call, position: int, axis: int, terms: int) -> Tensor:
    """Input `position`, less the zero point that comes two inputs later."""
    if terms > _LONGEST_SUM:
        raise BadInput(f"a sum of {terms} products could overflow INT32")
    one = Tensor(ONE, T.INT32)
    return _dequantised(call, call[position], one, call.optional(position + 2), axis)


def _matmul_integer(call: Call) -> Tensor:
    terms = call[0].shape[-1]
    return multiply(call, _centred(call, 0, -2, terms), _centred(call, 1, -1, terms))


def _conv_integer(call: Call) -> Tensor:
    terms = call[1].values[0].size
    return conv(call.with_inputs(_centred(call, 0, 1, terms), _centred(call, 1, 0, terms)))


def _operand(call: Call, position: int, axis: int = 1) -> Tensor:
    """The real value of an input that is followed by its scale and zero point."""
    return _dequantised(call, call[position], call[position + 1], call.optional(position + 2), axis)


def _result(
    call: Call, y: Tensor, position: int, source: int = 0, *, rounds_last: bool = False
) -> Tensor:
    """y, quantised by the scale at `position` and the zero point after it."""
    zero = call.optional(position + 1)
    return _quantised(
        call, y, call[position], zero, (zero or call[source]).type, rounds_last=rounds_last
    )


def _integer_bias(call: Call, position: int) -> Tensor | None:
    """Its scale is the product of the two operands' scales."""
    bias = call.optional(position)
    if bias is None:
        return None
    return _dequantised(call, bias, call.map(call.gates.product, call[1], call[4]), None, -1)


def _qlinear_conv(call: Call) -> Tensor:
    inner = call.with_inputs(_operand(call, 0), _operand(call, 3, 0), _integer_bias(call, 8))
    return _result(call, conv(inner), 6)


def _qlinear_matmul(call: Call) -> Tensor:
    return _result(call, multiply(call, _operand(call, 0, -2), _operand(call, 3, -1)), 6)


def _qgemm(call: Call) -> Tensor:
    weights = _operand(call, 3, 0 if call.integer("transB", 0) else 1)
    inner = call.with_inputs(_operand(call, 0), weights, _integer_bias(call, 6))
    # alpha scales the bias too.
    y = gemm(replace(inner, attributes=call.attributes | {"beta": float(call.number("alpha", 1))}))
    return y if call.optional(7) is None else _result(call, y, 7)


def _qlinear_concat(call: Call) -> Tensor:
    parts = [_operand(call, position) for position in range(2, len(call.inputs), 3)]
    return _result(call, concat(call.with_inputs(*parts)), 0, 2)


def _operands(call: Call, count: int) -> Call:
    """The call of the float operator, on so many dequantised inputs."""
    if call.integer("channels_last", 0):
        raise BadInput("channels_last is not supported")
    return call.with_inputs(*(_operand(call, 3 * k) for k in range(count)))


def _qlinear(run: Callable[[Call], Tensor]) -> Callable[[Call], Tensor]:
    return lambda call: _result(call, run(_operands(call, 1)), 3)


def _qlinear_binary(call: Call, function: Callable[[Element, Element], Element]) -> Tensor:
    return _result(call, binary(_operands(call, 2), function), 6, rounds_last=True)


def _qlinear_average_pool(call: Call) -> Tensor:
    """onnxruntime takes a window that is the whole input for a global pool, and rounds as that."""
    is_padded = call.integer("ceil_mode", 0) and call.integer("count_include_pad", 0)
    call.refuse_if(is_padded, "ceil_mode with count_include_pad")
    y = average_pool(_operands(call, 1))
    is_global = call.integers("kernel_shape") == [*call[0].shape[2:]] and set(y.shape[2:]) == {1}
    return _result(call, y, 3, rounds_last=not is_global or any(call.integers("pads") or ()))


def _softmax(call: Call) -> Tensor:
    """Its axis is the last by default, whichever opset's Softmax it stands for."""
    attributes = {"axis": -1} | call.attributes
    return over_classes(replace(call, opset=call.integer("opset"), attributes=attributes), softmax)


_QUANTIZE = Operator(_quantize_linear, ignores=("saturate", "precision"))
# The operators that onnxruntime's quantiser adds.
_RUNTIME: dict[str, Callable[[Call], Tensor]] = {
    "DequantizeLinear": _dequantize_linear,
    "QGemm": _qgemm,
    "QLinearAdd": lambda call: _qlinear_binary(call, lambda a, b: a + b),
    "QLinearAveragePool": _qlinear_average_pool,
    "QLinearConcat": _qlinear_concat,
    "QLinearGlobalAveragePool": _qlinear(lambda call: global_pool(call, mean)),
    "QLinearLeakyRelu": _qlinear(leaky_relu),
    "QLinearMul": lambda call: _qlinear_binary(call, call.gates.product),
    "QLinearSigmoid": _qlinear(
        lambda call: call.map(partial(call.gates.apply, "sigmoid"), call[0])
    ),
    "QLinearSoftmax": _qlinear(_softmax),
}
OPERATORS = {
    **{f"com.microsoft.{name}": Operator(run) for name, run in _RUNTIME.items()},
    "com.microsoft.QuantizeLinear": _QUANTIZE,
    "ConvInteger": Operator(_conv_integer),
    "DequantizeLinear": Operator(_dequantize_linear),
    "DynamicQuantizeLinear": Operator(_dynamic_quantize_linear),
    "MatMulInteger": Operator(_matmul_integer),
    "QLinearConv": Operator(_qlinear_conv),
    "QLinearMatMul": Operator(_qlinear_matmul),
    "QuantizeLinear": _QUANTIZE,
}
