"""Reading a model: its inputs and weights, then its nodes in dependency order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]

from ...errors import BadInput
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...network.activations import require_input_count
from ...network.network import Network
from . import constants, elementwise, matrices, shapes, windows
from .call import Call
from .gates import Gates
from .side_files import load_side_file
from .tensors import INTEGER_RANGES, Tensor, element_count, require_supported, type_name

OPERATORS = {
    **constants.OPERATORS,
    **elementwise.OPERATORS,
    **matrices.OPERATORS,
    **shapes.OPERATORS,
    **windows.OPERATORS,
}
OLDEST_OPSET = 7  # earlier ones broadcast by other rules
_DOMAINS = ("", "ai.onnx")


def read_model(data: bytes, folder: Path) -> Network:
    """The model as a network. Its input and output tensors are flattened in row-major order."""
    try:
        model = onnx.ModelProto.FromString(data)
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.output:
        raise BadInput("it is damaged, or is not a network file, a certificate or an ONNX model")
    graph = model.graph
    _check_nodes(model, folder)
    gates, tensors = _sources(graph, folder)
    # Each tensor is dropped after its last use: affine forms take far more room than floats.
    reads = Counter(name for node in graph.node for name in node.input)
    reads.update(output.name for output in graph.output)
    for node in _in_order(graph, list(tensors)):
        with _about(_describe(node)):
            results = _run(node, gates, [tensors[name] if name else None for name in node.input])
            for position, name in enumerate(node.output):
                if name and reads[name] and position >= len(results):
                    raise BadInput(f"its output {position + 1}, {name!r}, is not supported")
            tensors.update(zip(node.output, results, strict=False))
        for name in filter(None, node.input):
            reads[name] -= 1
            if not reads[name]:
                del tensors[name]
    outputs: list[Poly] = []
    for output in graph.output:
        tensor = tensors[output.name]
        gates.charge(tensor.values.size * tensor.terms)
        outputs += map(Poly.of, tensor.elements)
    if not outputs:
        raise BadInput("the model's outputs are empty")
    return Network.from_flat(gates.assembly.finish(*outputs))


@contextmanager
def _about(place: str) -> Iterator[None]:
    """Name the place in a refusal. numpy and onnx report ill-formed data with these errors."""
    try:
        yield
    except (
        Rejected,
        ValueError,
        IndexError,
        OverflowError,
        OSError,
        onnx.checker.ValidationError,
    ) as error:
        reason = str(error).strip().partition("\n")[0]
        raise BadInput(f"{place}: {reason}") from None


def _describe(node: onnx.NodeProto) -> str:
    return f"{node.op_type} node {node.name or next(iter(node.output), '')!r}"


def _check_nodes(model: onnx.ModelProto, folder: Path) -> None:
    """Refuse unknown operators and attributes, and nodes that break their opset's schema."""
    versions = {entry.version for entry in model.opset_import if entry.domain in _DOMAINS}
    if len(versions) != 1:
        raise BadInput("the model must declare exactly one ONNX opset")
    opset, newest = versions.pop(), onnx.defs.onnx_opset_version()
    if not OLDEST_OPSET <= opset <= newest:
        raise BadInput(
            f"opset {opset} is not supported; with this version of the onnx package, "
            f"opsets {OLDEST_OPSET} to {newest} are"
        )
    used = {
        node.op_type if node.domain in _DOMAINS else f"{node.domain}.{node.op_type}"
        for node in model.graph.node
    }
    if unknown := sorted(map(repr, used - OPERATORS.keys())):
        raise BadInput(f"unsupported operator{'s' * (len(unknown) > 1)} {', '.join(unknown)}")
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {"": opset}
    for node in model.graph.node:
        node.domain = ""
        with _about(_describe(node)):
            for attribute in node.attribute:
                if attribute.name not in OPERATORS[node.op_type].attributes:
                    raise BadInput(f"unsupported attribute {attribute.name!r}")
                load_side_file(attribute.t, folder)
            onnx.checker.check_node(node, context)


def _sources(graph: onnx.GraphProto, folder: Path) -> tuple[Gates, dict[str, Tensor]]:
    """The tensors that exist before any node runs."""
    if graph.sparse_initializer:
        raise BadInput("sparse initializers are not supported")
    stored = {proto.name for proto in graph.initializer}
    inputs = [value for value in graph.input if value.name not in stored]
    _require_distinct([*(p.name for p in graph.initializer), *(value.name for value in inputs)])
    sizes = []
    for value in inputs:
        with _about(f"input {value.name!r}"):
            sizes.append(_input_shape(value))
    count = sum(map(element_count, sizes))
    require_input_count(count)
    gates = Gates(count)
    unknowns = iter(gates.assembly.inputs)
    tensors = {}
    for value, shape in zip(inputs, sizes, strict=True):
        elements = islice(unknowns, element_count(shape))
        tensors[value.name] = Tensor.of(elements, shape, value.type.tensor_type.elem_type)
    for proto in graph.initializer:
        with _about(f"tensor {proto.name!r}"):
            gates.charge(element_count(proto.dims))
            load_side_file(proto, folder)
            tensors[proto.name] = Tensor.from_proto(proto)
    return gates, tensors


def _input_shape(value: onnx.ValueInfoProto) -> list[int]:
    declared = value.type.tensor_type
    if not declared.HasField("shape"):
        raise BadInput("it must be a tensor with a declared shape")
    require_supported(declared.elem_type)
    shape = [dimension.dim_value for dimension in declared.shape.dim]
    for axis, size in enumerate(shape):
        if size < 1 and axis > 0:
            raise BadInput(f"axis {axis} has no fixed size; only the first, the batch, may vary")
    shape = [max(size, 1) for size in shape]
    element_count(shape)
    return shape


def _require_distinct(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"the tensor {name!r} is defined twice")


def _in_order(graph: onnx.GraphProto, sources: Sequence[str]) -> list[onnx.NodeProto]:
    made = [(name, k) for k, node in enumerate(graph.node) for name in node.output if name]
    _require_distinct([*sources, *(name for name, _ in made)])
    makers = dict(made)
    defined = {*sources, *makers}
    read = [name for node in graph.node for name in node.input if name]
    for name in (*read, *(output.name for output in graph.output)):
        if name not in defined:
            raise BadInput(f"the tensor {name!r} is never defined")
    needs = {
        k: [makers[name] for name in node.input if name in makers]
        for k, node in enumerate(graph.node)
    }
    try:
        return [graph.node[k] for k in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        raise BadInput(f"{_describe(graph.node[error.args[1][0]])} lies on a cycle") from None


def _run(node: onnx.NodeProto, gates: Gates, inputs: list[Tensor | None]) -> list[Tensor]:
    attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
    result = OPERATORS[node.op_type].run(Call(gates, inputs, attributes, len(node.output)))
    results = result if isinstance(result, list) else [result]
    for tensor in results:
        gates.charge(tensor.values.size)
        if tensor.is_integer:
            low, high = INTEGER_RANGES[tensor.type]
            if not all(isinstance(e, Poly) or low <= e <= high for e in tensor.elements):
                raise BadInput(f"a constant overflows {type_name(tensor.type)}")
    return results
