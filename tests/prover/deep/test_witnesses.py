"""False claims about deep networks, most of which fail only on a tiny set."""

from fractions import Fraction as F
from random import Random

import pytest
import zoo
from gmpy2 import mpq

import exactnet as en
from exactnet.kernel.facts import Fact, between
from exactnet.kernel.lowering import lower
from exactnet.kernel.rules.steps import Lemma
from exactnet.kernel.terms import Terms, variable
from exactnet.prover.deep.tactic import DeepProver
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.tactic import Unknown
from examples.other_papers.build import batcher, digits, iterated, product, selected, sort, square

UNIT, TIGHTER, TINY = "forall x in [0,1]: ", "*(1 - 2^-20)", F(1, 2**100)


def squarer(b, x):
    return square(b, x, 20)


def pattern(b, x):
    """Positive only where 40 digits are all as wanted."""
    bits = digits(b, x, 40, gap=F(1, 4))
    return b.relu(sum(d if k * k % 7 < 3 else 1 - d for k, d in enumerate(bits)) - 39)


FALSE = {
    "a tight square": (1, squarer, UNIT + "f(x) - x^2 <= 4^-21*(1 - 2^-200)"),
    "a strict bound": (1, squarer, "forall x in (0.3, 0.4): f(x) > x^2"),
    "a tight product": (
        2,
        lambda b, x, y: product(b, x, y, 14),
        "forall x, y in [0,1]: abs(f(x, y) - x*y) <= 2^-29" + TIGHTER,
    ),
    "a tight slope": (
        1,
        squarer,
        "forall x, y in [0,1]: abs(f(x) - f(y)) <= (2 - 2^-20)*abs(x - y)" + TIGHTER,
    ),
    "the tips of teeth": (
        1,
        lambda b, x: zoo.teeth(b, x, 30),
        "forall x in [0.1, 0.9]: f(x) <= 1 - 2^-100",
    ),
    "a needle in a deep block": (
        1,
        lambda b, x: squarer(b, x) + zoo.needle(b, zoo.teeth(b, x, 12), F(3, 7), TINY) / 2**30,
        UNIT + "0 <= f(x) - x^2 <= 4^-21",
    ),
    "a needle in a product's value": (
        2,
        lambda b, x, y: (p := product(b, x, y, 14)) + zoo.needle(b, p, F(3, 7), TINY),
        "forall x, y in [0,1]: abs(f(x, y) - x*y) <= 2^-29",
    ),
    "a tiny fall": (
        1,
        lambda b, x: squarer(b, x) + zoo.needle(b, zoo.teeth(b, x, 9), F(3, 7), TINY) * TINY,
        "forall x, y in [0,1] where x <= y: f(x) <= f(y)",
    ),
    "one pattern of digits": (1, pattern, UNIT + "f(x) <= 0"),
    "a wider step": (
        1,
        lambda b, x: zoo.in_base(digits(b, x, 16, gap=F(1, 4))),
        "forall k in 0..2^16-1, x in [k/2^16, (k + 3/4 + 2^-40)/2^16]: f(x) = k",
    ),
    "a missing comparator": (
        10,
        lambda b, *x: sort(b, x, list(batcher(10))[:-1]),
        "forall x in R^10, i in 1..9: f(x)[i] <= f(x)[i+1]",
    ),
    "too few stages": (
        1,
        lambda b, x: iterated(lambda y: (3 * y - y * y * y) / 2, x, 38),
        "forall x in [2^-20,1]: abs(f(x) - 1) <= 1e-12",
    ),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_gets_a_witness(name):
    inputs, construction, claim = FALSE[name]
    result = en.prove(claim, f=zoo.network(inputs, construction, seed=name))
    assert result.verdict == "refuted", result.reason


def test_the_witness_of_a_tight_bound_is_the_middle_of_a_cell():
    f = zoo.network(1, squarer)
    (x,) = en.prove(FALSE["a tight square"][2], f=f).witness["x"]
    assert f(x) - x * x == F(1, 4**21)


@pytest.mark.parametrize("seed", range(3))
def test_one_wrong_weight_spoils_an_extractor(seed):
    f = zoo.network(2, lambda b, x, m: selected(b, digits(b, x, 10), m))
    wrong = zoo.damaged(f, Random(seed), F(1, 2**60))
    result = en.prove("forall s in 0..1023, m in 1..10: f(s/1024, m) = bit(s, 10 - m)", f=wrong)
    s, m = map(int, result.witness["x"])
    assert wrong(F(s, 1024), m) != s >> (10 - m) & 1


def test_an_unknown_says_what_is_open_by_how_much_and_what_would_help():
    terms, x = Terms(), variable(0)
    cube = zoo.network(1, lambda b, x: product(b, zoo.clip(b, square(b, x, 12)), x, 12))
    error = lower(terms, cube.flat, [x]).outputs[0] - x**3
    goal = Lemma(between(0, x, 1), [Fact(">=", error + 1), Fact(">=", 39 * mpq(1, 4**15) - error)])
    with pytest.raises(Unknown, match=r"part 2 of its 2 .* is at least -.* least found .* a lemma"):
        proof = Proof(terms)
        proof.budget.left = 100_000
        DeepProver(proof, 1).prove(goal)


@pytest.mark.parametrize(
    ("inputs", "construction", "target", "exact"),
    [
        (1, lambda b, x: square(b, x, 30), "x^2", F(1, 4**31)),
        (2, lambda b, x, y: product(b, x, y, 14), "x*y", F(1, 2**29)),
    ],
)
def test_the_sup_error_of_a_deep_network_is_exact(inputs, construction, target, exact):
    f, domain = zoo.network(inputs, construction), f"[0,1]^{inputs}"
    assert tuple(en.error(f, target, domain).measured["sup_error"]) == (exact, exact)
    assert en.error(f, target, domain, bound=exact * (1 - F(1, 2**20))).verdict == "refuted"
