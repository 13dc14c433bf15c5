"""A refutation needs a true counterexample, and says of it only what was seen."""

import pytest
from claims.support import claimed, error, found, refused
from handwritten import proof

from exactnet.claims.checker import refute
from exactnet.claims.claim import Claim
from exactnet.claims.evidence import Evidence
from exactnet.claims.goals import Goals
from exactnet.claims.parser import parse_claim
from exactnet.kernel.errors import Rejected

HIDDEN_ZERO = "(sin(x + pi) + sin(x))"  # no enclosure tells whether it is 0
ALONG = "not seen to hold all along the segment"


@pytest.mark.parametrize(
    ("claim", "x", "premise"),
    [
        ("forall x in [0,1] where 1/x >= 0: x > 0", "0", "each hypothesis is defined"),
        ("forall x in [0,1]: x^(x + 1) < 1/2 or x > 0", "0", "a base with a real exponent"),
    ],
)
def test_a_terms_value_outside_its_premises_refutes_nothing(claim, x, premise):
    refused(claimed(claim, "refuted", fails=0, x=[x]), f"no lemma proves that .*{premise}")


@pytest.mark.parametrize(
    "offer", [{"unbounded": {"side": 1}}, {"target_zero": {"output": 0, "segment": [["0"], ["1"]]}}]
)
def test_only_an_error_is_refuted_by_growth_or_a_zero_target(offer):
    refused(claimed("forall x in R: x <= x + 1", "refuted", **offer), "gives no 'fails'")


def test_an_error_is_only_unbounded_where_it_is_defined():
    forged = error(("x + sqrt(-x)", "0", "[0,inf)"), "refuted", unbounded={"side": 1})
    refused(forged, "no lemma proves that the approximant is defined")


def test_growth_is_only_taken_in_one_input():
    forged = error(("x1", "0", "R^2"), "refuted", unbounded={"side": 1})
    refused(forged, "a limit needs one input")


@pytest.mark.parametrize("moving", range(3))
def test_a_segment_cannot_cross_a_gap_in_any_coordinate(moving):
    claim = f"forall x in R^3 where abs(x[{moving + 1}]) >= 1: x[{moving + 1}] != 0"
    ends = [[end if i == moving else "0" for i in range(3)] for end in ("-1", "1")]
    refused(claimed(claim, "refuted", fails=0, pole=ends), ALONG)


def test_a_hypothesis_that_is_multiplied_out_is_not_taken_for_convex():
    statement = parse_claim("forall x in R where x^2 >= 1: x != 0")[1]
    goals = Goals(Claim((statement,), expanded=True))
    with pytest.raises(Rejected, match=ALONG):
        refute(goals, Evidence(goals.terms, (), proof(fails=0, pole=[["-1"], ["1"]])))


@pytest.mark.parametrize(
    ("approximant", "target", "fails"),
    [
        (f"5 + 0/{HIDDEN_ZERO}", "0/(x + 1)", 2),
        (f"5 + 0/{HIDDEN_ZERO} + 0/(x + 1)", "0", 1),
    ],
)
def test_no_error_is_measured_where_a_side_may_be_undefined(approximant, target, fails):
    sides, bound = (approximant, target, "[0,1]"), {"bound": "1"}
    evidence = found(error(sides, "refuted", parameters=bound, fails=fails, x=["1"]))
    assert evidence.measured == {"bound": 1}
    assert evidence.witness.reason.startswith("it is false that all is defined and")


def test_a_witness_must_be_defined_even_where_there_is_no_hypothesis():
    forged = error(("1/x", "5", "R"), "refuted", parameters={"bound": "1"}, fails=1, x=["0"])
    refused(forged, "already false that the approximant is defined")


def test_no_relative_error_is_measured_where_one_of_the_targets_is_zero():
    sides, parameters = ("3; 1", "1; x", "[0,1]"), {"bound": "1", "relative": "true"}
    evidence = found(error(sides, "refuted", parameters=parameters, fails=0, x=["0"]))
    assert evidence.measured == {"bound": 1}


def test_a_zero_is_only_called_a_pole_if_it_is_a_divisors():
    def pole(formula):
        return found(claimed(f"forall x in R: {formula}", "refuted", fails=0, x=["0"])).witness.pole

    assert (pole("x != 0"), pole("1/x != 7")) == (None, ([0], [0]))


def test_a_missed_bound_is_not_blamed_on_a_singularity():
    sides, parameters = ("5", "x/x", "[0,1]"), {"bound": "1", "limits": "0"}
    witness = found(error(sides, "refuted", parameters=parameters, fails=2, x=["0"])).witness
    assert witness.reason == "it is false that the error is within the bound"


@pytest.mark.parametrize(
    ("approximant", "is_removable"),
    [("x/x", True), ("1/x", False), ("1/x + log(x + 2)", False), ("x + 0*log(x)", False)],
)
def test_a_singularity_on_a_segment_is_only_called_removable_if_it_is(approximant, is_removable):
    offer = error((approximant, "0", "[-1,1]"), "refuted", fails=0, pole=[["-1"], ["1"]])
    assert ("removable" in found(offer).witness.reason) == is_removable
