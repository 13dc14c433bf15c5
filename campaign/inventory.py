"""The tables of trusted files and cited theorems. Running this rewrites them in docs/trusted.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "trusted.md"


def trusted_files():
    folders = (ROOT / "exactnet" / name for name in ("kernel", "statements"))
    return sorted(path for folder in folders for path in folder.rglob("*.py"))


def _summary(path):
    paragraph = ast.get_docstring(ast.parse(path.read_text())).split("\n\n")[0]
    return " ".join(paragraph.split()).replace("|", "\\|")


def _lines(path):
    return len(path.read_text().splitlines())


def _files():
    rows = ["| File | Lines | Job |", "|---|--:|---|"]
    for folder in sorted({path.parent for path in trusted_files()}):
        paths = sorted(folder.glob("*.py"))
        rows.append(
            f"| **`{folder.relative_to(ROOT).as_posix()}/`** | **{sum(map(_lines, paths))}** | |"
        )
        rows += [f"| `{path.name}` | {_lines(path)} | {_summary(path)} |" for path in paths]
    return rows


def _theorems():
    rows = ["| Theorem | Checked by | What it says |", "|---|---|---|"]
    for path in trusted_files():
        for name in re.findall(r'^NAME = "(.*)"$', path.read_text(), re.MULTILINE):
            says = _summary(path).removeprefix(f"{name}: ")
            link = f"[{name}](../proofs/theorems/{name}.md)"
            rows.append(f"| {link} | `{path.name}` | {says[0].upper()}{says[1:]} |")
    return rows


def refreshed(page):
    for rows in (_files(), _theorems()):
        before, header, after = page.partition(rows[0])
        if not header:
            raise ValueError(f"the page has no table that starts {rows[0]}")
        page = before + "\n".join(rows) + "\n" + "".join(after.partition("\n\n")[1:])[1:]
    return page


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text()))
