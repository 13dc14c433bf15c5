"""Choices, unions, `exists`, `layered`, and the functions that a user's name may hide."""

import json
import math
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from campaign.claims import compare_exists_with_z3
from gmpy2 import mpq
from oracles import fraction

import exactnet as en
from exactnet.claims.evidence import At
from exactnet.kernel.errors import Rejected
from exactnet.request import claim_request
from exactnet.statements.replay import replay


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("forall x in R: (x >= 0)*x = relu(x)", (">=", "<=")),
        ("forall x in [-1,1]^2: (x >= 0)*x = relu(x)", ("relu", "abs")),
        ("forall x, y in R: where(x > y, x, y) = max(x, y)", ("max", "min")),
        ("forall x in [-1,1]: (x > 0 ? log(x) : 0) <= 0", ("x > 0", "x >= 0")),
        ("forall x in R: (sqrt(x) if x > 0 else sqrt(-x)) >= 0", ("x > 0", "x > -1")),
        ("forall x in R: (x < 0 ? -1 : x = 0 ? 0 : 1) = sign(x)", ("x < 0", "x <= 0")),
        ("forall i in 1..2, x in [0,1]^2: (i < 2 ? x[i + 1] : 0) <= x[2]", (": 0)", ": 1)")),
        ("forall n in 0..9: sum(k in 1..n: (k < 4)) = min(n, 3)", ("k < 4", "k <= 4")),
        ("forall x in R: step(x) + step(-x) = 1 + (x = 0)", ("+ (x", "- (x")),
        ("forall n in Z: 0 <= mod(n, 3) <= 2", ("3)", "-3)")),
        ("forall x in [0,1]^2: norm(x) <= 1.42 and dot(x, [1, 2]) <= 3", ("1.42", "1.41")),
        ("forall x in R: silu(x) >= -0.28 and gelu(x) >= -0.17", ("0.17", "0.1699")),
        ("forall x in [-1,-0.1] U [0.1,1]: abs(1/x) <= 10", ("[0.1,", "[0.09,")),
        ("forall x, y in [-1,0) ∪ [1,2]: x + y != 1/2 or x*y < 0", ("1/2", "2")),
        ("forall i in 1..2 U 4..4, x in [0,1]^4: x[i] <= 1 and i != 3", ("4..4", "3..4")),
        ("forall x in [0,1]^2 U [2,3] x [0,1]: x[2] <= 1", ("x[2]", "x[1]")),
        ("exists x in R: x^2 = 2 and x < 0", ("= 2", "= -2")),
        ("exists x in [-2,3]: log(x) = 0", ("3]", "-1]")),
        ("exists x in R: 1/x = 2", ("= 2", "= 0")),
        ("exists x in [0,0]: x = 0 or 1/x = 0", ("x = 0 or", "x = 1 or")),
        ("exists x in [0,1] where x > 1/2: x < 0.6", ("0.6", "0.5")),
        ("∃ n, m ∈ 1..9: n^2 = 2*m^2 + 1", ("+ 1", "")),
        ("there exists x in [0,1] U [4,5]: x > 3", ("> 3", "> 5")),
    ],
)
def test_a_claim_is_proved_and_its_neighbour_refuted(true, false):
    assert en.prove(true).verdict == "proved"
    assert en.prove(true.replace(*false)).verdict == "refuted"


def condition(rng, depth):
    """As we spell it, and as Python does."""
    if not depth:
        left, right = rng.sample(["a", "b", "1", "1/a", "a/2"], 2)
        sign = rng.choice(["<", "<=", "==", "!=", ">=", ">"])
        whole = f"integer({left})", f"(({left}) % 1 == 0)"
        return rng.choice([whole, *[(f"{left} {sign} {right}",) * 2] * 3, ("0 < a <= b",) * 2])
    (p, first), (q, second) = (condition(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            (f"not ({p})", f"not ({first})"),
            (f"({p}) and ({q})", f"({first}) and ({second})"),
            (f"({p}) or ({q}) or a = 2", f"({first}) or ({second}) or a == 2"),
            (f"({p}) implies ({q})", f"not ({first}) or ({second})"),
        ]
    )


