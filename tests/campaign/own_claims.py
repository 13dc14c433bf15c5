"""Oracles for an induction, a lower bound over a class and a best approximation, once damaged.

Each original is sharp, so most changes to its text make it false.
"""

import math
import operator
import re
from fractions import Fraction
from itertools import pairwise

from gmpy2 import mpq
from oracles import evaluate_fraction, fraction

from exactnet.kernel.evaluation import evaluate

from .reference import SLACK, expect, expression
from .stated import box_of, ends, points_in

CLAIMS = [
    "let g(0, x) = x; let g(m+1, x) = g(m, x)/2 + 1/2; "
    "forall m in 0..inf, x in [0,1]: g(m, x) <= 1",
    "let g(0, x) = 0; let g(m+1, x) = g(m, x) + 2*m*x; "
    "forall m in 0..inf, x in [0,1]: g(m, x) = m*(m - 1)*x",
    "forall g in polynomials(2): sup(x in [0,1]: abs(x^3 - g(x))) >= 1/32",
    "forall g in piecewise(2): sup(x in [0,1]: abs(x^2 - g(x))) >= 1/32",
]
BEST = [("x^3", "[0,1]", "polynomials(2)")]

_INDUCTION = re.compile(
    r"let g\((-?\d+), x\) = (.*); let g\(m\+1, x\) = (.*); "
    r"forall m in ([^.]*)\.\.inf, x in (.*): (.*) (<=|=) (.*)"
)
_LOWER_BOUND = re.compile(
    r"forall g in (\w+)\((.*)\): sup\(x in (.*): abs\((.*) - g\(x\)\)\) >= (.*)"
)


def check_own(finding, rng):
    """Whether an oracle can read the claim. Raises Fault if the finding is seen to be false."""
    parameters = finding.given.parameters
    try:
        if finding.id == "best":
            _check_best(finding, rng)
        elif match := _INDUCTION.fullmatch(parameters["claim"]):
            _check_induction(*match.groups(), rng)
        elif match := _LOWER_BOUND.fullmatch(parameters["claim"]):
            *problem, bound = match.groups()
            expect(
                expression(bound, ()) <= _reached(finding, *problem) + SLACK, "a member is nearer"
            )
        else:
            return False
    except (SyntaxError, ValueError, KeyError):  # a form that Python's grammar does not share
        return False
    expect(finding.verdict == "proved", "a proof passed for a refutation")
    return True


def _check_induction(start, base, step, first, domain, left, relation, right, rng):
    def at(text, x, m, g):
        return expression(re.sub(r"\bm\b", "x2", text.replace("g(m, x)", "x3")), [x, m, g])

    holds, first = {"<=": operator.le, "=": operator.eq}[relation], expression(first, ())
    expect(math.ceil(first) >= int(start), "a counter is below its start")
    for (x,) in points_in(box_of(domain), rng):
        g = expression(base, [x])
        for m in map(Fraction, range(int(start), int(start) + 12)):
            expect(m < first or holds(at(left, x, m, g), at(right, x, m, g)), m, x)
            g = at(step, x, m, g)


def _check_best(finding, rng):
    parameters, graph = finding.given.parameters, finding.goals.claim.graph
    low, high = ends(finding.evidence.measured["best_error"])
    target = re.sub(r"\bx\d+\b", "x", parameters["target"])  # its one variable may have any name
    kind, size = re.fullmatch(r"(\w+)\((.*)\)", parameters["among"]).groups()
    expect(parameters["relative"] == "false", "an absolute error passed for a relative one")
    expect(low <= _reached(finding, kind, size, parameters["domain"], target) + SLACK, low)
    for x in points_in(box_of(parameters["domain"]), rng):
        expect(abs(evaluate_fraction(graph, x)[0] - expression(target, x)) <= high + SLACK, high)
    values = [evaluate_fraction(graph, [Fraction(k)])[0] for k in range(9)]
    for _ in range(int(expression(size, ())) + 1):
        values = [b - a for a, b in pairwise(values)]
    expect(not any(values), "the approximant's degree is too high")


def _reached(finding, kind, size, domain, target):
    """A good member's greatest error at the certificate's points, which no valid bound passes."""
    count, ((low, high),) = int(expression(size, ())), box_of(domain)
    pieces, degree = {"polynomials": (1, count), "piecewise": (count, 1)}[kind]
    points = [
        fraction(evaluate(finding.goals.terms, stretch.start, [mpq(repeat)]).low)
        for alternation in finding.evidence.alternations
        for run in alternation.runs
        for repeat in range(int(run.repeats.constant))
        for stretch in run.stretches
    ]
    expect(all(low - SLACK <= x <= high + SLACK for x in points), "a point is outside the domain")
    width, errors = (high - low) / pieces, [0]
    for x in points:
        start = low + width * min(max((x - low) // width, 0), pieces - 1)
        errors.append(
            abs(_levelled_error(lambda t: expression(target, [t]), degree, start, width, x))
        )
    return max(errors)


def _levelled_error(f, degree, start, width, x):
    """That of the polynomial whose error alternates evenly at about the Chebyshev points."""
    shares = ((1 - math.cos(math.pi * k / (degree + 1))) / 2 for k in range(degree + 2))
    nodes = [start + width * Fraction(share).limit_denominator(1000) for share in shares]
    weights = [1 / math.prod(a - b for b in nodes if b != a) for a in nodes]
    level = sum(w * f(a) for w, a in zip(weights, nodes, strict=True)) / sum(map(abs, weights))
    return f(x) - sum(
        (w * f(a) - abs(w) * level) * math.prod(x - b for b in nodes if b != a)
        for w, a in zip(weights, nodes, strict=True)
    )
