import math
import random

import pytest
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction, random_graph, random_point

from exactnet import constructions
from exactnet.kernel.errors import Rejected
from exactnet.kernel.graph import Graph
from exactnet.statements.theorems import common_denominator as degree


def at(poly, point):
    return sum(
        fraction(c) * math.prod(fraction(point[-1 - name]) ** e for name, e in monomial)
        for monomial, c in poly.coefficients.items()
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_quotient_is_the_network_and_keeps_to_the_bound(seed):
    rng = random.Random(seed)
    graph = random_graph(rng, 1 + seed % 2, 6 - seed % 2, 2, ("rational", "rational", "identity"))
    positive = [(mpq(2),), (mpq(1), mpq(1), mpq(1)), (mpq(1, 3), mpq(0), mpq(2))]
    nodes = [
        n._replace(denominator=rng.choice(positive)) if n.numerator else n for n in graph.nodes
    ]
    graph = Graph(graph.inputs, tuple(nodes), graph.outputs)
    quotients = degree.collapse(graph)
    assert max(part.degree for pair in quotients for part in pair) <= degree.degree_bound(graph)
    for point in (random_point(rng, graph.inputs) for _ in range(2)):
        assert all(at(q, point) > 0 for _, q in quotients)
        assert [at(p, point) / at(q, point) for p, q in quotients] == evaluate_fraction(
            graph, point
        )


def test_the_bound_is_reached():
    assert degree.degree_bound(constructions.logistic(5).flat) == 32
    assert degree.collapse(constructions.logistic(5).flat)[0].numerator.degree == 32


@pytest.mark.parametrize("function", [degree.degree_bound, degree.collapse])
def test_the_network_must_be_rational(function):
    with pytest.raises(Rejected, match="must be rational"):
        function(constructions.sawtooth(1).flat)
