"""Writing Markdown. Whatever comes from a certificate or a file name enters by `text` or `code`."""

import re
from collections.abc import Iterable, Sequence

_LONGEST = 2000
# An underscore inside a word is inert, and so is a bracket unless it can close a link.
_ACTIVE = re.compile(r"[\\`*&$~]|<(?![ =])|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|^[#>]")


def printable(words: str) -> str:
    r"""One line of bounded length, with nothing invisible in it.

    >>> print(printable("a\nb\u202e"))
    a\nb\u202e
    """
    if len(words) > _LONGEST:
        kept = _LONGEST // 4
        words = f"{words[:kept]} … {len(words) - 2 * kept:,} characters left out … {words[-kept:]}"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def text(words: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", printable(words))


def code(words: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    padding = " " if "`" in words else ""
    return f"{fence}{padding}{printable(words)}{padding}{fence}"


def link(label: str, address: str | None) -> str:
    return f"[{label}]({address})" if address else label


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already. A column that is empty all the way down is left out."""
    body = [[" ".join(cell.splitlines()).replace("|", r"\|") for cell in row] for row in rows]
    used = [i for i in range(len(columns)) if any(row[i] for row in body)]
    lines = [columns, ["---"] * len(columns), *body] if body else []
    return "\n".join(f"| {' | '.join(line[i] for i in used)} |" for line in lines)
