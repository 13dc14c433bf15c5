"""Facts that follow once their premises are shown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ....kernel import recursion
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact
from ....kernel.terms import Terms
from ...proof.derivation import Known, Theorem, instance, recurred, unfolding, used


class Implication(NamedTuple):
    premises: Sequence[Fact]
    conclusions: Sequence[Fact]
    derive: Callable[[Sequence[Known]], Sequence[Known]]
    solves: int | None = None  # the unknown that its equation is to replace

    @staticmethod
    def of(
        terms: Terms, theorem: Theorem, arguments: Sequence[Poly], solves: int | None = None
    ) -> Implication:
        premises = instance(terms, theorem.hypotheses, arguments)
        facts = instance(terms, theorem.conclusions, arguments)
        return Implication(
            premises, facts, lambda shown: used(theorem, arguments, shown, facts), solves
        )

    @staticmethod
    def recurrence(terms: Terms, theorem: Theorem, arguments: Sequence[Poly]) -> Implication:
        """The theorem that is being proved, where its measure is smaller."""
        measure = theorem.measure or Poly.of(0)
        (smaller,) = terms.substitute([measure], arguments)
        falls = [Fact(">=", smaller), Fact(">=", measure - smaller - 1)]
        premises = [*falls, *instance(terms, theorem.hypotheses, arguments)]
        facts = instance(terms, theorem.conclusions, arguments)
        return Implication(premises, facts, lambda shown: recurred(arguments, shown, facts))

    @staticmethod
    def unfolding(terms: Terms, name: int, *, at_start: bool) -> Implication:
        """That a call equals its base clause, or its step."""
        value = Poly.unknown(name)
        premises, equation = recursion.unfolding(terms, value, at_start)
        return Implication(
            premises, [equation], lambda shown: unfolding(value, [equation], *shown), name
        )
