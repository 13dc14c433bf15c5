"""A domain in one variable as trees of intervals, and the lemmas that such trees give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.approach import Towards
from ...claims.deviation import Deviation
from ...kernel.arithmetic.numbers import ZERO, floor, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range, within
from ...kernel.rules.cover import Obligation
from ...kernel.rules.model import Frame
from ...kernel.rules.region import Box, is_affine
from ...kernel.terms import Terms, variable
from ..cells.models import Expansion
from ..cells.singularities import Landmarks
from ..points.domain import closed, hull, solved
from ..proof.certificate import Json
from .heights import Ratio


class Chart(NamedTuple):
    """x = origin + side * u, where u is a leaf's variable. It makes an irrational end rational."""

    terms: Terms
    origin: Poly = Poly.of(0)
    side: int = 1

    @property
    def is_plain(self) -> bool:
        return not self.origin.coefficients

    def place(self, u: mpq) -> mpq:
        """A rational x, at u or a hair further from the origin."""
        origin = evaluate(self.terms, self.origin)
        return (origin.high if self.side > 0 else origin.low) + self.side * u

    def towards(self, u: mpq | None, side: int) -> Towards:
        point = None if u is None else self.origin + self.side * u
        return Towards(self.terms, point, side * self.side)


@dataclass(eq=False)
class Leaf:
    """An interval, with the errors and then their scales as they simplify there.

    A `tail` runs from its one point to infinity, on that side. Once refined, a leaf has `children`,
    and `moves` that lead to them. One that is `supposed` has a floor fixed at a value that it may
    not take there, so it bounds the error only from above.
    """

    case: Deviation
    chart: Chart
    values: Range
    polys: list[Poly]
    tail: int = 0
    supposed: bool = False
    todo: Obligation | None = None
    moves: list[Json] = field(default_factory=list)
    children: list[Leaf] = field(default_factory=list)
    # How finely to model it, from what its ancestors needed.
    depth: int = 0
    decay: int = 0  # the bits that each order gains, if it is one of many short pieces
    extra: int = 0  # bits, for cancellation that the samples did not show
    tries: int = 0  # of expansions
    # What is known of the error on it.
    frame: Frame | None = None  # the last that was tried
    fit: Frame | Expansion | None = None
    ratios: list[Ratio] = field(default_factory=list)
    upper: mpq | None = None
    is_sharp: bool = False

    @property
    def errors(self) -> list[Poly]:
        return self.polys[: len(self.polys) // 2]

    @property
    def scales(self) -> list[Poly]:
        return self.polys[len(self.polys) // 2 :]

    @property
    def is_flat(self) -> bool:
        return all(is_affine(error) and scale.is_constant for error, scale in paired(self.polys))

    def obligation(self) -> Obligation:
        """Its cell, with the errors and scales standing in for goals."""
        if self.todo is None:
            goals = [Fact(">=", poly) for poly in self.polys]
            self.todo = Obligation.of(self.chart.terms, Box((self.values,)), goals)
        return self.todo

    def add_child(self, values: Range, polys: list[Poly]) -> Leaf:
        child = Leaf(self.case, self.chart, values, polys, supposed=self.supposed)
        child.depth, child.extra, child.tries = self.depth + 1, self.extra, self.tries
        self.children.append(child)
        return child

    def add_cell(self, todo: Obligation) -> Leaf:
        child = self.add_child(todo.cell.region.ranges[0], [f.poly for f in todo.simplified()])
        child.todo = todo
        return child

    def nodes(self) -> Iterator[Leaf]:
        """In preorder, as a cover lists them."""
        stack = [self]
        while stack:
            yield (leaf := stack.pop())
            stack += reversed(leaf.children)

    def point(self, share: mpq) -> mpq | None:
        """Where its bands are at this share of their way. None is infinite."""
        low, high = self.values[:2]
        if isinstance(self.fit, Expansion):
            (centre, side, far, reach), least, _ = self.fit
            s = least + share * (reach - least)
            return (centre + side / s if s else None) if far else centre + side * s
        if self.fit is not None and self.fit.anchor > 0:
            return high + share * (low - high)
        return low + share * (high - low)


def paired(polys: Sequence[Poly]) -> Iterator[tuple[Poly, Poly]]:
    return zip(polys[: len(polys) // 2], polys[len(polys) // 2 :], strict=True)


def bounded(polys: Sequence[Poly], bound: mpq) -> list[Fact]:
    """As `Deviation.within` states it."""
    return [fact for error, scale in paired(polys) for fact in within(error, scale * bound)]


def is_point(case: Deviation) -> bool:
    """Whether it is for a point at which the target is its limit."""
    return any(fact.relation == "=" for fact in case.domain.hypotheses)


def roots_for(case: Deviation, bits: int) -> list[Leaf]:
    """From left to right. Each includes its left end, and only the last may include its right.

    An irrational end is moved outwards by 2^-bits, unless it is a singularity.
    """
    terms, polys, plain = case.terms, [*case.errors, *case.scales], Chart(case.terms)
    (ends,) = hull(terms, case.domain, bits, outer=True)
    if is_point(case):
        return [Leaf(case, plain, closed(ends), polys)] if ends.low == ends.high else []
    known = max((abs(end) for end in ends[:2] if end is not None), default=ZERO)
    reach = two_to(max(int(floor(known).bit_length()), 1) + 1)
    low, high = -reach if ends.low is None else ends.low, reach if ends.high is None else ends.high
    core, beside = Range(low, high, ends.low_open, ends.high_open), dict[int, Leaf]()
    for side, end in ((-1, ends.low), (1, ends.high)):
        if end is None:
            beside[side] = Leaf(case, plain, Range(side * reach, side * reach), polys, tail=side)
    irrational = [fact for fact in case.domain.hypotheses if not is_affine(fact.poly)]
    for fact, slope, rest in solved(terms, irrational, 0):
        chart = Chart(terms, rest / -slope, int(slope))
        if Landmarks(terms, polys, 0).is_near(chart.place(ZERO)):
            edge, step = low if chart.side > 0 else high, two_to(magnitude(high - low) - 4)
            joint = floor(edge / step + 2 * chart.side) * step
            length = (floor(abs(joint - edge) / step * 8) + 1) * step / 8
            moved = terms.substitute(polys, [chart.origin + variable(0) * chart.side])
            values = Range(ZERO, length, low_open=fact.relation == ">")
            beside[-chart.side] = Leaf(case, chart, values, moved)
            core = core._replace(low=joint) if chart.side > 0 else core._replace(high=joint)
    core = core._replace(high_open=core.high_open or 1 in beside)
    core = core._replace(low_open=core.low_open and -1 not in beside)
    return list(filter(None, [beside.get(-1), Leaf(case, plain, core, polys), beside.get(1)]))
