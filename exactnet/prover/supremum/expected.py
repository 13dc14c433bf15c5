"""A proof of a smooth error's bound, where the error is taken on trust until the replay.

All that is left to find is cells whose models are narrower than the room under the bound.
"""

from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...kernel import limits
from ...kernel.arithmetic.numbers import ONE, magnitude, two_to
from ...kernel.errors import Rejected
from ...kernel.rules.model import Frame, Modeller
from ...kernel.terms import variable
from ..cells.models import within_allowance
from ..cells.singularities import middle
from ..proof.certificate import Json, Proof
from ..tactic import Unknown
from .gluing import Span, glue
from .leaves import roots_for

_MOST_DEPTH = 8
_LEAST_ORDER = 40  # a high order costs less than the cuts that it saves


def prove_expected(
    proof: Proof, deviation: Deviation, bound: mpq, room: mpq, bits: int, length: int
) -> None:
    """The room is 2^-bits of the target, whose Chebyshev series needs `length` terms for that."""
    root, *others = roots_for(deviation, 8 - magnitude(room / bound))
    if others:
        raise Unknown("an end of the domain is singular")
    order = min(max(length + 4, _LEAST_ORDER), limits.MODEL_ORDER)

    def moves(low: mpq, high: mpq, depth: int) -> list[Json]:
        frame = Frame(low, high, 0, order, bits + 12 + 2 * depth)
        # A Taylor series gains a bit less with each term, and each halving gives it one more.
        if order * (bits / length - 1 + depth) >= bits:
            proof.budget.spend(250 + 64 * order)
            if _is_narrow(deviation, Modeller(proof.terms, 0, frame), room):
                return [["model", *frame[2:], ["", ""]]]
        if depth == _MOST_DEPTH:
            raise Unknown("the models stay too wide")
        cut = middle(low, high)
        halves = *moves(low, cut, depth + 1), *moves(cut, high, depth + 1)
        return [["cut", proof.poly(variable(0) - cut)], *halves]

    goal = deviation.within(bound)
    lemma = proof.add_cover([root.values], goal.facts, moves(*root.values[:2], 0))
    glue(proof, goal, [Span(lemma)])


def _is_narrow(deviation: Deviation, modeller: Modeller, room: mpq) -> bool:
    with suppress(Rejected), within_allowance():
        model, least = modeller.model(deviation.errors[0]), ONE
        if deviation.relative:
            least = abs(modeller.values(modeller.model(deviation.target.polys[0]))).low
        return (
            not model.growth and 4 * model.ball.radius * two_to(model.ball.exponent) < room * least
        )
    return False
