"""Lemmas 3.1 and 3.2, Proposition 2.2, the shattering remark and equation (3)."""

import math
import random
from fractions import Fraction

import pytest
from catalog.support import (
    TINY,
    document,
    proved,
    refused,
    refuted,
    rejected,
    shape,
    shifted,
    value,
    with_node,
)
from gmpy2 import mpq
from oracles import fraction

import exactnet as en
from exactnet import constructions
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.graph import Graph
from exactnet.network.assembly import Assembly

BLOCKS, BITS = "floor-relu/lemma-3.1", "floor-relu/lemma-3.2"
FIT, SHATTER = "floor-relu/proposition-2.2", "floor-relu/vc-dimension"
VARIANTS = ["paper", "compact"]


def block(s, n, J):
    """Block n of s, as an integer."""
    return math.floor(s * 2 ** int(n * J)) % 2**J


def lean_extractor(N, L, *, index_shift=1):
    """Three layers a level: no hand-over layers, and a wider ramp in the gate."""
    net = Assembly(2)
    s, m = net.inputs
    for J in (N**level for level in reversed(range(L))):
        delta = mpq(1, 2**J)
        heads = [Poly.of(0), *(net.node("floor", s * 2 ** (k * J)) for k in range(1, N + 1))]
        q, m = net.node("floor", (m - (index_shift if J > 1 else 1)) / J), net.relu(m)
        xs = [heads[k + 1] * delta - heads[k] + k - q for k in range(N)]
        ramps = [net.relu(x) - net.relu((x + delta - 1) / delta) for x in xs]
        s, m = Poly.sum(map(net.relu, ramps)), net.relu(net.relu(m - q * J))
    return en.Network.from_flat(net.finish(2 * s))


def halving_extractor(L):
    """N = 2 with another gate: the unwanted half is pushed below zero."""
    net = Assembly(2)
    s, m = net.inputs
    for J in (2**level for level in reversed(range(L))):
        head, both = (net.node("floor", s * 2**bits) for bits in (J, 2 * J))
        q, m = net.node("floor", (m - 1) / J), net.relu(m)
        s = net.relu(head / 2**J - q) + net.relu(both / 2**J - head - (1 - q))
        m = net.relu(m - q * J)
    return en.Network.from_flat(net.finish(2 * s))


def disguised(network, seed):
    """The same function, with each layer shuffled and each ReLU scaled."""
    graph, rng = network.flat, random.Random(seed)
    hidden = [i for i in range(graph.inputs, len(graph.nodes)) if i not in graph.outputs]
    hidden.sort(key=lambda i: (graph.levels[i], rng.random()))
    order = [*range(graph.inputs), *hidden, *graph.outputs]
    place = {old: new for new, old in enumerate(order)}
    scale = [mpq(rng.randint(1, 9), 7) if n.activation == "relu" else 1 for n in graph.nodes]
    nodes = tuple(
        graph.nodes[i]._replace(
            bias=graph.nodes[i].bias * scale[i],
            edges=tuple(
                sorted((place[p], w * scale[i] / scale[p]) for p, w in graph.nodes[i].edges)
            ),
        )
        for i in order
    )
    return en.Network.from_flat(Graph(graph.inputs, nodes, (len(nodes) - 1,)))


def test_reference_blocks():
    result = proved(BLOCKS, N=3, J=2)
    assert shape(result) == (6, 4)
    assert (result.scope, result.assumes) == ("instance", [])
    assert [str(value(result.network, "45/64", n)) for n in (1, 2, 3)] == ["1/2", "3/4", "1/4"]


def test_reference_bits():
    result = proved(BITS, N=3, L=2)
    assert shape(result) == (7, 11)
    assert [value(result.network, "357/512", m) for m in range(1, 10)] == [
        1,
        0,
        1,
        1,
        0,
        0,
        1,
        0,
        1,
    ]


def test_reference_fit_keeps_leading_zeros():
    result = proved(FIT, N=2, L=3, bits="00101100")
    assert shape(result) == (5, 19)
    assert [value(result.network, m) for m in range(1, 9)] == [0, 0, 1, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("N", "J"), [(1, 1), (1, 5), (4, 1), (33, 1), (2, 100_000)])
