"""A maximum by cells: list the smooth ones, climb in the highest, and cover each."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...kernel import limits
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, magnitude, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import Domain, Fact
from ...kernel.rules.cover import Obligation
from ...kernel.rules.enclosure import Encloser
from ...kernel.rules.region import Box, Region, is_affine
from ..cells.bends import EXACT_CELL_INPUTS
from ..cells.search import Search, accuracy_for
from ..points.domain import hull
from ..points.evaluation import approximate, lost_bits
from ..points.geometry import Point, centre, corners, lowest_corner
from ..points.peaks import Height, Peak, climbed, is_summit, sampled
from ..points.rationals import between_points, rounded_up
from ..proof.certificate import Json, Proof, write_point
from ..tactic import Counterexample, Unknown
from .maximise import EXACT_EFFORT, EXACT_EFFORT_PER_CELL, Maximum, Slack


class Piece(NamedTuple):
    """A smooth cell, with the sides and scales as they simplify there."""

    todo: Obligation
    sides: list[Poly]
    scales: list[Poly]

    @property
    def region(self) -> Region:
        return self.todo.cell.region

    @property
    def is_flat(self) -> bool:
        return all(map(is_affine, self.sides)) and all(s == Poly.of(1) for s in self.scales)


class CellMaximum(Maximum):
    """The greatest side / scale over the domain. The scales are 1 unless given.

    Peaks are placed to so many `bits`, and their heights are right to twice as many.
    """

    def __init__(
        self,
        proof: Proof,
        domain: Domain,
        sides: Sequence[Poly],
        scales: Sequence[Poly] = (),
        bits: int = 24,
        exact_inputs: int = EXACT_CELL_INPUTS,
    ) -> None:
        self.proof, self.terms, self.domain, self.bits = proof, proof.terms, domain, bits
        self.sides, self.scales = sides, scales or [Poly.of(1)] * len(sides)
        self._is_relative = not all(scale.is_constant for scale in self.scales)
        goals = [Fact(">=", poly) for poly in (*self.sides, *self.scales)]
        root = Obligation.of(self.terms, Box.of(domain), goals)
        items: list[Json | Obligation] = [root]
        with suppress(Unknown), proof.budget.limited(proof.budget.left * 2 // 3):
            # A bound of 0 would take the scales' breakpoints out of the goals.
            search = Search(proof, exact_inputs=exact_inputs, sweeps=not self._is_relative)
            items = search.smooth_cells(root)
        self._items = [self._piece(i) if isinstance(i, Obligation) else i for i in items]
        self.pieces = [item for item in self._items if isinstance(item, Piece)]
        self.exact_effort = EXACT_EFFORT + EXACT_EFFORT_PER_CELL * len(items)
        self._search = Search(proof, cancellation=self._lost_bits(self.pieces[0]))
        self._covers: dict[int, tuple[mpq, list[Json]]] = {}  # by item: its last level, and moves
        proof.precision = min(proof.precision + self._search.cancellation, limits.PRECISION)
        count = max(8, 128 // len(self.pieces))
        peaks = [(self._sample(piece, count), piece) for piece in self.pieces]
        (self.height, self.point), self._highest = max(peaks, key=lambda pair: pair[0].height)
        self._climb(self._highest, self.point)

    @staticmethod
    def of(proof: Proof, deviation: Deviation, tolerance: mpq) -> "CellMaximum":
        ends = hull(proof.terms, deviation.domain, 36 - magnitude(tolerance), outer=True)
        box = [values for values in (interval.finite for interval in ends) if values]
        if len(box) < len(ends):
            raise Unknown(
                "with several inputs and an infinite end, only a given bound can be decided"
            )
        if len(deviation.cases) > 1:
            raise Unknown("the error could not be enclosed beside the target's singularity")
        sides = [side for error in deviation.errors for side in (-error, error)]
        scales = [scale for scale in deviation.scales for _ in range(2)]
        bits = 16 + max(-magnitude(tolerance), 20) // 2
        # No enclosure shows an equality, so for one it is worth listing cells in more dimensions.
        inputs = limits.POLYTOPE_DIMENSION if deviation.bound == Poly.of(0) else EXACT_CELL_INPUTS
        return CellMaximum(proof, box, sides, scales, bits, inputs)

    def prove(self, level: mpq, *, attained: bool = False) -> None:
        search, covers = self._search, self._covers
        if not attained and 0 <= self.height <= level < two_to(64 - self.proof.precision):
            raise Unknown("the error cannot be told from 0")
        search.attained = attained
        search.accuracy = accuracy_for(abs(level - self.height) or abs(level) / 2**20)
        # Unproved cells go first, since they may raise the level again.
        pieces = [(i, item) for i, item in enumerate(self._items) if isinstance(item, Piece)]
        for index, piece in sorted(pieces, key=lambda pair: pair[0] in covers):
            if index not in covers or not self._still_holds(*covers[index], level):
                facts = self._facts([goal.poly for goal in piece.todo.goals], level)
                try:
                    covers[index] = level, search.settle(Obligation(piece.todo.cell, facts))
                except Counterexample as failure:
                    self._climb(piece, failure.point)
                    raise
        lists = (covers[i][1] if i in covers else [item] for i, item in enumerate(self._items))
        facts = self._facts([*self.sides, *self.scales], level)
        self.proof.add_cover(self.domain, facts, [move for moves in lists for move in moves])

    def exact_height(self) -> mpq | None:
        piece, ratios = self._highest, []
        if not self.height:
            return ZERO  # also where it is 0/0
        peak = Peak(self.height, self.point)
        if not (piece.is_flat or is_summit(self._heights(piece), piece.region, peak)):
            return None
        with suppress(Rejected):
            for polys in zip(piece.sides, piece.scales, strict=True):
                side, scale = (evaluate(self.terms, poly, self.point) for poly in polys)
                if side.width or scale.width or not scale.low:
                    return None
                ratios.append(side.low / scale.low)
        return max(ratios) if ratios and bit_size(max(ratios)) <= 2**14 else None

    def looser(self) -> Iterator[Slack]:
        def slack(excess: mpq, height: mpq) -> mpq:
            return abs(height) * excess if abs(height) > two_to(-128) else two_to(-64)

        return (partial(slack, excess) for excess in (mpq(1, 100), ONE))

    def prove_crudely(self) -> mpq:
        """A bound from one enclosure of the whole domain."""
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
        bound = rounded_up(high, abs(high) / 64 + two_to(-64))
        facts = self._facts([*self.sides, *self.scales], bound)
        self.proof.add_cover(self.domain, facts, [["enclose", 1, 96, [""] * len(facts)]])
        return bound

    def nearby_points(self) -> list[Point]:
        peak, middle = self.point, centre(self._highest.region)
        return [peak, *(between_points(peak, middle, two_to(-(2**k))) for k in range(1, 12))]

    def witness(self, deviation: Deviation) -> Json:
        terms, precision, (peak, *inside) = self.terms, self.proof.precision, self.nearby_points()
        enough, side = self.height * (1 - two_to(-2 * self.bits)), centre(self._highest.region)

        def lower(point: Point) -> mpq:
            with suppress(Rejected):
                return deviation.at(At(terms, point, precision)).low
            return ZERO

        def is_inside(point: Point, relation: str | None = None) -> bool:
            facts = (Fact(relation or f.relation, f.poly) for f in deviation.domain.hypotheses)
            return all(map(At(terms, point, precision).holds, facts))

        if lower(peak) >= enough and is_inside(peak):
            return {"x": write_point(peak)}
        with suppress(Rejected):
            if is_inside(peak, ">=") and deviation.approaching(peak, side) >= enough:
                return {"x": write_point(peak), "from": write_point(side)}
        candidates = [point for point in (peak, *inside[:7], side) if is_inside(point)]
        return {"x": write_point(max(candidates, key=lower))} if candidates else {}

    def _facts(self, polys: Sequence[Poly], level: mpq) -> list[Fact]:
        """From the sides, and then the scales."""
        pairs = zip(polys[: len(self.sides)], polys[len(self.sides) :], strict=True)
        return [Fact(">=", scale * level - side) for side, scale in pairs]

    def _still_holds(self, old: mpq, moves: list[Json], new: mpq) -> bool:
        return new == old or (new > old and moves == [["run"]] and not self._is_relative)

    def _lost_bits(self, piece: Piece) -> int:
        if piece.is_flat:
            return 0
        ends = corners(piece.region)
        points = [between_points(ends[0], ends[-1], mpq(k, 47)) for k in (2, 23, 45)]
        return lost_bits(self.terms, piece.sides, points, self.proof.precision)

    def _piece(self, todo: Obligation) -> Piece:
        polys = [fact.poly for fact in todo.simplified()]
        return Piece(todo, polys[: len(self.sides)], polys[len(self.sides) :])

    def _heights(self, piece: Piece) -> Height:
        values = approximate(self.terms, piece.sides + piece.scales, self.proof.precision)

        def height(point: Sequence[mpq]) -> mpq:
            found, count = values(point), len(piece.sides)
            pairs = zip(found[:count], found[count:], strict=True)
            return max(side / scale if scale else ZERO for side, scale in pairs)

        return height

    def _sample(self, piece: Piece, count: int) -> Peak:
        if piece.is_flat:
            tops = [(piece.region.bounds(side).high, i) for i, side in enumerate(piece.sides)]
            top, index = max(tops)
            return Peak(top, lowest_corner(piece.region, -piece.sides[index]))
        return sampled(self._heights(piece), piece.region, count)

    def _climb(self, piece: Piece, start: Point) -> None:
        if piece.is_flat:
            peak = self._sample(piece, 0)
        else:
            peak = climbed(self._heights(piece), piece.region, start, self.bits)
        if peak.height >= self.height:
            (self.height, self.point), self._highest = peak, piece
