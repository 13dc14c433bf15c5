"""Reading a model as a network."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any

from gmpy2 import mpq

from ...collector import collector_paused
from ...errors import BadInput
from ...network.activations import require_input_count
from ...network.network import Network
from ...network.signature import Port, Shape, Signature
from .affine import Affine, Element
from .analysis import GUARD
from .call import Value
from .forecast import least_work
from .functions import expanded
from .gates import Gates
from .interpreter import Interpreter
from .messages import GraphProto, ModelProto, parsed_model, require_supported
from .operators import OPERATORS
from .steps import DEFAULT_DOMAINS, about, every_node, operator_name, require_distinct
from .tensors import INTEGER_RANGES, Tensor, element_count

OLDEST_OPSET = 7  # earlier ones broadcast by other rules
KNOWN_OPSET = 23  # the newest that every supported version of the onnx package knows


@collector_paused()
def read_model(data: bytes, folder: Path, asked: Sequence[Shape] = ()) -> Network:
    """The model as a network. Its input and output tensors are flattened in row-major order."""
    model = _parsed(data)
    graph, opset = model.graph, _opset(model)
    operators = set(map(operator_name, every_node(graph.node)))
    if unknown := sorted(map(repr, operators - (OPERATORS.keys() - {GUARD}))):
        raise BadInput(f"unsupported operator{'s' * (len(unknown) > 1)} {', '.join(unknown)}")
    stored = {proto.name for proto in graph.initializer}
    inputs = [value for value in graph.input if value.name not in stored]
    require_distinct([value.name for value in inputs])
    shapes = _input_shapes(inputs, asked)
    count = sum(map(element_count, shapes))
    require_input_count(count)
    named = {value.name: shape for value, shape in zip(inputs, shapes, strict=True)}
    gates, start = Gates(count, lambda: least_work(model, named)), 0
    given: dict[str, Value] = {}
    ports = []
    for value, shape in zip(inputs, shapes, strict=True):
        kind, nodes = value.type.tensor_type.elem_type, range(start, start + element_count(shape))
        given[value.name] = Tensor.of((_input(gates, node, kind) for node in nodes), shape, kind)
        ports.append(Port(value.name, shape, INTEGER_RANGES.get(kind)))
        start = nodes.stop
    outputs = _outputs(gates, graph, Interpreter(gates, opset, folder).run(graph, given))
    flat = gates.finish([element for _, tensor in outputs for element in tensor.elements])
    signature = Signature(tuple(ports), tuple(Port(name, y.shape) for name, y in outputs))
    return Network.from_flat(flat, signature=signature)


def _parsed(data: bytes) -> ModelProto:
    model = parsed_model(data)
    if not model.graph.output:
        raise BadInput("it is damaged, or is not a network file, a certificate or an ONNX model")
    return expanded(model) if model.functions else model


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


def _input_shapes(inputs: list[Any], asked: Sequence[Shape]) -> list[Shape]:
    """An open axis takes its size from `asked`. Otherwise a first axis is the batch, of size 1."""
    declared = []
    for number, value in enumerate(inputs):
        with about(f"input {value.name!r}"):
            if not value.type.tensor_type.HasField("shape"):
                raise BadInput("it must be a tensor with a declared shape")
            require_supported(value.type.tensor_type.elem_type)
        # An open axis is known by its name, which other axes may share, or else by its place.
        declared.append(
            [
                axis.dim_value
                if axis.HasField("dim_value") and axis.dim_value >= 0
                else axis.dim_param or (number, place)
                for place, axis in enumerate(value.type.tensor_type.shape.dim)
            ]
        )
    if all(0 in axes for axes in declared):  # some converters write an open batch as 0
        declared = [[axes[0] or "\0batch", *axes[1:]] for axes in declared]
    sizes = {axes[0]: 1 for axes in declared if axes and not isinstance(axes[0], int)}
    if len(asked) == len(declared):
        for axes, shape in zip(declared, asked, strict=True):
            sizes |= _open_sizes(axes, shape, sizes)
    shapes = []
    for value, axes in zip(inputs, declared, strict=True):
        with about(f"input {value.name!r}"):
            for place, axis in enumerate(axes):
                if not isinstance(axis, int) and axis not in sizes:
                    raise BadInput(
                        f"axis {place} has no fixed size; declare its shape in a VNN-LIB query, "
                        "or load it with shapes=[...]"
                    )
            shapes.append(tuple(axis if isinstance(axis, int) else sizes[axis] for axis in axes))
            element_count(shapes[-1])
    return shapes


def _open_sizes(axes: list[Any], shape: Shape, known: dict[Any, int]) -> dict[Any, int]:
    """A shape of another rank gives only the number of elements, which can settle one axis."""
    if len(shape) == len(axes):
        pairs = zip(axes, shape, strict=True)
        return {axis: size for axis, size in pairs if not isinstance(axis, int)}
    unknown = [axis for axis in axes if not isinstance(axis, int) and axis not in known]
    rest = prod(axis if isinstance(axis, int) else known.get(axis, 1) for axis in axes)
    return {unknown[0]: max(prod(shape) // rest, 1)} if len(unknown) == 1 and rest else {}


def _input(gates: Gates, node: int, element_type: int) -> Element:
    """A network takes any real number, so for an integer input it takes one that fits instead."""
    if element_type not in INTEGER_RANGES:
        return Affine.node(node)
    low, high = INTEGER_RANGES[element_type]
    if high < 2**16:
        return gates.apply("floor", gates.clip(Affine.node(node), mpq(low), mpq(high)))
    return gates.apply("floor", Affine.node(node) if low else gates.relu(Affine.node(node)))


def _outputs(gates: Gates, graph: GraphProto, values: list[Value]) -> list[tuple[str, Tensor]]:
    """Each tensor of a sequence is an output of its own."""
    outputs = []
    for declared, value in zip(graph.output, values, strict=True):
        for tensor in value if isinstance(value, tuple) else [value]:
            if not tensor.profile.is_finite:
                raise BadInput("an output is infinite")
            gates.charge(tensor.size * tensor.profile.terms)
            outputs.append((declared.name, tensor))
    if not any(tensor.size for _, tensor in outputs):
        raise BadInput("the model's outputs are empty")
    return outputs
