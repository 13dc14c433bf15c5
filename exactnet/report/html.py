"""Documents as HTML that needs no other file: the styles and the figures are inside the page."""

from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt

from .document import Document, Links
from .formula import as_mathml

GENERATOR = "exactnet report"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "kind": lambda block: type(block).__name__,
        "mathml": as_mathml,
        "base64": lambda data: b64encode(data).decode(),
    }
    templates.globals["generator"] = GENERATOR
    return templates


def to_html(document: Document, links: Links) -> str:
    return _templates().get_template("page.html").render(document=document, links=links)


def to_fragment(document: Document) -> str:
    """For a notebook, whose other cells the styles leave alone."""
    template = _templates().get_template("fragment.html")
    return template.render(document=document, links=lambda target: None)


def from_markdown(title: str, source: str, links: Links) -> str:
    """One of the package's own Markdown pages. A link that leads nowhere becomes its text."""
    parser = MarkdownIt("js-default")  # with tables, and without raw HTML
    tokens = parser.parse(source)
    for child in (child for token in tokens for child in token.children or ()):
        if child.type == "link_open":
            address = links(str(child.attrs["href"]))
            child.attrs = {"href": address} if address else {}
    body = parser.renderer.render(tokens, parser.options, {})
    template = _templates().get_template("page.html")
    return template.render(document=Document(title, []), links=links, body=body)
