"""Running a graph on exact tensors, which builds the network."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from gmpy2 import mpq

from ...errors import BadInput
from .affine import Affine, Element
from .analysis import constant_names, guarded, refuse_nan_tests, rounded_names
from .call import Call, Operator, Value
from .gates import NODE_TERMS, Gates
from .messages import GraphProto, TensorProto, type_name
from .operators import FLOAT_ONLY, OPERATORS
from .steps import Step, about, in_order, require_distinct
from .tensors import FLOATS, INTEGER_RANGES, Tensor, element_count, nearest_float


class Interpreter:
    def __init__(self, gates: Gates, opset: int, folder: Path) -> None:
        self._gates, self._opset, self._folder = gates, opset, folder

    def run(self, graph: GraphProto, given: Mapping[str, Value]) -> list[Value]:
        """The graph's outputs. `given` has its inputs, and whatever it reads from outside."""
        require_distinct([proto.name for proto in graph.initializer])
        if graph.sparse_initializer:
            raise BadInput("sparse initializers are not supported")
        values = dict(given)
        for proto in graph.initializer:
            with about(f"tensor {proto.name!r}"):
                self._gates.charge(element_count(proto.dims))
                values[proto.name] = Tensor.from_proto(proto, self._folder)
        steps, outputs = in_order(graph, values), [output.name for output in graph.output]
        constants = constant_names(steps, [n for n, value in values.items() if _is_constant(value)])
        refuse_nan_tests(steps, constants)
        steps, rounded = guarded(steps, outputs, constants), rounded_names(steps, constants)
        # Each tensor is dropped after its last use: affine forms take far more room than floats.
        reads = Counter([*outputs, *(name for step in steps for name in step.reads)])
        for step in steps:
            with about(str(step)):
                wanted = [reads[name] > 0 for name in step.outputs]
                results = self._step(step, values, wanted, not rounded.isdisjoint(step.outputs))
            values.update(zip(step.outputs, results, strict=False))
            for name in step.reads:
                reads[name] -= 1
                if not reads[name]:
                    del values[name]
        return [values[name] for name in outputs]

    def _step(
        self, step: Step, values: dict[str, Value], wanted: list[bool], is_rounded: bool
    ) -> list[Value]:
        operator, inputs = (
            OPERATORS[step.operator],
            [values.get(name) if name else None for name in step.inputs],
        )
        if step.operator in FLOAT_ONLY and any(_is_integer(value) for value in inputs[:1]):
            raise BadInput("it is read only for float tensors")
        _require_taken(operator, step.inputs, inputs)
        self._gates.charge(16 * NODE_TERMS)  # so that a loop of small steps ends soon
        run_graph = partial(self._subgraph, {name: values[name] for name in step.captured})
        call = Call(
            self._gates, inputs, step.attributes, wanted, self._opset, self._folder, run_graph
        )
        self._gates.approximate = is_rounded
        result = operator.run(call)
        results: list[Value] = [*result] if isinstance(result, list) else [result]
        for name in step.attributes:
            if name not in call.read and name not in operator.ignores:
                raise BadInput(f"unsupported attribute {name!r}")
        for position, name in enumerate(step.inputs):
            if name and position not in call.read:
                raise BadInput(f"its input {position + 1}, {name!r}, is not supported")
        for position, name in enumerate(step.outputs[len(results) :], len(results)):
            if wanted[position]:
                raise BadInput(f"its output {position + 1}, {name!r}, is not supported")
        return [
            _in_its_type(call, value, operator, is_rounded) if isinstance(value, Tensor) else value
            for value in results
        ]

    def _subgraph(
        self, captured: Mapping[str, Value], graph: GraphProto, arguments: Sequence[Value]
    ) -> list[Value]:
        if len(arguments) != len(graph.input):
            raise BadInput(f"its graph takes {len(graph.input)} inputs, not {len(arguments)}")
        own = {name for node in graph.node for name in node.output}
        given = {name: value for name, value in captured.items() if name not in own}
        return self.run(
            graph, given | {v.name: x for v, x in zip(graph.input, arguments, strict=True)}
        )


def _is_constant(value: Value) -> bool:
    return isinstance(value, Tensor) and value.profile.is_constant


def _is_integer(value: Value | None) -> bool:
    return isinstance(value, Tensor) and value.is_integer


def _require_taken(
    operator: Operator, names: Sequence[str], inputs: Sequence[Value | None]
) -> None:
    for name, value in zip(names, inputs, strict=True):
        if isinstance(value, Tensor) and operator.takes != "anything":
            if value.type == TensorProto.STRING:
                raise BadInput(f"{name!r} holds strings")
            if operator.takes == "numbers" and not value.profile.is_finite:
                raise BadInput(f"{name!r} holds an infinity")


def _in_its_type(call: Call, tensor: Tensor, operator: Operator, is_rounded: bool) -> Tensor:
    call.gates.charge(tensor.size)
    if is_rounded and tensor.type in FLOATS:
        return call.map(lambda z: nearest_float(z, tensor.type) if type(z) is mpq else z, tensor)
    if not (operator.overflows and tensor.is_integer):
        return tensor
    low, high = INTEGER_RANGES[tensor.type]
    fitted = call.gates.wrapped
    if operator.via:  # past these ends it is rounded or saturated, where the standard is exact
        most = 2 ** FLOATS[operator.via][0]
        low, high, fitted = max(low, -most), min(high, most), call.gates.defined_within

    def wrapped(z: Element) -> Element:
        if isinstance(z, Affine):
            return fitted(z, low, high)
        if not low <= z <= high:
            raise BadInput(f"a constant overflows {type_name(tensor.type)}")
        return z

    return call.map(wrapped, tensor)
