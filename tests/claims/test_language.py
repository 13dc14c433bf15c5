"""What claims mean: through `prove`, against z3, and as they are printed."""

from random import Random

import pytest
from campaign.claims import compare_with_z3, fuzz_claims, shape
from gmpy2 import mpq

import exactnet as en
from exactnet.claims.parser import parse_claim, parse_declaration
from exactnet.kernel import limits
from exactnet.kernel.errors import Rejected
from exactnet.reader.numbers import parse_number
from exactnet.request import claim_request

TENT = "let tent(t) = 1 - abs(2*t - 1); "


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("forall x in R^8: sum(x) <= 1 implies sum(x) < 1.01", ("1.01", "1")),
        ("forall x in (0,1): x^2 < x", ("(0,1)", "(0,1]")),
        ("forall x in (0,inf): x + 1/x >= 2", (">=", ">")),
        ("forall x in R: x^4 - x + 1 > 0", ("+ 1", "+ 0.47")),
        ("forall x in [0,pi/2]: sin(x) <= x", ("<= x", "<= 0.99*x")),
        ("forall x in [0,pi]: x < 3.1416", ("3.1416", "3.1415")),
        ("forall x in [0,pi]: sqrt(pi - x) < 2", ("pi - x", "3.14 - x")),
        ("forall x, y in [0,1] where x <= y: exp(x) <= exp(y)", ("x <= y", "x <= y + 0.01")),
        ("forall x, y in [-1,1] where x^2 + y^2 <= 1: x + y <= 1.42", ("1.42", "1.41")),
        ("forall x, y in R where x + y = 1: x*y <= 1/4", ("1/4", "0.2499")),
        ("forall n in 1..1000: n^2 >= n", (">=", ">")),
        ("forall n in Z: 2*n != 1", ("in Z", "in R")),
        ("forall n in 1..10, x in [0,1]: x^n <= x", ("1..10", "0..10")),
        ("forall n in 1..3, x in [0,1]: sin(n*x) <= n*x", ("<= n*x", "<= 2*x")),
        ("forall k in 0..9, x in [k/10, (k+1)/10): floor(10*x) = k", ("/10):", "/10]:")),
        ("forall x in R: x = 0 or 1/x*x = 1", ("x = 0", "x = 1")),
        ("forall x in [-1,1]: not (x > 1/2 and log(x) > 0)", ("x > 1/2", "x > -1/2")),
        ("forall x in R^3, i in 1..3: x[i] <= max(x)", ("max", "min")),
        ("forall x in R^3, i in 1..3 where i < 3: x[i + 1] >= min(x)", ("min", "sum")),
        ("forall i in 1..3, j in i + 1..3, x in R^3: x[i] + x[j] <= 2*max(x)", ("2*", "")),
        ("forall n in 1..4, x in [0,1]^n: sum(x) <= n", ("<= n", "<= 3")),
        ("forall x in [0,1]x[2,3]: x <= [1, 3]", ("[1, 3]", "[1, 2.9]")),
        ("forall x, y in R^2: x != y or x[1] = y[1]", ("x[1] =", "x[2] =")),
        ("forall x in R^3 where max(abs(x)) <= 1: abs(sum(x)) <= 3", ("<= 3", "< 3")),
        ("forall x in R^2 where 1 <= min(x): sum(x) >= 2", ("min", "max")),
        ("forall x in R: integer(floor(x)) and not integer(floor(x) + 1/2)", ("1/2", "2")),
        ("forall s in 0..255: bit(s, 0) = s - 2*floor(s/2)", ("bit(s, 0)", "bit(s, 1)")),
        ("bit(0b0.1011, -3) = 1 and bit(0b1011, 1, 2) = 1", ("-3", "-2")),
        ("forall k in -4..-3: bit(0b0.1011, k) = 1", ("-3:", "-2:")),
        (f"{TENT}forall x in [0,1]: 0 <= iterate(tent, 4)(x) <= 1", ("<= 1", "< 1")),
        ("let m(a, b) = a - b; forall x in R^2: m(x) = x[1] - x[2]", ("a - b", "b - a")),
        ("forall x in [-1,1]: chebyshev(5, x) = 16*x^5 - 20*x^3 + 5*x", ("(5,", "(6,")),
        ("forall x, y in [1,2]: x^y < 4.01", ("4.01", "3.99")),
        ("forall x, y in R: 4*x^2 + 9*y^2 >= 12*x*y", ("12", "13")),
        ("forall x, y in R^2: sum(x*y)^2 <= sum(x^2)*sum(y^2)", ("<=", "<")),
        ("forall x, y in (0,inf): x/y + y/x >= 2", (">=", ">")),
        ("forall x, y in R: x*y = ((x+y)^2 - (x-y)^2)/4", ("/4", "/2")),
        ("forall x > 0, y >= x, y < 2: x*y < 4;", ("< 4", "< 3.9")),
        ("forall n in [1..3], n^2 <= 9", ("9", "8")),
        ("forall k in 1..4, n in 1..sqrt(k): 2^n <= 2*k and 2^k >= 2", ("2*k", "k")),
        ("pi < 22/7", ("22/7", "3.1415")),
        ("∀ θ ∈ ℝ: θ² ≥ −1 ∧ θ == θ", ("−1", "1")),
    ],
)
def test_a_claim_is_proved_and_its_neighbour_refuted(true, false):
    assert en.prove(true).verdict == "proved"
    assert en.prove(true.replace(*false)).verdict == "refuted"


