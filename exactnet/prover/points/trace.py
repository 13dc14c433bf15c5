"""The values of all the gates at a point. They guide the search, and prove nothing."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval, round_down
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Fact
from ...kernel.gates import GATES, enclosed_value
from ...kernel.terms import Terms
from ..tactic import Budget, Prover
from .sampling import points

_PRECISION = 1024  # of smooth gates
_PRIME = 1009  # as a denominator, it keeps points off the knots


class Trace:
    def __init__(self, terms: Terms, budget: Budget, point: Sequence[mpq]) -> None:
        self.terms, self.budget, self.point = terms, budget, list(point)
        self.values = {-1 - index: x for index, x in enumerate(point)}

    def of(self, poly: Poly) -> mpq:
        values, reads = self.values, self.terms.reads
        stack = [name for name in poly.unknowns() if name not in values]
        while stack:
            name = stack.pop()
            if missing := [read for read in reads[name] if read not in values]:
                stack += [name, *missing]
            elif name not in values:
                values[name] = self._atom(name)
        return self._sum(poly)

    def holds(self, fact: Fact) -> bool:
        return fact.holds_on(Interval.of(self.of(fact.poly)))

    def _sum(self, poly: Poly) -> mpq:
        total, values = ZERO, self.values
        for monomial, c in poly.coefficients.items():
            for name, exponent in monomial:
                c *= values[name] if exponent == 1 else values[name] ** exponent
            total += c
        return total

    def _atom(self, name: int) -> mpq:
        gate, arguments, parameter = self.terms.atoms[name]
        self.budget.spend(3 + len(self.terms.reads[name]) // 2)
        inputs = list(map(self._sum, arguments))
        if gate == "relu":
            return max(inputs[0], ZERO)
        if parameter == (ZERO, ONE, ZERO):
            return inputs[0]
        try:
            self.budget.spend(5 + 8 * len(parameter))
            value = GATES[gate].value(inputs, parameter)
            if value is None:
                self.budget.spend(100)
                return enclosed_value(
                    gate, list(map(Interval.of, inputs)), parameter, _PRECISION
                ).low
        except Rejected:
            return ZERO
        if gate in ("floor", "bits") or bit_size(value) <= 2 * _PRECISION:
            return value
        is_sane = (
            abs(value.numerator.bit_length() - value.denominator.bit_length()) < 16 * _PRECISION
        )
        return round_down(value, _PRECISION) if is_sane else ZERO


class Samples:
    """Points that meet a goal's hypotheses: simple ones, and as many between those."""

    def __init__(self, prover: Prover, goal: Goal, count: int = 32) -> None:
        self.terms, self._budget, self._goal = prover.terms, prover.budget, goal
        self.traces: list[Trace] = []
        for simple in dict.fromkeys(map(tuple, points(self.terms, goal, 2 * count))):
            if 2 * len(self.traces) < count:
                self.add(simple)
        if self.traces[1:]:
            for point in islice(self._between(self.traces.copy()), count - len(self.traces)):
                self.add(point)

    def add(self, point: Sequence[mpq]) -> None:
        self._budget.spend(20 + 4 * len(point) + 8 * len(self._goal.hypotheses))
        trace = Trace(self.terms, self._budget, point)
        if all(map(trace.holds, self._goal.hypotheses)):
            self.traces.append(trace)

    def ends(self, poly: Poly) -> tuple[mpq, mpq]:
        """The least and the greatest value that is seen."""
        self._budget.spend(len(self.traces) * (2 + len(poly.coefficients)))
        values = [trace.of(poly) for trace in self.traces]
        return min(values), max(values)

    def _between(self, traces: Sequence[Trace]) -> Iterator[list[mpq]]:
        random = Random(0)
        whole = {f.poly.as_unknown() for f in self._goal.hypotheses if f.relation == "integer"}
        while True:
            start, end = (trace.point for trace in random.sample(traces, 2))
            t = mpq(random.randrange(1, _PRIME), _PRIME)
            point = [a + t * (b - a) for a, b in zip(start, end, strict=True)]
            yield [mpq(floor(x)) if -1 - i in whole else x for i, x in enumerate(point)]
