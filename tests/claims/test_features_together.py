"""Where two parts of the language meet, and a false claim could pass between them."""

import json

import pytest
from claims.support import claimed, error, found, refused
from handwritten import encode

import exactnet as en


def test_a_sequence_does_not_capture_the_parameter_of_an_earlier_function():
    definitions = "let f(a) = a[1]; sequence a in [0,1]; "
    refused(claimed(definitions + "forall x in R: f(x) = a[1]", "proved"), "no lemma proves")
    found(claimed(definitions + "forall x in R: f(x) = x", "proved"))


def test_a_name_cannot_be_taken_while_its_recursion_waits_for_another():
    text = (
        "let g(0) = 1; let g(m+1) = h(m); sequence g in R; let h(0) = 1; let h(m+1) = g(m); 1 = 1"
    )
    refused(claimed(text, "proved"), "the name g is already in use")


@pytest.mark.parametrize(
    "body",
    [
        "where(m >= 4, sum(k in 1..m-4: relu(x - k)), 0)",
        "sum(j in 1..m: j*sum(k in 1..m-4: relu(x - k)))",
        "where(m >= 4, iterate(T, m - 4)(x), 0)",
    ],
)
def test_a_loop_or_sum_that_is_never_read_has_no_negative_size(body):
    family = f"let T(t) = relu(1 - t); network F(m)(x) = relu(x) + {body}; "
    assert en.prove(family + "size(F(0)) <= 0").verdict == "refuted"
    assert en.prove(family + "depth(F(0)) <= 0").verdict == "refuted"
    assert en.prove(family + "size(F(0)) <= 3").verdict == "proved"


@pytest.mark.parametrize("choice", ["where(x > 5, [1, 2], 3)", "where(x > 5 and [x, x] > 6, 1, 3)"])
def test_the_length_of_a_choice_cannot_depend_on_a_variable(choice):
    """Or else this sum would be 6 for every x, and 3 at each one."""
    text = f"forall x in [0,1]: sum([{choice}]) = 6"
    refused(claimed(text, "proved"), "between a vector and something of another length")


def test_an_old_format_does_not_let_a_limit_replace_the_value_of_a_choice():
    sides = "[1, 1]", "[where(x = 0, 5, x/x), x/x]", "[0,1]"
    certificate = error(sides, "proved", parameters={"limits": "0"}, error={"upper": "0"})
    refused(certificate, "an output has a value at the point")
    older = json.loads(certificate) | {"format": "exactnet-certificate/2"}
    refused(encode(older), "formats 1 and 2 have no choices")


def test_a_sup_that_is_not_read_refutes_nothing():
    text = "forall t in [0,1]: t = 0 or sup(x in [t,1]: 1/x) >= 1"
    refused(claimed(text, "refuted", fails=0, x=["0", "0"]), "points to nothing")
    with pytest.raises(en.BadInput, match="the body of the sup is defined"):
        en.prove(text)
    assert en.prove(text.replace("t = 0 or", "t < 2 and")).verdict == "refuted"
    nested = text.replace("t = 0 or", "t < 2 and (t = 0 or") + ")"
    refused(claimed(nested, "refuted", fails=0, x=["0", "0"]), "points to nothing")


def test_an_undefined_body_shows_no_member_of_a_class():
    text = "exists g in polynomials(0): sup(x in [0,1]: abs(1/x - g(x))) <= 1"
    refused(claimed(text, "proved", fails=0, x=["0"]), "points to nothing")


def test_each_sup_of_a_claim_has_its_own_value():
    text = "forall t in [1,2]: sup(x in [0,1]: x) + sup(x in [0,3]: x) "
    assert en.prove(text + ">= t + 2").verdict == "proved"
    assert en.prove(text + "<= t + 2").verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "forall t in [-2,-1]: sup(x in [0,t]: abs(x)) <= -1",
        "forall t in [-2,-1], g in polynomials(1): sup(x in [0,t]: abs(g(x))) >= 0",
        "forall t in [0,1]: sup(x in [0,1]x(0,t): x[1]) <= 1",
    ],
)
def test_the_domain_of_a_sup_is_not_empty(text):
    with pytest.raises(en.BadInput, match="the domain of the sup is not empty"):
        en.prove(text)


def test_infinite_sups_do_not_cancel():
    text, offer = "sup(x in R: x) < sup(x in R: x) + 1", {"x": [0, "0"]}
    refused(claimed(text, "proved", cases=[[offer, offer]]), "may be infinite")


