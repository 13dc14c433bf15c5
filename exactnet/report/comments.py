"""A file's comments as prose. Their layout is kept, and none of their text is markup."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from .markup import text, verbatim

_RULE = re.compile(r"[-=#*~_\s]*")
_HEADING = re.compile(r"(?:##+|#\s*[-=]{3,})\s+(.*?[^-=#\s])(?:\s+[-=#]{2,})?\s*")
_ITEM = re.compile(r"#\s*([-*•]|\(?[0-9]{1,2}[.)])\s")


def is_heading(comment: str) -> bool:
    return len(comment) < 200 and bool(_HEADING.fullmatch(comment))


def prose(comments: Sequence[str]) -> Iterator[str]:
    """Markdown blocks, from lines that start with # or are empty.

    >>> list(prose(["## Squaring", "# Lemma *3*,", "# page 5.", "#", "#     x^2"]))
    ['## Squaring', 'Lemma \\\\*3\\\\*, page 5.', '```text\\nx^2\\n```']
    """
    for kind, group in groupby(comments, _kind):
        lines = list(group)
        if kind == "heading":
            yield from ("## " + _words([_HEADING.sub(r"\1", line)]) for line in lines)
        elif kind == "indented":
            margin = min(len(line) - len(line[1:].lstrip(" ")) for line in lines)
            yield verbatim([line[margin:].rstrip() for line in lines])
        elif kind == "words":
            starts = [i for i, line in enumerate(lines) if not i or _ITEM.match(line)]
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
                yield _words([line[1:] for line in lines[start:end]])


def _kind(comment: str) -> str:
    if _RULE.fullmatch(comment):
        return "gap"
    if is_heading(comment):
        return "heading"
    return "indented" if comment.startswith("#     ") else "words"


def _words(lines: Sequence[str]) -> str:
    return text(" ".join(" ".join(lines).split()), whole=True)
