"""Convolutions and pooling, which slide a window over any number of spatial axes."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ....errors import BadInput
from ..affine import Element, as_array, combinations, total
from ..call import Call, Operator
from ..gates import Gates
from ..tensors import Tensor, common_type, element_count
from .arithmetic import real_power
from .matrices import charge_products, dot
from .reductions import REDUCERS, Reducer, reduced


class _Window(NamedTuple):
    """Where the kernel lands for one position of the output, on one axis or, flattened, on all."""

    offsets: list[int]  # in the kernel, leaving out those that land in the padding
    places: list[int]  # in the input, one for each offset
    area: int  # counting the declared padding too


class _Windows:
    def __init__(self, call: Call, kernel: Sequence[int], *, transposed: bool = False) -> None:
        self._sizes, self._kernel = call[0].shape[2:], kernel
        rank = len(self._sizes)
        if not rank or len(kernel) != rank or min(kernel) < 1:
            raise BadInput(f"the kernel {list(kernel)} does not suit {list(call[0].shape)}")
        self._strides = _sizes(call, "strides", rank, 1)
        self._dilations = _sizes(call, "dilations", rank, 1)
        self._pads = _sizes(call, "pads", 2 * rank, 0)
        self._mode = call.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
        if self._mode != "NOTSET" and any(self._pads):
            raise BadInput("pads and auto_pad cannot both be given")
        along = self._spread if transposed else self._slide
        self._axes = [along(call, axis) for axis in range(rank)]
        self.shape = list(map(len, self._axes))

    def __iter__(self) -> Iterator[_Window]:
        for sides in product(*self._axes):
            offsets, places = [0], [0]
            for side, length, size in zip(sides, self._kernel, self._sizes, strict=True):
                offsets = [k * length + offset for k in offsets for offset in side.offsets]
                places = [k * size + place for k in places for place in side.places]
            yield _Window(offsets, places, math.prod([side.area for side in sides]))

    def _geometry(self, axis: int) -> tuple[int, int, int, int, int]:
        """The input's size, the stride, the kernel's reach, and the padding on each side."""
        reach = (self._kernel[axis] - 1) * self._dilations[axis] + 1
        before, after = self._pads[axis :: len(self._sizes)]
        return self._sizes[axis], self._strides[axis], reach, before, after

    def _halves(self, padding: int) -> tuple[int, int]:
        before = padding // 2 if self._mode == "SAME_UPPER" else padding - padding // 2
        return before, padding - before

    def _slide(self, call: Call, axis: int) -> list[_Window]:
        size, stride, reach, before, after = self._geometry(axis)
        slack, ceil_mode = before + size + after - reach, call.integer("ceil_mode", 0)
        count = slack // stride + 1
        if self._mode.startswith("SAME"):
            count = -(-size // stride)
            padding = (count - 1) * stride + reach - size
            # onnxruntime then starts further in, and in a pool it also leaves out the dilation.
            is_shifted = padding < (-1 if self._mode == "SAME_UPPER" else -2)
            call.refuse_if(is_shifted, f"{self._mode} with a stride so far past the kernel")
            call.refuse_if(reach > self._kernel[axis], f"{self._mode} with dilations")
            before, after = self._halves(max(0, padding))
        elif ceil_mode and slack % stride and count * stride < before + size:
            call.refuse_if(self._mode == "VALID", "VALID with ceil_mode")
            count += 1  # a last window that overhangs, but does not start in the padding
        elif ceil_mode and (count - 1) * stride >= before + size:
            count -= 1
        if count < 1:
            raise BadInput(f"the kernel {list(self._kernel)} is larger than its padded input")
        element_count((count, self._kernel[axis]))
        windows = []
        for start in range(-before, count * stride - before, stride):
            taps = range(start, start + reach, self._dilations[axis])
            inside = [k for k, place in enumerate(taps) if 0 <= place < size]
            area = sum(place < size + after for place in taps)
            windows.append(_Window(inside, [taps[k] for k in inside], area))
        return windows

    def _spread(self, call: Call, axis: int) -> list[_Window]:
        """For a transposed convolution, in which each input adds a copy of the kernel."""
        size, stride, reach, before, after = self._geometry(axis)
        extra = _sizes(call, "output_padding", len(self._sizes), 0)[axis]
        full, asked = stride * (size - 1) + extra + reach, call.integers("output_shape")
        count = full - before - after
        if asked or self._mode.startswith("SAME"):
            count = asked[axis - len(self._sizes)] if asked else size * stride
            call.refuse_if(
                count > full and not asked, f"{self._mode} with a stride past the kernel"
            )
            before, _ = self._halves(max(full - count, 0))
        element_count((count, self._kernel[axis]))
        windows = []
        for position in range(before, before + count):
            taps = [divmod(position - k, stride) for k in range(0, reach, self._dilations[axis])]
            inside = [k for k, (place, rest) in enumerate(taps) if not rest and 0 <= place < size]
            windows.append(_Window(inside, [taps[k][0] for k in inside], len(inside)))
        return windows


def _sizes(call: Call, name: str, count: int, least: int) -> list[int]:
    values = call.integers(name) or [least] * count
    if len(values) != count or min(values) < least:
        raise BadInput(f"{name} must be {count} integers, each at least {least}")
    return values


def conv(call: Call, *, transposed: bool = False) -> Tensor:
    x, w, bias, groups = call[0], call[1], call.optional(2), call.integer("group", 1)
    kernel, kind = list(w.shape[2:]), common_type(x, w, bias or x)
    if (call.integers("kernel_shape") or kernel) != kernel:
        raise BadInput(f"kernel_shape disagrees with the weights' shape {list(w.shape)}")
    windows = _Windows(call, kernel, transposed=transposed)
    channels = w.shape[0] if transposed else groups * w.shape[1]
    if groups < 1 or w.shape[0] % groups or x.shape[1] != channels:
        raise BadInput(f"weights {list(w.shape)} in {groups} group(s) do not suit {list(x.shape)}")
    # By group, filter, channel and offset.
    weights = w.values.reshape(groups, w.shape[0] // groups, w.shape[1], math.prod(kernel))
    weights = weights.swapaxes(1, 2) if transposed else weights
    filters, depth = groups * weights.shape[1], weights.shape[2]
    shape = (x.shape[0], filters, *windows.shape)
    products = element_count(shape) * depth * math.prod(kernel)
    x = call.lean(x, products, folded_terms=0)  # so that every window shares the weights
    charge_products(call, x, w, products)

    images = x.values.reshape(x.shape[0], groups, depth, math.prod(x.shape[2:]))
    values = np.empty((x.shape[0], *weights.shape[:2], math.prod(windows.shape)), object)
    for position, window in enumerate(windows):
        for image, group in np.ndindex(images.shape[:2]):
            patch = images[image, group].take(window.places, axis=1).ravel().tolist()
            rows = weights[group].take(window.offsets, axis=2).reshape(weights.shape[1], len(patch))
            values[image, group, :, position] = as_array(
                combinations(rows, patch)
                if w.profile.is_constant
                else [dot(call.gates, row, patch) for row in rows]
            )
    result = Tensor(values.reshape(shape), kind)
    if bias is None:
        return result
    if bias.shape != (filters,):
        raise BadInput(f"the bias has shape {list(bias.shape)}, not [{filters}]")
    return call.map(lambda z, offset: z + offset, result, bias.reshaped(-1, *[1] * len(kernel)))


def _pool(call: Call, function: Callable[[list[Element], _Window], Element]) -> Tensor:
    kernel = call.integers("kernel_shape") or []
    windows = _Windows(call, kernel)
    shape = (*call[0].shape[:2], *windows.shape)
    reads = element_count(shape) * math.prod(kernel)
    x = call.lean(call[0], reads)
    call.gates.charge(reads * x.profile.terms, x.profile.bits)
    listed = list(windows)
    if not all(window.places for window in listed):
        raise BadInput("a window lies wholly in the padding")
    pairs = product(call.rows(x, range(2, x.rank)), listed)
    elements = (function([plane[k] for k in window.places], window) for plane, window in pairs)
    return Tensor.of(elements, shape, x.type)


def _max_pool(call: Call) -> Tensor:
    def greatest(values: list[Element], _: _Window) -> Element:
        finite = [z for z in values if not isinstance(z, float)]
        if not finite or math.inf in [z for z in values if isinstance(z, float)]:
            raise BadInput("a window's greatest value is infinite")
        return call.gates.maximum(finite)

    return _pool(call, greatest)


def average_pool(call: Call) -> Tensor:
    padded = call.integer("count_include_pad", 0)
    return _pool(call, lambda values, w: total(values) / (w.area if padded else len(values)))


def _norm(call: Call) -> Reducer:
    order = call.integer("p", 2)
    if order < 1:
        raise BadInput("p must be positive")

    def norm(gates: Gates, values: list[Element]) -> Element:
        sizes = map(gates.absolute, values) if order % 2 else values
        return real_power(gates, total([gates.power(z, order) for z in sizes]), mpq(1, order))

    return norm


def _lp_pool(call: Call) -> Tensor:
    norm = _norm(call)
    return _pool(call, lambda values, _: norm(call.gates, values))


def global_pool(call: Call, reducer: Reducer) -> Tensor:
    return reduced(call, reducer, call.lean(call[0], call[0].size), range(2, call[0].rank))


OPERATORS = {
    "AveragePool": Operator(average_pool),
    "Conv": Operator(conv),
    "ConvTranspose": Operator(lambda call: conv(call, transposed=True)),
    "GlobalAveragePool": Operator(lambda call: global_pool(call, REDUCERS["Mean"])),
    "GlobalLpPool": Operator(lambda call: global_pool(call, _norm(call))),
    "GlobalMaxPool": Operator(lambda call: global_pool(call, REDUCERS["Max"])),
    "LpPool": Operator(_lp_pool),
    # storage_order concerns only the Indices output, which is refused where it is read.
    "MaxPool": Operator(_max_pool, "infinities", ignores=("storage_order",)),
}
