"""Goals that no solver takes as they stand, but whose simpler forms it does."""

import re
from pathlib import Path

import pytest

import exactnet as en
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.schedule import TABLE, Scheduler
from exactnet.prover.tactic import Open
from exactnet.request import claim_request

FOLDER = Path(__file__).parents[2] / "examples/other_papers"
NETWORKS = {"f": "square.json", "m": "maximum.json", "s": "sorter.json"}

# Each claim is true with the first text in its gap, and false with the second.
CLAIMS = {
    "simplex": [
        ("forall x, y in R: x*y - {} < floor(x*y)", "1", "0.999"),
        ("forall x, y in R: floor(x*y) + floor(exp(x)) {} floor(x*y + exp(x))", "<=", "="),
        ("forall x in R^6: sum(abs(x)) <= {}*max(abs(x))", "2*pi", "sqrt(35)"),
        ("forall n in Z, x in R: floor(2*n*x) >= 2*floor(n*x) + {}", "0", "1"),
    ],
    "generalisation": [
        ("forall x, y in R: (x^2 + 3*x*y - 2*y^2 + 1)^2 >= {}", "0", "10^-6"),
        ("forall x, y in R: exp(x*y) >= {} + x*y", "1", "1.001"),
        ("forall x, y in R: tanh(min(x, y)) {} tanh(max(x, y))", "<=", "<"),
        ("forall x in R^16: exp(m(x)) >= {}*exp(x[1])", "1", "1.001"),
        ("forall x in R^8: sigmoid(s(x)[{}]) <= sigmoid(s(x)[2])", "1", "3"),
        ("forall x, y in R: abs(sin(x*y)) <= {}*abs(x*y)", "1", "0.99"),
        ("forall x, y in [0,1] where x <= y{}: tanh(f(x)) <= tanh(f(y))", "", " + 2^-30"),
        ("forall x in [0,1]: abs(exp(f(x)) - exp(x^2)) <= {}*4^-21", "3", "2"),
        ("forall x, y, z in R: exp(x*y - z^3) >= 1 + {}*(x*y - z^3)", "1", "1.1"),
    ],
    "parts": [
        ("forall x in [0,1]^300: x^2 <= {}*x", "1", "0.999"),
        ("forall x in [0,1]^10: sum(x^2) <= {}*sum(x)", "1", "0.999"),
        ("forall x in [0,1]^12: sum(x) - sum(x^3) <= {}", "4.6189", "4.6188"),
        ("forall x in R^12: sum(exp(x)) >= {} + sum(x)", "12", "12.001"),
    ],
    "monotonicity": [
        (
            "let p(x) = (3*x - x^3)/2; "
            "forall l in (0,1], x in [l,1]: 1 - iterate(p, 5)(x) <= (1 - l^2)^{}",
            "32",
            "48",
        ),
    ],
    "sign cases": [
        ("forall x in R: where(x >= 0, x, exp(x) - {}) >= x", "1", "1.001"),
        ("forall x, y in R: where(x*y >= 0, x*y, {}*x*y) = abs(x*y)", "-1", "-0.999"),
        ("forall x, y in R: sign(x)*{} = sign(x*y)", "sign(y)", "(2*step(y) - 1)"),
    ],
    "branches": [
        (
            "let g(t) = relu(t) - floor(relu(t)) - relu(-t)/(1 + relu(-t)); "
            "let h(t) = 60 + 60*g(1 - 60*(g(-t - 4) - g(-t - 5))); "
            "let saw(t) = abs(t - 2*floor((t + 1)/2)); "
            "forall x in [0,1/4]^7: saw(h(sum(x))/64) = (sum(x) + 5)*(sum(x) + {})/64",
            "6",
            "6.001",
        ),
    ],
    "integer cases": [
        ("forall x, y in [0,4]: floor(x)*floor(y) <= floor(x*y) - {}", "0", "1/2"),
        ("forall k in 1..9, x in [0, 1/k]: sin(k*x)*(k + 1) >= {}*x*k^2", "5/6", "0.94"),
        ("forall k in 1..5, x in R: exp(k*x) >= {} + k*x", "1", "1.001"),
    ],
}


def networks_of(claim):
    return {
        name: FOLDER / file for name, file in NETWORKS.items() if re.search(rf"\b{name}\(", claim)
    }


@pytest.mark.parametrize(
    ("claim", "true", "false"), [row for rows in CLAIMS.values() for row in rows]
)
def test_a_claim_is_proved_and_its_near_miss_refuted(claim, true, false):
    assert en.prove(claim.format(true), **networks_of(claim)).verdict == "proved"
    assert en.prove(claim.format(false), **networks_of(claim)).verdict == "refuted"


@pytest.mark.parametrize("tactic", [name for name in CLAIMS if name != "simplex"])
def test_the_solvers_for_formulas_need_each_reduction(tactic):
    claim, true, _ = CLAIMS[tactic][-1]
    goals = claim_request(claim.format(true), networks_of(claim)).goals()
    solvers = {"simplex", "cells", "identities", "positivity"}

    def prove(names, effort):
        proof = Proof(goals.terms)
        proof.budget.left = effort
        Scheduler(proof, [row for row in TABLE if row.name in names]).prove(goals.goals[-1])

    prove({*solvers, tactic}, 50_000_000)
    with pytest.raises(Open):
        prove(solvers, 300_000)


def test_many_facts_share_the_reading_of_their_hypotheses():
    assert en.prove("forall x in [0,1]^5000: x <= 1")


@pytest.mark.parametrize(
    ("claim", "tactic"),
    [
        ("forall n in 0..2^40-1: bit(n, 0) + 2*bit(n, 1) = mod(n, 4)", "blocks"),
        ("forall x in [-1,1]^200: abs(tanh(relu(x))) <= abs(x)", "parts"),
        ("forall a in 0..999, b, c in 1..999: floor(floor(a/b)/c) = floor(a/(b*c))", "products"),
        (
            "let s(0) = 1; let s(n+1) = s(n)^2 - 1; "
            "forall n in 0..inf, x in R^70: s(n)^2 + sum(x^2) >= 0",
            "unknowns",
        ),
    ],
)
def test_a_goal_of_a_rare_kind_reaches_the_tactic_that_suits_it(claim, tactic, caplog):
    with caplog.at_level("INFO", "exactnet.prover"):
        assert en.prove(claim).verdict == "proved"
    assert f"{tactic}: proved" in caplog.text


def test_the_signs_of_parallel_gates_follow_from_the_nearest(caplog):
    ramps = " + ".join(f"clamp((x - {j})/d + 1, 0, 1)" for j in range(1, 25))
    claim = f"forall d in (0, 1/3], x in [11, 12 - {{}}]: {ramps} = 11"
    with caplog.at_level("INFO", "exactnet.prover"):
        assert en.prove(claim.format("d"))
    lines = [line.strip() for line in caplog.messages]
    assert any(line.startswith("branches: proved") for line in lines)
    assert sum(line.startswith("goal:") for line in lines) < 12
    assert en.prove(claim.format("0.99*d")).verdict == "refuted"
