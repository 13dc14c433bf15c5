"""One result's page."""

import hashlib
import shlex
from collections.abc import Sequence

from ..result import Enclosure, Result
from ..statements.replay import Finding
from . import comparison
from .document import (
    Block,
    Bullets,
    Command,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    Text,
    code,
    joined,
    link,
    paragraphs,
    plain,
    printable,
    prose,
    verdict,
)
from .notes import Note, note_on, papers, theorem_summary
from .numbers import decimal, short_exact, show_point

_SCOPES = {
    "instance": "these parameter values only, and every input that the statement ranges over",
    "all-parameters": "every value of the size parameters at once, and every input",
}
_EXPLANATIONS = {
    "error_upper_bound": "The error is only bounded from above here; the true one may be smaller.",
    "depth": "Nonlinear nodes are those with an activation other than the identity. Depth is the "
    "most of them on a path, and width is the most at one depth.",
}


def checked(result: Result) -> Finding | None:
    """What the kernel found, or None if it gave no verdict on this statement."""
    if result.verdict == "unknown" or result.certificate is None:
        return None
    return result.finding or Result.replayed(result.certificate).finding


def fingerprint(result: Result) -> str:
    return hashlib.sha256(result.certificate or b"").hexdigest()


def result_summary(result: Result, figures: Sequence[Figure] = ()) -> Document:
    """The verdict, the statement and the numbers."""
    finding, note = checked(result), note_on(result)
    paper = papers().get(result.id.partition("/")[0])
    origin = code(result.id) + (plain(f", from {paper.citation}") if paper else ())
    blocks: list[Block] = [
        Paragraph(origin, "aside"),
        Paragraph(verdict(result.verdict) + plain(f" {_meaning(result, finding)}"), "lead"),
        Heading("Statement" if result.verdict == "proved" else f"Statement ({result.verdict})"),
        Paragraph(plain(result.statement), "quote"),
        *_witness(result),
        *_numbers(result),
        *paragraphs(note.remark),
        *figures,
        *_scope(result),
    ]
    return Document(note.title, blocks)


def result_page(result: Result, certificate_name: str, figures: Sequence[Figure] = ()) -> Document:
    title, blocks = result_summary(result, figures)
    note = note_on(result)
    return Document(
        title,
        [
            *blocks,
            *_beside_the_paper(result, note),
            *_argument(result, note),
            *_replay(result, certificate_name),
        ],
    )


def _meaning(result: Result, finding: Finding | None) -> str:
    if finding is None:
        return f"Neither proved nor refuted: {result.reason}."
    if result.verdict == "proved":
        return "The kernel replayed the certificate and accepted its proof of the statement below."
    if result.id != "error" and finding.goals.claim.graph is not None:
        return (
            "The network in this certificate fails the statement below. That is a fact about "
            "this network, and does not count against the paper's result."
        )
    return "The statement below is false. The kernel confirmed the counterexample."


def _witness(result: Result) -> list[Block]:
    if result.witness is None:
        return []
    pole = result.witness.get("pole")
    if "x" in result.witness:
        place = f"At the input {show_point(result.witness['x'])}"
    elif isinstance(pole, Enclosure):
        low, high = decimal(pole.lower, "down", 12), decimal(pole.upper, "up", 12)
        place = f"At some input in [{low}, {high}]"
    else:
        place = f"Somewhere between {' and '.join(map(show_point, pole or ()))}"
    text = plain(f"{place}, {result.reason}.")
    if not all(map(short_exact, result.witness.get("x", ()))):
        text += plain(" ") + prose("`exactnet verify --json` prints this input exactly.")
    return [Heading("Counterexample"), Paragraph(text)]


