"""Invariants that exact runs suggest: bounds, integers and equations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, product

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, floor
from ...kernel.arithmetic.polynomial import Monomial, Poly
from ...kernel.facts import Fact
from ...kernel.gates import OPAQUE, Parameter
from ...kernel.recursion import counter_past_start, unfolding
from ...kernel.terms import variable, variables
from ..algebra.products.powers import is_power
from ..algebra.products.rewriter import monomial_term
from ..algebra.products.tactic import Arithmetic
from ..points.domain import ranges_of
from ..proof.derivation import given
from .calls import is_guard, moved_arguments, name_of
from .relations import relations
from .runs import Run, Runner, TooLarge, denoised, is_exact

_MOST_SCALES, _MOST_BOUNDS = 32, 14
_SAMPLES, _SIMPLE_SAMPLES, _FEWEST_RUNS = 150, 24, 5
_REACHES = (36, 8, 3)  # of the counters
_RATIONAL = {"call", "entry", "exp", "log", "relu", "floor", "product", "polynomial", "inverse"}
_HIGHEST_DEGREE = 7
_PIECES = (2, 3, 4, 10)
_ROUND = (ONE, mpq(1, 2), mpq(1, 4))


class Guesser:
    """For calls at one counter, which is `goal`'s last variable, and all that their steps read.

    The facts of `goal` are the claim's own, at that counter. Each group is one call's closure.
    """

    def __init__(
        self, arithmetic: Arithmetic, runner: Runner, goal: Goal, groups: Sequence[Sequence[Poly]]
    ) -> None:
        self.runner, self.terms, self.goal = runner, runner.terms, goal
        self._like = partial(Guesser, arithmetic, runner, groups=groups)
        self.counter = variable(goal.dimension - 1)
        self.states = list(dict.fromkeys(state for group in groups for state in group))
        self._values = [state for state in self.states if not is_guard(self.terms, state)]
        self._groups = [[state for state in group if state in self._values] for group in groups]
        polys = [unfolding(self.terms, state, False)[1].poly for state in self._values]
        polys += [fact.poly for fact in goal.facts]
        gates = list(self._plain_gates([*polys, *self._values]))
        case = arithmetic.case().extended(map(given, goal.hypotheses), watched=gates)
        self._rewriter = case.rewriter
        self._units, self._others = self._features([*gates, *polys])
        self.runs = self._runs()
        self._columns: dict[Poly, list[mpq]] = {}

    @property
    def kinds(self) -> set[Parameter]:
        """The recursions that it speaks for, which are those that pass their arguments on."""
        kinds = (self.terms.atoms[name_of(state)].parameter for state in self.states)
        return {kind for kind in kinds if not moved_arguments(self.terms, int(kind[0]))}

    def where(self, fact: Fact) -> Guesser:
        return self._like(self.goal._replace(hypotheses=(*self.goal.hypotheses, fact)))

    def sides(self) -> list[Guesser]:
        """The guessers on the two sides of a ReLU of the step that moves with the counter."""
        terms, steps = self.terms, [unfolding(self.terms, s, False)[1].poly for s in self._values]
        inner = terms.reachable(map(self._rewriter.normal, self._plain_gates(steps)))[1]
        knots = [
            terms.atoms[name].arguments[0] for name in inner if terms.atoms[name].gate == "relu"
        ]
        moving = [z for z in knots if self._counts(z)][:1]
        # Where the side shrinks as the counter grows, a step needs nothing of the other side.
        falling = [
            z if self._holds(Fact(">=", self._at(self.counter - 1, z) - z)) else -z for z in moving
        ]
        return [self.where(Fact(">=", side)) for z in falling for side in (z, -z)]

    def guessed(self, facts: Sequence[Fact]) -> Goal:
        return self.goal._replace(facts=list(dict.fromkeys(facts)))

    def plain_guesses(self) -> list[Fact]:
        """Guards, integers, equations, signs and constant bounds."""
        if len(self.runs) < _FEWEST_RUNS:
            return []
        found = [Fact(">", state) for state in self.states if state not in self._values]
        for state in self._values:
            whole = (Fact("integer", state * unit) for unit in (Poly.of(1), *self._units))
            found += islice(filter(self._holds, whole), 1)
        found += [*self._telescoped()] or self._equations()
        for side in (side for state in self._values for side in (state, -state)):
            found += [*self._bounds(side, Poly.of(1)), Fact(">", side)]
            found += islice((fact for unit in self._units for fact in self._bounds(side, unit)), 1)
        return list(dict.fromkeys(filter(self._holds, found)))

    def claims(self) -> list[Fact]:
        return list(filter(self._holds, self.goal.facts))

    def scaled_guesses(self) -> list[Fact]:
        """The claim itself, and bounds that are multiples of powers or of other terms."""
        if len(self.runs) < _FEWEST_RUNS:
            return []
        terms, normal, scales = self.terms, self._rewriter.normal, self._scales()
        kinds = {state: terms.atoms[name_of(state)].parameter for state in self._values}
        gaps = [a - b for a, b in combinations(self._values, 2) if kinds[a] == kinds[b]]
        for state in self._values:  # how far it has come from where it began
            first = self._at(self.counter - counter_past_start(terms, state), state)
            moved = normal(state - first + unfolding(terms, first, True)[1].poly)
            gaps += [moved] if (state - moved).unknowns() else []
        found = list(dict.fromkeys([*self.claims(), *filter(self._holds, self._closed_forms())]))
        for margin in [normal(fact.poly) for fact in found if fact.relation in (">=", ">")]:
            apart = (
                scale
                for scale in scales
                if not any(self._reads(scale, s) and self._reads(margin, s) for s in self._values)
            )
            found += [
                f
                for f in self._bounds(margin, Poly.of(1))[-1:]
                if f.poly.constant < margin.constant
            ]
            found += islice((f for s in apart for f in self._bounds(margin, s, slack=True)), 3)
        for side in (side for term in (*gaps, *self._values) for side in (term, -term)):
            found += islice(
                (
                    fact
                    for scale in scales
                    if not self._reads(scale, side)
                    for fact in self._bounds(side, scale)
                ),
                2,
            )
        for first, second in combinations([*self._values, *self._inputs()], 2):
            if first in self._values:
                orders = (Fact(r, s) for s in (first - second, second - first) for r in (">", ">="))
                found += islice((f for f in orders if self._holds(f) and self._is_tight(f)), 1)
        return list(dict.fromkeys(found))[:_MOST_BOUNDS]

    def _closed_forms(self) -> Iterator[Fact]:
        """A map that folds or cuts its input into equal pieces iterates to a periodic wave."""
        terms = self.terms
        for state in self._values:
            step = unfolding(terms, state, False)[1].poly
            arguments = terms.atoms[name_of(state)].arguments[1:]
            is_cut = not terms.gates([step]).isdisjoint(("relu", "floor"))
            for x, count in product(arguments if is_cut else (), _PIECES):
                y = x * terms.apply("exp", self.counter * terms.apply("log", Poly.of(count)))
                waves = y - terms.floor(y), terms.absolute(y - 2 * terms.floor((y + 1) / 2))
                yield from (Fact("=", state - wave) for wave in waves)

    def _telescoped(self) -> Iterator[Fact]:
        """For a sum of differences F(k) - F(k - 1), whose values need not be rational."""
        start = Poly.of(ranges_of(self.goal)[0][-1].low or ZERO)
        for state in self._values:
            step = self._rewriter.normal(state - unfolding(self.terms, state, False)[1].poly)
            parts = [Poly({m: c}) for m, c in step.coefficients.items()]
            later = Poly.sum(p for p in parts if -self._at(self.counter - 1, p) in parts)
            fact = Fact("=", state - later - self._at(start, state - later))
            if later.unknowns() and self._holds(fact):
                yield fact

    def _at(self, counter: Poly, term: Poly) -> Poly:
        arguments = [*variables(self.goal.dimension - 1), counter]
        return self._rewriter.normal(self.terms.substitute([term], arguments)[0])

    def _plain_gates(self, polys: Sequence[Poly]) -> Iterator[Poly]:
        """The outermost gates that read no call but a power."""
        terms, rewriter = self.terms, self.runner.rewriter
        queue = list(dict.fromkeys(n for poly in polys for n in sorted(poly.unknowns())))
        for name in (name for name in queue if name >= 0):
            below = (n for n in rewriter.below([name]) if n >= 0 and not is_power(terms, n))
            if OPAQUE.isdisjoint(terms.atoms[n].gate for n in below):
                yield Poly.unknown(name)
            else:
                queue += [read for read in terms.reads[name] if read not in queue]

    def _features(self, polys: Sequence[Poly]) -> tuple[list[Poly], list[Poly]]:
        """The powers that change with the counter, with their reciprocals; and the other gates."""
        terms, rewriter = self.terms, self._rewriter
        normals = list(map(rewriter.normal, polys))
        gates = list(self._plain_gates(normals))
        normals += [z for gate in gates for z in terms.atoms[name_of(gate)].arguments]
        is_unit = {
            n: self._counts(Poly.unknown(n))
            and (terms.atoms[n].gate == "exp" or is_power(terms, n))
            for poly in normals
            for n in poly.unknowns()
            if n >= 0
        }
        units: list[Monomial] = []
        for monomial in (m for poly in normals for m in poly.coefficients):
            unit = tuple(pair for pair in monomial if is_unit.get(pair[0]))
            units += filter(None, (unit, rewriter.quotient((), unit)))
        others = [g for g in gates if not is_unit[name_of(g)] and terms.gates([g]) != {"log"}]
        return list(map(monomial_term, dict.fromkeys(units))), others

    def _runs(self) -> list[Run]:
        """The counters go as far as leaves most runs exact."""
        watched = [Fact("=", poly) for poly in (*self.states, *self._units, *self._others)]
        goal = self.goal._replace(facts=watched)
        is_continuous = not all(ends.integer for ends in ranges_of(goal)[0])
        reach = _REACHES[-1]
        for longer in reversed(_REACHES[is_continuous:-1]):
            runs = self.runner.samples(goal, 8, longer)
            counted = [fact.poly for fact in watched if self._counts(fact.poly)]
            is_rational = self.terms.gates(counted) <= _RATIONAL
            exact = sum(all(is_exact(run.of(poly)) for poly in counted) for run in runs)
            if len(runs) < _FEWEST_RUNS or (is_rational and exact < _FEWEST_RUNS):
                break
            reach = longer
        return self.runner.samples(goal, _SAMPLES, reach, simple=_SIMPLE_SAMPLES)

    def _column(self, poly: Poly) -> list[mpq]:
        """It is empty if the term is too large to work out."""
        if poly not in self._columns:
            self.runner.budget.spend(len(self.runs) * (2 + len(poly.coefficients)))
            self._columns[poly] = []
            with suppress(TooLarge):
                self._columns[poly] = [denoised(run.of(poly)) for run in self.runs]
        return self._columns[poly]

    def _holds(self, fact: Fact) -> bool:
        column = self._column(fact.poly)
        if fact.poly.is_constant or not column:
            return False
        if fact.relation == "integer":
            return all(value.denominator == 1 for value in column)
        if fact.relation in ("=", "!="):
            return fact.relation == "=" and not any(column)
        return min(column) > 0 or (fact.relation == ">=" and not min(column))

    def _is_tight(self, fact: Fact) -> bool:
        column = self._column(fact.poly)
        late = sorted(zip((run.point[-1] for run in self.runs), column, strict=True))
        return 8 * min(value for _, value in late[len(late) // 2 :]) <= min(max(column), ONE)

    def _inputs(self) -> list[Poly]:
        """The variables that the calls read, and the gates that do not change with the counter."""
        terms = [*map(variable, self.terms.reachable(self._values)[0]), *self._others]
        return [term for term in terms if not self._counts(term)]

    def _reads(self, term: Poly, other: Poly) -> bool:
        return not other.unknowns().isdisjoint(self.runner.rewriter.below(term.unknowns()))

    def _counts(self, term: Poly) -> bool:
        return self._reads(term, self.counter)

    def _equations(self) -> Iterator[Fact]:
        """Fewer terms reach a higher degree. The last terms are for a sum that telescopes."""
        groups = [*self._groups, self._values] if self._groups[1:] else self._groups
        smooth = [term for term in self._others if term not in self._knots]
        for group in filter(None, groups):
            read = [term for term in self._inputs() if self._is_read(term, group)]
            more = [*read, *self._units, *smooth, self.counter]
            options = [([*read, *self._units], _HIGHEST_DEGREE, False)] if read else []
            options += [(more, _HIGHEST_DEGREE, alone) for alone in (False, True)]
            if self._knots:
                options.append(([*read, *self._others, *self._at_start(), self.counter], 1, True))
            found, wanted = list[Poly](), set(map(name_of, group))
            for features, degree, alone in options:
                columns = {t: column for t in (*features, *group) if (column := self._column(t))}
                found = found or [*relations(self._rewriter, columns, wanted, degree, alone=alone)]
            yield from (Fact("=", poly) for poly in found)

    @property
    def _knots(self) -> list[Poly]:
        """The ReLUs that change with the counter."""
        relus = (term for term in self._others if self.terms.atoms[name_of(term)].gate == "relu")
        return list(filter(self._counts, relus))

    def _at_start(self) -> list[Poly]:
        start = Poly.of(ranges_of(self.goal)[0][-1].low or ZERO)
        terms = (self._at(start, knot) for knot in self._knots)
        return [term for term in terms if term.as_unknown() is not None]

    def _is_read(self, term: Poly, group: Sequence[Poly]) -> bool:
        arguments = (z for state in group for z in self.terms.atoms[name_of(state)].arguments)
        names = {name for z in arguments for name in self._rewriter.normal(z).unknowns()}
        inner = self._rewriter.below(
            n for n in names if n >= 0 and Poly.unknown(n) not in self._others
        )
        return name_of(term) in names | inner

    def _scales(self) -> list[Poly]:
        terms, normal, k, units = self.terms, self._rewriter.normal, self.counter, self._units
        doubling = terms.apply("exp", k * terms.apply("log", Poly.of(2)))
        rates = [*units, doubling, terms.inverse(doubling)]
        rates += [terms.inverse(s) for s in self._values if self._holds(Fact(">=", s - 1))]
        rates += [
            terms.inverse(k + shift) for shift in (0, 1) if self._holds(Fact(">", k + shift))
        ][:1]
        real = {variable(i) for i, ends in enumerate(ranges_of(self.goal)[0]) if not ends.integer}
        gaps = [normal(f.poly) for f in self.goal.hypotheses if f.relation in (">=", ">")]
        sizes = [gap for gap in gaps if sum(x.unknowns() <= gap.unknowns() for x in real) > 1]
        fixed = [term for term in self._inputs() if name_of(term) >= 0]
        sizes += [Poly.of(1), *(term for term in self._inputs() if term in real), *fixed]
        products = (normal(rate * size) for size in sizes for rate in (*rates, k, Poly.of(1)))
        steps = (k * size for size in fixed)  # as k/L, for k steps of an ODE
        scales = [scale for scale in dict.fromkeys((*steps, *products)) if not scale.is_constant]
        return [scale for scale in scales if self._holds(Fact(">=", scale))][:_MOST_SCALES]

    def _bounds(self, term: Poly, scale: Poly, *, slack: bool = False) -> list[Fact]:
        """term >= c * scale, for a simple c that the late runs come near to as well.

        With `slack`, the term is known not to be negative, and any positive c will do.
        """
        triples = zip(self.runs, self._column(term), self._column(scale), strict=False)
        ratios = [(run.point[-1], value / size) for run, value, size in triples if size > 0]
        self.runner.budget.spend(3 * len(ratios))
        if len(ratios) < _FEWEST_RUNS:
            return []
        halves = [_simple_below(min(r for _, r in ratios[start::2])) for start in (0, 1)]
        ratios.sort(key=lambda pair: pair[0])
        least, late = (min(r for _, r in ratios[start:]) for start in (0, 2 * len(ratios) // 3))
        early = min(r for _, r in ratios[: len(ratios) // 2])
        c = _simple_below(least)
        if scale.is_constant:
            c = c if c == least or c.denominator == 1 else mpq(floor(2 * least), 2)
            is_wanted = (abs(c) <= 2 or halves[0] == halves[1]) and (abs(c) <= 16 or early == least)
        elif slack:
            is_wanted = c > 0 and early < 2 * least
        else:
            is_wanted = (
                abs(c) <= 16
                and halves[0] == halves[1]
                and abs(late - c) < abs(c) * mpq(2, 3) > abs(early - c)
            )
        if not is_wanted:
            return []
        facts = [Fact(relation, term - scale * c) for relation in (">", ">=")]
        # A strict bound may fail only at a point that no run has met.
        return list(filter(self._holds, facts))[0 if scale.is_constant else -1 :]


def _simple_below(value: mpq) -> mpq:
    if bit_size(value) <= 5:
        return value
    if 0 < value < _ROUND[-1]:
        return mpq(1, 2 ** (-floor(-1 / value) - 1).bit_length()) if value > mpq(1, 17) else ZERO
    rounded = (floor(value / unit) * unit for unit in _ROUND)
    return next(
        (c for c in rounded if 4 * (value - c) <= max(abs(c), mpq(1, 4))), mpq(floor(value))
    )
