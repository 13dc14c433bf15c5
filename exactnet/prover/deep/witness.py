"""Looking for the point at which a form is least.

A failure may lie on a set far too small to sample. So the search picks a value for some deep base
and works backwards through the blocks to an input, and then walks downhill from cell to cell.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, pairwise, starmap
from random import Random

from gmpy2 import mpq

from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, bit_size, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..points.rationals import between_points
from ..points.trace import Trace
from ..proof.derivation import given
from ..smt.theory import Solved, Values
from .context import Context
from .points import Direction, Point, moved, scattered, slope_of, slopes_at
from .preimages import Preimages

_KEPT = 8  # of the lowest points
_CELLS = 6  # walked along one line
_SCALES = 12  # of the jumps along one line
_NEARLY = 1 - two_to(-64)
_SOLVING = 300_000  # effort, to reach one side of a knot


class WitnessSearch:
    """`inspect` is shown each new lowest point, and may end the search by raising."""

    def __init__(self, context: Context, form: Poly, inspect: Callable[[Trace], None]) -> None:
        self.context, self.form, self.inspect = context, form, inspect
        self.terms, self.forms, self.ranges = context.terms, context.forms, context.ranges
        self.found: list[tuple[mpq, Trace]] = []  # the lowest few, in order
        walls = [known.poly for known in context.hypotheses if known.fact.relation != "integer"]
        self._walls = [wall for wall in walls if not wall.is_constant]
        indices, self._atoms = self.terms.reachable([form, *walls])
        self._variables = [-1 - i for i in indices if -1 - i not in context.solved]
        self._is_curved = not context.forms.is_linear([form])
        self._preimages, self._random = Preimages(context), Random(2)
        self.has_two_copies = False  # the later half of the variables may then mirror the earlier

    def sample(self) -> None:
        for trace in self.context.samples:
            self._note(trace)

    def run_briefly(self) -> None:
        """Just the likeliest places."""
        for target in islice(self._targets(), 6):
            self.aim(*target)
        for _, trace in self.found[:1]:
            self.attempt(self._preimages.of_least(self.form, trace))
        if len(corners := self.context.samples[:2]) == 2:  # where chaotic maps keep numbers short
            for share in (HALF, HALF / 2):
                self.attempt(between_points(corners[0].point, corners[1].point, share))

    def run(self) -> None:
        for point in islice(scattered(self.ranges, self.context.dimension), 8, 24):
            self.attempt(point)
        self._other_sides()
        targets = self._targets()
        for target in islice(targets, 32):
            self.aim(*target)
        self._near_corners()
        with self.forms.budget.at_most(self.forms.budget.left // 2):
            for _, trace in self.found[:3]:
                self.descend(trace)
        for target in targets:
            self.aim(*target)

    def attempt(self, point: Point | None) -> tuple[mpq, Trace] | None:
        """The form's value, if the point meets the hypotheses."""
        trace = None if point is None else self.context.trace(point)
        self.forms.budget.spend(10 + 5 * len(self.context.given))
        return self._note(trace) if trace and self.context.admits(trace) else None

    def offer(self, values: Values) -> None:
        """A solution of some relaxation."""
        known = self.found[0][1].point if self.found else [ZERO] * self.context.dimension
        self.attempt([values.get(-1 - index, x) for index, x in enumerate(known)])

    def solve(self, facts: Sequence[Fact]) -> None:
        """Try a point at which these inequalities hold, if one is soon found."""
        with self.forms.budget.at_most(_SOLVING + 2000 * len(facts)):
            try:
                self.context.solver([fact.poly for fact in facts]).refute(list(map(given, facts)))
            except Solved as solution:
                self.offer(solution.values)

    def aim(self, base: int, value: mpq) -> None:
        samples = self.context.samples
        for trace in (
            *(trace for _, trace in self.found[:1]),
            *self._random.sample(samples, min(len(samples), 1)),
        ):
            point = self._preimages.of(base, value, trace)
            self.attempt(point)
            if point is not None and self.has_two_copies:
                self._beside_diagonal(point)

    def has_few_cells(self, most: int) -> bool:
        """Whether a line through the domain seems to cross no more than this."""
        lines = [(t, line) for t in self.context.samples[2:6] for line in self._lines()[:2]]
        return all(room <= step * most for step, room in starmap(self._reaches, lines))

    def descend(self, trace: Trace) -> None:
        best, lines = (trace.of(self.form), trace), self._lines()
        for _ in range(16):
            before = best[0]
            for line in lines:
                best = min([best, *self._along(best[1], line)], key=lambda item: item[0])
            if best[0] == before:
                return

    def _note(self, trace: Trace) -> tuple[mpq, Trace]:
        value = trace.of(self.form)
        if not self.found or value < self.found[0][0]:
            self.inspect(trace)
        if all(value != other for other, _ in self.found):
            self.found = sorted([*self.found, (value, trace)], key=lambda item: item[0])[:_KEPT]
        return value, trace

    def _peaks(self) -> list[tuple[int, list[mpq]]]:
        """The bases with the largest remainders, each with where that is least and greatest."""
        known = self.context.folds.peaks
        peaks = sorted(((known[b], b) for b in self._bases() if b in known), reverse=True)
        return [(b, places) for (size, *places), b in peaks if 2**12 * size > peaks[0][0][0]]

    def _bases(self) -> list[int]:
        return sorted({*map(self.forms.base, self._atoms), *self._variables}, reverse=True)

    def _targets(self) -> Iterator[tuple[int, mpq]]:
        """Where the largest remainders peak, and then the corners of each base, from both ends."""
        for base, places in self._peaks()[:6]:
            yield from ((base, place) for place in places)
        bases = [base for base in self._bases() if self.context.fans[base].knots]
        for base in dict.fromkeys(b for pair in zip(bases, bases[::-1], strict=True) for b in pair):
            ends, knots = self.ranges.of_base(base).ends, self.context.fans[base].knots
            corners = sorted({*(ends or ()), *knots})
            yield from ((base, value) for value in corners)
            yield from ((base, (a + b) * HALF) for a, b in pairwise(corners))
        for base in self._bases():
            yield from ((base, value) for value in self.ranges.of_base(base).ends or ())

    def _other_sides(self) -> None:
        """Reach the side of a knot that no point has yet been on."""
        traces = [*self.context.samples, *(trace for _, trace in self.found)]
        for name in reversed(self._atoms):
            if name not in self.forms.gates:
                continue
            (z,), (base, knot) = self.terms.atoms[name].arguments, self.forms.gates[name]
            signs = {trace.of(z) > 0 for trace in traces if trace.of(z)}
            if len(signs) != 1:
                continue
            side = -ONE if signs.pop() else ONE
            if (end := self.ranges.of_base(base).end(-side)) is not None:
                for value in (-side * end.value, (knot - side * end.value) * HALF):
                    self.aim(base, value)
            if base in self.forms.definitions and self.context.fans[base].parent is None:
                self.attempt(
                    self._preimages.of_least(self.forms.definitions[base] * -side, traces[0])
                )
                if self._is_curved:
                    self.solve([Fact(">", z * side)])

    def _beside_diagonal(self, point: Point) -> None:
        """Give both copies one half of the point, and move one of them within its cell."""
        half = len(point) // 2
        for own in (point[:half], point[half:]) if len(point) == 2 * half else ():
            trace = self.context.trace(own * 2)
            for line in ({-1 - i: sign} for i in range(min(2 * half, 4)) for sign in (ONE, -ONE)):
                slope = slope_of(self.form, slopes_at(self.forms, self._atoms, trace, line))
                if slope < 0:
                    self.attempt(
                        moved(trace.point, line, self._reaches(trace, line)[0] or two_to(-512))
                    )

    def _near_corners(self) -> None:
        """Step back from the lowest points by ever less, as slopes are steepest in tiny cells."""
        for trace in self.context.samples[:2] + [trace for _, trace in self.found[:2]]:
            for name in self._variables[:4]:
                for step in (two_to(-(2**k)) * sign for k in (3, 5, 7, 9) for sign in (1, -1)):
                    self.attempt(moved(trace.point, {name: ONE}, step))

    def _lines(self) -> list[Direction]:
        lines = [{name: ONE} for name in self._variables]
        if len(lines) <= 4:
            pairs = combinations(self._variables, 2)
            lines += [{a: ONE, b: sign} for a, b in pairs for sign in (ONE, -ONE)]
        return [{name: c * sign for name, c in line.items()} for line in lines for sign in (1, -1)]

    def _along(self, trace: Trace, line: Direction) -> Iterator[tuple[mpq, Trace]]:
        """The ends and the lowest points of the next few cells, and then jumps of many sizes."""
        first, room = self._reaches(trace, line)
        if any(name in self.ranges.whole for name in line):
            first = ONE
        else:
            yield from self._cells(trace, line)
        if first and room:
            near, far = magnitude(first), magnitude(room)
            near = near if near < far - 4 or first == 1 else far - 4 * _SCALES
            for exponent in range(far, near - 1, -1 - abs(far - near) // _SCALES):
                yield from filter(None, [self.attempt(moved(trace.point, line, two_to(exponent)))])

    def _cells(self, trace: Trace, line: Direction) -> Iterator[tuple[mpq, Trace]]:
        for _ in range(_CELLS):
            step, _ = self._reaches(trace, line)
            if not step:
                return
            end = self.attempt(moved(trace.point, line, step))
            inside = [_NEARLY] if end is None or self.ranges.whole else []
            middle = (
                self.attempt(moved(trace.point, line, step * HALF)) if self._is_curved else None
            )
            if end and middle:
                start = trace.of(self.form)
                if abs(end[0] - start) < 2 * (bend := start - 2 * middle[0] + end[0]):
                    share = HALF - (end[0] - start) / (4 * bend)
                    inside.append(share if bit_size(share) < 32 else round_down(share, 32))
            others = (self.attempt(moved(trace.point, line, step * share)) for share in inside)
            yield from filter(None, [end, middle, *others])
            if end is None:
                return
            trace = end[1]

    def _reaches(self, trace: Trace, line: Direction) -> tuple[mpq, mpq]:
        """How far it is along the line to the next kink or step, and to the domain's edge."""
        slopes, steps = slopes_at(self.forms, self._atoms, trace, line), list[mpq]()
        for name in self._atoms:
            if (kind := self.forms.kind(name)) in ("relu", "floor"):
                (z,) = self.terms.atoms[name].arguments
                self.forms.budget.spend(3)
                if not (slope := slope_of(z, slopes)):
                    continue
                value = trace.of(z)
                if kind == "floor":
                    value = value if slope > 0 else -value
                    steps.append((floor(value) + 1 - value) / abs(slope))
                elif value * slope < 0:
                    steps.append(-value / slope)
        rates = ((wall, slope_of(wall, slopes)) for wall in self._walls)
        edges = [-trace.of(wall) / rate for wall, rate in rates if rate < 0]
        room = min(edges, default=4 * max(ONE, *map(abs, trace.point), *steps))
        return min([room, *steps]), room
