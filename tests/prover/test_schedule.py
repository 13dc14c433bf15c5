"""The loop over the table: its budget, its memory, its trace, and what an unknown says."""

import logging
import os
from contextlib import suppress

import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.cli.main import main
from exactnet.prover import tactic
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.proof.derivation import Theorem
from exactnet.prover.schedule import TABLE, Row, Scheduler
from exactnet.prover.tactic import CLAIM_BUDGET, Budget, Counterexample, Exhausted, Open, Unknown
from exactnet.request import claim_request

CALLS = []


def greedy(prover, goal):
    CALLS.append(prover.budget.left)
    while True:
        prover.budget.spend(1000)


def hopeless(prover, goal):
    CALLS.append(prover.budget.left)
    prover.proof.add_cover([], goal.facts, [["run"]])
    raise Unknown("no way")


def mistaken(prover, goal):
    raise Counterexample([mpq(1, 2)])


def beside_the_point(prover, goal):
    return Theorem.of([], [])


def endless(prover, goal):
    CALLS.append(prover.budget.left)
    for shift in (1, 2):
        with suppress(Open):
            prover.prove(goal._replace(facts=[f._replace(poly=f.poly + shift) for f in goal.facts]))
    return prover.prove(goal)


def failure(*rows, effort=10_000_000):
    """Each row is a tactic of this file with its rounds."""
    CALLS.clear()
    goals = claim_request("forall x in [0,1]: x^2 <= x", {}).goals()
    proof = Proof(goals.terms)
    proof.budget.left = effort
    table = [Row(run.__name__, run, lambda _: True, rounds, nesting=100) for run, rounds in rows]
    with pytest.raises(Open) as raised:
        Scheduler(proof, table).prove(goals.goals[0])
    return raised.value, proof


def test_a_tactic_that_runs_out_gets_more_in_each_round_and_the_rest_at_last():
    _, proof = failure((greedy, (64, 8, 1)))
    assert pytest.approx([10**7 / 64, 10**7 / 8, 10**7 * 55 / 64], rel=0.01) == CALLS
    assert -1000 <= proof.budget.left < 0


def test_the_early_rounds_leave_much_of_the_budget_to_the_last():
    failure((greedy, (2, 0, 0)), (endless, (2, 2, 0)), (hopeless, (0, 0, 1)))
    assert CALLS[-1] > 10**7 / 3


def test_a_failure_that_effort_cannot_mend_is_not_repeated_and_leaves_nothing_written():
    found, proof = failure((hopeless, (64, 8, 1)))
    assert len(CALLS) == 1 and str(found.tried["hopeless"]) == "no way" and not proof.lemmas


@pytest.mark.parametrize(
    ("run", "why"), [(mistaken, "not confirmed"), (beside_the_point, "other than the goal")]
)
def test_a_wrong_answer_is_only_a_failure(run, why):
    assert why in str(failure((run, (1, 0, 0)))[0].tried[run.__name__])


def test_a_reduction_that_never_ends_is_ended():
    _, proof = failure((endless, (8, 2, 1)), effort=200_000)
    assert 12 < len(CALLS) < 1000 and proof.budget.left > -10_000


def test_every_row_names_a_tactic():
    assert all(callable(row.load()) for row in TABLE)


@pytest.fixture
def little_effort(monkeypatch):
    monkeypatch.setattr(tactic, "CLAIM_BUDGET", 300_000)


def test_an_unknown_names_the_open_part_and_what_was_tried(little_effort):
    reason = en.prove("forall t in R: t <= t^2 + 1 and tan(atan(t)) = t").reason
    assert "The open part is " in reason and "sin(atan(t))" in reason and "t^2" in reason
    assert "Tried: identities (" in reason and "ran out of effort" in reason


def test_only_a_deep_network_is_said_to_need_a_lemma_on_a_block(little_effort):
    reason = en.prove("forall x in R^6: tanh(max(x)) = max(tanh(x))").reason
    assert "blocks (" in reason and "lemma" not in reason


@pytest.mark.parametrize("options", [[], ["--timeout", "60"]], ids=["here", "in a worker"])
def test_verbose_shows_subgoals_in_the_users_names(options, tmp_path, monkeypatch, capfd):
    logger = logging.getLogger("exactnet.prover")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr("os.environ", os.environ.copy())
    claim = "forall u, v in R: where(u >= 0, u, exp(u) - 1) + v^2 >= u"
    try:
        assert main(["prove", claim, "--verbose", "--out", str(tmp_path), *options]) == 0
    finally:
        logger.setLevel(logging.NOTSET)
    printed = capfd.readouterr()
    assert "\n    goal: v^2 >= 0\n" in printed.err and "\n  sign cases: proved" in printed.err
    assert "goal:" not in printed.out


def test_the_first_points_of_many_goals_are_charged_to_the_budget(monkeypatch):
    calls = []
    monkeypatch.setattr(Scheduler, "try_points", lambda _, goal: calls.append(goal) or 10**6)
    monkeypatch.setattr("exactnet.certify._at_a_glance", lambda _: None)
    assert en.prove("forall x in [0,1]^40, i in 1..40: x[i] <= i")
    assert len(calls) == 13  # a quarter of the budget


def test_work_that_finishes_a_search_has_one_allowance():
    budget = Budget(CLAIM_BUDGET)
    with budget.freely():
        budget.spend(CLAIM_BUDGET // 3)
    with pytest.raises(Exhausted), budget.freely():
        budget.spend(CLAIM_BUDGET // 3)
    assert budget.left == CLAIM_BUDGET
    assert Budget.for_claim(10**6).left == CLAIM_BUDGET * 3 // 2
