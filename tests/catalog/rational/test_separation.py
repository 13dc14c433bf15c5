"""The lower bounds: Theorem 1.2, Corollary 1.4 and Proposition 1.5."""

import random
from fractions import Fraction

import mpmath
import pytest
from catalog.support import (
    TINY,
    assert_encloses,
    document,
    ends,
    proved,
    real,
    refused,
    refuted,
    rejected,
    shape,
    shifted,
    value,
    with_node,
)
from gmpy2 import mpq
from oracles import fraction, random_layered_graph

import exactnet as en
from exactnet import constructions
from exactnet.network.assembly import Assembly

SAWTOOTH, LOGISTIC = "rational/theorem-1.2", "rational/corollary-1.4"
SHALLOW = "rational/proposition-1.5"


def tent(x, k):
    for _ in range(k):
        x = 1 - abs(2 * x - 1)
    return x


def chain(step, k):
    net = Assembly(1)
    (x,) = net.inputs
    for _ in range(k):
        x = step(net, x)
    return en.Network.from_flat(net.finish(x))


@pytest.mark.parametrize(
    ("k", "one_level", "all_levels", "logistic"),
    [
        (3, "7/64", "7/32", "1307/21420"),
        (4, "13/128", "13/64", "21611/347820"),
        (5, "25/256", "25/128", "348587/5585580"),
        (6, "49/512", "49/256", "5588651/89451180"),
        (7, "97/1024", "97/512", "89463467/1431546540"),
        (8, "193/2048", "193/1024", "1431595691/22906055340"),
    ],
)
def test_reference_lower_bounds(k, one_level, all_levels, logistic):
    result = proved(SAWTOOTH, k=k)
    assert result.measured["l1_lower_bound"] == mpq(all_levels) == 2 * mpq(one_level)
    assert (shape(result), result.measured["size"]) == ((2, 2 * k), 3 * k)
    assert result.assumes == ["descartes-oscillation"]
    pieces = result.network.pieces(0, 1)
    crossings = sum((2 * p(p.low) - 1) * (2 * p(p.high) - 1) < 0 for p in pieces)
    assert result.measured["crossings"] == crossings == 2**k
    assert result.measured["pieces"] == len(pieces)
    assert proved(LOGISTIC, k=k).measured["l1_lower_bound"] == mpq(logistic)


def test_many_layers():
    assert proved(SAWTOOTH, k=200).measured["l1_lower_bound"] == mpq(3, 16) + mpq(1, 2**202)
    assert proved(LOGISTIC, k=1000).measured["l1_lower_bound"] > mpq(61, 1000)


@pytest.mark.parametrize(
    "step",
    [
        lambda net, x: 1 - net.relu(2 * x - 1) - net.relu(1 - 2 * x),
        lambda net, x: net.relu(6 * net.relu(x) - 3 * net.relu(4 * x - 2)) / 3,
        lambda net, x: net.node("identity", 2 * x - 4 * net.relu(x - mpq(1, 2))),
    ],
    ids=["absolute value", "rescaled", "skip connections"],
)
@pytest.mark.parametrize("k", [3, 40])
def test_a_sawtooth_built_another_way(step, k):
    assert proved(SAWTOOTH, network=chain(step, k), k=k).measured["crossings"] == 2**k


def test_a_sawtooth_whose_layers_do_not_repeat():
    """Every node reads all those before it."""
    network = chain(lambda net, x: 2 * x - 4 * net.relu(x - mpq(1, 2)), 6)
    assert proved(SAWTOOTH, network=network, k=6).measured["size"] == 6


@pytest.mark.parametrize("k", [4, 40])
def test_a_wrong_sawtooth_is_refuted(k):
    right = constructions.sawtooth(k)
    late = with_node(right, 3 * k - 1, bias=mpq(-1, 2) + TINY)
    for network in (constructions.sawtooth(k - 1), shifted(right, TINY), late):
        (x,), (output,) = refuted(SAWTOOTH, network, k=k)
        assert output != tent(x, k)


