"""Markdown as HTML that needs no other file: the styles and the figures are inside the page."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..coq.coverage import UNVERIFIED
from .markdown import Figure
from .markup import code, link, table, text

TEMPLATES = Environment(
    loader=PackageLoader(__package__ or ""),
    autoescape=select_autoescape(["html", "svg"], default_for_string=False),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
TEMPLATES.globals |= {
    "code": code,
    "link": link,
    "table": table,
    "text": text,
    "unverified": UNVERIFIED,
}
_BREAKS_AFTER = set("=≠<>≤≥+−∈⇒")
_LIMITS, _BIG = {"msub": "munder", "msubsup": "munderover"}, ("∑", "∏", "max", "min", "sup")
_TIGHT = set("|/∞")


class Part(NamedTuple):
    """Of a page. One with an anchor is set off as a section."""

    markdown: str
    figures: Sequence[Figure] = ()
    anchor: str = ""
    demoted: bool = False  # every heading is taken down a level


def document(parts: Sequence[Part], navigation: Mapping[str, str] = {}) -> str:
    """The first part opens with the title. `navigation` has an address for each label."""
    bodies = [
        (part.anchor, to_html(part.markdown, part.figures, demoted=part.demoted))
        for part in parts
        if part.markdown
    ]
    return render("page.html", bodies=bodies, navigation=navigation)


def render(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values)


@lru_cache(1024)
def mathml(tex: str, display: bool = False) -> str:
    """Browsers never break a line inside <math>, so a formula is cut after its outer operators."""
    (row,) = ElementTree.fromstring(re.sub(' xmlns="[^"]*"', "", convert(tex), count=1))
    for operator in row.iter("mo"):
        if operator.text in _TIGHT or operator.text in ("max", "min"):
            operator.attrib |= {"lspace": "0", "rspace": "0"}
        is_fence = "fence" in operator.attrib or "minsize" in operator.attrib
        operator.attrib.setdefault("stretchy", "true" if is_fence else "false")
    for node in list(row.iter()):
        if node.tag in _LIMITS and node[0].text in _BIG:
            node.tag = _LIMITS[node.tag] if display else node.tag
            node[0].set("rspace", "0.17em")
        elif node.text == "1" and node.get("mathvariant") == "bold":  # browsers ignore the variant
            node.text = "𝟏"
    chunks = [""]
    for node in row:
        if node.text in _BREAKS_AFTER and chunks[-1]:
            node.set("form", "infix")
        chunks[-1] += ElementTree.tostring(node, "unicode", short_empty_elements=False)
        if (
            node.get("form") == "infix"
            or node.tag == "mspace"
            or (node.text or "")[-1:] in ("\xa0", ",")
        ):
            chunks.append("")
    opening = '<math displaystyle="true">' if display else "<math>"
    return "<wbr>".join(f"{opening}{chunk}</math>" for chunk in chunks if chunk)


PARSER = MarkdownIt("js-default")  # with tables, and without raw HTML
PARSER.use(dollarmath_plugin, renderer=lambda tex, _: mathml(tex))


def to_html(markdown: str, figures: Sequence[Figure] = (), *, demoted: bool = False) -> str:
    """`demoted` takes every heading down a level, to make a page into a section."""
    tokens, pictures = PARSER.parse(markdown), {figure.name: figure.svg for figure in figures}
    columns: list[str] = []
    for token, following in pairwise([*tokens, Token("", "", 0)]):
        if token.type == "fence" and token.info == "math":
            token.type = "html_block"
            token.content = f'<p class="display">{mathml(token.content.strip(), True)}</p>\n'
        elif token.type.startswith("heading") and demoted:
            token.tag = f"h{int(token.tag[1]) + 1}"
        elif token.type == "thead_open":
            columns = []
        elif token.type == "th_open":
            columns.append(following.content)
        elif token.type == "td_open":  # on a phone, a cell shows the name of its column
            token.attrs["data-column"] = columns[0]
            columns = [*columns[1:], columns[0]]
        for child in token.children or ():
            if child.type == "image":
                data = b64encode(pictures[str(child.attrs["src"])].encode()).decode()
                child.attrs["src"] = f"data:image/svg+xml;base64,{data}"
    html = PARSER.renderer.render(tokens, PARSER.options, {})
    # Users' text is escaped by now, so none of it can match.
    html = re.sub("<strong>(proved, |proved|refuted|unknown|invalid|bad input)", _badge, html)
    html = re.sub("(<td[^>]*>)(.+)</td>", r"\1<span>\2</span></td>", html)
    html = re.sub("</math></span>([.,;])", r"<mtext>\1</mtext></math></span>", html)  # on its line
    folded = r"<details><summary>\1</summary>\2</details>"
    return html if demoted else re.sub(r"<h3>(.*)</h3>\n(<table>(?s:.*?)</table>)", folded, html)


def _badge(match: re.Match[str]) -> str:
    kind = {"proved, ": "vacuous", "bad input": "invalid"}.get(match[1], match[1])
    return f'<strong class="verdict {kind}">{match[1]}'
