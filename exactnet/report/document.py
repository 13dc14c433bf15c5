"""A page as plain data, written once and rendered as Markdown or as HTML.

Only our own prose is read as markup. Text from a certificate or a file name enters through
`plain` or `code`, and each renderer escapes it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

_LONGEST = 2000
_MARKUP = re.compile(
    r"\$([^$]+\$[.,]?)|`([^`]+)`|\*\*([^*]+)\*\*|\[([^\[\]]+)\]\((\S+?)\)|@([a-z]+)"
)


class Span(NamedTuple):
    kind: Literal["text", "formula", "code", "strong", "link", "verdict"]
    text: str
    target: str = ""  # of a link: "index", "errata", "theorem:NAME", or a file beside the page


Text = tuple[Span, ...]
Links = Callable[[str], str | None]  # where a link's target is, if it is anywhere


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: Literal["", "lead", "quote", "display", "aside"] = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Command:
    line: str


@dataclass(frozen=True)
class Figure:
    name: str  # tells a page's figures apart
    caption: Text
    svg: Callable[[], bytes]  # drawing is slow, so it waits until it is needed


@dataclass(frozen=True)
class Folded:
    summary: str
    table: Table


Block = Heading | Paragraph | Bullets | Table | Command | Figure | Folded


class Document(NamedTuple):
    title: str
    blocks: Sequence[Block]


def printable(text: str) -> str:
    r"""One line of bounded length, with nothing invisible in it.

    >>> print(printable("a\nb\u202e"))
    a\nb\u202e
    """
    if len(text) > _LONGEST:
        kept = _LONGEST // 4
        text = f"{text[:kept]} … {len(text) - 2 * kept:,} characters left out … {text[-kept:]}"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def plain(text: str) -> Text:
    return (Span("text", printable(text)),)


def code(text: str) -> Text:
    return (Span("code", printable(text)),)


def link(text: str, target: str) -> Text:
    return (Span("link", printable(text), target),)


def verdict(word: str) -> Text:
    return (Span("verdict", word),)


def joined(parts: Iterable[Text], separator: str = ", ") -> Text:
    return tuple(span for part in parts for span in (Span("text", separator), *part))[1:]


def prose(markup: str, **quoted: str) -> Text:
    """Our own words, with $formula$, `code`, **strong** and [label](target).

    @name stands for the keyword argument of that name, which is shown as code and never parsed.
    """
    markup, spans, done = " ".join(markup.split()), list[Span](), 0
    for match in _MARKUP.finditer(markup):
        spans.append(Span("text", markup[done : match.start()]))
        formula, literal, strong, label, target, name = match.groups()
        if formula:  # with the stop that follows it, which could otherwise start a line
            spans.append(Span("formula", formula.replace("$", "")))
        elif strong:
            spans.append(Span("strong", strong))
        elif label:
            spans.append(Span("link", label, target))
        else:
            spans += code(literal or quoted[name])
        done = match.end()
    return tuple(span for span in (*spans, Span("text", markup[done:])) if span.text)


def paragraphs(markup: str, **quoted: str) -> list[Block]:
    """Prose cut at its blank lines. A paragraph that is one formula is displayed."""
    texts = [prose(part, **quoted) for part in markup.split("\n\n") if part.strip()]
    return [
        Paragraph(text, "display" if [span.kind for span in text] == ["formula"] else "")
        for text in texts
    ]
