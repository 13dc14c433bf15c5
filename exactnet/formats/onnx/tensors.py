"""Tensors whose elements are exact: constants, or affine forms in the nodes made so far."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from ...errors import BadInput
from ...kernel.arithmetic.numbers import bit_size
from ...kernel.arithmetic.polynomial import Poly

ELEMENT_LIMIT = 2**22

Element = mpq | Poly  # a Poly here is never constant

SIGNIFICANT_BITS: dict[int, int] = {
    TensorProto.BFLOAT16: 8,
    TensorProto.FLOAT16: 11,
    TensorProto.FLOAT: 24,
    TensorProto.DOUBLE: 53,
}
INTEGER_RANGES: dict[int, tuple[int, int]] = {
    TensorProto.BOOL: (0, 1),
    TensorProto.INT8: (-(2**7), 2**7 - 1),
    TensorProto.INT16: (-(2**15), 2**15 - 1),
    TensorProto.INT32: (-(2**31), 2**31 - 1),
    TensorProto.INT64: (-(2**63), 2**63 - 1),
    TensorProto.UINT8: (0, 2**8 - 1),
    TensorProto.UINT16: (0, 2**16 - 1),
    TensorProto.UINT32: (0, 2**32 - 1),
    TensorProto.UINT64: (0, 2**64 - 1),
}


def type_name(element_type: int) -> str:
    known = element_type in TensorProto.DataType.values()
    return TensorProto.DataType.Name(element_type) if known else str(element_type)


def require_supported(element_type: int) -> None:
    if element_type not in SIGNIFICANT_BITS and element_type not in INTEGER_RANGES:
        raise BadInput(f"the element type {type_name(element_type)} is not supported")


def element_count(shape: Sequence[int]) -> int:
    """The size of a tensor that is about to be made, refused if it is too large."""
    if min(shape, default=0) < 0:
        raise BadInput(f"the shape {list(shape)} has a negative size")
    if math.prod(max(size, 1) for size in shape) > ELEMENT_LIMIT:
        raise BadInput(f"the shape {list(shape)} passes the limit of {ELEMENT_LIMIT} elements")
    return math.prod(shape)


@dataclass(frozen=True, eq=False)
class Tensor:
    values: NDArray[np.object_]
    type: int  # a TensorProto element type

    @staticmethod
    def of(elements: Iterable[Element], shape: Sequence[int], element_type: int) -> Tensor:
        count = element_count(shape)
        plain = (e.constant if isinstance(e, Poly) and e.is_constant else e for e in elements)
        return Tensor(np.fromiter(plain, object, count).reshape(shape), element_type)

    @staticmethod
    def from_array(array: NDArray[Any]) -> Tensor:
        element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        if element_type in SIGNIFICANT_BITS:
            if not np.isfinite(array).all():
                raise BadInput("it holds a NaN or an infinity")
            array = array.astype(np.float64)  # exact, from every supported float type
        return Tensor.of(map(mpq, array.ravel().tolist()), array.shape, element_type)

    @staticmethod
    def from_proto(proto: TensorProto) -> Tensor:
        require_supported(proto.data_type)
        element_count(proto.dims)
        return Tensor.from_array(numpy_helper.to_array(proto))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def is_integer(self) -> bool:
        return self.type in INTEGER_RANGES

    @property
    def elements(self) -> list[Any]:
        return list(self.values.flat)

    @cached_property
    def bits(self) -> int:
        """The length of the longest number in it."""
        lengths = (e.bits if isinstance(e, Poly) else bit_size(e) for e in self.elements)
        return max(lengths, default=0)

    @cached_property
    def terms(self) -> int:
        """The mean number of terms in an element, rounded up."""
        total = sum(len(e.coefficients) if isinstance(e, Poly) else 1 for e in self.elements)
        return -(-total // max(self.values.size, 1))

    def holding(self, values: Any) -> Tensor:
        """A tensor of the same type, from a rearrangement of the elements."""
        return Tensor(np.asarray(values, dtype=object), self.type)

    def integers(self, what: str) -> list[int]:
        if any(isinstance(e, Poly) for e in self.elements):
            raise BadInput(f"{what} must not depend on the inputs")
        if any(e.denominator != 1 for e in self.elements):
            raise BadInput(f"{what} must be a whole number")
        return [int(e) for e in self.elements]


def common_type(*tensors: Tensor) -> int:
    types = sorted({tensor.type for tensor in tensors})
    if len(types) > 1:
        raise BadInput(f"its inputs mix the types {' and '.join(map(type_name, types))}")
    return types[0]
