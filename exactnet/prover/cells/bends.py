"""Cutting a cell until its ReLUs and floors each keep to one branch."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gmpy2 import mpq

from ...kernel import limits
from ...kernel.arithmetic.numbers import ceiling, floor, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.rules.cell import Cell
from ...kernel.rules.cover import Obligation, apply_move, on_piece
from ...kernel.rules.pieces import Piece, joint_pieces
from ...kernel.rules.region import is_affine
from ...kernel.terms import variable
from ..points.geometry import centre, crossing, length, sign_at
from ..proof.certificate import Json, Proof
from ..tactic import Counterexample, Exhausted, NoProof

EXACT_CELL_INPUTS = 3
COVER_UNIT = 12  # of the budget's units, to one in which the work on cells is counted
_FEW_GATES = 10  # so few that their cells are listed even with more inputs
_MANY_GATES = 24  # so many that a sweep is quicker than cuts
_PIECE_EFFORT = 768
_MOST_STEPS = 1024  # of one floor, listed at a time


def next_bend(cell: Cell) -> Poly | None:
    """An affine form that is zero where the first undecided affine ReLU or floor changes branch."""
    for name, (z, *_) in cell.undecided.items():
        gate = cell.terms.atoms[name].gate
        if gate == "relu" and is_affine(z):
            return z
        if gate == "floor" and is_affine(z):
            values = cell.region.bounds(z)
            first = floor(values.low) + 1
            last = ceiling(values.high) - 1 if values.high_open else floor(values.high)
            return z - (first + last + 1) // 2
    return None


@dataclass
class Cutter(ABC):
    proof: Proof
    accuracy: int = 0  # how many bits the goals' margin is expected to lie below 1
    cancellation: int = 0  # how many bits are lost in evaluating them
    nesting: int = 0
    attained: bool = False  # whether the goals are expected to have no margin at all
    exact_inputs: int = EXACT_CELL_INPUTS  # cells are listed for up to so many
    sweeps: bool = True

    def cut(self, todo: Obligation, form: Poly) -> tuple[Json, list[Obligation]]:
        parts = [todo._replace(cell=part) for part in todo.cell.cut(form)]
        return ["cut", self.proof.poly(form)], parts

    def swept(self, todo: Obligation) -> list[Piece] | None:
        """All the pieces at once, where cuts would decide many gates again and again."""
        (values, *others), cell = todo.cell.region.ranges, todo.cell
        if others or values.integer or len(cell.waiting) < _MANY_GATES or not self._bend(cell):
            return None
        polys = [goal.poly for goal in todo.simplified()]
        try:
            most = self.proof.budget.left // _PIECE_EFFORT
            return list(joint_pieces(self.proof.terms, polys, values, most))
        except Rejected as error:
            raise Exhausted from error

    def smooth_cells(
        self, todo: Obligation, shortcut: Callable[[Obligation], list[Json] | None] = lambda _: None
    ) -> list[Json | Obligation]:
        """Moves that decide the branching gates, with the open obligations in their places.

        `shortcut` may close a cell that has a gate whose argument is not affine.
        """
        items: list[Json | Obligation] = []
        stack: list[tuple[Obligation, frozenset[int]]] = [(todo, frozenset())]
        while stack:
            current, stubborn = stack.pop()
            cell = current.cell
            self.spend(len(cell.waiting) // 4 + (5 << len(cell.region.ranges[:6])) // 2)
            bend = self._bend(cell)
            if current is todo and self._has_cancelled(current):
                items.append(current)
            elif (
                current is todo
                and bend is not None
                and self.sweeps
                and (pieces := self.swept(todo))
            ):
                items.append(["pieces"])
                stack += [(on_piece(self.proof.terms, todo, p), stubborn) for p in reversed(pieces)]
            elif bend is not None:
                move, parts = self.cut(current, bend)
                items.append(move)
                stack += [(part, stubborn) for part in reversed(parts)]
            elif (name := self._curved_gate(cell, stubborn)) is not None:
                closing = shortcut(current)
                moves, rest = (closing, []) if closing else self._decide(current, name, stubborn)
                items += moves
                stack += reversed(rest)
            else:
                items.append(current)
        return items

    def spend(self, amount: int) -> None:
        self.proof.budget.spend(amount * COVER_UNIT)

    def _precision(self, depth: int = 0) -> int:
        return min(max(64 + self.accuracy, 96) + self.cancellation + 4 * depth, limits.PRECISION)

    @staticmethod
    def _has_cancelled(todo: Obligation) -> bool:
        """Whether the undecided gates cancel out of the goals, so that no cut is needed."""
        return all(is_affine(goal.poly) for goal in todo.simplified())

    def _bend(self, cell: Cell) -> Poly | None:
        """None where listing cells is hopeless: enclosures then stand in for the gates."""
        ranges, bend = cell.region.ranges, next_bend(cell)
        if bend is None or any(r.integer and r.low < r.high for r in ranges):
            return None
        few_gates = len(ranges) <= limits.POLYTOPE_DIMENSION and len(cell.waiting) <= _FEW_GATES
        for name, (z, *_) in cell.undecided.items():
            is_stair = self.proof.terms.atoms[name].gate == "floor" and is_affine(z)
            if is_stair and length(cell.region.bounds(z)) > _MOST_STEPS:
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
        except Counterexample as failure:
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

    @abstractmethod
    def _aside(self, obligations: Sequence[Obligation]) -> list[Json]:
        """Solve side conditions with little effort; failure is no loss."""
