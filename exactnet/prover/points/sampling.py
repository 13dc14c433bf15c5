"""Trying a few simple points that meet a goal's hypotheses. Most false claims fail at one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import NoReturn

from gmpy2 import mpq

from ...claims.evidence import At
from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ZERO, floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.terms import Terms
from ..proof.certificate import Proof
from ..tactic import Counterexample, Inapplicable, Prover
from .domain import Ends, bounds_in_order, ranges_of
from .geometry import Point, sign_at
from .screening import SCREENED, suspects

_SHARES = [mpq(1, 2), mpq(0), mpq(1), mpq(1, 3), mpq(3, 4), mpq(1, 8), mpq(99, 100)]
_REACHES = [mpq(0), mpq(1), mpq(2), mpq(1, 2), mpq(10), mpq(1, 100), mpq(1000)]
_WORK = 3000  # summands that may be evaluated for one goal
_FEW_DRAWS = 512  # so few that they are kept for the next goal
Draw = tuple[int, bool]  # a place in those lists, and whether a reach is negative


def by_points(prover: Prover, goal: Goal) -> NoReturn:
    """It can only refute."""
    try_points(prover.proof, goal)
    raise Inapplicable("no counterexample was found")


def try_points(proof: Proof, goal: Goal, most: int = 40) -> int:
    """Raises Counterexample if the goal fails at one. Returns the effort, which has a limit."""
    terms, polys = proof.terms, [fact.poly for fact in (*goal.hypotheses, *goal.facts)]
    size = sum(1 + len(poly.coefficients) for poly in polys)
    atoms = terms.reachable(polys)[1]
    size += sum(1 + len(terms.reads[name]) for name in atoms)
    count = min(_WORK // size, 8 * goal.dimension + 1, most)
    candidates: Iterable[Point] = points(terms, goal, count)
    if count > 1 and all(terms.atoms[name].gate in SCREENED for name in atoms):
        candidates = suspects(terms, goal, atoms, list(candidates))
    refute_among(proof, goal, candidates)
    return 2 * count * size


def refute_among(proof: Proof, goal: Goal, candidates: Iterable[Point]) -> None:
    """Raises Counterexample at the first where the goal fails."""
    tried: list[Point] = []
    for point in candidates:
        if point not in tried and fails_at(proof.terms, goal, point, proof.precision):
            raise Counterexample(point)
        tried.append(point)


def fails_at(terms: Terms, goal: Goal, point: Point, precision: int) -> bool:
    """Whether the point is seen to meet the hypotheses, and to break a fact."""
    with suppress(Rejected):
        at = At(terms, point, precision)
        inside = len(point) == goal.dimension and all(map(at.holds, goal.hypotheses))
        return inside and any(map(at.fails, goal.facts))
    return False


def inside(terms: Terms, goal: Goal, count: int) -> Iterator[At]:
    """Those among so many points that are seen to meet the hypotheses."""
    for point in points(terms, goal, count):
        with suppress(Rejected):
            if all(map((at := At(terms, point, 64)).holds, goal.hypotheses)):
                yield at


def sign_seen(terms: Terms, goal: Goal, poly: Poly) -> mpq:
    """The term's sign at some point of the domain; or 1, if none shows it."""
    signs = (sign_at(terms, poly, at.point, 64) for at in inside(terms, goal, 12))
    return mpq(next(filter(None, signs), 1))


def points(terms: Terms, goal: Goal, count: int) -> Iterator[Point]:
    """Each coordinate keeps to the bounds that the earlier ones set. Other hypotheses may fail."""
    ranges, others = ranges_of(goal)
    bounds = bounds_in_order(terms, others, goal.dimension)
    known: list[dict[Draw, mpq]] = [{} for _ in ranges]
    source = _kept_draws if goal.dimension * count <= _FEW_DRAWS else _draws
    for draws in source(goal.dimension, count):
        point: Point = []
        for ends, edges, values, draw in zip(ranges, bounds, known, draws, strict=True):
            if edges or draw not in values:
                for fact, slope, rest in edges:
                    with suppress(Rejected):
                        edge = evaluate(terms, rest, point, 32).low
                        ends = ends.given(fact.relation, slope, edge)
                values[draw] = _inside(ends, *draw)
            point.append(values[draw])
        yield point


def _draws(dimension: int, count: int) -> Iterator[list[Draw]]:
    random = Random(0)
    for turn in range(count):
        yield [
            (turn if turn < 3 else random.randrange(len(_SHARES)), random.random() < 0.5)
            for _ in range(dimension)
        ]


@lru_cache(maxsize=32)
def _kept_draws(dimension: int, count: int) -> list[list[Draw]]:
    return list(_draws(dimension, count))


def simple_point(ends: Ends) -> mpq:
    return _inside(ends, 0, False)


def _inside(ends: Ends, choice: int, negative: bool) -> mpq:
    low, high, low_open, high_open, integer = ends.tightened
    share, reach = _SHARES[choice], _REACHES[choice]
    if low is not None and high is not None:
        if (share == 0 and low_open) or (share == 1 and high_open):
            share = abs(share - mpq(1, 1024))
        x = low + share * (high - low)
    elif low is not None:
        x = low + (reach or int(low_open))
    elif high is not None:
        x = high - (reach or int(high_open))
    else:
        x = ZERO - reach if negative else reach
    return mpq(floor(x)) if integer else x
