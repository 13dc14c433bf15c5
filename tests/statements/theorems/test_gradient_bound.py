from itertools import combinations, product

import pytest
from gmpy2 import mpq
from mpmath import cos, erf, exp, log, mpf, norm, sin, sqrt, tanh
from statements.theorems.theories import term, theory_of

from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import reals
from exactnet.kernel.terms import Terms, variable
from exactnet.statements.theorems.gradient_bound import lipschitz_facts


def fails_somewhere(terms, facts, points):
    return any(f.fails_on(evaluate(terms, f.poly, x)) for x in points for f in facts)


@pytest.mark.parametrize(
    ("text", "f", "constant"),
    [
        ("x1 + x2", lambda x, y: x + y, "sqrt(2)"),
        ("3*x1 - 3*x2", lambda x, y: 3 * x - 3 * y, "3*sqrt(2)"),
        ("abs(x1 - x2) + x1", lambda x, y: abs(x - y) + x, "sqrt(5)"),
        ("x1*x2", lambda x, y: x * y, "1.42"),
        ("sin(2*x1) + cos(x2)", lambda x, y: sin(2 * x) + cos(y), "2.2"),
        ("log(1 + x1) + sqrt(1 + x2)", lambda x, y: log(1 + x) + sqrt(1 + y), "1.12"),
        ("erf(x1) - exp(-x2)", lambda x, y: erf(x) - exp(-y), "1.51"),
        ("tanh(x1) + 1/(1 + x2)", lambda x, y: tanh(x) + 1 / (1 + y), "1.42"),
    ],
)
def test_the_facts_give_a_nearly_sharp_lipschitz_constant(text, f, constant):
    terms = Terms()
    poly, mu = term(terms, text, 2), term(terms, constant, 2)
    theory_of(terms, [reals(0, 1)] * 2, lipschitz_facts(terms, poly, 2, mu))
    points = list(product([mpf(i) / 6 for i in range(7)], repeat=2))
    values = {point: f(*point) for point in points}
    steepest = max(
        abs(values[p] - values[q]) / norm([p[0] - q[0], p[1] - q[1]])
        for p, q in combinations(points, 2)
    )
    assert 0.85 < steepest / float(evaluate(terms, mu).high) < 1 + 1e-12
    grid = list(product([mpq(i, 6) for i in range(7)], repeat=2))
    assert fails_somewhere(terms, lipschitz_facts(terms, poly, 2, mu * mpq(84, 100)), grid)


@pytest.mark.parametrize(
    ("text", "constant", "x"),
    [
        ("x", -1, 0),
        ("sqrt(x)", 10**9, "1e-20"),
        ("1/(2*x - 1)", 10**9, "1/2"),
        ("log(x)", 10**9, 0),
    ],
)
def test_a_negative_constant_or_a_singular_point_breaks_a_fact(text, constant, x):
    terms = Terms()
    facts = lipschitz_facts(terms, term(terms, text), 1, Poly.of(constant))
    assert fails_somewhere(terms, facts, [[mpq(x)]])


def test_a_jump_is_not_mistaken_for_a_zero_slope():
    terms = Terms()
    with pytest.raises(Rejected, match="floor has no derivative"):
        lipschitz_facts(terms, term(terms, "floor(2*x)"), 1, Poly.of(0))


@pytest.mark.parametrize(
    ("constant", "square"),
    [("3*sqrt(2)", 18), ("sqrt(2) + 1", 3 + sqrt(8)), ("2^(1/3)", 4 ** (1 / 3))],
)
def test_only_a_lone_root_is_squared_exactly(constant, square):
    terms = Terms()
    slack = lipschitz_facts(terms, Poly.of(0), 1, term(terms, constant))[-1].poly
    assert float(evaluate(terms, slack).low) == pytest.approx(float(square))
    assert slack.is_constant == (square == 18)


def test_a_root_that_is_the_first_atom_is_squared_exactly():
    terms = Terms()
    assert lipschitz_facts(terms, Poly.of(0), 1, terms.root(Poly.of(2)))[-1].poly == Poly.of(2)


def test_a_slope_that_is_a_variable_is_not_taken_for_a_root():
    terms = Terms()
    small = terms.root(Poly.of(mpq(1, 2)))
    facts = lipschitz_facts(terms, variable(0) ** 2 / 2, 1, small)
    assert fails_somewhere(terms, facts, [[mpq(1)]])
