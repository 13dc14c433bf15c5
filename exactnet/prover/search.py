"""Searching for a cover: cut at the gates' bends, then settle each smooth cell or halve it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.cell import Cell, next_bend
from ..kernel.cover import Obligation, apply_move
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.facts import Domain, Fact, Range
from ..kernel.numbers import floor, two_to, write_number
from ..kernel.polynomial import Poly
from ..kernel.region import Box, Region, is_affine, slopes
from ..kernel.sign import RATIONAL_GATES
from ..kernel.terms import variable
from .geometry import (
    Point,
    centre,
    corners,
    crossing,
    cut_point,
    fails_at,
    lowest_corner,
    probe,
    sign_at,
)
from .leaves import enclose_move, enclosure_cost, expanded_degree, sign_move
from .numeric import approximate, looks_monotone, magnitude
from .outcomes import GaveUp, NoProof, Violation
from .proof import Json, Proof

EXACT_CELL_INPUTS = 3
# Effort counts arithmetic, not seconds, so a request always gives the same bytes.
DEFAULT_EFFORT = 3_000_000
_SIDE_EFFORT = 30_000
_FEW_GATES = 10  # so few that their cells are listed even with more inputs
_MOST_STEPS = 1024  # of one floor, listed at a time
_MOST_DEPTH = 150
_EXPANDED_DEGREE = {0: 1, 1: 1000, 2: 40, 3: 16}


@dataclass
class Search:
    proof: Proof
    effort: int = DEFAULT_EFFORT
    accuracy: int = 0  # how many bits the goals' margin is expected to lie below 1
    cancellation: int = 0  # how many bits are lost in evaluating them
    nesting: int = 0
    attained: bool = False  # whether the goals are expected to have no margin at all
    exact_inputs: int = EXACT_CELL_INPUTS  # cells are listed for up to so many

    def prove(self, domain: Domain, goals: Sequence[Fact]) -> int:
        """Add the lemma that the goals hold on the domain, and return its number."""
        moves = self.solve(Obligation.of(self.proof.terms, Box.of(domain), goals))
        return self.proof.add_cover(domain, goals, moves)

    def solve(self, todo: Obligation) -> list[Json]:
        moves = []
        for item in self.smooth_cells(todo):
            moves += self.settle(item) if isinstance(item, Obligation) else [item]
        return moves

    def cut(self, todo: Obligation, form: Poly) -> tuple[Json, list[Obligation]]:
        parts = [Obligation(part, todo.goals) for part in todo.cell.cut(form)]
        return ["cut", self.proof.poly(form)], parts

    def smooth_cells(self, todo: Obligation) -> list[Json | Obligation]:
        """Moves that decide the branching gates, with the open obligations in their places."""
        items: list[Json | Obligation] = []
        stack: list[tuple[Obligation, frozenset[int]]] = [(todo, frozenset())]
        while stack:
            current, stubborn = stack.pop()
            cell = current.cell
            self._spend(len(cell.waiting) // 4 + (5 << len(cell.region.ranges[:6])) // 2)
            bend = self._bend(cell)
            if current is todo and self._has_cancelled(current):
                items.append(current)
            elif bend is not None:
                move, parts = self.cut(current, bend)
                items.append(move)
                stack += [(part, stubborn) for part in reversed(parts)]
            elif (name := self._curved_gate(cell, stubborn)) is not None:
                moves, rest = self._decide(current, name, stubborn)
                items += moves
                stack += reversed(rest)
            else:
                items.append(current)
        return items

    def settle(self, todo: Obligation) -> list[Json]:
        """Close an obligation, halving its cell as often as that takes."""
        moves, stack, whole = [], [(todo, 0)], todo.cell.region
        while stack:
            current, depth = stack.pop()
            if depth and self._bend(current.cell) is not None:
                moves += self.solve(current)
                continue
            goals = current.simplified()
            closing = self._close(current, goals, depth)
            if closing is not None:
                moves += closing
                continue
            move, parts = self.cut(current, self._halving(current.cell, goals, whole, depth))
            moves.append(move)
            stack += [(part, depth + 1) for part in reversed(parts)]
        return moves

    def _spend(self, amount: int) -> None:
        self.effort -= amount
        if self.effort < 0:
            raise GaveUp("the search ran out of effort")

    def _precision(self, depth: int = 0) -> int:
        return min(max(64 + self.accuracy, 96) + self.cancellation + 4 * depth, limits.PRECISION)

    @staticmethod
    def _has_cancelled(todo: Obligation) -> bool:
        """Whether the undecided gates cancel out of the goals, so that no cut is needed."""
        return all(is_affine(goal.poly) for goal in todo.simplified())

    def _bend(self, cell: Cell) -> Poly | None:
        """None where listing cells is hopeless: enclosures then stand in for the gates."""
        ranges, bend = cell.region.ranges, next_bend(cell)
        if bend is None or any(values.integer for values in ranges):
            return None
        few_gates = len(ranges) <= limits.POLYTOPE_DIMENSION and len(cell.waiting) <= _FEW_GATES
        for name, (z, *_) in cell.undecided.items():
            is_stair = self.proof.terms.atoms[name].gate == "floor" and is_affine(z)
            if is_stair and _length(cell.region.bounds(z)) > _MOST_STEPS:
                return None
        return bend if len(ranges) <= self.exact_inputs or few_gates else None

    def _curved_gate(self, cell: Cell, stubborn: frozenset[int]) -> int | None:
        """An undecided ReLU or floor whose argument is not affine."""
        ranges = cell.region.ranges
        if len(ranges) > EXACT_CELL_INPUTS or self.nesting > 2 or any(r.integer for r in ranges):
            return None
        curved = (name for name, (z, *_) in cell.undecided.items() if not is_affine(z))
        return next((name for name in curved if name not in stubborn), None)

    def _decide(
        self, todo: Obligation, name: int, stubborn: frozenset[int]
    ) -> tuple[list[Json], list[tuple[Obligation, frozenset[int]]]]:
        """Fix the gate on the branch it takes at the centre, or cut where it leaves that branch."""
        terms, region, precision = self.proof.terms, todo.cell.region, self._precision()
        z, middle, given_up = todo.cell.undecided[name][0], centre(region), stubborn | {name}
        try:
            value = evaluate(terms, z, middle, precision).middle
            is_relu = terms.atoms[name].gate == "relu"
            level = mpq(int(value >= 0) if is_relu else floor(value))
            move = ["branch", self.proof.poly(Poly.unknown(name)), write_number(level)]
            side, rest = apply_move(self.proof.table, todo, move)
            return [move, *self._aside([side])], [(rest, stubborn)]
        except Violation as failure:
            bad = failure.point
        except (NoProof, Rejected):
            return [], [(todo, given_up)]
        if len(region.ranges) > 1:
            return [], [(todo, given_up)]
        edge = next(g.poly for g in side.goals if sign_at(terms, g.poly, bad, precision) <= 0)
        (near,), (far,) = crossing(terms, edge, middle, bad, precision + 64)
        # Each form is >= 0 on the centre's side. The point itself goes where floor's value says.
        x, direction = variable(0), 1 if middle[0] > bad[0] else -1
        strict = not is_relu and edge != side.goals[0].poly
        first = (x - near) * (-direction if strict and near == far else direction)
        move, parts = self.cut(todo, first)
        if near == far:
            return [move], [(part, stubborn if len(parts) > 1 else given_up) for part in parts]
        # An irrational bend is fenced into a sliver, which is left to enclosures.
        if len(parts) == 1:
            return [], [(todo, given_up)]
        fence, (*outside, sliver) = self.cut(parts[0], (x - far) * direction)
        left_alone = stubborn | frozenset(sliver.cell.waiting)
        beyond = [(part, stubborn) for part in outside]
        return [move, fence], [*beyond, (sliver, left_alone), (parts[1], stubborn)]

    def _aside(self, obligations: Sequence[Obligation]) -> list[Json]:
        """Solve side conditions with little effort; failure is no loss."""
        side = Search(self.proof, _SIDE_EFFORT, self.accuracy, self.cancellation, self.nesting + 1)
        try:
            return [move for todo in obligations for move in side.solve(todo)]
        finally:
            self.effort -= _SIDE_EFFORT - side.effort

    def _close(self, todo: Obligation, goals: list[Fact], depth: int) -> list[Json] | None:
        terms, cell, precision = self.proof.terms, todo.cell, self._precision(depth)
        indices, atoms = terms.reachable([goal.poly for goal in goals])
        self._spend(10 + sum(2 + len(terms.reads[name]) for name in atoms))
        hard = [goal for goal in goals if not cell.shows(goal)]
        if not hard:
            return [["run"]]
        for goal in hard:
            if is_affine(goal.poly):
                ends = [lowest_corner(cell.region, sign * goal.poly) for sign in (1, -1)]
                probe(terms, cell.region, goal, [*ends, centre(cell.region)], precision)
        if any(values.integer for values in cell.region.ranges):
            for goal in hard:
                probe(terms, cell.region, goal, corners(cell.region)[:4], precision)
            return None

        is_rational = {terms.atoms[name].gate for name in atoms} <= RATIONAL_GATES
        worth_asking = is_rational or len(atoms) < 100
        exact = [worth_asking and self._is_expandable(goal, cell.region) for goal in hard]
        if len(goals) > 1 and (any(exact) or len(hard) < len(goals)):
            return self._each(todo)
        order = self._order(len(indices))
        self._spend(enclosure_cost(terms, atoms, len(indices), order))
        if exact[0]:
            with suppress(Rejected):
                move = sign_move(
                    self.proof, cell.region, goals[0], precision, attained=self.attained
                )
                if move is not None:
                    return [move]
        touching = self._touching(cell.region, goals, len(indices), precision)
        # Where a goal touches 0 only plain intervals can be sharp enough, and order 1 has those.
        move = enclose_move(terms, cell.region, goals, 1 if touching else order, precision)
        if move is not None:
            return [move]
        return self._by_slope(todo, touching, indices, precision) if self.nesting <= 3 else None

    def _touching(
        self, region: Region, goals: list[Fact], dimension: int, precision: int
    ) -> list[tuple[Fact, Point]]:
        """The inequalities that are exactly 0 at a corner. Raises if a goal fails at one.

        Exact evaluation is slow, so it only follows up what floating point suggests.
        """
        terms, noise, touching = self.proof.terms, two_to(24 - precision + self.cancellation), []
        points = [centre(region), *corners(region)[: 8 if dimension <= 3 else 1]]
        values = list(map(approximate(terms, [goal.poly for goal in goals], precision), points))
        for i, goal in enumerate(goals):
            side = -1 if goal.relation == "!=" and values[0][i] < 0 else 1
            pairs = [(point, row[i] * side) for point, row in zip(points, values, strict=True)]
            suspects = [p for p, v in pairs if v <= noise or goal.relation in ("=", "integer")]
            probe(terms, region, goal, suspects, precision)
            for point, value in pairs[1:] if goal.relation == ">=" else ():
                if abs(value) <= noise and fails_at(terms, Fact("!=", goal.poly), point, precision):
                    touching.append((goal, point))
        return touching

    def _is_expandable(self, goal: Fact, region: Region) -> bool:
        count = len(self.proof.terms.reachable([goal.poly])[0])
        degree = expanded_degree(self.proof.terms, goal.poly)
        if degree is None or goal.relation == "integer" or not isinstance(region, Box):
            return False
        return (
            degree <= _EXPANDED_DEGREE.get(count, 0) or (degree + 1) ** count <= 5000 < 5000 * count
        )

    def _order(self, dimension: int) -> int:
        if dimension <= 1:
            return min(4 + self.accuracy // 5, 30)
        return min(2 + self.accuracy // 12, {2: 8, 3: 5}.get(dimension, 1))

    def _each(self, todo: Obligation) -> list[Json]:
        parts = apply_move(self.proof.table, todo, ["each"])
        return [["each"], *(move for part in parts for move in self.settle(part))]

    def _by_slope(
        self,
        todo: Obligation,
        touching: list[tuple[Fact, Point]],
        indices: list[int],
        precision: int,
    ) -> list[Json] | None:
        """No enclosure can show a goal that touches 0 at a corner, but its slope may."""
        region = todo.cell.region
        for goal, point in touching:
            value = approximate(self.proof.terms, [goal.poly], precision)
            for index in indices[:8]:
                rises = point[index] == region.ranges[index].low
                if not looks_monotone(
                    value,
                    point,
                    index,
                    region.ranges[index].high if rises else region.ranges[index].low,
                ):
                    continue
                if len(todo.goals) > 1:
                    return self._each(todo)
                move = ["slope", index, int(rises)]
                with suppress(NoProof, Rejected):
                    return [move, *self._aside(apply_move(self.proof.table, todo, move))]
        return None

    def _halving(self, cell: Cell, goals: list[Fact], whole: Region, depth: int) -> Poly:
        """A cut across the variable whose range has shrunk least; or else across an integer."""
        ranges = cell.region.ranges
        indices = self.proof.terms.reachable([goal.poly for goal in goals])[0]
        indices = [i for i in indices if ranges[i].low < ranges[i].high]
        if not indices or depth > _MOST_DEPTH:
            raise GaveUp("a cell could not be settled, however small")
        if ranges[indices[0]].integer:
            blocking = [z for z, *_ in cell.undecided.values() if is_affine(z)][:1]
            weights = {i: abs(c) for z in blocking for i, c in slopes(z)}
            index = max(indices, key=lambda i: weights.get(i, 0) * _length(ranges[i]))
            return variable(index) - (floor((ranges[index].low + ranges[index].high) / 2) + 1)
        index = max(indices, key=lambda i: _length(ranges[i]) / _length(whole.ranges[i]))
        return variable(index) - cut_point(ranges[index])


def _length(values: Range) -> mpq:
    return values.high - values.low


def accuracy_for(margin: mpq) -> int:
    return max(-magnitude(margin), 0)
