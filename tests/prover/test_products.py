"""Nonlinear integers, powers and products of facts, with no other tactic to fall back on."""

import pytest

from exactnet.claims.checker import confirm
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.schedule import Row, Scheduler
from exactnet.prover.tactic import NoProof
from exactnet.request import claim_request

ALONE = [Row("products", "algebra.products.tactic:by_products", lambda _: True, (32, 0, 0))]

# Each claim is true with the first text in its gap, and false with the second.
CLAIMS = {
    "a small quotient": ("forall n in 1..inf, m in 0..{}: floor(m/n) = 0", "n-1", "n"),
    "quotients in order": (
        "forall p in 1..inf, m in 0..inf, n in m..inf: floor(m/p) {} floor(n/p)",
        "<=",
        "<",
    ),
    "a floor in a floor": (
        "forall D in {}, z in R: floor(floor(z)/D) = floor(z/D)",
        "1..inf",
        "[1,inf)",
    ),
    "an integer below its square": ("forall n in {}: n <= n^2", "Z", "R"),
    "a power is an integer": ("forall n in {}..inf: integer(2^n/8) and 2^n >= 8", "3", "2"),
    "powers in order": ("forall a in 0..inf, b in a..inf: 3^a {} 3^b", "<=", "<"),
    "bases that share a prime": ("forall n in 0..inf: 4^n*(3/2)^n = {}^n", "6", "5"),
    "a power above its exponent": ("forall n in 0..inf: 2^n >= n + {}", "1", "2"),
    "a sum of exponents": ("forall a, b in 0..inf, x in R: x^(a+b) = x^a*x^{}", "b", "a"),
    "an even power": ("forall a in 0..inf, x in R: x^({}*a) >= 0", "2", "3"),
    "powers of a small base": ("forall a in 0..inf, b in a..inf, x in [0,{}]: x^b <= x^a", 1, 2),
    "a power as an exponential": ("forall n in 0..inf, x in [1,2]: x^n = exp({}*log(x))", "n", 2),
    "a block of bits": (
        "forall J, n in 1..inf, s in R: floor(2^(n*J)*s)/2^J - floor(2^((n-1)*J)*s) <= 1 - {}*2^-J",
        "1",
        "2",
    ),
    "low bits": (
        "forall J in 1..inf, j in {}..J, z in R, c in Z: bit(floor(z) - 2^J*c, J-j) = bit(z, J-j)",
        "1",
        "0",
    ),
    "two denominators": ("forall n in 1..inf, x in [0,1/n]: x*(1 - x) <= 1/(n + {})", "1", "4"),
    "a negative divisor": ("forall n in 1..inf, x in (-inf,-1]: n/x >= -n/{}", "1", "2"),
    "a weighted square": ("forall m in 0..inf, g in R: 4^-m*g*(1 - g) <= 4^-m/{}", "4", "5"),
    "three factors": ("forall y in [{},1]: 3*y - y^3 <= 2", "-2", "-3"),
}


def is_proved(text):
    """The kernel replays whatever the tactic writes. No point is tried first."""
    goals = claim_request(text, {}).goals()
    goals.emptiness, proof = None, Proof(goals.terms)
    try:
        for goal in (*goals.premises, *goals.goals):
            Scheduler(proof, ALONE).settle(goal)
    except NoProof:
        return False
    evidence = proof.replayed()
    confirm(goals, evidence)
    evidence.finish()
    return True


@pytest.mark.parametrize(("claim", "true", "false"), CLAIMS.values(), ids=CLAIMS)
def test_a_true_claim_is_proved_and_its_near_miss_is_not(claim, true, false):
    assert is_proved(claim.format(true))
    assert not is_proved(claim.format(false))
