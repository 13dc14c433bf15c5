"""Bounds on sups, integrals and best errors that are a little too good."""

import json
import math
from fractions import Fraction
from itertools import product

import mpmath
import numpy
import pytest
from claims.support import claimed, found, refused
from gmpy2 import mpq
from handwritten import P, encode

import exactnet as en
from exactnet.kernel.graph import Graph
from exactnet.statements.best import FLOATS, _is_float

CUTS = {"cuts": [{"order": 2, "points": []}]}
BOUNDED, INFINITE = "is so bounded", "may be infinite"


@pytest.mark.parametrize(
    ("text", "offers", "reason"),
    [
        ("integral(x in [1,2]: 1) >= 2", [{"least": "1"}], "no lemma proves"),
        ("integral(x in [1,2]: 1) >= 2", [{"least": "2"}], BOUNDED),
        ("integral(x in (-inf,0]: 1) <= 0", [{"most": "1"}], "has no finite end"),
        ("sup(x in [0,1]: x) = 1", [{"x": [0, "1"]}], INFINITE),
        ("0*integral(x in (0,1]: -1/x) = 0", [{"most": "0"}], INFINITE),
        ("1 = 1 or sup(x in R: x) >= integral(x in [0,1]: x)", [{"x": [0, "0"]}, {}], "no bound"),
        ("forall t in R: integral(x in [0,1]: t) >= 0", [CUTS], "reads no other variable"),
        ("forall g in polynomials(0): sup(x in [0,1]: g(x)) >= 0", [None], "error is abs"),
        ("sup(x in [0,1]: 1) >= 0", [None], "JSON object"),
    ],
)
def test_a_bound_that_is_too_good_is_refused(text, offers, reason):
    refused(claimed(text, "proved", cases=[offers]), reason)


@pytest.mark.parametrize(
    ("body", "domain", "true"),
    [
        ("abs(x)", "[-2,1]", "x <= 1"),
        ("abs(x)", "[-1,2]", "x >= -1"),
        ("2*relu(x)", "[-1,1]", "-1 <= x <= 1"),
        ("abs(x) + 1", "[-1,1]", "-1 <= x <= 1"),
    ],
)
def test_a_bound_on_x_does_not_bound_a_larger_body(body, domain, true):
    proof = json.loads(en.prove(f"forall x in {domain}: {true}").certificate)["proof"]
    text, items = f"sup(x in {domain}: {body}) <= 1", [*proof["terms"], *proof["lemmas"]]
    refused(claimed(text, "proved", *items, cases=[[{"most": "1"}]]), BOUNDED)


@pytest.mark.parametrize(
    ("body", "domain", "value"),
    [
        ("exp(x)", "[0,1]", lambda: mpmath.e - 1),
        ("x", "[-pi,1]", lambda: (1 - mpmath.pi**2) / 2),
        ("x", "[1,pi]", lambda: (mpmath.pi**2 - 1) / 2),
        ("abs(x)", "[-1,2]", lambda: 2.5),
        ("3*relu(x)", "[-1,2]", lambda: 6),
    ],
)
def test_the_figures_of_an_integral_enclose_it(body, domain, value):
    text = f"abs(integral(x in {domain}: {body}) - {float(value()):.2f}) <= 1"
    low, high = (en.prove(text).measured[f"integral_{end}_bound"] for end in ("lower", "upper"))
    with mpmath.workprec(2000):
        assert low.numerator <= value() * int(low.denominator)
        assert high.numerator >= value() * int(high.denominator)


def test_the_figures_of_a_sup_are_rounded_outward():
    measured = en.prove("sup(x in [0,1]: pi) = pi").measured
    with mpmath.workprec(2000):
        low, high = (measured[f"sup_{end}_bound"] for end in ("lower", "upper"))
        assert low.numerator < mpmath.pi * int(low.denominator)
        assert high.numerator > mpmath.pi * int(high.denominator)


@pytest.mark.parametrize(
    "text",
    [
        "sup(x in [0,1]: x) + sup(x in [0,2]: x) >= 0",
        "forall t in [0,1]: sup(x in [0,1]: x) >= t",
        "forall n in 1..2: sup(x in [0,2]: x^n) >= 1",
    ],
)
def test_no_figure_is_given_where_there_are_several_sups(text):
    result = en.prove(text)
    assert result and not result.measured