def _numbers(result: Result) -> list[Block]:
    rows = comparison.rows(result)
    if not rows:
        return []
    compared = any(row.claimed for row in rows)
    table = (
        Table(
            ["Quantity", "Claimed", "Certified", "Slack"],
            [[plain(cell) if cell else () for cell in row[1:]] for row in rows],
        )
        if compared
        else Table(
            ["Quantity", "Certified"], [[plain(r.quantity), plain(r.certified)] for r in rows]
        )
    )
    legend = ["The kernel derives every certified value."]
    if any("[" in row.claimed + row.certified for row in rows):
        legend.append("A pair in brackets encloses the true value, rounded outward.")
    legend += [text for key, text in _EXPLANATIONS.items() if key in result.measured]
    blocks: list[Block] = [
        Heading("Claimed and certified" if compared else "Certified values"),
        table,
        Paragraph(plain(" ".join(legend)), "aside"),
    ]
    if result.worst is not None and "sup_error" in result.measured:
        where = show_point(result.worst["x"])
        how = "at the input" if result.worst["attained"] else "in the limit, as the input nears"
        low, high = comparison.ends(result.measured["sup_error"])
        what = "this value" if low == high else "the lower end of its enclosure"
        blocks.append(Paragraph(plain(f"The error reaches {what} {how} {where}.")))
    return blocks


def _scope(result: Result) -> list[Block]:
    given = [code(f"{name}={text}") for name, text in result.parameters.items()]
    items = [prose("**Parameters:**") + plain(" ") + joined(given)]
    if result.verdict == "proved":
        items.append(prose(f"**Scope:** `{result.scope}`, that is, {_SCOPES[result.scope]}."))
    else:
        items.append(prose(f"**Scope:** `{result.scope}`. Nothing is said about other parameters."))
    items += map(_citation, result.assumes)
    if not result.assumes and result.verdict != "unknown":
        items.append(prose("**Cited theorems:** none. The kernel's general rules do all the work."))
    blocks: list[Block] = [Heading("Scope and assumptions"), Bullets(items)]
    if result.assumes:
        trust = """
            The kernel checks a cited theorem's hypotheses and computes its conclusion. The theorem
            itself is proved in writing, in `proofs/theorems/`, and `exactnet report` includes
            that proof."""
        blocks.append(Paragraph(prose(trust), "aside"))
    return blocks


def _citation(name: str) -> Text:
    summary = theorem_summary(name)
    cited = prose("**Cited theorem**") + plain(" ") + link(name, f"theorem:{name}")
    return cited + prose(f": {summary}." if summary else ".")


def _beside_the_paper(result: Result, note: Note) -> list[Block]:
    if not note.printed:
        return []
    paper = papers()[result.id.partition("/")[0]]
    blocks: list[Block] = [
        Heading("Beside the paper"),
        Paragraph(plain("What the paper states, in our words:"), "aside"),
        Paragraph(prose(note.printed), "quote"),
    ]
    if note.sizes:
        rows = [list(map(prose, row)) for row in note.sizes]
        blocks.append(Table(["Quantity", "In the paper", "Checked here"], rows))
    changes = [
        prose(f"**{name}.** {text}")
        for name, text in (("Restored", note.restored), ("Differences", note.repaired))
        if text
    ]
    return [*blocks, *[Bullets(changes)] * bool(changes), Paragraph(prose(paper.source), "aside")]


def _argument(result: Result, note: Note) -> list[Block]:
    if result.verdict != "proved" or not note.argument:
        return []
    blocks: list[Block] = [Heading("How it is proved")]
    opening = f"**The network.** {note.construction}\n\n**The argument.** " * bool(
        note.construction
    )
    blocks += paragraphs(opening + note.argument)
    if note.construction and result.scope == "instance":
        caveat = """
            This describes the catalogue's own network. A certificate made with `--network` may
            hold another, proved in another way; the kernel reads only the weights."""
        blocks.append(Paragraph(prose(caveat), "aside"))
    return blocks


def _replay(result: Result, name: str) -> list[Block]:
    if result.certificate is None:
        return []
    path = shlex.quote(f"./{name}" if name.startswith("-") else name)
    partial = " It proves only the values above." * (result.verdict == "unknown")
    size = f" has {len(result.certificate):,} bytes.{partial} Its SHA-256 is "
    return [
        Heading("Replay"),
        Paragraph(
            plain("The certificate ")
            + link(name, "certificate")
            + plain(size)
            + code(fingerprint(result))
            + plain(". To replay it:")
        ),
        Command(f"exactnet verify {printable(path)}"),
    ]
