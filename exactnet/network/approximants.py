"""A quotient or a piecewise polynomial: from its coefficients to a graph, and back, or to text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from gmpy2 import mpq

from ..claims.wording import spelled_number
from ..kernel.arithmetic.numbers import ONE, ZERO, bit_size
from ..kernel.graph import INPUT, Graph, Node

_LONGEST_FORMULA = 2**20


class Breakpoint(NamedTuple):
    x: mpq
    is_left: bool = False  # whether the point itself belongs to the piece on its left


def quotient_graph(numerator: Sequence[mpq], denominator: Sequence[mpq] = (ONE,)) -> Graph:
    return Graph(1, (INPUT, _rational(numerator, denominator)), (1,))


def piecewise_graph(breakpoints: Sequence[Breakpoint], pieces: Sequence[Sequence[mpq]]) -> Graph:
    """The sum of each polynomial times its window, which is a difference of two steps."""
    if not breakpoints:
        return quotient_graph(pieces[0])
    nodes, summands = [INPUT], []
    rises = [(ONE, dict[int, mpq]())]  # each is 1 from its breakpoint on: a bias, and edges
    for x, is_left in breakpoints:
        sign = -ONE if is_left else ONE
        rises.append((ONE if is_left else ZERO, {len(nodes): sign}))
        nodes.append(Node("step", -sign * x, ((0, sign),)))
    for ((bias, on), (end, off)), piece in zip(pairwise([*rises, (ZERO, {})]), pieces, strict=True):
        edges = (*on.items(), *((parent, -weight) for parent, weight in off.items()))
        nodes += [Node("identity", bias - end, edges), _rational(piece, [ONE])]
        nodes.append(Node("product", ZERO, ((len(nodes) - 2, ONE), (len(nodes) - 1, ONE))))
        summands.append((len(nodes) - 1, ONE))
    return Graph(1, (*nodes, Node("identity", ZERO, tuple(summands))), (len(nodes),))


def coefficients(graph: Graph) -> dict[str, Any] | None:
    """Lowest first. None unless the graph is one that the functions above build."""
    last = graph.nodes[-1]
    if graph == quotient_graph(last.numerator, last.denominator):
        return {"numerator": list(last.numerator), "denominator": list(last.denominator)}
    if found := _pieces(graph):
        return {"breakpoints": [x for x, _ in found[0]], "pieces": list(map(list, found[1]))}
    return None


def formula(graph: Graph, x: str = "x") -> str | None:
    """An expression that `error` reads, for a graph as above or a small ReLU network."""
    last = graph.nodes[-1]
    if graph == quotient_graph(last.numerator, last.denominator):
        top, bottom = (_polynomial(side, x) for side in (last.numerator, last.denominator))
        return top if bottom == "1" else f"({top})/({bottom})"
    if found := _pieces(graph):
        lows = [f"{_number(c)} {'<' if is_left else '<='} " for c, is_left in found[0]]
        highs = [f" {'<=' if is_left else '<'} {_number(c)}" for c, is_left in found[0]]
        rows = zip(["", *lows], [*highs, ""], found[1], strict=True)
        return " + ".join(f"({a}{x}{b})*({_polynomial(piece, x)})" for a, b, piece in rows)
    texts = [x]
    for node in graph.nodes[1:]:
        text = _sum([*((w, texts[parent]) for parent, w in node.edges), (node.bias, "")])
        if node.activation not in ("relu", "identity") or len(text) > _LONGEST_FORMULA >> 6:
            return None
        texts.append(f"relu({text})" if node.activation == "relu" else f"({text})")
    return texts[graph.outputs[0]].removeprefix("(")[
        : -1 if last.activation == "identity" else None
    ]


def _pieces(graph: Graph) -> tuple[list[Breakpoint], list[Sequence[mpq]]] | None:
    steps = [node for node in graph.nodes if node.activation == "step" and node.edges]
    cuts = [Breakpoint(-node.bias * node.edges[0][1], node.edges[0][1] < 0) for node in steps]
    pieces: list[Sequence[mpq]] = [n.numerator for n in graph.nodes if n.activation == "rational"]
    is_built = len(pieces) == len(cuts) + 1 and graph == piecewise_graph(cuts, pieces)
    return (cuts, pieces) if is_built and cuts == sorted(cuts) else None


def _rational(numerator: Sequence[mpq], denominator: Sequence[mpq]) -> Node:
    sides = (tuple(map(mpq, side)) for side in (numerator, denominator))
    return Node("rational", ZERO, ((0, ONE),), *sides)


def _polynomial(row: Sequence[mpq], x: str) -> str:
    return _sum([(c, "" if k == 0 else x if k == 1 else f"{x}^{k}") for k, c in enumerate(row)])


def _sum(summands: Sequence[tuple[mpq, str]]) -> str:
    text = ""
    for c, name in (summand for summand in summands if summand[0]):
        size = name if abs(c) == 1 and name else "*".join(filter(None, [_number(abs(c)), name]))
        text += (" - " if c < 0 else " + ") + size
    return text.removeprefix(" + ").replace(" - ", "-", text.startswith(" - ")) or "0"


def _number(value: mpq) -> str:
    """Exactly. A float is written as in C, and other numbers as short as they can be."""
    top, bottom = abs(value.numerator), value.denominator
    if not bottom & (bottom - 1) and bit_size(value) > 12 and (bottom > 1 or top >> 53):
        zeros = top.bit_scan1() or 0
        places = (top >> zeros).bit_length() + 2 >> 2
        digits = f"{(top << 4 * places) >> (top.bit_length() - 1):x}"
        exponent = top.bit_length() - bottom.bit_length()
        return f"{'-' if value < 0 else ''}0x1{'.' if places else ''}{digits[1:]}p{exponent}"
    return spelled_number(value)
