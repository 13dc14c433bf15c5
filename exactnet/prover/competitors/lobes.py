"""Alternations as lists: a point, or an interval, from each stretch where an error has one sign."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.classes import Powers, Rational
from ...kernel.arithmetic.numbers import ONE, ZERO, ceiling, magnitude, read_number, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.terms import variable
from ...network.approximants import coefficients
from ..points.rationals import simplest_between
from ..proof.certificate import Json, write_point
from ..remez.breakpoints import Breakpoints
from ..remez.fit import fit, floating
from ..remez.levelled import Form
from ..remez.linear import divided_differences, from_newton, real, trimmed
from ..remez.peaks import Grid, Quotient, Sample, alternating, height
from ..remez.target import Span, Target, short
from .nearest import Run, nearest
from .problem import Problem

_MOST_INTERVALS = 2**11
_MOST_DEGREE = 40
_SAMPLES = 16  # in a lobe
_ROUGH = mpq(1, 2**10)


class Offer(NamedTuple):
    """An alternation as the kernel reads it, and the bound that it should give."""

    bound: mpq
    data: Json


class Rectangle(NamedTuple):
    """From `start` to `end`, the error has the sign of `height`, and at least its size."""

    start: mpq
    end: mpq
    height: mpq

    @property
    def area(self) -> mpq:
        return (self.end - self.start) * abs(self.height)


def largest_rectangle(lobe: Sequence[tuple[mpq, mpq]]) -> Rectangle:
    """Under samples of an error that has one sign."""
    best, sign = Rectangle(lobe[0][0], lobe[0][0], ZERO), 1 if lobe[0][1] > 0 else -1
    for index, (start, least) in enumerate(lobe):
        for end, error in lobe[index + 1 :]:
            least = min(least * sign, error * sign) * sign
            best = max(best, Rectangle(start, end, least), key=lambda found: found.area)
    return best


def peak_lists(problem: Problem) -> Iterator[Offer]:
    """For a target that wiggles more often than a member can: its peaks about a simple pivot."""
    target, side = problem.target, problem.side
    with floating(target.bits):
        grid = _grid(target, _spans(problem), 32)
        for pivot in _simple_pivots(problem, grid.spans):
            count = int(problem.changes(pivot)) + 2
            peaks = alternating(grid.peaks(pivot, (), real(2) ** -40), count)
            if len(peaks) == count:
                least = short(min(map(height, peaks)) * (1 - real(2) ** -30), 40)
                run = Run(
                    least, pivot, -1 if peaks[0].error > 0 else 1, [p.sample.x for p in peaks]
                )
                data = {"least": write_number(least), "runs": [run.write(target)]}
                yield Offer(least, data | ({"side": side} if side else {}))


def interval_lists(problem: Problem) -> Iterator[Offer]:
    """For an integral: one alternation about each of several pivots, and then one in each piece."""
    target, side = problem.target, problem.side
    spans = _spans(problem)
    for pivot in _pivots(problem, spans):
        changes = problem.changes(pivot)
        if changes < _MOST_INTERVALS and (lobes := _thinned(_lobes(target, spans, pivot), changes)):
            least = min(lobe.area for lobe in lobes)
            data = {"least": write_number(least), "runs": [_written(target, pivot, lobes)]}
            missed = ceiling((len(lobes) - 1 - changes) / 2)
            yield Offer(least * missed, data | ({"side": side} if side else {}))
    if (pieces := problem.pieces()) and pieces.pieces.constant * pieces.degree.constant < 2**8:
        yield from _in_each_piece(target, int(pieces.pieces.constant), int(pieces.degree.constant))


def interpolant(target: Target, spans: Sequence[Span], degree: int) -> Quotient:
    """At the zeros of a Chebyshev polynomial of the second kind. For most smooth targets it is the
    nearest polynomial in L1, and its lobes have equal areas."""
    low, high = spans[0].low, spans[-1].high
    shares = (math.sin(math.pi / 2 * k / (degree + 2)) ** 2 for k in range(1, degree + 2))
    nodes = [low + (high - low) * short(share, 20) for share in shares]
    target.bits = max(target.bits, 64 + 8 * degree)
    with floating(target.bits + degree * max(magnitude(high) - magnitude(high - low), 0)):
        values = divided_differences(list(map(real, nodes)), [target.at(x)[0] for x in nodes])
        return Quotient(trimmed([mpq(c) for c in from_newton(nodes, values)]), [ONE])


def simplified(data: Json, least: Json) -> Json:
    """The alternation with the simplest numbers near its own, since a bound may be attained."""

    def simple(text: str, slack: mpq) -> str:
        value = read_number(text)
        return write_number(simplest_between(value - slack, value + slack))

    runs = [
        run
        | {"pivot": [[simple(c, mpq(1, 10**6)) for c in side] for side in run["pivot"]]}
        | {"points": [[part, simple(x, mpq(1, 10**4))] for part, x in run["points"]]}
        for run in data["runs"]
    ]
    touching = {"pieces": "touching"} if "pieces" in data else {}
    return {**data, "least": least, "runs": runs, **touching}


def _in_each_piece(target: Target, count: int, degree: int) -> Iterator[Offer]:
    """More runs leave more of them without a breakpoint, but each is smaller."""
    total = -(-(count - 1) * (degree + 2) // (degree + 1)) or 1
    with floating(target.bits):
        search = Breakpoints(target, total, degree, _ROUGH)
        search.search()
    runs, areas = [], []
    for start, end, _ in search.above.pieces:
        pivot = interpolant(target, spans := search.spans(start, end), degree)
        if lobes := alternating_lobes(_lobes(target, spans, pivot), degree + 2):
            runs.append(_written(target, pivot, lobes))
            areas.append(min(lobe.area for lobe in lobes))
    order = sorted(range(len(runs)), key=lambda index: -areas[index])
    if kept := max(
        range(count, len(runs) + 1), key=lambda n: areas[order[n - 1]] * (n - count + 1), default=0
    ):
        least, chosen = areas[order[kept - 1]], [runs[index] for index in sorted(order[:kept])]
        data = {"least": write_number(least), "runs": chosen, "pieces": "touching"}
        yield Offer(least * (kept - count + 1), data)


def alternating_lobes(lobes: Iterable[Rectangle], count: int, least: mpq = ZERO) -> list[Rectangle]:
    """Those with this area, and of neighbours with one sign the larger. Nothing, if too few."""
    runs = groupby(
        (lobe for lobe in lobes if lobe.area and lobe.area >= least), lambda r: r.height > 0
    )
    kept = [max(run, key=lambda lobe: lobe.area) for _, run in runs]
    return kept if len(kept) >= count else []


def _thinned(lobes: Sequence[Rectangle], changes: mpq) -> list[Rectangle]:
    """Without the smallest, as far as that raises the bound."""
    areas = sorted({lobe.area for lobe in lobes})
    levels = areas[:: 1 + len(areas) // 64]
    options = (
        alternating_lobes(lobes, int(changes) + 2, least)[:_MOST_INTERVALS] for least in levels
    )
    return max(
        filter(None, options),
        key=lambda kept: min(lobe.area for lobe in kept) * ceiling((len(kept) - 1 - changes) / 2),
        default=[],
    )


def _lobes(target: Target, spans: Sequence[Span], pivot: Quotient) -> list[Rectangle]:
    """The largest rectangle under each, a little lower than the samples show."""
    found = []
    with floating(2 * target.bits):
        grid = _grid(target, spans, 4 * sum(map(len, pivot)) + 8)
        grid.peaks(pivot, (), real(2) ** -4)  # which adds samples where the error wiggles
        for _, part in groupby(zip(spans, grid.rows, strict=True), lambda pair: pair[0].part):
            curve = [(s.x, mpq(pivot.error(s))) for _, row in part for s in row]
            runs = [list(run) for _, run in groupby(curve, lambda pair: pair[1] > 0)]
            for before, run, after in zip(
                [runs[0][:1], *runs], runs, [*runs[1:], runs[-1][-1:]], strict=False
            ):
                low, high = before[-1][0], after[0][0]
                more = (low + (high - low) * mpq(k, _SAMPLES) for k in range(1, _SAMPLES))
                lobe = {x: mpq(pivot.error(grid.sample(x))) for x in more if x not in target.holes}
                lobe |= run[:: 1 + len(run) // (4 * _SAMPLES)]
                pieces = groupby(sorted(lobe.items()), lambda pair: pair[1] > 0)
                own = [
                    largest_rectangle(list(p)) for is_up, p in pieces if is_up == (run[0][1] > 0)
                ]
                start, end, size = max(own, key=lambda rectangle: rectangle.area)
                found.append(Rectangle(start, end, short(size * mpq(63, 64), 12)))
    return found


def _written(target: Target, pivot: Quotient, lobes: Sequence[Rectangle]) -> Json:
    points = [[target.part_of(a), *write_point([a, b - a, abs(size)])] for a, b, size in lobes]
    sides = [write_point(map(mpq, side)) for side in pivot]
    return {"pivot": sides, "sign": -1 if lobes[0].height > 0 else 1, "points": points}


def _pivots(problem: Problem, spans: Sequence[Span]) -> Iterator[Quotient]:
    """The last is the nearest member under a weight that gives its lobes equal areas."""
    yield from _simple_pivots(problem, spans)
    terms, among, x = problem.terms, problem.among, variable(0)
    if isinstance(among, Rational | Powers) and problem.changes(Quotient([0], [1])) <= _MOST_DEGREE:
        low, high = spans[0].low, spans[-1].high
        arch = terms.root(terms.product(x - low, high - x) + (high - low) ** 2 / 2**40)
        is_finite = not any(span.far for span in spans)
        target = problem.weighted(arch if is_finite else Poly.of(1))
        if found := coefficients(nearest(target, among, _ROUGH).graph):
            yield Quotient(found["numerator"], found["denominator"])


def _simple_pivots(problem: Problem, spans: Sequence[Span]) -> Iterator[Quotient]:
    """The nearest constant, and the nearest line, as far as the class allows them."""
    among, pieces = problem.among, problem.pieces()
    if isinstance(among, Powers) and among.powers[0]:
        yield Quotient([ZERO], [ONE])
        return
    has_lines = isinstance(among, Rational) or (pieces and problem.value(pieces.degree) >= 1)
    for form in [Form([0]), Form([0, 1])] if has_lines else [Form([0])]:
        yield fit(problem.target, form, mpq(1, 2**30), spans, is_quiet=True).approximant


def _spans(problem: Problem) -> list[Span]:
    """Those on one side of 0, if the count or its twist needs that."""
    among = problem.among
    if not (side := problem.side or int(isinstance(among, Powers) and among.powers[0] % 2)):
        return problem.target.spans
    clipped = (
        span._replace(low=max(span.low, ZERO))
        if side > 0
        else span._replace(high=min(span.high, ZERO))
        for span in problem.target.spans
    )
    return [span for span in clipped if span.low <= span.high]


def _grid(target: Target, spans: Sequence[Span], count: int) -> Grid:
    return Grid(lambda x: Sample(x, real(x), *target.at(x)), spans, count, target)
