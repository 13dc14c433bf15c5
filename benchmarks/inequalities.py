"""Inequalities from other provers' suites, against z3.

    python -m benchmarks.inequalities FILE [ID ...]

FILE is a JSON list of problems, each with an `id`, a `claim` and whether it `holds`. Times are CPU
times in a warm process. Ours include reading the claim and replaying the certificate. z3 reads the
claim's goals as SMT-LIB text, if they have only the gates of arithmetic.
"""

import argparse
import json
import signal
import time
from collections.abc import Callable, Sequence
from functools import partial, reduce
from importlib.util import find_spec
from operator import add, eq, ge, gt, mul, ne
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import exactnet as en
from exactnet.claims.sequent import Goal
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.terms import Terms, variable
from exactnet.request import claim_request

from .timing import print_cells, print_header, require_agreement, seconds, timed

_PATIENCE = 10  # seconds
_ARITHMETIC = {"product", "polynomial", "inverse", "relu", "floor"}


class Answer(NamedTuple):
    time: float
    verdict: str

    @property
    def is_decided(self) -> bool:
        return self.verdict != "unknown"


class _OutOfTime(BaseException):
    pass


def _answer(work: Callable[[], str]) -> Answer:
    return Answer(*timed(work, repeats=3, budget=0.5, clock=time.process_time))


def _ours(claim: str) -> str:
    start = time.process_time()

    def interrupt(*_: object) -> None:  # a timer of CPU time would make that clock coarse
        if time.process_time() - start > _PATIENCE:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise _OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, _PATIENCE, 0.1)
    try:
        return en.prove(claim).verdict
    except _OutOfTime:
        return "unknown"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _counterexample(terms: Terms, goal: Goal) -> str:
    """The SMT-LIB query for a point where the goal fails."""
    import z3

    values = {
        -1 - i: z3.ToReal(z3.Int(f"x{i}"))
        if ("integer", variable(i)) in goal.hypotheses
        else z3.Real(f"x{i}")
        for i in range(goal.dimension)
    }

    def term(poly: Poly) -> Any:
        summands = (
            reduce(mul, (values[name] for name, n in m for _ in range(n)), z3.RealVal(str(c)))
            for m, c in poly.coefficients.items()
        )
        return reduce(add, summands, z3.RealVal(0))

    for name in terms.reachable(fact.poly for fact in (*goal.hypotheses, *goal.facts))[1]:
        gate, arguments, parameter = terms.atoms[name]
        z = term(arguments[0])
        match gate:
            case "product":
                values[name] = z * term(arguments[1])
            case "polynomial":
                values[name] = z3.RealVal(0)
                for c in reversed(parameter):
                    values[name] = values[name] * z + z3.RealVal(str(c))
            case "inverse":
                values[name] = 1 / z
            case "relu":
                values[name] = z3.If(z > 0, z, 0)
            case "floor":
                values[name] = z3.ToReal(z3.ToInt(z))
    relations = {">=": ge, ">": gt, "=": eq, "!=": ne, "integer": lambda z, _: z3.IsInt(z)}
    assumed, shown = (
        z3.And([relations[fact.relation](term(fact.poly), 0) for fact in facts])
        for facts in (goal.hypotheses, goal.facts)
    )
    solver = z3.Solver()
    solver.add(z3.simplify(z3.And(assumed, z3.Not(shown))))
    return str(solver.sexpr())


def _z3(queries: Sequence[str]) -> str:
    import z3

    for query in queries:
        solver = z3.Solver()
        solver.set(timeout=1000 * _PATIENCE)
        solver.from_string(query)
        if (outcome := solver.check()) != z3.unsat:
            return "refuted" if outcome == z3.sat else "unknown"
    return "proved"


def _theirs(claim: str) -> Answer | None:
    goals = claim_request(claim, {}, "claim", ()).goals()
    polys = [fact.poly for goal in goals.refutable for fact in (*goal.hypotheses, *goal.facts)]
    if find_spec("z3") is None or not goals.terms.gates(polys) <= _ARITHMETIC:
        return None
    return _answer(partial(_z3, [_counterexample(goals.terms, g) for g in goals.refutable]))


def _summarise(rows: Sequence[tuple[Answer, Answer | None]]) -> None:
    both = [(ours, theirs) for ours, theirs in rows if theirs and theirs.is_decided]
    rest = [ours for ours, theirs in rows if not (theirs and theirs.is_decided)]
    print_header("Problems", "Count", "exactnet decides", "Its median", "z3's median")
    for name, answers, peers in (
        ("that z3 decides", [ours for ours, _ in both], [theirs for _, theirs in both]),
        ("the rest", rest, []),
    ):
        medians = [seconds(median(a.time for a in s)) if s else "-" for s in (answers, peers)]
        print_cells([name, str(len(answers)), str(sum(a.is_decided for a in answers)), *medians])


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.inequalities",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("ids", nargs="*", help="run only these problems")
    parser.add_argument("--alone", action="store_true", help="leave z3 out")
    options = parser.parse_args()
    problems = {problem["id"]: problem for problem in json.loads(options.file.read_text())}
    for name in set(options.ids) - problems.keys():
        parser.error(f"the file has no problem {name!r}")
    rows = []
    print_header("Problem", "exactnet", "Time", "z3", "Time")
    for name in options.ids or problems:
        claim, cells = problems[name]["claim"], [name]
        rows.append((_answer(partial(_ours, claim)), None if options.alone else _theirs(claim)))
        for answer in rows[-1]:
            wrong = "refuted" if problems[name]["holds"] else "proved"
            require_agreement(answer is None or answer.verdict != wrong, name)
            cells += [answer.verdict, seconds(answer.time)] if answer else ["-", "-"]
        print_cells(cells)
    _summarise(rows)


if __name__ == "__main__":
    main()
