"""Reading and writing whole files, with one clear line for every failure."""

import os
import secrets
from pathlib import Path

from .errors import BadInput

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The contents of a file or a pipe, refused if longer than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise BadInput(f"{path} passes the limit of {limit} bytes")
    return data


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace `path` with `data`. A reader sees the old file or the new one, never a part."""
    # Not tempfile: it would leave the result readable by its owner alone.
    temporary = Path(path).parent / f".{secrets.token_hex(8)}.tmp"
    try:
        file = temporary.open("xb")
        try:
            with file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
