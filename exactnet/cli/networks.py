"""`exactnet eval` and `exactnet info`."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from gmpy2 import mpq

from ..collector import collector_paused
from ..enclosure import Enclosure
from ..errors import BadInput
from ..formats.load import load
from ..formats.points import read_points
from ..kernel.arithmetic.interval import Interval
from ..network.binary import binary
from ..network.coerce import to_rational
from ..network.network import Network, Value
from ..report.wording import counted
from .names import readable
from .status import Status
from .terminal import emit, printable, say, table, wrap

Spelled = str | list[str]  # a number, or the ends of an enclosure

_DIGITS = 20  # of an enclosure's ends
_PLACES = 64  # of a binary expansion that cannot be shown whole


@collector_paused()
def evaluate(
    file: str,
    point: Sequence[str],
    points_file: str | None,
    as_json: bool,
    *,
    trace: bool,
    in_binary: bool,
) -> Status:
    if bool(point) == (points_file is not None):
        raise BadInput("give either one number for each input, or --points FILE")
    if trace and points_file is not None:
        raise BadInput("--trace follows one point; give its numbers in place of --points")
    network = load(file)
    inputs, several = network.flat.inputs, len(network.flat.outputs) > 1
    points: Sequence[Sequence[object]]
    if points_file is not None:
        points = read_points(points_file, inputs)
        values = network.evaluate_many(points)
    elif len(point) == inputs:
        points = [list(map(_read, point))]
        values = [network(points[0])]
    else:
        advice = "; for several points, use --points FILE" if len(point) % inputs == 0 else ""
        raise BadInput(f"the network takes {counted(inputs, 'input')}, not {len(point)}{advice}")
    rows = values if several else [(value,) for value in values]
    spell = _in_binary if in_binary else _in_json if as_json else _in_decimal
    nodes = _trace(network, points[0], spell) if trace else []
    # Not `say` or `emit`: these are our own digits, perhaps millions of them.
    if as_json:
        traced = {"nodes": nodes} if trace else {}
        lines = [
            json.dumps({"x": list(map(spell, x)), "outputs": list(map(spell, row)), **traced})
            for x, row in zip(points, rows, strict=True)
        ]
    elif trace:
        lines = _trace_table(nodes)
    elif points_file is None:
        lines = [_text(spell(value)) for value in rows[0]]
    else:
        lines = [" ".join([_text(spell(value)) for value in row]) for row in rows]
    print("\n".join(lines), flush=True)
    return Status.OK


def _read(text: str) -> object:
    """A rational, or else the text, which may be a constant such as pi/4."""
    try:
        return to_rational(text)
    except BadInput:
        return text


def _exact(value: Value) -> str:
    if isinstance(value, mpq | str):
        return str(value)
    from ..network.sympy_text import expression_text

    return expression_text(value)


def _in_json(value: Value) -> Spelled:
    return list(map(str, value)) if isinstance(value, Enclosure) else _exact(value)


def _in_decimal(value: Value) -> Spelled:
    if isinstance(value, Enclosure):
        from ..report.numbers import decimal

        return [decimal(value.lower, "down", _DIGITS), decimal(value.upper, "up", _DIGITS)]
    return _exact(value)


def _in_binary(value: Value) -> Spelled:
    if isinstance(value, Enclosure):
        ends = Interval(*value).rounded(_PLACES)
        return [binary(ends.low), binary(ends.high)]
    if isinstance(value, str):  # an irrational coordinate, as it was typed
        return value
    try:
        return binary(value)
    except BadInput:  # it is irrational, or its period is too long
        return binary(value, _PLACES)


def _text(value: Spelled) -> str:
    """An enclosure has no space in it, since spaces separate the outputs."""
    return value if isinstance(value, str) else f"[{','.join(value)}]"


def _trace(
    network: Network, point: Sequence[object], spell: Callable[[Value], Spelled]
) -> list[dict[str, Any]]:
    flat, outputs = network.flat, set(network.flat.outputs)
    return [
        {
            "node": str(network.names[index]),
            "layer": str(flat.levels[index]),
            "activation": flat.nodes[index].activation,
            "output": index in outputs,
            "value": spell(value),
        }
        for index, value in enumerate(network.node_values(point))
    ]


def _trace_table(nodes: list[dict[str, Any]]) -> list[str]:
    """Not `table`, which would break a long value across lines."""
    rows = [("node", "layer", "activation", "value")]
    for node in nodes:
        role = f"{node['activation']} (output)" if node["output"] else node["activation"]
        rows.append((printable(node["node"]), node["layer"], role, _text(node["value"])))
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    return ["  ".join(map(str.ljust, row, [*widths, 0])) for row in rows]


@collector_paused()
def describe(file: str, as_json: bool) -> Status:
    from ..report.labels import label

    graph = load(file).flat
    sizes = {"inputs": graph.inputs, "outputs": len(graph.outputs), **graph.measurements()}
    gates = sorted(Counter(node.activation for node in graph.nodes[graph.inputs :]).items())
    if as_json:
        counts = {gate: str(count) for gate, count in gates}
        emit({k: str(v) for k, v in sizes.items()} | {"gates": counts, "digest": graph.digest})
    else:
        rows = [
            ("size (nonlinear nodes)" if k == "size" else label(k), str(v))
            for k, v in sizes.items()
        ]
        rows.append(("gates", ", ".join(f"{count} {gate}" for gate, count in gates) or "none"))
        say(*wrap(readable(graph.digest, {graph.digest: file})), *table(rows, "  "))
    return Status.OK
