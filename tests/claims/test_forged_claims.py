"""Ways to get a false claim, or a true one under a false name, past the checker."""

import json

import pytest
from handwritten import F, P, cover, encode, proof, steps

import exactnet as en
from exactnet.kernel.errors import Rejected
from exactnet.statements.replay import FORMAT, replay


def certificate(claim, verdict="proved", *items, name="mine", **data):
    parameters = {"name": name, "claim": claim}
    fields = {"format": FORMAT, "id": "claim", "parameters": parameters, "verdict": verdict}
    return fields | {"network": None, "proof": proof(*items, **data)}


def refused(document, reason):
    with pytest.raises(Rejected, match=reason):
        replay(encode(document))


def restated(true, false):
    document = json.loads(en.prove(true).certificate)
    document["parameters"]["claim"] = false
    return document


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("forall x in [1,2]: (-x)^2 >= 1", "forall x in [1,2]: -x^2 >= 1"),
        ("forall x in [0,1]: 0 <= x <= 1", "forall x in [0,1]: 0 <= x <= 1 <= x"),
        ("forall x in [0,1]: not x > 1", "forall x in [0,1]: not x >= 1"),
        ("forall x in (0,1]: x > 0", "forall x in [0,1]: x > 0"),
        ("forall x in (0,1]: x^2 > 0", "forall x in [0,1]: x^2 > 0"),
        ("forall n in Z: 2*n != 1", "forall n in R: 2*n != 1"),
        ("forall x in R: x <= 1 or x >= 0", "forall x in R: x <= 1 and x >= 0"),
        ("forall x in R: x > 1 implies x > 0", "forall x in R: (x > 1 implies x > 0) and x > 0"),
        ("forall x in R: x < 0 or x >= 0", "forall x in R: (x < 0 or x >= 0) and x >= 0"),
        ("forall x in [0,3.14]: x <= 3.14", "forall x in [0,pi]: x <= 3.14"),
        ("forall x in [0,1000]: x <= 1000", "forall x in [0,inf): x <= 1000"),
        ("forall x in [0,1]: x - x = 0", "forall x in [0,1]: 1/x - 1/x = 0"),
        ("forall x in R^2, i in 1..1: x[i] = x[1]", "forall x in R^2, i in 1..2: x[i] = x[1]"),
    ],
)
def test_a_proof_does_not_carry_over(true, false):
    document = restated(true, false)
    document["proof"]["data"] = {}
    refused(document, "no lemma proves")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("let e = 2; e = 2", "e is built in"),
        ("let sin(t) = t; sin(1) = 1", "sin is built in"),
        ("forall pi in [0,1]: pi <= 1", "pi is built in"),
        ("let K = 1; let K = 2; K = 2", "already in use"),
        ("let K = 1; forall K in [1,1]: K = 1", "already in use"),
        ("forall x in [0,1], x in [5,6]: x >= 5", "already in use"),
        ("let g(t, t) = t; g(1, 2) = 2", "already in use"),
        ("forall х in [0,1]: 1 = 1", "has no meaning"),  # a Cyrillic letter
        ("forall x in [0,1], k in 0..1, n in 0..k*x: 2^k*2^n*x*(1-x) <= 0", "not in a range"),
        ("1 = 1 \u202e", "has no meaning"),
        ("1 = 1 # and 1 = 2", "has no meaning"),
    ],
)
def test_no_name_hides_another(claim, reason):
    refused(certificate(claim), reason)


def test_the_statement_is_one_line_in_its_printed_form():
    finding = replay(encode(certificate("1 = 1 or\n\n1 =  2 and 2<1")))
    assert finding.goals.claim.text == finding.given.parameters["claim"]
    assert finding.goals.claim.text == "1 = 1 or (1 = 2 and 2 < 1)"


@pytest.mark.parametrize("name", ["rational/newman", "a: proved\nb", "", "x" * 101])
def test_a_name_cannot_pose_as_another_result(name):
    refused(certificate("1 = 1", name=name), "cannot name a claim")


def test_a_claim_cannot_take_a_papers_id():
    refused(certificate("1 = 1") | {"id": "rational/newman"}, "the parameter r is missing")


def test_a_network_is_the_one_whose_digest_is_named():
    document = json.loads(en.prove("f(1/2) = 1", f=en.constructions.sawtooth(1)).certificate)
    document["proof"]["graphs"][0]["nodes"][0][1] = "1/3"
    refused(document, "is missing")


def test_a_lemma_keeps_its_hypotheses():
    lemma = steps(["x0 - 1 >="], ["x0 >="], ["combine", ">=", [[P("1"), 0], [P("1")]]])
    assert replay(encode(certificate("forall x in [1,inf): x >= 0", "proved", lemma)))
    refused(certificate("forall x in R: x >= 0", "proved", lemma), "no lemma proves")


def test_a_lemma_that_is_offered_is_not_believed():
    false = en.prove("forall x in [0,1]: x <= 1/2")
    with pytest.raises(en.BadInput, match="verdict is proved"):
        en.prove("forall x in [0,1]: x <= 3/4", using=[false])


