"""Floors in normal form, and ramps that act as floors because their input avoids them.

Once every digit that a network extracts is a difference of floors of its input, sums of digits
telescope, and two ways of extracting one digit give the same term.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, floor, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, Range, domain_facts, integers, reals
from ..gate_facts import at_least_zero, floor_facts
from ..inference import Known, Parts, Rule, combination, later
from ..proof import Proof
from .forms import Fingerprint, form_of, linear
from .lemmas import X, Y
from .links import Link, chained
from .ranges import Ranges, spacing
from .shapes import Shape, through
from .spans import Span, summed

_MOST_REAL_TERMS = 6
_MOST_SPACINGS = 4  # tried for one base


class Lattice(NamedTuple):
    """base = step * count + offset, where count is an integer and the offset varies by less."""

    step: mpq
    counts: Span
    whole: Known
    offset: Span


class Grid(NamedTuple):
    """`whole` says that (base - origin) / step is an integer."""

    origin: mpq
    step: mpq
    whole: Known

    def has(self, value: mpq) -> bool:
        return ((value - self.origin) / self.step).denominator == 1


class Stairs(NamedTuple):
    """slope * base + height * floor(argument) + constant, where variable 0 is the count."""

    slope: mpq
    height: mpq
    argument: Poly
    constant: mpq
    cuts: list[mpq]  # the counts that follow a bend


class Switch(NamedTuple):
    """z = w - height * (1 - digit), where `on` says w >= 0 and `off` says height - w >= 0."""

    digit: Span
    whole: Known
    height: mpq
    on: Known
    off: Known


class Digits:
    def __init__(self, proof: Proof, ranges: Ranges, *, is_eager: bool = False) -> None:
        """If eager, even a lone ReLU of integers becomes a floor or a product where it can."""
        self.proof, self.ranges, self.is_eager = proof, ranges, is_eager
        self._grids: dict[int, Grid] = {}
        self.forms, self.lemmas, self.terms = ranges.forms, ranges.lemmas, proof.terms
        self.anchors: dict[int, Poly] = {}  # a form in integers that is near a real variable
        self._opened: dict[int, Poly] = {}
        self._floors: dict[Fingerprint, Poly] = {}  # the argument of each normal floor
        self._lattices: dict[int, list[Lattice]] = {}

    def inherit(self, outer: Digits, stale: set[int]) -> None:
        self.anchors, self._grids, self._opened = (
            outer.anchors.copy(),
            outer._grids.copy(),
            outer._opened.copy(),
        )
        self._floors = {
            key: z for key, z in outer._floors.items() if stale.isdisjoint(z.unknowns())
        }

    def note(self, name: int, parent: int | None, shape: Shape) -> None:
        """A new name. If it reads integers, keep it written out as far as they go."""
        if not self.ranges.whole:
            return
        form, u = self.opened(self.forms.definitions[name]), Poly.unknown(name)
        count = sum(unknown in self.ranges.whole for unknown in form.unknowns())
        if count and len(form.coefficients) - count <= _MOST_REAL_TERMS:
            self._opened[name] = form
        if (step := self.ranges.step(form)) is not None:
            whole = [(ONE, self.ranges.integer((form - form.constant) / step))]
            goal = Fact("integer", (u - form.constant) / step)
            self._grids[name] = Grid(form.constant, step, self.forms.conclude(goal, whole))
        elif parent is not None and (grid := self.grid(parent)) and all(map(grid.has, shape.knots)):
            self._grids[name] = self._child_grid(u, Poly.unknown(parent), shape, grid)

    def grid(self, base: int) -> Grid | None:
        whole = self.ranges.whole.get(base)
        return Grid(ZERO, ONE, whole) if whole else self._grids.get(base)

    def _child_grid(self, name: Poly, u: Poly, shape: Shape, grid: Grid) -> Grid:
        """The ReLU of an integer is an integer."""
        ratio = spacing([shape.slope, *(jump for _, jump in shape.kinks)])
        origin, step = shape.at(grid.origin), grid.step * ratio

        def parts() -> Iterator[tuple[mpq, Known]]:
            yield shape.slope / ratio, grid.whole
            for knot, jump in shape.kinks:
                whole = combination(Fact("integer", (u - knot) / grid.step), [(ONE, grid.whole)])
                yield jump / ratio, self.lemmas.whole_relu(u - knot, 1 / grid.step, whole)

        return Grid(
            origin, step, self.forms.conclude(Fact("integer", (name - origin) / step), parts)
        )

    def opened(self, form: Poly) -> Poly:
        if self._opened.keys().isdisjoint(form.unknowns()):
            return form
        self.forms.effort.spend(6 * len(form.coefficients))
        return form.substitute(lambda u: self._opened.get(u) or Poly.unknown(u))

    def anchor(self, form: Poly) -> None:
        """A hypothesis bounds this form. It may tie one real variable to integers."""
        others = [(u, c) for u, c in linear(form) if u not in self.ranges.whole]
        if len(others) == 1 and others[0][0] < 0 and len(form.unknowns()) > 1:
            (name, c), constant = others[0], form.constant
            self.anchors.setdefault(name, Poly.unknown(name) - (form - constant) / c)

    def floor(self, z: Poly, *, anchored: bool = True) -> Link:
        """floor(z) in normal form, for a normal form z."""
        self.forms.effort.spend(100)
        form = self.opened(z)
        whole = form_of(
            (u, c) for u, c in linear(form) if u in self.ranges.whole and c.denominator == 1
        ) + floor(form.constant)
        rest = form - whole
        rest = self._floors.get(self.forms.fingerprint(rest), rest)
        inner = self._reduced(rest, anchored)
        if rest == z:
            return inner
        value = self.terms.floor(rest)
        is_whole, below, near = floor_facts(rest, value)
        parts = [(ONE, is_whole), (ONE, self.ranges.integer(whole))]
        shifted = self._floor_is(z, whole + value, parts, [(ONE, below)], [(ONE, near)])
        return chained(self.forms, self.terms.floor(z), shifted, ONE, value, inner)

    def staircase(self, base: int, shape: Shape) -> Known | None:
        """shape(base) - a floor = 0, if it only bends between the values that the base can take."""
        lattices = self._pair(base)
        if not lattices and (len(shape.kinks) > 1 or self.is_eager):
            lattices = self._lattices_of(base)
        for lattice in lattices:
            if (found := _as_stairs(shape, lattice)) is not None:
                return self._by_stairs(base, shape, lattice, found).equation
        return None

    def bits(self, number: Poly, position: mpq, width: int) -> Link | None:
        """A word at a fixed place in a bounded number, as two floors."""
        if (
            position < 0
            or position.denominator != 1
            or self.terms.bits(number, Poly.of(position), width).is_constant
        ):
            return None
        terms, word, value = (
            self.terms,
            self.terms.bits(number, Poly.of(position), width),
            self.terms.floor(number),
        )
        whole, below, near = floor_facts(number, value)
        outer = self.ranges.span(number)
        if outer.ends is None:
            return None
        ends = [mpq(floor(end)) for end in outer.ends]
        least = at_least_zero(value - ends[0], [(ONE, near), (ONE, outer.facts[0])], [(ONE, whole)])
        most = at_least_zero(
            ends[1] - value, [(ONE, below), (ONE, outer.facts[1])], [(-ONE, whole)]
        )
        low, size = two_to(int(position)), two_to(width)
        floors = terms.floor((X + Y) / low) - terms.floor((X + Y) / (low * size)) * size
        goal = Fact("=", terms.bits(X + Y, Poly.of(position), width) - floors)
        domain = [integers(*ends), Range(ZERO, ONE, high_open=True)]
        moves = [["divide", 0, [write_number(low), write_number(size)]], ["run"]]
        rule = Rule(
            domain_facts(domain), [goal], lambda: self.proof.add_cover(domain, [goal], moves)
        )
        (equation,) = self.lemmas.apply(rule, [value, below.poly], least, most, whole, below, near)
        link = Link(word - equation.poly, equation)
        for weight, z in ((ONE, number / low), (-size, number / (low * size))):
            link = chained(self.forms, word, link, weight, terms.floor(z), self.floor(z))
        return link

    def remainders(self, floors: list[int]) -> list[Known]:
        """Bounds on the digits between floors of one quantity, which no relaxation would find."""
        rows: dict[mpq | None, list[tuple[mpq, int]]] = {}
        for name in floors:
            found = self.forms.fingerprint(self.terms.atoms[name].arguments[0])
            rows.setdefault(found.direction, []).append((found.first, name))
        facts = []
        for row in rows.values():
            row.sort(key=lambda item: abs(item[0]))
            for (coarse, high), (fine, low) in pairwise(row):
                if (base := fine / coarse).denominator == 1:
                    facts += self.ranges.span(Poly.unknown(low) - Poly.unknown(high) * base).facts
        return facts

    def switch(self, z: Poly) -> Switch | None:
        """A binary digit in the form, with z <= 0 where it is 0 and z >= 0 where it is 1."""
        form = self.opened(z)
        for name, c in sorted(linear(form), reverse=True) if self.is_eager else ():
            if name not in self.ranges.whole:
                continue
            digit = self._last_digit(name)
            digit, height = (digit, c) if c > 0 else (1 - digit, -c)
            span, off = self.ranges.span(digit), form - digit * height
            rest = self.ranges.span(off)
            if self.ranges.step(off) == height:
                continue  # two digits make a floor, which is linear
            if (
                span.ends == (ZERO, ONE)
                and rest.ends
                and -height <= rest.ends[0] < rest.ends[1] <= 0
            ):
                on, not_on = (
                    combination(Fact(">=", poly), [(ONE, known)])
                    for poly, known in zip((off + height, -off), rest.facts, strict=True)
                )
                return Switch(span, self.ranges.integer(digit), height, on, not_on)
        return None

    def _last_digit(self, name: int) -> Poly:
        """An integer less twice its half, if that floor has been met."""
        u = Poly.unknown(name)
        z = self.terms.atoms[name].arguments[0] if name >= 0 else u
        half = self._floors.get(self.forms.fingerprint(z / 2))
        return u if half is None else u - self.terms.floor(half) * 2

    def _by_stairs(self, base: int, shape: Shape, lattice: Lattice, stairs: Stairs) -> Link:
        """A cover runs the shape on each stretch of counts, as variable 0, at every offset."""
        terms, u = self.terms, X * lattice.step + Y
        floors = u * stairs.slope + terms.floor(stairs.argument) * stairs.height + stairs.constant
        goal = Fact("=", shape.term(terms, u) - floors)
        domain = [integers(*_ends(lattice.counts)), reals(*_ends(lattice.offset))]

        def write() -> int:
            moves = [m for n in stairs.cuts for m in (["cut", self.proof.poly(X - n)], ["run"])]
            return self.proof.add_cover(domain, [goal], [*moves, ["run"]])

        self.forms.effort.spend(300 + 50 * len(shape.kinks))
        arguments = [lattice.counts.poly, lattice.offset.poly]
        premises = [*lattice.counts.closed_facts, lattice.whole, *lattice.offset.closed_facts]
        (equation,) = self.lemmas.apply(
            Rule(domain_facts(domain), [goal], write), arguments, *premises
        )
        term, (z,) = self.forms.term(shape, base), terms.substitute([stairs.argument], arguments)
        link = Link(term - equation.poly, equation)
        if not stairs.height:
            return link
        return chained(self.forms, term, link, stairs.height, terms.floor(z), self.floor(z))

    def _pair(self, base: int) -> list[Lattice]:
        """The lattice of a base that takes just two values."""
        grid, span = self.grid(base), self.ranges.of_base(base)
        if grid is None or span.ends is None or span.ends[1] - span.ends[0] != grid.step:
            return []
        shift = -grid.origin / grid.step
        counts = summed(self.forms, grid.whole.poly, [(1 / grid.step, span)], constant=shift)
        is_aligned = grid.has(span.ends[0])
        return (
            [Lattice(grid.step, counts, grid.whole, Span.constant(grid.origin))]
            if is_aligned
            else []
        )

    def _floor_is(self, z: Poly, n: Poly, whole: Parts, below: Parts, near: Parts) -> Link:
        conclude = self.forms.conclude
        premises = (
            conclude(Fact("integer", n), whole),
            conclude(Fact(">=", z - n), below),
            conclude(Fact(">", n + 1 - z), near),
        )
        goal = Fact("=", self.terms.floor(z) - n)
        return Link(n, later(goal, lambda: self.lemmas.floor_is(z, *premises)))

    def _reduced(self, z: Poly, anchored: bool) -> Link:
        """floor(z), where z has no whole part."""
        value = self.terms.floor(z)
        if z.is_constant or self.forms.fingerprint(z) in self._floors:
            return Link(value)
        span = self.ranges.span(z)
        if (level := _level(span, ONE)) is not None:
            below, near = span.facts
            return self._floor_is(z, Poly.of(level), [], [(ONE, below)], [(ONE, near)])
        for rule in (self._without_reals, self._upright, self._unnested):
            if (found := rule(z, anchored)) is not None:
                link, sign, inner = found
                deeper = self.floor(inner, anchored=anchored and rule != self._unnested)
                return chained(self.forms, value, link, sign, self.terms.floor(inner), deeper)
        self._floors[self.forms.fingerprint(z)] = z
        self.ranges.whole[linear(value)[0][0]] = floor_facts(z, value)[0]
        return Link(value)

    def _rounded_fraction(self, z: Poly) -> tuple[Known, Known, Known]:
        """The facts of floor(z) for a form in integers, with the last as sharp as it can be."""
        value, step = self.terms.floor(z), spacing([ONE, z.constant, *(c for _, c in linear(z))])
        is_whole, below, near = floor_facts(z, value)
        whole = [(1 / step, is_whole), (-ONE, self.ranges.integer(z / step))]
        gap = at_least_zero((value + 1 - z) / step - 1, [(1 / step, near)], whole)
        return is_whole, below, combination(Fact(">=", gap.poly * step), [(step, gap)])

    def _without_reals(self, z: Poly, anchored: bool) -> tuple[Link, mpq, Poly] | None:
        """What is not an integer may be too small to reach the next multiple."""
        counted = self._counted(z, anchored)
        if counted.is_constant:
            return None
        step, span = spacing([ONE, *(c for _, c in linear(counted))]), self.ranges.span(z - counted)
        level = _level(span, step)
        if level is None or (inner := counted + step * level) == z:
            return None
        is_whole, below, gap = self._rounded_fraction(inner)
        lower, upper = [(ONE, below), (ONE, span.facts[0])], [(ONE, gap), (ONE, span.facts[1])]
        return self._floor_is(z, is_whole.poly, [(ONE, is_whole)], lower, upper), ONE, inner

    def _upright(self, z: Poly, anchored: bool) -> tuple[Link, mpq, Poly] | None:
        if self.ranges.step(z) is None or max(linear(z))[1] > 0:
            return None
        inner = 1 - spacing([ONE, *z.coefficients.values()]) - z
        is_whole, below, gap = self._rounded_fraction(inner)
        link = self._floor_is(z, -is_whole.poly, [(-ONE, is_whole)], [(ONE, gap)], [(ONE, below)])
        return link, -ONE, inner

    def _unnested(self, z: Poly, anchored: bool) -> tuple[Link, mpq, Poly] | None:
        """floor((floor(w) + n) / m) = floor((w + n) / m)."""
        name, step = max(linear(z))
        if self.ranges.step(z) is None or self.forms.kind(name) != "floor":
            return None
        if step != spacing([ONE, *z.coefficients.values()]):
            return None
        (w,) = self.terms.atoms[name].arguments
        _, own_below, own_near = floor_facts(w, Poly.unknown(name))
        inner = z + own_below.poly * step
        is_whole, below, near = floor_facts(inner, self.terms.floor(inner))
        whole = [(ONE, self.ranges.integer(z / step)), (-1 / step, is_whole)]
        lower = at_least_zero(
            (z - is_whole.poly) / step, [(1 / step, below), (ONE, own_near)], whole
        )
        upper = [(ONE, near), (step, own_below)]
        return (
            self._floor_is(z, is_whole.poly, [(ONE, is_whole)], [(step, lower)], upper),
            ONE,
            inner,
        )

    def _counted(self, form: Poly, anchored: bool = True) -> Poly:
        """The part of a form that is made of integers."""
        whole, anchors = self.ranges.whole, self.anchors if anchored else {}
        return Poly.combination(
            (c, anchors.get(u) or Poly.unknown(u))
            for u, c in linear(form)
            if u in whole or u in anchors
        )

    def _lattices_of(self, base: int) -> list[Lattice]:
        """The coarser ones count small multiples of integers as part of the offset."""
        if base not in self._lattices:
            u, found = Poly.unknown(base), list[Lattice]()
            parts = sorted(linear(self._counted(self.opened(u))), key=lambda part: -abs(part[1]))
            steps = {spacing([c for _, c in parts[:n]]): n for n in range(1, len(parts[:64]) + 1)}
            sizes = {len(parts), *list(steps.values())[: _MOST_SPACINGS - 1]} if parts else set()
            for size in sorted(sizes, reverse=True):
                counted, step = form_of(parts[:size]), spacing([c for _, c in parts[:size]])
                offset = self.ranges.span(self.opened(u) - counted)
                if offset.ends and offset.ends[1] - offset.ends[0] < step:
                    offset = summed(self.forms, u - counted, [(ONE, offset)])
                    counts, whole = (
                        self.ranges.span(counted / step),
                        self.ranges.integer(counted / step),
                    )
                    found += [Lattice(step, counts, whole, offset)] if counts.ends else []
            self._lattices[base] = found
        return self._lattices[base]


def _ends(span: Span) -> tuple[mpq, mpq]:
    return span.ends or (ZERO, ZERO)


def _level(span: Span, step: mpq) -> mpq | None:
    """n, if the span lies in [n * step, (n + 1) * step)."""
    if span.below is None or span.above is None:
        return None
    level = floor(span.below.value / step)
    return mpq(level) if span.above.strength > (-(level + 1) * step, False) else None


def _as_stairs(shape: Shape, lattice: Lattice) -> Stairs | None:
    step, (first, last), (least, most) = lattice.step, _ends(lattice.counts), _ends(lattice.offset)
    start, end = step * first + least, step * last + most
    if end - start == step:  # two points lie on a line
        line = through([start, end], shape.along([start, end]))
        return Stairs(line.slope, ZERO, X, line.constant, [last])
    slope = shape.main_line(start, end).slope
    rises: dict[mpq, mpq] = {}  # by the count just after the gap
    for low, high, own in shape.pieces(start, end):
        if own != slope:
            after = mpq(floor((low - most) / step) + 1)
            if high > step * after + least:
                return None
            rises[after] = rises.get(after, ZERO) + (own - slope) * (high - low)
    places, constant = [n for n, rise in rises.items() if rise], shape.at(start) - slope * start
    if not places:
        return Stairs(slope, ZERO, X, constant, list(rises))
    reach = max(places[0] - first, last + 1 - places[-1])
    period, *others = {b - a for a, b in pairwise(places)} or {reach}
    if others or period < reach or len({rises[place] for place in places}) > 1:
        return None
    return Stairs(slope, rises[places[0]], (X - places[0]) / period + 1, constant, list(rises))
