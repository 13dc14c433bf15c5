"""Lemmas in one variable about the values that a gate takes. Each is proved when first needed."""

from collections.abc import Callable

from ...claims.sequent import Goal
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import GateName
from ..reductions.substitution import Boxing
from .certificate import Proof

_EFFORT = 600_000
# From the gate's value and pi.
RANGES: dict[GateName, Callable[[Poly, Poly], list[Fact]]] = {
    "exp": lambda v, _: [Fact(">", v)],
    "sigmoid": lambda v, _: [Fact(">", v), Fact(">", 1 - v)],
    "erf": lambda v, _: [Fact(">", v + 1), Fact(">", 1 - v)],
    "erfc": lambda v, _: [Fact(">", v), Fact(">", 2 - v)],
    "atan": lambda v, pi: [Fact(">", v + pi / 2), Fact(">", pi / 2 - v)],
    "sin": lambda v, _: [Fact(">=", v + 1), Fact(">=", 1 - v)],
    "cos": lambda v, _: [Fact(">=", v + 1), Fact(">=", 1 - v)],
}


def lemma_in_one_variable(proof: Proof, hypotheses: list[Fact], facts: list[Fact]) -> int:
    for number, lemma in enumerate(proof.lemmas):
        if (list(lemma.hypotheses), list(lemma.conclusions)) == (hypotheses, facts):
            return number
    with proof.budget.freely(), proof.budget.limited(_EFFORT):
        return Boxing(proof).prove(Goal("", 1, tuple(hypotheses), facts))
