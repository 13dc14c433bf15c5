"""What recursions, sums and sequences mean, and the ways in which they could prove too much."""

from fractions import Fraction
from math import comb, factorial

import pytest
from claims.support import claimed, found, refused
from handwritten import P, steps

import exactnet as en

TENT = "let T(t) = 2*relu(t) - 4*relu(t - 1/2); let g(0, x) = x; let g(m+1, x) = T(g(m, x)); "
HERON = "let he(0, c) = 1; let he(m+1, c) = (he(m, c) + c/he(m, c))/2; "
FIBONACCI = "let p(0) = 0; let p(n+1) = q(n); let q(0) = 1; let q(n+1) = p(n) + q(n); "


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (TENT + "g(3, 1/5)", Fraction(2, 5)),
        (TENT + "g(2000, 1/3)", Fraction(2, 3)),
        (TENT + "iterate(T, 3)(1/5)", Fraction(2, 5)),
        (HERON + "he(2, 2)", Fraction(17, 12)),
        (FIBONACCI + "p(90)", 2880067194370816120),
        ("let u(n) = n*u(n - 1); let u(1) = 1; u(6)", 720),
        ("let u(-1) = 5; let u(n+1) = u(n) + n; u(2)", 5),
        ("let a(0) = 1; let b(0) = 1; let a(n+1) = a(n) + b(n); let b(n+1) = a(n+1)*b(n); b(2)", 8),
        ("let v(0, z) = z; let v(n+1, z) = [v(n, z)[2], sum(v(n, z))]; v(10, [0, 1])[1]", 55),
        (
            "let C(0, k) = relu(1 - abs(k)); let C(n+1, k) = C(n, k) + C(n, k - 1); C(40, 9)",
            comb(40, 9),
        ),
        ("sum(k in 1..100: k^2)", 338350),
        ("sum(k in 1..0: 1/0)", 0),
        ("sum(k in 1..3000: 1/(k*(k + 1)))", Fraction(3000, 3001)),
        ("floor(10^6*sum(k in 1..10000: 1/k^2))", 1644834),
        ("prod(k in 3..2: k)", 1),
        ("prod(k in -3..-1: k)", -6),
        ("max(k in 1..9: k*(9 - k))", 20),
        ("min(k in 0..floor(sqrt(10)): 1/(k + 1))", Fraction(1, 4)),
        ("sum(i in 1..4: sum(j in i..4: i*j))", 65),
        ("sum(k in 1..3: [k, 1])[2]", 3),
        ("factorial(30)", factorial(30)),
        ("binomial(50, 20)", comb(50, 20)),
        ("binomial(3, 5)", 0),
        ("binomial(1/2, 2)", Fraction(-1, 8)),
        ("let factorial(n) = n; factorial(5)", 5),
    ],
)
def test_constant_counters_are_written_out(text, value):
    assert en.prove(f"{text} = {value}").verdict == "proved"
    assert en.prove(f"{text} = {value} + 2^-200").verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("let u(0) = 0; let u(m+1) = u(m+1) + 1; forall m in 0..inf: u(m) = 1", "only at m"),
        ("let u(0) = 0; let u(m+1) = u(m+1) + 1; u(2) = 1", "only at m"),
        ("let u(0) = 0; let u(m) = u(m) + 1; forall m in 0..inf: u(m) = 1", "only at m - 1"),
        ("let u(0) = 0; let u(m+1) = u(m - 1); forall m in 0..inf: u(m) = 0", "only at m"),
        ("let u(0) = u(0) + 1; let u(m+1) = 0; u(0) = 1", "a base clause gives its value"),
        (
            "let u(0) = 0; let v(0) = 0; let u(m+1) = v(m+1); let v(m+1) = u(m+1) + 1; "
            "forall m in 0..inf: u(m) = 1",
            "only at m",
        ),
        (
            "let u(0) = 0; let h(m) = u(m + 1); let u(m+1) = h(m) + 1; u(1) = 1",
            "unknown name 'u'",
        ),
        (
            "let u(0, n) = 1; let u(m+1, n) = sum(k in 1..n: u(m, k)); "
            "forall m, n in 0..inf: u(m, n) >= 0",
            "calls itself inside a sum",
        ),
        (
            "let u(0) = 0; let v(0) = 0; let u(m+1) = v(m) + 1; let v(m+1) = u(m + 2); v(1) = 1",
            "only at m",
        ),
        (
            "let u(0, z) = 0; let v(0, z) = 0; let u(m+1, z) = v(m, z); let v(m+1, z) = u(m, z); "
            "forall m in 0..inf: u(m, [1, 2]) = 0",
            "take no vectors",
        ),
        ("let u(0) = 1; u(0) = 1", "also needs a step"),
        ("let u(m+1) = 1; u(1) = 1", "also needs a base"),
        ("let u(0) = 0; let u(1) = 1; let u(m+1) = 1; u(1) = 1", "looks fewer steps back"),
        ("let u(0) = 0; let u(m+1) = 1; let u(m+1) = 2; u(1) = 1", "already in use"),
        ("let u(0) = 0; let u(m+2) = 1; u(1) = 1", "to look two steps back"),
        ("let u(0, x) = 0; let u(m+1) = 1; u(1) = 1", "differ in their arguments"),
        ("let u(0) = 0; let u(m+1) = [1, 2]; forall m in 0..inf: u(m) >= 0", "different lengths"),
        (
            "let u(0, z) = 0; let u(m+1, z) = u(m, [z, z]); forall m in 0..inf: u(m, 1) = 0",
            "change their lengths",
        ),
        (FIBONACCI.replace("q(0)", "q(1)") + "p(2) = 1", "start at the same counter"),
        (TENT + "g([1, 2], 0) = 0", "is a number, not a vector"),
        (TENT + "g(1) = 0", "takes 2 argument"),
        (TENT + "g(10^9, 0) = 0", "passes 65536 steps"),
        ("sum(k in 1..10^9: k) > 0", "passes 65536 steps"),
        ("factorial(10^9) > 0", "passes 65536 steps"),
        ("sum(k in 1..inf: 2^-k) = 1", "two finite limits"),
        ("sum(k in [0,1]: k) = 1", "two finite limits"),
        ("forall k in 1..3: sum(k in 1..k: k) > 0", "already in use"),
        ("forall n in 1..inf: sum(k in 1..n: [k, 1]) > 0", "numbers and not vectors"),
        ("sequence a in [1,0]; a[1] = 0", "is empty"),
        ("sequence a in (1,1); a[1] = 0", "is empty"),
        ("sequence a in [0,1]^2; a[1] = 0", "numbers, not vectors"),
        ("sequence a in R; a = 0", r"write a\[k\]"),
        ("sequence a in R; a(1) = 0", r"write a\[k\]"),
        (TENT + "g(-1, 0) = 0", "a counter is an integer from its start"),
        (TENT + "g(1/2, 0) = 0", "a counter is an integer from its start"),
        (TENT + "forall m in Z: 0*g(m, 0) = 0", "a counter is an integer from its start"),
        (TENT + "forall m in [0,1]: 0*g(m, 0) = 0", "a counter is an integer from its start"),
        ("sum(k in 1..-1: k) = 0", "a counter is an integer from its start"),
        ("max(k in 1..0: k) = 0", "a counter is an integer from its start"),
        ("forall t in [0,1]: 0*sum(k in t..t + 1: k) = 0", "an integer"),
        ("sequence a in R; 0*a[1/2] = 0", "an integer"),
    ],
)
def test_an_unsound_definition_or_counter_is_bad_input(text, message):
    with pytest.raises(en.BadInput, match=message):
        en.prove(text)


