"""Coq accepts the export of each kind of claim, with the verdict that the claim deserves."""

import random
from pathlib import Path

import pytest
from campaign.claims import random_claim

import exactnet as en
from exactnet.constructions import newman

PAPERS = Path(__file__).parents[2] / "examples" / "other_papers" / "lemmas.claims"
FAMILIES = Path(__file__).with_name("families.claims")

TRUE = [
    "forall x in R: x = 0 or 1/x != 0",
    "forall x in R where x != 0: not (x/x != 1)",
    "forall x in R: abs(round(x) - x) <= 1/2 and abs(trunc(x)) <= abs(x) and ceil(x) >= x",
    "forall x in R: sign(x)*abs(x) = x and 0 <= clamp(x, 0, 1) <= 1 and integer(step(x))",
    "forall n in Z: integer(n/2) or integer((n + 1)/2)",
    "forall x in R where not integer(x): floor(x) < x",
    "forall n in Z: not integer(n + 1/2) and 0 <= mod(n, 3) <= 2",
    "forall x in R^3 where max(abs(x - [1, 2, 3])) <= 0.1: 5.7 <= sum(x) <= 6.3",
    "forall x in [0,1]^3, i in 1..3: min(x) <= x[i] <= max(x)",
    "forall x, y in R^2: dot(x, y)^2 <= dot(x, x)*dot(y, y)",
    "forall x, y in R^2 where x != y: max(abs(x - y)) > 0",
    "forall x in [1,2], k in -2..2: x^k <= 4 and 2^k*2^-k = 1",
    "forall x in [-1,-0.1] U [0.1,1]: abs(1/x) <= 10",
    "forall x in [-1,1]: where(x != 0, x/x, 1) = 1",
    "forall x in [-2,2]: where(0 < x < 1 or x = -1, 1, 2) >= (x < 1)",
    "forall x in [0,1]: (x + 1)*(x + 1) = x^2 + 2*x + 1 and (3*x - 1)^2*(x + 1) >= 0",
    "forall x in (0,1): x*(1 - x) > 0",
    "forall x, y in [0,1]: x*y*(1 - x)*(1 - y) <= 1/15",
    "forall x in [0,2]: abs(x^2 - 2) <= 2 and floor(x^2) <= 4",
    "forall x in [-1,1]: abs(chebyshev(5, x)) <= 1",
    "forall s in 0..255: bit(s, 0) + 2*bit(s, 1, 7) = s",
    "forall x in [0,1): bit(x, -1) = floor(2*x)",
    "forall x in [1,2] where 1/x > 0.75: x < 4/3",
    "forall k in 0..9, x in [k/10, (k+1)/10): floor(10*x) = k",
    "let c = [0.5, 1.5]; let v(z) = [z[2], z[1]] + c; forall x in [0,1]^2: v(v(x)) = x + 2",
    "let K = 2^10; let h(t, u) = t/(1 + u); forall x in [0,1]: h(x, K + x) <= 1e-3",
    "forall x in [0,1]: sum(k in 1..4: x^k/k) <= 2.1 and max(k in 0..3: x - k) = x",
    "binomial(5, 2) = 10 and factorial(4) = 24",
    "exists x in R^2, n in 0..5: sum(x) = n and n > 2",
    "exists x in [0,2]: x^2 = 2",
]
FOR_ALL_PARAMETERS = [
    "forall n in 0..inf: sum(k in 0..n: 2^k) = 2^(n+1) - 1",
    "forall n in 0..inf: sum(k in 1..n: k^3) = sum(k in 1..n: k)^2",
    "forall a in 0..inf, b in a..inf: sum(k in a..b: 1) = b - a + 1",
    "forall n in 0..inf, x in [-1,inf): (1 + x)^n >= 1 + n*x",
    "forall n in 0..inf: factorial(n) >= 1",
    "forall n in 1..inf, x in [0,1]: max(k in 1..n: x/k) <= 1",
    "let h(k) = 1/k; forall n in 0..inf: sum(k in 1..n: h(k)) >= 0",
    "let u(2) = 1; let u(n) = u(n - 1) + 1; forall n in 2..inf: u(n) = n - 1",
    "let a(0) = 1; let b(0) = 0; let a(n+1) = b(n); let b(n+1) = a(n); "
    "forall n in 0..inf: a(n) + b(n) = 1",
    "let r(v) = [v[2], v[1]]; forall m in 0..inf, x in R^2: sum(iterate(r, m)(x)) = sum(x)",
    "let q(0, x) = x; let q(m+1, x) = 1/q(m, x); forall m in 0..inf, x in (0,inf): q(m, x) > 0",
    "sequence a in [0,1]; forall n in 0..inf: 0 <= sum(k in 1..n: a[k]) <= n",
]
FALSE = [
    "1/3 > 0.34",
    "forall x in [-1,1]: x/x = 1",
    "forall x in [1,2] where 1/x > 0.75: x < 1.1",
    "forall x in R^2, i in 1..2: x[i] >= max(x)",
    "forall x in [1,2]: 1/(x^2 - 2) != 0",
    "forall x, y in [0,2]: 1/(relu(x)^2 + y^2 - 3)^2 >= 0",
    "forall x in [-1,1]: log(x) <= 0",
    "exists x in [0,1]: x > 2",
    "forall n in 1..inf: sum(k in 1..n: 1/k) <= 3",
    "let q(0, x) = x; let q(m+1, x) = 1/(q(m, x) - 1); forall m in 0..inf: 0*q(m, 2) = 0",
    "sequence a in [0,1]; forall n in 1..inf: sum(k in 1..n: a[k]) <= 2",
]
ERRORS = [
    ("(0.0218 + 0.5*x + 1.5957*x^2 + 1.1915*x^3)/(1 + 2.383*x^2)", "relu(x)", "[-1,1]", {}),
    ("24/17 - 8/17*x", "1/x", "[1,2]", {"relative": True}),
    ("48/17 - 32/17*x", "1/x", "[0.5,1]", {"bound": "0.2"}),
    ("48/17 - 32/17*x", "1/x", "[0.5,1]", {"bound": "0.1"}),
    ("(3*((3*x - x^3)/2) - ((3*x - x^3)/2)^3)/2", "1", "[1/2,1]", {}),
    ("abs(x - y)/(1 + x*y)", "x*x", "[0,1]^2", {}),
    ("floor(16*x)/16", "x", "[0,1]", {}),
    ("abs(x^2 - 2)", "x", "[0,2]", {}),
    ("x", "sign(x)", "[-1,-0.5] U [0.5,1]", {}),
    ("x/(x^2 - 2)", "x", "[0,2]", {}),
]


