"""The quick figures of examples/figures.py. Their captions carry certified errors."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "examples" / "figures.py"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "svg")  # so that the script's own setting is undone afterwards
    return runpy.run_path(str(SCRIPT))


def test_jupyters_backend_need_not_be_installed():
    program = f"import runpy; print(len(runpy.run_path({str(SCRIPT)!r})['FIGURES']))"
    environment = os.environ | {"MPLBACKEND": "absent_backend"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).split() == [
        b"9"
    ]


def test_captions_give_the_known_errors(example, tmp_path):
    assert len(example["FIGURES"]) == 9
    for name in [
        name for name in example["FIGURES"] if not name.endswith(("relu", "steps", "gate"))
    ]:
        del example["FIGURES"][name]
    relu, steps, gate = example["redraw"](tmp_path)
    # Half of Newman's error at r = 9 is 0.0052934, and the polynomial's is 0.03365.
    assert relu[1].endswith("rational 0.0053, polynomial 0.0337.")
    assert steps[1].endswith("certified to be 0.")
    assert gate[1].endswith("it is 0.")
    assert all(path.stat().st_size for path, _ in (relu, steps, gate))
