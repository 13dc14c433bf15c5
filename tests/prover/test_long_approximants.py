"""Long and composed approximants, as a bound for `error` and as a claim."""

from math import factorial

import mpmath
import pytest

import exactnet as en
from exactnet.reader.text import is_plain
from exactnet.request import error_request


def taylor(degree):
    return " + ".join(f"x^{k}/{factorial(k)}" for k in range(degree + 1))


@pytest.mark.parametrize("relative", [False, True])
def test_an_error_far_below_the_usual_precision_is_enclosed(relative):
    lower, upper = en.error(taylor(70), "exp(x)", "[0,1]", relative=relative).measured["sup_error"]
    with mpmath.workprec(600):
        tail = mpmath.e - sum(1 / mpmath.factorial(k) for k in range(71))
        assert float(lower) * (1 - 1e-12) <= tail / (mpmath.e if relative else 1) <= float(upper)


def test_a_claim_about_composed_stages_is_decided_as_their_error_is():
    stage = "let g(t) = (35*t - 35*t^3 + 21*t^5 - 5*t^7)/16.000000000000000123456789"
    approximant = "x*(1 + g(g(g(x))))/2"
    lower, upper = en.error(f"{stage}; {approximant}", "relu(x)", "[-1,1]").measured["sup_error"]
    for bound, verdict in ((upper, "proved"), (lower * 999 / 1000, "refuted")):
        claim = f"{stage}; forall x in [-1,1]: abs({approximant} - relu(x)) <= {bound}"
        assert en.prove(claim).verdict == verdict


def test_a_polynomial_with_many_equal_peaks():
    claim = "forall x in [-1,1]: abs(chebyshev(60, x)) <= {}"
    assert en.prove(claim.format("1.000001"))
    assert en.prove(claim.format("1")) and not en.prove(claim.format("0.999999"))
    lower, upper = en.error("chebyshev(120, x)", "0", "[-1,1]").measured["l1_error"]
    assert 0 < upper - lower < lower / 10**6 and abs(float(upper) - 4 / mpmath.pi) < 1e-3


@pytest.mark.parametrize(
    "text", ["x - x^3/6", "0x1.8p-1f*sin(x) + 1b-2", ".5*exp(-x) + pi", "x**2", "2x", "expf(x)"]
)
def test_a_plain_text_is_recorded_as_the_reader_would_record_it(text, monkeypatch):
    def recorded():
        try:
            return error_request(text, "x", "[0, pi/4]").parameters
        except en.BadInput as error:
            return str(error)

    assert is_plain("[0, pi/4]", interval=True) and is_plain(text) == ("expf" not in text)
    quick = recorded()
    monkeypatch.setattr("exactnet.request.is_plain", lambda *_, **__: False)
    assert quick == recorded()
