"""A seeded share of the campaign's comparisons, and what the kernel assumes of gmpy2."""

from fractions import Fraction
from itertools import combinations_with_replacement, product
from random import Random

import gmpy2
import pytest
from campaign.analysis import ANALYSIS
from campaign.comparisons import COMPARISONS, SMOOTH, compare, inside
from campaign.reference import gate_value
from gmpy2 import mpq, mpz
from oracles import fraction

from exactnet.kernel.arithmetic.bernstein import (
    bernstein,
    dense,
    halves,
    passes,
    sparse,
    value_range,
)
from exactnet.kernel.arithmetic.interval import Interval, round_down
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.arithmetic.roots import divide
from exactnet.kernel.arithmetic.taylor import Arithmetic, Model, key_of
from exactnet.kernel.derivative import derivative
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import Fact, Range, reals
from exactnet.kernel.gates import enclosed_value, exact_value
from exactnet.kernel.rules.enclosure import Encloser
from exactnet.kernel.rules.points import along
from exactnet.kernel.rules.region import Box
from exactnet.kernel.terms import Terms, variables

ENDS = Fraction(-1), Fraction(1)


@pytest.mark.parametrize("comparison", ANALYSIS)
def test_models_and_expansions_agree_with_an_oracle(comparison):
    count = {"expansions": 80, "lower_bounds": 80}.get(comparison.__name__, 300)
    assert compare(comparison, Random(0), count) >= count / 2


@pytest.mark.parametrize("comparison", COMPARISONS)
def test_agrees_with_an_oracle(comparison):
    name = comparison.__name__
    count = {"integrals": 25, "pieces": 40}.get(name, 120)
    assert compare(comparison, Random(0), count) >= count * (0.15 if name == "signs" else 0.8)


@pytest.mark.parametrize("gate", [*SMOOTH, "relu"])
def test_one_gate_has_its_derivative_and_a_model_as_close_as_taylor_allows(gate):
    terms, (x,) = Terms(), variables(1)
    poly = terms.apply(gate, x, parameter=(mpq(3),) * (gate in ("root", "power")))

    def f(z):
        return gate_value(gate, [z], [3])

    half, step = Fraction(1, 2), Fraction(1, 2**100)
    slope, conditions = derivative(terms, poly, 0)
    found = fraction(evaluate(terms, slope, [mpq(half)]).middle)
    assert abs(found - (f(half + step) - f(half)) / step) < 2**-90
    needs = {"inverse": ["!="], "log": [">"], "power": [">"]}.get(gate, [])
    assert conditions == [Fact(relation, x) for relation in needs]

    for order in (1, 2, 3, 4):
        box = Box.of([reals(mpq(15, 32), mpq(17, 32))])
        encloser = Encloser(terms, box, [poly], order, 100)
        coefficients, radius = encloser.as_polynomial(encloser.enclose(poly).model)
        model = list(map(fraction, coefficients))
        misses = [abs(f(half + t / 32) - gate_value("polynomial", [t], model)) for t in ENDS]
        assert max(misses) <= fraction(radius) <= 3 * max(misses) + Fraction(1, 2**90)


def test_a_polynomial_range_closes_in_on_the_true_one():
    found = value_range([mpq(0), mpq(-1), mpq(0), mpq(1)], Interval(mpq(-1), mpq(1)), 10)
    assert mpq(3849, 10**4) < -found.low == found.high < mpq(3850, 10**4)


def test_halving_a_row_gives_the_rows_of_the_two_halves():
    coefficients = [mpq(1), mpq(-5), mpq(0), mpq(7)]
    row, scale = bernstein(coefficients, mpq(0), mpq(2))
    for low, half in enumerate(halves(row)):
        wanted, its_scale = bernstein(coefficients, mpq(low), mpq(low + 1))
        assert [c * its_scale for c in half] == [c * scale * 8 for c in wanted]


