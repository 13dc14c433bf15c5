import random
from fractions import Fraction
from itertools import product

import pytest
import sympy
from catalog.support import assert_encloses, value
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction, random_graph, random_layered_graph, random_point

import exactnet as en
from exactnet import constructions as make
from exactnet.constructions import gadgets
from exactnet.kernel.terms import variables
from exactnet.network.assembly import Assembly
from exactnet.statements import budgets
from exactnet.statements.theorems.common_denominator import degree_bound

P = "x1^3*x2^2 - x2^4/2 - x1*x2/4"
PRIME = 2**61 - 1
X, Y = variables(2)


def q_for(k):
    return f"2^-{k} + (1 - 2^-{k})*(x1^2 + x1*x2^3)/2"


def generic_network(r, m, k):
    """k layers of rational nodes: m in each but the last, which has one."""
    widths = (1, *[m] * (k - 1), 1, 1)
    graph = random_layered_graph(
        random.Random(r + m + k), widths, number=lambda rng: mpq(rng.randint(1, 99))
    )
    return make.rationalised(en.Network.from_flat(graph), r)


def test_reference_values():
    assert value(make.squarer("1/256"), "1/3") == Fraction(11, 96)
    times = make.multiplier("1/64")
    assert value(times, "1/3", "1/5") == Fraction(7, 120)
    assert (value(times, 1, "1/3"), value(times, 0, -7)) == (Fraction(1, 3), 0)
    power = make.power(13, "2^-10")
    assert (power.depth, value(power, "1/2")) == (42, Fraction(1, 8192))
    inverse = make.reciprocal(2, "2^-10", "doubling")
    assert (inverse.depth, value(inverse, 1)) == (103, 1)
    assert value(inverse, "1/4") == Fraction(1099511625727, 2**38)
    plan = budgets.Reciprocal.of(2, mpq(1, 1024), doubling=True)
    assert (plan.series.length, plan.series.levels, plan.switch_levels) == (64, 13, 8)


@pytest.mark.parametrize("m", [1, 2, 3])
def test_the_products_error_in_closed_form(m):
    network, h = make.multiplier(mpq(1, 4**m)), Fraction(2, 2**m)
    for x, y in product([Fraction(i, 7) for i in range(8)], repeat=2):
        u, v = x / h % 1, y / h % 1
        assert x * y - value(network, x, y) == h * h * min(u * v, (1 - u) * (1 - v))


@pytest.mark.parametrize(
    ("bits", "sizes"),
    [
        (10, [8, 32, 119, 165, 967, 334]),
        (30, [28, 92, 279, 385, 5311, 1076]),
        (64, [62, 194, 551, 759, 19522, 2263]),
    ],
)
def test_reference_sizes_of_the_small_gadgets(bits, sizes):
    eps = mpq(1, 2**bits)
    networks = [make.squarer(eps), make.multiplier(eps), make.power(13, eps)]
    networks += [make.polynomial(P, 2, eps)]
    networks += [make.series_reciprocal("1/4", 1, eps, way) for way in ("paper", "doubling")]
    assert [network.size for network in networks] == sizes


@pytest.mark.parametrize(
    ("bits", "variant", "sizes"),
    [
        (10, "paper", [4283, 8660, 23495]),
        (30, "paper", [18245, 33420, 72239]),
        (64, "paper", [62894, 110325, 219956]),
        (10, "doubling", [1767, 3171, 6531]),
        (30, "doubling", [3852, 6686, 13002]),
        (64, "doubling", [7767, 13251, 24963]),
    ],
)
def test_reference_sizes_of_the_reciprocal(bits, variant, sizes):
    eps = mpq(1, 2**bits)
    plans = [budgets.Reciprocal.of(k, eps, doubling=variant == "doubling") for k in (2, 4, 8)]
    for plan, size in zip(plans, sizes, strict=True):
        assert size <= plan.budget.size <= size + plan.k  # a few nodes of the branches merge
    if sizes[0] < 5000:
        assert make.reciprocal(2, eps, variant).size == sizes[0]


@pytest.mark.parametrize(
    ("k", "bits", "variant", "size"),
    [(2, 10, "paper", 5517), (2, 10, "doubling", 2224), (4, 30, "doubling", 7707)],
)
def test_reference_sizes_of_division(k, bits, variant, size):
    assert make.divider(P, q_for(k), 2, k, mpq(1, 2**bits), variant).size == size


@pytest.mark.parametrize(
    ("p", "powers_win"),
    [(X**16, True), (X * (Y + Y**2 + Y**3 + Y**4) / 4, False), (X**3 * Y**2 - Y**4 / 2, True)],
)
def test_the_smaller_polynomial_construction_is_built(p, powers_win):
    sizes = {}
    for by_powers in (False, True):
        net = Assembly(2, merge=True)
        gadgets.polynomial(net.relu, net.inputs, p, mpq(1, 1024), (-1, 1), by_powers=by_powers)
        sizes[by_powers] = net.finish().size
    text = "+".join(
        f"({c})" + "".join(f"*x{-name}^{e}" for name, e in m) for m, c in p.coefficients.items()
    )
    assert make.polynomial(text, 2, "2^-10").size == sizes[powers_win] < sizes[not powers_win]


