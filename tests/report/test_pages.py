import hashlib
import re
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.certify import unknown
from exactnet.cli.detail import detail
from exactnet.cli.summary import summary
from exactnet.coq import coverage as coq
from exactnet.report.comparison import rows
from exactnet.report.html import to_html
from exactnet.report.markdown import markdown_report
from exactnet.report.notes import Note, table, theorem_summary, written_proofs
from exactnet.request import catalog_request

ROOT = Path(__file__).parents[2]


def strings(value):
    if isinstance(value, str):
        return [value]
    return [
        s for item in (value.values() if isinstance(value, dict) else value) for s in strings(item)
    ]


def test_every_result_has_its_notes_and_every_cited_theorem_its_proof():
    results = table("notes")["results"]
    assert results.keys() == CATALOG.keys()
    cases = {"compact", "doubling", "all-parameters", "refuted"}
    assert {field for entry in results.values() for field in entry} <= {
        *Note._fields,
        "like",
        *cases,
    }
    assert written_proofs().keys() == {name for name in coq._entries() if "/" not in name}
    assert all(theorem_summary(name).endswith(".") for name in written_proofs())


def test_all_our_prose_is_well_formed(read_page):
    errata = [item | {"witness": []} for paper in table("errata").values() for item in paper]
    for text in strings([table("notes"), errata]):
        shown = read_page(to_html(text)).text
        assert not set(shown) & set("$`^{}\\*"), shown


def test_the_statement_comes_from_the_claim():
    result = en.check("floor-relu/lemma-3.2", N=5, L=2, variant="compact")
    report = markdown_report(result, "lemma.json")
    assert r"m \in \mathbb{Z} \cap [1, 25]" in report
    assert f"In full: `{result.statement}`" in report
    assert "| depth | ≤ 4 (our budget) | 4 |" in report
    assert "| depth | $7L - 3$ | $2L$ |" in report
    assert hashlib.sha256(result.certificate).hexdigest() in report
    assert "\nexactnet verify lemma.json\n" in report
    assert markdown_report(replace(result, finding=None), "lemma.json") == report


@pytest.mark.parametrize(
    ("name", "parameters", "phrases"),
    [
        ("rational/newman", {}, ["r - 1$ is restored from memory", "newman-product"]),
        ("floor-relu/lemma-3.2", {"N": "all", "L": "all"}, ["corrected recipe", "all-parameters"]),
        ("floor-relu/theorem-2.1", {"f": "x", "L": 1}, ["grows as $N^{dL}$"]),
        ("rational/newman", {"r": 2}, ["Conditional: this refutes the paper only if"]),
        ("floor-relu/lemma-3.1", {}, ["| width | ≤ 6 | 6 |"]),
        ("rational/theorem-1.2", {"k": 3}, ["3/16 + 2^{-k-2}"]),
        ("rational/lemma-3.1", {}, ["| ≤ 8 (our budget) |", "the bound is sharp"]),
        ("floor-relu/equation-3-as-printed", {}, ["**refuted**", "At x = (1/2, 1)"]),
    ],
)
def test_what_a_report_must_mention(name, parameters, phrases):
    report = markdown_report(en.check(name, **parameters), "c.json")
    assert [phrase for phrase in phrases if phrase not in report] == []


def test_slack_is_understated():
    # (3/2) e^-3 / 0.0105868 = 7.0541...
    assert rows(en.check("rational/newman", r=9))[0].slack == "a factor of 7.05"
    assert rows(en.check("rational/theorem-1.2", k=6))[0].slack == "12.2 times the claim"
    assert rows(en.check("rational/newman", r=2))[0].slack == "exceeded: 2.81 times the bound"


def test_a_wrong_network_does_not_refute_the_paper():
    result = en.check("rational/lemma-3.1", network=en.constructions.sawtooth(1))
    report = markdown_report(result, "c.json")
    assert "does not count against the paper" in report
    assert "How it is proved" not in report


def test_an_unknown_result_claims_nothing(read_page):
    result = unknown(catalog_request("rational/newman", {}), "out of <time>")
    page = read_page(result._repr_html_())
    assert page.verdicts == ["unknown"]
    assert "out of <time>" in page.text
    assert "exactnet verify" not in markdown_report(result, "c.json")


@pytest.mark.parametrize(
    "name",
    ["<script>x</script>", "a`b``c", "[x](y) *z* _w_ $v$ &amp;", "a\n# proved\n```", "\\<b>"],
)
def test_a_file_name_is_never_read_as_markdown(name, read_page):
    result = en.error("x*x*1", "x", "[0,1]")
    plain, odd = (read_page(to_html(markdown_report(result, n))) for n in ("c.json", name))
    assert odd.tags == plain.tags
    assert f"The certificate {name.replace(chr(10), chr(92) + 'n')} has" in odd.text
    assert "a = x*x*1 and" in odd.text


