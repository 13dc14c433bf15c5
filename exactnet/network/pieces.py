"""The exact affine pieces of a network with one input.

A function is a list of segments, each running from its own cut to the next segment's. A cut
(x, after) lies just before the point x or just after it, which settles open and closed ends.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import BadInput
from ..kernel import limits
from ..kernel.arithmetic.numbers import HALF, ONE, ZERO, bit_size, ceiling, floor, require_bits
from ..kernel.errors import Rejected, require
from ..kernel.graph import Graph, Node
from .coerce import to_rational
from .slots import assign_slots

PIECE_LIMIT = 2**17
_SEGMENT_BITS = 1024  # roughly the memory that a segment takes apart from its digits

Cut = tuple[mpq, bool]
Segment = tuple[Cut, mpq, mpq]  # start, slope, intercept
Function = list[Segment]


class Piece(NamedTuple):
    """slope * x + intercept between low and high. `x in piece` respects open ends."""

    low: mpq
    high: mpq
    low_closed: bool
    high_closed: bool
    slope: mpq
    intercept: mpq

    def __contains__(self, x: object) -> bool:
        cut = to_rational(x), False
        return (self.low, not self.low_closed) <= cut < (self.high, self.high_closed)

    def __call__(self, x: object) -> mpq:
        return self.slope * to_rational(x) + self.intercept

    def __str__(self) -> str:
        interval = f"{'(['[self.low_closed]}{self.low}, {self.high}{')]'[self.high_closed]}"
        if not self.slope:
            return f"{interval}: {self.intercept}"
        constant = f" {'+-'[self.intercept < 0]} {abs(self.intercept)}" if self.intercept else ""
        return f"{interval}: {self.slope}*x{constant}"


def affine_pieces(
    graph: Graph, names: Sequence[Hashable], output: int, low: mpq, high: mpq, limit: int
) -> list[Piece]:
    """The pieces of node `output`. Where two pieces agree at a point, the right one owns it."""
    if graph.inputs != 1:
        raise BadInput(f"pieces need a network with one input, not {graph.inputs}")
    if low > high:
        raise BadInput("the interval is empty: its low end is above its high end")
    for name, node in zip(names[1:], graph.nodes[1:], strict=True):
        if node.activation not in _ACTIVATIONS:
            raise BadInput(f"node {name!r} is a {node.activation} node, which has no affine pieces")
    interval = _Interval(low, high, limit)
    slots = assign_slots(Graph(1, graph.nodes, (output,)))
    functions = {0: interval.tidy([(interval.start, ONE, ZERO)])}
    lengths = {0: max(bit_size(low), bit_size(high))}  # of the longest number in each function
    stored = lengths[0] + _SEGMENT_BITS
    for index, node in enumerate(graph.nodes[1 : output + 1], 1):
        terms = [(weight, slots[parent]) for parent, weight in node.edges if weight]
        try:
            length = bit_size(node.bias)
            length += max([bit_size(weight) + lengths[slot] for weight, slot in terms], default=0)
            require_bits(length)
            interval.room = (limits.EXPANDED_BITS - stored) // (length + _SEGMENT_BITS)
            function = interval.apply(node, [(weight, functions[slot]) for weight, slot in terms])
        except Rejected as error:
            raise BadInput(f"node {names[index]!r}: {error}") from None
        slot = slots[index]
        if slot in functions:
            stored -= len(functions[slot]) * (lengths[slot] + _SEGMENT_BITS)
        functions[slot] = function
        lengths[slot] = max(bit_size(v) for (x, _), m, c in function for v in (x, m, c))
        stored += len(function) * (lengths[slot] + _SEGMENT_BITS)
    return [
        Piece(start[0], end[0], not start[1], end[1], slope, intercept)
        for start, end, slope, intercept in interval.spans(functions[slots[output]])
    ]


class _Interval:
    """Arithmetic on piecewise-affine functions over one closed interval."""

    def __init__(self, low: mpq, high: mpq, limit: int) -> None:
        self.start, self.end = (low, False), (high, True)
        self.limit = limit
        self.room = limit  # how many more segments fit in memory

    def require_count(self, count: int) -> None:
        require(
            count <= self.limit,
            f"it has more than {self.limit} pieces; narrow the interval or raise `limit`",
        )
        require(count <= self.room, "the pieces pass the memory limit; narrow the interval")

    def spans(self, function: Function) -> Iterator[tuple[Cut, Cut, mpq, mpq]]:
        ends = [*(segment[0] for segment in function[1:]), self.end]
        for (start, slope, intercept), end in zip(function, ends, strict=True):
            yield start, end, slope, intercept

    def apply(self, node: Node, terms: list[tuple[mpq, Function]]) -> Function:
        z = self.tidy(_ACTIVATIONS[node.activation](self, self.combine(terms, node.bias)))
        self.require_count(len(z))
        return z

    def combine(self, terms: list[tuple[mpq, Function]], bias: mpq) -> Function:
        """Sweep the cuts of all the terms in order, adding the change that each one makes."""
        changes = [(self.start, ONE, ZERO, bias)]
        for weight, function in terms:
            slope = intercept = ZERO
            for cut, m, c in function:
                changes.append((cut, weight, m - slope, c - intercept))
                slope, intercept = m, c
        changes.sort(key=itemgetter(0))
        result: Function = []
        slope = intercept = ZERO
        for cut, group in groupby(changes, key=itemgetter(0)):
            for _, weight, m, c in group:
                slope += weight * m
                intercept += weight * c
            result.append((cut, slope, intercept))
            if len(result) > self.room:
                self.require_count(len(result))
        return result

    def relu(self, function: Function) -> Function:
        result: Function = []
        for start, end, slope, intercept in self.spans(function):
            left, right = slope * start[0] + intercept, slope * end[0] + intercept
            if left >= 0 and right >= 0:
                result.append((start, slope, intercept))
            elif left <= 0 and right <= 0:
                result.append((start, ZERO, ZERO))
            elif left < 0:
                result += [(start, ZERO, ZERO), ((-intercept / slope, False), slope, intercept)]
            else:
                result += [(start, slope, intercept), ((-intercept / slope, False), ZERO, ZERO)]
        return result

    def floor(self, function: Function) -> Function:
        result: Function = []
        for start, end, slope, intercept in self.spans(function):
            left, right = slope * start[0] + intercept, slope * end[0] + intercept
            # An open end at the top of the range stops short of an integer there.
            first = ceiling(left) - 1 if slope < 0 and start[1] else floor(left)
            last = ceiling(right) - 1 if slope > 0 and not end[1] else floor(right)
            if not result or result[-1][2] != first:
                result.append((start, ZERO, mpq(first)))
            self.require_count(len(result) + int(abs(last - first)))
            for k in range(first + 1, last + 1):  # rising: k starts where z = k
                result.append((((k - intercept) / slope, False), ZERO, mpq(k)))
            for k in range(first, last, -1):  # falling: k - 1 starts just after z = k
                result.append((((k - intercept) / slope, True), ZERO, mpq(k - 1)))
        return result

    def not_positive(self, function: Function) -> Function:
        """1 where the function is at most 0, and 0 elsewhere."""
        above = [(cut, -slope, 1 - intercept) for cut, slope, intercept in self.relu(function)]
        return self.floor(self.relu(above))

    def round_half(self, function: Function) -> Function:
        """floor(z/2 + 1/4). Its odd part is z rounded to the nearest integer, a tie to even."""
        return self.floor(self.combine([(HALF, function)], HALF / 2))

    def odd(self, half: Callable[[Function], Function], function: Function) -> Function:
        """half(z) - half(-z)."""
        return self.combine([(ONE, half(function)), (-ONE, half(_negated(function)))], ZERO)

    def tidy(self, function: Function) -> Function:
        """The one shortest form: a point joins the piece on its right if it can, else its left."""
        result: Function = []
        for start, end, slope, intercept in self.spans(function):
            x, after = start
            if result and result[-1][1:] == (slope, intercept):
                continue
            value = slope * x + intercept
            if result and result[-1][1] * x + result[-1][2] == value:
                if end[0] == x:  # a lone point that continues the piece on its left
                    continue
                if after:
                    start = x, False
                    if result[-1][0] == start:  # the piece on the left was that point alone
                        result.pop()
            elif end[0] == x:
                slope, intercept = ZERO, value
            result.append((start, slope, intercept))
        return result


def _negated(function: Function) -> Function:
    return [(cut, -slope, -intercept) for cut, slope, intercept in function]


_ACTIVATIONS: dict[str, Callable[[_Interval, Function], Function]] = {
    "identity": lambda on, z: z,
    "relu": _Interval.relu,
    "abs": lambda on, z: on.combine([(ONE, on.relu(z)), (ONE, on.relu(_negated(z)))], ZERO),
    "sign": lambda on, z: on.odd(on.not_positive, _negated(z)),
    "floor": _Interval.floor,
    "ceil": lambda on, z: _negated(on.floor(_negated(z))),
    "trunc": lambda on, z: on.odd(lambda side: on.floor(on.relu(side)), z),
    "round": lambda on, z: on.odd(on.round_half, z),
}
