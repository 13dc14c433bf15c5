import math
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction, random_graph, random_layered_graph, random_point

from exactnet.errors import BadInput
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.network.builder import Builder, combine, compose, stack
from exactnet.network.network import Network

ONE = mpq(1)


def test_formulas_mean_what_they_say():
    b = Builder(2)
    x, y = b.inputs
    network = b.build(
        1 - x / 3 + mpq(1, 2) * y - "0.1",
        b.floor(x) + 10 * b.ceil(x) + 100 * b.trunc(x) + b.relu(-x),
        (x + 1) * y + (x - y) * (x - y) + x * (2 * x),
        x / (y + 1) + 2 / y + x**3 + y**-2,
        b.rational(x, [1, 2], [3, 0, 1]) + b.polynomial(y, [0, 1, 1]),
        b.affine([x, y, 1], [2, "1/2", 3], bias=4) + np.float64(0.1) * x,
        7,
    )
    x, y = Fraction(-7, 3), Fraction(2, 5)
    assert network(x, y) == (
        1 - x / 3 + y / 2 - Fraction(1, 10),
        math.floor(x) + 10 * math.ceil(x) + 100 * math.trunc(x) - x,
        (x + 1) * y + (x - y) ** 2 + 2 * x * x,
        x / (y + 1) + 2 / y + x**3 + y**-2,
        (1 + 2 * x) / (3 + x * x) + y + y * y,
        2 * x + y / 2 + 7 + Fraction(0.1) * x,
        7,
    )


def test_a_polynomial_stage_is_one_node():
    b = Builder()
    stage = b.build(b.polynomial(b.inputs[0], [0, "3/2", 0, "-1/2"]))
    twice = b.build(b.apply(stage, b.apply(stage, b.inputs[0])))
    assert (stage.size, compose(stage, stage).size) == (1, 2)
    assert twice("1/2") == compose(stage, stage)("1/2") == stage(stage("1/2"))


@pytest.mark.parametrize(
    "polynomial",
    [
        np.poly1d([2, 0, -1]),
        np.polynomial.Polynomial([-1, 0, 2]),
        sympy.Poly([2, 0, -1], sympy.Symbol("t")),
    ],
)
def test_a_polynomial_object_keeps_its_meaning(polynomial):
    b = Builder()
    assert b.build(b.polynomial(*b.inputs, polynomial), b.rational(*b.inputs, [1], polynomial))(
        3
    ) == (17, mpq(1, 17))


@pytest.mark.parametrize(
    "series", [np.polynomial.Chebyshev([0, 0, 1]), np.polynomial.Polynomial([0, 1], domain=[0, 4])]
)
def test_coefficients_in_another_basis_are_refused(series):
    b = Builder()
    with pytest.raises(BadInput, match="not those of 1, x"):
        b.polynomial(*b.inputs, series)
    with pytest.raises(BadInput, match="must be a list"):
        b.affine([1] * len(series), series)


def test_max_min_abs_and_rounding_of_signals():
    b, rng = Builder(3), random.Random(0)

    def formulas(greatest, least, x, y, z):
        extremes = greatest(x, y, z), least([x, 2 * y, 1]), greatest(x, x + 1), least(2, 3, z)
        return *extremes, abs(x - y), round(x), math.floor(+y), math.ceil(z), math.trunc(x)

    network = b.build(formulas(b.max, b.min, *b.inputs))
    clamped = b.build(b.clamp(b.inputs[0], -1, "1/2"))
    for _ in range(40):
        point = list(map(fraction, random_point(rng, 3)))
        assert network(point) == formulas(max, min, *point)
        assert clamped(point) == min(max(point[0], -1), Fraction(1, 2))


def test_a_network_can_be_called_on_signals():
    swap, b = Network.from_layers([([[0, 1], [1, 0]], None)], ["relu"]), Builder()
    first, second = swap(b.inputs[0], 5)
    assert b.build(*swap([first, -second]))(-2) == (0, 5)


def test_sums_share_their_summands_without_changing_them():
    b = Builder(3)
    x, y, z = b.inputs
    pair = x + y
    longer, doubled = pair + z, pair
    for _ in range(100):
        doubled = doubled + doubled
    outputs = longer - pair, z + pair, pair, doubled, sum(b.inputs * 2000)
    assert b.build(outputs)(1, 10, 100) == (100, 111, 11, 11 * 2**100, 222_000)


def sparse(rng):
    return mpq(rng.choice((-1, 0, 0, 1)), rng.choice((1, 2)))


@pytest.mark.parametrize("layered", [True, False])
def test_joined_networks_agree_with_the_oracle_and_keep_their_layers(layered):
    rng = random.Random(0)
    for _ in range(60):
        f, g = (
            random_layered_graph(rng, (2, 2, 2, 2), ("relu", "floor"), sparse)
            if layered
            else random_graph(rng, 2, 6, 2, ("identity", "relu", "ceil", "product"))
            for _ in range(2)
        )
        first, second = Network.from_flat(f), Network.from_flat(g)
        x, y = random_point(rng, 2), random_point(rng, 2)
        fx, gx = evaluate_fraction(f, x), evaluate_fraction(g, x)
        for joined, point, expected, depth in [
            (compose(first, second), x, evaluate_fraction(f, gx), 4),
            (stack(first, second), x, fx + gx, 2),
            (stack(first, second, shared_inputs=False), x + y, fx + evaluate_fraction(g, y), 2),
            (combine([first, second], [2, -1], 3), x, [2 * fx[k] - gx[k] + 3 for k in (0, 1)], 2),
        ]:
            assert evaluate_fraction(joined.flat, point) == expected
            if layered:
                joined.flat.require_layered()
                assert (joined.depth, joined.size) == (depth, 8)


def test_constant_and_product_nodes_stay_in_their_layers():
    inner = Network.from_layers([([[1], [-1]], [1, 1]), ([[1, 2], [0, 0]], [1, 5])])
    nodes = (Node("relu", ONE), Node("product", ONE, ((0, ONE), (1, 2 * ONE))))
    outer = Network.from_flat(Graph(2, (INPUT, INPUT, *nodes), (2, 3)))
    joined = compose(outer, inner)
    joined.flat.require_layered()
    assert (joined.depth, joined("1/3")) == (2, outer(inner("1/3")))


def test_mistakes():
    b = Builder(2)
    x, _ = b.inputs
    two_to_one, one_to_two = b.build(x), Network.from_layers([([[1], [1]], None)])
    for mistake, reason in [
        (lambda: x + Builder().inputs[0], "another builder"),
        (lambda: x * 0.1, "ambiguous"),
        (lambda: max(x, 0), "use builder.max"),
        (lambda: b.min(), "at least one signal"),
        (lambda: x / 0, "division by zero"),
        (lambda: x**0.5, "an exponent is an int"),
        (lambda: b.affine([x], [1, 2]), "need 1 weights"),
        (lambda: b.apply(two_to_one, x), "cannot feed 1"),
        (lambda: b.build(), "at least one output"),
        (lambda: Builder(0), "from 1 to"),
        (lambda: compose(), "at least one network"),
        (lambda: compose([two_to_one]), "not a list"),
        (lambda: compose(two_to_one, two_to_one), "cannot feed 1"),
        (lambda: stack(two_to_one, one_to_two), "numbers of inputs"),
        (lambda: combine([two_to_one], [1, 1]), "need 1 weights"),
        (lambda: combine([two_to_one, b.build(x, x)], [1, 1]), "numbers of outputs"),
    ]:
        with pytest.raises(BadInput, match=reason):
            mistake()
