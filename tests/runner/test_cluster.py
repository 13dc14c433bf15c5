"""A real Dask scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import exactnet as en
from exactnet.request import catalog_request
from exactnet.result import Result
from exactnet.runner.batch import run
from exactnet.runner.cluster import LOST, Cluster
from exactnet.runner.remote import Search

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the cluster did not start")
        time.sleep(0.05)


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address and process, and the workers' processes."""
    note = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(name, *arguments):
            log = tmp_path / f"{name}.log"
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", note]
            with log.open("w") as file:
                process = subprocess.Popen([*command, *LOOPBACK], stderr=file, cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process, log

        scheduler, _ = start("scheduler", "scheduler", "--port", "0")
        options = ("--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
        workers = [start(f"worker-{n}", "worker", *options) for n in range(2)]
        wait_until(lambda: all("Registered to" in log.read_text() for _, log in workers))
        yield (
            json.loads(note.read_text())["address"],
            scheduler,
            [process for process, _ in workers],
        )


def test_losing_a_worker_and_then_the_scheduler(cluster, tmp_path):
    address, scheduler, workers = cluster
    out = tmp_path / "out"
    out.mkdir()
    earlier = catalog_request("rational/newman", {"r": 6})
    en.check("rational/newman", r=6).save(out / f"{earlier.stem}.json")
    command = [sys.executable, "-m", "exactnet", "check", "rational/newman", "-p", "r=2..6"]
    command += ["--scheduler", address, "--out", out, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        try:
            first = client.stdout.readline()
            workers[0].kill()
            results = [json.loads(line) for line in (first, *client.stdout)]
            assert client.wait() == 1
        finally:
            client.kill()
    assert [result["verdict"] for result in results] == ["refuted"] + ["proved"] * 4
    assert [result["resumed"] for result in results] == [False] * 4 + [True]
    for r, result in enumerate(results, 2):
        certificate = en.verify(result["certificate"]).certificate
        assert certificate == en.check("rational/newman", r=r).certificate

    # More checks than are queued at once, so that some are submitted after the loss.
    requests = [catalog_request("rational/newman", {"r": r}) for r in range(7, 150)]
    outcomes = run(requests, out, scheduler=address)
    assert next(outcomes).result.verdict == "proved"
    scheduler.kill()
    rest = list(outcomes)
    assert len(rest) == len(requests) - 1
    assert (rest[-1].result.verdict, rest[-1].result.reason) == ("unknown", LOST)


def test_a_remote_search_times_out():
    with pytest.raises(TimeoutError):
        Search(catalog_request("rational/newman", {"r": 2_000_000}), 0.05)()


def test_an_unreachable_scheduler_is_bad_input(monkeypatch):
    monkeypatch.setattr("exactnet.runner.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # reserved, and not listening
        with pytest.raises(en.BadInput, match="cannot reach a Dask scheduler"):
            Cluster(f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(en.BadInput, match="scheme"):
        Cluster("tpc://127.0.0.1:1")


def test_missing_dask_is_bad_input(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setitem(sys.modules, "distributed.comm.addressing", None)
    with pytest.raises(en.BadInput, match=r"pip install 'exactnet\[dask\]'"):
        Cluster("tcp://127.0.0.1:1")


def test_a_search_works_through_a_launcher(tmp_path, monkeypatch):
    """In a Windows venv, sys.executable starts the real Python as its own child."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    found = Search(catalog_request("rational/lemma-3.5", {}), None)()
    assert Result.replayed(found).verdict == "proved"
