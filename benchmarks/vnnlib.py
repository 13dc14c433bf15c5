"""VNN-LIB benchmarks, from a folder that holds one folder with an instances.csv for each."""

import argparse
import csv
import json
import resource
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from .timing import print_cells, print_header, require_agreement, seconds

_CAP = 40  # seconds of CPU for one process of the comparison
_STRIDE = 10  # the comparison takes every tenth instance
_PROVE = [sys.executable, "-m", "exactnet", "prove"]


def _run(command: Sequence[object], cap: int | None = None) -> tuple[float, str]:
    """The CPU time of a command and its children, and what it printed."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def limit() -> None:
        if cap is not None:
            resource.setrlimit(resource.RLIMIT_CPU, (cap, cap))

    before, words = used(), list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, preexec_fn=limit, check=False)
    return used() - before, done.stdout


def _rows(folder: Path) -> list[list[str]]:
    rows = csv.reader((folder / "instances.csv").read_text().splitlines())
    return [row for row in rows if len(row) > 1 and row[1].endswith(".vnnlib")]


def whole_list(folder: Path) -> None:
    with TemporaryDirectory() as out:
        cpu, printed = _run([*_PROVE, folder / "instances.csv", "--jobs=1", "--json", "--out", out])
        largest = max((path.stat().st_size for path in Path(out).glob("*.json")), default=0)
    results, rows = list(map(json.loads, printed.splitlines())), _rows(folder)
    require_agreement(len(results) == len(rows), f"{folder.name}: an instance could not be read")
    answers = Counter(result["answer"] for result in results)
    pairs = zip(results, rows, strict=True)
    opposed = sum({result["answer"], *row[3:4]} == {"sat", "unsat"} for result, row in pairs)
    decided = [float(r["seconds"]) for r in results if r["answer"] in ("sat", "unsat")]
    print_cells(
        [
            folder.name,
            f"{len(decided)} of {len(rows)}",
            f"{answers['unsat']} / {answers['sat']}",
            str(opposed),
            seconds(cpu),
            seconds(max(decided, default=0)),
            f"{largest / 10**6:.2f} MB",
        ]
    )


def against_marabou(folder: Path) -> None:
    """Each instance is a process of its own. One that gives no answer counts as the cap."""
    marabou = shutil.which("Marabou") or shutil.which("Marabou", path=Path(sys.executable).parent)
    if marabou is None:
        print_cells([folder.name, "skipped: pip install maraboupy"])
        return
    rows, times, decided = _rows(folder)[::_STRIDE], Counter[str](), Counter[str]()
    for network, query, *_ in rows:
        with TemporaryDirectory() as out:
            commands = {
                "ours": [*_PROVE, folder / query, "--network", folder / network, "--out", out],
                "theirs": [marabou, folder / network, folder / query, "--verbosity=0"],
            }
            answers = set()
            for side, command in commands.items():
                cpu, printed = _run(command, _CAP)
                answer = {"sat", "unsat"}.intersection(map(str.strip, printed.splitlines()))
                times[side] += cpu if answer else _CAP
                decided[side] += len(answer)
                answers |= answer
        require_agreement(len(answers) < 2, f"{network}, {query}")
    cells = [f"{decided[side]} in {seconds(times[side])}" for side in ("ours", "theirs")]
    print_cells([folder.name, str(len(rows)), *cells, f"{times['theirs'] / times['ours']:.2g}x"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.vnnlib", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help="the folders to run; none means all")
    parser.add_argument("--marabou", action="store_true", help="compare a sample with Marabou")
    options = parser.parse_args()
    found = {path.parent.name: path.parent for path in options.data.glob("*/instances.csv")}
    if not found or not found.keys() >= set(options.names):
        parser.error(f"the benchmarks in {options.data} are: {', '.join(sorted(found)) or 'none'}")
    if options.marabou:
        print_header("Benchmark", "Sample", "exactnet", "Marabou", "Speed-up")
    else:
        print_header(
            *("Benchmark", "Decided", "unsat / sat", "Against the list"),
            *("CPU time", "Longest", "Largest certificate"),
        )
    for name in options.names or sorted(found):
        (against_marabou if options.marabou else whole_list)(found[name])


if __name__ == "__main__":
    main()
