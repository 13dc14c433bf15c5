"""Lower bounds in several variables stay below the truth, at precisions where rounding shows."""

from fractions import Fraction

import mpmath
import pytest
from campaign.reference import approximately
from handwritten import P, check, cover
from oracles import fraction

from exactnet.kernel.arithmetic.taylor import key_of
from exactnet.kernel.errors import Rejected
from exactnet.kernel.facts import reals
from exactnet.kernel.rules.least import Minorant
from exactnet.kernel.rules.region import Box
from exactnet.kernel.terms import Terms, variable


@pytest.mark.parametrize(("low", "high"), [(-3, -1), (-1, 1), (0, 2), (3, 5), (6, 8), (1, 9)])
def test_exp_lies_between_its_tangent_and_its_chord(low, high):
    terms = Terms()
    poly = terms.apply("exp", variable(0))
    for precision in (4, 6, 9, 40):
        minorant = Minorant(terms, Box.of([reals(low, high)]), [poly], 1, precision, {})
        coefficients, radius = minorant.enclose(poly).model
        for t in (Fraction(k, 12) for k in range(-12, 13)):
            value = approximately(mpmath.exp, (low + high + t * (high - low)) / 2)
            line = fraction(coefficients[0]) + int(coefficients.get(key_of(0), 0)) * t
            assert abs(value * 2**precision - line) <= int(radius), (precision, t)


def test_a_negative_even_monomial_is_not_dropped():
    lemma = cover(["real -1 1"] * 2, ["1/2 - x0^2*x1^2 >"], ["least", 4, 16, [[]]])
    with pytest.raises(Rejected, match="too wide"):
        check(lemma)


def test_a_remembered_enclosure_is_only_used_on_its_own_ranges():
    """The cells differ in x0, which the outer gate reads through the inner, but not in x1."""
    rows, move = [["sin", P("x0")], ["atan", P("t0")]], ["least", 2, 16, [[]]]
    true, false = (cover([x, "real 0 1"], ["t1 >"], move) for x in ("real 1 2", "real -2 -1"))
    check(*rows, true)
    with pytest.raises(Rejected, match="lemma 1: move 0: the enclosure is too wide"):
        check(*rows, true, false)
