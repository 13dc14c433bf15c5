"""`exactnet.best` beside Sollya and baryrat, in CPU time. Prints Markdown.

Ours includes the proof of both bounds and its replay. Sollya's `remez` with `supnorm` proves the
upper one alone, and baryrat proves neither.
"""

import argparse
import contextlib
import io
import json
import time
import warnings
from fractions import Fraction
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import exactnet as en

from . import sollya
from .approximations import summarise, theirs
from .timing import Row, print_cells, print_header, print_row, require_agreement, seconds, timed

_AGREEMENT = 1e-5
# Targets, in a spelling that both programs read, each with its interval and its degrees.
_POLYNOMIALS = [
    ("expm1(x)", "1/8", "3/2", (3, 11)),
    ("10^x", "-1/8", "1/8", (5, 9)),
    ("exp(-x^2/2)", "-3", "3", (14, 30)),
    ("log2(x)", "3/4", "3/2", (8, 21)),
    ("log(1 + exp(x))", "-4", "6", (10, 24)),
    ("sinh(x)", "1/2", "5", (7, 16)),
    ("cos(x) + 2", "0", "12", (13, 36)),
    ("tan(x)", "1/8", "5/4", (6, 18)),
    ("acos(x)", "-1/2", "3/4", (4, 15)),
    ("asinh(x)", "1/4", "8", (9, 28)),
    ("x^(1/3)", "1", "8", (2, 12)),
    ("1/(2 + sin(x))", "-2", "3", (10, 44)),
    ("erfc(x)", "0", "2", (6, 19)),
    ("x/(1 + exp(-x))", "1/2", "8", (8, 20)),
    ("exp(sin(2*x))", "-1", "2", (17, 50)),
    ("exp(x/2) + x", "0", "3", (4, 12)),
    ("log(3 + x)", "-1", "2", (5, 14)),
    ("sqrt(2 + x)", "0", "4", (6, 16)),
    ("atan(x)", "1/4", "2", (7, 20)),
    ("cosh(x)", "1/2", "3", (5, 13)),
    ("1/(1 + x^2)", "1/2", "3", (8, 22)),
    ("tanh(x)", "1/4", "3", (9, 25)),
    ("sin(x) + 2", "-1", "5", (8, 18)),
    ("erf(x)", "1/4", "2", (6, 15)),
    ("2^(-x)", "0", "1", (3, 10)),
]
# The search was not tuned on these.
_HELD_OUT = [
    ("exp(-x)", "0", "2", (3, 11)),
    ("log1p(x)", "1/4", "1", (6, 17)),
    ("sin(x)", "1/8", "3/2", (5, 13)),
    ("cos(x/2)", "-1", "2", (4, 10)),
    ("1/sqrt(x)", "1", "4", (7, 19)),
    ("asin(x)", "1/8", "5/8", (8, 16)),
    ("atanh(x)", "1/10", "1/2", (5, 14)),
    ("x*exp(x)", "1/2", "2", (6, 15)),
    ("erf(x/2) + 1", "-1", "3", (9, 26)),
    ("1/(1 + exp(-x))", "-2", "5", (12, 32)),
    ("sqrt(1 + x^2)", "0", "2", (7, 23)),
    ("exp(cos(x))", "0", "3", (10, 40)),
    ("log(x)/x", "2", "6", (4, 20)),
    ("atan(exp(x))", "-1", "2", (9, 27)),
    ("log10(x)", "2", "10", (3, 35)),
]
# Each with the same function for numpy, and its types.
_QUOTIENTS = [
    ("sqrt(x)", lambda np, x: np.sqrt(x), "0", "1", ((6, 6), (16, 16), (40, 40))),
    ("x^(3/4)", lambda np, x: x**0.75, "0", "1", ((4, 4), (12, 12))),
    ("log(x)", lambda np, x: np.log(x), "1/64", "1", ((3, 3), (6, 5))),
    ("exp(x)", lambda np, x: np.exp(x), "-6", "2", ((2, 3), (5, 5))),
    ("atan(x)", lambda np, x: np.arctan(x), "1/2", "16", ((3, 3), (5, 4))),
    ("1/sqrt(x)", lambda np, x: 1 / np.sqrt(x), "1/1024", "1", ((4, 4), (8, 8))),
    ("cos(x)", lambda np, x: np.cos(x), "0", "5", ((4, 4), (6, 4))),
]


