"""What was probably meant, where the trusted parser or a name refuses a text."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import TypeVar

from ..claims.expression import NO_OPERATOR, NO_VALUE, Expression
from ..claims.parser import CLAUSES, NO_RELATION, parse_claim
from ..claims.tokens import Misread, Token
from ..claims.words import BUILT_IN, RESERVED
from ..kernel.errors import quoted
from . import foreign
from .brackets import CLOSERS

T = TypeVar("T")

_NO_BINDER = "the index comes first, as in sum(k in 1..n: k^2); or give a vector, as in sum(x)"
_COMMA = "a comma only separates arguments; write 0.5 for 0,5"
_WHOLE = "exists only begins a claim, and none has both exists and forall"
_CONDITIONAL = "write a implies b, or forall x in R where a: b; for a choice, where(c, a, b)"
_OPENERS = ("if", "sequence", "network", "exists")
_WORDS = {
    "for": "the variables come first, as in forall x in [0,1]: x <= 1; a let needs no range",
    "using": "using comes before the colon, as in claim NAME using LEMMA: forall ...",
    **dict.fromkeys(("if", "then", "when", "else"), _CONDITIONAL),
    "iff": "write (a implies b) and (b implies a)",
    "mod": "write mod(a, b)",
    "such": "write a colon, or where, after the variables",
}


def advised(parse: Callable[[Sequence[Token]], T], tokens: Sequence[Token]) -> T:
    try:
        return parse(tokens)
    except Misread as error:
        place = next((i for i, token in enumerate(tokens) if token is error.token), None)
        if place is None:
            raise
        before, token, reason = tokens[:place], error.token, error.reason
        if parse is parse_claim and _lacks_forall(before, token):
            token.refuse("a claim starts with forall, as in forall x in [0,1]: x <= 1")
        token.refuse(_advice(before, token, reason) or reason)


def _advice(before: Sequence[Token], token: Token, reason: str) -> str | None:
    depth = sum((t.text in ("(", "[")) - (t.text in CLOSERS) for t in before)
    if advice := _on_counters(before, token):
        return advice
    if reason == NO_OPERATOR:
        if token.text == "for" and depth:
            return _NO_BINDER
        return _WORDS.get(token.text) or _missing_operator(before, token)
    if token.text == "forall" and reason == NO_VALUE:
        is_mixed = any(t.text == "exists" for t in before)
        return _WHOLE if is_mixed else "forall comes first, with all its variables"
    if token.text == "where" and reason.endswith("has no meaning here"):
        return "where comes before the colon, as in forall x in [0,1] where x > 0: x <= 1"
    if token.text == "U" and depth:
        return "U joins whole boxes, as in [0,1] x [0,1] U [2,3] x [0,1]"
    if token.text == "(" and before and before[-1].text == "forall":
        return "write x, y in [0,1] for two numbers, or x in [0,1]^2 for a vector"
    if token.text == "in":
        return "write 0 <= y <= 1 for y in [0,1]" if reason == NO_RELATION else _NO_BINDER
    if token.text == "implies" and reason == NO_RELATION:
        return "write >= for at least"
    if token.text in CLOSERS and depth <= 0:
        return "this bracket was never opened"
    if token.text == "," and not depth and reason.endswith("has no meaning here"):
        return f"{_COMMA}, and join outputs with ; and conditions with and"
    if token.text == "," and reason.startswith("expected") and "to close" in reason:
        return _COMMA
    if token.text in ("<", "<=", ">", ">=", "!=") and not reason.startswith("a chain"):
        return f"{reason}; as a number, a comparison has brackets of its own, as in (x > 0)*x"
    return None


def _on_counters(before: Sequence[Token], token: Token) -> str | None:
    """For the ways in which papers write recursions and ranges."""
    text = " ".join(t.text for t in (*before[-12:], token))
    if re.search(r"\blet \S+ (\[|\( [^()=]* , [0-9]+|\( [^()=]* , \S+ \+|\( [^()=]* \) \()$", text):
        return CLAUSES
    if re.search(r"\biterate \( [^(),]* , [^(),]* ,$", text):
        return "write iterate(f, m)(x)"
    if re.search(r"\.\. [:,]$", text):
        return "write 1..inf for a range with no end"
    if re.search(r"\bin N ([:,]|where)$", text):
        return "write 0..inf or 1..inf, whichever is meant"
    return None


def _lacks_forall(before: Sequence[Token], token: Token) -> bool:
    """Whether the claim opens with one unknown word, and then goes on as a binder would."""
    is_first = len(before) == 1 or (len(before) > 1 and before[-2].text == ";")
    is_word = (
        is_first and before[-1].kind == "name" and before[-1].text not in (*BUILT_IN, *_OPENERS)
    )
    return is_word and (token.kind == "name" or token.text in ("in", ","))


def _missing_operator(before: Sequence[Token], token: Token) -> str:
    last, ending = before[-1], " ".join(t.text for t in before[-4:])
    if last.text in ("exists", "exist"):
        return _WHOLE
    if last.text == "if":
        return _CONDITIONAL
    if (power := re.search(r"(\w+) \^ (- )?[0-9]+$", ending)) and power[1] in BUILT_IN:
        inverse = "; an inverse function has its own name, such as asin" if power[2] else ""
        return f"write {power[1]}(x)^2, with the power last{inverse}"
    if power and token.text == "(" and not power[1].isdigit():
        return f"{NO_OPERATOR}; write 2*x for 2x, or iterate({power[1]}, m)(x) for a composition"
    if last.text in BUILT_IN:
        return f"{NO_OPERATOR}; write {last.text}(x), with brackets"
    if last.kind == "number" and re.fullmatch("[fFlLuUdDeE_][0-9_]*|_?[fiu][0-9]+", token.text):
        advice = "write 1.0f for float32, or 1e-3"
        return f"{NO_OPERATOR}, or {token.text} is not a suffix that is read; {advice}"
    if ending.endswith(("( float )", "( double )")):
        return f"{NO_OPERATOR}; leave out casts, as all arithmetic is exact"
    is_product = token.text == "(" or (last.kind != "name" and token.kind == "name")
    return f"{NO_OPERATOR}; write 2*x for 2x" if is_product else NO_OPERATOR


def require_known(expressions: Iterable[Expression], own: Collection[str], *, free: bool) -> None:
    """Refuse a name that nothing gives. If variables are `free`, only a function can be unknown."""
    for operation in (o for expression in expressions for o in expression.operations):
        token, is_called = operation.token, operation.kind != "name"
        is_known = token.text in own or token.text in BUILT_IN or token.text in RESERVED
        is_free = operation.kind == "bound" or (free and not is_called)
        if token.kind == "name" and not (is_known or is_free):
            token.refuse(f"unknown name {quoted(token.text)}; {_hint(token, own, is_called)}")


def _hint(token: Token, own: Collection[str], is_called: bool) -> str:
    name, names = token.text, sorted(own)
    if hint := foreign.advice(name, (*BUILT_IN, "pi")):
        return hint
    close = get_close_matches(name.lower(), names[:1000], 1, 3 / 4)
    if close and len(name) > 1:
        return f"did you mean {close[0]}?"
    if is_called and re.fullmatch("x[0-9]*", name):
        return f"{name} is not a function, so write {name}*(...)"
    if is_called:
        return f"the functions are {' '.join(sorted(BUILT_IN))}"
    return f"the names here are {', '.join(names[:12])}" if names else "there is no variable here"
