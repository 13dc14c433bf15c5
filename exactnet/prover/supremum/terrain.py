"""The greatest error in several variables, by branch and bound on Taylor models."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field
from itertools import count

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ZERO
from ...kernel.errors import Rejected
from ...kernel.rules.cover import Obligation
from ...kernel.rules.least import Minorant
from ...kernel.rules.region import Box
from ...kernel.terms import variable
from ..cells.line import middle
from ..cells.search import Search, accuracy_for
from ..cells.taylor import Bound, blamed, cut_index, lower_bound, order_for, work_of
from ..points.geometry import centre, corners
from ..points.peaks import Peak
from ..points.rationals import rounded_up
from ..proof.certificate import Json
from ..tactic import Unknown
from .maximise import Exceeded, Maximum, Piece

_MOST_DEPTH = 400


@dataclass(eq=False)
class Node:
    """A cell. `closing` shows any bound from `upper` on; or else `moves` cut it into children."""

    piece: Piece
    todo: Obligation
    depth: int = 0
    upper: mpq | None = None
    closing: Json = None
    index: int = 0  # of the variable to cut across
    moves: list[Json] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)


class Terrain:
    """Refines a maximum's curved pieces. Its peak rises as better points are met."""

    def __init__(self, maximum: Maximum, tolerance: mpq, effort: int, ceiling: mpq | None) -> None:
        self.maximum, self.proof, self.terms = maximum, maximum.proof, maximum.terms
        self.tolerance, self.ceiling = tolerance, ceiling
        self.search = Search(self.proof, effort)
        self.items = [Node(i, i.todo) if isinstance(i, Piece) else i for i in maximum.items]
        self.is_relative = not all(scale.is_constant for scale in maximum.scales)
        self._heights = {
            i.piece.todo.cell: maximum.height(i.piece) for i in self.items if isinstance(i, Node)
        }
        self._heap: list[tuple[bool, mpq, int, Node]] = []
        self._numbers = count()
        accuracy = accuracy_for((ceiling or maximum.peak.height * tolerance) or tolerance)
        self._precision = 48 + accuracy + maximum.cancellation
        self._accuracy = accuracy if ceiling is None else 0

    @property
    def threshold(self) -> mpq:
        """A cell that cannot pass this needs no more work."""
        return max(self.maximum.peak.height * (1 + self.tolerance / 2), self.ceiling or ZERO)

    def climb(self) -> None:
        """Raises Exceeded if the ceiling is passed."""
        for node in self.items:
            if isinstance(node, Node) and not self.maximum.is_flat(node.piece):
                self._enter(node)
        while self._heap:
            node = heapq.heappop(self._heap)[-1]
            if self.ceiling is not None and self.maximum.peak.height > self.ceiling:
                raise Exceeded
            if node.upper is not None and node.upper <= self.threshold:
                continue
            if node.depth > _MOST_DEPTH:
                raise Unknown("a cell could not be settled, however small")
            point = middle(*node.todo.cell.region.ranges[node.index][:2])
            move, parts = self.search.cut(node.todo, variable(node.index) - point)
            node.moves, node.children = [move], [Node(node.piece, p, node.depth + 1) for p in parts]
            for child in node.children:
                self._enter(child)

    def bound(self) -> mpq:
        slack = self.maximum.peak.height * self.tolerance / 4
        return rounded_up(self.threshold, slack) if self.ceiling is None else self.ceiling

    def prove(self, bound: mpq, effort: int) -> None:
        """Add the lemma. A cell that is not known to be within the bound is left to the search."""
        search = Search(self.proof, effort, self._accuracy, self.maximum.cancellation)
        search.attained = bound == self.maximum.peak.height
        moves, stack = [], self.items[::-1]
        while stack:
            node = stack.pop()
            if not isinstance(node, Node):
                moves.append(node)
            elif node.children:
                moves += node.moves
                stack += reversed(node.children)
            else:
                if self.is_relative and node.upper is not None:
                    self._measure(node, bound)  # a larger bound also widens the scale's model
                todo = Obligation(node.todo.cell, self.maximum.facts(bound, node.todo))
                is_within = node.upper is not None and node.upper <= bound
                moves += [node.closing] if is_within else search.settle(todo)
        self.proof.add_cover(self.maximum.domain, self.maximum.facts(bound), moves)

    def _enter(self, node: Node) -> None:
        worst = self._measure(node, self.threshold)
        if node.upper is not None and node.upper <= self.threshold:
            return
        region = node.todo.cell.region
        inside = worst is not None and worst.point and isinstance(region, Box)
        for point in (
            [worst.point]
            if worst and worst.point and inside
            else [centre(region), *corners(region)[:4]]
        ):
            height = self._heights[node.piece.todo.cell](point)
            if height > self.maximum.peak.height:
                self.maximum.peak, self.maximum.piece = Peak(height, point), node.piece
        entry = node.upper is not None, -(node.upper or ZERO), next(self._numbers), node
        heapq.heappush(self._heap, entry)

    def _measure(self, node: Node, level: mpq) -> Bound | None:
        """Bound the cell at about this level, and choose its cut if it may pass that."""
        cell, terms, whole = node.todo.cell, self.terms, node.piece.region
        polys = [*node.piece.sides, *node.piece.scales]
        if node.piece.todo.cell.waiting:
            polys = [fact.poly for fact in node.todo.simplified()]
        count = len(polys) // 2
        goals = [
            scale * level - side for side, scale in zip(polys[:count], polys[count:], strict=True)
        ]
        order, indices = order_for(terms, goals, self._accuracy), terms.reachable(goals)[0]
        node.upper, shares = None, dict.fromkeys(indices, 0.0)
        try:
            minorant = Minorant(
                terms, cell.region, goals, order, self._precision, self.proof.table.enclosures
            )
            bounds = [lower_bound(minorant, goal) for goal in goals]
        except Rejected:
            self.search.spend(200)
            node.index = cut_index(shares, cell.region, whole)
            return None
        self.search.spend(work_of(minorant))
        worst = min(range(count), key=lambda i: bounds[i].least)
        # A few units are spared for how the kernel rounds the bound itself.
        deficit = mpq(4, minorant.arithmetic.unit) - bounds[worst].least
        scale = minorant.enclose(polys[count + worst]).values.high if self.is_relative else mpq(1)
        node.upper = level + deficit / (scale or 1)
        node.closing = ["least", order, self._precision, [bound.squares for bound in bounds]]
        if deficit > 0:
            node.index = cut_index(blamed(terms, minorant, goals[worst]), cell.region, whole)
        return bounds[worst]
