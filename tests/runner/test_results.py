"""Results as scripts handle them: pickled, sent between processes, and counted."""

import copy
import multiprocessing
import pickle
import time
from functools import partial

import pytest

import exactnet as en
from exactnet.report.site import write_site
from exactnet.report.wording import tally

TENT = en.constructions.sawtooth(1)
TRUE, EMPTY = "forall x in [0,1]: x^2 <= x", "forall x in [0,1] where x > 2: x < 0"


@pytest.mark.parametrize(
    "ask",
    [
        partial(en.prove, "forall x in [0,1]: f(x) <= 1", f=TENT),
        partial(en.prove, "forall x in [0,1]: f(x) < 1", f=TENT),
        partial(en.error, TENT, "sin(pi*x)", "[0,1]"),
        partial(en.check, "rational/newman", r=5),
        lambda: en.prove("forall x in [0,1]: x^2 <= 1", using=[en.prove(TRUE)]),
    ],
)
def test_a_result_is_whole_after_pickling(ask):
    result = ask()
    for again in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert again == result and again.network == result.network
        assert again.roles(TENT) == result.roles(TENT)
        assert not again or en.prove("1 < 2", using=[again])


def test_a_pools_worker_can_use_time_outs_and_sweeps(tmp_path):
    with multiprocessing.Pool(1) as pool:
        assert pool.apply(en.prove, [TRUE], {"timeout": 60}).verdict == "proved"
        assert "out of time" in pool.apply(en.prove, [TRUE], {"timeout": 1e-6}).reason
        assert all(pool.apply(en.sweep, ["rational/newman", tmp_path], {"r": [5, 6], "jobs": 1}))


def test_vacuous_claims_are_counted_apart(tmp_path):
    results = [en.prove(claim) for claim in (TRUE, EMPTY, "2 < 1")]
    assert [result.to_json()["vacuous"] for result in results] == [False, True, False]
    assert tally(results) == ["1 proved", "1 vacuous", "1 refuted"]
    paths = [tmp_path / f"{number}.json" for number in range(3)]
    for result, path in zip(results, paths, strict=True):
        result.save(path)
    write_site(paths, tmp_path / "site")
    assert "1 proved, 1 vacuous, 1 refuted" in (tmp_path / "site/index.html").read_text()


def test_a_report_names_files_without_their_folders(tmp_path):
    en.prove(TRUE).save(tmp_path / "good.json")
    (tmp_path / "bad.json").write_text("{}")
    write_site([tmp_path / "good.json", tmp_path / "bad.json"], tmp_path / "site")
    text = "".join(page.read_text() for page in (tmp_path / "site").iterdir())
    assert "good.json" in text and "bad.json" in text and tmp_path.parent.name not in text


def stall(prover, goal):
    time.sleep(60)


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="it patches the worker")
def test_a_time_out_says_what_was_open_and_what_was_tried(monkeypatch, tmp_path):
    monkeypatch.setattr("exactnet.prover.cells.tactic.by_cells", stall)
    claim = "forall x in [0,1]: x <= 2 and erf(x) <= 2*x"
    (path := tmp_path / "a.claims").write_text(f"claim a: {claim}\nclaim b using a: {claim} + 1")
    monkeypatch.setattr("exactnet.using._BRIEF", 0)
    alone, after = (result.reason for result in en.prove_file(path, timeout=0.7).values())
    assert alone.startswith("it ran out of time after 0.7 s, and could not decide whether ")
    assert alone.endswith("The open part is 2*x >= erf(x). Tried: cells (was stopped)")
    assert after.endswith("cells (was stopped). That is its lemma a")