def test_a_witness_lists_the_variables_as_bound():
    result = en.prove("forall i in 1..3, x in [0,1]^2, t in [5,5]: [x, 7][i] < 7")
    assert result.variables == ["i", "x[1]", "x[2]", "t"]
    assert (result.witness["x"][0], result.witness["x"][3]) == (3, 5)
    assert not result


def test_an_irrational_witness_is_enclosed():
    low, high = sorted(map(abs, en.prove("forall x in R: x^2 != 2").witness["pole"]))
    assert low**2 < 2 < high**2 < 2 + mpq(1, 2**40)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("forall x in [0,1] where x > 2: x < 0", "is vacuous"),
        ("forall x in [0,1]: x > 2 implies x < 0", "is vacuous"),
        ("forall n in Z where 0 < n < 1: 1 = 2", "is vacuous"),
        ("forall x in [0,1], y in [x + 2, 1]: 1 = 2", "is vacuous"),
        ("forall i in 1..3, x in R^3 where i > 5: x[i] = 2", "is vacuous"),
        ("forall x in [1,2] where x^2 = 2: x < 3", "may be vacuous"),
    ],
)
def test_vacuity_is_said(claim, reason):
    result = en.prove(claim)
    assert (result.verdict, result.example) == ("proved", None)
    assert reason in result.reason


