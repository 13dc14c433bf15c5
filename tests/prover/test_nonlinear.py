"""Nonlinear real arithmetic: each method's claims, and their false near misses."""

import json
import subprocess
import sys
from random import Random

import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.schedule import TABLE, Scheduler
from exactnet.prover.tactic import Open
from exactnet.request import claim_request

# Each claim is true with the first text in its gap, and false with the second.
POLYNOMIALS = {
    "a singular Gram matrix": (
        "forall a, b, c in R: (a^2 + b^2 + c^2)^2 >= {}*(a^3*b + b^3*c + c^3*a)",
        "3",
        "3.001",
    ),
    "a margin of 0.0001": (
        "forall x, y in R: 4*x^2 - 2.1*x^4 + x^6/3 + x*y - 4*y^2 + 4*y^4 >= -{}",
        "1.0317",
        "1.0316",
    ),
    "a multiplier that can vanish": (
        "forall x, y, z in R: x^4*y^2 + y^4*z^2 + z^4*x^2 >= {}*x^2*y^2*z^2",
        "3",
        "3.001",
    ),
    "irrational zeros": (
        "forall a, b, c in [0,inf) where a^2 + b^2 + c^2 + a*b*c = 4: "
        "a*b + b*c + c*a - a*b*c <= {}",
        "2",
        "1.99",
    ),
    "coefficients far apart": (
        "forall x, y, z in R: 10^6*x^4 + y^4/10^6 + z^2 >= {}*x^2*y^2",
        "2",
        "2.001",
    ),
    "ten variables": ("forall a, b in R^5: sum(a*b)^2 <= {}*sum(a^2)*sum(b^2)", "1", "0.999"),
    "a product of hypotheses": (
        "forall n in [1,inf), s, q, a in R where s^2 <= n*q: (s + a)^2 <= (n + {})*(q + a^2)",
        "1",
        "0.99",
    ),
    "differences in a triangle": (
        "forall a, b, c in R where a + b > c and b + c > a and c + a > b: "
        "a^2*b*(a - b) + b^2*c*(b - c) + c^2*a*(c - a) >= {}",
        "0",
        "0.001",
    ),
    "an equation from equations": (
        "forall a, b, c, d in R where a*b + c*d = 0 and a^2 + c^2 = 1 and b^2 + d^2 = 1: "
        "(a*d - b*c)^2 = {}",
        "1",
        "2",
    ),
    "an equation that holds only for reals": (
        "forall x, y in R where x^5 = y^5: x = {}y",
        "",
        "2*",
    ),
    "a term that is not 0": (
        "forall a, b, c, x in R where b^2 < {}*a*c: a*x^2 + b*x + c != 0",
        "4",
        "4.01",
    ),
    "divisors of either sign": ("forall x, y in R where x*y > 0: x/y + y/x >= {}", "2", "2.001"),
    "divisors and an equation": (
        "forall a, b, c in (0,inf) where a*b*c = 1: "
        "1/(a^3*(b + c)) + 1/(b^3*(c + a)) + 1/(c^3*(a + b)) >= {}",
        "1.5",
        "1.501",
    ),
    "a cube root": ("forall a, b, c in [0,inf): (a*b*c)^(1/3) <= (a + b + c)/{}", "3", "3.001"),
    "an irrational constant": ("forall x, y in R: pi*x^2 + y^2 >= {}*x*y", "3.54", "3.55"),
    "logarithms": ("forall x, y in (0,inf) where x > y: log(x) > log({}y)", "", "1.001*"),
}
# By the row of the schedule. Without that row, the first claim of each stays open.
REDUCTIONS = {
    "equations": [
        ("forall x, s in (0,inf) where s^2 = 1 + x^2: atan(x) > {}*x/(1 + 2*s)", "3", "3.001"),
        (
            "forall x, r in R where r > 0 and r^2 = 1 + x^2: abs(log(x + r)) <= abs({}x)",
            "",
            "0.999*",
        ),
        ("forall x, c in R where x > 0 and c^3 = x: log(x) <= {}*(c - 1)", "3", "2.99"),
        ("forall x, s in R where s^2 = 1 + x^2: abs(atan(x)) <= {}*abs(s)", "0.7", "0.5"),
    ],
    "scaling": [
        ("forall k in (0,inf), x in R: abs(x*sigmoid(k*x) - relu(x)) <= {}/k", "0.28", "0.278"),
        ("forall t in (0,inf), x in R: abs(x)*exp(-x^2/t) <= {}*sqrt(t)", "0.43", "0.428"),
        (
            "forall x, y in (0,inf) where x > y: (x - y)/(log(x) - log(y)) <= (x + y)/{}",
            "2",
            "2.01",
        ),
        ("forall h in (0,1], x in [-1,1]: abs(tanh(h*x)/h - x) <= h^2/{}", "3", "3.01"),
    ],
    "clearing": [
        (
            "forall x, y in (0,inf): 1/(y*tanh(x)) + 1/(x*tanh(y)) <= 2/(x*y) + {}",
            "x/y/3 + y/x/3",
            "x/y/4 + y/x/3",
        ),
        (
            "forall h in (0,1], x in R: abs((sin(x + h) - sin(x - h))/(2*h) - cos(x)) <= h^2/{}",
            "6",
            "6.1",
        ),
        ("forall x, y in R where 0 < x < y < pi/2: x/y <= {}*sin(x)/sin(y)", "1", "0.999"),
    ],
    "order": [
        ("forall x, y in (0,inf): exp(x*y/(x + y)) < exp({}x)", "", "0.999*"),
        ("forall x, y in (0,inf): exp(y*log(1 + x/y)) < exp({}x)", "", "0.999*"),
        ("forall x, y in R: atan(2*x*y) <= atan({}(x^2 + y^2))", "", "0.999*"),
    ],
    "margin": [
        ("forall x, y in R where x < y: atan(x) < atan({}y)", "", "0.999*"),
        ("forall x, y in (0,inf): atan(x + y) < {}(atan(x) + atan(y))", "", "0.999*"),
    ],
    "angles": [
        ("forall x in [0,pi/4]: tan(x) <= {}*x/pi", "4", "3.999"),
        ("forall x in [0,pi/6]: sin(x) >= {}*x/pi", "3", "3.001"),
        ("sin(pi/3)*cos(pi/4) = sqrt({})/4", "6", "6.001"),
    ],
    "orthants": [
        ("forall m, n in Z where m*n = {}: m = n", "1", "2"),
        ("forall a, b, k, j in Z where a = k*b and b = j*a and a > 0{}: a = b", " and b > 0", ""),
        ("forall x, y in Z where x*y = x + y + {}: x = y", "0", "1"),
    ],
    "bounds": [("forall x, y in Z where x^2 + y^2 <= 40: x^2 + y^2 != {}", "21", "25")],
}
CASES = [*POLYNOMIALS.values(), *(row for rows in REDUCTIONS.values() for row in rows)]


