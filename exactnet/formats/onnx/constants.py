"""Constant and Cast: the operators that decide what a number is."""

import numpy as np
from gmpy2 import mpq
from onnx import TensorProto, helper

from ...errors import BadInput
from ...kernel.arithmetic.polynomial import Poly
from .call import Call, Operator
from .tensors import INTEGER_RANGES, SIGNIFICANT_BITS, Element, Tensor, require_supported, type_name


def _constant(call: Call) -> Tensor:
    if len(call.attributes) != 1:
        raise BadInput("it needs exactly one value")
    ((name, value),) = call.attributes.items()
    if name == "value":
        return Tensor.from_proto(value)
    return Tensor.from_array(np.array(value, np.float32 if "float" in name else np.int64))


def _cast(call: Call) -> Tensor:
    """A constant is converted as a runtime converts it. A computed float stays a real number."""
    source, target = call[0].type, call.attributes["to"]
    require_supported(target)
    if _holds_every_value(source, target):
        return Tensor(call[0].values, target)

    def convert(z: Element) -> Element:
        if not isinstance(z, Poly):
            return _convert_constant(z, source, target)
        if source in SIGNIFICANT_BITS and target != TensorProto.BOOL:
            return z if target in SIGNIFICANT_BITS else call.gates.trunc(z)
        raise BadInput(
            f"a cast from {type_name(source)} to {type_name(target)} can change a computed value"
        )

    return Tensor(call.map(convert, call[0]).values, target)


def _holds_every_value(source: int, target: int) -> bool:
    if source in SIGNIFICANT_BITS:
        wider = target == TensorProto.FLOAT and source != TensorProto.DOUBLE
        return wider or target in (source, TensorProto.DOUBLE)
    low, high = INTEGER_RANGES[source]
    if target in SIGNIFICANT_BITS:
        return high.bit_length() <= SIGNIFICANT_BITS[target]
    return INTEGER_RANGES[target][0] <= low and high <= INTEGER_RANGES[target][1]


def _convert_constant(z: mpq, source: int, target: int) -> mpq:
    if target == TensorProto.BOOL:
        return mpq(int(bool(z)))
    if target in INTEGER_RANGES:
        return mpq(int(z))  # the caller refuses a result outside the type's range
    stored = np.array(int(z) if source in INTEGER_RANGES else float(z))
    with np.errstate(over="ignore"):  # an infinity is refused below
        rounded = stored.astype(helper.tensor_dtype_to_np_dtype(target))
    value: mpq = Tensor.from_array(rounded).elements[0]
    return value


OPERATORS = {
    # The last two attributes concern only 8-bit float types, which are refused.
    "Cast": Operator(_cast, ("to", "saturate", "round_mode")),
    "Constant": Operator(
        _constant, ("value", "value_float", "value_floats", "value_int", "value_ints")
    ),
}
