"""A sup error by linear bounds: prove a level just above the worst point, or else raise it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import two_to
from ...kernel.errors import require
from ...kernel.facts import Range, domain_facts
from ...kernel.rules.steps import Lemma
from ..points.domain import Ends, hull
from ..points.geometry import Point
from ..proof.certificate import Proof
from ..relaxation.equivalence import Merger, merged
from ..relaxation.solver import Solver
from ..relaxation.tactic import completed, prove_linear
from ..tactic import Counterexample
from .maximise import Maximum, Slack

_LEAST_EFFORT = 2**12


def _finite(ranges: list[Ends]) -> list[Range]:
    found = [values for ends in ranges if (values := ends.finite)]
    require(len(found) == len(ranges), "linear bounds need a bounded box")
    return found


class LinearMaximum(Maximum):
    """Its tree of cells is kept from one level to the next."""

    def __init__(self, proof: Proof, deviation: Deviation) -> None:
        require(len(deviation.cases) == 1, "linear bounds do not take a target's limits")
        self.proof, self.deviation = proof, deviation
        # Where an end is irrational, the proof is on a larger box and the points in a smaller.
        self._outer, self._inner = (
            _finite(hull(proof.terms, deviation.domain, 64, outer=outer)) for outer in (True, False)
        )
        self.point: Point = [(values.low + values.high) / 2 for values in self._inner]
        self.height = self._error_at(self.point)
        self._merger: Merger | None = None
        self._last: tuple[mpq, Solver] | None = None
        self.exact_effort = proof.budget.left // 3

    def search(self) -> None:
        """Look for a bad point, without proving anything."""
        for _ in range(3 if self.deviation.relative else 1):
            with suppress(Counterexample):
                self._solver(self.height, self.height, None).attack.sample(4096, 64, 40)

    def merge(self) -> None:
        """Find the neurons that the two sides share."""
        with suppress(Counterexample):
            solver = self._solver(2 * self.height + 1, 2 * self.height + 1, None)
            self._merger = merged(solver, self.proof.budget)

    def prove(self, level: mpq, *, attained: bool = False) -> None:
        goal = self.deviation.within(level)
        if not level:
            try:
                return prove_linear(self.proof, [goal], self.proof.budget)
            except Counterexample as found:
                self.point, self.height = found.point, self._error_at(found.point)
                raise
        earlier = self._last[1] if self._last and self._last[0] <= level else None
        # A point a little under the level would leave too thin a margin for the bounds.
        self._last = level, self._solver(level, (level + self.height) / 2, earlier)
        self._last[1].solve(self.proof.budget)
        if self._merger is not None:
            self._merger.conclude([Lemma([], goal.facts)])
        return None

    def looser(self) -> Iterator[Slack]:
        """A tree for a looser level is far smaller than what is left of the last one."""
        slack = two_to(-30)
        while self.proof.budget.left > _LEAST_EFFORT:
            if self._last is not None:
                (level, solver), self._last = self._last, None
                if not np.isfinite(solver.early_shortfall):
                    return
                gap = level - self.height
                slack = max(2 * gap, gap + mpq(solver.early_shortfall) * 5 / 4) * 4 / 3
            yield lambda _: slack  # noqa: B023  (it is used before the next one is made)

    def _solver(self, level: mpq, notable: mpq, earlier: Solver | None) -> Solver:
        """An error above `notable` stops it."""
        # For a relative error the level is a weight, so old closings need not hold for a new one.
        earlier = None if self.deviation.relative else earlier
        scales = earlier.model.scales if earlier else None
        confirm = partial(self._compare, notable)
        sequent = Lemma([], self.deviation.within(level).facts)
        if self._merger is not None:
            sequent = self._merger.simplified(sequent)
        solver = Solver(self.proof, domain_facts(self._outer), [sequent], confirm, scales)
        solver.evenly = True
        largest = int(solver.model.scales[solver.model.count :].max())
        solver.attack.expect(float((level - notable) * two_to(-largest)))
        if earlier is not None:
            solver.take_over(earlier)
        return solver

    def _compare(self, notable: mpq, values: dict[int, mpq], _: bool) -> None:
        point = completed(Goal.on(self._inner, [], ""), values)
        if (height := self._error_at(point)) > self.height:
            self.point, self.height = point, height
        if height > notable:
            raise Counterexample(point)

    def _error_at(self, point: Point) -> mpq:
        return self.deviation.at(At(self.proof.terms, point, self.proof.precision)).low
