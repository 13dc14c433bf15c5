"""The functions that `error` and `best` are given: definitions, assignments and then outputs.

An assignment that reads variables, as in `t = 1/(1 + x)`, becomes the function `let t(x) = ...`.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from ..claims.claim import Claim
from ..claims.goals import Goals
from ..claims.parser import parse_declaration, parse_expression
from ..claims.syntax import Declaration
from ..claims.tokens import NAME, Token
from ..claims.words import BUILT_IN, RESERVED
from ..kernel import limits
from ..kernel.errors import at
from ..kernel.work import metered, part
from .advice import advised, require_known
from .brackets import CLOSERS, OPENERS, ends_value
from .lexer import standing_for, typed_tokens
from .names import own_names
from .products import Tokens, variables_of, with_dots_in
from .text import as_typed, claim_tokens, expression_tokens, joined, statements

_DECORATIONS = ("const", "constexpr", "static", "float", "double", "long", "auto", "return")


class _Statement(NamedTuple):
    name: Token | None  # that it defines; an output has none
    parameters: Tokens  # with their brackets
    body: Tokens
    is_let: bool = False


def read_sides(texts: Mapping[str, str]) -> dict[str, str]:
    """Each text's outputs in the printed grammar, and under "definitions" what they rest on.

    A `let` also holds in the later texts. An assignment does not, as a name may be assigned again.

    >>> read_sides({"approximant": "t = x**2; t *= x; x - t/6"})
    {'approximant': 'x - t_2(x)/6', 'definitions': 'let t(x) = x^2; let t_2(x) = t(x)*x'}
    """
    sides = {}
    for role, text in texts.items():
        with at(role):
            sides[role] = list(map(_statement, _parts(typed_tokens(text))))
    reader, found = _Sides(list(sides.values())), {}
    for role, side in sides.items():
        with at(role):
            found[role] = reader.outputs(side, texts[role])
    if reader.definitions:
        found["definitions"] = "; ".join(str(parse_declaration(d)) for d in reader.definitions)
    return found


def _parts(typed: Tokens) -> list[Tokens]:
    """A line's end also ends a statement, where an operator would otherwise be missing."""
    if all(token.text != "=" for token in typed):
        return statements(typed)
    found, depth = typed[:1], 0
    for before, token in pairwise(typed):
        depth += (before.text in OPENERS) - (before.text in CLOSERS)
        starts = token.kind in ("name", "number") or token.text in ("let", "where", "(")
        is_word = before.text in ("if", "else", *_DECORATIONS) or token.text in ("if", "else")
        if token.line > before.line and not depth and ends_value(before) and starts and not is_word:
            found.append(before._replace(kind="symbol", text=";"))
        found.append(token)
    return statements(found)


def _statement(tokens: Tokens) -> _Statement:
    while tokens[0].text in _DECORATIONS and (
        tokens[1].kind == "name" or (tokens[0].text == "return" and tokens[1].kind != "end")
    ):
        tokens = tokens[1:]
    is_let = tokens[0].text == "let"
    name, *rest = tokens[is_let:]
    texts = [token.text for token in rest]
    if re.fullmatch(NAME, name.text) and name.kind == "name" and "=" in texts:
        sign = texts.index("=")
        if sign == 1 and texts[0] in ("+", "-", "*", "/") and not is_let:
            opener, closer = standing_for(rest[1], "()")
            if len(rest) == 4:
                return _Statement(name, [], [name, rest[0], *rest[2:]])
            return _Statement(name, [], [name, rest[0], opener, *rest[2:-1], closer, rest[-1]])
        is_head = texts[0] == "(" and texts[sign - 1] == ")" and texts[:sign].count("(") == 1
        if sign == 0 or is_head:
            return _Statement(name, rest[:sign], rest[sign + 1 :], is_let or is_head)
    if is_let:
        name.refuse("write let K = 2^30, or let g(t) = 1 - t")
    return _Statement(None, [], tokens)


