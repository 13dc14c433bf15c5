"""Reading a model as a network."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gmpy2 import mpq

from ...collector import collector_paused
from ...errors import BadInput
from ...network.activations import require_input_count
from ...network.network import Network
from .affine import Affine, Element
from .call import Value
from .gates import Gates
from .interpreter import Interpreter
from .messages import GraphProto, ModelProto, parsed_model, require_supported
from .operators import OPERATORS
from .steps import DEFAULT_DOMAINS, about, operator_name, require_distinct, subgraphs
from .tensors import INTEGER_RANGES, Tensor, element_count

OLDEST_OPSET = 7  # earlier ones broadcast by other rules
KNOWN_OPSET = 23  # the newest that every supported version of the onnx package knows


@collector_paused()
def read_model(data: bytes, folder: Path) -> Network:
    """The model as a network. Its input and output tensors are flattened in row-major order."""
    model = _parsed(data)
    graph, opset = model.graph, _opset(model)
    if unknown := sorted(map(repr, set(_operators(graph)) - OPERATORS.keys())):
        raise BadInput(f"unsupported operator{'s' * (len(unknown) > 1)} {', '.join(unknown)}")
    stored = {proto.name for proto in graph.initializer}
    inputs = [value for value in graph.input if value.name not in stored]
    require_distinct([value.name for value in inputs])
    shapes = _input_shapes(inputs)
    count = sum(map(element_count, shapes))
    require_input_count(count)
    gates, start = Gates(count), 0
    given: dict[str, Value] = {}
    whole: dict[int, tuple[int, int]] = {}
    for value, shape in zip(inputs, shapes, strict=True):
        kind, nodes = value.type.tensor_type.elem_type, range(start, start + element_count(shape))
        given[value.name] = Tensor.of((_input(gates, node, kind) for node in nodes), shape, kind)
        if kind in INTEGER_RANGES:
            whole |= dict.fromkeys(nodes, INTEGER_RANGES[kind])
        start = nodes.stop
    outputs = _elements(gates, Interpreter(gates, opset, folder).run(graph, given))
    return Network.from_flat(gates.finish(outputs), integer_inputs=whole)


def _parsed(data: bytes) -> ModelProto:
    model = parsed_model(data)
    if not model.graph.output:
        raise BadInput("it is damaged, or is not a network file, a certificate or an ONNX model")
    if not model.functions:
        return model
    from onnx import ModelProto as Whole
    from onnx.inliner import inline_local_functions

    try:
        inlined = inline_local_functions(Whole.FromString(data))
    except RuntimeError as error:
        raise BadInput(f"its functions cannot be expanded: {error}") from None
    model.ParseFromString(inlined.SerializeToString())
    return model


def _opset(model: ModelProto) -> int:
    versions = {entry.version for entry in model.opset_import if entry.domain in DEFAULT_DOMAINS}
    if not versions and not any(node.domain in DEFAULT_DOMAINS for node in model.graph.node):
        return KNOWN_OPSET  # none is needed
    if len(versions) != 1:
        raise BadInput("the model must declare exactly one ONNX opset")
    opset: int = versions.pop()
    if not OLDEST_OPSET <= opset <= KNOWN_OPSET:
        from onnx.defs import onnx_opset_version

        if not OLDEST_OPSET <= opset <= onnx_opset_version():
            raise BadInput(
                f"opset {opset} is not supported; with this version of the onnx package, "
                f"opsets {OLDEST_OPSET} to {onnx_opset_version()} are"
            )
    return opset


def _operators(graph: GraphProto) -> Iterator[str]:
    for node in graph.node:
        yield operator_name(node)
        for inner in subgraphs(node):
            yield from _operators(inner)


def _input_shapes(inputs: list[Any]) -> list[list[int]]:
    """An open first axis is the batch. So is any other axis that has the same name."""
    firsts = [value.type.tensor_type.shape.dim[:1] for value in inputs]
    batches = {axis.dim_param for first in firsts for axis in first if axis.dim_param}
    shapes = []
    for value in inputs:
        with about(f"input {value.name!r}"):
            declared = value.type.tensor_type
            if not declared.HasField("shape"):
                raise BadInput("it must be a tensor with a declared shape")
            require_supported(declared.elem_type)
            shape = []
            for number, axis in enumerate(declared.shape.dim):
                is_fixed = axis.HasField("dim_value") and axis.dim_value >= 0
                if not is_fixed and number > 0 and axis.dim_param not in batches:
                    raise BadInput(f"axis {number} has no fixed size; only the batch may vary")
                shape.append(axis.dim_value if is_fixed else 1)
            element_count(shape)
            shapes.append(shape)
    if not any(map(element_count, shapes)):  # some converters write an open batch as 0
        return [[1, *shape[1:]] if shape[0] == 0 else shape for shape in shapes]
    return shapes


def _input(gates: Gates, node: int, element_type: int) -> Element:
    """A network takes any real number, so for an integer input it takes one that fits instead."""
    if element_type not in INTEGER_RANGES:
        return Affine.node(node)
    low, high = INTEGER_RANGES[element_type]
    if high < 2**16:
        return gates.apply("floor", gates.clip(Affine.node(node), mpq(low), mpq(high)))
    return gates.apply("floor", Affine.node(node) if low else gates.relu(Affine.node(node)))


def _elements(gates: Gates, outputs: list[Value]) -> list[Element]:
    elements: list[Element] = []
    for value in outputs:
        for tensor in value if isinstance(value, tuple) else [value]:
            if not tensor.profile.is_finite:
                raise BadInput("an output is infinite")
            gates.charge(tensor.size * tensor.profile.terms)
            elements += tensor.elements
    if not elements:
        raise BadInput("the model's outputs are empty")
    return elements
