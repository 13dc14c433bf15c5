"""Sampling functions along a line, within a fixed budget of work. Samples only illustrate."""

from bisect import insort
from collections.abc import Callable, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from gmpy2 import context, mpfr, mpq

from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import bit_size, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate_many
from ..kernel.facts import Fact, Range
from ..kernel.graph import Graph
from ..kernel.rules.pieces import pieces
from ..kernel.terms import Terms, variable
from ..network.network import Network
from ..prover.points.evaluation import approximate
from .chart import Curve, Point

MOST_SAMPLES, FEWEST_SAMPLES = 400, 24
MOST_PIECES = 130
_WORK = 400_000  # multiplications of short numbers; about a second
_PACKED_GAIN = 12  # a network's compiled program against a term's interpreter
_PIECE_WORK = 40_000
_NUDGE = two_to(-30)
_JUMPS = {"floor", "bits"}
_AFFINE = {"relu", *_JUMPS}
Inputs = list[list[mpq]]


class NoPlot(Exception):
    """There is nothing to draw, or even a coarse picture would be slow."""


class Line(NamedTuple):
    """The inputs origin + t * direction, for t from `low` to `high`."""

    low: mpq
    high: mpq
    origin: Sequence[mpq] = (mpq(0),)
    direction: Sequence[mpq] = (mpq(1),)
    is_open: tuple[bool, bool] = (False, False)  # at each end

    @property
    def span(self) -> Range:
        return Range(self.low, self.high, *self.is_open)

    def at(self, t: mpq) -> list[mpq]:
        return [a + t * step for a, step in zip(self.origin, self.direction, strict=True)]


class Source(NamedTuple):
    """Functions as terms, the cost of one sample, and a way to get a row of values per point."""

    polys: Sequence[Poly]
    cost: int
    rows: Callable[[Inputs], list[list[mpq]]]


