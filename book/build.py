"""Write the generated parts of proofs/, or check that they are up to date."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from exactnet.catalog.index import CATALOG
from exactnet.certify import judged, settle
from exactnet.errors import BadInput, InvalidCertificate
from exactnet.kernel.document import parse_json
from exactnet.outputs import existing
from exactnet.report.figures import figures
from exactnet.report.folder import Files, Folder
from exactnet.report.html import TEMPLATES
from exactnet.report.index import Listed, errata_page, groups
from exactnet.report.markdown import in_coq, page
from exactnet.report.notes import note_on, table, theorem_summary, written_proofs
from exactnet.request import Request
from exactnet.result import Result
from exactnet.statements.replay import FORMAT

from . import newman
from .contents import contents


def stored(request: Request, path: Path) -> Result:
    """Raises InvalidCertificate unless the file answers the request, in the current format."""
    data = existing(path)
    if data is None:
        raise InvalidCertificate("it is missing")
    result, fields = judged(request, data), parse_json(data)
    if not isinstance(fields, dict) or fields["format"] != FORMAT:
        raise InvalidCertificate(f"its format is not {FORMAT}")
    return result


def pages(results: dict[str, Result]) -> Files:
    """Every file of the book, given the result for each stem."""
    files: dict[str, str | bytes] = {}
    theorems = {name: f"../exactnet/statements/theorems/{name}.md" for name in written_proofs()}
    links = {"errata": "../errata.md"} | {name: f"../{path}" for name, path in theorems.items()}
    for stem, result in results.items():
        paper, name = PurePosixPath(stem).parts
        pictures = [f._replace(name=f"figures/{name}_{f.name}.svg") for f in figures(result)]
        files |= {f"{paper}/{picture.name}": picture.svg for picture in pictures}
        files[f"{stem}.json"] = result.certificate or b""
        markdown = page(
            result, f"proofs/{stem}.json", links | {"certificate": f"{name}.json"}, pictures
        )
        title, _, body = markdown.partition("\n\n")
        if stem == "rational/newman":
            section, picture = newman.section("figures/newman_best.svg")
            files[f"{paper}/{picture.name}"] = picture.svg
            body = body.replace("## Scope and", f"{section}\n\n## Scope and", 1)
        evidence = "".join(
            f"Evidence for “{item['title']}” in the [errata](../errata.md). {item['kind']}\n\n"
            for item in table("errata")[paper]
            if stem in [witness["page"] for witness in item.get("witness", ())]
        )
        files[f"{stem}.md"] = f"{title}\n\n{evidence}{body}\n[All results](../README.md)\n\n"
    entries = [Listed(result, f"{stem}.md", "") for stem, result in results.items()]
    index = TEMPLATES.from_string(Path(__file__).with_name("index.md").read_text("utf-8")).render(
        general=[(e, note_on(e.result)) for e in entries if e.result.scope != "instance"],
        groups=list(groups([entry for entry in entries if entry.result.id in CATALOG])),
        catalog=CATALOG,
        theorems=theorems,
        summary=theorem_summary,
        in_coq=in_coq,
    )
    return files | {"errata.md": errata_page(entries) + "\n", "README.md": index + "\n"}


def stale(folder: Folder) -> list[str]:
    """One line for each fault. Nothing is proved afresh, so the prover's choices do not matter."""
    results, faults = {}, []
    for stem, request in contents().items():
        try:
            results[stem] = stored(request, folder.path / f"{stem}.json")
        except InvalidCertificate as error:
            faults.append(f"{stem}.json will not do: {error}")
    if faults:
        return faults
    files = pages(results)
    faults = [f"{name} is missing or out of date" for name in folder.changes(files)]
    return faults + [f"{name} is left over" for name in sorted(folder.ours() - files.keys())]


def write(folder: Folder, *, reprove: bool) -> None:
    results = {}
    for stem, request in contents().items():
        try:
            result = settle(request) if reprove else stored(request, folder.path / f"{stem}.json")
        except InvalidCertificate:
            result = settle(request)
        if result.verdict == "unknown":
            raise BadInput(f"{stem} was neither proved nor refuted: {result.reason}")
        results[stem] = result
    folder.publish(pages(results))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m book", description=__doc__)
    parser.add_argument("folder", nargs="?", default="proofs", type=Path, metavar="DIR")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--check", action="store_true", help="write nothing; exit 1 if DIR is stale")
    modes.add_argument("--reprove", action="store_true", help="replace valid certificates too")
    options = parser.parse_args(arguments)
    folder = Folder(options.folder, "book", ["*/*.md", "*/figures/*.svg", "*.md"], ".json")
    try:
        if options.reprove:
            newman.write_table()
        if not options.check:
            write(folder, reprove=options.reprove)
        faults = stale(folder) if options.check else []
    except (BadInput, OSError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 2
    for fault in faults:
        print(fault, file=sys.stderr)
    advice = f"is stale; run python -m book {options.folder}"
    print(f"{options.folder} {advice if faults else 'is up to date'}")
    return 1 if faults else 0
