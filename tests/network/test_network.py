import pickle
import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from gmpy2 import mpfr, mpq, mpz
from oracles import EVERY_ACTIVATION, evaluate_fraction, fraction, random_graph, random_point

from exactnet.errors import BadInput
from exactnet.network.builder import Builder, compose
from exactnet.network.coerce import to_rational
from exactnet.network.network import Network


def absolute_value():
    graph = nx.DiGraph()
    graph.add_node("y", activation="identity")
    graph.add_nodes_from(["up", "down"], activation="relu", bias=0)
    graph.add_weighted_edges_from(
        [("x", "up", 1), ("x", "down", -1), ("up", "y", 1), ("down", "y", 1)]
    )
    return graph


@pytest.mark.parametrize(
    "value",
    [
        "-3/4",
        "-0.75",
        -0.75,
        Fraction(-3, 4),
        mpq(-3, 4),
        Decimal("-0.75"),
        sympy.Rational(-3, 4),
        np.float16(-0.75),
        np.longdouble(-0.75),
        np.array(-0.75),
    ],
)
def test_every_kind_of_number(value):
    assert type(to_rational(value)) is mpq
    assert to_rational(value) == mpq(-3, 4)


def test_numpy_numbers_mean_their_binary_values():
    assert to_rational(np.float32(0.1)) == mpq(13421773, 2**27)
    assert to_rational(np.float64(0.1)) == mpq(3602879701896397, 2**55)
    assert to_rational(np.int64(2**62)) * 4 == 2**64


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (0.1, "1/10.*3602879701896397/36028797018963968"),
        (1e23, "ambiguous"),
        (True, "truth value"),
        (np.True_, "truth value"),
        (float("nan"), "not a finite"),
        (np.float32("inf"), "not a finite"),
        ("1 2", "not a number"),
        *((v, "not an exact") for v in (None, 1j, mpfr(1), sympy.sqrt(2), sympy.Float(1), [1])),
    ],
)
def test_inexact_numbers_are_refused(value, reason):
    with pytest.raises(BadInput, match=reason):
        to_rational(value)


def test_the_public_view():
    network = Network(absolute_value(), inputs=["x"], outputs=["y"])
    assert (network.inputs, network.outputs) == (["x"], ["y"])
    assert repr(network) == "Network(inputs=1, outputs=1, width=2, depth=1, size=2)"
    assert network.graph.nodes["x"]["activation"] == "input"
    assert network.graph.edges["x", "down"]["weight"] == -1
    assert network(mpz(-5)) == network([-5]) == network(sympy.Integer(5)) == 5
    assert network.evaluate_many(np.array([[-0.1], [2]])) == [mpq(0.1), 2]
    with pytest.raises(BadInput, match="point 2: the network takes 1 input, not 2"):
        network.evaluate_many([1, (1, 2)])
    with pytest.raises(BadInput, match="points must be a list"):
        network.evaluate_many("12")


def test_graphs_and_pickles_round_trip():
    rng = random.Random(0)
    for _ in range(30):
        network = Network.from_flat(random_graph(rng, 2, 12, 2, EVERY_ACTIVATION))
        rebuilt = Network(network.graph, network.inputs, network.outputs)
        assert len({network, rebuilt, pickle.loads(pickle.dumps(network))}) == 1
    assert network != Network.from_flat(random_graph(rng))


def test_node_order_ignores_insertion_order():
    graph, backwards = absolute_value(), nx.DiGraph()
    backwards.add_nodes_from(reversed(list(graph.nodes(data=True))))
    backwards.add_edges_from(reversed(list(graph.edges(data=True))))
    first, second = Network(graph, ["x"], ["y"]), Network(backwards, ["x"], ["y"])
    assert (first, first.names) == (second, second.names)


