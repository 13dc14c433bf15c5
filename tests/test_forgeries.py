"""Ways that false claims have got past checkers. Each is refused here, for the right reason."""

import json
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from campaign.false_claims import false_network_bounds, false_results
from campaign.originals import catalogue_certificate
from gmpy2 import mpq, mpz
from handwritten import P, cover, encode, error_certificate, proof, steps

import exactnet as en
import exactnet.prover.supremum.error
from exactnet.claims.checker import refute
from exactnet.claims.deviation import shortened
from exactnet.claims.evidence import Evidence
from exactnet.claims.sequent import Goal
from exactnet.kernel.arithmetic import roots
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.errors import Rejected
from exactnet.kernel.facts import Range, integers
from exactnet.kernel.terms import variable
from exactnet.statements.replay import replay

UNIT, RUN = ["real 0 1"], ["run"]
EXTRACTOR, SQUARE = "floor-relu/lemma-3.2", "rational/lemma-3.1"
# |x - x^2| <= 1/4 on [0,1]
QUARTER = (
    ["polynomial", P("x0"), ["0", "0", "1"]],
    cover(
        UNIT,
        ["x0 - t0 + 1/4 >=", "t0 - x0 + 1/4 >="],
        ["each"],
        ["sign", [["0"]]],
        ["sign", [["100"]]],
    ),
)


def refused(certificate, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate if isinstance(certificate, bytes) else encode(certificate))


def catalogue(result_id):
    return json.loads(catalogue_certificate(result_id))


def parabola(domain="[0,1]", bound="1/4", **data):
    evidence = proof(*QUARTER, **{"error": {"upper": "1/4", "x": ["1/2"]}} | data)
    return error_certificate("x", "x^2", domain, "proved", evidence, bound=bound)


def refutation(approximant, target, domain, *items, bound=None, relative="false", **data):
    texts = {"relative": relative} | ({} if bound is None else {"bound": bound})
    return error_certificate(approximant, target, domain, "refuted", proof(*items, **data), **texts)


def test_the_honest_certificates_pass():
    finding = replay(parabola())
    assert finding.evidence.measured == {"sup_error": Interval.of(mpq(1, 4)), "bound": mpq(1, 4)}
    assert (finding.id, finding.verdict, list(finding.evidence.table.cited)) == (
        "error",
        "proved",
        [],
    )
    assert finding.goals.claim.text == (
        "For every x in [0,1], a = x and t = x^2 are defined, and |a - t| <= 1/4 in real "
        "arithmetic."
    )
    finding = replay(refutation("x", "x^2", "[0,1]", bound="1/5", fails=0, x=["1/2"]))
    assert finding.evidence.measured == {"bound": mpq(1, 5), "error_at_witness": mpq(1, 4)}
    assert (finding.verdict, finding.evidence.witness.x, finding.evidence.witness.pole) == (
        "refuted",
        [0.5],
        None,
    )


# The statement


def test_another_id():
    refused(catalogue(SQUARE) | {"id": "rational/lemma-9"}, "unknown result")
    forged = catalogue("floor-relu/proposition-2.2") | {"id": "floor-relu/vc-dimension"}
    refused(forged, "does not take 'bits'")


def test_other_parameters():
    forged = catalogue("floor-relu/proposition-2.2")
    forged["parameters"]["bits"] = "0111"
    refused(forged, "no lemma proves that f.m. = bit")


def test_a_proof_on_a_smaller_domain():
    refused(parabola(domain="[0,1.000001]"), "no lemma proves that the error is within the bound")


def test_a_proof_of_a_looser_bound():
    refused(parabola(bound=f"{2**198 - 1}/2^200"), "not within the claimed bound")
    refused(
        parabola(bound="1/5", error={"upper": "1/5"}),
        "no lemma proves that the error is within the bound",
    )
    refused(parabola(error={"upper": "-1"}), "cannot be negative")


