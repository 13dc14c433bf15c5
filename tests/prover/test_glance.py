"""Small claims about polynomials, multiplied out: against z3, and against the claim as gates."""

import json
import os
from fractions import Fraction
from random import Random

import pytest
import z3
from gmpy2 import mpq

import exactnet as en
from exactnet.certify import settle_at_a_glance
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import Valuation
from exactnet.kernel.terms import Terms
from exactnet.prover.points.sampling import fails_at, points
from exactnet.prover.points.screening import suspects
from exactnet.request import claim_request, polynomial_request


def proof_of(result):
    return json.loads(result.certificate)["proof"]


def steps_of(result):
    return [step[0] for lemma in proof_of(result)["lemmas"] for step in lemma["steps"]]


def random_polynomial(random, depth):
    """In a spelling that Python reads too."""
    if not depth:
        return random.choice(["x", "y", "z", str(random.randrange(1, 4))])
    left, right = (random_polynomial(random, random.randrange(depth)) for _ in range(2))
    return random.choice([f"({left})**2", *(f"({left} {sign} {right})" for sign in "+-*")])


def random_comparison(random):
    relation = random.choice(["<", "<=", ">=", ">", ">=", "==", "!="])
    return f"{random_polynomial(random, 3)} {relation} {random_polynomial(random, 2)}"


@pytest.mark.parametrize("seed", range(8))
def test_verdicts_agree_with_z3(seed):
    random, compared = Random(seed), 0
    while compared < 12:
        given, wanted = random_comparison(random), random_comparison(random)
        names = dict(zip("xyz", z3.Reals("x y z"), strict=True))
        solver = z3.Solver()
        solver.set(timeout=1000)
        solver.add(eval(given, names), z3.Not(eval(wanted, names)))
        claim = f"forall x, y, z in R: {given} implies {wanted}".replace("**", "^")
        request = polynomial_request(claim.replace("==", "="), "claim")
        result = request and settle_at_a_glance(request)
        if result is not None and (theirs := solver.check()) != z3.unknown:
            compared += 1
            assert result.verdict == ("proved" if theirs == z3.unsat else "refuted"), claim
            if result.witness:
                values = (Fraction(str(x)) for x in result.witness["x"])
                there = dict(zip("xyz", values, strict=True))
                assert eval(given, there) and not eval(wanted, there)


@pytest.mark.parametrize("seed", range(4))
def test_a_square_multiplied_out_is_found_as_one_square(seed):
    random = Random(seed)
    root = {
        (random.randrange(4), random.randrange(4)): random.randrange(-9, 10) or 1 for _ in "abcde"
    }
    summands = (
        f"({c * d})*x^{i + k}*y^{j + m}" for (i, j), c in root.items() for (k, m), d in root.items()
    )
    claim = f"forall x, y in R: {' + '.join(summands)} >= "
    assert steps_of(en.prove(claim + "0")) == ["square", "combine"]


@pytest.mark.parametrize(
    ("claim", "true", "false"),
    [
        ("forall x, y in R: 2*x^2 + 2*x*y + y^2 - 2*x + {} > 0", "1.001", "1"),
        ("forall x, y in [-9,9]: (x - 1)^2 + (y - x)^2 + x*y >= {}", "0.4", "0.5"),
        ("forall x, y in [1,2]: 2*x^2 + 2*y^2 <= {}*x*y", "5", "4.99"),
        ("forall x, y in R: x^4 + y^4 + 2 >= {}*x*y", "4", "4.001"),
        ("forall x, y in [0,inf): x^3 + y^3 >= {}*(x^2*y + x*y^2)", "1", "1.001"),
        ("forall n in {}: n*(n + 1) >= 0", "Z", "R"),
        ("forall m, n in {}: m^2 + n^2 + m*n >= m + n", "Z", "R"),
        ("forall m, n in Z: 2*m + 1 <= 2*n implies m <= n - {}", "1", "2"),
    ],
)
def test_a_glance_decides_a_claim_and_its_near_miss(claim, true, false):
    for text, verdict in ((true, "proved"), (false, "refuted")):
        result = en.prove(claim.format(text))
        assert result.verdict == verdict
        assert verdict == "refuted" or proof_of(result)["data"]["expanded"]


@pytest.mark.parametrize(
    "claim",
    [
        "forall x, y in R: ((x + y + 1)^9 - x*y)^2 >= 0",
        "forall x in [0,1]: x^100 <= x",
        "forall x in R: 2^600*x^2 >= 0",
        "forall x in R: abs(x)*x^2 >= 0",
        "forall x in R where x^2 = 2: x < 2",
    ],
)
def test_any_other_claim_keeps_its_gates(claim):
    result = en.prove(claim)
    assert result.verdict == "proved" and "expanded" not in proof_of(result)["data"]


def test_a_false_claim_about_a_counter_still_gives_the_least():
    assert en.prove("forall n in 0..inf: n^2 < 40").witness["x"] == [7]


def test_a_time_out_starts_no_process_for_a_glance_and_changes_nothing(monkeypatch):
    claim = "forall a, b, c, x in R: a*x^2 + b*x + c = 0 implies b^2 >= 4*a*c"
    with monkeypatch.context() as patch:
        patch.delattr(os, "fork")
        assert en.prove(claim, timeout=10).certificate == en.prove(claim).certificate
    assert en.prove("forall x in R: exp(x) >= 1 + x", timeout=10).verdict == "proved"
    for timeout in (1e7, float("nan"), "10"):
        with pytest.raises(en.BadInput, match="timeout must be"):
            en.prove(claim, timeout=timeout)
    with pytest.raises(en.BadInput, match="cannot name a claim"):
        en.prove(claim, name="a/b", timeout=10)


@pytest.mark.parametrize(
    "formula",
    [
        "x*y - x^3 >= floor(y/3) or x < y",
        "x > y implies relu(x - 1)*y != 1",
        "integer(x*y) implies (x + y)^5 < 2",
        "x = y implies x^2 = y",
        "x > 0 implies 1/x + y > 1",
    ],
)
def test_screening_keeps_just_the_points_at_which_the_kernel_sees_a_failure(formula):
    goals = claim_request(f"forall x, y in R: {formula}", {}).goals()
    terms, goal = goals.terms, goals.goals[-1]
    atoms = terms.reachable(fact.poly for fact in (*goal.hypotheses, *goal.facts))[1]
    batch = list(points(terms, goal._replace(hypotheses=()), 120))
    failing = [point for point in batch if fails_at(terms, goal, point, 256)]
    assert suspects(terms, goal, atoms, batch) == failing and 0 < len(failing) < len(batch)


def test_a_valuation_makes_up_no_value():
    columns = Valuation(Terms(), [[mpq(1)]])._columns
    with pytest.raises(Rejected, match="an atom is read before it has a value"):
        columns[0]
    with pytest.raises(Rejected, match="a variable that has no value"):
        columns[-2]
