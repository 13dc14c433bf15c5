import json
from pathlib import Path

import pytest

import exactnet as en


@pytest.fixture
def folder(cli):
    Path("all/below").mkdir(parents=True)
    en.check("rational/newman", r=2).save("all/refuted.json")
    en.error("abs.json", "x", "[0,1]", bound=0).save("all/below/mine.json")
    Path("all/notes.md").write_text("Not a certificate.")
    return Path("all")


def test_a_valid_refutation_is_success(cli, folder):
    run = cli("verify all/refuted.json")
    assert (run.status, run.err) == (0, "")
    assert "rational/newman: refuted" in run.out
    assert en.verify("all/refuted.json").statement in run.text


def test_a_folder_is_searched_and_users_claims_are_printed(cli, folder):
    run = cli("verify all")
    assert run.status == 0
    assert "2 of 2 certificates are valid: 1 proved, 1 refuted" in run.text
    assert "For every x in [0,1]" in run.text
    assert [r["verdict"] for r in cli("verify all --json").objects] == ["proved", "refuted"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        lambda data: b"",
        lambda data: b"\xff\x00",
        lambda data: data.replace(b'"refuted"', b'"proved"'),
    ],
)
def test_a_damaged_certificate_does_not_hide_the_others(cli, folder, damage):
    Path("all/refuted.json").write_bytes(damage(Path("all/refuted.json").read_bytes()))
    run = cli("verify all --json")
    assert run.status == 4
    assert [(r["valid"], r.get("verdict")) for r in run.objects] == [
        (True, "proved"),
        (False, None),
    ]
    assert run.err.startswith("exactnet: all/refuted.json is invalid: ")
    assert run.err.count("\n") == 1
    assert cli("verify all missing.json").status == 2


def test_an_empty_folder_is_bad_input(cli):
    Path("empty").mkdir()
    for line in ("verify empty", "report empty --out site"):
        run = cli(line)
        assert run.status == 2
        assert "holds no certificate" in run.err


def test_the_network_is_confirmed(cli, folder):
    run = cli("verify all/below/mine.json --network abs.json")
    assert run.status == 0
    assert "valid, and abs.json is the approximant" in run.text
    run = cli("verify all/below/mine.json --network pair.json")
    assert (run.status, run.out) == (4, "")
    assert "not about the network in pair.json" in run.err


def test_text_cannot_act_on_the_terminal(cli, folder):
    document = json.loads(Path("all/refuted.json").read_text())
    document["parameters"]["\x1b[2J\nproved"] = "1"
    Path("all/[red]\x1b[31m\u202e.json").write_text(json.dumps(document))
    run = cli("verify all")
    assert run.status == 4
    assert "all/[red][31m.json" in run.err
    assert all(c.isprintable() or c == "\n" for c in run.out + run.err)
    assert run.err.count("\n") == 1


def test_report_writes_a_site_and_flags_invalid_certificates(cli, folder):
    Path("all/broken.json").write_text("{")
    run = cli("report all --out site --json")
    assert run.status == 4
    assert sorted(r["valid"] for r in run.objects) == [False, True, True]
    assert "newman" in Path("site/index.html").read_text()
