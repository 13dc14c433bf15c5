"""The claim as a proposition in Coq: its variables, and one formula about them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from ...claims.claim import SupError
from ...claims.syntax import AnySequence, Binder, Connective, Domain, Factor, ForAll
from ...statements.replay import Finding
from ..errors import NotCovered
from . import words
from .definitions import Definitions, binders
from .expressions import Reader
from .names import Names
from .syntax import (
    ALWAYS,
    IMPLIES,
    Printer,
    Text,
    Tree,
    applied,
    compare,
    counter,
    every,
    implies,
    is_integer,
    joined,
    natural,
    real,
)
from .values import Typing, Value, Vector, as_natural, constant, entries, flattened, whole_constant


class Variable(NamedTuple):
    own: str  # what the user calls it
    name: str
    value: Value

    @property
    def type(self) -> str:
        if isinstance(self.value, Vector):
            return "list R"
        return "nat" if self.value.kind == "Natural" else "R"

    @property
    def coordinates(self) -> list[str]:
        """As the kernel's goals name them."""
        if isinstance(self.value, Vector):
            return [f"{self.own}[{i + 1}]" for i in range(len(self.value))]
        return [self.own]


@dataclass(frozen=True)
class Statement:
    """That `body` holds for all values of the variables or, if it is `existential`, for some."""

    definitions: Definitions
    variables: Sequence[Variable]
    body: Tree
    printer: Printer
    existential: bool

    @property
    def text(self) -> str:
        lines = []
        for sequence in self.definitions.sequences.values():
            lines.append(f"forall {sequence.name} : {sequence.type},")
            if sequence.range != ALWAYS:
                lines[-1] += f" {self.range_of(sequence.name)} ->"
        word, link = ("exists", " /\\") if self.existential else ("forall", " ->")
        scalars: list[tuple[str, str]] = []
        for variable in [*self.variables, None]:
            if variable and variable.type != "list R":
                scalars.append((variable.name, variable.type))
                continue
            if scalars:
                listed = binders(scalars)
                lines.append(f"{word} {listed if ') (' in listed else listed[1:-1]},")
                scalars = []
            if variable:
                length = f"length {variable.name} = {len(entries(variable.value))}%nat"
                lines.append(f"{word} {variable.name} : list R, {length}{link}")
        body = self.body
        while body.kind == "Implies":
            lines.append(f"{self.printer(body.parts[0]).within(IMPLIES - 1)} ->")
            body = body.parts[1]
        return "\n  ".join(["Definition claim : Prop :=", *lines, f"{self.printer(body).text}."])

    def range_of(self, name: str) -> str:
        (sequence,) = (s for s in self.definitions.sequences.values() if s.name == name)
        index = self.definitions.names.local("k")
        entry = sequence.symbol.show(Text(index))
        return f"(forall {index}, {Printer((), [entry])(sequence.range).text})"


def fixed_coordinates(finding: Finding) -> set[str]:
    """The variables that the kernel's goals take one value at a time."""
    return {
        name
        for goal in finding.goals.goals
        for name, shown in zip(goal.names, goal.shown, strict=False)
        if shown.is_constant
    }


def state(finding: Finding) -> Statement:
    claim = finding.goals.claim
    if finding.id == "best":
        raise NotCovered("a lower bound over a class of competitors")
    if finding.id not in ("claim", "error"):
        raise NotCovered("the catalogue's results; proofs/coq has those that are machine-checked")
    own = re.findall(r"[^\W\d]\w*'*", " ".join([claim.text, *claim.networks]))
    typing: Typing | None = Typing()
    while typing:
        fixed = bool(fixed_coordinates(finding))
        definitions = Definitions(finding.goals, Names(own), typing, has_fixed=fixed)
        statement = _Stating(finding, definitions).statement()
        typing = typing.revised()
    return statement


