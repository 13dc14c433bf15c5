r"""Formulas, as MathML or as plain text.

The notation is Unicode with a little TeX: ^ and _ and √ take one token or a {group}, and
\frac takes two groups. ~ is a space that MathML keeps.
"""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

_TOKEN = re.compile(r"\\frac|max|min|sup|exp|ln|bin|[0-9]+(?:\.[0-9]+)?|.")
_SUPERSCRIPTS = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_OPENING, _CLOSING, _TIGHT = "([⌊⌈", ")]⌋⌉", "|‖/."
_BREAKS = set("=≤≥<>∈+−")


class _Node(NamedTuple):
    tag: str  # a MathML element, or "space"
    text: str = ""
    children: tuple["_Node", ...] = ()


def _row(tokens: Iterator[str]) -> _Node:
    nodes: list[_Node] = []
    for token in tokens:
        if token == "}":
            break
        if token == "^" and nodes[-1].tag == "msub":
            nodes[-1] = _Node("msubsup", "", (*nodes[-1].children, _atom(next(tokens), tokens)))
        elif token in "^_":
            tag = "msup" if token == "^" else "msub"
            nodes[-1] = _Node(tag, "", (nodes[-1], _atom(next(tokens), tokens)))
        else:
            nodes.append(_atom(token, tokens))
    return _Node("mrow", "", tuple(nodes))


def _atom(token: str, tokens: Iterator[str]) -> _Node:
    if token == "{":
        return _row(tokens)
    if token in ("√", r"\frac"):
        tag, count = ("msqrt", 1) if token == "√" else ("mfrac", 2)
        return _Node(tag, "", tuple(_atom(next(tokens), tokens) for _ in range(count)))
    if token in " ~":
        return _Node("space", token)
    return _Node("mn" if token[0].isdigit() else "mi" if token.isalpha() else "mo", token)


def _parse(formula: str) -> _Node:
    return _row(iter(_TOKEN.findall(formula.replace("-", "−"))))


def as_text(formula: str) -> str:
    r"""
    >>> as_text(r"ω_f(√d N^{-L}) + \frac{x_1^2}{2m}")
    'ω_f(√d N^(−L)) + x₁²/(2m)'
    """
    return _text(_parse(formula))


def _text(node: _Node) -> str:
    parts = [_text(child) for child in node.children]
    match node.tag:
        case "msup":
            return parts[0] + _script(parts[1], "^")
        case "msub":
            return parts[0] + _script(parts[1], "_")
        case "msubsup":
            return parts[0] + _script(parts[1], "_") + _script(parts[2], "^")
        case "msqrt":
            return "√" + _bracketed(parts[0])
        case "mfrac":
            top = f"({parts[0]})" if _BREAKS & set(parts[0]) else parts[0]
            return f"{top}/{_bracketed(parts[1])}"
        case "space":
            return " "
    return node.text + "".join(parts)


def _script(text: str, mark: str) -> str:
    table = _SUPERSCRIPTS if mark == "^" else _SUBSCRIPTS
    return text.translate(table) if all(ord(c) in table for c in text) else mark + _bracketed(text)


def _bracketed(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"


def as_mathml(formula: str, *, display: bool = False) -> str:
    """Browsers never break a line inside <math>, so a formula is cut after its outer operators."""
    chunks, nesting, start = [""], 0, True
    for node in _parse(formula).children:
        bracket = node.children[0].text if node.tag in ("msup", "msub") else node.text
        nesting += (bracket in set(_OPENING)) - (bracket in set(_CLOSING))
        chunks[-1] += _mathml(node, start)
        if node.text in _BREAKS and nesting <= 0 and not start:
            chunks.append("")
        start = _leaves_no_operand(node, start)
    tag = '<math displaystyle="true">' if display else "<math>"
    return "<wbr>".join(f"{tag}{chunk}</math>" for chunk in chunks if chunk)


def _leaves_no_operand(node: _Node, before: bool) -> bool:
    """Whether a sign that follows this node is a unary one."""
    return before if node.tag == "space" else node.text in {*_OPENING, *_BREAKS, ",", "/"}


def _mathml(node: _Node, start: bool = True) -> str:
    if node.tag == "space":
        return '<mspace width="0.4em"></mspace>' if node.text == "~" else ""
    inner, attributes, fresh = escape(node.text), "", True
    for child in node.children:
        inner += _mathml(child, fresh)
        fresh = _leaves_no_operand(child, fresh)
    if node.tag == "mo" and node.text in _OPENING + _CLOSING + _TIGHT:
        attributes = ' stretchy="false" lspace="0" rspace="0"'
    elif node.tag == "mo" and node.text in _BREAKS:
        attributes = f' form="{"prefix" if start and node.text in "+−" else "infix"}"'
    elif node.tag == "mi" and node.text in "ΔΩ":
        attributes = ' mathvariant="normal"'
    element = f"<{node.tag}{attributes}>{inner}</{node.tag}>"
    is_word = node.tag == "mi" and len(node.text) > 1
    return f'<mrow><mspace width="0.17em"></mspace>{element}</mrow>' if is_word else element
