"""Claims for all parameters: what the search proves by itself, with lemmas, and what it refutes."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import exactnet as en
from exactnet.certify import settle
from exactnet.prover.tactic import Budget
from exactnet.reader.claims_file import file_requests
from exactnet.request import claim_request

EXAMPLES = Path(__file__).parents[2] / "examples"
TENT = "let T(t) = 2*relu(t) - 4*relu(t - 1/2); let g(0, x) = x; let g(m+1, x) = T(g(m, x)); "
SQUARER = TENT + "let f(m, x) = x - sum(s in 1..m: g(s, x)/4^s); "
HERON = "let he(0, c) = 1; let he(m+1, c) = (he(m, c) + c/he(m, c))/2; "
RNN = "sequence a in [-1,1]; let h(0, z) = z; let h(t+1, z) = {}(h(t, z)/2 + a[t+1]); "

AUTOMATIC = {
    "its own invariant": TENT + "forall m in 0..inf, x in [0,1]: 0 <= g(m, x) <= 1",
    "the hypothesis at other arguments": (
        TENT + "let q(0, x) = 0; let q(m+1, x) = (T(x) + q(m, T(x)))/4; "
        "forall m in 0..inf, x in [0,1]: 0 <= x - x^2 - q(m, x) <= 4^-(m+1)"
    ),
    "a range that the counter ends": (
        "sequence a in R; forall m in 1..inf, j in 1..m: max(k in 1..m: a[k]) >= a[j]"
    ),
    "two counters": TENT + "forall m, n in 0..inf, x in R: g(m + n, x) = g(m, g(n, x))",
    "no recursion": "forall n in 4..inf: 2^n >= n^2 and integer((n^3 + 5*n)/6)",
    "an equation with a floor": (
        "let r(0, s) = s; let r(k+1, s) = mod(2*r(k, s), 1); "
        "forall k in 0..inf, s in [0,1): floor(2*r(k, s)) = bit(2^(k+1)*s, 0)"
    ),
    "an inner sum's equation": (
        "forall n in 0..inf: sum(i in 1..n: sum(j in 1..i: j)) = n*(n + 1)*(n + 2)/6"
    ),
    "a divisor's sign": HERON + "forall m in 0..inf, c in [0,1]: 0 <= he(m, c) - sqrt(c) <= 2^-m",
    "a margin": "forall n in 1..inf: sum(k in 1..n: 1/k^2) <= 2",
    "a sum that telescopes": (
        "forall N in 1..inf, x in [0,N]: sum(k in 0..N: relu(1 + x - k) - relu(x - k)) >= x"
    ),
    "a smooth sum that telescopes": (
        "forall N in 1..inf, x in R: sum(k in 1..N: tanh(x - k/N) - tanh(x - (k-1)/N)) "
        "= tanh(x - 1) - tanh(x)"
    ),
    "a sign that alternates": (
        "let f(0, x) = x; let f(m+1, x) = (-1)^m*f(m, x); "
        "forall m in 0..inf, x in [0,1]: f(m, x) <= 1"
    ),
    "an integer branch that is a ReLU's knot": (
        "forall N in 1..inf, x in 0..N: sum(k in 1..N: relu(x - k + 1) - relu(x - k)) = x"
    ),
    "a base that is positive by a product": "forall n in 2..inf: (1 - 1/n)^n <= exp(-1)",
    "a square of three terms": (
        "sequence a in R; forall n in 1..inf: sum(k in 1..n: a[k])^2 <= n*sum(k in 1..n: a[k]^2)"
    ),
    "the slope of tanh": (
        RNN.format("tanh") + "forall t in 0..inf, u, v in R: h(t, u) - h(t, v) <= 2^-t*abs(u - v)"
    ),
    "the slope of exp": "forall n in 0..inf, h in [0,1]: prod(k in 1..n: 1 + h) <= exp(n*h)",
    "the slope of log": "forall n in 1..inf: sum(k in 1..n: 1/k) <= 1 + log(n)",
    "a real exponent": "forall n in 1..inf: (1 + 1/n)^n <= e",
}


@pytest.mark.parametrize("claim", AUTOMATIC.values(), ids=AUTOMATIC)
def test_it_needs_no_lemma(claim):
    result = en.prove(claim)
    assert (result.verdict, result.scope) == ("proved", "all-parameters")


@pytest.mark.parametrize("gate", ["atan", "erf", "sin", "cos"])
def test_each_slope_that_a_step_may_use_can_be_proved(gate):
    bound = "forall t in 0..inf, u, v in R: abs(h(t, u) - h(t, v)) <= (3/5)^t*abs(u - v)"
    assert en.prove(RNN.format(gate) + bound).verdict == "proved"


def test_the_squarer_is_proved_in_plain_steps():
    """Coq's checker has no rule for a cover of a smooth term, or for a slope."""
    result = en.prove(SQUARER + "forall m in 0..inf, x in [0,1]: abs(f(m, x) - x^2) <= 4^-(m+1)")
    lemmas = json.loads(result.certificate)["proof"]["lemmas"]
    assert result.verdict == "proved"
    assert all("steps" in lemma for lemma in lemmas) and b'"rise"' not in result.certificate
    assert any("measure" in lemma for lemma in lemmas)


