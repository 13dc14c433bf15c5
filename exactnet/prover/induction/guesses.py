"""Invariants that exact runs suggest: bounds, integers and equations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from gmpy2 import mpq

from ...claims.sequent import Goal
from ...kernel.arithmetic.numbers import ONE, ZERO, bit_size, floor
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ...kernel.recursion import call, counter_past_start, unfolding
from ...kernel.terms import Terms, variable, variables
from ..algebra.products.powers import is_power
from ..points.domain import ranges_of
from ..proof.derivation import instance
from .relations import relations
from .runs import Run, Runner, TooLarge, calls_in, denoised, is_exact

_MOST_STATES, _MOST_SCALES, _MOST_BOUNDS = 6, 16, 14
_SAMPLES, _SIMPLE_SAMPLES = 150, 24
_REACHES = (36, 8, 3)  # of the counters; the first at which most runs stay exact is taken
_ROUND = (ONE, mpq(1, 2), mpq(1, 4))


class Family:
    """Calls at one counter, which is `goal`'s last variable, and all that their steps read.

    The facts of `goal` are the claim's own, at that counter.
    """

    def __init__(self, runner: Runner, goal: Goal, groups: Sequence[Sequence[Poly]]) -> None:
        self.runner, self.terms, self.goal, self._groups = runner, runner.terms, goal, groups
        self.counter = variable(goal.dimension - 1)
        self.states = list(dict.fromkeys(state for group in groups for state in group))
        self._values = [state for state in self.states if not is_guard(self.terms, state)]
        self._others = self._other_gates()
        self.runs = self._runs()
        self._columns: dict[Poly, list[mpq]] = {}

    def plain_guesses(self) -> list[Fact]:
        """Guards, signs, constant bounds, integers, equations, and the claim itself."""
        if len(self.runs) < 4:
            return []
        guards = [Fact(">", state) for state in self.states if state not in self._values]
        whole = (Fact("integer", term) for state in self._values for term in self._multiples(state))
        found = [*guards, *self._first_each(whole), *self._equations()]
        for side in (side for state in self._values for side in (state, -state)):
            found += self._bounds(side, Poly.of(1))
            found += [Fact(">", side)]
        return list(dict.fromkeys(filter(self._holds, [*found, *self.goal.facts])))

    def scaled_guesses(self) -> list[Fact]:
        """Bounds that are multiples of powers, of variables or of other calls."""
        if len(self.runs) < 4:
            return []
        terms, normal, scales = self.terms, self.runner.rewriter.normal, self._scales()
        margins = [normal(f.poly) for f in self.goal.facts if f.relation in (">=", ">")]
        kinds = {state: terms.atoms[max(state.unknowns())].parameter for state in self._values}
        gaps = [a - b for a, b in combinations(self._values, 2) if kinds[a] == kinds[b]]
        found = []
        for margin in margins:
            bounds = (fact for scale in scales for fact in self._bounds(margin, scale, slack=True))
            found += list(bounds)[:4]
        for term in (*self._values, *gaps):
            for side in (term, -term):
                found += [fact for scale in scales for fact in self._bounds(side, scale)][:3]
        for first, second in combinations([*self._values, *self._inputs()], 2):
            if first in self._values:
                orders = (Fact(r, s) for s in (first - second, second - first) for r in (">", ">="))
                found += [fact for fact in orders if self._holds(fact) and self._is_tight(fact)][:1]
        return list(dict.fromkeys(filter(self._holds, found)))[:_MOST_BOUNDS]

    def _runs(self) -> list[Run]:
        watched = [Fact("=", poly) for poly in (*self.states, *self._others)]
        goal, runs = self.goal._replace(facts=watched), list[Run]()
        is_continuous = not all(ends.integer for ends in ranges_of(goal)[0])
        for reach in _REACHES[is_continuous or bool(self.terms.sequences) :]:
            runs = self.runner.samples(goal, 12, reach)
            if 2 * sum(all(is_exact(run.of(f.poly)) for f in watched) for run in runs) > 12:
                break
        else:
            reach = _REACHES[1 if len(runs) == 12 else 2]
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
        return 8 * min(column) <= sorted(column)[len(column) // 2]

    def _first_each(self, facts: Iterator[Fact]) -> list[Fact]:
        """For each call, the first of them that holds."""
        found: dict[int, Fact] = {}
        for fact in filter(self._holds, facts):
            found.setdefault(max(fact.poly.unknowns() & self._names(self._values)), fact)
        return list(found.values())

    @staticmethod
    def _names(polys: Sequence[Poly]) -> set[int]:
        return {name for poly in polys for name in poly.unknowns()}

    def _multiples(self, state: Poly) -> list[Poly]:
        return [state, *(state * unit for unit in self._units())]

    def _other_gates(self) -> list[Poly]:
        """The outermost gates without calls, in the steps and in the claim."""
        terms, rewriter = self.terms, self.runner.rewriter
        polys = [unfolding(terms, state, False)[1].poly for state in self._values]
        polys += [fact.poly for fact in self.goal.facts]
        polys += [z for state in self._values for z in terms.atoms[max(state.unknowns())].arguments]
        stack, found = [n for p in polys for n in sorted(rewriter.normal(p).unknowns())], {}
        while stack:
            if (name := stack.pop(0)) >= 0:
                below = (terms.atoms[n] for n in rewriter.below([name]) if n >= 0)
                gate, is_own = terms.atoms[name].gate, name in self._names(self.states)
                if is_power(terms, name) or {"call", "entry"}.isdisjoint(a.gate for a in below):
                    found[Poly.unknown(name)] = None
                elif gate not in ("call", "entry") and not is_own:
                    stack += terms.reads[name]
        return [term for term in found if self.terms.gates([term]) - {"log"}]

    def _inputs(self) -> list[Poly]:
        """The variables that the calls read, other than the counter, and the fixed gates."""
        read = self.terms.reachable(self._values)[0]
        fixed = [term for term in self._others if not self._counts(term)]
        return [term for term in (*map(variable, read), *fixed) if term != self.counter]

    def _counts(self, term: Poly) -> bool:
        return self.goal.dimension - 1 in self.terms.reachable([term])[0]

    def _units(self) -> list[Poly]:
        """The powers that change with the counter, and their reciprocals."""
        found, reciprocals = [], self.runner.rewriter.reciprocals
        for term in filter(self._counts, self._others):
            (name,) = term.unknowns()
            if name in reciprocals:
                found += [term, Poly.unknown(reciprocals[name][0])]
            elif is_power(self.terms, name):
                found.append(term)
        return list(dict.fromkeys(found))

    def _equations(self) -> Iterator[Fact]:
        groups = [[state for state in group if state in self._values] for group in self._groups]
        shared = list(dict.fromkeys([*self._units(), *self._others, self.counter]))
        for group in filter(None, [*groups, self._values] if groups[1:] else groups):
            read = [variable(i) for i in self.terms.reachable(group)[0]]
            features = list(dict.fromkeys([*read, *shared, *group]))
            columns = {term: column for term in features if (column := self._column(term))}
            for poly in relations(self.runner.rewriter, columns, self._names(group)):
                yield Fact("=", poly)

    def _scales(self) -> list[Poly]:
        terms, normal, k, units = (
            self.terms,
            self.runner.rewriter.normal,
            self.counter,
            self._units(),
        )
        rates = [*units, *(u * v for u, v in combinations(units, 2)), *(u * u for u in units)]
        rates += [terms.inverse(k + shift) for shift in (0, 1) if self._holds(Fact(">", k + shift))]
        sizes = [Poly.of(1), *self._inputs()]
        sizes += [
            normal(fact.poly)
            for fact in self.goal.hypotheses
            if fact.relation in (">=", ">") and len(fact.poly.unknowns()) > 1
        ]
        sizes = [size for size in sizes if not self._counts(size)]
        products = (normal(rate * size) for size in sizes for rate in (*rates, k, Poly.of(1)))
        scales = [scale for scale in dict.fromkeys(products) if not scale.is_constant]
        return [scale for scale in scales if self._holds(Fact(">=", scale))][: 2 * _MOST_SCALES]

    def _bounds(self, term: Poly, scale: Poly, *, slack: bool = False) -> list[Fact]:
        """term >= c * scale, for a simple c that the late runs come near to as well.

        With `slack`, the term is known not to be negative, and any positive c will do.
        """
        triples = zip(self.runs, self._column(term), self._column(scale), strict=False)
        ratios = [(run.point[-1], value / size) for run, value, size in triples if size > 0]
        self.runner.budget.spend(3 * len(ratios))
        if len(ratios) < 4:
            return []
        ratios.sort(key=lambda pair: pair[0])
        least, late = (min(r for _, r in ratios[start:]) for start in (0, 2 * len(ratios) // 3))
        early = min(r for _, r in ratios[: len(ratios) // 2])
        c = _simple_below(least)
        if scale.is_constant:
            is_wanted = abs(c) <= 16 or early == least
        elif slack:
            is_wanted = c > 0 and early < 2 * least
        else:
            is_wanted = abs(c) <= 16 and abs(late - c) < abs(c) * mpq(2, 3) > abs(early - c)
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


def is_guard(terms: Terms, state: Poly) -> bool:
    """Whether the call only says that another is defined."""
    number, member = terms.atoms[max(state.unknowns())].parameter
    _, base, step = terms.recursions[int(number)].members[int(member)]
    return base.value == step.value == Poly.of(1)


def closure(runner: Runner, root: Poly, counter: int) -> list[Poly]:
    """The call, and those at about its counter that its step leads to."""
    terms, k, found = runner.terms, variable(counter), [root]
    later = [*variables(counter), k + 1]
    for state in found:
        premises, equation = unfolding(terms, state, False)
        polys = [runner.rewriter.normal(fact.poly) for fact in (*premises, equation)]
        own = terms.atoms[max(state.unknowns())]
        for name in calls_in(terms, polys):
            _, (count, *others), parameter = terms.atoms[name]
            is_moved = parameter == own.parameter and others != list(own.arguments[1:])
            if (count - k).is_constant and not (is_moved or is_power(terms, name)):
                term = Poly.unknown(name)
                if (count - k).constant < 0:
                    term = runner.rewriter.normal(terms.substitute([term], later)[0])
                if term not in found and len(found) < _MOST_STATES:
                    found.append(term)
    return found


def families(runner: Runner, goal: Goal) -> Iterator[Family]:
    """One for each counter of the goal's calls, under the goal's own hypotheses."""
    terms, k = runner.terms, variable(goal.dimension)
    polys = [runner.rewriter.normal(fact.poly) for fact in (*goal.hypotheses, *goal.facts)]
    by_counter: dict[Poly, list[int]] = {}
    for name in calls_in(terms, polys):
        if not is_power(terms, name):
            count = terms.atoms[name].arguments[0]
            by_counter.setdefault(count - count.constant, []).append(name)
    for varying, names in by_counter.items():
        shifts = [terms.atoms[name].arguments[0].constant for name in names]
        groups = []
        for _, (_, *others), (number, member) in (terms.atoms[name] for name in names):
            root = call(terms, int(number), int(member), [k, *others])
            if not any(root in group for group in groups):
                groups.append(closure(runner, root, goal.dimension))
        groups = [g for g in groups if not any(g[0] in other[1:] for other in groups)] or groups
        start = max((k - counter_past_start(terms, s)).constant for g in groups for s in g)
        facts, index = list[Fact](), varying.as_unknown()
        if index is not None and index < 0:
            low = ranges_of(goal)[0][-1 - index].low
            if low is not None and start < floor(low) + min(shifts) <= start + 4:
                start = floor(low) + min(shifts)
            arguments = variables(goal.dimension)
            arguments[-1 - index] = k - min(shifts)
            facts = instance(terms, goal.facts, arguments)
        counted = Fact(">=", k - start), Fact(">=", varying + max(shifts) - k), Fact("integer", k)
        hypotheses = (*goal.hypotheses, *counted)
        yield Family(runner, Goal(goal.text, goal.dimension + 1, hypotheses, facts), groups)


def generic_families(runner: Runner, runs: Sequence[Run]) -> Iterator[Family]:
    """One for each recursion that was run, for any arguments that are like those it was given."""
    terms, seen = runner.terms, dict[tuple[int, int], list[tuple[mpq, ...]]]()
    for run in runs:
        for number, member, arguments in run.world.calls:
            seen.setdefault((number, member), []).append(arguments)
    covered: set[tuple[mpq, ...]] = set()
    found = []
    for (number, member), rows in sorted(seen.items(), reverse=True):
        count, k = len(rows[0]) - 1, variable(len(rows[0]) - 1)
        root = call(terms, number, member, [k, *variables(count)])
        if not (is_power(terms, max(root.unknowns())) or (number, member) in covered):
            states = closure(runner, root, count)
            covered |= {terms.atoms[max(state.unknowns())].parameter for state in states}
            start = max((k - counter_past_start(terms, state)).constant for state in states)
            ranges = (_like(variable(i), [row[i + 1] for row in rows]) for i in range(count))
            hypotheses = *(f for facts in ranges for f in facts), Fact(">=", k - start)
            goal = Goal("", count + 1, (*hypotheses, Fact("integer", k)), ())
            found.append(Family(runner, goal, [states]))
    return reversed(found)


def _like(term: Poly, values: Sequence[mpq]) -> Iterator[Fact]:
    """The simple facts that hold of all these values."""
    is_whole = all(value.denominator == 1 for value in values)
    yield from [Fact("integer", term)] if is_whole else []
    lows = [low for low in (1, 0, -1) if min(values) >= low]
    yield from (Fact(">=", term - low) for low in lows[:1])
    if lows and max(values) <= 1 and not is_whole:
        yield Fact(">=", 1 - term)
