import random
from fractions import Fraction

import pytest
from gmpy2 import mpq, mpz
from oracles import (
    EVERY_ACTIVATION,
    evaluate_fraction,
    fraction,
    random_graph,
    random_layered_graph,
    random_number,
    random_point,
)

from exactnet.errors import BadInput
from exactnet.kernel import limits
from exactnet.kernel.errors import Rejected
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.network.evaluation import lanes
from exactnet.network.evaluation.direct import DirectEvaluator
from exactnet.network.evaluation.program import compile_program, run
from exactnet.network.evaluation.slots import assign_slots
from exactnet.network.network import Network

ONE, ZERO = mpq(1), mpq(0)
AFFINE_PIECES = ("identity", "relu", "abs", "floor", "ceil", "trunc", "round", "sign")


def dyadic(rng):
    return random_number(rng, (1, 2, 4, 16))


def far_apart(rng):
    return random_number(rng) * mpq(2) ** rng.choice((-200, -70, 0, 0, 70, 200))


def chain(nodes):
    return Graph(1, (INPUT, *nodes), (len(nodes),))


def fractions(outputs):
    assert all(type(value) is mpq for value in outputs)
    return [fraction(value) for value in outputs]


@pytest.mark.parametrize("weights", [random_number, dyadic, far_apart])
@pytest.mark.parametrize("inputs", [random_number, dyadic, far_apart])
def test_each_method_agrees_with_the_oracle(weights, inputs, monkeypatch):
    monkeypatch.setattr(lanes, "PACKED_BITS", 2048)
    monkeypatch.setattr(lanes, "WIDEST_LANE", 2**14)
    rng = random.Random(1)
    for _ in range(40):
        graph = random_graph(rng, nodes=10, outputs=4, activations=AFFINE_PIECES, number=weights)
        points = [random_point(rng, 2, inputs) for _ in range(7)]
        expected = [evaluate_fraction(graph, point) for point in points]
        slots, network = assign_slots(graph), Network.from_flat(graph)
        program = compile_program(graph, slots, (203, 203) if inputs is far_apart else (4, 5))
        for results in (
            [DirectEvaluator(graph, network.names, slots)(point) for point in points],
            [run(program, point) for point in points],
            lanes.run_packed(program, points),
            [network(*point) for point in points],
            network.evaluate_many(points),
        ):
            assert list(map(fractions, results)) == expected


@pytest.mark.parametrize("activation", AFFINE_PIECES)
@pytest.mark.parametrize("weight", ["1", "-1", "1/8", "1/64", "4", "1/3"])
def test_lanes_at_the_edge_of_their_width(activation, weight):
    graph = chain([Node(activation, ZERO, ((0, mpq(weight)),))])
    points = [(mpq(n),) for n in (15, -15, -15, 15, 0, 1, -1, 8, -8, 0, -15)]
    results = lanes.run_packed(compile_program(graph, assign_slots(graph), (0,)), points)
    assert list(map(fractions, results)) == [evaluate_fraction(graph, p) for p in points]


def test_rational_and_product_nodes_agree_with_the_oracle_including_at_poles():
    rng = random.Random(2)
    poles = 0
    for _ in range(300):
        graph = random_graph(rng, outputs=2, activations=EVERY_ACTIVATION)
        point = random_point(rng, 2)
        try:
            expected = evaluate_fraction(graph, point)
        except ZeroDivisionError:
            poles += 1
            with pytest.raises(BadInput, match="pole"):
                Network.from_flat(graph)(*point)
        else:
            assert fractions(Network.from_flat(graph)(*point)) == expected
    assert 0 < poles < 100


def test_dense_layers_agree_with_the_oracle_in_rationals():
    rng = random.Random(4)
    for weights in (random_number, dyadic, far_apart):
        graph = random_layered_graph(rng, (5, 6, 4, 6, 2), AFFINE_PIECES, weights)
        evaluate = DirectEvaluator(graph, range(len(graph.nodes)), assign_slots(graph))
        for point in (random_point(rng, 5, weights) for _ in range(5)):
            assert fractions(evaluate(point)) == evaluate_fraction(graph, point)