@pytest.mark.parametrize(
    "text",
    [
        TENT + "forall x in R: g(0, x) <= 1",
        "forall n in 0..inf: sum(k in 1..n: n) = n*(n + 1)/2",
        HERON + "forall m in 0..inf, c in [-1,1]: 0*he(m, c) = 0",
        "forall n in 0..inf: 0*sum(k in 1..n: 1/(k - 3)) = 0",
        "forall n in 0..inf: 0*sum(i in 1..n: sum(j in 1..i: sqrt(2 - j))) = 0",
        "forall n in 0..inf: (-1)^n > 0",
        "forall n in 1..inf: 0^n > 0",
        "forall n in 0..inf, x in [0,1]: 0*x^-n = 0",
        "sequence a in [0,1]; forall n in 1..inf: a[n + 1] = a[n]",
        "sequence a in 0..1; sequence b in 0..1; a[1] = b[1]",
    ],
)
def test_a_false_claim_about_every_counter_is_refuted(text):
    assert en.prove(text).verdict == "refuted"


def test_a_recursion_takes_a_vector_beside_a_number():
    text = "let u(0, c, z) = c*sum(z); let u(m+1, c, z) = u(m, c, z); forall m in 0..inf: "
    assert en.prove(text + "u(m, 2, [1, 2]) = 6").verdict == "proved"


