"""Where to split a claim into two cases, each of which is then normalised afresh."""

from collections import Counter

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import HALF, ZERO, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from .context import Context

_MOST_CASES = 2**12  # values of an integer that are taken one at a time
_MANY_KNOTS = 6  # on an integer


def integer_cut(context: Context, form: Poly) -> Poly | None:
    """Halve an integer that selects among many things, as ranges then decide its gates."""
    forms, terms, (indices, atoms) = context.forms, context.terms, context.terms.reachable([form])
    places = [terms.atoms[name].arguments[1] for name in atoms if forms.kind(name) == "bits"]
    wanted = {-1 - index for index in terms.reachable(places)[0]}
    counts = Counter(forms.gates[name][0] for name in atoms if name in forms.gates)
    for name in (name for name in atoms if forms.kind(name) == "floor"):
        levels = context.ranges.of_base(name).ends
        if levels and levels[1] - levels[0] == 1 and len(terms.reads[name]) == 1:
            counts[terms.reads[name][0]] += 1  # a floor with one step stands for a ramp
    for base in (*(-1 - index for index in indices), *counts):
        ends = context.ranges.of_base(base).ends
        is_selector = base in wanted or counts[base] >= _MANY_KNOTS
        if (
            is_selector
            and base in context.ranges.whole
            and ends
            and 0 < ends[1] - ends[0] < _MOST_CASES
        ):
            return Poly.unknown(base) - (floor((ends[0] + ends[1]) * HALF) + 1)
    return None


def real_cut(context: Context, form: Poly, depth: int) -> Poly | None:
    """At a knot of a variable, or else in the middle of its range."""
    indices, atoms = context.terms.reachable([form])
    if not indices or len(indices) > 3:
        return None
    name = -1 - indices[depth % len(indices)]
    span = context.ranges.of_base(name)
    ends = span.ends
    knots = sorted(context.forms.gates[u][1] for u in atoms if context.forms.base(u) == name)
    if knots:
        return (
            Poly.unknown(name) - knots[len(knots) // 2 if ends else 0 if span.low is None else -1]
        )
    if ends is None or ends[0] == ends[1]:
        return None
    low, high = ends
    if low * high > 0 and abs(magnitude(high / low)) > 3:
        return Poly.unknown(name) - two_to(magnitude(low * high) // 2) * (1 if low > 0 else -1)
    middle: mpq = (low + high) / (2 if low * high else 4)  # small numbers need the finer cells
    return Poly.unknown(name) - (ZERO if low < 0 < high else middle)
