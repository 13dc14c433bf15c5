"""`exactnet report FILE.claims`, read as a referee would."""

import hashlib
import html
import re
import shutil
import subprocess
from importlib.metadata import version

import pytest

import exactnet as en
from exactnet.cli.main import main
from exactnet.report.comments import prose
from exactnet.report.html import to_html
from exactnet.report.latex import document, to_latex
from exactnet.report.paper import write_report

ODD = r"""<a onerror='1'> &amp; **proved** [a](b) $x_1^2$ \input{secret} 100% #1 ~ {a ^^5c `"|"""
PAPER = f"""\
# About Erdős and Gödel, with ε ≤ 2⁻ⁿ.
# {ODD}

# ---- The squarer
let T(t) = 2*relu(t) - 4*relu(t - 1/2)  # Equation (2)
let g(0, x) = x
let g(m+1, x) = T(g(m, x))
let f(m, x) = x - sum(s in 1..m: g(s, x)/4^s)
network Square(m)(x) = f(m, x)
claim range: forall m in 0..inf, x in [0,1]: 0 <= g(m, x) <= 1
# Proposition 2, page 7.
claim square: forall m in 0..inf, x in [0,1]: abs(f(m, x) - x^2) <= 4^-(m+1)
claim at_half using square: forall m in 0..inf: f(m, 1/2) <= 1/4 + 4^-(m+1)
claim plain using square: forall x in [0,1]: x^2 <= x
claim too_good: forall x in [1/2,1/2]: f(1, x) + 1/8 <= x^2
claim empty: forall x in [0,1] where x > 2: x < 0
claim typo: forall x in [0,1]: sinn(x) <= x
claim leans using typo: 1 < 2
claim cut: forall x in [0,1]: x <=
claim root: forall x in [-1,1]: x^(1/3) <= 1
sequence θ in 0..1
let h(y) = where(y < 0, -y, binomial(y, 2))
claim Lemma_3.1: forall n in 1..inf: θ[n] + h(-1) + prod(k in 1..2: k) >= 3
claim lines: forall p in polynomials(1): sup(x in [0,1]: abs(x^2 - p(x))) >= 1/8
# The end.
"""
VERDICTS = [*["proved"] * 4, "refuted", "vacuous", *["invalid"] * 4, "proved", "proved"]
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.claims").write_text(PAPER, "utf-8")
    for format in ("html", "tex"):
        write_report(folder / "paper.claims", folder / "site", title=ODD, format=format, jobs=1)
    return folder / "site"


@pytest.fixture(scope="module")
def sections(site, read_page):
    """The text about each claim, with its formulas as a browser shows them."""
    found = re.findall("<section.*?</section>", (site / "index.html").read_text("utf-8"), re.S)
    texts = [" ".join(read_page(section).text.split()) for section in found]
    return {text.split()[1]: text for text in texts}


