import csv
from decimal import Decimal
from pathlib import Path

import pytest

import exactnet as en
from exactnet.report.index import Listed
from exactnet.report.site import write_site
from exactnet.report.sweeps import find_sweeps, sweep_csv

ODD_NAME = "<img src=x onerror='1'> $\\frac$ &amp; **proved** | `.json"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    results = {f"r{r}.json": en.check("rational/newman", r=r) for r in (10, 2, 9)}
    results[ODD_NAME] = en.error("x", "x^2", "[0,1]")
    for name, result in results.items():
        result.save(folder / name)
    forged = results["r2.json"].certificate.replace(b"refuted", b"proved")
    (folder / f"forged {ODD_NAME}").write_bytes(forged)
    paths = [folder / name for name in (*results, f"forged {ODD_NAME}", "r9.json")]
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
    for path in (next(site[0].glob("error_*")), site[0] / "index.html"):
        page = read_page(path)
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


def test_a_file_of_claims_gets_one_page(tmp_path, read_page):
    claims = {
        "Theorem_2.1": "forall x in [0,1]: x < 1",
        "index": "forall x in [0,1]: g(x) <= 1",
        "empty": "forall x in [0,1] where x > 2: g(x) < 0",
    }
    for name, claim in claims.items():
        networks = {"g": en.constructions.sawtooth(1)} if "g(" in claim else {}
        en.prove(claim, name=name, **networks).save(tmp_path / f"{name}.json")
    out = tmp_path / "out"
    write_site([tmp_path / f"{name}.json" for name in claims], out)
    pages = {page.name for page in out.iterdir() if not page.name.startswith("theorem_")}
    assert pages == {"claims.html", "errata.html", "index.html"}
    index, page = read_page(out / "index.html"), read_page(out / "claims.html")
    assert page.verdicts == ["refuted", "proved", "vacuous"] * 2
    assert len(page.values("src")) == 3  # two plots, and the network once
    anchors = {f"claims.html#{anchor}" for anchor in page.values("id")}
    assert len(anchors) == 3
    assert anchors <= set(index.values("href"))
    assert "Claim “Theorem_2.1”" in index.text
    assert "Floor-ReLU" not in index.text


def test_a_long_sweep_is_folded_away(tmp_path, read_page):
    paths = [tmp_path / f"{r}.json" for r in range(3, 12)]
    for path in paths:
        en.check("rational/newman", r=path.stem).save(path)
    write_site(paths, tmp_path)
    index = read_page(tmp_path / "index.html")
    assert ("details", {}) in index.tags
    assert index.verdicts == ["proved"] * 9


def test_a_site_takes_a_title(tmp_path, read_page):
    en.prove("1 < 2").save(tmp_path / "c.json")
    write_site([tmp_path / "c.json"], tmp_path, "<i>Mine</i>")
    assert read_page(tmp_path / "index.html").text.count("<i>Mine</i>") == 2


def test_a_file_in_place_of_the_folder_is_bad_input():
    with pytest.raises(en.BadInput, match="cannot write"):
        write_site([], Path(__file__))
