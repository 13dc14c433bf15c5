"""No command loses a file that it did not write, or a report that it cannot replace."""

import shutil
from pathlib import Path

import pytest

import exactnet as en
from exactnet.cli.main import main
from exactnet.report import folder, site


def snapshot():
    return {path.name: path.is_file() and path.read_bytes() for path in Path("site").iterdir()}


def report(*names):
    return main(["report", *names, "--out", "site"])


@pytest.fixture(autouse=True)
def certificates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for r in (3, 4, 5):
        en.check("rational/newman", r=r).save(f"{r}.json")


@pytest.fixture
def earlier():
    assert report("3.json", "4.json") == 0
    return snapshot()


@pytest.mark.parametrize("name", ["index.html", "errata.html", "theorem_newman-product.html"])
@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, lambda path: path.symlink_to("../mine")])
def test_someone_elses_file_is_refused_and_untouched(name, make, capsys):
    Path("site").mkdir()
    make(Path("site", name))
    before = snapshot()
    assert report("3.json") == 2
    assert f"{name} is in the way" in capsys.readouterr().err
    assert snapshot() == before
    assert not Path("mine").exists()


@pytest.mark.parametrize("pattern", ["index.html", "sweep_*.csv", "*r-3*"])
@pytest.mark.usefixtures("earlier")
def test_an_edited_file_is_not_overwritten(pattern, capsys):
    (path,) = Path("site").glob(pattern)
    path.write_bytes(path.read_bytes().replace(b"proved", b"checked"))
    before = snapshot()
    assert report("3.json", "4.json", "5.json") == 2
    assert f"{path.name} is in the way" in capsys.readouterr().err
    assert snapshot() == before


def test_only_our_own_old_pages_are_removed(earlier):
    (edited,) = Path("site").glob("*r-4*")
    (sweep,) = Path("site").glob("sweep_*.html")
    shutil.copy("site/index.html", "site/last-week.html")
    shutil.copy(sweep, "site/sweep_kept.html")
    shutil.copy(sweep.with_suffix(".csv"), "site/sweep_kept.csv")
    edited.write_bytes(b"<p>Mine.</p>" + edited.read_bytes())
    before = snapshot()
    assert report("5.json") == 0
    gone = {name for name in earlier if name.startswith("sweep_") or "r-3" in name}
    assert before.keys() - snapshot().keys() == gone
    assert len(gone) == 3
    for name in ("last-week.html", "sweep_kept.html", "sweep_kept.csv", edited.name):
        assert snapshot()[name] == before[name]


@pytest.mark.parametrize(
    ("names", "status"),
    [(["5.json", "typo.json"], 2), (["site"], 2), (["network.json"], 4), (["site/index.html"], 4)],
)
def test_a_wrong_call_leaves_the_earlier_report(earlier, names, status):
    en.constructions.sawtooth(1).save("network.json")
    assert report(*names) == status
    assert snapshot() == earlier


def test_a_failure_in_drawing_leaves_the_earlier_report(earlier, monkeypatch):
    monkeypatch.setattr(site, "figures", lambda result: 1 / 0)
    assert report("5.json") == 70
    assert snapshot() == earlier


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (en.BadInput, 2)])
@pytest.mark.parametrize("written", range(4))
def test_a_stop_at_any_write_leaves_the_earlier_report(
    earlier, monkeypatch, failure, status, written
):
    write, paths = folder.write_atomically, []

    def failing(path, data):
        write(path, data)
        paths.append(path)
        if len(paths) == written + 1:
            raise failure("the disk is full")

    monkeypatch.setattr(folder, "write_atomically", failing)
    assert report("4.json", "5.json") == status
    assert snapshot() == earlier


def test_a_page_does_not_outlive_its_certificate(earlier, read_page):
    Path("4.json").write_bytes(Path("4.json").read_bytes()[:-9])
    assert report("3.json", "4.json") == 4
    assert [name for name in snapshot() if "r-4" in name or "sweep" in name] == []
    assert read_page(Path("site/index.html")).verdicts == ["invalid", "proved"]


def test_an_edited_page_beside_a_certificate_is_kept(capsys):
    command = ["prove", "1 < 2", "--out", "site"]
    assert main(command) == main(command) == 0
    (page,) = Path("site").glob("*.md")
    edited = page.read_bytes() + b"My notes.\n"
    page.write_bytes(edited)
    capsys.readouterr()
    assert main(command) == main(command) == 0
    assert page.read_bytes() == edited
    (fresh,) = set(Path("site").glob("*.md")) - {page}
    assert str(fresh) in capsys.readouterr().out
    assert "**proved**" in fresh.read_text("utf-8")