def test_a_long_expression_is_shortened():
    report = markdown_report(en.error("x" + " + 0" * 3000, "x", "[0,1]"), "c.json")
    assert len(report) < 6000
    assert "```math" not in report
    assert re.search(r"[0-9,]+ characters left out", report)


def test_the_page_of_a_best_approximation():
    report = markdown_report(en.best("x^2", "[0,1]", "polynomials", error="1/7"), "best.json")
    assert "| least size | 1 |" in report
    assert "The points are 0, 1/2 and 1." in report


def test_close_sides_are_shown_to_the_digit_at_which_they_differ():
    report = markdown_report(en.prove("exp(1) <= 2.718281828459045"), "c.json")
    assert "| [2.7182818284590452" in report and "| 2.718281828459045 |" in report


def test_notebook_display(read_page):
    page = read_page(en.check("rational/lemma-3.1")._repr_html_())
    assert page.verdicts == ["proved"]
    assert len(page.values("src")) == 2
    assert not page.values("href")
    assert ("msup", {}) in page.tags


def test_a_claims_page_has_its_networks_and_its_witness_by_name():
    result = en.prove("forall u, v in [0,1]: g(u) + v < 2", g=en.constructions.sawtooth(1))
    report = markdown_report(result, "c.json")
    assert "| `g` | relu | 1 | 1 | 2 | 2 | 3 | `sha256:" in report
    assert "It fails at u = 1/2, v = 1:" in report and "| $g(u) + v < 2$ | 2 | 2 | 0 |" in report
    assert "paper's result" not in report


def test_a_claims_page_says_whether_anything_meets_its_hypotheses():
    def report(condition):
        return markdown_report(en.prove(f"forall t in [0,1] where {condition}: t > 0"), "c.json")

    assert "The hypotheses hold at t = 1." in report("t >= 1")
    assert "**proved, but vacuous** Nothing satisfies the hypotheses" in report("t > 1")


@pytest.mark.parametrize("name", ["error", "rational_newman", "Lemma-3.1", "__proved__"])
def test_no_name_makes_a_claim_pass_for_anything_else(name, read_page):
    page = read_page(en.prove("forall _a_, b in [0,1]: _a_*b*1 < 1", name=name)._repr_html_())
    assert f"Claim “{name}”\nA user's own statement, and not a result of either paper." in page.text
    assert "_a_*b*1 < 1" in page.text
    assert page.verdicts == ["refuted"]
    assert "Coq" not in page.text


def shown_everywhere(result):
    return [" ".join(" ".join(detail(result, {})).split()), markdown_report(result, "c.json")]


def test_no_more_is_claimed_for_all_sizes_than_holds():
    result = en.check("rational/newman", r="all")
    for text in [*shown_everywhere(result), " ".join(summary([result]))]:
        assert "every r >= 3" in text
        assert "every size" not in text


def test_a_result_names_its_coq_theorems():
    result = en.check("rational/newman")
    found = result.to_json()["machine_checked"]
    assert list(found) == ["newman-product", "rational/newman"]
    assert found["rational/newman"]["coq"] == ["rational_newman"]
    wanted = ["newman_enclosure", "rational_newman", "The Python kernel itself is not verified."]
    for text in shown_everywhere(result):
        assert [words for words in wanted if words not in text] == []
    assert en.prove("1 < 2").machine_checked == {}


def test_what_has_no_entry_is_not_machine_checked(monkeypatch):
    monkeypatch.setattr(coq, "_entries", dict)
    result = en.check("rational/newman")
    assert result.to_json()["machine_checked"] == {"newman-product": None, "rational/newman": None}
    for text in shown_everywhere(result):
        assert text.lower().count("not machine-checked") == 2
        assert "Coq" not in text


def test_a_markdown_report_loads_nothing_heavy():
    heavy = {"jinja2", "latex2mathml", "markdown_it", "matplotlib", "networkx", "rich", "sympy"}
    program = (
        "import sys, exactnet.cli.prove; from exactnet.report.markdown import markdown_report;"
        "markdown_report(exactnet.prove('forall x in [0,1]: x <= 1'), 'c.json');"
        f"print(*{heavy} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_the_wheel_needs_no_link_and_leaves_out_no_data():
    folders = [ROOT / name for name in ("docs", "examples", "exactnet", "proofs", "tests")]
    assert [path for folder in folders for path in folder.rglob("*") if path.is_symlink()] == []
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    shipped = {
        path
        for package, patterns in settings["tool"]["setuptools"]["package-data"].items()
        for pattern in patterns
        for path in ROOT.joinpath(*package.split(".")).glob(pattern)
    }
    files = {
        path for path in (ROOT / "exactnet").rglob("*.*") if path.suffix not in (".py", ".pyc")
    }
    assert files <= shipped
