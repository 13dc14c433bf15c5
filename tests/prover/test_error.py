"""Users' own claims, through `exactnet.error`."""

import json
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from random import Random

import mpmath
import pytest
from gmpy2 import mpq
from oracles import evaluate_fraction, fraction

import exactnet as en

PUBLISHED = json.loads((Path(__file__).parents[2] / "benchmarks/published.json").read_text())


def real(value):
    return mpmath.mpf(int(value.numerator)) / int(value.denominator)


def encloses(enclosure, value):
    lower, upper = enclosure
    is_tight = upper - lower <= lower / 10**6
    return is_tight and real(lower) * (1 - 1e-12) <= value <= real(upper) * (1 + 1e-12)


def random_layers(sizes, seed):
    random = Random(seed)

    def row(count):
        return [Fraction(random.randint(-16, 16), 16) for _ in range(count)]

    return [([row(n) for _ in range(m)], row(m)) for n, m in pairwise(sizes)]


@pytest.mark.parametrize("entry", PUBLISHED, ids=lambda entry: entry["id"])
def test_published_approximations(entry):
    result = en.error(
        entry["approximant"], entry["target"], entry["domain"], relative=entry["relative"]
    )
    lower, upper = map(real, result.measured["sup_error"])
    assert result.verdict == "proved"
    assert upper <= lower * (1 + 1e-6)
    # The listed figure is a numerical estimate, good to about nine digits.
    assert lower * (1 - 1e-9) <= mpmath.mpf(entry["sup_error"]) <= upper * (1 + 1e-9)


@pytest.mark.parametrize(
    ("name", "bound", "verdict"),
    [
        ("bnt_relu_3_2", "0.021887", "proved"),
        ("bnt_relu_3_2", "0.021886", "refuted"),
        ("cephes_expf", "4.2e-9", "refuted"),
        ("cephes_expf", "4.25e-9", "proved"),
    ],
)
def test_a_rounded_error_is_not_a_bound(name, bound, verdict):
    (entry,) = (entry for entry in PUBLISHED if entry["id"] == name)
    claim = entry["approximant"], entry["target"], entry["domain"], bound
    assert en.error(*claim, relative=entry["relative"]).verdict == verdict


@pytest.mark.parametrize(
    ("approximant", "domain", "bound", "x"),
    [
        ("relu(2^20*x)", "[0,1e-6]", "1", mpq(1, 10**6)),
        ("2^40*relu(2^-40*x)", "[0,1]", "1/2", 1),
        ("relu(x)", "[0,1]", "0.999999999999", 1),
        ("x", "[5,5]", "4", 5),
    ],
)
def test_a_false_bound_gets_its_witness(approximant, domain, bound, x):
    result = en.error(approximant, "0", domain, bound)
    assert (result.verdict, result.witness) == ("refuted", {"x": [x]})


@pytest.mark.parametrize(
    ("approximant", "target", "domain", "error", "x"),
    [
        ("relu(x)", "0", "[0,1]", 1, [1]),
        ("relu(x) - relu(-x)", "x", "[-1,1]", 0, None),
        ("x", "abs(x)", "[-1,1]", 2, [-1]),
        ("abs(x)", "x", "[-1,1]", 2, [-1]),
        ("x^2", "x", "[5,5]", 20, [5]),
        ("1/(x^2+1e-40)", "0", "[-1,1]", 10**40, [0]),
        ("x", "x^2", "[0,1]", mpq(1, 4), [mpq(1, 2)]),
        ("x*(1-x)^2", "0", "[0,1]", mpq(4, 27), [mpq(1, 3)]),
        ("8*x^4 - 8*x^2 + 1", "0", "[-1,1]", 1, None),  # also attained at irrational points
        ("sqrt(x)", "x", "[0,1]", mpq(1, 4), [mpq(1, 4)]),
        ("max(x1,x2,x3)", "x1*x2*x3", "[0,1]^3", 1, None),
        ("max(x1,x2,x3,x4,x5)", "x1", "[0,1]^5", 1, None),
    ],
)
def test_a_rational_error_is_found_exactly(approximant, target, domain, error, x):
    result = en.error(approximant, target, domain)
    assert result.measured["sup_error"] == (error, error)
    assert x in (None, result.worst["x"])
    assert en.error(approximant, target, domain, error).verdict == "proved"
    if error:
        assert en.error(approximant, target, domain, error - mpq(1, 2**200)).verdict == "refuted"


