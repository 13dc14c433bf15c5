"""A claim's sentence leaves out nothing that the verdict rests on."""

import pytest

from exactnet.claims.claim import Claim, Subject, SupError
from exactnet.claims.parser import parse_claim, parse_domain, parse_expression

CONCLUSION, PREMISE = (parse_claim(text)[1] for text in ("f(0) = 0", "f(1) = 1"))


def closeness(*names):
    zero = (parse_expression("0"),)
    return SupError(names, parse_domain(f"R^{len(names)}"), zero, zero, None)


@pytest.mark.parametrize(
    ("fields", "opening"),
    [
        ({"subject": Subject(None, ("relu",))}, "Let f be this network of relu gates. "),
        ({"subject": Subject(None)}, ""),
        ({"preamble": "let f be odd"}, "Let f be odd. "),
        ({"premises": (PREMISE,)}, "It is given, and proved, that f(1) = 1. "),
    ],
)
def test_what_a_formula_is_about_is_said_before_it(fields, opening):
    assert Claim((CONCLUSION,), **fields).text == f"{opening}f(0) = 0."


def test_a_long_list_of_variables_ends_with_the_last():
    assert str(closeness(*"bcdghijkl")).startswith("for every (b, ..., l) in R^9,")
