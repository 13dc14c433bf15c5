"""`exactnet report`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import BadInput
from ..outputs import existing
from ..report.paper import FILE_NAMES, Format, tallied, write_report
from ..report.site import write_site
from ..report.wording import counted
from ..result import Result
from .certificates import announce, find_certificates
from .progress import Progress
from .prove import named_networks
from .status import Status, overall
from .summary import summary
from .terminal import complain, emit, say


def report(
    arguments: Sequence[str],
    out: Path,
    title: str | None,
    format: Format | None,
    assignments: Sequence[str],
    jobs: int | None,
    timeout: float | None,
    as_json: bool,
) -> Status:
    if not any(map(_is_claims_file, arguments)):
        given = {"--format tex": format == "tex" or None, "--network": assignments or None}
        for name, value in (given | {"--jobs": jobs, "--timeout": timeout}).items():
            if value is not None:
                raise BadInput(f"{name} is for a .claims file, and not for certificates")
        return _on_certificates(arguments, out, title, as_json)
    if arguments[1:]:
        raise BadInput("a report is about one .claims file, or else about certificates")
    with Progress("checking", None) as progress:
        claims = write_report(
            arguments[0],
            out,
            title=title,
            format=format or "html",
            networks=named_networks(assignments),
            timeout=timeout,
            jobs=jobs,
            progress=progress.update,
        )
    for name, result, certificate in claims:
        if isinstance(result, BadInput):
            complain(f"{arguments[0]}: claim {name}: {result}")
        elif as_json:
            emit(result.to_json() | {"certificate": certificate and str(certificate)})
    results = [claim.result for claim in claims if isinstance(claim.result, Result)]
    if not as_json:
        rows = [*summary(results), ""] if results else []
        say(*rows, f"{tallied(claims)}. The report is {out / FILE_NAMES[format or 'html']}")
    return Status.BAD_INPUT if len(results) < len(claims) else Status.OK


def _is_claims_file(name: str) -> bool:
    if name.lower().endswith((".claims", ".json")):
        return name.lower().endswith(".claims") and not os.path.isdir(name)
    return bool(re.search(rb"^[ \t]*claim\s", existing(Path(name)) or b"", re.MULTILINE))


def _on_certificates(
    arguments: Sequence[str], out: Path, title: str | None, as_json: bool
) -> Status:
    paths, statuses = find_certificates(arguments)
    if statuses:  # a report on only some of them would replace one on all
        return overall(statuses)
    with Progress(f"reporting on {counted(len(paths), 'certificate')}", None):
        replays = write_site(paths, out, title)
    statuses = {announce(path, replayed, as_json) for path, replayed in replays}
    if not as_json:
        valid = sum(isinstance(replayed, Result) for _, replayed in replays)
        advice = f"Open {out / 'index.html'}" if valid else "No earlier report was replaced."
        say(f"{valid} of {counted(len(replays), 'certificate')} valid. {advice}")
    return overall(statuses)