def test_a_choice_has_the_value_and_the_domain_that_python_gives_it():
    rng = Random(0)
    for _ in range(60):
        ours, theirs = condition(rng, rng.randrange(3))
        goals = claim_request(f"forall a, b, c in R: ({ours} ? 1/b : a/(b - 1)) = c", {}).goals()
        for a, b in product(map(Fraction, (-1, 0, 1, 2)), repeat=2):
            try:
                wanted = 1 / b if eval(theirs, {"a": a, "b": b}) else a / (b - 1)
            except ZeroDivisionError:
                wanted = None
            point = At(goals.terms, [mpq(int(a)), mpq(int(b)), mpq(0)], 64)
            *defining, (equation,) = (goal.facts for goal in goals.goals)
            is_defined = all(point.holds(fact) for facts in defining for fact in facts)
            found = fraction(point.value(equation.poly).low) if is_defined else None
            assert found == wanted, (ours, a, b)


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("atan2(a, b)", math.atan2),
        ("mod(a, b + 1/4)", lambda a, b: a % (b + 0.25)),
        ("norm([a, b]) + norm(a)", lambda a, b: math.hypot(a, b) + abs(a)),
        ("silu(a) + gelu(b)", lambda a, b: a / (1 + math.exp(-a)) + b * math.erfc(-b / 2**0.5) / 2),
    ],
)
def test_a_function_has_its_value(name, oracle):
    goals = claim_request(f"forall a, b, c in R: {name} = c", {}).goals()
    for a, b in product((-2, -0.5, 0, 1, 3), repeat=2):
        point = At(goals.terms, [mpq(a), mpq(b), mpq(0)], 128)
        assert all(point.holds(fact) for goal in goals.goals[:-1] for fact in goal.facts)
        assert float(point.value(goals.goals[-1].facts[0].poly).low) == pytest.approx(oracle(a, b))


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("forall x in R^2: where(x > 0, log(x), 0) <= x", "a choice by a vector cannot guard"),
        ("where(layered(f), 1, 0) = 1", "layered cannot be used in a choice"),
        ("layered(2)", r"write layered\(f\)"),
        ("dot([1, 2], 3) = 9", "vectors of one length"),
        ("dot([1, 2]) = 2", "dot takes two arguments"),
        ("forall x in [0,1] U [3,2]: x = x", "is empty"),
        ("sequence a in R; exists x in R: x > a[1]", "cannot be about a sequence"),
        ("exists x in [-1,1]: x^x = 5", "a base with a real exponent is positive"),
        ("forall x in R: " + "where(x > 0, 1, " * 120 + "0" + ")" * 120 + " >= 0", "nested more"),
    ],
    ids=range(9),
)
def test_refusals(claim, message):
    networks = {"f": en.Network.from_layers([([[1]], None)])} if "(f)" in claim else {}
    with pytest.raises(en.BadInput, match=message):
        en.prove(claim, **networks)


def test_random_claims_with_exists_agree_with_z3():
    tally = compare_exists_with_z3(Random(0), 40)
    assert tally["proved"] > 10 < tally["refuted"]


def test_exists_gives_its_point_as_the_example():
    result = en.prove("exists n in 1..9, x in [0,1]: n*x > 8.5")
    n, x = result.example["x"]
    assert (result.witness, result.reason, result.variables) == (None, None, ["n", "x"])
    assert n * x > 8.5
    low, high = en.prove("exists x in [0,2]: x^2 = 2").example["segment"]
    assert low**2 < 2 < high**2


@pytest.mark.parametrize(
    ("proved", "forged", "reason"),
    [
        ("exists x in [0,1]: x > 1/2", "forall x in [0,1]: x > 1/2", "unexpected|unknown|fails"),
        ("exists x in [0,1]: x > 1/2", "exists x in [0,1]: x > 1", "not seen to fail"),
        ("forall x in [0,1]: x <= 1", "exists x in [0,1]: x > 1", "gives no 'fails'"),
        ("exists x in [0,0]: 0*x = 0", "exists x in [0,0]: 0/x = 0", "outside the domain"),
        ("forall x in [0,1]: x <= 1", "forall x in [0,1] U [1,2]: x <= 1", "x <= 1"),
    ],
)
def test_a_proof_does_not_pass_for_another_claim(proved, forged, reason):
    document = json.loads(en.prove(proved).certificate)
    document["parameters"]["claim"] = forged
    with pytest.raises(Rejected, match=reason):
        replay(json.dumps(document).encode())


def chain(*, skips):
    builder = en.Builder(2)
    x, y = builder.inputs
    first = builder.relu(x + y)
    second = builder.relu(first - 1 + (x - y if skips else 0))
    return builder.build(builder.relu(second - 1) + (first if skips else 0))


def test_layered_and_the_width_with_what_skips_a_layer():
    assert en.prove("layered(f) and not (layered(g))", f=chain(skips=False), g=chain(skips=True))
    assert en.prove("(layered(g))", g=chain(skips=True)).verdict == "refuted"
    result = en.prove("width(f) <= 1 and width(g) <= 1", f=chain(skips=False), g=chain(skips=True))
    found = [(n["layered"], n["layered_width"]) for n in result.networks.values()]
    assert (result.verdict, found) == ("proved", [(True, 1), (False, 3)])


def test_a_family_is_layered_if_it_is_a_network():
    claim = "network F(m)(x) = sum(k in 1..m: relu(x - k)); forall m in 1..inf: layered(F(m))"
    assert en.prove(claim)
    with pytest.raises(en.BadInput):
        en.prove(claim.replace("relu(x - k)", "x*x"))


