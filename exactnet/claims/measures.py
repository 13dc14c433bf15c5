"""Claims with `sup` or `integral`. Each of these measures becomes a variable of the claim's goals.

Where the claim has d variables, a measure's own variable has the number d, and the competitor's
value there has the next. In the goals, the measures themselves have the numbers from d on.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.evaluation import evaluate
from ..kernel.facts import FALSE, Fact
from ..kernel.terms import variable
from .classes import FewTerms, FunctionClass, Rational, read_class
from .expression import Expression, Operation
from .interpreter import Interpreter
from .intervals import from_left_to_right, lengths
from .logic import cases, joined
from .quantifiers import Expansion
from .sequent import Goal, definedness
from .syntax import MEASURES, Bound, Comparison, Connective, ForAll, Formula, Predicate
from .tokens import Token
from .values import Scope, Value, entries
from .words import YIELDING

_COMPETITOR = "the competitor"  # no user's name has a space
_ARITHMETIC = ("sum", "negate", "group", "*", "/")  # each reads its operands once


class Measure(NamedTuple):
    """Of `body`, where the hypotheses of one of the `parts` hold."""

    kind: str  # "sup" or "integral"
    body: Poly
    parts: list[Goal]
    among: FunctionClass | None  # if the body reads the competitor
    must_be_finite: bool = False  # it may have cancelled, so the goals do not show all its effect

    @property
    def forbids_poles_in_gaps(self) -> bool:
        """Its text does not say so, and a reader may well count 1/x on [-2,-1] U [1,2]."""
        among = self.among
        divides = isinstance(among, Rational) and among.denominator != Poly.of(0)
        return len(self.parts) > 1 and (divides or isinstance(among, FewTerms))


class Case(NamedTuple):
    """Where the hypotheses of `under` hold, so do the goals, at the measures' values."""

    under: Goal
    among: FunctionClass | None
    measures: list[Measure]
    goals: list[Goal]


