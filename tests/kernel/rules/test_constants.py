"""The identities by which constants cancel keep their values. MPFR evaluates both sides."""

from itertools import product

import pytest
from gmpy2 import mpq

from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.rules.constants import Constants
from exactnet.kernel.terms import Terms


def positive_constants(terms):
    pi, e, root = terms.apply("pi"), terms.apply("exp", Poly.of(1)), terms.root(Poly.of(2), 3)
    rationals = [Poly.of(mpq(text)) for text in ("1", "12", "22/45")]
    angles = [pi * mpq(k, 6) for k in (2, 3, 6, 9, 12)]
    return [*rationals, *angles, pi + 2, e, 3 * e**2, terms.inverse(e), root, root**2 * pi]


def may_be_equal(terms, left, right):
    """The enclosure of their difference has 256 bits."""
    return abs(evaluate(terms, left - right)).low == 0


@pytest.mark.parametrize("gate", ["sin", "cos", "atan", "inverse", "log", "root"])
def test_a_gate_of_a_constant_keeps_its_value(gate):
    terms, parameter = Terms(), (mpq(3),) * (gate == "root")
    signs = [1] if gate in ("log", "root") else [1, -1]
    for c, sign in product(positive_constants(terms), signs):
        found = Constants(terms, 64).apply(gate, c * sign, parameter)
        assert may_be_equal(terms, found, terms.apply(gate, c * sign, parameter=parameter)), c


def test_a_product_of_constants_keeps_its_value():
    terms = Terms()
    constants = Constants(terms, 64)
    for a, b in product(positive_constants(terms), repeat=2):
        assert may_be_equal(terms, constants.times(a, b), a * b), (a, b)


def test_an_inverse_cancels_only_as_many_factors_as_it_has():
    terms = Terms()
    constants = Constants(terms, 64)
    assert constants.times(constants.pi**3, terms.inverse(constants.pi)) == constants.pi**2
