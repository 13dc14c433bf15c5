"""Short expansions with a long reach, where the remainders are large, against mpmath."""

from fractions import Fraction

import mpmath
import pytest
from campaign.reference import SLACK, approximately, expression
from gmpy2 import mpq
from handwritten import P, check, parsed
from oracles import fraction

from exactnet.kernel.arithmetic.scales import UNIT
from exactnet.kernel.errors import Rejected
from exactnet.kernel.rules.expansion import Approach, Expander, Leads, approach_to
from exactnet.statements.given import Given

RIGHT, LEFT = (Approach(mpq(0), side, reach=mpq(1, 4)) for side in (1, -1))
FAR, WIDE = RIGHT._replace(far=True), RIGHT._replace(reach=mpq(2))
TAIL = "x^3 + x^4 + x^5 + x^6"


def read(text, dimension=1):
    given = Given({"f": text}, {})
    return given.terms, parsed(given, dimension)[0]


def size(expander, scale, t):
    growth = sum(
        (fraction(expander.constants.enclosed(c).low) * size(expander, part, t))
        for part, c in scale.growth
    )
    return approximately(
        lambda t, g, a, b: mpmath.exp(g) * t**a * mpmath.log(1 / t) ** b,
        *(t, Fraction(growth), fraction(scale.power), fraction(scale.logs)),
    )


def assert_encloses(text, approach, count):
    terms, poly = read(text)
    expander = Expander(terms, 0, approach, count, 450)
    z = expander.expand(poly)
    lead = next(iter(z), UNIT)
    for s in (fraction(approach.reach) * Fraction(k, 16) for k in (16, 13, 7, 1)):
        value = expression(text, [approach.side * (1 / s if approach.far else s)])
        t = s / fraction(expander.stretch)
        summands = [(expander.constants.enclosed(c), size(expander, k, t)) for k, c in z.items()]
        for parts in (summands, [(expander.values(z, lead), size(expander, lead, t))]):
            low = sum(fraction(c.low) * factor for c, factor in parts)
            high = sum(fraction(c.high) * factor for c, factor in parts)
            assert low - SLACK <= value <= high + SLACK, (count, s)


@pytest.mark.parametrize(
    ("text", "approach"),
    [
        ("erf(x)", RIGHT),
        ("erfc(x)", RIGHT),
        ("sqrt(1 + x)", RIGHT),
        ("1/(1 + x)", LEFT),
        ("log(1 + x)", RIGHT),
        ("exp(3*log(x))", RIGHT),
        ("exp(-log(x))", RIGHT),
        ("1 + x*log(x)", WIDE),
        ("1 + x*sin(1/x)", RIGHT),
        ("1 + x + sin(x)^2 + 9*sin(x)^3", RIGHT),
        ("relu(sin(x))", FAR),
        ("relu(1 - 8*x)", RIGHT),
        ("relu(8*x - 1)", RIGHT),
        ("floor(x/3)", FAR),
        ("floor(x/3) - x/3", FAR),
        ("relu(sin(x))*x", FAR),
        ("floor(1 - 8*x)", RIGHT),
        ("floor(8*x)", RIGHT),
        *((f"1 + x + 5*x^2 + 9*({TAIL})", side) for side in (RIGHT, LEFT, WIDE)),
        *((f"1 - 9*({TAIL})", side) for side in (RIGHT, LEFT)),
        *((f"x {sign} x^6", side) for sign in "+-" for side in (RIGHT, LEFT)),
        (f"x^5*({TAIL})", LEFT),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_expansion_encloses_its_term_up_to_its_reach(text, approach):
    for count in (2, 3):
        assert_encloses(text, approach, count)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{gate}({z})" for gate in ("sqrt", "1/", "log") for z in ("1 - 8*x", "8*x - 1")),
        "sqrt(relu(sin(1/x)))",
        "sqrt(-relu(sin(1/x)))",
        "sqrt(sin(1/x))",
    ],
)
def test_an_argument_that_may_reach_zero_is_not_factored(text):
    terms, poly = read(text)
    with pytest.raises(Rejected, match="a term is not separated from zero"):
        Expander(terms, 0, RIGHT, 3).expand(poly)


@pytest.mark.parametrize(
    "rows",
    [
        [["log", P("x0")], ["log", P("-t0")]],
        [["inverse", P("x0")], ["bits", P("t0"), P("0"), ["1"]]],
        [["term", P("x0")], ["log", P("-t0")]],
    ],
    ids=["log log", "bits", "log of a negative term"],
)
def test_a_term_outside_the_scales_has_no_expansion(rows):
    table = check(*rows).table
    with pytest.raises(Rejected, match="has no expansion"):
        Expander(table.terms, 0, RIGHT, 3).expand(table.poly(1))


def test_a_later_variable_is_not_taken_for_a_gate():
    terms, poly = read("cos(x2)", 2)
    values = (expander := Expander(terms, 1, RIGHT, 3)).values(expander.expand(poly))
    assert values.low <= mpq(expression("cos(1/4)", [])) and values.high >= 1


@pytest.mark.parametrize(("centre", "side"), [(1, 1), (5, -1)])
def test_an_approach_reaches_both_ends_of_its_interval(centre, side):
    for far, reach, least in ((False, 3, 1), (True, 1, mpq(1, 3))):
        found = approach_to(mpq(centre), far, mpq(2), mpq(4))
        assert found == (Approach(centre, side, far, reach), least)


def test_a_trend_is_not_read_from_an_exponent_whose_sign_is_in_doubt():
    """The rate is positive, but too small for its enclosure to show it."""
    terms, poly = read("exp((sin(1)^2 + cos(1)^2 - 1 + 2^-999)/x)")
    with pytest.raises(Rejected, match="no expansion there"):
        Leads(terms, 0, Approach(mpq(0), 1)).of(poly)
