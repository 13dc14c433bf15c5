"""What the trusted code may contain, and that its refusals survive `python -O`."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TRUSTED = ("kernel", "claims", "statements")
FILES = sorted(path for name in TRUSTED for path in (ROOT / "exactnet" / name).rglob("*.py"))
LINEAR = ROOT / "exactnet" / "kernel" / "rules" / "linear"
INTEGER_ROUTINES = {
    *("int64", "uint8", "bool_", "array", "asarray", "zeros", "arange", "frombuffer"),
    *("stack", "concatenate", "split", "tile", "repeat", "where", "nonzero", "flatnonzero"),
    *("unique", "searchsorted", "abs", "add", "multiply", "minimum", "maximum", "einsum"),
}


def nodes_of(path):
    return list(ast.walk(ast.parse(path.read_text())))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_trusted_code_is_plain(path):
    depth = len(path.relative_to(ROOT / "exactnet").parts)
    for node in nodes_of(path):
        assert not isinstance(node, ast.Assert)
        assert not (isinstance(node, ast.Constant) and isinstance(node.value, float))
        assert not (isinstance(node, ast.Name) and node.id in ("float", "eval", "exec", "open"))
        if isinstance(node, ast.Raise) and node.exc:
            # Misread is a Rejected. The last two never leave the reading that they restart.
            assert ast.unparse(node.exc).startswith(
                ("Rejected(", "Misread(", "Varying(", "Pending(")
            )
        if isinstance(node, ast.Expr):  # an error that is built but never raised
            assert not ast.unparse(node).startswith("Rejected(")
        if isinstance(node, ast.ImportFrom) and node.level >= depth:
            assert node.level == depth and node.module.split(".")[0] in TRUSTED
        elif isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
            allowed = {
                *sys.stdlib_module_names,
                "gmpy2",
                *(["numpy"] if LINEAR in path.parents else []),
            }
            assert {name.split(".")[0] for name in names} <= allowed


def test_the_linear_rule_takes_only_integer_routines_from_numpy():
    nodes = [node for path in LINEAR.glob("*.py") for node in nodes_of(path)]
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "np"}
    assert {"int64", "einsum"} <= used <= INTEGER_ROUTINES
    made = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "np.zeros"]
    assert made and all(ast.unparse(call.args[1]) in ("np.int64", "np.bool_") for call in made)


def test_a_small_claim_is_proved_and_replayed_without_numpy():
    script = (
        "import sys, exactnet as en; "
        "assert en.prove('forall x, y, z in [0,1]: max(x, y, z) <= abs(x + y) + abs(z)'); "
        "assert en.error('relu(x) + relu(y) + abs(z)', 'x*y', '[0,1]^3', 3); "
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_the_quick_campaign_finds_no_fault_with_asserts_off():
    command = [sys.executable, "-O", "-m", "tests.campaign", "--quick"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "asserts are on: False" in done.stdout
    assert done.stdout.endswith("no fault found\n")