def test_all_k():
    result = proved(SAWTOOTH, k="all")
    assert (result.scope, result.measured["l1_lower_bound"]) == ("all-parameters", mpq(3, 16))
    certificate = document(result)
    unproved = "the inequality holds for every k"
    for constant, reason in (("1/5", unproved), ("1/64", unproved), ("1/65", "below the claimed")):
        certificate["proof"]["data"]["constant"] = constant
        rejected(certificate, reason)
    (x,), (output,) = refuted(SAWTOOTH, shifted(result.network, TINY), k="all")
    assert output != tent(x, 1)
    refused("depth is 4", SAWTOOTH, network=constructions.sawtooth(2), k="all")


@pytest.mark.parametrize(
    ("g", "k", "variations", "crossings", "distance", "digits"),
    [
        ("4*x^2/(4*x^2+1)", 4, 1, 1, "0.32329231386", 11),
        ("1/2", 3, 0, 0, "1/4", 99),
        ("0", 3, 0, 0, "1/2", 99),
        ("x/x", 3, 0, 0, "1/2", 99),
        ("1/2", 20, 0, 0, "1/4", 99),
        ("(x^2-1/4)/(x-1/2)", 4, 1, 0, "46/85", 99),
        ("1/2 + (x-1/3)^2", 4, 2, 0, lambda x: Fraction(1, 2) + (x - Fraction(1, 3)) ** 2, 4),
        ("(2*x-1)^2", 4, 2, 2, lambda x: (2 * x - 1) ** 2, 4),
        ("x", 40, 1, 1, "1/3", 11),
    ],
)
def test_a_concrete_rival(g, k, variations, crossings, distance, digits):
    measured = proved(SAWTOOTH, k=k, g=g).measured
    assert (measured["sign_variations"], measured["g_crossings"]) == (variations, crossings)
    if callable(distance):
        xs = [Fraction(2 * i + 1, 2048) for i in range(1024)]
        distance = sum(abs(tent(x, k) - distance(x)) for x in xs) / 1024
    assert_encloses(measured["l1_error"], distance, digits)
    assert measured["l1_error"].upper >= measured["l1_lower_bound"]


@pytest.mark.parametrize("g", ["1/x", "1/(x-1)", "1/(x^2-1/2)", "1/(2*x-1)^2"])
def test_a_rival_with_a_pole_is_infinitely_far(g):
    result = proved(SAWTOOTH, k=4, g=g)
    assert "infinite" in result.statement
    assert "l1_error" not in result.measured


def test_a_steep_rival_still_has_a_useful_enclosure():
    lower, upper = proved(SAWTOOTH, k=14, g="1/(x^2+1e-6)").measured["l1_error"]
    # g is at least 1 - 1e-6, so the distance is its integral less 1/2.
    assert real(lower) < 1000 * mpmath.atan(1000) - 0.5 < real(upper) < real(lower) + 2


@pytest.mark.parametrize(
    ("reason", "parameters"),
    [
        ("k must be an integer from 3", {"k": 2}),
        (r"g has 3 terms, above the 2\^1", {"k": 3, "g": "x+1"}),
        ("rational function", {"g": "sin(x)"}),
        ("rational function", {"g": "abs(x-1/2)"}),
        ("g is not defined", {"g": "1/(x-x)"}),
        ("does not take 'g'", {"k": "all", "g": "x"}),
        ("depth is 8, above the claimed 6", {"k": 3, "network": constructions.sawtooth(4)}),
        ("uses rational", {"k": 3, "network": constructions.logistic(3)}),
    ],
)
def test_bad_sawtooth_requests(reason, parameters):
    refused(reason, SAWTOOTH, **parameters)


def test_other_logistic_networks():
    def step(net, x):
        return 1 - net.node("rational", 2 * x - 1, (mpq(0), mpq(0), mpq(1)), (mpq(1),))

    proved(LOGISTIC, network=chain(step, 5), k=5)
    proved(LOGISTIC, network=chain(lambda net, x: net.product(4 * x, 1 - x), 5), k=5)
    proved(LOGISTIC, network=chain(step, 60), k=60)
    assert en.check(LOGISTIC, network=chain(step, 59), k=60).verdict == "refuted"


