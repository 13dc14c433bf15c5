"""A static site for a set of certificates. It works offline, straight from the folder."""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from ..errors import BadInput, InvalidCertificate
from ..files import write_atomically
from ..result import Result, verify
from .document import (
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    Table,
    code,
    link,
    plain,
    prose,
    verdict,
)
from .errata import errata_page
from .figures import figures
from .html import GENERATOR, from_markdown, to_html
from .index import Listed, results_by_paper, settings, tally
from .notes import theorem_proofs
from .page import fingerprint, result_page
from .sweeps import Sweep, find_sweeps, sweep_csv, sweep_page

Outcome = tuple[Path, Result | InvalidCertificate]
_MARK = f'<meta name="generator" content="{GENERATOR}">'.encode()


def write_site(paths: Sequence[Path], out: Path) -> list[Outcome]:
    """Replay each certificate, and write `out`/index.html with a page for each valid one.

    The pages of an earlier report in `out` are removed. Other files there are left alone.
    """
    outcomes = [(path, _replayed(path)) for path in paths]
    _clear(out)
    by_page: dict[str, Listed] = {}  # equal certificates share a page
    for path, result in outcomes:
        if isinstance(result, Result):
            page = f"{_slug(result)}_{fingerprint(result)[:16]}.html"
            by_page.setdefault(page, Listed(result, page, str(path)))
    entries, proofs = list(by_page.values()), theorem_proofs()
    sweeps = {_sweep_stem(sweep): sweep for sweep in find_sweeps(entries)}
    addresses = {
        **{name: f"{name}.html" for name in ("index", "errata")},
        **{f"theorem:{name}": f"theorem_{name}.html" for name in proofs},
        **{name: name for name in by_page},
        **{stem + suffix: stem + suffix for stem in sweeps for suffix in (".html", ".csv")},
    }

    def write(name: str, document: Document) -> None:
        write_atomically(out / name, to_html(document, addresses.get).encode())

    for result, page, certificate in entries:
        write(page, result_page(result, certificate, figures(result)))
    for stem, sweep in sweeps.items():
        write(f"{stem}.html", sweep_page(sweep, f"{stem}.csv"))
        write_atomically(out / f"{stem}.csv", sweep_csv(sweep))
    for name, source in proofs.items():
        html = from_markdown(name, source, _theorem_links(addresses))
        write_atomically(out / addresses[f"theorem:{name}"], html.encode())
    write("errata.html", errata_page(entries))
    write("index.html", _index(outcomes, entries, sweeps))
    return outcomes


def _replayed(path: Path) -> Result | InvalidCertificate:
    try:
        return verify(path)
    except InvalidCertificate as failure:
        return failure


def _clear(out: Path) -> None:
    """An old page must not go on vouching for a certificate that has changed since."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        for page in filter(Path.is_file, list(out.glob("*.html"))):
            with page.open("rb") as file:
                is_ours = _MARK in file.read(512)
            if is_ours:
                if page.name.startswith("sweep_"):
                    page.with_suffix(".csv").unlink(missing_ok=True)
                page.unlink()
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}") from None


def _slug(result: Result) -> str:
    """Readable, and made only of characters that are safe in a file name and in a URL."""
    simple = [f"{n}-{t}" for n, t in result.parameters.items() if re.fullmatch("[0-9]{1,8}|all", t)]
    return re.sub(r"[^A-Za-z0-9.-]", "_", "_".join([result.id, *simple]))[:80]


def _sweep_stem(sweep: Sweep) -> str:
    digest = hashlib.sha256(repr(sorted(sweep.fixed.items())).encode()).hexdigest()[:12]
    return f"sweep_{sweep.results[0].id.replace('/', '_')}_{sweep.parameter}_{digest}"


def _theorem_links(addresses: dict[str, str]) -> Callable[[str], str | None]:
    """The written proofs link to each other, and to files of the repository, which are not here."""

    def address(target: str) -> str | None:
        path = PurePosixPath(target.partition("#")[0])
        is_page = path.suffix == ".md" and len(path.parts) == 1
        return addresses.get(f"theorem:{path.stem}" if is_page else target)

    return address


def _index(
    outcomes: Sequence[Outcome], entries: Sequence[Listed], sweeps: dict[str, Sweep]
) -> Document:
    invalid = [(path, why) for path, why in outcomes if isinstance(why, InvalidCertificate)]
    counts = [tally([entry.result for entry in entries]), f"{len(invalid)} invalid" * bool(invalid)]
    summary = ", ".join(filter(None, counts)) or "there were none"
    blocks: list[Block] = [
        Paragraph(plain(f"Every certificate was replayed to write this report: {summary}."), "lead")
    ]
    if entries:
        meaning = """
            A statement counts as proved or refuted only when exactnet's kernel, a small checker
            that uses exact arithmetic, accepts the certificate for it. The [errata](errata) list
            the slips that we found in the two papers."""
        blocks.append(Paragraph(prose(meaning)))
    if invalid:
        rows = [[code(str(path)), verdict("invalid"), plain(str(why))] for path, why in invalid]
        blocks += [
            Heading("Invalid certificates"),
            Paragraph(plain("The kernel rejected these files. They establish nothing.")),
            Table(["File", "Verdict", "Reason"], rows),
        ]
    if sweeps:
        items = [
            link(sweep.title, f"{stem}.html")
            + plain(f" ({tally(sweep.results)}) ")
            + settings(sweep.fixed)
            for stem, sweep in sweeps.items()
        ]
        blocks += [Heading("Sweeps"), Bullets(items)]
    return Document("Checked results", [*blocks, *results_by_paper(entries)])
