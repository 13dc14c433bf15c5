"""Rational points that meet equations exactly, which no sampling and no rounding would give."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NoReturn

from gmpy2 import iroot, mpq

from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate_many
from ...kernel.facts import Fact
from ...kernel.terms import Terms
from ..tactic import Budget, Inapplicable, Prover
from .domain import Ends, ranges_of
from .geometry import Point
from .sampling import refute_among, simple_point

_SMALL = list(
    dict.fromkeys(
        sign * mpq(top, bottom)
        for height in range(1, 9)
        for other in range(height + 1)
        for top, bottom in ((height, other or 1), (other, height))[:: 1 if other else -1]
        for sign in (1, -1)
    )
)
_PRECISION = 64


def by_small_points(prover: Prover, goal: Goal) -> NoReturn:
    """It can only refute."""
    with prover.budget.at_most(prover.budget.left - 1):
        for point in small_points(prover.terms, goal, prover.budget):
            prover.budget.spend(100 + 20 * len(prover.profile(goal).atoms))
            refute_among(prover.proof, goal, [point])
    raise Inapplicable("no counterexample was found")


def small_points(terms: Terms, goal: Goal, budget: Budget) -> Iterator[Point]:
    """Points that meet the hypotheses, the simplest first. An equation gives its first variable."""
    ranges, others = ranges_of(goal)
    reads = [terms.reachable([fact.poly]) for fact in others]
    firsts = [min(indices, default=0) for indices, _ in reads]
    values, point = list(map(_small_values, ranges)), [ZERO] * goal.dimension
    fee = 25 + 8 * max((len(atoms) for _, atoms in reads), default=0)

    def extended(index: int, height: int) -> Iterator[Point]:
        """The values' places in their lists add up to the height."""
        if index < 0:
            yield from () if height else [point.copy()]
            return
        facts = [fact for fact, first in zip(others, firsts, strict=True) if first == index]
        choices = list(enumerate(values[index][: height + 1]))[0 if index else height :]
        if equations := [fact.poly for fact in facts if fact.relation == "="]:
            budget.spend(2 * fee)
            if (roots := _roots(terms, equations[0], point, index)) is not None:
                choices = [(0, x) for x in roots if ranges[index].has(x)] + choices
        for place, x in choices:
            budget.spend(2 + fee * len(facts))
            point[index] = x
            if _meets(At(terms, point, _PRECISION), facts) if facts else True:
                yield from extended(index - 1, height - place)

    for height in range(sum(map(len, values))):
        yield from extended(goal.dimension - 1, height)


def _meets(at: At, facts: Sequence[Fact]) -> bool:
    with suppress(Rejected):
        return all(map(at.holds, facts))
    return False


@lru_cache(maxsize=16)  # variables tend to share their ranges
def _small_values(ends: Ends) -> list[mpq]:
    start = simple_point(ends)
    near = (x for x in (*_SMALL, *(start + x for x in _SMALL)) if ends.has(x))
    return list(dict.fromkeys(near))


def _roots(terms: Terms, poly: Poly, point: Point, index: int) -> list[mpq] | None:
    """The rational zeros along one coordinate, if the term is at most quadratic there."""
    line = [[*point[:index], mpq(t), *point[index + 1 :]] for t in (-1, 0, 1)]
    try:
        before, c, after = (
            Interval.of(v).low for v in evaluate_many(terms, poly, line, _PRECISION)
        )
    except Rejected:
        return None
    a, b = (before + after) / 2 - c, (after - before) / 2
    if not a:
        return [-c / b] if b else None
    discriminant = b * b - 4 * a * c
    root, is_exact = iroot(abs(discriminant.numerator) * discriminant.denominator, 2)
    gaps = [mpq(root, discriminant.denominator) * sign for sign in (ONE, -ONE)]
    found = {(gap - b) / (2 * a) for gap in gaps} if is_exact and discriminant >= 0 else set()
    return sorted(found, reverse=True)