def test_a_step_is_an_activation():
    builder = en.Builder(1)
    network = builder.build(builder.step(builder.inputs[0] - 1))
    assert [network(x) for x in ("0.99", 1, 2)] == [0, 1, 1]
    assert en.prove("forall x in R: f(x) = (x >= 1)", f=network)


@pytest.mark.parametrize(
    ("formula", "failing"),
    [
        ("x >= 0 and 0 <= 2*x <= 3 and x < 9", [("2*x <= 3", None, 4, 3)]),
        ("x < 1 or x = 3", [("x < 1", None, 2, 1), ("x = 3", None, 2, 3)]),
        ("x > 1 implies not (x <= n)", [("x > n", None, 2, 3)]),
        ("[0, x, 0] <= 1", [("[0, x, 0] <= 1", 2, 2, 1)]),
        ("[x, 1][n - 1] = 0", [("[x, 1][n - 1] = 0", None, 1, 0)]),
        ("integer(x/4)", [("x/4 = floor(x/4)", None, mpq(1, 2), 0)]),
        ("x > 0 and 1/(x - 2) > 0", []),
    ],
)
def test_a_refutation_names_the_comparisons_that_fail(formula, failing):
    result = en.prove(f"forall x in [2,2], n in 3..3: {formula}")
    assert [tuple(found.values()) for found in result.failing] == failing


def test_a_long_claim_is_refuted_by_its_one_false_comparison():
    true = " and ".join(f"x + {k} >= {k}" for k in range(30))
    result = en.prove(f"forall x in [1,1]: {true} and sin(x) <= 1/2 and {true}")
    assert result.reason.startswith("it is false that sin(x) <= 1/2, whose sides are about 0.8414")
    assert result.to_json()["failing"][0]["right"] == "1/2"


@pytest.mark.parametrize(
    ("sides", "domain", "worst", "area"),
    [
        (("x", "sign(x)"), "[-1,-0.5] U [0.25,1]", mpq(3, 4), mpq(13, 32)),
        (("x", "0"), "[1,2] ∪ [-1,0]", 2, 2),
        (("x", "0"), "[0,2] U [1,3]", 3, None),
        (("x*y", "0"), "[2,3]x[0,1] U [0,1]^2", 3, None),
        (("1", "(x^2 - 1)/(x - 1)"), "[-3,-2] U [0,2]", 3, None),
    ],
)
def test_the_error_on_a_union_is_the_worst_of_its_boxes(sides, domain, worst, area):
    measured = en.error(*sides, domain).measured
    assert worst in measured["sup_error"]
    if area is not None:
        assert area in measured["l1_error"]
    assert en.error(*sides, domain, worst).verdict == "proved"
    assert en.error(*sides, domain, worst - mpq(1, 100)).verdict == "refuted"


def test_overlapping_intervals_give_no_l1_error():
    result = en.error("x", "0", "[0,2] U [1,3]")
    assert "l1_error" not in result.measured and "overlap" in result.reason


@pytest.mark.parametrize(
    ("target", "domain", "message"),
    [
        ("x", "[0,1] U [0,1]^2", "the same dimension"),
        ("x", "([0,1] U [2,3])^2", "U joins whole boxes"),
        ("x/abs(x)", "[-1,0] U (0,1]", "touch no other"),
    ],
)
def test_a_union_without_one_reading_is_refused(target, domain, message):
    with pytest.raises(en.BadInput, match=message):
        en.error("0", target, domain)


@pytest.mark.parametrize(
    ("forge", "reason"),
    [
        (lambda parts: parts.pop(), "2 items|length|list"),
        (lambda parts: parts[1].update(error={"upper": "1"}), "the error is within the bound"),
        (lambda parts: parts[0]["error"].update(x=["3"]), "outside the domain"),
        (lambda parts: parts[0].update(spare=1), "spare"),
        (lambda parts: parts.__setitem__(0, []), "must be an object"),
    ],
)
def test_each_box_of_a_union_needs_its_own_proof(forge, reason):
    document = json.loads(en.error("x", "0", "[0,1] U [2,3]").certificate)
    forge(document["proof"]["data"]["parts"])
    with pytest.raises(Rejected, match=reason):
        replay(json.dumps(document).encode())


def test_a_function_that_is_called_twice_is_read_once():
    assert en.error("x = 2*relu(x) - 4*relu(x - 1/2);" * 30, "1/2", "[0,1]", "1/2")
    claim = "let r(t) = 1/t; let g(t) = (t != 0 ? r(t) : 0) + 0*r(t); g(0) = 0"
    assert en.prove(claim).reason == "it is false that each expression is defined"
    claim = claim.replace("g(0) = 0", "forall x in [0,1]: g(x) >= 0")
    assert en.prove(claim).reason == "it is false that each expression is defined"