def test_a_sup_over_nothing_refutes_nothing():
    result = en.prove("forall t in [0,1]: sup(x in [0,t]: 0) >= 1")
    wider = {"claim": result.parameters["claim"].replace("[0,1]", "[-1,1]")}
    assert found(changed(result, wider, instance={"t": "1"})).witness
    refused(changed(result, wider, instance={"t": "-1"}), "is not empty")


def changed(result, parameters=(), **data):
    document = json.loads(result.certificate)
    document["parameters"] |= parameters
    document["proof"]["data"] |= data
    return encode(document)


def alternation(least, *points, pivot=("0",), sign=1):
    run = {"pivot": [list(pivot), ["1"]], "sign": sign, "points": [[0, x] for x in points]}
    return {"least": least, "runs": [run]}


@pytest.fixture(scope="module")
def line():
    """The best line for x^2 has the error 1/8, and the best constant 1/2."""
    return en.best("x^2", "[0,1]", "polynomials", error="1/7")


def test_the_lower_end_of_a_best_error_needs_enough_points(line):
    refused(changed(line, alternation=alternation("1", "1", sign=-1)), "there are enough points")


def test_the_size_below_must_be_strictly_too_small(line):
    exact = alternation("1/2", "0", "1", pivot=["1/2"])
    assert found(changed(line, {"error": "0.499"}, smaller=exact)).measured["size"] == 1
    refused(changed(line, {"error": "1/2"}, smaller=exact), "not seen to be too small")


def test_the_upper_end_of_a_best_error_is_the_one_that_is_proved(line):
    upper = Fraction(json.loads(line.certificate)["proof"]["data"]["error"]["upper"])
    assert line.measured["best_error"].upper >= upper > Fraction(1, 8)
    refused(changed(line, {"error": "1/8"}), "above the one asked for")


def test_an_irrational_lower_end_is_rounded_down():
    document = json.loads(en.best("x^2", "[0,1]", "polynomials(1)").certificate)
    proof = document["proof"]
    proof["terms"].append(["pi"])
    proof["data"]["alternation"]["least"] = P(f"1/32*t{len(proof['terms']) - 1}")
    low = found(encode(document)).measured["best_error"].low
    with mpmath.workprec(2000):
        assert 0 < mpmath.pi / 32 - mpmath.mpf(int(low.numerator)) / int(low.denominator) < 1e-9


def test_a_point_where_the_target_is_only_a_limit_is_no_alternation_point():
    result = en.best("x^2/x", "[0,1]", "polynomials(0)")
    forged = changed(result, alternation=alternation("1/2", "0", "1", pivot=["1/2"]))
    refused(forged, "the error is not defined at a point")


def test_a_relative_error_alternates_about_the_target():
    """The best constant for x on [1,3] is 3/2, with a relative error of 1/2."""
    error = en.best("x", "[1,3]", "polynomials(0)", relative=True).measured["best_error"]
    assert 0.4999 < error.lower <= 0.5 <= error.upper < 0.5001


def test_an_approximant_with_a_pole_in_a_gap_is_no_member():
    union = "[-2,-1] U [1,2]"
    pole = {
        "inputs": 1,
        "nodes": [["rational", "0", [[0, "1"]], ["1"], ["0", "1"]]],
        "outputs": [1],
    }
    network = en.Network.from_flat(Graph.read(pole))
    document = json.loads(en.error(network, "0", union).certificate)
    parameters = {"target": "0", "domain": union, "relative": "false"}
    parameters["among"] = "rational_functions(0, 1)"
    document |= {"id": "best", "network": pole, "parameters": parameters}
    document["proof"]["graphs"] = []
    refused(encode(document), "the competitor has no pole")


@pytest.mark.parametrize("name", FLOATS)
def test_a_float_is_a_number_that_rounding_leaves_alone(name):
    bits, least, most = FLOATS[name]
    exponents = [
        least - 1,
        least,
        least + 1,
        -bits,
        0,
        most - bits - 1,
        most - bits,
        most - 1,
        most,
    ]
    significands = [1, 3, 2**bits - 1, 2**bits, 2**bits + 1, 2**bits + 2, Fraction(1, 3)]
    for exponent, significand, sign in product(exponents, significands, (1, -1)):
        value = sign * significand * Fraction(2) ** exponent
        with numpy.errstate(all="ignore"):
            rounded = getattr(numpy, name)(float(value) if abs(value) < 2**1024 else math.inf)
        is_kept = math.isfinite(rounded) and Fraction(float(rounded)) == value
        assert _is_float(mpq(value), bits, least, most) == is_kept, value