def test_one_changed_weight():
    forged = catalogue(EXTRACTOR)
    forged["network"]["nodes"][-1][1] = "0x1p-200"
    refused(forged, "no lemma proves|has not been derived")


def test_a_network_other_than_the_one_named():
    builder = en.Builder(1)
    forged = json.loads(en.error(builder.build(builder.inputs[0] * 2), "x", "[0,1]").certificate)
    forged["proof"]["graphs"].append(forged["network"])
    other = {"inputs": 1, "nodes": [], "outputs": [0]}
    refused(forged | {"network": other}, "not the one that the claim names")
    refused(forged | {"network": None}, "a network is missing")
    refused(json.loads(parabola()) | {"network": other}, "is not wanted")


@pytest.mark.parametrize(
    ("result_id", "nodes", "reason"),
    [
        (EXTRACTOR, [["product", "0", [[0, "1"], [1, "1"]]]], "uses product"),
        (EXTRACTOR, [["relu", "0", [[0, "1"], [2, "1"]]]], "skips a layer"),
        (EXTRACTOR, [["identity", "0", [[0, "1"]]]], "hidden identity node"),
        (EXTRACTOR, [["relu", "0", [[0, "1"]]]] * 7, r"width is \d+, above the claimed 6"),
        (SQUARE, [["relu", "0", [[0, "1"]]]], "size is 3, above the claimed 2"),
        (SQUARE, [["rational", "0", [[0, "1"]], ["0", "0", "1"], ["1"]]], "uses rational"),
    ],
)
def test_gates_and_sizes_that_the_statement_forbids(result_id, nodes, reason):
    forged = catalogue(result_id)
    forged["network"]["nodes"] += nodes
    refused(forged, reason)


def test_a_spare_output():
    forged = catalogue(SQUARE)
    forged["network"]["outputs"].append(0)
    refused(forged, "has 2 output")
    refused(refutation("x; x", "x", "[0,1]"), "the approximant has 2 output")


def test_a_network_that_depends_on_the_bits():
    """It stores one string, and ignores the one that it is given."""
    forged, fitted = catalogue(EXTRACTOR), catalogue("floor-relu/proposition-2.2")["network"]
    nodes = [[a, b, [[p + 1, w] for p, w in edges]] for a, b, edges in fitted["nodes"]]
    network = {"inputs": 2, "nodes": nodes, "outputs": [fitted["outputs"][0] + 1]}
    forged["parameters"] |= {"L": "3"}
    refused(forged | {"network": network, "proof": proof()}, "no lemma proves that f")


def test_an_empty_domain():
    refused(parabola(domain="[5,4]"), "is empty")
    with pytest.raises(Rejected, match="the domain is empty"):
        Goal.on([Range(mpq(1), mpq(1), low_open=True)], [], "anything")


def test_hypotheses_that_contradict_each_other():
    goals = ["x0 - t0 + 1/4 >=", "t0 - x0 + 1/4 >="]
    lemma = steps(["-1 >", *goals], goals)
    evidence = proof(QUARTER[0], lemma, error={"upper": "1/4"})
    refused(
        error_certificate("x", "x^2", "[0,1]", "proved", evidence), "no lemma proves that the error"
    )


def test_a_result_whose_hypothesis_is_not_proved():
    forged = catalogue("rational/lemma-3.4")
    forged["network"]["nodes"][-1][1] = "5"
    witness = proof(fails=0, x=["0"] * forged["network"]["inputs"])
    refused(forged | {"proof": witness, "verdict": "refuted"}, "no lemma proves that -1 <= p")


def test_an_edited_verdict_or_figure():
    honest = json.loads(parabola())
    refused(honest | {"verdict": "refuted"}, "the proof gives no 'fails'")
    refused(honest | {"verdict": "unknown"}, "a verdict is proved or refuted")
    refused(honest | {"measured": {"sup_error": "0"}}, "unknown key 'measured'")
    refused(parabola(sup_error="0"), "unknown key 'sup_error'")
    refused(
        catalogue("floor-relu/equation-3-as-printed") | {"verdict": "proved", "proof": proof()},
        "no lemma",
    )


