"""Formulas, domains and definitions as values. `str` gives the text that reads back as each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .expression import Expression, Operation
from .tokens import Token

MEASURES = ("sup", "integral")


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
    """The language has `integer` and `layered`. The papers' premises also say `defined`."""

    name: Literal["integer", "layered", "defined"]
    argument: Expression

    def __str__(self) -> str:
        text = self.argument.text
        return f"{text} is defined" if self.name == "defined" else f"{self.name}({text})"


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


def expressions_in(formula: Formula) -> list[Expression]:
    if isinstance(formula, Connective):
        return [expression for part in formula.parts for expression in expressions_in(part)]
    return list(formula.sides) if isinstance(formula, Comparison) else [formula.argument]


@dataclass(frozen=True)
class Choice:
    """The first value where the condition holds, and the second elsewhere."""

    condition: Formula
    first: Expression
    second: Expression

    @property
    def expressions(self) -> list[Expression]:
        return [*expressions_in(self.condition), self.first, self.second]

    def __str__(self) -> str:
        return f"where({self.condition}, {self.first.text}, {self.second.text})"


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
    def parts(self) -> tuple[Domain, ...]:
        return (self,)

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
class Union:
    """Of two or more domains, which may overlap."""

    parts: tuple[Domain, ...]

    def __str__(self) -> str:
        return " U ".join(map(str, self.parts))


@dataclass(frozen=True)
class Binder:
    names: tuple[Token, ...]
    domain: Domain | Union

    @property
    def factors(self) -> list[Factor]:
        return [factor for part in self.domain.parts for factor in part.factors]

    def __str__(self) -> str:
        return f"{', '.join(name.text for name in self.names)} in {self.domain}"


@dataclass(frozen=True)
class Bound:
    """What a sum, or the like, holds: `k in 1..n: body`. Only sup and integral have `others`."""

    name: Token
    domain: Domain
    body: Expression
    others: tuple[Domain, ...] = ()  # in a union with the domain

    @property
    def expressions(self) -> list[Expression]:
        factors = (factor for part in (self.domain, *self.others) for factor in part.factors)
        return [*(end for factor in factors for end in factor.expressions), self.body]

    def __str__(self) -> str:
        return f"{self.name.text} in {Union((self.domain, *self.others))}: {self.body.text}"


@dataclass(frozen=True)
class Among:
    """A class of functions, such as piecewise(8, degree=2). A keyword may be empty."""

    name: Token
    arguments: tuple[tuple[str, Expression], ...]

    def __str__(self) -> str:
        texts = (f"{key}={value.text}" if key else value.text for key, value in self.arguments)
        return f"{self.name.text}({', '.join(texts)})" if self.arguments else self.name.text


@dataclass(frozen=True)
class Competitor:
    """The binder of a function. It comes after all the others, which its class may read."""

    name: Token
    among: Among

    def __str__(self) -> str:
        return f"{self.name.text} in {self.among}"


@dataclass(frozen=True)
class ForAll:
    """`witness` is how a counterexample is reported, where that is not by the variables.

    If it says `exists`, its goals are the opposite claim's, and so the verdicts change places.
    """

    binders: tuple[Binder, ...]
    where: Formula | None
    formula: Formula
    witness: tuple[Expression, ...] = ()
    exists: bool = False
    competitor: Competitor | None = None

    @property
    def has_measures(self) -> bool:
        """Whether it has a sup or an integral, or a competitor that needs one."""
        measures = (o for o in self.holders if o.bound and o.token.text in MEASURES)
        return bool(self.competitor) or any(measures)

    @cached_property
    def holders(self) -> Sequence[Operation]:
        """The sums and choices that stand in no other."""
        return [o for e in self.expressions for o in e.program if o.bound or o.choice]

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(name.text for binder in self.binders for name in binder.names)

    @cached_property
    def other_names(self) -> frozenset[str]:
        """Those outside its sums and choices, apart from its variables."""
        tokens = [o.token for e in self.expressions for o in e.program]
        return frozenset([token.text for token in tokens if token.kind == "name"]) - self.variables

    @cached_property
    def expressions(self) -> Sequence[Expression]:
        ends = [end for b in self.binders for factor in b.factors for end in factor.expressions]
        ends += [size for _, size in self.competitor.among.arguments] if self.competitor else []
        formulas = filter(None, [self.where, self.formula])
        return ends + [expression for part in formulas for expression in expressions_in(part)]

    def __str__(self) -> str:
        binders = [*self.binders, *filter(None, [self.competitor])]
        if not binders:
            return str(self.formula)
        where = f" where {self.where}" if self.where else ""
        quantifier = "exists" if self.exists else "forall"
        return f"{quantifier} {', '.join(map(str, binders))}{where}: {self.formula}"


@dataclass(frozen=True)
class Definition:
    """A constant, a function of its parameters, or one clause of a recursion.

    A base clause has the constant `start` before its parameters. The other clause has the counter
    as its first parameter, written as m or, if it is a `successor`, as m+1.
    """

    name: Token
    parameters: tuple[Token, ...]
    body: Expression
    start: int | None = None
    successor: bool = False

    @property
    def expressions(self) -> list[Expression]:
        return [self.body]

    @property
    def names(self) -> set[str]:
        """Those that it mentions, and does not bind."""
        return self.body.names - {parameter.text for parameter in self.parameters}

    @property
    def head(self) -> str:
        texts = [parameter.text for parameter in self.parameters]
        if self.successor:
            texts[0] += "+1"
        if self.start is not None:
            texts.insert(0, str(self.start))
        return f"{self.name.text}({', '.join(texts)})" if texts else self.name.text

    def __str__(self) -> str:
        return f"let {self.head} = {self.body.text}"


@dataclass(frozen=True)
class AnySequence:
    """The claim is about every choice of a[1], a[2], ... in this range."""

    name: Token
    range: Factor

    @property
    def expressions(self) -> list[Expression]:
        return self.range.expressions

    @property
    def names(self) -> set[str]:
        return {name for end in self.range.expressions for name in end.names}

    def __str__(self) -> str:
        return f"sequence {self.name.text} in {self.range}"


@dataclass(frozen=True)
class Family:
    """A network of the inputs for each value of the parameters."""

    name: Token
    parameters: tuple[Token, ...]
    inputs: tuple[Token, ...]
    body: Expression

    @property
    def expressions(self) -> list[Expression]:
        return [self.body]

    @property
    def names(self) -> set[str]:
        return self.body.names - {token.text for token in (*self.parameters, *self.inputs)}

    def __str__(self) -> str:
        lists = (", ".join(t.text for t in part) for part in (self.parameters, self.inputs) if part)
        return f"network {self.name.text}({')('.join(lists)}) = {self.body.text}"


Declaration = Definition | AnySequence | Family
