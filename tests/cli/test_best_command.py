"""`exactnet best`."""

from pathlib import Path

import exactnet as en
from exactnet.cli import best

PARABOLA = "best x^2 --domain [0,1] --among"


def test_it_prints_an_approximant_that_error_reads(cli):
    run = cli(f"{PARABOLA} polynomials(1)")
    assert run.status == 0 and "least error in the class [0.1249999, 0.125" in run.text
    formula = run.out.split("Approximant:\n")[1].splitlines()[0].strip()
    assert cli("error --target x^2 --domain [0,1] --bound 1/8", formula).status == 0


def test_it_saves_the_approximant_and_its_certificate_verifies(cli):
    (result,) = cli(f"{PARABOLA} piecewise --error 1/72 --save p.json --json").objects
    assert result["measured"]["size"] == "3"
    assert result["coefficients"]["breakpoints"] == ["1/3", "2/3"]
    assert en.load("p.json")(0) * 72 == -1
    assert cli(f"verify {result['certificate']} --network p.json").status == 0


def test_it_replaces_no_file_that_it_did_not_write(cli):
    Path("notes.json").write_text("mine")
    assert cli(f"{PARABOLA} polynomials(1) --save notes.json").status == 2
    assert cli("best abs.json --domain [0,1] --among polynomials(1) --save abs.json").status == 2
    assert Path("notes.json").read_text() == "mine" and en.load("abs.json")(-2) == 2


def test_bounds_that_do_not_meet_exit_as_unknown(cli):
    run = cli("best exp(x) --domain [0,1] --among rational_functions(terms=4)")
    assert run.status == 3 and "least error in the class" in run.text


def test_a_long_search_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(best, "_SECONDS", 0)
    with best._showing_progress():
        en.best("x^2", "[0,1]", "polynomials(1)")
    assert "searching: the least error seems to be from" in capsys.readouterr().err
