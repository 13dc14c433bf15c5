"""A result as a notebook shows it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .figures import figures
from .html import render, to_html
from .markdown import page

if TYPE_CHECKING:
    from ..result import Result


def notebook_html(result: Result) -> str:
    pictures = figures(result)
    return render("fragment.html", body=to_html(page(result, None, {}, pictures), pictures))
