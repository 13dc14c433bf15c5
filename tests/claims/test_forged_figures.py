"""A figure beside a true verdict is true as well, whatever data the certificate offers for it."""

import math

import pytest
from claims.support import error, found, refused
from gmpy2 import mpq
from handwritten import parsed

from exactnet.claims.poles import has_pole
from exactnet.statements.given import Given

CUTS = {"l1": {"order": 1, "points": []}}


def frames(high):
    return {"frames": {"low": "0", "bits": 8, "frames": [[high, 0, 2, 64]]}}


@pytest.mark.parametrize(
    ("sides", "offer", "reason"),
    [
        (("0; 1", "0; 0", "[0,1]"), CUTS, "L1 needs one output"),
        (("0; 1", "0; 0", "[0,1]"), frames("1"), "L1 needs one output"),
        (("1", "0", "[0,1] x R"), CUTS, "needs one input"),
        (("1", "0", "[0,1] x R"), frames("1"), "one input between finite ends"),
        (("1", "0", "[0,inf)"), frames("1"), "one input between finite ends"),
        (("1", "0", "[0,1] x R"), {"nearest_pole": ["2", "2"]}, "needs one input"),
    ],
)
def test_a_figure_is_not_taken_from_a_part_of_the_problem(sides, offer, reason):
    refused(error(sides, "proved", error={"upper": "1"}, **offer), reason)


def integral_of_one_up_to_pi(high):
    """At so few bits, the enclosure of pi is wide enough for its two ends to be told apart."""
    sides = ("1", "0", "[0,pi]")
    return error(sides, "proved", precision=4, error={"upper": "1"}, **frames(high))


def test_frames_must_pass_the_whole_enclosure_of_an_end():
    refused(integral_of_one_up_to_pi("157/50"), "do not reach")


def test_all_that_may_lie_beyond_an_irrational_end_is_taken_off():
    integral = found(integral_of_one_up_to_pi("4")).measured["l1_error"]
    assert 2 < integral.low < mpq(math.pi) < integral.high


def test_an_error_that_grows_has_no_sup():
    forged = error(("x", "0", "R"), "proved", error={"upper": "1", "side": 1})
    refused(forged, "the error is unbounded")


@pytest.mark.parametrize(
    ("function", "is_unbounded"),
    [
        ("1/x", True),
        ("x/x^2", True),
        ("relu(x)/x^2", True),
        ("x^2/x", False),
        ("1/x - 2/(2*x)", False),
        ("(1 - sign(x)^2)/x", False),  # 1/x at the one point 0, and 0 elsewhere
        ("1/(x/x - 1) + 1/(x - 7)", False),  # undefined all around
        ("relu(x - 1)/(x - 1/2)^3", False),  # the piece with this divisor starts after its zero
    ],
)
def test_a_pole_is_where_the_function_is_unbounded(function, is_unbounded):
    given = Given({"f": function}, {})
    poly, _ = parsed(given)
    assert has_pole(given.terms, [poly], mpq(-1, 4), mpq(1, 4)) == is_unbounded
