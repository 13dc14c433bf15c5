"""The network that users hold."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NoReturn

from gmpy2 import mpq

from ..collector import collector_paused
from ..errors import BadInput
from ..files import PathLike
from ..kernel.arithmetic.interval import Interval
from ..kernel.graph import Graph
from .coerce import is_sequence, to_list, to_rational, whole_array
from .evaluation.direct import as_enclosure
from .evaluation.evaluator import Evaluator
from .layers import Layer, dense_graph, dense_layers
from .pieces import PIECE_LIMIT, Piece, affine_pieces
from .signature import Signature

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# An mpq, an Enclosure or a tuple of them. Only the graph decides which, so no type checker can.
Value = Any


class Network:
    """An immutable snapshot of a graph, evaluated exactly.

    Each node applies its "activation" to its "bias" plus the sum of its parents times each
    edge's "weight". Two networks are equal when their flat graphs are, whatever the node names.

    >>> import networkx as nx
    >>> graph = nx.DiGraph()
    >>> graph.add_node("y", activation="relu", bias="-1/3")
    >>> graph.add_edge("x", "y", weight=2)
    >>> print(Network(graph, inputs=["x"], outputs=["y"])("1/2"))
    2/3
    """

    flat: Graph
    names: tuple[Hashable, ...]  # the label of each node of `flat`
    signature: Signature  # empty, unless it was read from ONNX

    def __init__(
        self, graph: nx.DiGraph[Any], inputs: Sequence[Hashable], outputs: Sequence[Hashable]
    ) -> None:
        from .digraph import flatten

        flat, names = flatten(graph, inputs, outputs)
        vars(self).update(flat=flat, names=names, signature=Signature())

    @classmethod
    def from_flat(
        cls,
        graph: Graph,
        names: Iterable[Hashable] | None = None,
        signature: Signature | None = None,
    ) -> Network:
        """Wrap a kernel graph. Without `names`, each node is labelled by its index.

        A point that does not suit an integer input of `signature` is not evaluated.
        """
        count = len(graph.nodes)
        labels = tuple(range(count) if names is None else names)
        if names is not None and not len(set(labels)) == len(labels) == count:
            raise BadInput(f"{count} nodes need {count} different names")
        network = cls.__new__(cls)
        vars(network).update(flat=graph, names=labels, signature=signature or Signature())
        return network

    @classmethod
    def from_layers(
        cls, layers: Iterable[tuple[Any, Any]], activation: str | Sequence[str] | None = None
    ) -> Network:
        """A fully connected network from pairs (W, b), each meaning x -> W @ x + b.

        W has shape (outputs, inputs), as in PyTorch; b may be None. One `activation` applies to
        every layer but the last. A list gives each layer its own, the last included. The default
        is ReLU, or for layers from `to_layers` the activations that they had.

        >>> print(Network.from_layers([([[1], [-1]], [0, 0]), ([[1, 1]], None)])(-3))
        3
        """
        return cls.from_flat(dense_graph(layers, activation))

    @cached_property
    def graph(self) -> nx.DiGraph[Any]:
        """The network as a read-only networkx graph. `graph.copy()` can be edited."""
        from .digraph import unflatten

        return unflatten(self.flat, self.names)

    @property
    def inputs(self) -> list[Hashable]:
        return list(self.names[: self.flat.inputs])

    @property
    def outputs(self) -> list[Hashable]:
        return [self.names[index] for index in self.flat.outputs]

    @property
    def width(self) -> int:
        """The most nodes with a non-identity activation at one depth."""
        return self.flat.width

    @property
    def depth(self) -> int:
        """The most nodes with a non-identity activation on one path."""
        return self.flat.depth

    @property
    def size(self) -> int:
        """The number of nodes with a non-identity activation."""
        return self.flat.size

    def __call__(self, *point: object) -> Value:
        """The exact output, or a tuple of them. Give one number per input, or one list.

        At an algebraic point, such as sympy.sqrt(2) or "sqrt(2)", outputs are exact sympy numbers.
        Any other output that is not known to be rational is an `Enclosure`. Given a builder's
        signals, it adds a copy of the network to that builder.
        """
        values = _coordinates(point[0] if len(point) == 1 else point)
        for value in values:
            if builder := getattr(value, "_builder", None):
                return builder.apply(self, *values)
        exact = self._point(values)
        if _is_rational(exact):
            return _unwrap(self._evaluator.at(exact))
        from .evaluation.irrational import values_at

        return _unwrap(values_at(self.flat, self.names, self._evaluator.directly, exact))

    def evaluate_many(self, points: Iterable[object]) -> list[Value]:
        """The output at each point. With one input, a point may be a bare number."""
        with collector_paused():
            exact = self._points(points)
            if not _is_rational(chain.from_iterable(exact)):
                return _each(self, exact)
            return list(map(_unwrap, self._evaluator.at_each(exact)))

    def trace(self, *point: object) -> nx.DiGraph[Any]:
        """A copy of `graph` in which each node has its `value` at this point.

        >>> absolute = Network.from_layers([([[1], [-1]], None), ([[1, 1]], None)])
        >>> print(*[value for _, value in absolute.trace(-3).nodes(data="value")])
        -3 0 3 3
        """
        with collector_paused():
            graph = self.graph.copy()
        for name, value in zip(self.names, self.node_values(*point), strict=True):
            graph.nodes[name]["value"] = value
        return graph

    def node_values(self, *point: object) -> list[Value]:
        """The value of each node at this point, in the order of `names`."""
        values = self._exposed(*point)
        return list(values) if len(self.names) > 1 else [values]

    def pieces(
        self, low: object, high: object, *, output: int | None = None, limit: int = PIECE_LIMIT
    ) -> list[Piece]:
        """The affine pieces on [low, high], left to right, of a network with one input.

        `output` is the position of the wanted output where there are several. The request is
        refused if any node has more than `limit` pieces.
        """
        count = len(self.flat.outputs)
        if output is None and count == 1:
            output = 0
        if type(output) is not int or not 0 <= output < count:
            raise BadInput(f"choose an output with output=0 to output={count - 1}")
        ends = to_rational(low), to_rational(high)
        return affine_pieces(self.flat, self.names, self.flat.outputs[output], *ends, limit)

    def to_sympy(self) -> Any:
        """A sympy expression in x, or in x1, x2, ...; a tuple where there are several outputs."""
        from .symbolic import expressions

        outputs = expressions(self.flat, self.names)
        return outputs[0] if len(outputs) == 1 else outputs

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write ONNX, GraphML or DOT if the extension names one, and otherwise a network file.

        ONNX is refused if its floats cannot hold every weight exactly. A file that `save` did not
        write is replaced only with `overwrite`.
        """
        from ..formats.save import Labelled, save

        save(Labelled(self.flat, self.names), path, overwrite=overwrite)

    def to_layers(self) -> list[Layer]:
        """The same function as pairs (W, b) of exact numpy arrays, which `from_layers` reads.

        Each pair also has `activations`, one for each row. A value that skips a layer is carried
        across it by added ReLU nodes.

        >>> [(W, b)] = Network.from_layers([([["1/3", 2]], [5])]).to_layers()
        >>> print(W.shape, W[0, 0], b[0])
        (1, 2) 1/3 5
        """
        return dense_layers(self.flat, self.names)

    def plot(self, low: object, high: object, *, axes: Axes | None = None) -> Figure:
        """A matplotlib figure of the outputs on [low, high], or of one output on that square.

        Affine pieces are drawn exactly, with their jumps; anything else is sampled.
        """
        from .evaluation.irrational import approximately
        from .plotting import plot

        return plot(self, approximately(low), approximately(high), axes)

    def _repr_svg_(self) -> str | None:
        """What Jupyter shows for a small network."""
        from ..report.diagram import diagram, is_small

        return diagram(self.flat).decode() if is_small(self.flat) else None

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.flat, self.names)

    @cached_property
    def _exposed(self) -> Network:
        """The same network, with every node an output."""
        flat = Graph(self.flat.inputs, self.flat.nodes, tuple(range(len(self.names))))
        return Network.from_flat(flat, self.names, Signature(self.signature.inputs))

    @cached_property
    def _integer_inputs(self) -> dict[int, tuple[int, int]]:
        return dict(self.signature.integer_inputs())

    def _points(self, points: Any) -> list[tuple[Any, ...]]:
        count = self.flat.inputs
        shape = tuple(getattr(points, "shape", ()))
        if shape[1:] == (count,) or (len(shape), count) == (1, 1):
            numbers = whole_array(points, len(shape))
            if numbers is not None and not self._integer_inputs:
                return list(zip(*[iter(numbers)] * count, strict=True))
        return _each(self._point, to_list(points, "points"))

    def _point(self, point: Any) -> tuple[Any, ...]:
        given = _coordinates(point)
        try:
            values = tuple(map(to_rational, given))
        except BadInput:
            from .evaluation.irrational import coordinate

            values = tuple(map(coordinate, given))
        if len(values) != self.flat.inputs:
            plural = "s" * (self.flat.inputs > 1)
            raise BadInput(f"the network takes {self.flat.inputs} input{plural}, not {len(values)}")
        for index, (low, high) in self._integer_inputs.items():
            x = values[index]
            if not isinstance(x, mpq) or x.denominator != 1 or not low <= x <= high:
                raise BadInput(f"input {index + 1} takes only whole numbers from {low} to {high}")
        return values

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Network is immutable; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Network is immutable; make a new one")

    def __eq__(self, other: object) -> bool:
        return self.flat == other.flat if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.flat.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network.from_flat, (self.flat, self.names, self.signature)

    def __repr__(self) -> str:
        return (
            f"Network(inputs={self.flat.inputs}, outputs={len(self.flat.outputs)}, "
            f"width={self.width}, depth={self.depth}, size={self.size})"
        )


def _is_rational(values: Iterable[object]) -> bool:
    return set(map(type, values)) <= {mpq}


def _each(function: Callable[[Any], Any], points: Iterable[Any]) -> list[Any]:
    results: list[Any] = []
    try:
        for point in points:
            results.append(function(point))
    except BadInput as error:
        raise BadInput(f"point {len(results) + 1}: {error}") from None
    return results


def _coordinates(point: object) -> Sequence[Any]:
    if type(point) is tuple:
        return point
    return to_list(point, "a point") if is_sequence(point) else [point]


def _unwrap(outputs: Sequence[Any]) -> Value:
    values = [as_enclosure(v) if isinstance(v, Interval) else v for v in outputs]
    return values[0] if len(values) == 1 else tuple(values)
