"""Which goals are about constructed networks, and how deep those are. This imports little."""

from collections.abc import Iterable
from typing import NamedTuple

from gmpy2 import mpq

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.rules.sign import RATIONAL_GATES
from ..kernel.terms import Terms

_BRANCHING = ("relu", "floor", "bits")
_WIDE = 4  # directions among gates that read the same things
_MANY_STAGES = 10  # rational gates in a row


class Outline(NamedTuple):
    gates: int
    depth: int  # the most ReLUs and floors on one path
    stages: int  # the same for rational gates
    is_trained: bool

    @property
    def has_structure(self) -> bool:
        """Whether it is too large, or too deep, for its cells to be the first thing to try."""
        is_large = self.depth >= 4 or (self.depth >= 1 and self.gates >= 24)
        return not self.is_trained and (is_large or self.stages >= _MANY_STAGES)

    @property
    def is_deep(self) -> bool:
        """Whether its cells may be far too many to list."""
        return not self.is_trained and self.depth >= 14


def outline(terms: Terms, polys: Iterable[Poly]) -> Outline:
    """A trained network has layers of unrelated gates, or at least many unrelated weights."""
    depths, stages = dict[int, int](), dict[int, int]()
    layers: dict[frozenset[int], list[mpq]] = {}
    sizes, atoms = set[tuple[int, int]](), terms.reachable(polys)[1]
    for name in atoms:
        (gate, arguments, _), reads = terms.atoms[name], terms.reads[name]
        for found, kinds in ((depths, _BRANCHING), (stages, RATIONAL_GATES)):
            found[name] = (gate in kinds) + max((found.get(read, 0) for read in reads), default=0)
        if len(arguments) == 1 and len(reads) > 1:
            weights = [
                c for monomial, c in sorted(arguments[0].coefficients.items())[-3:] if monomial
            ]
            layers.setdefault(frozenset(reads), []).append(abs(weights[0] / weights[-1]))
            sizes.add(_odd_parts(weights[0] / weights[-1]))
    count = sum(len(reads) * len(ratios) for reads, ratios in layers.items())
    wide = sum(len(reads) * len(r) for reads, r in layers.items() if len(set(r)) >= _WIDE)
    gates = sum(map(len, layers.values()))
    is_trained = 2 * wide > count or (count >= 8 * gates and 10 * len(sizes) > 9 * gates > 0)
    return Outline(
        len(atoms), max(depths.values(), default=0), max(stages.values(), default=0), is_trained
    )


def _odd_parts(value: mpq) -> tuple[int, int]:
    top, bottom = (
        int(abs(n) >> (n.bit_scan1() or 0)) for n in (value.numerator, value.denominator)
    )
    return top, bottom
