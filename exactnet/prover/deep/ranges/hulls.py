"""Setting up the solver for normal forms, with all that ranges and convex hulls add to it."""

from collections.abc import Sequence

from gmpy2 import mpq

from ....kernel.arithmetic.polynomial import Poly
from ...points.trace import Trace
from ...proof.derivation import Known
from ...smt.theory import Solver
from ..normal.floors import Floors
from ..normal.linear_forms import Forms
from .backsubstitution import Ranges

_NAMES_BEYOND = 128  # how far past a window names are still written out


def heights(forms: Forms, polys: Sequence[Poly]) -> dict[int, int]:
    """For each unknown, the most gates on a path from it to the terms."""
    found: dict[int, int] = {}
    for name in reversed(forms.terms.reachable(polys)[1]):
        above = found.get(name, 0) + (name not in forms.definitions)
        for read in forms.terms.reads[name]:
            found[read] = max(found.get(read, 0), above)
    return found


def relaxation(
    floors: Floors,
    hypotheses: Sequence[Known],
    polys: Sequence[Poly],
    height: int | None,
    starts: Sequence[Trace],
) -> Solver:
    """With a height, only the gates that are so near the terms are looked into."""
    forms, ranges = floors.forms, floors.ranges
    indices, atoms = forms.terms.reachable([*polys, *(known.poly for known in hypotheses)])
    forms.budget.spend(4 * (len(atoms) + len(indices)))
    near, names = atoms, [name for name in atoms if name in forms.definitions]
    if height is not None:
        levels = heights(forms, polys)
        near = [name for name in atoms if levels.get(name, 0) < height]
        names = [name for name in names if levels.get(name, 0) < height + _NAMES_BEYOND]
    knots: dict[int, list[mpq]] = {-1 - index: [] for index in indices}
    for name in near:
        if name in forms.gates:
            knots.setdefault(forms.gates[name][0], []).append(forms.gates[name][1])
        elif name not in forms.definitions:
            knots.setdefault(name, [])
    window = {*near, *names}
    facts = [
        *hypotheses,
        *(known for base, own in knots.items() for known in _hull(ranges, base, own)),
        *(ranges.whole[name] for name in atoms if name in ranges.whole and name not in window),
        *floors.remainders([name for name in near if forms.kind(name) == "floor"]),
    ]
    start: dict[int, mpq] = {}
    for trace in starts:
        start = {name: trace.of(Poly.unknown(name)) for name in atoms} | trace.values
    return Solver(forms.terms, forms.budget, facts, window=window, start=start)


def _hull(ranges: Ranges, base: int, knots: list[mpq]) -> list[Known]:
    span = ranges.of_base(base)
    low, high = span.low, span.high
    inside = sorted(k for k in knots if (low is None or low < k) and (high is None or k < high))
    hats = ranges.lemmas.hats(span, inside)[1:-1] if inside else []
    return [*span.facts, *filter(None, hats)]
