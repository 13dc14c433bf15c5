"""A result as a notebook shows it."""

from ..result import Result
from .figures import figures
from .html import render, to_html
from .markdown import page


def notebook_html(result: Result) -> str:
    pictures = figures(result)
    return render("fragment.html", body=to_html(page(result, None, {}, pictures), pictures))
