"""Expanding a model's own functions."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ...errors import BadInput
from .messages import ModelProto, NodeProto, parsed_model
from .operators import OPERATORS
from .steps import every_node, operator_name

NODE_LIMIT = 2**17  # once expanded, which is as many as can be run within the limit on work


def expanded(model: ModelProto) -> ModelProto:
    """The onnx package's inliner drops defaults and unknown attributes, so it is given neither."""
    from onnx import ModelProto as Whole
    from onnx.inliner import inline_local_functions

    whole = Whole.FromString(model.SerializeToString())
    functions = {(f.domain, f.name, f.overload): f for f in whole.functions}
    if len(functions) < len(whole.functions):
        raise BadInput("a function is defined twice")
    _require_few_nodes(whole.graph.node, functions)
    nodes = [node for part in (whole.graph, *whole.functions) for node in part.node]
    calls = list(_calls(nodes, functions))
    for call, function in calls:
        _complete(call, function)
    _require_certain_defaults(functions, calls)
    try:
        return parsed_model(inline_local_functions(whole).SerializeToString())
    except Exception as error:  # its C++ raises several kinds
        raise BadInput(f"its functions cannot be expanded: {error}") from None


def _key(node: NodeProto) -> tuple[str, str, str]:
    return node.domain, node.op_type, node.overload


def _calls(nodes: Iterable[NodeProto], functions: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    return ((node, functions[_key(node)]) for node in every_node(nodes) if _key(node) in functions)


def _require_few_nodes(nodes: Iterable[NodeProto], functions: dict[Any, Any]) -> None:
    @cache
    def size(key: tuple[str, str, str]) -> int:
        return total(functions[key].node) if key in functions else 1

    def total(nodes: Iterable[NodeProto]) -> int:
        return sum(size(_key(node)) for node in every_node(nodes))

    try:
        if total(nodes) > NODE_LIMIT:
            raise BadInput(f"its functions expand past the limit of {NODE_LIMIT} nodes")
    except RecursionError:
        raise BadInput("its functions call themselves, or are nested too deeply") from None


def _complete(call: NodeProto, function: Any) -> None:
    name, given = operator_name(call), {attribute.name for attribute in call.attribute}
    if name in OPERATORS:
        raise BadInput(f"the function {name} has an operator's name, so runtimes may ignore it")
    defaults = {default.name: default for default in function.attribute_proto}
    if unknown := given - defaults.keys() - set(function.attribute):
        raise BadInput(f"the function {name} has no attribute {min(unknown)!r}")
    call.attribute.extend(default for key, default in defaults.items() if key not in given)


def _require_certain_defaults(functions: dict[Any, Any], calls: list[tuple[Any, Any]]) -> None:
    """A function may hand on an attribute that it was not given, to one that has a default."""
    omitted = {
        (_key(call), name)
        for call, function in calls
        for name in set(function.attribute)
        - {a.name for a in call.attribute if not a.ref_attr_name}
    }
    for key, outer in functions.items():
        for call, inner in _calls(outer.node, functions):
            defaults = {default.name for default in inner.attribute_proto}
            for attribute in call.attribute:
                if attribute.name in defaults and (key, attribute.ref_attr_name) in omitted:
                    raise BadInput(
                        f"the function {outer.name} hands on the attribute "
                        f"{attribute.ref_attr_name!r}, which may be absent; give it a value"
                    )
