"""The certificates named on a command line, and how a replay's outcome is printed."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import BadInput, InvalidCertificate
from ..result import Result
from .status import Status
from .terminal import complain, emit


def find_certificates(names: Sequence[str]) -> tuple[list[Path], set[Status]]:
    """The files named, and those under the folders named. Bad input is reported, and left out."""
    paths: list[Path] = []
    statuses: set[Status] = set()
    for name in names:
        try:
            paths += _under(name) if os.path.isdir(name) else [_existing(name)]
        except BadInput as error:
            complain(str(error))
            statuses.add(Status.BAD_INPUT)
    return list(dict.fromkeys(paths)), statuses


def _existing(name: str) -> Path:
    if not os.path.exists(name):
        raise BadInput(f"cannot read {name}: no such file or folder")
    if name.lower().endswith(".claims"):
        raise BadInput(f"{name} is not a certificate; exactnet prove {name} writes those")
    return Path(name)


def _under(folder: str) -> list[Path]:
    def refuse(error: OSError) -> None:
        # Skipping a folder would report "all valid" about certificates that were never read.
        raise BadInput(f"cannot read {error.filename}: {error.strerror}")

    walk = os.walk(folder, onerror=refuse)
    found = [Path(at, n) for at, _, names in walk for n in names if n.lower().endswith(".json")]
    if not found:
        raise BadInput(f"{folder} holds no certificate (*.json)")
    return sorted(found)


def announce(
    path: Path,
    replayed: Result | InvalidCertificate,
    as_json: bool,
    more: Mapping[str, object] = {},
) -> Status:
    """Print the JSON line if that is wanted, and the complaint about an invalid certificate."""
    if isinstance(replayed, Result):
        if as_json:
            emit(replayed.to_json() | {"certificate": str(path), "valid": True, **more})
        return Status.OK
    complain(f"{path} is invalid: {replayed}")
    if as_json:
        emit({"certificate": str(path), "valid": False, "reason": str(replayed)})
    return Status.INVALID
