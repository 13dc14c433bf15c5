"""What a claim asks of a proof: sequents about terms, in a fixed order."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import Rejected, at, quoted, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.terms import Terms, variable, variables
from .claim import TIGHT, Claim, Conclusion, SupError
from .deviation import Deviation
from .evidence import Evidence
from .expression import Expression, applied
from .interpreter import Interpreter, Outputs
from .logic import require_few
from .quantifiers import Expansion, constant_intervals
from .ranges import range_facts
from .sequent import Goal, definedness
from .syntax import Domain, ForAll, Union
from .values import Scope, Varying, entries
from .words import RESERVED

if TYPE_CHECKING:
    from .measures import Case


@dataclass(frozen=True)
class Cited(Conclusion):
    """The conclusion of a cited theorem, defined in its file."""

    @property
    def inputs(self) -> int:
        """How many the subject must have, if there is one."""
        return 1

    def premises(self, goals: Goals) -> list[Goal]:
        return []

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        """Check the theorem's hypotheses, and record the figures that follow."""
        raise Rejected("no theorem is cited")

    def refute(self, goals: Goals, evidence: Evidence) -> None:
        raise Rejected("this claim is not refuted by a point")


class Goals:
    """Until the claim's subject has been built, only its premises are stated."""

    reading = Interpreter

    def __init__(self, claim: Claim, terms: Terms | None = None) -> None:
        self.claim, self.terms = claim, terms or Terms()
        self.sizes = claim.subject.sizes() if claim.subject and claim.graph else {}
        self.interpreter = self.reading(claim, self.terms)
        self.premises: list[Goal] = []
        self.goals: list[Goal] = []
        # That the hypotheses cannot be met. None where it is plain that they can.
        self.emptiness: list[Goal] | None = None
        self.deviation: Deviation | None = None
        self.parts: list[Goals] = []  # of an error on a union: each has a deviation, and this none
        self.tolerance = TIGHT
        # The last statement's variables, and the ranges of its integers.
        self.scope: Scope = {}
        self.counting = self.interpreter.counting
        self.cited: Cited | None = None
        self.cases: list[Case] | None = None  # if it has a sup or an integral; see measures.py
        for premise in claim.premises:
            self.premises.extend(self._for_all(premise))
        for condition in claim.conditions:
            if isinstance(condition, Cited):
                self.cited = condition
                self.premises += condition.premises(self)
            elif claim.subject and not claim.graph:
                continue
            elif isinstance(condition, SupError):
                if isinstance(condition.domain, Union):
                    self._divide(condition)
                else:
                    self._sup_error(condition, condition.domain)
            elif isinstance(condition, ForAll):
                self.goals += self._for_all(condition)
            else:
                raise Rejected("no theorem is cited")
        name = claim.subject.name if claim.subject else ""
        if self.cited and name in claim.networks and not self.interpreter.applications[name]:
            self.subject(self.cited.inputs)  # so that a proof can name its nodes

    @property
    def nodes(self) -> list[Poly]:
        """Every node's value: network by network, and for each, one use after another."""
        uses = (use for known in self.interpreter.applications.values() for use in known.values())
        return [value for use in uses for value in use.values]

    @property
    def deviations(self) -> list[Deviation]:
        """One for each box of an error's domain."""
        return [part.deviation for part in self.parts or [self] if part.deviation]

    @property
    def refutable(self) -> list[Goal]:
        """The goals whose failure at one point makes the claim false."""
        if self.deviation is None or self.deviation.bound is None:
            return self.goals
        bound = self.deviation.bound
        return [*self.goals, *(case.within(bound) for case in self.deviation.cases)]

    def outputs(self, expressions: Sequence[Expression], names: Sequence[str]) -> Outputs:
        """The expressions' values, with variable i for the i-th name."""
        scope = dict(zip(names, variables(len(names)), strict=True))
        needs = self.interpreter.operations.needs = {}
        values = [self.interpreter.value(expression, scope) for expression in expressions]
        return Outputs([poly for value in values for poly in entries(value)], needs)

    def subject(self, inputs: int) -> Outputs:
        """The subject's outputs at the first variables."""
        name, names = next(iter(self.claim.networks)), [f"x{i}" for i in range(inputs)]
        return self.outputs([applied(name, names)], names)

    def _for_all(self, statement: ForAll) -> list[Goal]:
        self.interpreter.statement = statement
        expansion = _expand(self.interpreter, statement, total=self.claim.total)
        self.premises += expansion.premises
        self.cases, alone = expansion.cases, (*self.claim.premises, *self.claim.conditions)
        require(self.cases is None or alone == (statement,), "sup and integral cannot be used here")
        self.scope, self.counting = expansion.last
        self.emptiness = None if expansion.is_plain or statement.exists else expansion.emptiness
        return expansion.goals

    def _divide(self, condition: SupError) -> None:
        """One claim for each box of a union. A limit goes to the one box that reaches its point."""
        boxes = condition.domain.parts
        with at("limits"):
            reached = [[b for b in boxes if self._reaches(b, place)] for place in condition.limits]
            is_clear = all(len(found) == 1 for found in reached)
            require(is_clear, "a limit's point must be in one interval, and touch no other")
        for box in boxes:
            limits = (p for p, found in zip(condition.limits, reached, strict=True) if box in found)
            part, own = copy(self), replace(condition, domain=box, limits=tuple(limits))
            part.claim = replace(self.claim, conditions=(own,))
            part.premises, part.goals, part.parts = [], [], []
            part._sup_error(own, box)
            self.parts.append(part)
            self.premises += part.premises
            self.goals += part.goals
        self.tolerance = condition.tolerance

    def _reaches(self, box: Domain, place: Expression) -> bool:
        (_, low, high), *_ = constant_intervals(self.interpreter, box)
        x = self.interpreter.constant(place)
        gaps = [*([] if low is None else [x - low]), *([] if high is None else [high - x])]
        return all(evaluate(self.terms, gap).high >= 0 for gap in gaps)

    def _sup_error(self, condition: SupError, box: Domain) -> None:
        names, hypotheses, sides = condition.variables, list[Fact](), []
        with at("domain"):
            intervals = constant_intervals(self.interpreter, box)
        for index, (factor, low, high) in enumerate(intervals):
            require(not factor.integer, "an error is taken over real intervals, such as [0,1]")
            hypotheses += range_facts(factor, low, variable(index), high)
        domain = Goal("", len(names), tuple(hypotheses), (), names)
        with at("limits"):
            points = [self.interpreter.constant(place) for place in condition.limits]
            parts = _between(self.terms, domain, points)
        for role, side, where in (
            ("approximant", condition.approximants, [domain]),
            ("target", condition.targets, parts),
        ):
            with at(role):
                each = [self.outputs([expression], names) for expression in side]
            sides.append(_joined(each))
            for part in () if self.claim.total else where:
                goals, premises = definedness(part, sides[-1].needs, f"the {role}")
                self.goals += goals
                self.premises += premises
        count, wanted = (len(side.polys) for side in sides)
        require(
            count == wanted, f"the approximant has {count} output(s), and the target has {wanted}"
        )
        with at("bound"):
            bound = condition.bound and self.interpreter.constant(condition.bound)
        self.deviation = Deviation(
            self.terms, domain, sides[0], sides[1], condition.relative, bound
        )
        with at("limits"):
            self.deviation.take_limits(parts, points, each)
        self.tolerance = condition.tolerance


