"""Enclosing the distance between a step function and a term, without visiting most cells alone."""

import heapq
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from gmpy2 import mpq

from ...claims.claim import TIGHT
from ...kernel.arithmetic.numbers import ZERO, magnitude, two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import within
from ...kernel.rules.cover import Obligation
from ...kernel.rules.region import Box
from ...prover.cells.search import Search, accuracy_for
from ...prover.points.evaluation import approximate
from ...prover.points.geometry import Point
from ...prover.points.peaks import Peak, climbed, sampled
from ...prover.points.rationals import is_short, rounded_up
from ...prover.proof.certificate import Json, Proof, write_point
from ...prover.tactic import Counterexample, Unknown
from ...statements.theorems.grid import Block, Grid, halved, linear_distance

_BRIEF = 2_400_000  # effort
_EXACT_CELLS = 64  # with more cells near the maximum, an exact bound is not worth its cost


class StepDistance:
    """Blocks are halved, worst bound first, until only cells near the maximum are left."""

    def __init__(self, proof: Proof, f: Poly, grid: Grid, values: Sequence[mpq]) -> None:
        self.proof, self.f, self.grid, self.values = proof, f, grid, values
        self.precision = 96 + max(-magnitude(max(values) - min(values)), 0)
        self._f_at = approximate(proof.terms, [f], proof.precision)
        self.peak, self.cell = Peak(ZERO, [ZERO] * grid.dimension), 0
        self._uppers: dict[Block, mpq | None] = {}  # of the blocks that are not halved
        order, heap = count(), [(False, ZERO, 0, grid.whole)]
        while heap and not (heap[0][0] and -heap[0][1] <= self.peak.height):
            block = heapq.heappop(heap)[-1]
            if all(len(axis) == 1 for axis in block):
                self._uppers.setdefault(block, None)
                self._explore(block)
                continue
            self._uppers.pop(block, None)
            for half in halved(block):
                upper = self._uppers[half] = self._upper(half)
                # Of blocks with equal bounds the newest goes first, which reaches a cell soonest.
                heapq.heappush(
                    heap,
                    (upper is not None, -(upper or ZERO) / (1 + TIGHT / 8), -next(order), half),
                )

    def prove(self) -> Json:
        """The fields of a step function's evidence that enclose its error."""
        close = sum(upper is None or upper > self.peak.height for upper in self._uppers.values())
        for share in (ZERO, TIGHT / 2, mpq(1, 64), mpq(1), mpq(64)):
            if share or close <= _EXACT_CELLS:
                budget = self.proof.budget
                effort = budget.left * 3 // 4 if share and self.grid.dimension <= 3 else _BRIEF
                with suppress(Unknown), budget.limited(effort):
                    upper, blocks = self._attempt(share)
                    point = write_point(self.peak.point)
                    return {
                        "upper": write_number(upper),
                        "blocks": blocks,
                        "cell": self.cell,
                        "x": point,
                    }
        raise Unknown("the error of the step function could not be enclosed")

    def _attempt(self, share: mpq) -> tuple[mpq, list[Json]]:
        search = Search(self.proof)
        for _ in range(100):
            bound = self._bound(share)
            search.accuracy = accuracy_for(bound * (share or TIGHT))
            tree, stack = [], [self.grid.whole]
            try:
                while stack:
                    block = stack.pop()
                    if block not in self._uppers:
                        tree.append(["halve"])
                        stack += reversed(halved(block))
                    elif (item := self._settle(search, block, bound)) is not None:
                        tree.append(item)
                    else:
                        del self._uppers[block]
                        self._uppers.update((half, self._upper(half)) for half in halved(block))
                        stack.append(block)
                return bound, tree
            except Counterexample as failure:
                self._explore(block, failure.point)
        raise Unknown("the maximum keeps moving")

    def _bound(self, share: mpq) -> mpq:
        if share:
            return rounded_up(self.peak.height, (self.peak.height or two_to(-200)) * share)
        value = evaluate(self.proof.terms, self.f - self.values[self.cell], self.peak.point)
        if value.width or not all(map(is_short, self.peak.point)):
            raise Unknown("the maximum is not a simple number")
        return abs(value.low)

    def _settle(self, search: Search, block: Block, bound: mpq) -> Json | None:
        upper = self._uppers[block]
        if upper is not None and upper <= bound:
            return ["linear", self.precision]
        if any(len(axis) > 1 for axis in block):
            return None
        goals = within(self.f - self.values[self._number(block)], bound)
        region = Box.of(self.grid.closure(block))
        return ["cover", search.solve(Obligation.of(self.proof.terms, region, goals))]

    def _upper(self, block: Block) -> mpq | None:
        with suppress(Rejected):
            return linear_distance(
                self.proof.terms, self.f, self.grid, self.values, block, self.precision
            )
        return None

    def _number(self, block: Block) -> int:
        return sum(axis.start * self.grid.side**i for i, axis in enumerate(block))

    def _explore(self, block: Block, start: Point | None = None) -> None:
        number, region = self._number(block), Box.of(self.grid.closure(block))

        def height(point: Sequence[mpq]) -> mpq:
            return abs(self._f_at(point)[0] - self.values[number])

        peak = sampled(height, region, 4) if start is None else Peak(height(start), start)
        if start is not None or peak.height > self.peak.height:
            self.peak, self.cell = climbed(height, region, peak.point, 26), number
