"""The operators that make constants, and those that decide what kind of number one is."""

from typing import Any

import numpy as np
from gmpy2 import mpq

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ceiling
from ..affine import Affine
from ..call import Call, Operator
from ..messages import TensorProto as T
from ..messages import require_supported, type_name
from ..tensors import FLOATS, INTEGER_RANGES, Tensor, common_type, element_count, nearest_float


def _constant(call: Call) -> Tensor:
    if len(call.attributes) != 1:
        raise BadInput("it needs exactly one value")
    for kind, element_type in ((float, T.FLOAT), (int, T.INT64)):
        name = f"value_{kind.__name__}"
        if name in call.attributes:
            return Tensor.from_numbers(call.attribute(name, kind), element_type)
        if f"{name}s" in call.attributes:
            return Tensor.from_numbers(call.listed(f"{name}s", kind), element_type)
    if "value" not in call.attributes:
        raise BadInput(f"unsupported attribute {next(iter(call.attributes))!r}")
    return call.tensor("value")


def _constant_of_shape(call: Call) -> Tensor:
    shape = call[0].integers("the shape")
    value = call.tensor("value") if call.attributes else Tensor.from_numbers(0, T.FLOAT)
    return Tensor.of([value.scalar("the value")] * element_count(shape), shape, value.type)


def _range(call: Call) -> Tensor:
    kind = common_type(call[0], call[1], call[2])
    (start,), (limit,), (delta,) = (call[k].constants("a range") for k in range(3))
    if not delta:
        raise BadInput("its step is zero")
    span = limit - start
    if kind in FLOATS:  # the length is a shape, so it rounds as at run time
        steps = nearest_float(nearest_float(span, kind) / delta, kind)
    else:
        steps = span / delta
    count = element_count([max(int(ceiling(steps)), 0)])
    return Tensor.of((start + k * delta for k in range(count)), [count], kind)


def _eye_like(call: Call) -> Tensor:
    (rows, columns), kind = call[0].shape, call.integer("dtype", call[0].type)
    require_supported(kind)
    return Tensor.from_numbers(np.eye(rows, columns, call.integer("k", 0), dtype=int), kind)


def _cast(call: Call, target: int) -> Tensor:
    """A constant is converted as a runtime converts it. A computed float stays a real number."""
    gates, source = call.gates, call[0].type
    if source != target:
        require_supported(source)
        require_supported(target)
    if source == target or _holds_every_value(source, target):
        return call[0].typed(target)

    def convert(z: Any) -> Any:
        if target in FLOATS:
            return nearest_float(z, target) if isinstance(z, mpq) else z
        if isinstance(z, float):
            raise BadInput(f"an infinity overflows {type_name(target)}")
        if target == T.BOOL:
            return 1 - gates.is_zero(z)
        low, high = INTEGER_RANGES[target]
        if source in INTEGER_RANGES:
            return gates.wrapped(z, low, high)
        if target in (T.INT4, T.UINT4):
            raise BadInput(f"a cast from a float to {type_name(target)} is not supported")
        whole = gates.apply("trunc", z)
        if not isinstance(whole, Affine) and not low <= whole <= high:
            raise BadInput(f"a constant overflows {type_name(target)}")
        return whole

    return call.map(convert, call[0]).typed(target)


def _holds_every_value(source: int, target: int) -> bool:
    if source in FLOATS:
        return target == T.DOUBLE or (target == T.FLOAT and source != T.DOUBLE)
    low, high = INTEGER_RANGES[source]
    if target in FLOATS:
        return high.bit_length() <= FLOATS[target][0]
    return INTEGER_RANGES[target][0] <= low and high <= INTEGER_RANGES[target][1]


_FLOAT8 = ("saturate", "round_mode")  # these concern only 8-bit floats, which are refused
OPERATORS = {
    "Cast": Operator(lambda call: _cast(call, call.integer("to")), "anything", ignores=_FLOAT8),
    "CastLike": Operator(lambda call: _cast(call, call[1].type), "anything", ignores=_FLOAT8),
    "Constant": Operator(_constant),
    "ConstantOfShape": Operator(_constant_of_shape),
    "EyeLike": Operator(_eye_like),
    "Range": Operator(_range, ignores=("stash_type",)),
}
