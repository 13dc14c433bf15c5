"""A sup error by linear bounds: prove a level just above the worst point, or else raise it."""

from contextlib import suppress
from functools import partial

import numpy as np
from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...claims.goals import Goals
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO, two_to, write_number
from ...kernel.errors import require
from ...kernel.evaluation import evaluate
from ...kernel.facts import Range, domain_facts
from ...kernel.rules.steps import Lemma
from ..points.domain import Ends
from ..points.geometry import Point
from ..points.rationals import rounded_up
from ..proof.certificate import Proof, write_point
from ..reductions.cases import Span, glue, hull
from ..relaxation.equivalence import Merger, merged
from ..relaxation.solver import Solver
from ..relaxation.tactic import completed, prove_linear
from ..tactic import Budget, Counterexample, Unknown
from ..verdict import PROVED, REFUTED, settle_goals, share

_MOST_LEVELS = 400


@np.errstate(all="ignore")
def settle_maximum(goals: Goals, deviation: Deviation, proof: Proof, effort: int) -> str:
    """With a bound, just that is proved, as a tight enclosure may cost far more."""
    require(len(deviation.cases) == 1, "linear bounds do not take a target's limits")
    maximiser = Maximiser(proof, deviation)
    if deviation.bound is None:
        upper = maximiser.enclose(goals.tolerance, Budget(share(proof, effort)))
    else:
        upper = evaluate(proof.terms, deviation.bound, (), proof.precision).low
        if settle_goals(goals, proof, [deviation.within(upper)]) == REFUTED:
            return REFUTED
        maximiser.climb()
    proof.data["error"] = {"upper": write_number(upper), "x": write_point(maximiser.point)}
    return PROVED


def _finite(ranges: list[Ends]) -> list[Range]:
    found = [values for ends in ranges if (values := ends.finite)]
    require(len(found) == len(ranges), "linear bounds need a bounded box")
    return found


class _Beaten(Counterexample):
    """The error passes the level that is being proved."""


class Maximiser:
    """`point` is the worst one found, and `height` is the error there."""

    def __init__(self, proof: Proof, deviation: Deviation) -> None:
        self.proof, self.deviation = proof, deviation
        # Where an end is irrational, the proof is on a larger box and the points in a smaller.
        self._outer, self._inner = (
            _finite(hull(proof.terms, deviation.domain, 64, outer=outer)) for outer in (True, False)
        )
        self.point: Point = [(values.low + values.high) / 2 for values in self._inner]
        self.height = self._error_at(self.point)
        self._merger: Merger | None = None

    def climb(self) -> None:
        """Look for a bad point, without proving anything."""
        for _ in range(3 if self.deviation.relative else 1):
            with suppress(_Beaten):
                self._solver(self.height, self.height, None).attack.sample(4096, 64, 40)

    def enclose(self, tolerance: mpq, effort: Budget) -> mpq:
        """Add a lemma for an upper bound, and return it. It is looser if the effort runs out."""
        self.climb()
        if not self.height:
            with suppress(Unknown), effort.at_most(effort.left // 2):
                try:
                    prove_linear(self.proof, [self.deviation.within(ZERO)], effort)
                    return ZERO
                except Counterexample as found:
                    self.point, self.height = found.point, self._error_at(found.point)
        with suppress(_Beaten):
            self._merger = merged(
                self._solver(2 * self.height + 1, 2 * self.height + 1, None), effort
            )
        solver, level, spare = None, ZERO, effort.left // 3 + 2**20
        effort.left = effort.left * 2 // 3
        slack = self.height * tolerance * 3 / 4
        for _ in range(_MOST_LEVELS):
            slack = max(slack, self.height * tolerance * 3 / 4) or two_to(-30)
            level = max(level, rounded_up(self.height + slack * 7 / 8, slack / 8))  # a short number
            # A point a little under the level would leave too thin a margin for the bounds.
            solver = self._solver(level, level - slack / 2, solver)
            try:
                solver.solve(effort)
                if self._merger is not None:
                    self._merger.conclude([Lemma([], self.deviation.within(level).facts)])
                glue(self.proof, self.deviation.within(level), [Span(len(self.proof.lemmas) - 1)])
                return level
            except _Beaten:
                continue
            except Unknown:
                # A tree for a looser level is far smaller than what is left of this one.
                if not np.isfinite(solver.early_shortfall) or not spare:
                    raise
                slack = max(2 * slack, slack + mpq(solver.early_shortfall) * 5 / 4)
                solver, effort.left, spare = None, spare // 2, spare // 2
        raise Unknown("the maximum was not pinned down")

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
            raise _Beaten(point)

    def _error_at(self, point: Point) -> mpq:
        return self.deviation.at(At(self.proof.terms, point, self.proof.precision)).low
