"""Recurrences of a higher order, against plain loops."""

from fractions import Fraction
from random import Random

import pytest

import exactnet as en

FIBONACCI = "let F(0) = 0; let F(1) = 1; let F(n+2) = F(n+1) + F(n); "
CHEBYSHEV = """
let T(0, x) = 1
let T(1, x) = x
let T(n, x) = 2*x*T(n - 1, x) - T(n - 2, x)
claim bounded: forall n in 0..inf, x in [-1,1]: abs(T(n, x)) <= 1
claim same: forall x in R: T(5, x) = chebyshev(5, x)
claim wrong: forall n in 0..inf, x in [0,1]: T(n, x) >= 0
"""


@pytest.mark.parametrize("seed", range(40))
def test_values_agree_with_a_loop(seed):
    rng = Random(seed)
    order, start, shift = rng.randint(2, 4), rng.randint(-2, 2), rng.randint(-1, 5)
    firsts, weights = ([rng.randint(-4, 4) for _ in range(order)] for _ in range(2))

    def at(offset):
        return f"k {offset:+}" if offset else "k"

    def value(m, x):
        if m < start + order:
            return firsts[m - start] * x
        return m - shift + sum(w * value(m - 1 - j, x + j) for j, w in enumerate(weights))

    calls = " + ".join(f"({w})*u({at(shift - 1 - j)}, x + {j})" for j, w in enumerate(weights))
    clauses = [f"let u({start + i}, x) = {first}*x" for i, first in enumerate(firsts)]
    clauses.append(f"let u({at(shift)}, x) = k + {calls}")
    rng.shuffle(clauses)
    m = start + rng.randint(0, 8)
    claim = f"{'; '.join(clauses)}; u({m}, 1/3) = {value(m, Fraction(1, 3))}"
    assert en.prove(claim).verdict == "proved"
    assert en.prove(f"{claim} + 1").verdict == "refuted"


def test_a_file_may_give_each_clause_a_line(tmp_path):
    (tmp_path / "t.claims").write_text(CHEBYSHEV)
    verdicts = {name: r.verdict for name, r in en.prove_file(tmp_path / "t.claims").items()}
    assert verdicts == {"bounded": "proved", "same": "proved", "wrong": "refuted"}


@pytest.mark.parametrize("between", ["; ", "\n"], ids=["one line", "a line each"])
@pytest.mark.parametrize("rest", ["{}\nclaim c: {}", "claim c: {}; {}"], ids=["file", "claim"])
def test_no_family_reads_one_however_the_file_is_laid_out(between, rest, tmp_path):
    clauses = [
        "let h(0, x) = x",
        "let h(1, x) = relu(x)",
        "let h(l+2, x) = relu(h(l+1, x) - h(l, x))",
    ]
    rest = rest.format("network H(L)(x) = h(L, x)", "forall L in 1..inf: depth(H(L)) <= L")
    (tmp_path / "h.claims").write_text(f"{between.join(clauses)}\n{rest}")
    with pytest.raises(en.BadInput, match="H reads a recurrence that looks several steps back"):
        en.prove_file(tmp_path / "h.claims")


def test_a_name_of_the_user_is_not_taken():
    assert en.prove(f"let F_next(t) = 7; {FIBONACCI}F(10) + F_next(1) = 62").verdict == "proved"
    assert en.prove(f"{FIBONACCI}forall F_next in 0..3: F(F_next) <= 2").verdict == "proved"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("let F(0) = 0; let F(1) = 1; let F(n+3) = F(n); F(4) = 1", "only the 2 counters before"),
        ("let F(0) = 0; let F(1) = 1; let F(n+2) = F(n+2); F(4) = 1", "only the 2 counters before"),
        ("let F(0) = 0; let F(1) = 1; let F(n+2) = F(2*n); F(4) = 1", "only the 2 counters before"),
        ("let F(0) = 0; let F(2) = 1; let F(n+2) = F(n); F(4) = 1", "two first values"),
        ("let F(0) = 0; let F(0) = 1; let F(n+1) = F(n); F(4) = 1", "one base clause"),
        (FIBONACCI + "F(-1) = 1", "counter"),
        (FIBONACCI + "let w(m) = F(m); network N(m)(x) = w(m)*x; N(1)(1) = 1", "steps back"),
    ],
)
def test_a_recurrence_that_defines_nothing_is_bad_input(text, message):
    with pytest.raises(en.BadInput, match=message):
        en.prove(text)
