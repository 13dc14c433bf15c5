"""Print the benchmark tables as Markdown. Name some benchmarks to run only those."""

import argparse
import os
import platform

from . import bounds, deep, evaluation, scaling, smt
from .timing import print_header, print_row

COMPARISONS = {
    "extractor": evaluation.extractor_query,
    "dense": evaluation.dense_network,
    "smooth": evaluation.smooth_network,
    "newman": bounds.newman_bound,
    "newman-network": bounds.newman_network,
    "chebyshev": bounds.chebyshev,
    "z3": smt.every_string,
    "deep": deep.deep_networks,
}
OWN = {"growth": scaling.growth, "commands": scaling.commands}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join([*COMPARISONS, *OWN]))
    names = parser.parse_args().names or [*COMPARISONS, *OWN]
    for name in set(names) - {*COMPARISONS, *OWN}:
        parser.error(f"unknown benchmark {name!r}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    if COMPARISONS.keys() & names:
        print_header(
            "Work", "Peer", "exactnet", "Peer's time", "Speed-up", "Peer's best formulation"
        )
    for name, benchmark in COMPARISONS.items():
        for row in benchmark() if name in names else ():
            print_row(row)
    for name, table in OWN.items():
        if name in names:
            table()


if __name__ == "__main__":
    main()
