"""Looking for the point at which a form is least.

A failure may lie on a set far too small to sample. So the search picks a value for some deep base
and works backwards through the blocks to an input, and then walks downhill from cell to cell.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, pairwise

from gmpy2 import mpq

from ...kernel.arithmetic.interval import round_down
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, bit_size, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..inference import given
from ..piecewise.solver import Solved, Values
from .context import Context
from .forms import linear
from .points import Point, Trace, scattered

Direction = dict[int, mpq]  # by variable
_STARTS = 3
_CELLS = 6  # walked along one line
_SCALES = 12  # of the jumps along one line
_BISECTIONS = 160
_NEARLY = 1 - two_to(-64)
_SOLVING = 300_000  # effort, to reach one side of a knot


class Hunt:
    """`inspect` is shown each new lowest point, and may end the search by raising."""

    def __init__(self, context: Context, form: Poly, inspect: Callable[[Trace], None]) -> None:
        self.context, self.form, self.inspect = context, form, inspect
        self.terms, self.forms, self.ranges = context.terms, context.forms, context.ranges
        self.found: list[tuple[mpq, Trace]] = []  # the lowest few, in order
        walls = [known.poly for known in context.hypotheses if known.fact.relation != "integer"]
        self._walls = [wall for wall in walls if not wall.is_constant]
        indices, self._atoms = self.terms.reachable([form, *walls])
        self._variables = [-1 - i for i in indices if -1 - i not in context.solved]
        self._is_curved = any(
            self.forms.kind(name) not in ("relu", "name", "floor") for name in self._atoms
        )

    def sample(self) -> None:
        for trace in self.context.samples:
            self._note(trace)

    def glance(self) -> None:
        """Just the likeliest places."""
        for target in islice(self._targets(), 6):
            self.aim(*target)

    def run(self) -> None:
        for point in islice(scattered(self.ranges, self.context.dimension), 8, 24):
            self.attempt(point)
        targets = self._targets()
        for target in islice(targets, 32):
            self.aim(*target)
        self._near_corners()
        for _, trace in self.found.copy():
            self.descend(trace)
        self._other_sides()
        for target in targets:
            self.aim(*target)
        for _, trace in self.found[:1]:
            self.descend(trace)

    def attempt(self, point: Point | None) -> tuple[mpq, Trace] | None:
        """The form's value, if the point meets the hypotheses."""
        trace = None if point is None else self.context.trace(point)
        self.forms.effort.spend(10 + 5 * len(self.context.given))
        return self._note(trace) if trace and self.context.admits(trace) else None

    def offer(self, values: Values) -> None:
        """A solution of some relaxation."""
        known = self.found[0][1].point if self.found else [ZERO] * self.context.dimension
        self.attempt([values.get(-1 - index, x) for index, x in enumerate(known)])

    def solve(self, facts: Sequence[Fact]) -> None:
        """Try a point at which these inequalities hold, if one is soon found."""
        with self.forms.effort.at_most(_SOLVING + 2000 * len(facts)):
            try:
                self.context.solver([fact.poly for fact in facts]).refute(list(map(given, facts)))
            except Solved as solution:
                self.offer(solution.values)

    def aim(self, base: int, value: mpq) -> None:
        for _, trace in self.found[:1]:
            self.attempt(self._pulled_back(base, value, trace))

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
            self.found = sorted([*self.found, (value, trace)], key=lambda item: item[0])[:_STARTS]
        return value, trace

    def _targets(self) -> Iterator[tuple[int, mpq]]:
        """Where the largest remainders peak, and then the corners of each base, latest first."""
        bases = sorted({*map(self.forms.base, self._atoms), *self._variables}, reverse=True)
        peaks = [(self.context.folds.peaks[b], b) for b in bases if b in self.context.folds.peaks]
        for (_, *places), base in sorted(peaks, reverse=True)[:6]:
            yield from ((base, place) for place in places)
        for base in bases:
            ends, knots = self.ranges.of_base(base).ends, self.context.normaliser.fan(base).knots
            corners = sorted({*(ends or ()), *knots})
            yield from ((base, value) for value in corners)
            yield from ((base, (a + b) * HALF) for a, b in pairwise(corners))

    def _other_sides(self) -> None:
        """Reach the side of a knot that no point has yet been on."""
        traces = [*self.context.samples, *(trace for _, trace in self.found)]
        for name in reversed(self._atoms):
            if name in self.forms.gates:
                (z,) = self.terms.atoms[name].arguments
                base, knot = self.forms.gates[name]
                ends = self.ranges.of_base(base).ends
                if len(signs := {trace.of(z) > 0 for trace in traces}) == 1 and ends:
                    side = -ONE if signs.pop() else ONE
                    for value in (ends[side > 0], (ends[side > 0] + knot) * HALF, knot):
                        self.aim(base, value)
                    if self.context.normaliser.fan(base).parent is None and self._is_curved:
                        self.solve([Fact(">", z * side)])

    def _near_corners(self) -> None:
        """Step back from the lowest points by ever less, as slopes are steepest in tiny cells."""
        for trace in self.context.samples[:2] + [trace for _, trace in self.found]:
            for name in self._variables[:4]:
                for step in (two_to(-(2**k)) * sign for k in (3, 5, 7, 9) for sign in (1, -1)):
                    self.attempt(_moved(trace.point, {name: ONE}, step))

    def _pulled_back(self, base: int, value: mpq, trace: Trace) -> Point | None:
        forms, stages = self.forms, self.context.stages
        while base >= 0:
            forms.effort.spend(30)
            fan, u = self.context.normaliser.fan(base), Poly.unknown(base)
            if fan.parent is not None:
                span, now = self.ranges.of_base(fan.parent), trace.of(Poly.unknown(fan.parent))
                options = [
                    x for x in fan.shape.preimages(value) if _clamped(x, span.low, span.high) == x
                ]
                if not options:
                    corners = fan.shape.corners(span.low, span.high)
                    options = [min(corners, key=lambda x: abs(fan.shape.at(x) - value))]
                base, value = fan.parent, min(options, key=lambda x: abs(x - now))
                continue
            is_linear = forms.kind(base) in ("name", "floor")
            form = self.terms.atoms[base].arguments[0] if is_linear else u
            if len(parts := linear(form)) == 1 and is_linear:
                base, value = parts[0][0], (value - form.constant) / parts[0][1]
            elif (stage := stages.stage(form)) and (found := stages.bounds(stage)):
                ends = [found[0].at_low], [found[0].at_high]
                base, (value,) = stage.base, self._between(stage.template, value, *ends)
            else:
                return self._reaching(form, value, trace)
        return self._reaching(Poly.unknown(base), value, trace)

    def _reaching(self, form: Poly, value: mpq, trace: Trace) -> Point | None:
        """A point near this one at which the form has the value."""
        point, gap, parts = (
            trace.point.copy(),
            value - trace.of(form),
            linear(self.forms.expanded(form)),
        )
        if all(name < 0 for name, _ in parts):
            for name, c in parts:
                span, x = self.ranges.of_base(name), point[-1 - name]
                new = _clamped(x + gap / c, span.low, span.high)
                point[-1 - name] = mpq(floor(new)) if name in self.ranges.whole else new
                gap -= c * (point[-1 - name] - x)
            return point
        beyond = (t for t in self.context.samples if (t.of(form) - value) * gap >= 0)
        other = next(beyond, None)
        return None if other is None else self._between(form, value, point, other.point)

    def _between(self, poly: Poly, value: mpq, start: Point, end: Point) -> Point:
        """Where the term crosses a value on a segment, or else the end at which it is nearer."""

        def gap(point: Point) -> mpq:
            return Trace(self.terms, self.forms.effort, point).of(poly) - value

        first, last = gap(start), gap(end)
        for turn in range(_BISECTIONS):
            if first * last >= 0:
                break
            share = first / (first - last) if turn % 4 == 3 else HALF
            middle = [a + share * (b - a) for a, b in zip(start, end, strict=True)]
            if (height := gap(middle)) and share != HALF:
                continue  # a secant is only of use once it is exact
            if height * first > 0:
                start, first = middle, height
            else:
                end, last = middle, height
        return start if abs(first) <= abs(last) else end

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
                yield from filter(None, [self.attempt(_moved(trace.point, line, two_to(exponent)))])

    def _cells(self, trace: Trace, line: Direction) -> Iterator[tuple[mpq, Trace]]:
        for _ in range(_CELLS):
            step, _ = self._reaches(trace, line)
            if not step:
                return
            end = self.attempt(_moved(trace.point, line, step))
            inside = [_NEARLY] if end is None or self.ranges.whole else []
            middle = (
                self.attempt(_moved(trace.point, line, step * HALF)) if self._is_curved else None
            )
            if end and middle:
                start = trace.of(self.form)
                if abs(end[0] - start) < 2 * (bend := start - 2 * middle[0] + end[0]):
                    share = HALF - (end[0] - start) / (4 * bend)
                    inside.append(share if bit_size(share) < 32 else round_down(share, 32))
            others = (self.attempt(_moved(trace.point, line, step * share)) for share in inside)
            yield from filter(None, [end, middle, *others])
            if end is None:
                return
            trace = end[1]

    def _reaches(self, trace: Trace, line: Direction) -> tuple[mpq, mpq]:
        """How far it is along the line to the next kink or step, and to the domain's edge."""
        slopes, steps = dict(line), list[mpq]()

        def slope_of(form: Poly) -> mpq:
            return sum((c * slopes[u] for u, c in linear(form) if u in slopes), ZERO)

        for name in self._atoms:
            kind = self.forms.kind(name)
            self.forms.effort.spend(4 + len(self.terms.reads[name]) // 2)
            if kind in ("relu", "name", "floor"):
                (z,) = self.terms.atoms[name].arguments
                if not (slope := slope_of(z)):
                    continue
                if kind == "name":
                    slopes[name] = slope
                    continue
                value = trace.of(z)
                if kind == "floor":
                    steps.append(
                        (floor(value) + 1 - value if slope > 0 else value - floor(value) or ONE)
                        / abs(slope)
                    )
                    continue
                if value * slope < 0:
                    steps.append(-value / slope)
                if (value or slope) > 0:
                    slopes[name] = slope
        edges = [-trace.of(wall) / slope for wall in self._walls if (slope := slope_of(wall)) < 0]
        room = min(edges, default=4 * max(ONE, *map(abs, trace.point), *steps))
        return min([room, *steps]), room


def _moved(point: Point, line: Direction, step: mpq) -> Point:
    return [x + step * line.get(-1 - index, ZERO) for index, x in enumerate(point)]


def _clamped(x: mpq, low: mpq | None, high: mpq | None) -> mpq:
    x = x if low is None else max(x, low)
    return x if high is None else min(x, high)
