"""The domain of a measure in one variable: intervals, each given by its hypotheses."""

from collections.abc import Sequence
from itertools import pairwise

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.terms import Terms, variable
from ..kernel.work import spend
from .ranges import End
from .sequent import Goal


def bounding(part: Goal, side: int) -> list[Fact]:
    """The hypothesis that bounds the last variable below, for the side 1, or above. Or none."""
    monomial = ((-part.dimension, 1),)
    spend(len(part.hypotheses) // 4)
    return [fact for fact in part.hypotheses if fact.poly.coefficients.get(monomial) == side]


def ends(part: Goal) -> tuple[End, End]:
    x = variable(part.dimension - 1)
    low, high = ([x - f.poly * side for f in bounding(part, side)] for side in (1, -1))
    return next(iter(low), None), next(iter(high), None)


def finite_ends(part: Goal) -> tuple[Poly, Poly]:
    low, high = ends(part)
    if low is None or high is None:
        raise Rejected("an interval has no finite end")
    return low, high


def lengths(part: Goal, first: int) -> list[Fact]:
    """That there is room between the ends of each variable, from the one with this index on."""
    sides = (part._replace(dimension=index + 1) for index in range(first, part.dimension))
    return [
        Fact(">" if ">" in (low.relation, high.relation) else ">=", low.poly + high.poly)
        for side in sides
        for low, high in zip(bounding(side, 1), bounding(side, -1), strict=False)
    ]


def from_left_to_right(terms: Terms, parts: list[Goal]) -> list[Goal]:
    """Sorted, if their ends are constants. Nothing rests on this: `in_order` states the facts."""
    if len(parts) < 2 or parts[0].dimension > 1:
        return parts
    starts = [
        [evaluate(terms, low).low for low in ends(part)[:1] if low is not None] for part in parts
    ]
    return [parts[index] for index in sorted(range(len(parts)), key=starts.__getitem__)]


def in_order(parts: Sequence[Goal]) -> list[Fact]:
    """That each interval starts no later than it ends, and ends no later than the next starts."""
    points = (end for part in parts for end in finite_ends(part))
    return [Fact(">=", b - a) for a, b in pairwise(points)]


def bridges(parts: Sequence[Goal]) -> list[Goal]:
    """Intervals that fill the gaps: from the start of each to the end of the next, and back."""
    pairs = [pair for a, b in pairwise(parts) for pair in ((a, b), (b, a))]
    return [a._replace(hypotheses=(*bounding(a, 1), *bounding(b, -1))) for a, b in pairs]
