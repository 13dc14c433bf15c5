"""The output folder."""

import tempfile
from pathlib import Path

from ..errors import BadInput
from ..files import write_atomically


def prepare(folder: Path) -> None:
    """Make the folder and try writing there, so that no long work is done for nothing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError:
        raise BadInput(f"cannot write in {folder}: it is not a folder") from None
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}") from None


def store(path: Path, data: bytes) -> Path:
    """Write atomically, leaving alone a file that is already right."""
    try:
        same = path.stat().st_size == len(data) and path.read_bytes() == data
    except OSError:
        same = False
    if not same:
        write_atomically(path, data)
    return path
