"""Normalisation layers. Their square roots are nodes, so even a constant one is never rounded."""

from collections.abc import Sequence

import numpy as np
from gmpy2 import mpq

from ....errors import BadInput
from ..affine import Element, total
from ..call import Call, Operator
from ..gates import Gates
from ..tensors import Tensor
from .arithmetic import real_power
from .reductions import REDUCERS, mean, reduced


def _inverse_root(gates: Gates, z: Element) -> Element:
    if isinstance(z, mpq):
        return gates.apply("sqrt", gates.power(z, -1))
    return gates.power(gates.apply("sqrt", z), -1)


def _standardised(call: Call, x: Tensor, axes: Sequence[int], *, centred: bool = True) -> Tensor:
    gates, epsilon = call.gates, call.number("epsilon", 1e-5)

    def standardise(values: list[Element]) -> list[Element]:
        if centred:
            values = list(map(gates.shared, values))
            middle = gates.shared(mean(gates, values))
            values = [z - middle for z in values]
        values = list(map(gates.single, values))
        scale = _inverse_root(gates, mean(gates, [gates.power(z, 2) for z in values]) + epsilon)
        return [gates.product(z, scale) for z in values]

    return call.along(standardise, x, axes)


def _scaled(call: Call, x: Tensor, scale: Tensor, bias: Tensor | None) -> Tensor:
    """They may stretch to fit x, but not the other way round."""
    result = call.map(call.gates.product, x, scale.holding(np.broadcast_to(scale.values, x.shape)))
    if bias is None:
        return result
    return call.map(lambda z, b: z + b, result, bias.holding(np.broadcast_to(bias.values, x.shape)))


def _per_channel(x: Tensor, parameter: Tensor) -> Tensor:
    return parameter.reshaped(*parameter.shape, *[1] * (x.rank - 1 - parameter.rank))


def _batch_normalisation(call: Call) -> Tensor:
    if call.integer("training_mode", 0) or (call.opset < 14 and len(call.wanted) > 1):
        raise BadInput("training_mode is on; export the model for inference")
    x, gates, epsilon = call[0], call.gates, call.number("epsilon", 1e-5)
    scale, bias, middle, variance = (_per_channel(x, call[k]) for k in range(1, 5))
    roots = call.map(lambda z: _inverse_root(gates, z + epsilon), variance)
    standardised = call.map(lambda z, m, root: gates.product(z - m, root), x, middle, roots)
    return _scaled(call, standardised.reshaped(*x.shape), scale, bias)


def _instance_normalisation(call: Call) -> Tensor:
    x = _standardised(call, call[0], range(2, call[0].rank))
    return _scaled(call, x, _per_channel(x, call[1]), _per_channel(x, call[2]))


def _group_normalisation(call: Call) -> Tensor:
    x, groups = call[0], call.integer("num_groups")
    if groups < 1 or x.shape[1] % groups:
        raise BadInput(f"{x.shape[1]} channels do not make {groups} groups")
    grouped = _standardised(call, x.reshaped(x.shape[0], groups, -1), [2])
    # Before opset 21, the scale and bias belong to a group and not to a channel.
    y = grouped if call.opset < 21 else grouped.reshaped(*x.shape)
    return _scaled(call, y, _per_channel(y, call[1]), _per_channel(y, call[2])).reshaped(*x.shape)


def _layer_normalisation(call: Call, *, centred: bool) -> Tensor:
    axes = range(call[0].axis(call.integer("axis", -1)), call[0].rank)
    x = _standardised(call, call[0], axes, centred=centred)
    return _scaled(call, x, call[1], call.optional(2) if centred else None)


def divided_by_norm(call: Call, x: Tensor, norm: str, axis: int) -> Tensor:
    """Where the norm is 0, the values stay as they are."""

    def inverse(gates: Gates, values: list[Element]) -> Element:
        size = gates.shared(REDUCERS[norm](gates, values))
        return gates.power(size + gates.is_zero(size), -1)

    x = call.map(call.gates.single, x)
    return call.map(call.gates.product, x, reduced(call, inverse, x, [axis]))


def _lp_normalisation(call: Call) -> Tensor:
    order = call.integer("p", 2)
    if order not in (1, 2):
        raise BadInput(f"p={order} is not supported")
    return divided_by_norm(call, call[0], f"L{order}", call[0].axis(call.integer("axis", -1)))


def _local_response(call: Call) -> Tensor:
    gates, size = call.gates, call.integer("size")
    alpha, beta, bias = (
        call.number("alpha", 1e-4),
        call.number("beta", 0.75),
        call.number("bias", 1),
    )
    if size < 1:
        raise BadInput("size must be positive")
    gates.charge(call[0].size * size)

    def damped(values: list[Element]) -> list[Element]:
        values = list(map(gates.single, values))
        squares = [gates.power(z, 2) for z in values]
        near = [
            squares[max(c - (size - 1) // 2, 0) : c + size // 2 + 1] for c in range(len(values))
        ]
        scales = [real_power(gates, total(part) * (alpha / size) + bias, -beta) for part in near]
        return list(map(gates.product, values, scales))

    return call.along(damped, call[0], [call[0].axis(1)])


_PRECISION = ("stash_type",)
OPERATORS = {
    "BatchNormalization": Operator(_batch_normalisation, ignores=("momentum", "spatial")),
    "GroupNormalization": Operator(_group_normalisation, ignores=_PRECISION),
    "InstanceNormalization": Operator(_instance_normalisation),
    "LayerNormalization": Operator(
        lambda call: _layer_normalisation(call, centred=True), ignores=_PRECISION
    ),
    "LpNormalization": Operator(_lp_normalisation),
    "LRN": Operator(_local_response),
    "RMSNormalization": Operator(
        lambda call: _layer_normalisation(call, centred=False), ignores=_PRECISION
    ),
}
