"""A result as a notebook shows it."""

from ..result import Result
from .figures import figures
from .html import to_fragment
from .page import result_summary


def notebook_html(result: Result) -> str:
    return to_fragment(result_summary(result, figures(result)))
