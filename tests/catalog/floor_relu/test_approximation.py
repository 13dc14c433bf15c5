"""Theorem 2.1 and its relatives, for a user's own function."""

import math
import random
import re
from fractions import Fraction
from itertools import product

import mpmath
import pytest
from catalog.support import (
    assert_encloses,
    document,
    ends,
    proved,
    proved_once,
    real,
    refused,
    refuted,
    rejected,
    shape,
    shifted,
    value,
)
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction

import exactnet as en
from exactnet import constructions
from exactnet.constructions.staircase import Codes, Layout, staircase_graph
from exactnet.network.assembly import Assembly

THEOREM, ROOT = "floor-relu/theorem-2.1", "floor-relu/theorem-1.1"
LIPSCHITZ = "floor-relu/corollary-1.2"


def as_in_the_paper(f, N, L):
    return proved_once(THEOREM, f=f, N=N, L=L, normalisation="paper")


def _cusp(x):
    return max(x - 0.5, 0) ** 1.5 + 3 * max(0.5 - x, 0)


def exactly(text):
    return Fraction(text), Fraction(text)


@pytest.mark.parametrize(
    ("f", "N", "L", "values", "error", "bound"),
    [
        ("x", 1, 1, "0", "1", "2"),
        ("x", 2, 3, "0 1/8 1/4 3/8 1/2 5/8 3/4 7/8", "1/8", "5/32"),
        ("x", 3, 1, "0 1/4 1/2", "1/2", "7/12"),
        ("x", 3, 2, "", "5/36", "41/288"),
        ("x^2", 2, 3, "0 0 1/16 1/8 1/4 3/8 9/16 3/4", "1/4", "17/64"),
        ("min(x,1/2)", 2, 1, "0 1/4", "1/2", "3/4"),
    ],
)
def test_reference_values_in_one_dimension(f, N, L, values, error, bound):
    result = as_in_the_paper(f, N, L)
    assert ends(result.measured["sup_error"]) == exactly(error)
    assert_encloses(result.measured["bound"], bound, 99)
    for cell, expected in enumerate(values.split()):
        assert value(result.network, Fraction(cell, N**L)) == Fraction(expected)


def test_reference_sizes_and_edges_of_cells():
    assert shape(as_in_the_paper("x", 1, 1)) == (4, 9)
    square = as_in_the_paper("x^2", 2, 3).network
    assert value(square, Fraction(1, 2) - Fraction(1, 10**30)) == Fraction(1, 8)
    assert value(square, "1/2") == Fraction(1, 4)
    # The greatest sample must get the all-ones code, and not wrap round to -1/2.
    assert value(as_in_the_paper("min(x,1/2)", 2, 1).network, 1) == Fraction(1, 4)


def test_reference_product():
    result = as_in_the_paper("x1*x2", 2, 2)
    assert shape(result) == (12, 57)
    assert ends(result.measured["sup_error"]) == exactly("1/2")
    assert value(result.network, 1, 1) == Fraction(1, 2)
    assert value(result.network, "1/2", "3/4") == Fraction(3, 8)


@pytest.mark.parametrize(
    ("d", "N", "L", "size", "bits", "error", "bound"),
    [
        (1, 2, 3, (12, 63), 9, "1/4", "17/64"),
        (1, 4, 4, (38, 111), 258, "1/128", "513/65536"),
        (1, 2, 10, (12, 693), 1025, "1/512", "2049/1048576"),
        (2, 2, 4, (12, 223), 257, "1/8", "33/256"),
        (2, 3, 3, (23, 126), 731, "19/256", "14297/186624"),
        (3, 2, 3, (12, 189), 513, "1/4", "17/64"),
    ],
)
def test_reference_mean_squares(d, N, L, size, bits, error, bound):
    f = "x^2" if d == 1 else f"({'+'.join(f'x{i + 1}^2' for i in range(d))})/{d}"
    result = as_in_the_paper(f, N, L)
    assert (shape(result), result.measured["weight_bits"]) == (size, bits)
    assert_encloses(result.measured["sup_error"], error, 99)
    assert_encloses(result.measured["bound"], bound, 99, width="1/10")
    assert result.claimed == {"width": 2 * N**2 + 5 * N, "depth": 7 * d * L**2 + 3}


