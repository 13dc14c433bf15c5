"""Each law's term, evaluated by mpmath."""

from itertools import product

import gmpy2
import mpmath
import pytest

from exactnet.kernel.rules.laws import LAWS

FUNCTIONS = {"sigmoid": lambda z: 1 / (1 + mpmath.exp(-z))}


@pytest.mark.parametrize("name", LAWS)
def test_a_law_holds_wherever_its_premises_do(name):
    def apply(gate, z):
        return (FUNCTIONS.get(gate) or getattr(mpmath, gate))(z)

    law = LAWS[name]
    with mpmath.workdps(50), gmpy2.context():  # mpmath rounds on purpose
        for arguments in product(map(mpmath.mpf, ["-7.3", "-0.2", "0.6", "5"]), repeat=law.arity):
            if all(premise.poly > 0 for premise in law.premises(*arguments)):
                assert abs(law.zero(apply, *arguments)) < 1e-40
