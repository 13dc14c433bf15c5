"""Forged certificates about irrational ends, infinite domains and a target's limits."""

import json
import math

import pytest
from gmpy2 import mpq
from handwritten import P, encode, error_certificate, proof

import exactnet as en
from exactnet.kernel.errors import Rejected
from exactnet.statements.replay import replay

NO_LEMMA = "no lemma proves that the error is within"
OUTSIDE = "outside the domain"


def honest(*claim, **options):
    result = en.error(*claim, **options)
    assert result.verdict != "unknown"
    return json.loads(result.certificate)


def without_l1(document):
    for name in ("l1", "frames"):
        document["proof"]["data"].pop(name, None)
    return document


def refused(document, reason, **parameters):
    document = document | {"parameters": document["parameters"] | parameters}
    with pytest.raises(Rejected, match=reason):
        replay(encode(document))


def refutation(
    approximant, target, domain, *rows, bound=None, limits=None, relative="false", **data
):
    texts = {"bound": bound, "limits": limits, "relative": relative}
    texts = {name: text for name, text in texts.items() if text}
    evidence = proof(*rows, **data)
    return json.loads(error_certificate(approximant, target, domain, "refuted", evidence, **texts))


def test_an_irrational_end_is_not_rounded_inwards_for_a_proof():
    refused(without_l1(honest("x", "0", "[0,3.14159]")), NO_LEMMA, domain="[0,pi]")
    document = without_l1(honest("x", "0", "[0,pi]"))
    text = json.dumps(document)
    outer = document["proof"]["lemmas"][0]["domain"][0][2]
    assert mpq(outer) > mpq(math.pi)
    refused(json.loads(text.replace(outer, "314159/100000")), "does not show goal|outside")


def test_an_irrational_end_is_not_rounded_outwards_for_a_witness():
    def forged(x):
        return refutation("x", "0", "[0,pi]", bound="3.1415", fails=0, x=[x])

    assert replay(encode(forged("314159/100000"))).verdict == "refuted"
    refused(forged("314160/100000"), OUTSIDE)
    document = honest("x", "0", "[0,pi]")
    document["proof"]["data"]["error"]["x"] = ["314160/100000"]
    refused(document, OUTSIDE)


def test_an_infinite_domain_is_not_cut_off():
    refused(without_l1(honest("x*exp(-x)", "0", "[0,1000]")), NO_LEMMA, domain="[0,inf)")
    refused(honest("x*exp(-x)", "0", "[0,inf)"), NO_LEMMA, domain="R")


def test_a_limit_is_not_taken_for_a_value():
    assert en.prove("forall x in [0,inf): x/(1 + x) < 1").verdict == "proved"
    assert en.error("x/(1 + x)", "0", "[0,inf)").worst == {"x": [math.inf], "attained": False}
    refused(refutation("x", "0", "[0,1)", bound="0.5", fails=0, x=["1"]), OUTSIDE)


@pytest.mark.parametrize(
    ("domain", "fields", "reason"),
    [
        ("[0,9]", {"side": 1}, OUTSIDE),
        ("[0,inf)", {"side": -1}, OUTSIDE),
        ("[0,9]", {"side": -1, "at": P("0")}, OUTSIDE),
        ("[0,9]", {"side": 1, "at": P("9")}, OUTSIDE),
        ("[0,9]", {"side": 0, "at": P("1")}, "and a side"),
        ("[0,9]", {"at": P("1"), "x": ["1"]}, "and a side"),
        ("[0,9]", {"side": 1, "at": P("x0")}, "at a constant"),
        ("[0,9]", {"side": 1, "x": ["1"]}, "unknown key 'x'"),
    ],
)
def test_a_lower_bound_comes_from_inside_the_domain(domain, fields, reason):
    document = honest("x/(1 + x)", "0", domain)
    data = document["proof"]["data"]
    data["error"] = {"upper": data["error"]["upper"], **fields}
    refused(document, reason)


def test_an_oscillation_gives_no_lower_bound():
    document = honest("sin(x)", "0", "[0,inf)", "2")
    document["proof"]["data"]["error"] = {"upper": "2", "side": 1}
    assert replay(encode(document)).evidence.worst.error.low == 0


