"""The output folder."""

import tempfile
from pathlib import Path

from ..errors import BadInput
from ..outputs import CERTIFICATE, Kind, Seal, existing, numbering, set_aside, write

_SEAL = Seal("check")


def prepare(folder: Path) -> None:
    """Make the folder and try writing there, so that no long work is done for nothing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError:
        raise BadInput(f"cannot write in {folder}: it is not a folder") from None
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}") from None


def store_certificate(path: Path, data: bytes) -> Path:
    """It must have this name, by which a later run finds it."""
    if existing(path) != data:
        set_aside(path, CERTIFICATE)
        write(path, data, CERTIFICATE)
    return path


def store_page(certificate: Path, text: str) -> Path:
    """Beside the certificate. If someone's file has its name, it takes the next: NAME_2.md."""
    for number in numbering():
        path = certificate.with_name(f"{certificate.stem}{number}.md")
        if (old := existing(path)) is None or _SEAL.is_on(old, path.name):
            break
    if (data := _SEAL.added_to(text.encode(), path.name)) != old:
        write(path, data, Kind("page", lambda found: _SEAL.is_on(found, path.name)))
    return path
