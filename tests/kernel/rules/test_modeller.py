"""Models of terms with bends, zeros and steep factors, against mpmath."""

from fractions import Fraction

import mpmath
import pytest
from campaign.reference import SLACK, approximately, expression
from gmpy2 import mpq
from handwritten import parsed
from oracles import fraction

from exactnet.kernel.rules.model import Frame, Modeller
from exactnet.statements.given import Given

UNIT = Frame(mpq(0), mpq(1), 0, 8, 40)
ANCHORED = UNIT._replace(anchor=-1)
BEND, STEEP = "relu(x - 1/2)", "exp(30*x)"


def modelled(text, frame, index=0):
    given = Given({"f": text}, {})
    poly, modeller = parsed(given, index + 1)[0], Modeller(given.terms, index, frame)
    return modeller, modeller.reduced(poly)


def ends(ball, t):
    middle = sum(int(c) * t**k for k, c in enumerate(ball.coefficients))
    return [(middle + side * int(ball.radius)) * Fraction(2) ** ball.exponent for side in (-1, 1)]


def assert_encloses(text, frame, index=0):
    modeller, model = modelled(text, frame, index)
    for k in (1, 4, 8, 13, 16) if frame.anchor else (-16, -9, 0, 5, 16):
        t = Fraction(k, 16)
        x = fraction(modeller.origin) + fraction(modeller.step) * t
        value = expression(text, [x] * (index + 1))
        growths = ends(model.growth, t) if model.growth else [Fraction(0)]
        factors = [t**model.power * approximately(mpmath.exp, growth) for growth in growths]
        corners = [factor * end for factor in factors for end in ends(model.ball, t)]
        assert min(corners) - SLACK <= value <= max(corners) + SLACK, x
        if model.values:
            assert fraction(model.values.low) <= value <= fraction(model.values.high), x


@pytest.mark.parametrize(
    ("text", "frame"),
    [
        (BEND, UNIT),
        (BEND, ANCHORED),
        ("relu(x - 1/5)", UNIT),
        (f"{BEND} + x", UNIT),
        (f"relu({BEND})", UNIT),
        (f"relu(-{BEND})", UNIT),
        ("sin(x)^3 + sin(x)^2", UNIT),
        ("1 + relu(exp(16*x - 8)*(x - 1/2))", UNIT),
        (f"log(2*{STEEP})", UNIT),
        ("erfc(x)", Frame(mpq(6), mpq(15, 2), 0, 40, 90)),
        ("erfc(x)", Frame(mpq(7), mpq(17, 2), 0, 50, 100)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_encloses_its_term(text, frame):
    assert_encloses(text, frame)


def test_a_later_variable_is_counted_once():
    assert_encloses("x2 + sin(x2)", UNIT, index=1)


@pytest.mark.parametrize(
    ("text", "frame"),
    [
        (BEND, UNIT),
        (f"{BEND} + sin(x)", UNIT),
        (f"{BEND}*sin(x)", UNIT),
        (f"sin(x)*{BEND}", UNIT),
        ("floor(3*x/2)", UNIT),
        ("floor(99*x)", UNIT),
        ("sqrt(x)", UNIT),
        (f"exp(16*x - 16 + {BEND}/999) + 1", UNIT),
        (f"sqrt(exp(30*x + {BEND}))", UNIT),
        (f"sqrt({STEEP}*(x - 1/2)^2)", UNIT),
        ("erfc(x)", Frame(mpq(7), mpq(9), 0, 8, 40)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_rest_that_is_no_power_series_is_never_taken_for_one(text, frame):
    """Only a power series may be divided by t and keep its radius."""
    assert not modelled(text, frame)[1].analytic
