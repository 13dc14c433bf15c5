"""No command or public function drops anything that it is given."""

from pathlib import Path

import click
import pytest

import exactnet as en
from exactnet.cli.app import app

ERROR = "error x --target x^2 --domain [0,1]"
NEWMAN = "rational/newman"
LINES = {
    "prove": "prove 1<2",
    "list": "list",
    "check": "check rational/newman",
    "verify": "verify c.json",
    "report": "report c.json --out site",
    "eval": "eval abs.json 1",
    "info": "info abs.json",
    "error": ERROR,
    "best": "best x^2 --domain [0,1] --among polynomials(1)",
}
VALUED = [
    (name, option.opts[-1])
    for name, command in app.commands.items()
    for option in command.params
    if isinstance(option, click.Option) and not (option.is_flag or option.multiple)
]


@pytest.mark.parametrize(("command", "option"), VALUED)
def test_an_option_is_given_once(cli, command, option):
    run = cli(f"{command} {option} 1 {option} 2")
    assert run.status == 2 and f"{option} is given twice" in run.err


@pytest.mark.parametrize("more", ["stray", "--stray", "-s", "--stray=1", "''"])
@pytest.mark.parametrize("command", LINES)
def test_a_stray_argument_is_refused(cli, command, more):
    en.prove("1 < 2").save("c.json")
    run = cli(f"{LINES[command]} {more}")
    assert run.status == 2 and run.err.count("\n") == 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("prove 1<2 --network abs.json", "nothing uses"),
        ("prove 1<2 --result answer", "--result is for"),
        ("prove 1<2 --network f=abs.json --network f=pair.json", "given twice"),
        ("check rational/newman -p q=3", "no parameter 'q'"),
        ("check rational/newman -p r=5 -p r=6", "given twice"),
        ("check rational/newman --network abs.json", "not about a network"),
        ("check rational/newman --network ''", "cannot read"),
        ("eval abs.json 1 --points p.csv", "give either"),
        ("eval abs.json --points p.csv --trace", "follows one point"),
        ("eval abs.json --points p.csv", "expected 1 number(s), found 2"),
        (f"{ERROR} --bound ''", "bound"),
        (f"{ERROR} --tolerance ''", "tolerance"),
    ],
)
def test_what_has_no_use_is_refused(cli, line, reason):
    Path("p.csv").write_text("1\n2 3\n")
    run = cli(line)
    assert run.status == 2 and reason in run.err and not run.out


@pytest.mark.parametrize(
    ("name", "first"),
    [("prove", "1 < 2"), ("prove_file", "a.claims"), ("check", NEWMAN), ("sweep", NEWMAN)],
)
def test_a_function_that_takes_any_keyword_refuses_a_mistyped_one(cli, name, first):
    Path("a.claims").write_text("claim a: 1 < 2")
    with pytest.raises(en.BadInput, match="timout"):
        getattr(en, name)(first, timout=5)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: en.prove("1 < 2", timeout=True), "timeout must be"),
        (lambda: en.prove_file("q.vnnlib", "name"), "takes no names"),
        (lambda: en.sweep("rational/newman", jobs=1.5), "whole number"),
        (lambda: en.load("abs.json", shapes=[(1,)]), "not an ONNX model"),
        (lambda: en.load("abs.json").save("abs.json.gz"), "uncompressed"),
        (lambda: en.Network.from_layers([([[1]], None)], "tanh"), "no layer is hidden"),
    ],
)
def test_an_argument_that_has_no_use_is_refused(cli, call, reason):
    with pytest.raises(en.BadInput, match=reason):
        call()