def test_between_open_ends_one_positive_coefficient_is_needed_and_enough():
    assert passes([0, 1, 0], True, True, True) and not passes([0, 0, 0], True, True, True)


def test_a_fact_holds_or_fails_on_an_interval_only_if_it_does_at_every_point():
    truths = {
        ">=": lambda z: z >= 0,
        ">": lambda z: z > 0,
        "=": lambda z: z == 0,
        "!=": lambda z: z != 0,
        "integer": lambda z: z.denominator == 1,
    }
    grid = [mpq(k, 4) for k in range(-6, 7)]
    for (relation, truth), (low, high) in product(
        truths.items(), combinations_with_replacement(grid[::2], 2)
    ):
        fact, answers = (
            Fact(relation, variables(1)[0]),
            {truth(z) for z in grid if low <= z <= high},
        )
        assert fact.holds_on(Range(low, high)) == (answers == {True})
        assert fact.fails_on(Interval(low, high)) == (answers == {False})


def test_an_open_end_is_a_strict_fact():
    (x,) = variables(1)
    assert Range(mpq(0), mpq(1), low_open=True).facts(x) == [Fact(">", x), Fact(">=", 1 - x)]


def test_an_open_end_of_an_integer_range_moves_to_the_next_integer():
    box = Box.of([Range(mpq(0), mpq(3), low_open=True, high_open=True, integer=True)])
    assert box.ranges == (Range(mpq(1), mpq(2), integer=True),)


def test_sparse_and_dense_polynomials_agree():
    (x,), coefficients = variables(1), [mpq(2), mpq(0), mpq(3)]
    assert sparse(coefficients) == 3 * x**2 + 2
    assert dense(3 * x**2 + 2) == coefficients


def test_a_long_value_is_enclosed_and_a_short_one_is_exact():
    terms, (x,) = Terms(), variables(1)
    poly = terms.polynomial([mpq(1)] * 101, x)
    assert [evaluate(terms, poly, [mpq(1, 3**n)], 64).width > 0 for n in (9, 99)] == [False, True]


def test_a_polynomial_range_keeps_an_extreme_at_its_end():
    for sign in (1, -1):
        found = value_range([mpq(0), mpq(sign), mpq(-3 * sign)], Interval(mpq(0), mpq(1)), 5)
        assert -2 * sign in (found.low, found.high)


def test_halving_a_model_adds_its_rounding_to_the_radius():
    model = Model({0: mpz(1), key_of(0): mpz(1)}, mpz(0))
    assert Arithmetic(1, 2).combination([(mpq(1, 2), model)], Interval.of(0)).radius >= 1


def test_bits_reads_one_bit_by_default():
    assert Terms().bits(Poly.of(7), Poly.of(1)) == Poly.of(1)


def test_relu_and_floor_are_enclosed_exactly():
    z = [Interval(mpq(-1, 2), mpq(5, 2))]
    assert enclosed_value("relu", z, (), 2) == Interval(mpq(0), mpq(5, 2))
    assert enclosed_value("floor", z, (), 2) == Interval(mpq(-1), mpq(2))


def test_division_by_a_polynomial_that_is_not_monic():
    top, bottom = [mpq(1), mpq(0), mpq(12)], [mpq(3), mpq(2)]
    assert divide(top, bottom) == ([-9, 6], [28])


def test_a_flat_side_is_one_corner_and_open_ends_survive_a_slanted_cut():
    x, y, z = variables(3)
    sides = [Range(mpq(0), mpq(1), low_open=True), Range(mpq(0), mpq(1), high_open=True)]
    region = Box.of([*sides, reals(5, 5)]).where(x + y + z, strict=False)
    assert len(region.corners) == 4
    assert [region.bounds(x), region.bounds(y)] == sides


