"""The exact affine pieces of a network with one input, from the kernel's sweep."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import BadInput, as_bad_input
from ..kernel.arithmetic.numbers import ZERO
from ..kernel.errors import Rejected
from ..kernel.facts import Range
from ..kernel.graph import Graph
from ..kernel.lowering import lower
from ..kernel.rules.pieces import Function, Sweep
from ..kernel.terms import Terms, variable
from .coerce import to_rational

PIECE_LIMIT = 2**17
_AFFINE = ("identity", "relu", "abs", "sign", "step", "floor", "ceil", "trunc", "round")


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
        if node.activation not in _AFFINE:
            raise BadInput(f"node {name!r} is a {node.activation} node, which has no affine pieces")
    terms = Terms()
    with as_bad_input():
        values = lower(terms, Graph(1, graph.nodes[: output + 1], (output,)), [variable(0)]).values
    sweep = Sweep(terms, Range(low, high), limit)
    for atom in terms.reachable([values[output]])[1]:
        try:
            sweep.add(atom)
        except Rejected as error:
            index = next(
                i for i, value in enumerate(values) if max(value.unknowns(), default=-1) >= atom
            )
            advice = "narrow the interval" + (
                " or raise `limit`" if "more than" in str(error) else ""
            )
            raise BadInput(f"node {names[index]!r}: {error}; {advice}") from None
    function = _tidied(sweep, sweep.combined(values[output]))
    if len(function) > limit:
        raise BadInput(f"it has more than {limit} pieces; narrow the interval or raise `limit`")
    return [
        Piece(start[0], end[0], not start[1], end[1], slope, intercept)
        for start, end, slope, intercept in sweep.spans(function)
    ]


def _tidied(sweep: Sweep, function: Function) -> Function:
    """The one shortest form: a point joins the piece on its right if it can, else its left."""
    result: Function = []
    for start, end, slope, intercept in sweep.spans(function):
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