class Measuring(Expansion):
    """Its `goals` say only that the measures' bodies are defined. The rest are in `cases`."""

    cases: list[Case]

    def __init__(
        self, interpreter: Interpreter, statement: ForAll, fixed: set[str], total: bool
    ) -> None:
        self._competitor, self._measures = statement.competitor, dict[str, tuple[str, Bound]]()
        self._sides: list[Expression] = []  # those with a measure
        self._inside: set[str] = set()  # the measures that go through more than arithmetic
        self._own = self._competitor.name.text if self._competitor else None
        if statement.competitor and self._own in YIELDING:  # outside a body, it would be that word
            statement.competitor.name.refuse(f"{self._own} is built in; choose another name")
        # An undefined body makes the claim false only if it is read whenever the rest holds.
        self._is_read = not statement.exists and _reads_all(statement.formula)
        named = replace(statement, formula=self._with_names(statement.formula))
        super().__init__(interpreter, named, fixed, total)
        self.cases = []

    def _state(self, scope: Scope, dimension: int) -> None:
        values = {name: variable(dimension + k) for k, name in enumerate(self._measures)}
        counts = len(self.goals), len(self.emptiness)
        super()._state({**scope, **values}, dimension + len(values))
        goals = self.goals[counts[0] :]
        del self.goals[counts[0] :], self.emptiness[counts[1] :]
        conditions = cases(joined(True, self._reading.guard))
        require(len(conditions) < 2, "a claim with sup or integral takes no `or` as a hypothesis")
        for hypotheses in conditions:
            reads = self._terms.reachable(fact.poly for fact in hypotheses)[0]
            require(all(i < dimension for i in reads), "a hypothesis cannot hold a sup or integral")
            under = self._goal(scope, dimension, hypotheses)
            self.emptiness.append(under.that("the hypotheses cannot be met", [FALSE]))
            among = self._class(scope, under)
            finite = self._inside | self._vanishing({**scope, **values}, dimension)
            measures = [
                self._measure(*one, scope, under, among)._replace(must_be_finite=name in finite)
                for name, one in self._measures.items()
            ]
            self.cases.append(Case(under, among, measures, goals))

    def _vanishing(self, scope: Scope, first: int) -> set[str]:
        """The measures that a side mentions and its value lacks, as in 0*sup(...)."""
        found, names = set[str](), dict(enumerate(self._measures, first))
        for side in self._sides:
            with self._interpreter.operations.apart():
                polys = entries(self._interpreter.value(side, scope))
            own = side.names & self._measures.keys()
            for poly in polys:
                found |= own - {names.get(index, "") for index in self._terms.reachable([poly])[0]}
        return found

    def _class(self, scope: Scope, under: Goal) -> FunctionClass | None:
        if self._competitor is None:
            return None
        self._interpreter.require_new(self._competitor.name, scope)
        needs = self._interpreter.operations.needs = {}
        among, premises = read_class(self._interpreter, self._competitor.among, scope)
        if facts := [*needs, *premises]:
            self.premises.append(under.that(f"{self._competitor.among} has valid sizes", facts))
        return among

    def _measure(
        self, kind: str, bound: Bound, scope: Scope, under: Goal, among: FunctionClass | None
    ) -> Measure:
        interpreter, name, body = self._interpreter, bound.name, self._with_competitor(bound)
        interpreter.require_new(name, {**scope, self._own or _COMPETITOR: ()})
        inner, parts = self._parts(bound, scope, under)
        among, dimension = among if _COMPETITOR in body.names else None, parts[0].dimension
        if dimension > under.dimension + 1 and (among or kind == "integral"):
            name.refuse("a competitor, and an integral, have one input")
        needs = interpreter.operations.needs = {}
        poly = interpreter.scalar(body, {**inner, _COMPETITOR: variable(dimension)})
        if dimension in self._terms.reachable(fact.poly for fact in needs)[0]:
            name.refuse(f"this {kind} is not defined for every competitor")
        for part in parts:
            goals, premises = definedness(part, needs, f"the body of the {kind}")
            (self.goals if self._is_read else self.premises).extend(goals)
            self.premises += premises
            if gaps := [gap for gap in lengths(part, under.dimension) if not self._is_seen(gap)]:
                self.premises.append(under.that(f"the domain of the {kind} is not empty", gaps))
        return Measure(kind, poly, parts, among)

    def _is_seen(self, fact: Fact) -> bool:
        if self._interpreter.operations.is_fixed(fact.poly):
            return fact.holds_on(evaluate(self._terms, fact.poly))
        return self._interpreter.counting.is_plain(fact)

    def _parts(self, bound: Bound, scope: Scope, under: Goal) -> tuple[Scope, list[Goal]]:
        """The scope of the body, and the hypotheses on each part of its domain."""
        name, parts, values = bound.name, [], set[Value]()
        for domain in (bound.domain, *bound.others):
            if any(factor.integer for factor in domain.factors):
                name.refuse("this takes real intervals; over integers, write max or sum")
            with self._case():
                polys = self._coordinates(name, domain, scope, under.dimension)
                values.add(value := polys[0] if domain.is_scalar else tuple(polys))
                inner, dimension = {**scope, name.text: value}, under.dimension + len(polys)
                found = cases(joined(True, self._reading.guard))
                parts += [self._goal(inner, dimension, hypotheses) for hypotheses in found]
        if len(values) > 1:
            name.refuse("the parts of a union must have the same number of coordinates")
        return inner, from_left_to_right(self._terms, parts)

    def _with_names(self, formula: Formula) -> Formula:
        match formula:
            case Comparison(sides, relations):
                taken: set[str] = set()
                return Comparison(tuple(self._named(side, taken) for side in sides), relations)
            case Predicate(name, argument):
                argument = self._named(argument, taken := set())
                self._inside |= taken
                return Predicate(name, argument)
            case Connective(word, parts):
                return Connective(word, tuple(map(self._with_names, parts)))

    def _named(self, expression: Expression, taken: set[str]) -> Expression:
        """With a name in place of each measure. One inside another is left to be refused.

        Two in one comparison never share a name, so that infinite ones cannot cancel.
        """
        program, count = list(expression.program), len(taken)
        inside = _inside_functions(program)
        for index, operation in enumerate(program):
            if operation.bound and operation.token.text in MEASURES:
                name = f"{operation.token.text}({operation.bound})"
                name += str(len(taken)) if name in taken else ""
                taken.add(name)
                self._measures.setdefault(name, (operation.token.text, operation.bound))
                program[index] = _name(operation.token, name)
                if index in inside:
                    self._inside.add(name)
        named = self._without_competitor(expression._replace(program=tuple(program)))
        if len(taken) > count:
            self._sides.append(named)
        return named

    def _with_competitor(self, bound: Bound) -> Expression:
        """The body, with a name in place of g(x)."""
        program: list[Operation] = []
        for operation in bound.body.program:
            is_own = (operation.kind, operation.arity) == (
                "call",
                1,
            ) and operation.token.text == self._own
            if is_own and (program[-1].kind, program[-1].token.text) == ("name", bound.name.text):
                program[-1] = _name(operation.token, _COMPETITOR)
            else:
                program.append(operation)
        return self._without_competitor(bound.body._replace(program=tuple(program)))

    def _without_competitor(self, expression: Expression) -> Expression:
        for _, token, *_ in expression.operations:
            if token.text == self._own:
                example = f"sup(x in [0,1]: abs(exp(x) - {token.text}(x)))"
                token.refuse(
                    f"a competitor takes the variable of a sup or integral, as in {example}"
                )
        return expression


def _inside_functions(program: Sequence[Operation]) -> set[int]:
    """The places of the values that go through more than arithmetic on their way to the result."""
    found, waiting = set(), [False]
    for index in reversed(range(len(program))):
        if is_inside := waiting.pop():
            found.add(index)
        waiting += [is_inside or program[index].kind not in _ARITHMETIC] * program[index].arity
    return found


def _reads_all(formula: Formula) -> bool:
    """Whether it is a conjunction, apart from its hypotheses."""
    while isinstance(formula, Connective) and formula.word == "implies":
        formula = formula.parts[1]
    return _is_conjunction(formula)


def _is_conjunction(formula: Formula) -> bool:
    if not isinstance(formula, Connective):
        return True
    return formula.word == "and" and all(map(_is_conjunction, formula.parts))


def _name(place: Token, name: str) -> Operation:
    return Operation("name", place._replace(kind="name", text=name))
