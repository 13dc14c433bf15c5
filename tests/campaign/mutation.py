"""Mutation testing of the trusted code: `python -m tests.campaign.mutation FOLDER [FILE ...]`.

One run of the tests records which reach each line. Then each mutant is patched into a forked
process, where the tests that are most particular to its line run for a few seconds. No source file
changes. FOLDER keeps the recording and the outcomes, so a second run tries only the survivors.
New tests join the recording. Delete it after a change to the code. The survivors are printed.
"""

import argparse
import ast
import copy
import gc
import json
import os
import pickle
import resource
import signal
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType

import coverage
import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parents[2]
TRUSTED = [ROOT / "exactnet" / name for name in ("kernel", "claims", "statements")]
TESTS = """kernel claims statements catalog released prover test_forgeries.py test_faults.py
    network/test_families.py cli/test_vnnlib_command.py"""

NAMES = {"low": "high", "min": "max", "round_down": "round_up", "any": "all"}
NAMES |= {new: old for old, new in NAMES.items()}
OPERATORS = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.NotEq, ast.Add: ast.Sub}
OPERATORS |= {new: old for old, new in OPERATORS.items()}


def replacements(node):
    """The wrong versions of one node."""

    def changed(**fields):
        other = copy.copy(node)
        vars(other).update(fields)
        return other

    match node:
        case ast.Expr(value=ast.Call()) | ast.Raise():
            yield ast.Pass()
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(attr=NAMES[name])
        case ast.Call(func=ast.Name(id=name)) if name in NAMES:
            yield changed(func=ast.Name(NAMES[name], ast.Load()))
        case ast.Call(func=ast.Name(id="abs"), args=[inner]):
            yield inner
        case ast.UnaryOp(op=ast.Not() | ast.USub()):
            yield node.operand
        case ast.BoolOp(values=values):
            for index in range(len(values)):
                rest = values[:index] + values[index + 1 :]
                yield changed(values=rest) if len(rest) > 1 else rest[0]
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield changed(op=OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                if type(op) in OPERATORS:
                    yield changed(ops=[*ops[:index], OPERATORS[type(op)](), *ops[index + 1 :]])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)


def is_bookkeeping(node):
    """Work estimates, messages and `zip`'s second guard, on which no verdict depends."""
    if isinstance(node, ast.Expr):
        node = node.value
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2].startswith("spend")
    return isinstance(node, ast.JoinedStr)


def sites(parent, inside=False, line=0):
    """Each node within a function: the list or fields that hold it, its key there, and its line."""
    inside = inside or isinstance(parent, ast.FunctionDef | ast.Lambda)
    is_zip = isinstance(parent, ast.Call) and ast.unparse(parent.func) == "zip"
    for field, value in ast.iter_fields(parent):
        if field in ("decorator_list", "returns") or isinstance(value, ast.arguments):
            continue
        if is_zip and field == "keywords":
            continue
        holder, keys = (
            (value, range(len(value))) if type(value) is list else (vars(parent), [field])
        )
        for key in keys:
            node = holder[key]
            if isinstance(node, ast.AST) and not is_bookkeeping(node):
                here = getattr(node, "lineno", line)
                if inside:
                    yield holder, key, here
                yield from sites(node, inside, here)


def mutants(path):
    """Each mutant's line, its description, and a function that compiles it."""
    tree = ast.parse(path.read_bytes())
    for holder, key, line in list(sites(tree)):
        old = holder[key]
        for new in replacements(old):

            def compiled(holder=holder, key=key, new=new):
                holder[key] = ast.copy_location(new, holder[key])
                return compile(ast.fix_missing_locations(tree), path, "exec")

            change = f"{ast.unparse(old)[:150]}  ->  {ast.unparse(new)[:150]}"
            yield line, f"{line}:{old.col_offset}: {change}", compiled


