"""The Markdown report that is written beside a certificate."""

import re

from ..result import Result
from .labels import label, show_measure


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", " ".join(text.split()))


def markdown_report(result: Result, certificate_name: str) -> str:
    rows = [f"| {label(k)} | {show_measure(k, v)} |" for k, v in result.measured.items()]
    head = [f"# {result.id}: {result.verdict}", "", escape(result.statement), ""]
    table = ["| Quantity | Certified |", "|---|---|", *rows]
    return "\n".join([*head, *table, "", f"Certificate: {escape(certificate_name)}", ""])