def ours(*question: str, relative: bool = False) -> tuple[float, float]:
    """The time, and the least error."""
    took, result = timed(partial(en.best, *question, relative=relative), clock=time.process_time)
    require_agreement(result.verdict == "proved", " ".join(question))
    return took, float(result.measured["best_error"].upper)


def polynomials(cases) -> list[Row]:
    """With absolute and relative errors in turn. Sollya gets its fastest precision that agrees."""
    rows: list[Row] = []
    print_header("Polynomial", "Peer", "exactnet", "Peer's time", "Speed-up", "Peer's bits")
    for target, low, high, degrees in cases:
        for degree in degrees:
            relative = len(rows) % 4 in (1, 2) and target != "log2(x)"
            mode, interval = "relative" if relative else "absolute", f"[{low};{high}]"
            took, error = ours(
                target, f"[{low},{high}]", f"polynomials({degree})", relative=relative
            )
            aim, weight = ("1", f"1/({target})") if relative else (target, "1")
            fit = f"remez({aim}, {degree}, {interval}, {weight}, 1e-6)"
            call, runs = f"supnorm({fit}, {target}, {interval}, {mode}, 1e-6)", []
            for bits in (64 + 3 * degree, 165 + 4 * degree) if sollya.is_installed() else ():
                if (answer := theirs(call, bits)) is None:  # out of time, and more bits take longer
                    break
                peer, ends = answer
                if ends and abs(ends[1] / error - 1) < _AGREEMENT:
                    runs.append((peer, str(bits)))
            name = f"`{target}`, degree {degree}, {mode}"
            rows.append(Row(name, "Sollya", took, *min(runs, default=(None, "none"))))
            print_row(rows[-1])
    return [row for row in rows if row.theirs]


def quotients() -> list[Row]:
    rows: list[Row] = []
    print_header("Quotient", "Peer", "exactnet", "Peer's time", "Speed-up", "Peer's result")
    for target, function, low, high, types in _QUOTIENTS:
        for degrees in types:
            took, error = ours(target, f"[{low},{high}]", f"rational_functions{degrees}")
            ends = tuple(float(Fraction(end)) for end in (low, high))
            peer, note = (
                _brasil(function, ends, degrees, error) if find_spec("baryrat") else (None, "")
            )
            rows.append(Row(f"`{target}`, type {degrees}", "baryrat", took, peer, note))
            print_row(rows[-1])
    return [row for row in rows if row.theirs]


def _brasil(function, ends, degrees, error) -> tuple[float | None, str]:
    import baryrat
    import numpy as np

    call = partial(baryrat.brasil, partial(function, np), ends, degrees, tol=1e-6, info=True)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        took, (_, found) = timed(partial(call, maxiter=3000), clock=time.process_time)
    gap = abs(found.error / error - 1)
    return (took, "agrees") if gap < _AGREEMENT else (None, f"{gap:.0e} off after {seconds(took)}")


def listed(path: Path) -> None:
    """A JSON list of cases with `target`, `domain`, `among` and `best_error`."""
    print_header(path.name, "Class", "Least error", "exactnet")
    for case in json.loads(path.read_text()):
        took, error = ours(case["target"], case["domain"], case["among"])
        require_agreement(abs(float(case["best_error"]) / error - 1) < 1.1e-6, case["target"])
        print_cells([f"`{case['target']}`", f"`{case['among']}`", f"{error:.6g}", seconds(took)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.best", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    for path in parser.parse_args().files:
        listed(path)
    groups = {
        "Polynomials, beside Sollya": polynomials(_POLYNOMIALS),
        "Held-out polynomials, beside Sollya": polynomials(_HELD_OUT),
        "Quotients, beside baryrat": quotients(),
    }
    print_header("Cases", "Wins", "Losses", "exactnet", "Peer", "Speed-up", "Worst", "Best")
    for name, rows in groups.items():
        summarise(name, rows)


if __name__ == "__main__":
    main()
