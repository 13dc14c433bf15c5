"""Hand-written certificates for claims over a class, each with one hypothesis broken."""

import json

import pytest
from claims.support import claimed, found, refused
from handwritten import P, encode

import exactnet as en

SQUARE = "abs(x^2 - g(x))"


def run(points=("0", "1/2", "1"), pivot=(["-1/8", "1"], ["1"]), sign=-1, **more):
    """By default, the best line for x^2 on [0,1]."""
    return {"pivot": list(pivot), "sign": sign, "points": [[0, x] for x in points], **more}


def over(among, *runs, least="1/8", body=SQUARE, domain="[0,1]", **more):
    text = f"forall g in {among}: sup(x in {domain}: {body}) >= {least}"
    return claimed(text, "proved", cases=[[{"least": least, "runs": list(runs), **more}]])


def test_the_honest_alternation_is_accepted():
    assert found(over("polynomials(1)", run())).alternations[0].changes.constant == 1


CONSTANT, COUNTER = (["1/2"], ["1"]), P("x0")
FORGERIES = {
    "does not alternate by so much": over("polynomials(1)", run(), least="1/7"),
    "does not alternate": over("polynomials(1)", run(sign=1)),
    "not alternate by so much": over("polynomials(1)", run(("0", "0", "0"))),
    "the error does not alternate": over(  # the pivot -1/(4x - 2) changes sign only at its pole
        "rational_functions(0, 0)", run(("0", "1/4", "1"), (["1"], ["2", "-4"])), body="abs(g(x))"
    ),
    "error does not alternate": over(  # at its pole, the pivot's sign is either
        "rational_functions(0, 1)",
        run(("0", "1/2", "1"), (["1"], ["-2", "4"]), sign=-1),
        body="abs(3 - 6*relu(1 - 4*x) - g(x))",
    ),
    "there are enough points": over("polynomials(2)", run()),
    "enough points": over("rational_functions(1, 1)", run()),
    "the intervals are in order": over("polynomials(1)", run(("1", "1/2", "0"))),
    "lies outside the domain": over("polynomials(1)", run(), domain="(0,1]"),
    "needs a run of points": over("polynomials(1)"),
    "one alternation is one run": over("polynomials(1)", run(), run()),
    "an even number of points": over("polynomials(4)", run(repeats="2")),
    "has one pivot": over("polynomials(1)", run(("0", "1"), ([COUNTER], ["1"]), repeats="2")),
    "reads a variable that it may not": over("polynomials(1)", run(("0", COUNTER, "1"))),
    "needs a sign, points and a pivot": over("polynomials(1)", run(sign=0)),
    "only networks have a growth": over("polynomials(1)", run(), growth="1"),
    "a power that the class lacks": over("polynomials(powers=[1, 2])", run()),
    "needs a constant pivot": over("rational_functions(terms=2)", run(), side=1),
    "needs a polynomial pivot": over("piecewise(1)", run(pivot=(["1"], ["1", "1"]))),
    "a side of 0 is missing": over("rational_functions(terms=1)", run(("0", "1"), CONSTANT)),
    "on one side of 0": over(
        "polynomials(powers=[0, 2])",
        run(("-1", "0", "1"), CONSTANT),
        body="abs(x^2 - g(x))",
        domain="[-1,1]",
        side=1,
    ),
    "the pivot is in the class": over("piecewise(1, degree=0)", run()),
    "are apart or touching": over("piecewise(1)", run(), pieces="near"),
    "this class has no pieces": over("polynomials(1)", run(), pieces="apart"),
    "the runs are in order": over("piecewise(2)", run(), run(), pieces="apart"),
    "need one interval": over("piecewise(1)", run(), domain="[0,1] U [2,3]", pieces="touching"),
    "need a continuous target": over(
        "piecewise(1)", run(), body="abs(floor(x) - g(x))", pieces="touching"
    ),
    "must be a constant here": claimed(
        "forall n in 1..inf, g in relu_networks(size=n, depth=n): sup(x in [0,1]: abs(g(x))) >= 0",
        "proved",
        cases=[[{"least": "0", "runs": [run()]}]],
    ),
}


