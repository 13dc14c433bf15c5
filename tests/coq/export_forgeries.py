"""A file whose statement or evidence has been changed is refused, and so is a false step."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest
from coq.session import PROOFS

import exactnet as en
from exactnet.cli.main import main
from exactnet.coq import coqc as audit
from exactnet.coq.export import export

PAPERS = Path(__file__).parents[2] / "examples" / "other_papers" / "lemmas.claims"
FAMILIES = Path(__file__).with_name("families.claims")
OTHER_STATEMENT = "The statement is not the one that the evidence is about"


def linked(result):
    return export(result.finding, result.certificate, linked=True)


def changed(text, old, new):
    """With the first such text changed, after the opening comment."""
    start = text.index("Module Statement.")
    assert old in text[start:]
    return text[:start] + text[start:].replace(old, new, 1)


@pytest.fixture(scope="module")
def files():
    results = en.prove_file(PAPERS, "square_error", "maximum_is_exact")
    results |= en.prove_file(FAMILIES, "squarer")
    results["divisor"] = en.prove("forall x in [1,2]: x/(3 - x) <= 2")
    return {name: linked(result) for name, result in results.items()}


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("square_error", "Node Relu (-1#2)", "Node Relu (-1#3)", "WrongClaim"),
        ("square_error", "From 0 1]", "From 0 2]", "WrongClaim"),
        ("square_error", "/ 4 ^ 21", "/ 4 ^ 22", OTHER_STATEMENT),
        ("square_error", "0 <= x <= 1", "0 <= x <= 2", OTHER_STATEMENT),
        ("maximum_is_exact", "reduce Rmax", "reduce Rmin", OTHER_STATEMENT),
        ("maximum_is_exact", "= 4.", "= 3.", OTHER_STATEMENT),
        ("divisor", "3 - x <> 0 /\\ ", "", OTHER_STATEMENT),
        ("divisor", "3 - x <> 0", "2 - x <> 0", OTHER_STATEMENT),
        ("squarer", "4 * relu", "3 * relu", OTHER_STATEMENT),
        ("squarer", "| O => x", "| O => 0", OTHER_STATEMENT),
        ("squarer", "(m + 1)", "(m + 2)", OTHER_STATEMENT),
        ("squarer", "Combine Nonnegative [(", "Combine Positive [(", "WrongLemma"),
    ],
)
def test_a_changed_file_is_refused(coqc, files, name, old, new, reason):
    assert coqc(files[name]) is None
    assert reason in " ".join(coqc(changed(files[name], old, new)).split())


def test_a_bound_that_is_changed_in_the_tree_too_is_refused(coqc, files):
    text = changed(files["square_error"], "/ 4 ^ 21", "/ 4 ^ 22")
    assert "WrongClaim" in coqc(changed(text, "(Literal (21))", "(Literal (22))"))


# Each tries to show a false fact, with x as unknown 1 and relu(x) as unknown 2.
X, MINUS_X = "(unknown 1)", "(opp (unknown 1))"
FALSE_STEPS = {
    "a negative multiplier": (f"[Is Nonnegative {X}]", f"Is Nonnegative {MINUS_X}",
        "Combine Nonnegative [Summand (constant (-1)) [1]]"),
    "strictness from nothing": (f"[Is Nonnegative {X}]", f"Is Positive {X}",
        "Combine Positive [Summand (constant 1) [1]]"),
    "half an integer": (f"[Is Integral {X}]", f"Is Integral (scale (1#2) {X})",
        "Combine Integral [Summand (constant (1#2)) [1]]"),
    "a term as a multiplier": ("[Is Positive (constant 1)]", f"Is Nonnegative {X}",
        f"Combine Nonnegative [Summand {X} [1]]"),
    "a false constant": ("[Is Null Zero]", "Is Positive Zero", "Trivial Positive 0"),
    "a congruence from an inequality": (f"[Is Nonnegative {X}]", "Is Null (unknown 2)",
        "Congruent 2 [1]"),
    "a ReLU unfolded": ("[Is Null Zero]", f"Is Null (sub (unknown 2) {X})", "Unfold 2"),
    "an interval that is not known": (f"[Is Nonnegative {X}]",
        f"Is Nonnegative (sub (constant 1) {X})",
        f"Bernstein false {X} [1; -1]%Z 0 1 1 Leaf [1; 1]"),
    "a lemma that uses itself": ("[Is Null Zero]", "Is Positive Zero", f"Recur [{X}] [1; 1] [1]"),
    "a later lemma": ("[Is Null Zero]", "Is Positive Zero", "Recall 1 [1]"),
}  # fmt: skip
TRUE_STEP = (
    f"[Is Positive {X}]",
    f"Is Nonnegative {X}",
    "Combine Nonnegative [Summand (constant 1) [1]]",
)


def test_each_false_step_is_refused(coqc):
    def verdict(hypotheses, conclusion, step, expected):
        lemma = f"(Sequent [1] [2] {hypotheses} [{conclusion}] Zero, Then [{step}] (Show [2]))"
        whole = f"Build_certificate 2 [Atom (Function Relu) [{X}]] [{lemma}] [] [] (Show [])"
        return f"Goal check [] Always ({whole}) = {expected}. vm_compute; reflexivity. Qed."

    lines = [
        "From Coq Require Import QArith List. Import ListNotations.",
        "From Checker Require Import Vocabulary Polynomials Terms Facts Formulas",
        "Signs Steps Proofs.",
        "Open Scope positive_scope.",
        verdict(*TRUE_STEP, "WrongClaim"),  # its lemma passes, and then there is no main proof
        *(verdict(*forgery, "WrongLemma 1") for forgery in FALSE_STEPS.values()),
    ]
    assert coqc("\n".join(lines)) is None


def test_names_hide_no_word_of_the_statement(accepted):
    network = en.Network.from_layers([([[1], [-1]], None), ([[1, 1]], None)])
    claim = (
        "let Rabs(t) = 0; let S = 3; let nth(0, O) = O; let nth(m+1, O) = nth(m, O); "
        "forall R_, λ, fun, H' in [0,1]: output(R_) + Rabs(λ) + nth(2, fun) + abs(H') <= S"
    )
    text = accepted(en.prove(claim, output=network))
    assert "output output_ [R_] 1 + Rabs_ λ + nth_ 2 fun_ + Rabs H' <= S_" in text


def test_the_command_checks_a_file_that_stands_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    en.prove_file(FAMILIES, "squarer")["squarer"].save("squarer.json")
    assert main(shlex.split("coq squarer.json -o Squarer.v --check --json")) == 0
    assert set(json.loads(capsys.readouterr().out)["axioms"]) == audit.STANDARD_AXIOMS
    assert "Checker" not in Path("Squarer.v").read_text()


def test_the_audit_notices_an_axiom_and_a_wrong_theorem():
    with pytest.raises(audit.Refused, match=r"assumes Lemma\.holds"):
        audit.check("Definition claim := False. Theorem holds : claim. Admitted.", "proved")
    with pytest.raises(audit.Refused, match="expected to have type"):
        audit.check("Definition claim := False. Theorem holds : True. exact I. Qed.", "proved")


def test_exported_networks_are_those_of_the_statements(tmp_path):
    theorems = "(outputs_agree_holds : outputs_agree, sizes_agree_holds : sizes_agree)"
    (tmp_path / "Audit.v").write_text(
        "From Exactnet.Exported Require Import Agreement.\n"
        f"Definition both := {theorems}.\nPrint Assumptions both.\n"
    )
    command = ["coqc", "-q", "-Q", PROOFS, "Exactnet", "Audit.v"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assumed = {line.split()[0] for line in done.stdout.splitlines()[1:] if line[:1].strip()}
    assert assumed and assumed <= audit.STANDARD_AXIOMS
