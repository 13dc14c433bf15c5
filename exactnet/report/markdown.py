"""Documents as Markdown, and the report that is written beside a certificate."""

import re

from ..result import Result
from .document import (
    Block,
    Bullets,
    Command,
    Document,
    Figure,
    Folded,
    Heading,
    Links,
    Paragraph,
    Span,
    Table,
    Text,
)
from .formula import as_text
from .page import result_page

# An underscore inside a word is inert, and so is a bracket unless it can close a link.
_ACTIVE = re.compile(r"[\\`*|&$~]|<(?![ =])|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|^[#>]")


def markdown_report(result: Result, certificate_name: str) -> str:
    """The result's page without its figures. The same result always gives the same text."""
    return to_markdown(result_page(result, certificate_name), lambda target: None)


def to_markdown(document: Document, links: Links) -> str:
    """A figure's file is found under the target "figure:NAME"."""
    blocks = [Heading(document.title, 1), *document.blocks]
    return "\n\n".join(_block(block, links) for block in blocks) + "\n"


def _block(block: Block, links: Links) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Paragraph(text, style):
            return "> " * (style in ("quote", "display")) + _inline(text, links)
        case Bullets(items):
            return "\n".join(f"- {_inline(item, links)}" for item in items)
        case Table(columns, rows):
            cells = [[_inline(cell, links, in_table=True) for cell in row] for row in rows]
            lines = [list(map(_escaped, columns)), ["---"] * len(columns), *cells]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Command(line):
            return f"```text\n{line}\n```"
        case Figure(name, caption, _):
            return f"![The {name}]({links(f'figure:{name}')})\n\n{_inline(caption, links)}"
        case Folded(summary, table):
            return f"{_escaped(summary)}\n\n{_block(table, links)}"


def _inline(text: Text, links: Links, *, in_table: bool = False) -> str:
    return "".join(_span(span, links, in_table) for span in text)


def _span(span: Span, links: Links, in_table: bool) -> str:
    if span.kind == "code":
        fence = "`" * (1 + max(map(len, re.findall("`+", span.text)), default=0))
        text = f" {span.text} " if len(fence) > 1 else span.text
        return fence + (text.replace("|", r"\|") if in_table else text) + fence
    text = _escaped(as_text(span.text) if span.kind == "formula" else span.text)
    text = text if in_table else text.replace(r"\|", "|")
    if span.kind == "link" and (address := links(span.target)):
        label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text)
        return f"[{label}]({address})"
    return f"**{text}**" if span.kind in ("strong", "verdict") else text


def _escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", text)