@pytest.mark.parametrize("reason", FORGERIES)
def test_a_broken_alternation_is_refused(reason):
    refused(FORGERIES[reason], reason)


def with_pi(target, bound, least, *runs, domain="[0,1]"):
    """Row 0 is pi."""
    text = f"forall g in polynomials(0): sup(x in {domain}: abs({target} - g(x))) >= {bound}"
    offer = {"least": P(least), "runs": list(runs)}
    return claimed(f"let h(t) = t*(1 - t/9); {text}", "proved", ["pi"], cases=[[offer]])


def test_at_an_irrational_height_a_long_value_is_still_enclosed():
    """Worked out exactly, it would pass the limit on work."""
    ends = run(("0", "1"), CONSTANT, sign=1)
    assert found(with_pi("x + iterate(h, 28)(x)", "pi/8", "1/8*t0", ends))


def test_an_irrational_height_may_be_attained_and_not_passed():
    middle = ([P("1/2*t0")], ["1"])
    ends, turned = (run(("0", "1"), middle, sign=sign) for sign in (1, -1))
    assert found(with_pi("pi*x", "pi/2", "1/2*t0", ends))
    for forged, reason in [
        (with_pi("pi*x", "pi/2", "1/2*t0 + 0x1p-300", ends), "alternates by so much"),
        (with_pi("pi*x", "pi/8", "1/8*t0", turned), "alternates by so much"),
        (with_pi("pi*x", "pi/8", "1/8*t0", ends, domain="[0,1)"), "intervals are in the domain"),
        (with_pi("pi*x + 0/x", "pi/8", "1/8*t0", ends), "no lemma proves"),
    ]:
        refused(forged, reason)


@pytest.mark.parametrize(
    ("text", "offer", "reason"),
    [
        ("sup(x in R: x) - 1 <= 1", {}, "no bound on either side"),
        ("sup(x in R: x) <= 1", {"x": [0, "0"]}, "may be infinite"),
        ("sup(x in [0,1): x) >= 1", {"x": [0, "1"]}, "the point is in the domain"),
        ("integral(x in [0,inf): 1) <= 0", {"most": "1"}, "has no finite end"),
        ("integral(x in [0,1] U [0,1]: 1) >= 2", {"least": "1"}, "the intervals are in order"),
    ],
)
def test_a_wrong_bound_on_a_measure_is_refused(text, offer, reason):
    refused(claimed(text, "proved", cases=[[offer]]), reason)


def test_a_competitor_has_no_pole_in_a_gap(monkeypatch):
    text = "forall g in rational_functions(0, 1): sup(x in [-2,-1] U [1,2]: abs(1/x - g(x))) > 3"
    with monkeypatch.context() as blind:
        blind.setattr("exactnet.statements.measured.bridges", lambda _: [])
        blind.setattr("exactnet.prover.competitors.members._has_pole", lambda *_: False)
        forged = en.prove(text)
    assert forged.verdict == "refuted"
    refused(forged.certificate, "no lemma proves that the competitor has no pole")


def test_a_competitor_that_is_near_only_at_samples_refutes_nothing():
    """x is x^2 at both ends, and the lemmas are those of the best line."""
    honest = en.prove(f"forall g in polynomials(1): sup(x in [0,1]: {SQUARE}) > 1/7")
    document = json.loads(honest.certificate)
    document["proof"]["data"]["competitor"]["nodes"][0][3] = ["0", "1"]
    refused(encode(document), "no lemma proves that the body of the sup is so bounded")


def test_an_error_of_zero_is_not_above_zero():
    text = "forall g in polynomials(1): sup(x in [0,1]: abs(x - g(x))) > 0"
    offer = {"least": "0", "runs": [run(pivot=(["0", "1"], ["1"]))]}
    refused(claimed(text, "proved", cases=[[offer]]), "no lemma proves that sup")


