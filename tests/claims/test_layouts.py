"""A size is that of a layout, so the layout must compute the family's own function."""

from fractions import Fraction

import pytest

import exactnet as en

LATE = "let g(2, x) = x; let g(m+1, x) = relu(m - 2*g(m, x)); "
PAIR = "let h(2, a, b) = a - 2*b; let h(m+1, a, b) = h(m, relu(m - b), a + b/m); "


def built(tmp_path, text, m):
    (path := tmp_path / "family.claims").write_text(text.replace("; ", "\n"))
    return en.family(path, "F")(m=m)


@pytest.mark.parametrize(
    ("definitions", "body", "depth"),
    [
        (LATE, "g(m, x)", 3),
        (LATE, "sum(k in 2..m: g(k, x)/k)", 4),
        (LATE, "sum(k in 3..m: g(k, x)/k)", 3),
        (LATE, "sum(k in 1..m: relu(g(m, x) - k))", 4),
        ("", "sum(k in 3..m: relu(k*x - 1))", 1),
        ("", "sum(k in 1..m: relu(factorial(k)*x - 1))", 1),
        ("", "m*(x + relu(x)) + relu(x)/m + relu(x)", 1),
        (PAIR, "h(m, x, 1 - x)", 3),
        ("let h(1, c, a) = a; let h(m+1, c, a) = h(m, c, relu(c - a)/m); ", "h(m, 7, x)", 4),
    ],
)
def test_a_member_computes_its_definition(tmp_path, definitions, body, depth):
    text = f"{definitions}network F(m)(x) = {body}"
    network = built(tmp_path, text, 5)
    values = (f"F(5)({x}) = {network(x)}" for x in map(Fraction, ("-2", "1/3", "5/4", "3")))
    assert en.prove(f"{text}; {' and '.join(values)}") and network.depth == depth
    assert en.prove(f"{text}; depth(F(5)) < {depth}").verdict == "refuted"


def test_a_parallel_sum_is_carried_as_one_value(tmp_path):
    text = "network F(m)(x) = sum(k in 1..m: relu(x - k)) + relu(1 - relu(1 - relu(x - 1)))"
    network = built(tmp_path, text, 5)
    assert (network(4), network.size) == (7, 6 + 3 + 3)
    assert en.prove(f"{text}; forall m in 1..inf: size(F(m)) <= m + 7")


@pytest.mark.parametrize(
    ("definitions", "body", "reason"),
    [
        (LATE, "sum(k in 1..m: g(k, x))", "inner loop or sum varies"),
        (LATE, "sum(k in 2..m: g(k + 1/2, x))", "inner loop or sum varies"),
        (LATE, "sum(k in 2..m: g(2*k, x))", "inner loop or sum varies"),
        (LATE, "sum(k in 2..m: g(k^2, x))", "inner loop or sum varies"),
        (
            "let u(0, x) = x; let v(0, x) = x; let u(m+1, x) = u(m, relu(x)) + 0*v(m, x); "
            "let v(m+1, x) = 1 + u(m, x); ",
            "u(m, x)",
            "or be a tail call",
        ),
        ("", "m*(" * 120 + "relu(x)" + " + x)" * 120, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_what_has_no_layout_is_refused(definitions, body, reason):
    with pytest.raises(en.BadInput, match=reason):
        en.prove(f"{definitions}network F(m)(x) = {body}; size(F(5)) <= 99")
