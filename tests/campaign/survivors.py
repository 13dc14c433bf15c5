"""After a run of mutation.sh, show each surviving mutant that survivors.toml does not explain."""

import ast
import difflib
import json
import re
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

EXPLAINED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NOT_KILLED = (0, 5, 33)  # mutmut's exit codes: every test passed, or no test reaches the mutant


def without_zip_guards(code):
    """The kernel also uses `strict` for inequalities, so only zip's own keyword is dropped."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if type(node) is ast.Call and getattr(node.func, "id", None) == "zip":
            node.keywords = []
    return ast.unparse(tree)


def survivors(folder):
    """By function, the change that each survivor makes."""
    found = defaultdict(list)
    for record in sorted(Path(folder, "mutants").rglob("*.py.meta")):
        codes = json.loads(record.read_bytes())["exit_code_by_key"]
        tree = ast.parse(record.with_suffix("").read_bytes())
        bodies = {node.name: node.body for node in ast.walk(tree) if type(node) is ast.FunctionDef}
        for key in (key for key, code in codes.items() if code in NOT_KILLED):
            module, _, mutant = key.removeprefix("exactnet.").rpartition(".")
            original = re.sub(r"\d+$", "orig", mutant)
            old, new = (ast.unparse(bodies[name]) for name in (original, mutant))
            if without_zip_guards(new) == without_zip_guards(old):
                continue  # see the head of survivors.toml
            lines = difflib.ndiff(old.splitlines(), new.splitlines())
            function = re.sub(r"^x[_ǁ]|__mutmut_\d+$", "", mutant).replace("ǁ", ".")
            found[f"{module}.{function}"].append("\n".join(x for x in lines if x[0] in "+-"))
    return found


def unexplained(folder):
    return {
        function: changes
        for function, changes in survivors(folder).items()
        if len(changes) > len(EXPLAINED.get(function, ()))
    }


if __name__ == "__main__":
    left = unexplained(sys.argv[1])
    for function, changes in left.items():
        print(function, *changes, sep="\n")
    sys.exit("some survivors need a test or a reason" if left else None)