def test_hypotheses_are_shown_to_be_met():
    result = en.prove("forall x, y in R where 3*x = 1 and 7 < y < 7.001: x < y")
    x, y = result.example["x"]
    assert (result.reason, x) == (None, mpq(1, 3)) and 7 < y < mpq("7.001")


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("forall x in [0,1]: x =< 1", "column 22: write <="),
        ("forall x in [0,1]: x => 0", "column 22: write >="),
        ("forall x in [0,1]:\n  |x| <= 1", r"line 2, column 3: write abs\(x\)"),
        ("forall x in [0,1] x <= 1", "column 19: expected a colon"),
        ("forall x: x >= 0", "expected a domain"),
        ("forall x in R^3: sum(x[i] for i in 1..3) = 0", "column 27: the index comes first"),
        ("x^2 >= 0 for all x in R", "the variables come first"),
        ("forall x in R: if x > 1 then x > 0", "write a implies b"),
        ("forall x in R: sin²(x) <= 1", "with the power last"),
        ("forall x in R: x²^3 >= 0", "with brackets"),
        ("forall x in R: sin(x)cos(x) <= 1", r"write 2\*x"),
        ("forall b in [0,1]: 2b-1 >= 0", "ambiguous"),
        ("forall b in [0,1], x in [0,2b+1]: x <= 3", "ambiguous"),
        ("let f = 2; 0.5f < 1", "ambiguous"),
        ("forall x in R^3: relu(x) = max(x, 0)", "ambiguous for vectors"),
        ("forall x in R: 1 = 1 or foo(y) > z", "unknown name"),
        (
            "forall t in R where log(t) > 0: t > 1",
            "each hypothesis is defined, which fails at t = ",
        ),
        ("forall n in 0..2, x in [0,1]^(1 + 2/n): x >= 0", "may be undefined"),
        ("forall x in [sqrt(2)^2,2]: x = 2", "cannot be told apart"),
        ("forall x in [0,1], k in 0..1, n in 0..k*x: 2^k*2^n*x*(1-x) <= 0", "not in a range"),
        ("forall x in R, k in 0..3, j in 0..floor(k*abs(x)): 2^k*2^j*x = 0", "not in a range"),
        (
            "forall n in 1..2, v in (1..2)^n, x in [0,1]: n = 1 or x*(1-x) = 0 or 2^v[2] < 0",
            "not in a range",
        ),
        ("forall n in Q: n >= 0", "write a domain as"),
        ("x in [0,1]: x <= 1", "starts with forall"),
        ("forall y in R: exists x in R: x = y", "exists only begins a claim"),
        ("forall x in R: forall y in R: x = y or forall z in R: z = 1", "forall comes first"),
        ("forall x in [0,1]: 2x <= 2", r"write 2\*x for 2x"),
        ("forall x in [0,1]: x <= 1,5", "write 0.5 for 0,5"),
        ("forall x in [0,1]: sinn(x) <= 1", "did you mean sin"),
        ("forall x in [0,1]: y <= 1", "the names here are x"),
        ("forall x in [0,1]: f(x) <= 1", "unknown name 'f'"),
        ("forall x in [0,1]: x", "expected one of"),
        ("forall x, y, z in R: x != y != z", "ambiguous"),
        ("forall f in R: 0.5f <= f", "ambiguous; .* or rename f"),
        ("forall x in [1,0]: x = 0", "is empty"),
        ("forall n in 3..2: n = 0", "is empty"),
        ("forall x in R^3: x[0] = 0", "an index must be from 1 to 3"),
        ("forall x in R^3, t in [1,3]: x[t] = 0", "an index must be constant"),
        ("forall x in R^3, y in R^2: x = y", "vectors of 2 and 3 entries"),
        ("forall x in [-1,1], y in [1,2]: x^y <= 1", "a base with a real exponent is positive"),
        ("forall x in [1,3]: ((1 - sqrt(5))/2)^floor(x) <= 1", "base that is not positive"),
        ("let g(t) = g(t); g(1) = 1", "g calls itself, so it needs a base clause"),
    ],
)
def test_a_slip_is_named(claim, message):
    with pytest.raises(en.BadInput, match=message):
        en.prove(claim)