def _joined(parts: Sequence[Outputs]) -> Outputs:
    needs: dict[Fact, bool] = {}
    for fact, defining in (need for part in parts for need in part.needs.items()):
        needs[fact] = defining or needs.get(fact, False)
    return Outputs([poly for part in parts for poly in part.polys], needs)


def _between(terms: Terms, domain: Goal, points: Sequence[Poly]) -> list[Goal]:
    """The intervals that make up the domain without these points of it."""
    x, parts, hypotheses = variable(0), [], domain.hypotheses
    for before, after in pairwise(points):
        require(evaluate(terms, after - before).low > 0, "the points must increase")
    for point in points:
        below = [fact for fact in hypotheses if fact.poly.coefficients.get(((-1, 1),)) == 1]
        above = [fact for fact in hypotheses if fact not in below]
        if Fact(">=", x - point) not in below:
            parts.append((*below, Fact(">", point - x)))
        hypotheses = (Fact(">", x - point), *above)
    if not points or Fact(">=", points[-1] - x) not in hypotheses:
        parts.append(hypotheses)
    return [domain._replace(hypotheses=part) for part in parts]


def _expand(interpreter: Interpreter, statement: ForAll, *, total: bool) -> Expansion:
    """An integer variable that is needed as a constant is given each of its values in turn."""
    bound = set(statement.variables)
    competitors = {statement.competitor.name.text} if statement.competitor else set()
    unions = sum(len(b.names) for b in statement.binders if isinstance(b.domain, Union))
    require_few(1 << unions)  # before each of them takes a frame of Python's stack
    kind = Expansion
    if statement.has_measures:
        from .measures import Measuring as kind  # few claims need it, and all must start quickly
    if statement.holders or not statement.other_names <= RESERVED:
        for expression in statement.expressions:  # even those that a connective never reads
            interpreter.require_known(expression, bound | competitors)
    fixed, outside = set[str](), interpreter.counting
    unused = interpreter.sequences.pinned.keys() - bound
    require(not unused, f"the instance names {quoted(min(unused, default=''))}, which is not bound")
    while True:
        expansion = kind(interpreter, statement, fixed, total)
        try:
            expansion.bind(0, {}, 0)
            return expansion
        except Varying as needed:
            names = {expansion.owners.get(index) for index in needed.indices}
            is_possible = None not in names and not names <= fixed
            require(
                is_possible, "an index or exponent reads a variable that is not in a range a..b"
            )
            fixed |= set(filter(None, names))
            require(len(fixed) <= limits.NESTING, "too many variables are indices or exponents")
        finally:
            interpreter.integers, interpreter.counting = {}, outside