@pytest.mark.parametrize(("bits", "size"), [(10, 228), (30, 528), (64, 1038)])
def test_reference_sizes_one_factor_at_a_time(bits, size):
    net, p = Assembly(2, merge=True), X**3 * Y**2 - Y**4 / 2 - X * Y / 4
    gadgets.polynomial(net.relu, net.inputs, p, mpq(1, 2**bits), (-1, 1), by_powers=False)
    assert net.finish().size == size


@pytest.mark.parametrize("r", [3, 5, 9, 21])
def test_an_odd_rational_relu_stays_in_range(r):
    net = Assembly(1)
    network = make.rationalised(en.Network.from_flat(net.finish(net.relu(net.inputs[0]))), r)
    assert all(-0.5 <= value(network, Fraction(i, 50)) <= 1 for i in range(-50, 51))
    if r == 9:
        assert_encloses(1 - value(network, 1), "0.0052934", 4)


@pytest.mark.parametrize("seed", range(10))
def test_rescaling_keeps_the_function(seed):
    rng = random.Random(seed)
    graph = random_graph(rng, 2, 8, 2, ("relu", "identity"))
    small, factors = make.rescaled(en.Network.from_flat(graph))
    assert all(abs(n.bias) + sum(abs(w) for _, w in n.edges) <= 1 for n in small.flat.nodes)
    for x in (random_point(rng, 2) for _ in range(5)):
        outputs = zip(factors, evaluate_fraction(small.flat, x), strict=True)
        assert [fraction(factor) * y for factor, y in outputs] == evaluate_fraction(graph, x)


def modular(poly):
    return [int(c.p) * pow(int(c.q), -1, PRIME) % PRIME for c in poly.all_coeffs()]


def shared_degree(a, b):
    """The degree of the greatest common divisor, modulo a large prime."""
    while b:
        inverse = pow(b[0], -1, PRIME)
        while len(a) >= len(b):
            factor, padded = a[0] * inverse, b + [0] * (len(a) - len(b))
            a = [(x - factor * y) % PRIME for x, y in zip(a, padded, strict=True)][1:]
        while a and not a[0]:
            a = a[1:]
        a, b = b, a
    return len(a) - 1


@pytest.mark.parametrize(
    ("r", "m", "k", "reduced"),
    [(5, 1, 1, 5), (5, 1, 3, 125), (5, 2, 2, 45), (6, 2, 2, 60), (9, 3, 2, 225)],
)
def test_reference_degrees_after_collapsing(r, m, k, reduced):
    network = generic_network(r, m, k)
    p, q = make.collapse(network)
    assert max(p.degree(), q.degree()) - shared_degree(modular(p), modular(q)) == reduced
    assert Fraction(str(p(1) / q(1))) == value(network, 1)


@pytest.mark.parametrize(
    ("r", "m", "k", "reduced"),
    [(5, 2, 3, 405), (5, 3, 3, 845), (5, 2, 4, 3645), (6, 2, 3, 600), (9, 2, 3, 2601)],
)
def test_larger_reference_degrees_are_within_the_bound(r, m, k, reduced):
    assert reduced <= degree_bound(generic_network(r, m, k).flat) == r**k * m ** (k - 1)


def test_collapsing_with_two_inputs():
    network = make.rationalised(
        en.Network.from_flat(random_layered_graph(random.Random(1), (2, 2, 1))), 3
    )
    p, q = make.collapse(network)
    assert p.gens == sympy.symbols("x1 x2")
    assert Fraction(str(p(2, -3) / q(2, -3))) == value(network, 2, -3)


@pytest.mark.parametrize(
    ("function", "arguments", "reason"),
    [
        (make.sawtooth, (0,), "k must be"),
        (make.logistic, ("1/2",), "k must be"),
        (make.newman, (0,), "r must be"),
        (make.rationalised, (make.sawtooth(1), 10**6), "r must be"),
        (make.rescaled, (make.logistic(1),), "only a ReLU network"),
        (make.collapse, (make.sawtooth(1),), "must be rational"),
        (make.squarer, (0,), "eps must be"),
        (make.squarer, (0.1,), "0.1"),
        (make.polynomial, ("sin(x)", 1, 1), "must be a polynomial"),
        (make.switch, ([0, 1], ["x"], 1, 1), "from 3 to 200"),
    ],
)
def test_bad_arguments(function, arguments, reason):
    with pytest.raises(en.BadInput, match=reason):
        function(*arguments)
