"""Shorthand for declaring a paper's result as a claim."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..claims.claim import Claim, Condition, Subject
from ..claims.expression import Expression
from ..claims.parser import parse_claim
from ..claims.syntax import Definition, ForAll
from ..claims.tokens import Token
from ..kernel.graph import Graph


def for_all(text: str) -> ForAll:
    return parse_claim(text)[1]


def definition(name: str, parameters: Sequence[str], body: Expression) -> Definition:
    """A user's expression enters a claim through this, and never by pasting its text."""
    return Definition(Token("name", name), tuple(Token("name", p) for p in parameters), body)


def about(
    subject: Subject, *conditions: Condition, networks: Mapping[str, Graph] = {}, **fields: Any
) -> Claim:
    own = {subject.name: subject.graph} if subject.graph else {}
    return Claim(conditions, {**own, **networks}, subject=subject, **fields)
