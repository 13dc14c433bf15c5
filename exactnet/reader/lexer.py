"""Cutting typed text into tokens, each of which keeps its place. Names are left as they are."""

import re

from gmpy2 import mpq, mpz

from ..claims.literals import LITERAL
from ..claims.tokens import KEYWORDS, NAME, SIGNS, Token, tokens
from ..kernel import limits
from ..kernel.errors import require
from .foreign import QUALIFIED

_SPELLINGS = {
    **{".^": "^", ".*": "*", "./": "/", "**": "^", "∗": "*", "÷": "/", ":=": "="},
    **{"≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!="},
    **{"∀": "forall", "∈": "in", "∧": "and", "&&": "and", "∨": "or", "||": "or", "¬": "not"},
    **dict.fromkeys(("==>", "=>", "->", "⇒", "⟹", "→"), "implies"),
    "∞": "inf",
}
# These wait for a later stage, which knows the user's names and what stands around them.
_WORDS = ("π", "ℝ", "ℤ", "∃", "∪")
_BINDERS = ("∑", "∏", "∫")
_INDICES = "write an index as an argument, as in g(m+1, x) or sum(k in 1..n: k^2), and x^(n+1)"
_WAITING = ("==", "?", "·", "×")
_ADVICE = {
    "|": "write abs(x) for |x|, and or between conditions",
    "‖": "write norm(x) for the Euclidean norm",
    "√": "write sqrt(x) for √x",
    "{": "use round brackets, and write 1..n for a set of integers",
    "=<": "write <=",
    "<>": "write !=",
    "!": "write not for negation, != for unequal, and factorial(n) for n!",
    "&": "write and",
    "%": "write mod(a, b), which has the sign of b",
    "@": "write dot(u, v)",
    "...": "write two dots, as in 1..8",
    ".": "a point has no meaning here; write exp(x) for x.exp(), and a colon after the variables",
    "//": "write floor(a/b) for a // b, and start a comment with #",
    "/*": "this comment is never closed",
    "\\": "write plain text and not TeX, as in forall x in [0,1]: x <= 1",
    **dict.fromkeys(("<=>", "<->", "⇔"), "write (a implies b) and (b implies a)"),
    **dict.fromkeys(("∑", "∏"), "write sum(k in 1..n: k^2), or prod likewise"),
    **dict.fromkeys(("⌊", "⌈"), "write floor(x) for ⌊x⌋, and ceil(x) for ⌈x⌉"),
    "∘": "write f(g(x)), or iterate(f, m)(x) for m copies of f",
    "ℕ": "write 0..inf or 1..inf, whichever is meant",
    "∫": "write integral(x in [0,1]: x^2)",
}
_LOOKALIKES = str.maketrans("µ−–⋅∙\ufeff", "μ--·· ")
_RAISED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
_LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_PREFIXES = {2: "0b", 10: "", 16: "0x"}
_SIGNS = sorted({*SIGNS, *_SPELLINGS, *_WAITING, *_ADVICE}, key=len, reverse=True)
_TOKEN = re.compile(
    rf"\s*(?:(?P<network>sha256:[0-9a-f]+)|(?P<number>{LITERAL})|(?P<name>{QUALIFIED}|{NAME})"
    rf"|(?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹]+)|(?P<symbol>{'|'.join(map(re.escape, _SIGNS))}|\S))"
)
_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"  # all at which str.splitlines cuts
_COMMENT = re.compile(rf"#[^{_BREAKS}]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


def typed_tokens(text: str, first_line: int = 0) -> list[Token]:
    """The last one has the kind "end". A network's digest is one token, of the kind "network"."""
    require(len(text) <= limits.TEXT_LENGTH, f"a text passes {limits.TEXT_LENGTH} characters")
    text = _COMMENT.sub(_blanked, text.removeprefix("\ufeff")).translate(_LOOKALIKES)
    lines, found = text.rstrip().splitlines() or [""], list[Token]()
    for line, content in enumerate(lines, first_line or min(len(lines) - 1, 1)):
        for match in _TOKEN.finditer(content.rstrip().translate(_LOWERED)):
            kind = match.lastgroup or ""
            token = Token(kind, match[kind], match.start(kind) + 1, line)
            if kind == "number":
                found += _number(token, content[match.start(kind) : match.end()])
            elif kind == "raised":
                found += _exponent(token, content[match.end() : match.end() + 16].lstrip())
            elif token.text in _BINDERS and content.startswith(("(", " ("), match.end()):
                found.append(token._replace(kind="name"))
            elif token.text == "{" and found and found[-1].text.endswith(("_", "^")):
                token.refuse(_INDICES)
            else:
                found.append(_word(token))
    return [*found, Token("end", "", len(content) + 1, line)]


def standing_for(token: Token, text: str) -> list[Token]:
    """The tokens of a text in the printed grammar, all at the place of what was typed."""
    return [new._replace(column=token.column, line=token.line) for new in tokens(text)[:-1]]


def _blanked(comment: re.Match[str]) -> str:
    is_open = comment[0].startswith("/*") and not comment[0][2:].endswith("*/")
    return "/*" if is_open else re.sub(f"[^{_BREAKS}]", " ", comment[0])


def _word(token: Token) -> Token:
    text = _SPELLINGS.get(token.text, token.text)
    if text == token.text and token.kind == "symbol" and text in SIGNS:
        return token
    if text in KEYWORDS or text in SIGNS or text in _WAITING:
        return token._replace(kind="symbol", text=text)
    if text in _WORDS:
        return token._replace(kind="name")
    if token.kind == "symbol":
        token.refuse(_ADVICE.get(text, f"{text!r} has no meaning here"))
    return token


def _number(token: Token, typed: str) -> list[Token]:
    """A subscript gives the base, as in 0.1011₂."""
    if typed == token.text:
        return [token]
    match = re.fullmatch(r"([0-9]*)\.?([0-9]*)([₀-₉]{1,2})", typed)
    base = int(match[3].translate(_LOWERED)) if match else 0
    if match is None or not 2 <= base <= 36 or not match[1] + match[2]:
        token.refuse("a subscript ends a name, as in x₁, or gives a base, as in 0.1011₂")
    if int(max(match[1] + match[2])) >= base:
        token.refuse(f"{max(match[1] + match[2])} is not a digit in base {base}")
    if base in _PREFIXES:
        return standing_for(token, _PREFIXES[base] + typed[: match.start(3)].rstrip("."))
    value = mpq(mpz(match[1] + match[2], base), mpz(base) ** len(match[2]))
    return standing_for(token, f"({value})" if match[2] else str(value))


def _exponent(token: Token, following: str) -> list[Token]:
    if following.startswith(("^", "**", ".^")):
        token.refuse("write (x^2)^3, with brackets")
    if following.startswith("["):
        token.refuse("the index comes before the power, as in x[1]^2")
    return standing_for(token, "^" + token.text.translate(_RAISED))