def test_a_loose_enclosure_is_not_called_the_sup_error():
    finding = replay(parabola(error={"upper": "1/4", "x": ["1/3"]}))
    assert finding.evidence.measured == {
        "error_lower_bound": mpq(2, 9),
        "error_upper_bound": mpq(1, 4),
        "bound": mpq(1, 4),
    }
    assert set(replay(parabola(error={"upper": "1/4"})).evidence.measured) == {
        "error_upper_bound",
        "bound",
    }


# The structure


def test_an_empty_or_shortened_proof():
    refused(catalogue(EXTRACTOR) | {"proof": proof()}, "no lemma proves")
    forged = json.loads(parabola())
    forged["proof"]["lemmas"][0]["cover"].pop()
    refused(forged, "lemma 0: the cover is cut short")


@pytest.mark.parametrize(
    ("reason", "lemmas"),
    {
        "a step with no premises": (
            "no summand is strictly",
            [steps([], [], ["combine", ">", []])],
        ),
        "a split with no children": ("expected 4 items", [steps([], [], ["split", P("x0"), []])]),
        "a fact escapes its branch": (
            "goal 0 has not been derived",
            [steps([], ["x0 >="], ["split", P("x0"), [], [], []])],
        ),
        "a digit escapes its cover": (
            "a variable has no range",
            [cover(["integer 0 3"], ["x1 >="], ["divide", 0, ["2"]], RUN)],
        ),
        **{
            f"the reference {reference}": (
                "a reference points to nothing",
                [steps([], []), steps([], [], ["use", reference, []]), steps([], [])],
            )
            for reference in (2, 1, -1, False)
        },
        "a lemma without its precondition": (
            "hypothesis 0 has not been derived",
            [steps(["x0 >"], ["x0 >"]), steps([], ["x1 >"], ["use", 0, [P("x1")]])],
        ),
        "floor on a closed interval": (
            "does not show goal 0",
            [["floor", P("x0")], cover(["real 3 4"], ["t0 - 3 ="], RUN)],
        ),
        "a split that leaves out one point": (
            "the cover is cut short",
            [cover(UNIT, ["x0 >"], ["cut", P("-x0")], RUN)],
        ),
        "a negative multiplier": (
            "a factor may be negative",
            [steps(["x0 >="], [], ["combine", ">=", [[P("-1"), 0]]])],
        ),
        "strictness from a zero multiplier": (
            "no summand is strictly positive",
            [steps(["x0 >"], [], ["combine", ">", [[P("0"), 0]]])],
        ),
        "a real rounded as an integer": ("premise 1", [steps(["x0 >"], [], ["round", P("x0")])]),
        "coefficients of the certificate's choosing": (
            "do not multiply back",
            [cover(UNIT, ["-x0^2 >="], ["sign", [["0", P("x0"), P("1")]]])],
        ),
    }.values(),
)
def test_a_broken_proof_spoils_a_true_claim(reason, lemmas):
    refused(
        error_certificate("x", "x", "[0,1]", "proved", proof(*lemmas, error={"upper": "0"})), reason
    )


def test_a_lemma_about_a_subgraph_that_differs_by_one_weight():
    forged = json.loads(parabola())
    forged["parameters"]["target"] = "x^2 + 2^-200*x^3"
    refused(forged, "no lemma proves that the error is within the bound")


def test_a_witness_outside_the_domain():
    refused(refutation("x", "0", "[0,1]", bound="1", fails=0, x=["2"]), "outside the domain")
    refused(refutation("x", "0", "[0,1]", bound="0", fails=0, x=["1", "1"]), "expected 1 items")
    refused(refutation("1/x", "0", "[1,2]", fails=0, pole=[["-1"], ["1"]]), "outside the domain")
    refused(parabola(error={"upper": "1/4", "x": ["2"]}), "outside the domain")
    refused(parabola(error={"upper": "1/4", "x": ["1"], "from": ["2"]}), "outside the domain")


