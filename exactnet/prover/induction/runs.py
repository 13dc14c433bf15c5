"""Running recursions exactly, at points that meet some hypotheses. This proves nothing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from random import Random

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, floor, power, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.gates import OPAQUE
from ...kernel.terms import Terms
from ..algebra.products.rewriter import Rewriter
from ..points.domain import Ends, bounds_in_order, ranges_of
from ..points.trace import Trace
from ..tactic import Budget

_LONGEST = 2000  # bits of a power
_EXACT_BITS = 900  # a longer number may have been rounded
_NOISE = two_to(-400)
_DEEPEST = 40  # calls inside one another
_SIMPLE = (ONE, ZERO, mpq(1, 2), mpq(1, 3), mpq(1, 4), mpq(3, 4))
Call = tuple[int, int, tuple[mpq, ...]]  # the recursion, its member and the arguments


class TooLarge(Exception):
    """A run would be too deep, or its numbers too long."""


def is_exact(value: mpq) -> bool:
    return bit_size(value) <= _EXACT_BITS


def denoised(value: mpq) -> mpq:
    return value if is_exact(value) or abs(value) > _NOISE else ZERO


class World:
    """One choice of every sequence, made as its entries are read, and the calls made so far.

    Style 0 puts each entry at the top of its range, 1 at the bottom, and others at random.
    """

    def __init__(self, runner: Runner, style: int) -> None:
        self.runner, self.style = runner, style
        self.entries: dict[tuple[int, mpq], mpq] = {}
        self.earlier: dict[
            tuple[int, mpq], mpq
        ] = {}  # entries that it takes over, if it reads them
        self.calls: dict[Call, mpq] = {}
        self._depth = 0

    def entry(self, sequence: int, index: mpq) -> mpq:
        if (sequence, index) in self.earlier:
            self.entries[sequence, index] = self.earlier[sequence, index]
        if (sequence, index) not in self.entries:
            runner = self.runner
            goal = Goal("", 1, runner.terms.sequences[sequence][1], ())
            self.entries[sequence, index] = Sampler(runner, goal).value(
                Run(self, []), self.style, 3
            )
        return self.entries[sequence, index]

    def call(self, number: int, member: int, arguments: tuple[mpq, ...]) -> mpq:
        key = number, member, arguments
        if key not in self.calls:
            start, members = self.runner.terms.recursions[number]
            if self._depth >= _DEEPEST:
                raise TooLarge
            self.runner.budget.spend(20)
            self._depth += 1
            try:
                run, value = Run(self, arguments, number), ZERO
                clause = members[member].base if arguments[0] == start else members[member].step
                if arguments[0] >= start and arguments[0].denominator == 1:
                    value = run.of(clause.value) if all(map(run.holds, clause.conditions)) else ZERO
            finally:
                self._depth -= 1
            self.calls[key] = value
        return self.calls[key]


class Run(Trace):
    """Inside a clause, the point is the call's arguments and `recursion` is its number."""

    def __init__(self, world: World, point: Sequence[mpq], recursion: int = 0) -> None:
        super().__init__(world.runner.terms, world.runner.budget, point)
        self.world, self._recursion = world, recursion

    def holds(self, fact: Fact) -> bool:
        return fact.holds_on(Interval.of(denoised(self.of(fact.poly))))

    def _atom(self, name: int) -> mpq:
        gate, arguments, parameter = self.terms.atoms[name]
        if gate == "log":  # its exponential is often all that is read
            return self.world.runner.logarithm(self._sum(arguments[0]))
        if gate == "exp" and (value := self._power(name)) is not None:
            return value
        if gate not in OPAQUE:
            return super()._atom(name)
        values, which = tuple(map(self._sum, arguments)), int(parameter[-1])
        if gate == "entry":
            return self.world.entry(which, values[0])
        if gate == "previous":
            return self.world.call(self._recursion, which, (self.point[0] - 1, *values))
        return self.world.call(int(parameter[0]), which, values)

    def _power(self, name: int) -> mpq | None:
        total, factors = ONE, self.world.runner.factors(name)
        for base, exponent in ((self.of(b), self.of(e)) for b, e in factors):
            if exponent.denominator != 1 or base <= 0:
                return None
            if abs(exponent) * (bit_size(base) - 1) > _LONGEST:
                raise TooLarge
            total *= power(base, int(exponent))
        self.budget.spend(10)
        return total if factors else None


