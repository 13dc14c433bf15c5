"""A graph's nodes as plain values, in an order in which they can run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ...errors import BadInput
from ...kernel.errors import Rejected
from .messages import GraphProto, NodeProto, attribute_value

DEFAULT_DOMAINS = ("", "ai.onnx")


@dataclass
class Step:
    operator: str  # with its domain in front, unless that is the default one
    name: str
    inputs: list[str]  # "" where an optional one is left out
    outputs: list[str]
    attributes: dict[str, Any] = field(default_factory=dict)
    captured: list[str] = field(default_factory=list)  # what its subgraphs read from outside

    @staticmethod
    def of(node: NodeProto) -> Step:
        name = node.name or next(iter(node.output), "")
        step = Step(operator_name(node), name, list(node.input), list(node.output))
        with about(str(step)):
            step.attributes = {item.name: attribute_value(item) for item in node.attribute}
            if len(step.attributes) < len(node.attribute):
                raise BadInput("an attribute is given twice")
        step.captured = [name for graph in subgraphs(node) for name in _free_names(graph)]
        return step

    @property
    def reads(self) -> list[str]:
        return [name for name in (*self.inputs, *self.captured) if name]

    def __str__(self) -> str:
        return f"{self.operator} node {self.name!r}"


@contextmanager
def about(place: str) -> Iterator[None]:
    """Name the place in a refusal. numpy reports ill-formed data with these errors."""
    try:
        yield
    except (Rejected, ValueError, IndexError, OverflowError, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise BadInput(f"{place}: {reason}") from None


def operator_name(node: NodeProto) -> str:
    return node.op_type if node.domain in DEFAULT_DOMAINS else f"{node.domain}.{node.op_type}"


def subgraphs(node: NodeProto) -> list[GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def every_node(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    """Those of subgraphs too."""
    for node in nodes:
        yield node
        for graph in subgraphs(node):
            yield from every_node(graph.node)


def _free_names(graph: GraphProto) -> list[str]:
    own = {value.name for value in graph.input} | {proto.name for proto in graph.initializer}
    read = [output.name for output in graph.output]
    for node in graph.node:
        own.update(node.output)
        read += [*node.input, *(name for inner in subgraphs(node) for name in _free_names(inner))]
    return [name for name in read if name and name not in own]


def require_distinct(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"the tensor {name!r} is defined twice")


def in_order(graph: GraphProto, sources: Collection[str]) -> list[Step]:
    steps = list(map(Step.of, graph.node))
    made = [(name, k) for k, step in enumerate(steps) for name in step.outputs if name]
    require_distinct([*sources, *(name for name, _ in made)])
    makers = dict(made)
    read = [name for step in steps for name in step.reads]
    for name in (*read, *(output.name for output in graph.output)):
        if name not in makers and name not in sources:
            raise BadInput(f"the tensor {name!r} is never defined")
    needs = {
        k: [makers[name] for name in step.reads if name in makers] for k, step in enumerate(steps)
    }
    try:
        return [steps[k] for k in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        raise BadInput(f"{steps[error.args[1][0]]} lies on a cycle") from None
