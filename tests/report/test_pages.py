import hashlib
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.certify import unknown
from exactnet.report.comparison import rows
from exactnet.report.document import prose
from exactnet.report.formula import as_mathml, as_text
from exactnet.report.markdown import markdown_report
from exactnet.report.notes import table, theorem_proofs
from exactnet.request import catalog_request
from exactnet.statements import theorems


def strings(value):
    if isinstance(value, str):
        return [value]
    return [
        s for item in (value.values() if isinstance(value, dict) else value) for s in strings(item)
    ]


def test_every_result_and_cited_theorem_has_its_notes():
    notes = table("notes")
    assert notes["results"].keys() == {*CATALOG, "error"}
    assert notes["theorems"].keys() <= theorem_proofs().keys()
    modules = [value for name, value in vars(theorems).items() if not name.startswith("_")]
    assert {module.NAME for module in modules if hasattr(module, "NAME")} == notes[
        "theorems"
    ].keys()


def test_all_our_prose_is_well_formed():
    for text in strings([table("notes"), table("errata")]):
        for span in prose(text):
            if span.kind == "formula":
                assert span.text.count("{") == span.text.count("}"), span.text
                markup = as_mathml(span.text).replace("<wbr>", "")
                leaves = "".join(ElementTree.fromstring(f"<p>{markup}</p>").itertext())
                assert not set(leaves) & set("^_{}\\"), span.text
            else:
                assert not set(span.text) & set("$`^"), span.text


def test_a_formula_keeps_its_structure():
    assert as_text("2^{-k-2} a_{i+1}^2 √{d+1}") == "2^(−k−2) a_(i+1)² √(d+1)"
    assert as_mathml("x^{10}") == "<math><msup><mi>x</mi><mrow><mn>10</mn></mrow></msup></math>"
    assert as_mathml("f(a + b) < c").count("<math>") == 2


def test_the_statement_comes_from_the_claim():
    result = en.check("floor-relu/lemma-3.2", N=5, L=2, variant="compact")
    report = markdown_report(result, "lemma.json")
    assert "N = 5, L = 2" in report
    assert "width at most 5 and depth at most 4" in report
    assert "| depth | 7L − 3 | 2L |" in report
    assert hashlib.sha256(result.certificate).hexdigest() in report
    assert "\nexactnet verify lemma.json\n" in report
    assert markdown_report(replace(result, finding=None), "lemma.json") == report


@pytest.mark.parametrize(
    ("name", "parameters", "phrases"),
    [
        ("rational/newman", {}, ["r − 1 is restored from memory", "newman-product"]),
        ("floor-relu/lemma-3.2", {"N": "all", "L": "all"}, ["proves the recipe", "all-parameters"]),
        ("floor-relu/theorem-2.1", {"f": "x", "L": 1}, ["grows as N^(dL)"]),
        ("rational/theorem-1.2", {"k": 3}, ["3/16 + 2^(−k−2)"]),
        ("rational/lemma-3.1", {}, ["| O(ln(1/ε)) | 2m |", "the bound is sharp"]),
        ("floor-relu/equation-3-as-printed", {}, ["**refuted**", "At the input (1/2, 1)"]),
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
    result, render = en.error("x*x*1", "x", "[0,1]"), MarkdownIt().enable("table").render
    plain, odd = (read_page(render(markdown_report(result, n))) for n in ("c.json", name))
    assert odd.tags == plain.tags
    assert f"The certificate {name.replace(chr(10), chr(92) + 'n')} has" in odd.text
    assert "a = x*x*1 and" in odd.text


def test_a_long_expression_is_shortened():
    report = markdown_report(en.error("x" + " + 0" * 3000, "x", "[0,1]"), "c.json")
    assert len(report) < 6000
    assert re.search(r"[0-9,]+ characters left out", report)


def test_notebook_display(read_page):
    page = read_page(en.check("rational/lemma-3.1")._repr_html_())
    assert page.verdicts == ["proved"]
    assert len(page.values("src")) == 2
    assert not page.values("href")


def test_a_markdown_report_loads_nothing_heavy():
    program = (
        "import sys, exactnet; from exactnet.report.markdown import markdown_report;"
        "markdown_report(exactnet.check('rational/newman'), 'c.json');"
        "print(*{'jinja2', 'matplotlib', 'sympy', 'networkx'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
