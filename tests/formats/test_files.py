import gzip
import os
import stat
import subprocess
import sys
import tracemalloc

import pytest

from exactnet.errors import BadInput
from exactnet.files import read_bytes, read_unpacked, write_atomically


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_bytes(b"old contents")
    return tmp_path / "old"


@pytest.fixture
def full_disk(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)


def test_a_new_file_has_normal_permissions(old):
    write_atomically(old.with_name("new"), b"data")
    assert old.with_name("new").stat().st_mode == old.stat().st_mode


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_but_not_its_date(old, mode):
    old.chmod(mode)
    os.utime(old, (0, 0))
    write_atomically(old, b"")
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"", mode)
    assert old.stat().st_mtime > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only the superuser can give a file away")
def test_a_replaced_file_keeps_its_owner(old):
    os.chown(old, 1234, 5678)
    write_atomically(old, b"new")
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 5678)


def test_a_symbolic_link_stays_and_its_target_is_written(old):
    for target in (old, old.with_name("absent")):
        link = old.with_name(f"link-to-{target.name}")
        link.symlink_to(target.name)
        write_atomically(link, b"new")
        assert link.is_symlink() and target.read_bytes() == b"new"


@pytest.mark.parametrize("data", [b"new", b"new, and longer than the old"])
def test_hard_links_stay_one_file(old, data):
    old.with_name("twin").hardlink_to(old)
    write_atomically(old, data)
    assert old.with_name("twin").read_bytes() == data


def test_a_file_is_written_in_place_where_it_cannot_be_replaced(old, monkeypatch):
    def refuse(*paths):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(old), "replace", refuse)
    write_atomically(old, b"new")
    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"new"]


def test_a_read_only_file_is_refused(old):
    old.chmod(0o444)
    with pytest.raises(BadInput, match="is read-only"):
        write_atomically(old, b"new")
    assert old.read_bytes() == b"old contents"


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(tmp_path / "pipe", b"data")
    assert os.read(reader, 99) == b"data" and (tmp_path / "pipe").is_fifo()
    os.close(reader)


def test_standard_output_is_appended_to(old):
    script = "from exactnet.files import *; write_atomically('/dev/stdout', b', and new')"
    with old.open("ab") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert old.read_bytes() == b"old contents, and new"


@pytest.mark.parametrize("names", [["old"], ["old", "twin"]])
def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(old, full_disk, names):
    for name in names[1:]:
        old.with_name(name).hardlink_to(old)
    with pytest.raises(BadInput, match="No space left"):
        write_atomically(old, b"new, and longer than the old")
    assert {path.name: path.read_bytes() for path in old.parent.iterdir()} == dict.fromkeys(
        names, b"old contents"
    )


def test_paths_that_cannot_be_written(old):
    old.with_name("loop").symlink_to("loop")
    for path in (old.parent, old / "below", old.with_name("absent") / "new", old.with_name("loop")):
        with pytest.raises(BadInput, match="cannot write"):
            write_atomically(path, b"new")


def test_a_read_takes_room_for_the_file_and_not_for_the_limit(old):
    tracemalloc.start()
    assert read_bytes(old, 2**28) == b"old contents"
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


def test_a_stream_is_held_to_the_limit():
    script = "from exactnet.files import *; print(len(read_bytes('/dev/stdin', 2**21)))"
    for size, ending in ((2**21, b"2097152"), (2**21 + 1, b"limit of 2097152 bytes")):
        done = subprocess.run(
            [sys.executable, "-c", script], input=b"0" * size, capture_output=True
        )
        assert (done.stdout + done.stderr).strip().endswith(ending)


def test_the_limit_holds_for_what_a_packed_file_expands_to(tmp_path):
    (tmp_path / "zeros.gz").write_bytes(gzip.compress(bytes(2**22)))
    assert len(read_unpacked(tmp_path / "zeros.gz", 2**22)) == 2**22
    with pytest.raises(BadInput, match="passes the limit"):
        read_unpacked(tmp_path / "zeros.gz", 2**22 - 1)
