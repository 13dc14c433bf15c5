from pathlib import Path

import pytest

import exactnet as en

FILE = """\
# A squarer
network f = "nets/square #1.json"   # beside this file
network unused = "missing.json"
let K = 2^4
let tent(t) = 1 - abs(2*t - 1)

claim tooth: forall t in [0,1]: 0 <= tent(t) <= 1
claim square using tooth:
    forall x in [0,1]:   # on the unit interval
        abs(f(x) - x^2) ≤ 1/K
claim too-tight: forall x in [0,1]: f(x) - x^2 < 1/K
"""


@pytest.fixture
def claims(cli):
    Path("paper/nets").mkdir(parents=True)
    en.constructions.squarer("2^-4").save("paper/nets/square #1.json")
    path = Path("paper/all.claims")
    path.write_bytes(FILE.replace("\n", "\r\n").encode("utf-8-sig"))
    return path


def test_a_file_gives_a_result_and_a_certificate_for_each_claim(cli, claims):
    run = cli(f"prove {claims} --json")
    verdicts = {result["name"]: result["verdict"] for result in run.objects}
    assert verdicts == {"tooth": "proved", "square": "proved", "too-tight": "refuted"}
    assert run.status == 1
    Path("paper/nets/square #1.json").unlink()
    square = en.verify(run.objects[1]["certificate"])
    assert square.statement == "let K = 2^4; forall x in [0,1]: abs(f(x) - x^2) <= 1/K"
    assert (square.networks["f"]["gates"], square.network.size) == (["relu"], 2)
    assert en.load(run.objects[1]["certificate"]) == square.network


def test_claims_are_chosen_by_name(cli, claims):
    assert [result["name"] for result in cli(f"prove {claims} square --json").objects] == ["square"]
    assert "did you mean square?" in cli(f"prove {claims} sqare").err
    assert list(en.prove_file(claims, "tooth")) == ["tooth"]


def test_a_network_replaces_the_files(cli, claims):
    en.constructions.sawtooth(1).save("tent.json")
    assert cli(f"prove {claims} square --network f=tent.json").status == 1


def test_a_refutation_names_the_variables(cli):
    en.constructions.sawtooth(1).save("tent.json")
    run = cli("prove 'forall a in [0,1], v in [2,2]^2: f(a) < v/2' --network tent.json")
    assert run.status == 1
    assert "a = 1/2, v = (2, 2)" in run.out and "gates relu" in run.out


def test_verify_can_expect_a_verdict(cli):
    cli("prove '1 = 2'")
    assert cli("verify certificates").status == 0
    assert cli("verify certificates --expect refuted").status == 0
    assert cli("verify certificates --expect proved").status == 1


def test_a_vacuous_claim_is_not_plainly_proved(cli):
    run = cli("prove 'forall x in [0,1] where x > 1: 1 = 2'")
    assert "proved, but vacuous" in run.out
    assert "proved, but vacuous" in cli("verify certificates").out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("≤ 1/K", "≤ 1/J", "claim square: line 10, column 29: unknown name 'J'"),
        ("using tooth", "using teeth", "line 8: no earlier claim is called teeth"),
        ("claim too-tight", "claim tooth", "line 11: there is already a claim tooth"),
        ("let K = 2^4", "let K == 2^4 +", "line 4, column 15: expected a number"),
        ("let K", "let f", "line 4: the name f is already in use"),
        ("    forall x", "forall x", "line 8, column 1: expected a number"),
        ("nets/", "", "line 2: cannot read"),
        ("claim tooth:", "lemma tooth:", "line 7: expected network, let or claim"),
    ],
)
def test_an_error_in_a_file_gives_its_line(cli, claims, old, new, message):
    claims.write_text(FILE.replace(old, new), encoding="utf-8")
    run = cli(f"prove {claims}")
    assert (run.status, run.out) == (2, "") and message in run.err


@pytest.mark.parametrize(
    ("line", "message"),
    [("prove missing.claims", "cannot read"), ("prove forall x in R: x = x", "in quotes")],
)
def test_bad_usage(cli, line, message):
    run = cli(line)
    assert run.status == 2 and message in run.err
