import math
import random
from fractions import Fraction
from itertools import product

import pytest
from catalog.support import proved, value
from oracles import node_values

import exactnet as en
from exactnet.constructions import (
    approximator,
    bit_extractor,
    bit_fitter,
    block_extractor,
    cell_index,
)

VARIANTS = ["paper", "compact"]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("N", "J"), [(1, 1), (1, 3), (3, 1), (2, 2), (3, 2)])
def test_every_block_of_every_string(N, J, variant):
    network = block_extractor(N, J, variant)
    assert (network.width, network.depth) == ((2 * N, 4) if variant == "paper" else (max(N, 2), 2))
    for number, n in product(range(2 ** (N * J)), range(1, N + 1)):
        wanted = Fraction((number >> (N - n) * J) % 2**J, 2**J)
        assert value(network, Fraction(number, 2 ** (N * J)), n) == wanted


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("N", "L"), [(1, 1), (1, 2), (3, 1), (3, 2), (2, 6)])
def test_bits_of_a_random_string(N, L, variant):
    count = N**L
    bits = "".join(random.Random(count).choices("01", k=count))
    extractor, fitter = bit_extractor(N, L, variant), bit_fitter(bits, N, L, variant)
    if variant == "paper":
        assert (extractor.width, extractor.depth) == (2 * N + (L > 1), 7 * L - 3)
    assert fitter.depth == extractor.depth + 1
    for m in range(1, count + 1, 1 + count // 16):
        s = Fraction(int(bits, 2), 2**count)
        assert value(extractor, s, m) == value(fitter, m) == int(bits[m - 1])


@pytest.mark.parametrize("cells", [1, 2, 7])
def test_the_cell_index(cells):
    network = cell_index(cells)
    for x in (Fraction(i, 14) for i in range(15)):
        assert value(network, x) == min(math.floor(cells * x), cells - 1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_expression_a_callable_and_a_table_agree(variant):
    def f(x, y):
        return x * x - y / 3

    axis = [Fraction(i, 3) for i in range(3)]
    network = approximator("x1^2 - x2/3", 2, 3, 1, variant)
    assert network == approximator(f, 2, 3, 1, variant)
    assert network == approximator([[f(x, y) for y in axis] for x in axis], 2, 3, 1, variant)
    for x, y in product(axis, repeat=2):
        assert abs(value(network, x, y) - f(x, y)) <= Fraction(2, 3) / 2**4
    proved("floor-relu/theorem-2.1", network=network, f="x1^2 - x2/3", N=3, L=1, variant=variant)


@pytest.mark.parametrize(("d", "N", "L"), [(1, 2, 1), (1, 3, 2), (2, 2, 2), (5, 1, 1)])
def test_the_approximators_size(d, N, L):
    network = approximator(lambda *x: sum(x), d, N, L)
    width = 2 * N**2 + 2 if d * L == 1 else max(d, 2 * N**2 + N + 2)
    assert (network.width, network.depth) == (width, 7 * d * L**2 - L + 3)


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_floor_sees_a_negative_argument(variant):
    graph = approximator("1 - 2*x", 1, 2, 2, variant).flat
    for x in (Fraction(i, 8) for i in range(9)):
        values = zip(graph.nodes, node_values(graph, [x]), strict=True)
        assert all(found >= 0 for node, found in values if node.activation == "floor")


@pytest.mark.parametrize(
    ("function", "arguments", "reason"),
    [
        (block_extractor, (0, 1), "N must be"),
        (block_extractor, (2, 2, "lean"), "variant must be"),
        (bit_extractor, (2, 200), r"2\^200 bits"),
        (bit_extractor, ("all", "all"), "definite sizes"),
        (bit_fitter, ("011", 2, 2), "3 digits"),
        (cell_index, (0,), "positive integer"),
        (approximator, ("1/x", 1, 2, 1), "undefined at a corner"),
        (approximator, ([1, 2, 3], 1, 2, 1), "2 entries along each axis"),
        (approximator, ([1, 2], 2, 2, 1), "2 entries along each axis"),
        (approximator, ("x", 1, 2, 40), r"2\^40 cells"),
    ],
)
def test_bad_arguments(function, arguments, reason):
    with pytest.raises(en.BadInput, match=reason):
        function(*arguments)