def test_a_fractional_witness():
    forged = catalogue(EXTRACTOR) | {"verdict": "refuted", "proof": proof(fails=0, x=["5", "3/2"])}
    refused(forged, "is not seen to meet a hypothesis")


def test_a_witness_where_the_claim_holds():
    forged = catalogue(EXTRACTOR) | {"verdict": "refuted", "proof": proof(fails=0, x=["5", "2"])}
    refused(forged, "not seen to fail")
    refused(refutation("x", "0", "[0,1]", bound="1", fails=0, x=["1"]), "not seen to fail")
    refused(refutation("x", "0", "[0,1]", fails=0, x=["1"]), "points to nothing")
    refused(refutation("sqrt(x)", "0", "[0,1]", fails=0, x=["0"]), "not seen to fail")
    refused(
        refutation("x", "0", "[0,1]", bound="1", fails=0, pole=[["0"], ["1"]]), "is seen to vanish"
    )


# The mathematics


@pytest.mark.parametrize("approximant", ["x/x", "0/x", "1/x - 1/x"])
def test_a_denominator_that_cancels(approximant):
    evidence = proof(error={"upper": "0"})
    forged = error_certificate(approximant, approximant, "[-1,1]", "proved", evidence)
    refused(forged, "no lemma proves that the approximant is defined")


@pytest.mark.parametrize(
    "approximant",
    ["1/(x-2)", "1/(x^2+1e-40)", "1/(floor(x)+1/2)", "1/(exp(x)+x^2)", "sqrt(x^2)", "1/(abs(x)+1)"],
)
def test_a_pole_that_is_not_there(approximant):
    forged = refutation(approximant, "0", "[-1,1]", fails=0, pole=[["-1"], ["1"]])
    refused(forged, "no divisor .* is seen to vanish")


def test_a_pole_is_looked_for_on_the_segment_only():
    def claiming(approximant):
        return refutation(approximant, "0", "[0,2]", fails=0, pole=[["0"], ["1/2"]])

    for approximant in (
        "1/sin(x)",
        "1/sin(x - 1/4)^2",
        "log(3*abs(sin(x - 1/4)))",
        "1/(sin(x - 1/4)^2*cos(x))",
    ):
        assert replay(claiming(approximant)).verdict == "refuted"
    assert replay(claiming("1/(floor(x) + x - 1/4)")).verdict == "refuted"
    refused(claiming("1/sin(x + 1/9)"), "no divisor .* is seen to vanish")


def test_a_pole_with_no_change_of_sign_is_found():
    finding = replay(refutation("1/(x^4-4*x^2+4)", "0", "[1,2]", fails=0, pole=[["1"], ["2"]]))
    assert (finding.evidence.witness.x, finding.evidence.witness.pole) == (None, ([1], [2]))
    assert finding.evidence.witness.reason == "it is false that the approximant is defined"


@pytest.mark.parametrize(
    ("approximant", "removable"),
    [
        ("(x^2-1)/(x-1)", True),
        ("(x-1)/(x-1)^2", False),
        ("sin(x)/(x-1)", False),
        ("1/(x*x-x^2+x/x-1)", False),
    ],
)
def test_only_a_removable_singularity_is_called_so(approximant, removable):
    witness = replay(refutation(approximant, "0", "[0,2]", fails=0, x=["1"])).evidence.witness
    assert witness.pole == ([1], [1])
    assert ("removable" in witness.reason) == removable


def test_a_pole_that_both_sides_share_is_not_removable():
    def reason(approximant, target, fails):
        return replay(
            refutation(approximant, target, "[0,1]", fails=fails, x=["0"])
        ).evidence.witness.reason

    assert "removable" not in reason("1/x", "1/x", 0) + reason("x", "1/x", 0)
    assert "removable" in reason("x/x", "sin(x)", 0) and "removable" in reason("1/(x+1)", "x/x", 1)


