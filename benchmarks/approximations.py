"""`exactnet.error` on a file of approximations, beside Sollya, in CPU time. Prints Markdown.

The file is a JSON list. Each case has `id`, `approximant`, `target`, `domain` and `relative`, and
may have `sup_error`, `bound` with `bound_holds`, and `sollya`: a call that gives the same figure.
"""

import argparse
import json
import resource
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import exactnet as en

from . import sollya
from .timing import Row, print_header, print_row, require_agreement, seconds, timed

_REFERENCE = 1e-7  # how far a listed figure may be from the truth


def ours(case: dict) -> tuple[float, float]:
    """The times for the sup error and for the bound, each 0 if it is not asked for."""
    claim, times = [case[key] for key in ("approximant", "target", "domain")], [0.0, 0.0]
    call = partial(en.error, *claim, relative=case["relative"])
    if "sup_error" in case:
        times[0], result = timed(call, clock=time.process_time)
        low, high = map(float, result.measured.get("sup_error", (1, 0)))
        listed = float(case["sup_error"])
        require_agreement(low * (1 - _REFERENCE) <= listed <= high * (1 + _REFERENCE), case["id"])
    if "bound" in case:
        times[1], result = timed(partial(call, case["bound"]), clock=time.process_time)
        wanted = "proved" if case["bound_holds"] else "refuted"
        require_agreement(result.verdict == wanted, case["id"])
    return times[0], times[1]


def theirs(call: str) -> float | None:
    """Sollya remembers what it has worked out, so each repeat is a new process.

    Its timer runs on while a busy machine keeps it waiting, so the CPU time past start-up caps it.
    """
    runs: list[tuple[float, float]] = []
    while len(runs) < 5 and sum(timer for timer, _ in runs) < 3:
        if (run := _run(call)) is None:
            return None
        runs.append(run)
    start_up = min(run[1] for _ in range(5) if (run := _run("0")))
    timer, used = map(min, zip(*runs, strict=True))
    return float(min(timer, max(used - start_up, 1e-3)))


def _run(call: str) -> tuple[float, float] | None:
    """Sollya's own timer, and the CPU time of its whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    answer = sollya.run("", "prec=165!;", call, sollya.PATIENCE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return answer and (answer.seconds, used)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.approximations", description=__doc__
    )
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).with_name("published.json")
    )
    cases, rows, slowest = json.loads(parser.parse_args().file.read_text()), [], {}
    print_header("Case", "Peer", "exactnet", "Peer's time", "Speed-up", "Peer's call")
    for case in cases:
        times = ours(case)
        slowest[case["id"]] = max(times)
        call = case.get("sollya") if sollya.is_installed() else None
        if call is not None:
            rows.append(
                Row(f"`{case['id']}`", "Sollya", times[0], theirs(call), call.split("(")[0])
            )
            print_row(rows[-1])
    if both := [(row.ours, row.theirs) for row in rows if row.theirs is not None]:
        means = map(geometric_mean, zip(*both, strict=True))
        print_row(Row(f"Geometric mean of {len(both)}", "Sollya", *means))
    worst = max(slowest, key=slowest.__getitem__)
    print(f"\nAll {len(cases)} cases agree. The median takes {seconds(median(slowest.values()))},")
    print(f"and the slowest, `{worst}`, takes {seconds(slowest[worst])}.")


if __name__ == "__main__":
    main()
