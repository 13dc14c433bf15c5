import random
import re
from fractions import Fraction

import pytest
from oracles import EVERY_ACTIVATION, fraction, node_values, random_graph, random_point

import exactnet as en


def test_a_trace_gives_every_node_its_value():
    rng = random.Random(0)
    for _ in range(30):
        graph, point = random_graph(rng, activations=EVERY_ACTIVATION), random_point(rng, 2)
        network = en.Network.from_flat(graph, "abcdefghij")
        try:
            expected = dict(zip("abcdefghij", node_values(graph, point), strict=True))
        except ZeroDivisionError:
            continue
        traced = network.trace(*point)
        assert {name: fraction(value) for name, value in traced.nodes(data="value")} == expected
        assert en.Network(traced, network.inputs, network.outputs) == network
        assert "value" not in network.graph.nodes["a"]


@pytest.mark.parametrize(
    ("number", "places", "text"),
    [
        (0, None, "0"),
        (-6, None, "-110"),
        ("1/8", None, "0.001"),
        ("1/3", None, "0.(01)"),
        ("1/7", None, "0.(001)"),
        ("-2.1", None, "-10.0(0011)"),
        ("1/2", 3, "0.100"),
        ("7/8", 2, "0.11..."),
        ("7/2", 0, "11..."),
    ],
)
def test_binary_expansions(number, places, text):
    assert en.binary(number, places) == text


def test_a_binary_expansion_reads_back_and_is_the_shortest():
    for bottom in range(1, 130):
        value = Fraction(1000, bottom)
        whole, start, cycle = re.fullmatch(r"(\d+)\.?(\d*)\(?(\d*)\)?", en.binary(value)).groups()
        tail = Fraction(int(cycle, 2), 2 ** len(cycle) - 1) if cycle else 0
        assert (int(whole + start, 2) + tail) / Fraction(2 ** len(start)) == value
        assert not cycle or (cycle + cycle).find(cycle, 1) == len(cycle)
        assert not start or start[-1] != (cycle or "0")[-1]


def test_a_very_long_period_is_refused():
    with pytest.raises(en.BadInput, match="repeat only after more than"):
        en.binary("1e-30")
