"""The one isolation of real roots, against polynomials that are built from theirs."""

from math import prod

import pytest
from gmpy2 import mpq

from exactnet.kernel.arithmetic.bernstein import dense
from exactnet.kernel.terms import variable
from exactnet.prover.cells.bernstein import real_roots

X = variable(0)


@pytest.mark.parametrize("power", [1, 2, 3, 13])
def test_each_root_is_found_once_whatever_its_multiplicity(power):
    tiny, exact = mpq(1, 3**100), [mpq(-2), mpq(0), mpq(1, 3), mpq(1, 3) + mpq(1, 2**50)]
    poly = prod((X - root for root in (*exact, tiny)), start=(X * X - 2) ** power * (X * X + 1))
    found = real_roots(dense(poly), mpq(-2), mpq(3))
    assert len(found) == 7 and {(x, x) for x in exact[:3]} <= set(found)
    assert all(sum(a <= x <= b for a, b in found) == 1 for x in (*exact, tiny))
    assert sum((a * a - 2) * (b * b - 2) < 0 for a, b in found) == 2
    assert all(b - a <= max(-a, b) / 2**64 for a, b in found)
