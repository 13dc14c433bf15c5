"""From a for-all statement to goals: binders become variables, and their ranges hypotheses."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..kernel import limits
from ..kernel.arithmetic.numbers import ceiling
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import at, quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import FALSE, Fact, integers
from ..kernel.terms import variable
from ..kernel.work import repeated, spend
from .counting import Counting, Ends
from .interpreter import Interpreter
from .logic import NEVER, Logic, Need, Reading, cases, joined, negated, require_few, sequents
from .ranges import End, range_facts, require_inhabited
from .sequent import Goal, Hypotheses, definedness
from .syntax import Connective, Domain, Factor, ForAll, Union
from .tokens import Token
from .values import Scope, Value, Varying, entries

if TYPE_CHECKING:
    from .measures import Case

LONG_FORMULA = "the claim holds"


def constant_intervals(interpreter: Interpreter, domain: Domain) -> list[tuple[Factor, End, End]]:
    """For each coordinate of a domain that reads no variable, its factor and its two ends."""
    found: list[tuple[Factor, End, End]] = []
    for factor in domain.factors:
        low, high = (end and interpreter.constant(end) for end in (factor.low, factor.high))
        require_inhabited(interpreter.terms, factor, low, high)
        found += [(factor, low, high)] * _power(interpreter, factor, {})
        require(len(found) <= limits.VARIABLES, f"more than {limits.VARIABLES} variables")
    return found


class Expansion:
    """The goals of one statement. `emptiness` says that nothing meets its hypotheses."""

    def __init__(
        self, interpreter: Interpreter, statement: ForAll, fixed: set[str], total: bool
    ) -> None:
        self.premises: list[Goal] = []
        self.goals: list[Goal] = []
        self.emptiness: list[Goal] = []
        self.cases: list[Case] | None = None  # for a claim with a sup or an integral
        self.is_plain = True  # every domain is constant and seen to be inhabited, and that is all
        self.owners: dict[int, str | None] = {}  # the name of each variable that can be fixed
        self._interpreter, self._terms, self._fixed = interpreter, interpreter.terms, fixed
        self._statement, self._reading = statement, Reading(interpreter, total)
        self._bound = [(name, b.domain) for b in statement.binders for name in b.names]
        self._pinned = interpreter.sequences.pinned
        self.last: tuple[Scope, Counting] = {}, interpreter.counting  # where the formula was read
        self._text, self._rounds = _clipped(str(statement.formula)), 0
        if statement.exists:
            self._text = "no point meets the formula"

    def bind(self, start: int, scope: dict[str, Value], dimension: int) -> None:
        """Give the binders from `start` on their values, and then state the goals."""
        guard = self._reading.guard
        for position, (name, domain) in enumerate(self._bound[start:], start):
            self._interpreter.require_new(name, scope)
            if isinstance(domain, Union):
                for part in domain.parts:
                    self._bound[position] = name, part
                    with self._case():
                        self.bind(position, dict(scope), dimension)
                self._bound[position] = name, domain
                return
            if name.text in self._pinned:
                require(
                    domain.is_scalar, f"the instance gives one number for the vector {name.text}"
                )
                low, high = self._ends(name, domain.factors[0], scope, dimension)
                scope[name.text] = pinned = Poly.of(self._pinned[name.text])
                guard += range_facts(domain.factors[0], low, pinned, high)
                continue
            if name.text in self._fixed:
                for value in self._values(name, domain, scope, dimension):
                    with self._case():
                        self.bind(position + 1, {**scope, name.text: Poly.of(value)}, dimension)
                return
            polys = self._coordinates(name, domain, scope, dimension)
            for index in range(dimension, dimension + len(polys)):
                self.owners[index] = name.text if domain.is_finite_range else None
            scope[name.text] = polys[0] if domain.is_scalar else tuple(polys)
            dimension += len(polys)
        self.last = scope, self._interpreter.counting
        self._state(scope, dimension)

    def _coordinates(self, name: Token, domain: Domain, scope: Scope, first: int) -> list[Poly]:
        """New variables, whose ranges join the guard."""
        polys: list[Poly] = []
        for factor in domain.factors:
            low, high = self._ends(name, factor, scope, first)
            count = _power(self._interpreter, factor, scope)
            polys += self._variables(factor, low, high, first + len(polys), count)
        return polys

    def _state(self, scope: Scope, dimension: int) -> None:
        blank = self._goal(scope, dimension, ())
        self._conclude(
            blank, *(self._denied if self._statement.exists else self._read)(blank, scope)
        )

    @contextmanager
    def _case(self) -> Iterator[None]:
        """One of several. What is learnt about the variables inside it holds only there."""
        self._rounds += 1
        require_few(self._rounds)
        interpreter, depth = self._interpreter, len(self._reading.guard)
        known = interpreter.integers.copy(), interpreter.counting
        yield
        interpreter.integers, interpreter.counting = known
        del self._reading.guard[depth:]

    def _ends(self, name: Token, factor: Factor, scope: Scope, dimension: int) -> tuple[End, End]:
        ends, interpreter = (factor.low, factor.high), self._interpreter
        names = {name for end in filter(None, ends) for name in end.names}
        if names.isdisjoint(scope) and names.isdisjoint(interpreter.sequences.readers):
            low, high = (end and interpreter.constant(end) for end in ends)
            with at(name.place):
                require_inhabited(self._terms, factor, low, high)
            return low, high
        self.is_plain, interpreter.operations.needs = False, {}
        low, high = (end and interpreter.scalar(end, scope) for end in ends)
        # Whether an end is defined cannot be asked at a point that it is needed to describe.
        needs = dict.fromkeys(interpreter.operations.needs, True)
        for case in cases(joined(True, self._reading.guard)) if needs else ():
            under = self._goal(scope, dimension, case)
            self.premises += definedness(under, needs, f"the range of {name.text}")[0]
        return low, high

    def _variables(self, factor: Factor, low: End, high: End, first: int, count: int) -> list[Poly]:
        interpreter, indices = self._interpreter, range(first, first + count)
        require(indices.stop <= limits.VARIABLES, f"more than {limits.VARIABLES} variables")
        for index in indices:
            self._reading.guard += range_facts(factor, low, variable(index), high)
        if factor.integer:
            interpreter.counting = interpreter.counting.extended(
                dict.fromkeys(indices, Ends(low, high))
            )
        if factor.integer and low is not None and high is not None:
            least, most = self._least(low), self._least(-high)
            if least is not None and most is not None:
                interpreter.integers |= dict.fromkeys(indices, integers(least, -most))
        return list(map(variable, indices))

    def _least(self, end: Poly) -> mpq | None:
        return (
            mpq(ceiling(end.constant)) if end.is_constant else self._interpreter.least_integer(end)
        )

    def _values(self, name: Token, domain: Domain, scope: Scope, dimension: int) -> Iterator[int]:
        low, high = self._ends(name, domain.factors[0], scope, dimension)
        if not domain.is_finite_range or low is None or high is None:
            name.refuse(f"{name.text} does not run over a range a..b")
        if indices := self._terms.reachable([low, high])[0]:
            raise Varying(indices)
        ends = [evaluate(self._terms, self._terms.floor(end)) for end in (-low, high)]
        require(not any(end.width for end in ends), f"the range of {name.text} is not clear")
        first, last = -int(ends[0].low), int(ends[1].low)
        require_few(self._rounds + last - first + 1)
        for step in repeated(last - first + 1):
            yield first + step

    def _read(self, blank: Goal, scope: Scope) -> tuple[Logic, Logic]:
        """What is given and what is wanted. The goals that they be defined are stated here."""
        reading, formula = self._reading, self._statement.formula
        conditions = [self._statement.where] if self._statement.where else []
        while isinstance(formula, Connective) and formula.word == "implies":
            conditions.append(formula.parts[0])
            formula = formula.parts[1]
        self.is_plain = self.is_plain and not conditions
        reading.needs = []
        for condition in conditions:
            if NEVER not in reading.guard[-1:]:
                reading.guard.append(reading.formula(condition, scope))
        # A point at which a hypothesis is undefined does not meet it, so it is no counterexample.
        for part in self._needed(blank, "each hypothesis"):
            self.premises += part
        given: Logic = joined(True, reading.guard)
        wanted = NEVER if given == NEVER else reading.formula(formula, scope)

        what = self._text.removesuffix(" is defined") if reading.total else "each expression"
        goals, premises = self._needed(blank, what)
        self.goals += goals
        self.premises += premises
        return given, wanted

    def _denied(self, blank: Goal, scope: Scope) -> tuple[Logic, Logic]:
        """The opposite of `exists`: wherever the formula is defined, it is false."""
        statement, reading = self._statement, Reading(self._interpreter, total=False)
        require(not self._interpreter.sequences.numbers, "exists cannot be about a sequence")
        formula = Connective("and", tuple(filter(None, [statement.where, statement.formula])))
        wanted = negated(self._terms, reading.formula(formula, scope))
        domain = joined(True, self._reading.guard)
        given, self._reading.needs = [domain], []
        for guard, facts in reading.needs:
            defined = joined(True, [fact for fact, defining in facts.items() if defining])
            given.append(joined(False, [negated(self._terms, guard), defined]))
            self._reading.needs.append(Need(joined(True, [domain, guard]), facts))
        self.premises += self._needed(blank, "each expression")[1]
        if not isinstance(wanted, Fact):  # a zero need not be rational, if it is the conclusion
            parts = sorted(wanted.parts, key=lambda p: isinstance(p, Fact) and p.relation == "!=")
            wanted = wanted._replace(parts=tuple(parts))
        return joined(True, given), wanted

    def _conclude(self, blank: Goal, given: Logic, wanted: Logic) -> None:
        # Even a statement with nothing to prove has a goal, so that goals keep their numbers.
        conclusions: dict[Hypotheses, list[Fact]] = {}
        count = -1
        for case, facts in sequents(self._terms, given, wanted):
            count += len(facts)
            require_few(max(len(self.goals) + len(conclusions), count // 16))
            spend((len(case) + len(facts)) // 4)
            conclusions.setdefault(case, []).extend(facts)
        for case, found in (conclusions or {(): []}).items():
            self.goals.append(blank._replace(hypotheses=case, facts=found))
        empty = blank.that("the hypotheses cannot be met", [FALSE])
        self.emptiness += [empty._replace(hypotheses=case) for case in cases(given)]

    def _needed(self, blank: Goal, what: str) -> tuple[list[Goal], list[Goal]]:
        """As `definedness`, for all that has been read since the last call."""
        needs: dict[Hypotheses, dict[Fact, bool]] = {}
        for guard, facts in self._reading.needs:
            for case in cases(guard):
                known = needs.setdefault(case, {})
                known |= {fact: mark or known.get(fact, False) for fact, mark in facts.items()}
        self._reading.needs = []
        pairs = [
            definedness(blank._replace(hypotheses=c), facts, what) for c, facts in needs.items()
        ]
        return [goal for pair in pairs for goal in pair[0]], [g for pair in pairs for g in pair[1]]

    def _goal(self, scope: Scope, dimension: int, hypotheses: Hypotheses) -> Goal:
        witness = self._statement.witness
        if witness:
            shown = [self._interpreter.scalar(part, scope) for part in witness]
            return Goal(self._text, dimension, hypotheses, (), (), shown)
        names = [
            f"{name}[{i}]" if isinstance(value, tuple) else name
            for name, value in scope.items()
            for i in range(1, len(entries(value)) + 1)
        ]
        spend(len(names) // 4)
        given = self._interpreter.sequences.given
        names += [f"{name}[{index}]" for name, index in given]
        polys = [poly for value in scope.values() for poly in entries(value)]
        shown = (
            [*polys, *map(Poly.of, given.values())] if self._fixed or self._pinned or given else []
        )
        return Goal(self._text, dimension, hypotheses, (), names, shown)


def _power(interpreter: Interpreter, factor: Factor, scope: Scope) -> int:
    if factor.power is None:
        return 1
    needs = interpreter.operations.needs = {}
    value = interpreter.value(factor.power, scope)
    count = interpreter.whole(value, "the power of a domain", 1, limits.VARIABLES)
    require(not needs, f"{quoted(factor.power.text)} may be undefined")
    return count


def _clipped(text: str) -> str:
    return text if len(text) <= 200 else LONG_FORMULA
