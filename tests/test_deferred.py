"""The L1 error is worked out when it is first read, and no caller can tell."""

import copy
import json
import pickle

import pytest

import exactnet as en
from exactnet.claims import checker
from exactnet.kernel.document import write_json
from exactnet.kernel.work import spend
from exactnet.statements.replay import replay

CLAIM = "1 + x + x^2/2", "exp(x)", "[-1,1]"


@pytest.mark.parametrize(
    "read",
    [
        lambda m: m["l1_error"],
        lambda m: m.get("l1_error"),
        lambda m: "l1_error" in m,
        lambda m: {**m},
        lambda m: {} | m,
        lambda m: m | {},
        lambda m: [*m.items()],
        lambda m: [*m.values()],
        lambda m: [*reversed(m)],
        lambda m: m.pop("l1_error"),
        lambda m: m == en.error(*CLAIM).measured,
        lambda m: json.dumps(m, default=str),
        lambda m: json.dumps(m, default=str, indent=1),
        lambda m: pickle.loads(pickle.dumps(m)),
        *(dict, list, len, repr, copy.copy, copy.deepcopy),
    ],
)
def test_it_reads_as_a_plain_dict(read):
    result = en.error(*CLAIM)
    figures = replay(result.certificate).evidence.measured
    plain = {name: en.Enclosure(value.low, value.high) for name, value in figures.items()}
    assert list(plain) == ["sup_error", "l1_error"]
    assert read(result.measured) == read(plain)


def test_it_is_worked_out_once_and_only_if_it_is_read(monkeypatch):
    calls, integral = [], checker.modelled_integral
    monkeypatch.setattr(checker, "modelled_integral", lambda *a: calls.append(a) or integral(*a))
    measured = en.error(*CLAIM).measured
    assert measured["sup_error"] and "bound" not in measured and not calls
    assert measured["l1_error"] == dict(measured)["l1_error"] and len(calls) == 1
    with pytest.raises(KeyError):
        measured["bound"]


def test_a_certificate_is_read_by_its_own_texts_and_not_by_the_last_request():
    document = json.loads(en.error(*CLAIM).certificate)
    document["parameters"]["target"] = "exp(2*x)"
    with pytest.raises(en.InvalidCertificate, match="no lemma proves"):
        en.Result.replayed(write_json(document))


def test_the_limit_on_work_still_holds_when_it_is_read(monkeypatch):
    certificate = en.error(*CLAIM).certificate
    measured = en.Result.replayed(certificate).measured
    integral = checker.modelled_integral
    monkeypatch.setattr(checker, "modelled_integral", lambda *a: spend(2**62) or integral(*a))
    assert list(measured) == ["sup_error"]