def test_a_singularity_too_large_to_expand_is_not_called_removable():
    finding = replay(refutation("1/((1+x^101)^101 - 1)", "0", "[0,1]", fails=0, x=["0"]))
    assert "removable" not in finding.evidence.witness.reason


def test_the_limit_of_a_quotient_that_is_zero():
    goals = replay(refutation("x/x", "1", "[0,1]", fails=0, x=["0"])).goals
    assert goals.deviation.approaching([mpq(0)], [mpq(1)]) == 0


def test_a_pole_between_integers():
    goals = replay(refutation("1/x", "0", "[-1,1]", fails=0, x=["0"])).goals
    goals.goals = [Goal.on([integers(-1, 1)], goals.goals[0].facts, "", defining=True)]
    with pytest.raises(Rejected, match="not seen to hold all along the segment"):
        refute(goals, Evidence(goals.terms, (), proof(fails=0, pole=[["-1"], ["1"]])))


def test_a_size_too_long_for_python_to_print():
    subject = replay(catalogue_certificate(SQUARE)).goals.claim.subject
    assert "size <= 1000" in str(replace(subject, limits={"size": 10**5000}))
    with pytest.raises(Rejected, match="above the claimed -1000"):
        replace(subject, limits={"size": -(10**5000)}).sizes()


def test_the_edge_of_a_root_is_no_pole_and_has_no_error():
    finding = replay(refutation("sqrt(x)", "0", "[-1,1]", bound="1", fails=0, x=["-1"]))
    assert (
        finding.evidence.witness.x,
        finding.evidence.witness.pole,
        finding.evidence.measured,
    ) == ([-1], None, {})


def test_an_error_measured_where_the_function_is_undefined():
    forged = refutation("1/x", "5", "[0,1]", bound="1", fails=1, x=["0"])
    refused(forged, "at the witness it is already false that the approximant is defined")


def test_a_relative_error_measured_where_the_target_is_zero():
    finding = replay(refutation("1", "x", "[0,1]", bound="1", relative="true", fails=0, x=["0"]))
    assert "error_at_witness" not in finding.evidence.measured
    finding = replay(refutation("1", "-x", "[0,1]", bound="1", relative="true", fails=0, x=["1/4"]))
    assert finding.evidence.measured["error_at_witness"] == 5


def test_a_zero_of_the_target_that_is_not_there():
    def claiming(approximant, target, relative="true"):
        offer = {"output": 0, "segment": [["-1"], ["1"]]}
        return refutation(approximant, target, "[-1,1]", relative=relative, target_zero=offer)

    witness = replay(claiming("x + 1", "x")).evidence.witness
    assert (witness.x, witness.pole) == (None, ([-1], [1]))
    assert en.error("1", "x", "[0,1]", relative=True).witness["x"] == [0]
    refused(claiming("x + 1", "x", relative="false"), "only matters to a relative error")
    refused(claiming("2*x", "x"), "no lemma proves that the error is not 0")
    refused(claiming("x + 3", "x + 2"), "the target is not seen to vanish")
    refused(claiming("1/x + 1", "1/x"), "no lemma proves that the approximant is defined")


def test_a_limit_bounds_the_error_from_below():
    def lower(approximant, start, side):
        document = json.loads(en.error(approximant, "0", "[0,1]").certificate)
        upper = document["proof"]["data"]["error"]["upper"]
        document["proof"]["data"]["error"] = {"upper": upper, "x": [start], "from": [side]}
        return replay(encode(document)).evidence.worst.error.low

    assert lower("x - floor(x)", "1", "0") == 1
    assert lower("x - floor(x)", "0", "1/2") == 0
    assert lower("0*x", "0", "1") == 0
    assert lower("(x + 3)/(x + 2)", "0", "1") == mpq(3, 2)
    with pytest.raises(Rejected, match="the gate floor is left"):
        lower("x - floor(2*x)", "1", "0")


