"""The turns of a polynomial or a quotient, against closed forms and sampling."""

import math
import random

import pytest
from gmpy2 import mpq

from exactnet.kernel.arithmetic.bernstein import PLACE_BITS, Band, bernstein
from exactnet.kernel.gates import horner
from exactnet.prover.supremum.heights import Ratio
from exactnet.prover.supremum.turns import find_turns


def band(coefficients):
    row, scale = bernstein(list(map(mpq, coefficients)), mpq(-1), mpq(1))
    return Band(row, row[0] * 0, mpq(1, scale))


def test_the_turns_of_a_chebyshev_polynomial_are_cosines():
    turns = find_turns(band([0, 5, 0, -20, 0, 16]).row)
    places = [(1 - math.cos(k * math.pi / 5)) / 2 for k in range(1, 5)]
    assert [turn.place / 2**PLACE_BITS for turn in turns] == pytest.approx(places, abs=1e-8)
    assert [turn.is_top for turn in turns] == [True, False, True, False]


def test_turns_that_hide_between_samples_are_not_passed_over():
    assert find_turns(band([0, mpq(-3, 10**6), 0, 1]).row) is None


@pytest.mark.parametrize("seed", range(20))
def test_no_sample_passes_the_bound_on_a_ratio(seed):
    draw, count = random.Random(seed), 3 + seed
    top = [mpq(draw.randint(-99, 99)) for _ in range(count)]
    bottom = [mpq(1), *(mpq(draw.randint(-9, 9) * (seed % 2), 4**k * 4) for k in range(1, count))]
    ratio = Ratio(band(top), band(bottom) if seed % 2 else None, 64)
    lower, upper, share = ratio.sharp(mpq(0), mpq(1, 2**30))
    places = [2 * share - 1, *(mpq(k, 100) for k in range(-100, 101))]
    sizes = [abs(horner(top, x) / horner(bottom, x)) for x in places]
    assert lower <= sizes[0] * (1 + mpq(1, 2**50))
    assert max(sizes) <= upper * (1 + mpq(1, 2**50)) <= lower * (1 + mpq(1, 2**28))