@pytest.mark.parametrize(
    ("d", "N", "L", "size", "allowed"),
    [(1, 4, 4, (23, 173), (33, 259)), (3, 1, 1, (12, 189), (18, 195))],
)
def test_reference_sizes_of_theorem_1_1(d, N, L, size, allowed):
    result = proved(ROOT, f="x1", d=d, N=N, L=L)
    assert (shape(result), tuple(result.claimed.values())) == (size, allowed)


@pytest.mark.parametrize("seed", range(12))
def test_random_polynomials(seed):
    rng = random.Random(seed)
    d, N, L = rng.choice([(1, 2, 2), (1, 3, 1), (1, 1, 2), (1, 2, 3), (2, 2, 1), (2, 3, 1)])
    monomials = [
        (Fraction(rng.randint(-9, 9), rng.randint(1, 4)), [rng.randint(0, 3) for _ in range(d)])
        for _ in range(3)
    ]
    text = " + ".join(
        f"({c})" + "".join(f"*x{i + 1}^{e}" for i, e in enumerate(powers))
        for c, powers in monomials
    )

    def f(point):
        return sum(c * math.prod(map(pow, point, powers)) for c, powers in monomials)

    result = proved(THEOREM, f=text, d=d, N=N, L=L, variant=rng.choice(["paper", "compact"]))
    side, (lower, upper) = N**L, ends(result.measured["sup_error"])
    samples = [f(x) for x in product([Fraction(i, 16) for i in range(17)], repeat=d)]
    second_summand = 2 * (max(samples) - min(samples)) / 2 ** (N * L)
    seen = 0
    for cell in product(range(side), repeat=d):
        corner = [Fraction(i, side) for i in cell]
        level = value(result.network, *corner)
        assert abs(level - f(corner)) <= second_summand
        assert level == value(result.network, *(x + Fraction(999, 1000 * side) for x in corner))
        for offset in product([Fraction(i, 12 * side) for i in range(13)], repeat=d):
            seen = max(seen, abs(level - f([x + h for x, h in zip(corner, offset, strict=True)])))
    assert lower * Fraction(9, 10) <= seen <= upper
    assert lower <= ends(result.measured["bound"])[1]


@pytest.mark.parametrize("cell", range(8))
def test_flipping_a_cells_top_bit_is_refuted_in_that_cell(cell):
    def network(words):
        codes = Codes(words, mpq(-1), mpq(1, 32))
        return en.Network.from_flat(staircase_graph(Layout(1, 2, 3, False), [codes]))

    words = [32 + 4 * k for k in range(8)]
    assert network(words) == as_in_the_paper("x", 2, 3).network
    words[cell] ^= 32
    (x,), (output,) = refuted(THEOREM, network(words), f="x", N=2, L=3)
    assert min(math.floor(8 * x), 7) == cell
    assert abs(output - x) > Fraction(5, 32)


