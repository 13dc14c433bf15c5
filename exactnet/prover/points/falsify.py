"""Looking for a counterexample on any domain: sample at many scales, descend, and round.

The rounded point must meet each equation exactly. So some coordinates are solved for, and are
rational if the equations are linear in them. A quadric is met again along a line through one of
its rational points.
"""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, islice
from typing import NoReturn

import numpy as np
from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, floor, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.evaluation import evaluate
from ...kernel.facts import FALSE, Fact
from ..tactic import Counterexample, Inapplicable, Prover
from .domain import Ends, ranges_of
from .floats import Array, Floats, rounded
from .geometry import Point
from .rationals import simplest_between
from .sampling import fails_at
from .varieties import small_points

_BRIEF = 100_000
_SAMPLES = 1024
_FEW_STARTS, _STARTS = 2, 48
_LEGS, _FAR = 4, 3
_ITERATIONS = 60
_NOISE = 1e-13  # of a value, in proportion to its summands
_ROUNDINGS = (2, 4, 7, 10, 14, 20, 28, 38, 50)  # binary places
_SOLVED_BITS = 320
_MOST_CHOICES = 24  # of the coordinates to solve for


def by_brief_descent(prover: Prover, goal: Goal) -> NoReturn:
    by_descent(prover, goal, _FEW_STARTS)


