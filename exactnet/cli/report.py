"""`exactnet report`."""

from collections.abc import Sequence
from pathlib import Path

from ..report.site import write_site
from ..result import Result
from ..runner.folder import prepare
from .certificates import announce, find_certificates
from .progress import Progress
from .status import Status, overall
from .terminal import counted, say


def report(arguments: Sequence[str], out: Path, as_json: bool) -> Status:
    paths, statuses = find_certificates(arguments)
    if not paths:
        return overall(statuses)
    prepare(out)
    with Progress(f"reporting on {counted(len(paths), 'certificate')}", None):
        replays = write_site(paths, out)
    statuses |= {announce(path, replayed, as_json) for path, replayed in replays}
    if not as_json:
        valid = sum(isinstance(replayed, Result) for _, replayed in replays)
        say(f"{valid} of {counted(len(replays), 'certificate')} valid. Open {out / 'index.html'}")
    return overall(statuses)