class _Stating:
    def __init__(self, finding: Finding, definitions: Definitions) -> None:
        self._finding, self._definitions = finding, definitions
        self._counts: list[Text] = []
        self._reals: list[Text] = []
        self._printer = Printer(self._counts, self._reals)
        self._scope: dict[str, Value] = {}
        self._reader = Reader(definitions, self._scope, self._printer)
        self._variables: list[Variable] = []
        self._hypotheses: list[tuple[Tree, Tree]] = []  # each after what it needs to be defined

    def statement(self) -> Statement:
        claim, reader = self._finding.goals.claim, self._reader
        for declaration in claim.definitions:
            if isinstance(declaration, AnySequence):
                sequence = self._definitions.sequences[declaration.name.text]
                sequence.range = self._within(declaration.range)(real(0))
                if self._finding.verdict == "refuted":
                    sequence.pin(self._pinned(declaration.name.text))
        (condition,), existential = claim.conditions, claim.is_denied
        if isinstance(condition, SupError):
            body = self._error(condition)
        elif isinstance(condition, ForAll) and not condition.competitor:
            body = self._formula(condition)
        else:
            raise NotCovered("a claim about a class of competitors")
        body = every(reader.take_needs(), body)
        # Either way, a hypothesis's definedness stands where it makes the theorem say more.
        is_proved = self._finding.verdict == "proved"
        for needs, hypothesis in reversed(self._hypotheses):
            if existential:
                body = every(needs, hypothesis, body)
            elif is_proved:
                body = every(needs, implies(hypothesis, body))
            else:
                body = implies(needs, implies(hypothesis, body))
        return Statement(self._definitions, self._variables, body, self._printer, existential)

    def _pinned(self, name: str) -> dict[int, mpq]:
        given = self._finding.goals.interpreter.sequences.given
        return {index: value for (own, index), value in given.items() if own == name}

    def _assume(self, hypothesis: Tree) -> None:
        self._hypotheses.append((self._reader.take_needs(), hypothesis))

    def _formula(self, statement: ForAll) -> Tree:
        for binder in statement.binders:
            for name in binder.names:
                self._bind(name.text, binder)
        if statement.where:
            self._assume(self._reader.formula(statement.where))
        formula = statement.formula
        while (
            isinstance(formula, Connective) and formula.word == "implies" and not statement.exists
        ):
            self._assume(self._reader.formula(formula.parts[0]))
            formula = formula.parts[1]
        return self._reader.formula(formula)

    def _error(self, error: SupError) -> Tree:
        if error.limits:
            raise NotCovered("a target that stands for its limit at a point")
        reader, evidence = self._reader, self._finding.evidence
        x = [self._scalar(name, is_count=False) for name in error.variables]
        boxes = [
            [self._within(factor)(z) for factor, z in zip(self._coordinates(part), x, strict=True)]
            for part in error.domain.parts
        ]
        for hypothesis in [joined("Or", [every(*box) for box in boxes])] if boxes[1:] else boxes[0]:
            self._assume(hypothesis)
        approximants, targets = (
            flattened(list(map(reader.value, side))) for side in (error.approximants, error.targets)
        )
        if error.bound:
            bound = reader.scalar(error.bound)
        elif evidence.worst:
            bound = _rounded_up(evidence.worst.error.high)
        elif evidence.witness and evidence.witness.reason.startswith("it is false that"):
            return ALWAYS  # what fails is that both sides are defined
        else:
            raise NotCovered("an error that is unbounded")
        return every(
            *(
                compare(words.ABS(a - t), "<=", bound * words.ABS(t) if error.relative else bound)
                for a, t in zip(approximants, targets, strict=True)
            )
        )

    def _bind(self, name: str, binder: Binder) -> None:
        parts, typing = binder.domain.parts, self._definitions.typing
        if not parts[0].is_scalar:
            coordinates = list(map(self._coordinates, parts))
            x = self._vector(name, len(coordinates[0]))
            self._assume(joined("Or", [self._inside(x, factors) for factors in coordinates]))
            return
        factor = parts[0].factors[0]
        low = self._reader.scalar(factor.low) if factor.low and factor.integer else None
        is_natural = len(parts) == 1 and low and not factor.low_open and as_natural(low)
        if low and is_natural and typing.offer(name):
            high = factor.high and self._reader.scalar(factor.high)
            n = self._scalar(name, is_count=True)
            ends = [] if constant(low) == 0 else [self._at_most(name, low, n)]
            self._assume(every(*ends, self._at_most(name, n, high) if high else ALWAYS))
        else:
            ranges = [self._within(part.factors[0]) for part in parts]
            z = self._scalar(name, is_count=False)
            self._assume(joined("Or", [within(z) for within in ranges]))

    def _at_most(self, name: str, low: Tree, high: Tree) -> Tree:
        if not (as_natural(low) and as_natural(high)):
            return compare(low, "<=", high)
        counts = (self._definitions.typing.count(end, name) for end in (low, high))
        return Tree("UpTo", tuple(count.parts[0] for count in counts))

    def _scalar(self, own: str, *, is_count: bool) -> Tree:
        name = self._definitions.names.own(own, may_hide_successor=True)
        tree = natural(counter(len(self._counts), own)) if is_count else real(len(self._reals))
        (self._counts if is_count else self._reals).append(Text(name))
        self._scope[own] = tree
        self._variables.append(Variable(own, name, tree))
        return tree

    def _vector(self, own: str, length: int) -> Vector:
        name = self._definitions.names.own(own, may_hide_successor=True)
        x = Vector(real(len(self._reals) + i) for i in range(length))
        x.text = Text(name)
        self._reals += [applied("entry", x.text, Text(str(i + 1))) for i in range(length)]
        self._scope[own] = x
        self._variables.append(Variable(own, name, x))
        return x

    def _coordinates(self, domain: Domain) -> list[Factor]:
        factors = []
        for factor in domain.factors:
            power = factor.power and self._reader.scalar(factor.power)
            factors += [factor] * (whole_constant(power, "a dimension") if power else 1)
        return factors

    def _within(self, factor: Factor) -> Callable[[Tree], Tree]:
        low, high = (end and self._reader.scalar(end) for end in (factor.low, factor.high))
        return partial(_within, factor, low, high)

    def _inside(self, x: Vector, factors: Sequence[Factor]) -> Tree:
        if any(factor is not factors[0] for factor in factors):
            return every(*(self._within(f)(entry) for f, entry in zip(factors, x, strict=True)))
        within, t = self._within(factors[0]), self._definitions.names.local("t")
        one = within(replace(x[0], text=Text(t)))
        if one == ALWAYS or x.text is None:
            return ALWAYS
        tree = ALWAYS
        for entry in reversed(x):
            tree = Tree("And", (within(entry), tree))
        test = Text(f"fun {t} => {self._printer(one).text}", IMPLIES + 1)
        return replace(tree, text=applied("every", test, x.text))


def _within(factor: Factor, low: Tree | None, high: Tree | None, x: Tree) -> Tree:
    return every(
        is_integer(x) if factor.integer else ALWAYS,
        compare(low, "<" if factor.low_open else "<=", x) if low else ALWAYS,
        compare(x, "<" if factor.high_open else "<=", high) if high else ALWAYS,
    )


def _rounded_up(value: mpq) -> Tree:
    """A short fraction as it is, and any other to twelve digits."""
    if value.denominator < 2**10 or value.numerator == 1:
        return words.number(value)
    places = 1
    while value * 10**places < 10**11:
        places += 1
    digits = int(-(-value * 10**places // 1))
    if places <= 16:
        return Tree("Decimal", value=(digits, places))
    return Tree("Decimal", value=(digits, 11)) / words.raised(words.number(mpq(10)), places - 11)
