"""Time and peak memory as the work grows, and whole commands from a cold start."""

import json
import subprocess
import sys
import tempfile

from .timing import print_cells, print_header, require_agreement, seconds, timed

_DIVISION = "rational/theorem-1.1-part-1"
_CASES = [
    ("r", "rational/newman", [{"r": 10**4}, {"r": 10**5}, {"r": 10**6}]),
    ("k", "rational/theorem-1.2", [{"k": 1000}, {"k": 10_000}]),
    ("stored bits", "floor-relu/lemma-3.2", [{"N": 2, "L": 20}, {"N": 2, "L": 24}]),
    ("cells", "floor-relu/theorem-2.1", [{"f": "x1*x2+x1^2/3", "N": 2, "L": L} for L in (6, 8)]),
    ("nodes", _DIVISION, [{"eps": "2^-64", "k": 8, "variant": v} for v in ("doubling", "paper")]),
]
# Each case has a process to itself. Linux's VmHWM is its own peak; getrusage would include ours.
_MEASURE = """
import json, pathlib, re, sys, time
from exactnet import check
start = time.perf_counter()
verdict = check(sys.argv[1], **json.loads(sys.argv[2])).verdict
peak = re.search("VmHWM:[^0-9]*([0-9]+)", pathlib.Path("/proc/self/status").read_text())[1]
print(verdict, time.perf_counter() - start, peak)
"""


def _python(*arguments: str) -> str:
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=True
    ).stdout


def growth() -> None:
    print_header("Grows in", "Result", "Parameters", "Build, prove, replay", "Peak memory")
    for quantity, result_id, cases in _CASES:
        for parameters in cases:
            verdict, time, kilobytes = _python(
                "-c", _MEASURE, result_id, json.dumps(parameters)
            ).split()
            require_agreement(verdict == "proved", result_id)
            shown = ", ".join(f"{name}={value}" for name, value in parameters.items())
            print_cells(
                [
                    quantity,
                    f"`{result_id}`",
                    f"`{shown}`",
                    seconds(float(time)),
                    f"{int(kilobytes) // 1024} MB",
                ]
            )


def commands() -> None:
    print_header("Command", "Wall time, start-up included")

    def fresh_check(*arguments: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            _python("-m", "exactnet", "check", *arguments, "--out", folder)

    with tempfile.TemporaryDirectory() as folder:
        _python("-m", "exactnet", "check", "floor-relu/lemma-3.1", "--out", folder)
        runs = {
            "`exactnet --help`": lambda: _python("-m", "exactnet", "--help"),
            "`exactnet verify` on Lemma 3.1's certificate": lambda: _python(
                "-m", "exactnet", "verify", folder
            ),
            "`exactnet verify proofs/`": lambda: _python("-m", "exactnet", "verify", "proofs"),
            "`exactnet check`": fresh_check,
            "`exactnet check rational/newman -p r=3..2000`": lambda: fresh_check(
                "rational/newman", "-p", "r=3..2000"
            ),
        }
        for name, run in runs.items():
            print_cells([name, seconds(timed(run)[0])])