def test_a_fault_inside_a_sum_is_placed_once():
    with pytest.raises(en.BadInput, match=r"^column 57: a is a sequence"):
        en.prove("sequence a in [0,1]; forall n in 0..inf: sum(k in 1..n: a(k)) <= n")


def test_being_defined_is_a_goal_of_its_own():
    text = HERON + "forall m in 0..inf, c in [-1,1]: 0*he(m, c) = 0"
    refused(claimed(text, "proved"), "no lemma proves that each expression is defined")


def test_a_sequence_gives_its_range_and_no_more():
    def certificate(bound):
        proof = steps([], [f"{bound} - t0 >="], ["unfold", P("t0")])
        return claimed(
            f"sequence a in [0,2]; a[1] <= {bound}", "proved", ["entry", 0, P("1")], proof
        )

    assert found(certificate(2)).witness is None
    refused(certificate(1), "goal 0 has not been derived")


def test_a_range_may_read_a_sequence_through_a_definition():
    text = "sequence a in [0,1]; let c = a[1]; forall x in [0,c]: x <= "
    assert [en.prove(text + bound).verdict for bound in ("1", "1/2")] == ["proved", "refuted"]


HARMONIC = "forall n in 1..inf: sum(k in 1..n: 1/k) <= 2"
ENTRIES = "sequence a in 0..2; forall n in 1..inf, x in [0,1]: a[n] <= 1 + x"


def test_a_refutation_reads_the_claim_at_constants():
    assert found(claimed(HARMONIC, "refuted", instance={"n": "4"}, fails=0, x=[])).witness.x == [4]
    evidence = found(
        claimed(ENTRIES, "refuted", instance={"n": "3", "a[3]": "2"}, fails=0, x=["0"])
    )
    assert (evidence.names, evidence.witness.x) == (["n", "x", "a[3]"], [3, 0, 2])


@pytest.mark.parametrize(
    ("text", "instance", "x", "reason"),
    [
        (HARMONIC, {"n": "3"}, [], "not seen to fail"),
        (HARMONIC, {}, ["4"], "the gate call has no enclosure"),
        (HARMONIC, {"n": "4", "m": "1"}, [], "which is not bound"),
        (HARMONIC, ["n"], [], "must be an object"),
        ("forall n in 1..inf: n > 0", {"n": "0"}, [], "not seen to fail"),
        ("forall n in 1..inf: integer(n)", {"n": "3/2"}, [], "not seen to fail"),
        ("forall x in [0,1]^2: x >= 1", {"x": "0"}, [], "one number for the vector"),
        (ENTRIES, {"n": "3", "a[3]": "3"}, ["0"], "outside its range"),
        (ENTRIES, {"n": "3", "a[3]": "3/2"}, ["0"], "outside its range"),
        (ENTRIES, {"n": "3", "a[2]": "2"}, ["0"], "the gate entry has no enclosure"),
        (ENTRIES, {"a[0]": "2"}, ["1", "0"], "the gate entry has no enclosure"),
        (ENTRIES, {"n": "3", "a[03]": "2"}, ["0"], "which is not bound"),
        (TENT + "forall m in Z: g(m, 1) = 1", {"m": "-1"}, [], "no lemma proves"),
    ],
)
def test_a_forged_instance_is_rejected(text, instance, x, reason):
    refused(claimed(text, "refuted", instance=instance, fails=0, x=x), reason)


def test_an_instance_proves_nothing():
    refused(claimed(HARMONIC, "proved", instance={"n": "1"}), "unknown key 'instance'")


@pytest.mark.parametrize(
    ("definitions", "reason"),
    [
        (TENT + "let u(0) = 0; let u(m+1) = g(m - 2, 0)", "a counter is an integer"),
        (TENT + "let u(0) = g(-1, 0); let u(m+1) = u(m)", "a counter is an integer"),
        ("let u(0) = 0; let u(m+1) = 1/m", "each expression is defined"),
        ("let u(0) = 1/0; let u(m+1) = 0", "each expression is defined"),
        ("let u(n) = sum(k in 0..n: 1/k)", "each expression is defined"),
        ("let u(n) = sum(k in 2..n: k)", "a counter is an integer"),
        ("let u(n) = max(k in 1..n: k)", "a counter is an integer"),
        ("let u(n) = sum(k in n/2..n/2 + n: k)", "a counter is an integer"),
        ("let u(n) = sum(k in 1..n: 2^-k*(-1)^(n/2))", "not positive|a counter is an integer"),
    ],
)
def test_what_a_clause_needs_is_needed_at_every_counter(definitions, reason):
    refused(claimed(f"{definitions}; forall n in 0..inf: 0*u(n) = 0", "proved"), reason)
