"""A folder of generated pages, which may hold other people's files too."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import BadInput
from ..files import write_atomically
from ..outputs import Seal, existing

Files = Mapping[str, str | bytes]  # by name; text is a page, and bytes are a page's attachment


class Folder(NamedTuple):
    """A page is ours if its seal is whole. An attachment is ours if its page quotes its SHA-256."""

    path: Path
    writer: str
    patterns: Sequence[str]  # where the pages are
    attachment: str  # the suffix that takes the place of its page's

    def ours(self) -> set[str]:
        found = set()
        for page in (page for pattern in self.patterns for page in self.path.glob(pattern)):
            name, data = page.relative_to(self.path), existing(page) or b""
            if Seal(self.writer).is_on(data, name.as_posix()):
                found.add(name.as_posix())
                attached = existing(page.with_suffix(self.attachment))
                if attached and hashlib.sha256(attached).hexdigest().encode() in data:
                    found.add(name.with_suffix(self.attachment).as_posix())
        return found

    def changes(self, files: Files) -> dict[str, bytes]:
        """What must be written for the folder to hold these files."""
        wanted = {
            name: Seal(self.writer).added_to(data.encode(), name) if isinstance(data, str) else data
            for name, data in files.items()
        }
        return {name: data for name, data in wanted.items() if existing(self.path / name) != data}

    def require_replaceable(self, names: Iterable[str], ours: set[str]) -> None:
        for name in names:
            if name not in ours and existing(self.path / name) is not None:
                raise BadInput(
                    f"{self.path / name} is in the way: it has been edited, or this version of "
                    "exactnet did not write it. Nothing was changed; move it, or use another folder"
                )

    def publish(self, files: Files) -> None:
        """Write the files in order, then remove our other pages. A failure undoes the writing."""
        changes, ours = self.changes(files), self.ours()
        self.require_replaceable(changes, ours)
        before: dict[Path, bytes | None] = {}
        try:
            for name, data in changes.items():
                path = self.path / name
                path.parent.mkdir(parents=True, exist_ok=True)
                before[path] = existing(path)
                write_atomically(path, data)
        except BaseException:
            # New files go first, in case the disk is full.
            for path, old in sorted(before.items(), key=lambda item: item[1] is not None):
                with suppress(BadInput, OSError):
                    path.unlink() if old is None else write_atomically(path, old)
            raise
        # An old page must not go on vouching for a certificate that is no longer reported on.
        for name in sorted(ours - files.keys()):
            (self.path / name).unlink()


def publish_site(out: Path, files: Files) -> None:
    try:
        site_folder(out).publish(files)
    except OSError as error:
        raise BadInput(f"cannot write in {out}: {error.strerror}") from None


def site_folder(path: Path) -> Folder:
    return Folder(path, "report", ["*.html"], ".csv")
