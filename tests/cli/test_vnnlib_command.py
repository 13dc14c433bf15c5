"""`exactnet prove` on a VNN-LIB query, and on a list of instances."""

import csv
import gzip
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from onnx_models import model, node, noise, runtime

import exactnet as en
from exactnet.cli import vnnlib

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
        (b"a.onnx,b.vnnlib,30,unsta", "row 1: the expected answer is sat, unsat or unknown"),
        (b"a.onnx,b.vnnlib,30,sat,60", "row 1: nothing would use '60': column 5 has no heading"),
        (b"onnx,vnnlib,time,timeout\na.onnx,b.vnnlib,3,4", "row 2: nothing would use '4'"),
        (b"\"[('f', 'a.onnx'), ('f', 'b.onnx')]\",b.vnnlib,9", "write several networks as"),
        (b"\"[('f', 'a.onnx'), 'b.onnx']\",b.vnnlib,9", "write several networks as"),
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


SAFE = "safe.vnnlib --network bench/nets/model.onnx"


@pytest.mark.parametrize("line", [SAFE, "instances.csv"])
@pytest.mark.parametrize(
    "contents",
    [
        MODEL.SerializeToString(),
        b"unsat, as I expected\n",
        b"onnx,vnnlib,answer,seconds,certificate,my notes\na,b,sat,1,c,odd\n",
    ],
    ids=["a model", "a note", "an edited table"],
)
def test_a_result_replaces_no_file_of_the_users(bench, line, contents):
    Path("mine").write_bytes(contents)
    for more in ("", "--jobs many"):
        run = bench(f"{line} --result mine {more}")
        assert run.status == 2 and not run.out and Path("mine").read_bytes() == contents
    assert not Path("certificates").exists()


def test_each_kind_of_result_is_replaced_by_the_next(bench):
    unsafe = SAFE.replace("safe", "unsafe")
    for line, start in [(SAFE, "unsat"), (unsafe, "sat"), ("instances.csv", "onnx")] * 2:
        assert bench(f"{line} --result answer").status in (0, 1)
        assert Path("answer").read_text().startswith(start)


@pytest.mark.parametrize(
    "line",
    [
        f"{SAFE} --result answer --out abs.json",
        f"{SAFE} --result answer --timeout 0",
        f"{SAFE} --result answer --timeout",
        f"{SAFE} --result=answer --jobs many",
        f"{SAFE} --result answer --loud",
        "safe.vnnlb --result answer",
        "none.csv --result answer",
    ],
)
def test_a_failed_run_leaves_no_earlier_answer(bench, line):
    Path("answer").write_text("unsat\n")
    assert bench(line).status == 2
    assert Path("answer").read_text() == "error\n"


def test_an_earlier_answer_is_gone_before_the_work_starts(bench, monkeypatch):
    def interrupted(*arguments, **options):
        assert Path("answer").read_text() == "error\n"
        raise KeyboardInterrupt

    monkeypatch.setattr(vnnlib, "run_deferred", interrupted)
    Path("answer").write_text("unsat\n")
    assert bench(f"{SAFE} --result answer").status == 130
    assert Path("answer").read_text() == "error\n"


def test_a_version_two_result_has_that_standards_layout(cli):
    Path("q.vnnlib").write_text("""(vnnlib-version <2.0>)
        (declare-network f (declare-input X real [1,2]) (declare-output Y real [2]))
        (assert (= X[0,0] 0.25)) (assert (= X[0,1] 2)) (assert (>= Y[0] 0))""")
    for _ in range(2):
        assert cli("prove q.vnnlib --network pair.json --result answer").status == 1
        assert Path("answer").read_text() == "sat\nX real [1,2]\n0.25\n2\nY real [2]\n2.75\n-1.75\n"


@pytest.mark.parametrize(
    "rows",
    [
        "net,unsafe,60\nnet,safe.vnnlib,60",
        "net,unsafe\nnet,safe.vnnlib",
        "Netz;Eigenschaft;Zeit\nnet;unsafe;60\nnet;safe.vnnlib;60",
        "My benchmark\n\ntimeout,property,model\n60,unsafe,net\n60,safe.vnnlib,net",
        "sep=;\n# two of them\nnet;unsafe;60;;\nnet;safe.vnnlib;60;unknown;",
    ],
)
def test_no_instance_is_taken_for_a_heading(bench, rows):
    Path("bench/nets/model.onnx").rename("bench/net")
    Path("bench/unsafe.vnnlib").rename("bench/unsafe")
    Path("bench/list.csv").write_text(rows)
    assert [r["answer"] for r in bench("list.csv --json --jobs 1").objects] == ["sat", "unsat"]


def test_a_first_row_whose_files_are_missing_is_reported(bench):
    Path("bench/list.csv").write_text("net,spec,60\nnets/model.onnx,safe.vnnlib,60")
    run = bench("list.csv --jobs 1")
    assert run.status == 2 and "1 unsat, 1 error" in run.text


def test_an_answer_that_contradicts_the_list_fails_a_script(bench):
    for expected, status in (("unsat", 0), ("sat", 1)):
        Path("bench/list.csv").write_text(f"nets/model.onnx,safe.vnnlib,60,{expected}")
        run = bench("list.csv --json")
        assert (run.status, run.objects[0]["expected"]) == (status, expected)


def test_a_vacuous_query_is_never_plainly_unsat(bench):
    Path("bench/swapped.vnnlib").write_text(query("(<= Y_0 50)") + "(assert (<= X_2 -1))")
    Path("bench/empty.vnnlib").write_text(query("(<= Y_0 50)") + "(assert (>= (+ X_0 X_1) 1))")
    names = ("swapped", "empty", "safe")
    Path("bench/list.csv").write_text("".join(f"nets/model.onnx,{n}.vnnlib\n" for n in names))
    run = bench("list.csv --result table.csv --jobs 1")
    assert run.status == 2 and "the bounds on X_2 leave it no value" in run.err
    assert "empty.vnnlib (vacuous)" in run.text and "1 unsat, 1 error, 1 vacuous." in run.text
    rows = csv.DictReader(Path("table.csv").read_text().splitlines())
    found = [(row["answer"], row["vacuous"]) for row in rows]
    assert found == [("error", "false"), ("unsat", "true"), ("unsat", "false")]


def test_packed_files_are_read_as_a_competition_ships_them(bench):
    for name in ("nets/model.onnx", "safe.vnnlib", "unsafe.vnnlib"):
        Path(f"bench/{name}.gz").write_bytes(gzip.compress(Path(f"bench/{name}").read_bytes()))
        Path(f"bench/{name}").unlink()
    assert "2 instances: 1 unsat, 1 sat." in bench("instances.csv --jobs 1").text
    (found,) = bench("safe.vnnlib.gz --network bench/nets/model.onnx.gz --json").objects
    assert (found["answer"], found["name"], found["resumed"]) == ("unsat", "safe_model", True)
    packed = Path("bench/safe.vnnlib.gz").read_bytes()
    for damaged in (packed[:-9], packed[:20] + packed[25:], b"(assert)"):
        Path("bench/safe.vnnlib.gz").write_bytes(damaged)
        assert "cannot unpack" in bench("safe.vnnlib.gz --network pair.json").err


def test_other_columns_are_shown_with_their_answers(bench):
    Path("bench/list.csv").write_text("onnx,vnnlib,limit,by\nnets/model.onnx,safe.vnnlib,60,Ann")
    assert "safe.vnnlib (by: Ann)" in bench("list.csv").text
    assert bench("list.csv --json").objects[0]["notes"] == {"by": "Ann"}
