"""Lipschitz constants: proving one, or showing with two points that a claimed one is false."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from gmpy2 import mpq

from ..kernel.arithmetic import interval
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ONE, ZERO, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.derivative import derivative
from ..kernel.errors import Rejected
from ..kernel.evaluation import evaluate
from ..kernel.facts import Domain, domain_facts
from ..kernel.rules.region import Box
from ..prover.cells.search import Search
from ..prover.points.evaluation import Approximate, approximate
from ..prover.points.geometry import Point
from ..prover.points.peaks import Peak, climbed, sampled
from ..prover.points.rationals import is_short, rounded_up, simplest_between
from ..prover.proof.certificate import Proof
from ..prover.tactic import NoProof, Unknown
from ..statements.theorems.gradient_bound import lipschitz_facts
from .cusps import prove_across_cusps

_EFFORT = 2_400_000
_MARGINS = two_to(-10), two_to(-3), ONE, mpq(7)
_STEPS = [sign * two_to(-bits) for bits in (1, 2, 4, 8, 16, 32, 64, 128, 256) for sign in (1, -1)]


def gradient(proof: Proof, f: Poly, dimension: int) -> Approximate:
    slopes = [derivative(proof.terms, f, index)[0] for index in range(dimension)]
    return approximate(proof.terms, slopes, proof.precision)


def steepest(proof: Proof, f: Poly, cube: Domain) -> Peak:
    """Roughly where the gradient is longest, and its squared length there."""
    slopes, region = gradient(proof, f, len(cube)), Box.of(cube)

    def height(point: Sequence[mpq]) -> mpq:
        return sum((slope**2 for slope in slopes(point)), ZERO)

    return climbed(height, region, sampled(height, region, 256).point, 20)


def prove_lipschitz(proof: Proof, f: Poly, cube: Domain, constant: Poly) -> None:
    *conditions, slack = lipschitz_facts(proof.terms, f, len(cube), constant)
    for fact in proof.unproved(domain_facts(cube), conditions):
        Search(proof).prove(cube, [fact])
    if proof.unproved(domain_facts(cube), [slack]):
        prove_across_cusps(proof, cube, slack)


def lipschitz_constant(proof: Proof, f: Poly, cube: Domain) -> mpq:
    """Add the lemmas for a Lipschitz constant of f that is nearly the least."""
    length = interval.root(Interval.of(steepest(proof, f, cube).height), 2, 64).high
    guesses = [length] * is_short(length)
    guesses += [rounded_up(length, length * share + two_to(-64)) for share in _MARGINS]
    for constant in guesses:
        with suppress(NoProof, Rejected), proof.tentatively(), proof.budget.limited(_EFFORT):
            prove_lipschitz(proof, f, cube, Poly.of(constant))
            return constant
    raise Unknown("no Lipschitz constant was found")


def steep_pair(
    proof: Proof, f: Poly, cube: Domain, constant: Poly, near: Point | None
) -> tuple[Point, Point] | None:
    """Two points with |f(p) - f(q)| > constant * |p - q|, checked with enclosures."""
    terms, count = proof.terms, len(cube)
    most, slopes = evaluate(terms, constant).high, gradient(proof, f, count)
    for p in filter(None, [near, steepest(proof, f, cube).point]):
        axes = [[mpq(int(i == j)) for j in range(count)] for i in range(count)]
        longest = max(map(abs, slopes(p))) or ONE
        uphill = [
            simplest_between(s / longest - two_to(-20), s / longest + two_to(-20))
            for s in slopes(p)
        ]
        for step, direction in product(_STEPS, [uphill, *axes]):
            q = [min(max(x + step * u, ZERO), ONE) for x, u in zip(p, direction, strict=True)]
            with suppress(Rejected):
                rise = abs(evaluate(terms, f, p, 1024) - evaluate(terms, f, q, 1024)).low
                gap = sum((a - b) ** 2 for a, b in zip(p, q, strict=True))
                if gap and (most < 0 or rise**2 > most**2 * gap):
                    return p, q
    return None