class Runner:
    def __init__(self, terms: Terms, budget: Budget) -> None:
        self.terms, self.budget, self.random = terms, budget, Random(0)
        self.rewriter = Rewriter(terms, budget)  # with no rule
        self._factors: dict[int, list[tuple[Poly, Poly]]] = {}
        self._logarithms: dict[mpq, mpq] = {}

    def logarithm(self, z: mpq) -> mpq:
        if z not in self._logarithms:
            value = self.terms.apply("log", Poly.unknown(-1))
            self._logarithms[z] = Trace(self.terms, self.budget, [z]).of(value)
        return self._logarithms[z]

    def factors(self, name: int) -> list[tuple[Poly, Poly]]:
        """An exponential as a product of powers: each base with its exponent. It may be none."""
        if name not in self._factors:
            atoms, found = self.terms.atoms, dict[int, Poly]()
            for monomial, c in self.rewriter.normal(atoms[name].arguments[0]).coefficients.items():
                logs = [pair for pair in monomial if pair[0] >= 0 and atoms[pair[0]].gate == "log"]
                if len(logs) != 1 or logs[0][1] != 1:
                    found = {}
                    break
                rest = Poly({tuple(pair for pair in monomial if pair != logs[0]): c})
                found[logs[0][0]] = rest + found.get(logs[0][0], ZERO)
            self._factors[name] = [(atoms[log].arguments[0], e) for log, e in found.items()]
        return self._factors[name]

    def samples(self, goal: Goal, count: int, reach: int, *, simple: int = 0) -> list[Run]:
        """The first few have simple coordinates. An integer goes at most `reach` past its end."""
        sampler, found = Sampler(self, goal), dict[object, Run]()
        for turn in range(3 * count):
            style = turn if turn < simple else 2 * len(_SIMPLE)
            run = Run(World(self, style), [])
            with suppress(TooLarge):
                for _ in range(goal.dimension):
                    run = Run(run.world, [*run.point, sampler.value(run, style, reach)])
                if all(map(run.holds, goal.hypotheses)):
                    for fact in goal.facts:
                        run.of(fact.poly)
                    found.setdefault((*run.point, *run.world.entries.values()), run)
            if len(found) == count:
                break
        return list(found.values())


class Sampler:
    """Where a goal's variables may lie, each given those before it."""

    def __init__(self, runner: Runner, goal: Goal) -> None:
        self.random, terms = runner.random, runner.terms
        self.ranges, others = ranges_of(goal)
        self._bounds = bounds_in_order(terms, others, goal.dimension)

    def ends(self, run: Run) -> Ends:
        """Those of the first variable that has no value yet. An integer's are closed."""
        ends = self.ranges[len(run.point)]
        for fact, slope, rest in self._bounds[len(run.point)]:
            ends = ends.given(fact.relation, slope, run.of(rest))
        return ends.tightened

    def value(self, run: Run, style: int, reach: int) -> mpq:
        """Styles 0 and 1 take the ends, the next few take simple numbers, and the rest any."""
        (low, high, low_open, high_open, is_whole), random = self.ends(run), self.random
        if style < 2 * len(_SIMPLE):
            share = _SIMPLE[style] if style < 2 else random.choice(_SIMPLE)
        else:
            denominator = random.choice((64, 81, 101, 125))
            share = mpq(random.randrange(1, denominator), denominator)
            share /= (
                1 if random.randrange(6) else 1024
            )  # close to the end, which may be another point
        if is_whole and low is not None and high is not None:
            count = max(int(high - low), 0)
            return low + (floor(share * count) if style < 2 else random.randint(0, count))
        if is_whole:
            share = mpq(random.randint(0, reach))
        elif (low_open and not share) or (high_open and share == 1):
            share = abs(share - mpq(1, 128))
        if low is not None and high is not None:
            return low + share * (high - low)
        distance = share if is_whole else share * random.choice((1, 2, 5))
        if high is not None:
            return high - (distance or int(high_open))
        if low is None:
            return distance if random.randrange(2) else -distance
        return low + distance
