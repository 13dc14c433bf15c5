from fractions import Fraction

import pytest
from gmpy2 import mpq
from oracles import fraction
from statements.theorems.theories import term, theory_of

from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import reals
from exactnet.kernel.terms import Terms, variable
from exactnet.statements.theorems import lap_averaging as averaging
from exactnet.statements.theorems.gradient_bound import lipschitz_facts

MIDPOINTS = [(i + 0.5) / 1024 for i in range(1024)]


def tent(x, k):
    lap, part = divmod(x * 2**k, 1)
    return 1 - part if lap % 2 else part


@pytest.mark.parametrize("c", [Fraction(i, 8) for i in range(-3, 12)])
def test_the_mean_distance_from_a_uniform_level(c):
    terms = Terms()
    found = evaluate(terms, averaging.mean_distance(terms, variable(0)), [mpq(c)]).low
    assert fraction(found) == sum(abs(Fraction(2 * i + 1, 16) - c) for i in range(8)) / 8


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize(
    ("text", "g", "constant"),
    [
        ("x", lambda x: x, 1),
        ("3*x^2 - 1", lambda x: 3 * x * x - 1, 6),
        ("1 - abs(2*x - 1)", lambda x: 1 - abs(2 * x - 1), 2),
        ("100*x - 30", lambda x: 100 * x - 30, 100),
    ],
)
def test_the_enclosure_holds_the_true_distance(text, g, constant, k):
    terms = Terms()
    poly = term(terms, text)
    theory = theory_of(terms, [reals(0, 1)], lipschitz_facts(terms, poly, 1, Poly.of(constant)))
    gaps = [abs(g(x) - 0.5) for x in MIDPOINTS]
    mean = mpq(sum(b + max(0.5 - b, 0) ** 2 for b in gaps) / 1024)
    enclosure = averaging.distance(theory, poly, k, mpq(constant), Interval.of(mean))
    assert enclosure.low < sum(abs(tent(x, k) - g(x)) for x in MIDPOINTS) / 1024 < enclosure.high
    assert enclosure.width == min(mpq(constant, 2**k), 1)


def test_the_lipschitz_constant_must_be_proved_on_the_whole_interval():
    terms = Terms()
    g = term(terms, "x^2")
    theory = theory_of(terms, [reals(0, mpq(1, 2))], lipschitz_facts(terms, g, 1, Poly.of(1)))
    with pytest.raises(Rejected, match="g has this Lipschitz constant"):
        averaging.distance(theory, g, 5, mpq(1), Interval.of(0))