@pytest.mark.parametrize(
    ("approximant", "reason"),
    [("1/x", "the limit is infinite"), ("1/(x/x - 1)", "divides by zero")],
)
def test_a_limit_that_does_not_exist(approximant, reason):
    goals = replay(refutation(approximant, "0", "[0,1]", fails=0, x=["0"])).goals
    with pytest.raises(Rejected, match=reason):
        goals.deviation.approaching([mpq(0)], [mpq(1)])


@pytest.mark.parametrize(
    ("interval", "reason"),
    [
        (["-5", "-5"], None),
        (["3/2", "3/2"], None),
        (["7/4", "9/4"], None),
        (["3", "2"], "empty or too wide"),
        (["2", "1000"], "empty or too wide"),
        (["1", "2"], "the pole is not outside the domain"),
    ],
)
def test_a_wrong_nearest_pole(interval, reason):
    result = en.error("1/((x-2)*(x+5))", "0", "[0,1]")
    assert result.measured["nearest_pole"] == 2
    forged = json.loads(result.certificate)
    forged["proof"]["data"]["nearest_pole"] = interval
    if reason:
        refused(forged, reason)
    else:  # the verdict is true, so only the figure goes
        assert "nearest_pole" not in replay(encode(forged)).evidence.measured


def test_figures_for_one_input_only():
    def offering(**data):
        return error_certificate("0", "0", "[0,1]^2", "proved", proof(error={"upper": "0"}, **data))

    refused(offering(l1={"order": 1, "points": []}), "needs one input")
    refused(offering(nearest_pole=["2", "2"]), "needs one input")


def test_cut_points_of_an_integral():
    finding = replay(parabola(l1={"order": 1, "points": ["-1", "0", "1/3", "1", "2"]}))
    assert finding.evidence.measured["l1_error"] == Interval.of(mpq(1, 6))
    refused(parabola(l1={"order": 1, "points": ["2/3", "1/3"]}), "the cut points must increase")


def test_descartes_rule_misread():
    zero, one = mpq(0), mpq(1)
    with pytest.raises(Rejected, match="the zero polynomial has roots everywhere"):
        roots.sign_changes([zero], zero, one)
    assert roots.has_root([-one, one], zero, one) and roots.has_root([zero, one], zero, one)
    two_variations = [mpq(26, 100), -one, one]
    assert roots.sign_variations(two_variations) == 2
    assert not roots.has_root(two_variations, zero, one)


def test_the_wrong_end_of_an_enclosure():
    """At two bits, the claimed bound and the proved error overlap."""
    forged = catalogue("rational/newman-network")
    forged["parameters"]["r"] = "12"
    forged["proof"]["precision"] = 2
    refused(forged, "no lemma proves that the error is within the bound")


def test_overlapping_enclosures_called_refuted():
    def claiming(precision):
        return refutation(
            "pi", "0", "[0,1]", bound="3.14159", fails=0, x=["0"], precision=precision
        )

    refused(claiming(8), "not seen to fail")
    found = replay(claiming(64)).evidence.measured["error_at_witness"]
    assert mpq("3.14159265358") < found.low < found.high < mpq("3.14159265359")
    forged = refutation("sin(x)^2 + cos(x)^2", "1", "[0,1]", bound="0", fails=0, x=["1"])
    refused(forged, "not seen to fail")


def test_a_cited_theorem_with_one_hypothesis_false():
    forged = catalogue("rational/proposition-1.5")
    forged["proof"]["data"]["curvature"] = "100"
    refused(forged, "no lemma proves")
    assert list(replay(catalogue_certificate("rational/proposition-1.5")).evidence.table.cited) == [
        "pieces-and-convexity"
    ]


# The program


