"""What only a real process shows: imports, signals and pipes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pytest

import exactnet as en
from exactnet.cli import listing, progress

COMMAND = [sys.executable, "-m", "exactnet"]


def test_help_and_version(cli):
    assert cli("--version") == (0, f"exactnet {version('exactnet')}\n", "")
    run = cli("--help")
    assert run.status == 0
    assert all(name in run.out for name in ("list", "check", "verify", "report", "eval", "info"))
    assert cli("").status == 2


def test_a_crash_is_not_a_verdict(cli, monkeypatch):
    monkeypatch.setattr(listing, "list_results", lambda _: 1 / 0)
    run = cli("list")
    assert run.status == 70
    assert "internal error" in run.err


def test_progress_goes_to_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0.01)
    out = err = ""
    with progress.Progress("checking", 4) as shown:
        shown.done = 3
        while "3 of 4 done" not in err:
            with shown.paused():
                out, err = capsys.readouterr()
    assert not out


def test_verify_loads_no_prover(cli):
    en.error("abs.json", "x", "[0,1]").save("mine.json")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "verify", "mine.json"]
    run = subprocess.run([*command, "--network", "abs.json"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0
    assert "exactnet.statements.replay" in loaded
    assert not loaded & {"sympy", "networkx", "numpy", "pebble", "jinja2", "exactnet.prover"}


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.fixture
def interruptible():
    """A shell's background job ignores SIGINT, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize(
    ("stop", "status"),
    [
        (lambda child: os.killpg(child.pid, signal.SIGINT), 130),
        (lambda child: child.kill(), -signal.SIGKILL),
    ],
    ids=["ctrl-c", "kill"],
)
def test_stopping_leaves_no_worker_and_loses_no_file(cli, stop, status):
    values = ",".join(map(str, [3, *range(1_999_990, 2_000_000)]))
    child = subprocess.Popen(
        [*COMMAND, "check", "rational/newman", "-p", f"r={values}", "--json", "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        assert b'"proved"' in child.stdout.readline()
        stop(child)
        # The workers share these pipes, which end only when the last of them has gone.
        _, errors = child.communicate(timeout=60)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
    assert child.returncode == status
    assert b"Traceback" not in errors
    assert [path.suffix for path in sorted(Path("certificates").iterdir())] == [".json", ".md"]
    assert cli("check rational/newman -p r=3 --json").objects[0]["resumed"]


@pytest.mark.parametrize(
    "line",
    [
        "error {} --target 0 --domain [0,1]",
        "check rational/lemma-3.1 --network {}",
        "prove 0=f(0) --network {}",
    ],
)
def test_a_time_out_counts_reading_the_network(cli, line):
    os.mkfifo("slow.json")  # reading it never ends
    run = cli(line.format("slow.json") + " --timeout 0.3 --json")
    assert (run.status, run.objects[0]["verdict"]) == (3, "unknown")


def test_a_time_out_in_the_library(tmp_path):
    assert en.prove("f(0) = 0", f=en.constructions.sawtooth(1), timeout=60).network.depth == 2
    assert en.check("rational/newman", r=1, timeout=60).verdict == "refuted"
    assert en.error("x", "0", "[0,1]", timeout=60).measured["sup_error"] == (1, 1)
    os.mkfifo(tmp_path / "slow.json")
    assert "ran out of time" in en.prove("f(0) = 0", f=tmp_path / "slow.json", timeout=0.3).reason
    with pytest.raises(en.BadInput, match="unknown name"):
        en.prove("y = 0", timeout=60)


def test_a_replay_can_time_out(cli):
    os.mkfifo("slow.json")
    run = cli("verify slow.json --timeout 0.3 --json")
    assert (run.status, run.objects[0]["valid"]) == (3, None)