def test_a_bound_attained_only_at_an_irrational_point():
    assert en.error("8*x^4 - 8*x^2 + 1", "0", "[0.1,0.9]", 1).verdict == "proved"


def test_a_supremum_that_is_only_approached():
    result = en.error("floor(x)", "x", "[0,3]")
    assert (result.measured["sup_error"], result.worst["attained"]) == ((1, 1), False)
    assert en.error("floor(x)", "x", "[0,3]", 1).verdict == "proved"
    bound = 1 - mpq(1, 2**200)
    (x,) = en.error("floor(x)", "x", "[0,3]", bound).witness["x"]
    assert fraction(x) % 1 > fraction(bound)


def test_a_fine_quantiser_is_not_listed_step_by_step():
    assert encloses(en.error("floor(1e9*x)/1e9", "x", "[0,1]").measured["sup_error"], 1e-9)


@pytest.mark.parametrize(
    ("approximant", "domain", "pole"),
    [
        ("1e-30/(x^2-2)", "[1,2]", mpmath.sqrt(2)),
        ("1/(x^2-2)^2", "[1,2]", mpmath.sqrt(2)),
        ("1/(x^4-4*x^2+4)", "[1,2]", mpmath.sqrt(2)),
        ("1/abs(x^2-2)", "[1,2]", mpmath.sqrt(2)),
        ("1/(x-1)", "[0,1]", 1),
        ("1/cos(x)", "[0,2]", mpmath.pi / 2),
        ("1/sin(x)^2", "[3,4]", mpmath.pi),
    ],
)
@pytest.mark.parametrize("bound", [None, "1e100"])
def test_a_pole_is_isolated(approximant, domain, pole, bound):
    result = en.error(approximant, "0", domain, bound)
    assert result.verdict == "refuted"
    assert encloses(result.witness["pole"], pole)
    assert "removable" not in result.reason


def test_a_removable_singularity_is_named():
    result = en.error("(x^2-1)/(x-1)", "x+1", "[0,2]")
    assert (result.verdict, result.witness["x"]) == ("refuted", [1])
    assert "removable" in result.reason


@pytest.mark.parametrize(
    ("approximant", "pole"),
    [
        ("1/(x^2-2)", mpmath.sqrt(2)),
        ("1/((x-3)*(x+5)*(x^2-7))", mpmath.sqrt(7)),
        ("1/(2-abs(x))", 2),
    ],
)
def test_the_nearest_pole_outside(approximant, pole):
    found = en.error(approximant, "0", "[0,1]").measured["nearest_pole"]
    assert encloses(found if isinstance(found, tuple) else (found, found), pole)


def test_no_pole_is_reported_where_there_is_none():
    assert "nearest_pole" not in en.error("1/(1+x^2)", "0", "[0,1]").measured


@pytest.mark.parametrize(
    ("approximant", "target", "domain", "error"),
    [
        ("x", "sin(x)", "[-1,1]", 1 / mpmath.sin(1) - 1),
        ("x-1", "log(x)", "[0.5,2]", 1 / mpmath.log(2) - 1),
        ("x^2/2", "1-cos(x)", "[-1,1]", 0.5 / (1 - mpmath.cos(1)) - 1),
    ],
)
def test_relative_error_at_a_shared_zero(approximant, target, domain, error):
    assert encloses(
        en.error(approximant, target, domain, relative=True).measured["sup_error"], error
    )


def test_relative_error_at_a_zero_that_is_not_shared():
    result = en.error("1-x^2/2", "cos(x)", "[0,2]", relative=True)
    assert result.verdict == "refuted"
    assert encloses(result.witness["pole"], mpmath.pi / 2)


def test_relative_error_of_equal_functions_with_a_zero():
    assert en.error("x", "x", "[0,1]", relative=True).measured["sup_error"] == (0, 0)


def test_a_shared_zero_does_not_hide_an_unshared_one():
    x1, x2 = en.error("x2", "x1", "[-1,1]^2", relative=True).witness["x"]
    assert x1 == 0 != x2


