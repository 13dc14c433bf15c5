"""lap-averaging: against a fast sawtooth, the L1 distance of g is nearly that from a uniform level.

The mean of |y - g| over y in [0,1] is h(g) = |g - 1/2| + relu(1/2 - |g - 1/2|)^2.
"""

from gmpy2 import mpq

from ...claims.evidence import Evidence
from ...claims.sequent import Goal
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import HALF, ONE, ZERO, two_to
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import reals
from ...kernel.terms import Terms
from . import gradient_bound

NAME = "lap-averaging"


def mean_distance(terms: Terms, g: Poly) -> Poly:
    offset = terms.absolute(g - HALF)
    return offset + terms.polynomial([ZERO, ZERO, ONE], terms.relu(HALF - offset))


def distance(evidence: Evidence, g: Poly, k: int, lipschitz: mpq, mean: Interval) -> Interval:
    """The L1 distance from the sawtooth with 2^k laps, given the integral `mean` of h(g)."""
    facts = gradient_bound.lipschitz_facts(evidence.terms, g, 1, Poly.of(lipschitz))
    evidence.require(Goal.on([reals(0, 1)], facts, "g has this Lipschitz constant"))
    evidence.cite(NAME)
    evidence.cite(gradient_bound.NAME)
    slack = min(lipschitz * two_to(-k), ONE) / 2
    return mean + Interval(-slack, slack)
