import csv
from decimal import Decimal
from pathlib import Path

import pytest

import exactnet as en
from exactnet.report.index import Listed
from exactnet.report.site import write_site
from exactnet.report.sweeps import find_sweeps, sweep_csv

ODD_NAME = "<img src=x onerror='1'> $\\frac$ &amp;.json"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    results = {f"r{r}.json": en.check("rational/newman", r=r) for r in (10, 2, 9)}
    results[ODD_NAME] = en.error("x", "x^2", "[0,1]")
    for name, result in results.items():
        result.save(folder / name)
    forged = results["r2.json"].certificate.replace(b"refuted", b"proved")
    (folder / "forged.json").write_bytes(forged)
    paths = [folder / name for name in (*results, "forged.json", "r9.json")]
    return folder / "out", write_site(paths, folder / "out")


def test_each_certificate_is_replayed(site, read_page):
    out, outcomes = site
    found = [getattr(result, "verdict", type(result)) for _, result in outcomes]
    assert found == ["proved", "refuted", "proved", "proved", en.InvalidCertificate, "proved"]
    index = read_page(out / "index.html")
    assert index.verdicts == ["invalid", "refuted", "proved", "proved", "proved"]
    assert [page.name for page in out.iterdir() if "forged" in page.read_text("utf-8")] == [
        "index.html"
    ]


def test_the_site_works_offline(site, read_page):
    out, _ = site
    for path in out.glob("*.html"):
        page = read_page(path)
        assert all(source.startswith("data:image/svg+xml") for source in page.values("src"))
        assert all((out / address).is_file() for address in page.values("href")), path.name
        assert not {"script", "link"} & {tag for tag, _ in page.tags}


def test_a_cited_theorem_links_to_its_proof(site, read_page):
    out, _ = site
    page = read_page(next(out.glob("rational_newman_r-9_*")))
    assert "theorem_newman-product.html" in page.values("href")
    assert "concave" in read_page(out / "theorem_newman-product.html").text


def test_a_users_text_is_escaped(site, read_page):
    page = read_page(next(site[0].glob("error_*")))
    assert ODD_NAME in page.text
    assert not page.values("onerror")


def test_errata_show_a_verdict_only_for_what_was_replayed(site, read_page):
    page = read_page(site[0] / "errata.html")
    assert page.verdicts == ["refuted"]
    assert "Argued in words" in page.text


def test_a_sweep_has_a_table_a_plot_and_a_csv_file(site, read_page):
    (table,) = site[0].glob("sweep_*.csv")
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    assert [(row["r"], row["verdict"]) for row in rows] == [
        ("2", "refuted"),
        ("9", "proved"),
        ("10", "proved"),
    ]
    low, high = (Decimal(rows[1][f"sup_error_{end}"]) for end in ("low", "high"))
    assert Decimal("0.0105868278893") < low <= high < Decimal("0.0105868278894")
    page = read_page(table.with_suffix(".html"))
    assert (page.verdicts, len(page.values("src"))) == (["refuted", "proved", "proved"], 1)


def test_a_sweep_ignores_a_default_that_follows_it_and_writes_no_formula_cell():
    results = [en.check("floor-relu/proposition-2.2", L=L) for L in (1, 2)]
    results.append(en.check("floor-relu/proposition-2.2", L=2, variant="compact"))
    (sweep,) = find_sweeps([Listed(result, "", "=1+1.json") for result in results])
    rows = list(csv.DictReader(sweep_csv(sweep).decode().splitlines()))
    assert [(row["L"], row["claimed_depth"], row["certificate"]) for row in rows] == [
        ("1", "5", "./=1+1.json"),
        ("2", "12", "./=1+1.json"),
    ]


def test_an_old_page_does_not_outlive_its_certificate(tmp_path, read_page):
    paths, out = [tmp_path / "a.json", tmp_path / "b.json"], tmp_path / "out"
    for r, path in enumerate(paths, 3):
        en.check("rational/newman", r=r).save(path)
    write_site(paths, out)
    (out / "mine.html").write_text("<p>mine</p>")
    for path in paths:
        path.write_bytes(path.read_bytes()[:-9])
    write_site(paths, out)
    assert {word for page in out.iterdir() for word in read_page(page).verdicts} == {"invalid"}
    assert not list(out.glob("sweep_*"))
    assert (out / "mine.html").read_text() == "<p>mine</p>"


def test_a_file_in_place_of_the_folder_is_bad_input():
    with pytest.raises(en.BadInput, match="cannot write"):
        write_site([], Path(__file__))
