"""Operators that combine the elements along some axes: sums, extremes, ranks and Softmax."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, combinations
from typing import Any

from ....errors import BadInput
from ....kernel.arithmetic.numbers import ONE, ZERO
from ..affine import Element, parts, total
from ..call import Call, Operator
from ..gates import NODE_TERMS, Gates
from ..messages import TensorProto
from ..tensors import Tensor

Reducer = Callable[[Gates, list[Element]], Element]
_FEW_CLASSES = 10
_MASKED = 1000  # a logit whose bias is this far below another's is there to be ignored


def mean(gates: Gates, values: list[Element]) -> Element:
    return total(_not_empty(values)) / len(values)


def _not_empty(values: list[Element]) -> list[Element]:
    if not values:
        raise BadInput("it has no value on an empty axis")
    return values


def _product(gates: Gates, values: list[Element]) -> Element:
    if len(values) <= 1:
        return values[0] if values else ONE
    middle = len(values) // 2
    return gates.product(_product(gates, values[:middle]), _product(gates, values[middle:]))


def _unmasked(values: Sequence[Element]) -> list[Element]:
    greatest = max(parts(z)[0] for z in values)
    return [z for z in values if parts(z)[0] > greatest - _MASKED]


def _exponentials(gates: Gates, values: list[Element]) -> tuple[Element, list[Element]]:
    """A pivot among the values, and exp(z - pivot) for each. Their sum is then at least 1."""
    values = list(map(gates.shared, _not_empty(values)))
    pivot = _unmasked(values)[0]
    return pivot, [gates.apply("exp", z - pivot) for z in values]


def _log_sum_exp(gates: Gates, values: list[Element]) -> Element:
    pivot, powers = _exponentials(gates, values)
    return pivot + gates.apply("log", total(powers))


REDUCERS: dict[str, Reducer] = {
    "L1": lambda gates, values: total(list(map(gates.absolute, values))),
    "L2": lambda gates, values: gates.apply("sqrt", gates.squares(values)),
    "LogSum": lambda gates, values: gates.apply("log", total(values)),
    "LogSumExp": _log_sum_exp,
    "Max": lambda gates, values: gates.maximum(_not_empty(values)),
    "Mean": mean,
    "Min": lambda gates, values: gates.minimum(_not_empty(values)),
    "Prod": _product,
    "Sum": lambda gates, values: total(values),
    "SumSquare": Gates.squares,
}


def reduced(call: Call, reducer: Reducer, x: Tensor, axes: Sequence[int]) -> Tensor:
    """The axes stay, with size 1."""
    return call.along(lambda values: [reducer(call.gates, values)], x, axes, [1] * len(axes))


def _keeping_axes(call: Call, x: Tensor, axes: Sequence[int]) -> Tensor:
    return x if call.integer("keepdims", 1) else x.holding(x.values.squeeze(tuple(axes)))


def _reduce(name: str) -> Operator:
    def run(call: Call) -> Tensor:
        x = call[0]
        otherwise = range(0 if call.integer("noop_with_empty_axes", 0) else x.rank)
        axes = sorted(set(map(x.axis, call.integers("axes", 1) or otherwise)))
        result = reduced(call, REDUCERS[name], call.lean(x, x.size), axes)
        if x.is_integer and name in ("L2", "Mean"):
            result = call.map(partial(call.gates.apply, "trunc"), result)
        return _keeping_axes(call, result, axes)

    return Operator(run, overflows=name not in ("Max", "Min"), via=TensorProto.DOUBLE)


def _cumulative_sum(call: Call) -> Tensor:
    x, gates = call[0], call.gates
    exclusive, step = call.integer("exclusive", 0), -1 if call.integer("reverse", 0) else 1

    def sums(values: list[Element]) -> list[Element]:
        running = list(accumulate([ZERO, *values[::step]], lambda a, b: gates.shared(a) + b))
        return (running[:-1] if exclusive else running[1:])[::step]

    return call.along(sums, x, [x.axis(call[1].integer("the axis"))])


def first_greatest(gates: Gates, values: list[Element]) -> list[Element]:
    """Whether each value is the first of the greatest: it is a record, and no later one is."""
    values = list(map(gates.shared, _not_empty(values)))
    records: list[Element] = [ONE]
    best = values[0]
    for position, z in enumerate(values[1:], 2):
        lead = z - best
        records.append(gates.is_positive(lead))
        if position < len(values):
            best = gates.shared(best + gates.relu(lead))
    winners: list[Element] = []
    undecided: Element = ONE
    for record in reversed(records):
        winners.append(gates.all_of([record, undecided]))
        undecided = gates.shared(undecided - winners[-1])
    return winners[::-1]


def _arg_extreme(call: Call, sign: int) -> Tensor:
    x, gates = call[0], call.gates
    axes, step = (
        [x.axis(call.integer("axis", 0))],
        -1 if call.integer("select_last_index", 0) else 1,
    )

    def position(gates: Gates, values: list[Element]) -> Element:
        return gates.index_of(first_greatest(gates, [z * sign for z in values[::step]])[::step])

    gates.charge(x.size * NODE_TERMS)
    return _keeping_axes(call, reduced(call, position, x, axes), axes).typed(TensorProto.INT64)


def _top_k(call: Call) -> list[Tensor]:
    """Of equal values, the earlier comes first."""
    x, gates = call[0], call.gates
    axis, sign = x.axis(call.integer("axis", -1)), 1 if call.integer("largest", 1) else -1
    count = call.integer("k") if call.opset < 10 else call[1].integer("k")
    if not 0 <= count <= x.shape[axis]:
        raise BadInput(f"cannot take {count} of {x.shape[axis]} elements")
    if not call.integer("sorted", 1) and count > 1:
        raise BadInput("with sorted=0, the order of its results is not defined")
    gates.charge(x.size * NODE_TERMS * (x.shape[axis] if call.wants(1) else count))
    x = call.map(lambda z: gates.shared(z * sign), x)

    def greatest(values: list[Element]) -> list[Element]:
        for first in range(count):
            for other in range(first + 1, len(values)):
                gap = gates.relu(values[other] - values[first])
                values[first] = gates.shared(values[first] + gap)
                values[other] = gates.shared(values[other] - gap)
        return [z * sign for z in values[:count]]

    def positions(values: list[Element]) -> list[Element]:
        ahead: list[list[Element]] = [[] for _ in values]
        for early, late in combinations(range(len(values)), 2):
            overtakes = gates.is_positive(values[late] - values[early])
            ahead[early].append(overtakes)
            ahead[late].append(1 - overtakes)
        ranks = [gates.equals_each(total(truths), range(count)) for truths in ahead]
        return [gates.index_of(list(truths)) for truths in zip(*ranks, strict=True)]

    results = [call.along(greatest, x, [axis], [count])]
    if call.wants(1):
        results.append(call.along(positions, x, [axis], [count]).typed(TensorProto.INT64))
    return results


def softmax(gates: Gates, values: list[Any]) -> list[Element]:
    """A value of minus infinity is left out, and gets the share 0."""
    if math.inf in [z for z in values if isinstance(z, float)]:
        raise BadInput("a value is infinite")
    finite = [gates.shared(z) for z in values if not isinstance(z, float)]
    shares = iter(_shares(gates, _not_empty(finite)))
    return [ZERO if isinstance(z, float) else next(shares) for z in values]


def _shares(gates: Gates, values: list[Element]) -> list[Element]:
    """The first two forms need no product, so bounds on them are far sharper."""
    if len(values) == 2:
        second = gates.apply("sigmoid", values[1] - values[0])
        return [gates.apply("sigmoid", values[0] - values[1]), second]
    if len(values) <= _FEW_CLASSES and len(_unmasked(values)) == len(values):
        sums = [total([gates.apply("exp", other - z) for other in values]) for z in values]
        return [gates.power(z, -1) for z in sums]
    powers = _exponentials(gates, values)[1]
    scale = gates.power(total(powers), -1)
    return [gates.product(z, scale) for z in powers]


def _log_softmax(gates: Gates, values: list[Element]) -> list[Element]:
    values = list(map(gates.shared, values))
    scale = _log_sum_exp(gates, values)
    return [z - scale for z in values]


def over_classes(call: Call, function: Callable[[Gates, list[Any]], list[Element]]) -> Tensor:
    """Before opset 13, these operators span every axis from `axis` on."""
    x, is_old = call[0], call.opset < 13
    axis = x.axis(call.integer("axis", 1 if is_old else -1))
    return call.along(partial(function, call.gates), x, range(axis, x.rank if is_old else axis + 1))


OPERATORS = {
    **{f"Reduce{name}": _reduce(name) for name in REDUCERS},
    "ArgMax": Operator(lambda call: _arg_extreme(call, 1)),
    "ArgMin": Operator(lambda call: _arg_extreme(call, -1)),
    "CumSum": Operator(_cumulative_sum, overflows=True),
    "Hardmax": Operator(lambda call: over_classes(call, first_greatest)),
    "LogSoftmax": Operator(lambda call: over_classes(call, _log_softmax)),
    "Softmax": Operator(lambda call: over_classes(call, softmax), "infinities"),
    "TopK": Operator(_top_k),
}
