"""Enclosing a maximum: climb to a high point, prove a bound just above it, and repeat if beaten."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from gmpy2 import mpq

from ...kernel import limits
from ...kernel.arithmetic.numbers import ZERO, bit_size
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Domain, Fact
from ...kernel.rules.cover import Obligation
from ...kernel.rules.enclosure import Encloser
from ...kernel.rules.region import Box, Region, is_affine
from ...kernel.terms import Terms
from ..cells.bends import DEFAULT_EFFORT, EXACT_CELL_INPUTS
from ..cells.search import Search, accuracy_for
from ..points.evaluation import approximate, lost_bits
from ..points.geometry import Point, corners, lowest_corner
from ..points.peaks import Height, Peak, climbed, is_summit, sampled
from ..points.rationals import between_points, rounded_up
from ..proof.certificate import Json, Proof
from ..tactic import Counterexample, Unknown

_EXACT_EFFORT = 30_000
_MOST_RAISES = 300


class Piece(NamedTuple):
    """A smooth cell, with the sides and scales as they simplify there."""

    todo: Obligation
    sides: list[Poly]
    scales: list[Poly]

    @property
    def region(self) -> Region:
        return self.todo.cell.region


class Exceeded(Exception):
    """The function passes the ceiling."""


@dataclass
class Maximum:
    """The greatest side / scale over the domain. The scales are 1 unless given."""

    proof: Proof
    domain: Domain
    sides: Sequence[Poly]
    scales: Sequence[Poly] = ()
    effort: int = DEFAULT_EFFORT
    bits: int = 24  # to which peaks are placed; their heights are right to twice as many
    exact_inputs: int = EXACT_CELL_INPUTS

    def __post_init__(self) -> None:
        self.terms: Terms = self.proof.terms
        self.violations: list[Point] = []  # points at which a tried bound failed
        self.scales = self.scales or [Poly.of(1)] * len(self.sides)
        goals = [Fact(">=", poly) for poly in (*self.sides, *self.scales)]
        root = Obligation.of(self.terms, Box.of(self.domain), goals)
        try:
            search = Search(self.proof, self.effort, exact_inputs=self.exact_inputs)
            # A bound of 0 would take the scales' breakpoints out of the goals.
            search.sweeps = all(scale.is_constant for scale in self.scales)
            items = search.smooth_cells(root)
        except Unknown:
            items = [root]
        self.items = [self._piece(i) if isinstance(i, Obligation) else i for i in items]
        pieces = [item for item in self.items if isinstance(item, Piece)]
        self.cancellation = self._lost_bits(pieces[0])
        self.proof.precision = min(self.proof.precision + self.cancellation, limits.PRECISION)
        count = max(8, 128 // len(pieces))
        peaks = [(self._sample(piece, count), piece) for piece in pieces]
        self.peak, self.piece = max(peaks, key=lambda pair: pair[0].height)
        self.climb(self.piece, self.peak.point)

    def facts(self, bound: mpq, todo: Obligation | None = None) -> list[Fact]:
        """On the whole domain, or else as a cell's obligation spells the sides and scales."""
        polys = [goal.poly for goal in todo.goals] if todo else [*self.sides, *self.scales]
        pairs = zip(polys[: len(self.sides)], polys[len(self.sides) :], strict=True)
        return [Fact(">=", scale * bound - side) for side, scale in pairs]

    def exact_height(self) -> mpq | None:
        """The height of the peak, if it is a rational number."""
        if not self.peak.height:
            return ZERO  # also where it is 0/0
        if not self.is_flat(self.piece) and not is_summit(
            self.height(self.piece), self.piece.region, self.peak
        ):
            return None
        ratios = []
        with suppress(Rejected):
            for polys in zip(self.piece.sides, self.piece.scales, strict=True):
                side, scale = (evaluate(self.terms, poly, self.peak.point) for poly in polys)
                if side.width or scale.width or not scale.low:
                    return None
                ratios.append(side.low / scale.low)
        short = ratios and bit_size(max(ratios)) <= 2**14
        return max(ratios) if short else None

    def prove(self, slack: Callable[[mpq], mpq]) -> mpq:
        """Add a lemma for a bound that is exact, or else within slack(height) of the peak."""
        with suppress(Unknown):
            return self.prove_exactly()
        return self.prove_above(slack, self.effort)

    def prove_exactly(self, ceiling: mpq | None = None) -> mpq:
        """No bound above `ceiling` is tried. If the function passes it, `Exceeded` is raised."""
        effort = min(self.effort, _EXACT_EFFORT + 200 * len(self.items))
        return self._attempt(self.exact_height, effort, ceiling)

    def prove_above(
        self, slack: Callable[[mpq], mpq], effort: int, ceiling: mpq | None = None
    ) -> mpq:
        def bound() -> mpq:
            return rounded_up(self.peak.height, slack(self.peak.height))

        return self._attempt(bound, effort, ceiling)

    def prove_crudely(self) -> mpq:
        """A bound from one enclosure of the whole domain. Scales must be 1."""
        if any(scale != Poly.of(1) for scale in self.scales):
            raise Unknown("the relative error may be unbounded near a zero; try giving a bound")
        try:
            region = Box.of(self.domain)
            todo = Obligation.of(self.terms, region, [Fact(">=", s) for s in self.sides])
            sides = [fact.poly for fact in todo.simplified()]
            encloser = Encloser(self.terms, region, sides, 1, 96)
            high = max(encloser.bounds(encloser.enclose(side)).high for side in sides)
        except Rejected as error:
            raise Unknown(str(error)) from None
        bound = rounded_up(high, abs(high) / 64 + mpq(1, 2**64))
        facts = self.facts(bound)
        self.proof.add_cover(self.domain, facts, [["enclose", 1, 96, [""] * len(facts)]])
        return bound

    def _attempt(self, choose: Callable[[], mpq | None], effort: int, ceiling: mpq | None) -> mpq:
        search = Search(self.proof, effort, cancellation=self.cancellation)
        done: dict[int, tuple[mpq, list[Json]]] = {}
        for _ in range(_MOST_RAISES):
            bound = choose()
            if bound is None:
                break
            bound = bound if ceiling is None else min(bound, ceiling)
            facts = self.facts(bound)
            search.attained = choose == self.exact_height
            search.accuracy = accuracy_for(abs(bound - self.peak.height) or abs(bound) / 2**20)
            # Unproved cells go first, since they may raise the bound again.
            pieces = [(i, item) for i, item in enumerate(self.items) if isinstance(item, Piece)]
            for index, piece in sorted(pieces, key=lambda pair: pair[0] in done):
                if index in done and (done[index][0] == bound or self._stays(*done[index], bound)):
                    continue
                try:
                    todo = Obligation(piece.todo.cell, self.facts(bound, piece.todo))
                    done[index] = bound, search.settle(todo)
                except Counterexample as failure:
                    self.violations.append(failure.point)
                    self.climb(piece, failure.point, certain=True)
                    if bound == ceiling:
                        raise Exceeded from None
                    break
            else:
                moves = [
                    m
                    for i, item in enumerate(self.items)
                    for m in (done[i][1] if i in done else [item])
                ]
                self.proof.add_cover(self.domain, facts, moves)
                return bound
        raise Unknown("the maximum was not pinned down")

    def _stays(self, old: mpq, moves: list[Json], new: mpq) -> bool:
        """Whether a cell's proof surely also works for a larger bound."""
        return new > old and moves == [["run"]] and all(s.is_constant for s in self.scales)

    def _lost_bits(self, piece: Piece) -> int:
        if self.is_flat(piece):
            return 0
        ends = corners(piece.region)
        points = [between_points(ends[0], ends[-1], mpq(k, 47)) for k in (2, 23, 45)]
        return lost_bits(self.terms, piece.sides, points, self.proof.precision)

    def _piece(self, todo: Obligation) -> Piece:
        polys = [fact.poly for fact in todo.simplified()]
        return Piece(todo, polys[: len(self.sides)], polys[len(self.sides) :])

    def height(self, piece: Piece) -> Height:
        values, count = (
            approximate(self.terms, piece.sides + piece.scales, self.proof.precision),
            len(piece.sides),
        )

        def height(point: Sequence[mpq]) -> mpq:
            found = values(point)
            pairs = zip(found[:count], found[count:], strict=True)
            return max(side / scale if scale else ZERO for side, scale in pairs)

        return height

    def _sample(self, piece: Piece, count: int) -> Peak:
        if self.is_flat(piece):
            tops = [(piece.region.bounds(side).high, i) for i, side in enumerate(piece.sides)]
            top, index = max(tops)
            return Peak(top, lowest_corner(piece.region, -piece.sides[index]))
        return sampled(self.height(piece), piece.region, count)

    def climb(self, piece: Piece, start: Point, *, certain: bool = False) -> None:
        if self.is_flat(piece):
            peak = self._sample(piece, 0)
        else:
            peak = climbed(self.height(piece), piece.region, start, self.bits)
        if certain and peak.height <= self.peak.height:
            peak = Peak(self.peak.height, start)  # rounding hid the difference
        if certain or peak.height >= self.peak.height:
            self.peak, self.piece = peak, piece

    @staticmethod
    def is_flat(piece: Piece) -> bool:
        return all(map(is_affine, piece.sides)) and all(s == Poly.of(1) for s in piece.scales)