class _Sides:
    def __init__(self, sides: Sequence[Sequence[_Statement]]) -> None:
        self.definitions: list[Tokens] = []
        self._declared: list[Declaration] = []
        self._shared: dict[str, str] = {}  # what each name that a let gave a value stands for
        self._own, self._taken, self._seen = set[str](), {*RESERVED, *BUILT_IN}, set[str]()
        for side in sides:
            assigned = set[str]()
            for name, parameters, body, is_let in side:
                names = {token.text for token in (*parameters, *body)}
                self._seen |= names
                self._taken |= names - assigned - self._own | {t.text for t in parameters}
                if name is not None:
                    (self._own if is_let else assigned).add(name.text)

    def outputs(self, side: Sequence[_Statement], text: str) -> str:
        values, unused, outputs = dict(self._shared), dict[str, Token](), list[Tokens]()
        if all(statement.name for statement in side):
            side = [*side, _last_value(side[-1])]
        for name, parameters, typed, is_let in side:
            hidden = {token.text for token in parameters} | own_names(typed)
            body = _substituted(typed, values, hidden, in_function=bool(parameters))
            for token in body:
                unused.pop(token.text, None)
            if name is None:
                outputs.append(expression_tokens(body, self._own))
            elif parameters:
                self._define([name, *parameters], body)
            else:
                values[name.text] = self._assign(name, body)
                if is_let:
                    self._shared[name.text] = values[name.text]
                else:
                    unused[self._declared[-1].name.text] = name
        for name in unused.values():
            name.refuse(f"nothing uses this value of {name.text}")
        return self._printed(outputs, text)

    def _assign(self, name: Token, typed: Tokens) -> str:
        """Define the value under a name that has no other meaning, and give the call of it."""
        body = advised(parse_expression, expression_tokens(typed, self._own))
        variables, new = variables_of([body], self._declared), name.text
        if new in self._taken or new in ("x", "x1"):
            spare = (f"{name.text.rstrip(chr(39))}_{k}" for k in count(2))
            new = next(text for text in spare if text not in self._seen)
        self._taken.add(new)
        self._seen.add(new)
        self._own.add(new)
        call = f"{new}({', '.join(variables)})" if variables else new
        self._define(standing_for(name, call), typed)
        return call

    def _define(self, head: Tokens, body: Tokens) -> None:
        word, sign = standing_for(head[0], "let =")
        tokens = claim_tokens([word, *head, sign, *body], self._own)
        declaration = advised(parse_declaration, tokens)
        require_known(declaration.expressions, self._own, free=True)
        if all(str(declaration) != str(d) for d in self._declared if d.name.text == head[0].text):
            self.definitions.append(tokens)
            self._declared.append(declaration)

    def _printed(self, outputs: list[Tokens], text: str) -> str:
        own = [tokens for tokens in outputs if not _is_network(tokens)]
        require_known([advised(parse_expression, tokens) for tokens in own], self._own, free=True)
        self.definitions, written = with_dots_in(self.definitions, own)
        for tokens, new in zip(own, written, strict=True):
            tokens[:] = new
        if as_typed(text, joined(outputs)):
            return text
        # While the tokens keep their places, an error can point at the text as it was typed.
        read = list(map(parse_expression, own))
        declared = tuple(map(parse_declaration, self.definitions))
        with metered(len(text)), part(2 * limits.CLAIM_WORK_PER_BYTE, limits.CLAIM_WORK):
            Goals(Claim((), {}, declared)).outputs(read, variables_of(read, declared))
        texts = iter(expression.text for expression in read)
        return "; ".join(
            tokens[0].text if _is_network(tokens) else next(texts) for tokens in outputs
        )


def _is_network(tokens: Tokens) -> bool:
    return tokens[0].kind == "network" and len(tokens) == 2


def _last_value(last: _Statement) -> _Statement:
    """Code may end with its result, as in y = x - x^3/6, or p(x) = x - x^3/6."""
    return _Statement(None, [], [*filter(None, [last.name]), *last.parameters, last.body[-1]])


def _substituted(
    typed: Tokens, values: Mapping[str, str], hidden: set[str], *, in_function: bool
) -> Tokens:
    found: Tokens = []
    for token, following in pairwise(typed):
        is_value = token.kind == "name" and token.text in values and token.text not in hidden
        if is_value and following.text == "(" and token.text not in BUILT_IN:
            token.refuse(f"{token.text} is not a function; write {token.text}*(...)")
        if not is_value or following.text == "(":
            found.append(token)
        elif in_function and "(" in values[token.text]:
            token.refuse(f"{token.text} varies, so give it to this function as an argument")
        else:
            found += standing_for(token, values[token.text])
    return [*found, typed[-1]]
