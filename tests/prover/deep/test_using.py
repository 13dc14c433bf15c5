"""Lemmas named by `using` are found in a network's blocks, and chained."""

import json
import multiprocessing
import pickle
from dataclasses import replace
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
import zoo

import exactnet as en
from exactnet import using
from exactnet.certify import certificate
from exactnet.prover import tactic
from exactnet.prover.tactic import CLAIM_BUDGET
from exactnet.prover.verdict import establish
from exactnet.reader.claims_file import file_requests
from exactnet.runner.batch import run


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


RANDOM = np.random.default_rng(0)
NETWORK = en.Network.from_layers(
    [(np.float32(RANDOM.normal(size=(n, 10)) / 3), np.zeros(n)) for n in (10, 10, 1)]
)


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


@pytest.mark.parametrize("is_proved", [True, False])
def test_slow_lemmas_share_the_budget_of_the_claim(is_proved, tmp_path, monkeypatch):
    efforts = []

    def slowly(proof, goals):
        if is_proved and (proof.offered or goals[0].text.endswith("<= 1")):
            establish(proof, goals)
        efforts.append(proof.budget.left)
        proof.budget.spend(
            proof.budget.left + bool(proof.unproved(goals[0].hypotheses, goals[0].facts))
        )

    monkeypatch.setattr(using, "establish", slowly)
    (result,) = en.prove_file(chain(tmp_path, 100), "c99").values()
    assert result and CLAIM_BUDGET / 2 < sum(efforts) < CLAIM_BUDGET * 0.76


def test_a_long_chain_of_quick_lemmas_fits_in_the_budget(tmp_path, monkeypatch):
    """Each needs the one before, and without it spends all that it is given."""

    def only_in_turn(proof, goals):
        if not (proof.offered or goals[0].text.endswith("<= 1")):
            proof.budget.spend(proof.budget.left + 1)
        establish(proof, goals)

    monkeypatch.setattr(using, "establish", only_in_turn)
    (result,) = en.prove_file(chain(tmp_path, 400), "c399").values()
    assert result and result.certificate.count(b'"show"') >= 399


def test_a_reason_names_the_lemmas_that_were_left_out(tmp_path, monkeypatch, always_with_lemmas):
    monkeypatch.setattr(tactic, "CLAIM_BUDGET", 100_000)
    path = tmp_path / "a.claims"
    path.write_text(
        "claim true: forall x in R: x^2 >= 0\nclaim false: forall x in R: x^2 > 0\n"
        "claim open using true, false: forall x in R: tan(atan(x)) = x"
    )
    assert en.prove_file(path, "open")["open"].reason.endswith("not proved: false")


@pytest.fixture
def no_search_for_lemmas(monkeypatch):
    def only_recall(proof, goals):
        if any(proof.unproved(goal.hypotheses, goal.facts) for goal in goals):
            raise tactic.Exhausted

    monkeypatch.setattr(using, "establish", only_recall)


@pytest.mark.parametrize(
    "lemma",
    [
        "forall x in [0,1]: 0 <= g(x) <= 1",
        "forall x in [0,1]: (x - 1/3)^2*(2 - x) >= 0 and abs(sin(x) - x) <= x^3/6",
        "forall x, y in R: abs(tanh(x) - tanh(y)) <= abs(x - y)",
        "forall x, y in R: floor(x) + floor(y) <= floor(x + y)",
        "forall x, y in R: exp(x)*exp(y) = exp(x + y)",
        "forall n in 0..inf: sum(k in 1..n: k) = n*(n + 1)/2",
        "forall x in [-1,1]^10: abs(f(x)) <= 10",
    ],
)
def test_a_lemma_is_copied_from_its_certificate(lemma, no_search_for_lemmas):
    networks = {name: f for name, f in (("g", block(1)), ("f", NETWORK)) if f"{name}(x" in lemma}
    first, second = en.prove("forall t in [0,2]: cos(t) <= 1 - t^2/4"), en.prove(lemma, **networks)
    result = en.prove("forall u in [0,1]: erf(u) <= 2*u", using=[first, second])
    assert result and len(result.certificate) > len(second.certificate)
    for kind in (b'"narrowings"', b'"measure"', b'"rise"', b'"law"', b'"split"', b'"sign"'):
        assert (kind in second.certificate) <= (kind in result.certificate)


FILE = """
claim first: forall x in [0,2]: cos(x) <= 1 - x^2/4
claim second using first: forall x in [0,1]: sin(x) <= x
claim third using second: forall x in [0,1]: erf(x) <= 2*x
"""


def test_a_files_lemmas_are_not_sought_twice(tmp_path, no_search_for_lemmas):
    (path := tmp_path / "a.claims").write_text(FILE)
    results = en.prove_file(path)
    sizes = [len(result.certificate) for result in results.values()]
    assert (
        sizes == sorted(sizes) and len(en.prove_file(path, "third")["third"].certificate) < sizes[1]
    )
    outcomes = run(file_requests(path, [], {}), tmp_path / "out", jobs=2)
    if multiprocessing.get_start_method() == "fork":  # so that the workers search no more than we
        saved = [outcome.certificate.read_bytes() for outcome in outcomes]
        assert saved == [result.certificate for result in results.values()]


@pytest.mark.parametrize("damage", [b"[]", b"{", "wrong"])
def test_a_damaged_certificate_of_a_lemma_is_not_copied(damage, tmp_path, always_with_lemmas):
    (path := tmp_path / "a.claims").write_text(FILE)
    (request,) = file_requests(path, ["second"], {})
    whole, (lemma,) = certificate(request), request.using
    if damage == "wrong":
        damage = certificate(lemma).replace(b'["real","0","2"]', b'["real","0","9"]')
        assert damage != certificate(lemma)
    assert certificate(replace(request, proved={lemma.stem: damage})) == whole
