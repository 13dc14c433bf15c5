"""Telling a page that we wrote from one that a person has written, edited or renamed.

Our pages end with a comment that holds a digest of their writer, their name and their text.
"""

import hashlib
import itertools
import os
from pathlib import Path

_SEAL = b"<!-- Written by exactnet, which leaves an edited or renamed copy alone. %s -->\n"
_DIGITS = 16
_LENGTH = len(_SEAL % bytes(_DIGITS))


def sealed(writer: str, name: str, text: bytes) -> bytes:
    digest = hashlib.sha256(os.fsencode(f"{writer}\0{name}\0") + text).hexdigest()
    return text + _SEAL % digest[:_DIGITS].encode()


def is_sealed(writer: str, name: str, data: bytes) -> bool:
    return data == sealed(writer, name, data[:-_LENGTH])


def existing(path: Path) -> bytes | None:
    """None if the name is free. Whatever has it and is not a readable file counts as empty."""
    try:
        return path.read_bytes() if path.is_file() else b"" if os.path.lexists(path) else None
    except OSError:
        return b""


def page_beside(certificate: Path, text: str) -> tuple[Path, bytes]:
    """Its path and contents. If someone's file has its name, it takes the next: NAME_2.md."""
    for suffix in itertools.chain([""], (f"_{n}" for n in itertools.count(2))):
        path = certificate.with_name(f"{certificate.stem}{suffix}.md")
        if (old := existing(path)) is None or is_sealed("check", path.name, old):
            break
    return path, sealed("check", path.name, text.encode())
