import json
import shlex
from typing import NamedTuple

import pytest

import exactnet as en
from exactnet.cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def text(self):
        """Standard output, whatever its wrapping and alignment."""
        return " ".join(self.out.split())


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder that holds abs.json and pair.json."""
    monkeypatch.chdir(tmp_path)
    en.Network.from_layers([([[1], [-1]], None), ([[1, 1]], None)]).save("abs.json")
    en.Network.from_layers([([[1, 1], [1, -1]], ["1/2", 0])]).save("pair.json")

    def run(line, *more):
        status = main([*shlex.split(line), *more])
        out, err = capsys.readouterr()
        # A slow machine may show progress.
        lines = err.splitlines(keepends=True)
        kept = [x for x in lines if not x.startswith(("checking:", "replaying:", "reporting on"))]
        return Run(status, out, "".join(kept))

    return run
