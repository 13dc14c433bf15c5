"""The networks in the Coq proofs are the ones that `exactnet.constructions` builds."""

from itertools import product
from random import Random

import pytest
from coq.examples import ACCURACIES, CUBIC, DIVISOR, LINEAR, SPARSE, VARIANTS, polynomial
from coq.internals import Poly, lower, variables
from coq.reader import boolean, family, listed, real
from gmpy2 import mpq

from exactnet import constructions


def point(d: int) -> str:
    return family(f"x{i}" for i in range(d))


def same(reader, network, expression: str) -> bool:
    graph = network.flat
    assert f"x{graph.inputs - 1}" in expression, "the network has an input too many"
    (output,) = lower(reader.terms, graph, variables(graph.inputs)).outputs
    return output == reader.read(expression, graph.inputs)


def test_one_wrong_weight_is_noticed(reader):
    network = constructions.squarer("1/64")
    assert same(reader, network, "square 2 x0")
    assert not same(reader, network, "square 2 (x0 * (1 + / 2 ^ 200))")


@pytest.mark.parametrize(("N", "J"), [*product(range(1, 6), range(1, 5)), (2, 40), (12, 3)])
def test_block_extractor(reader, N, J):
    assert same(reader, constructions.block_extractor(N, J), f"select {N} {J} x0 x1")


@pytest.mark.parametrize(("N", "L"), [*product(range(1, 5), range(1, 4)), (2, 7), (3, 4), (7, 2)])
def test_bit_extractor(reader, N, L):
    assert same(reader, constructions.bit_extractor(N, L), f"extract {N} {L - 1} x0 x1")


@pytest.mark.parametrize(("N", "L"), [(1, 1), (2, 1), (2, 4), (3, 2), (4, 2)])
def test_bit_fitter(reader, N, L):
    bits = [True, *Random(N).choices([False, True], k=N**L - 1)]
    network = constructions.bit_fitter("".join(str(int(bit)) for bit in bits), N, L)
    string = f"fraction (fun i => nth i {listed(map(boolean, bits))} false) {N**L}"
    assert same(reader, network, f"fit {N} {L} ({string}) x0")


@pytest.mark.parametrize("cells", [2, 3, 8, 27])
def test_cell_index(reader, cells):
    assert same(reader, constructions.cell_index(cells), f"cell_index {cells} x0")


