"""The member of a class that is nearest to a target, and the alternation that shows it to be."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.classes import (
    FewTerms,
    FunctionClass,
    Piecewise,
    Pivot,
    Powers,
    Rational,
    ReluNetworks,
)
from ...kernel import limits
from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import ONE, ZERO, longest, magnitude, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.graph import Graph
from ...network.approximants import Breakpoint, piecewise_graph, quotient_graph
from ..points.rationals import simplest_between
from ..proof.certificate import Json, write_point
from ..remez.breakpoints import Breakpoints
from ..remez.fit import Fit, Outline, fit, floating
from ..remez.levelled import Form
from ..remez.linear import NOUGHT, horner
from ..remez.peaks import Peak, Quotient, Sample, alternating, height
from ..remez.rounding import Format, nearest_float, rounded
from ..remez.target import Span, Target
from ..tactic import Unknown
from . import members

MOST_COEFFICIENTS = 512
MOST_PIECES = 2**11
_MOST_TERMS = 8  # of a quotient that is only a good member of its class, and not the best


class TooLarge(Unknown):
    """The class passes a limit of the search."""


class Witness(NamedTuple):
    """By this offer, the theorem on signs puts every member's error at `least` or more."""

    least: mpq
    offer: Json
    precision: int  # that the kernel needs for it


NO_WITNESS = Witness(ZERO, None, 0)


class Nearest(NamedTuple):
    """A member whose error seems to be `upper`, at `worst`."""

    graph: Graph
    upper: mpq
    worst: mpq
    witness: Witness = NO_WITNESS
    is_exact: bool = False  # whether it is the target itself
    outline: Outline | None = None  # of its error, if that is smooth


class Run(NamedTuple):
    """Points at which the twisted error of the pivot alternates by `least` or more."""

    least: mpq
    pivot: Quotient
    sign: int
    points: list[mpq]

    def write(self, target: Target) -> Json:
        points = [[target.part_of(x), write_number(x)] for x in self.points]
        pivot = [write_point(map(mpq, side)) for side in self.pivot]
        return {"pivot": pivot, "sign": self.sign, "points": points}


def nearest(
    target: Target,
    among: FunctionClass,
    tolerance: mpq,
    rounding: Format | None = None,
) -> Nearest:
    """The sizes must be constants."""
    own = members.target_as_member(target, among)
    if own and not (rounding and any(nearest_float(c, rounding) != c for c in own.parameters())):
        return Nearest(own, ZERO, target.spans[0].low, is_exact=True)
    with floating(target.bits):
        if isinstance(among, Piecewise | ReluNetworks):
            return _piecewise(target, among, tolerance, rounding)
        fits = [fit(target, form, tolerance / 4) for form in _forms(among)]
        best = min(fits, key=lambda found: found.upper)
        runs = [] if isinstance(among, FewTerms) else [strongest(target, among, best)]
        if rounding:
            best = rounded(target, target.spans, best, rounding)
        graph = quotient_graph(*best.approximant)
        shown = witness(target, among, runs, tolerance)
        return Nearest(
            graph, best.upper, best.worst, shown, outline=None if rounding else best.outline
        )


def witness(
    target: Target, among: FunctionClass, runs: Sequence[Run | None], tolerance: mpq
) -> Witness:
    """One run, or one for each piece."""
    found = [run for run in runs if run is not None]
    if not found or len(found) < len(runs):
        return NO_WITNESS
    least = round_down(
        min(run.least for run in found) * (1 - tolerance / 64), 8 - magnitude(tolerance)
    )
    offer: Json = {"least": write_number(least), "runs": [run.write(target) for run in found]}
    if isinstance(among, Piecewise | ReluNetworks) and found[1:]:
        offer["pieces"] = "apart"
    if isinstance(among, FewTerms) or (isinstance(among, Powers) and Form(among.powers).has_gaps):
        offer["side"] = 1 if found[0].points[-1] > 0 else -1
    bits = max(target.bits_at(x) for run in found for x in run.points)
    return Witness(least, offer, min(bits + 64, limits.PRECISION))


def strongest(target: Target, among: Rational | Powers | Piecewise, found: Fit) -> Run | None:
    runs = (_run(target, among, pivot, found.points) for pivot in found.pivots)
    return max(filter(None, runs), key=lambda run: run.least, default=None)


def as_pivot(quotient: Quotient) -> Pivot:
    return Pivot(*([Poly.of(mpq(c)) for c in side] for side in quotient))


def _run(
    target: Target, among: Rational | Powers | Piecewise, pivot: Quotient, points: Sequence[mpq]
) -> Run | None:
    count = among.count(target.terms, as_pivot(pivot))
    peaks = []
    cancelling = longest([*pivot.numerator, *pivot.denominator]) + longest(points) * len(pivot[1])
    with floating(max(map(target.bits_at, points), default=0) + min(cancelling, 2**15)):
        top, bottom = ([NOUGHT + c for c in side] for side in pivot)
        for x in points:
            place, (value, weight) = NOUGHT + x, target.at(x)
            divisor = horner(bottom, place)
            error = weight * (horner(top, place) / divisor - value)
            is_flipped = (divisor < 0) != (count.is_odd and x < 0)
            peaks.append(Peak(Sample(x, place, value, weight), -error if is_flipped else error))
    chosen = alternating(peaks, int(count.changes.constant) + 2)
    if len(chosen) < count.changes.constant + 2:
        return None
    sign = 1 if chosen[0].error > 0 else -1
    return Run(mpq(min(map(height, chosen))), pivot, sign, [peak.sample.x for peak in chosen])


