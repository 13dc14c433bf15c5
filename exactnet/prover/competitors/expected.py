"""A proof of a smooth error's bound, where the error is taken on trust until the replay.

All that is left to find is cells whose models are narrower than the room under the bound.
"""

from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...kernel import limits
from ...kernel.arithmetic.bernstein import PLACE_BITS
from ...kernel.arithmetic.numbers import ONE, magnitude, two_to
from ...kernel.errors import Rejected
from ...kernel.rules.model import Frame, Modeller
from ...kernel.terms import variable
from ..cells.models import within_allowance
from ..cells.singularities import middle
from ..proof.certificate import Json, Proof
from ..remez.fit import Outline
from ..supremum.gluing import Span, glue
from ..supremum.leaves import roots_for
from ..tactic import Unknown

_MOST_DEPTH = 8
_WIDE_ORDER = 48  # up to which a higher order costs less than the cuts that it saves


def prove_expected(
    proof: Proof, deviation: Deviation, bound: mpq, room: mpq, outline: Outline
) -> None:
    below, above, length, bits = outline
    root, *others = roots_for(deviation, 32 + bits)
    if others:
        raise Unknown("an end of the domain is singular")
    order = min(2 * length, max(len(below + above) + 16, _WIDE_ORDER), limits.MODEL_ORDER)

    def moves(low: mpq, high: mpq, depth: int) -> list[Json]:
        frame = Frame(low, high, 0, order, bits + 20 + 8 * depth)  # the target itself may cancel
        # A Taylor series gains a bit less with each term, and each halving gives it one more.
        if order * (bits / length - 1 + depth) >= bits:
            proof.budget.spend(250 + 64 * order)
            if _is_narrow(deviation, Modeller(proof.terms, 0, frame), room):
                valleys = [_places(peaks, low, high) for peaks in (below, above)]
                return [["model", *frame[2:], valleys]]
        if depth == _MOST_DEPTH:
            raise Unknown("the models stay too wide")
        cut = middle(low, high)
        if cut in (*below, *above):  # the kernel only finds a valley that is inside a cell
            cut += two_to(magnitude(high - low) - 6)
        halves = *moves(low, cut, depth + 1), *moves(cut, high, depth + 1)
        return [["cut", proof.poly(variable(0) - cut)], *halves]

    goal = deviation.within(bound)
    lemma = proof.add_cover([root.values], goal.facts, moves(*root.values[:2], 0))
    glue(proof, goal, [Span(lemma)])


def _places(points: list[mpq], low: mpq, high: mpq) -> list[int]:
    scale = 2**PLACE_BITS / (high - low)
    return [int((x - low) * scale) for x in points if low < x < high]


def _is_narrow(deviation: Deviation, modeller: Modeller, room: mpq) -> bool:
    with suppress(Rejected), within_allowance():
        ball, least = modeller.plain(deviation.errors[0]).ball, ONE
        if deviation.relative:
            least = abs(modeller.values(modeller.plain(deviation.target.polys[0]))).low
        return 4 * ball.radius * two_to(ball.exponent) < room * least
    return False
