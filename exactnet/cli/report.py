"""`exactnet report`."""

from collections.abc import Sequence
from pathlib import Path

from ..report.site import write_site
from ..result import Result
from .certificates import announce, find_certificates
from .progress import Progress
from .status import Status, overall
from .terminal import counted, say


def report(arguments: Sequence[str], out: Path, as_json: bool) -> Status:
    paths, statuses = find_certificates(arguments)
    if statuses:  # a report on only some of them would replace one on all
        return overall(statuses)
    with Progress(f"reporting on {counted(len(paths), 'certificate')}", None):
        replays = write_site(paths, out)
    statuses = {announce(path, replayed, as_json) for path, replayed in replays}
    if not as_json:
        valid = sum(isinstance(replayed, Result) for _, replayed in replays)
        advice = f"Open {out / 'index.html'}" if valid else "No earlier report was replaced."
        say(f"{valid} of {counted(len(replays), 'certificate')} valid. {advice}")
    return overall(statuses)
