"""`exactnet.error` beside Sollya, in CPU time, on sets of approximations. Prints Markdown.

One set is fitted here by Sollya's Remez algorithm, and another is in published.json. Any further
file is a JSON list like it. Each case has `id`, `approximant`, `target`, `domain` and `relative`,
and may have `sup_error`, `bound` with `bound_holds`, and `sollya`: a call for the same figure.
"""

import argparse
import json
import resource
import time
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean, median

import exactnet as en

from . import sollya
from .timing import Row, print_cells, print_header, print_row, require_agreement, seconds, timed

_REFERENCE = 1e-7  # how far a listed figure may be from the truth

_PATIENCE = 20  # seconds
_SMALL = 0.02  # seconds; a case is called small if Sollya takes less
# Targets, in a spelling that both programs read, each with its interval and its degrees.
_FITTED = [
    ("exp(x)", "0", "1", (4, 9, 40)),
    ("exp(-x^2)", "0", "2", (8, 16)),
    ("2^x", "-1/2", "1/2", (5, 11)),
    ("log(x)", "1/2", "3/4", (6, 12)),
    ("log10(x)", "2", "4", (7, 30)),
    ("sin(x)", "1/8", "3/2", (5, 12, 60)),
    ("cos(x)", "-3/4", "3/4", (6, 10)),
    ("tan(x)", "1/4", "3/4", (8,)),
    ("atan(x)", "1/2", "2", (7, 20)),
    ("asin(x)", "1/4", "1/2", (9,)),
    ("sqrt(x)", "1", "4", (4, 14)),
    ("1/sqrt(x)", "1/2", "1", (3, 8)),
    ("tanh(x)", "1/2", "3", (10,)),
    ("cosh(x)", "-2", "2", (8,)),
    ("erf(x)", "1/2", "2", (9,)),
    ("erfc(x)", "1", "3", (12,)),
    ("1/(1 + exp(-x))", "-4", "4", (7, 25)),
    ("1/(1 + 25*x^2)", "-1", "1", (20, 100)),
    ("log(1 + exp(x))", "-3", "3", (6,)),
    ("x*exp(x)*cos(3*x) + 9", "-1", "1", (15,)),
]


def fitted() -> list[dict]:
    """Minimax polynomials, with absolute and relative errors in turn. Short ones are in float64."""
    cases: list[dict] = []
    for target, low, high, degrees in _FITTED:
        for degree in degrees:
            relative, interval = len(cases) % 2 == 1, f"[{low};{high}]"
            problem = f"1, {degree}, {interval}, 1/({target})" if relative else ""
            fit = f"remez({problem or f'{target}, {degree}, {interval}'})"
            kind = "D" if degree <= 16 else 8 * degree
            setup = f"prec={165 + 6 * degree}!; p = roundcoefficients({fit}, [|{kind}...|]);"
            answer = sollya.run("", f"{setup} display=hexadecimal!;", "horner(p)", 600)
            if answer is None:
                raise SystemExit(f"Sollya did not fit {target} at degree {degree}")
            mode = "relative" if relative else "absolute"
            call = f"supnorm({answer.text}, {target}, {interval}, {mode}, 1e-6)"
            sides = {"approximant": answer.text, "target": target, "domain": f"[{low},{high}]"}
            name = f"{target}, degree {degree}, {mode}"
            peer = {"sollya": call, "precision": 165 if degree <= 20 else 10 * degree}
            cases.append({"id": name, **sides, "relative": relative, **peer})
    return cases


def ours(case: dict) -> tuple[float, float, tuple[float, float]]:
    """The times for the sup error and for the bound, each 0 if it is not asked for; the error."""
    claim, times = [case[key] for key in ("approximant", "target", "domain")], [0.0, 0.0]
    call, low, high = partial(en.error, *claim, relative=case["relative"]), 0.0, 0.0
    if "sup_error" in case or "bound" not in case:
        times[0], result = timed(call, clock=time.process_time)
        low, high = map(float, result.measured.get("sup_error", (1, 0)))
        listed = float(case.get("sup_error", low))
        require_agreement(low * (1 - _REFERENCE) <= listed <= high * (1 + _REFERENCE), case["id"])
    if "bound" in case:
        times[1], result = timed(partial(call, case["bound"]), clock=time.process_time)
        wanted = "proved" if case["bound_holds"] else "refuted"
        require_agreement(result.verdict == wanted, case["id"])
    return times[0], times[1], (low, high)


