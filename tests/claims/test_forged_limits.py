"""A target's limit stands in only where it has no value, and the bound holds there too."""

import json

import pytest
from claims.support import error, found, refused
from handwritten import encode, error_certificate, proof

import exactnet as en


def rejected(data, reason):
    with pytest.raises(en.InvalidCertificate, match=reason):
        en.Result.replayed(data)


def test_an_output_that_is_defined_keeps_its_value():
    assert not en.error("1; 0", "sin(x)/x; floor(1 - x)", "[0,1]", "0.2")
    assert en.error("1; 1", "sin(x)/x; cos(x)", "[0,1]", "0.5")


@pytest.mark.parametrize(
    ("target", "domain", "point"),
    [("x^ceil(x)", "[0,0.1]", "0"), ("floor(1 + x - pi) + 0*sqrt(sin(x))", "[3,pi]", "pi")],
)
def test_a_limit_needs_a_point_without_a_value(target, domain, point):
    data = error_certificate("0", target, domain, "proved", proof(), limits=point)
    rejected(data, "no singularity")


def test_an_irrational_bound_holds_at_the_removed_point():
    document = json.loads(en.error("sign(x)^2", "x/x", "[-1,1]").certificate)
    document["parameters"]["bound"] = "pi/1000"
    rejected(encode(document), "no lemma proves")


def test_a_limit_is_not_taken_along_no_segment():
    document = json.loads(en.error("1", "sin(x)/x", "[-1,1]").certificate)
    error = document["proof"]["data"]["error"]
    document["proof"]["data"]["error"] = {"upper": error["upper"], "x": ["0"], "from": ["0"]}
    rejected(encode(document), "with a length")


@pytest.mark.parametrize(
    ("target", "domain", "limits", "reason"),
    [
        ("x1/x1", "[0,1]^2", "0", "a limit needs one input"),
        ("abs(x)/x", "[0,0]", "0", "two sides"),
        ("sqrt(x)*x/x", "[0,0]", "0", "defined nearby"),
        # Each of these has a value at the point, which is not its limit.
        ("floor(1 - x)/(2 + x)", "[0,1/2]", "0", "no singularity"),
        ("floor(x)/x", "[1/2,1]", "1", "no singularity"),
        ("x/(x + floor(1 - x))", "[0,1/2]", "0", "no singularity"),
        ("floor(1 - x)/(2 + relu(x + atan(1) - atan(1/2) - atan(1/3)))", "[0,1]", "0", "no singul"),
        ("[x/x, floor(x)]", "[-1/2,0]", "0", "an output has a value"),
        ("[x/x, floor(1 - x)/(2 + x)]", "[0,1/2]", "0", "an output has a value"),
        ("x/x; x^x + sign(x)", "[0,1/2]", "0", "an output has a value"),
        ("0/(x - 1) + 0/(x - 2)", "[0,3]", "2; 1", "must increase"),
        ("0/(x - pi)", "[0,4]", "pi; 4*atan(1)", "must increase"),
    ],
)
def test_a_limit_cannot_replace_a_value_or_fill_a_gap(target, domain, limits, reason):
    sides = ("0; 0" if ";" in target or "[" in target else "0", target, domain)
    refused(error(sides, "proved", parameters={"limits": limits}), reason)


def missing_the_bound(approximant, fails, x):
    """Against 1, with a gap at x = 1. The last three goals are below it, above it and at it."""
    sides = (approximant, "(x - 1)/(x - 1)", "[-1,2]")
    return error(sides, "refuted", parameters={"bound": "1", "limits": "1"}, fails=fails, x=[x])


@pytest.mark.parametrize(("fails", "x"), [(2, "0"), (3, "2"), (4, "1")])
def test_the_bound_is_asked_for_on_each_side_of_a_limit_and_at_it(fails, x):
    assert found(missing_the_bound("5", fails, x)).measured["error_at_witness"] == 4


def test_the_error_at_a_limit_is_not_placed_at_another_point():
    refused(missing_the_bound("2 + x", 4, "-1"), "outside the domain")