@pytest.mark.parametrize("claim", [*TRUE, *FOR_ALL_PARAMETERS])
def test_a_true_claim_holds(accepted, claim):
    assert "Theorem holds : claim." in accepted(en.prove(claim))


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_claim_fails(accepted, claim):
    assert "Theorem fails : ~ claim." in accepted(en.prove(claim))


@pytest.mark.parametrize(("approximant", "target", "domain", "options"), ERRORS)
def test_an_error(accepted, approximant, target, domain, options):
    accepted(en.error(approximant, target, domain, **options))


def test_newman_s_network_against_abs(accepted):
    text = accepted(en.error(newman(9), "abs(x)", "[-1,1]"))
    assert "defined f [x] /\\ Rabs (output f [x] 1 - Rabs x) <= 0.010586" in text


def test_a_network_with_every_piecewise_activation(accepted):
    b = en.Builder(1)
    (x,) = b.inputs
    parts = [getattr(b, name)(x) for name in ("ceil", "trunc", "round", "sign", "step", "abs")]
    network = b.build(sum(parts) + b.product(x, b.floor(x)))
    accepted(en.prove("forall x in [-2,2]: abs(f(x)) <= 14 and size(f) = 8", f=network))
    assert "fails" in accepted(en.prove("forall x in [-2,2]: f(x) <= 13", f=network))


@pytest.mark.parametrize(
    "name",
    ["square_error", "square_interpolates", "teeth_rise", "mult_error", "maximum_is_exact",
     "sorter_orders", "extraction", "polar_converges"],
)  # fmt: skip
def test_a_lemma_from_another_paper(accepted, name):
    (result,) = en.prove_file(PAPERS, name).values()
    assert result.verdict == "proved"
    accepted(result)


@pytest.mark.parametrize("name", ["squarer", "squarer_too_fast", "extraction"])
def test_a_construction_of_every_size(accepted, name):
    result = en.prove_file(FAMILIES, name)[name]
    assert result.verdict == ("refuted" if "too" in name else "proved")
    assert "Fixpoint" in accepted(result)


def test_random_claims(accepted):
    rng = random.Random(1)
    results = [en.prove(random_claim(rng)[0]) for _ in range(25)]
    assert {result.verdict for result in results} == {"proved", "refuted"}
    for result in results:
        accepted(result)
