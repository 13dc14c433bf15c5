"""Run every part and print its figures. A fault ends the run with its traceback."""

import argparse
import resource
import time
from importlib.util import find_spec
from random import Random

import gmpy2
from sympy.external.gmpy import GROUND_TYPES

from exactnet.statements.replay import replay

from .analysis import ANALYSIS
from .bombs import bombs
from .claims import compare_with_z3, fuzz_claims
from .comparisons import COMPARISONS, compare
from .false_claims import false_expression_bounds, false_network_bounds, false_results
from .linear import false_linear_claims, linear_bounds, linear_claims_against_z3
from .mutants import damage_certificates, damage_lemmas, damage_own_claims, outcome
from .onnx_runtime import onnx_operators
from .parsers import fuzz_parsers
from .recursions import built_families, claims_on_recursions, unrolled_recursions
from .reference import expect


def comparisons(rng, count):
    return {each.__name__: compare(each, rng, count) for each in (*COMPARISONS, *ANALYSIS)}


def expansions(rng, count):
    slowest = 0
    for name, data in bombs().items():
        start = time.process_time()
        expect(outcome(replay, data) is None, name)
        slowest = max(slowest, time.process_time() - start)
    return {
        "rejected": len(bombs()),
        "slowest, in seconds": round(slowest, 2),
        "peak MB of this process": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


# Each part, with its count in the quick run and in the long one.
PARTS = {
    expansions: (0, 1),
    comparisons: (3, 1000),
    fuzz_parsers: (200, 50_000),
    fuzz_claims: (50, 50_000),
    compare_with_z3: (5, 5000),
    damage_lemmas: (300, 100_000),
    damage_certificates: (200, 100_000),
    damage_own_claims: (100, 30_000),
    false_results: (0, 3),
    false_network_bounds: (3, 200),
    false_expression_bounds: (1, 30),
    linear_bounds: (3, 1500),
    linear_claims_against_z3: (1, 200),
    false_linear_claims: (1, 200),
    onnx_operators: (3, 2000),
    unrolled_recursions: (20, 3000),
    claims_on_recursions: (1, 100),
    built_families: (10, 1000),
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small share, for every change")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in PARTS])
    options = parser.parse_args()
    gmpy2.get_context().trap_inexact = True
    flint = "installed" if find_spec("flint") else "absent"
    print(f"python-flint is {flint}; sympy uses {GROUND_TYPES}; asserts are on: {__debug__}")
    for part, (quick, long) in PARTS.items():
        count, start = quick if options.quick else long, time.process_time()
        if count and (not options.only or part.__name__ in options.only):
            tally = part(Random(f"{options.seed} {part.__name__}"), count)
            figures = "; ".join(f"{name} {value}" for name, value in sorted(tally.items()))
            print(f"{part.__name__} ({time.process_time() - start:.0f} s): {figures}", flush=True)
    print("no fault found")


if __name__ == "__main__":
    main()
