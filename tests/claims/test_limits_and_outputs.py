"""What `error` takes a target to be at a singularity, and what its sentence and remarks say."""

import json
from pathlib import Path

import pytest
from handwritten import encode

import exactnet as en


@pytest.mark.parametrize(
    ("singular", "jumping"),
    [
        ("sin(x)/x", "x^pi + sign(x)"),
        ("1 + x*log(x)", "x^pi + sign(x)"),
        ("sin(x)/x", "x^0.4166667 + sign(x)"),
        ("sin(x)/x", "ceil(x)"),
        ("sin(x)/x", "where(x > 0, sin(x)/x, 0)"),
    ],
)
def test_one_output_s_limit_does_not_replace_another_s_value(singular, jumping):
    result = en.error("1; 1", f"{singular}; {jumping}", "[0,1/1000]", "0.1")
    assert (result.verdict, result.witness["x"]) == ("refuted", [0])
    assert result.measured["error_at_witness"] == 1
    assert not en.error("[1, 1]", f"[{singular}, {jumping}]", "[0,1/1000]", "0.1")


def test_an_output_with_a_value_may_jump_where_another_has_its_limit():
    result = en.error("1; sign(x)", "sin(x)/x; sign(x)", "[-0.1,0.1]", "0.01")
    assert result
    assert "its limit at x = 0, in each output that has no value there" in result.statement


def test_the_certificate_that_let_a_limit_replace_a_value_is_rejected():
    with pytest.raises(en.InvalidCertificate, match="no lemma proves"):
        en.verify(Path(__file__).with_name("wrongly_accepted_limit.json"))


@pytest.mark.parametrize(
    ("target", "point", "limit"),
    [
        ("(acos(x) - pi/2)/x", "0", "-1"),
        ("(acos(x) - 2*pi/3)/(x + 1/2)", "-1/2", "-2/sqrt(3)"),
        ("(asin(x) - pi/6)/(x - 1/2)", "1/2", "2/sqrt(3)"),
        ("(atan(x) - pi/4)/(x - 1)", "1", "1/2"),
        ("(erf(x) - erf(1))/(x - 1)", "1", "2/e/sqrt(pi)"),
        ("(erfc(x) - erfc(1) + 2*exp(-1)/sqrt(pi)*(x - 1))/(x - 1)^2", "1", "2/e/sqrt(pi)"),
        ("(atan(x) - atan(2) - (x - 2)/5 + 2*(x - 2)^2/25)/(x - 2)^3", "2", "11/375"),
        ("(2^x - 2)/(x - 1)", "1", "2*log(2)"),
        ("(4^x - 2)/(x - 1/2)", "1/2", "2*log(4)"),
        ("(log10(x) - 1)/(x - 10)", "10", "1/(10*log(10))"),
    ],
)
def test_a_limit_is_the_one_that_calculus_gives(target, point, limit):
    domain = f"[{point} - 1/1000, {point} + 1/1000]"
    result = en.error(limit, target, domain, "1/500")
    assert result and result.parameters["limits"] == point
    assert en.error(f"{limit} + 1/100", target, domain, "1/500").verdict == "refuted"


@pytest.mark.parametrize("target", ["(atan(x) + atan(1/2) - pi/4)/(x - 1/3)"])
def test_a_limit_that_is_neither_found_nor_excluded_is_unknown(target):
    result = en.error("0", target, "[0,1]", "5")
    assert result.verdict == "unknown" and "its limit there was not found" in result.reason


@pytest.mark.parametrize("target", ["sin(1/x)", "abs(x)/x", "1/x", "log(abs(x))", "exp(1/x)"])
def test_a_target_without_a_limit_is_refuted(target):
    result = en.error("0", target, "[-1,1]", "5")
    assert (result.verdict, result.witness["x"]) == ("refuted", [0])


def test_the_sentence_says_when_it_is_about_each_output():
    pair = en.Network.from_layers([([[1], [2]], None)])
    for sides in [("x; 2*x", "x; x"), ("[x, 2*x]", "[x, x]"), (pair, pair)]:
        assert "for each output" in en.error(*sides, "[0,1]").statement
    assert "for each output" not in en.error("x", "0", "[0,1]").statement


@pytest.mark.parametrize(
    ("approximant", "words"),
    [
        ("E^2", "<= E' in real arithmetic, for the E' given"),
        ("t^2", "|a - t'| <= E "),
        ("t = x/2; a = t^2; a + t", "|a' - t'| <= E "),
    ],
)
def test_the_sentence_captures_none_of_the_user_s_names(approximant, words):
    assert words in en.error(approximant, "0", "[0,1]").statement


@pytest.mark.parametrize(
    ("approximant", "target", "words"),
    [
        (en.constructions.sawtooth(30), "0", "too many pieces"),
        ("floor(10000*x)/10000", "sin(x)", "too many pieces"),
    ],
)
def test_a_missing_l1_error_has_its_reason(approximant, target, words):
    result = en.error(approximant, target, "[0,1]", "2")
    assert result and "l1_error" not in result.measured and not result.vacuous
    assert "the L1 error is left out" in result.reason and words in result.reason


def test_a_certificate_cannot_word_that_reason():
    document = json.loads(en.error(en.constructions.sawtooth(30), "0", "[0,1]").certificate)
    document["proof"]["data"]["no_l1"] = "it is 0"
    with pytest.raises(en.InvalidCertificate, match="unknown name"):
        en.Result.replayed(encode(document))


def test_only_an_error_of_zero_has_an_l1_error_of_zero_for_nothing():
    assert en.error("sin(2*x)", "2*sin(x)*cos(x)", "[0,1]").measured["l1_error"] == (0, 0)
    document = json.loads(en.error("x", "sin(x)", "[0,1]").certificate)
    document["proof"]["data"] = {"error": document["proof"]["data"]["error"], "zero_l1": True}
    with pytest.raises(en.InvalidCertificate, match="the error is not 0"):
        en.Result.replayed(encode(document))
