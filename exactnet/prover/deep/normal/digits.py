"""ReLUs whose arguments keep to a lattice. A ramp that falls in a gap of it is really a floor."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE, ZERO, floor
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact, domain_facts, integers, reals
from ...points.rationals import spacing
from ...proof.certificate import Proof
from ...proof.derivation import Known, Theorem, combination
from ..lemmas import X, Y
from ..ranges.backsubstitution import Ranges
from ..ranges.intervals import Span, summed
from .breakpoints import Shape, through
from .floors import Floors
from .linear_forms import Forms, Link, chained, form_of, linear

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

    def counts(self, forms: Forms, span: Span) -> Span:
        """Of that integer, from the span of the base."""
        parts, shift = [(1 / self.step, span)], -self.origin / self.step
        return summed(forms, self.whole.poly, parts, constant=shift)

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
    """If eager, even a lone ReLU of integers becomes a floor or a product where it can."""

    def __init__(self, proof: Proof, ranges: Ranges, *, is_eager: bool = False) -> None:
        self.proof, self.terms, self.ranges, self.is_eager = proof, proof.terms, ranges, is_eager
        self.forms, self.lemmas, self.floors = ranges.forms, ranges.lemmas, Floors(proof, ranges)
        self._grids: dict[int, Grid] = {}
        self._lattices: dict[int, list[Lattice]] = {}

    def inherit(self, outer: Digits, stale: set[int]) -> None:
        self._grids = outer._grids.copy()
        self.floors.inherit(outer.floors, stale)

    def note(self, name: int, parent: int | None, shape: Shape) -> None:
        """A new name, which may keep to a grid."""
        if not self.ranges.whole:
            return
        form, u = self.floors.note(name), Poly.unknown(name)
        if (step := self.ranges.step(form)) is not None:
            whole = [(ONE, self.ranges.integer((form - form.constant) / step))]
            goal = Fact("integer", (u - form.constant) / step)
            self._grids[name] = Grid(form.constant, step, self.forms.conclude(goal, whole))
        elif parent is not None and (grid := self.grid(parent)) and all(map(grid.has, shape.knots)):
            self._grids[name] = self._child_grid(u, Poly.unknown(parent), shape, grid)

    def grid(self, base: int) -> Grid | None:
        whole = self.ranges.whole.get(base)
        return Grid(ZERO, ONE, whole) if whole else self._grids.get(base)

    def staircase(self, base: int, shape: Shape) -> Known | None:
        """shape(base) - a floor = 0, if it only bends between the values that the base can take."""
        lattices = self._pair(base)
        if not lattices and (len(shape.kinks) > 1 or self.is_eager):
            lattices = self._lattices_of(base)
        for lattice in lattices:
            if (found := _as_stairs(shape, lattice)) is not None:
                return self._by_stairs(base, shape, lattice, found).equation
        return None

    def switch(self, z: Poly) -> Switch | None:
        """A binary digit in the form, with z <= 0 where it is 0 and z >= 0 where it is 1."""
        form = self.floors.opened(z) if self.is_eager else Poly.of(0)
        for name, c in sorted(linear(form), reverse=True):
            if name not in self.ranges.whole:
                continue
            digit = self.floors.last_digit(name)
            digit, height = (digit, c) if c > 0 else (1 - digit, -c)
            span, rest = self.ranges.span(digit), self.ranges.span(form - digit * height)
            if span.ends != (ZERO, ONE) or self.ranges.step(rest.poly) == height:
                continue  # two digits make a floor, which is better as it is linear
            if rest.ends and -height <= rest.ends[0] < rest.ends[1] <= 0:
                on = combination(Fact(">=", rest.poly + height), [(ONE, rest.facts[0])])
                off = combination(Fact(">=", -rest.poly), [(ONE, rest.facts[1])])
                return Switch(span, self.ranges.integer(digit), height, on, off)
        return None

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

    def _by_stairs(self, base: int, shape: Shape, lattice: Lattice, stairs: Stairs) -> Link:
        """A cover runs the shape on each stretch of counts, as variable 0, at every offset."""
        terms, u = self.terms, X * lattice.step + Y
        floors = u * stairs.slope + terms.floor(stairs.argument) * stairs.height + stairs.constant
        goal = Fact("=", shape.term(terms, u) - floors)
        domain = [integers(*_ends(lattice.counts)), reals(*_ends(lattice.offset))]

        def write() -> int:
            moves = [m for n in stairs.cuts for m in (["cut", self.proof.poly(X - n)], ["run"])]
            return self.proof.add_cover(domain, [goal], [*moves, ["run"]])

        self.forms.budget.spend(300 + 50 * len(shape.kinks))
        arguments = [lattice.counts.poly, lattice.offset.poly]
        premises = [*lattice.counts.closed_facts, lattice.whole, *lattice.offset.closed_facts]
        (equation,) = self.lemmas.apply(
            Theorem(domain_facts(domain), [goal], write), arguments, *premises
        )
        term, (z,) = self.forms.term(shape, base), terms.substitute([stairs.argument], arguments)
        link = Link(term - equation.poly, equation)
        if not stairs.height:
            return link
        return chained(self.forms, term, link, stairs.height, terms.floor(z), self.floors.normal(z))

    def _pair(self, base: int) -> list[Lattice]:
        """The lattice of a base that takes just two values."""
        grid, span = self.grid(base), self.ranges.of_base(base)
        if grid is None or span.ends is None:
            return []
        if span.ends[1] - span.ends[0] != grid.step or not grid.has(span.ends[0]):
            return []
        return [
            Lattice(
                grid.step, grid.counts(self.forms, span), grid.whole, Span.constant(grid.origin)
            )
        ]

    def _lattices_of(self, base: int) -> list[Lattice]:
        """The coarser ones count small multiples of integers as part of the offset."""
        if base not in self._lattices:
            u, found = Poly.unknown(base), list[Lattice]()
            parts = sorted(
                linear(self.floors.counted(self.floors.opened(u))), key=lambda part: -abs(part[1])
            )
            steps = {spacing([c for _, c in parts[:n]]): n for n in range(1, len(parts[:64]) + 1)}
            sizes = {len(parts), *list(steps.values())[: _MOST_SPACINGS - 1]} if parts else set()
            for size in sorted(sizes, reverse=True):
                counted, step = form_of(parts[:size]), spacing([c for _, c in parts[:size]])
                offset = self.ranges.span(self.floors.opened(u) - counted)
                if offset.ends and offset.ends[1] - offset.ends[0] < step:
                    offset = summed(self.forms, u - counted, [(ONE, offset)])
                    counts = self.ranges.span(counted / step)
                    whole = self.ranges.integer(counts.poly)
                    found += [Lattice(step, counts, whole, offset)] if counts.ends else []
            self._lattices[base] = found
        return self._lattices[base]


def _ends(span: Span) -> tuple[mpq, mpq]:
    return span.ends or (ZERO, ZERO)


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
