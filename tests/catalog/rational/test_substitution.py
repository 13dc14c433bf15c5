"""Lemma 1.3 and Theorem 1.1 part 2."""

import math
import random
from fractions import Fraction

import networkx as nx
import pytest
from catalog.support import TINY, document, proved, proved_once, refused, rejected, with_node
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction, random_graph, random_layered_graph

import exactnet as en
from exactnet import constructions

LEMMA, THEOREM = "rational/lemma-1.3", "rational/theorem-1.1-part-2"


def small_random_network(rng, outputs):
    """With skip connections, identity nodes, constant nodes and unread ones."""
    while True:
        graph = random_graph(rng, rng.randint(1, 3), 6, outputs, ("relu", "relu", "identity"))
        if graph.size:
            return constructions.rescaled(en.Network.from_flat(graph))[0]


def assert_close(result, network, rng):
    measured = result.measured
    upper = (
        measured["sup_error"].upper if "sup_error" in measured else measured["error_upper_bound"]
    )
    assert upper <= measured["bound"]
    for _ in range(4):
        x = [Fraction(rng.randint(-4, 4), 4) for _ in network.inputs]
        outputs = (evaluate_fraction(one.flat, x) for one in (network, result.network))
        assert all(abs(a - b) <= fraction(upper) for a, b in zip(*outputs, strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_random_networks(seed):
    rng = random.Random(seed)
    network, eps = small_random_network(rng, 1 + seed % 3), rng.choice([1, "1/3", "1/16"])
    result = proved(LEMMA, network=network, eps=eps)
    assert result.network.flat.activations <= {"rational", "identity"}
    assert result.assumes == []
    assert_close(result, network, rng)


@pytest.mark.parametrize("seed", range(20, 30))
def test_random_networks_as_one_quotient(seed):
    rng = random.Random(seed)
    network = small_random_network(rng, 1)
    result = proved(THEOREM, network=network, eps="1/2")
    assert result.assumes == ["common-denominator"]
    assert_close(result, network, rng)


@pytest.mark.parametrize("bits", [0, 1, 2, 3, 4, 6, 10, 16])
def test_the_degree_is_the_square_of_a_logarithm(bits):
    least = max(3, math.log(3 * 2 * 2**bits / 4) ** 2)
    assert least <= proved_once(LEMMA, eps=mpq(1, 2**bits)).claimed["degree"] < least + 2


def test_the_default_is_expanded():
    measured = proved(THEOREM).measured
    assert measured["degree"] == measured["activation_degree"] ** 2 == 361
    assert measured["terms"] > 361


def test_a_large_quotient_is_bounded_without_expanding():
    graph = random_layered_graph(random.Random(0), (4, 5, 5, 5, 1))
    network, _ = constructions.rescaled(en.Network.from_flat(graph))
    measured = proved(THEOREM, network=network, eps="1/64").measured
    assert "terms" not in measured
    assert measured["degree"] == (5 * measured["activation_degree"]) ** 3


@pytest.mark.parametrize("result_id", [LEMMA, THEOREM])
def test_the_norm_message_names_the_node(result_id):
    graph = nx.DiGraph()
    graph.add_node("heavy", activation="relu", bias="-1/4")
    graph.add_edge("x", "heavy", weight="-5/4")
    network = en.Network(graph, inputs=["x"], outputs=["heavy"])
    refused(r"node 'heavy' has .a._1 \+ .b. = 3/2", result_id, network=network)
    small, factors = constructions.rescaled(network)
    assert factors == [mpq(3, 2)]
    proved(result_id, network=small, eps="1/8")
    refused("above 1", result_id, network=with_node(small, 1, bias=mpq(-1, 6) - TINY))


def test_bad_requests():
    refused("ReLU one", LEMMA, network=constructions.logistic(1))
    refused("no ReLU", LEMMA, network=constructions.power(1, 1))
    refused("one output", THEOREM, network=small_random_network(random.Random(0), 2))
    refused("eps must be above 0", LEMMA, eps=0)
    refused("degree above the limit", LEMMA, eps="2^-100")


def test_forged_replacements():
    result = proved_once(LEMMA, eps=mpq(1, 16))
    node = result.network.flat.nodes[1]
    for fields, reason in [
        ({"bias": node.bias + TINY}, "not the given one"),
        ({"numerator": (TINY, *node.numerator[1:])}, "share one replacement"),
    ]:
        network = with_node(result.network, 1, **fields)
        rejected(document(result) | {"network": network.flat.write()}, reason)
    certificate = document(result)
    certificate["parameters"]["eps"] = "1/1024"
    rejected(certificate, "not within the claimed bound")
    certificate["parameters"]["eps"] = "1"
    rejected(certificate, "degree is 7, above the claimed 3")


@pytest.mark.parametrize("result_id", [LEMMA, THEOREM])
def test_a_bad_replacement_does_not_refute_that_a_good_one_exists(result_id):
    certificate = document(proved(result_id, eps="1/4")) | {"verdict": "refuted"}
    for row in certificate["network"]["nodes"]:
        if row[0] == "rational":
            row[3:] = [["-7"], ["-1"]]
    certificate["proof"] |= {"terms": [], "lemmas": [], "data": {"fails": 0, "x": ["0"]}}
    rejected(certificate, "does not refute it")


def test_a_quotient_is_expanded_or_not():
    certificate = document(proved("rational/theorem-1.1-part-2", eps=1))
    certificate["proof"]["data"]["expand"] = 2
    rejected(certificate, "an integer from 0 to 1")
