"""`exactnet prove` on a VNN-LIB query, and on a list of instances."""

import csv
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from onnx_models import model, node, noise, runtime

import exactnet as en

MODEL = model(
    [node("Gemm", "x,a,b", "z"), node("Relu", "z", "h"), node("MatMul", "h,c", "y")],
    {"x": [1, 4]},
    {"a": noise(4, 9), "b": noise(9, seed=1), "c": noise(9, 2, seed=2)},
)
LIST = """\
onnx,vnnlib,timeout,answer
nets/model.onnx,safe.vnnlib,60,unsat

nets/model.onnx, unsafe.vnnlib, 60, unsat
"""


def query(unsafe):
    lines = [f"(declare-const {name} Real)" for name in ("X_0", "X_1", "X_2", "X_3", "Y_0", "Y_1")]
    lines += [f"(assert (>= X_{i} -0.1)) (assert (<= X_{i} 0.3))" for i in range(4)]
    return "\n".join([*lines, f"(assert {unsafe})"])


@pytest.fixture
def bench(cli):
    Path("bench/nets").mkdir(parents=True)
    Path("bench/nets/model.onnx").write_bytes(MODEL.SerializeToString())
    Path("bench/safe.vnnlib").write_text(query("(or (>= Y_0 50) (<= Y_1 -50))"))
    Path("bench/unsafe.vnnlib").write_text(query("(and (<= Y_0 50) (<= Y_1 50))"))
    Path("bench/instances.csv").write_bytes(LIST.replace("\n", "\r\n").encode("utf-8-sig"))
    return lambda line: cli(f"prove bench/{line}")


def test_unsat_comes_with_a_certificate_that_states_the_claim(bench):
    run = bench("safe.vnnlib --network bench/nets/model.onnx --result answer.txt")
    assert (run.status, run.out.splitlines()[0]) == (0, "unsat")
    assert Path("answer.txt").read_text() == "unsat\n"
    (certificate,) = Path("certificates").glob("*.json")
    statement = en.verify(certificate).statement
    assert statement.endswith("x [-0.1,0.3]: not (Y_0(x) >= 50 or Y_1(x) <= -50)")
    assert statement in run.text


def test_sat_comes_with_a_float32_point_that_onnxruntime_confirms(bench):
    run = bench("unsafe.vnnlib --network bench/nets/model.onnx --result answer.txt --json")
    text = Path("answer.txt").read_text()
    assert (run.status, run.objects[0]["answer"]) == (1, "sat")
    assert re.fullmatch(r"sat\n\((\(\w+ \S+\)\n ){5}\(\w+ \S+\)\)\n", text)
    values = {name: Fraction(value) for name, value in re.findall(r"(\w+) ([^)]+)\)", text)}
    x = [values[f"X_{i}"] for i in range(4)]
    assert x == list(map(Fraction, run.objects[0]["witness"]["x"]))
    assert all(Fraction("-0.1") <= v <= Fraction("0.3") and float(np.float32(v)) == v for v in x)
    (y,) = runtime(MODEL).run(None, {"x": np.float32([x])})[0]
    assert y == pytest.approx([float(values["Y_0"]), float(values["Y_1"])], abs=1e-5)


def test_a_list_is_summed_up_and_resumed(bench):
    run = bench("instances.csv --jobs 1 --result table.csv")
    assert run.status == 1 and "2 instances: 1 unsat, 1 sat." in run.text
    assert "unsafe.vnnlib (the list says unsat)" in run.text and "list's: 1." in run.text
    rows = list(csv.DictReader(Path("table.csv").read_text().splitlines()))
    assert [(row["vnnlib"], row["answer"]) for row in rows] == [
        ("safe.vnnlib", "unsat"),
        ("unsafe.vnnlib", "sat"),
    ]
    Path(rows[1]["certificate"]).write_text("{}")
    assert [r["resumed"] for r in bench("instances.csv --json").objects] == [True, False]
    Path("bench/safe.vnnlib").write_text(query("(<= Y_0 50)"))
    again = bench("instances.csv --json").objects
    assert [(r["answer"], r["resumed"]) for r in again] == [("sat", False), ("sat", True)]


def test_each_instance_has_its_own_time_out_and_its_own_errors(bench):
    rows = (
        "nets/model.onnx,slow.vnnlib,1e-6",
        "missing.onnx,safe.vnnlib,9",
        "nets/model.onnx,safe.vnnlib",
    )
    Path("bench/slow.vnnlib").write_text(query("(>= Y_0 50)") + "\n(assert (>= Y_1 0))" * 200_000)
    Path("bench/mixed.csv").write_text("\n".join(rows))
    run = bench("mixed.csv --jobs 1")
    assert run.status == 2 and "1 unsat, 1 timeout, 1 error" in run.text
    assert re.match("exactnet: instance 2: cannot read .*missing.onnx", run.err)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("safe.vnnlib", "add --network MODEL.onnx"),
        ("safe.vnnlib bench/nets/model.onnx", "give a network as --network"),
        ("safe.vnnlib --network pair.json", "declares 4 input(s)"),
        ("none.vnnlib --network pair.json", "cannot read bench/none.vnnlib"),
        ("instances.csv --network pair.json", "names its own networks"),
        ("instances.csv --result bench/instances.csv", "is an input"),
        ("instances.csv --result nowhere/table.csv", "a folder that exists"),
        ("all.claims --result answer.txt", "--result is for"),
    ],
)
def test_bad_commands(bench, line, message):
    run = bench(line)
    assert run.status == 2 and message in run.err and not run.out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (b"", "lists no instance"),
        (b"a.onnx b.vnnlib 30", "row 1: expected a network, a query and seconds"),
        (b"a.onnx,b.vnnlib,30\na.onnx,b.vnnlib,soon", "row 2: the time-out 'soon'"),
        (b"a.onnx;b.vnnlib;soon", "row 1: the time-out 'soon'"),
        (b"a.onnx,b.vnnlib,0", "row 1: timeout must be"),
        (b"\xff\xfe", "not a CSV file in UTF-8"),
    ],
)
def test_bad_lists(bench, rows, message):
    Path("bench/bad.csv").write_bytes(rows)
    run = bench("bad.csv")
    assert run.status == 2 and message in run.err


def test_bad_input_is_also_said_in_the_result_file(bench):
    assert bench("safe.vnnlib --network pair.json --result answer.txt").status == 2
    assert Path("answer.txt").read_text() == "error\n"
