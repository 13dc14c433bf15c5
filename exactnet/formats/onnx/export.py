"""A network as an ONNX model, with the input x and the output y, each of shape (batch, count).

Nodes of one kind at one depth make a block: a Gemm over their parents, and then their activation.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from gmpy2 import mpq

from ...errors import BadInput
from ...kernel import limits
from ...kernel.arithmetic.numbers import ONE, ZERO, write_number
from ...kernel.errors import quoted
from ...kernel.graph import Graph
from .affine import Edges
from .messages import AttributeProto, ModelProto, parsed_model
from .messages import TensorProto as T

OPSET, IR_VERSION = 17, 8
_SMALL_BLOCK = 2**16  # entries of a matrix that may be mostly zeros
_DTYPES: dict[int, str] = {T.FLOAT: "<f4", T.DOUBLE: "<f8", T.INT64: "<i8"}


def write_model(graph: Graph) -> bytes:
    writer = _Writer(graph, _element_type(graph))
    for block in _blocks(graph):
        writer.add_block(block)
    model = writer.finish()
    model.doc_string = _seal(model)
    data: bytes = model.SerializeToString()
    if len(data) > limits.FILE_BYTES:
        raise BadInput(f"the model would pass the limit of {limits.FILE_BYTES} bytes")
    return data


def is_our_model(data: bytes) -> bool:
    """A tool that edits a model keeps its producer's name, so the graph's digest is compared."""
    model = parsed_model(data)
    return model.producer_name == "exactnet" and model.doc_string in ("", _seal(model))


def _seal(model: ModelProto) -> str:
    return f"graph sha256:{hashlib.sha256(model.graph.SerializeToString()).hexdigest()}"


def _element_type(graph: Graph) -> int:
    """FLOAT if it holds every number exactly, or else DOUBLE."""
    numbers = graph.parameters()
    try:
        doubles = list(map(float, numbers))
    except OverflowError:
        doubles = [float(x) if abs(x) < 2**1023 else 0.0 for x in numbers]
    for number, double in zip(numbers, doubles, strict=True):
        if number != double:
            raise BadInput(
                f"ONNX stores floats, which would round the weight {quoted(write_number(number))}; "
                "a .json or .graphml file keeps it"
            )
    with np.errstate(over="ignore"):
        return T.FLOAT if (np.array(doubles, np.float32) == np.array(doubles)).all() else T.DOUBLE


def _blocks(graph: Graph) -> Iterator[list[int]]:
    """Sparse layers are cut up, so that the file grows only with the number of edges."""
    depths = [0] * graph.inputs
    kinds: dict[tuple[int, str, int, int], list[int]] = defaultdict(list)
    for index, node in enumerate(graph.nodes[graph.inputs :], graph.inputs):
        depths.append(1 + max([depths[parent] for parent, _ in node.edges], default=0))
        kinds[depths[-1], node.activation, len(node.numerator), len(node.denominator)].append(index)
    for kind in sorted(kinds, key=lambda kind: kind[0]):
        members = kinds[kind]
        parents_of = {k: [parent for parent, _ in graph.nodes[k].edges] for k in members}
        if len(members) * len(set().union(*parents_of.values())) > _SMALL_BLOCK:
            members = sorted(members, key=parents_of.__getitem__)  # a window's filters together
        block: list[int] = []
        parents, edges = set[int](), 0
        for index in members:
            columns = len(parents) + sum(parent not in parents for parent in parents_of[index])
            edges += len(parents_of[index])
            if block and (len(block) + 1) * columns > max(2 * edges, _SMALL_BLOCK // 16):
                yield block
                block, parents, edges = [], set(), len(parents_of[index])
            block.append(index)
            parents.update(parents_of[index])
        yield block


class _Writer:
    def __init__(self, graph: Graph, element_type: int) -> None:
        self._graph, self._type, self._model = graph, element_type, ModelProto()
        self._places = {index: ("x", index) for index in range(graph.inputs)}  # tensor and column
        self._widths = {"x": graph.inputs}

    def add_block(self, block: list[int]) -> None:
        nodes = [self._graph.nodes[index] for index in block]
        activation, biases = nodes[0].activation, [node.bias for node in nodes]
        if activation == "product":
            zeros = [ZERO] * len(nodes)
            factors = (self._affine([n.edges[k : k + 1] for n in nodes], zeros) for k in (0, 1))
            tensor = self.run("Add", self.run("Mul", *factors), self.constant(biases))
        else:
            tensor = self._affine([node.edges for node in nodes], biases)
            if activation == "rational":
                top = self._polynomials(tensor, [node.numerator for node in nodes])
                bottom = self._polynomials(tensor, [node.denominator for node in nodes])
                tensor = self.run("Div", top, bottom)
            else:
                tensor = _ACTIVATIONS[activation](self, tensor)
        self._places.update((index, (tensor, column)) for column, index in enumerate(block))
        self._widths[tensor] = len(block)

    def finish(self) -> ModelProto:
        model, graph = self._model, self._graph
        model.graph.node.add(op_type="Identity", input=[self._columns(graph.outputs)], output=["y"])
        for values, name, count in (
            (model.graph.input, "x", graph.inputs),
            (model.graph.output, "y", len(graph.outputs)),
        ):
            declared = values.add(name=name).type.tensor_type
            declared.elem_type = self._type
            declared.shape.dim.add(dim_param="batch")
            declared.shape.dim.add(dim_value=count)
        model.graph.name, model.producer_name, model.ir_version = "network", "exactnet", IR_VERSION
        model.opset_import.add(domain="", version=OPSET)
        return model

    def run(self, operator: str, *inputs: str, **attributes: int) -> str:
        name = f"{operator.lower()}{len(self._model.graph.node)}"
        node = self._model.graph.node.add(op_type=operator, input=inputs, output=[name])
        for key, value in attributes.items():
            node.attribute.add(name=key, i=value, type=AttributeProto.INT)
        return name

    def constant(self, values: Any, element_type: int | None = None) -> str:
        kind, name = element_type or self._type, f"w{len(self._model.graph.initializer)}"
        array = np.array(values, _DTYPES[kind])
        self._model.graph.initializer.add(
            name=name, data_type=kind, dims=array.shape, raw_data=array.tobytes()
        )
        return name

    def _columns(self, nodes: Sequence[int]) -> str:
        """A tensor that holds these nodes' values, in order."""
        parts = []
        for tensor, places in groupby((self._places[node] for node in nodes), lambda p: p[0]):
            columns = [column for _, column in places]
            if len(columns) != self._widths[tensor] or columns != list(range(len(columns))):
                tensor = self.run("Gather", tensor, self.constant(columns, T.INT64), axis=1)
            parts.append(tensor)
        return parts[0] if len(parts) == 1 else self.run("Concat", *parts, axis=1)

    def _affine(self, rows: Sequence[Edges], biases: Sequence[mpq]) -> str:
        read = {parent for edges in rows for parent, _ in edges} or {0}
        parents = sorted(read, key=self._places.__getitem__)
        columns = {parent: column for column, parent in enumerate(parents)}
        matrix = np.zeros((len(rows), len(parents)))
        for row, edges in zip(matrix, rows, strict=True):
            row[[columns[parent] for parent, _ in edges]] = [float(weight) for _, weight in edges]
        inputs = self._columns(parents), self.constant(matrix), self.constant(biases)
        return self.run("Gemm", *inputs, transB=1)

    def _polynomials(self, z: str, coefficients: Sequence[Sequence[mpq]]) -> str:
        """By Horner's rule. A constant one still takes z's shape."""
        *lower, value = map(self.constant, zip(*coefficients, strict=True))
        if not lower:
            return self.run("Add", self.run("Mul", z, self.constant(0)), value)
        for coefficient in reversed(lower):
            value = self.run("Add", self.run("Mul", value, z), coefficient)
        return value