def test_l1_error():
    assert en.error("x", "x^2", "[0,1]").measured["l1_error"] == (mpq(1, 6), mpq(1, 6))
    assert encloses(en.error("sin(x)", "0", "[0,4]").measured["l1_error"], 3 + mpmath.cos(4))


def test_the_tolerance_is_adjustable():
    lower, upper = en.error("x", "x^3", "[0,1]", tolerance="1e-30").measured["sup_error"]
    assert lower**2 <= mpq(4, 27) <= upper**2
    assert upper - lower <= lower / 10**30


def test_heavy_cancellation():
    before, last = [1], [0, 1]
    for _ in range(149):
        before, last = last, [2 * a - b for a, b in zip([0, *last], [*before, 0, 0], strict=True)]
    chebyshev = "+".join(f"{c}*x^{k}" for k, c in enumerate(last))
    assert en.error(chebyshev, "0", "[-1,1]").measured["sup_error"] == (1, 1)


def test_a_composition_of_degree_above_ten_thousand_is_not_expanded():
    stage = [0, 3003, 0, -6006, 0, 9009, 0, -8580, 0, 5005, 0, -1638, 0, 231]  # over 1024
    text = "x"
    for _ in range(4):
        text = "(" + "+".join(f"{c}/1024*{text}^{k}" for k, c in enumerate(stage) if c) + ")"

    def error(x):
        y = x
        for _ in range(4):
            y = mpmath.polyval(stage[::-1], y) / 1024
        return x * (1 - y) / 2

    peak = mpmath.findroot(lambda x: mpmath.diff(error, x), (0.001, 0.01), solver="anderson")
    result = en.error(f"x*(1+{text})/2", "relu(x)", "[-1,1]")
    assert encloses(result.measured["sup_error"], error(peak))


@pytest.mark.parametrize("inputs", [1, 2, 3, 4])
def test_equality_of_networks_is_decided(inputs):
    (first, bias), (second, more), last = layers = random_layers([inputs, 4, 3, 1], seed=inputs)
    doubled = [[2 * w for w in row] for row in first[::-1]], [2 * b for b in bias[::-1]]
    halved = [[w / 2 for w in row[::-1]] for row in second]
    network, domain = en.Network.from_layers(layers), f"[-1,1]^{inputs}"
    twin = en.Network.from_layers([doubled, (halved, more), last])
    assert en.error(network, twin, domain, 0).verdict == "proved"

    nudged = [b + Fraction(1, 2**200) for b in more]
    other = en.Network.from_layers([doubled, (halved, nudged), last])
    x = en.error(network, other, domain, 0).witness["x"]
    assert evaluate_fraction(network.flat, x) != evaluate_fraction(other.flat, x)


def test_unknown_keeps_certified_bounds_and_calls_them_bounds(little_effort):
    result = en.error("atan(tan(x))", "x", "[0,1]")
    assert result.verdict == "unknown"
    assert "sup_error" not in result.measured
    assert 0 < result.measured["error_upper_bound"] < mpq(1, 10**15)


def test_a_network_file_and_a_pair_as_the_domain(tmp_path):
    en.constructions.squarer("2^-8").save(tmp_path / "square.json")
    result = en.error(tmp_path / "square.json", "x^2", (0, 1), bound="2^-8")
    assert result.measured["sup_error"] == (mpq(1, 256), mpq(1, 256))
    assert result.is_about(en.load(tmp_path / "square.json"))


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (("x", "0", "[5,4]"), "is empty"),
        (("x", "0", "0,1"), "write a domain as"),
        (("2x", "0", "[0,1]"), "column 2"),
        (("x*y", "0", "[0,1]"), "the variables are x, y"),
        (("x; x", "0", "[0,1]"), "2 output"),
        (("x", "0", "[0,1]", "-1"), "negative"),
        (("x", "0", "[0,1]", 0.1), "0.1"),
        (("missing.onnx", "0", "[0,1]"), "cannot read"),
    ],
)
def test_bad_input(claim, message):
    with pytest.raises(en.BadInput, match=message):
        en.error(*claim)
