"""`exactnet eval` and `exactnet info`."""

from collections import Counter
from collections.abc import Sequence

from ..errors import BadInput
from ..formats.load import load
from ..formats.points import read_points
from ..network.coerce import to_rational
from ..report.labels import label
from .names import readable
from .status import Status
from .terminal import counted, emit, say, table, wrap


def evaluate(file: str, point: Sequence[str], points_file: str | None, as_json: bool) -> Status:
    if bool(point) == (points_file is not None):
        raise BadInput("give either one number for each input, or --points FILE")
    network = load(file)
    inputs = network.flat.inputs
    points = (
        [tuple(map(to_rational, point))]
        if points_file is None
        else read_points(points_file, inputs)
    )
    if len(points[0]) != inputs:
        advice = "; for several points, use --points FILE" * (len(point) % inputs == 0)
        raise BadInput(f"the network takes {counted(inputs, 'input')}, not {len(point)}{advice}")
    values = [network(points[0])] if points_file is None else network.evaluate_many(points)
    rows = [list(map(str, value if isinstance(value, tuple) else [value])) for value in values]
    if as_json:
        for x, outputs in zip(points, rows, strict=True):
            emit({"x": list(map(str, x)), "outputs": outputs})
    else:
        # Not `say`: these are our own digits, perhaps millions of them.
        print("\n".join(rows[0] if points_file is None else map(" ".join, rows)), flush=True)
    return Status.OK


def describe(file: str, as_json: bool) -> Status:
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
