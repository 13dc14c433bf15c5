#!/bin/sh
# Mutation testing of the trusted code, in a copy. Needs `pip install 'mutmut==3.10.*'`.
# Usage: tests/campaign/mutation.sh FOLDER [PATTERN ...]
# A pattern looks like 'exactnet.kernel.rules.steps.*'. JOBS is the number of processes, 1 by default.
# It ends by printing the change that each surviving mutant makes.
set -eu
root=$(dirname "$0")/../..
copy=$1
shift
mkdir -p "$copy"
cp -Rp "$root/exactnet" "$root/tests" "$root/pyproject.toml" "$copy"
cp "$root/tests/campaign/mutmut.cfg" "$copy/setup.cfg"
cd "$copy"
ulimit -v 4000000  # a mutant may lose a size limit

# A survivor runs every test that reaches it, so leave out those that take 0.3 s or more.
if [ ! -e slow.txt ]; then
    python -m pytest -q --durations=0 --durations-min=0.3 $(grep -E '^ +tests/' setup.cfg) > durations.txt
    sed -n 's/^[0-9.]*s call  */--deselect=/p' durations.txt > slow.txt
fi

# mutmut never drops a check or takes the wrong end of an enclosure, so add those changes.
cat > mutate.py <<'END'
import libcst as cst
from mutmut.__main__ import cli
from mutmut.mutation.mutators import mutation_operators

OPPOSITE = {"low": "high", "high": "low", "min": "max", "max": "min"}


def last_name(node):
    return node.attr.value if isinstance(node, cst.Attribute) else getattr(node, "value", None)


def other_end(node):
    if node.attr.value in OPPOSITE:
        yield node.with_changes(attr=cst.Name(OPPOSITE[node.attr.value]))


def other_extreme(node):
    if last_name(node.func) in ("min", "max"):
        yield node.with_changes(func=cst.Name(OPPOSITE[last_name(node.func)]))


def dropped(node):
    if isinstance(node.value, cst.Call):
        yield cst.Pass()


mutation_operators += [
    (cst.Attribute, "name", other_end),
    (cst.Call, "name", other_extreme),
    (cst.Expr, "keyword", dropped),
]
cli()
END
python mutate.py run --max-children "${JOBS:-1}" "$@"
python tests/campaign/survivors.py .