def test_a_network_and_its_graph_cannot_drift_apart():
    graph = absolute_value()
    network = Network(graph, ["x"], ["y"])
    graph.edges["up", "y"]["weight"] = 7
    assert network(1) == network.graph.edges["up", "y"]["weight"] == 1
    with pytest.raises(TypeError, match="read-only"):
        network.graph.edges["up", "y"]["weight"] = 7
    with pytest.raises(TypeError, match="read-only"):
        nx.set_node_attributes(network.graph, 1, "bias")
    with pytest.raises(nx.NetworkXError):
        network.graph.remove_node("up")
    with pytest.raises(AttributeError, match="immutable"):
        network.graph = graph
    edited = network.graph.copy()
    edited.edges["up", "y"]["weight"] = 0
    changed = Network(edited, ["x"], ["y"])
    assert (network(1), changed(1), changed.graph.has_edge("up", "y")) == (1, 0, True)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda g: g.add_edge("y", "up", weight=1), "cycle through node 'up'"),
        (lambda g: g.add_edge("y", "y", weight=1), "cycle through node 'y'"),
        (lambda g: g.add_edge("x", "y"), "node 'y': the edge from 'x' has no weight"),
        (lambda g: g.add_edge("x", "y", weight=float("nan")), "from 'x': nan is not a finite"),
        (lambda g: g.add_edge("up", "x", weight=1), "leads into an input"),
        (lambda g: g.add_node("up", activation="swish"), "unknown activation 'swish'"),
        (lambda g: g.add_node("new"), "node 'new': no activation"),
        (lambda g: g.add_node("new", activation="input"), "does not list it"),
        (lambda g: g.add_node("x", activation="relu"), "input 'x' has the activation"),
        (lambda g: g.add_node("x", bias=1), "input 'x' has a bias"),
        (lambda g: g.add_node("up", activation="product"), "exactly two parents"),
        (lambda g: g.add_node("up", activation="rational"), "numerator must be a list"),
        (lambda g: g.add_node("up", activation="rational", numerator=[]), "from 1 to"),
        (
            lambda g: g.add_node("up", activation="rational", numerator=[1], denominator=[0]),
            "zero everywhere",
        ),
        (lambda g: g.add_node("up", biases=7), "'biases' would be ignored; did you mean 'bias'"),
        (lambda g: g.add_node("up", Bias=7), "did you mean 'bias'"),
        (lambda g: g.add_node("up", b=7), "did you mean 'bias'"),
        (lambda g: g.add_node("x", offset=7), "input 'x'.*did you mean 'bias'"),
        (lambda g: g.add_node("new", act="relu"), "did you mean 'activation'"),
        (lambda g: g.add_node("up", weight=2), "a weight belongs to an edge"),
        (lambda g: g.add_node("up", negative_slope=2), "a leaky ReLU is two nodes"),
        (lambda g: g.add_node("y", numerator=[0, 0, 1]), "only the activation 'rational'"),
        (lambda g: g.add_edge("x", "up", bias=2), "edge from 'x'.*belongs to a node"),
        (lambda g: g.add_edge("x", "up", weights=2), "did you mean 'weight'"),
        (
            lambda g: g.add_node("up", activation="rational", numerator=[1], denom=[1, 0, 1]),
            "did you mean 'denominator'",
        ),
        (lambda g: g.remove_node("y"), "output 'y' is not a node"),
    ],
)
def test_bad_graphs(edit, reason):
    graph = absolute_value()
    edit(graph)
    with pytest.raises(BadInput, match=reason):
        Network(graph, ["x"], ["y"])


@pytest.mark.parametrize(
    ("kind", "inputs", "outputs", "reason"),
    [
        (nx.MultiDiGraph, ["x"], ["y"], "not a MultiDiGraph"),
        (nx.Graph, ["x"], ["y"], "not a Graph"),
        (nx.DiGraph, ["x", "x"], ["y"], "listed twice"),
        (nx.DiGraph, {"x"}, ["y"], "inputs must be a list"),
        (nx.DiGraph, [], ["y"], "from 1 to"),
        (nx.DiGraph, ["x"], [], "at least one output"),
    ],
)
def test_bad_arguments(kind, inputs, outputs, reason):
    with pytest.raises(BadInput, match=reason):
        Network(kind(absolute_value()), inputs, outputs)


