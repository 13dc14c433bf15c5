"""gradient-bound: on a box, a bound on the gradient's length is a Lipschitz constant."""

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.derivative import GRADIENT_BOUND, derivative
from ...kernel.facts import Fact
from ...kernel.terms import Terms

NAME = GRADIENT_BOUND


def lipschitz_facts(terms: Terms, f: Poly, dimension: int, constant: Poly) -> list[Fact]:
    """Facts that, if true on a box, give |f(x) - f(y)| <= constant * |x - y| there."""
    facts, slack = [Fact(">=", constant)], _squared(terms, constant)
    for index in range(dimension):
        slope, conditions = derivative(terms, f, index)
        facts += conditions
        slack -= _squared(terms, slope)
    return [*dict.fromkeys(facts), Fact(">=", slack)]


def _squared(terms: Terms, poly: Poly) -> Poly:
    """The square. That of c sqrt(q) is rational, which lets a constant such as sqrt(2) be tight."""
    for name in poly.unknowns():
        scale = poly.coefficients.get(((name, 1),))
        if name >= 0 and scale and len(poly.coefficients) == 1:
            gate, arguments, parameter = terms.atoms[name]
            if gate == "root" and parameter[0] == 2:
                return terms.relu(arguments[0]) * scale**2
    return terms.polynomial([ZERO, ZERO, ONE], poly)
