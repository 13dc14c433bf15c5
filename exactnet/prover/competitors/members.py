"""Members of the classes, as networks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from ...claims.classes import FunctionClass, Piecewise, ReluNetworks
from ...kernel.arithmetic.bernstein import dense
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.arithmetic.roots import common_factor, divide, has_root
from ...kernel.errors import Rejected
from ...kernel.facts import reals
from ...kernel.graph import INPUT, Graph, Node
from ...kernel.rules.pieces import pieces
from ...kernel.rules.sign import as_quotient
from ...kernel.terms import Terms, variable
from ...network.approximants import Breakpoint, piecewise_graph, quotient_graph
from ..points.rationals import simplest_between
from ..remez.linear import horner, trimmed
from ..remez.peaks import Quotient
from ..remez.target import Target

_MOST_PIECES = 2**12


def constant(among: FunctionClass, value: mpq) -> Graph:
    if isinstance(among, ReluNetworks):
        return Graph(1, (INPUT, Node("identity", value)), (1,))
    return quotient_graph([value])


def hinged_graph(corners: Sequence[tuple[mpq, mpq]], width: int) -> Graph:
    """The broken line through the corners. Past the first layer, a hinge is cut from an earlier."""
    terms, x = Terms(), variable(0)
    slopes = [(v - u) / (b - a) for (a, u), (b, v) in pairwise(corners)]
    total, hinges = (x - corners[0][0]) * slopes[0] + corners[0][1], list[tuple[Poly, mpq]]()
    for (place, _), (before, after) in zip(corners[1:], pairwise(slopes), strict=False):
        source, origin = hinges[-width] if len(hinges) >= width else (x, ZERO)
        hinges.append((terms.relu(source - (place - origin)), place))
        total += hinges[-1][0] * (after - before)
    return _relu_graph(terms, total)


def joined_corners(ends: Sequence[mpq], parts: Sequence[Quotient]) -> list[tuple[mpq, mpq]]:
    """Where two pieces do not meet, the corner lies halfway between them."""
    sides = zip(ends, [parts[0], *parts], [*parts, parts[-1]], strict=True)
    return [(x, (horner(a.numerator, x) + horner(b.numerator, x)) / 2) for x, a, b in sides]


def target_as_member(target: Target, among: FunctionClass) -> Graph | None:
    """The target itself, if it is seen to be in the class."""
    with suppress(Rejected):
        return next(filter(among.contains, _spellings(target, among)), None)
    return None


def _spellings(target: Target, among: FunctionClass) -> Iterator[Graph]:
    terms, function = target.terms, target.function
    gates = terms.gates([function])
    if isinstance(among, ReluNetworks) and gates <= {"relu"}:
        yield _relu_graph(terms, function)
    if not gates <= {"relu", "floor", "product", "polynomial", "inverse"}:
        return
    runs = _runs(target)
    parts = [quotient for _, _, quotient in runs]
    cuts = [breakpoint_between(a[1], b[0]) for a, b in pairwise(runs)]
    if isinstance(among, ReluNetworks):
        ends = [target.spans[0].low, *(cut.x for cut in cuts), target.spans[-1].high]
        if gates <= {"relu"} and ends[0] < ends[-1]:
            most = int(among.most.constant) if among.measure == "width" else len(ends)
            yield hinged_graph(joined_corners(ends, parts), max(most, 1))
    elif not cuts and not _has_pole(target, parts[0]):
        yield quotient_graph(*parts[0])
    elif isinstance(among, Piecewise) and all(part.denominator == [ONE] for part in parts):
        yield piecewise_graph(cuts, [part.numerator for part in parts])


def breakpoint_between(end: mpq, start: mpq) -> Breakpoint:
    """One piece ends, and the next starts, at the same point or on two sides of a jump or gap."""
    quarter = (start - end) / 4
    x = simplest_between(end, start)
    if start - end > mpq(1, 2**64):
        x = simplest_between(end + quarter, start - quarter)
    return Breakpoint(x, x == end != start)


def _has_pole(target: Target, quotient: Quotient) -> bool:
    """In a gap of the domain, where the target may have one."""
    low, high = target.spans[0].low, target.spans[-1].high
    return len(target.spans) > 1 and has_root(quotient.denominator, low, high)


def _runs(target: Target) -> list[tuple[mpq, mpq, Quotient]]:
    """The longest intervals on which the target is one quotient."""
    runs: list[tuple[mpq, mpq, Quotient]] = []
    for span in target.spans:
        whole = reals(span.low, span.high)
        for values, piece in pieces(target.terms, target.function, whole, _MOST_PIECES):
            low, high, found = values.low, values.high, _lowest_terms(target.terms, piece)
            if runs and (found == runs[-1][2] or (low == high and _agree(found, runs[-1][2], low))):
                low, _, found = runs.pop()
            elif runs and runs[-1][0] == runs[-1][1] and _agree(found, runs[-1][2], runs[-1][0]):
                low = runs.pop()[0]
            runs.append((low, high, found))
    return runs


def _agree(a: Quotient, b: Quotient, x: mpq) -> bool:
    (p, q), (r, s) = ([horner(side, x) for side in quotient] for quotient in (a, b))
    return bool(p * s == r * q)


def _lowest_terms(terms: Terms, piece: Poly) -> Quotient:
    top, bottom = map(dense, as_quotient(terms, piece)[0])
    shared = common_factor(bottom, top) if any(top) else bottom
    top, bottom = (divide(side, shared)[0] or [ZERO] for side in (top, bottom))
    unit = next(c for c in bottom if c)
    return Quotient(*(trimmed([c / unit for c in side]) for side in (top, bottom)))


def _relu_graph(terms: Terms, poly: Poly) -> Graph:
    """Of a term that is affine in ReLUs of such terms."""
    nodes, places = [INPUT], {-1: 0}

    def add(activation: str, z: Poly) -> int:
        if z.degree > 1:
            raise Rejected("it is not a network")
        edges = sorted((places[name], z.coefficients[((name, 1),)]) for name in z.unknowns())
        nodes.append(Node(activation, z.constant, tuple(edges)))
        return len(nodes) - 1

    for name in terms.reachable([poly])[1]:
        places[name] = add("relu", terms.atoms[name].arguments[0])
    output = add("identity", poly)
    return Graph(1, tuple(nodes), (output,))