@pytest.mark.parametrize(
    ("d", "N", "L"), [(1, 2, 1), (1, 2, 3), (1, 3, 2), (1, 5, 1), (2, 2, 2), (2, 3, 1), (3, 2, 1)]
)
def test_staircase(reader, d, N, L):
    """The words are worked out here. Python stores the middle of each bin, so the offset does."""

    def f(*x):
        return sum((t - mpq(1, 3 + i)) ** 2 * (i + 1) for i, t in enumerate(x))

    side, bits = N**L, N * L
    samples = [f(*(mpq(c // side**i % side, side) for i in range(d))) for c in range(side**d)]
    low = min(samples)
    scale = (max(samples) - low) / 2**bits
    words = [min((sample - low) // scale, 2**bits - 1) for sample in samples]
    strings = [
        sum(mpq(word >> place & 1, 2 ** (c + 1)) for c, word in enumerate(words))
        for place in reversed(range(bits))
    ]
    stored = f"{family(map(real, strings))} {real(low + scale / 2)} {real(scale)}"
    network = constructions.approximator(f, d, N, L)
    assert same(reader, network, f"staircase {d} {N} {L} {stored} {point(d)}")


@pytest.mark.parametrize("k", [1, 2, 3, 10])
def test_sawtooth(reader, k):
    assert same(reader, constructions.sawtooth(k), f"Nat.iter {k} tent_block x0")


@pytest.mark.parametrize("k", [1, 2, 3])
def test_logistic(reader, k):
    """Both sides have degree 2^k, so they are equal if they agree at 2^k + 1 points."""
    network = constructions.logistic(k)
    assert network.size == k
    for x in (mpq(i, 17) for i in range(2**k + 1)):
        assert reader.read(f"Nat.iter {k} logistic_block {real(x)}") == Poly.of(network(x))


@pytest.mark.parametrize("r", [3, 4, 9, 16])
def test_newman_networks_follow_newmans_function(reader, r):
    """Python rounds the nodes to 32 bits, and to 16 for the ReLU, so these are only close."""
    absolute = constructions.newman(r)
    activation = constructions.rationalised(constructions.sawtooth(1), r).flat.nodes[1]
    top, bottom = (listed(map(real, part)) for part in activation[3:5])
    for x in map(mpq, ("-1", "-1/3", "1/100", "1/2", "1")):
        assert abs(reader.number(f"newman_A {r} {real(x)}") - absolute(x)).high < mpq(1, 2**32)
        gap = f"rational_relu {r} {real(x)} - activate (Rational {top} {bottom}) {real(x)}"
        assert abs(reader.number(gap)).high < mpq(1, 2**16)


@pytest.mark.parametrize("eps", [*ACCURACIES, mpq(1, 2**40)])
def test_square(reader, eps):
    expression = f"square (snd (square_budget {real(eps)})) x0"
    assert same(reader, constructions.squarer(eps), expression)


@pytest.mark.parametrize(("eps", "B"), list(product(ACCURACIES, [mpq(1), mpq(7, 2)])))
def test_product(reader, eps, B):
    expression = f"scaled_product (levels {real(B * B / eps)}) {real(B)} x0 x1"
    assert same(reader, constructions.multiplier(eps, B), expression)


@pytest.mark.parametrize(("eps", "y"), list(product(ACCURACIES, [1, 2, 7, 13, 64])))
def test_power(reader, eps, y):
    expression = f"power (levels {real((y - 1) / eps)}) {y} x0"
    assert same(reader, constructions.power(y, eps), expression)


@pytest.mark.parametrize(("eps", "p"), list(product(ACCURACIES, [CUBIC, SPARSE, LINEAR])))
def test_polynomial(reader, eps, p):
    """Python builds whichever recipe turns out smaller. Coq bounds the error of both."""
    text, parts = p
    d = len(parts[0][1])
    network = constructions.polynomial(text, d, eps)
    rest = f"(-1) {real(eps)} {polynomial(parts)} {point(d)}"
    assert any(same(reader, network, f"polynomial_gadget {by} {rest}") for by in ("true", "false"))


@pytest.mark.parametrize(("variant", "doubling"), VARIANTS)
@pytest.mark.parametrize(("a", "b"), [(mpq(1, 2), mpq(1)), (mpq(2), mpq(3)), (mpq(1, 4), mpq(1))])
@pytest.mark.parametrize("eps", ACCURACIES)
def test_series(reader, variant, doubling, a, b, eps):
    network = constructions.series_reciprocal(a, b, eps, variant)
    expression = f"scaled_series {doubling} {real(1 - a / b)} {real(b * eps)} {real(b)} x0"
    assert same(reader, network, expression)


@pytest.mark.parametrize("eps", ACCURACIES)
def test_switch(reader, eps):
    knots = ["-1", "0", "1/3", "2", "5/2"]
    network = constructions.switch(knots, ["1/4 + x/9", "relu(x - 1)", "x/2"], 3, eps)
    branches = family(["1 / 4 + x0 / 9", "relu (x0 - 1)", "x0 / 2"])
    expression = f"switch (levels {real(3 / eps)}) 3 {family(map(real, knots))} 3 {branches} x0"
    assert same(reader, network, expression)


@pytest.mark.parametrize(("variant", "doubling"), VARIANTS)
@pytest.mark.parametrize(("k", "eps"), [(0, mpq(1, 2)), (1, mpq(1)), (2, mpq(1, 16)), (4, mpq(1))])
def test_reciprocal(reader, variant, doubling, k, eps):
    network = constructions.reciprocal(k, eps, variant)
    assert same(reader, network, f"reciprocal {doubling} {k} {real(eps)} x0")


@pytest.mark.parametrize(("variant", "doubling"), VARIANTS)
@pytest.mark.parametrize(("k", "eps"), [(1, mpq(1, 2)), (2, mpq(1, 10))])
def test_division(reader, variant, doubling, k, eps):
    network = constructions.divider(CUBIC[0], DIVISOR[0], 2, k, eps, variant)
    rest = f"{k} {polynomial(CUBIC[1])} {polynomial(DIVISOR[1])} {real(eps)} {point(2)}"
    recipes = product(("true", "false"), repeat=2)
    assert any(same(reader, network, f"division {doubling} {p} {q} {rest}") for p, q in recipes)
