"""Claims over a class, and about sups and integrals. Each true one has a false one near it."""

import pickle
from pathlib import Path

import pytest
from gmpy2 import mpq

import exactnet as en

TENT = "let T(t) = 2*relu(t) - 4*relu(t - 1/2); "


def over(binders, target, bound, domain="[0,1]", kind="sup"):
    return f"{TENT}forall {binders}: {kind}(x in {domain}: abs({target} - g(x))) {bound}"


@pytest.mark.parametrize(
    ("binders", "target", "domain", "true", "false"),
    [
        ("g in polynomials(1)", "x^2", "[0,1]", ">= 1/8", "> 1/8"),
        ("g in polynomials(2)", "x^2", "[0,1]", ">= 0", "> 0"),
        ("g in polynomials(powers=[1, 3])", "x^5", "[-1,1]", ">= 0.0624", ">= 0.0626"),
        ("g in rational_functions(2, 2)", "abs(x)", "[-1,1]", ">= 0.04368", ">= 0.04369"),
        ("g in rational_functions(2, 2)", "exp(-x)", "[0,inf)", ">= 0.00735", ">= 0.00736"),
        ("g in rational_functions(terms=9)", "sin(50*x)", "[0,1]", ">= 0.999", ">= 1.001"),
        ("g in polynomials(1)", "sign(x)", "[1/3,1] U [-1,-1/3]", ">= 0.499", ">= 0.501"),
        ("g in piecewise(6)", "x^2", "[0,1]", ">= 1/288", ">= 1/287"),
        ("g in relu_networks(size=4, depth=1)", "x^2", "[0,1]", ">= 1/200", ">= 1/199"),
        ("g in relu_networks(width=9, depth=9)", "iterate(T, 40)(x)", "[0,1]", ">= 1/2", "> 1/2"),
        ("n in 1..3, g in polynomials(n)", "x^(n+1)", "[-1,1]", ">= 0.99/2^n", ">= 1.01/2^n"),
        ("a in [1,2], g in polynomials(1)", "a*x^2", "[0,1]", ">= a/8", ">= 1/7"),
        ("P in 1..inf, g in piecewise(P)", "x^2", "[0,1]", ">= 1/(8*P^2)", ">= 1/(7*P^2)"),
    ],
)
def test_a_bound_on_the_sup_error(binders, target, domain, true, false):
    assert en.prove(over(binders, target, true, domain)).verdict == "proved"
    assert en.prove(over(binders, target, false, domain)).verdict == "refuted"


@pytest.mark.parametrize(
    ("binders", "target", "true", "false"),
    [
        ("g in polynomials(1)", "x^2", ">= 1/200", ">= 0.063"),  # the least is 1/16
        ("g in piecewise(3)", "exp(x)", ">= 1e-4", ">= 0.02"),
        ("g in rational_functions(1, 1)", "exp(x)", ">= 1e-4", ">= 0.01"),
        ("g in polynomials(3)", "sin(60*x)", ">= 0.1", ">= 0.7"),
        ("g in relu_networks(size=500, depth=2)", "iterate(T, 40)(x)", ">= 1/32", ">= 0.6"),
        (
            "k in 3..inf, g in rational_functions(terms=2^k/4)",
            "iterate(T, k)(x)",
            ">= 1/32",
            ">= 0.3",
        ),
    ],
)
def test_a_bound_on_the_l1_error(binders, target, true, false):
    assert en.prove(over(binders, target, true, kind="integral")).verdict == "proved"
    assert en.prove(over(binders, target, false, kind="integral")).verdict == "refuted"


@pytest.mark.parametrize(
    "error", ["abs(1/x - g(x))/abs(1/x)", "abs(x*g(x) - 1)", "x*abs(g(x) - 1/x)"]
)
def test_a_weighted_error(error):
    """The best constant for 1/x on [1,3] is 1/2, with a relative error of 1/2."""
    claim = f"forall g in polynomials(0): sup(x in [1,3]: {error}) >= "
    assert [en.prove(claim + bound).verdict for bound in ("0.499", "0.501")] == [
        "proved",
        "refuted",
    ]


def test_very_many_pieces_cost_no_more_than_a_few():
    result = en.prove(over("g in piecewise(2^20)", "exp(x)", ">= 2^-45"))
    assert result.assumes == ["sign-alternation"] and len(result.certificate) < 10_000


def test_the_examples_are_proved_for_all_parameters():
    path = Path(__file__).parents[3] / "examples" / "lower_bounds.claims"
    results = en.prove_file(path)
    assert all(results.values())
    assert results["rational_functions_need_many_terms"].scope == "all-parameters"
    assert results["depth_separation"].scope == "all-parameters"


def test_the_competitor_is_a_network_and_reads_as_a_summary():
    result = en.prove(over("g in relu_networks(width=2, depth=2)", "exp(x)", ">= 0.02"))
    g = pickle.loads(pickle.dumps(result)).networks["g"]
    assert isinstance(g, en.Network) and g.width <= 2 and g.depth <= 2
    assert en.error(g, "exp(x)", "[0,1]", "0.02") and result.is_about(g)
    assert g["depth"] == g.depth and result.to_json()["networks"]["g"]["gates"] == ["relu"]