def test_a_wrong_logistic_network_is_turned_down():
    (x,), (output,) = refuted(LOGISTIC, constructions.logistic(3), k=4)
    for _ in range(4):
        x = 4 * x * (1 - x)
    assert output != x
    (x,), (output,) = refuted(LOGISTIC, shifted(constructions.logistic(30), 1), k=30)
    for _ in range(30):
        x = 4 * x * (1 - x)
    assert output == x + 1
    refused("size is 4, above the claimed 3", LOGISTIC, network=constructions.logistic(4), k=3)
    refused("degree is 4", LOGISTIC, network=constructions.newman(5), k=3)


@pytest.mark.parametrize(
    ("layers", "nodes", "pieces"), [(1, 1, 2), (3, 12, 125), (5, 2, 5), (2, 3, 6)]
)
def test_all_shallow_networks(layers, nodes, pieces):
    result = proved(SHALLOW, layers=layers, nodes=nodes)
    assert (result.network, result.assumes) == (None, ["pieces-and-convexity"])
    assert result.measured == {
        "pieces": pieces,
        "l1_lower_bound": mpq(1, 432 * pieces**2),
        "bound": mpq(1, 27648 * (2 * nodes) ** (2 * layers)),
        "constant": 432,
    }


def test_reference_distances_from_the_reciprocal():
    line = chain(lambda _, x: (320 - 256 * x) / 99, 1)
    chords = chain(
        lambda net, x: mpq(18, 5) - x * mpq(16, 5) + net.relu(x - mpq(5, 8)) * mpq(16, 15), 1
    )
    series = constructions.series_reciprocal("1/2", "3/4", "2^-6", "doubling")
    assert series.size == 120
    for network, distance in (
        (line, "0.004123717183862"),
        (chords, "0.002868225225169"),
        (series, "2.83670746995e-5"),
    ):
        measured = proved(SHALLOW, network=network).measured
        assert_encloses(measured["l1_error"], distance, 12)
        assert measured["pieces"] == len(network.pieces("1/2", "3/4"))
        assert measured["bound"] < measured["l1_lower_bound"] < measured["l1_error"].lower


@pytest.mark.parametrize("seed", range(4))
def test_random_shallow_networks(seed):
    network = en.Network.from_flat(random_layered_graph(random.Random(seed), (1, 6, 4, 1)))
    measured = proved(SHALLOW, network=network).measured
    xs = [Fraction(1, 2) + Fraction(2 * i + 1, 1024) for i in range(128)]
    distance = sum(abs(value(network, x) - 1 / x) for x in xs) / 512
    assert_encloses(measured["l1_error"], distance, 4)
    assert measured["pieces"] == len(network.pieces("1/2", "3/4"))
    assert fraction(measured["l1_lower_bound"]) <= ends(measured["l1_error"])[0]


def test_false_shallow_claims_are_turned_down():
    certificate = document(proved(SHALLOW, layers=1, nodes=1))
    rejected(certificate | {"verdict": "refuted"})
    certificate["proof"]["data"]["curvature"] = "5"
    rejected(certificate, "no lemma proves that the target is so curved")
    certificate = document(proved(SHALLOW, network=constructions.sawtooth(2)))
    certificate["proof"]["graphs"] = [certificate["network"]]
    rejected(certificate | {"network": constructions.sawtooth(1).flat.write()}, "not the one")
    refused("uses floor", SHALLOW, network=constructions.cell_index(4))
    refused("2 input", SHALLOW, network=constructions.multiplier(1))
    refused("does not take 'layers'", SHALLOW, network=constructions.sawtooth(1), layers=1)


def test_a_bend_at_the_end_of_the_interval_adds_no_piece():
    builder = en.Builder(1)
    (x,) = builder.inputs
    network = builder.build(builder.relu(x - Fraction(3, 4)) + builder.relu(Fraction(1, 2) - x))
    assert proved(SHALLOW, network=network).measured["pieces"] == 1
