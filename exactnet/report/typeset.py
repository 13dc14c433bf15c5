"""A claim in TeX, computed from the value that the kernel checks.

Every product has its sign, and brackets follow the order of operations in the checked program, so
that a formula can be read in one way only. A name of several letters is upright.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ..claims.claim import Claim, SupError
from ..claims.expression import SIZES, Expression, Operation
from ..claims.literals import parse_literal
from ..claims.parser import parse_expression
from ..claims.syntax import (
    Comparison,
    Declaration,
    Definition,
    Domain,
    Factor,
    ForAll,
    Formula,
    Predicate,
    Union,
)
from ..kernel.errors import Rejected, require
from .markup import text

Level = IntEnum("Level", "SUM NEGATIVE QUOTIENT PRODUCT FRACTION POWER CALL ATOM")

_MOST_TEXT, _MOST_TEX = 2000, 4000  # characters in a claim, and in one of its formulas
_MOST_STOREYS = 4  # of exponents, past which the type is too small to read
_WIDEST_FRACTION = 32  # characters; a line cannot be broken inside one
_MOST_NESTING = 12  # of what TeX reads recursively
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_ENCLOSING = {
    "sqrt": r"\sqrt{%s}",
    "floor": r"\left\lfloor %s \right\rfloor",
    "ceil": r"\left\lceil %s \right\rceil",
}


class _Part(NamedTuple):
    """Some TeX, and how tightly it binds. A negative one is {-...}, so that its sign is unary."""

    tex: str
    level: Level = Level.ATOM
    storeys: int = 0
    nesting: int = 0
    is_vector: bool = False  # or it may be

    def at(self, level: Level) -> str:
        return self.tex if self.level >= level else _fenced("(", self.tex, ")")


def typeset(claim: Claim) -> list[str]:
    """Markdown blocks, in the order of the claim's text. None, if there is too much to typeset."""
    if len(claim.text) > _MOST_TEXT:
        return []
    setter, subject = _Setter(claim), claim.subject
    opening = [str(subject) if subject and subject.gates else "", claim.preamble]
    blocks = [_sentence(words) for words in opening if words]
    try:
        blocks += map(setter.definition, claim.definitions)
        if claim.premises:
            blocks += [
                "It is given, and proved, that",
                *map(setter.for_all, claim.premises),
                "Under those hypotheses:",
            ]
        for condition in claim.conditions:
            if isinstance(condition, ForAll):
                blocks.append(setter.for_all(condition))
            elif isinstance(condition, SupError):
                blocks.append(setter.sup_error(condition))
            else:
                blocks.append(_sentence(str(condition)))
    except Rejected:
        return []
    return blocks if any(block.startswith("```math") for block in blocks) else []


def _sentence(words: str) -> str:
    first, _, rest = words.replace("<=", "≤").replace(">=", "≥").partition(" ")
    return text(f"{first.capitalize() if len(first) > 1 else first} {rest}.")  # f is a name


def _display(tex: str) -> str:
    require(len(tex) <= _MOST_TEX, "too long to typeset")
    return f"```math\n{tex}\n```"


def _fenced(opening: str, tex: str, closing: str) -> str:
    # Not \left and \right, between which a line cannot be broken.
    return (
        rf"\Bigl{opening} {tex} \Bigr{closing}" if r"\frac" in tex else f"{opening}{tex}{closing}"
    )


def _name(name: str) -> str:
    """x1 has a subscript. So that they differ from it, x_1 and x[1] stay as they are."""
    if name.startswith("sha256:"):
        return rf"\mathrm{{network}}_{{\text{{{name[7:19]}}}}}"
    if re.fullmatch("[^_][0-9]+", name):
        return f"{{{name[0]}_{{{name[1:]}}}}}"
    stem = name.rstrip("'").replace("_", r"\_")
    tex = r"\pi" if name == "pi" else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
    return f"{{{tex}{name[name.index(chr(39)) :]}}}" if name.endswith("'") else tex


def _number(operation: Operation) -> tuple[str, Level]:
    literal = operation.token.text
    require(parse_literal(literal) == operation.value, "this number has no literal")
    match = re.fullmatch(r"([0-9]*)(\.[0-9]+)?\.?(?:[eE]\+?(-?[0-9]+))?", literal)
    if match is None:  # such as 0x1p-3, whose minus must not be spaced like a difference
        return rf"\texttt{{{literal}}}", Level.FRACTION
    digits, power = (match[1] or "0") + (match[2] or ""), f"10^{{{match[3]}}}"
    if match[3] is None:
        return digits, Level.ATOM
    return (power, Level.POWER) if digits == "1" else (rf"{digits} \cdot {power}", Level.PRODUCT)


def _raised(base: str, exponent: _Part) -> str:
    # A browser leaves a tall bracket small if the exponent sits on it alone.
    base = f"{{{base}}}" if r"\Bigr" in base else base
    return (
        f"{base}^{exponent.tex}"
        if exponent.level == Level.NEGATIVE
        else f"{base}^{{{exponent.tex}}}"
    )