@pytest.mark.parametrize(
    ("approximant", "domain", "fields", "reason"),
    [
        ("atan(x)", "R", {"side": 1}, "not seen to be unbounded"),
        ("x*exp(-x)", "[0,inf)", {"side": 1}, "not seen to be unbounded"),
        ("x*(sin(x) - sin(x + 2*pi))", "R", {"side": 1}, "neither to stay bounded nor to grow"),
        ("x", "[0,1000]", {"side": 1}, OUTSIDE),
        ("exp(-x)", "[0,inf)", {"side": -1}, OUTSIDE),
    ],
)
def test_a_bounded_error_is_not_called_unbounded(approximant, domain, fields, reason):
    refused(refutation(approximant, "0", domain, unbounded=fields), reason)


@pytest.mark.parametrize(
    ("target", "limits", "reason"),
    [
        ("1/x", "0", "finite limit"),
        ("sin(x)/x^2", "0", "finite limit"),
        ("(sin(x) + 2^-300)/x", "0", "finite limit|no expansion"),
        ("log(x^2)", "0", "finite limit"),
        ("sin(1/x)", "0", "finite limit"),
        ("abs(x)/x", "0", "two sides"),
        ("sin(x)/x + 2^-300*abs(x)/x", "0", "two sides"),
        ("atan(1/x)", "0", "two sides"),
        ("exp(-1/x)", "0", "finite limit"),
        ("x + 0/relu(x)", "0", "defined nearby"),
        ("x*log(x)", "0", "defined nearby"),
        ("sign(x)^2", "0", "no singularity"),
        ("sin(x - 2)/(x - 2)", "2", OUTSIDE),
        ("sin(x)/x", "0; 0", "must increase"),
        ("sin(x)/x", "x", "unknown name"),
    ],
)
def test_only_a_removable_singularity_has_a_limit(target, limits, reason):
    document = json.loads(error_certificate("0", target, "[-1,1]", "proved", proof()))
    refused(document, reason, limits=limits)


def test_the_limit_is_compared_with_the_approximant_at_that_point():
    spiked = "2 - sign(x)^2"  # 2 at 0, and 1 elsewhere
    assert en.error(spiked, "sin(x)/x", "[-1,1]").measured["sup_error"] == (1, 1)
    assert en.error(spiked, "sin(x)/x", "[-1,1]", "0.5").witness == {"x": [0]}
    document = honest(spiked, "sin(x)/x", "(0,1]", "0.5")
    refused(document, NO_LEMMA, domain="[0,1]", limits="0")


def test_a_term_s_own_value_at_the_singularity_is_no_witness():
    """There the gates give sin(x)/x the value 0."""
    for goal in range(2):
        forged = refutation("1", "sin(x)/x", "[0,1]", bound="0.5", limits="0", fails=goal, x=["0"])
        refused(forged, OUTSIDE)
    refused(
        refutation("1", "sin(x)/x", "[0,1]", bound="0.5", limits="0", fails=2, x=["0"]),
        "not seen to fail",
    )
    segment = {"output": 0, "segment": [["0"], ["0"]]}
    forged = refutation("2", "sin(x)/x", "[0,1]", limits="0", relative="true", target_zero=segment)
    refused(forged, "not seen to vanish")
    document = honest("1", "sin(x)/x", "[0,1]")
    document["proof"]["data"]["error"]["x"] = ["0"]
    assert replay(encode(document)).evidence.worst.error.low == 0


def test_the_statement_says_where_a_limit_is_taken():
    result = en.error("1", "sin(x)/x", "[0,1]")
    assert "t = sin(x)/x (its limit at x = 0)" in result.statement
    document = json.loads(result.certificate)
    del document["parameters"]["limits"]
    refused(document, "no lemma proves")


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ({"low": "1/9"}, "do not reach"),
        ({"frames": [["1/2", 0, 9, 64]]}, "do not reach"),
        ({"frames": [["2", 0, 9, 64], ["1", 0, 9, 64]]}, "left to right"),
    ],
)
def test_an_integral_covers_the_whole_domain(frames, reason):
    document = honest("x", "sin(x)", "[0,1]")
    document["proof"]["data"]["frames"] |= frames
    refused(document, reason)


def test_frames_beyond_the_domain_do_not_raise_the_integral():
    document = honest("x", "sin(x)", "[0,1]")
    document["proof"]["data"]["frames"]["frames"] = [["3", 0, 30, 64]]
    found = replay(encode(document)).evidence.measured["l1_error"]
    assert found.low <= mpq(math.cos(1) - 0.5) <= found.high
