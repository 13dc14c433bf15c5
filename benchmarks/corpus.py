"""Pin the prover's behaviour on many requests, and compare two versions of it. Prints Markdown.

The corpus is the catalogue at its defaults, the example lemmas, and any files that are named:
`.claims` files, `instances.csv` (a sample), and JSON lists of claims or of approximations. Only the
public API is used, so a record can also be made with an earlier release.
"""

import argparse
import csv
import json
import logging
import multiprocessing
import re
import resource
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import exactnet as en
from exactnet.catalog.index import CATALOG

from .timing import print_cells, print_header, seconds

Case = tuple[str, Callable[[], en.Result]]

_EXAMPLES = Path(__file__).parents[1] / "examples/other_papers/lemmas.claims"
_SAMPLE = 4  # instances of one VNN-LIB benchmark
_DECIDED = ("proved", "refuted")


def cases_in(path: Path) -> Iterator[Case]:
    if path.suffix == ".claims":
        for name in re.findall(r"^claim\s+([^\s:]+)", path.read_text(), re.MULTILINE):
            yield name, partial(_only, path, name)
    elif path.suffix == ".csv":
        rows = [row for row in csv.reader(path.read_text().splitlines()) if ".vnnlib" in row[1]]
        for network, query, *_ in rows[:: -(-len(rows) // _SAMPLE)]:
            yield f"{network} {query}", partial(_only, path.parent / query, f=path.parent / network)
    else:
        for case in json.loads(path.read_text()):
            yield from _listed(case, path.parent)


def _listed(case: dict, folder: Path) -> Iterator[Case]:
    if "claim" in case:
        networks = {name: folder / file for name, file in case.get("networks", {}).items()}
        yield case["id"], partial(en.prove, case["claim"], **networks)
        return
    claim = [case[key] for key in ("approximant", "target", "domain")]
    call = partial(en.error, *claim, relative=case["relative"])
    if "sup_error" in case:
        yield case["id"], call
    if "bound" in case:
        yield f"{case['id']} bound", partial(call, case["bound"])


def _only(path: Path, *names: str, **networks: Path) -> en.Result:
    (result,) = en.prove_file(path, *names, **networks).values()
    return result


class _Trace(logging.Handler):
    """Counts the outermost attempts' effort, and notes which tactics won."""

    def __init__(self) -> None:
        super().__init__()
        self.winners, self.effort = dict[str, None](), 0

    def emit(self, record: logging.LogRecord) -> None:
        attempt = vars(record)
        if attempt.get("depth") == 0:
            self.effort += attempt["effort"]
            if attempt["outcome"] in _DECIDED:
                self.winners[attempt["tactic"]] = None


def _measure(call: Callable[[], en.Result], cap: int, pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (cap, cap))
    logger, trace, start = logging.getLogger("exactnet.prover"), _Trace(), time.process_time()
    logger.addHandler(trace)
    logger.setLevel(logging.INFO)
    try:
        result = call()
        error = result.measured.get("sup_error")
        found = {"verdict": result.verdict, "enclosure": error and str(error)}
    except en.BadInput:
        found = {"verdict": "refused"}
    found |= {"tactics": list(trace.winners), "effort": trace.effort}
    pipe.send(found | {"seconds": time.process_time() - start})


def measured(call: Callable[[], en.Result], cap: int) -> dict:
    """In a process of its own, which is stopped after so many seconds of CPU."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_measure, args=(call, cap, sender))
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        return {"verdict": "crashed" if child.exitcode == 1 else "stopped", "seconds": cap}
    finally:
        child.join()


def compare(old: dict, new: dict) -> None:
    """Times are summed over the requests that both decide."""
    print_header("Source", "Requests", "Decided before", "Decided now", "Time before", "Time now")
    sums, lost = dict[str, Counter](), []
    for name in filter(old.__contains__, new):
        before, now = (record[name]["verdict"] in _DECIDED for record in (old, new))
        lost += [name] if before and old[name]["verdict"] != new[name]["verdict"] else []
        row = {"requests": 1, "before": before, "now": now}
        if before and now:
            row |= {"old": old[name]["seconds"], "new": new[name]["seconds"]}
        for source in (name.split(": ")[0], "all"):
            sums.setdefault(source, Counter()).update(row)
    for source, row in sorted(sums.items(), key=lambda item: item[0] == "all"):
        counts = [str(int(row[key])) for key in ("requests", "before", "now")]
        print_cells([source, *counts, seconds(row["old"]), seconds(row["new"])])
    if lost:
        raise SystemExit(f"verdicts lost or changed: {', '.join(lost)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    parser.add_argument("record", type=Path, help="a JSON file; what it holds is not run again")
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--against", type=Path, help="an earlier record")
    parser.add_argument("--cap", type=int, default=20, help="seconds of CPU for one request")
    parser.add_argument("--only", default="", help="a regular expression for the names to run")
    given = parser.parse_args()
    cases = {f"catalogue: {name}": partial(en.check, name) for name in CATALOG}
    for path in (_EXAMPLES, *given.files):
        cases |= {f"{path.parent.name}/{path.name}: {name}": call for name, call in cases_in(path)}
    for package in ("numpy", "networkx", "onnx", "sympy"):  # so that no request pays for these
        import_module(package)
    en.error("x", "sin(x)", "[0,1]")
    record = json.loads(given.record.read_text()) if given.record.exists() else {}
    for name, call in cases.items():
        if name not in record and re.search(given.only, name):
            record[name] = measured(call, given.cap)
            given.record.write_text(json.dumps(record, indent=1))
    compare(json.loads(given.against.read_text()) if given.against else record, record)


if __name__ == "__main__":
    main()
