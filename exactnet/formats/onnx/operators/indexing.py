"""Reading and writing elements by their indices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gmpy2 import mpq

from ....errors import BadInput
from ..affine import Array, Element, total
from ..call import Call, Operator
from ..gates import Gates
from ..messages import TensorProto
from ..tensors import Tensor, common_type, element_count
from .matrices import dot, multiply


def _positions(indices: Tensor) -> Array:
    return np.array(indices.integers("an index"), np.int64).reshape(indices.shape)


def _choices(gates: Gates, index: Element, count: int) -> list[Element]:
    """Whether the index is each position. A negative one counts from the end."""
    known = gates.known_choices(index)
    if known is not None and len(known) == count:
        return known
    truths = gates.equals_each(index, range(-count, count))
    return [total(pair) for pair in zip(truths, truths[count:], strict=False)]


def _lookup(gates: Gates, index: Element, count: int) -> list[Element]:
    """As `_choices`. A runtime stops at an index out of range, so there the network has a pole."""
    truths = _choices(gates, index, count)
    if truths is not gates.known_choices(index):
        gates.power(total(truths), -1)
    return truths


def _require_lookup(x: Tensor, indices: Tensor) -> None:
    if not indices.is_integer or not x.profile.is_finite:
        raise BadInput("a computed index must be an integer, and select from finite numbers")


def gather(call: Call, x: Tensor, indices: Tensor, axis: int) -> Tensor:
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    element_count(shape)
    if indices.profile.is_constant:
        return x.holding(x.values.take(_positions(indices), axis))
    _require_lookup(x, indices)
    count = x.shape[axis]
    truths = (truth for index in indices.elements for truth in _lookup(call.gates, index, count))
    table = x.reshaped(element_count(x.shape[:axis]), count, element_count(x.shape[axis + 1 :]))
    return multiply(call, Tensor.of(truths, (indices.size, count), x.type), table).reshaped(*shape)


def _gather(call: Call) -> Tensor:
    return gather(call, call[0], call[1], call[0].axis(call.integer("axis", 0)))


def _element_places(x: Tensor, indices: Tensor, axis: int, along: Any) -> tuple[Any, ...]:
    """For each index, its own place in x, with the coordinate on `axis` replaced."""
    if indices.rank != x.rank:
        raise BadInput("the indices must have the rank of the data")
    places = list(np.indices(indices.shape))
    return (*places[:axis], along, *places[axis + 1 :])


def _gather_elements(call: Call) -> Tensor:
    x, indices, gates = call[0], call[1], call.gates
    axis = x.axis(call.integer("axis", 0))
    if indices.profile.is_constant:
        return x.holding(x.values[_element_places(x, indices, axis, _positions(indices))])
    _require_lookup(x, indices)
    count = x.shape[axis]
    element_count((indices.size, count))
    options = [x.values[_element_places(x, indices, axis, k)] for k in range(count)]
    return call.map(
        lambda index, *values: dot(gates, _lookup(gates, index, count), values),
        indices,
        *map(x.holding, options),
    ).typed(x.type)


def _gather_nd(call: Call) -> Tensor:
    x, positions, batch = call[0], _positions(call[1]), call.integer("batch_dims", 0)
    element_count((*positions.shape[:-1], *x.shape[batch + positions.shape[-1] :]))
    leading = list(np.indices(positions.shape[:-1]))[:batch]
    return x.holding(x.values[(*leading, *np.moveaxis(positions, -1, 0))])


def _scatter(call: Call, places: tuple[Any, ...]) -> Tensor:
    x, updates, gates = call[0], call[2], call.gates
    reductions: dict[str, Callable[[Element, Element], Element]] = {
        "none": lambda old, new: new,
        "add": lambda old, new: gates.shared(old) + new,
        "mul": gates.product,
        "max": lambda *pair: gates.maximum(pair),
        "min": lambda *pair: gates.minimum(pair),
    }
    if x.type == TensorProto.BOOL:
        reductions["add"] = reductions["max"]
    merge, elements = reductions[call.choice("reduction", *reductions)], x.elements
    element_count((call[1].size, x.size // max(x.shape[0], 1)) if len(places) < x.rank else ())
    targets = np.arange(x.size).reshape(x.shape)[places]
    if np.shape(targets) != updates.shape:
        raise BadInput(
            f"the updates have the shape {list(updates.shape)}, not that of their places"
        )
    gates.charge(updates.size * (x.profile.terms + updates.profile.terms))
    for target, update in zip(np.ravel(targets).tolist(), updates.elements, strict=True):
        elements[target] = merge(elements[target], update)
    return Tensor.of(elements, x.shape, common_type(x, updates))


def _scatter_elements(call: Call) -> Tensor:
    axis = call[0].axis(call.integer("axis", 0))
    return _scatter(call, _element_places(call[0], call[1], axis, _positions(call[1])))


def _scatter_nd(call: Call) -> Tensor:
    return _scatter(call, tuple(np.moveaxis(_positions(call[1]), -1, 0)))


def _one_hot(call: Call) -> Tensor:
    indices, gates = call[0], call.gates
    (depth,), (off, on) = call[1].constants("the depth"), call[2].constants("its values")
    axis, count = indices.axis(call.integer("axis", -1), extra=1), int(depth)

    def row(single: list[Element]) -> list[Element]:
        index = single[0] if indices.is_integer else gates.apply("trunc", single[0])
        if call.opset < 11 and gates.known_choices(index) is None:
            call.refuse_if(
                not isinstance(index, mpq) or index < 0, "a negative index before opset 11"
            )
        return [truth * (on - off) + off for truth in _choices(gates, index, count)]

    element_count((indices.size, count))
    column = indices.holding(np.expand_dims(indices.values, axis))
    return call.along(row, column, [axis], [count]).typed(call[2].type)


def _non_zero(call: Call) -> Tensor:
    x = call[0]
    call.refuse_if(not x.rank, "a scalar input")
    truths = np.array([bool(z) for z in x.constants("its input")], bool).reshape(x.shape)
    return Tensor.from_numbers(np.argwhere(truths).T, TensorProto.INT64)


OPERATORS = {
    "Gather": Operator(_gather, "anything"),
    "GatherElements": Operator(_gather_elements, "anything"),
    "GatherND": Operator(_gather_nd, "anything"),
    "NonZero": Operator(_non_zero),
    "OneHot": Operator(_one_hot),
    "ScatterElements": Operator(_scatter_elements, overflows=True),
    "ScatterND": Operator(_scatter_nd, overflows=True),
}
