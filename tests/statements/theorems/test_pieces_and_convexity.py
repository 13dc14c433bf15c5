import math
import random
from itertools import pairwise, product

import mpmath
import pytest
from gmpy2 import mpq
from oracles import random_graph
from statements.theorems.theories import term, theory_of

from exactnet import Network, constructions
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import integers, reals
from exactnet.kernel.terms import Terms
from exactnet.statements.theorems import pieces_and_convexity as convexity

INTERVAL = reals(mpq(1, 2), mpq(3, 4))


def lower_bound(text, values, curvature, pieces):
    terms = Terms()
    f = term(terms, text)
    theory = theory_of(terms, [values], convexity.curvature_facts(terms, f, curvature))
    return convexity.distance_from_pieces(theory, f, values, curvature, mpq(pieces))


@pytest.mark.parametrize("layers", [1, 2, 3, 4])
def test_the_count_covers_every_way_to_fill_the_layers(layers):
    for sizes in product(range(5), repeat=layers):
        assert math.prod(size + 1 for size in sizes) <= convexity.most_pieces(layers, sum(sizes))
    assert convexity.most_pieces(layers, 3 * layers) == 4**layers


def test_real_networks_have_no_more_pieces():
    rng = random.Random(0)
    graphs = [random_graph(rng, 1, 9, 1, ("relu", "relu", "identity")) for _ in range(200)]
    for graph in [*graphs, constructions.sawtooth(6).flat, constructions.squarer("2^-12").flat]:
        count = len(Network.from_flat(graph).pieces(-50, 50))
        assert count <= convexity.most_pieces(max(graph.depth, 1), graph.size)


@pytest.mark.parametrize("pieces", [1, 2, 5])
def test_the_bound_is_exact_for_a_parabola(pieces):
    # On each piece the best line meets x^2 at the quarter points.
    h = mpmath.mpf(3) / pieces
    cost = mpmath.quad(lambda x: abs((x - h / 4) * (x - 3 * h / 4)), [0, h / 4, 3 * h / 4, h])
    assert float(lower_bound("x^2", reals(-1, 2), mpq(2), pieces)) == pytest.approx(pieces * cost)


@pytest.mark.parametrize("pieces", [1, 2, 3, 20])
def test_the_bound_is_below_the_best_fit_to_the_reciprocal(pieces):
    def cost(a, b):
        p, q = (3 * a + b) / 4, (a + 3 * b) / 4
        return mpmath.quad(lambda x: abs(1 / x - (p + q - x) / (p * q)), [a, p, q, b])

    knots = [mpmath.mpf(1.5) ** (mpmath.mpf(i) / pieces) / 2 for i in range(pieces + 1)]
    best = sum(cost(a, b) for a, b in pairwise(knots))
    assert 240.02 < 1 / (best * pieces**2) < 242.5
    assert (
        lower_bound("1/x", INTERVAL, mpq(128, 27), pieces) == mpq(1, 432 * pieces**2) < float(best)
    )


@pytest.mark.parametrize(
    ("text", "values", "curvature", "pieces", "reason"),
    [
        ("1/x1", INTERVAL, 5, 1, "the target is so curved"),
        ("1/x1", reals(mpq(1, 2), 1), 4, 1, "the target is so curved"),
        ("1/x1", INTERVAL, -1, 1, "must be positive"),
        ("1/x1", INTERVAL, 4, 0, "must be positive"),
        ("x1^2", integers(0, 5), 2, 1, "must be an interval"),
        ("x1^2", reals(1, 0), 2, 1, "must be an interval"),
        ("x1^2", reals(1, 1), 2, 1, "must be an interval"),
        ("x1^2 + x2", INTERVAL, 2, 1, "one variable"),
        ("x1^2 - abs(x1 - 5/8)", INTERVAL, 2, 1, "must be smooth"),
        ("x1^2 + sqrt(x1 - 5/8)", INTERVAL, 2, 1, "must be smooth"),
        ("x1^2 - floor(8*x1)", INTERVAL, 2, 1, "no derivative"),
    ],
)
def test_each_hypothesis_is_needed(text, values, curvature, pieces, reason):
    terms = Terms()
    facts = convexity.curvature_facts(terms, term(terms, "1/x"), mpq(4))
    theory, f = theory_of(terms, [INTERVAL], facts), term(terms, text, 2)
    with pytest.raises(Rejected, match=reason):
        convexity.distance_from_pieces(theory, f, values, mpq(curvature), mpq(pieces))


def test_a_network_has_a_layer():
    with pytest.raises(Rejected, match="has a layer"):
        convexity.most_pieces(0, 3)


@pytest.mark.parametrize("curvature", [mpq(0), mpq(1, 2), mpq(3)])
def test_the_curvature_is_a_lower_bound_on_the_second_derivative(curvature):
    terms = Terms()
    (fact,) = convexity.curvature_facts(terms, term(terms, "x^3"), curvature)
    assert (fact.relation, evaluate(terms, fact.poly, [mpq(5)]).low) == (">=", 30 - curvature)
    assert lower_bound("x^3", reals(1, 3), curvature, 1) == curvature / 4
