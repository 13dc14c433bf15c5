import pickle
import random

import networkx as nx
import numpy as np
import onnx
import pytest
from gmpy2 import mpq
from onnx_models import approximate, runtime
from oracles import (
    EVERY_ACTIVATION,
    evaluate_fraction,
    random_graph,
    random_layered_graph,
    random_number,
    random_point,
)

import exactnet as en
from exactnet.kernel.graph import ACTIVATIONS


def dyadic(rng):
    return random_number(rng, (1, 2, 4), 4)


def saved(network, path):
    network.save(path)
    return en.load(path)


def run(path, points, dtype=np.float32):
    onnx.checker.check_model(path, full_check=True)
    return runtime(onnx.load(path)).run(None, {"x": np.array(points, dtype)})[0]


def test_any_graph_runs_in_onnxruntime_and_reads_back_as_the_same_function(tmp_path):
    rng, path = random.Random(0), tmp_path / "net.onnx"
    for _ in range(40):
        graph = random_graph(rng, 2, 8, 3, EVERY_ACTIVATION, dyadic)
        points = [random_point(rng, 2, dyadic) for _ in range(3)]
        try:
            expected = [evaluate_fraction(graph, point) for point in points]
        except ZeroDivisionError:
            continue
        assert (
            list(map(list, saved(en.Network.from_flat(graph), path).evaluate_many(points)))
            == expected
        )
        np.testing.assert_allclose(run(path, points), np.array(expected, float), 1e-4, 1e-5)