def test_a_deep_target_is_its_own_competitor():
    result = en.prove(over("g in relu_networks(size=80, depth=40)", "iterate(T, 40)(x)", "> 0"))
    assert result.networks["g"](mpq(1, 2**40)) == 1


def test_a_claim_for_all_sizes_is_refuted_at_one_of_them():
    result = en.prove(over("n in 1..inf, g in polynomials(n)", "exp(x)", ">= 1e-3"))
    assert (result.verdict, result.witness["x"]) == ("refuted", [3])


def test_exists_gives_a_member_or_shows_that_there_is_none():
    claim = "exists g in polynomials(3): sup(x in [0,1]: abs(exp(x) - g(x))) <= "
    assert en.error(en.prove(claim + "6e-4").networks["g"], "exp(x)", "[0,1]", "6e-4")
    assert en.prove(claim + "5e-4").verdict == "refuted"


def test_a_claim_between_the_two_bounds_is_unknown_and_says_how_far_they_reach():
    result = en.prove(over("g in polynomials(1)", "x^2", ">= 0.06", kind="integral"))
    assert result.verdict == "unknown" and "the best alternation gives about" in result.reason


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("sup(x in [0,1]: x*(1 - x)) = 1/4", "sup(x in [0,1]: x*(1 - x)) < 1/4"),
        ("sup(x in (0,1): x) = 1", "sup(x in (0,1): x) > 1"),
        ("sup(x in [0,inf): x*exp(-x)) < 0.368", "sup(x in [0,inf): x*exp(-x)) < 0.367"),
        ("sup(x in R: x^2) >= 5", "sup(x in R: x^2) <= 5"),
        ("sup(x in [0,1]^2: x[1]*x[2] - x[1]^2) >= 0.24", "sup(x in [0,1]: 1/x) >= 0"),
        ("integral(x in [-1,2]: x^3) = 15/4", "integral(x in [-1,2]: x^3) = 17/4"),
        (
            "abs(integral(x in [0,pi]: sin(x)) - 2) <= 1e-5",
            "integral(x in [0,pi]: sin(x)) < 1.9999",
        ),
        ("sqrt(integral(x in [0,1]: x^2)) <= 0.578", "sqrt(integral(x in [0,1]: x^2)) <= 0.577"),
        (
            "forall a in [0,1]: sup(x in [0,a]: x^2) = a^2",
            "forall a in [0,2]: sup(x in [0,1]: a*x) <= 1",
        ),
        (
            "forall n in 1..4: integral(x in [0,1]: x^n) = 1/(n + 1)",
            "forall g in polynomials(1): sup(x in [0,1]: abs(g(x))) <= 5",
        ),
    ],
)
def test_sups_and_integrals_of_given_functions(true, false):
    assert (en.prove(true).verdict, en.prove(false).verdict) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("forall g in polynomials(1): sup(x in [0,1]: abs(g(x)^2 - x)) >= 1", "error is abs"),
        ("forall g in polynomials(1): sup(x in [0,1]: abs(sin(g(x)) - g(x))) >= 1", "error is abs"),
        ("forall g in polynomials(1): sup(x in [0,1]: g(x)*abs(g(x) - x)) >= 1", "error is abs"),
        (
            "forall g in polynomials(1): sup(x in [0,1]: abs(g(0) - g(x))) >= 1",
            "takes the variable",
        ),
        ("forall g in polynomials(1): g(0) >= 1", "takes the variable"),
        (
            "forall g in polynomials(1): sup(x in [0,1]: abs(0/g(x) - g(x))) >= 1",
            "every competitor",
        ),
        ("forall g in polynomials(x): sup(x in [0,1]: abs(g(x))) >= 1", "unknown name 'x'"),
        ("forall n in 0..inf, g in piecewise(n): sup(x in [0,1]: abs(g(x))) >= 0", "valid sizes"),
        ("forall g, h in polynomials(1): 1 > 0", "only one competitor"),
        ("forall g in polynomials(1), h in piecewise(1): 1 > 0", "only one competitor"),
        ("forall g in polynomials(1): sup(x in [0,1]^2: abs(g(x))) >= 1", "one input"),
        ("sup(k in 1..3: k) >= 1", "takes real intervals"),
        ("sup(x in [0,1] U [0,1]^2: 1) >= 1", "same number of coordinates"),
        ("sup(x in [0,1]: sup(y in [0,1]: y)) >= 1", "cannot be used here"),
        ("forall a in R: sup(x in [0,1]: x) > a implies a < 1", "a hypothesis cannot hold"),
        ("forall a in R where a != 0: sup(x in [0,1]: x) > 0", "takes no `or`"),
    ],
)
def test_a_claim_outside_the_language_is_bad_input(claim, reason):
    with pytest.raises(en.BadInput, match=reason):
        en.prove(claim)
