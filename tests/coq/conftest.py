"""`make coq` names the files that need Coq, tie_*.py and export_*.py. `make test` skips them."""

import os
import subprocess

import pytest
from coq.session import Session

from exactnet.coq import sources
from exactnet.coq.export import export

collect_ignore_glob = ["tie_*.py", "export_*.py"]
_SMALL_HEAP = {"OCAMLRUNPARAM": "s=4M,o=200"}  # clearing a large one is half of a short run


@pytest.fixture(scope="session")
def coq():
    session = Session()
    yield session
    session.close()


@pytest.fixture
def reader(coq):
    from coq.reader import Reader

    return Reader(coq)


@pytest.fixture(scope="session")
def coqc(tmp_path_factory):
    """Runs coqc on a linked file, for which the checker is compiled once. Gives its complaint."""
    folder = tmp_path_factory.mktemp("checker")

    def run(text, name="Lemma"):
        (folder / f"{name}.v").write_text(text, "utf-8")
        command = ["coqc", "-q", "-noglob", "-Q", ".", "Checker", f"{name}.v"]
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | _SMALL_HEAP,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return done.stderr or "coqc failed" if done.returncode else None

    for name in ("Vocabulary", *sources.CHECKER, sources.ENCLOSURES):
        assert run(sources.source(name), name) is None
    return run


@pytest.fixture
def accepted(coqc):
    """Exports a result, requires Coq to accept it, and gives the file."""

    def check(result):
        assert result.verdict != "unknown", result.reason
        text = export(result.finding, result.certificate, linked=True)
        assert coqc(text) is None
        return text

    return check
