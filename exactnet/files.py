"""Reading and writing whole files, with one clear line for every failure."""

import errno
import io
import os
import shutil
from pathlib import Path
from typing import BinaryIO

from .errors import BadInput

PathLike = str | os.PathLike[str]
_BLOCK = 2**20
_DESCRIPTORS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))  # as in /dev/stdout


def unpacked_name(path: PathLike) -> Path:
    """The name without any .gz, whose suffix then tells the format."""
    file = Path(path)
    return file.with_suffix("") if file.suffix.lower() == ".gz" else file


def read_unpacked(path: PathLike, limit: int) -> bytes:
    """As `read_bytes`. A .gz file is unpacked, and the limit holds for its contents too."""
    data = read_bytes(path, limit)
    if unpacked_name(path) == Path(path):
        return data
    import gzip
    import zlib

    try:
        return _blocks(gzip.open(io.BytesIO(data)), path, limit)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"cannot unpack {path}: {error}") from None


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The contents of a file or a pipe, refused if longer than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            return _blocks(file, path, limit, os.fstat(file.fileno()).st_size)  # 0 for a pipe
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def _blocks(file: io.BufferedIOBase, path: PathLike, limit: int, declared: int = 0) -> bytes:
    """Not one read of `limit` bytes, which reserves them all."""
    blocks, size = [], 0
    while max(size, declared) <= limit and (block := file.read(_BLOCK)):
        blocks.append(block)
        size += len(block)
    if max(size, declared) > limit:
        raise BadInput(f"{path} passes the limit of {limit} bytes")
    return b"".join(blocks)


def write_atomically(path: PathLike, data: bytes) -> None:
    """Make `data` the contents of `path`. A reader sees the old file or the new one, never a part.

    Everything else about a file stays as it is: its links, permissions and owner. Where a new
    file could not keep them, the old one is written in place. A read-only file is refused.
    """
    try:
        _write(Path(path), data)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None


def is_stream(path: Path) -> bool:
    """Whether it is written to and not replaced: a pipe, a device, or /dev/stdout."""
    is_descriptor = os.path.islink(path) and path.parent in _DESCRIPTORS
    return os.path.exists(path) and (is_descriptor or not os.path.isfile(path))


def _write(path: Path, data: bytes) -> None:
    try:
        old = path.stat()
    except FileNotFoundError:
        _replace(path.resolve(), data, None)
        return
    if is_stream(path):
        with path.open("ab") as stream:
            stream.write(data)
        return
    if not old.st_mode & 0o222 or not os.access(path, os.W_OK):  # the superuser passes `access`
        raise OSError(errno.EACCES, "the file is read-only")
    if old.st_nlink == 1:
        try:
            _replace(path.resolve(), data, old)
            return
        except OSError as error:
            # The folder is read-only, the owner is another, or the file is a mount point.
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS):
                raise
    _overwrite(path, data, old.st_size)


def _replace(path: Path, data: bytes, old: os.stat_result | None) -> None:
    # Not tempfile, which would leave a new file readable by its owner alone.
    temporary = path.parent / f".{os.urandom(8).hex()}.tmp"
    mode = 0o666 if old is None else 0o600
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old is not None:
                new = temporary.stat()
                if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                    os.chown(temporary, old.st_uid, old.st_gid)
                shutil.copystat(path, temporary)
                os.utime(temporary)
            _store(file, data)
        temporary.replace(path)
    finally:
        if temporary.exists():
            temporary.unlink()


def _overwrite(path: Path, data: bytes, size: int) -> None:
    """The part past the old end goes first, so that a full disk leaves the old contents."""
    try:
        with path.open("ab") as file:
            _store(file, data[size:])
    except OSError:
        os.truncate(path, size)
        raise
    with path.open("r+b") as file:
        _store(file, data[:size])
        file.truncate(len(data))


def _store(file: BinaryIO, data: bytes) -> None:
    file.write(data)
    file.flush()
    os.fsync(file.fileno())