@pytest.mark.parametrize(("claim", "true", "false"), CASES)
def test_a_claim_is_proved_and_its_near_miss_refuted(claim, true, false):
    assert en.prove(claim.format(true)).verdict == "proved"
    assert en.prove(claim.format(false)).verdict == "refuted"


def prove_with(names, claim, effort):
    goals = claim_request(claim, {}).goals()
    proof = Proof(goals.terms)
    proof.budget.left = effort
    Scheduler(proof, [row for row in TABLE if row.name in names]).prove(goals.goals[-1])
    return proof


@pytest.mark.parametrize("name", POLYNOMIALS)
def test_algebra_alone_proves_it(name):
    claim, true, _ = POLYNOMIALS[name]
    assert prove_with({"positivity"}, claim.format(true), 50_000_000).lemmas


@pytest.mark.parametrize("name", REDUCTIONS)
def test_the_solvers_need_each_reduction(name):
    claim, solvers = (
        REDUCTIONS[name][0][0].format(REDUCTIONS[name][0][1]),
        {"cells", "positivity", "slopes"},
    )
    prove_with({*solvers, name}, claim, 50_000_000)
    with pytest.raises(Open):
        prove_with(solvers, claim, 200_000)


def test_a_sum_of_squares_is_one_sum_with_short_numbers():
    result = en.prove("forall x, y, z in R: x^4 + y^4 + z^4 + 1 >= 4*x*y*z")
    proof = json.loads(result.certificate)["proof"]
    assert {step[0] for lemma in proof["lemmas"] for step in lemma["steps"]} == {
        "square",
        "combine",
    }
    assert len(result.certificate) < 3000


