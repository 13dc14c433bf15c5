"""Conv and MaxPool, which slide a window over any number of spatial axes."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ...errors import BadInput
from .call import Call, Operator
from .tensors import Element, Tensor, common_type, element_count

Index = tuple[int, ...]
_GEOMETRY = ("auto_pad", "dilations", "kernel_shape", "pads", "strides")


class _Windows:
    """Where the kernel lands on the input, for each position of the output."""

    def __init__(self, call: Call, kernel: Sequence[int]) -> None:
        self.sizes, self.kernel = call[0].shape[2:], kernel
        rank = len(self.sizes)
        if not rank or len(kernel) != rank or min(kernel) < 1:
            raise BadInput(f"the kernel {list(kernel)} does not suit {list(call[0].shape)}")
        self.strides = _sizes(call, "strides", rank, 1)
        self.dilations = _sizes(call, "dilations", rank, 1)
        pads = _sizes(call, "pads", 2 * rank, 0)
        mode = call.attributes.get("auto_pad", b"NOTSET").decode()
        if mode not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
            raise BadInput(f"auto_pad={mode!r} is not supported")
        if mode != "NOTSET" and any(pads):
            raise BadInput("pads and auto_pad cannot both be given")
        self.shape: list[int] = []
        self.pads: list[int] = []  # before each axis
        for axis, (size, stride) in enumerate(zip(self.sizes, self.strides, strict=True)):
            reach = (kernel[axis] - 1) * self.dilations[axis] + 1
            before = pads[axis]
            slack = before + size + pads[rank + axis] - reach
            count = slack // stride + 1
            if mode.startswith("SAME"):
                count = -(-size // stride)
                total = max(0, (count - 1) * stride + reach - size)
                before = (total + (mode == "SAME_LOWER")) // 2
            elif mode == "NOTSET" and call.attributes.get("ceil_mode"):
                count = -(-slack // stride) + 1
                if (count - 1) * stride >= before + size:  # it would start in the padding
                    count -= 1
            if count < 1:
                raise BadInput(f"the kernel {list(kernel)} is larger than its padded input")
            self.shape.append(count)
            self.pads.append(before)

    def __iter__(self) -> Iterator[list[tuple[Index, Index]]]:
        """For each window, its (kernel index, input index) pairs outside the padding."""
        for position in np.ndindex(*self.shape):
            axes = [self._taps(axis, step) for axis, step in enumerate(position)]
            offsets = product(*([offset for offset, _ in taps] for taps in axes))
            places = product(*([place for _, place in taps] for taps in axes))
            yield list(zip(offsets, places, strict=True))

    def _taps(self, axis: int, step: int) -> list[tuple[int, int]]:
        start = step * self.strides[axis] - self.pads[axis]
        taps = [(k, start + k * self.dilations[axis]) for k in range(self.kernel[axis])]
        return [(k, place) for k, place in taps if 0 <= place < self.sizes[axis]]


def _sizes(call: Call, name: str, count: int, least: int) -> list[int]:
    values: list[int] = call.attributes.get(name, [least] * count)
    if len(values) != count or min(values) < least:
        raise BadInput(f"{name} must be {count} integers, each at least {least}")
    return values


def _conv(call: Call) -> Tensor:
    x, w, bias = call[0], call[1], call.optional(2)
    kernel = list(w.shape[2:])
    if call.attributes.get("kernel_shape", kernel) != kernel:
        raise BadInput(f"kernel_shape disagrees with the weights' shape {list(w.shape)}")
    windows = _Windows(call, kernel)
    groups, (filters, depth) = call.attributes.get("group", 1), w.shape[:2]
    if groups < 1 or filters % groups or x.shape[1] != groups * depth:
        raise BadInput(f"weights {list(w.shape)} in {groups} group(s) do not suit {list(x.shape)}")
    shape = (x.shape[0], filters, *windows.shape)
    products = element_count(shape) * math.prod(w.shape[1:])
    call.gates.charge(products * (x.terms + w.terms - 1), x.bits + w.bits)

    def elements() -> Iterator[Element]:
        taps = list(windows)
        for image, number in product(x.values, range(filters)):
            first = number // (filters // groups) * depth
            planes = list(zip(w.values[number], image[first : first + depth], strict=True))
            for window in taps:
                yield call.gates.dot(
                    (weights[k], plane[place]) for weights, plane in planes for k, place in window
                )

    result = Tensor.of(elements(), shape, common_type(x, w))
    if bias is None:
        return result
    common_type(x, bias)
    if bias.shape != (filters,):
        raise BadInput(f"the bias has shape {list(bias.shape)}, not [{filters}]")
    per_filter = bias.holding(bias.values.reshape(filters, *[1] * len(kernel)))
    return call.map(lambda z, offset: z + offset, result, per_filter)


def _max_pool(call: Call) -> Tensor:
    x, kernel = call[0], call.attributes["kernel_shape"]
    windows = _Windows(call, kernel)
    shape = (*x.shape[:2], *windows.shape)
    call.gates.charge(element_count(shape) * math.prod(kernel) * x.terms, x.bits)

    def elements() -> Iterator[Element]:
        taps = list(windows)
        if not all(taps):
            raise BadInput("a window lies wholly in the padding")
        for image in x.values:
            for plane, window in product(image, taps):
                yield call.gates.maximum([plane[place] for _, place in window])

    return Tensor.of(elements(), shape, x.type)


OPERATORS = {
    "Conv": Operator(_conv, (*_GEOMETRY, "group")),
    # storage_order concerns only the Indices output, which is refused where it is read.
    "MaxPool": Operator(_max_pool, (*_GEOMETRY, "ceil_mode", "storage_order")),
}
