"""The errata of both papers, with links to the certificates that bear on them."""

from collections.abc import Sequence

from .contents import contents
from .document import (
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    Text,
    code,
    joined,
    link,
    paragraphs,
    plain,
    prose,
    verdict,
)
from .index import Listed, settings
from .notes import papers, table

_OPENING = """
    These errata concern the version of each paper that we read. Some rest on a certificate, and
    name it. Every other item is argued in words, is derived here, and is not checked
    by the kernel. A gap in a proof is not a false theorem, and each item says which it is. Symbols
    that our copy lost are not counted as the authors' mistakes."""


def errata_page(entries: Sequence[Listed]) -> Document:
    """A verdict is shown only for a certificate among `entries`, which were just replayed."""
    requests, blocks = contents(), paragraphs(_OPENING)
    for prefix, paper in papers().items():
        blocks += [
            Heading(paper.name),
            Paragraph(prose(f"{paper.citation}. {paper.source}"), "aside"),
        ]
        for item in table("errata").get(prefix, ()):
            evidence = []
            for stem in item.get("witness", ()):
                wanted = requests[stem].id, requests[stem].parameters
                found = [e for e in entries if (e.result.id, e.result.parameters) == wanted]
                evidence.append(_certificate(found[0]) if found else _elsewhere(stem))
            blocks += [
                Heading(item["title"], 3),
                Paragraph(prose(item["kind"]) + plain(" ") + _basis(evidence)),
                *paragraphs(item.get("text", "")),
                *_points(item.get("points", ())),
            ]
    return Document("Errata", blocks)


def evidence_for(stem: str) -> list[Block]:
    """What a page of the book says first, if its certificate is there for an erratum's sake."""
    items = [item for paper in table("errata").values() for item in paper]
    return [
        Paragraph(prose(f"Evidence for “{item['title']}” in the [errata](errata). {item['kind']}"))
        for item in items
        if stem in item.get("witness", ())
    ]


def _basis(evidence: list[Text]) -> Text:
    if not evidence:
        return prose("**Argued in words.**")
    return prose("**Certificate:**") + plain(" ") + joined(evidence, "; ") + plain(".")


def _certificate(entry: Listed) -> Text:
    result = entry.result
    given = plain(" ") + settings(result.parameters) if result.id != "error" else ()
    name = f"the error bound {result.parameters['bound']}" if result.id == "error" else result.id
    return link(name, entry.page) + given + plain(" is ") + verdict(result.verdict)


def _elsewhere(stem: str) -> Text:
    return code(f"proofs/{stem}.json") + plain(" in the repository, not replayed for this report")


def _points(points: Sequence[str]) -> list[Block]:
    return [Bullets(list(map(prose, points)))] if points else []
