"""What the pages say in words about each paper, result and cited theorem. It is all Markdown."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .markup import text

if TYPE_CHECKING:
    from ..result import Result

WRITTEN_PROOFS = Path(__file__).parents[1] / "statements" / "theorems"


class Note(NamedTuple):
    """notes.toml explains the fields."""

    title: str
    covers: str = ""
    caveat: str = ""
    printed: str = ""
    sizes: tuple[tuple[str, str, str], ...] = ()
    budgets: tuple[str, ...] = ()
    restored: str = ""
    repaired: str = ""
    construction: str = ""
    argument: str = ""
    remark: str = ""


# These are here so that a user's own claim need not wait for notes.toml to be read.
_ERROR_ARGUMENT = """\
The kernel first establishes that both functions are defined on the whole domain. The certificate's
lemmas then bound the error from above at every point; typically they cut the domain into parts, and
the kernel encloses the error on each. The lower end of the error comes from one point, at which the
kernel evaluates both functions or takes their limit."""
_BEST_ARGUMENT = """\
The upper end of the least error is the approximant's own, which the certificate's lemmas bound at
every point. The kernel checks from its coefficients that it is in the class. The lower end, unless
it is 0, comes from an alternation."""


@cache
def table(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def paper_of(result: Result) -> dict[str, str] | None:
    """Only the id decides, and the kernel rebuilds a paper's statement from that."""
    prefix, slash, _ = result.id.partition("/")
    return dict(table("notes")["papers"][prefix]) if slash else None


def written_proofs() -> dict[str, str]:
    return {page.stem: page.read_text("utf-8") for page in sorted(WRITTEN_PROOFS.glob("*.md"))}


def theorem_summary(name: str) -> str:
    """The paragraph under the title of its written proof."""
    return " ".join((WRITTEN_PROOFS / f"{name}.md").read_text("utf-8").split("\n\n")[1].split())


def note_on(result: Result) -> Note:
    """A result's entry, overlaid by its sub-tables for this variant, scope and verdict."""
    if result.id == "error":
        return Note("Error of an approximation", argument=_ERROR_ARGUMENT)
    if result.id == "best":
        return Note("Best approximation", argument=_BEST_ARGUMENT)
    if paper_of(result) is None:
        return Note("Claim" if result.name == "claim" else f"Claim “{text(result.name)}”")
    fields = _entry(result.id)
    for case in (result.parameters.get("variant"), result.scope, result.verdict):
        fields |= fields.get(case or "", {})
    return Note(**{name: fields[name] for name in Note._fields if name in fields})


def _entry(result_id: str) -> dict[str, Any]:
    """`like` names the entry that supplies whatever this one leaves out."""
    entry = table("notes")["results"][result_id]
    return {**(_entry(entry["like"]) if "like" in entry else {}), **entry}