def test_a_large_network_gives_the_same_before_and_after_it_is_compiled():
    rng = random.Random(5)
    graph, point = random_layered_graph(rng, (200, 200, 2), number=dyadic), random_point(rng, 200)
    network = Network.from_flat(graph)
    assert fractions(network(point)) == fractions(network(point)) == evaluate_fraction(graph, point)


def test_a_pole_names_its_node_and_point():
    graph = chain([Node("rational", -ONE, ((0, ONE),), (ONE,), (ZERO, ONE))])
    with pytest.raises(BadInput, match="point 3: node 'inverse': a pole"):
        Network.from_flat(graph, ["x", "inverse"]).evaluate_many([3, 2, 1, 0])


def test_a_batch_of_several_blocks_with_one_very_long_point():
    graph = random_layered_graph(random.Random(3), (1, 2, 1), ("relu", "floor"))
    points = [mpq(k - 1000, 97) for k in range(2100)] + [mpq(1, 2**9000)]
    results = Network.from_flat(graph).evaluate_many(points)
    assert fractions(results) == [evaluate_fraction(graph, [x])[0] for x in points]
    assert Network.from_flat(graph).evaluate_many([]) == []


def test_floor_just_below_an_integer():
    network = Network.from_flat(chain([Node("floor", ZERO, ((0, ONE),))]))
    assert network(1 - Fraction(1, 2**60)) == 0
    assert network(-Fraction(1, 3**60)) == -1


def test_weights_of_sixteen_million_bits():
    n = 2**24
    stored = mpq((mpz(1) << (n - 1)) + 0b101, mpz(1) << n)
    nodes = (
        Node("floor", ZERO, ((0, mpq(mpz(1) << n)),)),
        Node("floor", ZERO, ((0, mpq(mpz(1) << (n - 3))),)),
        Node("identity", ZERO, ((1, ONE), (2, mpq(-8)))),
    )
    assert Network.from_flat(chain(nodes))(stored) == 0b101


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "NUMBER_BITS", 2**16)
    monkeypatch.setattr(limits, "EXPANDED_BITS", 2**20)


def test_repeated_squaring_is_refused_before_it_exhausts_memory(small_limits):
    square = [Node("rational", ZERO, ((i, ONE),), (ZERO, ZERO, ONE), (ONE,)) for i in range(100)]
    network = Network.from_flat(chain(square))
    assert network(-1) == 1
    with pytest.raises(BadInput, match="a number passes the limit"):
        network("3/2")


@pytest.mark.parametrize("weight", [mpq(2**9000), mpq(1, 2**9000), mpq(3**9000)])
def test_repeated_scaling_is_refused_unless_the_value_stays_small(weight, small_limits):
    network = Network.from_flat(chain([Node("relu", ZERO, ((i, weight),)) for i in range(100)]))
    assert network(-1) == 0
    with pytest.raises(BadInput, match="passes the limit"):
        network.evaluate_many([1, 2, 3, 4])


def test_many_long_values_at_once_are_refused(small_limits):
    nodes = [Node("relu", ONE, ((0, mpq(2**30000)),))] * 100
    with pytest.raises(BadInput, match="bits in all"):
        Network.from_flat(Graph(1, (INPUT, *nodes), tuple(range(101))))(1)


def test_a_deep_chain_of_thirds_keeps_one_value_at_a_time():
    depth = 2000
    graph = chain([Node("relu", ONE, ((i, mpq(1, 3**20)),)) for i in range(depth)])
    with pytest.raises(Rejected, match="static denominator"):
        compile_program(graph, assign_slots(graph), (0,))
    assert max(assign_slots(graph)) == 0
    ratio = mpq(1, 3**20)
    assert Network.from_flat(graph)(0) == (1 - ratio**depth) / (1 - ratio)
