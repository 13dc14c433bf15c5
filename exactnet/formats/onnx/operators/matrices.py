"""MatMul, Gemm and Einsum."""

import re
from collections.abc import Iterable
from functools import reduce

import numpy as np

from ....errors import BadInput
from ..affine import Array, Element, combinations, total
from ..call import Call, Operator
from ..gates import NODE_TERMS, Gates
from ..messages import TensorProto
from ..tensors import Tensor, common_type, element_count


def dot(gates: Gates, left: Iterable[Element], right: Iterable[Element]) -> Element:
    return total(list(map(gates.product, left, right)))


def charge_products(call: Call, a: Tensor, b: Tensor, count: int) -> None:
    nodes = 0 if a.profile.is_constant or b.profile.is_constant else NODE_TERMS
    terms = a.profile.terms + b.profile.terms - 1 + nodes
    call.gates.charge(count * terms, a.profile.bits + b.profile.bits)


def multiply(call: Call, a: Tensor, b: Tensor) -> Tensor:
    """As numpy.matmul: leading axes broadcast, and a vector gains an axis and loses it again."""
    if not a.rank or not b.rank or a.shape[-1] != b.shape[-min(b.rank, 2)]:
        raise BadInput(f"cannot multiply the shapes {list(a.shape)} and {list(b.shape)}")
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    shape = (*batch, *a.shape[-2:-1], *(b.shape[-1:] if b.rank > 1 else ()))
    products = element_count(shape) * a.shape[-1]
    a, b = call.lean(a, products), call.lean(b, products)
    charge_products(call, a, b, products)
    left = a.values[None, :] if a.rank == 1 else a.values
    right = b.values[:, None] if b.rank == 1 else b.values
    left = np.broadcast_to(left, (*batch, *left.shape[-2:]))
    right = np.broadcast_to(right, (*batch, *right.shape[-2:]))

    def matrix_product(rows: Array, columns: Array) -> Iterable[Iterable[Element]]:
        if b.profile.is_constant:
            return [combinations(columns, row) for row in rows.tolist()]
        if a.profile.is_constant:
            return zip(*[combinations(rows, column) for column in columns.tolist()], strict=True)
        return [[dot(call.gates, row, column) for column in columns] for row in rows]

    matrices = (matrix_product(left[index], right[index].T) for index in np.ndindex(batch))
    return Tensor.of((z for matrix in matrices for row in matrix for z in row), shape, a.type)


def _matmul(call: Call) -> Tensor:
    common_type(call[0], call[1])
    return multiply(call, call[0], call[1])


def gemm(call: Call) -> Tensor:
    """alpha * A' @ B' + beta * C."""
    a, b, c = call[0], call[1], call.optional(2)
    is_batched = call.opset >= 29 and not call.integer("transA", 0)
    if b.rank != 2 or not (a.rank == 2 or is_batched):
        raise BadInput(f"A and B must be matrices, not {list(a.shape)} and {list(b.shape)}")
    common_type(a, b, c or a)
    alpha, beta = call.number("alpha", 1), call.number("beta", 1)
    if a.is_integer and (alpha.denominator != 1 or beta.denominator != 1):
        raise BadInput("on integer tensors, alpha and beta must be whole numbers")
    a = a.holding(a.values.T) if call.integer("transA", 0) else a
    b = b.holding(b.values.T) if call.integer("transB", 0) else b
    result = multiply(call, a, b)
    if alpha != 1:
        result = call.map(lambda z: z * alpha, result)
    if c is None:
        return result
    # C may stretch to fit the product, but not the other way round.
    c = c.holding(np.broadcast_to(c.values, result.shape))
    return call.map(lambda z, offset: z + offset * beta, result, c)


_Labelled = tuple[Tensor, list[str]]


def _einsum(call: Call) -> Tensor:
    tensors = call.every_input()
    common_type(*tensors)
    equation = call.attribute("equation", bytes).decode().replace(" ", "")
    left, arrow, right = equation.partition("->")
    if left.count(",") + 1 != len(tensors):
        raise BadInput(f"the equation {equation!r} does not have {len(tensors)} terms")
    operands = [_labelled(x, term) for x, term in zip(tensors, left.split(","), strict=True)]
    dots = sorted({label for _, labels in operands for label in labels if label.startswith(".")})
    if not arrow:
        right = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    wanted = [
        x for part in re.findall(r"\.\.\.|.", right) for x in (dots if part == "..." else part)
    ]

    def contract(first: _Labelled, number: int) -> _Labelled:
        later = {label for _, labels in operands[number + 1 :] for label in labels}
        return _contracted(call, first, operands[number], later.union(wanted))

    one = Tensor.from_numbers(1, tensors[0].type)
    result, labels = reduce(contract, range(len(operands)), (one, list[str]()))
    if sorted(labels) != sorted(wanted):
        raise BadInput(f"the result of the equation {equation!r} is malformed")
    return result.holding(result.values.transpose([labels.index(label) for label in wanted]))


def _labelled(x: Tensor, term: str) -> _Labelled:
    """One label for each axis. Those of an ellipsis are counted from the right."""
    before, ellipsis, after = term.partition("...")
    spare = x.rank - len(before + after)
    if not re.fullmatch("[A-Za-z]*", before + after) or spare < 0 or (spare and not ellipsis):
        raise BadInput(f"the term {term!r} does not suit the shape {list(x.shape)}")
    labels = [*before, *(f".{k}" for k in range(99 - spare, 99)), *after]
    for label in dict.fromkeys(labels):
        while labels.count(label) > 1:
            axes = [axis for axis, other in enumerate(labels) if other == label][:2]
            x = x.holding(x.values.diagonal(0, *axes))
            labels = [*(other for axis, other in enumerate(labels) if axis not in axes), label]
    return x, labels


def _contracted(call: Call, first: _Labelled, second: _Labelled, needed: set[str]) -> _Labelled:
    """The product of two operands, summed over the labels that are not needed, as one MatMul."""
    sizes: dict[str, int] = {}
    for x, labels in (first, second):
        for label, size in zip(labels, x.shape, strict=True):
            sizes[label] = size if sizes.get(label, 1) == 1 else sizes[label]
    summed = [label for label in sizes if label not in needed]
    rows = [label for label in first[1] if label in needed and label not in second[1]]
    columns = [label for label in second[1] if label in needed and label not in first[1]]
    batch = [label for label in sizes if label not in (*summed, *rows, *columns)]

    def arranged(x: Tensor, labels: list[str], *groups: list[str]) -> Tensor:
        order = [label for group in groups for label in group]
        labels = labels + [label for label in order if label not in labels]
        values = x.values.reshape(x.shape + (1,) * (len(labels) - x.rank))
        values = values.transpose([labels.index(label) for label in order])
        element_count([sizes[label] for label in order])
        values = np.broadcast_to(values, [sizes[label] for label in order])
        return x.holding(values.reshape([element_count([sizes[k] for k in g]) for g in groups]))

    a, b = arranged(*first, batch, rows, summed), arranged(*second, batch, summed, columns)
    labels = batch + rows + columns
    return multiply(call, a, b).reshaped(*(sizes[label] for label in labels)), labels


OPERATORS = {
    "Einsum": Operator(_einsum, overflows=True, via=TensorProto.DOUBLE),
    "Gemm": Operator(gemm, overflows=True),
    "MatMul": Operator(_matmul, overflows=True),
}
