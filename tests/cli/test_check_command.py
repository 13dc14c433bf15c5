from pathlib import Path

import pytest

import exactnet as en
from exactnet.catalog.index import CATALOG

ERRATUM = "floor-relu/equation-3-as-printed"


def test_list_shows_every_result_in_80_columns(cli):
    run = cli("list")
    assert run.status == 0
    assert all(result_id in run.out for result_id in CATALOG)
    assert max(map(len, run.out.splitlines())) <= 80
    entries = {entry["id"]: entry for entry in cli("list --json").objects}
    assert entries.keys() == CATALOG.keys()
    assert entries["rational/newman"]["defaults"] == {"r": "9"}
    assert entries[ERRATUM]["erratum"]


def test_one_result_is_shown_in_full_and_written(cli):
    run = cli("check floor-relu/lemma-3.2 -p N=3 -p L=2")
    assert (run.status, run.err) == (0, "")
    assert "floor-relu/lemma-3.2: proved" in run.out
    assert "forall s in 0..2^9 - 1, m in 1..9" in run.text
    assert "depth 11 at most 11" in run.text
    certificate, report = sorted(Path("certificates").iterdir())
    assert str(certificate) in run.out
    assert certificate.read_bytes() == en.check("floor-relu/lemma-3.2", N=3, L=2).certificate
    assert report == certificate.with_suffix(".md")
    assert "proved" in report.read_text().lower()


def test_json_has_exact_strings(cli):
    (result,) = cli("check rational/theorem-1.2 -p k=5 --json --out here").objects
    assert (result["verdict"], result["scope"]) == ("proved", "instance")
    assert result["measured"]["crossings"] == "32"
    assert result["measured"]["bound"] == "1/64"
    assert result["witness"] is None
    assert Path(result["certificate"]).parent == Path("here")


def test_huge_counts_are_compact(cli):
    assert "crossings of 1/2 2^80 affine" in cli("check rational/theorem-1.2 -p k=80").text


def test_a_paper_lists_its_erratum_apart_and_succeeds(cli):
    run = cli("check floor-relu -p L=1 -p W=1 -p J=2")
    assert (run.status, run.err) == (0, "")
    results, errata = run.out.split("Errata")
    assert ERRATUM in errata
    assert ERRATUM not in results
    assert "lemma-3.2 N=2 L=1" in results
    assert "lemma-3.1 N=3 J=2" in results
    assert max(map(len, run.out.splitlines())) <= 80


def test_an_erratum_named_by_id_is_a_refutation(cli):
    run = cli(f"check {ERRATUM}")
    assert run.status == 1
    assert "Witness x = (1/2, 1)" in run.text


def test_a_sweep_prints_in_order_and_resumes(cli):
    first = cli("check rational/newman -p r=9,2..4 --json")
    assert first.status == 1
    found = [(r["parameters"]["r"], r["verdict"]) for r in first.objects]
    assert found == [("9", "proved"), ("2", "refuted"), ("3", "proved"), ("4", "proved")]
    again = cli("check rational/newman -p r=3..5")
    assert again.status == 0
    assert "Replayed 2 certificates from an earlier run" in again.text


@pytest.mark.parametrize(
    ("values", "status"), [("2000000", 3), ("2,2000000", 1), ("0,2,2000000", 2)]
)
def test_mixed_outcomes(cli, values, status):
    run = cli(f"check rational/newman -p r={values} --timeout 0.5 --json")
    assert run.status == status
    late = run.objects[-1]
    assert (late["verdict"], late["certificate"]) == ("unknown", None)
    assert "out of time" in late["reason"]


def test_a_users_network_is_checked_in_place_of_ours(cli):
    en.check("rational/lemma-3.1", eps="2^-4").network.save("square.json")
    run = cli("check rational/lemma-3.1 -p eps=2^-4 --network square.json")
    assert run.status == 0
    assert "Network f = square.json (sha256:" in run.text
    run = cli("check rational/lemma-3.1 -p eps=2^-8 --network square.json --json")
    assert run.status == 1
    (x,) = run.objects[0]["witness"]["x"]
    x = en.load("abs.json")(x)
    assert abs(en.load("square.json")(x) - x * x) * 2**8 > 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check rational/newmann", "did you mean rational/newman?"),
        ("check rational/newman -p s=3", "no parameter 's'; it takes r"),
        ("check rational -p N=3", "none of these results has a parameter 'N'"),
        ("check rational/newman -p r=0", "r must be an integer from 1"),
        ("check rational/newman -p r=1x", "an operator is missing"),
        ("check rational/newman -p r", "write -p NAME=VALUE"),
        ("check rational/newman -p r=3 -p r=4", "given twice"),
        ("check floor-relu/lemma-3.2 -p N=2 -p L=200", "limit"),
        ("check rational/newman --network abs.json", "is not about a network"),
        ("check rational/lemma-3.1 --network pair.json", "2 output(s)"),
        ("check rational/lemma-3.1 --network missing.json", "cannot read missing.json"),
        ("check rational/newman --out abs.json", "it is not a folder"),
        ("check rational/newman --out abs.json/below", "cannot write in"),
        ("check --jobs 0", "jobs must be a whole number, at least 1"),
        ("check --timeout nan", "timeout must be"),
        ("check --timeout soon", "--timeout"),
        ("check --fast", "No such option"),
        ("disprove", "No such command"),
    ],
)
def test_bad_input_gets_one_line(cli, line, message):
    run = cli(line)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert run.err.count("\n") == 1
