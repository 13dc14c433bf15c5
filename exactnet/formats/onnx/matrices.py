"""MatMul and Gemm."""

import numpy as np

from ...errors import BadInput
from .call import Call, Operator
from .tensors import Tensor, common_type, element_count


def _multiply(call: Call, a: Tensor, b: Tensor) -> Tensor:
    """As numpy.matmul: leading axes broadcast, and a vector gains an axis and loses it again."""
    left = a.values[None, :] if len(a.shape) == 1 else a.values
    right = b.values[:, None] if len(b.shape) == 1 else b.values
    if not a.shape or not b.shape or left.shape[-1] != right.shape[-2]:
        raise BadInput(f"cannot multiply the shapes {list(a.shape)} and {list(b.shape)}")
    batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    shape = (*batch, *a.shape[-2:-1], *(b.shape[-1:] if len(b.shape) > 1 else ()))
    products = element_count(shape) * left.shape[-1]
    call.gates.charge(products * (a.terms + b.terms - 1), a.bits + b.bits)
    left = np.broadcast_to(left, (*batch, *left.shape[-2:]))
    right = np.broadcast_to(right, (*batch, *right.shape[-2:]))
    elements = (
        call.gates.dot(zip(row, column, strict=True))
        for index in np.ndindex(batch)
        for row in left[index]
        for column in right[index].T
    )
    return Tensor.of(elements, shape, common_type(a, b))


def _gemm(call: Call) -> Tensor:
    """alpha * A' @ B' + beta * C."""
    a, b, c = call[0], call[1], call.optional(2)
    if len(a.shape) != 2 or len(b.shape) != 2:
        raise BadInput(f"A and B must be matrices, not {list(a.shape)} and {list(b.shape)}")
    alpha, beta = call.number("alpha", 1), call.number("beta", 1)
    if a.is_integer and (alpha.denominator != 1 or beta.denominator != 1):
        raise BadInput("on integer tensors, alpha and beta must be whole numbers")
    a = a.holding(a.values.T) if call.attributes.get("transA") else a
    b = b.holding(b.values.T) if call.attributes.get("transB") else b
    result = _multiply(call, a, b)
    if alpha != 1:
        result = call.map(lambda z: z * alpha, result)
    if c is None:
        return result
    common_type(a, c)
    # C may stretch to fit the product, but not the other way round.
    c = c.holding(np.broadcast_to(c.values, result.shape))
    return call.map(lambda z, offset: z + offset * beta, result, c)


OPERATORS = {
    "Gemm": Operator(_gemm, ("alpha", "beta", "transA", "transB")),
    "MatMul": Operator(lambda call: _multiply(call, call[0], call[1])),
}
