"""A static site for a set of certificates. It works offline, straight from the folder."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..coq.coverage import UNVERIFIED
from ..errors import InvalidCertificate
from ..result import Result, verify
from ..runner.folder import prepare
from .figures import figures
from .folder import Files, publish_site, site_folder
from .html import Part, document, render
from .index import COLUMNS, Listed, errata_page, groups, row, settings
from .markdown import Figure, fingerprint, in_coq, page
from .markup import table, title_of
from .notes import written_proofs
from .sweeps import find_sweeps, sweep_csv, sweep_page
from .wording import tally

Outcome = tuple[Path, Result | InvalidCertificate]
_CLAIMS = "claims.html#"
_THEOREM_LINK = re.compile(r"\]\(([\w-]+)\.md\)")
_NAVIGATION = {"Results": "index.html", "Errata": "errata.html"}


def write_site(paths: Sequence[Path], out: Path, title: str | None = None) -> list[Outcome]:
    """Replay each certificate, and write `out`/index.html with a page for each valid one.

    An earlier report in `out` is replaced once the new one is ready, unless no certificate is
    valid. No other file there is touched: one that is in the way raises BadInput.
    """
    heading = title_of(title, "Checked results")
    prepare(out)
    folder = site_folder(out)
    earlier = folder.ours()
    folder.require_replaceable(["index.html", "errata.html"], earlier)
    outcomes = [(path, _replayed(path)) for path in paths]
    if not earlier or any(isinstance(result, Result) for _, result in outcomes):
        publish_site(out, _files(outcomes, heading))
    return outcomes


def theorem_pages(names: Iterable[str], navigation: Mapping[str, str]) -> dict[str, str]:
    """The written proofs of these cited theorems, and of those that they refer to."""
    proofs, pages, waiting = written_proofs(), dict[str, str](), list(names)
    for name in waiting:
        if (address := f"theorem_{name}.html") not in pages:
            waiting += _THEOREM_LINK.findall(proofs[name])
            linked = _THEOREM_LINK.sub(r"](theorem_\1.html)", proofs[name])
            markdown = f"{linked}\n## In Coq\n\n{in_coq(name)} {UNVERIFIED}"
            pages[address] = document([Part(markdown)], navigation)
    return pages


def _replayed(path: Path) -> Result | InvalidCertificate:
    try:
        return verify(path)
    except InvalidCertificate as failure:
        return failure


def _files(outcomes: Sequence[Outcome], heading: str) -> Files:
    """The index comes last, so that it never leads to a page that is not yet written."""
    by_page: dict[str, Listed] = {}  # equal certificates share a page
    for path, result in outcomes:
        if isinstance(result, Result):
            by_page.setdefault(address := _address(result), Listed(result, address, path.name))
    entries, proofs = list(by_page.values()), written_proofs()
    links = {"errata": "errata.html"} | {name: f"theorem_{name}.html" for name in proofs}
    files: dict[str, str | bytes] = {}
    sections: list[Part] = []
    drawn = set[Figure]()  # on the page of claims, many of which may be about one network
    for result, address, certificate in entries:
        pictures = figures(result)
        if address.startswith(_CLAIMS):
            pictures = [
                picture for picture in pictures if picture.name == "plot" or picture not in drawn
            ]
            drawn.update(pictures)
            markdown = page(result, certificate, links, pictures)
            sections.append(Part(markdown, pictures, address.removeprefix(_CLAIMS), demoted=True))
        else:
            files[address] = _document(page(result, certificate, links, pictures), pictures)
    if sections:
        rows = [
            row(Listed(e.result, e.page[e.page.index("#") :], ""))
            for e in entries
            if e.page.startswith(_CLAIMS)
        ]
        files["claims.html"] = document(
            [Part(render("claims.md", overview=table(COLUMNS, rows))), *sections], _NAVIGATION
        )
    sweeps = {sweep.stem: sweep for sweep in find_sweeps(entries)}
    for stem, sweep in sweeps.items():
        files[f"{stem}.csv"] = csv = sweep_csv(sweep)
        files[f"{stem}.html"] = _document(*sweep_page(sweep, csv))
    files |= theorem_pages(proofs, _NAVIGATION)
    invalid = [(path.name, why) for path, why in outcomes if isinstance(why, InvalidCertificate)]
    index = render(
        "index.md",
        heading=heading,
        results=[entry.result for entry in entries],
        invalid=invalid,
        sweeps=sweeps,
        groups=list(groups(entries)),
        tally=tally,
        settings=settings,
    )
    return files | {"errata.html": _document(errata_page(entries)), "index.html": _document(index)}


def _document(markdown: str, pictures: Sequence[Figure] = ()) -> str:
    return document([Part(markdown, pictures)], _NAVIGATION)


def _address(result: Result) -> str:
    """Readable, and made only of characters that are safe in a file name and in a URL."""
    simple = [f"{n}-{t}" for n, t in result.parameters.items() if re.fullmatch("[0-9]{1,8}|all", t)]
    words = [result.name] if result.id == "claim" else [result.id, *simple]
    stem = f"{re.sub(r'[^A-Za-z0-9.-]', '_', '_'.join(words))[:80]}_{fingerprint(result)[:16]}"
    return _CLAIMS + stem if result.id == "claim" else f"{stem}.html"
