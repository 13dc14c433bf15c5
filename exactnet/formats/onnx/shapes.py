"""Operators that only move elements about."""

import math
from itertools import accumulate

import numpy as np

from ...errors import BadInput
from .call import Call, Operator
from .tensors import Tensor, common_type, element_count


def _axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise BadInput(f"axis {axis} is out of range for rank {rank}")
    return axis % rank


def _reshape(call: Call) -> Tensor:
    x, shape = call[0], call[1].integers("the shape")
    if min(shape, default=0) < -1:
        raise BadInput(f"the shape {shape} has a size below -1")
    if not call.attributes.get("allowzero"):  # a zero then copies the input's size
        shape = [size or x.shape[_axis(axis, len(x.shape))] for axis, size in enumerate(shape)]
    return x.holding(x.values.reshape(shape))


def _flatten(call: Call) -> Tensor:
    x, axis = call[0], call.attributes.get("axis", 1)
    if axis != len(x.shape):
        axis = _axis(axis, len(x.shape))
    return x.holding(x.values.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))


def _squeeze(call: Call) -> Tensor:
    axes = call.integers("axes", 1)
    return call[0].holding(call[0].values.squeeze(tuple(axes) if axes else None))


def _unsqueeze(call: Call) -> Tensor:
    return call[0].holding(np.expand_dims(call[0].values, tuple(call.integers("axes", 1) or ())))


def _transpose(call: Call) -> Tensor:
    return call[0].holding(call[0].values.transpose(call.attributes.get("perm")))


def _concat(call: Call) -> Tensor:
    tensors = call.every_input()
    element_count([sum(tensor.values.size for tensor in tensors)])
    values = np.concatenate([tensor.values for tensor in tensors], call.attributes["axis"])
    return Tensor(values, common_type(*tensors))


def _expand(call: Call) -> Tensor:
    shape = np.broadcast_shapes(call[0].shape, call[1].integers("the shape"))
    element_count(shape)
    return call[0].holding(np.broadcast_to(call[0].values, shape))


def _shape(call: Call) -> Tensor:
    sizes = call[0].shape[call.attributes.get("start") : call.attributes.get("end")]
    return Tensor.from_array(np.array(sizes, np.int64))


def _gather(call: Call) -> Tensor:
    x, indices = call[0], call[1]
    axis = _axis(call.attributes.get("axis", 0), len(x.shape))
    element_count((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))
    positions = np.array(indices.integers("an index"), np.int64).reshape(indices.shape)
    return x.holding(x.values.take(positions, axis))


def _slice(call: Call) -> Tensor:
    x = call[0]
    starts, ends = call.integers("starts", 1) or [], call.integers("ends", 2) or []
    axes = [_axis(axis, len(x.shape)) for axis in call.integers("axes", 3) or range(len(starts))]
    steps = call.integers("steps", 4) or [1] * len(starts)
    if not len(starts) == len(ends) == len(steps) == len(axes) == len(set(axes)):
        raise BadInput("it needs one start, end and step for each axis, and no axis twice")
    slices = [slice(None)] * len(x.shape)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        # ONNX clamps a start to the first element even when stepping backwards; Python does not.
        slices[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x.holding(x.values[tuple(slices)])


def _split(call: Call) -> list[Tensor]:
    x, count = call[0], call.output_count
    axis = _axis(call.attributes.get("axis", 0), len(x.shape))
    length, sizes = x.shape[axis], call.integers("split", 1)
    if sizes is None:
        # Only num_outputs allows a shorter last part.
        part = -(-length // count)
        last = length - part * (count - 1) if "num_outputs" in call.attributes else part
        sizes = [part] * (count - 1) + [last]
    wanted = call.attributes.get("num_outputs", count)
    if not len(sizes) == count == wanted or sum(sizes) != length or min(sizes) < 0:
        raise BadInput(f"cannot split {length} elements into {count} outputs as {sizes}")
    return [x.holding(part) for part in np.split(x.values, list(accumulate(sizes[:-1])), axis)]


OPERATORS = {
    "Concat": Operator(_concat, ("axis",)),
    "Expand": Operator(_expand),
    "Flatten": Operator(_flatten, ("axis",)),
    "Gather": Operator(_gather, ("axis",)),
    "Reshape": Operator(_reshape, ("allowzero",)),
    "Shape": Operator(_shape, ("start", "end")),
    "Slice": Operator(_slice, ("starts", "ends", "axes")),
    "Split": Operator(_split, ("axis", "split", "num_outputs")),
    "Squeeze": Operator(_squeeze, ("axes",)),
    "Transpose": Operator(_transpose, ("perm",)),
    "Unsqueeze": Operator(_unsqueeze, ("axes",)),
}
