"""The theorem, and the step functions that it is about."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest
from gmpy2 import mpq
from oracles import fraction
from statements.theorems.theories import term, theory_of

from exactnet.kernel import limits
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import equal, reals
from exactnet.kernel.rules.table import Table
from exactnet.kernel.terms import Terms, variable
from exactnet.statements.theorems.grid import Grid, check_distance, linear_distance, step_values
from exactnet.statements.theorems.sampled_steps import check_samples

TINY = mpq(1, 2**200)
GRID, TEXT = Grid(3, 2), "x1^2 - 2*x1*x2 + abs(x2 - 1/2)"
POINTS = list(product([Fraction(i, 9) for i in range(10)], repeat=2))


def f(x, y):
    return x * x - 2 * x * y + abs(y - Fraction(1, 2))


def cell(x, y):
    return min(math.floor(3 * x), 2) + 3 * min(math.floor(3 * y), 2)


def samples():
    return [mpq(f(Fraction(n % 3, 3), Fraction(n // 3, 3))) for n in range(9)]


def test_cells_are_half_open_and_closed_at_one():
    terms = Terms()
    for point in POINTS:
        number = evaluate(terms, GRID.number(terms), list(map(mpq, point))).low
        assert number == cell(*point)
        sides = GRID.closure(GRID.block_of(int(number)))
        assert all(side.low <= mpq(x) <= side.high for x, side in zip(point, sides, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_the_conclusion_on_a_finer_grid(seed):
    rng, terms, slack = random.Random(seed), Terms(), mpq(1, 10)
    values = [y + rng.choice([-slack, slack]) for y in samples()]
    check_samples(terms, term(terms, TEXT, 2), GRID, values, mpq(1, 3), slack, 64)
    near = [(p, q) for p in POINTS for q in POINTS if math.dist(p, q) < 0.4715]  # sqrt(2) / 3
    modulus = max(f(*p) - f(*q) for p, q in near)
    assert all(abs(fraction(values[cell(*p)]) - f(*p)) <= modulus + fraction(slack) for p in POINTS)


@pytest.mark.parametrize("number", range(9))
def test_every_sample_is_checked(number):
    terms, values = Terms(), samples()
    values[number] += (-1) ** number * (1 + TINY)
    with pytest.raises(Rejected, match=f"cell {number} is too far"):
        check_samples(terms, term(terms, TEXT, 2), GRID, values, mpq(1, 3), mpq(1), 64)


def test_the_cells_must_be_small_and_an_enclosure_counts_from_its_far_end():
    terms = Terms()
    with pytest.raises(Rejected, match="the cells are too large"):
        check_samples(terms, term(terms, TEXT, 2), GRID, samples(), mpq(1, 3) - TINY, mpq(1), 64)
    pi = term(terms, "pi")
    inside = evaluate(terms, pi, (), 64).middle
    with pytest.raises(Rejected, match="cell 0 is too far"):
        check_samples(terms, pi, Grid(1, 1), [inside], mpq(1), TINY, 64)


@pytest.mark.parametrize("value", [2, 5])
def test_a_step_may_miss_an_irrational_sample_on_neither_side(value):
    terms = Terms()
    with pytest.raises(Rejected, match="cell 0 is too far"):
        check_samples(terms, term(terms, "pi"), Grid(1, 1), [mpq(value)], mpq(1), mpq(1), 64)


def test_step_values_need_the_lemma_on_the_whole_cube(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 2)
    terms, grid, n = Terms(), Grid(2, 1), variable(0)
    clamped, unclamped = term(terms, "floor(min(2*x, 1))"), term(terms, "floor(2*x)")
    theory = theory_of(terms, [reals(0, 1)], [equal(clamped, grid.number(terms))])
    assert step_values(theory, clamped, grid, n) == [0, 1]
    short = theory_of(terms, [reals(0, 1 - TINY)], [equal(unclamped, grid.number(terms))])
    for known, output, lookup, reason in [
        (short, unclamped, n, "that the network is a step function"),
        (theory, clamped, n + TINY, "that the network is a step function"),
        (theory, clamped, n + variable(1), "reads only the cell number"),
        (theory, term(terms, "pi"), term(terms, "pi"), "not rational"),
    ]:
        with pytest.raises(Rejected, match=reason):
            step_values(known, output, grid, lookup)
    with pytest.raises(Rejected, match="cells"):
        step_values(theory, clamped, Grid(2, 64), n)


@pytest.mark.parametrize(
    "block", [GRID.whole, (range(1, 3), range(1)), *map(GRID.block_of, range(9))]
)
def test_a_linear_distance_is_an_upper_bound(block):
    terms, values = Terms(), [y + mpq(n % 4, 7) for n, y in enumerate(samples())]
    upper = fraction(linear_distance(terms, term(terms, TEXT, 2), GRID, values, block, 64))
    for i, j, a, b in product(*block, range(5), range(5)):
        x, y = Fraction(4 * i + a, 12), Fraction(4 * j + b, 12)
        assert abs(f(x, y) - fraction(values[i + 3 * j])) <= upper


@pytest.mark.parametrize("number", range(9))
def test_a_linear_distance_is_exact_for_an_affine_function(number):
    terms, values = Terms(), [mpq(n * n) for n in range(9)]
    found = linear_distance(
        terms, term(terms, "3*x1 - 6*x2", 2), GRID, values, GRID.block_of(number), 64
    )
    i, j = number % 3, number // 3
    assert found == max(abs(a - 2 * b - number**2) for a in (i, i + 1) for b in (j, j + 1))


@pytest.mark.parametrize("level", [mpq(0), mpq(1, 4)])
def test_a_linear_distance_counts_the_whole_remainder(level):
    terms, grid = Terms(), Grid(1, 1)
    found = linear_distance(terms, term(terms, "(x - 1/2)^2"), grid, [level], grid.whole, 64)
    assert mpq(1, 4) <= found < mpq(3, 5)


def test_a_linear_distance_comes_from_a_first_order_model():
    terms, grid = Terms(), Grid(1, 1)
    found = linear_distance(terms, term(terms, "exp(x)"), grid, [mpq(0)], grid.whole, 64)
    # The value and the slope at 1/2, and Lagrange's remainder.
    assert float(found) == pytest.approx(1.5 * math.exp(0.5) + math.e / 8)


HALVE, LINEAR, COVER = ["halve"], ["linear", 2], ["cover", [["run"]]]


@pytest.mark.parametrize(
    ("tree", "short_by", "reason"),
    [
        ([LINEAR], TINY, "too wide"),
        ([HALVE, COVER, COVER], TINY, "does not show goal"),
        ([], 0, "cut short"),
        ([HALVE, LINEAR], 0, "cut short"),
        ([LINEAR, LINEAR], 0, "too long"),
        ([COVER], 0, "settles one cell"),
        ([HALVE, HALVE], 0, "cannot be halved"),
        ([["linear"]], 0, "expected 1 items"),
        ([["halve", 0], LINEAR, LINEAR], 0, "expected 0 items"),
    ],
)
def test_forged_trees_of_blocks(tree, short_by, reason):
    arguments = Table(Terms(), ()), variable(0), Grid(2, 1), [mpq(1, 4), mpq(1, 2)]
    check_distance(*arguments, mpq(1, 2), [HALVE, LINEAR, COVER])
    with pytest.raises(Rejected, match=reason):
        check_distance(*arguments, mpq(1, 2) - short_by, tree)


def test_a_cover_of_one_cell_does_not_settle_its_whole_row():
    values = [mpq(0), mpq(0), mpq(9), mpq(9)]
    with pytest.raises(Rejected, match="settles one cell"):
        check_distance(
            Table(Terms(), ()), variable(0), Grid(2, 2), values, mpq(1), [HALVE, COVER, COVER]
        )
