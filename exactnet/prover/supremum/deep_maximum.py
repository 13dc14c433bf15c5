"""The sup error of a deep network: shadows bound it above, and a search finds where it is met."""

from __future__ import annotations

from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...kernel.arithmetic.numbers import ZERO, bit_size
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ...kernel.rules.steps import Lemma
from ..deep.inequality import Inequality
from ..deep.points import Point
from ..deep.ranges.backsubstitution import Contradiction
from ..deep.tactic import DeepProver
from ..points.rationals import rounded_up
from ..proof.certificate import Proof
from ..proof.derivation import given
from ..tactic import Counterexample, Unknown

_ROUNDS = 8  # times that a failed proof may move the peak
_PRECISION = 1024
_SEARCHING = 4_000_000  # effort


class Peak:
    """`height` is the error at `point`, and `roof` is a bound that is known to be provable."""

    def __init__(self, proof: Proof, deviation: Deviation, tolerance: mpq) -> None:
        self.proof, self.deviation, self.tolerance = proof, deviation, tolerance
        self.prover = DeepProver(proof, deviation.domain.dimension)
        self.effort = self.prover.effort
        try:
            self.context = self.prover.context(list(map(given, deviation.domain.hypotheses)))
        except Contradiction:
            raise Unknown("the domain is empty") from None
        self.height, self.point = ZERO, Point()
        self.sides = self._sides(ZERO)
        for side in self.sides:
            side.by_bounds()
            side.by_samples()
            side.by_glance()
        ends = [side.bound for side in self.sides]
        is_bounded = all(ends) and not deviation.relative
        self.roof = max(ZERO, *(-end.value for end in ends if end)) if is_bounded else None
        self._note()

    @property
    def is_tight(self) -> bool:
        return self.roof is not None and self.roof <= self.height * (1 + self.tolerance / 2)

    def has_few_cells(self, most: int) -> bool:
        return self.context.dimension == 1 and self.sides[0].hunt.has_few_cells(most)

    def search(self) -> None:
        for side in self._sides(self.height) if self.deviation.relative else self.sides:
            if not self.is_tight:
                with self.effort.at_most(min(_SEARCHING, self.effort.left // 8)):
                    side.by_samples()
                    side.by_search()
                self._note(side)
                with self.effort.at_most(min(_SEARCHING, self.effort.left // 16)):
                    if not self.is_tight and self.context.shadows.has_folds(side.goal.poly):
                        side.by_chance()
                self._note(side)

    def prove(self, bound: mpq) -> None:
        goal = self.deviation.within(bound)
        self.prover.prove(Lemma(goal.hypotheses, goal.facts))

    def enclose(self) -> mpq:
        """Prove the least bound that can be proved. It is loose only if the peak's own fails."""
        with self.effort.at_most(self.effort.left * 2 // 3), suppress(Unknown):
            for _ in range(_ROUNDS):
                if self.is_tight:
                    break
                is_exact = self.context.forms.is_linear([side.goal.poly for side in self.sides])
                bound = self.height if is_exact else self._above(self.height)
                try:
                    self.prove(bound)
                    return bound
                except Counterexample as failure:
                    self.climb(failure.point)
        if self.roof is None:
            raise Unknown("no bound on the error was found")
        bound = self.roof if bit_size(self.roof) < 2048 else self._above(self.roof, 4)
        self.prove(bound)
        return bound

    def climb(self, point: Point) -> None:
        for side in self._sides(self.height):
            if (found := side.hunt.attempt(point)) and found[0] < 0:
                with self.effort.at_most(_SEARCHING // 4):
                    side.hunt.descend(found[1])
                self._note(side)

    def _above(self, value: mpq, share: int = 2) -> mpq:
        return rounded_up(value, value * self.tolerance / share) if value else ZERO

    def _sides(self, bound: mpq) -> list[Inequality]:
        forms = (
            self.context.normaliser.normal(f.poly).form for f in self.deviation.within(bound).facts
        )
        return [Inequality(self.context, Fact(">=", form), lambda _: None) for form in forms]

    def _note(self, *sides: Inequality) -> None:
        for side in sides or self.sides:
            for _, trace in side.hunt.found[:1]:
                with suppress(Rejected):
                    at = At(self.proof.terms, trace.point, max(self.proof.precision, _PRECISION))
                    if (height := self.deviation.at(at).low) > self.height or not self.point:
                        self.height, self.point = height, trace.point
