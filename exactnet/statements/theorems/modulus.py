"""Two-sided bounds on the modulus of continuity w_f(r) = sup{|f(x) - f(y)| : |x - y| <= r}."""

from typing import NamedTuple

from gmpy2 import mpq

from ...claims.evidence import Evidence
from ...claims.sequent import Goal
from ...kernel.arithmetic import interval
from ...kernel.arithmetic.interval import Interval
from ...kernel.arithmetic.numbers import read_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.document import read_list, read_object, read_tagged
from ...kernel.errors import require
from ...kernel.evaluation import evaluate
from ...kernel.facts import Fact, Range, between, reals, within
from ...kernel.terms import Terms, variables
from . import gradient_bound as lipschitz


class Moduli(NamedTuple):
    near: Interval  # w_f(sqrt(d) * radius)
    far: Interval  # w_f(sqrt(d)), which is max f - min f


def increment(terms: Terms, f: Poly, reach: mpq) -> tuple[list[Range], Poly]:
    """f(y + h) - f(y) for one input. As y = t (1 - h), every pair within `reach` is in the box."""
    t, h = variables(2)
    after, before = (terms.substitute([f], [t * (1 - h) + step])[0] for step in (h, Poly.of(0)))
    return [reals(0, 1), reals(0, min(reach, mpq(1)))], after - before


def moduli(evidence: Evidence, offer: object, f: Poly, dimension: int, radius: Interval) -> Moduli:
    """Pairs of points give the lower ends, and lemmas the upper ends."""
    fields = read_object(offer, ("near", "far", "range", "upper"))
    terms, cube = evidence.terms, [reals(0, 1)] * dimension
    whole = Goal.on(cube, (), "")

    def rise(pair: object, reach: mpq) -> mpq:
        p, q = (evidence.point(point, whole).point for point in read_list(pair, 2))
        gap = sum((a - b) ** 2 for a, b in zip(p, q, strict=True))
        require(gap <= dimension * reach**2, "a pair of points is too far apart")
        first, second = (evaluate(terms, f, x, evidence.precision) for x in (p, q))
        return abs(first - second).low

    low, high = map(read_number, read_list(fields["range"], 2))
    evidence.require(Goal.on(cube, between(low, f, high), "f stays in its range"))
    far = Interval(rise(fields["far"], mpq(1)), high - low)

    method, numbers = read_tagged(fields["upper"], ("range", "lipschitz", "increment"))
    read_list(numbers, int(method != "range"))
    upper = far.high if method == "range" else read_number(numbers[0])
    facts: list[Fact]
    if method == "lipschitz":
        facts = lipschitz.lipschitz_facts(terms, f, dimension, Poly.of(upper))
        evidence.require(Goal.on(cube, facts, "f has this Lipschitz constant"))
        evidence.cite(lipschitz.NAME)
        upper *= radius.high * interval.root(Interval.of(dimension), 2, evidence.precision).high
    elif method == "increment":
        require(dimension == 1, "increments are for one input")
        box, difference = increment(terms, f, radius.high)
        evidence.require(Goal.on(box, within(difference, upper), "increments are so bounded"))
    return Moduli(Interval(rise(fields["near"], radius.low), min(upper, far.high)), far)