@pytest.mark.parametrize(
    ("f", "reference"),
    [
        ("sqrt(x)", mpmath.sqrt),
        ("abs(x-1/3)", lambda x: abs(x - mpmath.mpf(1) / 3)),
        ("sin(3*x)", lambda x: mpmath.sin(3 * x)),
        ("1e100 + sin(x)", lambda x: mpmath.mpf(10) ** 100 + mpmath.sin(x)),
        ("cos(1e-40*x)", lambda x: mpmath.cos(x / 10**40)),
    ],
)
def test_other_functions_against_mpmath(f, reference):
    result = proved(THEOREM, f=f, N=2, L=1)
    assert "sampled-steps" in result.assumes
    with mpmath.workdps(150):
        xs = [Fraction(i, 300) for i in range(301)]
        ys = [reference(real(x)) for x in xs]
        levels = [real(value(result.network, x)) for x in (0, 1)]
        seen = max(abs(levels[i // 151] - y) for i, y in enumerate(ys))
        seen = max(seen, abs(levels[1] - ys[150]))
        near = max(max(ys[i : i + 151]) - min(ys[i : i + 151]) for i in range(151))
        bound = near + (max(ys) - min(ys)) / 2
        for name, expected in (("sup_error", seen), ("bound", bound)):
            assert_encloses(result.measured[name], mpmath.nstr(expected, 20), 4, width="1e-5")
        assert seen <= bound


def test_two_inputs_and_an_irrational_f():
    result = proved(THEOREM, f="sin(3*x1)*x2", d=2, N=2, L=2)
    x1, x2 = map(fraction, result.worst["x"])
    x1, x2 = (x - Fraction(1, 10**12) * (not result.worst["attained"]) for x in (x1, x2))
    error = abs(real(value(result.network, x1, x2)) - mpmath.sin(3 * real(x1)) * real(x2))
    assert_encloses(result.measured["sup_error"], error, 9)


@pytest.mark.parametrize("f", ["0", "-3/7", "relu(x-2)", "(x+1)^2 - x^2 - 2*x"])
def test_a_rational_constant_is_met_exactly(f):
    measured = proved(THEOREM, f=f, L=1).measured
    assert ends(measured["sup_error"]) == ends(measured["bound"]) == (0, 0)


def test_an_irrational_constant_is_never_refuted():
    refused("irrational constant", THEOREM, f="pi")
    result = en.check(THEOREM, f="relu(x-2) + pi", L=1)
    assert result.verdict == "unknown"
    assert "seems to be constant" in result.reason


@pytest.mark.parametrize(
    ("reason", "parameters"),
    [
        ("f is defined, which fails at x = 0", {"f": "1/x"}),
        ("f is defined, which fails at x = 0", {"f": "x/x"}),
        ("f is defined, which fails near x = ", {"f": "1/(x^2-1/2)"}),
        ("f is defined", {"f": "sqrt(x-1/2)"}),
        ("f is defined", {"f": "log(x)"}),
        ("must be continuous", {"f": "floor(2*x)"}),
        ("single expression", {"f": "x; x^2"}),
        ("x2", {"f": "x2", "d": 1}),
        ("as rationals", {"f": "sin(x)", "normalisation": "paper"}),
        (r"needs 2\^200 cells", {"f": "x1", "d": 2, "N": 2, "L": 100}),
        ("stores 1,048,576 bits", {"f": "x", "N": 1024, "L": 1}),
        ("needs about 18,000,000 nodes", {"f": "x", "N": 1, "L": 1000}),
    ],
)
def test_bad_requests(reason, parameters):
    refused(reason, THEOREM, **parameters)


@pytest.mark.parametrize(("d", "N", "L"), [(1, 1, 1), (1, 5, 1), (2, 2, 2), (6, 1, 1)])
def test_compact_sizes(d, N, L):
    result = proved(THEOREM, f="x1", d=d, N=N, L=L, variant="compact")
    assert result.claimed == {"width": max(d, N, 4), "depth": 2 * d * L + 2}


@pytest.mark.parametrize("variant", ["paper", "compact"])
@pytest.mark.parametrize(("name", "gate"), [("ceiling", "ceil"), ("truncation", "trunc")])
def test_other_roundings_give_the_same_function(name, gate, variant):
    sizes = {"f": "x^2", "N": 3, "L": 1, "variant": variant}
    network, floored = proved(f"floor-relu/{name}", **sizes).network, proved_once(THEOREM, **sizes)
    assert network.flat.activations == {"relu", gate, "identity"}
    for x in (Fraction(i, 6) for i in range(7)):
        assert value(network, x) == value(floored.network, x)
    refused("uses floor", f"floor-relu/{name}", network=floored.network, **sizes)


def test_merely_swapping_floor_for_ceiling_is_refuted():
    graph = proved(THEOREM, f="x", N=2, L=2).network.flat
    nodes = [n._replace(activation="ceil") if n.activation == "floor" else n for n in graph.nodes]
    swapped = en.Network.from_flat(type(graph)(1, tuple(nodes), graph.outputs))
    (x,), (output,) = refuted("floor-relu/ceiling", swapped, f="x", N=2, L=2)
    assert abs(output - x) > Fraction(3, 8)


def test_an_approximation_built_another_way():
    net = Assembly(1)
    rounded = en.Network.from_flat(net.finish(net.node("floor", 8 * net.inputs[0]) / 8))
    result = proved(THEOREM, network=rounded, f="x")
    assert ends(result.measured["sup_error"]) == exactly("1/8")
    assert "sampled-steps" not in result.assumes
    proved(THEOREM, network=constructions.approximator("x^2", 1, 2, 2, "compact"), f="x^2", L=2)
    # Its error then tends to the bound 5/32 itself.
    proved(THEOREM, network=shifted(rounded, "-1/32"), f="x")
    (x,), (output,) = refuted(THEOREM, shifted(rounded, mpq(-1, 32) - mpq(1, 2**40)), f="x")
    assert abs(output - x) > Fraction(5, 32)


@pytest.mark.parametrize(
    ("name", "parameters", "bound"),
    [
        ("theorem-1.1", {"N": 2, "L": 1}, "3/2"),
        ("corollary-1.2", {"N": 2, "L": 1, "mu": 2}, "3"),
        ("corollary-1.3", {"W": 1}, "3/2"),
        ("corollary-4.2", {"N": 2, "L": 1}, "3/2"),
        ("ceiling", {"N": 2, "L": 1}, "1"),
        ("truncation", {"N": 2, "L": 1}, "1"),
    ],
)
def test_each_relative_has_its_bound_and_refutes_a_wrong_network(name, parameters, bound):
    result = proved(f"floor-relu/{name}", f="x", **parameters)
    assert ends(result.measured["bound"]) == exactly(bound)
    (x,), (output,) = refuted(f"floor-relu/{name}", shifted(result.network, 4), f="x", **parameters)
    assert abs(output - x) > Fraction(bound)


def test_an_irrational_rate():
    bound = proved(ROOT, f="x", N=3, L=2).measured["bound"]
    assert_encloses(bound, 3 * mpmath.mpf(3) ** -mpmath.sqrt(2), 14)


def test_few_parameters_are_counted_with_their_biases():
    result = proved("floor-relu/corollary-1.3", f="x", W=1)
    nodes = result.network.flat.nodes
    count = sum(bool(n.bias) + sum(bool(weight) for _, weight in n.edges) for n in nodes)
    assert result.measured["nonzero_parameters"] == count
    assert result.claimed == {"width": 23, "depth": 67, "nonzero_parameters": 37_008}
    assert "nonzero parameters <= 37008" in result.statement


def test_several_outputs_share_the_greatest_modulus():
    parameters = {"f": "pi; x/4; 1-x", "N": 2, "L": 1}
    result = proved("floor-relu/corollary-4.2", **parameters)
    assert result.claimed["width"] == 3 * 23
    assert ends(result.measured["bound"]) == exactly("3/2")
    _, upper = ends(result.measured["sup_error"])
    for x in (Fraction(i, 9) for i in range(10)):
        outputs = evaluate_fraction(result.network.flat, [x])
        assert (
            max(abs(a - b) for a, b in zip(outputs, [math.pi, x / 4, 1 - x], strict=True)) <= upper
        )
    single = constructions.cell_index(2)
    refused("1 output.s., where 3", "floor-relu/corollary-4.2", network=single, **parameters)


@pytest.mark.parametrize(
    ("f", "mu"),
    [
        ("x", "1"),
        ("sin(x)", "1"),
        ("abs(x-1/3)", "1"),
        ("x1+x2", "sqrt(2)"),
        ("exp(x)", "3"),
        ("2", "0"),
        ("x*sqrt(x)", "3/2"),
        ("abs(x-1/3)^(4/3)", "1.2"),
        ("sin(x)*sqrt(x)", "2"),
        ("x^2-4/3*x^1.5", "0.6"),
        ("sqrt(x1^2+x2^2)", "1"),
        ("sqrt(x1^2+4*x2^2)", "2.1"),
        ("x1^1.5+(1-x2)^1.5", "2.2"),
        ("x1^1.5*cos(x2)+sin(x1*x2)", "3"),  # cells after algebra, which no general tactic does
    ],
)
def test_true_lipschitz_constants(f, mu):
    assert "gradient-bound" in proved(LIPSCHITZ, f=f, mu=mu, N=1, L=1).assumes


@pytest.mark.parametrize(
    ("f", "mu", "square"),
    [
        ("x", "1-2^-200", lambda p, q: (p[0] - q[0]) ** 2),
        ("x^2", "1.99", lambda p, q: (p[0] ** 2 - q[0] ** 2) ** 2),
        ("x1+x2", "1.4", lambda p, q: (sum(p) - sum(q)) ** 2),
        ("sqrt(x)", "100", lambda p, q: (p[0] ** 0.5 - q[0] ** 0.5) ** 2),
        ("x*sqrt(x)", "1.49", lambda p, q: (p[0] ** 1.5 - q[0] ** 1.5) ** 2),
        ("sqrt(x1^2+x2^2)", "0.999", lambda p, q: (math.hypot(*p) - math.hypot(*q)) ** 2),
        # The root vanishes on the left half, where the rest is too steep.
        ("relu(x-1/2)^1.5+3*relu(1/2-x)", "2", lambda p, q: (_cusp(*p) - _cusp(*q)) ** 2),
    ],
)
def test_a_false_lipschitz_constant_is_shown_by_two_points(f, mu, square):
    def number(text):
        return Fraction(1, 2 ** int(text[3:])) if text.startswith("2^-") else Fraction(text)

    message = refused("mu is not a Lipschitz constant", LIPSCHITZ, f=f, mu=mu)
    points = re.search("from x = (.*) to x = (.*)", message).groups()
    p, q = ([number(x) for x in point.strip("()").split(", ")] for point in points)
    constant = 1 - number(mu[2:]) if mu.startswith("1-") else number(mu)
    assert square(p, q) > constant**2 * sum((a - b) ** 2 for a, b in zip(p, q, strict=True))


def test_a_lipschitz_constant_that_cannot_be_decided_is_unknown():
    result = en.check(LIPSCHITZ, f="sin(x+1)^2+cos(x+1)^2+x", mu=1)
    assert result.verdict == "unknown"
    assert "whether mu is a Lipschitz constant" in result.reason


def test_a_certificate_does_not_carry_over_to_a_false_claim():
    certificate = document(proved(LIPSCHITZ, f="x", mu=1, N=2, L=1))
    certificate["parameters"]["mu"] = "1/2"
    rejected(certificate, "no lemma proves that mu is a Lipschitz constant")

    result = as_in_the_paper("x", 2, 3)
    certificate = document(result)
    certificate["parameters"]["L"] = "4"
    (moduli,) = certificate["proof"]["data"]["moduli"]
    moduli["upper"] = ["range"]
    rejected(certificate, "too far apart")
    moduli["near"] = [["0"], ["0"]]
    rejected(certificate, "the cells are too large")

    certificate = document(result)
    certificate["proof"]["data"]["steps"][0]["upper"] = "1/9"
    rejected(certificate, "too wide|goal")
    certificate = document(result)
    certificate["proof"]["data"]["steps"][0] |= {"cell": 0, "x": ["1"]}
    rejected(certificate, "outside the domain")


def test_a_correct_network_cannot_be_refuted():
    certificate = document(as_in_the_paper("x", 2, 3)) | {"verdict": "refuted"}
    data = certificate["proof"]["data"]
    data["x"] = data.pop("steps")[0]["x"]
    rejected(certificate, "not seen to pass the bound")
    data["moduli"][0]["range"] = ["0", "1/100"]
    rejected(certificate, "no lemma proves that f stays in its range")
