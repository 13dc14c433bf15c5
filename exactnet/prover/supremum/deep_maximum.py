"""The sup error of a deep network: surrogates bound it above, and a search finds its peak."""

from __future__ import annotations

from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...claims.evidence import At
from ...kernel.arithmetic.numbers import ZERO, bit_size, magnitude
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
from .maximise import Maximum

_PRECISION = 1024
_SEARCHING = 4_000_000  # effort


class DeepMaximum(Maximum):
    def __init__(self, proof: Proof, deviation: Deviation, tolerance: mpq) -> None:
        self.proof, self.deviation, self.tolerance = proof, deviation, tolerance
        self.prover = DeepProver(proof, deviation.domain.dimension)
        self.budget = self.prover.budget
        try:
            self.context = self.prover.context(list(map(given, deviation.domain.hypotheses)))
        except Contradiction:
            raise Unknown("the domain is empty") from None
        self.height, self.point = ZERO, Point()
        self.sides = self._sides(ZERO)
        for side in self.sides:
            side.by_bounds()
            side.by_samples()
            side.by_brief_search()
        ends = [side.bound for side in self.sides]
        if all(ends) and not deviation.relative:
            roof = max(ZERO, *(-end.value for end in ends if end))
            self.roof = roof if bit_size(roof) < 2048 else rounded_up(roof, roof * tolerance / 4)
        self.exact_effort = self.budget.left // 3
        self._note()
        proof.precision = max(proof.precision, 64 - 2 * magnitude(self.height))

    @property
    def is_tight(self) -> bool:
        return self.roof is not None and self.roof <= self.height * (1 + self.tolerance / 2)

    def has_few_cells(self, most: int) -> bool:
        return self.context.dimension == 1 and self.sides[0].search.has_few_cells(most)

    def search(self) -> None:
        for side in self._sides(self.height) if self.deviation.relative else self.sides:
            if not self.is_tight:
                with self.budget.at_most(min(_SEARCHING, self.budget.left // 8)):
                    side.by_samples()
                    side.by_search()
                self._note(side)

    def prove(self, level: mpq, *, attained: bool = False) -> None:
        goal = self.deviation.within(level)
        try:
            self.prover.prove(Lemma(goal.hypotheses, goal.facts))
        except Counterexample as failure:
            for side in self._sides(self.height):
                if (found := side.search.attempt(failure.point)) and found[0] < 0:
                    with self.budget.at_most(_SEARCHING // 4):
                        side.search.descend(found[1])
                    self._note(side)
            raise

    def exact_height(self) -> mpq | None:
        is_linear = self.context.forms.is_linear([side.goal.poly for side in self.sides])
        return self.height if is_linear else None

    def _sides(self, bound: mpq) -> list[Inequality]:
        forms = (
            self.context.normaliser.normal(f.poly).form for f in self.deviation.within(bound).facts
        )
        return [Inequality(self.context, Fact(">=", form), lambda _: None) for form in forms]

    def _note(self, *sides: Inequality) -> None:
        for side in sides or self.sides:
            for _, trace in side.search.found[:1]:
                with suppress(Rejected):
                    at = At(self.proof.terms, trace.point, max(self.proof.precision, _PRECISION))
                    if (height := self.deviation.at(at).low) > self.height or not self.point:
                        self.height, self.point = height, trace.point