def compiled(folder, name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    log = (folder / name).with_suffix(".log").read_text(errors="replace")
    assert run.returncode == 0 and "Missing character" not in log, log[-2000:]
    return log


def test_every_claim_is_listed_in_order_whatever_its_verdict(site, sections, read_page):
    page = read_page(site / "index.html")
    assert list(sections) == re.findall(r"claim ([\w.]+)", PAPER)
    assert page.verdicts == VERDICTS * 2
    assert "12 claims: 6 proved, 1 vacuous, 1 refuted, 4 bad input" in page.text
    assert "a base with a real exponent is positive" in sections["root"]
    assert "did you mean sin?" in sections["typo"]
    assert "it uses typo, which is bad input" in sections["leans"]
    assert "forall x in [0,1]: x <=" in sections["cut"]


def test_an_unknown_claim_is_typeset_and_has_its_reason(tmp_path, read_page):
    (tmp_path / "p.claims").write_text("claim hard: forall n in 1..inf: sin(n) != 0")
    write_report(tmp_path / "p.claims", tmp_path, timeout=0.1)
    page = read_page(tmp_path / "index.html")
    assert page.verdicts == ["unknown"] * 2
    assert "Neither proved nor refuted: it ran out of time" in page.text
    assert "sin(n)≠0" in page.text and "exactnet verify" not in page.text


def test_it_is_about_the_file_alone(site, sections, read_page):
    page = read_page(site / "index.html")
    assert not re.search("Floor-ReLU|Telgarsky|[eE]rrata|either paper", page.text)
    assert f"exactnet {version('exactnet')}" in page.text
    assert hashlib.sha256(PAPER.encode()).hexdigest() in page.text
    places = [
        page.text.index(words) for words in ("Erdős", "The squarer", "Equation (2)", "The end.")
    ]
    assert places == sorted(places)
    assert "Proposition 2, page 7." in sections["square"]
    assert "letg(m+1,x)=T(g(m,x))" in "".join(page.text.split())


def test_its_links_lead_somewhere_and_its_certificates_replay(site, read_page):
    page = read_page(site / "index.html")
    for address in page.values("href"):
        assert address[1:] in page.values("id") if address[0] == "#" else (site / address).is_file()
    verdicts = [en.verify(site / a).verdict for a in page.values("href") if a.endswith(".json")]
    assert verdicts == [*["proved"] * 4, "refuted", *["proved"] * 3]


def test_it_offers_coq_just_where_the_certificate_is_exported(site, sections, monkeypatch):
    monkeypatch.chdir(site)
    offered = {}
    for name in ("range", "at_half", "too_good", "lines"):
        command, path = re.search(r"exactnet (coq|verify) (\S+)", sections[name]).groups()
        offered[name] = command == "coq"
        assert main(["coq", path, "-o", "Lemma.v"]) == (0 if offered[name] else 3)
    assert offered["range"] and not offered["lines"]
    assert "Coq's checker does not cover a claim with sup" in sections["lines"]


def test_a_refutation_shows_both_sides(sections):
    assert "It fails at x = 1/2" in sections["too_good"]
    assert "0.375 (3/8) 0.25 (1/4) 0.125 (1/8)" in sections["too_good"]


def test_a_proof_has_its_invariant_its_lemmas_and_its_points(sections):
    assert "Induction on m. The invariant is the claim itself." in sections["range"]
    assert re.search(r"the invariant is.*0≤g\(\w,x\)≤1", sections["square"])
    assert "The proof uses square." in sections["at_half"]
    assert "The points are 0, 1/2 and 1." in sections["lines"]
    assert "sign-alternation" in sections["lines"]


def test_a_lemma_that_the_proof_does_not_need_is_not_credited(sections):
    assert "uses" not in sections["plain"]
    assert "Induction" not in sections["plain"]


def test_a_users_text_stays_text_in_the_page(site, read_page):
    page = read_page(site / "index.html")
    assert page.text.count(ODD) == 3  # the window's title, the heading and the comment
    assert not page.values("onerror")


@pytest.mark.parametrize(
    "words", ["1. one", "- one", "+ one", "> one", "a #", "_a_ *b*", "![a](b)", "a\\", "x " * 3000]
)
def test_no_comment_is_markup_or_is_cut_short(words):
    (block,) = prose([f"# {words}"])
    assert html.unescape(to_html(block)) == f"<p>{words.strip()}</p>\n"


@needs_tex
def test_the_appendix_compiles_alone_and_inside_a_paper(site):
    assert "Overfull" not in compiled(site, "appendix.tex")
    paper = (
        r"\documentclass[twocolumn]{article}\begin{document}\input{appendix}\message{AFTERWARDS}"
    )
    (site / "paper.tex").write_text(paper + r"\end{document}")
    assert "AFTERWARDS" in compiled(site, "paper.tex").replace("\n", "")


@needs_tex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_any_character_stays_text_in_the_appendix(tmp_path):
    signs = "".join(map(chr, range(33, 127))) + " --- '' ,, << ?` !` ^^5c"
    others = "".join(map(chr, [*range(0xA1, 0x500), *range(0x2010, 0x2310), 0x1F600]))
    comments = [f"# {signs}", "#", f"#     {signs}", "#", f"# {others}", "#", f"#     {others}"]
    blocks = [*prose(comments), *prose([f"## {signs} é ß ε ²"])]
    (tmp_path / "a.tex").write_text(document([to_latex("\n\n".join(blocks))]), "ascii")
    compiled(tmp_path, "a.tex")
    shown = subprocess.check_output(["pdftotext", "a.pdf", "-"], cwd=tmp_path, text=True)
    shown = "".join(shown.split()).replace("’", "'").replace("‘", "`")
    assert shown.count("".join(signs.split())) == 3
    assert "[U+1F600]" in shown


@pytest.mark.parametrize(("format", "name"), [("html", "index.html"), ("tex", "appendix.tex")])
def test_only_an_unedited_report_is_replaced(tmp_path, format, name):
    source, page = tmp_path / "p.claims", tmp_path / name
    for claim in ("first", "second"):
        source.write_text(f"claim {claim}: 1 < 2")
        write_report(source, tmp_path, format=format)
    assert "second" in page.read_text("utf-8") and "first:" not in page.read_text("utf-8")
    page.write_text(edited := "Mine. " + page.read_text("utf-8"), "utf-8")
    with pytest.raises(en.BadInput, match="is in the way"):
        write_report(source, tmp_path, format=format)
    assert page.read_text("utf-8") == edited


@pytest.mark.parametrize(
    ("text", "message"),
    [("let f(x) = x +\nclaim a: 1 < 2", "line 1"), ("# Nothing.\nlet c = 1", "holds no claim")],
)
def test_a_bad_definition_or_an_empty_file_is_refused(tmp_path, text, message):
    (tmp_path / "p.claims").write_text(text)
    with pytest.raises(en.BadInput, match=message):
        write_report(tmp_path / "p.claims", tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_each_network_is_described_where_it_is_declared(tmp_path, read_page):
    en.constructions.sawtooth(1).save(tmp_path / "tent.json")
    text = 'network f = "tent.json"\nnetwork idle = "none.json"\nclaim a: f(1/2) = g(1/2)'
    (tmp_path / "p.claims").write_text(text)
    networks = {"g": tmp_path / "tent.json"}
    write_report(tmp_path / "p.claims", tmp_path, networks=networks)
    page = read_page(tmp_path / "index.html")
    assert page.text.count(en.constructions.sawtooth(1).flat.digest) == 2
    assert "idle is not read by any claim" in page.text
