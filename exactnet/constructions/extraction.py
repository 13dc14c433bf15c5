"""Floor-ReLU networks that read bits out of a number."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from gmpy2 import mpq, mpz

from ..kernel.arithmetic.numbers import two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph, Node
from ..network.assembly import Assembly


class Stage(NamedTuple):
    """One level of an extractor, reading (S / 2^bits, m) for m = 1..N * span.

    It hands on (S' / 2^bits_after, m') with m' = 1..span, where word m' of S' is word m of S.
    The last stage has span 1, and outputs the word itself.
    """

    graph: Graph
    bits: int
    span: int
    bits_after: int


def relus(net: Assembly, *values: Poly) -> list[Poly]:
    """One layer of ReLUs. It carries values that are not negative unchanged."""
    return [net.node("relu", value, after=values) for value in values]


def _select(
    net: Assembly, s: Poly, n: Poly, N: int, J: int, carried: Sequence[Poly] = ()
) -> list[Poly]:
    """Lemma 3.1's four layers: block n of s, then the carried values."""
    delta = two_to(-N * J)
    heads = [Poly.of(0), *(net.node("floor", s * two_to(k * J)) for k in range(1, N + 1))]
    n, *carried = relus(net, n, *carried)
    blocks = relus(net, *(heads[k + 1] / two_to(J) - heads[k] for k in range(N)))
    n, *carried = relus(net, n, *carried)
    shifted = [block + k - n for k, block in enumerate(blocks, 1)]
    ramps = [net.relu(x) - net.relu((x + delta - 1) / delta) for x in shifted]
    carried = relus(net, *carried)
    return [Poly.sum(relus(net, *ramps)), *relus(net, *carried)]


def _paper_stage(N: int, J: int, *, last: bool) -> Graph:
    net = Assembly(2)
    s, m = net.inputs
    if last:
        return net.finish(2 * _select(net, s, m, N, 1)[0])
    s, q, m = net.relu(s), net.node("floor", (m - 1) / J), net.relu(m)
    s, n, offset = relus(net, s, q + 1, m - q * J)
    return net.finish(*relus(net, *_select(net, s, n, N, J, [offset])))


def _compact_stage(N: int, J: int, word: int, *, last: bool) -> Graph:
    """For m in block q, ReLU ramps in s + m - 1 multiply s by 2^(qJ word), modulo 1."""
    net = Assembly(2)
    s, m = net.inputs
    ramps = [net.relu(s + m - 1 - k * J) for k in range(N)]
    slopes = [two_to(k * J * word) for k in range(N)]
    y = Poly.combination((slopes[k] - (slopes[k - 1] if k else 0), ramps[k]) for k in range(N))
    if last:
        return net.finish(net.node("floor", y * two_to(word)) - net.node("floor", y) * two_to(word))
    fraction = net.relu(y) - net.node("floor", y)
    return net.finish(
        fraction, net.node("floor", ramps[0]) - J * net.node("floor", ramps[0] / J) + 1
    )


@lru_cache(maxsize=1)  # the construction and then its proof ask for the same stages
def stages(N: int, L: int, *, compact: bool, word: int) -> list[Stage]:
    """The levels for N^L words. The paper's have words of one bit."""
    result = []
    for level in reversed(range(L)):
        J, last = N**level, level == 0
        if compact:
            result.append(Stage(_compact_stage(N, J, word, last=last), N**L * word, J, N**L * word))
        else:
            result.append(Stage(_paper_stage(N, J, last=last), N * J, J, J))
    return result


def block_graph_for(values: Mapping[str, Any]) -> Graph:
    return block_graph(values["N"], values["J"], compact=values["variant"] == "compact")


def extractor_graph_for(values: Mapping[str, Any]) -> Graph:
    return extractor_graph(values["N"], values["L"], compact=values["variant"] == "compact")


def fitting_graph_for(values: Mapping[str, Any]) -> Graph:
    number = mpq(mpz(values.get("bits", "0"), 2))
    return fitting_graph(values["N"], values["L"], number, compact=values["variant"] == "compact")


def block_graph(N: int, J: int, *, compact: bool) -> Graph:
    net = Assembly(2)
    s, n = net.inputs
    if compact:
        return net.finish(net.apply(_compact_stage(N, 1, J, last=True), [s, n])[0] / two_to(J))
    return net.finish(*_select(net, s, n, N, J))


def extract(net: Assembly, levels: Sequence[Stage], s: Poly, m: Poly) -> Poly:
    values = [s, m]
    for stage in levels:
        values = net.apply(stage.graph, values)
    return values[0]


def extractor_graph(N: int, L: int, *, compact: bool) -> Graph:
    net = Assembly(2)
    return net.finish(
        extract(net, stages(N, L, compact=compact, word=1), net.inputs[0], net.inputs[1])
    )


def fitting_graph(N: int, L: int, number: mpq, *, compact: bool) -> Graph:
    """The first hidden node holds the string, as its bias."""
    net = Assembly(1)
    s, m = relus(net, Poly.of(number / two_to(N**L)), net.inputs[0])
    return net.finish(extract(net, stages(N, L, compact=compact, word=1), s, m))


def with_rounding(graph: Graph, gate: str) -> Graph:
    """The graph with "ceil" or "trunc" for each floor.

    floor(z) = -ceil(-z), so a ceiling needs its weights negated on both sides. Truncation is the
    floor wherever z >= 0, which these networks keep to on their domains.
    """
    signs = [-1 if gate == "ceil" and node.activation == "floor" else 1 for node in graph.nodes]
    nodes = tuple(
        Node(
            gate if node.activation == "floor" else node.activation,
            sign * node.bias,
            tuple((parent, sign * signs[parent] * weight) for parent, weight in node.edges),
        )
        for node, sign in zip(graph.nodes, signs, strict=True)
    )
    return Graph(graph.inputs, nodes, graph.outputs)
