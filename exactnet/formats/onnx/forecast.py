"""The work that a model will take, from its shapes alone, so that a huge one is refused at once."""

from collections.abc import Mapping
from math import isqrt, prod

import numpy as np

from ...network.signature import Shape
from .gates import NODE_TERMS
from .messages import ModelProto, NodeProto, TensorProto

_GATES = ("Relu", "Sigmoid", "Tanh", "LeakyRelu", "Softplus", "Clip")  # a node for each element
_FOLDED = ("Add", "Sub", "Mul", "Div", "BatchNormalization")  # each goes through its input's terms


def least_work(model: ModelProto, inputs: Mapping[str, Shape]) -> float:
    """In the terms that `Gates.charge` counts. It errs low, and leaves out unknown shapes."""
    shapes, stored = _shapes(model, inputs), {p.name: p for p in model.graph.initializer}
    work: float = sum(prod(proto.dims) for proto in stored.values())
    terms = dict.fromkeys(inputs, 1.0)  # in an element of each computed tensor
    for node in model.graph.node:
        read = [terms[name] for name in node.input if name in terms]
        if not read or node.op_type in ("Shape", "Size"):
            continue
        terms |= dict.fromkeys(node.output, 1.0)
        result = next(iter(node.output), "")
        if not all(name in shapes for name in (*node.input[:2], result)):
            continue
        each = products = _products(node, shapes)
        if products and (weights := stored.get([*node.input, ""][1])):
            terms[result] = products * _share_of_edges(node, weights, shapes)
            each += terms[result] if len(node.input) > 2 else 0  # for the bias
        elif node.op_type in _FOLDED:
            each = terms[result] = max(read)
        elif node.op_type in _GATES:
            each = max(read) + NODE_TERMS
        work += prod(shapes[result]) * (1 + each)
    return work


def _products(node: NodeProto, shapes: Mapping[str, Shape]) -> float:
    """How many inputs each element of the result reads."""
    attributes = {attribute.name: attribute for attribute in node.attribute}
    match node.op_type, [shapes[name] for name in node.input[:2]]:
        case "Conv" | "ConvInteger", [_, (_, *kernel)]:
            return prod(kernel)
        case "ConvTranspose", [_, (channels, _, *kernel)]:
            groups = attributes["group"].i if "group" in attributes else 1
            return channels // max(groups, 1) * prod(kernel)
        case "MatMul" | "MatMulInteger", [(*_, inner), _]:
            return inner
        case "Gemm", [a, b]:  # the three matrices have mk, kn and mn elements
            return isqrt(prod(a) * prod(b) // max(prod(shapes[node.output[0]]), 1))
        case "MaxPool" | "AveragePool", _ if "kernel_shape" in attributes:
            return prod(attributes["kernel_shape"].ints)
    return 0


def _share_of_edges(node: NodeProto, weights: TensorProto, shapes: Mapping[str, Shape]) -> float:
    """The share of the products that meet neither a zero weight nor padding."""
    if node.op_type not in ("Conv", "Gemm", "MatMul") or weights.data_type != TensorProto.FLOAT:
        return 0
    numbers = np.frombuffer(weights.raw_data, "<f4") if weights.raw_data else weights.float_data
    share = np.count_nonzero(numbers) / max(prod(weights.dims), 1)
    sides = zip(shapes[node.input[0]][2:], weights.dims[2:], strict=False)
    inside = [max(1 - (reach - 1) / (2 * max(size, 1)), 0) for size, reach in sides]
    return float(share * (prod(inside) if node.op_type == "Conv" else 1))


def _shapes(model: ModelProto, inputs: Mapping[str, Shape]) -> dict[str, Shape]:
    from onnx import ModelProto as Whole
    from onnx.shape_inference import infer_shapes

    whole = Whole.FromString(model.SerializeToString())
    del whole.graph.value_info[:]  # what a model says of its shapes may be wrong
    del whole.graph.output[:]
    for value in whole.graph.input:
        axes = value.type.tensor_type.shape.dim
        for axis, size in zip(axes, inputs.get(value.name, ()), strict=False):
            axis.dim_value = size
    try:
        inferred = infer_shapes(whole, data_prop=True).graph.value_info
    except Exception:  # whatever is wrong with it is named when it is run
        return {}
    known = {
        value.name: tuple(max(axis.dim_value, 0) for axis in value.type.tensor_type.shape.dim)
        for value in inferred
    }
    return {**known, **inputs, **{p.name: tuple(p.dims) for p in model.graph.initializer}}