def test_an_assumed_fact_only_excuses_cells_where_it_fails():
    claim = "forall x in [0,2] where x^2 <= 1: x <= 1"

    def lemma(edge):
        moves = ["cut", P(f"x0 - {edge}")], ["run"], ["contradict", 0], ["sign", [["0"]]]
        return cover(["real 0 2"], ["1 - x0 >="], *moves) | {"assume": F("1 - t0 >=")}

    square = ["polynomial", P("x0"), ["0", "0", "1"]]
    refused(certificate(claim, "proved", square, lemma("1/2")), "does not show the sign")
    refused(certificate(claim, "proved", square, lemma("1")), "does not show the sign")
    unassumed = {**lemma("1"), "assume": []}
    refused(certificate(claim, "proved", square, unassumed), "points to nothing")
    assert en.prove(claim)


@pytest.mark.parametrize(
    ("claim", "x"),
    [
        ("forall x in [0,2] where x <= 1: x <= 1", "2"),
        ("forall x in [0,1): x < 1", "1"),
        ("forall x in [0,pi]: x < 3.1416", "31416/10000"),
        ("forall n in 0..1: n != 1/2", "1/2"),
        ("forall x in R: x < 0 or x >= 0", "-1"),
        ("forall x in R where not integer(x): x != 1", "1"),
    ],
)
def test_a_witness_meets_every_hypothesis(claim, x):
    refused(certificate(claim, "refuted", fails=0, x=[x]), "outside the domain")


def test_a_witness_is_never_at_infinity():
    refused(certificate("forall x in [1,inf): 1/x > 0", "refuted", fails=1, x=["inf"]), "malformed")


@pytest.mark.parametrize("where", ["x != 0", "abs(x) >= 1/2", "integer(x/2 + 1/2)", "x^2 = 1"])
def test_a_segment_stays_inside_the_hypotheses(where):
    claim = f"forall x in [-1,1] where {where}: x != 0"
    refused(certificate(claim, "refuted", fails=0, pole=[["-1"], ["1"]]), "outside|all along")


def test_vacuity_and_examples_are_checked():
    claim = "forall x in [0,1] where x > 1/2: x = x"
    refused(certificate(claim, vacuous=True), "no lemma proves that the hypotheses cannot be met")
    refused(certificate(claim, example={"case": 0, "x": ["0"]}), "outside the domain")
    assert "may be vacuous" in replay(encode(certificate(claim))).evidence.remark


def test_a_neuron_too_large_for_its_scale_is_not_clipped_to_fit():
    lemma = {
        "box": F("x0 + 3 >=", "-x0 >="),
        "sequents": [{"assume": [], "show": F("t0 + x0 + 5/2 >=")}],
        **{"gates": [0], "bits": 46, "scales": [0, -1, -11, 0], "narrowings": []},
        "tree": [0, [[0, ["1"], [2, "-1/2048"], ""]]],
    }
    claim = "forall x in [-3,0]: relu(x) + x >= -5/2"
    refused(certificate(claim, "proved", ["relu", P("x0")], lemma), "too large|overflow|range")


def expanded(claim, **changes):
    document = json.loads(en.prove("forall x, y in R: x^2 + y^2 >= 2*x*y").certificate)
    document["parameters"]["claim"] = claim
    document["proof"]["data"] |= changes
    return document


def test_a_proof_about_expanded_terms_holds_of_any_spelling_and_of_no_other_claim():
    assert replay(encode(expanded("forall x, y in R: (x - y)*(x - y) >= 0"))).verdict == "proved"
    for false in ("(x - y)*(x - y) > 0", "(x - y)*(x + y) >= 0", "x^2 + y^2 >= 2.001*x*y"):
        refused(expanded(f"forall x, y in R: {false}"), "no lemma proves")
    refused(expanded("forall x, y in R: x^2 + y^2 >= 2*x*y + 0/x"), "no lemma proves that each")


def test_terms_are_expanded_only_if_the_certificate_says_so():
    document = expanded("forall x, y in R: x^2 + y^2 >= 2*x*y")
    assert document["proof"]["data"].pop("expanded") is True
    refused(document, "no lemma proves")
    refused(expanded("forall x, y in R: x^2 + y^2 >= 2*x*y", expanded=1), "expanded is true, or")


@pytest.mark.parametrize(
    "claim",
    [
        "let g(t) = t^2; forall x, y in R: g(x - y) >= 0",
        "forall x, y in R: sum(k in 1..1: (x - y)^2) >= 0",
        "forall x, y in R: where(x > y, (x - y)^2, 0) >= 0",
        "forall p in polynomials(1): sup(x in [0,1]: abs(p(x))) >= 0",
    ],
)
def test_only_a_plain_formula_is_expanded(claim):
    refused(expanded(claim), "only a plain formula may be multiplied out")


def test_a_claim_about_a_network_is_not_expanded():
    negation = en.Network.from_layers([([[-1]], None)])
    document = json.loads(en.prove("forall x in R: f(x) = -x", f=negation).certificate)
    document["proof"]["data"]["expanded"] = True
    refused(document, "only a plain formula may be multiplied out")


def test_only_a_small_claim_is_expanded():
    refused(expanded("forall x, y in R: (x + y + 1)^40 >= 0"), "the work passes the limit")


def test_earlier_formats_and_other_results_have_no_expanded_terms():
    document = expanded("forall x, y in R: x^2 + y^2 >= 2*x*y")
    refused(document | {"format": "exactnet-certificate/2"}, "only a plain formula")
    document = json.loads(en.error("x", "x^2", "[0,1]").certificate)
    document["proof"]["data"]["expanded"] = True
    refused(document, "unknown key 'expanded'")
