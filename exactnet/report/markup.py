"""Writing Markdown. Whatever comes from a certificate or a file name enters by `text` or `code`."""

import re
from collections.abc import Iterable, Sequence

from ..errors import BadInput

_LONGEST = 2000
# An underscore inside a word is inert, and so is a bracket unless it can close a link.
_ACTIVE = re.compile(
    r"[\\`*&$~]|<(?![ =])|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?![^- ])|#$"
)
_NUMBERED = re.compile(r"^([0-9]+)([.)])(?!\S)")  # it would open a list


def printable(words: str, *, whole: bool = False) -> str:
    r"""One line with nothing invisible in it. A long one is shortened, unless it is wanted `whole`.

    >>> print(printable("a\nb\u202e"))
    a\nb\u202e
    """
    if len(words) > _LONGEST and not whole:
        kept = _LONGEST // 4
        words = f"{words[:kept]} … {len(words) - 2 * kept:,} characters left out … {words[-kept:]}"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def text(words: str, *, whole: bool = False) -> str:
    return _NUMBERED.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", printable(words, whole=whole)))


def code(words: str, *, whole: bool = False) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    padding = " " if "`" in words else ""
    return f"{fence}{padding}{printable(words, whole=whole)}{padding}{fence}"


def verbatim(lines: Sequence[str]) -> str:
    shown = "\n".join(printable(line.expandtabs(4), whole=True) for line in lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", shown)), default=0))
    return f"{fence}text\n{shown}\n{fence}"


def title_of(given: str | None, default: str) -> str:
    """A page's first heading."""
    if given is not None and not 0 < len(given.strip()) <= _LONGEST:
        raise BadInput(f"a title has from 1 to {_LONGEST} characters")
    return f"# {text(' '.join((given or default).split()))}"


def link(label: str, address: str | None) -> str:
    return f"[{label}]({address})" if address else label


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already. A column that is empty all the way down is left out."""
    body = [[" ".join(cell.splitlines()).replace("|", r"\|") for cell in row] for row in rows]
    used = [i for i in range(len(columns)) if any(row[i] for row in body)]
    lines = [columns, ["---"] * len(columns), *body] if body else []
    return "\n".join(f"| {' | '.join(line[i] for i in used)} |" for line in lines)