def _forms(among: Rational | Powers | FewTerms) -> Iterator[Form]:
    if isinstance(among, FewTerms):  # dense ones, though sparse ones may be better
        count = min(int(among.terms.constant), 2 * _MOST_TERMS) - 1
        return (Form(range(count - poles), poles) for poles in {0, max(count - 1, 0) // 2})
    if isinstance(among, Powers):
        count, form = len(among.powers), Form(among.powers)
    else:
        top, bottom = int(among.numerator.constant), int(among.denominator.constant)
        count, form = top + bottom + 1, Form(range(top + 1), bottom)
    if count > MOST_COEFFICIENTS:
        raise TooLarge(f"the class has over {MOST_COEFFICIENTS} coefficients")
    return iter([form])


def _piecewise(
    target: Target,
    among: Piecewise | ReluNetworks,
    tolerance: mpq,
    rounding: Format | None,
) -> Nearest:
    """A network's bound is that of all its pieces, and the member has one more for each ReLU."""
    cover = among.as_pieces(target.terms, None)[0] if isinstance(among, ReluNetworks) else among
    count, degree = int(cover.pieces.constant), int(cover.degree.constant)
    built = (
        min(count, _hinges(among) + 1, MOST_PIECES) if isinstance(among, ReluNetworks) else count
    )
    if built > MOST_PIECES or degree > MOST_COEFFICIENTS:
        raise TooLarge(f"the class has over {MOST_PIECES} pieces, or too high a degree")
    search, shown = _searched(target, built, degree, tolerance), NO_WITNESS
    if count <= MOST_PIECES:
        full = search if count == built else _searched(target, count, degree, tolerance)
        shown = witness(
            target, among, _piece_runs(full, Piecewise(Poly.of(1), cover.degree)), tolerance
        )
    options = (_fitted(search, cuts, rounding) for cuts in _breakpoints(search, rounding))
    cuts, fits = min(options, key=lambda option: max(found.upper for found in option[1]))
    worst, parts = max(fits, key=lambda found: found.upper), [found.approximant for found in fits]
    if isinstance(among, Piecewise):
        graph = piecewise_graph(cuts, [part.numerator for part in parts])
    else:
        places = [target.spans[0].low, *(cut.x for cut in cuts), target.spans[-1].high]
        width = int(among.most.constant) if among.measure == "width" else built
        graph = members.hinged_graph(members.joined_corners(places, parts), max(width, 1))
    return Nearest(graph, worst.upper, worst.worst, shown)


def _breakpoints(search: Breakpoints, rounding: Format | None) -> Iterator[list[Breakpoint]]:
    """Those that were found, and simple numbers, if each is very near one."""
    pieces = search.above.pieces[:-1]
    cuts = [members.breakpoint_between(piece.end, piece.beyond) for piece in pieces]
    if rounding:
        yield [cut._replace(x=nearest_float(cut.x, rounding)) for cut in cuts]
        return
    slack = 4 * search.tolerance * (search.above.pieces[-1].end - search.above.pieces[0].start)
    simple = [cut._replace(x=simplest_between(cut.x - slack, cut.x + slack)) for cut in cuts]
    is_apart = len(set(simple)) == len(cuts) and simple != cuts
    if is_apart and all(64 * slack * cut.x.denominator * len(cuts) < 1 for cut in simple):
        yield simple
    yield cuts


def _fitted(
    search: Breakpoints, cuts: list[Breakpoint], rounding: Format | None
) -> tuple[list[Breakpoint], list[Fit]]:
    """A breakpoint at a jump, or in a gap, leaves the pieces beside it as they are."""
    pieces = search.above.pieces
    moved = [(c.x, c.x) if p.end == p.beyond else p[1:] for c, p in zip(cuts, pieces, strict=False)]
    ends = [pieces[0].start, *(end for pair in moved for end in pair), pieces[-1].end]
    spans = (search.spans(*ends[k : k + 2]) for k in range(0, len(ends), 2))
    return cuts, [_piece(search, part, rounding) for part in spans]


def _hinges(among: ReluNetworks) -> int:
    return int(among.most.constant * (among.depth.constant if among.measure == "width" else ONE))


def _searched(target: Target, count: int, degree: int, tolerance: mpq) -> Breakpoints:
    search = Breakpoints(target, count, degree, tolerance / 4)
    with target.budget.at_most(target.budget.left // 2):
        search.search()
    return search


def _piece(search: Breakpoints, spans: Sequence[Span], rounding: Format | None = None) -> Fit:
    found = fit(search.target, search.form, search.tolerance / 4, spans, is_quiet=True)
    return rounded(search.target, spans, found, rounding) if rounding else found


def _piece_runs(search: Breakpoints, among: Piecewise) -> list[Run | None]:
    """Each starts just after the one before it, since a competitor may jump between them."""
    pieces = search.below.pieces if search.below else []
    gaps = [
        ZERO,
        *(min(search.target.margin * 4, b.start - a.start) / 8 for a, b in pairwise(pieces)),
    ]
    spans = (
        search.spans(piece.start + gap, piece.beyond)
        for piece, gap in zip(pieces, gaps, strict=False)
    )
    return [
        strongest(search.target, among, _piece(search, part)) if part else None for part in spans
    ]
