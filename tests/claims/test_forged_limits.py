"""A target's limit stands in only where it has no value, and the bound holds there too."""

import json

import pytest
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
