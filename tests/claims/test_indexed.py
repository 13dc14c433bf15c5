"""A sum or product with varying limits is one gate. Unfolded at a point, it must have its value."""

from fractions import Fraction
from itertools import product
from math import comb, factorial, prod

import pytest
from gmpy2 import mpq

from exactnet.claims.goals import Goals
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.facts import Fact
from exactnet.kernel.recursion import counter_past_start, unfolding
from exactnet.statements.given import Given
from exactnet.statements.replay import state


def unfolded(terms, poly, point=()):
    """The term's value. A call is 0 outside its counters, and where its conditions fail."""

    def apply(gate, *arguments, parameter):
        value = terms.apply(gate, *arguments, parameter=parameter)
        if gate != "call":
            return value
        premises, equation = unfolding(terms, value, not counter_past_start(terms, value).constant)
        is_met = all(holds(terms, fact) for fact in premises)
        return unfolded(terms, value - equation.poly) if is_met else Poly.of(0)

    return terms.substitute([poly], [Poly.of(mpq(x)) for x in point], apply)[0]


def holds(terms, fact, point=()):
    return Fact(fact.relation, unfolded(terms, fact.poly, point)).is_trivial


def between(low, high, least=0):
    """Raises unless the limits are integers, with at least so many terms."""
    if low != int(low) or high != int(high) or high - low + 1 < least:
        raise ValueError
    return range(int(low), int(high) + 1)


def natural(n):
    return len(between(1, n))


CASES = {
    "sum(k in a..b: k^2 + a)": lambda a, b: sum(k * k + a for k in between(a, b)),
    "sum(k in a + 1..b: k*b)": lambda a, b: sum(k * b for k in between(a + 1, b)),
    "sum(k in -1..b: k)": lambda _, b: sum(between(-1, b)),
    "sum(k in 1/2..b: k)": lambda _, b: sum(between(0.5, b)),
    "sum(k in a..b: 1/(k - 1))": lambda a, b: sum(1 / Fraction(k - 1) for k in between(a, b)),
    "prod(k in a..b: k + 3)": lambda a, b: prod(k + 3 for k in between(a, b)),
    "max(k in a..b: k*(1 - k))": lambda a, b: max(k * (1 - k) for k in between(a, b, 1)),
    "min(k in 0..b: k*a)": lambda a, b: min(k * a for k in between(0, b, 1)),
    "sum(i in a..b: sum(j in i..b: j))": lambda a, b: sum(
        j for i in between(a, b) for j in between(i, b)
    ),
    "factorial(b) + binomial(5, a)": lambda a, b: factorial(natural(b)) + comb(5, natural(a)),
    "0*factorial(-1)": lambda *_: natural(-1),
    "iterate(T, b)(a)": lambda a, b: 2 ** natural(b) * (a + 1) - 1,
}


@pytest.mark.parametrize("text", CASES)
def test_a_gate_has_the_value_and_the_needs_of_what_it_stands_for(text):
    claim = f"let T(t) = 2*t + 1; forall a, b, y in R: {text} - y = 0"
    goals = Goals(state("claim", Given({"name": "mine", "claim": claim}, {})))
    *defined, (equation,) = (goal.facts for goal in goals.goals)
    needs = [fact for facts in (*defined, *(g.facts for g in goals.premises)) for fact in facts]
    for a, b in product([Fraction(x) for x in (-2, 0, "1/2", 1, 2, 3)], repeat=2):
        is_defined = all(holds(goals.terms, fact, [a, b, 0]) for fact in needs)
        try:
            value = CASES[text](a, b)
        except (ValueError, ZeroDivisionError):
            assert not is_defined, (a, b)
        else:
            assert is_defined and holds(goals.terms, equation, [a, b, value]), (a, b)
