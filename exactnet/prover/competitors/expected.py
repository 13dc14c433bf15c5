"""A proof of a smooth error's bound, where the error is taken on trust until the replay.

All that is left to find is cells whose models are narrower than the room under the bound.
"""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ...claims.deviation import Deviation
from ...kernel import limits
from ...kernel.arithmetic.bernstein import PLACE_BITS
from ...kernel.arithmetic.numbers import magnitude, two_to
from ...kernel.errors import Rejected
from ...kernel.facts import Range
from ...kernel.rules.cover import Obligation
from ...kernel.rules.model import Frame, Modeller
from ...kernel.rules.region import Box
from ...kernel.terms import variable
from ..cells.models import within_allowance
from ..cells.search import Search
from ..cells.singularities import middle
from ..proof.certificate import Json, Proof
from ..remez.fit import Outline
from ..supremum.gluing import Span, glue
from ..supremum.leaves import is_point, roots_for
from ..tactic import Unknown

_MOST_DEPTH = 8
_SPARE_BITS = 20
_STEEP = 2.5  # bits for each term, from which a model is left for the replay to try
_WIDE_ORDER = 48  # up to which a higher order costs less than the cuts that it saves


def prove_expected(
    proof: Proof, case: Deviation, bound: mpq, room: mpq, outline: Outline, holes: Sequence[mpq]
) -> None:
    """A model is anchored at each hole, where it can divide by a term that is 0."""
    goal, (below, above, length, bits) = case.within(bound), outline
    if is_point(case):
        Search(proof).prove([], goal.facts)
        return
    root, *others = roots_for(case, 32 + bits)
    if others:
        raise Unknown("an end of the domain is singular")
    order = min(2 * length, max(len(below + above) + 16, _WIDE_ORDER), limits.MODEL_ORDER)
    (target,) = case.target.polys  # in a sum or a quotient, much may cancel
    is_simple = len(target.coefficients) == 1 and "inverse" not in proof.terms.gates([target])

    def moves(values: Range, depth: int, order: int, spare: int) -> list[Json]:
        low, high = values[:2]
        inside = [x for x in holes if low < x < high]
        anchor = -1 if low in holes else int(high in holes)
        # A Taylor series gains a bit less with each term, and each halving gives it one more.
        gain = bits / length - 1 + depth - abs(anchor)
        if not inside and order * gain >= bits:
            frame = Frame(low, high, anchor, order, bits + spare + 8 * depth)
            proof.budget.spend(250 + 64 * order)
            is_sure = is_simple and not depth and gain >= _STEEP and order * gain >= 1.25 * bits
            if is_sure or _is_narrow(case, Modeller(proof.terms, 0, frame), room):
                valleys = [_places(peaks, frame) for peaks in (below, above)]
                move = ["model", *frame[2:], valleys]
                if not anchor:
                    return [move]
                todo = Obligation.of(proof.terms, Box((values,)), goal.facts)
                return [move, *Search(proof).at_anchor(todo, move, 0)]
            if order < _WIDE_ORDER:  # the target's gates may converge slowly, and then cancel
                return moves(values, depth, _WIDE_ORDER, 2 * spare)
        if depth == _MOST_DEPTH:
            raise Unknown("the models stay too wide")
        cut = inside[0] if inside else middle(low, high)
        if not inside and cut in (*below, *above):
            cut += two_to(magnitude(high - low) - 6)  # the kernel only finds a valley inside a cell
        left = moves(values._replace(high=cut, high_open=True), depth + 1, order, spare)
        right = moves(values._replace(low=cut, low_open=False), depth + 1, order, spare)
        return [["cut", proof.poly(variable(0) - cut)], *left, *right]

    lemma = proof.add_cover([root.values], goal.facts, moves(root.values, 0, order, _SPARE_BITS))
    glue(proof, goal, [Span(lemma)])


def _places(points: list[mpq], frame: Frame) -> list[int]:
    low, high, anchor = frame[:3]
    start, scale = high if anchor > 0 else low, 2**PLACE_BITS / (high - low)
    return sorted(int(abs(x - start) * scale) for x in points if low < x < high)


def _is_narrow(case: Deviation, modeller: Modeller, room: mpq) -> bool:
    with suppress(Rejected), within_allowance():
        if case.relative:
            scale = modeller.reduced(case.target.polys[0])
            error = modeller.in_units(modeller.reduced(case.errors[0], scale.power), scale)
            room *= abs(modeller.values(scale)).low
        else:
            error = modeller.plain(case.errors[0])
        return 4 * error.ball.radius * two_to(error.ball.exponent) < room
    return False