def functions_in(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from functions_in(constant)


def by_place(module):
    """Each code object, by its name, its line, and how many such come before it."""
    seen, found = Counter(), {}
    for code in functions_in(module):
        place = (code.co_qualname, code.co_firstlineno)
        seen[place] += 1
        found[*place, seen[place]] = code
    return found


def patch(path, live, mutant):
    places = {
        code: place for place, code in by_place(compile(path.read_bytes(), path, "exec")).items()
    }
    new = by_place(mutant)
    for function in live:
        with suppress(
            KeyError, ValueError
        ):  # a closure that has changed is made anew by its parent
            function.__code__ = new[places[function.__code__]]


def passes(item):
    return not any(report.failed for report in runtestprotocol(item, log=False))


def in_child(action, *arguments):
    """Whether the action returns true, in a process of its own."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))  # a mutant may lose a size limit
        os._exit(0 if action(*arguments) else 1)
    finally:
        os._exit(1)


class Campaign:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, folder, paths, seconds):
        self.folder, self.paths, self.seconds = folder, paths, seconds
        self.outcomes = {}

    def record(self, items):
        tracer = coverage.Coverage(None, branch=True, include=[f"{top}/*" for top in TRUSTED])
        durations, arcs = self.recording()
        for name, item in items.items():
            if name in durations:
                continue
            started = time.process_time()
            with tracer.collect():
                if not passes(item):
                    continue
            durations[name] = time.process_time() - started
            data = tracer.get_data()
            for file in data.measured_files():
                arcs.setdefault(file, {})[name] = data.arcs(file)
            data.erase()
        return (self.folder / "recording").write_bytes(pickle.dumps((durations, arcs)))

    def recording(self):
        saved = self.folder / "recording"
        return pickle.loads(saved.read_bytes()) if saved.exists() else ({}, {})

    def pytest_runtestloop(self, session):
        items = {item.nodeid: item for item in session.items}
        in_child(self.record, items)
        durations, arcs = self.recording()
        functions = [one for one in gc.get_objects() if type(one) is FunctionType]
        gc.freeze()
        for path in self.paths:
            live = [one for one in functions if one.__code__.co_filename == str(path)]
            reach = {
                name: found for name, found in arcs.get(str(path), {}).items() if name in items
            }
            self.try_file(path, live, reach, durations, items)
        return True

    def try_file(self, path, live, reach, durations, items):
        name = path.relative_to(ROOT / "exactnet").as_posix()
        saved = self.folder / f"{name.replace('/', '.')}.json"
        survives = json.loads(saved.read_bytes()) if saved.exists() else {}
        counts = Counter(arc for found in reach.values() for arc in found)
        rarity = {test: sum(1 / counts[arc] for arc in found) for test, found in reach.items()}
        at_line = defaultdict(Counter)
        for test, found in reach.items():
            for arc in found:
                at_line[arc[0]][test] += 10 / counts[arc]

        def run(compiled, tests):
            patch(path, live, compiled())
            deadline = time.process_time() + self.seconds
            for test in tests:
                signal.setitimer(signal.ITIMER_VIRTUAL, 1 + 3 * durations[test])
                if not passes(items[test]):
                    return False
                if time.process_time() > deadline:
                    break
            return True

        if not in_child(run, lambda: compile(path.read_bytes(), path, "exec"), list(reach)):
            raise RuntimeError(f"the tests of {name} fail with no mutant")
        outcomes = {}
        for line, change, compiled in mutants(path):
            here = {t: n for t, n in at_line[line].items() if durations[t] < 2 * self.seconds}
            tests = sorted(here, key=lambda t: (durations[t] + 0.005) / (here[t] + rarity[t]))
            outcomes[change] = survives.get(change, True) and in_child(run, compiled, tests)
        saved.write_text(json.dumps(outcomes, indent=0))
        self.outcomes |= {f"{name}:{change}": alive for change, alive in outcomes.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--seconds", type=float, default=2, help="of tests, for one mutant")
    parser.add_argument("--tests", nargs="+", default=TESTS.split(), help="paths under tests/")
    given = parser.parse_args()
    given.folder.mkdir(exist_ok=True)
    paths = given.files or sorted(path for top in TRUSTED for path in top.rglob("*.py"))
    # A module that is imported late must be patched too, and no mutant should wait for the prover.
    for path in [*paths, *(ROOT / "exactnet" / "prover").rglob("[!_]*.py")]:
        __import__(".".join(path.resolve().relative_to(ROOT).with_suffix("").parts))
    campaign = Campaign(given.folder, [path.resolve() for path in paths], given.seconds)
    tests = [str(ROOT / "tests" / name) for name in given.tests]
    skipped = f"--ignore={ROOT}/tests/kernel/test_trust.py"  # it reads files and starts processes
    if pytest.main([*tests, skipped, "-qq", "--tb=no", "-pno:cacheprovider"], [campaign]):
        raise SystemExit("the tests could not be collected")
    survivors = [change for change, alive in campaign.outcomes.items() if alive]
    print(*survivors, f"{len(survivors):,} of {len(campaign.outcomes):,} survive", sep="\n")


if __name__ == "__main__":
    main()