def test_a_competitor_that_may_jump_is_not_held_to_a_continuous_ones_count():
    """Two pieces can meet a zigzag at four points if they may jump, and not if they must join."""
    zigzag, points = "abs(abs(3*x - 1) - 2*relu(3*x - 2) - g(x))", ("0", "1/3", "2/3", "1")
    four = run(points, CONSTANT)
    assert found(over("relu_networks(size=1, depth=1)", four, least="1/2", body=zigzag))
    refused(over("piecewise(2)", four, least="1/2", body=zigzag), "there are enough points")


def integral(least, *stretches):
    """Of |x - g| for a constant g, which is 1/4 or more."""
    text = f"forall g in polynomials(0): integral(x in [0,1]: abs(x - g(x))) >= {least}"
    intervals = {"pivot": list(CONSTANT), "sign": 1, "points": [[0, *s] for s in stretches]}
    return claimed(text, "proved", cases=[[{"least": least, "runs": [intervals]}]])


@pytest.mark.parametrize(
    ("forged", "reason"),
    [
        (integral("1/8", ["0", "1/4", "1/4"], ["3/4", "1/4", "1/4"]), "its share of the integral"),
        (integral("1", ["0", "1", "1"], ["0", "1", "1"]), "the intervals are in order"),
        (integral("1/4", ["-1", "1", "1/4"], ["1", "1", "1/4"]), "the intervals are in the domain"),
        (integral("1/2", ["0", "1/2", "1"], ["1/2", "1/2", "1"]), "alternates by so much"),
    ],
)
def test_an_interval_is_credited_only_with_its_own_area(forged, reason):
    refused(forged, reason)


@pytest.mark.parametrize(
    ("binders", "nodes", "reason"),
    [
        ("g in polynomials(1)", [["rational", "0", [[0, "1"]], ["0", "0", "1"], ["1"]]], "not in"),
        ("g in piecewise(1)", [["step", "0", [[0, "1"]]]], "the competitor is not in the class"),
        ("g in relu_networks(size=9, depth=9)", [["floor", "0", [[0, "1"]]]], "not in the class"),
        (
            "g in rational_functions(0, 1)",
            [["rational", "0", [[0, "1"]], ["1"], ["0", "1"]]],
            "pole",
        ),
        ("t in [0,1], g in polynomials(1)", [], "gives every variable a value"),
    ],
)
def test_a_refutation_needs_a_member_of_the_class(binders, nodes, reason):
    text = f"forall {binders}: sup(x in [0,1]: {SQUARE}) >= 1/8"
    case = {"number": 0, "goal": 0, "fact": 0, "measures": [{"most": "0"}]}
    graph = {"inputs": 1, "nodes": nodes, "outputs": [len(nodes)]}
    refused(claimed(text, "refuted", case=case, competitor=graph), reason)


@pytest.fixture(scope="module")
def best_line():
    return en.best("x^2", "[0,1]", "polynomials", error="1/7").certificate


@pytest.mark.parametrize(
    ("parameters", "data", "reason"),
    [
        ({"error": "1/9"}, {}, "the error is above the one asked for"),
        ({"error": "1/2"}, {}, "the size below is not seen to be too small"),
        ({}, {"size": 0}, "not in the class"),
        ({"among": "polynomials(1)"}, {}, "leave out the size of the class"),
        ({"error": None}, {}, "give the class a size, or an error to reach"),
        ({"error": None, "among": "polynomials(pi)"}, {}, "the sizes of the class must be"),
        ({"error": None, "among": "polynomials(1/log(2))"}, {}, "must be integers"),
    ],
)
def test_a_best_approximation_answers_only_its_own_question(best_line, parameters, data, reason):
    document = json.loads(best_line)
    changed = document["parameters"] | parameters
    document["parameters"] = {name: text for name, text in changed.items() if text}
    document["proof"]["data"] |= data
    refused(encode(document), reason)


def test_rounded_coefficients_are_floats():
    document = json.loads(en.best("x/3", "[0,1]", "polynomials(1)").certificate)
    document["parameters"]["round"] = "float32"
    refused(encode(document), "a coefficient is not a float32")
