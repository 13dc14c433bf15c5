"""Coq's graphs have Python's values and sizes, and common-denominator's degrees agree."""

from random import Random

import pytest
from coq.internals import (
    INPUT,
    Graph,
    Network,
    Node,
    Poly,
    common_denominator,
    evaluate,
    limits,
    lower,
    variables,
)
from coq.reader import family, listed, real
from gmpy2 import mpq

SEEDS = range(40)


def random_graph(seed: int, activation: str) -> Graph:
    """It has identity nodes, zero weights and skipped layers, and |a|_1 + |b| <= 1 at each node."""
    random = Random(seed)

    def small():
        return mpq(random.randint(-2, 2), 8)

    nodes = [INPUT, INPUT]
    for index in range(2, random.randint(3, 8)):
        parents = random.sample(range(index), random.randint(1, 2))
        edges = tuple((parent, small()) for parent in sorted(parents))
        if index > 2 and random.random() < 0.3:
            nodes.append(Node("identity", small(), edges))
        elif activation == "relu":
            nodes.append(Node("relu", small(), edges))
        else:
            top = tuple(small() for _ in range(random.randint(1, 3)))
            bottom = (mpq(2), *(small() for _ in range(random.randint(0, 2))))
            nodes.append(Node("rational", small(), edges, top, bottom))
    return Graph(2, tuple(nodes), (random.randrange(len(nodes) - 2, len(nodes)),))


def written(graph: Graph) -> str:
    def node(n: Node) -> str:
        kind = n.activation.capitalize()
        if n.activation == "rational":
            kind = f"(Rational {listed(map(real, n.numerator))} {listed(map(real, n.denominator))})"
        edges = listed(f"({parent}%nat, {real(weight)})" for parent, weight in n.edges)
        return f"Build_node {kind} {real(n.bias)} {edges}"

    nodes, outputs = graph.nodes[graph.inputs :], (f"{index}%nat" for index in graph.outputs)
    return f"(Build_graph {graph.inputs} {listed(map(node, nodes))} {listed(outputs)})"


@pytest.mark.parametrize("seed", SEEDS)
def test_relu_graph(reader, seed):
    graph, eps = random_graph(seed, "relu"), mpq(1)
    g = written(graph)
    (output,) = lower(reader.terms, graph, variables(2)).outputs
    assert output == reader.read(f"output {g} {family(['x0', 'x1'])}", 2)
    sizes = reader.read(f"(size {g}, depth {g}, width {g})")
    assert sizes == ((graph.size, graph.depth), graph.width)

    parameters = {"eps": eps, "network": Network.from_flat(graph)}
    most = limits("rational/theorem-1.1-part-2", parameters)
    r = reader.count(f"degree_allowed {graph.depth} {real(eps)}")
    assert most["activation_degree"] == r
    assert most["degree"] == reader.read(f"Z.of_nat (quotient_degree {g} {r})")


@pytest.mark.parametrize("seed", SEEDS)
def test_rational_graph(reader, seed):
    graph, x = random_graph(seed, "rational"), [mpq(1, 3), mpq(-2, 5)]
    g = written(graph)
    bound = reader.read(f"Z.of_nat (degree_bound {g})")
    assert common_denominator.degree_bound(graph) == bound

    ((p, q),) = common_denominator.collapse(graph)
    assert max(p.degree, q.degree) <= bound
    top, bottom = (evaluate(reader.terms, part, x).low for part in (p, q))
    assert Poly.of(top / bottom) == reader.read(f"output {g} {family(map(real, x))}")