@pytest.mark.parametrize(
    "formula",
    [
        "d(S) = 0",
        "S + d(S) >= 0",
        "e2(S) >= 0",
        "e2(-(1 - S)) >= -1",
        "0*S = 0",
        "(1 - 1)*(S + 1) = 0",
        "S*[1, 0] >= 0",
        "S^0 = 1",
        "[S, 1][2] = 1",
        "sum([1, -1]*S) = 0",
        "integer(0*S)",
    ],
)
def test_a_sup_that_may_cancel_must_be_finite(formula):
    text = f"let d(u) = u - u; let e2(u) = 2*u - u; {formula}"
    offers = [{"x": [0, "0"]}] * formula.count("S")
    infinite = claimed(text.replace("S", "sup(x in R: x)"), "proved", cases=[offers])
    refused(infinite, "may be infinite")
    assert en.prove(text.replace("S", "sup(x in [0,1]: x)")).verdict == "proved"


def test_an_infinite_sup_that_cancels_refutes_nothing_and_shows_no_member():
    case = {"number": 0, "goal": 0, "fact": 0, "measures": [{}]}
    refused(claimed("0*sup(x in R: x) = 1", "refuted", case=case), "may be infinite")
    text = "exists g in polynomials(0): 0*sup(x in R: abs(x - g(x))) <= 1"
    zero = {"inputs": 1, "nodes": [["rational", "0", [[0, "1"]], ["0"], ["1"]]], "outputs": [1]}
    refused(claimed(text, "proved", case=case, competitor=zero), "may be infinite")


def test_a_multiple_of_an_infinite_sup_is_above_every_number():
    assert en.prove("-(1 - 2*sup(x in R: x))/3 + 1 >= 100").verdict == "proved"


@pytest.mark.parametrize("size", ["size(F(m)) <= 99", "layered(F(m))"])
@pytest.mark.parametrize("body", ["where(x > 0, 1/m, 0)", "where(x = 1, log(m), 0)", "g(1, m, x)"])
def test_a_choice_on_a_signal_hides_no_undefined_weight(body, size):
    text = "let g(0, c, x) = x; let g(k+1, c, x) = where(g(k, c, x) > 0, 1/c, 0); "
    text += f"network F(m)(x) = {body}; forall m in 0..inf: {size}"
    assert en.prove(text).verdict != "proved"
    assert en.prove(text.replace("0..inf", "1..inf")).verdict == "proved"


def test_a_member_with_a_hidden_undefined_weight_is_not_built(tmp_path):
    (path := tmp_path / "hidden.claims").write_text("network F(m)(x) = where(x > 0, 1/m, 0)")
    assert en.family(path, "F")(m=4)(1) * 4 == 1
    with pytest.raises(en.BadInput, match="a weight is undefined"):
        en.family(path, "F")(m=0)


def test_a_refutation_may_choose_the_input_at_which_a_weight_is_undefined():
    text = "network F(m)(x) = where(x > 0, 1/m, 0); size(F(0)) <= 9"
    assert en.prove(text).reason == "it is false that each expression is defined"
    at_zero = claimed(text, "refuted", instance={"the input of F[1]": "0"}, fails=0, x=[])
    refused(at_zero, "not seen to fail|does not fail")


def test_a_competitor_is_not_read_as_the_built_in_function_of_its_name():
    text = "forall step in polynomials(0) where step(0) = 1: sup(x in [0,1]: abs(step(x))) >= 1"
    refused(claimed(text, "refuted"), "step is built in")


def test_a_limit_is_not_taken_at_a_recursion():
    offer = {"towards": {"part": 0, "side": 1, "at": 0}}
    certificate = claimed("sup(x in R: x) >= 1", "proved", ["previous", 0, []], cases=[[offer]])
    refused(certificate, "has no expansion")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("sequence a in R; a = 1", r"a is a sequence; write a\[k\]"),
        ("sequence a in R; a(1) = 1", r"a is a sequence; write a\[k\]"),
        ("sum(k in 0..2^17: k) = 1", "written out, it passes 65536 steps"),
        ("network F = 1; 1 = 1", r"write network F\(m\)\(x\)"),
        ("network F(x) = x; size(F(1)) <= 1", "F has no parameters"),
        ("network F(m)(x) = x; F(1, 2) = 1", "with the parameters first"),
        ("network F(x) = sin(x); 1 = 1", "a signal goes through a smooth function; write let"),
        ("forall g in splines(1): 1 = 1", "the classes are"),
        ("forall g in polynomials([1, 2]): 1 = 1", "the degree is one number"),
        ("forall x in R: sup(x in [0,1]: x) = 1", "already in use"),
        ("forall g in polynomials(1): sup(g in [0,1]: 1) = 1", "already in use"),
        ("forall g in polynomials(1): sup(x in [0,1]: abs(g(1, x))) >= 0", "takes the variable"),
        ("integral(x in [0,1]x[0,2]: 1) = 1", "have one input"),
        ("sup(x in [0,1]x(0..1): 1) = 1", "takes real intervals"),
        ("sup(x in [0,1] U [0,1]^2: 1) = 1", "the same number of coordinates"),
    ],
)
def test_a_misused_word_is_refused(text, reason):
    refused(claimed(text, "proved"), reason)


