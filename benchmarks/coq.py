"""How long a certificate takes to export, and how long coqc takes on the file.

python -m benchmarks.coq [FILE.claims ...]
"""

import os
import sys
import time
from pathlib import Path

import exactnet as en
from exactnet.coq import coqc
from exactnet.coq.errors import NotCovered
from exactnet.coq.export import export
from examples.other_papers.build import square

ROOT = Path(__file__).parent.parent
FILES = [ROOT / "examples/other_papers/lemmas.claims", ROOT / "tests/coq/families.claims"]


def squarer(levels):
    builder = en.Builder(1)
    network = builder.build(square(builder, builder.inputs[0], levels))
    return en.prove(f"forall x in [0,1]: 0 <= f(x) - x^2 <= 4^-{levels + 1}", f=network)


def row(name, result):
    """In seconds of CPU time. That of coqc includes the checker's own proof, and the audit."""
    start = time.process_time()
    try:
        text = export(result.finding, result.certificate)
    except NotCovered as cause:
        return f"| {name} | not covered: {cause} | | |"
    exporting, before = time.process_time() - start, os.times()
    coqc.check(text, result.verdict)
    checking = sum(os.times()[2:4]) - sum(before[2:4])
    return f"| {name} | {exporting:.1f} s | {len(text) // 1000} kB | {checking:.1f} s |"


def main(paths):
    print("| Claim | Export | File | coqc |\n|---|--:|--:|--:|")
    for levels in () if paths else (25, 50, 100, 200, 400):
        print(row(f"The squarer with {levels} levels", squarer(levels)), flush=True)
    for path in paths or FILES:
        for name, result in en.prove_file(path).items():
            if result.certificate:
                print(row(name, result), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
