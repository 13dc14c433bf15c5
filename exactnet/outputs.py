"""The guard on every file that we write.

Only a file that we wrote, and of the same kind, is replaced. No earlier answer outlasts a run that
was asked for a new one.
"""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .errors import BadInput
from .files import PathLike, is_stream, write_atomically

HTML_COMMENT = "<!-- {} -->"
_DIGITS = 16  # of a seal


class Kind(NamedTuple):
    noun: str  # as in "it is not a certificate that exactnet wrote"
    is_ours: Callable[[bytes], object]  # given a file's contents
    blank: bytes = b""  # what stands in the file while there is no answer


CERTIFICATE = Kind("certificate", lambda data: data.startswith(b'{"format":"exactnet-certificate/'))


def write(path: PathLike, data: bytes, kind: Kind, *, overwrite: bool = False) -> None:
    """Raises BadInput if somebody's file is in the way, unless `overwrite` is set."""
    if not overwrite:
        require_replaceable(path, kind)
    write_atomically(path, data)


@contextmanager
def reserved(path: PathLike, kind: Kind, inputs: Iterable[PathLike] = ()) -> Iterator[None]:
    """For work that ends by writing its answer to `path`, having read the files `inputs`.

    A path that will not do is refused before the work. An earlier answer is withdrawn before it
    too, since the process may be killed.
    """
    file = Path(path)
    if file.is_dir() or not file.parent.is_dir():
        raise BadInput(f"cannot write {path}: give a file in a folder that exists")
    if file.is_file() and any(os.path.exists(other) and file.samefile(other) for other in inputs):
        raise BadInput(f"{path} is an input; give the output another name")
    if not os.access(file if file.exists() else file.parent, os.W_OK):
        raise BadInput(f"cannot write {path}: permission denied")
    if was_answered := not is_stream(file) and bool(existing(file)):
        write(file, kind.blank, kind)
    try:
        yield
    finally:
        if was_answered and existing(file) == b"":
            with suppress(OSError):
                file.resolve().unlink()


def require_replaceable(path: PathLike, kind: Kind) -> None:
    if not _is_replaceable(Path(path), kind):
        raise BadInput(
            f"{path} is in the way: it is not an unedited {kind.noun} that exactnet wrote. "
            "Remove it, or give another name"
        )


def set_aside(path: Path, kind: Kind) -> None:
    """Clear a name that we chose. A file that is not ours becomes NAME.kept."""
    if not _is_replaceable(path, kind):
        names = (path.with_name(f"{path.name}{number}.kept") for number in numbering())
        try:
            path.rename(next(name for name in names if not os.path.lexists(name)))
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}") from None


def _is_replaceable(path: Path, kind: Kind) -> bool:
    """Nothing is lost in an empty file, such as a fresh temporary one, or in a stream."""
    if not os.path.isfile(path) or is_stream(path) or not path.stat().st_size:
        return True
    return bool(kind.is_ours(existing(path) or b""))


def numbering() -> Iterator[str]:
    """Endings for a name that may be taken."""
    return itertools.chain([""], (f"_{number}" for number in itertools.count(2)))


def existing(path: Path) -> bytes | None:
    """None if the name is free. Whatever has it and is not a readable file counts as empty."""
    try:
        return path.read_bytes() if path.is_file() else b"" if os.path.lexists(path) else None
    except OSError:
        return b""


class Seal(NamedTuple):
    """Tells a text that we wrote from one that a person has edited, by a comment at its end.

    The comment holds a digest of the writer, the text and, for a page among others, its name.

    >>> seal = Seal("tex", "% {}")
    >>> seal.is_on(seal.added_to(b"1 + 1\\n")), seal.is_on(b"2" + seal.added_to(b"1 + 1\\n"))
    (True, False)
    """

    writer: str
    comment: str = HTML_COMMENT  # with {} for its words

    def added_to(self, text: bytes, name: str = "") -> bytes:
        digest = hashlib.sha256(os.fsencode(f"{self.writer}\0{name}\0") + text).hexdigest()
        copy = "an edited or renamed copy" if name else "an edited copy"
        words = f"Written by exactnet, which leaves {copy} alone. {digest[:_DIGITS]}"
        return text + f"{self.comment.format(words)}\n".encode()

    def is_on(self, data: bytes, name: str = "") -> bool:
        return data == self.added_to(data[: -len(self.added_to(b"", name))], name)
