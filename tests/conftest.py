import gmpy2
import pytest


@pytest.fixture(autouse=True)
def no_silent_rounding():
    """gmpy2 turns some exact operations into floats. Any that rounds now raises."""
    with gmpy2.context(trap_inexact=True):
        yield


@pytest.fixture
def little_effort(monkeypatch):
    """For a test that needs a search to give up, and should not wait a minute for it."""
    monkeypatch.setattr("exactnet.prover.tactic.CLAIM_BUDGET", 1_000_000)
