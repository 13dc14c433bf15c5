"""A claim in TeX, computed from the value that the kernel checks.

Every product has its sign, and brackets follow the order of operations in the checked program, so
that a formula can be read in one way only. A name of several letters is upright.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from ..claims.claim import Claim, SupError
from ..claims.expression import SIZES, Expression, Operation
from ..claims.literals import parse_literal
from ..claims.parser import parse_claim, parse_expression
from ..claims.syntax import (
    AnySequence,
    Bound,
    Choice,
    Comparison,
    Competitor,
    Declaration,
    Definition,
    Domain,
    Factor,
    Family,
    ForAll,
    Formula,
    Predicate,
    Union,
)
from ..kernel.errors import Rejected, require
from .markup import code, text

# What is OPEN, such as a maximum over an index, would seem to take in whatever follows it.
Level = IntEnum("Level", "OPEN SUM NEGATIVE QUOTIENT PRODUCT FRACTION POWER CALL ATOM")

_MOST_TEXT, _MOST_TEX = 2000, 4000  # characters in a claim, and in one of its formulas
_MOST_STOREYS = 4  # of exponents, past which the type is too small to read
_WIDEST_FRACTION = 32  # characters; a line cannot be broken inside one
_WIDEST_CASES = 56  # likewise
_MOST_NESTING = 12  # of what TeX reads recursively
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_NO_POLE = "whose denominator has no zero between the domain's ends"
_CLASSES = {  # by a class's name, or by a keyword that only it has
    "polynomials": "a polynomial of at most that degree",
    "powers": "a combination of those powers alone",
    "rational_functions": f"a quotient of polynomials of at most those degrees, {_NO_POLE}",
    "terms": f"a quotient of polynomials with at most so many terms in all, {_NO_POLE}",
    "piecewise": "made of at most so many polynomial pieces, which may jump, and are affine "
    "unless a degree is given",
    "relu_networks": "a ReLU network of at most those sizes, which may have skip connections",
}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin)(?![a-z])")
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
        blocks += [_display(setter.declaration(each)) for each in claim.definitions]
        if claim.premises:
            blocks += [
                "It is given, and proved, that",
                *(_display(setter.for_all(premise)) for premise in claim.premises),
                "Under those hypotheses:",
            ]
        for condition in claim.conditions:
            if isinstance(condition, ForAll):
                blocks.append(_display(setter.for_all(condition)))
                blocks += [gloss(condition.competitor)] if condition.competitor else []
            elif isinstance(condition, SupError):
                blocks.append(setter.sup_error(condition))
            else:
                blocks.append(_sentence(str(condition)))
    except Rejected:
        return []
    return blocks if any(block.startswith("```math") for block in blocks) else []


def displayed(part: Declaration | ForAll, claim: Claim) -> str:
    """One part of a claim as a Markdown block: a formula, or its text if that is too much."""
    setter = _Setter(claim)
    try:
        require(len(str(part)) <= _MOST_TEXT, "too long to typeset")
        for earlier in claim.definitions if setter.has_vectors else ():
            with suppress(Rejected):  # this notes whether it gives a vector
                setter.declaration(earlier)
        tex = setter.for_all(part) if isinstance(part, ForAll) else setter.declaration(part)
        return _display(tex)
    except Rejected:
        return code(str(part), whole=True)


def inline(source: str, claim: Claim) -> str:
    """An expression, or a formula with no binder, within a line. Any other text is set as code."""
    setter = _Setter(claim, has_vectors=False)
    with suppress(Rejected):
        require(len(source) <= _MOST_TEXT and "..." not in source, "it is not whole")
        if re.search("[<>=]|^integer[(]", source):
            return f"${setter.for_all(parse_claim(source)[1])}$"
        return f"${setter.part(parse_expression(source)).tex}$"
    return code(source)


def gloss(competitor: Competitor) -> str:
    """What a class holds, since a paper may count otherwise."""
    among = competitor.among
    keys = [key for key, _ in among.arguments if key in _CLASSES]
    name, words = _name(competitor.name.text), _CLASSES[keys[0] if keys else among.name.text]
    return f"Here ${name}$ is {words}. It has one input, and any real coefficients."


def _sentence(words: str) -> str:
    first, _, rest = words.replace("<=", "≤").replace(">=", "≥").partition(" ")
    return text(f"{first.capitalize() if len(first) > 1 else first} {rest}.")  # f is a name


def _display(tex: str) -> str:
    require(len(tex) <= _MOST_TEX, "too long to typeset")
    return f"```math\n{tex}\n```"


def _fenced(opening: str, tex: str, closing: str) -> str:
    # Not \left and \right, between which a line cannot be broken.
    if opening == "|" and "|" in tex and not _TALL.search(tex):  # or it would look like a norm
        return rf"\bigl| {tex} \bigr|"
    if r"\begin" in tex:
        return rf"\left{opening} {tex} \right{closing}"
    return (
        rf"\Bigl{opening} {tex} \Bigr{closing}" if _TALL.search(tex) else f"{opening}{tex}{closing}"
    )


def _width(tex: str) -> int:
    return len(re.sub(r"\\[a-zA-Z]+|[{}^_]", "", tex))


def _applied_to(head: str, parts: Sequence[str]) -> str:
    return head + _fenced("(", ", ".join(parts), ")") if parts else head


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
    base = f"{{{base}}}" if r"igr" in base else base
    return (
        f"{base}^{exponent.tex}"
        if exponent.level == Level.NEGATIVE
        else f"{base}^{{{exponent.tex}}}"
    )


def _quotient(top: _Part, bottom: _Part) -> tuple[str, Level]:
    width = max(_width(top.tex), _width(bottom.tex))
    # Of two bars above one another, either could be taken for the main one.
    if width > _WIDEST_FRACTION or r"\frac" in top.tex + bottom.tex:
        return f"{top.at(Level.POWER)} / {bottom.at(Level.POWER)}", Level.QUOTIENT
    return rf"\frac{{{top.tex}}}{{{bottom.tex}}}", Level.FRACTION


class _Setter:
    """It follows which values may be vectors, on which |x| and x·y would be misread."""

    def __init__(self, claim: Claim, *, has_vectors: bool = True) -> None:
        self._networks, self._vectors, self.has_vectors = claim.networks, set[str](), False
        self._own = {*claim.networks, *(each.name.text for each in claim.definitions)}
        if has_vectors:
            self._find_vectors(claim)

    def _find_vectors(self, claim: Claim) -> None:
        self._vectors = {name for name, graph in claim.networks.items() if len(graph.outputs) > 1}
        statements = [each for each in claim.conditions if isinstance(each, ForAll)]
        binders = [binder for statement in statements for binder in statement.binders]
        vectors = [b for b in binders if not all(part.is_scalar for part in b.domain.parts)]
        self._vectors |= {name.text for binder in vectors for name in binder.names}
        expressions = [e for each in (*claim.definitions, *statements) for e in each.expressions]
        kinds = {operation.kind for each in expressions for operation in each.operations}
        self.has_vectors = bool(self._vectors) or "vector" in kinds

    def declaration(self, declared: Declaration) -> str:
        name = declared.name.text
        if isinstance(declared, AnySequence):
            values = self._factor(declared.range, is_alone=True)
            return rf"\text{{let }} {_name(name)} \text{{ be any sequence in }} {values}"
        inputs = [token.text for token in declared.inputs] if isinstance(declared, Family) else []
        parameters, outside = [token.text for token in declared.parameters], self._vectors
        self._vectors = outside | set([*parameters, *inputs] if self.has_vectors else ())
        body = self.part(declared.body)
        self._vectors = outside | {name} if body.is_vector else outside
        shown, word = list(map(_name, parameters)), "network"
        if isinstance(declared, Definition):
            shown[:1] = [f"{shown[0]} + 1"] if declared.successor else shown[:1]
            shown, word = shown if declared.start is None else [str(declared.start), *shown], "let"
        head = _applied_to(_applied_to(_name(name), shown), list(map(_name, inputs)))
        return rf"\text{{{word} }} {head} = {body.tex}"

    def for_all(self, statement: ForAll) -> str:
        binders = r",\ ".join(
            rf"{', '.join(_name(name.text) for name in b.names)} \in {self._domain(b.domain)}"
            for b in statement.binders
        )
        if competitor := statement.competitor:
            among = competitor.among
            sizes = [
                rf"\mathrm{{{key}}} = {self.part(size).tex}" if key else self.part(size).tex
                for key, size in among.arguments
            ]
            member = (
                rf"{_name(competitor.name.text)} \in {_applied_to(_name(among.name.text), sizes)}"
            )
            binders = rf"{binders},\ {member}" if binders else member
        where = rf" \text{{ where }} {self._formula(statement.where)}" if statement.where else ""
        quantifier = r"\exists" if statement.exists else r"\forall"
        opening = rf"{quantifier} {binders}{where} : \quad " if binders else ""
        return opening + self._formula(statement.formula)

    def sup_error(self, condition: SupError) -> str:
        names = ", ".join(map(_name, condition.variables))
        a, t = (self._listed(side) for side in (condition.approximants, condition.targets))
        error = self._call(
            "abs", [_Part(f"{a.tex} - {t.at(Level.QUOTIENT)}", is_vector=a.is_vector)]
        )
        bound = (
            self.part(condition.bound) if condition.bound else _Part(r"\text{the certified bound}")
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
        first, *others = parts = list(map(self.part, expressions))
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
        low = self.part(factor.low).tex if factor.low else r"{-\infty}"
        high = self.part(factor.high).tex if factor.high else r"\infty"
        tex = _fenced("[("[factor.low_open], f"{low}, {high}", "])"[factor.high_open])
        if factor.is_range:  # not {a, ..., b}, since the ends need not be whole
            tex = (
                rf"\mathbb{{Z}} \cap {tex}"
                if is_alone
                else _fenced("(", rf"\mathbb{{Z}} \cap {tex}", ")")
            )
        elif factor.low is None and factor.high is None:
            tex = r"\mathbb{Z}" if factor.integer else r"\mathbb{R}"
        return _raised(tex, self.part(factor.power)) if factor.power else tex

    def _formula(self, formula: Formula, *, is_inner: bool = False) -> str:
        if isinstance(formula, Comparison):
            signs = ["", *(f" {_SIGNS.get(sign.text, sign.text)} " for sign in formula.relations)]
            return "".join(s + self.part(e).tex for s, e in zip(signs, formula.sides, strict=True))
        if isinstance(formula, Predicate):
            argument = self.part(formula.argument)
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

    def part(self, expression: Expression) -> _Part:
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
            or (kind in ("where", "bound") and self.has_vectors)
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
                network = _applied_to(_name(name), [part.tex for part in parts])
                return _applied_to(rf"\mathrm{{{operation.kind}}}", [network]), Level.ATOM
            case "member", _:
                texs, count = [part.tex for part in parts], int(operation.value)
                return _applied_to(_applied_to(_name(name), texs[:count]), texs[count:]), Level.CALL
            case "bound", _ if operation.bound:
                return self._bound(name, operation.bound)
            case "call", [part] if name == "factorial" and name not in self._own:
                return f"{part.at(Level.ATOM)}!", Level.POWER
            case "call", [top, bottom] if name == "binomial" and name not in self._own:
                return rf"\binom{{{top.tex}}}{{{bottom.tex}}}", Level.ATOM
            case "call", _:
                # sin(x)² could be the sine of a square, so only a closed sign needs no bracket.
                tex = self._call(name, parts)
                return tex, Level.ATOM if tex.endswith(("|", "floor", "ceil")) else Level.CALL
            case "iterate", [count, *arguments]:
                inner = _fenced("(", ", ".join(part.tex for part in arguments), ")")
                return rf"{_name(name)}^{{\circ {count.at(Level.POWER)}}}{inner}", Level.POWER
            case "where", _ if operation.choice:
                return self._choice(operation.choice)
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
                return first.at(Level.SUM) + "".join(terms), Level.SUM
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

    def _bound(self, kind: str, bound: Bound) -> tuple[str, Level]:
        name, body, factor = _name(bound.name.text), self.part(bound.body), bound.domain.factors[0]
        whole = Union((bound.domain, *bound.others))
        low, high = (end and self.part(end).tex for end in (factor.low, factor.high))
        is_interval = len(whole.parts) == 1 and bound.domain.is_scalar and low and high
        if kind == "integral":
            limits = f"_{{{low}}}^{{{high}}}" if is_interval else f"_{{{self._domain(whole)}}}"
            return rf"\int{limits} {body.at(Level.QUOTIENT)} \, d{name}", Level.QUOTIENT
        if not (is_interval and factor.integer):
            limits = rf"_{{{name} \in {self._domain(whole)}}}"
        elif kind in ("sum", "prod"):
            limits = f"_{{{name}={low}}}^{{{high}}}"
        else:
            limits = rf"_{{{name}={low}, \ldots, {high}}}"
        tex = f"\\{kind}{limits} {body.at(Level.QUOTIENT)}"
        return tex, Level.QUOTIENT if kind == "sum" and body.level > Level.OPEN else Level.OPEN

    def _choice(self, choice: Choice) -> tuple[str, Level]:
        condition = self._formula(choice.condition)
        if (choice.first.text, choice.second.text) == ("1", "0"):
            return r"\mathbf{1}" + _fenced("[", condition, "]"), Level.CALL
        rows, last = [(self.part(choice.first).tex, rf"\text{{if }} {condition}")], choice.second
        while len(last.program) == 1 and (inner := last.program[0].choice):
            condition, last = rf"\text{{else if }} {self._formula(inner.condition)}", inner.second
            rows.append((self.part(inner.first).tex, condition))
        rows.append((self.part(last).tex, r"\text{otherwise}"))
        if sum(max(map(_width, column)) for column in zip(*rows, strict=True)) > _WIDEST_CASES:
            return _fenced("(", r",\ ".join(rf"{v} \ {c}" for v, c in rows), ")"), Level.ATOM
        lines = r" \\ ".join(f"{{{value}}} & {case}" for value, case in rows)
        return rf"\left\{{ \begin{{array}}{{ll}} {lines} \end{{array}} \right.", Level.OPEN

    def _call(self, name: str, parts: list[_Part]) -> str:
        inner = ", ".join(part.tex for part in parts)
        if name == "abs" and not parts[0].is_vector:
            return _fenced("|", inner, "|")
        return (
            _ENCLOSING[name] % inner
            if name in _ENCLOSING
            else _name(name) + _fenced("(", inner, ")")
        )
