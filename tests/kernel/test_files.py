"""Numbers, JSON and networks, as files spell them."""

import pytest
from gmpy2 import mpq, mpz
from hypothesis import given, settings
from hypothesis import strategies as st

from exactnet.kernel.arithmetic.numbers import ceiling, floor, read_number, write_number
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.document import parse_json, write_json
from exactnet.kernel.errors import Rejected
from exactnet.kernel.graph import Graph
from exactnet.kernel.lowering import lower
from exactnet.kernel.terms import Terms, variables


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(), st.integers(min_value=1), st.integers(-300, 300))
def test_a_number_reads_back(top, bottom, shift):
    value = mpq(top, bottom) * mpq(2) ** shift
    assert read_number(write_number(value)) == value


def test_the_spelling_of_numbers():
    spelled = {"-3/2": mpq(-3, 2), "-0x3p-200": mpq(-3, 2**200), "0xb1p70/0x5": mpq(177 << 70, 5)}
    spelled |= {"0x1p64": mpq(2**64), str(2**64 - 1): mpq(2**64 - 1)}
    assert [write_number(value) for value in spelled.values()] == list(spelled)
    assert [read_number(text) for text in ("010", "0x0b1p0")] == [10, 177]


@pytest.mark.parametrize(
    "text",
    ["", "1 0", " 1", "1\n", "+1", "1.5", "1e3", "1/0", "1/-2", "٣", "1\0", "1_0", "0x1", "9" * 41],
)
def test_malformed_numbers(text):
    with pytest.raises(Rejected, match="malformed number"):
        read_number(text)


def test_floor_and_ceiling_are_exact():
    below = 1 - mpq(1, 2**60)
    assert (floor(below), floor(-below), ceiling(below), ceiling(-below)) == (0, -1, 1, 0)


def test_a_polynomial_has_no_negative_power():
    with pytest.raises(Rejected, match="no negative power"):
        variables(1)[0] ** -1
    assert variables(1)[0] ** 0 == Poly.of(mpz(1))


def test_a_byte_order_mark_is_skipped():
    assert parse_json(b"\xef\xbb\xbf" + write_json({"a": [1]})) == {"a": [1]}


def network(*nodes, outputs=None):
    """Each node is an activation and its parents."""
    rows = [[name, "0", [[parent, "1"] for parent in parents]] for name, *parents in nodes]
    return {"inputs": 1, "nodes": rows, "outputs": [len(rows)] if outputs is None else outputs}


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ([], "expected a JSON object"),
        (network() | {"inputs": 0}, "an integer from 1 to 65536"),
        (network(outputs=[]), "has no output"),
        (network(outputs=[1]), "points to nothing"),
        (network(("relu", 1)), "node 1: a reference points to nothing"),
        (network(("relu", 0), ("relu", 1, 0)), "node 2: parents must be listed in increasing"),
        (network(("relu", 0, 0)), "in increasing order"),
        (network(("input",)), "unknown name 'input'"),
        (network(("product", 0)), "exactly two parents"),
        (network(("rational", 0)), "expected 4 items"),
    ],
)
def test_malformed_networks(document, reason):
    with pytest.raises(Rejected, match=reason):
        Graph.read(document)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (network(("identity", 0), ("relu", 1)), "node 1 is a hidden identity"),
        (network(("identity", 0), ("identity", 1), outputs=[1, 2]), "node 1 is a hidden identity"),
        (network(("relu", 0), ("relu", 0, 1)), "edge 0 -> 2 skips a layer"),
        (network(("relu", 0), ("relu", 1), ("identity", 1)), "edge 1 -> 3 skips a layer"),
        (network(("relu", 0), ("relu", 1), outputs=[1]), "output 1 skips a layer"),
    ],
)
def test_networks_that_are_not_layered(document, reason):
    with pytest.raises(Rejected, match=reason):
        Graph.read(document).require_layered()


def test_an_output_may_be_a_node_of_the_last_layer():
    graph = Graph.read(network(("relu", 0), ("floor", 1), ("identity", 2), outputs=[2, 3]))
    graph.require_layered()
    assert graph.layer_sizes == [1, 1]


def test_sizes_are_measured_from_the_nodes():
    nodes = ("relu", 0), ("floor", 0), ("relu",), ("identity", 1, 2), ("product", 0, 4)
    document = network(*nodes)
    document["nodes"].append(["rational", "-1/32", [[5, "0"]], ["0", "3"], ["1"]])
    graph = Graph.read(document)
    sizes = {"width": 3, "depth": 3, "size": 5, "nonzero_parameters": 9, "weight_bits": 6}
    assert graph.measurements() == sizes
    assert graph.write() == document
    with pytest.raises(Rejected, match="has 1 input"):
        lower(Terms(), graph, variables(2))


def test_a_digest_never_changes():
    """Saved certificates name their networks by it."""
    assert Graph.read(network(("relu", 0))).digest == (
        "sha256:44bac3c707f2509fc6cbee2f5f17ccc18e6b128cecc01429c7b98501e5b8b65b"
    )
