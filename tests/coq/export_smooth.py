"""Coq accepts claims about smooth functions that have a margin, on no further axiom."""

import pytest

import exactnet as en
from exactnet.coq import coqc as audit
from exactnet.coq.errors import NotCovered
from exactnet.coq.export import export

CUBIC = "forall x in [0,1]: abs(exp(x) - (1 + x + x^2/2 + x^3/6)) <= 0.052"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("pi > 3.14159 and e < 2.72", "proved"),
        ("forall x in [-pi/4,pi/4]: abs(sin(x) - (x - x^3/6)) <= 0.0025", "proved"),
        (
            "forall x in [1,2]: abs(log2(x) - x + 1) <= 0.09 and abs(exp2(x - 1) - x) <= 0.09",
            "proved",
        ),
        ("forall x in [0,1]: sqrt(x) <= x + 0.26", "proved"),
        ("forall x in [1,8]: abs(x^(1/3) - (x + 6)/7) <= 0.2 and x^0.37 <= 2.2", "proved"),
        ("forall x in [-1,1]: abs(asin(x) - x) <= 0.6 and acos(x) <= 3.2", "proved"),
        ("forall x in [-1,1]: abs(tan(x) - x) < 0.56 and abs(sinh(x)) < cosh(x)", "proved"),
        ("forall x in [-3,3]: abs(softplus(x) - relu(x)) <= 0.7 and tanh(x) < 0.996", "proved"),
        ("forall x in [0,2]: asinh(x) <= 1.45 and log1p(x) <= expm1(x) + 0.01", "proved"),
        ("forall x in [0,3]: floor(exp(x)) <= 20", "proved"),
        ("forall x, y in [0,1]: sin(x*y) + exp(-x) + cos(y) <= 2.2", "proved"),
        ("forall x, y in [0,1]: tanh(x - tanh(x + y)) <= 0.3", "proved"),
        ("forall x in [0,1], y in [0,x]: sin(x - y) <= 0.85", "proved"),
        ("forall x in R: sigmoid(x) < 1 and exp(x) > 0", "proved"),
        ("forall x in [0,1]: exp(x) <= 2.7", "refuted"),
        ("exists x in [0,2]: cos(x) < x/10", "proved"),
    ],
)
def test_a_claim_with_a_margin(accepted, claim, verdict):
    result = en.prove(claim)
    assert result.verdict == verdict and accepted(result)


def test_a_certified_error(accepted):
    assert accepted(en.error("x - x^3/6 + x^5/120", "sin(x)", "[-1,1]"))
    assert accepted(en.error("1 + x + x^2/2", "exp(x)", "[0,1]", relative=True))


def test_newmans_network_against_its_irrational_bound(accepted):
    claim = "forall x in [-1,1]: abs(f(x) - abs(x)) <= 3*exp(-3)"
    assert accepted(en.prove(claim, f=en.constructions.newman(9)))


def test_a_self_contained_file_rests_on_the_standard_axioms():
    result = en.prove(CUBIC)
    axioms = audit.check(export(result.finding, result.certificate), result.verdict)
    assert set(axioms) == audit.STANDARD_AXIOMS


def test_a_law_for_another_function_is_refused(accepted, coqc):
    text = accepted(en.prove(CUBIC))
    assert coqc(text.replace("Function Exp", "Function Cos").replace("(exp x", "(cos x"))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("forall x in [0,1]: exp(x) >= 1 + x", "no margin"),
        ("forall x in [0,1]: erf(x) <= 0.9", "the function erf"),
    ],
)
def test_what_interval_cannot_show_is_not_exported(claim, cause):
    result = en.prove(claim)
    with pytest.raises(NotCovered, match=cause):
        export(result.finding, result.certificate)