def source(
    terms: Terms, polys: Sequence[Poly], graph: Graph | None = None, bits: int = 0
) -> Source:
    """`graph` computes the same functions. `bits` is the precision that cancellation uses up."""
    atoms = [terms.atoms[name] for name in terms.reachable(polys)[1]]
    parts = [*polys, *(argument for atom in atoms for argument in atom.arguments)]
    numbers = [c for part in parts for c in part.coefficients.values()]
    numbers += [c for atom in atoms for c in atom.parameter]
    longest = max(map(bit_size, numbers), default=0)
    # A floor is wrong after the least rounding, so piecewise affine functions are run exactly.
    if all(atom.gate in _AFFINE for atom in atoms):
        cost = (1 + len(numbers)) * (1 + (longest + bits) // 2048)
        if graph is not None:
            return Source(polys, 1 + cost // _PACKED_GAIN, _network_rows(graph))
        return Source(polys, cost, lambda points: _exact_rows(terms, polys, points))
    precision = 256 + bits + min(longest, 4096)
    at, kept, rounding = approximate(terms, polys, precision), precision - 96, context()
    cost = (1 + len(numbers) + 4 * len(atoms)) * (1 + precision // 1024) ** 2

    def rows(points: Inputs) -> list[list[mpq]]:
        # Without the last bits, or else the noise in x/x - 1 would be drawn at full height.
        return [[mpq(mpfr(value, kept, rounding)) for value in at(point)] for point in points]

    return Source(polys, cost, rows)


def _network_rows(graph: Graph) -> Callable[[Inputs], list[list[mpq]]]:
    def rows(points: Inputs) -> list[list[mpq]]:
        values = Network.from_flat(graph).evaluate_many(points)
        return [list(value) if isinstance(value, tuple) else [value] for value in values]

    return rows


def _exact_rows(terms: Terms, polys: Sequence[Poly], points: Inputs) -> list[list[mpq]]:
    columns = [evaluate_many(terms, poly, points) for poly in polys]
    return [[Interval.of(value).low for value in row] for row in zip(*columns, strict=True)]


class Grid:
    """Places on a line, in runs that hold no jump and no point where a function is undefined.

    `through` has more places, such as the tip of a spike that samples would step over.
    """

    def __init__(
        self,
        terms: Terms,
        line: Line,
        sources: Sequence[Source],
        defined: Sequence[Fact] = (),
        through: Sequence[mpq] = (),
    ) -> None:
        guards = source(terms, [fact.poly for fact in defined])
        count = min(MOST_SAMPLES, _WORK // sum(each.cost for each in (*sources, guards)))
        if count < FEWEST_SAMPLES or line.low >= line.high:
            raise NoPlot
        polys = [poly for each in sources for poly in each.polys]
        parts = _smooth_parts(terms, polys, line)
        self.can_jump = not _JUMPS.isdisjoint(terms.gates(polys))
        self.joined = parts is not None or not self.can_jump
        self._line, self._parts = line, parts or [line.span]
        runs = [_places(part, count / (line.high - line.low)) for part in self._parts]
        for run in runs:
            for place in through:
                if run[0] < place < run[-1] or not self.joined:
                    insort(run, place)
        self._is_cut = bool(defined)
        self._runs = [piece for run in runs for piece in self._cut(run, defined, guards)]
        self.places = [t for run in self._runs for t in run]
        if not self.places:
            raise NoPlot

    def _cut(self, run: list[mpq], defined: Sequence[Fact], guards: Source) -> list[list[mpq]]:
        """Leave out the undefined points, and break the run where a divisor changes sign."""
        if not defined:
            return [run]
        rows = guards.rows([self._line.at(t) for t in run])
        signs = [[(value > 0) - (value < 0) for value in row] for row in rows]
        return [
            [t for t, _ in group]
            for key, group in groupby(zip(run, signs, strict=True), lambda pair: pair[1])
            if not any(f.fails_on(Interval.of(s)) for f, s in zip(defined, key, strict=True))
        ]

    def columns(self, functions: Source) -> list[list[mpq]]:
        rows = functions.rows([self._line.at(t) for t in self.places])
        return [list(column) for column in zip(*rows, strict=True)]

    def curve(self, values: Sequence[mpq]) -> Curve:
        """One value for each place. Runs are joined again where the function does not jump."""
        points = iter(zip(self.places, values, strict=True))
        runs = [list(islice(points, len(run))) for run in self._runs]
        if self._is_cut:
            return Curve(runs, joined=self.joined)
        invisible = (max(values) - min(values)) / 10**4
        merged, closed, opened = [runs[0][:]], list[Point](), list[Point]()
        for (before, after), part in zip(pairwise(runs), self._parts[1:], strict=True):
            if not self.can_jump or abs(before[-1][1] - after[0][1]) <= invisible:
                merged[-1] += after
                continue
            merged.append(after[:])
            closed.append(before[-1] if part.low_open else after[0])
            opened.append(after[0] if part.low_open else before[-1])
        return Curve(merged, closed, opened, self.joined)


def _places(part: Range, density: mpq) -> list[mpq]:
    """Just inside both ends, since an end may be open, or a point where a ratio is 0/0."""
    width = part.high - part.low
    if not width:
        return [part.low]
    # The inner places are off the dyadic points, where many constructions make no error at all.
    steps = max(1, int(width * density)) | 1
    shares = [mpq(i, steps) for i in range(1, steps)]
    return [part.low + share * width for share in (_NUDGE, *shares, 1 - _NUDGE)]


def _smooth_parts(terms: Terms, polys: Sequence[Poly], line: Line) -> list[Range] | None:
    """The exact intervals between jumps and bends, if they are few and can be found."""
    atoms = terms.reachable(polys)[1]
    most = min(MOST_PIECES, _PIECE_WORK // (1 + len(atoms)))
    if most < 4:
        return None
    gates = Poly.sum(Poly.unknown(name) for name in atoms if terms.atoms[name].gate in _AFFINE)
    inputs = [a + variable(0) * step for a, step in zip(line.origin, line.direction, strict=True)]
    try:
        (along,) = terms.substitute([gates], inputs)
        found = list(pieces(terms, along, line.span, most))
    except Rejected:
        return None
    if _JUMPS & terms.gates(poly for _, poly in found):
        return None
    return [part for part, _ in found]
