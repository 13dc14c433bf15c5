"""Clearing denominators and cancelling positive factors, so that an edge is no longer singular.

What is left goes back to the prover: whole, or as products of terms in separate variables.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.terms import variables
from ..algebra.positivity import Argument
from ..algebra.ring import quotient
from ..proof.derivation import Known, Theorem, applied
from ..tactic import Counterexample, Inapplicable, Prover, Unknown, Vanishing
from .separation import separated
from .subgoals import deduced, is_bound


def by_clearing(prover: Prover, goal: Goal) -> Theorem:
    return Clearing.theorem(prover, goal)


class Clearing(Argument):
    is_new = False  # whether the goal is one that the prover has not seen

    def studied(self) -> Self:
        for known in self.assumed:
            if known.is_strict and known.poly.as_unknown() is not None:
                self.positives[known.poly] = known
        pi = self.terms.apply("pi")
        if any(pi.unknowns() <= fact.poly.unknowns() for fact in self.goal.hypotheses):
            self.positives[pi] = self.derive(Fact(">", pi), thoroughly=False)
        return super().studied()

    def study(self, name: int) -> None:
        """A positive factor leaves a root or a logarithm."""
        gate, arguments, parameter = self.terms.atoms[name]
        if gate == "root" and len(arguments[0].coefficients) == 1:  # as for sqrt(1 - cos(x)^2)
            for inner in sorted(arguments[0].unknowns()):
                self.positive(Poly.unknown(inner), thoroughly=True)
        for factor, positive in list(self.positives.items()) if gate in ("root", "log") else ():
            rest = quotient(arguments[0], factor, self.budget)
            if rest is None or rest.is_constant:
                continue
            if sign := self.shown(Fact(">" if gate == "log" else ">=", rest), thoroughly=False):
                u, v = variables(2)
                whole, left, right = (
                    self.terms.apply(gate, z, parameter=parameter) for z in (u * v, u, v)
                )
                law = Fact("=", whole - (left + right if gate == "log" else left * right))
                signs = Fact(">", u), Fact(sign.fact.relation, v)
                lemma = Argument.theorem(self.prover, Goal("", 2, signs, [law]))
                equation = applied(self.terms, lemma, [factor, rest], [positive, sign])[0]
                self.algebra.equations[name] = equation
                return
        super().study(name)

    def finish(self, goal: Fact, *, thoroughly: bool) -> Known:
        with suppress(Unknown):
            return super().finish(goal, thoroughly=False)
        if not thoroughly:
            raise Unknown("no sum of squares shows it")
        premises = self.premises()
        # A case of a ReLU often holds without its assumption, which would hinder a cover.
        bounds = [known for known in premises if is_bound(self.terms, known.fact)]
        with suppress(Unknown), self.budget.limited(self.budget.left // 2):
            return separated(self.prover, self.goal, bounds, goal)
        if len(self.assumed) > self.given and len(bounds) < len(premises):
            with suppress(Counterexample, Vanishing):
                return self._handed_back(bounds, goal)
        return self._handed_back(premises, goal)

    def _handed_back(self, premises: Sequence[Known], goal: Fact) -> Known:
        if not (self.has_cancelled or self.is_new):
            raise Inapplicable("it has nothing to clear")
        return deduced(self.prover, self.goal, premises, [goal])[0]
