"""The manual's examples run, and print what it says they do."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from exactnet.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The report's tests run figures.py, which is slow.
EXAMPLES = sorted(set((ROOT / "examples").glob("*.py")) - {ROOT / "examples/figures.py"})


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def write_files(page, folder):
    """A block that opens with ```text NAME is added to the file of that name."""
    for name, text in re.findall(r"^```text (\S+)\n(.*?)^```", page.read_text(), re.S | re.M):
        with (folder / name).open("a") as file:
            file.write(text)


def arguments(command):
    return [
        str(*Path().glob(word)) if word.endswith("*.json") else word
        for word in shlex.split(command)
    ]


def run_python(script, folder):
    done = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pages_with("python")
def test_python_blocks(page, tmp_path):
    code = "\n".join(blocks(page, "python"))
    (tmp_path / "page.py").write_text(code)
    write_files(page, tmp_path)
    printed = run_python("page.py", tmp_path).splitlines()
    for promised in re.findall(r"^\s*print\(.*\)  # (.*)$", code, re.MULTILINE):
        assert promised in printed


@pages_with("console")
def test_commands(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_files(page, tmp_path)
    for session in "".join(blocks(page, "console")).split("$ exactnet ")[1:]:
        command, *promised = session.splitlines()
        is_refuted = any(line.endswith(": refuted") for line in promised)
        assert main(arguments(command)) == (1 if is_refuted else 0), command
        printed = capsys.readouterr().out.splitlines()
        assert [line for line in promised if line not in (*printed, "...", "")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_examples(example, tmp_path):
    assert run_python(example, tmp_path).strip()
