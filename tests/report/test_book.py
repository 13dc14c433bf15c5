"""The generator, on a short book. CI checks proofs/ itself with --check."""

import re

import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.certify import settle
from exactnet.report import book
from exactnet.report.contents import contents
from exactnet.report.notes import table, theorem_proofs
from exactnet.report.statement import typeset
from exactnet.statements.replay import Finding


@pytest.fixture
def short_book(monkeypatch):
    chosen = {stem: contents()[stem] for stem in ("rational_newman_r-2", "rational_lemma-3.1")}
    monkeypatch.setattr(book, "contents", lambda: chosen)


def test_the_book_covers_the_catalogue_and_the_errata():
    requests = contents()
    assert {request.id for request in requests.values()} == {*CATALOG, "error"}
    items = [item for paper in table("errata").values() for item in paper]
    assert {stem for item in items for stem in item.get("witness", ())} <= requests.keys()


def test_every_statement_is_typeset():
    for stem, request in contents().items():
        claim = request.claim()
        finding = Finding(request.id, request.parameters, "proved", claim, {}, [], {}, None)
        assert "display" in [block.style for block in typeset(finding)], stem


def test_the_arithmetic_that_the_errata_quote():
    request = contents()["error_chebyshev-8"]
    assert sum(map(int, re.findall(r"(?<![\^0-9])[0-9]+", request.parameters["target"]))) == 665857
    result = settle(request)
    assert (result.verdict, result.measured["bound"]) == ("refuted", 1)
    x = mpq(5, 13)
    chebyshev = 2 * (2 * (2 * (2 * x - 1) ** 2 - 1) ** 2 - 1) ** 2 - 1
    assert round(float(abs(result.network(x) - chebyshev)), 3) == 1.288


@pytest.mark.usefixtures("short_book")
def test_writing_and_checking(tmp_path, capsys):
    def problems():
        capsys.readouterr()
        code = book.main(["--check", str(tmp_path)])
        return code, capsys.readouterr().err.splitlines()

    (tmp_path / "theorems").mkdir()
    for name, text in theorem_proofs().items():
        (tmp_path / "theorems" / f"{name}.md").write_text(text, "utf-8")
    (tmp_path / "rational_withdrawn.json").write_text("{}")
    assert book.main([str(tmp_path)]) == 0
    verdicts = [en.verify(path).verdict for path in sorted(tmp_path.rglob("*.json"))]
    assert verdicts == ["proved", "refuted"]
    for page in tmp_path.glob("*.md"):
        links = re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8"))
        assert links
        assert [link for link in links if not (tmp_path / link).is_file()] == []

    (tmp_path / "figures/rational_lemma-3.1_plot.svg").write_text("from another matplotlib")
    assert problems() == (0, [])
    (tmp_path / "README.md").unlink()
    (tmp_path / "rational_lemma-3.1.md").write_text("edited")
    (tmp_path / "rational_withdrawn.md").write_text("")
    assert problems() == (
        1,
        [
            "README.md is missing",
            "rational_lemma-3.1.md is out of date",
            "rational_withdrawn.md is left over",
        ],
    )