@pytest.mark.parametrize("value", [0.5, mpz(1) / mpz(2), Fraction(1, 2)])
def test_a_float_cannot_enter(value):
    for enter in (Poly.of, Interval.of, variable(0).__mul__, Interval.of(1).__mul__):
        with pytest.raises(Rejected, match="is not an exact number"):
            enter(value)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (b'"verdict":', b'"verdict":"refuted","verdict":', "repeats a key"),
        (b'"precision":64', b'"precision":NaN', "'NaN' is a float"),
        (b'"precision":64', b'"precision":64.0', "'64.0' is a float"),
        (b'"precision":64', b'"precision":1', "an integer from 2 to 16384"),
        (b'"precision":64', b'"precision":64,"trusted":true', "unknown key 'trusted'"),
        (b"certificate/3", b"certificate/4", "not a certificate in the format"),
        (b'"upper":"1/4"', b'"upper":"1 0"', "malformed number"),
        (b'"bound":"1/4"', b'"bound":"1 0"', "an operator is missing"),
        (b'"bound":"1/4"', b'"bound":1', "expected a string"),
        (b'"bound":"1/4"', b'"bound":"-1"', "bound cannot be negative"),
        (b'"bound":"1/4"', b'"tolerance":"2"', "tolerance must be from"),
        (b'"bound":"1/4"', b'"tolerance":"0"', "tolerance must be from"),
        (b'"x^2"', rb'"x^2\u001b[2Jproved"', "has no meaning here"),
        (b'"x^2"', b'"\xff"', "not valid JSON"),
    ],
)
def test_lenient_reading(old, new, reason):
    refused(parabola().replace(old, new), reason)


def test_parts_of_the_wrong_shape():
    honest = json.loads(parabola())
    refused([], "not a certificate in the format")
    refused(honest | {"parameters": []}, "the parameters must be an object")
    refused(honest | {"proof": honest["proof"] | {"data": []}}, "data must be an object")


def test_a_prover_that_lies_or_fails_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(exactnet.prover.supremum.error, "measure_error", lambda *_, **__: "proved")
    assert en.error("x", "0", "[0,1]", bound="1/2").verdict == "unknown"
    monkeypatch.setattr(exactnet.prover.supremum.error, "measure_error", lambda *_, **__: 1 // 0)
    with pytest.raises(ZeroDivisionError):
        en.error("x", "0", "[0,1]", bound="1/2")


def test_a_small_file_that_expands_enormously():
    refused(parabola(bound="1e999999999"), "an exponent passes the limit")
    refused(b"[" * 100_000, "not valid JSON")
    refused(parabola(error={"upper": "0x1p999999999"}), "a number passes the limit")


def test_a_long_figure_is_shortened_outward():
    third, long = mpq(1, 3), mpq(1, 3**200)
    assert shortened(Interval(long, long)) == Interval(long, long)
    low, high = shortened(Interval(long, third)), shortened(Interval(third, 1 - long))
    assert low.low < long and low.high == third == high.low and 1 - long < high.high
    assert max(low.low.numerator, high.high.numerator).bit_length() <= 130


def test_a_relative_error_of_zero_over_zero_is_no_lower_bound():
    forged = json.loads(en.error("3*x/2", "x", "[0,1]", relative=True).certificate)
    forged["proof"]["data"]["error"] = {
        "upper": forged["proof"]["data"]["error"]["upper"],
        "x": ["0"],
    }
    assert replay(encode(forged)).evidence.worst.error.low == 0


def test_the_ends_of_the_tolerance():
    for tolerance in ("1e-100", "1"):
        data = parabola().replace(b'"bound":"1/4"', f'"tolerance":"{tolerance}"'.encode())
        assert replay(data).evidence.measured["sup_error"] == Interval.of(mpq(1, 4))


def test_a_long_bound_that_is_met_exactly():
    """Rounding the figures for display must not decide the verdict."""
    bound = mpq(1, 3) + mpq(1, 2**300)
    assert en.error("x", "0", [0, bound], bound=bound).verdict == "proved"
    low, high = en.error("pi", "0", "[0,0]", tolerance="1e-60").measured["sup_error"]
    assert 0 < high - low < mpq(1, 10**59)


def test_false_claims_made_at_random():
    assert false_network_bounds(Random(1), 12)["confirmed by z3"] >= 10
    tally = false_results(Random(1), 1, [EXTRACTOR, SQUARE, "rational/newman-network"])
    assert tally["prover: refuted"] == 3