def by_descent(prover: Prover, goal: Goal, starts: int = _STARTS) -> NoReturn:
    """It can only refute."""
    denials = [denial for fact in goal.facts for denial in _denials(fact)]
    for denial in denials:
        with prover.budget.at_most(prover.budget.left // (len(denials) - denials.index(denial))):
            _Descent(prover, goal, denial).run(starts)
    raise Inapplicable("no counterexample was found")


def refute_near(prover: Prover, goal: Goal, point: Point) -> None:
    """Raises Counterexample at a rational point beside one that only nearly meets the equations."""
    with prover.budget.at_most(_BRIEF):
        _Descent(prover, goal, FALSE.negated()).refute_near(np.array(list(map(rounded, point))))


def _denials(fact: Fact) -> list[Fact]:
    if fact.relation in ("=", "integer"):
        return [Fact(">", fact.poly), Fact(">", -fact.poly)]
    return [fact.negated()]


class _Descent:
    """For a point of the variables' ranges where some terms are 0 and the others are positive."""

    def __init__(self, prover: Prover, goal: Goal, denial: Fact) -> None:
        self.prover, self.terms, self.budget, self.goal = prover, prover.terms, prover.budget, goal
        self.ranges, others = ranges_of(goal)
        facts = [f for f in (denial, *others) if f.relation != "integer" and not f.is_trivial]
        self.equations = [fact for fact in facts if fact.relation == "="]
        signs = [fact for fact in facts if fact.relation != "="] or [Fact(">", Poly.of(1))]
        self.floats = Floats(self.terms, [fact.poly for fact in (*self.equations, *signs)])
        self.lows, self.highs = np.array(list(map(_float_ends, self.ranges))).T
        self._tried: set[tuple[mpq, ...]] = set()

    def values(self, points: Array) -> tuple[Array, Array]:
        self.budget.spend(20 + self.floats.size * (1 + len(points) // 256))
        return self.floats(points)

    @np.errstate(all="ignore")
    def run(self, starts: int) -> None:
        random, count = np.random.default_rng(0), len(self.equations)
        points = np.array([_samples(ends, random) for ends in self.ranges]).T
        points = points.clip(self.lows, self.highs)
        values, sizes = self.values(points)
        shares = values / (sizes + 1e-300)
        margins = np.nan_to_num(np.vstack([-abs(shares[:count]), shares[count:]]).min(0), nan=-9)
        best = np.argsort(-margins, kind="stable")
        for row in best[:3] if not count else ():
            if margins[row] > _NOISE:
                self.refute_near(points[row])
        # The best samples may all lie at one trivial zero, so others take turns with them.
        for turn in range(starts):
            start = points[turn if turn % 2 else best[turn * turn // 4]]
            for _ in range(_LEGS):  # far from its start, a descent needs new units
                point = self._descended(start, relatively=turn % 4 in (0, 3))
                if not (abs(point - start) > _FAR * (1 + abs(start))).any():
                    break
                start = point

    def _descended(self, start: Array, *, relatively: bool) -> Array:
        """Raise the least of the terms that must be positive."""
        from scipy.optimize import minimize  # it takes long to import

        count, dimension = len(self.equations), len(start)
        units = np.minimum(np.maximum(abs(start), 0.1), self.highs - self.lows + 1e-300)
        first, weights = (column[:, 0] for column in self.values(start[None]))
        if not np.isfinite(first + weights).all():
            return start
        weights[weights == 0] = 1
        steps = np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)]) * 1e-6

        @lru_cache(maxsize=1)
        def state(*u: float) -> tuple[Array, Array]:
            """The constraints and their slopes. The last coordinate is the margin."""
            self.budget.spend(150 + dimension**2)
            values, sizes = self.values(start + (u[:-1] + steps) * units)
            scaled = values / weights[:, None]
            if relatively:
                scaled[count:] = values[count:] / (sizes[count:] + 1e-9 * weights[count:, None])
            slopes = (scaled[:, 1 : 1 + dimension] - scaled[:, 1 + dimension :]) / 2e-6
            is_sign = np.arange(len(values)) >= count
            constraints = np.nan_to_num(scaled[:, 0], nan=-1e9).clip(-1e9, 1e9) - is_sign * u[-1]
            slopes = np.nan_to_num(slopes).clip(-1e9, 1e9)
            return constraints, np.column_stack([slopes, is_sign * -1.0])

        kinds = [("eq", slice(count))] if count else []
        constraints = [
            {
                "type": kind,
                "fun": lambda u, rows=rows: state(*u)[0][rows],
                "jac": lambda u, rows=rows: state(*u)[1][rows],
            }
            for kind, rows in [*kinds, ("ineq", slice(count, None))]
        ]
        origin = np.zeros(dimension + 1)
        origin[-1], downhill = min(state(*origin)[0][count:].min(), 0), -np.eye(dimension + 1)[-1]
        bounds = zip((self.lows - start) / units, (self.highs - start) / units, strict=True)
        with warnings.catch_warnings(action="ignore"):
            found = minimize(
                lambda u: -u[-1],
                origin,
                method="SLSQP",
                jac=lambda _: downhill.copy(),
                bounds=[*bounds, (None, 0.1)],
                constraints=constraints,
                options={"maxiter": _ITERATIONS, "ftol": 1e-14},
            ).x
        reached = state(*found[:-1], 0)[0]
        is_near = abs(reached[:count]).max(initial=0) < 1e-7 and reached[count:].min() > -_NOISE
        point: Array = (start + found[:-1] * units).clip(self.lows, self.highs)
        if is_near and np.isfinite(point).all():
            self.refute_near(point)
        return point

    @np.errstate(all="ignore")
    def refute_near(self, point: Array) -> None:
        values, sizes = self.values(point[None])
        count = len(self.equations)
        is_clear = (values[count:] > _NOISE * sizes[count:]).all()
        # With no margin, only a simple point can be a counterexample.
        for places in _ROUNDINGS if is_clear else _ROUNDINGS[1:4]:
            near = [_rounded(x, places, ends) for x, ends in zip(point, self.ranges, strict=True)]
            if tuple(near) not in self._tried:
                self._tried.add(tuple(near))
                self._refute_at(near)
                for moved in self._on_equations(near) if count and is_clear and places < 30 else ():
                    self._refute_at(moved)

    def _refute_at(self, point: Point) -> None:
        self.budget.spend(50 + 4 * self.floats.size + 20 * len(self.goal.hypotheses))
        if fails_at(self.terms, self.goal, point, self.prover.proof.precision):
            raise Counterexample(point)

    def _on_equations(self, near: Point) -> Iterator[Point]:
        """Each choice of directions gives at most one point."""
        count, dimension = len(self.equations), len(near)
        axes = [[mpq(int(i == j)) for j in range(dimension)] for i in range(dimension)]
        choices = list(islice(combinations(axes[::-1], count), _MOST_CHOICES))
        for base in self._bases:
            for others in islice(combinations(axes, count - 1), _MOST_CHOICES // 3):
                chord = [x - y for x, y in zip(near, base, strict=True)]
                choices.append((*others, chord))
        return filter(None, (self._solved(near, directions) for directions in choices))

    @cached_property
    def _bases(self) -> list[Point]:
        """Simple points that meet the equations, if not the other hypotheses."""
        bases, variety = list[Point](), self.goal._replace(hypotheses=tuple(self.equations))
        with self.budget.at_most(20_000):
            for base in islice(small_points(self.terms, variety, self.budget), 2):
                bases.append(base)
        return bases

    def _solved(self, point: Point, directions: Sequence[Point]) -> Point | None:
        """Newton's method along these directions, and then the simplest point that is as near."""
        count, matrix = len(directions), np.array([list(map(rounded, d)) for d in directions])
        for _ in range(14):
            here = np.array(list(map(rounded, point)))
            step = 1e-6 * max(abs(here).min(), 1e-2)
            values = self.values(here + np.vstack([matrix, -matrix]) * step)[0][:count]
            slopes = (values[:, :count] - values[:, count:]) / (2 * step)
            self.budget.spend(100 + 3 * self.floats.size)
            try:
                exact = [evaluate(self.terms, f.poly, point, _SOLVED_BITS) for f in self.equations]
                moves = np.linalg.solve(slopes, [rounded(value.low) for value in exact])
            except (Rejected, np.linalg.LinAlgError):
                return None
            if not abs(moves).max() < 1 + abs(here).max():
                return None
            for move, direction in zip(moves.tolist(), directions, strict=True):
                point = [x - mpq(move) * d for x, d in zip(point, direction, strict=True)]
            if abs(moves).max() < 2.0**-_SOLVED_BITS:
                break
        slack = mpq(float(max(abs(moves).max(), 2.0**-_SOLVED_BITS) * (1 + abs(matrix).max())))
        return [simplest_between(x - slack, x + slack) for x in point]


def _float_ends(ends: Ends) -> tuple[float, float]:
    low = -np.inf if ends.low is None else rounded(ends.low)
    high = np.inf if ends.high is None else rounded(ends.high)
    gap = 1e-9 * min(high - low, 1)
    return low + ends.low_open * gap, high - ends.high_open * gap


def _samples(ends: Ends, random: np.random.Generator) -> Array:
    """The first are of moderate size. The later ones come near the ends, and go far out."""
    spread = np.linspace(0.6, 5, _SAMPLES) * random.standard_normal(_SAMPLES)
    values: Array
    if ends.low is not None and ends.high is not None:
        low, high = rounded(ends.low), rounded(ends.high)
        values = low + (high - low) / (1 + np.exp(-2 * spread))
    elif ends.low is not None:
        values = rounded(ends.low) + np.exp(spread)
    elif ends.high is not None:
        values = rounded(ends.high) - np.exp(spread)
    else:
        values = np.exp(spread) * random.choice([-1, 1], _SAMPLES)
    return np.round(values) if ends.integer else values


def _rounded(x: float, places: int, ends: Ends) -> mpq:
    value = mpq(float(x))
    if ends.integer:
        return mpq(floor(value + HALF))
    slack = two_to(-places) * (min(abs(value), ONE) if places > 12 else ONE)
    near = simplest_between(value - slack, value + slack)
    if ends.has(near):
        return near
    end = min((e for e in ends[:2] if e is not None), key=lambda e: abs(e - value), default=ZERO)
    return end if ends.has(end) else simplest_between(*sorted([value, (value + end) / 2]))
