"""Integrals from models enclose the true ones, however early the halving stops."""

import pytest
from gmpy2 import mpq, mpz
from handwritten import P, check

from exactnet.kernel.arithmetic.bernstein import Band
from exactnet.kernel.rules.integral import mean_size, modelled_integral
from exactnet.kernel.rules.model import Frame

# 9 (t - 1/3)(t - 2/3), the mean of whose size on [0,1] is 11/18, times 2^20
TWO_ROOTS = Band([mpz(c) << 19 for c in (4, -5, 4)], mpz(0), mpq(1, 2**20))


@pytest.mark.parametrize("bits", range(8))
def test_a_part_that_still_changes_sign_at_the_last_level_is_counted(bits):
    found = mean_size(TWO_ROOTS, bits)
    assert found.low <= mpq(11, 18) <= found.high


def test_the_height_of_a_negative_term_is_its_size():
    table = check().table
    _, height = modelled_integral(table, table.poly(P("-x0")), [Frame(mpq(1), mpq(2), 0, 2, 16)], 4)
    assert height >= 2
