"""The generator, on a short book. CI checks proofs/ itself with --check."""

import re
import shutil
from pathlib import Path

import pytest
from gmpy2 import mpq

import exactnet as en
from book import build as book
from book import newman
from book.contents import contents
from exactnet.catalog.index import CATALOG
from exactnet.cli.main import main
from exactnet.report.notes import table

PROOFS = Path(__file__).parents[2] / "proofs"


@pytest.fixture
def short_book(monkeypatch, tmp_path):
    chosen = {stem: contents()[stem] for stem in ("rational/newman_r-2", "rational/newman")}
    monkeypatch.setattr(book, "contents", lambda: chosen)
    monkeypatch.setattr(newman, "write_table", lambda: None)
    monkeypatch.chdir(tmp_path)
    assert book.main(["."]) == 0
    return chosen


@pytest.fixture
def faults(capsys):
    def check():
        capsys.readouterr()
        status = book.main(["--check", "."])
        lines = capsys.readouterr().err.splitlines()
        assert status == bool(lines)
        return lines

    return check


def test_the_book_covers_the_catalogue_and_the_errata():
    requests = contents()
    assert {request.id for request in requests.values()} == {*CATALOG, "error"}
    items = [item for paper in table("errata").values() for item in paper]
    for witness in (witness for item in items for witness in item.get("witness", ())):
        request = requests[witness["page"]]
        assert (witness["id"], witness["parameters"]) == (request.id, request.parameters)


def test_each_row_of_newmans_table_is_certified_again():
    rows = newman.stored_rows()
    assert [row.r for row in rows] == list(range(2, 41))
    for row in rows:
        fresh = newman.certified(int(row.r))
        for stored, found in ((row[1:3], fresh[1:3]), (row[3:], fresh[3:])):
            assert stored[0] <= found[1] and found[0] <= stored[1] < stored[0] * (1 + mpq(1, 10**5))


def test_the_arithmetic_that_the_errata_quote():
    result = en.verify(PROOFS / "rational/chebyshev-8.json")
    assert sum(map(int, re.findall(r"(?<![\^0-9])[0-9]+", result.parameters["target"]))) == 665857
    assert (result.verdict, result.measured["bound"]) == ("refuted", 1)
    x = mpq(5, 13)
    chebyshev = 2 * (2 * (2 * (2 * x - 1) ** 2 - 1) ** 2 - 1) ** 2 - 1
    assert round(float(abs(result.network(x) - chebyshev)), 3) == 1.288


def test_every_link_of_the_book_leads_somewhere():
    for page in PROOFS.rglob("*.md"):
        links = re.findall(r"(?<!\\)\]\(([\w./-]+\.[a-z]+)\)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).is_file()] == [], page


@pytest.mark.parametrize(
    ("stem", "phrases"),
    [
        ("rational/newman_all", ["every r >= 3", "that we restored"]),
        ("rational/newman_r-1", ["**refuted** *Conditional"]),
        ("rational/newman_r-2", ["**refuted** *Conditional"]),
        ("floor-relu/lemma-3.1_all", ["corrected recipe", "all N and J"]),
        ("floor-relu/lemma-3.2_all", ["corrected recipe", "all N and L"]),
        ("floor-relu/lemma-3.2", ["one instance", "| width ≤ 6, depth ≤ 53 |"]),
        ("floor-relu/lemma-3.2_compact", ["width ≤ 4 (our budget), depth ≤ 16 (our budget)"]),
        ("floor-relu/theorem-1.1", ["one instance"]),
    ],
)
def test_the_index_claims_no_more_than_is_so(stem, phrases):
    lines = (PROOFS / "README.md").read_text("utf-8").splitlines()
    (row,) = (line for line in lines if line.startswith("|") and f"({stem}.md)" in line)
    assert [phrase for phrase in phrases if phrase not in row] == []


@pytest.mark.usefixtures("short_book")
def test_any_valid_certificate_will_do_and_nothing_is_proved_again(faults, monkeypatch):
    monkeypatch.delattr(book, "settle")
    assert faults() == []
    certificate = Path("rational/newman.json")
    certificate.write_bytes(other := certificate.read_bytes() + b"\n")
    assert faults() == ["rational/newman.md is missing or out of date"]
    assert book.main(["."]) == 0
    assert (faults(), certificate.read_bytes()) == ([], other)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"proved"', '"refuted"', ""),
        ("certificate/3", "certificate/1", "its format is not"),
        (None, None, "answers another request"),
    ],
)
@pytest.mark.usefixtures("short_book")
def test_a_wrong_certificate_is_found_and_is_not_overwritten(faults, old, new, reason):
    path = Path("rational/newman.json")
    wrong = (
        path.read_text().replace(old, new) if old else Path("rational/newman_r-2.json").read_text()
    )
    path.write_text(wrong)
    (fault,) = faults()
    assert fault.startswith("rational/newman.json will not do") and reason in fault
    assert (book.main(["."]), path.read_text()) == (2, wrong)
    path.unlink()
    assert faults() == ["rational/newman.json will not do: it is missing"]
    assert (book.main(["."]), faults()) == (0, [])


def test_only_the_books_own_files_are_removed_or_replaced(short_book, faults):
    shutil.copy("rational/newman_r-2.md", "rational/kept.md")
    shutil.copy("rational/newman_r-2.json", "rational/kept.json")
    main(["check", "rational/newman", "--out", "rational"])
    before = set(Path().rglob("*.*"))
    del short_book["rational/newman_r-2"]
    assert "rational/newman_r-2.json is left over" in faults()
    assert book.main(["--reprove", "."]) == 0
    gone = {path.name for path in before - set(Path().rglob("*.*"))}
    assert gone == {"newman_r-2.json", "newman_r-2.md", "newman_r-2_plot.svg"}

    Path("README.md").write_text("Mine.")
    assert faults() == ["README.md is missing or out of date"]
    assert (book.main(["."]), Path("README.md").read_text()) == (2, "Mine.")
