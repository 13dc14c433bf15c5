"""What is plain about a term needs no proof, so it must be true at every point of the ranges."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from gmpy2 import mpq

from exactnet.claims.counting import Counting, Ends, powers
from exactnet.claims.goals import Goals
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.facts import Fact
from exactnet.kernel.recursion import Clause, Member, Recursion, call, define
from exactnet.kernel.terms import Terms, variable
from exactnet.statements.given import Given
from exactnet.statements.replay import state

# n in 0..inf, k in 1..n + 1, j in -2..2, a real x >= 0, and a real y.
ENDS = {
    0: Ends(Poly.of(0)),
    1: Ends(Poly.of(1), variable(0) + 1),
    2: Ends(Poly.of(-2), Poly.of(2)),
    3: Ends(Poly.of(0), None, False),
}
POINTS = [
    list(map(Fraction, (n, k, j, x, y)))
    for (n, k), j, x, y in product([(0, 1), (2, 1), (2, 3)], [-2, 0, 2], [0, "1/3"], ["-5/2", 1])
]
NUMBERS = [mpq(q) for q in (-2, -1, "-1/2", 0, "1/2", 1, 1, 2, 3)]
HOLDS = {
    ">=": lambda z: z >= 0,
    ">": lambda z: z > 0,
    "=": lambda z: z == 0,
    "!=": lambda z: z != 0,
    "integer": lambda z: z == math.floor(z),
}


def natural_power(base, n):
    return base ** int(n) if 0 <= n < 99 and n == int(n) else 0


def real_power(base, z):
    """The logarithm is 0 outside its domain."""
    if base <= 0:
        return 1
    return base ** int(z) if z == int(z) else Fraction(float(base) ** float(z))


def random_term(terms, rng, depth):
    """A term, and its value at a point."""
    a, b, c = (rng.choice(NUMBERS) for _ in range(3))
    u, v, w = (Fraction(str(q)) for q in (a, b, c))
    if not depth:
        i = rng.randrange(6)
        return (variable(i), lambda p: p[i]) if i < 5 else (Poly.of(a), lambda _: u)
    (s, f), (t, g) = (random_term(terms, rng, rng.randrange(depth)) for _ in "st")
    power, zero = define(terms, powers(terms)), Clause((), Poly.of(mpq(-1, 2)))
    other = define(terms, Recursion(0, (Member(2, zero, zero),)))

    def exp(poly):
        return terms.apply("exp", poly)

    kinds = [
        (s + t * a, lambda p: f(p) + u * g(p)),
        (s * a + b, lambda p: u * f(p) + v),
        (s * t, lambda p: f(p) * g(p)),
        (terms.relu(s), lambda p: max(f(p), 0)),
        (terms.floor(s), lambda p: math.floor(f(p))),
        (terms.product(s, t), lambda p: f(p) * g(p)),
        (terms.polynomial([a, b, c], s), lambda p: u + v * f(p) + w * f(p) ** 2),
        (terms.inverse(s), lambda p: f(p) and 1 / Fraction(f(p))),
        (exp(s), lambda p: Fraction(math.exp(f(p)))),
        (call(terms, power, 0, [s, t]), lambda p: natural_power(g(p), f(p))),
        (call(terms, other, 0, [s, t]), lambda p: -natural_power(1, f(p)) / Fraction(2)),
        (exp(terms.product(s, terms.apply("log", Poly.of(a)))), lambda p: real_power(u, f(p))),
        (exp(terms.product(s, terms.apply("log", t))), lambda p: real_power(g(p), f(p))),
        (
            exp(terms.product(s, terms.apply("sin", Poly.of(4)))),
            lambda p: Fraction(math.exp(f(p) * math.sin(4))),
        ),
    ]
    return rng.choice(kinds)


def test_what_is_plain_is_true():
    rng, seen = Random(0), dict.fromkeys(HOLDS, 0)
    for _ in range(500):
        counting = Counting(terms := Terms(), ENDS)
        poly, value = random_term(terms, rng, rng.randint(1, 2))
        values, least = [value(point) for point in POINTS], counting.least(poly)
        assert least is None or min(values) >= least
        for sign, shift, (relation, holds) in product((1, -1), (0, -1), HOLDS.items()):
            if counting.is_plain(Fact(relation, poly * sign + shift)):
                seen[relation] += 1
                assert all(holds(z * sign + shift) for z in values)
    assert all(seen[relation] for relation in (">=", ">", "!=", "integer"))


def is_plain(relation, text):
    """Of a text in the variables of ENDS."""
    claim = f"forall n in 0..inf, k in 1..n + 1, j in -2..2, x, y in R: {text} >= 0"
    goals = Goals(state("claim", Given({"name": "mine", "claim": claim}, {})))
    (fact,) = goals.goals[-1].facts
    return Counting(goals.terms, ENDS).is_plain(Fact(relation, fact.poly))


@pytest.mark.parametrize(
    ("relation", "true", "false"),
    [
        ("integer", "n + j", "n + j/2"),
        ("integer", "n", "x"),
        ("integer", "n*j", "n*x"),
        ("integer", "n^2 + n", "n^2 + n/2"),
        ("integer", "relu(j)", "relu(x)"),
        ("integer", "2^n", "2^(n - 1)"),
        ("integer", "2^n", "2^x"),
        ("integer", "j^n", "x^n"),
        ("integer", "3^n", "exp(n*log(x + 3))"),
        ("integer", "3^n", "exp(n*sin(3))"),
        (">=", "n + 1 - k", "n - k"),
        (">=", "n*x", "j*x"),
        (">=", "n*x", "y*x"),
        (">=", "(n + 2)*(k + 2) - 6", "(n + 2)*(k + 2) - 7"),
        (">=", "x^2 + x", "x^2 - x"),
        (">=", "2^n - 1", "(1/2)^n - 1"),
        (">=", "(x + 1)^n - 1", "x^n - 1"),
        (">", "exp(y)", "exp(y) - 1/2"),
        (">", "2^n", "2^n - 1"),
        (">", "k", "n"),
        ("!=", "-k", "n"),
        ("!=", "k", "j"),
    ],
)
def test_a_fact_is_plain_and_its_false_neighbour_is_not(relation, true, false):
    assert is_plain(relation, true) and not is_plain(relation, false)


def test_a_product_of_variables_is_not_read_as_linear():
    assert Counting(Terms(), ENDS).least(variable(3) + variable(3) * variable(2)) is None


def test_an_equation_is_never_plain():
    assert not is_plain("=", "n")