@pytest.mark.parametrize(
    "claim",
    [
        f"{TENT}forall x in [0,1]: iterate(tent, 10^6)(x) <= 1",
        f"{TENT}let g(t) = iterate(tent, 2000)(t); forall x in [0,1]: iterate(g, 2000)(x) <= 1",
        "let a0(t) = abs(t - 1); "
        + "".join(f"let a{k + 1}(t) = a{k}(a{k}(t)); " for k in range(60))
        + "forall x in R: a60(x) >= 0",
        "forall x in R^2, i in 1..10^9: x[1 + i - i*1^i] = x[i - i + 1] + x[i]",
        "forall x in R^100000: x = x",
        "forall x in R: " + " or ".join(f"(x > {k} and x < {k}.5)" for k in range(40)),
        "forall x in R: " + "not " * 500 + "x = x",
        "10^10^10 > 1",
        "let g(t) = [t, t]; forall x in R: sum(iterate(g, 40)(x)) >= 0",
        "let g(t) = t^256; forall x in [0, iterate(g, 40)(pi)]: x >= 0",
        f"forall x in [0,1]^9000 where {' and '.join(f'x[{i}] != 0' for i in range(1, 14))}: 1 = 2",
        "forall x in R: " + "(" * 70 + "x > 0" + " and x > 1 or x < 0 implies x > 1)" * 70,
    ],
    ids=range(12),
)
def test_a_claim_past_a_limit_is_refused(claim, monkeypatch):
    monkeypatch.setattr(limits, "CLAIM_WORK", 2**18)
    with pytest.raises(en.BadInput, match=r"passes|more than|must be from"):
        en.prove(claim)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("0x1.8p-3", "3/16"), ("0x1f", "31"), ("0b0.1011", "11/16"), ("3b-9", "3/512")),
        *(("0.1f", "13421773/134217728"), ("16777217.f", "16777216"), ("16777219.f", "16777220")),
        *(("0x1.000003p0f", "4194305/4194304"), ("1e-45f", f"1/{2**149}"), ("1e-46f", "0")),
    ],
)
def test_literals(text, value):
    assert parse_number(text) == mpq(value)


def test_nested_connectives_are_printed_in_brackets():
    text = "forall x in R: not x < 1 and x < 2 or x < 3 implies x < 4 implies x < 5"
    printed = "forall x in R: (((not (x < 1)) and x < 2) or x < 3) implies (x < 4 implies x < 5)"
    assert str(parse_claim(text)[1]) == printed
    assert shape(parse_claim(printed)) == shape(parse_claim(text))


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("forall x > 0", "forall x in (0,inf)"),
        ("forall x >= 0", "forall x in [0,inf)"),
        ("forall x < 0", "forall x in (-inf,0)"),
        ("forall x <= 0", "forall x in (-inf,0]"),
        ("for all x in [0,+inf]", "forall x in [0,inf)"),
        ("forall x in [-inf,0]", "forall x in (-inf,0]"),
        ("forall x in R, forall y in Z", "forall x in R, y in Z"),
        ("forall x in R, 0 < x", "forall x in R where 0 < x"),
        ("forall x in R, sin(x) < 0", "forall x in R where sin(x) < 0"),
        ("forall R in Z, x in R + 1..9", "forall R in Z, x in R + 1..9"),
        ("forall x in [1..inf]", "forall x in 1..inf"),
        ("forall x in [-inf..1]", "forall x in -inf..1"),
        ("forall x in [0..1] x [0..2]^2", "forall x in (0..1) x (0..2)^2"),
        ("forall x in (1 + 2)*3..9", "forall x in (1 + 2)*3..9"),
    ],
)
def test_a_binder_is_read_as_it_was_meant(typed, read):
    assert claim_request(f"{typed}: x = x", {}).parameters["claim"] == f"{read}: x = x"


@pytest.mark.parametrize(
    ("parse", "text", "reason"),
    [
        (parse_claim, "forall x in R where x > 0: forall y in R: x > y", "expected a number"),
        (parse_claim, "1 = 1; 1 = 2", "has no meaning"),
        (parse_declaration, "let g(t) = t; + 1", "has no meaning"),
    ],
)
def test_no_part_of_a_text_is_dropped(parse, text, reason):
    with pytest.raises(Rejected, match=reason):
        parse(text)


def test_random_claims_agree_with_z3():
    tally = compare_with_z3(Random(0), 120)
    assert tally["proved"] > 20 < tally["refuted"] and not tally["unknown"]


def test_damaged_claims_are_refused_cleanly_or_print_as_they_read():
    tally = fuzz_claims(Random(0), 1000)
    assert tally["read"] > 100 < tally["rejected"]
