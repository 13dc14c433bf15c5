import json
from fractions import Fraction
from pathlib import Path

import pytest

import exactnet as en


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("eval abs.json -1/3", "1/3\n"),
        ("eval abs.json -- -1/3", "1/3\n"),
        ("eval abs.json -2^-3", "1/8\n"),
        ("eval abs.json -1e5000", f"1{'0' * 5000}\n"),
        ("eval pair.json -0.1 -1", "-3/5\n9/10\n"),
        ("eval pair.json -1 --json 2", '{"x": ["-1", "2"], "outputs": ["3/2", "-3"]}\n'),
    ],
    ids=lambda value: value[:30],
)
def test_eval_is_exact(cli, line, printed):
    assert cli(line) == (0, printed, "")


def test_eval_reads_points(cli):
    Path("points.csv").write_bytes(b"x1,x2\r\n1,2\r\n\r\n-0.5,1/3\r\n")
    assert cli("eval pair.json --points points.csv").out == "7/2 -1\n1/3 -5/6\n"


def test_eval_traces_and_writes_binary(cli):
    assert cli("eval abs.json -11/16 --binary").out == "0.1011\n"
    assert cli("eval abs.json 1e-30 --binary").out == f"0.{'0' * 64}...\n"
    lines = [line.split() for line in cli("eval abs.json -1/3 --trace --binary").out.splitlines()]
    assert [line[-1] for line in lines] == ["value", "-0.(01)", "0", "0.(01)", "0.(01)"]
    assert lines[-1][1:4] == ["1", "identity", "(output)"]
    (traced,) = cli("eval abs.json -2 --trace --json").objects
    assert [node["value"] for node in traced["nodes"]] == ["-2", "0", "2", "2"]


def test_eval_encloses_an_irrational_output(cli):
    en.Network.from_layers([([[1], [2]], None)], ["sqrt"]).save("roots.json")
    root = "[1.4142135623730950488,1.4142135623730950489]"
    assert cli("eval roots.json 2").out == f"{root}\n2\n"
    Path("points.csv").write_text("2\n1/2\n")
    assert cli("eval roots.json --points points.csv").out.startswith(f"{root} 2\n[0.7071")
    (low, high), two = cli("eval roots.json 2 --json").objects[0]["outputs"]
    assert Fraction(low) ** 2 < int(two) < Fraction(high) ** 2
    assert cli("eval roots.json 2 --binary").out.startswith("[1.0110101")
    assert "node 1: sqrt is undefined" in cli("eval roots.json -1").err


def test_eval_takes_constant_expressions(cli):
    assert cli("eval abs.json -sqrt(2)/2").out == "sqrt(2)/2\n"
    assert cli("eval abs.json sqrt(2)/2 --binary").out.startswith("0.10110101")
    assert cli("eval abs.json -pi/4").out == "[0.78539816339744830961,0.78539816339744830962]\n"
    assert cli("eval abs.json 1-2^3 --json").objects == [{"x": ["1-2^3"], "outputs": ["7"]}]


def test_info(cli):
    (info,) = cli("info abs.json --json").objects
    assert [info[key] for key in ("inputs", "width", "depth", "size")] == ["1", "2", "1", "2"]
    assert info["gates"] == {"identity": "1", "relu": "2"}
    assert "gates 1 identity, 2 relu" in cli("info abs.json").text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval abs.json", "either one number for each input, or --points"),
        ("eval abs.json 1 --points p.csv", "either one number for each input, or --points"),
        ("eval abs.json 1 2", "takes 1 input, not 2; for several points, use --points"),
        ("eval abs.json --trace --points p.csv", "--trace follows one point"),
        ("eval pair.json 1", "takes 2 inputs, not 1"),
        ("eval abs.json 1,5", "is not a number"),
        ("eval abs.json 1e999999999", "limit"),
        ("eval abs.json 1 --jsno", "No such option: --jsno"),
        ("eval cycle.json 1", "cycle.json: node 1"),
        ("info cut.json", "cut.json"),
    ],
)
def test_bad_input_gets_one_line(cli, line, message):
    document = json.loads(Path("abs.json").read_text())
    document["network"]["nodes"][0][2][0][0] = 3  # an edge back from the output
    Path("cycle.json").write_text(json.dumps(document))
    Path("cut.json").write_text(Path("abs.json").read_text()[:40])
    run = cli(line)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert run.err.count("\n") == 1
