"""A term that is spelled in full reads back with the value of the expression that it came from."""

import pytest
from gmpy2 import mpq

from exactnet.claims.interpreter import Interpreter
from exactnet.claims.parser import parse_expression
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.terms import Terms
from exactnet.prover.proof.wording import Room, Speller, named_variables
from exactnet.request import claim_request

DEFINITIONS = (
    "let T(t) = 1 - t^2; let g(0, x) = x; let g(n+1, x) = T(g(n, x))/2; "
    "let v(0, z) = [z, 1]; let v(n+1, z) = [v(n, z)[2], sum(v(n, z))]; "
    "let s(n, z) = sum(k in 1..n: z^k/k)"
)


@pytest.mark.parametrize(
    "text",
    [
        "x - sum(i in 1..m: g(i, x)/4^i)",
        "s(m, k) - s(m + 1, k/x)",
        "sum(i in m..2*m: i*x) + sum(i in 0..m: sum(j in 1..i: j*i))",
        "prod(i in 1..m: 1 + x^i)*max(i in 1..m: g(i, x)) - min(i in 0..m: (i - 2)^2)",
        "4^-(m+1) - 2^(m*k)/3 + (-x)^m + 2^2^m + exp(m*x) + exp(m*x*log(3))",
        "abs(x - 2)/(3*x*k) - relu(1 - x)/7 + 1/(1/x + 1)^2 - (x*k)^3/1000",
        "sqrt(x + 1)^3 - x^(2/7) + floor(5*x/2) + bit(m + 9, 1) + 2^-20*pi",
        "iterate(T, m)(x/2) + factorial(m)*binomial(x, m) - v(m, x)[2]",
    ],
)
def test_a_spelled_term_has_its_value(text):
    goals = claim_request(
        f"{DEFINITIONS}; forall m in 1..inf, x, k in [1,2]: {text} >= 0",
        {},
    ).goals()
    (expression, _) = goals.claim.conditions[0].formula.sides
    goals.interpreter.counting = goals.counting
    term = goals.interpreter.scalar(expression, goals.scope)
    names, meanings = named_variables(goals.goals[-1]), goals.interpreter.meanings
    spelled = Speller(goals.terms, names, meanings, Room(10, 16, 400)).term(term)

    fresh = Interpreter(goals.claim, Terms())
    point = {"m": Poly.of(3), "x": Poly.of(mpq(7, 5)), "k": Poly.of(mpq(4, 3))}
    gap = fresh.scalar(parse_expression(spelled), point) - fresh.scalar(expression, point)
    enclosure = evaluate(fresh.terms, gap)
    assert -mpq(1, 10**30) < enclosure.low <= enclosure.high < mpq(1, 10**30), spelled
