"""The arguments in `using lemma(a, b)`. They only help the search, so they are not trusted."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..claims.claim import Claim
from ..claims.counting import Counting
from ..claims.expression import Expression
from ..claims.goals import Goals
from ..claims.interpreter import Interpreter
from ..claims.syntax import Declaration
from ..claims.values import flattened
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.graph import Graph


@dataclass(frozen=True)
class Hint:
    """The values of a lemma's variables, in the variables of the claim that uses it."""

    lemma: str
    arguments: tuple[Expression, ...]
    definitions: tuple[Declaration, ...]  # that the arguments mention
    networks: Mapping[str, Graph]

    def terms_in(self, goals: Goals) -> list[Poly]:
        """The arguments as terms, with vectors flattened. They need not be defined everywhere."""
        interpreter = Interpreter(Claim((), self.networks, self.definitions), goals.terms)
        # A step may know more than the ranges do, as that L - 1 is not negative.
        interpreter.counting = Counting(goals.terms, goals.counting.ends, in_clause=True)
        interpreter.meanings = goals.interpreter.meanings
        return list(flattened([interpreter.value(a, goals.scope) for a in self.arguments]))
