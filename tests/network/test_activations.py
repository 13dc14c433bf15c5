"""Every activation that the kernel knows, through every way of using a network."""

import math
import random
from contextlib import suppress
from fractions import Fraction

import mpmath
import pytest
import sympy
from campaign.reference import FUNCTION_ORACLES, SLACK, approximately
from gmpy2 import mpq
from oracles import fraction, random_graph, random_layered_graph, random_point

import exactnet as en
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.graph import ACTIVATIONS, INPUT, Graph, Node
from exactnet.network.activations import Undecided, function_value

NAMED = [name for name in ACTIVATIONS if name in FUNCTION_ORACLES]
SAMPLES = [mpq(k, 2) for k in range(-7, 8)] + [mpq(-2, 7), mpq(5, 13), mpq(40, 3)]


def holds(found, wanted):
    """Whether an output is the wanted value, or a narrow enclosure of it."""
    low, high = map(fraction, found if isinstance(found, en.Enclosure) else (found, found))
    return low - SLACK <= wanted <= high + SLACK and high - low <= abs(wanted) / 2**79 + SLACK


def network(formula, inputs=1):
    builder = en.Builder(inputs)
    return builder.build(formula(builder, *builder.inputs))


def test_only_three_activations_are_not_functions():
    assert set(ACTIVATIONS) - set(NAMED) == {"identity", "rational", "product"}


@pytest.mark.parametrize("name", NAMED)
def test_an_activation_has_its_value_however_it_is_reached(name, tmp_path):
    oracle, is_defined = FUNCTION_ORACLES[name]
    layers = en.Network.from_layers([([[1]], None)], [name])
    layers.save(tmp_path / "net.json")
    assert en.load(tmp_path / "net.json") == layers == en.Network(layers.graph, [0], [1])
    built, defined = network(lambda b, x: getattr(b, name)(x)), list(filter(is_defined, SAMPLES))
    for z, batched in zip(defined, layers.evaluate_many(defined), strict=True):
        wanted = oracle(fraction(z))
        assert holds(batched, wanted) and holds(layers(z), wanted) and holds(built(z), wanted)
    for z in set(SAMPLES) - set(defined):
        with pytest.raises(en.BadInput, match=f"node 1: {name} is undefined"):
            layers(z)


@pytest.mark.parametrize("name", NAMED)
def test_an_activation_as_sympy_writes_it(name):
    (oracle, is_defined), x = FUNCTION_ORACLES[name], sympy.Symbol("x")
    expression = en.Network.from_layers([([[1]], None)], [name]).to_sympy()
    for z in filter(is_defined, map(Fraction, ("-3/2", "-2/7", "0", "1/2", "5/2"))):
        found = approximately(lambda z=z: mpmath.mpf(expression.subs(x, z).evalf(40)))
        assert abs(found - oracle(z)) < Fraction(1, 10**30)


@pytest.mark.parametrize("name", NAMED)
def test_pieces_are_right_or_refused_by_name(name):
    layers = en.Network.from_layers([([[-1]], ["1/2"])], [name])
    if name not in ("relu", "abs", "sign", "step", "floor", "ceil", "trunc", "round"):
        with pytest.raises(en.BadInput, match=f"is a {name} node"):
            layers.pieces(-4, 14)
        return
    pieces = layers.pieces(-4, 14)
    for x in SAMPLES:
        (piece,) = [piece for piece in pieces if x in piece]
        assert fraction(piece(x)) == FUNCTION_ORACLES[name][0](Fraction(1, 2) - fraction(x))


def reference(graph, point):
    values = list(map(fraction, point))
    for node in graph.nodes[graph.inputs :]:
        terms = [fraction(weight) * values[parent] for parent, weight in node.edges]
        z = fraction(node.bias) + (math.prod(terms) if node.activation == "product" else sum(terms))
        values.append(FUNCTION_ORACLES.get(node.activation, [lambda z: z])[0](z))
    return [values[index] for index in graph.outputs]


def test_enclosures_of_random_networks_hold_their_values():
    rng, kinds = random.Random(0), ("tanh", "sigmoid", "sin", "erf", "softplus", "relu", "abs")
    for _ in range(25):
        for graph in (
            random_graph(rng, 2, 10, 3, (*kinds, "product", "identity")),
            random_layered_graph(rng, (2, 5, 5, 3), kinds),
        ):
            point = random_point(rng, 2)
            assert all(map(holds, en.Network.from_flat(graph)(point), reference(graph, point)))


def test_an_output_is_exact_wherever_it_is_known_to_be_rational():
    def outputs(b, x):
        return b.tanh(x - 1), b.sqrt(4 * x), b.floor(b.exp(x)), b.sign(b.exp(x)), b.relu(-b.exp(x))

    values = network(outputs)(1)
    assert values == (0, 2, 2, 1, 0) and all(type(value) is mpq for value in values)


def test_precision_rises_until_the_answer_is_sharp():
    tiny = mpq(1, 2**300)
    assert holds(network(lambda b, x: (b.exp(x) - 1) / tiny)(tiny), 1 + fraction(tiny) / 2)
    assert network(lambda b, x: b.floor(b.cos(x)))(tiny) == 0
    assert float(network(lambda b, x: 1 / (1 - b.cos(x)) * tiny**2)(tiny)) == 2


def test_what_no_precision_settles_is_never_guessed():
    assert network(lambda b, x: b.floor(b.sqrt(x) ** 2))(2) == en.Enclosure(1, 2)
    with pytest.raises(en.BadInput, match="node 3: its denominator cannot be told from zero"):
        network(lambda b, x: 1 / (b.sqrt(x) ** 2 - 2))(2)


@pytest.mark.parametrize(
    "use", [lambda n: n(1), lambda n: n.evaluate_many(range(9)), lambda n: n.to_sympy()]
)
def test_an_unknown_activation_is_never_taken_for_the_identity(use):
    with pytest.raises(KeyError, match="swish"):
        use(en.Network.from_flat(Graph(1, (INPUT, Node("swish", edges=((0, mpq(1)),))), (1,))))


@pytest.mark.parametrize("name", NAMED)
def test_an_activation_encloses_its_values_even_with_few_bits(name):
    (oracle, is_defined), rng = FUNCTION_ORACLES[name], random.Random(name)
    for z in filter(is_defined, [mpq(rng.randint(-3000, 3000), 997) for _ in range(40)]):
        with suppress(Undecided):
            found = Interval.of(function_value(name, Interval(z, z + mpq(1, 10**5)), 6))
            assert fraction(found.low) <= oracle(fraction(z)) <= fraction(found.high)
