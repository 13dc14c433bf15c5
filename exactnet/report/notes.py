"""What the reports say in words about each paper, result and cited theorem.

The words are in notes.toml, in the markup that `document.prose` reads.
"""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ..result import Result


class Paper(NamedTuple):
    name: str
    citation: str
    source: str  # what the copy that we read lacks


class Note(NamedTuple):
    title: str
    printed: str = ""  # the statement in the paper
    sizes: tuple[tuple[str, str, str], ...] = ()  # quantity, the paper's bound, the checked one
    restored: str = ""
    repaired: str = ""
    construction: str = ""
    argument: str = ""
    remark: str = ""


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


def papers() -> dict[str, Paper]:
    """By the prefix of their results' ids."""
    return {prefix: Paper(**fields) for prefix, fields in table("notes")["papers"].items()}


def theorem_summary(name: str) -> str:
    return str(table("notes")["theorems"].get(name, ""))


def theorem_proofs() -> dict[str, str]:
    """The Markdown of each cited theorem's written proof, by name."""
    folder = files("exactnet.statements.theorems")
    pages = sorted(folder.iterdir(), key=lambda page: page.name)
    return {
        page.name.removesuffix(".md"): page.read_text(encoding="utf-8")
        for page in pages
        if page.name.endswith(".md")
    }


def note_on(result: Result) -> Note:
    """A result's entry, overlaid by its sub-tables for this variant and this scope."""
    fields = _entry(result.id)
    for case in (result.parameters.get("variant"), result.scope):
        fields |= fields.get(case or "", {})
    known = {name: fields[name] for name in Note._fields if name in fields}
    return Note(**{"title": result.id, **known})


def _entry(result_id: str) -> dict[str, Any]:
    """`like` names the entry that supplies whatever this one leaves out."""
    entry = table("notes")["results"].get(result_id, {})
    return {**(_entry(entry["like"]) if "like" in entry else {}), **entry}
