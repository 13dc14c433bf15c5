"""descartes-oscillation: a rational function with few terms cannot follow a fast oscillation.

If g = p/q has t terms in all, then by Descartes' rule g - y changes sign at most t - 1 times on
(0,1), for each level y. Both functions here give a lower bound on the L1 distance from every
such g, once a lemma shows that f is the oscillation in question.
"""

from gmpy2 import mpq

from ...kernel.arithmetic.numbers import two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import require
from ...kernel.facts import domain_facts, equal, reals
from ...kernel.rules.theory import Theory
from ...kernel.terms import Terms, variable

NAME = "descartes-oscillation"
_UNIT = domain_facts([reals(0, 1)])


def sawtooth(terms: Terms, k: int) -> Poly:
    """The k-th iterate of the tent map 1 - |2x - 1|: 2^k affine laps, each onto [0,1]."""
    value = variable(0)
    for _ in range(k):
        value = 1 - terms.absolute(2 * value - 1)
    return value


def logistic(terms: Terms, k: int) -> Poly:
    """The k-th iterate of 4x(1 - x)."""
    value = variable(0)
    for _ in range(k):
        value = terms.polynomial([mpq(0), mpq(4), mpq(-4)], value)
    return value


def require_sawtooth(theory: Theory, f: Poly, k: int) -> None:
    theory.require(_UNIT, [equal(f, sawtooth(theory.table.terms, k))], "that f is the sawtooth")


def sawtooth_distance(lap_length: Poly, share: Poly) -> Poly:
    """(1 - (t - 1) / 2^k) / 4, given lap_length = 2^-k and share = t / 2^k."""
    return (1 - share + lap_length) / 4


def distance_from_sawtooth(theory: Theory, f: Poly, k: int, term_count: mpq) -> mpq:
    require(term_count >= 1, "a rational function has at least one term")
    require_sawtooth(theory, f, k)
    return sawtooth_distance(Poly.of(two_to(-k)), Poly.of(term_count / two_to(k))).constant


def distance_from_logistic(theory: Theory, f: Poly, k: int, term_count: mpq) -> mpq:
    require(k >= 1 and term_count >= 1, "the iterate and the term count must be positive")
    theory.require(_UNIT, [equal(f, logistic(theory.table.terms, k))], "that f is the iterate")
    laps = two_to(k)
    return (1 - 1 / (4 * laps**2 - 1)) / 8 - term_count * laps / (4 * (laps**2 - 1))
