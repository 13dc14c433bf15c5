"""Lemmas named by `using` are found in a network's blocks, and chained."""

import json
import pickle
from fractions import Fraction as F
from random import Random

import pytest
import zoo

import exactnet as en
from exactnet import using
from exactnet.certify import certificate
from exactnet.prover.tactic import CLAIM_BUDGET
from exactnet.reader.claims_file import file_requests


@pytest.fixture
def always_with_lemmas(monkeypatch):
    monkeypatch.setattr(using, "_BRIEF", 0)


def block(inputs, activation="tanh"):
    """A small network with arbitrary weights, whose outputs are near 1/2."""
    random = Random(0)

    def mix(values):
        return sum(F(random.randint(-999, 999), 1024) * value for value in values)

    def construction(b, *xs):
        hidden = [getattr(b, activation)(mix([*xs, 1])) for _ in range(5)]
        return [mix(hidden) / 10 + F(1, 2) for _ in xs]

    return zoo.network(inputs, construction)


def test_a_range_is_carried_through_every_copy(always_with_lemmas):
    g = block(2, "relu")
    stays = en.prove("forall t in [0,1]^2, i in 1..2: 0.1 <= g(t)[i] <= 0.9", g=g)
    f = en.compose(*[g] * 12)
    claim = "forall x in [0.1,0.9]^2: {} <= f(x)[2] <= 0.9"
    assert en.prove(claim.format("0.1"), f=f, using=[stays])
    assert en.prove(claim.format("0.8"), f=f, using=[stays]).verdict == "refuted"


def test_a_contraction_is_chained_through_two_copies(always_with_lemmas):
    g = block(1, "relu")
    lemmas = [
        en.prove("forall t in [0,1]: 0 <= g(t) <= 1", g=g),
        en.prove("forall s, t in [0,1]: abs(g(s) - g(t)) <= abs(s - t)/2", g=g),
    ]
    claim = "forall x, y in [0,1]: abs(f(x) - f(y)) <= 2^-8*abs(x - y)"
    assert en.prove(claim, f=en.compose(*[g] * 8), using=lemmas)


def test_an_error_bound_is_chained_through_squares(always_with_lemmas):
    g = zoo.network(1, lambda b, x: (b.exp(x / 16) + b.exp(-x / 16) - 2) * 255)
    near = en.prove("forall t in [0,1]: abs(g(t) - t^2) <= 0.004", g=g)
    claim = "forall x, y in [0,1]: abs(2*g((x + y)/2) - g(x)/2 - g(y)/2 - x*y) <= 0.012"
    result = en.prove(claim, g=g, using=[near])
    assert result and result.certificate.count(b'"use"') >= 3


def test_a_lemma_is_not_used_outside_its_domain(always_with_lemmas):
    g = zoo.network(1, lambda b, x: 2 * b.relu(x))
    small = en.prove("forall t in [0,1]: g(t) <= 2", g=g)
    assert en.prove("forall x in [0,1]: g(g(x)) <= 2", g=g, using=[small]).verdict == "refuted"


def chain(folder, length):
    lines = [f"claim c{k} using c{k - 1}: forall x in [0,1]: x^2 <= {k}" for k in range(2, length)]
    path = folder / "chain.claims"
    path.write_text("\n".join(["claim c1: forall x in [0,1]: x^2 <= 1", *lines]))
    return path


def test_a_claim_that_needs_no_lemma_proves_none_of_a_long_chain(tmp_path):
    (request,) = file_requests(chain(tmp_path, 1200), ["c1199"], {})
    copy = pickle.loads(pickle.dumps(request))  # as for a worker
    assert copy.using[0].using[0].parameters == request.using[0].using[0].parameters
    assert len(json.loads(certificate(copy))["proof"]["lemmas"]) == 1


def test_a_chain_that_is_needed_is_proved_from_its_start(tmp_path, always_with_lemmas):
    (result,) = en.prove_file(chain(tmp_path, 40), "c39").values()
    assert result and result.certificate.count(b'"cover"') == 1


def test_lemmas_that_fail_share_the_budget_of_the_claim(tmp_path, always_with_lemmas, monkeypatch):
    efforts = []

    def run_out(proof, goals):
        efforts.append(proof.budget.left)
        proof.budget.spend(proof.budget.left + 1)

    monkeypatch.setattr(using, "establish", run_out)
    (result,) = en.prove_file(chain(tmp_path, 12), "c11").values()
    assert result and len([effort for effort in efforts if effort]) == 10
    assert CLAIM_BUDGET / 2 < sum(efforts) < CLAIM_BUDGET