@pytest.mark.parametrize("gate", [*SMOOTH, "pi"])
@pytest.mark.parametrize("precision", [2, 3, 24, 300])
def test_a_gate_is_enclosed_tightly_at_a_point(gate, precision):
    for z in (mpq(1, 3), mpq(7, 5), mpq(15, 4), mpq(1, 3 * 2**70)):
        found = enclosed_value(gate, [Interval.of(z)], (mpq(3),), precision)
        wanted = gate_value(gate, [fraction(z)], [3])
        assert inside(wanted, found)
        assert fraction(found.width) <= 64 * max(abs(wanted), 1) / 2**precision


def test_enclosures_ignore_the_callers_context():
    def enclosures():
        z = [Interval(mpq(1, 3000), mpq(7, 5))]
        return [enclosed_value(gate, z, (mpq(3),), 80) for gate in (*SMOOTH, "pi")]

    expected = enclosures()
    with gmpy2.context(precision=2, round=gmpy2.RoundUp, emin=-4, emax=4, subnormalize=True):
        assert enclosures() == expected


def test_rounding_goes_outward_and_fits_the_float_that_takes_it():
    for precision in (2, 3, 8):
        for value in (mpq(n, d) for n in range(-70, 70) for d in (1, 3, 64, 127)):
            rounded = round_down(value, precision)
            assert value - abs(value) * 2 / 2**precision <= rounded <= value
            assert mpq(gmpy2.mpfr(rounded, precision + 2)) == rounded


def test_exp_far_below_zero_is_enclosed_from_zero():
    found = enclosed_value("exp", [Interval.of(-(10**30))], (), 64)
    assert found.low == 0 < found.high < mpq(1, 2**90_000)


def test_a_wave_is_enclosed_across_its_peaks():
    assert enclosed_value("cos", [Interval(mpq(-1, 99), mpq(1, 99))], (), 64).high == 1
    assert enclosed_value("sin", [Interval(mpq(1), mpq(2))], (), 64).high == 1
    assert enclosed_value("cos", [Interval(mpq(2), mpq(43, 10))], (), 64).low == -1
    assert enclosed_value("cos", [Interval.of(10**40)], (), 64) == Interval(mpq(-1), mpq(1))


@pytest.mark.parametrize(
    ("gate", "arguments", "parameter", "value"),
    [
        ("inverse", ["0"], [], "0"),
        ("log", ["0"], [], "0"),
        ("log", ["-1"], [], "0"),
        ("log", ["1"], [], "0"),
        ("log", ["1/2"], [], None),
        ("root", ["-8"], [3], "0"),
        ("root", ["8/27"], [3], "2/3"),
        ("root", ["8/3"], [3], None),
        ("root", ["3/8"], [3], None),
        ("exp", ["0"], [], "1"),
        ("cos", ["0"], [], "1"),
        ("sin", ["0"], [], "0"),
        ("erf", ["0"], [], "0"),
        ("floor", [f"{2**60 - 1}/{2**60}"], [], "0"),
        ("bits", ["45/2", "1"], [3], "3"),
        ("bits", ["-8", str(10**30)], [2], "3"),
        ("bits", ["7", "-1"], [1], "0"),
        ("bits", ["7", "1/2"], [1], "0"),
    ],
)
def test_exact_values(gate, arguments, parameter, value):
    found = exact_value(gate, list(map(mpq, arguments)), tuple(map(mpq, parameter)))
    assert found == (value and mpq(value))


def test_a_variable_with_no_value_is_refused():
    terms, (x, y), unit = Terms(), variables(2), reals(0, 1)
    for attempt, reason in (
        (lambda: evaluate(terms, y, [mpq(0)]), "a variable that has no value"),
        (lambda: along(terms, y, [mpq(0)], [mpq(1)], unit), "a variable has no value"),
        (lambda: Encloser(terms, Box.of([unit]), [y], 1, 64), "a variable has no range"),
        (lambda: dense(x + y), "a polynomial in one variable"),
    ):
        with pytest.raises(Rejected, match=reason):
            attempt()
