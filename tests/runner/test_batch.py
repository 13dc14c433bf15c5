import multiprocessing
import os
import signal
from concurrent.futures import Future, wait
from contextlib import closing
from functools import partial

import gmpy2
import pytest

import exactnet as en
from exactnet.request import catalog_request
from exactnet.runner import batch
from exactnet.runner.batch import run
from exactnet.runner.processes import Processes
from exactnet.runner.sweep import sweep


def newman(*degrees):
    return [catalog_request("rational/newman", {"r": r}) for r in degrees]


def in_order(outcomes):
    return sorted(outcomes, key=lambda outcome: outcome.index)


def failing_reporter(result, name):
    if result.parameters["r"] == "4":
        os.kill(os.getpid(), signal.SIGKILL)
    if result.parameters["r"] == "5":
        raise KeyError("a bug")
    return name


def endless_gmp_call():
    return gmpy2.powmod(3, 1 << 2**22, (1 << 2**22) + 1)


def test_a_death_or_a_crash_costs_one_result(tmp_path):
    outcomes = in_order(run(newman(3, 4, 5, 6), tmp_path, jobs=1, reporter=failing_reporter))
    results = [outcome.result for outcome in outcomes]
    assert [r.verdict for r in results] == ["proved", "unknown", "unknown", "proved"]
    assert "signal 9" in results[1].reason
    assert "KeyError" in results[2].reason
    assert outcomes[3].report.read_text().startswith(outcomes[3].certificate.name)
    assert len(list(tmp_path.iterdir())) == 4


def test_a_time_out_stops_a_gmp_call():
    with closing(Processes(1)) as processes:
        assert isinstance(processes.submit(endless_gmp_call, 0.1).exception(60), TimeoutError)
        assert processes.submit(partial(abs, -1), None).result(60) == 1
    assert not multiprocessing.active_children()


def test_the_pool_outlives_an_idle_workers_death():
    with closing(Processes(1)) as processes:
        worker = processes.submit(os.getpid, None).result(60)
        os.kill(worker, signal.SIGKILL)
        # This task may be caught by the break, in which case `run` would submit it again.
        caught = processes.submit(os.getpid, None)
        while not wait([caught], 0.05).done:
            processes.mend()
        assert processes.submit(os.getpid, None).result(60) != worker


def test_resuming_redoes_damaged_and_mismatching_files(tmp_path):
    requests = newman(3, 4, 5, 6)
    paths = [outcome.certificate for outcome in in_order(run(requests, tmp_path))]
    contents, untouched = [path.read_bytes() for path in paths], paths[0].stat().st_ino
    paths[1].write_bytes(contents[1][:-9])
    paths[2].write_bytes(contents[0])
    paths[3].unlink()
    again = in_order(run(requests, tmp_path))
    assert [outcome.resumed for outcome in again] == [True, False, False, False]
    assert [path.read_bytes() for path in paths] == contents
    assert paths[0].stat().st_ino == untouched


def test_a_dishonest_worker_proves_nothing(tmp_path, monkeypatch):
    class Dishonest:
        threads = 1

        def __init__(self, address):
            self.close = self.notice_loss = lambda: None

        def submit(self, search):
            future = Future()
            future.set_result(en.check("rational/newman", r=3).certificate)
            return future

    monkeypatch.setattr(batch, "Cluster", Dishonest)
    false, true = in_order(run(newman(2, 3), tmp_path, scheduler="mock"))
    assert (false.result.verdict, false.certificate) == ("unknown", None)
    assert "answers another request" in false.result.reason
    assert true.result.verdict == "proved"


def test_sweep(tmp_path):
    results = sweep("rational/newman", tmp_path, r=range(1, 5))
    assert [result.verdict for result in results] == ["refuted", "refuted", "proved", "proved"]
    assert results[3].measured == en.check("rational/newman", r=4).measured
    with pytest.raises(en.BadInput, match="r=0"):
        sweep("rational/newman", tmp_path, r=[0, 3])
