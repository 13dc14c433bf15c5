#!/bin/sh
# Mutation testing of the trusted code, in a copy. Needs `pip install mutmut`.
# Usage: campaign/mutation.sh FOLDER [PATTERN ...], with patterns such as 'exactnet.kernel.steps.*'.
set -eu
root=$(dirname "$0")/..
copy=$1
shift
mkdir -p "$copy"
cp -RLp "$root/exactnet" "$root/tests" "$root/campaign" "$root/pyproject.toml" "$copy"
cp "$root/campaign/mutmut.cfg" "$copy/setup.cfg"
cd "$copy"
ulimit -v 4000000  # a mutant may lose a size limit
mutmut run --max-children 1 "$@"
mutmut results