@pytest.mark.parametrize("name", sorted(set(ACTIVATIONS) - {"rational", "product"}))
def test_every_activation_is_exported(name, tmp_path):
    signs = [1] if name.startswith(("log", "sqrt")) else [1, -1]
    scale = 1 if name in ("asin", "acos") else 4
    network = en.Network.from_layers([([[scale * sign] for sign in signs], None)], [name])
    back = saved(network, tmp_path / "net.onnx")
    for point in (0.375, 0.625):
        wanted = approximate(network, point)
        np.testing.assert_allclose(run(tmp_path / "net.onnx", [[point]])[0], wanted, 1e-4, 1e-6)
        np.testing.assert_allclose(approximate(back, point), wanted, 1e-14)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_perceptron_is_gemm_and_relu_in_the_shortest_exact_type(dtype, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "net.ONNX"
    shapes = [(4, 2), (4, 4), (1, 4)]
    layers = [
        (rng.normal(size=s).astype(dtype), rng.normal(size=s[0]).astype(dtype)) for s in shapes
    ]
    network = en.Network.from_layers(layers)
    assert saved(network, path) == network
    operators = [node.op_type for node in onnx.load(path, format="protobuf").graph.node]
    assert operators == ["Gemm", "Relu", "Gemm", "Relu", "Gemm", "Identity"]
    np.testing.assert_allclose(run(path, [[1, 2]], dtype)[0], approximate(network, [1, 2]), 1e-5)


def test_a_wide_sparse_layer_makes_a_small_file(tmp_path):
    builder = en.Builder(2000)
    network = builder.build([builder.relu(x - k) for k, x in enumerate(builder.inputs)])
    point = range(0, 4000, 2)
    assert saved(network, tmp_path / "net.onnx")(point) == tuple(range(2000))
    assert (tmp_path / "net.onnx").stat().st_size < 4 * 2000**2 / 10


@pytest.mark.parametrize("weight", ["1/3", "2^2000", "2^-2000", 2**53 + 1])
def test_onnx_is_refused_where_it_would_round(weight, tmp_path):
    (tmp_path / "net.onnx").write_text("before")
    with pytest.raises(en.BadInput, match="would round the weight"):
        en.Network.from_layers([([[1, weight]], None)]).save(tmp_path / "net.onnx")
    assert (tmp_path / "net.onnx").read_text() == "before"


def test_json_that_the_first_release_saved_as_onnx_opens(tmp_path):
    network = en.constructions.sawtooth(1)
    network.save(tmp_path / "net.json")
    assert en.load((tmp_path / "net.json").rename(tmp_path / "net.onnx")) == network


@pytest.mark.parametrize(
    "names", [None, ["z", 'é <&> "', "a", "b", "c"], [1, "1", ("a", (2,)), "\x00\n", ""]]
)
def test_graphml_keeps_the_network_and_its_names(names, tmp_path):
    rng = random.Random(1)
    for _ in range(10):
        graph = random_graph(
            rng, 2, 3, 3, (*EVERY_ACTIVATION, "tanh"), lambda r: dyadic(r) / 3 ** r.choice((1, 99))
        )
        network = en.Network.from_flat(graph, names)
        back = saved(network, tmp_path / "net.graphml")
        assert (back, back.names) == (network, network.names)


def test_graphml_from_networkx(tmp_path):
    graph = nx.DiGraph(node_default={"bias": 2})
    graph.add_node("x", bias=0)
    graph.add_node("y", activation="relu", colour="red")
    graph.add_edge("x", "y", weight=0.1)
    nx.write_graphml(graph, tmp_path / "net.xml")
    assert en.load(tmp_path / "net.xml")(1) == 2 + mpq(0.1)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("</graphml>", "", "not valid GraphML"),
        ('edgedefault="directed"', 'edgedefault="undirected"', "a directed graph"),
        (">relu<", ">swish<", "unknown activation 'swish'"),
        ('weight">2<', 'weight">2,5<', "'2,5' is not a number"),
        ('["0"]', "0", "inputs: expected a list"),
    ],
)
def test_damaged_graphml(old, new, reason, tmp_path):
    path = tmp_path / "net.graphml"
    en.Network.from_layers([([[2]], None)], ["relu"]).save(path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(en.BadInput, match=reason):
        en.load(path)


def test_dot_shows_exact_numbers_and_keeps_names_as_text(tmp_path):
    flat = en.Network.from_layers([([["1/3"]], [-2])], ["floor"]).flat
    en.Network.from_flat(flat, ['a"];\\N&lt;\n', "y"]).save(tmp_path / "net.dot")
    assert (tmp_path / "net.dot").read_text().splitlines()[3:] == [
        r'  0 [label="a\"];\\N&amp;lt; : input"];',
        r'  1 [label="y: floor\nbias -2", peripheries=2];',
        '  0 -> 1 [label="1/3"];',
        "}",
    ]
    with pytest.raises(en.BadInput, match="only a drawing"):
        en.load(tmp_path / "net.dot")


def test_layers_read_back_as_the_same_network():
    graph = random_layered_graph(random.Random(0), (2, 3, 4, 2), ("relu", "floor", "tanh"))
    layers = en.Network.from_flat(graph).to_layers()
    assert [(weights.shape, biases.shape) for weights, biases in layers] == [
        ((3, 2), (3,)),
        ((4, 3), (4,)),
        ((2, 4), (2,)),
    ]
    assert en.Network.from_layers(pickle.loads(pickle.dumps(layers))).flat == graph
    assert en.Network.from_layers(layers, "sin").flat.activations == {"sin", "identity"}


def test_any_graph_becomes_layers_that_compute_the_same():
    rng = random.Random(2)
    for _ in range(100):
        graph, point = random_graph(rng, 2, 8, 2), random_point(rng, 2)
        layered = en.Network.from_layers(en.Network.from_flat(graph).to_layers())
        assert list(layered(point)) == evaluate_fraction(graph, point)
    values = np.array([mpq(1, 3)])
    *hidden, (weights, biases) = en.constructions.squarer("1/256").to_layers()
    for w, b in hidden:
        values = np.maximum(w @ values + b, 0)
    assert list(weights @ values + biases) == [mpq(11, 96)]
    with pytest.raises(en.BadInput, match="is a rational node"):
        en.constructions.logistic(1).to_layers()