def with_l1(case: dict) -> float:
    """The time for the sup error, if the L1 error is read too."""
    call = partial(en.error, case["approximant"], case["target"], case["domain"])
    return timed(lambda: dict(call(relative=case["relative"]).measured), clock=time.process_time)[0]


def theirs(call: str, precision: int) -> tuple[float, tuple[float, float] | None] | None:
    """Sollya remembers what it has worked out, so each repeat is a new process.

    Its timer runs on while a busy machine keeps it waiting, so the CPU time past start-up caps it.
    """
    runs: list[tuple[sollya.Answer, float]] = []
    while len(runs) < 5 and sum(answer.seconds for answer, _ in runs) < 3:
        if (run := _run(call, precision)) is None:
            return None
        runs.append(run)
    timer, used = min(answer.seconds for answer, _ in runs), min(used for _, used in runs)
    return min(timer, max(used - _start_up(), 1e-3)), sollya.enclosure(runs[0][0].text)


@cache
def _start_up() -> float:
    return min(run[1] for _ in range(15) if (run := _run("0", 165)))


def _run(call: str, precision: int) -> tuple[sollya.Answer, float] | None:
    """Sollya's answer with its own timer, and the CPU time of its whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    answer = sollya.run("", f"prec={precision}!;", call, _PATIENCE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return answer and (answer, used)


def compare(name: str, cases: list[dict]) -> list[Row]:
    """Print a row for each case that has a call of Sollya's, and return those that it answers."""
    rows, slowest = [], {}
    print_header(name, "Peer", "exactnet", "Peer's time", "Speed-up", "Peer's call")
    for case in cases:
        *times, (low, high) = ours(case)
        slowest[case["id"]] = max(times)
        if "sollya" in case and sollya.is_installed():
            peer, ends = theirs(case["sollya"], case.get("precision", 165)) or (None, None)
            if "sup_error" not in case:  # its figure is then the only check on ours
                peer = peer if ends else None
                require_agreement(not ends or (ends[0] <= high and low <= ends[1]), case["id"])
            rows.append(
                Row(f"`{case['id']}`", "Sollya", times[0], peer, case["sollya"].split("(")[0])
            )
            print_row(rows[-1])
    worst = max(slowest, key=slowest.__getitem__)
    print(f"\nAll {len(cases)} cases agree. The median takes {seconds(median(slowest.values()))},")
    print(f"and the slowest, `{worst}`, takes {seconds(slowest[worst])}.")
    return [row for row in rows if row.theirs is not None]


def summarise(name: str, rows: list[Row]) -> None:
    if pairs := [(row.ours, row.theirs or 0) for row in rows]:
        own, peer = map(geometric_mean, zip(*pairs, strict=True))
        ratios = [b / a for a, b in pairs]
        wins = sum(ratio > 1 for ratio in ratios)
        figures = [
            f"{float(f'{ratio:.2g}'):g}x" for ratio in (peer / own, min(ratios), max(ratios))
        ]
        print_cells([name, str(wins), str(len(rows) - wins), seconds(own), seconds(peer), *figures])


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.approximations", description=__doc__
    )
    parser.add_argument("files", nargs="*", type=Path)
    paths = [Path(__file__).with_name("published.json"), *parser.parse_args().files]
    sets = {path.stem: json.loads(path.read_text()) for path in paths}
    sets |= {"fitted": fitted()} if sollya.is_installed() else {}
    groups = {name: compare(name, cases) for name, cases in sets.items()}
    rows = [row for group in groups.values() for row in group]
    small = [row for row in rows if (row.theirs or 0) < _SMALL]
    groups[f"Sollya under {seconds(_SMALL)}"] = small
    cases = {f"`{case['id']}`": case for group in sets.values() for case in group}
    groups["The same, with our L1 error"] = [r._replace(ours=with_l1(cases[r.work])) for r in small]
    groups["The others"] = [r for r in rows if (r.theirs or 0) >= _SMALL]
    print_header("Cases", "Wins", "Losses", "exactnet", "Sollya", "Speed-up", "Worst", "Best")
    for name, group in (groups | {"All": rows}).items():
        summarise(name, group)


if __name__ == "__main__":
    main()