@pytest.mark.parametrize(
    ("definitions", "reason"),
    [("sequence a in R", "a definition starts with let"), ("let x1 = 2", "the name of a variable")],
)
def test_the_definitions_of_an_error_bind_nothing(definitions, reason):
    parameters = {"definitions": definitions}
    refused(error(("x", "x", "[0,1]"), "proved", parameters=parameters), reason)


def test_a_call_in_a_proof_has_all_its_arguments():
    recursion = ["recursion", 0, [[2, [[], [["1"]]], [[], [["1"]]]]]]
    refused(claimed("1 = 1", "proved", recursion, ["call", 0, 0, [0]]), "takes 2 argument")


def test_a_step_needs_only_the_previous_value_that_it_chooses():
    text = "let g(0, x) = log(x); let g(m+1, x) = where(x > 0, g(m, x), 0); forall m in "
    assert en.prove(text + "1..inf, x in [-2,-1]: g(m, x) = 0").verdict == "proved"
    assert en.prove(text + "0..inf, x in [-2,-1]: g(m, x) = 0").verdict == "refuted"
    chosen = text.replace("x > 0", "x < 0") + "1..inf, x in [-2,-1]: 0*g(m, x) = 0"
    assert en.prove(chosen).verdict == "refuted"


def test_deep_definitions_and_many_unions_do_not_overflow_the_stack():
    condition = "not (" * 40 + "f{}(t) > 1" + ")" * 40
    chain = "".join(f"let f{i + 1}(t) = where({condition.format(i)}, 1, 2); " for i in range(33))
    refused(claimed(f"let f0(t) = t; {chain}f33(1) = 1", "proved"), "nested too deeply")
    chain = "".join(f"let f{i + 1}(t) = iterate(f{i}, floor(t))(t); " for i in range(99))
    text = f"let f0(t) = t; {chain}forall t in R: f99(t) = 1"
    refused(claimed(text, "proved"), "nested too deeply")
    names = ", ".join(f"x{i}" for i in range(1500))
    refused(claimed(f"forall {names} in [0,1] U [2,3]: 1 = 1", "proved"), "more than 16384 cases")


def test_an_integral_is_not_enclosed_from_right_to_left():
    text, offer = "forall t in [0,2]: integral(x in [1,t]: x) >= 0", {"order": 2, "points": []}
    case = {"number": 0, "goal": 0, "fact": 0, "measures": [{"cuts": [offer]}]}
    certificate = claimed(text, "refuted", instance={"t": "0"}, case=case)
    refused(certificate, "the domain of the integral is empty")


def test_a_result_says_that_its_class_has_no_pole_in_a_gap():
    """Without that, 1/x itself would be a competitor."""
    among, union = "rational_functions(0, 1)", "[-1,-1/2] U [1/2,1]"
    error_of_g, words = f"sup(x in {union}: abs(1/x - g(x)))", "no pole, even between the intervals"
    assert words in en.prove(f"forall g in {among}: {error_of_g} >= 1/2").reason
    assert words in en.prove(f"exists g in {among}: {error_of_g} < 1/2").reason
    assert words in en.best("sign(x)", union, "rational_functions(1, 2)").statement
    assert en.prove(f"forall g in polynomials(0): {error_of_g} >= 1/2").reason is None


@pytest.mark.parametrize(
    ("among", "domain", "is_said"),
    [
        ("rational_functions(0, 1)", "[0,1] U [2,3]", True),
        ("rational_functions(terms=2)", "[0,1] U [2,3]", True),
        ("rational_functions(0, 1)", "[0,1]", False),
        ("polynomials(1)", "[0,1] U [2,3]", False),
    ],
)
def test_poles_in_gaps_are_mentioned_wherever_a_class_could_have_them(among, domain, is_said):
    result = en.prove(f"forall g in {among}: sup(x in {domain}: abs(g(x))) >= 0")
    assert result and ("no pole" in (result.reason or "")) == is_said


@pytest.mark.parametrize("kind", ["sup", "integral"])
def test_a_measure_over_integers_is_bad_input(kind):
    with pytest.raises(en.BadInput, match="over integers, write max or sum"):
        en.prove(f"{kind}(k in 1..3: k) <= 9")
