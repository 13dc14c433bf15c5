"""Operators that only move elements about."""

import math
from itertools import accumulate

import numpy as np

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ZERO
from ..call import Call, Operator, Value
from ..messages import TensorProto
from ..tensors import Tensor, common_type, element_count


def _identity(call: Call) -> Value:
    value = call.value(0)
    return call[0] if value is None else value


def _dropout(call: Call) -> Tensor:
    _ratio, training = call.optional(1), call.optional(2)
    if training is not None and any(training.integers("training_mode")):
        raise BadInput("training_mode is on; export the model for inference")
    return call[0]


def _reshape(call: Call) -> Tensor:
    x, shape = call[0], call[1].integers("the shape")
    if min(shape, default=0) < -1:
        raise BadInput(f"the shape {shape} has a size below -1")
    if not call.integer("allowzero", 0):  # a zero then copies the input's size
        shape = [size or x.shape[x.axis(axis)] for axis, size in enumerate(shape)]
    return x.reshaped(*shape)


def _flatten(call: Call) -> Tensor:
    x, axis = call[0], call.integer("axis", 1)
    if axis != x.rank:
        axis = x.axis(axis)
    return x.reshaped(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _squeeze(call: Call) -> Tensor:
    axes = call.integers("axes", 1)
    call.refuse_if(axes == [] and 1 in call[0].shape, "an empty list of axes")
    return call[0].holding(call[0].values.squeeze(None if axes is None else tuple(axes)))


def _unsqueeze(call: Call) -> Tensor:
    axes = call.integers("axes", 1)
    if axes is None:
        raise BadInput("its axes are missing")
    return call[0].holding(np.expand_dims(call[0].values, tuple(axes)))


def _transpose(call: Call) -> Tensor:
    return call[0].holding(call[0].values.transpose(call.integers("perm")))


def joined(tensors: list[Tensor], axis: int, *, new_axis: bool = False) -> Tensor:
    element_count([sum(tensor.size for tensor in tensors)])
    arrays = [tensor.values for tensor in tensors]
    values = np.stack(arrays, axis) if new_axis else np.concatenate(arrays, axis)
    return Tensor(values, common_type(*tensors))


def concat(call: Call) -> Tensor:
    return joined(call.every_input(), call.integer("axis"))


def _expand(call: Call) -> Tensor:
    shape = np.broadcast_shapes(call[0].shape, call[1].integers("the shape"))
    element_count(shape)
    return call[0].holding(np.broadcast_to(call[0].values, shape))


def _tile(call: Call) -> Tensor:
    x, repeats = call[0], call[1].integers("the repeats")
    element_count([size * count for size, count in zip(x.shape, repeats, strict=True)])
    return x.holding(np.tile(x.values, repeats))


def _shape(call: Call) -> Tensor:
    sizes = call[0].shape[call.integer("start", 0) : call.integer("end", call[0].rank)]
    return Tensor.from_numbers(sizes, TensorProto.INT64)


def _slice(call: Call) -> Tensor:
    x = call[0]
    starts, ends = call.integers("starts", 1) or [], call.integers("ends", 2) or []
    axes = list(map(x.axis, call.integers("axes", 3) or range(len(starts))))
    steps = call.integers("steps", 4) or [1] * len(starts)
    if not len(starts) == len(ends) == len(steps) == len(axes) == len(set(axes)):
        raise BadInput("it needs one start, end and step for each axis, and no axis twice")
    slices = [slice(None)] * x.rank
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        call.refuse_if(step < 0 and end in (2**31 - 1, 2**63 - 1), f"stepping back to {end}")
        # ONNX clamps a start to the first element even when stepping backwards; Python does not.
        slices[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x.holding(x.values[tuple(slices)])


def split(x: Tensor, axis: int, sizes: list[int]) -> list[Tensor]:
    if sum(sizes) != x.shape[axis] or min(sizes, default=0) < 0:
        raise BadInput(f"cannot split {x.shape[axis]} elements as {sizes}")
    return [x.holding(part) for part in np.split(x.values, list(accumulate(sizes)), axis)[:-1]]


def _split(call: Call) -> list[Tensor]:
    x, count = call[0], len(call.wanted)
    axis = x.axis(call.integer("axis", 0))
    length, sizes = x.shape[axis], call.integers("split", 1)
    if sizes is None and count:
        # Only num_outputs allows a shorter last part.
        part = -(-length // count)
        last = length - part * (count - 1) if "num_outputs" in call.attributes else part
        sizes = [part] * (count - 1) + [last]
    if sizes is None or not len(sizes) == count == call.integer("num_outputs", count):
        raise BadInput(f"cannot split {length} elements into {count} outputs as {sizes}")
    return split(x, axis, sizes)


def _pad(call: Call) -> Tensor:
    x, mode = call[0], call.choice("mode", "constant", "reflect", "edge", "wrap")
    pads, given = call.integers("pads", 1) or [], call.optional(2)
    filler = call.number("value", 0) if given is None else given.scalar("the value")
    listed = call.integers("axes", 3)
    axes = list(map(x.axis, range(x.rank) if listed is None else listed))
    if len(pads) != 2 * len(axes):
        raise BadInput(f"it needs {2 * len(axes)} pads, not {len(pads)}")
    widths, kept = [(0, 0)] * x.rank, [slice(None)] * x.rank
    for axis, before, after in zip(axes, pads, pads[len(axes) :], strict=False):
        widths[axis] = max(before, 0), max(after, 0)
        kept[axis] = slice(max(-before, 0), after if after < 0 else None)  # a negative pad crops
    # Cropping comes first, so that it decides what is mirrored. A constant can itself be cropped.
    first, last = ((), tuple(kept)) if mode == "constant" else (tuple(kept), ())
    places = np.arange(1, x.size + 1).reshape(x.shape)[first]
    element_count([size + sum(width) for size, width in zip(places.shape, widths, strict=True)])
    places = np.pad(places, widths, mode)[last]  # type: ignore[call-overload]
    return Tensor(Tensor.of([filler, *x.elements], [x.size + 1], x.type).values[places], x.type)


def _trilu(call: Call) -> Tensor:
    x, given = call[0], call.optional(1)
    shift = 0 if given is None else given.integer("k")
    rows, columns = np.indices(x.shape[-2:])
    kept = columns - rows >= shift if call.integer("upper", 1) else columns - rows <= shift
    return Tensor(np.where(kept, x.values, Tensor(ZERO, x.type).values), x.type)


def _block_size(call: Call) -> tuple[int, bool]:
    size = call.integer("blocksize")
    if size < 1:
        raise BadInput("blocksize must be positive")
    return size, call.choice("mode", "DCR", "CRD") == "DCR"


def _depth_to_space(call: Call) -> Tensor:
    (n, channels, height, width), (b, depth_last) = call[0].shape, _block_size(call)
    depth = channels // b**2
    if depth_last:
        values = call[0].values.reshape(n, b, b, depth, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        values = call[0].values.reshape(n, depth, b, b, height, width).transpose(0, 1, 4, 2, 5, 3)
    return call[0].holding(values.reshape(n, depth, height * b, width * b))


def _space_to_depth(call: Call) -> Tensor:
    (n, channels, height, width), (b, depth_last) = call[0].shape, _block_size(call)
    values = call[0].values.reshape(n, channels, height // b, b, width // b, b)
    values = values.transpose((0, 3, 5, 1, 2, 4) if depth_last else (0, 1, 3, 5, 2, 4))
    return call[0].holding(values.reshape(n, channels * b**2, height // b, width // b))


OPERATORS = {
    "Concat": Operator(concat, "anything"),
    "DepthToSpace": Operator(_depth_to_space, "anything"),
    "Dropout": Operator(_dropout, "anything", ignores=("ratio", "seed")),
    "Expand": Operator(_expand, "anything"),
    "Flatten": Operator(_flatten, "anything"),
    "Identity": Operator(_identity, "anything"),
    "Pad": Operator(_pad, "infinities"),
    "Reshape": Operator(_reshape, "anything"),
    "Shape": Operator(_shape, "anything"),
    "Size": Operator(lambda call: Tensor.from_numbers(call[0].size, TensorProto.INT64), "anything"),
    "Slice": Operator(_slice, "anything"),
    "SpaceToDepth": Operator(_space_to_depth, "anything"),
    "Split": Operator(_split, "anything"),
    "Squeeze": Operator(_squeeze, "anything"),
    "Tile": Operator(_tile, "anything"),
    "Transpose": Operator(_transpose, "anything"),
    "Trilu": Operator(_trilu, "infinities"),
    "Unsqueeze": Operator(_unsqueeze, "anything"),
}
