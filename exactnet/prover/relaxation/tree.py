"""Branch and bound. It computes each cell with the kernel's own code, so a replay cannot differ.

Only the choices are made in floating point, and each closing is checked before it is written.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...kernel import limits
from ...kernel.rules.linear.bounds import Cells
from ...kernel.rules.linear.closing import Closing
from ...kernel.rules.linear.tree import cut_bounds
from ..proof.certificate import Json
from ..tactic import Counterexample, Unknown
from .branching import input_cuts, neuron_cuts
from .closing import Closer
from .dual import Choice, Dual
from .network import Array

_ENTRIES, _BOUNDS = 2**17, 384  # the most in one batch: neurons times bounds, and bounds
_WAITING = 2**24  # neurons times open cells, past which the search goes depth first
_FEW_LOOSE = 2  # so few that cutting them is quicker than cutting inputs


@dataclass(slots=True)
class _Node:
    written: Json  # [narrow, closings, ...], which is filled in as the node is settled
    low: Array
    high: Array
    directions: Array  # see `Dual`
    choices: dict[int, Array]  # for each open case, the parent's `Choice` as one column
    depth: int
    shortfall: float  # of the parent's bounds, in the units of the constraints' own terms


class Search:
    """One tree, whose cuts are mostly across the inputs or else all at neurons.

    Cells that come closest to holding a counterexample go first; or, if `evenly`, those whose
    bounds fall shortest. `closer` may be replaced by one for constraints that are harder to meet.
    """

    def __init__(
        self, closer: Closer, root: Cells, narrowings: Json, *, across_inputs: bool, evenly: bool
    ) -> None:
        self.closer, self.narrowings = closer, narrowings
        self.across_inputs, self.evenly = across_inputs, evenly
        self.tree: Json = [0, []]
        self.cells, self.batches, self.work = 0, 0, 0.0
        self.history: list[tuple[int, float]] = []  # cells and shortfall, as the tree doubles
        self._order = count()
        self._waiting: list[tuple[float, int, _Node]] = []
        model = closer.model
        allowed = np.zeros((len(model.weights[-1]) + 1, len(model.members)), np.float32)
        allowed[model.members, np.arange(len(model.members))[:, None]] = 1
        self._allowed = allowed[:-1]
        self._goals = np.zeros_like(self._allowed)  # a case's last constraint denies its goal
        for number, case in enumerate(model.problem.cases):
            self._goals[[c.neuron - model.count for c in case[-1:]], number] = 1
        # For a case of one constraint its scale, by which a bound is given in the claim's terms.
        sizes = np.ldexp(1.0, model.scales[model.count :])
        self._units = (self._allowed * sizes[:, None]).max(axis=0, initial=0)
        fresh = np.repeat([np.nan, 0], model.count)
        choices = {
            case: np.concatenate([fresh, own / max(own.sum(), 1)], dtype=np.float32)
            for case, own in enumerate(self._allowed.T)
        }
        uncut = np.zeros(model.count, np.int8)
        self._wait(0, _Node(self.tree, root.low[:, 0], root.high[:, 0], uncut, choices, 0, np.inf))

    @property
    def open_cells(self) -> int:
        return len(self._waiting)

    @property
    def shortfall(self) -> float:
        return max((node.shortfall for *_, node in self._waiting), default=0.0)

    def step(self) -> None:
        """Settle or cut one batch of cells. After a Counterexample, the search is as it was."""
        taken, room = [], min(_ENTRIES // self.closer.model.count + 2, _BOUNDS)
        while self._waiting and room > 0:
            taken.append(heapq.heappop(self._waiting))
            room -= len(taken[-1][-1].choices)
        try:
            self._settle([node for *_, node in taken])
        except Counterexample:
            for entry in taken:
                heapq.heappush(self._waiting, entry)
            raise
        if not self.history or self.cells >= 2 * self.history[-1][0]:
            self.history.append((self.cells, self.shortfall))

    def _settle(self, nodes: list[_Node]) -> None:
        closer, model, bounder = self.closer, self.closer.model, self.closer.bounder
        low, high = _columns([n.low for n in nodes]), _columns([n.high for n in nodes])
        cells = bounder.cells(low, high, np.flatnonzero([node.written[0] for node in nodes]))
        self.cells, self.batches = self.cells + len(nodes), self.batches + 1
        self.work += 300 * len(model.layers) + len(nodes) * (25 + model.effort_of_lines)
        pairs = [(i, case) for i, n in enumerate(nodes) if not cells.empty[i] for case in n.choices]
        if not pairs:
            return
        which, cases = np.array(pairs).T
        directions = _columns([node.directions for node in nodes])
        dual = Dual(model, bounder, cells, which, directions, len(model.layers) - 1)
        earlier = _columns([nodes[i].choices[case] for i, case in pairs])
        choice = dual.start(Choice(*np.split(earlier, [model.count, 2 * model.count])))
        steps, rate = (5, 0.4) if self.across_inputs else (14, 0.6)
        steps *= 3 if self.batches == 1 else 1  # later cells start from their parents' choices
        outcome = dual.improve(choice, self._allowed[:, cases], steps, rate, closer.noise)

        closings: dict[int, Closing | None] = {}
        closings |= closer.from_bounds(cells, which, cases, dual, choice, outcome)
        if closer.attack.is_tight and self._allowed.sum(axis=0).max() > 1:
            # Steps only approach a bound of exactly 0 while they weigh a hypothesis that is idle.
            goals = self._goals[:, cases].astype(choice.shares.dtype)
            alone = Choice(dual.default_shares.copy(), 0 * choice.pushes, goals)
            found = dual.improve(alone, None, 2 * steps, 0.6, -closer.noise)
            found.bounds[list(closings)] = -np.inf
            closings |= closer.from_bounds(cells, which, cases, dual, alone, found)
        self.work += dual.work
        left = np.array([column for column in range(len(pairs)) if column not in closings], int)
        margins = np.zeros(len(pairs))
        if len(left):
            margins[left] = self._attack(cells, which[left], cases[left], outcome.corners[:, left])
        affine = cells.loose.sum(axis=0) == 0
        for column in left[affine[which[left]]].tolist():
            i, case = pairs[column]
            closings[column] = closer.on_affine_cell(
                cells.take(np.array([i])), directions[:, i], case
            )

        shares = dual.widened(np.where(dual.adjustable, choice.shares, np.nan), np.nan)
        later = np.concatenate(
            [shares, dual.widened(choice.pushes), choice.weights], dtype=np.float32
        )
        for column, (i, case) in enumerate(pairs):
            if closing := closings.get(column):
                nodes[i].written[1].append(closer.written(closing))
                del nodes[i].choices[case]
            else:
                nodes[i].choices[case] = later[:, column].copy()
        left = np.array([column for column in left.tolist() if not closings.get(column)], int)
        if len(left):
            places, starts = np.unique(which[left], return_index=True)
            cells, bounds = cells.take(places), outcome.bounds[left]
            coefficients = dual.widened(outcome.coefficients[:, left])
            tight = np.minimum.reduceat(bounds, starts) > -closer.noise
            cuts = self._cuts(cells, coefficients, starts, tight)
            shortfalls = np.maximum.reduceat(-bounds * self._units[cases[left]], starts)
            priorities = -shortfalls if self.evenly else -np.maximum.reduceat(margins[left], starts)
            self._branch([nodes[i] for i in places], cells, *cuts, shortfalls, priorities)

    def _attack(self, cells: Cells, which: Array, cases: Array, corners: Array) -> Array:
        """Try the point where each bound is reached, and now and then climb from the best."""
        attack, model = self.closer.attack, self.closer.model
        one = self.closer.bounder.fixed.one
        low, high = (ends[model.inputs][:, which] / one for ends in (cells.low, cells.high))
        points = np.hstack([corners, (low + high) / 2]) if self.across_inputs else corners
        points, own = np.clip(points, model.low, model.high), np.resize(cases, points.shape[1])
        margins = attack.margins(points, own)
        if margins.max() > 0 or self.batches % 4 == 0:
            best = np.argsort(-margins)[:32]
            attack.climb(points[:, best], own[best], 16, (high - low)[:, best % len(which)])
        attack.note(points, margins)
        return np.asarray(margins.reshape(-1, len(which)).max(axis=0))

    def _cuts(
        self, cells: Cells, coefficients: Array, starts: Array, tight: Array
    ) -> tuple[Array, Array]:
        """Each cell's neuron and threshold. Only cuts at kinks can settle a margin of 0."""
        model, bits = self.closer.model, self.closer.bounder.fixed.bits
        loose = cells.loose.sum(axis=0)
        at_kink = model.is_piecewise_linear & (tight | (loose <= _FEW_LOOSE))
        across = (loose == 0) | (self.across_inputs & ~at_kink)
        cuts = np.zeros((2, len(starts)), np.int64)
        if across.any():
            sizes = np.add.reduceat(np.abs(coefficients), starts, axis=1)
            cuts[:] = input_cuts(model, cells, sizes, bits)
        if not across.all():
            cuts = np.where(across, cuts, neuron_cuts(model, cells, coefficients[:, starts], bits))
        return cuts[0], cuts[1]

    def _branch(
        self,
        nodes: Sequence[_Node],
        cells: Cells,
        neurons: Array,
        thresholds: Array,
        shortfalls: Array,
        priorities: Array,
    ) -> None:
        halves, inputs = np.repeat(np.arange(len(nodes)), 2), self.closer.model.inputs.stop
        low, high = (b.T for b in cut_bounds(cells, halves, neurons[halves], thresholds[halves]))
        rows = zip(
            nodes, *(a.tolist() for a in (neurons, thresholds, shortfalls, priorities)), strict=True
        )
        for i, (node, neuron, threshold, shortfall, priority) in enumerate(rows):
            shortfall = min(shortfall, node.shortfall)
            if len(node.choices) > 1 and not self.across_inputs:
                self._fork(node, cells.low[:, i].copy(), cells.high[:, i].copy(), shortfall)
                continue
            inside = low[2 * i, neuron] < threshold < high[2 * i + 1, neuron]
            if node.depth >= limits.TREE_DEPTH or not inside:
                raise Unknown(
                    f"linear bounds fall short by about {max(shortfall, 0):.3g} on a cell that "
                    f"has been cut {node.depth} times, and can be cut no further"
                )
            node.written += [neuron, threshold]
            for half, direction in ((2 * i, 1), (2 * i + 1, -1)):
                directions = node.directions
                if neuron >= inputs:
                    directions = directions.copy()
                    directions[neuron] = direction
                # After a cut at a neuron, new bounds on all the others cost more than they gain.
                written = [int(self.across_inputs or neuron < inputs), []]
                node.written.append(written)
                cell = low[half].copy(), high[half].copy(), directions
                self._wait(
                    priority, _Node(written, *cell, node.choices.copy(), node.depth + 1, shortfall)
                )

    def _fork(self, node: _Node, low: Array, high: Array, shortfall: float) -> None:
        """Different cases need different neurons cut, so each gets a tree of its own."""
        cases = list(node.choices)
        halves = cases[: len(cases) // 2], cases[len(cases) // 2 :]
        node.written.append(halves[0])
        for half in halves:
            node.written.append([0, []])
            choices = {case: node.choices[case] for case in half}
            cell = low, high, node.directions
            self._wait(-np.inf, _Node(node.written[-1], *cell, choices, node.depth + 1, shortfall))

    def _wait(self, priority: float, node: _Node) -> None:
        size = self.closer.model.count * (1 + len(node.choices) // 2) + 64
        if len(self._waiting) * size > _WAITING:
            priority = -(2.0**40) - node.depth
        heapq.heappush(self._waiting, (priority, -next(self._order), node))


def _columns(columns: Sequence[Array]) -> Array:
    return np.ascontiguousarray(np.array(columns).T)
