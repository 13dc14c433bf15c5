"""An exact sparse simplex with bounds that can be taken back, after Dutertre and de Moura (2006).

A strict bound is kept at a positive margin, which shrinks whenever it alone is in the way. So
every solution is a plain rational point.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size
from ..tactic import Budget

Row = dict[int, mpq]


class Bound(NamedTuple):
    """column >= value, or column <= value if `is_upper`."""

    column: int
    is_upper: bool
    value: mpq
    is_strict: bool
    reason: Any


# Positive weights. Each bound stands for column - value >= 0, or for value - column >= 0.
Farkas = list[tuple[mpq, Bound]]


class Tableau:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.values: list[mpq] = []
        self.bounds: tuple[list[Bound | None], list[Bound | None]] = [], []  # lower, upper
        self.trail: list[tuple[Bound, Bound | None]] = []  # each bound, and the one it replaced
        self._edges: tuple[list[mpq | None], list[mpq | None]] = [], []  # with the margin
        self._rows: dict[int, Row] = {}  # each basic column, in terms of the others
        self._uses: list[dict[int, None]] = []  # the rows in which each column stands
        self._suspects: set[int] = set()  # basic columns that may be out of bounds
        self._margin = ONE

    def add_column(self, value: mpq) -> int:
        self.values.append(value)
        self._uses.append({})
        for side in (*self.bounds, *self._edges):
            side.append(None)
        return len(self.values) - 1

    def add_row(self, form: Row) -> int:
        """A new column that equals this combination of the others."""
        self.budget.spend(sum(len(self._rows.get(column, ())) for column in form) // 2)
        basic = self.add_column(sum((c * self.values[j] for j, c in form.items()), ZERO))
        self._rows[basic] = {}
        for column, c in form.items():
            self._add_multiple(basic, c, self._rows.get(column, {column: ONE}))
        return basic

    def restrict(self, bound: Bound) -> Farkas | None:
        """Impose a bound. It may contradict the opposite one at once."""
        column, is_upper, value, is_strict, _ = bound
        old, opposite = self.bounds[is_upper][column], self.bounds[not is_upper][column]
        if old is not None:
            is_tighter = value < old.value if is_upper else value > old.value
            if not (is_tighter or (value == old.value and is_strict and not old.is_strict)):
                return None
        if opposite is not None and self._is_real(pair := [(ONE, bound), (ONE, opposite)]):
            return pair
        self.trail.append((bound, old))
        self._set(column, is_upper, bound)
        edge = self._violated_edge(column)
        if edge is not None and column not in self._rows:
            self._move(column, edge[1] - self.values[column])
        return None

    def undo(self, length: int) -> None:
        """Take back all but the first bounds."""
        while len(self.trail) > length:
            bound, old = self.trail.pop()
            self._set(bound.column, bound.is_upper, old)

    def check(self) -> Farkas | None:
        """Move to a point that meets every bound, or else explain why there is none."""
        pivots = 0
        while True:
            self.budget.spend(2 + len(self._suspects))
            self._suspects = {
                j for j in self._suspects if j in self._rows and self._violated_edge(j)
            }
            if not self._suspects:
                return None
            # Sparse pivots come first. Bland's rule then ensures an end.
            is_bland = pivots > 50 + len(self._rows)
            basic = min(self._suspects, key=None if is_bland else self._row_order)
            is_upper, edge = self._violated_edge(basic) or (False, ZERO)
            entering = self._entering(basic, not is_upper, is_bland)
            if entering is not None:
                self._move(entering, (edge - self.values[basic]) / self._rows[basic][entering])
                self._pivot(basic, entering)
                pivots += 1
                continue
            conflict = self._blocking(basic, not is_upper)
            conflict.append((ONE, self._bound(basic, is_upper)))
            if self._is_real(conflict):
                return conflict

    def extreme(self, column: int, *, is_upper: bool) -> Farkas | None:
        """From a solution, move a column as far as it goes. The bounds that stop it, if any do."""
        while True:
            if column in self._rows:
                entering = self._entering(column, is_upper, is_bland=True)
                if entering is None:
                    return self._blocking(column, is_upper)
                rises = (self._rows[column][entering] > 0) == is_upper
            elif self._can_move(column, is_upper):
                entering, rises = column, is_upper
            else:
                return [(ONE, self._bound(column, is_upper))]
            stops = []
            for basic in (entering, *self._uses[entering]):
                rate = ONE if basic == entering else self._rows[basic][entering]
                edge = self._edges[(rate > 0) == rises][basic]
                if edge is not None:
                    step = (edge - self.values[basic]) / (rate if rises else -rate)
                    stops.append((max(step, ZERO), basic))
            self.budget.spend(4 + 2 * len(stops))
            if not stops:
                return None
            step, leaving = min(stops)
            self._move(entering, step if rises else -step)
            if leaving != entering:
                self._pivot(leaving, entering)

    def narrow_margin(self, margin: mpq) -> None:
        self.budget.spend(len(self.values))
        self._margin = min(self._margin, margin)
        for side in self.bounds:
            for bound in side:
                if bound is not None and bound.is_strict:
                    self._set(bound.column, bound.is_upper, bound)

    def _row_order(self, basic: int) -> tuple[int, int]:
        return len(self._rows[basic]), basic

    def _bound(self, column: int, is_upper: bool) -> Bound:
        bound = self.bounds[is_upper][column]
        if bound is None:
            raise AssertionError("a column that cannot move has a bound")
        return bound

    def _set(self, column: int, is_upper: bool, bound: Bound | None) -> None:
        edge = None if bound is None else bound.value
        if bound is not None and bound.is_strict:
            edge = bound.value - self._margin if is_upper else bound.value + self._margin
        self.bounds[is_upper][column], self._edges[is_upper][column] = bound, edge
        self._suspects.add(column)

    def _violated_edge(self, column: int) -> tuple[bool, mpq] | None:
        value, low, high = self.values[column], self._edges[0][column], self._edges[1][column]
        if low is not None and value < low:
            return False, low
        return (True, high) if high is not None and value > high else None

    def _can_move(self, column: int, rises: bool) -> bool:
        edge = self._edges[rises][column]
        return edge is None or (self.values[column] < edge if rises else self.values[column] > edge)

    def _entering(self, basic: int, rises: bool, is_bland: bool) -> int | None:
        row, uses = self._rows[basic], self._uses
        self.budget.spend(len(row))
        free = [j for j, c in row.items() if self._can_move(j, (c > 0) == rises)]
        return min(free, key=None if is_bland else lambda j: (len(uses[j]), j), default=None)

    def _blocking(self, basic: int, rises: bool) -> Farkas:
        return [(abs(c), self._bound(j, (c > 0) == rises)) for j, c in self._rows[basic].items()]

    def _is_real(self, conflict: Farkas) -> bool:
        """Whether the bounds contradict each other. If not, the margin is made to fit them."""
        room = strict = ZERO
        for weight, bound in conflict:
            room += weight * bound.value if bound.is_upper else -weight * bound.value
            if bound.is_strict:
                strict += weight
        if room < 0 or (strict and not room):
            return True
        if room < strict * self._margin:
            ratio = strict / room
            self.narrow_margin(mpq(1, 4 << (ratio.numerator // ratio.denominator).bit_length()))
        return False

    def _move(self, column: int, step: mpq) -> None:
        values, rows, uses = self.values, self._rows, self._uses[column]
        self.budget.spend(len(uses))
        values[column] += step
        for basic in uses:
            values[basic] += rows[basic][column] * step
        self._suspects.update(uses)

    def _pivot(self, leaving: int, entering: int) -> None:
        # Paid for first, so that a search which runs out leaves the tableau whole.
        length = bit_size(self._rows[leaving][entering])
        self.budget.spend(
            len(self._uses[entering]) * (2 + len(self._rows[leaving]) * (1 + (length >> 6))) // 2
        )
        old = self._rows.pop(leaving)
        for column in old:
            del self._uses[column][leaving]
        scale = -1 / old.pop(entering)
        row = {column: c * scale for column, c in old.items()}
        row[leaving] = -scale
        users, self._uses[entering] = self._uses[entering], {}
        for basic in users:
            self._add_multiple(basic, self._rows[basic].pop(entering), row)
        self._rows[entering] = row
        for column in row:
            self._uses[column][entering] = None
        self._suspects.add(entering)

    def _add_multiple(self, basic: int, factor: mpq, other: Row) -> None:
        row, uses = self._rows[basic], self._uses
        for column, c in other.items():
            old = row.get(column)
            if old is None:
                row[column] = factor * c
                uses[column][basic] = None
            elif total := old + factor * c:
                row[column] = total
            else:
                del row[column], uses[column][basic]
