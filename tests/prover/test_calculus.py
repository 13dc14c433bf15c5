"""Claims with no margin: identities, roots, logarithms, and claims about two points."""

import numpy as np
import pytest

import exactnet as en

# Each claim is true with the first text in its gap, and false with the second.
CLAIMS = [
    ("forall x, y in [0,inf): sqrt(x*y) <= (x + y)/{}", "2", "2.0001"),
    ("forall x, y in [0,inf): abs(sqrt(x) - sqrt(y)) {} sqrt(abs(x - y))", "<=", "<"),
    ("forall x, y in (0,inf): sqrt(x + y) < sqrt(x) {} sqrt(y)", "+", "-"),
    ("forall x, y in R^2: sqrt(sum((x + y)^2)) <= sqrt(sum(x^2)) {} sqrt(sum(y^2))", "+", "-"),
    ("forall x in [0,{}]^5: prod(x) <= min(x)", "1", "1.01"),
    ("forall a, b in R^3: sum(a*b)^2 <= {}*sum(a^2)*sum(b^2)", "1", "0.999"),
    ("forall x, y in R, t in [0,{}]: relu(t*x + (1-t)*y) <= t*relu(x) + (1-t)*relu(y)", "1", "2"),
    ("forall x in R^3: max(x) <= log(sum(exp(x))) <= max(x) + log({})", "3", "2.999"),
    ("forall x, y in (0,inf): log(x*y) = log(x) {} log(y)", "+", "-"),
    ("forall x in R: sigmoid(x) + sigmoid(-x) = {}", "1", "1 + 2^-100"),
    ("forall x in R: tanh(x) = (exp(x) - exp(-x))/(exp(x) + exp({}))", "-x", "x"),
    ("forall x in R: cos(5*x) = chebyshev({}, cos(x))", "5", "4"),
    ("forall x, y in R: sin(x - y) = sin(x)*cos(y) {} cos(x)*sin(y)", "-", "+"),
    ("forall x in R: erf(-x) + atan(-x) = erfc(x) - {} - atan(x)", "1", "2"),
    ("forall x in (0,1): sigmoid(log(x/(1 - x))) = {}", "x", "1 - x"),
    ("forall x, y in R where x {} y: tanh(x) < tanh(y)", "<", "<="),
    ("forall x, y in R: abs(sigmoid(x) - sigmoid(y)) <= abs(x - y)/{}", "4", "4.000001"),
    (
        "forall x, y in [-4,4]: abs(x*sigmoid(x) - y*sigmoid(y)) <= {}*abs(x - y)",
        "1.0999",
        "1.0998",
    ),
    ("forall x in [0,1], h in [0,{}]: sin(x + h) >= sin(x)", "1/2", "1.2"),
    ("forall x, y in [-1,{}] where x > y: cos(x) > cos(y)", "-0.01", "0.01"),
]


@pytest.mark.parametrize(("claim", "true", "false"), CLAIMS)
def test_a_tight_claim_is_proved_and_its_near_miss_refuted(claim, true, false):
    assert en.prove(claim.format(true)).verdict == "proved"
    assert en.prove(claim.format(false)).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "forall x, y in (0,inf): sigmoid(x) + sigmoid(-x) >= 1",
        "let a(x, y) = max(sigmoid(-y), x/(1 + exp(x))); forall x, y in R: "
        "a(x, y)^2 + 1 >= 2*a(x, y)",
    ],
    ids=["slopes that are 0 for ever", "a ReLU whose argument is rewritten"],
)
def test_the_search_comes_to_an_end(claim):
    assert en.prove(claim)


def test_each_part_of_a_conjunction_gets_its_own_method():
    assert en.prove("forall n in Z: integer(3*n + 1) and n^2 >= n and floor(n/2) + ceil(n/2) = n")
    assert en.prove("forall x in R: tanh(-x) = -tanh(x) and abs(tanh(x)) <= abs(x)")


def layers(*sizes):
    random = np.random.default_rng(0)
    shapes = zip(sizes[1:], sizes, strict=False)
    return [[random.integers(1, 64, s) / 64, random.integers(-8, 8, s[0]) / 8] for s in shapes]


def test_negating_tanh_neurons_changes_nothing():
    (w, b), (v, c), last = plain = layers(3, 6, 6, 1)
    signs = np.array([1, -1, -1, 1, -1, 1])
    f = en.Network.from_layers(plain, "tanh")
    for bias, verdict in ((b * signs, "proved"), (b, "refuted")):
        g = en.Network.from_layers([(w * signs[:, None], bias), (v * signs, c), last], "tanh")
        assert en.prove("forall x in R^3: f(x) = g(x)", f=f, g=g).verdict == verdict


def test_positive_weights_make_a_network_monotone():
    weights, claim = layers(2, 4, 1), "forall x, y in [0,1]^2 where x <= y: f(x) <= f(y)"
    result = en.prove(claim, f=en.Network.from_layers(weights, "sigmoid"))
    assert result and list(result.assumes) == ["gradient-bound"]
    weights[0][0][:, 1] *= -1
    assert en.prove(claim, f=en.Network.from_layers(weights, "sigmoid")).verdict == "refuted"
