"""Formulas, domains and definitions as values. `str` gives the text that reads back as each."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .expression import Expression
from .tokens import Token


@dataclass(frozen=True)
class Comparison:
    """Each relation holds between its two neighbours."""

    sides: tuple[Expression, ...]
    relations: tuple[Token, ...]

    def __str__(self) -> str:
        pairs = zip(self.relations, self.sides[1:], strict=True)
        return self.sides[0].text + "".join(f" {sign.text} {side.text}" for sign, side in pairs)


@dataclass(frozen=True)
class Predicate:
    """The language has only `integer`. The papers' premises also say `defined`."""

    name: Literal["integer", "defined"]
    argument: Expression

    def __str__(self) -> str:
        text = self.argument.text
        return f"integer({text})" if self.name == "integer" else f"{text} is defined"


@dataclass(frozen=True)
class Connective:
    """`not` has one part, `implies` two, and the others two or more."""

    word: str
    parts: tuple[Formula, ...]

    @cached_property
    def depth(self) -> int:
        return 1 + max(part.depth if isinstance(part, Connective) else 0 for part in self.parts)

    def __str__(self) -> str:
        # Every nested connective is bracketed, so that no reader needs a table of precedence.
        if self.word == "not":
            return f"not ({self.parts[0]})"
        texts = (f"({p})" if isinstance(p, Connective) else str(p) for p in self.parts)
        return f" {self.word} ".join(texts)


Formula = Comparison | Predicate | Connective


@dataclass(frozen=True)
class Factor:
    """An interval of reals or integers, or a power of one. A missing end is infinite."""

    low: Expression | None
    high: Expression | None
    low_open: bool = False
    high_open: bool = False
    integer: bool = False
    power: Expression | None = None

    @property
    def is_range(self) -> bool:
        return self.integer and bool(self.low or self.high)

    @property
    def expressions(self) -> list[Expression]:
        return [part for part in (self.low, self.high, self.power) if part]

    def __str__(self) -> str:
        low, high = self.low.text if self.low else "-inf", self.high.text if self.high else "inf"
        if self.is_range:
            text = f"({low}..{high})" if self.power else f"{low}..{high}"
        elif self.low is None and self.high is None:
            text = "Z" if self.integer else "R"
        else:
            text = f"{'(' if self.low_open else '['}{low},{high}{')' if self.high_open else ']'}"
        return f"{text}^{self.power.text}" if self.power else text


@dataclass(frozen=True)
class Domain:
    """A product of intervals. Its points are vectors, unless it is one interval."""

    factors: tuple[Factor, ...]

    @property
    def is_scalar(self) -> bool:
        return len(self.factors) == 1 and self.factors[0].power is None

    @property
    def is_finite_range(self) -> bool:
        first = self.factors[0]
        return self.is_scalar and first.integer and bool(first.low and first.high)

    def __str__(self) -> str:
        if len(self.factors) == 1:
            return str(self.factors[0])
        return " x ".join(f"({f})" if f.is_range and not f.power else str(f) for f in self.factors)


@dataclass(frozen=True)
class Binder:
    names: tuple[Token, ...]
    domain: Domain

    def __str__(self) -> str:
        return f"{', '.join(name.text for name in self.names)} in {self.domain}"


@dataclass(frozen=True)
class ForAll:
    """`witness` is how a counterexample is reported, where that is not by the variables."""

    binders: tuple[Binder, ...]
    where: Formula | None
    formula: Formula
    witness: tuple[Expression, ...] = ()

    @property
    def expressions(self) -> list[Expression]:
        factors = [factor for binder in self.binders for factor in binder.domain.factors]
        found = [end for factor in factors for end in factor.expressions]
        stack = [self.formula, *filter(None, [self.where])]
        while stack:
            match stack.pop():
                case Comparison(sides):
                    found += sides
                case Predicate(_, argument):
                    found.append(argument)
                case Connective(_, parts):
                    stack += parts
        return found

    def __str__(self) -> str:
        if not self.binders:
            return str(self.formula)
        where = f" where {self.where}" if self.where else ""
        return f"forall {', '.join(map(str, self.binders))}{where}: {self.formula}"


@dataclass(frozen=True)
class Definition:
    """A constant, or a function of its parameters. It may use earlier definitions."""

    name: Token
    parameters: tuple[Token, ...]
    body: Expression

    def __str__(self) -> str:
        parameters = f"({', '.join(p.text for p in self.parameters)})" if self.parameters else ""
        return f"let {self.name.text}{parameters} = {self.body.text}"
