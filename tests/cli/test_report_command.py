from pathlib import Path

import pytest


def test_a_report_succeeds_whatever_the_verdicts_unless_a_claim_is_bad(cli):
    Path("p.claims").write_text("claim yes: f(-1) = 1\nclaim no: 2 < 1\n")
    run = cli("report p.claims --out site --network abs.json --jobs 1 --json")
    assert run.status == 0
    assert [(line["name"], line["verdict"]) for line in run.objects] == [
        ("yes", "proved"),
        ("no", "refuted"),
    ]
    assert all(Path(line["certificate"]).is_file() for line in run.objects)

    run = cli("report p.claims --out site --format tex")
    assert run.status == 2
    assert "claim yes: line 1" in run.err
    assert "1 refuted, 1 bad input. The report is site/appendix.tex" in run.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p.claims c.json", "one .claims file"),
        ("c.json --format tex", "--format tex is for a .claims file"),
        ("c.json --timeout 5", "--timeout is for a .claims file"),
        ("p.claims --title ' '", "a title has"),
        ("p.claims --network g=abs.json", "nothing uses the network"),
        ("missing.claims", "cannot read"),
    ],
)
def test_what_a_report_cannot_use_is_refused(cli, line, message):
    Path("p.claims").write_text("claim yes: 1 < 2")
    run = cli(f"report {line} --out site")
    assert (run.status, Path("site").exists()) == (2, False)
    assert message in run.err