def test_blocks_at_edge_sizes(N, J, variant):
    claimed = (
        {"width": 2 * N, "depth": 4} if variant == "paper" else {"width": max(N, 2), "depth": 2}
    )
    assert proved(BLOCKS, N=N, J=J, variant=variant).claimed == claimed


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("N", "L"), [(1, 1), (1, 3), (5, 1), (3, 3)])
@pytest.mark.parametrize(("result_id", "extra"), [(BITS, 0), (FIT, 1), (SHATTER, 1)])
def test_nested_at_edge_sizes(result_id, extra, N, L, variant):
    width, depth = (2 * N + 2, 7 * L - 3) if variant == "paper" else (max(N, 4), 2 * L)
    result = proved(result_id, N=N, L=L, variant=variant)
    assert result.claimed == {"width": width, "depth": depth + extra}


def test_a_million_bits():
    assert proved(BITS, N=2, L=20).measured["weight_bits"] == 2**20 + 1


def test_varying_one_bias_shatters():
    result = proved(SHATTER, N=2, L=2)
    assert result.measured["shattered_points"] == 4
    for number in range(16):
        network = with_node(result.network, 1, bias=mpq(number, 16))
        assert "".join(str(value(network, m)) for m in range(1, 5)) == f"{number:04b}"


@pytest.mark.parametrize(
    ("network", "N", "L"),
    [
        (lean_extractor(3, 2), 3, 2),
        (lean_extractor(4, 3), 4, 3),
        (halving_extractor(6), 2, 6),
        (disguised(constructions.bit_extractor(2, 4), 0), 2, 4),
        (disguised(constructions.bit_extractor(3, 2, "compact"), 1), 3, 2),
        (constructions.bit_extractor(2, 10, "compact"), 2, 10),
    ],
)
def test_an_extractor_built_another_way(network, N, L):
    assert proved(BITS, network=network, N=N, L=L).network == network


def test_other_block_extractors_and_fitters():
    proved(BLOCKS, network=disguised(constructions.block_extractor(4, 16), 2), N=4, J=16)
    proved(BLOCKS, network=constructions.block_extractor(4, 16, "compact"), N=4, J=16)
    bits = f"{0x9E3779B97F4A7C15:064b}"
    fitter = disguised(constructions.bit_fitter(bits, 4, 3), 3)
    proved(FIT, network=fitter, N=4, L=3, bits=bits)
    proved(SHATTER, network=constructions.bit_fitter("1010", 2, 2, "compact"), N=2, L=2)


