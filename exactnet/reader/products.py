"""Between two vectors, · is the dot product and × is refused. Only values show what is a vector."""

from collections.abc import Callable, Sequence

from ..claims.claim import Claim
from ..claims.expression import Expression, Operation
from ..claims.goals import Goals
from ..claims.interpreter import Interpreter
from ..claims.parser import parse_declaration, parse_expression
from ..claims.syntax import Declaration
from ..claims.tokens import Token
from ..claims.values import Scope, Value, entries
from ..claims.words import RESERVED
from ..kernel import limits
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.terms import Terms
from ..kernel.work import metered, part
from .brackets import CLOSERS, OPENERS, ends_value
from .lexer import standing_for
from .names import CROSS, DOT

Tokens = list[Token]


class _Probe(Interpreter):
    """It notes, for each ·, whether vectors stand on both sides."""

    def __init__(self, claim: Claim, terms: Terms) -> None:
        self.is_dot: dict[int, bool] = {}  # by the token's identity
        super().__init__(claim, terms)

    def _apply(self, operation: Operation, values: list[Value], scope: Scope) -> Value:
        value, sign = super()._apply(operation, values, scope), operation.token
        if sign.kind not in (DOT, CROSS):
            return value
        is_dot = all(isinstance(side, tuple) for side in values)
        require(
            not (is_dot and sign.kind == CROSS),
            "× between vectors is ambiguous; write dot(u, v), or u*v for entry by entry",
        )
        is_same = self.is_dot.setdefault(id(sign), is_dot) == is_dot
        require(is_same, "this · stands between vectors only in some uses; write dot(u, v) or u*v")
        if not is_dot:
            return value
        require(len(entries(values[0])) == len(entries(values[1])), "the vectors differ in length")
        return Poly.sum(entries(value))


class _Probing(Goals):
    reading = _Probe


def with_dots(tokens: Tokens, claim: Claim) -> Tokens:
    """The tokens that the claim was read from, with each dot product written as a sum."""
    return _written(tokens, _dots([tokens], claim, lambda goals: None))


def with_dots_in(
    definitions: Sequence[Tokens], expressions: Sequence[Tokens]
) -> tuple[list[Tokens], list[Tokens]]:
    """Likewise, for expressions whose variables are numbers. Only a list makes a vector there."""
    parts, dots = [*definitions, *expressions], set[int]()
    if any(token.text == "[" for tokens in parts for token in tokens):
        declared = tuple(map(parse_declaration, definitions))
        read = list(map(parse_expression, expressions))
        names = variables_of(read, declared)
        dots = _dots(parts, Claim((), {}, declared), lambda goals: goals.outputs(read, names))
    return [_written(p, dots) for p in definitions], [_written(p, dots) for p in expressions]


def variables_of(expressions: Sequence[Expression], declared: Sequence[Declaration]) -> list[str]:
    names = {o.token.text for e in expressions for o in e.operations if o.kind == "name"}
    bound = (expression.bound_names for expression in expressions)
    return sorted(names.difference(RESERVED, (d.name.text for d in declared), *bound))


def _dots(parts: Sequence[Tokens], claim: Claim, read: Callable[[Goals], object]) -> set[int]:
    if all(token.kind not in (DOT, CROSS) for tokens in parts for token in tokens):
        return set()
    size = sum(map(len, parts)) + sum(graph.length for graph in claim.networks.values())
    with metered(size), part(4 * limits.CLAIM_WORK_PER_BYTE, limits.CLAIM_WORK):
        goals = _Probing(claim)
        read(goals)
    is_dot = goals.interpreter.is_dot if isinstance(goals.interpreter, _Probe) else {}
    return {identity for identity, found in is_dot.items() if found}


def _written(tokens: Tokens, dots: set[int]) -> Tokens:
    opened, closed = [0] * len(tokens), [0] * len(tokens)
    for position, token in enumerate(tokens):
        if id(token) in dots:
            opened[_extent(tokens, position, -1) + 1] += 1
            closed[_extent(tokens, position, 1)] += 1
    found: Tokens = []
    for token, starts, ends in zip(tokens, opened, closed, strict=True):
        if starts or ends:
            found += standing_for(token, ")" * ends + "sum(" * starts)
        found.append(token._replace(kind="symbol") if id(token) in dots else token)
    return found


def _extent(tokens: Tokens, start: int, step: int) -> int:
    """The first position past one side. Products group to the left, so the right is one factor."""
    inward, outward = (OPENERS, CLOSERS) if step > 0 else (CLOSERS, OPENERS)
    position, depth = start + step, 0
    while 0 <= position < len(tokens) - 1:
        token = tokens[position]
        depth += (token.text in inward) - (token.text in outward)
        is_prefix = not (position and ends_value(tokens[position - 1]))
        is_inside = (
            token.kind in ("number", "name")
            or token.text in ("^", *OPENERS, *CLOSERS)
            or (token.text in ("*", "/") and step < 0)
            or (token.text in ("+", "-", "where") and is_prefix)
        )
        if depth < 0 or not (depth or is_inside):
            break
        position += step
    return position
