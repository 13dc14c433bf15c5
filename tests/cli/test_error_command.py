import re
from fractions import Fraction
from pathlib import Path

import pytest

import exactnet as en


def test_the_worst_case_and_the_extras_are_shown(cli):
    run = cli("error 1/(x+3) --target 0 --domain [-1,1]")
    assert (run.status, run.err) == (0, "")
    for phrase in ("worst-case error 0.5", "at x = -1", "L1 error [0.693147", "domain -3"):
        assert phrase in run.text
    assert run.out.count("float32") == 1
    assert max(map(len, run.out.splitlines())) <= 80


def test_a_network_is_shown_by_its_file_name(cli):
    run = cli("error abs.json --target -x --domain [-1,0] --bound 0")
    assert run.status == 0
    assert re.search(r"a = abs\.json \(sha256:[0-9a-f]{12}\) and t = -x", run.text)


def test_an_approximant_may_start_with_a_minus(cli):
    (result,) = cli("error -x^2 --target -x --domain [0,1] --json").objects
    assert result["measured"]["sup_error"] == ["1/4", "1/4"]
    assert en.verify(result["certificate"]).parameters["approximant"] == "-x^2"


def test_refutations(cli):
    run = cli("error x --target x^2 --domain [0,1] --bound 0.2499 --json")
    x = Fraction(*run.objects[0]["witness"]["x"])
    assert run.status == 1
    assert x - x * x > Fraction("0.2499")
    run = cli("error 1/(x^2-2)^2 --target 0 --domain [1,2]")
    assert run.status == 1
    assert "a pole in [1.41421" in run.text


def test_relative_error_and_tolerance(cli):
    line = "error 1+x --target exp(x) --domain [0,1] --relative --tolerance 1e-12 --json"
    low, high = map(Fraction, cli(line).objects[0]["measured"]["sup_error"])
    assert Fraction("0.264241117656") < low <= high < Fraction("0.264241117658")  # 1 - 2/e


def test_a_time_out_gives_the_best_bounds_so_far(cli):
    run = cli(
        "error tan(atan(x1*x2)) --target x1*x2 --domain [0,1]^2 --bound 1e-30 --timeout 3 --json"
    )
    (result,) = run.objects
    assert (run.status, result["verdict"]) == (3, "unknown")
    assert "error_upper_bound" in result["measured"]
    assert result["certificate"] is None and not list(Path("certificates").iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("error x --target x --domain [5,4]", "is empty"),
        ("error x --target x --domain [0,1] --bound -1", "cannot be negative"),
        ("error x+ --target x --domain [0,1]", "approximant"),
        ("error gone.onnx --target x --domain [0,1]", "cannot read gone.onnx"),
        ("error x --domain [0,1]", "--target"),
        ("error --fast --target x --domain [0,1]", "No such option: --fast"),
        ("error x --relativ --target x --domain [0,1]", "--relativ"),
    ],
)
def test_bad_input_gets_one_line(cli, line, message):
    run = cli(line)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert run.err.count("\n") == 1
