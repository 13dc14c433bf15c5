"""The decision procedure. The kernel judges each answer, and z3 is a second opinion."""

from functools import reduce
from random import Random

import pytest
from formulas import random_sequent, z3_verdict
from gmpy2 import mpq
from sequents import verdict

from exactnet.kernel.arithmetic.numbers import two_to
from exactnet.kernel.facts import FALSE, Fact, between, equal
from exactnet.kernel.functions import maximum
from exactnet.kernel.rules.steps import Lemma
from exactnet.kernel.terms import Terms, variables
from exactnet.prover.smt.tactic import decide
from exactnet.prover.tactic import Unknown

X, Y, Z = variables(3)
WHOLE = [Fact("integer", v) for v in (X, Y, Z)]


def test_random_sequents_get_the_verdicts_of_z3():
    found = []
    for seed in range(150):
        terms, goal = random_sequent(Random(seed))
        found.append(verdict(decide, terms, [goal]))
        assert z3_verdict(terms, goal, 100) in (found[-1], None), seed
    assert min(map(found.count, ("proved", "refuted"))) > 50


@pytest.mark.parametrize(
    ("hypotheses", "expected"),
    [
        ([*WHOLE, equal(2 * X, 2 * Y + 1)], "proved"),
        ([*WHOLE, equal(X, 2 * Y), equal(X, 2 * Z + 1)], "proved"),
        ([*WHOLE, equal(1000003 * X, 999983 * Y + 1), Fact(">", X)], "refuted"),
        ([*WHOLE, Fact(">", X - Y), Fact(">", Y - Z), Fact(">", Z + 2 - X)], "proved"),
        ([Fact(">", X), Fact(">", two_to(-300) - X)], "refuted"),
        ([Fact(">", X - Y), Fact(">=", Y - X)], "proved"),
        ([Fact("integer", X / 3), Fact("integer", X / 2), *between(1, X, 5)], "proved"),
        ([Fact("integer", X * 0 + mpq(1, 2))], "proved"),
    ],
)
def test_hypotheses_are_contradictory_or_have_an_exact_solution(hypotheses, expected):
    assert verdict(decide, Terms(), [Lemma(hypotheses, [FALSE])]) == expected


@pytest.mark.parametrize(("shift", "expected"), [(2, "proved"), (3, "refuted")])
def test_hermites_identity_on_the_whole_line(shift, expected):
    terms = Terms()
    parts = terms.floor(X) + terms.floor(X + mpq(1, 3)) + terms.floor(X + mpq(shift, 3))
    assert verdict(decide, terms, [Lemma([], [equal(parts, terms.floor(3 * X))])]) == expected


def test_a_maximum_is_the_same_in_either_order():
    terms, xs = Terms(), variables(12)
    forward, backward = (reduce(lambda a, b: maximum(terms, a, b), v) for v in (xs, xs[::-1]))
    goals = [Lemma([], [equal(forward, backward)])]
    assert verdict(decide, terms, goals) == "proved"
    with pytest.raises(Unknown, match="out of effort"):
        verdict(decide, terms, goals, effort=1000)


def test_a_solution_that_ignores_a_gate_refutes_nothing():
    terms = Terms()
    with pytest.raises(Unknown, match="not piecewise linear"):
        verdict(decide, terms, [Lemma([], [Fact(">=", terms.product(X, X))])])
