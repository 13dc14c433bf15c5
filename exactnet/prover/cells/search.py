"""Searching for a cover: cut at the gates' bends, then settle each smooth cell or halve it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from gmpy2 import mpq

from ...claims.evidence import At
from ...kernel import limits
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ZERO, floor, magnitude, read_number, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Domain, Fact
from ...kernel.rules.cell import Cell
from ...kernel.rules.cover import Obligation, apply_move, at_end
from ...kernel.rules.least import Minorant
from ...kernel.rules.region import Box, Region, is_affine, slopes
from ...kernel.rules.sign import RATIONAL_GATES
from ...kernel.terms import variable
from ..points.evaluation import approximate, looks_monotone
from ..points.geometry import (
    Point,
    centre,
    corners,
    cut_point,
    fails_at,
    length,
    lowest_corner,
    probe,
)
from ..proof.certificate import Json
from ..tactic import Counterexample, NoProof, Unknown, Vanishing
from .bends import Cutter
from .closers import enclose_move, enclosure_cost, expanded_degree, sign_move
from .models import Fitter
from .singularities import Landmarks
from .taylor import blamed, cut_index, lower_bound, order_for, work_of

_SIDE_EFFORT = 360_000
_MOST_DEPTH = 150
_COMPOSED_DEGREE, _MODELLED_DEPTH = 100, 24
_EXPANDED_DEGREE = {0: 1, 1: 1000, 2: 40, 3: 16}  # by the number of variables


@dataclass
class Search(Cutter):
    _fitters: dict[tuple[Fact, ...], Fitter] = field(default_factory=dict, init=False)
    _blame: tuple[Region, dict[int, float]] | None = field(default=None, init=False)

    def prove(self, domain: Domain, goals: Sequence[Fact], assumed: Sequence[Fact] = ()) -> int:
        """Add the lemma that the goals hold on the domain, and return its number."""
        moves = self.solve(Obligation.of(self.proof.terms, Box.of(domain), goals, assumed))
        return self.proof.add_cover(domain, goals, moves, assumed)

    def solve(self, todo: Obligation) -> list[Json]:
        moves = []
        for item in self.smooth_cells(todo, self._shortcut):
            moves += self.settle(item) if isinstance(item, Obligation) else [item]
        return moves

    def settle(self, todo: Obligation) -> list[Json]:
        """Close an obligation, halving its cell as often as that takes."""
        moves, stack, whole = [], [(todo, 0)], todo.cell.region
        while stack:
            current, depth = stack.pop()
            if depth and self._bend(current.cell) is not None:
                moves += self.solve(current)
                continue
            goals = current.simplified()
            face = self._face(current)
            closing = (
                None if face else self._excuse(current, depth) or self._try(current, goals, depth)
            )
            if closing is not None:
                moves += closing
                continue
            read = [*goals, *current.assumed]
            move, parts = self.cut(current, face or self._halving(current.cell, read, whole, depth))
            moves.append(move)
            stack += [(part, depth + 1) for part in reversed(parts)]
        return moves

    def _shortcut(self, todo: Obligation) -> list[Json] | None:
        """A model in one variable may settle a cell without its gates being decided."""
        goals = todo.simplified()
        if len(todo.cell.region.ranges) > 1 or todo.assumed or self._is_rational(goals):
            return None
        return self._smoothly(todo, goals, 0, 0)

    def _is_rational(self, goals: list[Fact]) -> bool:
        return self.proof.terms.gates(goal.poly for goal in goals) <= {"relu", *RATIONAL_GATES}

    def _smoothly(
        self, todo: Obligation, goals: list[Fact], index: int, depth: int
    ) -> list[Json] | None:
        if (key := tuple(goals)) not in self._fitters:
            polys, bits = [goal.poly for goal in goals], 24 + self.accuracy + self.cancellation
            landmarks = Landmarks(self.proof.terms, polys, index, zeros=polys)
            self._fitters[key] = Fitter(self.proof, landmarks, bits)
        move = self._fitters[key].closing(goals, todo.cell.region, depth)
        return None if move is None else [move, *self.at_anchor(todo, move, index)]

    def at_anchor(self, todo: Obligation, move: Json, index: int) -> list[Json]:
        """The moves for the end that a model or an expansion has left out, if there is one."""
        region = todo.cell.region
        low, high = region.ranges[index][:2] if region.ranges else (ZERO, ZERO)
        end = (None, high, low)[move[1]] if move[0] == "model" else read_number(move[1])
        if low == high or end not in (low, high):
            return []
        rest = at_end(self.proof.table, todo, index, end, 1 if end == low else -1)
        return [move for point in rest for move in self._at_point(point) or self.solve(point)]

    def _at_point(self, todo: Obligation) -> list[Json] | None:
        move = ["evaluate", self._precision()]
        with suppress(Rejected):
            apply_move(self.proof.table, todo, move)
            return [move]
        return None

    def by_signs(self, region: Region, goals: list[Fact]) -> list[Json] | None:
        """The short way for simplified goals that are all small rational functions."""
        if not all(self._is_expandable(goal, region) for goal in goals):
            return None
        self.spend(50)
        with suppress(Rejected):
            moves = [
                sign_move(self.proof, region, g, self._precision(), attained=True) for g in goals
            ]
            return [["each"], *moves] if all(moves) else None
        return None

    def _face(self, todo: Obligation) -> Poly | None:
        """An affine hypothesis whose boundary passes through the cell, as a cut."""
        cell, affine = todo.cell, [fact for fact in todo.assumed if is_affine(fact.poly)]
        if len(cell.region.ranges) > limits.POLYTOPE_DIMENSION:
            return None
        if any(cell.shows(fact.negated()) for fact in affine):
            return None
        crossing = (f for f in affine if f.relation != "=" and not cell.shows(f))
        return next((f.poly if f.relation == ">=" else -f.poly for f in crossing), None)

    def _excuse(self, todo: Obligation, depth: int) -> list[Json] | None:
        """Close a cell on which a hypothesis fails throughout."""
        terms, region = self.proof.terms, todo.cell.region
        for index, fact in enumerate(todo.assumed):
            if fails_at(terms, fact, centre(region), self._precision(depth)):
                side = Obligation.of(terms, region, [fact.negated()])
                with suppress(Counterexample, Vanishing):
                    if (closing := self._close(side, side.simplified(), depth)) is not None:
                        return [["contradict", index], *closing]
        return None

    def _try(self, todo: Obligation, goals: list[Fact], depth: int) -> list[Json] | None:
        """A point at which a goal fails only counts if the hypotheses hold there."""
        try:
            return self._close(todo, goals, depth)
        except (Counterexample, Vanishing) as failure:
            for point in failure.points:
                pairs = zip(point, todo.cell.region.ranges, strict=False)
                whole = all(x.denominator == 1 for x, values in pairs if values.integer)
                at = At(self.proof.terms, point, self._precision(depth))
                try:
                    if not (whole and all(map(at.holds, todo.assumed))):
                        return None
                except Rejected:
                    return None
            raise

    def _aside(self, obligations: Sequence[Obligation]) -> list[Json]:
        side = Search(self.proof, self.accuracy, self.cancellation, self.nesting + 1)
        with self.proof.budget.limited(_SIDE_EFFORT):
            return [move for todo in obligations for move in side.solve(todo)]

    def _close(self, todo: Obligation, goals: list[Fact], depth: int) -> list[Json] | None:
        terms, cell, precision = self.proof.terms, todo.cell, self._precision(depth)
        indices, atoms = terms.reachable([goal.poly for goal in goals])
        self.spend(10 + sum(2 + len(terms.reads[name]) for name in atoms))
        hard = [goal for goal in goals if not cell.shows(goal)]
        if not hard:
            return [["run"]]
        for goal in hard:
            if is_affine(goal.poly):
                ends = [lowest_corner(cell.region, sign * goal.poly) for sign in (1, -1)]
                probe(terms, cell.region, goal, [*ends, centre(cell.region)], precision)
        gates = {terms.atoms[name].gate for name in atoms}
        if any(values.integer and values.low < values.high for values in cell.region.ranges):
            for goal in hard:
                probe(terms, cell.region, goal, corners(cell.region)[:4], precision)
            if cell.undecided or any(goal.relation == "integer" for goal in hard):
                return None  # or else the goals may hold between the integers too

        is_rational = gates <= RATIONAL_GATES
        if not (is_rational or any(map(length, cell.region.ranges))) and (
            moves := self._at_point(todo)
        ):
            return moves
        worth_asking = is_rational or len(atoms) < 100
        exact = [worth_asking and self._is_expandable(goal, cell.region, depth) for goal in hard]
        is_solid = len(indices) > 1 and "bits" not in gates
        if is_solid and all(goal.relation in (">=", ">") for goal in goals):
            if (move := self._least(cell.region, goals, precision)) is not None:
                return [move]
            # The other moves cost more, and only help where a goal has no margin.
            is_due = any(exact) and (self.attained or depth % 8 == 0)
            if not (is_due or self._touching(cell.region, goals, len(indices), precision)):
                return None
        if len(goals) > 1 and (any(exact) or len(hard) < len(goals)):
            return self._each(todo)
        order = self._order(len(indices))
        self.spend(enclosure_cost(terms, atoms, len(indices), order))
        if exact[0]:
            degree = expanded_degree(terms, goals[0].poly) or 0
            solid = min(degree + 1, 4) ** len(indices) * len(indices)
            self.spend(solid if is_solid else degree**2 // 8)
            with suppress(Rejected):
                move = sign_move(
                    self.proof, cell.region, goals[0], precision, attained=self.attained
                )
                if move is not None:
                    return [move]
        if len(indices) <= 1 and "bits" not in gates:
            closing = self._smoothly(todo, goals, (indices or [0])[0], depth)
            # Plain intervals can be sharp where a model cannot, as for |sin(x)| <= 1.
            move = None if closing else enclose_move(terms, cell.region, goals, 1, precision)
            return closing or (move and [move])
        touching = self._touching(cell.region, goals, len(indices), precision)
        # Where a goal touches 0 only plain intervals can be sharp enough, and order 1 has those.
        move = enclose_move(terms, cell.region, goals, 1 if touching else order, precision)
        if move is not None:
            return [move]
        return self._by_slope(todo, touching, indices, precision) if self.nesting <= 3 else None

    def _least(self, region: Region, goals: list[Fact], precision: int) -> Json | None:
        """A move for inequalities in several variables. On failure, what to cut is noted."""
        terms, polys = self.proof.terms, [goal.poly for goal in goals]
        order = order_for(terms, polys, self.accuracy)
        precision += -precision % 32  # so that more cells share enclosures
        try:
            minorant = Minorant(terms, region, polys, order, precision, self.proof.table.enclosures)
        except Rejected:
            return None
        self.spend(work_of(minorant))
        squares, is_real = [], isinstance(region, Box) and not any(r.integer for r in region.ranges)
        for goal in goals:
            bound = lower_bound(minorant, goal.poly)
            if not goal.holds_on(Interval.of(bound.least)):
                probe(
                    terms, region, goal, [bound.point] if bound.point and is_real else [], precision
                )
                self._blame = region, blamed(terms, minorant, goal.poly)
                return None
            squares.append(bound.squares)
        return ["least", order, precision, squares]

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

    def _is_expandable(self, goal: Fact, region: Region, depth: int = 0) -> bool:
        terms = self.proof.terms
        count, degree = len(terms.reachable([goal.poly])[0]), expanded_degree(terms, goal.poly)
        if degree is None or goal.relation == "integer" or not isinstance(region, Box):
            return False
        if count == 1 and degree > _COMPOSED_DEGREE and not self.attained:
            atoms = (terms.atoms[name] for name in terms.reachable([goal.poly])[1])
            is_composed = degree > 4 * sum(len(atom.parameter) for atom in atoms)
            if is_composed and depth < _MODELLED_DEPTH:
                return False  # models take its stages one by one
        return (
            degree <= _EXPANDED_DEGREE.get(count, 0) or (degree + 1) ** count <= 5000 < 5000 * count
        )

    def _order(self, dimension: int) -> int:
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
        if not indices or depth > _MOST_DEPTH + 20 * (len(indices) - 1):
            raise Unknown("a cell could not be settled, however small")
        if any(ranges[i].integer for i in indices):
            indices = [i for i in indices if ranges[i].integer]
            blocking = [z for z, *_ in cell.undecided.values() if is_affine(z)][:1]
            weights = {i: abs(c) for z in blocking for i, c in slopes(z)}
            index = max(indices, key=lambda i: weights.get(i, 0) * length(ranges[i]))
            return variable(index) - (floor((ranges[index].low + ranges[index].high) / 2) + 1)
        shares = self._blame[1] if self._blame and self._blame[0] is cell.region else {}
        index = cut_index({i: shares.get(i, 0.0) for i in indices}, cell.region, whole)
        if (fitter := self._fitters.get(tuple(goals))) is not None:
            return variable(index) - fitter.landmarks.cut(
                *ranges[index][:2], fitter.precision(depth)
            )
        return variable(index) - cut_point(ranges[index])


def accuracy_for(margin: mpq) -> int:
    return max(-magnitude(margin), 0)
