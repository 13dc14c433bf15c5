"""Newman's bound, for the true nodes and for a network with rational weights."""

import mpmath
import pytest
from catalog.support import (
    assert_encloses,
    document,
    proved,
    real,
    refused,
    refuted,
    rejected,
    value,
    with_node,
)
from gmpy2 import mpq

import exactnet as en
from exactnet import constructions

NEWMAN, NETWORK = "rational/newman", "rational/newman-network"
SUP_ERRORS = {
    1: "1",
    2: "1.028114981647472",
    3: "0.2552298252713536",
    4: "0.1549097081849881",
    5: "0.07425905241354837",
    6: "0.04508478412659696",
    7: "0.02612311562017265",
    8: "0.01665732048892126",
    9: "0.01058682788931053",
    10: "0.007066271136429134",
    11: "0.004753282805276001",
    12: "0.003292538352780359",
    13: "0.002498900692486988",
    25: "0.0004180904599876283",
    50: "3.593040660206565e-5",
    100: "1.329064014175878e-6",
    400: "2.942412872978816e-11",
    1000: "1.652105226748185e-16",
    10000: "1.041101383699033e-46",
    100000: "4.068953827426492e-141",
}


def bound(r):
    return 1.5 * mpmath.exp(-mpmath.sqrt(r))


@pytest.mark.parametrize("r", SUP_ERRORS)
def test_reference_errors(r):
    result = en.check(NEWMAN, r=r)
    assert result.verdict == ("proved" if r >= 3 else "refuted")
    assert result.witness == (None if r >= 3 else {"x": [1]})
    assert_encloses(result.measured["sup_error"], SUP_ERRORS[r], 16, width="1e-20")
    assert_encloses(result.measured["bound"], bound(r), 12)


@pytest.mark.parametrize(("r", "degree"), [(5, 4), (9, 8), (13, 12), (6, 6)])
def test_degrees(r, degree):
    p, q = constructions.collapse(constructions.newman(r))
    assert proved(NEWMAN, r=r).measured["degree"] == max(p.degree(), q.degree()) == degree


def test_neither_verdict_can_be_swapped():
    certificate = document(en.check(NEWMAN, r=2)) | {"verdict": "proved"}
    rejected(certificate, "not shown at r = 2")
    certificate = document(proved(NEWMAN, r=3)) | {"verdict": "refuted"}
    certificate["proof"]["data"]["x"] = ["1"]
    rejected(certificate, "the bound holds at the witness")
    certificate["proof"]["data"]["x"] = ["2"]
    rejected(certificate, "must be x = 1")


def test_all_r():
    result = proved(NEWMAN, r="all")
    assert (result.scope, result.assumes) == ("all-parameters", ["newman-product"])
    assert result.measured["tail_start"] == 5
    assert_encloses(result.measured["tail_constant"], "1.1044", 5)


def test_all_r_needs_each_base_case():
    certificate = document(proved(NEWMAN, r="all"))
    peaks = certificate["proof"]["data"]["peaks"]
    for wrong, reason in [
        (peaks[:1], "does not reach the bound"),
        ([peaks[0], "1/1000"], "too far from the maximum"),
        (["1/2", peaks[1]], "below the last node"),
    ]:
        certificate["proof"]["data"]["peaks"] = wrong
        rejected(certificate, reason)


@pytest.mark.parametrize("r", [3, 4, 9, 13, 25])
def test_a_network_with_rational_weights_meets_the_bound(r):
    result = proved(NETWORK, r=r)
    assert result.assumes == []
    assert_encloses(result.measured["sup_error"], SUP_ERRORS[r], 7)


@pytest.mark.parametrize(("built", "r"), [(1, 1), (2, 2), (4, 9)])
def test_a_network_that_misses_the_bound_is_refuted(built, r):
    (x,), (output,) = refuted(NETWORK, constructions.newman(built), r=r)
    assert abs(real(output - abs(x))) > bound(r)


def test_another_rational_network():
    parabola = with_node(
        constructions.newman(3), 1, numerator=(mpq(1, 8), mpq(0), mpq(1)), denominator=(mpq(1),)
    )
    assert value(parabola, "1/2") == mpq(3, 8)
    assert proved(NETWORK, network=parabola, r=4).measured["sup_error"] == (mpq(1, 8), mpq(1, 8))


def test_a_pole_is_refuted():
    network = with_node(constructions.newman(3), 1, denominator=(mpq(-1), mpq(0), mpq(2)))
    result = en.check(NETWORK, network=network, r=3)
    low, high = result.witness["pole"]
    assert result.verdict == "refuted"
    assert (2 * low**2 - 1) * (2 * high**2 - 1) < 0


def test_bad_requests():
    refused("degree is 12, above the claimed 9", NETWORK, network=constructions.newman(13), r=9)
    refused("uses relu", NETWORK, network=constructions.sawtooth(1))
    refused("not about a network", NEWMAN, network=constructions.newman(9))
    refused("r must be an integer from 1", NEWMAN, r=0)
    refused("r must be an integer from 1", NEWMAN, r=10**9)
