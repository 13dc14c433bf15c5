"""Branches and loops whose course is fixed, and the sequences of tensors that they use."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ....errors import BadInput
from ..call import Call, Operator, Value
from ..messages import GraphProto
from ..messages import TensorProto as T
from ..tensors import Tensor
from .shapes import joined, split


def _if(call: Call) -> list[Value]:
    branches = [call.attribute(name, GraphProto) for name in ("else_branch", "then_branch")]
    return call.run_graph(branches[bool(call[0].integer("the condition"))], [])


def _tensor(value: Value) -> Tensor:
    if isinstance(value, tuple):
        raise BadInput("its body gives a sequence, where a tensor is needed")
    return value


def _carried(call: Call, values: Sequence[Value | None]) -> list[Value]:
    """The state of a loop, in few terms, or else it would grow with every turn."""
    if None in values:
        raise BadInput("an input is missing")
    shared = call.gates.shared
    return [
        call.map(shared, v) if isinstance(v, Tensor) and not v.profile.is_constant else v
        for v in values
        if v is not None
    ]


def _stacked(turns: list[list[Value]], axes: Sequence[int] = ()) -> list[Value]:
    if not turns:
        return []
    columns = list(zip(*turns, strict=True))
    pairs = zip(columns, axes or [0] * len(columns), strict=True)
    return [joined(list(map(_tensor, column)), axis, new_axis=True) for column, axis in pairs]


def _loop(call: Call) -> list[Value]:
    body, limit, condition = call.attribute("body", GraphProto), call.optional(0), call.optional(1)
    state = _carried(call, [call.value(k) for k in range(2, len(call.inputs))])
    most, turns = None if limit is None else limit.integer("the trip count"), []
    going = condition or Tensor.from_numbers(1, T.BOOL)
    for turn in count() if most is None else range(most):
        if not going.integer("the condition"):
            call.refuse_if(condition is None, "a body that stops a loop with no condition input")
            break
        call.gates.charge(2**10)
        first, *rest = call.run_graph(body, [Tensor.from_numbers(turn, T.INT64), going, *state])
        going, state = _tensor(first), _carried(call, rest[: len(state)])
        turns.append(rest[len(state) :])
    return [*state, *_stacked(turns)]


def _scan(call: Call) -> list[Value]:
    if call.opset < 9:
        raise BadInput("it is read from opset 9 on")
    body, scanned, inputs = (
        call.attribute("body", GraphProto),
        call.integer("num_scan_inputs"),
        call.every_input(),
    )
    state, turns = _carried(call, inputs[:-scanned]), []
    axes = call.integers("scan_input_axes") or [0] * scanned
    backwards = call.integers("scan_input_directions") or [0] * scanned
    if any(call.integers("scan_output_directions") or []):
        raise BadInput("scan_output_directions is not supported")
    slices = [
        list(map(x.holding, np.moveaxis(x.values, axis, 0)[:: -1 if back else 1]))
        for x, axis, back in zip(inputs[-scanned:], axes, backwards, strict=True)
    ]
    for current in zip(*slices, strict=True):
        results = call.run_graph(body, [*state, *current])
        state = _carried(call, results[: len(state)])
        turns.append(results[len(state) :])
    return [*state, *_stacked(turns, call.integers("scan_output_axes") or [])]


def _sequence(call: Call) -> tuple[Tensor, ...]:
    value = call.value(0)
    if not isinstance(value, tuple):
        raise BadInput("input 1 must be a sequence")
    return value


def _sequence_insert(call: Call) -> Value:
    items, given = _sequence(call), call.optional(2)
    position = len(items) if given is None else given.integer("the position")
    if not -len(items) <= position <= len(items):
        raise BadInput(f"the position {position} is out of range")
    return (*items[:position], call[1], *items[position:])


def _split_to_sequence(call: Call) -> Value:
    x, given, keeps_axis = call[0], call.optional(1), call.integer("keepdims", 1)
    axis = x.axis(call.integer("axis", 0))
    sizes = [1] if given is None else given.integers("split")
    call.refuse_if(
        given is not None and not given.rank and not keeps_axis, "keepdims=0 with a size"
    )
    if given is None or not given.rank:  # one size, for all the parts but the last
        sizes = [min(sizes[0], x.shape[axis] - k) for k in range(0, x.shape[axis], sizes[0])]
    parts = split(x, axis, sizes)
    if given is None and not keeps_axis:
        parts = [part.holding(part.values.squeeze(axis)) for part in parts]
    return tuple(parts)


def _concat_from_sequence(call: Call) -> Tensor:
    new_axis = bool(call.integer("new_axis", 0))
    return joined(list(_sequence(call)), call.integer("axis"), new_axis=new_axis)


OPERATORS = {
    "ConcatFromSequence": Operator(_concat_from_sequence),
    "If": Operator(_if),
    "Loop": Operator(_loop, "anything"),
    "Scan": Operator(_scan, "anything"),
    "SequenceAt": Operator(lambda call: _sequence(call)[call[1].integer("the position")]),
    "SequenceConstruct": Operator(lambda call: tuple(call.every_input()), "anything"),
    "SequenceEmpty": Operator(lambda call: (), ignores=("dtype",)),
    "SequenceInsert": Operator(_sequence_insert, "anything"),
    "SequenceLength": Operator(lambda call: Tensor.from_numbers(len(_sequence(call)), T.INT64)),
    "SplitToSequence": Operator(_split_to_sequence, "anything"),
}