def _trunc(writer: _Writer, z: str) -> str:
    above, below = (
        writer.run("Floor", writer.run("Relu", side)) for side in (z, writer.run("Neg", z))
    )
    return writer.run("Sub", above, below)


def _direct(operator: str) -> Callable[[_Writer, str], str]:
    return lambda writer, z: writer.run(operator, z)


def _logarithm(base: int) -> Callable[[_Writer, str], str]:
    return lambda w, z: w.run("Div", w.run("Log", z), w.run("Log", w.constant(base)))


_SAME_NAME = (
    *("relu", "abs", "sign", "floor", "ceil", "round", "sqrt", "exp", "log", "sin", "cos", "tan"),
    *("asin", "acos", "atan", "sinh", "cosh", "tanh", "erf", "sigmoid", "softplus"),
)
_ACTIVATIONS: dict[str, Callable[[_Writer, str], str]] = {
    **{name: _direct(name.title()) for name in _SAME_NAME},
    "identity": lambda w, z: z,
    "trunc": _trunc,
    "step": lambda w, z: w.run(
        "Sub", w.constant(ONE), w.run("Relu", w.run("Neg", w.run("Sign", z)))
    ),
    "exp2": lambda w, z: w.run("Pow", w.constant(2), z),
    "expm1": lambda w, z: w.run("Sub", w.run("Exp", z), w.constant(ONE)),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "log1p": lambda w, z: w.run("Log", w.run("Add", z, w.constant(ONE))),
    "erfc": lambda w, z: w.run("Sub", w.constant(ONE), w.run("Erf", z)),
}
