"""Sums and recursions as papers write them are read, or get advice that works."""

import re

import pytest

import exactnet as en
from exactnet.cli.main import main

TENT = "let T(x) = 1 - abs(2*x - 1); "


@pytest.mark.parametrize(
    "text",
    [
        "sum(k = 1..4, k) = 10",
        "sum(k = 1..4: k) = 10",
        "sum(k in 1..4, max(k, 2)) = 11",
        "Σ(k in 1..4: k) = 10 and ∑ (k = 1..2, ∑(j = 1..k, j)) = 4",
        "Π(k = 1..4, k) = 24 and ∏(k in 1..3: k) = 6",
        "∫(x in [0,1], x^2) = 1/3",
        "let Σ(t) = 2*t; Σ(3) = 6",
        "forall k in 1..2: max(k = 1 ? 5 : 7, 0) >= 5",
    ],
)
def test_other_ways_to_bind_an_index(text):
    assert en.prove(text)


def test_a_wrong_sum_is_still_refuted():
    assert en.prove("Σ(k = 1..4, k) = 11").verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Σ_{k=1}^n k = 1", "sum(k in 1..n: k^2)"),
        ("∑ k = 1", "sum(k in 1..n: k^2)"),
        ("let g(x, 0) = x; 1 = 1", "with its counter first"),
        ("let g(x, m+1) = x; 1 = 1", "with its counter first"),
        ("let g(0)(x) = x; 1 = 1", "g(0, x) and g(m+1, x)"),
        ("let a[0] = 1; 1 = 1", "g(0, x) and g(m+1, x)"),
        (TENT + "iterate(T, 2, 0) = 0", "iterate(f, m)(x)"),
        (TENT + "(T∘T)(0) = 0", "iterate(f, m)(x)"),
        ("⌊1/2⌋ = 0", "floor(x)"),
        ("forall n in N: n >= 0", "0..inf or 1..inf"),
        ("forall n in 1..: n >= 0", "1..inf"),
        ("forall n >= 1: sum(k in 1..n: k) >= 1", "write m in 1..inf"),
        ("max(x in [0,1]: x) = 1", "write sup"),
    ],
)
def test_the_advice_names_our_spelling(text, advice):
    with pytest.raises(en.BadInput, match=re.escape(advice)):
        en.prove(text)


@pytest.mark.parametrize(
    "step", ["F(n+2) = F(n+1) + F(n)", "F(n+1) = F(n) + F(n-1)", "F(n) = F(n-1) + F(n-2)"]
)
def test_two_steps_back_in_any_spelling(step):
    assert en.prove(f"let F(0) = 0; let F(1) = 1; let {step}; F(10) = 55").verdict == "proved"


@pytest.mark.parametrize("command", [["verify"], ["coq", "-o", "Lemma.v"]])
def test_a_file_of_claims_is_not_taken_for_a_certificate(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.claims").write_text("claim one: 1 = 1\n")
    assert main([*command, "paper.claims"]) == 2
    assert "exactnet prove paper.claims writes those" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Lemma one: 1 = 1", "write claim NAME"),
        ("claim Lemma 3.1: 1 = 1", "no space in the name"),
        ("% a note\nclaim a: 1 = 1", "a comment starts with #"),
        ("T(t) = 2*t\nclaim a: T(1) = 2", "a definition starts with let"),
        ("claim a: T(1) = 2\nlet T(t) = 2*t", "T is used before the file defines it"),
        ("claim b: 1 = 1\nclaim a: 1 = 1 using b", "using comes before the colon"),
        ("claim a: forall x in R: x > 0 where x > 1", "where comes before the colon"),
        ("let T(t) = t\nclaim a: T^2(1) = 1", "iterate(T, m)(x)"),
        ("let F(m, x) = x\nclaim a: depth(F(1)) <= 1", "only network F(m)(x) = ... has sizes"),
        ("network F(m, x) = iterate(relu, m)(x)\nclaim a: F(1, 1) = 1", "network F(m)(x)"),
    ],
)
def test_slips_in_a_file_of_claims(text, advice, tmp_path):
    (tmp_path / "paper.claims").write_text(text)
    with pytest.raises(en.BadInput, match=re.escape(advice)):
        en.prove_file(tmp_path / "paper.claims")


def test_a_competitor_may_have_a_name_that_the_file_defines_later(tmp_path):
    (tmp_path / "paper.claims").write_text(
        "claim a: forall g in polynomials(0): sup(x in [0,1]: abs(x - g(x))) >= 1/2\nlet g(t) = t"
    )
    assert en.prove_file(tmp_path / "paper.claims")["a"]
