"""Alternations as formulas, for a smooth target: equal blocks, each with its own interpolant."""

import math
from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ...claims.classes import Rational
from ...claims.intervals import finite_ends
from ...kernel.arithmetic.numbers import ONE
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.terms import variable, variables
from ..proof.certificate import Json
from ..remez.linear import composed, divided_differences, from_newton
from .problem import Problem

_MOST_DEGREE = 6


def in_blocks(problem: Problem, wanted: Poly) -> Iterator[Json]:
    """With either sign, since the target may be convex or concave."""
    among = problem.among
    if len(problem.parts) > 1 or not problem.weight.is_constant:
        return
    for growth in problem.growths():
        pieces, extra = problem.pieces(growth), {"pieces": "touching"}
        if pieces is not None:
            count, degree = pieces.pieces, pieces.degree
        elif isinstance(among, Rational) and among.denominator == Poly.of(0):
            count, degree, extra = Poly.of(1), among.numerator, {}
        else:
            return
        extra |= {} if growth is None else {"growth": problem.write(growth)}
        if degree.is_constant and degree.constant <= _MOST_DEGREE:
            least, run = _run(problem, count, int(degree.constant), wanted)
            yield from ({"least": least, "runs": [run | {"sign": s}], **extra} for s in (-1, 1))


def _run(problem: Problem, count: Poly, degree: int, wanted: Poly) -> tuple[Json, Json]:
    terms, own = problem.terms, problem.under.dimension
    low, high = finite_ends(problem.parts[0])
    is_doubled = problem.is_integral and count != Poly.of(1)  # half of them then have no breakpoint
    repeats = count * 2 if is_doubled else count
    i = variable(own) if repeats != Poly.of(1) else Poly.of(0)
    length = (high - low) * terms.inverse(repeats)
    start, x = low + i * length, variables(own)

    def values(shares: Sequence[mpq]) -> list[Poly]:
        places = (start + length * share for share in shares)
        return [terms.substitute([problem.function], [*x, place])[0] for place in places]

    if problem.is_integral:
        least = wanted * terms.inverse(count) if is_doubled else wanted
        zeros = _shares(degree + 2)
        nodes, local = zeros[1:-1], divided_differences(zeros[1:-1], values(zeros[1:-1]))
        stretches = [_middle(a, b) for a, b in zip(zeros, zeros[1:], strict=False)]  # noqa: RUF007
        per_length = least * repeats * terms.inverse(high - low)
        points = [
            [start + length * a, length * (b - a), per_length / (b - a)] for a, b in stretches
        ]
    else:
        least, nodes = wanted, _shares(degree + 1)
        known = divided_differences(nodes, values(nodes))
        swings = divided_differences(nodes, [mpq((-1) ** k) for k in range(degree + 2)])
        local = [a - known[-1] * (b / swings[-1]) for a, b in zip(known[:-1], swings, strict=False)]
        points = [[start + length * share] for share in nodes]
    scale = repeats * terms.inverse(high - low)
    pivot = composed(from_newton(list(map(Poly.of, nodes)), local), [-low * scale - i, scale])
    run = {
        "pivot": [[problem.write(Poly.of(c)) for c in pivot], ["1"]],
        "points": [[0, *map(problem.write, point)] for point in points],
        "repeats": problem.write(repeats),
    }
    return problem.write(least), run


def _shares(count: int) -> list[mpq]:
    """Short numbers near the peaks of a Chebyshev polynomial on [0,1]."""
    return [
        mpq(round(2**10 * math.sin(math.pi / 2 * k / count) ** 2), 2**10) for k in range(count + 1)
    ]


def _middle(low: mpq, high: mpq) -> tuple[mpq, mpq]:
    """The base of the largest rectangle under a lobe. One at an end is highest there."""
    length = high - low
    if not low or high == ONE:
        return (low, low + length / 2) if not low else (high - length / 2, high)
    return low + length * mpq(7, 32), high - length * mpq(7, 32)