def test_attributes_for_other_purposes_are_ignored():
    graph = absolute_value()
    graph.add_node("up", label="a", pos=(0, 1), color="red", layer=1, height=2, num=3, value=4)
    graph.add_edge("x", "up", color="red", width=2, capacity=3)
    assert Network(graph, ["x"], ["y"]) == Network(absolute_value(), ["x"], ["y"])


class Table:
    """Like a pandas frame: an array to numpy, but its column names to a loop."""

    def __init__(self, rows):
        self.rows, self.shape = rows, np.shape(rows)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.rows)

    def __iter__(self):
        return iter(range(self.shape[1]))


class Tensor(Table):
    """Like a PyTorch parameter, which numpy cannot read until it is detached."""

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("it requires grad")

    def detach(self):
        return self

    cpu = is_floating_point = detach

    def double(self):
        return Table(self.rows)


@pytest.mark.parametrize("kind", [np.array, Table, Tensor, np.ma.array, lambda a: np.array(a, "O")])
def test_array_likes_are_read_by_rows(kind):
    network = Network.from_layers([(kind([[1, 2], [3, 4]]), kind([0.5, 0]))])
    assert network(kind([1, 0])) == (mpq(3, 2), 3)
    assert network.evaluate_many(kind([[1, 0], [0, 1]])) == [(mpq(3, 2), 3), (mpq(5, 2), 4)]


def test_a_sympy_matrix_is_read_by_rows_and_a_masked_value_is_refused():
    network = Network.from_layers([(sympy.Matrix([[1], [3]]), [5, 0])])
    assert network(2) == (7, 6)
    with pytest.raises(BadInput, match="masked value"):
        network.evaluate_many(np.ma.array([1, 2], mask=[False, True]))


def test_from_layers_means_w_times_x_plus_b():
    rng = np.random.default_rng(0)
    w, b, v, x = (rng.integers(-9, 9, shape) / 4 for shape in ((3, 2), 3, (2, 3), 2))
    assert Network.from_layers([(w, b), (v, None)])(x) == tuple(v @ np.maximum(w @ x + b, 0))
    assert Network.from_layers([(w, b)], ["floor"])(x) == tuple(np.floor(w @ x + b))
    for arguments, reason in [
        (([(w, b), (v.T, x)],), r"layer 2 needs weights of shape \(2, 3\)"),
        (([w],), "must be a pair"),
        (([(w, b)], "product"), "unknown activation 'product'; choose from"),
        (([(w, b)], "Tanh"), "write 'tanh'"),
        (([(w, b)], ["relu", "relu"]), "need 1 activations"),
        (([(w * np.nan, b)],), "layer 1: nan is not a finite"),
    ]:
        with pytest.raises(BadInput, match=reason):
            Network.from_layers(*arguments)


def test_to_sympy_agrees_with_the_oracle():
    rng = random.Random(1)
    symbols = sympy.symbols("x1 x2")
    for _ in range(40):
        graph = random_graph(rng, 2, 6, 3, EVERY_ACTIVATION)
        point = [fraction(x) for x in random_point(rng, 2)]
        try:
            expected = evaluate_fraction(graph, point)
        except ZeroDivisionError:
            continue
        at = dict(zip(symbols, map(sympy.Rational, point), strict=True))
        found = [output.subs(at) for output in Network.from_flat(graph).to_sympy()]
        assert all(value.is_Rational for value in found)
        assert list(map(fraction, found)) == expected


def test_to_sympy_refuses_what_sympy_cannot_hold():
    builder = Builder()
    ramp = builder.build(builder.relu(builder.inputs[0] - 1))
    assert str(ramp.to_sympy()) == "Max(0, x - 1)"
    with pytest.raises(BadInput, match="depth"):
        compose(*[ramp] * 100).to_sympy()
    with pytest.raises(BadInput, match="terms"):
        compose(*[Network(absolute_value(), ["x"], ["y"])] * 40).to_sympy()


def test_building_saving_and_evaluating_import_nothing_heavy(tmp_path):
    script = """
import sys
from exactnet.formats.load import load
from exactnet.network.network import Network
Network.from_layers([([[2]], [1])]).save("net.json")
print(load("net.json")("1/2"), *{"networkx", "numpy", "onnx", "sympy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split() == [b"2"]
