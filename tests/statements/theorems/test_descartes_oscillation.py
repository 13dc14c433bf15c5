from fractions import Fraction
from itertools import pairwise

import mpmath
import pytest
import sympy
from gmpy2 import mpq
from oracles import fraction
from statements.theorems.theories import theory_of

from exactnet.claims.claim import Subject
from exactnet.claims.goals import Goals
from exactnet.constructions.rational import logistic_graph, sawtooth_graph
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.terms import Terms
from exactnet.statements.declarations import about
from exactnet.statements.theorems import descartes_oscillation as oscillation


def bound(name, k, term_count):
    return fraction(getattr(oscillation, f"distance_from_{name}")(k, mpq(term_count)))


def least_disagreement(costs, changes):
    """Stretches are alternately below and above a level. Guessing one wrong has its cost.

    This is the least total over all guesses that change side at most `changes` times. A change
    inside a stretch can slide to one of its ends at no extra cost.
    """
    best = {(side, 0): 0 for side in (0, 1)}
    for number, cost in enumerate(costs):
        after = {}
        for (side, used), total in best.items():
            for guess, count in ((side, used), (1 - side, used + 1)):
                if count <= changes:
                    paid = total + cost * (guess != number % 2)
                    after[guess, count] = min(after.get((guess, count), paid), paid)
        best = after
    return min(best.values())


def sawtooth_optimum(k, level, changes):
    laps = 2**k
    joints = [0, *(Fraction(j + (1 - level if j % 2 else level), laps) for j in range(laps)), 1]
    return least_disagreement([b - a for a, b in pairwise(joints)], changes)


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_the_iterates(k):
    terms = Terms()
    for x in (Fraction(i, 37) for i in range(38)):
        lap, part = divmod(x * 2**k, 1)
        found = evaluate(terms, oscillation.sawtooth(terms, k), [mpq(x)]).low
        assert fraction(found) == (1 - part if lap % 2 else part)
        found = evaluate(terms, oscillation.logistic(terms, k), [mpq(x)]).low
        assert str(found) == str((1 - sympy.chebyshevt(2**k, 1 - 2 * sympy.Rational(x))) / 2)


@pytest.mark.parametrize(
    ("k", "t"), [(k, t) for k in (1, 2, 3) for t in range(1, 2**k + 2)] + [(4, 4), (5, 8)]
)
def test_the_all_levels_bound_against_exact_optima(k, t):
    levels = [Fraction(i, 12) for i in range(13)]
    optima = [sawtooth_optimum(k, y, t - 1) for y in levels]
    for y, optimum in zip(levels, optima, strict=True):
        assert optimum >= min(y, 1 - y) * (1 - Fraction(t - 1, 2**k))
    # The optimum is a least of affine functions of the level, so trapezoids underestimate it.
    integral = sum(a + b for a, b in pairwise(optima)) / 24
    assert integral >= bound("sawtooth", k, t)
    if t == 1:
        assert integral == bound("sawtooth", k, t) == Fraction(1, 4)


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_the_logistic_bound_against_optimal_sign_patterns(k):
    K = 2**k
    angles = [0, *(mpmath.pi * (2 * j + 1) / (2 * K) for j in range(K)), mpmath.pi]

    def density(angle):
        return mpmath.cos(K * angle) * mpmath.sin(angle) / 4

    costs = [abs(mpmath.quad(density, ends, method="gauss-legendre")) for ends in pairwise(angles)]
    for t in range(1, K + 1):
        assert least_disagreement(costs, t - 1) >= float(bound("logistic", k, t))


@pytest.mark.parametrize(
    ("cited", "graph"),
    [
        (oscillation.SawtoothDistance, sawtooth_graph),
        (oscillation.LogisticDistance, logistic_graph),
    ],
)
def test_the_network_must_be_shown_to_be_the_iterate(cited, graph):
    goals = Goals(about(Subject(graph(4)), cited(3)))
    with pytest.raises(Rejected, match="no lemma proves that f is the iterated map"):
        goals.cited.confirm(goals, theory_of(goals.terms, [], []))