def test_a_small_quadratic_needs_no_solver():
    script = (
        "import sys, exactnet; "
        "claim = 'forall x, y, z in R where x^2 + y^2 + z^2 = 1: (x + y + z)^2 <= 3'; "
        "print(exactnet.prove(claim).verdict, {'clarabel', 'numpy', 'scipy'} & {*sys.modules})"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["proved", "set()"]


def test_a_goal_that_needs_more_than_ranges_fails_cheaply():
    goals = claim_request("forall x, y, z in R: exp(x*y - z^3) >= 1 + x*y - z^3", {}).goals()
    proof = Proof(goals.terms)
    before = proof.budget.left
    with pytest.raises(Open) as failure:
        Scheduler(proof, [row for row in TABLE if row.name == "positivity"]).prove(goals.goals[0])
    assert "needs more of its functions" in str(failure.value.tried["positivity"])
    assert before - proof.budget.left < 50_000


@pytest.mark.parametrize(
    ("hypotheses", "example"),
    [
        ("x^2 + y^2 + z^2 = 1", [1, 0, 0]),
        ("x*y*z = 6 and x + y + z = 6 and x > y > z", [3, 2, 1]),
    ],
)
def test_the_example_is_the_simplest_point_on_the_equations(hypotheses, example):
    result = en.prove(f"forall x, y, z in R where {hypotheses}: x^2 >= 0")
    assert result.vacuous is False
    assert result.example["x"] == example


def test_a_witness_lies_exactly_on_a_sphere():
    result = en.prove("forall x, y, z in R where x^2 + y^2 + z^2 = 1: x*y*z <= 0.19245")
    x, y, z = result.witness["x"]
    assert x**2 + y**2 + z**2 == 1 and x * y * z > mpq(19245, 100000)


def test_a_witness_is_found_in_a_far_and_narrow_valley():
    result = en.prove(
        "forall x, y, z in R: (x - 317)^2 + (y + 1000*x)^2 + (z - x*y)^2/10^9 >= 0.01"
    )
    assert result.verdict == "refuted"


def test_a_claim_with_only_irrational_counterexamples_says_so():
    result = en.prove("forall s in R where s^2 = 2 and s > 0: exp(s) < 4")
    assert result.verdict == "unknown"
    assert "only irrational counterexamples" in result.reason


def test_coefficients_beyond_floating_point_do_no_harm():
    claim = "forall x, y, z in R: 10^400*(x^4 + y^4 + z^4 + 1) >= {}*10^400*x*y*z"
    assert en.prove(claim.format(4)).verdict == "proved"
    assert en.prove(claim.format(5)).verdict == "refuted"


@pytest.mark.parametrize("seed", range(12))
def test_hidden_squares_are_found_and_a_witness_breaks_the_claim_in_plain_python(seed):
    random = Random(seed)

    def poly(degree):
        factors = ([random.choice("xyz") for _ in range(random.randint(1, degree))] for _ in "abc")
        summands = ["*".join([str(random.choice([-2, -1, 1, 3])), *row]) for row in factors]
        return f"({' + '.join(summands)})"

    a, b, c, given = poly(2), poly(2), poly(1), poly(2)
    term = f"{a}*{a} + {a}*{b} + {b}*{b} + {c}*{c}*{given}"
    assert en.prove(f"forall x, y, z in R where {given} >= 0: {term} >= 0").verdict == "proved"
    # The term is 0 at the origin, so points near it break this.
    result = en.prove(f"forall x, y, z in R where {given} >= -1 and x > 0: {term} >= 10^-6")
    point = dict(zip("xyz", result.witness["x"], strict=True))
    assert point["x"] > 0 and eval(given, point) >= -1 and eval(term, point) < mpq(1, 10**6)
