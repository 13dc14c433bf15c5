"""Deciding the sequents that share one box: attack first, and then grow a tree or two."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...kernel import limits
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ...kernel.rules.linear.bounds import Bounder, Cells
from ...kernel.rules.linear.tree import Problem, cases_of
from ...kernel.rules.steps import Lemma
from ..proof.certificate import Json, Proof
from ..tactic import Budget, Unknown
from .attack import Attack, Confirm
from .closing import Closer
from .network import Array, Model
from .products import BlasFixedPoint
from .tightening import narrow
from .tree import Search

_USUAL_BITS = 26  # with more, most products need two words
_MARGIN_BITS = 12  # by which the unit stays below the margin
_FEW_INPUTS, _MANY_INPUTS = 10, 24  # around the count at which cutting neurons becomes better
_FEW_LOOSE = 24
_HEAD_START = 250_000  # microseconds for the likelier tree, before the other is begun
_MOST_CELLS = 1_500_000  # whose certificate is near the limit on a file's size


class TooLarge(Rejected):
    def __init__(self, problem: Problem) -> None:
        super().__init__("the network passes the size limit for linear bounds")
        self.problem = problem


class Solver:
    """Budget is in estimated microseconds. `confirm` raises Counterexample at a counterexample."""

    def __init__(
        self,
        proof: Proof,
        box: Sequence[Fact],
        sequents: Sequence[Lemma],
        confirm: Confirm,
        scales: Array | None = None,
    ) -> None:
        self.proof, self.box, self.sequents = proof, box, sequents
        polys = [poly for sequent in sequents for case in cases_of(sequent) for poly in case]
        self.gates = proof.terms.reachable(polys)[1]
        self.problem = Problem(proof.terms, box, sequents, self.gates)
        if not self.problem.layout.is_small:
            raise TooLarge(self.problem)
        random = np.random.default_rng(0)
        self.model = Model(self.problem, random, scales)
        self.attack = Attack(self.model, random, confirm)
        self.evenly = False  # see `Search`
        self.searches: dict[bool, Search] = {}  # by whether it cuts across the inputs
        self._spent: dict[bool, float] = {}
        self._bits, self._is_narrowed = 0, False
        self._root: Cells

    @property
    def early_shortfall(self) -> float:
        """How far the bounds fell short when a tree had a small part of its present size."""
        return min(
            (
                shortfall
                for search in self.searches.values()
                for cells, shortfall in search.history
                if cells <= max(search.cells // 6, 1)
            ),
            default=math.inf,
        )

    def solve(self, budget: Budget) -> int:
        """Add a lemma for each sequent, and return the number of the first."""
        if not (self.searches or self.attack.work):
            self.attack.sample(512, 32, 12)
        while not (done := next((s for s in self.searches.values() if not s.open_cells), None)):
            bits = self._needed_bits()
            if not self.searches or (bits > self._bits + 6 and not self.evenly):
                self._restart(bits)
            before = self._work()
            search = self._next_search()
            try:
                search.step()
            except Rejected as error:
                raise Unknown(f"linear bounds were refused on a cell: {error}") from None
            if search.batches % 32 == 8 and search.open_cells:
                self.attack.sample(4096, 64, 24)
            work = max(self._work() - before, 0)
            self._spent[search.across_inputs] += work
            budget.left -= int(work)
            if search.open_cells and (budget.left < 0 or search.cells > _MOST_CELLS):
                raise Unknown(self._progress())
        hints = {"bits": self._fixed.bits, "scales": self.model.scales.tolist()}
        tree = {"narrowings": done.narrowings, "tree": done.tree}
        return self.proof.add_linear(self.box, self.sequents, self.gates, hints | tree)

    def take_over(self, earlier: "Solver") -> None:
        """Go on with its trees. Each constraint must be its counterpart less a constant >= 0."""
        if earlier.searches:
            self._prepare(earlier._fixed.bits)
            self.searches, self._spent = earlier.searches, earlier._spent
            self._root, self._is_narrowed = earlier._root, earlier._is_narrowed
            for search in self.searches.values():
                search.closer = self._closer

    def _prepare(self, bits: int) -> Bounder:
        self._fixed = BlasFixedPoint(bits)
        bounder = Bounder(self.problem.layout, self.model.scales, self._fixed)
        self._closer = Closer(self.attack, bounder)
        return bounder

    def _needed_bits(self) -> int:
        if self.attack.is_tight or not math.isfinite(self.attack.best_margin):
            return _USUAL_BITS  # no number of bits would do, so exact arithmetic takes over
        needed = _MARGIN_BITS + 5 - math.frexp(self.attack.best_margin)[1]
        return min(max(needed, _USUAL_BITS), limits.FIXED_POINT_BITS[1])

    def _restart(self, bits: int) -> None:
        """Where the first bounds are very loose, fewer binary places leave room for them."""
        self._bits, self._is_narrowed, self.searches, self._spent = bits, False, {}, {}
        for fewer in range(bits, limits.FIXED_POINT_BITS[0] - 1, -5):
            try:
                bounder = self._prepare(fewer)
                self._root = bounder.cells(*bounder.whole(self.problem.box), np.array([0]))
                return
            except Rejected as error:
                reason = str(error)
        raise Rejected(f"the first bounds on the neurons are too loose: {reason}")

    @cached_property
    def _inputs(self) -> float:
        return self.model.influential_inputs()

    @property
    def _shares(self) -> dict[bool, float]:
        """Of the effort, for cutting inputs (True) and neurons (False). The likelier is first."""
        if self._inputs > _FEW_INPUTS:
            share = 1 / 2 if self._inputs <= 16 else 1 / 8 if self._inputs <= _MANY_INPUTS else 0
            return {False: 1, True: share}
        # No cut across an input follows a jump, or a kink along which the margin is 0.
        has_jumps = any(layer.gate == "floor" for layer in self.model.layers)
        is_small = self.model.is_piecewise_linear and self._root.loose.sum() <= _FEW_LOOSE
        if has_jumps or is_small or self.attack.is_tight:
            return {True: 1, False: 1}
        return {True: 1, False: 1 / 8 if self._inputs > 5 else 0}

    def _next_search(self) -> Search:
        shares = self._shares

        def lateness(across: bool) -> float:
            start = 0 if across == next(iter(shares)) else _HEAD_START
            return start + self._spent.get(across, 0) / shares[across]

        across = min((way for way, share in shares.items() if share), key=lateness)
        root, narrowings = self._root, list[Json]()
        if not across and across in self.searches and not self._is_narrowed:
            # The plain bounds have had one try, which settles most claims.
            root, narrowings, work = narrow(self.model, self._closer.bounder, root)
            self._closer.work, self._is_narrowed = self._closer.work + work, True
        if narrowings or across not in self.searches:
            self._spent.setdefault(across, 0)
            self.searches[across] = Search(
                self._closer, root, narrowings, across_inputs=across, evenly=self.evenly
            )
        return self.searches[across]

    def _work(self) -> float:
        shared = self.attack.work + self._closer.work + self._fixed.work
        return shared + sum(search.work for search in self.searches.values())

    def _progress(self) -> str:
        search = min(self.searches.values(), key=lambda search: search.shortfall)
        left = search.open_cells
        text = f"linear bounds left {left} of {search.cells + left} cells open"
        if self.attack.is_tight:
            return f"{text}, and the claim seems to hold with nothing to spare"
        return f"{text}, where they fall short by up to about {max(search.shortfall, 0):.3g}"
