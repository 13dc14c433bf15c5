"""`exactnet coq`, as far as it needs no Coq. tests/coq/export_*.py run Coq on what it writes."""

from pathlib import Path

import pytest

import exactnet as en
from exactnet.coq.statement.names import comment


def statement(cli, claim, **networks):
    en.prove(claim, **networks).save("c.json")
    assert cli("coq c.json -o Lemma.v").status == 0
    text = Path("Lemma.v").read_text("utf-8")
    assert "Admitted" not in text and "Axiom" not in text
    return " ".join(text.split("Module Statement.")[1].split("End Statement.")[0].split())


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (
            "forall x in (0,1]: 0 < x/(2 - x) <= 1e0",
            "forall x : R, 0 < x <= 1 -> 2 - x <> 0 /\\ 0 < x / (2 - x) <= 1.",
        ),
        (
            "forall x in R: x = 0 or 1/x != 0",
            "forall x : R, (~ (x = 0) -> x <> 0) /\\ (x = 0 \\/ 1 / x <> 0).",
        ),
        # A hypothesis is said to be defined if the claim is true, and is supposed so if not.
        ("forall x in [1,2] where 1/x > 0.75: x < 2", "x <> 0 /\\ (1 / x > 0.75 -> x < 2)."),
        ("forall x in [1,2] where 1/x > 0.75: x < 1", "x <> 0 -> 1 / x > 0.75 -> x < 1."),
        (
            "forall x in [0,1]^2, i in 1..2: x[i] <= max(x)",
            "forall x : list R, length x = 2%nat -> forall i : nat, "
            "every (fun t => 0 <= t <= 1) x -> (1 <= i)%nat /\\ (i <= 2)%nat -> "
            "entry x i <= reduce Rmax x.",
        ),
        ("forall n in Z: -n^2 - -2 <= 2", "forall n : R, integer n -> - n ^ 2 - -2 <= 2."),
        (
            "let h(0, x) = x; let h(m+1, x) = h(m, x)/2; "
            "forall m in 0..inf, x in [0,1/2]: h(m, x) <= 2^-(m+1)",
            "Fixpoint h (m : nat) (x : R) : R := match m with | O => x | S m => h m x / 2 end. "
            "Definition claim : Prop := forall (m : nat) (x : R), 0 <= x <= 1 / 2 -> "
            "h m x <= / 2 ^ (m + 1).",
        ),
        (
            "let h(t) = 1/t; forall x in [1,2]: h(x) <= 1",
            "Definition h_defined (t : R) : Prop := t <> 0. Definition claim : Prop := "
            "forall x : R, 1 <= x <= 2 -> h_defined x /\\ h x <= 1.",
        ),
    ],
)
def test_the_statement_reads_as_the_claim(cli, claim, expected):
    assert statement(cli, claim).endswith(expected)


def test_the_weights_are_in_the_statement(cli):
    text = statement(cli, "forall x in R^2: step(x)[1] >= x[1] + x[2]", step="pair.json")
    assert (
        "Node Identity (1#2) [From 0 1; From 1 1]; Node Identity 0 [From 0 1; From 1 (-1)]" in text
    )
    assert text.endswith("output step_ x 1 >= entry x 1 + entry x 2.")


def test_a_refutation_ends_with_the_opposite_theorem(cli):
    en.prove("forall x in R: f(x) > 0", f="abs.json").save("c.json")
    run = cli("coq c.json -o Lemma.v --json")
    assert (run.status, run.objects[0]["verdict"], run.objects[0]["checked"]) == (
        0,
        "refuted",
        False,
    )
    assert "Theorem fails : ~ claim." in Path("Lemma.v").read_text("utf-8")


def test_no_text_ends_a_comment():
    assert comment('a *) Axiom (*) "b') == "(* a * ) Axiom ( * ) 'b *)"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: en.prove("forall x in [0,1]: erf(x) <= 1"), "the function erf"),
        (lambda: en.check("rational/newman"), "a claim that rests on a cited theorem"),
        (lambda: en.prove("sup(x in [0,1]: x) <= 2"), "a claim with sup or integral"),
        (lambda: en.best("abs(x)", "[-1,1]", "polynomials(2)"), "competitors|cited theorem"),
    ],
)
def test_what_is_not_covered_leaves_no_file(cli, make, cause):
    statement(cli, "1 < 2")
    make().save("c.json")
    run = cli("coq c.json -o Lemma.v")
    assert run.status == 3 and not Path("Lemma.v").exists()
    assert "Coq's checker does not cover" in run.err
    assert any(words in run.err for words in cause.split("|"))


def test_an_invalid_certificate_is_not_exported(cli):
    en.prove("forall x in [0,1]: x <= 1").save("c.json")
    Path("c.json").write_text(Path("c.json").read_text().replace("x <= 1", "x <= 0"))
    assert cli("coq c.json -o Lemma.v").status == 4
    assert not Path("Lemma.v").exists()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("", "give -o FILE.v"),
        ("-o my-lemma.v", "Coq takes no file called my-lemma.v"),
        ("-o Mine.v", "Mine.v is in the way"),
        ("d.json -o Lemma.v", "holds one certificate"),
        ("-o Lemma.v --timeout 5", "goes with --check"),
        ("--check", "apt install coq"),
    ],
)
def test_bad_input(cli, monkeypatch, options, advice):
    for name in ("c.json", "d.json"):
        en.prove("1 < 2").save(name)
    Path("Mine.v").write_text("my own proof")
    monkeypatch.setenv("PATH", "")
    run = cli(f"coq c.json {options}")
    assert run.status == 2 and advice in run.err
    assert Path("Mine.v").read_text() == "my own proof"