@pytest.mark.parametrize(
    ("file", "names"),
    [("bit_extraction", ["lemma_3_2", "size"]), ("squarer", ["product", "size"])],
)
def test_the_examples(file, names):
    for request in file_requests(EXAMPLES / f"{file}.claims", names, {}):
        assert settle(request).verdict == "proved"


def tent(x):
    return 2 * x if 2 * x <= 1 else 2 - 2 * x


def test_a_false_claim_fails_at_its_least_counter():
    """The error reaches 4^-(m+1), which first passes 5^-m/2 at m = 4."""
    result = en.prove(SQUARER + "forall m in 0..inf, x in [0,1]: f(m, x) - x^2 <= 5^-m/2")
    m, x = (Fraction(str(number)) for number in result.witness["x"])
    value, tooth = x, x
    for s in range(1, 5):
        tooth = tent(tooth)
        value -= tooth / 4**s
    assert (result.verdict, m) == ("refuted", 4)
    assert value - x**2 > Fraction(1, 2 * 5**4)


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        ("forall n in 1..inf: sum(k in 1..n: 1/k) <= 4", [31]),
        ("forall m in 1..inf: 6*m <= 100", [17]),
        (HERON + "forall m in 0..inf, c in [-1,1]: 0*he(m, c) = 0", [2, -1]),
        (RNN.format("relu") + "forall t in 0..inf: h(t, 0) < 7/4", [3, 1, 1, 1]),
        # No sample meets these points, so they are found by proving one instance after another.
        (TENT + "forall m in 3..inf, x in [0,1/8]: m > 3 or g(m, x) != 8/1009", [3, "1/1009"]),
        ("sequence a in R; forall n in 1..inf: n > 1 or sum(k in 1..n: a[k]) != 1009", [1, 1009]),
    ],
)
def test_the_witness(claim, witness):
    result = en.prove(claim)
    assert result.verdict == "refuted"
    assert list(map(str, result.witness["x"])) == list(map(str, witness))


def test_hypotheses_with_a_recursion_have_an_example_that_is_checked(tmp_path):
    result = en.prove("forall n in 0..inf, x in [1,2], i in 0..inf where i >= x^n + 2: i >= 3")
    n, x, i = (Fraction(str(number)) for number in result.example["x"])
    assert (result.verdict, result.vacuous) == ("proved", False) and i >= x**n + 2
    for name, value in (("i", "2"), ("x", "0"), ("n", "1/2")):
        forged = json.loads(result.certificate)
        forged["proof"]["data"]["example"]["instance"] |= {"n": "0", name: value}
        (tmp_path / "forged.json").write_text(json.dumps(forged))
        with pytest.raises(en.InvalidCertificate, match="instance does not meet the hypotheses"):
            en.verify(tmp_path / "forged.json")


def test_a_vector_is_part_of_a_witness():
    result = en.prove(TENT + "forall m in 0..inf, x in [0,1]^2: g(m, x[1]) <= g(m, x[2]) + 1/2")
    m, first, second = result.witness["x"]
    assert (result.verdict, m) == ("refuted", 0) and 2 * (first - second) > 1


def test_a_premise_that_fails_inside_a_recursion_is_bad_input():
    claim = "let w(0) = 0; let w(n+1) = w(n) + factorial(2 - n); forall n in 0..inf: w(n) >= 0"
    with pytest.raises(en.BadInput, match="fails at n = 4"):
        en.prove(claim)


LEMMAS = """
claim sixth: forall n in 0..inf: integer((n^3 - n)/6)
claim given using sixth(factorial(n)):
    forall n in 0..inf: integer((factorial(n)^3 - factorial(n))/6)
sequence theta in 0..1
let bin(m) = sum(j in 1..m: theta[j]/2^j)
claim whole: forall m in 0..inf: integer(2^m*bin(m))
claim tail: forall m in 0..inf, k in 0..m: 0 <= bin(m) - bin(k) <= 2^-k - 2^-m
claim head using whole, tail: forall m in 0..inf, k in 0..m: floor(2^k*bin(m)) = 2^k*bin(k)
claim bits using head: forall m in 1..inf, j in 1..m: bit(2^m*bin(m), m - j) = theta[j]
"""


@pytest.mark.parametrize("name", ["given", "bits"])
def test_a_lemma_is_used_at_given_or_matched_arguments(name, tmp_path):
    (tmp_path / "a.claims").write_text(LEMMAS)
    (request,) = file_requests(tmp_path / "a.claims", [name], {})
    assert settle(request).verdict == "proved"


def test_an_open_claim_shows_its_step_in_the_users_names(monkeypatch):
    monkeypatch.setattr(Budget, "for_claim", lambda *_: Budget(2_000_000))
    takagi = TENT + "forall m in 0..inf, x in [0,1]: sum(s in 1..m: g(s, x)/2^s) <= 2/3"
    result = settle(claim_request(takagi, {}))
    assert result.verdict == "unknown"
    assert "in the step from m - 1 to m" in result.reason
    assert "sum(s in 1..m - 1: g(s, x)/2^s) + g(m, x)/2^m <= 2/3" in result.reason
    assert "it holds in its first" in result.reason
