"""What holds across the catalogue."""

import hashlib
import os
import random
import subprocess
import sys
from contextlib import suppress

import pytest
from catalog.support import TINY, document, proved, proved_once, rejected, replayed
from gmpy2 import mpq
from oracles import evaluate_fraction

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.kernel.arithmetic.numbers import read_number, write_number
from exactnet.statements import floor_relu, rational

STATEMENTS = floor_relu.STATEMENTS | rational.STATEMENTS

FLOOR = {"f": "x^2", "N": 2, "L": 1}
SMALL = {
    "floor-relu/lemma-3.1": {"N": 2, "J": 2},
    "floor-relu/lemma-3.2": {"N": 2, "L": 2},
    "floor-relu/proposition-2.2": {"N": 2, "L": 2},
    "floor-relu/theorem-2.1": FLOOR,
    "floor-relu/ceiling": FLOOR,
    "floor-relu/corollary-4.2": {"f": "x; 1-x", "N": 1, "L": 1, "variant": "compact"},
    "rational/newman-network": {"r": 4},
    "rational/theorem-1.2": {"k": 3, "g": "x"},
    "rational/lemma-1.3": {"eps": "1/4"},
    "rational/corollary-1.4": {"k": 3},
    "rational/lemma-3.1": {},
    "rational/lemma-3.2": {"eps": "1/16"},
    "rational/lemma-3.4": {"eps": "1/4", "p": "x1*x2^2 - x2/2"},
    "rational/lemma-3.6": {"eps": "1/4", "a": "1/2"},
    "rational/lemma-3.7": {},
    "rational/theorem-1.1-part-1": {
        "eps": 1,
        "k": 1,
        "p": "x",
        "q": "(1+x)/2",
        "variant": "doubling",
    },
}
DOMAINS = {
    "floor-relu/lemma-3.1": [[mpq(s, 16), mpq(n)] for s in range(16) for n in (1, 2)],
    "floor-relu/lemma-3.2": [[mpq(s, 16), mpq(m)] for s in range(16) for m in (1, 2, 3, 4)],
    "floor-relu/proposition-2.2": [[mpq(m)] for m in (1, 2, 3, 4)],
}
ALL_PARAMETERS = {
    "floor-relu/lemma-3.1": {"N": "all", "J": "all"},
    "floor-relu/lemma-3.2": {"N": "all", "L": "all"},
    "rational/theorem-1.2": {"k": "all"},
}


def numbers_in(value):
    """Each place that holds a number, as (container, key)."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, list | dict):
            yield from numbers_in(item)
        elif isinstance(item, str) and item.lstrip("-")[:1].isdigit():
            yield value, key


def altered(certificate, part, amount, most):
    """The certificate, with one number of `part` changed at a time."""
    places = list(numbers_in(part))
    for container, key in random.Random(0).sample(places, min(most, len(places))):
        original = container[key]
        container[key] = write_number(read_number(original) + amount)
        yield certificate
        container[key] = original


def test_every_statement_is_in_the_catalogue():
    assert set(CATALOG) == set(STATEMENTS)


@pytest.mark.parametrize("result_id", CATALOG)
def test_the_defaults(result_id):
    result = en.check(result_id)
    assert result.verdict == ("refuted" if CATALOG[result_id].erratum else "proved")
    assert result.scope == "instance"


@pytest.mark.parametrize("result_id", SMALL)
def test_one_weight_changed_by_a_tiny_amount_is_rejected(result_id):
    result = proved_once(result_id, **SMALL[result_id])
    certificate, survivors = document(result), []
    assert replayed(certificate).verdict == "proved"
    for forged in altered(certificate, certificate["network"], TINY, 8):
        with suppress(en.InvalidCertificate):
            survivors.append(replayed(forged).network)
    # A rounding gate can absorb the change. The network must then be as right as before.
    assert len(survivors) <= (7 if result_id.startswith("floor-relu") else 0)
    for network in survivors:
        points = DOMAINS.get(result_id, [[mpq(i, 8)] for i in range(9)])
        for x in points:
            assert evaluate_fraction(network.flat, x) == evaluate_fraction(result.network.flat, x)


@pytest.mark.parametrize("result_id", ALL_PARAMETERS)
def test_one_altered_constant_spoils_an_all_parameters_certificate(result_id):
    certificate = document(proved(result_id, **ALL_PARAMETERS[result_id]))
    assert replayed(certificate).scope == "all-parameters"
    for lemma in certificate["proof"]["lemmas"]:
        for forged in altered(certificate, [lemma.get("assume", []), lemma["show"]], mpq(1, 3), 8):
            rejected(forged)


def test_equal_requests_give_equal_bytes():
    first = proved("rational/lemma-3.2", eps="2^-4", B=2).certificate
    assert proved("rational/lemma-3.2", B="4/2", eps=0.0625).certificate == first


def test_the_bytes_do_not_depend_on_the_hash_seed():
    script = (
        "import hashlib, exactnet\n"
        f"for name, parameters in {SMALL!r}.items():\n"
        "    print(hashlib.sha256(exactnet.check(name, **parameters).certificate).hexdigest())"
    )
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    output = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
    )
    here = [proved_once(name, **parameters).certificate for name, parameters in SMALL.items()]
    assert output.split() == [hashlib.sha256(data).hexdigest() for data in here]
