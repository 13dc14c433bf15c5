"""Evaluation node by node, in rationals and, where a value is irrational, in enclosures.

It runs any graph. A weighted sum is taken in integers over one denominator, so that it costs one
gcd and not one for each term.
"""

from collections.abc import Callable, Hashable, Sequence
from operator import mul
from typing import NamedTuple

from gmpy2 import lcm, mpq, mpz

from ...enclosure import NEGLIGIBLE, Enclosure, WideEnclosure
from ...errors import BadInput
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, require_bits
from ...kernel.errors import Rejected, require
from ...kernel.graph import Graph, Node
from ..activations import Real, Undecided, activate, length, simplest
from .slots import require_room

# A coordinate that is not rational is a function from a precision to an enclosure.
Coordinate = mpq | Callable[[int], Interval]

# Each is tried in turn, until every output has ACCURACY correct bits or is within NEGLIGIBLE.
PRECISIONS = (128, 512, 2048, limits.PRECISION)
ACCURACY = 80
_FEW_PARENTS = 2


class _Scaled(NamedTuple):
    """Rationals as integers over one denominator."""

    tops: list[mpz]
    bottom: mpz

    @staticmethod
    def of(values: Sequence[mpq]) -> "_Scaled":
        bottoms = [value.denominator for value in values]
        bottom = lcm(*bottoms)
        fits = bottom.bit_length() * len(values) <= limits.EXPANDED_BITS
        require(fits, f"the values pass the limit of {limits.EXPANDED_BITS} bits in all")
        pairs = zip(values, bottoms, strict=True)
        return _Scaled([value.numerator * (bottom // own) for value, own in pairs], bottom)


class _Arguments:
    """The values of some parents, and a 1 for the bias. The nodes of a dense layer share them."""

    def __init__(self, values: list[Real]) -> None:
        lows = [value.low if isinstance(value, Interval) else value for value in values]
        self._radii: list[mpz] = []
        if Interval not in map(type, values):
            self._centres, self._bottom = _Scaled.of(lows)
            return
        highs = [value.high if isinstance(value, Interval) else value for value in values]
        ends, bottom = _Scaled.of(lows + highs)
        pairs = list(zip(ends, ends[len(values) :], strict=False))
        self._centres, self._bottom = [high + low for low, high in pairs], 2 * bottom
        self._radii = [high - low for low, high in pairs]

    def times(self, weights: _Scaled, precision: int) -> Real:
        centre, bottom = sum(map(mul, weights.tops, self._centres)), weights.bottom * self._bottom
        if radius := sum(map(mul, map(abs, weights.tops), self._radii)):
            # Rounded outward in integers, which is quicker than reducing two long fractions.
            shift = max(precision + bottom.bit_length() - (abs(centre) + radius).bit_length(), 0)
            low, high = ((side * centre - radius) << shift for side in (1, -1))
            unit = mpz(1) << shift
            return Interval(mpq(low // bottom, unit), mpq(-(high // bottom), unit))
        return mpq(centre, bottom)


class DirectEvaluator:
    """Unless it is to be used just `once`, it keeps the weights of each long sum as integers."""

    def __init__(
        self, graph: Graph, names: Sequence[Hashable], slots: Sequence[int], *, once: bool = False
    ) -> None:
        self._graph, self._names, self._slots = graph, names, slots
        self._rows: dict[
            int, tuple[tuple[int, ...], _Scaled]
        ] = {}  # of the nodes with many parents
        previous: tuple[int, ...] = ()
        for index, node in enumerate(graph.nodes):
            if len(node.edges) > _FEW_PARENTS and not once:
                parents, weights = zip(*node.edges, strict=True)
                previous = previous if parents == previous else parents
                try:
                    self._rows[index] = previous, _Scaled.of([*weights, node.bias])
                except Rejected as error:
                    raise BadInput(f"node {names[index]!r}: {error}") from None

    def __call__(self, point: Sequence[Coordinate]) -> list[Real]:
        """The outputs. Every node must be defined at the point, even if no output reads it."""
        for precision in PRECISIONS:
            try:
                outputs = self._run(point, precision)
            except Undecided as error:
                if precision == PRECISIONS[-1]:
                    raise BadInput(f"{error}, even with {precision} bits") from None
            else:
                if all(map(_is_accurate, outputs)):
                    break
        return outputs

    def _run(self, point: Sequence[Coordinate], precision: int) -> list[Real]:
        graph, slots = self._graph, self._slots
        values: list[Real] = [x if isinstance(x, mpq) else simplest(x(precision)) for x in point]
        values += [ZERO] * (max(slots) + 1 - len(point))
        unchecked, gathered = 0, None
        for index in range(graph.inputs, len(graph.nodes)):
            node = graph.nodes[index]
            try:
                if index in self._rows:
                    parents, weights = self._rows[index]
                    if parents is not gathered:
                        gathered = parents
                        arguments = _Arguments([*(values[slots[k]] for k in parents), ONE])
                    value = activate(node, arguments.times(weights, precision), precision)
                else:
                    terms = [values[slots[parent]] * weight for parent, weight in node.edges]
                    value = _value(node, terms, precision)
                values[slots[index]] = value
                unchecked += length(value)
                if unchecked > limits.NUMBER_BITS:
                    require_room(map(length, values))
                    unchecked = 0
            except Rejected as error:
                kind = Undecided if isinstance(error, Undecided) else BadInput
                raise kind(f"node {self._names[index]!r}: {error}") from None
        return [values[slots[index]] for index in graph.outputs]


def _value(node: Node, terms: list[Real], precision: int) -> Real:
    if node.activation == "product":
        require_bits(length(terms[0]) + length(terms[1]))
        return _shortened(terms[0] * terms[1] + node.bias, precision)
    return activate(node, _shortened(sum(terms, node.bias), precision), precision)


def _shortened(value: Real, precision: int) -> Real:
    if isinstance(value, mpq):
        return value
    return value.rounded(precision) if value.width else value.low


def as_enclosure(value: Interval) -> Enclosure:
    return (Enclosure if _is_accurate(value) else WideEnclosure)(value.low, value.high)


def _is_accurate(value: Real) -> bool:
    return isinstance(value, mpq) or value.width <= max(abs(value).low / 2**ACCURACY, NEGLIGIBLE)