def test_the_index_trap_is_refuted():
    """Taking floor(m/J) for floor((m-1)/J)."""
    network = lean_extractor(2, 2, index_shift=0)
    assert value(network, "1/4", 2) == 0
    (s, m), (output,) = refuted(BITS, network, N=2, L=2)
    assert output != block(s, m, 1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_changed_weight_is_refuted_or_harmless(variant):
    """Each verdict is compared with trying all 16 strings."""
    original, verdicts = constructions.bit_extractor(2, 2, variant), set()
    cases = [(Fraction(number, 16), m) for number in range(16) for m in range(1, 5)]
    for index, node in enumerate(original.flat.nodes[2:], 2):
        network = with_node(original, index, bias=node.bias - TINY)
        result = en.check(BITS, network=network, N=2, L=2, variant=variant)
        verdicts.add(result.verdict)
        if result.verdict == "refuted":
            s, m = map(fraction, result.witness["x"])
            assert (s, m) in cases
            assert value(network, s, m) != block(s, m, 1)
        else:
            assert result.verdict == "proved"
            assert all(value(network, s, m) == block(s, m, 1) for s, m in cases)
    assert verdicts <= {"proved", "refuted"} and "refuted" in verdicts


def test_wrong_blocks_fits_and_shatterings_are_refuted():
    (s, n), (output,) = refuted(BLOCKS, constructions.block_extractor(3, 3), N=3, J=2)
    assert output != Fraction(block(s, n, 2), 4)
    wrong = constructions.bit_fitter("00101000", 2, 3)
    assert refuted(FIT, wrong, N=2, L=3, bits="00101100") == ([6], [0])

    wrong = shifted(constructions.bit_fitter("0000", 2, 2), TINY)
    result = en.check(SHATTER, network=wrong, N=2, L=2)
    s, m = result.witness["x"]
    assert result.verdict == "refuted"
    assert value(with_node(wrong, 1, bias=s), fraction(m)) != block(fraction(s), m, 1)


def test_a_large_wrong_extractor_is_refuted():
    (s, m), (output,) = refuted(BITS, shifted(constructions.bit_extractor(2, 12), TINY), N=2, L=12)
    assert output != block(s, m, 1)


def test_a_network_of_the_wrong_shape_is_bad_input():
    paper = constructions.bit_extractor(2, 2)
    refused("width is 5, above the claimed 4", BITS, network=paper, N=2, L=2, variant="compact")
    refused("depth is 11, above the claimed 4", BITS, network=paper, N=4, L=1)
    refused("uses ceil", BITS, network=with_node(paper, 2, activation="ceil"), N=2, L=2)
    refused("hidden identity", BITS, network=with_node(paper, 2, activation="identity"), N=2, L=2)
    last = paper.flat.nodes[-1]
    skipping = with_node(paper, -1, edges=((0, mpq(0)), *last.edges))
    refused("skips a layer", BITS, network=skipping, N=2, L=2)
    refused("2 input", FIT, network=paper, N=2, L=2)


@pytest.mark.parametrize(
    ("reason", "result_id", "parameters"),
    [
        (r"weights of 2\^200 bits", BITS, {"N": 2, "L": 200}),
        ("weights of 33,554,432 bits", BITS, {"N": 2, "L": 25}),
        ("weights of 8,388,608 bits", BITS, {"N": 2, "L": 23, "variant": "compact"}),
        ("weights of 512,000 bits", BLOCKS, {"N": 512, "J": 1000}),
        ("N must be an integer from 1 to 256", BLOCKS, {"N": 257, "J": 1, "variant": "compact"}),
        ("N must be an integer", BITS, {"N": 0}),
        ("L must be an integer", FIT, {"L": "3/2"}),
        ("3 digits, where N.L = 8", FIT, {"bits": "010"}),
        ("string of 0 and 1", FIT, {"bits": "01201010"}),
        ("leading zeros", FIT, {"bits": 10101010}),
        ("all for each", BITS, {"N": "all"}),
        ("only available for variant=paper", BITS, {"N": "all", "L": "all", "variant": "compact"}),
    ],
)
def test_bad_requests(reason, result_id, parameters):
    refused(reason, result_id, **parameters)


@pytest.mark.parametrize(("N", "J"), [(1, 1), (2, 3), (5, 2)])
def test_equation_3_as_printed_is_refuted(N, J):
    result = en.check("floor-relu/equation-3-as-printed", N=N, J=J)
    assert result.verdict == "refuted"
    assert result.witness["x"] == [mpq(1, 2), 1]
    s = Fraction(1, 2)
    assert math.floor(2**J * s) - math.floor(s) != Fraction(block(s, 1, J), 2**J)
    forged = document(result) | {"verdict": "proved"}
    forged["proof"]["data"] = {}
    rejected(forged, "no lemma proves that floor")


@pytest.mark.parametrize(("result_id", "size"), [(BLOCKS, "J"), (BITS, "L")])
def test_all_sizes(result_id, size):
    result = proved(result_id, N="all", **{size: "all"})
    assert (result.scope, result.network) == ("all-parameters", None)
    assert result.assumes == ["extraction-induction"]
    assert "proves the corrected recipe" in result.statement


def test_an_instance_does_not_prove_all_sizes():
    certificate = document(proved(BITS, N=2, L=2))
    certificate["parameters"] |= {"N": "all", "L": "all"}
    rejected(certificate, "not wanted")
