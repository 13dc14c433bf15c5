"""Tensors whose elements are exact: constants, or affine forms in the nodes made so far.

Two kinds of constant are not rationals, and only some operators take them. An infinity is a
Python float. A string, such as a class label, stands as its position in its tensor.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from ...errors import BadInput
from ...kernel.arithmetic.numbers import longest, two_to
from ...network.activations import STEPS
from ...network.coerce import exact_numbers
from .affine import Affine, Array, as_array
from .messages import TensorProto as T
from .messages import stored_numbers, type_name

ELEMENT_LIMIT = 2**22

# The significant bits, and the exponent of the first power of two that is too large.
FLOATS: dict[int, tuple[int, int]] = {
    T.BFLOAT16: (8, 128),
    T.FLOAT16: (11, 16),
    T.FLOAT: (24, 128),
    T.DOUBLE: (53, 1024),
}
INTEGER_RANGES: dict[int, tuple[int, int]] = {
    T.BOOL: (0, 1),
    **{getattr(T, f"INT{n}"): (-(2 ** (n - 1)), 2 ** (n - 1) - 1) for n in (4, 8, 16, 32, 64)},
    **{getattr(T, f"UINT{n}"): (0, 2**n - 1) for n in (4, 8, 16, 32, 64)},
}


def element_count(shape: Sequence[int]) -> int:
    """The size of a tensor that is about to be made, refused if it is too large."""
    if min(shape, default=0) < 0:
        raise BadInput(f"the shape {list(shape)} has a negative size")
    if math.prod(max(size, 1) for size in shape) > ELEMENT_LIMIT:
        raise BadInput(f"the shape {list(shape)} passes the limit of {ELEMENT_LIMIT} elements")
    return math.prod(shape)


def nearest_float(value: mpq, element_type: int) -> mpq:
    """The nearest number of a float type. A tie goes to the even one."""
    digits, overflow = FLOATS[element_type]
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    if abs(value) < two_to(exponent):
        exponent -= 1
    unit = two_to(max(exponent, 2 - overflow) + 1 - digits)
    rounded = STEPS["round"](value / unit) * unit
    if abs(rounded) >= two_to(overflow):
        raise BadInput(f"a constant overflows {type_name(element_type)}")
    return rounded


class Profile(NamedTuple):
    terms: int  # the mean number in an element, rounded up
    bits: int  # of the longest number, judging each affine form by its bias and first weight
    is_constant: bool
    is_finite: bool


_STORED = Profile(1, 64, is_constant=True, is_finite=True)


class Tensor:
    __slots__ = ("_profile", "type", "values")

    def __init__(self, values: Any, element_type: int, profile: Profile | None = None) -> None:
        self.values: Array = np.asarray(values, dtype=object)
        self.type, self._profile = element_type, profile

    @staticmethod
    def of(elements: Iterable[Any], shape: Sequence[int], element_type: int) -> Tensor:
        values = np.fromiter(elements, object, element_count(shape))
        return Tensor(values.reshape(shape), element_type)

    @staticmethod
    def from_numbers(numbers: Any, element_type: int) -> Tensor:
        """From machine numbers: one, or a list or array of them."""
        array = np.asarray(numbers)
        if (exact := exact_numbers(array)) is not None:
            return Tensor(as_array(exact).reshape(array.shape), element_type, _STORED)
        listed = array.ravel().tolist()
        if np.isnan(array).any():
            raise BadInput("it holds a NaN")
        return Tensor.of(
            (x if math.isinf(x) else mpq(x) for x in listed), array.shape, element_type
        )

    @staticmethod
    def from_proto(proto: T, folder: Path) -> Tensor:
        shape, count = tuple(proto.dims), element_count(proto.dims)
        if proto.data_type == T.STRING:
            return Tensor.from_numbers(np.arange(count).reshape(shape), T.STRING)
        numbers = stored_numbers(proto, count, folder)
        return Tensor.from_numbers(numbers.reshape(shape), proto.data_type)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def rank(self) -> int:
        return self.values.ndim

    @property
    def size(self) -> int:
        return self.values.size

    @property
    def is_integer(self) -> bool:
        return self.type in INTEGER_RANGES

    @property
    def elements(self) -> list[Any]:
        elements: list[Any] = self.values.ravel().tolist()
        return elements

    @property
    def profile(self) -> Profile:
        if self._profile is None:
            elements = self.elements
            forms = [e for e in elements if type(e) is Affine]
            numbers = [e for e in elements if type(e) is mpq]
            terms = sum([len(form.edges) - 1 for form in forms]) + len(elements)
            is_finite = len(forms) + len(numbers) == len(elements)
            numbers += [n for form in forms for n in (form.bias, form.edges[0][1])]
            bits = longest(numbers)
            self._profile = Profile(-(-terms // max(self.size, 1)), bits, not forms, is_finite)
        return self._profile

    def holding(self, values: Any) -> Tensor:
        """A tensor of the same type, from a rearrangement of the elements."""
        return Tensor(values, self.type, _STORED if self._profile is _STORED else None)

    def reshaped(self, *shape: int) -> Tensor:
        return self.holding(self.values.reshape(shape))

    def typed(self, element_type: int) -> Tensor:
        return Tensor(self.values, element_type, self._profile)

    def axis(self, axis: int, extra: int = 0) -> int:
        """An axis counted from the front, in this tensor or in one with `extra` more axes."""
        rank = self.rank + extra
        if not -rank <= axis < rank:
            raise BadInput(f"axis {axis} is out of range for rank {rank}")
        return axis % rank

    def constants(self, what: str) -> list[mpq]:
        if not self.profile.is_constant:
            raise BadInput(f"{what} must not depend on the inputs")
        if not self.profile.is_finite:
            raise BadInput(f"{what} must be finite")
        return self.elements

    def integers(self, what: str) -> list[int]:
        if any(e.denominator != 1 for e in self.constants(what)):
            raise BadInput(f"{what} must be a whole number")
        return [int(e) for e in self.elements]

    def scalar(self, what: str) -> Any:
        if self.size != 1:
            raise BadInput(f"{what} must be a single number")
        return self.elements[0]

    def integer(self, what: str) -> int:
        self.scalar(what)
        return self.integers(what)[0]


def common_type(*tensors: Tensor) -> int:
    types = sorted({tensor.type for tensor in tensors})
    if len(types) > 1:
        raise BadInput(f"its inputs mix the types {' and '.join(map(type_name, types))}")
    return types[0]
