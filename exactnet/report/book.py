"""The generated parts of proofs/: `python -m exactnet.report.book [--check] [DIR]`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..certify import settle
from ..errors import BadInput
from ..files import write_atomically
from .contents import contents
from .document import Block, Bullets, Document, Heading, Paragraph, link, paragraphs, prose
from .errata import errata_page, evidence_for
from .figures import figures
from .index import Listed, results_by_paper
from .markdown import to_markdown
from .notes import table, theorem_summary
from .page import result_page

# Every file so named is the book's, and is removed once the book has no use for it.
_OWNED = ("floor-relu_*", "rational_*", "error_*")
_OPENING = """
    Each result of the two papers has a certificate here, at its default parameters, and a page that
    explains it. A statement counts as proved or refuted only when the kernel accepts its
    certificate. The [errata](errata) list the slips that we found in the papers.

    From the repository's root, `exactnet verify proofs` replays every certificate, and
    `exactnet report proofs --out site` typesets these pages. `python -m exactnet.report.book`
    rewrites everything here except `theorems/`, so edit the generator and not the pages."""


class Book(NamedTuple):
    files: dict[str, bytes]
    plots: dict[str, Callable[[], bytes]]  # their bytes vary with matplotlib's version


def build() -> Book:
    book, entries = Book({}, {}), []
    addresses = {
        "index": "README.md",
        "errata": "errata.md",
        **{f"theorem:{name}": f"theorems/{name}.md" for name in table("notes")["theorems"]},
    }
    for stem, request in contents().items():
        result = settle(request)
        if result.certificate is None or result.verdict == "unknown":
            raise BadInput(f"{stem} was neither proved nor refuted: {result.reason}")
        entries.append(Listed(result, f"{stem}.md", f"{stem}.json"))
        addresses[f"{stem}.md"] = f"{stem}.md"
        pictures, own = figures(result), {"certificate": f"{stem}.json"}
        for picture in pictures:
            name = own[f"figure:{picture.name}"] = f"figures/{stem}_{picture.name}.svg"
            if picture.name == "plot":
                book.plots[name] = picture.svg
            else:
                book.files[name] = picture.svg()
        title, blocks = result_page(result, f"proofs/{stem}.json", pictures)
        back = Paragraph(prose("[All results](index)"))
        page = Document(title, [*evidence_for(stem), *blocks, back])
        book.files[f"{stem}.json"] = result.certificate
        book.files[f"{stem}.md"] = to_markdown(page, (addresses | own).get).encode()
    for name, document in (("README.md", _index(entries)), ("errata.md", errata_page(entries))):
        book.files[name] = to_markdown(document, addresses.get).encode()
    return book


def _index(entries: Sequence[Listed]) -> Document:
    theorems = [
        link(name, f"theorem:{name}") + prose(f": {theorem_summary(name)}.")
        for name in table("notes")["theorems"]
    ]
    cited = "Some steps rest on theorems that are proved in writing. Each page lists those it uses."
    blocks: list[Block] = [*paragraphs(_OPENING), *results_by_paper(entries)]
    blocks += [Heading("Cited theorems"), *paragraphs(cited), Bullets(theorems)]
    return Document("Two papers, result by result", blocks)


def stale(book: Book, folder: Path) -> list[str]:
    """One line for each file that is missing, differs or is left over."""
    missing = [name for name in (*book.files, *book.plots) if not (folder / name).is_file()]
    changed = [
        name
        for name, data in book.files.items()
        if name not in missing and (folder / name).read_bytes() != data
    ]
    return [
        *(f"{name} is missing" for name in missing),
        *(f"{name} is out of date" for name in changed),
        *(f"{name} is left over" for name in _left_over(book, folder)),
    ]


def write(book: Book, folder: Path) -> None:
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for name in _left_over(book, folder):
        (folder / name).unlink()
    for name, data in (book.files | {name: draw() for name, draw in book.plots.items()}).items():
        write_atomically(folder / name, data)


def _left_over(book: Book, folder: Path) -> list[str]:
    shapes = [shape for p in _OWNED for shape in (f"{p}.json", f"{p}.md", f"figures/{p}.svg")]
    found = {path.relative_to(folder).as_posix() for shape in shapes for path in folder.glob(shape)}
    return sorted(found - book.files.keys() - book.plots.keys())


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m exactnet.report.book", description=__doc__)
    parser.add_argument("folder", nargs="?", default="proofs", type=Path, metavar="DIR")
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit 1 if DIR is stale"
    )
    options = parser.parse_args(arguments)
    try:
        book = build()
        if not options.check:
            write(book, options.folder)
        problems = stale(book, options.folder)
    except (BadInput, OSError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 2
    for problem in problems:
        print(problem, file=sys.stderr)
    advice = f"is stale; run python -m exactnet.report.book {options.folder}"
    print(f"{options.folder} {advice if problems else 'is up to date'}")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