def _quotient(top: _Part, bottom: _Part) -> tuple[str, Level]:
    width = max(len(re.sub(r"\\[a-zA-Z]+|[{}^_]", "", part.tex)) for part in (top, bottom))
    # Of two bars above one another, either could be taken for the main one.
    if width > _WIDEST_FRACTION or r"\frac" in top.tex + bottom.tex:
        return f"{top.at(Level.POWER)} / {bottom.at(Level.POWER)}", Level.QUOTIENT
    return rf"\frac{{{top.tex}}}{{{bottom.tex}}}", Level.FRACTION


class _Setter:
    """It follows which values may be vectors, on which |x| and x·y would be misread."""

    def __init__(self, claim: Claim) -> None:
        self._networks = claim.networks
        self._vectors = {name for name, graph in claim.networks.items() if len(graph.outputs) > 1}
        statements = [each for each in claim.conditions if isinstance(each, ForAll)]
        binders = [binder for statement in statements for binder in statement.binders]
        vectors = [b for b in binders if not all(part.is_scalar for part in b.domain.parts)]
        self._vectors |= {name.text for binder in vectors for name in binder.names}
        expressions = [d.body for d in claim.definitions if isinstance(d, Definition)] + [
            e for s in statements for e in s.expressions
        ]
        kinds = {operation.kind for each in expressions for operation in each.program}
        self._has_vectors = bool(self._vectors) or "vector" in kinds

    def definition(self, definition: Declaration) -> str:
        if (
            not isinstance(definition, Definition)
            or definition.successor
            or definition.start is not None
        ):
            raise Rejected("it has no typeset form")
        parameters, outside = [p.text for p in definition.parameters], self._vectors
        self._vectors = outside | set(parameters if self._has_vectors else ())
        body, name = self._part(definition.body), definition.name.text
        self._vectors = outside | {name} if body.is_vector else outside
        arguments = f"({', '.join(map(_name, parameters))})" if parameters else ""
        return _display(rf"\text{{let }} {_name(name)}{arguments} = {body.tex}")

    def for_all(self, statement: ForAll) -> str:
        binders = r",\ ".join(
            rf"{', '.join(_name(name.text) for name in b.names)} \in {self._domain(b.domain)}"
            for b in statement.binders
        )
        where = rf" \text{{ where }} {self._formula(statement.where)}" if statement.where else ""
        quantifier = r"\exists" if statement.exists else r"\forall"
        opening = rf"{quantifier} {binders}{where} : \quad " if binders else ""
        return _display(opening + self._formula(statement.formula))

    def sup_error(self, condition: SupError) -> str:
        names = ", ".join(map(_name, condition.variables))
        a, t = (self._listed(side) for side in (condition.approximants, condition.targets))
        error = self._call(
            "abs", [_Part(f"{a.tex} - {t.at(Level.QUOTIENT)}", is_vector=a.is_vector)]
        )
        bound = (
            self._part(condition.bound) if condition.bound else _Part(r"\text{the certified bound}")
        )
        most = (
            rf"{bound.at(Level.PRODUCT)} \cdot {self._call('abs', [t])}"
            if condition.relative
            else bound.tex
        )
        point = f"({names})" if len(condition.variables) > 1 else names
        return _display(
            rf"\forall {point} \in {self._domain(condition.domain)} : \quad {error} \le {most}"
        )

    def _listed(self, expressions: Sequence[Expression]) -> _Part:
        first, *others = parts = list(map(self._part, expressions))
        return (
            _Part(_fenced("[", ", ".join(p.tex for p in parts), "]"), is_vector=True)
            if others
            else first
        )

    def _domain(self, domain: Domain | Union) -> str:
        return r" \cup ".join(
            r" \times ".join(self._factor(factor, part.is_scalar) for factor in part.factors)
            for part in domain.parts
        )

    def _factor(self, factor: Factor, is_alone: bool) -> str:
        low = self._part(factor.low).tex if factor.low else r"{-\infty}"
        high = self._part(factor.high).tex if factor.high else r"\infty"
        tex = _fenced("[("[factor.low_open], f"{low}, {high}", "])"[factor.high_open])
        if factor.is_range:  # not {a, ..., b}, since the ends need not be whole
            tex = (
                rf"\mathbb{{Z}} \cap {tex}"
                if is_alone
                else _fenced("(", rf"\mathbb{{Z}} \cap {tex}", ")")
            )
        elif factor.low is None and factor.high is None:
            tex = r"\mathbb{Z}" if factor.integer else r"\mathbb{R}"
        return _raised(tex, self._part(factor.power)) if factor.power else tex

    def _formula(self, formula: Formula, *, is_inner: bool = False) -> str:
        if isinstance(formula, Comparison):
            signs = ["", *(f" {_SIGNS.get(sign.text, sign.text)} " for sign in formula.relations)]
            return "".join(s + self._part(e).tex for s, e in zip(signs, formula.sides, strict=True))
        if isinstance(formula, Predicate):
            argument = self._part(formula.argument)
            is_call = formula.name != "defined"
            return (
                self._call(formula.name, [argument])
                if is_call
                else rf"{argument.tex} \text{{ is defined}}"
            )
        if formula.word == "not":
            tex = r"\text{not }" + _fenced("(", self._formula(formula.parts[0]), ")")
        else:
            word = (
                r" \Rightarrow " if formula.word == "implies" else rf" \text{{ {formula.word} }} "
            )
            tex = word.join(self._formula(part, is_inner=True) for part in formula.parts)
        return _fenced("(", tex, ")") if is_inner else tex

    def _part(self, expression: Expression) -> _Part:
        if [operation.kind for operation in expression.program] == ["number"]:
            expression = parse_expression(expression.text)  # a statement may spell it as 2^-10
        stack: list[_Part] = []
        for operation in expression.program:
            start = len(stack) - operation.arity
            stack[start:] = [self._applied(operation, stack[start:])]
        return stack[0]

    def _applied(self, operation: Operation, parts: list[_Part]) -> _Part:
        kind, name = operation.kind, operation.token.text
        if kind == "group":
            return parts[0]
        is_number = kind == "index" or name in (*self._networks, "max", "min", "sum", "prod")
        is_number = is_number or name in ("dot", "norm")
        is_vector = (
            kind == "vector"
            or (kind == "where" and self._has_vectors)
            or (name in self._vectors and kind not in SIZES)
            or (any(p.is_vector for p in parts) and not is_number)
        )
        storeys = max((part.storeys for part in parts), default=0) + (kind == "^")
        nests = kind in ("negate", "iterate") or name in _ENCLOSING
        nesting = max((part.nesting for part in parts), default=0) + nests
        require(storeys <= _MOST_STOREYS and nesting <= _MOST_NESTING, "too deep to typeset")
        return _Part(*self._tex(operation, parts), storeys, nesting, is_vector)

    def _tex(self, operation: Operation, parts: list[_Part]) -> tuple[str, Level]:
        name = operation.token.text
        match operation.kind, parts:
            case "number", _:
                return _number(operation)
            case "name", _:
                return _name(name), Level.POWER if name.endswith("'") else Level.ATOM
            case "width" | "depth" | "size", _:
                return rf"\mathrm{{{operation.kind}}}({_name(name)})", Level.ATOM
            case "call", _:
                # sin(x)² could be the sine of a square, so only a closed sign needs no bracket.
                tex = self._call(name, parts)
                return tex, Level.ATOM if tex.endswith(("|", "floor", "ceil")) else Level.CALL
            case "iterate", [count, *arguments]:
                inner = _fenced("(", ", ".join(part.tex for part in arguments), ")")
                return rf"{_name(name)}^{{\circ {count.at(Level.POWER)}}}{inner}", Level.POWER
            case "where", _ if choice := operation.choice:
                values = (self._part(value).tex for value in (choice.first, choice.second))
                inner = ", ".join([self._formula(choice.condition), *values])
                return _name(name) + _fenced("(", inner, ")"), Level.CALL
            case "vector", _:
                return _fenced("[", ", ".join(part.tex for part in parts), "]"), Level.ATOM
            case "index", [vector, index]:
                return vector.at(Level.CALL) + _fenced("[", index.tex, "]"), Level.ATOM
            case "negate", [part]:
                return f"{{-{part.at(Level.QUOTIENT)}}}", Level.NEGATIVE
            case "sum", [first, *others]:
                terms = (
                    f" - {p.tex[2:-1]}"
                    if p.level == Level.NEGATIVE
                    else f" + {p.at(Level.QUOTIENT)}"
                    for p in others
                )
                return first.tex + "".join(terms), Level.SUM
            case "*", [left, right]:
                sign = r"\odot" if left.is_vector and right.is_vector else r"\cdot"
                if left.level == Level.NEGATIVE and "/" not in left.tex:
                    return f"{left.tex[:-1]} {sign} {right.at(Level.PRODUCT)}}}", Level.NEGATIVE
                return f"{left.at(Level.PRODUCT)} {sign} {right.at(Level.PRODUCT)}", Level.PRODUCT
            case "/", [top, bottom]:
                return _quotient(top, bottom)
            case "^", [base, exponent]:
                return _raised(base.at(Level.ATOM), exponent), Level.POWER
        raise Rejected(f"{operation.kind} has no typeset form")

    def _call(self, name: str, parts: list[_Part]) -> str:
        inner = ", ".join(part.tex for part in parts)
        if name == "abs" and not parts[0].is_vector:
            return _fenced("|", inner, "|")
        return (
            _ENCLOSING[name] % inner
            if name in _ENCLOSING
            else _name(name) + _fenced("(", inner, ")")
        )
